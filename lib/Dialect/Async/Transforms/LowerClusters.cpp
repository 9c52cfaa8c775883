//===- LowerClusters.cpp --------------------------------------------------===//
//
// The two blocks of a cluster have the same rings at the same addresses, and
// reach into each other's shared memory:
//
// 1. Neither starts its roles before both have set up their barriers.
// 2. For a multicast ring, each producer expects the whole tile's bytes, and
//    loads half of them for both. So a consumer releases a slot in both blocks.
// 3. Only the first block draws work items. Its producer passes each to the
//    other's through a mailbox, which is like a ring of one slot.
// 4. Neither ends before the other's consumers have made their last release.
//
// This file builds the last two.
//
//===----------------------------------------------------------------------===//

#include "RingLowering.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

void RingLowering::shareWithPeer(SendOp send, Value count) {
  // The slot that passes an item on has lines to spare.
  Value line =
      b.index(storage.at(send.getRing()).offset + hopper::kPanelRowBytes);
  Value barrier = b.index(mailbox), isOdd = b.equal(b.rem(count, 2), 1);
  // An mbarrier by itself orders only the accesses of one block.
  auto fence = [&] { NVVM::MembarOp::create(b, NVVM::MemScopeKind::CLUSTER); };
  auto isFirst = [&] { return b.equal(tile::BlockRankOp::create(b), 0); };
  Value own = send.getValue();
  Value agreed = b.choose(
      isFirst(),
      [&] {
        wait(empty, barrier, b.bitXor(isOdd, b.boolean(true)));
        StoreAtPeerOp::create(b, b.i32(own), shared, line);
        fence();
        ArriveAtPeerOp::create(b, full, barrier, /*predicate=*/Value());
        return own;
      },
      [&] {
        wait(full, barrier, isOdd);
        fence();
        Value number = memref::LoadOp::create(
            b, viewNumber({barrier, line, /*parity=*/Value()}));
        fence();
        ArriveAtPeerOp::create(b, empty, barrier, /*predicate=*/Value());
        return arith::IndexCastOp::create(b, b.getIndexType(), number);
      });
  own.replaceUsesWithIf(agreed, [&](OpOperand &use) {
    return !agreed.getDefiningOp()->isAncestor(use.getOwner());
  });

  OpBuilder::InsertionGuard guard(b);
  for (auto next :
       llvm::to_vector(send->getBlock()->getOps<tile::NextItemOp>())) {
    b.setInsertionPoint(next);
    next.replaceAllUsesWith(b.choose(
        isFirst(), [&] { return b.clone(*next)->getResult(0); },
        [&] { return b.index(0); }));
    next.erase();
  }
}

void RingLowering::awaitPeer() {
  Value barrier = b.index(farewell);
  ArriveAtPeerOp::create(b, full, barrier,
                         LeaderOp::create(b, /*of_block=*/false));
  wait(full, barrier, b.boolean(false));
}
