//===- PingPong.cpp -------------------------------------------------------===//
//
// Makes consumers take turns at starting their MMAs. Left alone, they tend to
// use the tensor cores at the same time and then all do their softmax. With
// turns, one consumer's MMAs run during another's softmax.
//
//   mma_start QK           turn_wait
//   mma_start PV     =>    mma_start QK
//   mma_wait QK            mma_start PV
//                          turn_pass
//                          mma_wait QK
//
// One turn covers a batch of starts in a block. A batch ends before:
//
// 1. An `mma_wait`, as the next consumer should not wait for this one's MMAs.
// 2. A `release`. A later `acquire` might wait for that slot to be refilled,
//    which needs the other consumers to release it, which needs their turn.
// 3. An op with regions, whose starts take turns of their own.
//
// All consumers run the same code, so they take equally many turns. The pass
// declines if an MMA is still synchronous, or if there are turns already. It
// also does if the consumers `publish`: they then fill each slot together,
// which keeps them in step. A `hand_over` leaves them different code.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-ping-pong"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PINGPONGPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Returns the last start of the batch that `first` begins.
static Operation *findEndOfBatch(MmaStartOp first) {
  Operation *last = first;
  for (Operation *op = first;
       op && !isa<MmaWaitOp, ReleaseOp>(op) && op->getNumRegions() == 0;
       op = op->getNextNode())
    if (isa<MmaStartOp>(op))
      last = op;
  return last;
}

static void takeTurns(RolesOp roles) {
  SmallVector<MmaStartOp> starts;
  StringRef obstacle;
  roles.walk([&](MmaStartOp start) { starts.push_back(start); });
  roles.walk([&](Operation *op) {
    if (isa<TurnWaitOp>(op))
      obstacle = "the consumers take turns already";
    else if (isa<tile::MmaOp>(op))
      obstacle = "an MMA is not asynchronous; run --fa3-async-mma first";
    else if (isa<PublishOp>(op))
      obstacle = "the consumers fill a ring together";
    else if (isa<HandOverOp>(op))
      obstacle = "one consumer hands tiles over to the other";
  });
  if (!obstacle.empty()) {
    emitKernelRemark(roles) << "no ping-pong: " << obstacle;
    return;
  }
  // With one consumer or no MMA there is nothing to share.
  if (roles.getCount() == 1 || starts.empty())
    return;

  for (auto *start = starts.begin(); start != starts.end(); ++start) {
    OpBuilder b(*start);
    TurnWaitOp::create(b, start->getLoc());
    auto *last = std::find(start, starts.end(), findEndOfBatch(*start));
    assert(last != starts.end() && "a block's starts are collected in order");
    LDBG() << "one turn for " << last - start + 1 << " MMAs from "
           << start->getLoc();
    start = last;
    b.setInsertionPointAfter(*start);
    TurnPassOp::create(b, start->getLoc());
  }

  // The last consumer passes first, which gives consumer 0 its first turn. That
  // leaves one pass over at the end, which consumer 0 must wait for.
  IndexBuilder b(roles);
  Block *body = &roles.getConsumers().front();
  b.setInsertionPointToStart(body);
  Value id = ConsumerIdOp::create(b);
  b.when(b.equal(id, roles.getCount() - 1), [&] { TurnPassOp::create(b); });
  b.setInsertionPointToEnd(body);
  b.when(b.equal(id, 0), [&] { TurnWaitOp::create(b); });
}

namespace {
struct PingPong : fa3::impl::PingPongPassBase<PingPong> {
  void runOnOperation() override { getOperation()->walk(takeTurns); }
};
} // namespace
