//===- SplitLoops.cpp -----------------------------------------------------===//
//
// Splits a loop's range so that a branch on its index goes one way in each
// part.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/LinearExpr.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SPLITLOOPSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

/// Clones `loop` for `range`, with one side of `branch` in the branch's place.
static ValueRange clonePart(IRRewriter &rewriter, scf::ForOp loop,
                            scf::IfOp branch, bool taken, IndexRange range,
                            ValueRange inits) {
  IRMapping mapping;
  auto part = cast<scf::ForOp>(rewriter.clone(*loop, mapping));
  part.setLowerBound(range.begin);
  part.setUpperBound(range.end);
  part.getInitArgsMutable().assign(inits);

  Operation *cloned = mapping.lookup(branch.getOperation());
  Block *side = &cloned->getRegion(taken ? 0 : 1).front();
  Operation *yield = side->getTerminator();
  rewriter.inlineBlockBefore(side, cloned);
  rewriter.replaceOp(cloned, yield->getOperands());
  rewriter.eraseOp(yield);
  return part.getResults();
}

static LogicalResult split(scf::ForOp loop, scf::IfOp branch) {
  Value index = loop.getInductionVar();
  Constraints constraints =
      Constraints::of(branch.getCondition(), [&](Value v) {
        return v == index || loop.isDefinedOutsideOfLoop(v);
      });
  if (!constraints.exact || !isOneInteger(loop.getStep()) ||
      !index.getType().isIndex() || loop.getUnsignedCmp() ||
      llvm::any_of(constraints.inequalities, std::mem_fn(&LinearExpr::isWide)))
    return emitRemark(branch.getLoc(), "loop not split: the condition is not "
                                       "linear in an index with step 1");

  // Each copy adds to the time that the kernel takes to compile.
  if (!loop.getOps<tile::TanhOp>().empty())
    return emitRemark(branch.getLoc(),
                      "loop not split: its tanh would branch in each part");

  IndexBuilder b(loop);
  IndexRange all{loop.getLowerBound(), loop.getUpperBound()};
  IndexRange taken = narrowRange(b, all, index, constraints.inequalities);
  if (taken.begin != all.begin && taken.end != all.end)
    return emitRemark(branch.getLoc(),
                      "loop not split: the branch flips twice, "
                      "and three copies would gain little");
  IRRewriter rewriter(b);
  ValueRange carried = loop.getInitArgs();
  if (taken.begin != all.begin)
    carried = clonePart(rewriter, loop, branch, false, {all.begin, taken.begin},
                        carried);
  carried = clonePart(rewriter, loop, branch, true, taken, carried);
  if (taken.end != all.end)
    carried =
        clonePart(rewriter, loop, branch, false, {taken.end, all.end}, carried);
  rewriter.replaceOp(loop, carried);
  return success();
}

static LogicalResult splitLoops(KernelOp kernel) {
  kernel.walk([](scf::ForOp loop) {
    // Splitting an outer loop would multiply the code and gain nothing.
    bool isInnermost = true;
    loop.getBody()->walk([&](scf::ForOp) { isInnermost = false; });
    if (!isInnermost || loop.getNumResults() == 0)
      return;
    for (auto branch : loop.getOps<scf::IfOp>()) {
      bool isOnTiles = branch.getCondition().getDefiningOp<tile::AnyOp>();
      if (!isOnTiles && branch.elseBlock() && succeeded(split(loop, branch)))
        return;
    }
  });
  IRRewriter rewriter(kernel);
  (void)runRegionDCE(rewriter, kernel.getBody());
  return success();
}

namespace {
struct SplitLoops : fa3::impl::SplitLoopsPassBase<SplitLoops> {
  void runOnOperation() override {
    (void)forEachKernel(getOperation(), splitLoops);
  }
};
} // namespace
