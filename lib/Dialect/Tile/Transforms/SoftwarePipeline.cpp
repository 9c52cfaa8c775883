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
// This file chooses and checks a schedule of two stages, and upstream's
// pipeliner expands it. The result is still sequential: the overlap appears
// when `--fa3-async-mma` sinks the waits.
//
// A loop is pipelined if the following hold, and otherwise gets a remark:
//
// 1. The A operand of its last MMA (`trailing`) depends on an earlier MMA
//    (`leading`) of the same iteration.
// 2. `trailing` accumulates into a carried value, through elementwise ops at
//    most, and nothing else in the loop reads that recurrence.
// 3. The loop counts a signed `index`, and has no effects but reads.
// 4. Every value that it yields is the result of an op in its body.
// 5. No tile that it loads or shares is read in both stages.
// 6. The delayed stage reads no carried value that the first stage computes,
//    which would have to live for two iterations.
// 7. The results of all its MMAs and the A operand of `trailing` (S, O and P)
//    fit a consumer's registers together.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/Transforms/Transforms.h"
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
/// The ops of `delayed` are stage 1: they run one iteration late, right after
/// `leading`. All other ops are stage 0, and keep their order.
struct Schedule {
  MmaOp leading, trailing;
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
static std::optional<DenseSet<Operation *>> getRecurrence(scf::ForOp loop,
                                                          MmaOp mma) {
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    DenseSet<Operation *> chain;
    for (Value value = carried; value.hasOneUse();) {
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

/// Chooses the ops to delay (rules 1 and 2). `mmas` are those directly in the
/// loop's body, in order.
static FailureOr<Schedule> chooseSchedule(scf::ForOp loop,
                                          ArrayRef<MmaOp> mmas) {
  assert(!mmas.empty() && "only loops with an MMA are candidates");
  Schedule schedule;
  schedule.trailing = mmas.back();
  Value operand = schedule.trailing.getA();
  for (MmaOp mma : mmas.drop_back())
    if (dependsOn(operand, mma))
      schedule.leading = mma;
  if (!schedule.leading)
    return decline(loop) << "its last MMA depends on no other";
  auto recurrence = getRecurrence(loop, schedule.trailing);
  if (!recurrence)
    return decline(schedule.trailing)
           << "this MMA feeds more than its own next accumulator";
  schedule.delayed = *recurrence;

  // Loads and broadcasts that only feed delayed ops are delayed too. V is then
  // not carried at all, and alpha is carried as M x 1 and not as a whole tile.
  auto isDelayed = [&](Operation *op) { return schedule.delayed.contains(op); };
  for (Operation &op : llvm::reverse(*loop.getBody()))
    if (isa<LoadOp, ShareOp, BroadcastOp>(op) &&
        llvm::all_of(op.getUsers(), isDelayed))
      schedule.delayed.insert(&op);
  return schedule;
}

/// Checks rules 3 to 7. Upstream's pipeliner assumes some of them, and detects
/// others only after it has begun to change the IR.
static LogicalResult verifySchedule(scf::ForOp loop, Schedule &schedule) {
  if (!loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp())
    return decline(loop) << "it does not count a signed index";
  auto effects = getEffectsRecursively(loop);
  if (!effects || !llvm::all_of(*effects, [](auto &effect) {
        return isa<MemoryEffects::Read>(effect.getEffect());
      }))
    return decline(loop) << "it writes memory";
  for (Value yielded : loop.getYieldedValues())
    if (!yielded.getDefiningOp() || loop.isDefinedOutsideOfLoop(yielded))
      return decline(loop) << "it carries a value that it does not compute";
  for (Operation *op : schedule.delayed) {
    for (Value operand : op->getOperands()) {
      if (Operation *load = operand.getDefiningOp();
          isa_and_present<LoadOp, ShareOp>(load))
        if (load->getParentOp() == loop && !schedule.delayed.contains(load))
          return decline(loop) << "both MMAs read one loaded tile";
      auto carried = dyn_cast<BlockArgument>(operand);
      OpOperand *next =
          carried ? loop.getTiedLoopYieldedValue(carried) : nullptr;
      if (next && !schedule.delayed.contains(next->get().getDefiningOp()))
        return decline(loop) << "a value would be carried for two iterations";
    }
  }

  int64_t consumers = std::clamp<int64_t>(
      schedule.trailing.getType().getDimSize(0) / hopper::kMmaRows, 1,
      hopper::kMaxConsumers);
  int64_t available = hopper::splitRegisters(consumers).consumer;
  int64_t needed = countRegisters(schedule.trailing.getA().getType()) +
                   hopper::kReservedRegisters;
  // An MMA overwrites its accumulator.
  for (auto mma : loop.getOps<MmaOp>())
    if (!mma.getAcc() || !mma.getAcc().getDefiningOp<MmaOp>())
      needed += countRegisters(mma.getType());
  LDBG() << "the loop at " << loop.getLoc() << " would need " << needed
         << " of " << available << " registers";
  if (needed > available)
    return decline(loop) << "two MMAs in flight need " << needed
                         << " registers per thread, but each of " << consumers
                         << " consumers has " << available;
  return success();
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
  guardAgainstEmptyRange(loop);
  Region &guarded = *loop->getParentRegion();
  Value always = IndexBuilder(loop).boolean(true);

  scf::PipeliningOption options;
  options.supportDynamicLoops = true;
  options.getScheduleFn = [&](scf::ForOp, auto &order) {
    auto body = llvm::make_pointer_range(loop.getBody()->without_terminator());
    auto isDelayed = [&](Operation *op) {
      return schedule.delayed.contains(op);
    };
    // A lazy rescale of the accumulator goes ahead of both MMAs. It rarely has
    // work to overlap, and between the MMAs its branch would keep them from
    // starting back to back.
    auto goesFirst = [&](Operation *op) {
      return isDelayed(op) && isa<AdjustRowsOp>(op) &&
             isa<BlockArgument>(op->getOperand(0)) &&
             !isDelayed(op->getOperand(1).getDefiningOp());
    };
    for (Operation *op : llvm::make_filter_range(body, goesFirst))
      order.emplace_back(op, 1);
    for (Operation *op : body) {
      if (!isDelayed(op))
        order.emplace_back(op, 0);
      if (op == schedule.leading)
        for (Operation *late : llvm::make_filter_range(body, isDelayed))
          if (!goesFirst(late))
            order.emplace_back(late, 1);
    }
    assert(order.size() + 1 == loop.getBody()->getOperations().size() &&
           "every op but the terminator is scheduled once");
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
      FailureOr<Schedule> schedule =
          chooseSchedule(loop, llvm::to_vector(loop.getOps<MmaOp>()));
      if (succeeded(schedule) && succeeded(verifySchedule(loop, *schedule)) &&
          failed(rotate(loop, *schedule)))
        return signalPassFailure();
    }
  }
};
} // namespace
