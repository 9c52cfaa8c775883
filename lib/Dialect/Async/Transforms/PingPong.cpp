//===- PingPong.cpp -------------------------------------------------------===//
//
// Makes consumers take turns at starting their MMAs.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PINGPONGPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Returns the last start of the run that `first` begins. Holding the turn
/// across a release could block the consumer that the producer is waiting for.
static Operation *findEndOfRun(MmaStartOp first) {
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
  bool hasTurns = false, hasBlockingMmas = false;
  roles.walk([&](MmaStartOp start) { starts.push_back(start); });
  roles.walk([&](TurnWaitOp) { hasTurns = true; });
  roles.walk([&](tile::MmaOp) { hasBlockingMmas = true; });
  if (hasBlockingMmas || hasTurns) {
    emitRemark(roles.getLoc(), "no ping-pong: ")
        << (hasTurns ? "the consumers take turns already"
                     : "an MMA is not asynchronous; run --fa3-async-mma first");
    return;
  }
  // With one consumer or no MMA there is nothing to share.
  if (roles.getCount() == 1 || starts.empty())
    return;

  for (auto *start = starts.begin(); start != starts.end(); ++start) {
    OpBuilder b(*start);
    TurnWaitOp::create(b, start->getLoc());
    start = std::find(start, starts.end(), findEndOfRun(*start));
    b.setInsertionPointAfter(*start);
    TurnPassOp::create(b, start->getLoc());
  }

  // The last consumer hands out the first turn, and the first takes back the
  // one that is left at the end.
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
