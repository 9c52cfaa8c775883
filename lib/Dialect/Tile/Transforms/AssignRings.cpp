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
//    Or if it has an `accumulate`: its work items may all store parts in f32,
//    which takes the threads longer than many rounds through one panel.
// 5. The tile is whole panels, or at least as wide as its tensor. TMA writes a
//    whole panel unless the tensor's edge clips it.
// 6. The tensor's rows are whole chunks of 16 bytes. If their size is dynamic,
//    the kernel has both kinds of store, for the tiles that reach their ends.
// 7. The consumers split rows. Where they split columns, the operands of their
//    MMAs take all the memory.
//
// An `accumulate` is an error unless it meets rules 1 and 5, and rule 6 with a
// static size. It has one slot for the whole tile.
//
// RingBudget.h sizes the rings, and Parking.h adds some for carried tiles.
//
//===----------------------------------------------------------------------===//

#include "Parking.h"
#include "RingBudget.h"
#include "Widening.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ASSIGNRINGSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// Returns the columns of `tile` in a panel, or for f32 in two.
static int64_t getPanelColumns(RankedTensorType tile) {
  return tile.getElementType().isFloat(8) ? hopper::kPanelRowBytes
                                          : hopper::kPanelColumns;
}

/// A TMA store writes whole chunks of 16 bytes, also past the end of a row.
/// Returns the columns of `tile` in a chunk, or for f32 in two.
static int64_t getChunkColumns(RankedTensorType tile) {
  return getPanelColumns(tile) * hopper::kChunkBytes / hopper::kPanelRowBytes;
}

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

/// Plans a slot of one panel for `store`, or nothing if the threads should
/// store their own elements.
static std::optional<Plan> planStore(StoreOp store, bool stagesF32,
                                     ArrayRef<RingOp> parked) {
  RankedTensorType tile = store.getValue().getType();
  MemRefType memory = store.getDest().getType();
  // The threads' own stores already fill whole 32-byte sectors for an f32 tile,
  // and for a single column such as the LSE.
  if ((tile.getElementType().isF32() && !stagesF32) ||
      store.getDims().size() == 1)
    return std::nullopt;
  StringRef obstacle;
  RankedTensorType slot = getSlot(tile, memory, store.getDims(), obstacle);
  int64_t columns = tile.getDimSize(1);
  if (slot && Panels(slot).contiguous != 1)
    obstacle = "its rows are not contiguous";
  // TMA writes whole panels, so a partial one must end at the tensor's edge.
  else if (slot && (columns % hopper::kMmaDepth != 0 ||
                    (columns % getPanelColumns(tile) != 0 &&
                     (memory.isDynamicDim(memory.getRank() - 1) ||
                      memory.getShape().back() > columns))))
    obstacle = "its columns are not whole panels";
  // The user chose this size, and no way of storing it is faster.
  else if (slot && !memory.isDynamicDim(memory.getRank() - 1) &&
           memory.getShape().back() % getChunkColumns(tile) != 0) {
    emitKernelRemark(store) << "stored without TMA, which would write past "
                               "rows whose size is no multiple of "
                            << getChunkColumns(tile);
    return std::nullopt;
  }
  for (RingOp ring : parked)
    if (obstacle.empty() && canBorrow(store, ring))
      return Plan{store,          slot, 1, Growth::None, /*operand=*/nullptr,
                  /*lender=*/ring};
  if (obstacle.empty())
    return Plan{store, withPanels(slot, store, 1), 1, Growth::Wider};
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
    if (ShapedType::isDynamic(size) || size % getChunkColumns(slot) != 0)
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

/// If the tensor's row size is dynamic, tests rule 6 at run time, and falls
/// back on a copy of `store` without a ring.
static void guardRowEnds(StoreOp store) {
  int64_t last = store.getDest().getType().getRank() - 1;
  if (!store.getDest().getType().isDynamicDim(last))
    return;
  IndexBuilder b(store);
  b.setInsertionPointAfter(store);
  Value columns = memref::DimOp::create(b, store.getDest(), last);
  RankedTensorType tile = store.getValue().getType();
  Value end = b.add(store.getIndices().back(), tile.getDimSize(1));
  b.when(
      b.either(b.equal(b.rem(columns, getChunkColumns(tile)), 0),
               b.less(end, columns)),
      [&] { store->moveBefore(b.getBlock()->getTerminator()); },
      [&] { cast<StoreOp>(b.clone(*store)).getRingMutable().clear(); });
}

/// Splits a store whose tile is wider than its slot into several stores, which
/// use the slot one after another.
static void splitToFit(StoreOp store) {
  RankedTensorType tile = store.getValue().getType();
  int64_t columns = tile.getDimSize(1);
  RingType ring = store.getRing().getType();
  int64_t width = ring.getSlot().getDimSize(1);
  if (width == columns)
    return;
  assert(width < columns && width % ring.getPanels().width == 0 &&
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

/// Plans all rings before it assigns any, since they compete for one budget.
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
  bool stagesF32 = mmas.empty() || adds;
  bool splitsColumns = storesWideTile(kernel);
  SmallVector<Plan> plans;
  SmallVector<RingOp> parked = parkCarriedTiles(kernel);
  for (RingOp ring : parked)
    plans.push_back({ring, ring.getType().getSlot()});
  WalkResult planned = body->walk([&](Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op))
      return WalkResult(planLoad(load, mmas, depths, plans));
    if (auto sum = dyn_cast<AccumulateOp>(op)) {
      FailureOr<Plan> plan = planAccumulate(sum);
      if (failed(plan))
        return WalkResult::interrupt();
      plans.push_back(*plan);
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      if (std::optional<Plan> plan = splitsColumns
                                         ? std::nullopt
                                         : planStore(store, stagesF32, parked))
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
  DenseMap<Operation *, Value> rings;
  for (RingOp ring : parked)
    rings[ring] = ring;
  for (const Plan &plan : ArrayRef(plans).drop_front(parked.size())) {
    if (auto store = dyn_cast<StoreOp>(plan.access))
      stores.push_back(store);
    Value ring = plan.lender
                     ? rings.at(plan.lender)
                     : RingOp::create(b, plan.access->getLoc(),
                                      RingType::get(b.getContext(), plan.depth,
                                                    plan.slot));
    rings[plan.access] = ring;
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
