//===- NormalizeRegion.h ----------------------------------------*- C++ -*-===//
//
// Respells a region's arithmetic on positions, so that the analyses after it
// have few forms to know.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_NORMALIZEREGION_H
#define FA3_DIALECT_ATTN_ANALYSIS_NORMALIZEREGION_H

#include "mlir/IR/Region.h"

namespace mlir::fa3::attn {

/// Whether `value` is known not to be negative, as positions and sizes are not.
bool isNonNegative(Value value);

/// Makes unsigned comparisons signed and shifts divisions, where that changes
/// nothing.
void normalizeRegion(Region &region);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_NORMALIZEREGION_H
