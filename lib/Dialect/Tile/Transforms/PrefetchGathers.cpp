//===- PrefetchGathers.cpp ------------------------------------------------===//
//
// Reads a loop's small gathers one iteration ahead. A load from L2 takes longer
// than the MMA that it would otherwise have to hide behind, and ptxas moves its
// first use up between that MMA's instructions, which then wait too:
//
//                                  x = gather(0)
//   for j in 0..n                  for j in 0..n
//     S = mma(j)                     S = mma(j)
//     x = gather(j)        =>        P = f(S, x)
//     P = f(S, x)                    O = mma(P, O)
//     O = mma(P, O)                  x = gather(j + 1)
//
// The new read follows the last MMA, which hides its address arithmetic. Past
// the last iteration it is harmless, as a gather is zero outside of its source.
// A gather moves if:
//
// 1. It is directly in a loop that has an MMA there too.
// 2. It has the `lanes` layout, and so takes few registers.
// 3. Its indices follow from the loop's index, through ops that are safe on any
//    operands and have no regions.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-prefetch-gathers"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PREFETCHGATHERSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// Returns the ops of `loop` that compute `gather`, or none if rule 3 fails.
static SmallVector<Operation *> getSlice(scf::ForOp loop, GatherOp gather) {
  auto slice = llvm::filter_to_vector(getProducers(gather), [&](Operation *op) {
    return loop->isProperAncestor(op);
  });
  auto isCarried = [&](Value value) {
    return llvm::is_contained(loop.getRegionIterArgs(), value);
  };
  for (Operation *op : slice)
    if (!isPure(op) || op->getNumRegions() != 0 || isa<MmaOp>(op) ||
        llvm::any_of(op->getOperands(), isCarried))
      return {};
  return slice;
}

static void prefetch(IRRewriter &rewriter, scf::ForOp loop) {
  auto mmas = llvm::to_vector(loop.getOps<MmaOp>());
  SetVector<Operation *> ops;
  SmallVector<Value> gathers;
  for (GatherOp gather : loop.getOps<GatherOp>()) {
    if (mmas.empty() || !hasFragment(gather.getType(), Fragment::Lanes) ||
        mmas.back()->isBeforeInBlock(gather))
      continue;
    SmallVector<Operation *> slice = getSlice(loop, gather);
    ops.insert_range(slice);
    gathers.append(slice.empty() ? 0 : 1, gather);
  }
  if (gathers.empty())
    return;
  LDBG() << "prefetching " << gathers.size() << " gathers at " << loop.getLoc();

  auto readAt = [&](Value index, Value iteration) {
    IRMapping mapping;
    mapping.map(index, iteration);
    for (Operation *op : ops)
      rewriter.clone(*op, mapping);
    return llvm::map_to_vector(gathers,
                               [&](Value x) { return mapping.lookup(x); });
  };
  Value index = loop.getInductionVar();
  rewriter.setInsertionPoint(loop);
  SmallVector<Value> first = readAt(index, loop.getLowerBound());
  rewriter.setInsertionPointAfter(mmas.back());
  SmallVector<Value> next =
      readAt(index, arith::AddIOp::create(rewriter, loop.getLoc(), index,
                                          loop.getStep()));
  (void)loop.replaceWithAdditionalYields(
      rewriter, first, /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument> carried) {
        rewriter.replaceAllUsesWith(gathers, ValueRange(carried));
        return next;
      });
}

namespace {
struct PrefetchGathers : fa3::impl::PrefetchGathersPassBase<PrefetchGathers> {
  void runOnOperation() override {
    SmallVector<scf::ForOp> loops;
    getOperation()->walk([&](scf::ForOp loop) { loops.push_back(loop); });
    IRRewriter rewriter(&getContext());
    for (scf::ForOp loop : loops)
      prefetch(rewriter, loop);
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
  }
};
} // namespace
