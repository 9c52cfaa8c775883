//===- Derivative.h ---------------------------------------------*- C++ -*-===//
//
// Differentiates a score region by its argument, or by a value that it reads.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_DERIVATIVE_H
#define FA3_DIALECT_ATTN_ANALYSIS_DERIVATIVE_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// Makes `score` also yield its derivative, `by` one of its values or else by
/// its argument. Fails, with an error at the op, if the score depends on that
/// through an op that has none.
LogicalResult differentiate(Region &score, Value by = {});

/// Makes the weight of `op` yield its derivative `by` one of its values, and
/// the score a derivative of 1. With a δ of 0, dS is then the gradient by that
/// value.
LogicalResult differentiateWeight(ScoredOp op, Value by);

/// Whether no argument of a differentiated `score`, however large, can make its
/// derivative grow without bound. That holds for a soft cap.
bool hasBoundedDerivative(Region &score);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_DERIVATIVE_H
