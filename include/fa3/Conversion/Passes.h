//===- Passes.h -------------------------------------------------*- C++ -*-===//
//
// Declares the passes that take a program from one level to the next.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_PASSES_H
#define FA3_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::fa3 {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fa3/Conversion/Passes.h.inc"

/// Gives the public `attn` ops linalg's `AggregatedOpInterface`.
void registerAttnDecompositions(DialectRegistry &registry);
} // namespace mlir::fa3

#endif // FA3_CONVERSION_PASSES_H
