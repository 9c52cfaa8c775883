//===- TileMask.h -----------------------------------------------*- C++ -*-===//
//
// Applies a step's mask region, and the ragged end of its keys, to tiles.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_TILEMASK_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_TILEMASK_H

#include "RegionEvaluator.h"

namespace mlir::fa3::attn {

/// Returns `tiles` with `hidden` wherever the mask of `step` hides a key and,
/// unless `keysLeft` is null, in the columns from `keysLeft` on.
///
/// `--fa3-tile` writes a mask as `whole || ...`, where the scalar `whole` says
/// that nothing in the tile is hidden. Such a mask becomes a branch on `whole`,
/// which `--fa3-split-loops` can then take out of the key loop.
///
/// The tiles are first multiplied by any scalar `factor`. That is rarely other
/// than 1, and then takes all tiles along the path of the masked ones.
SmallVector<Value> applyMask(IndexBuilder &b, RegionEvaluator &regions,
                             ScoredOp step, ValueRange tiles, double hidden,
                             Value keysLeft, Value factor = {});

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_TILEMASK_H
