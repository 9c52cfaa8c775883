//===- Passes.h -------------------------------------------------*- C++ -*-===//
//
// Declares the passes that turn IR into what the runtime loads.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TARGET_PASSES_H
#define FA3_TARGET_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::fa3 {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fa3/Target/Passes.h.inc"
} // namespace mlir::fa3

#endif // FA3_TARGET_PASSES_H
