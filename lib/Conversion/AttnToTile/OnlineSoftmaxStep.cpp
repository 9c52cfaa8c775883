//===- OnlineSoftmaxStep.cpp ----------------------------------------------===//
//
// Three options shorten the step that the header shows. docs/numerics.md says
// why each keeps the accuracy.
//
// 1. `fast-math` computes the exponent as one FMA, `S c - max c`. A row whose
//    `max c` is too large to round harmlessly subtracts its max from S first.
// 2. `lazy-rescale` moves a row's max only if some P would exceed 256. Alpha is
//    then usually 1, and a warp can skip rescaling the accumulator.
// 3. `guard-softmax`, which needs the other two, does not search the tile for
//    its max. SoftmaxGuard.cpp has that step.
//
// A step with a `weight` region is not guarded, as it needs P in f32. Nor is it
// lazy in f16, where 256 W could overflow. But a weight that all keys share,
// such as the scale of an 8-bit V, multiplies only the output.
//
// An 8-bit V widens to f16 four times as fast as to bf16. So where Q and K
// leave the type of PV open, it is f16, and P is scaled to the top of its
// range. ByteWeights.cpp has the step whose PV is in e4m3.
//
//===----------------------------------------------------------------------===//

#include "OnlineSoftmaxStep.h"

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-decompose"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using tile::Combiner;

/// How far, in powers of two, a score may exceed a lazily kept max.
static constexpr double kLazySlack = 8;

/// f16 holds a P of 2^kLazySlack times this power of two.
static constexpr int kHalfGain = 7;

/// The largest power of two in e4m3.
static constexpr int kByteGain = 8;

/// Up to this size, rounding `max * scale` moves an exponent by at most 2^-15.
static constexpr double kLargestFoldedShift = 1024;

/// A factor from 2^-40 to 2^40 can join any scale that has left the score.
static constexpr int kFactorRange = 40;

Value StepAlgebra::constant(double value, Value like) {
  return tile::createFloatConstant(b, like.getType(), value);
}

Value StepAlgebra::convert(Value tile, Type element) {
  if (element == getElementTypeOrSelf(tile))
    return tile;
  RankedTensorType type = cast<RankedTensorType>(tile.getType()).clone(element);
  if (getElementTypeOrSelf(tile).isFloat(8))
    return arith::ExtFOp::create(b, type, tile);
  return arith::TruncFOp::create(b, type, tile);
}

arith::FastMathFlags StepAlgebra::getApproximation() const {
  return options.fastMath ? arith::FastMathFlags::afn
                          : arith::FastMathFlags::none;
}

/// Whether `value` is known before a work item's loop over the keys.
static bool isKnownToItem(Value value) {
  return isa<KernelOp, scf::ForallOp>(value.getParentRegion()->getParentOp());
}

/// Merges a `factor` that only the device knows into the scale, if it is in
/// range there. Returns what is left of it, which is 1 or all.
Value StepAlgebra::absorbIfInRange(Value factor) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(factor);
  Value one = constant(1, factor);
  Value fits =
      b.both(arith::CmpFOp::create(b, arith::CmpFPredicate::OGE, factor,
                                   constant(std::exp2(-kFactorRange), factor)),
             arith::CmpFOp::create(b, arith::CmpFPredicate::OLE, factor,
                                   constant(std::exp2(kFactorRange), factor)));
  absorbedOnDevice = b.select(fits, factor, one);
  return b.select(fits, one, factor);
}

std::pair<Value, Value> StepAlgebra::absorbFactor(OnlineStepOp step,
                                                  Value scores) {
  assert(absorbed == 1 && !absorbedOnDevice &&
         "only a kernel's single step may absorb a factor");
  auto last = step.getScore().empty()
                  ? nullptr
                  : getYielded(step.getScore()).getDefiningOp<arith::MulFOp>();
  auto product = scores.getDefiningOp<arith::MulFOp>();
  for (unsigned side : {0, 1})
    if (auto splat =
            product ? product->getOperand(side).getDefiningOp<tensor::SplatOp>()
                    : nullptr;
        splat && last && options.fastMath &&
        isKnownToItem(last->getOperand(side)) &&
        scalars.lookupOrNull(last->getOperand(side)) == splat.getInput() &&
        !matchPattern(splat.getInput(), m_Constant()))
      return {product->getOperand(1 - side), absorbIfInRange(splat.getInput())};
  auto [unscaled, factor] = splitFactor(scores);
  // The merged scale must lie between 2^-100 and 2^100.
  APFloat scale(1.0F);
  int range = matchPattern(step.getScale(), m_ConstantFloat(&scale))
                  ? 100
                  : kFactorRange;
  float merged = scale.convertToFloat() * factor;
  if (!options.fastMath || !(merged > 0) || std::abs(std::log2(merged)) > range)
    return {scores, Value()};
  LDBG() << "merging a factor of " << factor << " into the scale";
  absorbed = factor;
  return {unscaled, Value()};
}

/// Builds the scale that an op names as `written`, times the absorbed factor.
Value StepAlgebra::getScale(Value written) {
  Value scale = scalars.lookup(written);
  if (absorbedOnDevice)
    scale = b.createOrFold<arith::MulFOp>(scale, absorbedOnDevice);
  return b.createOrFold<arith::MulFOp>(scale, constant(absorbed, scale));
}

Value StepAlgebra::exp(Value x) {
  return math::Exp2Op::create(
      b, arith::MulFOp::create(b, x, constant(llvm::numbers::log2e, x)),
      getApproximation());
}

Value StepAlgebra::log(Value x) {
  return arith::MulFOp::create(b,
                               math::Log2Op::create(b, x, getApproximation()),
                               constant(llvm::numbers::ln2, x));
}

/// Builds `-max * scale`, and whether it is so large that its rounding error
/// would show in P.
std::pair<Value, Value> StepAlgebra::getShift(Value max, Value scale) {
  Value shift = arith::MulFOp::create(b, arith::NegFOp::create(b, max),
                                      spread(scale, max.getType()));
  Value size = math::AbsFOp::create(b, shift);
  return {shift, arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, size,
                                       constant(kLargestFoldedShift, max))};
}

/// The rare rows with a large shift subtract their max first, and then take a
/// shift of 0. All others need only the FMA.
StepAlgebra::Shifted StepAlgebra::shiftBy(Value max, Value scores,
                                          Value scale) {
  Value negated = arith::NegFOp::create(b, max), zero = constant(0, max);
  auto [shift, isLarge] = getShift(max, scale);
  scores = tile::AdjustRowsOp::create(b, Combiner::Add, scores,
                                      b.select(isLarge, negated, zero));
  return {scores, b.select(isLarge, zero, shift)};
}

Value StepAlgebra::addGain(Value exponent) {
  return gain == 0
             ? exponent
             : arith::AddFOp::create(b, exponent, constant(gain, exponent));
}

Value StepAlgebra::removeGain(Value x) {
  return gain == 0 ? x
                   : arith::MulFOp::create(b, x, constant(std::exp2(-gain), x));
}

Value StepAlgebra::exponentiate(Shifted shifted, Value scale) {
  Type type = shifted.scores.getType();
  Value shift = spread(addGain(shifted.shift), type);
  return math::Exp2Op::create(
      b, math::FmaOp::create(b, shifted.scores, spread(scale, type), shift),
      getApproximation());
}

Value StepAlgebra::scaledDifference(Value x, Value y, Value scale) {
  Value difference = arith::SubFOp::create(b, x, spread(y, x.getType()));
  return arith::MulFOp::create(b, difference, spread(scale, x.getType()));
}

Value StepAlgebra::exceedsSlack(Value max, Value oldMax, Value scale) {
  Value growth = scaledDifference(max, oldMax, scale);
  return arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, growth,
                               constant(kLazySlack, max));
}

/// Builds the new max, and alpha.
std::pair<Value, Value> StepAlgebra::findMax(Value scores, Value oldMax,
                                             Value scale, bool isLazy) {
  Value max = tile::ReduceOp::create(b, Combiner::Max, scores, oldMax);
  if (isLazy)
    max = b.select(exceedsSlack(max, oldMax, scale), max, oldMax);
  return {max, math::Exp2Op::create(b, scaledDifference(oldMax, max, scale),
                                    getApproximation())};
}

/// Searches `scores` for the new max, and computes P in f32. `scale` includes
/// log2(e).
StepAlgebra::TileSoftmax StepAlgebra::softmax(Value scores, Value oldMax,
                                              Value scale, bool isLazy) {
  auto [max, alpha] = findMax(scores, oldMax, scale, isLazy);
  Value p = options.fastMath
                ? exponentiate(shiftBy(max, scores, scale), scale)
                : math::Exp2Op::create(
                      b, addGain(scaledDifference(scores, max, scale)));
  return {p, p, max, alpha};
}

SmallVector<Value *> History::getCarried() {
  SmallVector<Value *> all = {&backOff, &total, &factor, &peak};
  llvm::erase_if(all, [](Value *x) { return !*x; });
  return all;
}

History StepAlgebra::startHistory(OnlineStepOp step, int64_t rows,
                                  int64_t columns) {
  auto perRow = [&](double x) {
    return tile::createFloatConstant(
        b, RankedTensorType::get({rows, 1}, b.getF32Type()), x);
  };
  History history;
  if (getValueType(step).isFloat(8)) {
    history.total = tile::createFloatConstant(
        b, RankedTensorType::get({rows, columns}, b.getBF16Type()), 0);
    history.factor = perRow(1);
    history.peak = perRow(std::numeric_limits<float>::lowest());
  }
  history.backOff = startBackOff(step, rows, columns);
  return history;
}

void StepAlgebra::absorbWeight(OnlineStepOp step) {
  Value weight =
      step.getWeight().empty() ? Value() : getYielded(step.getWeight().front());
  if (weight && isKnownToItem(weight))
    commonWeight = weight;
}

void StepAlgebra::chooseValueType(OnlineStepOp step) {
  Type element = getElementTypeOrSelf(step.getValue());
  if (!multipliesBytes(step) || isWeighted(step) || !element.isFloat(8))
    return;
  bool roundsToBytes = hasByteWeights(step) && isa<Float8E4M3FNType>(element) &&
                       isa<scf::ForOp>(step->getParentOp());
  valueType = roundsToBytes ? element : b.getF16Type();
  gain = roundsToBytes ? kByteGain : kHalfGain;
}

Type StepAlgebra::getValueType(OnlineStepOp step) const {
  if (valueType)
    return valueType;
  return isWeighted(step) && getElementTypeOrSelf(step.getValue()).isFloat(8)
             ? BFloat16Type::get(step.getContext())
             : step.getWideType();
}

bool StepAlgebra::isLazy(OnlineStepOp step) const {
  return options.lazyRescale && !step->hasAttr(kExactMaxAttrName) &&
         !getValueType(step).isFloat(8) &&
         (!isWeighted(step) || !getValueType(step).isF16());
}

bool StepAlgebra::isGuarded(OnlineStepOp step) const {
  return options.guardSoftmax && options.fastMath && isLazy(step) &&
         !isWeighted(step);
}

OnlineState StepAlgebra::accumulate(OnlineStepOp step, Value scores,
                                    OnlineState state, History &history,
                                    function_ref<Value(Value)> getFactors,
                                    function_ref<Value()> loadValues) {
  setName(b, "softmax", step);
  Value scale = getScale(step.getScale());
  scale = b.createOrFold<arith::MulFOp>(scale,
                                        constant(llvm::numbers::log2e, scale));
  Type element = getValueType(step);
  auto [p, terms, max, alpha, backOff, acc] =
      element.isFloat(8) ? byteSoftmax(scores, state, history, scale)
      : isGuarded(step)
          ? guardedSoftmax(scores, state, history.backOff, scale, element)
          : softmax(scores, state.max, scale, isLazy(step));
  history.backOff = backOff;
  Value sum = tile::ReduceOp::create(
      b, Combiner::Add, terms, arith::MulFOp::create(b, state.sum, alpha));
  if (isWeighted(step)) {
    setName(b, "weight", step);
    p = arith::MulFOp::create(b, p, getFactors(p));
  }
  p = convert(p, element);

  setName(b, "rescale", step);
  if (!acc && !isLazy(step))
    acc =
        arith::MulFOp::create(b, state.acc, spread(alpha, state.acc.getType()));
  else if (!acc)
    acc = tile::AdjustRowsOp::create(b, Combiner::Mul, state.acc, alpha);
  Value values = loadValues();
  setName(b, "PV", step);
  return {tile::MmaOp::create(b, acc.getType(), p, values, acc), max, sum};
}

Value StepAlgebra::getOutput(NormalizeOp normalize, OnlineState state,
                             Value sink) {
  Value zero = constant(0, state.sum), sum = removeGain(state.sum);
  Value isEmpty =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, sum, zero);
  if (sink) {
    // A sink so far above the keys that this overflows leaves an output of 0.
    Value scale = spread(getScale(normalize.getScale()), sum.getType());
    Value excess = math::FmaOp::create(b, arith::NegFOp::create(b, state.max),
                                       scale, sink);
    sum = arith::AddFOp::create(b, sum, exp(excess));
  }
  Value inverse = removeGain(
      arith::DivFOp::create(b, constant(1, sum), sum, getApproximation()));
  if (commonWeight)
    inverse = arith::MulFOp::create(
        b, inverse, spread(scalars.lookup(commonWeight), sum.getType()));
  Value factors = spread(b.select(isEmpty, zero, inverse), state.acc.getType());
  return arith::MulFOp::create(b, state.acc, factors);
}

std::pair<Value, Value> StepAlgebra::getLseAndTotal(NormalizeOp normalize,
                                                    OnlineState state,
                                                    Value sink) {
  Value scale = spread(getScale(normalize.getScale()), state.sum.getType());
  state.sum = removeGain(state.sum);
  // A row without keys has the lowest f32 as its max, and scaling may overflow
  // that to -inf. A finite max keeps differences of maxima from being NaN.
  Value max = arith::MaxNumFOp::create(
      b, arith::MulFOp::create(b, state.max, scale),
      constant(std::numeric_limits<float>::lowest(), scale));
  if (!sink)
    return {max, state.sum};
  Value high = arith::MaximumFOp::create(b, max, sink);
  Value ofKeys = exp(arith::SubFOp::create(b, max, high));
  Value ofSink = exp(arith::SubFOp::create(b, sink, high));
  return {high, math::FmaOp::create(b, state.sum, ofKeys, ofSink)};
}

Value StepAlgebra::getLse(NormalizeOp normalize, OnlineState state,
                          Value sink) {
  Value scale = spread(getScale(normalize.getScale()), state.sum.getType());
  Value lse =
      math::FmaOp::create(b, state.max, scale, log(removeGain(state.sum)));
  if (!sink)
    return lse;
  // log(exp(lse) + exp(sink)) = high + log(1 + exp(low - high)).
  Value high = arith::MaximumFOp::create(b, lse, sink);
  Value low = arith::MinimumFOp::create(b, lse, sink);
  // The difference is NaN if both are -inf, and `minnum` turns that into 0.
  Value gap = arith::MinNumFOp::create(b, arith::SubFOp::create(b, low, high),
                                       constant(0, lse));
  Value ratio = arith::AddFOp::create(b, exp(gap), constant(1, lse));
  return arith::AddFOp::create(b, high, log(ratio));
}
