//===- Widening.h -----------------------------------------------*- C++ -*-===//
//
// Decides which tiles of 8-bit floats are widened in shared memory. The tensor
// cores multiply such tiles as they are only if:
//
// 1. B is loaded, and its summed dimension is contiguous. So it is for A,
// unless
//    that is computed and not transposed.
// 2. That dimension has a multiple of 32 elements, and there are no `terms`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_TILE_TRANSFORMS_WIDENING_H
#define FA3_LIB_DIALECT_TILE_TRANSFORMS_WIDENING_H

#include "fa3/Dialect/Tile/IR/Tile.h"

namespace mlir::fa3::tile {

/// Extends the operands of an 8-bit `mma` to f16, unless the rules above hold.
void extendUnlessNative(MmaOp mma);

/// Returns the extension to 16 bits that is the one user of `load`, if only
/// MMAs read that.
arith::ExtFOp findWidening(LoadOp load);

/// Whether `tile` is a load, or the widening of one.
bool isLoaded(Value tile);

} // namespace mlir::fa3::tile

#endif // FA3_LIB_DIALECT_TILE_TRANSFORMS_WIDENING_H
