//===- AssignRings.cpp ----------------------------------------------------===//
//
// Plans a kernel's shared memory. Each load gets a ring of its own, as does
// each `accumulate`, each store that TMA can do, and each `next_item`, whose
// result the producer passes to the consumers. So does each computed tile that
// an MMA can read only from shared memory, which is B or a transposed A. A
// `put` and a `take` bring it there. A loaded tile of 8-bit floats that is
// extended for MMAs gets a second ring, and a `widen`.
//
// A load is an error unless:
//
// 1. Its tensor has at most 5 dimensions, and the tile runs along the last.
// 2. The tile fits a shared layout, and is not f32 if an MMA reads it.
// 3. With a `limit` or `spans`, the tile's rows are contiguous, so that leaving
//    rows out means leaving whole lines out.
//
// A store is staged in a slot for TMA if it meets rule 1 and the rules below.
// Otherwise each thread stores its own elements.
//
// 4. The tile has contiguous rows and a multiple of 16 columns. It is f32 only
//    if the kernel has no MMA, whose operands are a better use of the memory.
//    Beside an `accumulate` it may have 64 columns of f32, since the threads'
//    addresses would spill there. More would take too many rounds.
// 5. The tile is whole panels, or at least as wide as its tensor. TMA writes a
//    whole panel unless the tensor's edge clips it.
// 6. The tensor's rows are whole chunks of 16 bytes. If their size is dynamic,
//    the kernel tests this and has both kinds of store.
// 7. The consumers split rows. Where they split columns, the operands of their
//    MMAs take all the memory.
//
// An `accumulate` is an error unless it meets rules 1 and 5, and rule 6 with a
// static size. It has one slot for the whole tile.
//
// Every ring starts at its minimum: one slot, of one panel for a store, unless
// the `depths` option fixes the number of slots. It is an error if those do not
// fit, beside the hand-over of consumers that will be divided. The remaining
// memory is handed out greedily, in the order of `Growth`.
// Where it would not reach a second slot for all that the loops load, stores
// with equal slots share one. Only those second slots may take the room of a
// hand-over.
//
//===----------------------------------------------------------------------===//

#include "Widening.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-assign-rings"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ASSIGNRINGSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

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

/// A TMA store writes whole chunks of 16 bytes, also past the end of a row. A
/// chunk is this many 16-bit columns.
static constexpr int64_t kChunkColumns = 8;

namespace {
/// How a ring grows if there is room, the most rewarding first.
enum class Growth {
  /// A second slot for a B operand such as K or V, so that the next tile loads
  /// while an MMA reads the current one.
  SecondB,
  /// A second slot for a tile that is read into registers, such as a bias.
  SecondRead,
  /// More panels in a store's slot, so that the store takes fewer rounds.
  Wider,
  /// A second slot for an A operand. Q is loaded only once per work item.
  SecondA,
  None
};

/// The ring that one access or `next_item` will get, or the `operand` of
/// an MMA.
struct Plan {
  int64_t getBytes() const {
    return lender ? 0 : depth * Panels(slot).getBytes();
  }

  Operation *access;
  RankedTensorType slot;
  unsigned depth = 1;
  Growth growth = Growth::None;
  OpOperand *operand = nullptr;
  /// The earlier store whose ring this one takes, if any.
  Operation *lender = nullptr;
};
} // namespace

/// Returns the type of the slot through which TMA can move `tile`. If there is
/// none, returns null and sets `obstacle` to the reason, for a diagnostic.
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
  else if (!isTile(slot))
    obstacle = "it does not have 8 to 256 lines, a multiple of 8, of elements "
               "up to 32 bits";
  return obstacle.empty() ? slot : nullptr;
}

/// Whether `op` is in a loop that `outside` is not in.
static bool isInInnerLoop(Operation *op, Operation *outside) {
  auto loop = op->getParentOfType<scf::ForOp>();
  return loop && !loop->isAncestor(outside);
}

/// Whether `op` is directly in a loop that has just one MMA.
static bool isInMatmulLoop(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  return loop && llvm::hasSingleElement(loop.getOps<MmaOp>());
}

/// Plans the smallest ring of `slot`s for the tile that `op` gives.
/// `depths[i]`, unless it is 0, fixes the number of slots for the B operand of
/// `mmas[i]`.
static Plan planInput(Operation *op, RankedTensorType slot,
                      ArrayRef<MmaOp> mmas, ArrayRef<unsigned> depths) {
  Value tile = op->getResult(0);
  size_t number =
      llvm::find_if(mmas,
                    [&](MmaOp mma) {
                      return mma.getB() == tile || mma.getTerms() == tile;
                    }) -
      mmas.begin();
  bool isB = number < mmas.size();
  if (isB && number < depths.size() && depths[number] != 0)
    return {op, slot, depths[number]};
  // A load that runs once would never use a second slot.
  if (!op->getParentOfType<scf::ForOp>() &&
      !op->getParentOfType<scf::WhileOp>())
    return {op, slot};
  bool feedsMma = llvm::any_of(op->getUsers(), llvm::IsaPred<MmaOp>);
  // A B that is loaded for many iterations is like Q.
  return {op, slot, 1,
          isB && !isInInnerLoop(mmas[number], op) ? Growth::SecondB
          : feedsMma                              ? Growth::SecondA
                                                  : Growth::SecondRead};
}

static LogicalResult planLoad(LoadOp load, ArrayRef<MmaOp> mmas,
                              ArrayRef<unsigned> depths,
                              SmallVectorImpl<Plan> &plans) {
  StringRef obstacle;
  RankedTensorType slot = getSlot(load.getType(), load.getSource().getType(),
                                  load.getDims(), obstacle);
  bool feedsMma = llvm::any_of(load->getUsers(), llvm::IsaPred<MmaOp>);
  if (slot && feedsMma && slot.getElementType().isF32())
    obstacle = "it is f32; set compute-type to bf16 or f16, or stop-at=tile";
  if (slot && (load.getLimit() || !load.getSpans().empty()) &&
      Panels(slot).contiguous != 1)
    obstacle = "its length ends inside the tensor's last dimension; transpose "
               "the tensor";
  if (!obstacle.empty())
    return emitError(load.getLoc(), "TMA cannot load this tile of ")
           << load.getSource().getType() << ": " << obstacle;
  plans.push_back(planInput(load, slot, mmas, depths));
  if (arith::ExtFOp wide = findWidening(load))
    plans.push_back(
        planInput(wide, slot.clone(getElementTypeOrSelf(wide)), mmas, depths));
  return success();
}

/// Returns `slot` with `columns`, or with those of the stored tile if fewer.
static RankedTensorType withColumns(RankedTensorType slot, StoreOp store,
                                    int64_t columns) {
  columns = std::min(columns, store.getValue().getType().getDimSize(1));
  return slot.clone({slot.getDimSize(0), columns});
}

/// Plans a slot of one panel for `store`, or nothing if the threads should
/// store their own elements.
static std::optional<Plan> planStore(StoreOp store, int64_t widestF32) {
  RankedTensorType tile = store.getValue().getType();
  MemRefType memory = store.getDest().getType();
  // The threads' own stores already fill whole 32-byte sectors for an f32 tile,
  // and for a single column such as the LSE.
  if ((tile.getElementType().isF32() && tile.getDimSize(1) > widestF32) ||
      store.getDims().size() == 1)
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
  // The user chose this size, and no way of storing it is faster.
  else if (slot && !memory.isDynamicDim(memory.getRank() - 1) &&
           memory.getShape().back() % kChunkColumns != 0) {
    emitKernelRemark(store) << "stored without TMA, which would write past "
                               "rows whose size is no multiple of 8";
    return std::nullopt;
  }
  if (obstacle.empty())
    return Plan{store, withColumns(slot, store, hopper::kPanelColumns), 1,
                Growth::Wider};
  // A tile of 8 columns is only four stores per thread, and not worth a
  // warning.
  if (columns > hopper::kMmaColumnStep && !isAlternative(store))
    emitWarning(store.getLoc(), "storing this tile slowly, without TMA: ")
        << obstacle;
  return std::nullopt;
}

static FailureOr<Plan> planAccumulate(AccumulateOp op) {
  MemRefType memory = op.getDest().getType();
  StringRef obstacle;
  RankedTensorType slot =
      getSlot(op.getValue().getType(), memory, op.getDims(), obstacle);
  if (slot) {
    Panels panels(slot);
    int64_t length = slot.getDimSize(panels.contiguous),
            size = memory.getShape().back();
    if (ShapedType::isDynamic(size) || size % kChunkColumns != 0)
      obstacle = "its tensor's last size is not a static multiple of 8";
    else if (length % panels.width != 0 && length < size)
      obstacle = "its lines are not a multiple of 32 elements";
  }
  if (!obstacle.empty())
    return emitError(op.getLoc(), "TMA cannot add this tile to a ")
           << memory << ": " << obstacle;
  return Plan{op, slot};
}

/// Plans a ring for each operand that `mma` needs in shared memory, and that is
/// not loaded there.
static LogicalResult planSharing(MmaOp mma, SmallVectorImpl<Plan> &plans) {
  for (OpOperand *operand : {&mma.getAMutable(), &mma.getBMutable()}) {
    if (isLoaded(operand->get()) ||
        (operand == &mma.getAMutable() && !mma.getTransposeA()))
      continue;
    auto tile = cast<RankedTensorType>(operand->get().getType());
    RankedTensorType slot = tile.cloneWithEncoding(
        SharedAttr::get(mma.getContext(), /*contiguous=*/1));
    if (tile.getElementType().isF32() || !isTile(slot) ||
        tile.getDimSize(0) % hopper::kMmaRows != 0 ||
        tile.getDimSize(1) % hopper::kMmaDepth != 0)
      return mma.emitOpError("cannot share a computed ")
             << tile << "; that takes 16-bit elements, 64 rows for each "
             << "consumer, and a multiple of 16 columns";
    // A second slot spares a consumer the wait for the others' last MMA.
    bool repeats = mma->getParentOfType<scf::ForOp>();
    plans.push_back(
        {mma, slot, 1, repeats ? Growth::SecondRead : Growth::None, operand});
  }
  return success();
}

/// Applies the growth of `plan`, as far as `spare` bytes allow.
static void grow(Plan &plan, int64_t spare) {
  assert(spare >= 0 && "rings grow only while they fit shared memory");
  if (auto store = dyn_cast<StoreOp>(plan.access); store && !plan.lender) {
    int64_t panels = 1 + spare / plan.getBytes();
    plan.slot = withColumns(plan.slot, store, panels * hopper::kPanelColumns);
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
  DenseMap<Type, Operation *> lenders;
  for (Plan &plan : plans) {
    if (wanted <= hopper::kSharedMemoryBytes || !isa<StoreOp>(plan.access))
      continue;
    if (auto [first, isNew] = lenders.try_emplace(plan.slot, plan.access);
        !isNew) {
      wanted -= plan.getBytes();
      plan.lender = first->second;
      plan.growth = Growth::None;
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

/// Checks that the smallest rings fit, and then grows them into the memory that
/// is left.
static LogicalResult fitBudget(KernelOp kernel, MutableArrayRef<Plan> plans) {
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
        error << (plan.operand ? "share"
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

/// If the tensor's row size is dynamic, tests rule 6 at run time, and falls
/// back on a copy of `store` without a ring.
static void guardRowEnds(StoreOp store) {
  int64_t last = store.getDest().getType().getRank() - 1;
  if (!store.getDest().getType().isDynamicDim(last))
    return;
  IndexBuilder b(store);
  b.setInsertionPointAfter(store);
  Value columns = memref::DimOp::create(b, store.getDest(), last);
  b.when(
      b.equal(b.rem(columns, kChunkColumns), 0),
      [&] { store->moveBefore(b.getBlock()->getTerminator()); },
      [&] { cast<StoreOp>(b.clone(*store)).getRingMutable().clear(); });
}

/// Splits a store whose tile is wider than its slot into several stores, which
/// use the slot one after another.
static void splitToFit(StoreOp store) {
  RankedTensorType tile = store.getValue().getType();
  int64_t columns = tile.getDimSize(1);
  int64_t width = store.getRing().getType().getSlot().getDimSize(1);
  if (width == columns)
    return;
  assert(width < columns && width % hopper::kPanelColumns == 0 &&
         "a slot narrower than its tile is whole panels");
  IndexBuilder b(store);
  for (int64_t first = 0; first < columns; first += width) {
    Value part = ColumnsOp::create(
        b, tile.clone({tile.getDimSize(0), std::min(width, columns - first)}),
        store.getValue(), first);
    SmallVector<Value> indices = store.getIndices();
    indices.back() = b.add(indices.back(), first);
    StoreOp::create(b, part, store.getDest(), indices, store.getDims(),
                    store.getWrapsAttr(), store.getLimit(), store.getRing());
  }
  store.erase();
}

/// Returns the smallest valid slot. Its first element holds the number of a
/// work item.
static RankedTensorType getNumberSlot(MLIRContext *context) {
  return RankedTensorType::get({hopper::kSwizzleLines, 1},
                               IntegerType::get(context, 32),
                               SharedAttr::get(context, /*contiguous=*/1));
}

/// Plans all rings before it changes the IR, since they compete for one budget.
static LogicalResult assignRings(KernelOp kernel, ArrayRef<unsigned> depths) {
  Block *body = kernel.getBlockBody();
  if (!body->getOps<RingOp>().empty()) {
    emitRemark(kernel.getLoc(), "no rings assigned: the kernel has its own");
    return success();
  }
  SmallVector<MmaOp> mmas;
  body->walk([&](MmaOp mma) { mmas.push_back(mma); });
  for (MmaOp mma : mmas)
    extendUnlessNative(mma);
  bool adds = body->walk([](AccumulateOp) { return WalkResult::interrupt(); })
                  .wasInterrupted();
  int64_t widestF32 = mmas.empty() ? INT64_MAX
                      : adds       ? hopper::kPanelColumns
                                   : 0;
  bool splitsColumns = storesWideTile(kernel);
  SmallVector<Plan> plans;
  WalkResult planned = body->walk([&](Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op))
      return WalkResult(planLoad(load, mmas, depths, plans));
    if (auto sum = dyn_cast<AccumulateOp>(op)) {
      FailureOr<Plan> plan = planAccumulate(sum);
      if (failed(plan))
        return WalkResult::interrupt();
      plans.push_back(*plan);
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      if (std::optional<Plan> plan =
              splitsColumns ? std::nullopt : planStore(store, widestF32))
        plans.push_back(*plan);
    } else if (isa<NextItemOp>(op)) {
      plans.push_back({op, getNumberSlot(op->getContext())});
    } else if (auto mma = dyn_cast<MmaOp>(op)) {
      return WalkResult(planSharing(mma, plans));
    }
    return WalkResult::advance();
  });
  if (planned.wasInterrupted() || failed(fitBudget(kernel, plans)))
    return failure();

  auto b = OpBuilder::atBlockBegin(body);
  SmallVector<StoreOp> stores;
  for (const Plan &plan : plans) {
    if (auto store = dyn_cast<StoreOp>(plan.access))
      stores.push_back(store);
    Value ring = plan.lender
                     ? Value(cast<StoreOp>(plan.lender).getRing())
                     : RingOp::create(b, plan.access->getLoc(),
                                      RingType::get(b.getContext(), plan.depth,
                                                    plan.slot));
    TypeSwitch<Operation *>(plan.access)
        .Case<AccumulateOp, LoadOp, StoreOp, NextItemOp>(
            [&](auto op) { op.getRingMutable().assign(ring); })
        .Case([&](arith::ExtFOp wide) {
          IRRewriter(wide).replaceOpWithNewOp<WidenOp>(wide, wide.getType(),
                                                       wide.getIn(), ring);
        })
        .Case([&](MmaOp mma) {
          Value tile = plan.operand->get();
          IndexBuilder before(mma);
          PutOp::create(before, tile, ring);
          plan.operand->set(TakeOp::create(before, tile.getType(), ring));
        });
  }
  for (StoreOp store : stores) {
    guardRowEnds(store);
    splitToFit(store);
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
