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
// one element of the output, and changes no IR until the whole match has
// succeeded. For each contraction that may be the second matmul, PV:
//
// 1. ElementTracer reads the ops before PV as a formula (ElementFormula) of
//    the element's position (Coordinate).
// 2. AttentionMatch finds the softmax (SoftmaxMatch), the first matmul and the
//    mask (ScoreSplit) in that formula. Its header lists the legality rules.
// 3. OperandChoice picks the tensors to read and write, and LoopNest derives
//    the op's loops from their positions.
// 4. OperandView builds the operands, and RegionBuilder the regions.
//
// docs/fusion.md lists what is recognized, and how results may differ.
//
//===----------------------------------------------------------------------===//

#include "AttentionMatch.h"
#include "OperandView.h"
#include "RegionBuilder.h"
#include "fa3/Conversion/Passes.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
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
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
        softmax && !softmax.hasPureTensorSemantics())
      emitRemark(op->getLoc(), "not fused as attention: the softmax is on "
                               "buffers; fuse before bufferization");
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

/// Rebuilds each `tensor.dim` of `tensor` from the values that the size derives
/// from. The `tensor.dim` would otherwise keep a replaced op, and with it the
/// whole S matrix, alive.
static void redirectSizes(Value tensor, SizeAnalysis &sizes,
                          SmallVectorImpl<Operation *> &dead) {
  for (Operation *user : llvm::to_vector(tensor.getUsers())) {
    auto dim = dyn_cast<tensor::DimOp>(user);
    if (!dim)
      continue;
    SymbolicSize size = sizes.getInteger(dim.getResult());
    // A size that the analysis cannot see through has no other source.
    if (llvm::is_contained(sizes.getSources(size), dim.getResult()))
      continue;
    IndexBuilder b(dim);
    dim.replaceAllUsesWith(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes.build(b, size)));
    dead.push_back(dim);
  }
}

/// Builds the attention, and adds to `dead` the ops that it leaves unused.
static void fuse(AttentionMatch &match, Location loc,
                 SmallVectorImpl<Operation *> &dead) {
  SmallVector<const Access *> operands = match.operands.getAll();
  SizeAnalysis &sizes = match.tracer.mapper.sizes;
  // Q, K, V and everything that the regions read are defined before the op that
  // makes the output, so the attention goes there.
  Operation *anchor = match.operands.output.tensor.getDefiningOp();
  assert(anchor && "the output is PV's result, or is computed from it");
  IndexBuilder b(loc, anchor);

  constexpr size_t numInputs = 3;
  SmallVector<OperandView> views;
  SmallVector<AffineMap> maps;
  SmallVector<Value> inputs, outputs;
  for (auto [number, access] : llvm::enumerate(operands)) {
    OperandView &view = views.emplace_back(match.nest, sizes, *access, number);
    maps.push_back(view.getMap(b.getContext()));
    if (number < numInputs)
      inputs.push_back(view.buildInput(b));
    else
      outputs.push_back(view.buildEmpty(
          b, outputs.empty() ? getElementTypeOrSelf(access->tensor)
                             : b.getF32Type()));
  }
  auto attention = AttentionOp::create(
      b, ValueRange(outputs).getTypes(), inputs[0], inputs[1], inputs[2],
      /*query_offsets=*/Value(), /*query_lengths=*/Value(),
      /*key_offsets=*/Value(), /*key_lengths=*/Value(), /*key_starts=*/Value(),
      /*blocks=*/ValueRange(), /*pages=*/Value(), outputs.front(),
      match.operands.lse ? outputs.back() : Value(), /*total=*/Value(),
      b.getAffineMapArrayAttr(maps), /*block_shape=*/DenseI64ArrayAttr(),
      /*rows_per_query=*/IntegerAttr(), /*split=*/UnitAttr(),
      /*weightCount=*/match.weight ? 1 : 0);
  if (match.score)
    buildRegion(attention.getScore(), match.score, match.tracer, match.nest);
  if (match.mask)
    buildRegion(attention.getMask(), match.mask, match.tracer, match.nest);
  for (Region &weight : attention.getWeight())
    buildRegion(weight, match.weight, match.tracer, match.nest);

  for (Operation *op : match.replaced)
    for (Value result : op->getResults())
      redirectSizes(result, sizes, dead);
  for (auto [view, access, result] :
       llvm::zip(llvm::drop_begin(views, numInputs),
                 llvm::drop_begin(operands, numInputs), attention.getResults()))
    Value(access->tensor).replaceAllUsesWith(view.restore(b, result));
  // The LSE now appears together with the output. Its earlier users move below
  // the attention, in their original order.
  SmallVector<Operation *> delayed = match.delayed.takeVector();
  llvm::sort(delayed, std::mem_fn(&Operation::isBeforeInBlock));
  for (Operation *op : delayed)
    op->moveBefore(anchor);
  llvm::append_range(dead, match.replaced);
}

namespace {
struct FuseAttention : fa3::impl::FuseAttentionPassBase<FuseAttention> {
  using Base::Base;

  void runOnOperation() override {
    auto &dominance = getAnalysis<DominanceInfo>();
    SharedAnalyses shared;
    // Ops are erased only at the end, because `shared` caches their values.
    SmallVector<Operation *> dead;
    for (Operation *contraction : findCandidates(getOperation())) {
      LDBG() << "trying as PV: " << contraction->getName() << " at "
             << contraction->getLoc();
      AttentionMatch match(shared, contraction->getLoc());
      if (succeeded(match.find(contraction, dominance, finiteMasks)))
        fuse(match, contraction->getLoc(), dead);
    }
    eraseWithProducers(dead);
  }
};
} // namespace
