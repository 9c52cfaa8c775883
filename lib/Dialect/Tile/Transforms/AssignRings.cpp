//===- AssignRings.cpp ----------------------------------------------------===//
//
// Plans a kernel's shared memory: a ring for each load, and a slot for each
// store that TMA can do.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ASSIGNRINGSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

static constexpr unsigned kDefaultDepth = 2;

/// Keeps all of a kernel's mbarriers within `hopper::kBarrierBytes`.
static constexpr unsigned kMaxSlots = hopper::kBarrierBytes / 16;

namespace {
struct Plan {
  int64_t getBytes() const { return depth * Panels(slot).getBytes(); }

  Operation *access;
  RankedTensorType slot;
  unsigned depth;
  /// Whether one more slot is welcome if there is room.
  bool canGrow = false;
};
} // namespace

/// Returns the slot through which TMA can move `tile`, or says why it cannot.
static RankedTensorType getSlot(RankedTensorType tile, MemRefType memory,
                                ArrayRef<int64_t> dims, StringRef &obstacle) {
  const int64_t *contiguous = llvm::find(dims, memory.getRank() - 1);
  RankedTensorType slot;
  if (contiguous != dims.end())
    slot = tile.cloneWithEncoding(
        SharedAttr::get(tile.getContext(), contiguous - dims.begin()));
  if (memory.getRank() > hopper::kMaxTmaRank)
    obstacle = "its tensor has more than 5 dimensions; collapse some";
  else if (!slot)
    obstacle = "it does not run along its tensor's last dimension; transpose "
               "the tensor";
  else if (tile.getElementType().isF32())
    obstacle = "it is f32; set compute-type to bf16 or f16, or stop-at=tile";
  else if (!isTile(slot))
    obstacle = "it does not have 8 to 256 lines, a multiple of 8";
  return obstacle.empty() ? slot : nullptr;
}

static FailureOr<Plan> planLoad(LoadOp load, ArrayRef<MmaOp> mmas,
                                ArrayRef<unsigned> depths) {
  StringRef obstacle;
  RankedTensorType slot = getSlot(load.getType(), load.getSource().getType(),
                                  load.getDims(), obstacle);
  if (!slot)
    return emitError(load.getLoc(), "TMA cannot load this tile of ")
           << load.getSource().getType() << ": " << obstacle;
  size_t number =
      llvm::find_if(mmas,
                    [&](MmaOp mma) { return mma.getB() == load.getResult(); }) -
      mmas.begin();
  if (number == mmas.size())
    return Plan{load, slot, 1, load->getParentOfType<scf::ForOp>() != nullptr};
  unsigned depth = number < depths.size() ? depths[number] : kDefaultDepth;
  if (depth == 0)
    return emitError(load.getLoc(), "a ring needs at least one slot");
  return Plan{load, slot, depth};
}

static std::optional<Plan> planStore(StoreOp store) {
  RankedTensorType tile = store.getValue().getType();
  MemRefType memory = store.getDest().getType();
  // Each thread's own stores already fill whole sectors.
  if (tile.getElementType().isF32() || store.getDims().size() == 1)
    return std::nullopt;
  StringRef obstacle;
  RankedTensorType slot = getSlot(tile, memory, store.getDims(), obstacle);
  int64_t columns = tile.getDimSize(1);
  if (slot && Panels(slot).contiguous != 1)
    obstacle = "its rows are not contiguous";
  // TMA writes whole panels, so a partial one must end at the tensor's edge.
  else if (slot && (columns % hopper::kMmaDepth != 0 ||
                    (columns % hopper::kPanelColumns != 0 &&
                     (memory.isDynamicDim(memory.getRank() - 1) ||
                      memory.getShape().back() > columns))))
    obstacle = "its columns are not a multiple of 64";
  if (obstacle.empty())
    return Plan{store, slot, 1};
  emitRemark(store.getLoc(), "storing this tile slowly, without TMA: ")
      << obstacle;
  return std::nullopt;
}

static LogicalResult fitBudget(KernelOp kernel, MutableArrayRef<Plan> plans) {
  int64_t bytes = hopper::kBarrierBytes, slots = 0;
  for (const Plan &plan : plans) {
    bytes += plan.getBytes();
    slots += plan.depth + plan.canGrow;
  }
  if (bytes > hopper::kSharedMemoryBytes) {
    InFlightDiagnostic error = emitError(kernel.getLoc());
    error << "needs " << bytes << " bytes of shared memory, but a block has "
          << hopper::kSharedMemoryBytes << ": ";
    for (const Plan &plan : plans)
      error << plan.getBytes() << " to "
            << (isa<LoadOp>(plan.access) ? "load " : "store ") << plan.depth
            << " of " << plan.slot.getDimSize(0) << "x"
            << plan.slot.getDimSize(1) << ", ";
    return error << hopper::kBarrierBytes
                 << " for barriers; use smaller tiles or fewer stages";
  }
  if (slots > kMaxSlots)
    return emitError(kernel.getLoc(), "needs ")
           << slots << " ring slots, but has barriers for " << kMaxSlots
           << "; use fewer stages";
  for (Plan &plan : plans) {
    if (plan.canGrow && bytes + plan.getBytes() <= hopper::kSharedMemoryBytes) {
      bytes += plan.getBytes();
      ++plan.depth;
    }
  }
  return success();
}

static LogicalResult assignRings(KernelOp kernel, ArrayRef<unsigned> depths) {
  Block *body = kernel.getBlockBody();
  if (!body->getOps<RingOp>().empty()) {
    emitRemark(kernel.getLoc(), "no rings assigned: the kernel has its own");
    return success();
  }
  SmallVector<MmaOp> mmas;
  body->walk([&](MmaOp mma) { mmas.push_back(mma); });
  SmallVector<Plan> plans;
  WalkResult planned = body->walk([&](Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op)) {
      FailureOr<Plan> plan = planLoad(load, mmas, depths);
      if (failed(plan))
        return WalkResult::interrupt();
      plans.push_back(*plan);
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      if (std::optional<Plan> plan = planStore(store))
        plans.push_back(*plan);
    }
    return WalkResult::advance();
  });
  if (planned.wasInterrupted() || failed(fitBudget(kernel, plans)))
    return failure();

  auto b = OpBuilder::atBlockBegin(body);
  for (const Plan &plan : plans) {
    Value ring =
        RingOp::create(b, plan.access->getLoc(),
                       RingType::get(b.getContext(), plan.depth, plan.slot));
    if (auto load = dyn_cast<LoadOp>(plan.access))
      load.getRingMutable().assign(ring);
    else
      cast<StoreOp>(plan.access).getRingMutable().assign(ring);
  }
  return success();
}

namespace {
struct AssignRings : fa3::impl::AssignRingsPassBase<AssignRings> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), [&](KernelOp kernel) {
          return assignRings(kernel, depths);
        })))
      signalPassFailure();
  }
};
} // namespace
