//===- PendingTiles.h -------------------------------------------*- C++ -*-===//
//
// Extends the model of registers to MMAs in flight.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_PENDINGTILES_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_PENDINGTILES_H

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"

namespace mlir::fa3::async {

/// Counts the tiles that are live just after `start`. An MMA in flight keeps
/// its result and its A.
inline tile::RegisterUse getRegisterUse(MmaStartOp start,
                                        const Liveness &liveness) {
  tile::RegisterUse use;
  for (Value value : tile::getValuesAlive(start, liveness)) {
    use.add(value);
    if (auto running = value.getDefiningOp<MmaStartOp>()) {
      use.add(running.getType().getTile());
      use.add(running.getA());
    }
  }
  return use;
}

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_PENDINGTILES_H
