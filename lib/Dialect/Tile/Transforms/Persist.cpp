//===- Persist.cpp --------------------------------------------------------===//
//
// Runs a kernel's work items on as many blocks as fit the device, so that one
// item's loads overlap the end of the one before.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PERSISTPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

/// Whether `test` holds for a bound of some loop in `grid`.
static bool hasBound(scf::ForallOp grid, function_ref<bool(Value)> test) {
  bool found = false;
  grid.walk([&](scf::ForOp loop) {
    found |= test(loop.getLowerBound()) || test(loop.getUpperBound());
  });
  return found;
}

static bool dependsOnMemory(Value value) {
  return llvm::any_of(getProducers(value), llvm::IsaPred<tile::GatherOp>);
}

namespace {
/// A grid's work items, numbered with the last index varying fastest.
struct Items {
  /// Returns the item to start as number `turn`, or a number past the last.
  Value choose(IndexBuilder &b, Value turn) const;
  /// These build the loop over a block's items, move `b` into it, and return
  /// the item.
  Value deal(IndexBuilder &b, Value block) const;
  Value takeOnDemand(IndexBuilder &b, Value block) const;

  ValueRange counts;
  Value count, residentBlocks;
  /// Whether an item takes longer as its last index grows.
  bool isUneven;
};
} // namespace

/// Long items go first. A row is the items that differ only in the last index.
/// They share loads, so rows go one by one. But the last rows, with about two
/// items for each block, go side by side: their short items then fill the gaps
/// at the end.
Value Items::choose(IndexBuilder &b, Value turn) const {
  if (!isUneven)
    return turn;
  Value length = counts.back();
  Value lastRows = b.min(b.ceilDiv(b.mul(residentBlocks, 2), length),
                         b.product(counts.drop_back()));
  Value later = b.max(b.sub(b.sub(count, 1), turn), 0);
  Value isLast = b.less(later, b.mul(lastRows, length));
  Value divisor = b.select(isLast, lastRows, length);
  Value slow = b.div(later, divisor), fast = b.rem(later, divisor);
  Value rowsLeft = b.add(b.select(isLast, fast, slow), 1);
  Value item = b.add(b.sub(count, b.mul(rowsLeft, length)),
                     b.select(isLast, slow, fast));
  return b.select(b.compare(arith::CmpIPredicate::ult, turn, count), item,
                  count);
}

Value Items::deal(IndexBuilder &b, Value block) const {
  auto loop = scf::ForOp::create(b, block, count, residentBlocks);
  b.setInsertionPointToStart(loop.getBody());
  return loop.getInductionVar();
}

/// The first turns are the blocks' own, so a small grid needs no counter.
Value Items::takeOnDemand(IndexBuilder &b, Value block) const {
  Type index = b.getIndexType();
  auto loop = scf::WhileOp::create(b, index, choose(b, block));
  Value next =
      b.createBlock(&loop.getBefore(), {}, index, b.getLoc())->getArgument(0);
  scf::ConditionOp::create(b, b.compare(arith::CmpIPredicate::ult, next, count),
                           next);
  Block *body = b.createBlock(&loop.getAfter(), {}, index, b.getLoc());
  auto more = scf::IfOp::create(b, index, b.less(residentBlocks, count),
                                /*withElseRegion=*/true);
  scf::YieldOp::create(b, more.getResults());
  b.setInsertionPointToStart(more.thenBlock());
  Value taken = tile::NextItemOp::create(b, /*ring=*/Value());
  scf::YieldOp::create(b, choose(b, b.add(taken, residentBlocks)));
  b.setInsertionPointToStart(more.elseBlock());
  scf::YieldOp::create(b, count);
  b.setInsertionPointToStart(body);
  return body->getArgument(0);
}

static LogicalResult persist(KernelOp kernel) {
  scf::ForallOp grid = kernel.getGrid();
  if (!grid)
    return success();
  if (grid.getNumResults() != 0 || !grid.getOps<tile::RingOp>().empty())
    return grid.emitOpError("can be made persistent only between "
                            "--fa3-decompose and --fa3-assign-rings");

  // A row-wise program has no loads to overlap. It hides its latency by running
  // several blocks on each multiprocessor.
  if (!grid.getOps<tile::ScatterOp>().empty() &&
      grid.getOps<tile::LoadOp>().empty())
    return success();

  IndexBuilder b(grid);
  bool uneven = hasBound(grid, [&](Value bound) {
    return dependsOn(bound, grid.getInductionVars().back());
  });
  SmallVector<Value> counts = grid.getUpperBound(b);
  Value count = b.product(counts);
  Items items{counts, count, tile::ResidentBlocksOp::create(b), uneven};
  OpFoldResult blocks = b.min(count, items.residentBlocks);
  auto resident =
      scf::ForallOp::create(b, ArrayRef(blocks), ValueRange(), std::nullopt);
  b.setInsertionPointToStart(resident.getBody());
  b.setLoc(NameLoc::get(b.getStringAttr(tile::kWorkItemName), b.getLoc()));
  Value block = resident.getInductionVar(0);
  Value item = uneven || hasBound(grid, dependsOnMemory)
                   ? items.takeOnDemand(b, block)
                   : items.deal(b, block);
  SmallVector<Value> position = b.delinearize(item, counts);

  IRRewriter rewriter(b);
  rewriter.eraseOp(grid.getTerminator());
  rewriter.inlineBlockBefore(grid.getBody(), b.getBlock(),
                             b.getInsertionPoint(), position);
  rewriter.eraseOp(grid);
  return success();
}

namespace {
struct Persist : fa3::impl::PersistPassBase<Persist> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), persist)))
      signalPassFailure();
  }
};
} // namespace
