//===- SoftwarePipeline.cpp -----------------------------------------------===//
//
// Delays a loop's last MMA by one iteration, so that the tensor cores have work
// during the vector work that feeds that MMA. In attention, PV(j-1) can then
// overlap softmax(j):
//
//                                  S = Q K(0); P = softmax(S)
//   for j in 0..n                  for j in 1..n
//     S = Q K(j)                     S = Q K(j)
//     P = softmax(S)        =>       O = alpha O + P V(j-1)
//     O = alpha O + P V(j)           P = softmax(S)
//                                  O = alpha O + P V(n-1)
//
// If an MMA feeds only an `accumulate`, and reads a tile that the consumers
// share, that MMA is delayed instead. A consumer then needs the others' rows an
// iteration after they were put, and rarely waits for them. The MMA also goes
// ahead of those that accumulate, so that it runs during the `put`, and ends
// long before they do. In a backward pass this is dQ:
//
//   dV += P(j) dO                  dQ(j-1) = take() K
//   put dS(j)                      dV += P(j) dO
//   dQ(j) = take() K       =>      put dS(j)
//   dK += dS(j) Q                  dK += dS(j) Q
//   accumulate dQ(j)               accumulate dQ(j-1)
//
// This file chooses and checks a schedule of two stages, and upstream's
// pipeliner expands it. The result is still sequential: the overlap appears
// when `--fa3-async-mma` sinks the waits.
//
// A loop is pipelined if the following hold, and otherwise gets a remark. Rules
// 1, 2 and 8 are for the first kind:
//
// 1. The A operand of its last MMA (`trailing`) depends on an earlier MMA
//    (`leading`) of the same iteration.
// 2. `trailing` accumulates into a carried value, through elementwise ops at
//    most, and nothing else in the loop reads that recurrence. But it may start
//    with a branch after `leading`, which stays in the first stage.
// 3. The loop counts a signed `index`, and writes global memory only in the
//    delayed stage.
// 4. Every value that it yields is the result of an op in its body.
// 5. No tile that it loads or takes is read in both stages.
// 6. The delayed stage reads no carried value that the first stage computes,
//    which would have to live for two iterations.
// 7. It computes no whole tile that is the same in every iteration. CSE would
//    keep the prologue's copy in registers throughout.
// 8. The tiles that are live at `leading` and the A operand of `trailing` (S, O
//    and P) fit a consumer's registers together.
//
//===----------------------------------------------------------------------===//

#include "Parking.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-software-pipeline"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SOFTWAREPIPELINEPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

namespace {
struct Schedule {
  /// The ops of the loop's body, in the order of the steady state.
  SetVector<Operation *> order;
  /// The ops of stage 1, which run one iteration late.
  DenseSet<Operation *> delayed;
};
} // namespace

static InFlightDiagnostic decline(Operation *op) {
  return emitKernelRemark(op) << "not pipelined: ";
}

static bool isElementwise(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() || isa<AdjustRowsOp>(op);
}

/// Returns the chain of ops from a carried value, through the accumulator of
/// `mma`, to that value's yield. Returns nothing unless each link has one use
/// and all ops but `mma` are elementwise (rule 2).
static std::optional<DenseSet<Operation *>>
getRecurrence(scf::ForOp loop, MmaOp leading, MmaOp mma) {
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    DenseSet<Operation *> chain;
    Value value = carried;
    if (OpResult update = findRareUpdate(carried);
        update && leading->isBeforeInBlock(update.getOwner()))
      value = update;
    while (value.hasOneUse()) {
      OpOperand &use = *value.use_begin();
      Operation *user = use.getOwner();
      if (&use == loop.getTiedLoopYieldedValue(carried) && chain.contains(mma))
        return chain;
      if (user->getParentOp() != loop || user->getNumResults() != 1 ||
          (user == mma ? value != mma.getAcc() : !isElementwise(user)))
        break;
      chain.insert(user);
      value = user->getResult(0);
    }
  }
  return std::nullopt;
}

/// Loads and broadcasts that only feed delayed ops are delayed too. V is then
/// not carried at all, and alpha is carried as M x 1 and not as a whole tile.
static void delayOperands(scf::ForOp loop, Schedule &schedule) {
  auto isDelayed = [&](Operation *op) { return schedule.delayed.contains(op); };
  for (Operation &op : llvm::reverse(*loop.getBody()))
    if (isa<LoadOp, TakeOp, WidenOp, BroadcastOp>(op) &&
        llvm::all_of(op.getUsers(), isDelayed))
      schedule.delayed.insert(&op);
}

/// Returns the schedule of the second kind for `mma`, if there is one.
static std::optional<Schedule> delayAccumulation(scf::ForOp loop, MmaOp mma) {
  Schedule schedule;
  Operation *last = mma;
  for (; !isa<AccumulateOp>(last); last = *last->user_begin()) {
    if (!last->hasOneUse() || (last != mma && !isElementwise(last)))
      return std::nullopt;
    schedule.delayed.insert(last);
  }
  // Two tiles are in the ring at once.
  bool hasRoom = llvm::all_of(mma.getOperands(), [](Value operand) {
    auto take = operand.getDefiningOp<TakeOp>();
    return !take || take.getRing().getType().getDepth() > 1;
  });
  bool isShared = llvm::any_of(mma.getOperands(), [](Value operand) {
    return operand.getDefiningOp<TakeOp>() != nullptr;
  });
  if (last->getParentOp() != loop || !isShared || !hasRoom || mma.getAcc())
    return std::nullopt;
  // A splat that both stages read would be carried as a whole tile.
  for (Operation *op : llvm::to_vector(schedule.delayed))
    for (OpOperand &operand : op->getOpOperands())
      if (auto splat = operand.get().getDefiningOp<tensor::SplatOp>();
          splat && splat->getParentOp() == loop) {
        Operation *own = OpBuilder(op).clone(*splat);
        operand.set(own->getResult(0));
        schedule.delayed.insert(own);
      }
  schedule.delayed.insert(last);
  delayOperands(loop, schedule);
  for (Operation &op : loop.getBody()->without_terminator()) {
    // ptxas packs a computed A only beside its MMA. Until then, a wide one in
    // f32 leaves no registers for the result of `mma`.
    if (auto other = dyn_cast<MmaOp>(op);
        other && other.getAcc() && getDepth(other) <= hopper::kMmaRows) {
      for (Operation *producer : getProducers(mma))
        if (schedule.delayed.contains(producer))
          schedule.order.insert(producer);
      schedule.order.insert(mma);
    }
    schedule.order.insert(&op);
  }
  return schedule;
}

/// Checks rule 8.
static LogicalResult verifyRegisters(scf::ForOp loop, MmaOp leading,
                                     MmaOp trailing) {
  int64_t consumers = hopper::countConsumers(trailing.getType().getDimSize(0),
                                             trailing.getType().getDimSize(1));
  int64_t available =
      hopper::splitRegisters(consumers, getProducerRegisters(loop)).consumer;
  Liveness liveness(loop);
  RegisterUse use;
  use.add(trailing.getA());
  for (Value value : getValuesAlive(leading, liveness))
    use.add(value);
  int64_t needed = use.getTotal();
  LDBG() << "the loop at " << loop.getLoc() << " would need " << needed
         << " of " << available << " registers";
  if (needed > available)
    return decline(loop) << "two MMAs in flight need " << needed
                         << " registers per thread, but each of " << consumers
                         << " consumers has " << available;
  return success();
}

/// Returns the last of `mmas` on which the A of the very last depends, or null.
static MmaOp findLeading(ArrayRef<MmaOp> mmas) {
  MmaOp trailing = mmas.back();
  for (MmaOp mma : llvm::reverse(mmas.drop_back()))
    if (dependsOn(trailing.getA(), mma))
      return mma;
  return {};
}

/// Returns the schedule of the first kind (rules 1 and 2). `mmas` are those
/// directly in the loop's body, in order.
static FailureOr<Schedule> delayRecurrence(scf::ForOp loop,
                                           ArrayRef<MmaOp> mmas) {
  assert(!mmas.empty() && "only loops with an MMA are candidates");
  MmaOp leading = findLeading(mmas), trailing = mmas.back();
  if (!leading)
    return decline(loop) << "its last MMA depends on no other";
  auto recurrence = getRecurrence(loop, leading, trailing);
  if (!recurrence)
    return decline(trailing)
           << "this MMA feeds more than its own next accumulator";
  Schedule schedule;
  schedule.delayed = *recurrence;
  delayOperands(loop, schedule);

  auto isDelayed = [&](Operation *op) { return schedule.delayed.contains(op); };
  // A lazy rescale of the accumulator goes ahead of both MMAs. It rarely has
  // work to overlap, and between the MMAs its branch would keep them from
  // starting back to back.
  for (AdjustRowsOp op : loop.getOps<AdjustRowsOp>())
    if (isDelayed(op) && isa<BlockArgument>(op.getSource()) &&
        !isDelayed(op.getAmounts().getDefiningOp()))
      schedule.order.insert(op);
  auto body = llvm::make_pointer_range(loop.getBody()->without_terminator());
  for (Operation *op : body) {
    if (!isDelayed(op))
      schedule.order.insert(op);
    if (op == leading)
      schedule.order.insert_range(llvm::make_filter_range(body, isDelayed));
  }
  return schedule;
}

static bool computesInvariantTile(scf::ForOp loop) {
  DenseSet<Value> invariants;
  auto isInvariant = [&](Value value) {
    return loop.isDefinedOutsideOfLoop(value) || invariants.contains(value);
  };
  WalkResult result = loop.getBody()->walk([&](Operation *op) {
    if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
        isa<MmaOp, WidenOp>(op) ||
        !(isMemoryEffectFree(op) || isa<GatherOp>(op)) ||
        !llvm::all_of(op->getOperands(), isInvariant))
      return WalkResult::advance();
    invariants.insert(op->getResult(0));
    auto tile = dyn_cast<RankedTensorType>(op->getResult(0).getType());
    return tile && !llvm::is_contained(tile.getShape(), 1) &&
                   (isElementwise(op) || isa<GatherOp>(op))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return result.wasInterrupted();
}

/// Checks rules 3 to 7. Upstream's pipeliner assumes some of them, and detects
/// others only after it has begun to change the IR.
static LogicalResult verifySchedule(scf::ForOp loop, Schedule &schedule) {
  if (!loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp())
    return decline(loop) << "it does not count a signed index";
  for (Operation *op : schedule.order) {
    if (schedule.delayed.contains(op) || isa<PutOp, TakeOp>(op))
      continue;
    auto effects = getEffectsRecursively(op);
    if (!effects || !llvm::all_of(*effects, [](auto &effect) {
          return isa<MemoryEffects::Read>(effect.getEffect()) ||
                 (effect.getValue() &&
                  isa<RingType>(effect.getValue().getType()));
        }))
      return decline(loop) << "it writes memory";
  }
  for (Value yielded : loop.getYieldedValues())
    if (!yielded.getDefiningOp() || loop.isDefinedOutsideOfLoop(yielded))
      return decline(loop) << "it carries a value that it does not compute";
  for (Operation *op : schedule.delayed) {
    for (Value operand : op->getOperands()) {
      if (Operation *load = operand.getDefiningOp();
          isa_and_present<LoadOp, TakeOp, WidenOp>(load))
        if (load->getParentOp() == loop && !schedule.delayed.contains(load))
          return decline(loop) << "both MMAs read one loaded tile";
      auto carried = dyn_cast<BlockArgument>(operand);
      OpOperand *next =
          carried ? loop.getTiedLoopYieldedValue(carried) : nullptr;
      if (next && !schedule.delayed.contains(next->get().getDefiningOp()))
        return decline(loop) << "a value would be carried for two iterations";
    }
  }
  if (computesInvariantTile(loop))
    return decline(loop) << "it computes the same tile in every iteration";
  return success();
}

static FailureOr<Schedule> chooseSchedule(scf::ForOp loop) {
  auto mmas = llvm::to_vector(loop.getOps<MmaOp>());
  for (MmaOp mma : mmas)
    if (std::optional<Schedule> schedule = delayAccumulation(loop, mma))
      return failed(verifySchedule(loop, *schedule))
                 ? FailureOr<Schedule>()
                 : FailureOr<Schedule>(*schedule);
  FailureOr<Schedule> schedule = delayRecurrence(loop, mmas);
  if (failed(schedule) || failed(verifySchedule(loop, *schedule)) ||
      failed(verifyRegisters(loop, findLeading(mmas), mmas.back())))
    return failure();
  return schedule;
}

/// Wraps `loop` in a test that it has at least one iteration. One guard is
/// cheaper than the predicates that the prologue and epilogue would need.
static void guardAgainstEmptyRange(scf::ForOp loop) {
  IndexBuilder b(loop);
  auto guard = scf::IfOp::create(
      b, loop.getResultTypes(),
      b.less(loop.getLowerBound(), loop.getUpperBound()), /*withElse=*/true);
  loop.replaceAllUsesWith(guard);
  b.setInsertionPointToStart(guard.elseBlock());
  scf::YieldOp::create(b, loop.getInitArgs());
  b.setInsertionPointToStart(guard.thenBlock());
  loop->moveBefore(scf::YieldOp::create(b, loop.getResults()));
}

/// Expands `loop` into a prologue, a steady state and an epilogue.
static LogicalResult rotate(scf::ForOp loop, const Schedule &schedule) {
  assert(schedule.order.size() + 1 == loop.getBody()->getOperations().size() &&
         "every op but the terminator is scheduled once");
  guardAgainstEmptyRange(loop);
  Region &guarded = *loop->getParentRegion();
  Value always = IndexBuilder(loop).boolean(true);

  scf::PipeliningOption options;
  options.supportDynamicLoops = true;
  options.getScheduleFn = [&](scf::ForOp, auto &order) {
    for (Operation *op : schedule.order)
      order.emplace_back(op, schedule.delayed.contains(op));
    for (auto [op, stage] : order)
      LDBG() << "stage " << stage << ": "
             << OpWithFlags(op, OpPrintingFlags().skipRegions());
  };
  // Leave ops unpredicated, but note the predicates, to fold them below.
  SetVector<Value> predicates;
  options.predicateFn = [&](RewriterBase &, Operation *op, Value predicate) {
    predicates.insert(predicate);
    return op;
  };
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  if (failed(scf::pipelineForLoop(rewriter, loop, options)))
    return emitError(loc, "upstream's pipeliner refused a verified schedule");

  // Under the guard every predicate is true. The epilogue's selects between the
  // old and the new accumulator would otherwise keep both in registers.
  for (Value predicate : predicates)
    predicate.replaceAllUsesWith(always);
  for (Operation *user : llvm::to_vector(always.getUsers()))
    if (auto select = dyn_cast<arith::SelectOp>(user))
      rewriter.replaceOp(select, select.getTrueValue());
  (void)runRegionDCE(rewriter, guarded);
  return success();
}

namespace {
struct SoftwarePipeline
    : fa3::impl::SoftwarePipelinePassBase<SoftwarePipeline> {
  void runOnOperation() override {
    // Rotating a loop replaces the loops inside it, so those come first.
    SmallVector<scf::ForOp> loops;
    getOperation()->walk([&](scf::ForOp loop) {
      // A loop that carries nothing runs over work items and not over tiles, so
      // it gets no remark either.
      if (loop.getNumResults() != 0 && !loop.getOps<MmaOp>().empty())
        loops.push_back(loop);
    });
    for (scf::ForOp loop : loops) {
      FailureOr<Schedule> schedule = chooseSchedule(loop);
      if (succeeded(schedule) && failed(rotate(loop, *schedule)))
        return signalPassFailure();
    }
  }
};
} // namespace
