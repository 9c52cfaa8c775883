//===- Instrument.cpp -----------------------------------------------------===//
//
// Stamps the clock wherever a role turns from one activity to another.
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

template <typename... OpTs>
static bool holds(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        return isa<OpTs...>(nested) ? WalkResult::interrupt()
                                    : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` is or holds an op that is an activity by itself.
static bool synchronizes(Operation *op) {
  return holds<nvgpu::MBarrierTryWaitParityOp, TurnWaitOp, TurnPassOp,
               MmaStartOp, MmaWaitOp>(op);
}

static StringAttr getName(Operation *op) {
  if (auto named = dyn_cast<NameLoc>(op->getLoc()))
    return named.getName();
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return StringAttr::get(op->getContext(),
                         place ? "line " + Twine(place.getLine()) : "tile");
}

/// Returns null for scalar work, and for what takes no instruction.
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
        if (holds<nvgpu::TmaAsyncLoadOp>(other))
          return Activity::Load;
        if (holds<StageOp, tile::StoreOp, nvgpu::TmaAsyncStoreOp>(other))
          return Activity::Store;
        if (llvm::any_of(other->getResultTypes(), llvm::IsaPred<TensorType>))
          return Activity::Compute;
        return std::nullopt;
      });
}

namespace {
class Stamper {
public:
  /// Stamps the body of a role, whose list of stamps is number `role`.
  void stampRole(Block &body, Value role, Value records);

  SetVector<SiteAttr> sites;

private:
  void stampBlock(Block &block);
  SiteAttr describe(Operation *op, Activity activity) const;
  void stamp(IndexBuilder &b, SiteAttr site);
  void stamp(IndexBuilder &b, Activity activity) {
    stamp(b, b.getAttr<SiteAttr>(activity, b.getStringAttr(""), nullptr, 0));
  }

  Value role, records;
  /// The first MMA that starts from no accumulator, and so brings new tiles.
  MmaStartOp leading;
};
} // namespace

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
  // The last activity, and its op if it must end at once.
  SiteAttr current;
  Operation *unended = nullptr;
  auto end = [&] {
    if (!unended)
      return;
    IndexBuilder b(unended);
    b.setInsertionPointAfter(std::exchange(unended, nullptr));
    stamp(b, Activity::Other);
  };

  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() != 0 && synchronizes(&op)) {
      end();
      current = nullptr;
      for (Region &region : op.getRegions())
        llvm::for_each(region, [&](Block &nested) { stampBlock(nested); });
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
    if (site == current && !unended)
      continue;
    // One stamp ends a wait and starts what follows, unless that waits too.
    IndexBuilder b(&op);
    if (llvm::is_contained(
            {Activity::Wait, Activity::TurnWait, Activity::MmaWait},
            *activity) &&
        unended != op.getPrevNode())
      end();
    if (unended)
      b.setInsertionPointAfter(unended);
    stamp(b, current = site);
    unended = synchronizes(&op) ? &op : nullptr;
  }
  end();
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
  if (found.empty() || holds<tile::RingOp>(kernel))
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
  Value number = b.index(0);
  if (scf::ForallOp grid = kernel.getGrid())
    for (auto [index, count] :
         llvm::zip(grid.getInductionVars(), grid.getUpperBound(b)))
      number = b.add(b.mul(number, count), index);
  Value isChosen = b.equal(number, block);

  Stamper stamper;
  stamper.stampRole(roles.getProducer().front(), b.index(0), isChosen);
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
