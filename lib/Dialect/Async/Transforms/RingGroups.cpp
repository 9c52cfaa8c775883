//===- RingGroups.cpp -----------------------------------------------------===//
//
// Checks the rules of RingGroups.h.
//
//===----------------------------------------------------------------------===//

#include "RingGroups.h"

#include "RingCounters.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Returns the last op before `op` in its block that uses a ring or has
/// regions.
static Operation *findPrevious(Operation *op) {
  do
    op = op->getPrevNode();
  while (op && !advancesRing(op) && op->getNumRegions() == 0);
  return op;
}

/// Returns the release of `slot`, if it has just one and that is in its block.
static Operation *findRelease(AcquireOp slot) {
  auto releases =
      llvm::filter_to_vector(slot->getUsers(), llvm::IsaPred<ReleaseOp>);
  return releases.size() == 1 && releases[0]->getBlock() == slot->getBlock()
             ? releases[0]
             : nullptr;
}

/// Returns the one op of type `OpT` on `ring` in `block`, or null.
template <typename OpT>
static OpT findOnly(Block *block, Value ring) {
  auto found = llvm::filter_to_vector(
      block->getOps<OpT>(), [&](OpT op) { return op.getRing() == ring; });
  return found.size() == 1 ? found.front() : nullptr;
}

static bool isHeldWithin(AcquireOp inner, Value leader) {
  auto outer = findOnly<AcquireOp>(inner->getBlock(), leader);
  if (!outer || !findOnly<AcquireOp>(inner->getBlock(), inner.getRing()) ||
      llvm::any_of(inner->getUsers(), llvm::IsaPred<tile::ReadOp>))
    return false;
  Operation *innerEnd = findRelease(inner), *outerEnd = findRelease(outer);
  return innerEnd && outerEnd && outer->isBeforeInBlock(inner) &&
         innerEnd->isBeforeInBlock(outerEnd);
}

DenseMap<Value, Value> async::findLeaders(ArrayRef<tile::RingOp> rings) {
  DenseMap<Value, Value> leaders;
  for (tile::RingOp ring : rings) {
    // The leader of the load before each of this ring's.
    SetVector<Value> candidates;
    for (Operation *user : ring->getUsers()) {
      if (isa<AcquireOp>(user))
        continue;
      auto previous =
          isa<ProduceOp>(user) && findOnly<ProduceOp>(user->getBlock(), ring)
              ? dyn_cast_if_present<ProduceOp>(findPrevious(user))
              : nullptr;
      candidates.insert(
          previous ? leaders.lookup_or(previous.getRing(), previous.getRing())
                   : Value());
    }
    auto leader = candidates.size() == 1 && candidates[0]
                      ? candidates[0].getDefiningOp<tile::RingOp>()
                      : nullptr;
    if (leader && leader->isBeforeInBlock(ring) &&
        leader.getType().getDepth() == ring.getType().getDepth() &&
        isMulticast(leader) == isMulticast(ring) &&
        leader.getResult().getNumUses() == ring.getResult().getNumUses() &&
        llvm::all_of(ring->getUsers(), [&](Operation *user) {
          auto acquire = dyn_cast<AcquireOp>(user);
          return !acquire || isHeldWithin(acquire, leader);
        }))
      leaders[ring] = leader;
  }
  return leaders;
}
