//===- Instrument.cpp -----------------------------------------------------===//
//
// Adds the stamps from which a timeline is drawn (docs/timeline.md).
//
// A stamp records the clock and a site, which describes what the role does from
// then until its next stamp. The kernel's `#fa3.trace` lists the sites. Stamps
// cost time, so the pass places as few as these rules allow:
//
// 1. Each wait, turn, MMA start, load, store and op on tiles is an activity.
//    Scalar work is not, and counts towards the activity before it.
// 2. Neighbouring loads, stores or ops on tiles with equal sites share a stamp.
// 3. An op that synchronizes is timed alone, so a stamp follows it directly.
//    That is the stamp of the next activity, unless it would charge scalar work
//    to a wait, or there is none. Then it is an `other` stamp.
// 4. A loop or branch is stamped inside if it synchronizes, and is otherwise at
//    most one activity.
//
// The kernel must have been through `--fa3-lower-rings`, and not yet through
// this pass. Every block runs the stamps, but only the chosen block stores
// them, from one thread of each role.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_INSTRUMENTPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Whether `op`, or an op nested in it, is one of `OpTs`.
template <typename... OpTs>
static bool contains(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        return isa<OpTs...>(nested) ? WalkResult::interrupt()
                                    : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` is or contains an op that is timed alone (rule 3).
static bool synchronizes(Operation *op) {
  return contains<nvgpu::MBarrierTryWaitParityOp, TurnWaitOp, TurnPassOp,
                  MmaStartOp, MmaWaitOp>(op);
}

/// Returns the label of `op` in a timeline: the name of its location, such as
/// "QK", or else its source line.
static StringAttr getName(Operation *op) {
  if (auto named = dyn_cast<NameLoc>(op->getLoc()))
    return named.getName();
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return StringAttr::get(op->getContext(),
                         place ? "line " + Twine(place.getLine()) : "tile");
}

/// Returns the activity of `op`, or nothing for scalar work and for ops on
/// tiles that lower to few instructions or none.
static std::optional<Activity> classify(Operation *op) {
  using Result = std::optional<Activity>;
  return TypeSwitch<Operation *, Result>(op)
      .Case([](nvgpu::MBarrierTryWaitParityOp) { return Activity::Wait; })
      .Case([](TurnWaitOp) { return Activity::TurnWait; })
      .Case([](TurnPassOp) { return Activity::TurnPass; })
      .Case([](MmaStartOp) { return Activity::MmaStart; })
      .Case([](MmaWaitOp) { return Activity::MmaWait; })
      .Case<arith::ConstantOp, tensor::SplatOp, tile::BroadcastOp,
            tile::ColumnsOp, tile::IotaOp, ViewOp>(
          [](auto) { return std::nullopt; })
      .Default([](Operation *other) -> Result {
        if (contains<CopyLinesOp, nvgpu::TmaAsyncLoadOp>(other))
          return Activity::Load;
        if (contains<StageOp, tile::StoreOp, nvgpu::TmaAsyncStoreOp>(other))
          return Activity::Store;
        if (llvm::any_of(other->getResultTypes(), llvm::IsaPred<TensorType>))
          return Activity::Compute;
        return std::nullopt;
      });
}

namespace {
/// Stamps the roles of one kernel, and collects the sites that they share.
class Stamper {
public:
  /// Stamps the body of a role. The stamps go to list number `role`, from the
  /// threads in which `records` is true.
  void stampRole(Block &body, Value role, Value records);

  /// A stamp refers to its site by the position in this list.
  SetVector<SiteAttr> sites;

private:
  void stampBlock(Block &block);
  SiteAttr describe(Operation *op, Activity activity) const;
  void stamp(IndexBuilder &b, SiteAttr site);
  void stamp(IndexBuilder &b, Activity activity) {
    stamp(b, b.getAttr<SiteAttr>(activity, b.getStringAttr(""), nullptr, 0));
  }

  Value role, records;
  /// The role's first MMA without an accumulator, which in attention is QK.
  /// Each of its starts begins a new tile.
  MmaStartOp leading;
};
} // namespace

/// Returns the site for `op`, with what the timeline needs to number tiles.
/// Vector work belongs to the tile that `leading` last started, unless it makes
/// an MMA's accumulator. Such a rescale belongs to that MMA's next start.
SiteAttr Stamper::describe(Operation *op, Activity activity) const {
  StringAttr mma;
  unsigned lag = 0;
  if (auto wait = dyn_cast<MmaWaitOp>(op))
    lag = wait.countYoungerMmas();
  if (activity == Activity::Compute && leading &&
      !op->getBlock()->getOps<MmaStartOp>().empty()) {
    mma = getName(leading);
    lag = 1;
    for (auto start : op->getBlock()->getOps<MmaStartOp>())
      if (llvm::is_contained(op->getResults(), start.getAcc()))
        std::tie(mma, lag) = std::pair(getName(start), 0);
  }
  return SiteAttr::get(op->getContext(), activity, getName(op), mma, lag);
}

void Stamper::stamp(IndexBuilder &b, SiteAttr site) {
  sites.insert(site);
  StampOp::create(b, llvm::find(sites, site) - sites.begin(), role, records);
}

void Stamper::stampBlock(Block &block) {
  // The site of the last stamp, and the op that it times if that op
  // synchronizes and no stamp follows it yet.
  SiteAttr current;
  Operation *lastSync = nullptr;
  auto endSync = [&] {
    if (!lastSync)
      return;
    IndexBuilder b(lastSync);
    b.setInsertionPointAfter(std::exchange(lastSync, nullptr));
    stamp(b, Activity::Other);
  };

  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() != 0 && synchronizes(&op)) {
      endSync();
      current = nullptr;
      for (Region &region : op.getRegions())
        llvm::for_each(region, [&](Block &nested) { stampBlock(nested); });
      // The body is the last region of both `scf.for` and `scf.while`.
      if (getName(&op) == tile::kWorkItemName) {
        IndexBuilder b(&op);
        b.setInsertionPointToStart(&op.getRegions().back().front());
        stamp(b, Activity::Item);
      }
      continue;
    }
    std::optional<Activity> activity = classify(&op);
    if (!activity)
      continue;
    SiteAttr site = describe(&op, *activity);
    if (site == current && !lastSync)
      continue;
    // Rule 3: this stamp moves up to end `lastSync` too, unless `op` is a wait
    // and there are ops between the two.
    IndexBuilder b(&op);
    if (llvm::is_contained(
            {Activity::Wait, Activity::TurnWait, Activity::MmaWait},
            *activity) &&
        lastSync != op.getPrevNode())
      endSync();
    if (lastSync)
      b.setInsertionPointAfter(lastSync);
    stamp(b, current = site);
    lastSync = synchronizes(&op) ? &op : nullptr;
  }
  endSync();
}

void Stamper::stampRole(Block &body, Value number, Value flag) {
  role = number;
  records = flag;
  leading = nullptr;
  body.walk([&](MmaStartOp start) {
    if (!leading && !start.getAcc())
      leading = start;
  });
  stampBlock(body);
  IndexBuilder b(body.getParentOp());
  b.setInsertionPointToEnd(&body);
  stamp(b, Activity::Other);
}

static LogicalResult instrument(KernelOp kernel, unsigned block,
                                unsigned capacity) {
  auto found = kernel.getBlockBody()->getOps<RolesOp>();
  if (found.empty() || contains<tile::RingOp>(kernel))
    return kernel.emitOpError(
        "has no roles with mbarriers; run --fa3-lower-rings first");
  if (kernel.getTrace())
    return kernel.emitOpError("is instrumented already");
  RolesOp roles = *found.begin();
  auto error = [&] { return emitError(kernel.getLoc()); };
  if (failed(
          TraceAttr::verify(error, block, roles.getCount() + 1, capacity, {})))
    return failure();

  IndexBuilder b(roles);
  // The block's position in the grid, with the last index varying fastest.
  Value number = b.index(0);
  if (scf::ForallOp grid = kernel.getGrid())
    for (auto [index, count] :
         llvm::zip(grid.getInductionVars(), grid.getUpperBound(b)))
      number = b.add(b.mul(number, count), index);
  Value isChosen = b.equal(number, block);
  if (kernel.getClustered())
    isChosen = b.both(isChosen, b.equal(tile::BlockRankOp::create(b), 0));

  Stamper stamper;
  b.setInsertionPointToStart(&roles.getProducer().front());
  Value first = b.index(0);
  stamper.stampRole(
      roles.getProducer().front(), first,
      roles.isProducerWide()
          ? b.both(isChosen, LeaderOp::create(b, /*of_block=*/false))
          : isChosen);
  Block &consumers = roles.getConsumers().front();
  b.setInsertionPointToStart(&consumers);
  Value role = b.add(ConsumerIdOp::create(b), 1);
  Value records = b.both(isChosen, LeaderOp::create(b, /*of_block=*/false));
  stamper.stampRole(consumers, role, records);
  kernel.setTraceAttr(b.getAttr<TraceAttr>(
      block, roles.getCount() + 1, capacity, stamper.sites.getArrayRef()));
  return success();
}

namespace {
struct Instrument : fa3::impl::InstrumentPassBase<Instrument> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), [&](KernelOp kernel) {
          return instrument(kernel, block, capacity);
        })))
      signalPassFailure();
  }
};
} // namespace
