//===- Parking.h ------------------------------------------------*- C++ -*-===//
//
// Keeps a tile that a loop seldom needs in shared memory, and not in registers.
// The loop then carries only whether the tile has been parked:
//
//   scf.for iter_args(%t = %zeros)    scf.for iter_args(%parked = false)
//     scf.if %seldom                    scf.if %seldom
//       yield f(%t)              =>       scf.if not %parked
//     else                                  park first %zeros
//       yield %t                          park f(unpark)
//                                         yield true
//                                       else
//                                         yield %parked
//
// A carried tile is parked if:
//
// 1. It has 16-bit elements and a multiple of 16 columns, is not wide, and
//    starts as a constant.
// 2. One branch reads it, and gives its next value. That is not a branch on
//    `fa3_tile.any`, which may not touch memory.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_TILE_TRANSFORMS_PARKING_H
#define FA3_LIB_DIALECT_TILE_TRANSFORMS_PARKING_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

namespace mlir::fa3::tile {

/// If a branch directly in a loop is the only reader of `carried`, and its else
/// side passes that on, returns the branch's result for it. Otherwise null.
OpResult findRareUpdate(BlockArgument carried);

/// Parks what the rules allow, and returns the new rings.
SmallVector<RingOp> parkCarriedTiles(KernelOp kernel);

/// Whether `store` can be staged in `ring`, whose tile is no longer needed
/// then.
bool canBorrow(StoreOp store, RingOp ring);

} // namespace mlir::fa3::tile

#endif // FA3_LIB_DIALECT_TILE_TRANSFORMS_PARKING_H
