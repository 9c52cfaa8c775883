//===- Dropout.h ------------------------------------------------*- C++ -*-===//
//
// Spells out `attn.dropout` as the scalar arithmetic that a kernel computes.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_DROPOUT_H
#define FA3_DIALECT_ATTN_ANALYSIS_DROPOUT_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// Replaces `op` with `arith` ops.
void expandDropout(DropoutOp op);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_DROPOUT_H
