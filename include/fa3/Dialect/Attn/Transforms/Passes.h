//===- Passes.h -------------------------------------------------*- C++ -*-===//
//
// Declares the passes that rewrite attention within the `attn` dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_TRANSFORMS_PASSES_H
#define FA3_DIALECT_ATTN_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::fa3 {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

#endif // FA3_DIALECT_ATTN_TRANSFORMS_PASSES_H
