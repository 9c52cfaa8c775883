//===- NormalizeRegion.h ----------------------------------------*- C++ -*-===//
//
// Rewrites a region's integer arithmetic into the forms that `MaskFormula` and
// `LinearExpr` understand:
//
// 1. An unsigned comparison becomes signed, if neither side is negative.
// 2. `x >> c` becomes `x / 2^c`, if c is a constant below 30 and x is not
//    negative.
// 3. `x - x % y` becomes `x / y * y`, if the remainder is signed or x is not
//    negative.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_NORMALIZEREGION_H
#define FA3_DIALECT_ATTN_ANALYSIS_NORMALIZEREGION_H

#include "mlir/IR/Region.h"

namespace mlir::fa3::attn {

/// Whether `value` is provably not negative: a sum, with positive weights, of
/// positions, sizes, absolute values and unsigned quotients of such sums.
bool isNonNegative(Value value);

/// Applies the rules above to the ops of `region`. No result changes.
void normalizeRegion(Region &region);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_NORMALIZEREGION_H
