//===- FuseAttention.cpp --------------------------------------------------===//
//
// Finds attention among linalg and tensor ops, and replaces it with
// `attn.attention`:
//
//   %s = linalg.matmul ins(%q, %kt) outs(%zero)
//   %p = linalg.softmax dimension(1) ins(%s) outs(%empty)
//   %o = linalg.matmul ins(%p, %v) outs(%zero)
//   =>
//   %o = attn.attention ins(%q, %kt, %v) outs(%empty) maps [...]
//
// Exporters surround these ops with transposes, reshapes, broadcasts and casts
// in too many ways for a pattern on ops. So the pass matches the formula for
// one element of the output, and leaves the IR as it was unless the whole match
// succeeds. For each contraction that may be the second matmul, PV:
//
// 1. ElementTracer reads the ops before PV as a formula (ElementFormula) of
//    the element's position (Coordinate).
// 2. AttentionMatch finds the softmax (SoftmaxMatch), the first matmul and the
//    mask (ScoreSplit) in that formula. Its header lists the legality rules.
// 3. OperandChoice picks the tensors to read and write, and LoopNest derives
//    the op's loops from their positions.
// 4. If further matmuls use the scores, GradientMatch proves them to be the
//    backward pass. ReplacedOps checks that nothing else needs the old ops.
// 5. AttentionBuilder builds the ops, with OperandView and RegionBuilder.
//
// What is not fused gets a remark, from the match or from NearMisses.
//
// docs/fusion.md lists what is recognized, and how results may differ.
//
//===----------------------------------------------------------------------===//

#include "AttentionBuilder.h"
#include "NearMisses.h"
#include "SplitContractions.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-fuse-attention"

namespace mlir::fa3 {
#define GEN_PASS_DEF_FUSEATTENTIONPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Returns the contractions that may be PV: those that depend on an exponential
/// with no other contraction in between. Tracing every contraction would follow
/// each residual stream back to the model's start.
static SmallVector<Operation *> findCandidates(Operation *root) {
  SmallVector<Operation *> candidates;
  DenseSet<Value> reached;
  root->walk([&](Operation *op) {
    if (!isa<math::ExpOp, math::Exp2Op, linalg::SoftmaxOp>(op) &&
        llvm::none_of(op->getOperands(),
                      [&](Value x) { return reached.contains(x); }))
      return;
    if (isContraction(op))
      return candidates.push_back(op);
    reached.insert_range(op->getResults());
    if (isa_and_present<linalg::LinalgOp>(op->getParentOp()))
      reached.insert_range(op->getParentOp()->getResults());
  });
  return candidates;
}

namespace {
class Fusion {
public:
  Fusion(DominanceInfo &dominance, const FuseAttentionPassOptions &options)
      : dominance(dominance), options(options) {}

  void run(Operation *root);

private:
  void fuse(Operation *contraction);
  bool conclude(AttentionMatch &match, LogicalResult found);

  DominanceInfo &dominance;
  FuseAttentionPassOptions options;
  SharedAnalyses shared;
  DenseSet<Operation *> replaced;
  /// Ops are erased only at the end, because `shared` caches their values.
  SmallVector<Operation *> dead;
  llvm::MapVector<Operation *, Obstacle> obstacles;
  /// The matmuls of a backward pass, whose forward pass has the remark.
  DenseSet<Operation *> explained;
};
} // namespace

/// Builds the attention if it was `found`. Returns whether it was.
bool Fusion::conclude(AttentionMatch &match, LogicalResult found) {
  if (succeeded(found)) {
    buildAttention(match, dead);
    replaced.insert_range(match.replaced);
  } else if (match.obstacle) {
    obstacles[match.contraction] = *match.obstacle;
    explained.insert_range(match.related);
    explained.erase(match.contraction);
  }
  return succeeded(found);
}

void Fusion::fuse(Operation *contraction) {
  LDBG() << "trying " << contraction->getName() << " at "
         << contraction->getLoc();
  AttentionMatch asPv(shared, contraction);
  if (conclude(asPv, asPv.find(dominance, options)) || !asPv.obstacle)
    return;
  for (unsigned weights : {0, 1}) {
    AttentionMatch asDv(shared, contraction);
    if (conclude(asDv, asDv.findRecomputed(weights, dominance, options)))
      return;
  }
}

void Fusion::run(Operation *root) {
  SplitContractions splits(root);
  llvm::MapVector<Operation *, NearMiss> nearMisses = findNearMisses(root);
  for (Operation *contraction : findCandidates(root))
    if (!replaced.contains(contraction) && !explained.contains(contraction))
      fuse(contraction);

  // A match sees only a part of such an attention, and would blame that.
  for (auto &[op, miss] : nearMisses)
    if (miss.isCertain || !obstacles.contains(op))
      obstacles[op] = {miss.reason};
  for (auto &[op, obstacle] : obstacles) {
    if (replaced.contains(op) || explained.contains(op))
      continue;
    InFlightDiagnostic remark =
        emitRemark(op->getLoc(), "not fused as attention: ") << obstacle.reason;
    if (obstacle.culprit)
      remark.attachNote(Location(obstacle.culprit)) << "this one";
  }
  splits.finish(replaced, dead);
  eraseWithProducers(dead);
}

namespace {
struct FuseAttention : fa3::impl::FuseAttentionPassBase<FuseAttention> {
  using Base::Base;

  void runOnOperation() override {
    Fusion(getAnalysis<DominanceInfo>(), {finiteMasks, fuseF32})
        .run(getOperation());
  }
};
} // namespace
