//===- DecomposeSoftmax.cpp -----------------------------------------------===//
//
// Turns the steps of an online softmax, and its normalization, into tile ops.
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"
#include "MergeStep.h"
#include "TileMask.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Whether the max that `step` starts from is the lowest f32, as it is before
/// any key.
static bool startsWithoutMax(OnlineStepOp step) {
  Value max = step.getMax();
  for (auto loop = dyn_cast<scf::ForOp>(step->getParentOp()); loop;
       loop = dyn_cast<scf::ForOp>(loop->getParentOp()))
    if (auto carried = dyn_cast<BlockArgument>(max);
        carried && carried.getOwner() == loop.getBody() &&
        loop.getTiedLoopInit(carried))
      max = loop.getTiedLoopInit(carried)->get();
  auto fill = max.getDefiningOp<linalg::FillOp>();
  APFloat value(0.0F);
  return fill && matchPattern(fill.value(), m_ConstantFloat(&value)) &&
         value.isNegative() && value.isLargest();
}

void Decomposer::prepareOnlyStep() {
  auto step = shapes.size() == 1 ? dyn_cast<OnlineStepOp>(shapes.begin()->first)
                                 : nullptr;
  if (!step || !startsWithoutMax(step))
    return;
  algebra.absorbWeight(step);
  algebra.chooseValueType(step);
}

LogicalResult Decomposer::convert(OnlineStepOp step) {
  const StepShape &shape = shapes.at(step);
  Domain domain = step.getDomain();

  FailureOr<SmallVector<Value>> state = getStates(step.getDpsInitsMutable());
  if (failed(state))
    return failure();
  Value values;
  FailureOr<Value> multiplied = multiplyByKeys(step, values);
  if (failed(multiplied))
    return failure();
  Value products = *multiplied;
  setName(b, "score", step);
  Value scores = products;
  if (Value score = getYielded(step.getScore()))
    scores = regions.evaluate(score, domain, products);
  Value factor;
  if (shapes.size() == 1 && startsWithoutMax(step))
    std::tie(scores, factor) = algebra.absorbFactor(step, scores);
  setName(b, "mask", step);
  scores = applyMask(b, regions, step, scores,
                     -std::numeric_limits<double>::infinity(),
                     getScalar(shape.keys.left), factor)
               .front();
  OnlineState next = algebra.accumulate(
      step, scores, {(*state)[0], (*state)[1], (*state)[2]}, history,
      [&](Value p) { return regions.evaluateWeight(step, p); },
      [&] { return values ? values : loadValues(step); });
  mapping.map(step.getResults(), ValueRange{next.acc, next.max, next.sum});
  return success();
}

/// Each iteration starts a softmax of its own, finishes it as a split kernel
/// would, and merges it. The loop's results are then the state of that merge.
LogicalResult Decomposer::convertParts(scf::ForOp loop) {
  auto normalize =
      loop->use_empty() ? nullptr : dyn_cast<NormalizeOp>(*loop->user_begin());
  if (!normalize || normalize.getTotal() ||
      !llvm::equal(loop.getResults(), normalize.getOperands().take_front(3)) ||
      !llvm::hasNItems(loop->getUses(), 3))
    return loop.emitOpError(
        "must give its state only to a normalization without a total");
  FailureOr<SmallVector<Value>> fresh = getStates(loop.getInitsMutable());
  if (failed(fresh) || failed(regions.verify(normalize)))
    return failure();
  SmallVector<Value> start =
      startMerge(b, (*fresh)[0].getType(), (*fresh)[1].getType());
  auto rebuilt = scf::ForOp::create(b, mapping.lookup(loop.getLowerBound()),
                                    mapping.lookup(loop.getUpperBound()),
                                    mapping.lookup(loop.getStep()), start);
  mapping.map(loop.getInductionVar(), rebuilt.getInductionVar());
  mapping.map(loop.getRegionIterArgs(), *fresh);
  mapping.map(loop.getResults(), rebuilt.getResults());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(rebuilt.getBody());
  if (failed(convert(*loop.getBody())))
    return failure();

  setName(b, "normalize", normalize);
  auto finished = llvm::map_to_vector(
      loop.getYieldedValues(), [&](Value x) { return mapping.lookup(x); });
  OnlineState state{finished[0], finished[1], finished[2]};
  Value sink = getYielded(normalize.getSink());
  if (sink)
    sink =
        b.select(b.equal(rebuilt.getInductionVar(), 0),
                 regions.evaluate(sink, normalize.getDomain(), state.sum),
                 tile::createFloatConstant(b, state.sum.getType(), -INFINITY));
  auto [lse, total] = algebra.getLseAndTotal(normalize, state, sink);
  Part part{algebra.getOutput(normalize, state, sink), lse, total};
  scf::YieldOp::create(b, addParts(b, rebuilt.getRegionIterArgs(), part));
  return success();
}

LogicalResult Decomposer::convert(NormalizeOp normalize) {
  Domain domain = normalize.getDomain();
  OnlineState state{mapping.lookupOrNull(normalize.getAcc()),
                    mapping.lookupOrNull(normalize.getMax()),
                    mapping.lookupOrNull(normalize.getSum())};
  for (Value tile : {state.acc, state.max, state.sum})
    if (!tile || !isa<RankedTensorType>(tile.getType()))
      return normalize.emitOpError("must finish the state of an online step");

  setName(b, "normalize", normalize);
  Operation *source = normalize.getAcc().getDefiningOp();
  bool isMerged = source && source->hasAttr(kInOrderAttrName);
  Value sink = isMerged ? Value() : getYielded(normalize.getSink());
  if (sink)
    sink = regions.evaluate(sink, domain, state.sum);

  Value lse, total;
  if (normalize.getTotal())
    std::tie(lse, total) = algebra.getLseAndTotal(normalize, state, sink);
  auto finish = [&](OpOperand &init) {
    Value merged[] = {state.acc, state.max, state.sum};
    if (&init == &normalize.getOutputMutable())
      return algebra.convert(isMerged
                                 ? getMergedOutput(b, merged)
                                 : algebra.getOutput(normalize, state, sink),
                             getElementTypeOrSelf(init.get()));
    if (isMerged)
      return getMergedLse(b, merged);
    if (!total)
      return algebra.getLse(normalize, state, sink);
    return &init == &normalize->getOpOperands().back() ? total : lse;
  };
  for (OpOperand &init : normalize.getDpsInitsMutable()) {
    if (failed(verifySlice(init, domain)))
      return failure();
    bool isOutput = &init == &normalize.getOutputMutable();
    SmallVector<int64_t> dims = {domain.getDim(init, domain.query)};
    if (isOutput)
      dims.push_back(domain.getDim(init, domain.valueHead));
    if (failed(store(isOutput ? "O" : "LSE", init, dims, [&] {
          setName(b, "normalize", normalize);
          return finish(init);
        })))
      return failure();
  }
  return success();
}
