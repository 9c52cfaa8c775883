//===- RingCounters.h -------------------------------------------*- C++ -*-===//
//
// Gives each op that takes a ring's next slot the number of its tile.
//
// A role has a counter for each ring, which is threaded through its loops and
// branches. Consumers that fill a ring for each other have two, since they may
// publish a tile before they acquire the one before it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGCOUNTERS_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGCOUNTERS_H

#include "fa3/Dialect/Async/IR/Async.h"

namespace mlir::fa3::async {

/// Whether `op` takes the next slot of a ring, which is its first operand.
inline bool advancesRing(Operation *op) {
  return isa<ProduceOp, PublishOp, AcquireOp, DrainOp, SendOp, ReceiveOp,
             WidenOp, HandOverOp, TakeOverOp>(op);
}

/// Builds the counters, and returns each such op with its number, in program
/// order. Only `scf.for`, `scf.while` and `scf.if` may enclose one in its role.
SmallVector<std::pair<Operation *, Value>> countTiles(RolesOp roles);

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGCOUNTERS_H
