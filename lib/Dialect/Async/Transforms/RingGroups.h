//===- RingGroups.h ---------------------------------------------*- C++ -*-===//
//
// Finds the rings that need no mbarriers of their own. Each wait holds a
// consumer up for about 50 cycles, even if the tile has long arrived.
//
// A ring follows a leader, and takes the leader's barriers, if:
//
// 1. Both have the same depth, both or neither are multicast, and only MMAs
//    read the follower's tiles.
// 2. The producer loads each of its tiles right after one of the leader's, or
//    of another follower's.
// 3. Each block that acquires from one ring does so once from both, and holds
//    the follower's tile only while it holds the leader's.
//
// By rules 2 and 3 the follower's slot is free whenever the leader's is. So its
// load starts no later than it would have, and just after the leader's.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGGROUPS_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGGROUPS_H

#include "fa3/Dialect/Async/IR/Async.h"

namespace mlir::fa3::async {

/// Returns the leader of each ring that has one.
DenseMap<Value, Value> findLeaders(ArrayRef<tile::RingOp> rings);

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGGROUPS_H
