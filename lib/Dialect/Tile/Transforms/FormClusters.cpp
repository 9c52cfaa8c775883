//===- FormClusters.cpp ---------------------------------------------------===//
//
// Shares the rows of a work item among the two blocks of a cluster, as a block
// shares its rows among consumers. All scalars stay as they are, so both blocks
// take the same loops, and load the same B operands:
//
//   %q = load [%i]  : 128x512          %q = load [%i + 64 rank] : 64x512
//   %k = load [%j]               =>    %k = load [%j] multicast
//   %s = mma %q, %k : 128x32           %s = mma %q, %k : 64x32
//
// With 64 rows a block does only 64 operations for each byte of B, and L2
// cannot feed the tensor cores. Multicast halves that traffic.
//
// The pass applies to a kernel that stores a wide tile of 128 rows, which no
// block can hold. It fails unless:
//
// 1. The kernel has no rings, and is not yet persistent.
// 2. Each B operand is a 16-bit tile that TMA loads, and that nothing else
//    reads. No A is transposed.
// 3. Nothing is accumulated in memory, and no rows are picked.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_FORMCLUSTERSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

static constexpr int64_t kClusterRows = hopper::kClusterSize * hopper::kMmaRows;

static bool isB(OpOperand &use) {
  auto mma = dyn_cast<MmaOp>(use.getOwner());
  return mma && &use == &mma.getBMutable();
}

/// Whether the blocks split `value`.
static bool hasClusterRows(Value value) {
  return isTile(value.getType()) &&
         cast<ShapedType>(value.getType()).getDimSize(0) == kClusterRows &&
         llvm::none_of(value.getUses(), isB);
}

static bool isSplittable(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([](MmaOp mma) {
        auto load = mma.getB().getDefiningOp<LoadOp>();
        return load && load.getType().getElementType().isFloat(16) &&
               llvm::all_of(load->getUses(), isB) && !mma.getTransposeA() &&
               !mma.getTerms();
      })
      .Case([](LoadOp load) {
        return !load.getPicks() && !isCopiedByThreads(load);
      })
      .Default(!isa<AccumulateOp, RingOp, ResidentBlocksOp>(op));
}

static Value getFirstRow(IndexBuilder &b) {
  return b.mul(BlockRankOp::create(b), hopper::kMmaRows);
}

/// Moves a load or a store to the block's own rows.
template <typename OpT>
static void moveToOwnRows(OpT op) {
  IndexBuilder b(op);
  Value first = getFirstRow(b);
  OpOperand &row = op.getIndicesMutable()[op.getDims().front()];
  row.set(b.add(row.get(), first));
  auto countFromThere = [&](MutableOperandRange rows) {
    for (OpOperand &operand : rows)
      operand.set(b.sub(operand.get(), first));
  };
  countFromThere(op.getLimitMutable());
  if constexpr (std::is_same_v<OpT, LoadOp>)
    countFromThere(op.getSpansMutable());
}

static void moveToOwnRows(IotaOp iota) {
  IndexBuilder b(iota);
  Value start = iota.getStart(),
        amount = b.mul(getFirstRow(b), iota.getSteps()[0]);
  if (start.getType().isF32())
    start = arith::AddFOp::create(
        b, start, arith::SIToFPOp::create(b, start.getType(), b.i32(amount)));
  else
    start = b.add(start,
                  start.getType().isIndex()
                      ? amount
                      : arith::IndexCastOp::create(b, start.getType(), amount));
  iota.getStartMutable().set(start);
}

static void halve(Value value) {
  auto type = cast<RankedTensorType>(value.getType());
  type = type.clone({hopper::kMmaRows, type.getDimSize(1)});
  value.setType(type);
  if (auto constant = value.getDefiningOp<arith::ConstantOp>())
    constant.setValueAttr(
        cast<SplatElementsAttr>(constant.getValue()).resizeSplat(type));
}

static LogicalResult formClusters(KernelOp kernel) {
  WalkResult found = kernel.walk([](StoreOp store) {
    return isWide(store.getValue().getType()) &&
                   hasClusterRows(store.getValue())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (!found.wasInterrupted())
    return success();

  SmallVector<Value> tiles;
  WalkResult checked = kernel.walk([&](Operation *op) -> WalkResult {
    auto constant = dyn_cast<arith::ConstantOp>(op);
    if (!isSplittable(op) || (constant && hasClusterRows(constant) &&
                              !isa<SplatElementsAttr>(constant.getValue())))
      return op->emitOpError("cannot be shared among the blocks of a cluster; "
                             "give the wide tiles 64 rows");
    llvm::append_range(tiles, op->getResults());
    for (Region &region : op->getRegions())
      llvm::append_range(tiles, region.getArguments());
    return WalkResult::advance();
  });
  if (checked.wasInterrupted())
    return failure();

  // A block's rank is known only inside the grid.
  Block *body = kernel.getBlockBody();
  if (kernel.getGrid())
    for (Operation &op :
         llvm::make_early_inc_range(llvm::reverse(kernel.front())))
      if (llvm::any_of(op.getResultTypes(), isTile))
        op.moveBefore(body, body->begin());
  kernel.walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([](LoadOp load) {
          if (hasClusterRows(load))
            moveToOwnRows(load);
          else
            load.setMulticast(llvm::all_of(load->getUses(), isB));
        })
        .Case([](StoreOp store) {
          if (hasClusterRows(store.getValue()))
            moveToOwnRows(store);
        })
        .Case([](IotaOp iota) {
          if (hasClusterRows(iota))
            moveToOwnRows(iota);
        });
  });
  for (Value tile : llvm::make_filter_range(tiles, hasClusterRows))
    halve(tile);
  kernel.setClustered(true);
  return success();
}

namespace {
struct FormClusters : fa3::impl::FormClustersPassBase<FormClusters> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), formClusters)))
      signalPassFailure();
  }
};
} // namespace
