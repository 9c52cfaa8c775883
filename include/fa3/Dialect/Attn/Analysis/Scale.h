//===- Scale.h --------------------------------------------------*- C++ -*-===//
//
// The softmax folds a score's final, uniform factor into its exponent for free.
// Its running max is then of unscaled scores, so the factor must be positive.
// It also must not be tiny: a difference of unscaled scores that overflows to
// -inf has to mean a weight of 0. Such a factor is "foldable".
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_SCALE_H
#define FA3_DIALECT_ATTN_ANALYSIS_SCALE_H

#include "mlir/IR/Builders.h"

namespace mlir::fa3::attn {

/// Returns the operand by which the last op of `score` multiplies or divides,
/// if that is defined outside the region, or null.
OpOperand *findFinalFactor(Region &score);

/// Builds whether `factor` is foldable. That is a constant if the factor is
/// one, or comes from `clampToFoldable`.
Value isFoldable(ImplicitLocOpBuilder &b, Value factor);

/// Builds a factor that is known to be foldable, and equals `factor` if that
/// is.
Value clampToFoldable(ImplicitLocOpBuilder &b, Value factor);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_SCALE_H
