//===- AsyncMma.cpp -------------------------------------------------------===//
//
// Splits each MMA into a start and a wait, and sinks the wait as far as is
// legal, so that the ops in between overlap the MMA. In a pipelined attention
// loop, the softmax then runs during PV:
//
//   %s = mma %q, %k                %qk = mma_start %q, %k
//   release %k                     %pv = mma_start %p, %v, %o
//   %o1 = mma %p, %v, %o           %s = mma_wait %qk
//   release %v               =>    release %k
//   %e = softmax(%s)               %e = softmax(%s)
//   %p1 = pack(%e)                 %o1 = mma_wait %pv
//                                  release %v
//                                  %p1 = pack(%e)
//
// To "pack" is to convert to the `operand` layout. Releases of the MMA's slots
// sink with the wait. The wait stops before the first op that:
//
// 1. Is a terminator, a loop or a `take_over`, or waits for a later MMA. They
//    end in order.
// 2. Uses the MMA's result, itself or in a region.
// 3. Has another MMA in a region. A wait counts only the starts in its block.
// 4. Releases one of the MMA's slots in a region, from which the release
//    cannot sink.
// 5. Acquires from a ring in which the MMA holds a slot, or publishes to it
//    unless another slot is free. That slot may be needed for this very tile.
// 6. Starts to write a new packed operand, if the MMA reads its A from
//    registers. P(j) can then reuse the registers of P(j-1).
//
// Sinking waits lengthens live ranges, so the pass ends by checking that the
// tiles that are live at each start fit a consumer's registers.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-async-mma"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ASYNCMMAPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Returns the `truncf` in the same block that feeds only `pack`, or else
/// `pack` itself. The two lower to one instruction per pair of elements.
static Operation *getFirstCast(tile::ConvertLayoutOp pack) {
  auto narrow = pack.getSource().getDefiningOp<arith::TruncFOp>();
  return narrow && narrow->hasOneUse() && narrow->getBlock() == pack->getBlock()
             ? narrow
             : pack.getOperation();
}

/// Sinks `pack` and its `truncf` to the next MMA, hand-over, op with regions or
/// terminator. Rule 6 stops a wait at these casts, so the later they are, the
/// more vector work overlaps the previous MMA.
static void sinkCasts(tile::ConvertLayoutOp pack) {
  Operation *next = pack->getNextNode();
  while (next && !isa<tile::MmaOp, MmaStartOp, HandOverOp>(next) &&
         next->getNumRegions() == 0 && !next->hasTrait<OpTrait::IsTerminator>())
    next = next->getNextNode();
  if (!next)
    return;
  Operation *first = getFirstCast(pack);
  pack->moveBefore(next);
  if (first != pack)
    first->moveBefore(pack);
}

/// Returns the op at which the operand that `pack` makes first needs registers
/// of its own.
///
/// An elementwise op normally overwrites its source, so this is the cast. But
/// the guarded softmax keeps S alive past the pack, in case it must redo the
/// tile. The op that reads S then needs fresh registers already.
static Operation *getFirstWrite(tile::ConvertLayoutOp pack) {
  for (Operation *op = getFirstCast(pack);
       op && op->getBlock() == pack->getBlock() &&
       op->hasTrait<OpTrait::Elementwise>();
       op = op->getOperand(0).getDefiningOp()) {
    if (llvm::any_of(op->getOperand(0).getUsers(), [&](Operation *user) {
          user = pack->getBlock()->findAncestorOpInBlock(*user);
          return user && pack->isBeforeInBlock(user);
        }))
      return op;
  }
  return getFirstCast(pack);
}

/// Whether `op` is the first write of some packed operand in its block.
static bool beginsOperand(Operation *op) {
  return llvm::any_of(
      op->getBlock()->getOps<tile::ConvertLayoutOp>(),
      [&](tile::ConvertLayoutOp pack) { return getFirstWrite(pack) == op; });
}

/// Returns how many slots of its ring are known to be free at `publish`.
static int64_t countFreeSlots(PublishOp publish) {
  int64_t free = publish.getRing().getType().getDepth();
  DenseMap<Block *, int64_t> balances;
  auto count = [&](Operation *op, int64_t freed) {
    balances[op->getBlock()] += freed;
    if (Operation *later = op->getBlock()->findAncestorOpInBlock(*publish))
      free += op->isBeforeInBlock(later) ? freed : 0;
  };
  for (Operation *user : publish.getRing().getUsers()) {
    if (isa<PublishOp>(user))
      count(user, -1);
    for (Operation *release : user->getUsers())
      if (isa<ReleaseOp>(release))
        count(release, 1);
  }
  // Only then do the loops and branches before `publish` change nothing.
  bool isBalanced = llvm::all_of(llvm::make_second_range(balances),
                                 [](int64_t balance) { return balance == 0; });
  return isBalanced ? free : 0;
}

/// Whether `mma` must have finished before `op`, by rules 1 to 6.
static bool needsFinished(Operation *op, tile::MmaOp mma) {
  if (op->hasTrait<OpTrait::IsTerminator>() ||
      isa<LoopLikeOpInterface, MmaWaitOp, TakeOverOp>(op))
    return true;
  if (tile::hasFragment(mma.getA().getType(), tile::Fragment::Operand) &&
      beginsOperand(op))
    return true;
  WalkResult result = op->walk([&](Operation *nested) {
    bool needed = llvm::is_contained(nested->getOperands(), mma.getResult());
    needed |= nested != op && isa<tile::MmaOp, MmaStartOp>(nested);
    if (auto release = dyn_cast<ReleaseOp>(nested))
      needed |= nested != op &&
                llvm::is_contained(mma.getOperands(), release.getSlot());
    if (isa<AcquireOp, PublishOp>(nested)) {
      int64_t held = llvm::count_if(mma.getOperands(), [&](Value operand) {
        auto slot = operand.getDefiningOp<AcquireOp>();
        return slot && slot.getRing() == nested->getOperand(0);
      });
      auto publish = dyn_cast<PublishOp>(nested);
      needed |= held > 0 && (!publish || countFreeSlots(publish) <= held);
    }
    return needed ? WalkResult::interrupt() : WalkResult::advance();
  });
  return result.wasInterrupted();
}

/// Replaces `mma` with a start in its place and a wait as late as is legal.
static void makeAsync(tile::MmaOp mma) {
  SmallVector<Operation *> releases;
  Operation *next = mma->getNextNode();
  for (; next && !needsFinished(next, mma); next = next->getNextNode())
    if (auto release = dyn_cast<ReleaseOp>(next))
      if (llvm::is_contained(mma.getOperands(), release.getSlot()))
        releases.push_back(release);

  LDBG() << "the MMA at " << mma.getLoc() << " is awaited before "
         << (next ? next->getName().getStringRef() : "the end of its block")
         << ", with " << releases.size() << " releases";
  ImplicitLocOpBuilder b(mma.getLoc(), mma);
  auto start = MmaStartOp::create(
      b, PendingType::get(b.getContext(), mma.getType()), mma.getA(),
      mma.getB(), mma.getAcc(), mma.getTransposeA(), mma.getTransposeB(),
      mma.getTerms(), mma.getFirstTerm());
  b.setInsertionPoint(mma->getBlock(),
                      next ? next->getIterator() : mma->getBlock()->end());
  auto wait = MmaWaitOp::create(b, start);
  for (Operation *release : llvm::reverse(releases))
    release->moveAfter(wait);
  mma.replaceAllUsesWith(wait.getResult());
  mma.erase();
}

/// Counts the tiles that are live just after `start`. An MMA in flight keeps
/// its result and its A.
static tile::RegisterUse getRegisterUse(MmaStartOp start,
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

/// Reports the first MMA at whose start the live tiles exceed a consumer's
/// registers. ptxas would otherwise spill them, which is far slower than using
/// smaller tiles.
static LogicalResult verifyRegisterBudget(RolesOp roles) {
  Liveness liveness(roles);
  int64_t available = roles.getConsumerRegisters();
  WalkResult result = roles.walk([&](MmaStartOp start) -> WalkResult {
    tile::RegisterUse use = getRegisterUse(start, liveness);
    LDBG() << "the MMA at " << start.getLoc() << " needs " << use.getTotal()
           << " of " << available << " registers";
    if (use.getTotal() <= available)
      return WalkResult::advance();
    return emitError(start.getLoc(), "needs ")
           << use.getTotal() << " registers per thread, but each of "
           << roles.getCount() << " consumers has " << available << ": "
           << use.describe() << "; use smaller tiles";
  });
  return failure(result.wasInterrupted());
}

namespace {
struct AsyncMma : fa3::impl::AsyncMmaPassBase<AsyncMma> {
  void runOnOperation() override {
    SmallVector<tile::ConvertLayoutOp> packs;
    getOperation()->walk(
        [&](tile::ConvertLayoutOp op) { packs.push_back(op); });
    llvm::for_each(packs, sinkCasts);

    SmallVector<tile::MmaOp> mmas;
    getOperation()->walk([&](tile::MmaOp mma) { mmas.push_back(mma); });
    // Going backwards, each wait that an MMA meets is that of a later one.
    for (tile::MmaOp mma : llvm::reverse(mmas)) {
      if (!mma->getParentOfType<RolesOp>() ||
          !tile::hasFragment(mma.getType(), tile::Fragment::Accumulator)) {
        mma.emitOpError("is in no consumer; run --fa3-warp-specialize first");
        return signalPassFailure();
      }
      makeAsync(mma);
    }
    getOperation()->walk([&](RolesOp roles) {
      if (failed(verifyRegisterBudget(roles)))
        signalPassFailure();
    });
  }
};
} // namespace
