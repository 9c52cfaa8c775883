//===- SoftwarePipeline.cpp -----------------------------------------------===//
//
// Delays a loop's dependent MMA by one iteration. This file chooses and checks
// the schedule, and upstream's pipeliner rotates the loop.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SOFTWAREPIPELINEPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

namespace {
/// The ops of `delayed` run one iteration late, right after `leading`.
struct Schedule {
  MmaOp leading, trailing;
  DenseSet<Operation *> delayed;
};
} // namespace

static InFlightDiagnostic decline(Operation *op) {
  return emitRemark(op->getLoc(), "not pipelined: ");
}

static bool isElementwise(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() || isa<AdjustRowsOp>(op);
}

/// Returns the ops through which a carried value becomes `mma`'s accumulator
/// and its result becomes the next such value, if nothing else reads them.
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

static FailureOr<Schedule> chooseSchedule(scf::ForOp loop,
                                          ArrayRef<MmaOp> mmas) {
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

  // A load waits in its ring, and a broadcast is cheaper to carry unexpanded.
  auto isDelayed = [&](Operation *op) { return schedule.delayed.contains(op); };
  for (Operation &op : llvm::reverse(*loop.getBody()))
    if (isa<LoadOp, BroadcastOp>(op) && llvm::all_of(op.getUsers(), isDelayed))
      schedule.delayed.insert(&op);
  return schedule;
}

/// Checks what upstream's pipeliner assumes, or finds out only halfway.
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
      if (auto load = operand.getDefiningOp<LoadOp>())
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
  int64_t needed = countRegisters(schedule.leading.getType()) +
                   countRegisters(schedule.trailing.getA().getType()) +
                   countRegisters(schedule.trailing.getType()) +
                   hopper::kReservedRegisters;
  if (needed > available)
    return decline(loop) << "two MMAs in flight need " << needed
                         << " registers per thread, but each of " << consumers
                         << " consumers has " << available;
  return success();
}

/// Wraps `loop` in a test that it runs at all. One guard is cheaper than the
/// predicates that the prologue and epilogue would otherwise need.
static void guardAgainstZeroTrips(scf::ForOp loop) {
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

static LogicalResult rotate(scf::ForOp loop, const Schedule &schedule) {
  guardAgainstZeroTrips(loop);
  Region &guarded = *loop->getParentRegion();
  Value always = IndexBuilder(loop).boolean(true);

  scf::PipeliningOption options;
  options.supportDynamicLoops = true;
  options.getScheduleFn = [&](scf::ForOp, auto &order) {
    auto body = llvm::make_pointer_range(loop.getBody()->without_terminator());
    auto isDelayed = [&](Operation *op) {
      return schedule.delayed.contains(op);
    };
    // What rarely has work to do gains nothing from overlap, and its branch
    // would part the MMAs.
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
  };
  SetVector<Value> predicates;
  options.predicateFn = [&](RewriterBase &, Operation *op, Value predicate) {
    predicates.insert(predicate);
    return op;
  };
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  if (failed(scf::pipelineForLoop(rewriter, loop, options)))
    return emitError(loc, "upstream's pipeliner refused a verified schedule");

  // Under the guard every predicate holds. Left alone, the epilogue's would
  // keep a second copy of the accumulator alive.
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
    SetVector<Operation *> loops;
    getOperation()->walk([&](MmaOp mma) {
      // A loop around the stores is one over work items, not over tiles.
      auto loop = dyn_cast<scf::ForOp>(mma->getParentOp());
      if (loop && loop.getNumResults() != 0)
        loops.insert(loop);
    });
    for (auto loop : llvm::map_range(loops, llvm::CastTo<scf::ForOp>)) {
      FailureOr<Schedule> schedule =
          chooseSchedule(loop, llvm::to_vector(loop.getOps<MmaOp>()));
      if (succeeded(schedule) && succeeded(verifySchedule(loop, *schedule)) &&
          failed(rotate(loop, *schedule)))
        return signalPassFailure();
    }
  }
};
} // namespace
