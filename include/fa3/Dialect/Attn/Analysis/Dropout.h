//===- Dropout.h ------------------------------------------------*- C++ -*-===//
//
// Spells out `attn.dropout` as the scalar arithmetic that a kernel computes.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_DROPOUT_H
#define FA3_DIALECT_ATTN_ANALYSIS_DROPOUT_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// Marks a yield of a dropout whose rate is the same at every position. Such a
/// weight is finite everywhere, or NaN everywhere, so a hidden key needs no
/// check. Losing the mark costs only speed.
constexpr StringLiteral kPlainDropoutAttrName = "attn.plain_dropout";

/// Replaces `op` with `arith` ops.
void expandDropout(DropoutOp op);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_DROPOUT_H
