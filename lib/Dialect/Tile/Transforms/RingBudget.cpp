//===- RingBudget.cpp -----------------------------------------------------===//
//
// Grows the rings as RingBudget.h says.
//
//===----------------------------------------------------------------------===//

#include "RingBudget.h"

#include "Widening.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-assign-rings"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// A slot has two mbarriers of 8 bytes, and all must fit `kBarrierBytes`.
static constexpr unsigned kMaxSlots = hopper::kBarrierBytes / 16;

/// A hand-over and a cluster later add the barriers of so many slots.
static constexpr unsigned kLaterSlots = 3;

/// A matmul's iterations are shorter than the memory's latency, and so its
/// rings grow to this depth.
static constexpr int kMatmulSlots = 4;

RankedTensorType tile::withPanels(RankedTensorType slot, StoreOp store,
                                  int64_t panels) {
  return slot.clone(
      {slot.getDimSize(0), std::min(panels * Panels(slot).width,
                                    store.getValue().getType().getDimSize(1))});
}

/// Whether `op` is directly in a loop that has just one MMA.
static bool isInMatmulLoop(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  return loop && llvm::hasSingleElement(loop.getOps<MmaOp>());
}

/// Applies the growth of `plan`, as far as `spare` bytes allow.
static void grow(Plan &plan, int64_t spare) {
  assert(spare >= 0 && "rings grow only while they fit shared memory");
  if (plan.growth == Growth::Wider) {
    int64_t panels = 1 + spare / plan.getBytes();
    plan.slot = withPanels(plan.slot, cast<StoreOp>(plan.access), panels);
  } else if (plan.growth != Growth::None &&
             Panels(plan.slot).getBytes() <= spare) {
    ++plan.depth;
  }
}

/// A store happens once per work item, so its slot is the first to be spared.
/// Beside the rings, `wanted` bytes are in use.
static void shareStoreSlots(MutableArrayRef<Plan> plans, int64_t wanted) {
  for (const Plan &plan : plans)
    wanted += plan.getBytes() * (plan.growth < Growth::Wider ? 2 : 1);
  DenseMap<Type, Plan *> lenders;
  auto getTile = [](const Plan &plan) {
    return cast<StoreOp>(plan.access).getValue().getType();
  };
  for (Plan &plan : plans) {
    if (wanted <= hopper::kSharedMemoryBytes || !isa<StoreOp>(plan.access) ||
        plan.lender)
      continue;
    if (auto [first, isNew] = lenders.try_emplace(plan.slot, &plan); !isNew) {
      wanted -= plan.getBytes();
      Plan &lender = *first->second;
      plan.lender = lender.access;
      plan.growth = Growth::None;
      // A slot as wide as one tile may not suit the other.
      if (getTile(plan) != getTile(lender))
        lender.growth = Growth::None;
    }
  }
}

/// Returns the room that `--fa3-hand-over` will want: for the computed A of a
/// wide MMA, and for a factor for each row.
static int64_t countHandOverBytes(KernelOp kernel) {
  int64_t bytes = 0;
  kernel.walk([&](MmaOp mma) {
    if (isWide(mma.getType()) && !isLoaded(mma.getA()))
      bytes = std::max(bytes, 2 * mma.getA().getType().getNumElements() +
                                  hopper::kPanelAlignment);
  });
  return bytes;
}

/// Returns the room that `--fa3-divide-work` cannot do without: for the largest
/// tile that an MMA starts anew in each iteration.
static int64_t countDividingBytes(KernelOp kernel) {
  int64_t elements = 0;
  if (exceedsOneConsumer(kernel))
    kernel.walk([&](MmaOp mma) {
      if (!mma.getAcc())
        elements = std::max(elements, mma.getType().getNumElements());
    });
  return elements * sizeof(float);
}

/// Lists each plan as often as it may grow, the most rewarding first. Beyond
/// each one's `Growth`, there are barriers for so many `spareSlots`.
static SmallVector<Plan *>
listGrowths(KernelOp kernel, MutableArrayRef<Plan> plans, int64_t spareSlots) {
  // Ties go to the earlier access, whose plan has the lower address.
  SmallVector<Plan *> queue(llvm::make_pointer_range(plans));
  llvm::sort(queue, [](Plan *x, Plan *y) {
    return std::pair(x->growth, x) < std::pair(y->growth, y);
  });
  // Tiles of 8-bit floats are small, and take a third slot to have enough bytes
  // on their way. With several consumers, a widened tile's second ring is
  // enough.
  int64_t rows = 0;
  kernel.walk([&](MmaOp mma) { rows = mma.getType().getDimSize(0); });
  for (Plan &plan : plans) {
    auto load = dyn_cast<LoadOp>(plan.access);
    if (load && plan.growth <= Growth::SecondRead &&
        plan.slot.getElementType().isFloat(8) &&
        (rows <= hopper::kMmaRows || !findWidening(load)) && --spareSlots >= 0)
      queue.push_back(&plan);
  }
  auto isStore = [](Plan *plan) { return plan->growth == Growth::Wider; };
  for (int depth = 2; depth < kMatmulSlots; ++depth)
    for (Plan &plan : plans)
      if (plan.growth != Growth::None && isInMatmulLoop(plan.access) &&
          --spareSlots >= 0)
        queue.insert(llvm::find_if(queue, isStore), &plan);
  return queue;
}

LogicalResult tile::fitBudget(KernelOp kernel, MutableArrayRef<Plan> plans) {
  int64_t dividing = countDividingBytes(kernel),
          bytes = hopper::kBarrierBytes + dividing,
          slots = storesWideTile(kernel) || dividing ? kLaterSlots : 0;
  shareStoreSlots(plans, bytes);
  for (const Plan &plan : plans) {
    bytes += plan.getBytes();
    slots += isa<AccumulateOp>(plan.access)
                 ? hopper::kWriters * hopper::kMaxConsumers
                 : plan.depth + (plan.growth != Growth::None);
  }
  if (bytes > hopper::kSharedMemoryBytes) {
    InFlightDiagnostic error = emitError(kernel.getLoc());
    error << "needs " << bytes << " bytes of shared memory, but a block has "
          << hopper::kSharedMemoryBytes << ": ";
    for (const Plan &plan : plans) {
      error << plan.getBytes() << " to ";
      if (isa<NextItemOp>(plan.access))
        error << "pass on work items, ";
      else
        error << (plan.operand               ? "share"
                  : isa<RingOp>(plan.access) ? "park"
                  : isa<arith::ExtFOp>(plan.access)
                      ? "widen"
                      : plan.access->getName().stripDialect())
              << " " << plan.depth << " of " << plan.slot.getDimSize(0) << "x"
              << plan.slot.getDimSize(1) << ", ";
    }
    if (dividing)
      error << dividing << " to hand over, ";
    return error << hopper::kBarrierBytes
                 << " for barriers; use smaller tiles or fewer stages";
  }
  if (slots > kMaxSlots)
    return emitError(kernel.getLoc(), "needs ")
           << slots << " ring slots, but has barriers for " << kMaxSlots
           << "; use fewer stages";
  int64_t reserved = countHandOverBytes(kernel);
  for (Plan *plan : listGrowths(kernel, plans, kMaxSlots - slots)) {
    int64_t before = plan->getBytes();
    bool isUrgent = plan->growth <= Growth::SecondRead && plan->depth == 1;
    int64_t spare = hopper::kSharedMemoryBytes - bytes;
    grow(*plan, isUrgent ? spare : std::max<int64_t>(spare - reserved, 0));
    bytes += plan->getBytes() - before;
    LDBG() << plan->depth << " x " << plan->slot << " for "
           << plan->access->getName() << " at " << plan->access->getLoc()
           << ", leaving " << hopper::kSharedMemoryBytes - bytes << " bytes";
  }
  assert(bytes <= hopper::kSharedMemoryBytes && "a ring grew past the budget");
  return success();
}
