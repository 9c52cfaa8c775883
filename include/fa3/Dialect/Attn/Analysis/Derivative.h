//===- Derivative.h ---------------------------------------------*- C++ -*-===//
//
// Differentiates a score region by its argument, or by a value that it reads.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_DERIVATIVE_H
#define FA3_DIALECT_ATTN_ANALYSIS_DERIVATIVE_H

#include "mlir/IR/Region.h"

namespace mlir::fa3::attn {

/// Makes `score` also yield its derivative, `by` one of its values or else by
/// its argument. Fails, with an error at the op, if the score depends on that
/// through an op that has none.
LogicalResult differentiate(Region &score, Value by = {});

/// Whether no argument of a differentiated `score`, however large, can make its
/// derivative grow without bound. That holds for a soft cap.
bool hasBoundedDerivative(Region &score);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_DERIVATIVE_H
