//===- SplitLoops.cpp -----------------------------------------------------===//
//
// Splits a loop's range where a condition on its index flips, and resolves the
// branch in each part. Under a causal mask, the key tiles below the diagonal
// get a loop with no mask code:
//
//   scf.for %j = %c0 to %n             %split = clamp(%m, %c0, %n)
//     scf.if %j < %m { A }       =>    scf.for %j = %c0 to %split { A }
//     else { B }                       scf.for %j = %split to %n { B }
//
// The candidates are the `scf.if` ops with an else region directly in an
// innermost loop that carries values, other than those on `fa3_tile.any` or on
// a gathered flag, those that park a tile, and those between two ways to store.
// The loop is split at the first candidate for which the following hold:
//
// 1. The loop counts a signed `index` in steps of 1.
// 2. The condition is exactly a conjunction of linear inequalities in that
//    index and in loop invariants, all of which fit a kernel's `index`.
// 3. The inequalities bound the index from one side only. A sliding window
//    bounds it from both, and would need three copies of the body.
// 4. The body has no `fa3_tile.tanh`, which is slow to compile.
// 5. Its MMAs have fewer than four consumers, which run 3% slower when split.
// 6. The body has no `fa3_tile.accumulate`. Its part takes the last registers,
//    and with a second loop ptxas serializes the MMAs.
//
// Rules 3 and 4 save compile time. None from 3 on is needed for correctness.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/LinearExpr.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-split-loops"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SPLITLOOPSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

/// Clones `loop` to run over `range` from `inits`, with `branch` replaced by
/// its then side if `taken` and by its else side otherwise. Returns the
/// results.
static ValueRange clonePart(IRRewriter &rewriter, scf::ForOp loop,
                            scf::IfOp branch, bool taken, IndexRange range,
                            ValueRange inits) {
  assert(branch->getParentOp() == loop && branch.elseBlock() &&
         "expected a two-sided branch directly in the loop");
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

/// Replaces `loop` with a loop for each side of `branch`. If a rule fails,
/// emits a remark and leaves the loop as it is, perhaps with dead bounds before
/// it.
static LogicalResult split(scf::ForOp loop, scf::IfOp branch) {
  Value index = loop.getInductionVar();
  Constraints constraints =
      Constraints::of(branch.getCondition(), [&](Value v) {
        return v == index || loop.isDefinedOutsideOfLoop(v);
      });
  if (!constraints.exact || !isOneInteger(loop.getStep()) ||
      !index.getType().isIndex() || loop.getUnsignedCmp() ||
      llvm::any_of(constraints.inequalities, std::mem_fn(&LinearExpr::isWide)))
    return emitKernelRemark(branch) << "loop not split: the condition is not "
                                       "linear in an index with step 1";

  // A tanh lowers to two versions of its code, which each part would repeat.
  if (!loop.getOps<tile::TanhOp>().empty())
    return emitKernelRemark(branch)
           << "loop not split: its tanh would branch in each part";

  if (llvm::any_of(loop.getOps<tile::MmaOp>(), [](tile::MmaOp mma) {
        return mma.getType().getDimSize(0) ==
               hopper::kMaxConsumers * hopper::kMmaRows;
      }))
    return emitKernelRemark(branch)
           << "loop not split: four consumers run faster with the branch";

  if (!loop.getOps<tile::AccumulateOp>().empty())
    return emitKernelRemark(branch) << "loop not split: it adds to memory, and "
                                       "has no registers to spare";

  IndexBuilder b(loop);
  IndexRange all{loop.getLowerBound(), loop.getUpperBound()};
  // A bound that no inequality affects comes back as the same SSA value.
  IndexRange taken = narrowRange(b, all, index, constraints.inequalities);
  if (taken.begin != all.begin && taken.end != all.end)
    return emitKernelRemark(branch)
           << "loop not split: the branch flips twice, "
              "and three copies would gain little";
  LDBG() << "splitting the loop at " << loop.getLoc() << " on "
         << branch.getCondition();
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
      // A vote on tiles, or a flag that is read before the loop, never follows
      // from the index, and so gets no remark.
      Value condition = branch.getCondition();
      bool isData = condition.getDefiningOp<tile::AnyOp>() ||
                    (loop.isDefinedOutsideOfLoop(condition) &&
                     llvm::any_of(getProducers(condition),
                                  llvm::IsaPred<tile::GatherOp>));
      if (!isData && branch.elseBlock() &&
          branch.thenBlock()->getOps<tile::ParkOp>().empty() &&
          branch.elseBlock()->getOps<tile::StoreOp>().empty() &&
          succeeded(split(loop, branch)))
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
