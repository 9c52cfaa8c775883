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

/// Builds a loop in which a block takes items until none is left, moves `b`
/// into it and returns the item's position.
static SmallVector<Value> takeOnDemand(IndexBuilder &b, ValueRange counts,
                                       Value items) {
  auto loop = scf::WhileOp::create(b, b.getIndexType(), ValueRange());
  b.createBlock(&loop.getBefore());
  Value next = tile::NextItemOp::create(b, /*ring=*/Value());
  scf::ConditionOp::create(b, b.compare(arith::CmpIPredicate::ult, next, items),
                           next);
  Block *body = b.createBlock(&loop.getAfter(), {}, next.getType(), b.getLoc());
  b.setInsertionPoint(scf::YieldOp::create(b));
  SmallVector<Value> position = b.delinearize(body->getArgument(0), counts);
  // Where later positions take longer, this leaves the short ones for the end.
  position.back() = b.sub(b.sub(counts.back(), 1), position.back());
  return position;
}

/// Likewise, for a loop over the items that are dealt to `block` of `blocks`.
/// `uneven` says that the last index changes how long an item takes.
static SmallVector<Value> deal(IndexBuilder &b, ValueRange counts, Value items,
                               Value block, Value blocks, bool uneven) {
  // Items are dealt out in hands of 1 << shift. Pairing them pays only when
  // there are more than blocks.
  Value shift = uneven ? b.select(b.less(blocks, items), 1, 0) : b.index(0);
  auto timesHand = [&](Value x) {
    return b.createOrFold<arith::ShLIOp>(x, shift);
  };
  Value hand = timesHand(b.index(1)), deal = timesHand(blocks);
  Value first = timesHand(block);
  Value lastHand = b.clamp(b.sub(b.rem(items, deal), first), 0, hand);
  Value rounds = b.add(timesHand(b.div(items, deal)), lastHand);

  auto loop = scf::ForOp::create(b, b.index(0), rounds, b.index(1));
  b.setInsertionPointToStart(loop.getBody());
  Value round = loop.getInductionVar();
  Value deals = b.createOrFold<arith::ShRUIOp>(round, shift);
  Value inHand = b.createOrFold<arith::AndIOp>(round, shift);
  Value item = b.add(b.add(b.mul(deals, deal), first), inHand);
  SmallVector<Value> position = b.delinearize(item, counts);
  if (uneven) {
    // Last, first, last but one, second: each pair sums to the same. Every
    // other run goes backwards, so that runs of odd length pair their middles.
    auto isEven = [&](Value x) { return b.equal(b.rem(x, 2), 0); };
    Value last = b.sub(counts.back(), 1), step = position.back();
    step =
        b.select(isEven(b.div(item, counts.back())), step, b.sub(last, step));
    Value half = b.div(step, 2);
    position.back() = b.select(isEven(step), b.sub(last, half), half);
  }
  return position;
}

static LogicalResult persist(KernelOp kernel) {
  scf::ForallOp grid = kernel.getGrid();
  if (!grid)
    return success();
  if (grid.getNumResults() != 0 || !grid.getOps<tile::RingOp>().empty())
    return grid.emitOpError("can be made persistent only between "
                            "--fa3-decompose and --fa3-assign-rings");

  IndexBuilder b(grid);
  bool uneven = hasBound(grid, [&](Value bound) {
    return dependsOn(bound, grid.getInductionVars().back());
  });
  SmallVector<Value> counts = grid.getUpperBound(b);
  Value items = b.product(counts);
  Value blocks = b.min(items, tile::ResidentBlocksOp::create(b));
  auto resident = scf::ForallOp::create(b, ArrayRef<OpFoldResult>{blocks},
                                        ValueRange(), std::nullopt);
  b.setInsertionPointToStart(resident.getBody());
  b.setLoc(NameLoc::get(b.getStringAttr(tile::kWorkItemName), b.getLoc()));
  SmallVector<Value> position =
      hasBound(grid, dependsOnMemory)
          ? takeOnDemand(b, counts, items)
          : deal(b, counts, items, resident.getInductionVar(0), blocks, uneven);

  IRRewriter rewriter(b);
  rewriter.eraseOp(grid.getTerminator());
  rewriter.inlineBlockBefore(grid.getBody(), b.getBlock()->getTerminator(),
                             position);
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
