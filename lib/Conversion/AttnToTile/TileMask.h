//===- TileMask.h -----------------------------------------------*- C++ -*-===//
//
// Applies a step's mask to a tile of scores.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_TILEMASK_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_TILEMASK_H

#include "RegionEvaluator.h"

namespace mlir::fa3::attn {

/// Sets the scores to -inf that the mask of `step` hides and, if `keysLeft` is
/// given, those from that column on. A mask of the form `scalar || ...` runs
/// only where the scalar is false.
Value applyMask(IndexBuilder &b, RegionEvaluator &regions, OnlineStepOp step,
                Value scores, Value keysLeft);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_TILEMASK_H
