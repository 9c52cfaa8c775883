//===- AsyncMma.cpp -------------------------------------------------------===//
//
// Splits each MMA into a start and a wait, and moves the wait down as far as is
// safe.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"

#include "mlir/Analysis/Liveness.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ASYNCMMAPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Returns the first of the casts that end in `pack`.
static Operation *getFirstCast(tile::ConvertLayoutOp pack) {
  auto narrow = pack.getSource().getDefiningOp<arith::TruncFOp>();
  return narrow && narrow->hasOneUse() && narrow->getBlock() == pack->getBlock()
             ? narrow
             : pack.getOperation();
}

/// A new operand takes the registers of the last, whose MMA must finish first.
/// Sinking its casts lets all other vector work overlap that MMA.
static void sinkCasts(tile::ConvertLayoutOp pack) {
  Operation *next = pack->getNextNode();
  while (next && !isa<tile::MmaOp>(next) && next->getNumRegions() == 0 &&
         !next->hasTrait<OpTrait::IsTerminator>())
    next = next->getNextNode();
  if (!next)
    return;
  Operation *first = getFirstCast(pack);
  pack->moveBefore(next);
  if (first != pack)
    first->moveBefore(pack);
}

/// Returns the first op towards `pack` that needs the operand's registers. That
/// is a cast, unless an earlier op cannot overwrite its source, which is read
/// again after the pack.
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

static bool beginsOperand(Operation *op) {
  return llvm::any_of(
      op->getBlock()->getOps<tile::ConvertLayoutOp>(),
      [&](tile::ConvertLayoutOp pack) { return getFirstWrite(pack) == op; });
}

/// Whether `mma` must have finished before `op`.
static bool needsFinished(Operation *op, tile::MmaOp mma) {
  if (op->hasTrait<OpTrait::IsTerminator>() || isa<LoopLikeOpInterface>(op))
    return true;
  if (tile::hasFragment(mma.getA().getType(), tile::Fragment::Operand) &&
      beginsOperand(op))
    return true;
  WalkResult result = op->walk([&](Operation *nested) {
    bool needed = llvm::is_contained(nested->getOperands(), mma.getResult());
    // Wait counts are derived within a block.
    needed |= nested != op && isa<tile::MmaOp, MmaStartOp>(nested);
    if (auto release = dyn_cast<ReleaseOp>(nested))
      needed |= nested != op &&
                llvm::is_contained(mma.getOperands(), release.getSlot());
    // The next tile may be waiting for the slot that this MMA holds.
    if (auto acquire = dyn_cast<AcquireOp>(nested))
      for (Value operand : mma.getOperands())
        if (auto held = operand.getDefiningOp<AcquireOp>())
          needed |= held.getRing() == acquire.getRing();
    return needed ? WalkResult::interrupt() : WalkResult::advance();
  });
  return result.wasInterrupted();
}

static void makeAsync(tile::MmaOp mma) {
  SmallVector<Operation *> releases;
  Operation *next = mma->getNextNode();
  for (; next && !needsFinished(next, mma); next = next->getNextNode())
    if (auto release = dyn_cast<ReleaseOp>(next))
      if (llvm::is_contained(mma.getOperands(), release.getSlot()))
        releases.push_back(release);

  ImplicitLocOpBuilder b(mma.getLoc(), mma);
  auto start =
      MmaStartOp::create(b, PendingType::get(b.getContext(), mma.getType()),
                         mma.getA(), mma.getB(), mma.getAcc());
  b.setInsertionPoint(mma->getBlock(),
                      next ? next->getIterator() : mma->getBlock()->end());
  auto wait = MmaWaitOp::create(b, start);
  for (Operation *release : llvm::reverse(releases))
    release->moveAfter(wait);
  mma.replaceAllUsesWith(wait.getResult());
  mma.erase();
}

/// Returns the tiles that hold registers just after `start`.
static SetVector<Value> getTilesAlive(MmaStartOp start,
                                      const Liveness &liveness) {
  SetVector<Value> alive;
  auto add = [&](Value value) {
    // These are a few scalars, however many elements they stand for.
    if (!isa_and_present<arith::ConstantOp, tensor::SplatOp, tile::BroadcastOp,
                         tile::IotaOp>(value.getDefiningOp()))
      alive.insert(value);
    if (auto running = value.getDefiningOp<MmaStartOp>())
      alive.insert(running.getA());
  };
  add(start);
  for (Operation *op = start; !isa<RolesOp>(op); op = op->getParentOp())
    for (Value value :
         liveness.getLiveness(op->getBlock())->currentlyLiveValues(op))
      if (value.getDefiningOp() != op && !liveness.isDeadAfter(value, op))
        add(value);
  return alive;
}

static LogicalResult verifyRegisterBudget(RolesOp roles) {
  Liveness liveness(roles);
  int64_t available = roles.getConsumerRegisters();
  WalkResult result = roles.walk([&](MmaStartOp start) -> WalkResult {
    SmallVector<std::pair<int64_t, int64_t>> tiles;
    for (Value value : getTilesAlive(start, liveness)) {
      auto pending = dyn_cast<PendingType>(value.getType());
      auto tile = pending ? pending.getTile()
                          : dyn_cast<RankedTensorType>(value.getType());
      // Partial row sums are among the reserved registers.
      if (tile && tile.getDimSize(1) > hopper::kMmaColumnStep)
        if (int64_t count = tile::countRegisters(tile))
          tiles.emplace_back(count, tile.getDimSize(1));
    }
    int64_t needed =
        llvm::sum_of(llvm::make_first_range(tiles), hopper::kReservedRegisters);
    if (needed <= available)
      return WalkResult::advance();
    llvm::sort(tiles);
    InFlightDiagnostic error = emitError(start.getLoc());
    error << "needs " << needed << " registers per thread, but each of "
          << roles.getCount() << " consumers has " << available << ": ";
    for (auto [count, columns] : llvm::reverse(tiles))
      error << count << " for a tile of " << columns << " columns, ";
    error << hopper::kReservedRegisters
          << " for rows and addresses; use smaller tiles";
    return WalkResult::interrupt();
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
    for (tile::MmaOp mma : mmas) {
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
