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
//    its max. It computes P with the old max, and redoes the tile only if the
//    row sums of P cannot prove that the max would have stayed.
//
// A step with a `weight` region is not guarded, as it needs P in f32. Nor is it
// lazy in f16, where 256 W could overflow.
//
//===----------------------------------------------------------------------===//

#include "OnlineSoftmaxStep.h"

#include "fa3/Dialect/Attn/Analysis/Regions.h"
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

/// No P is negative, so a sum of at most this, a little below 2^kLazySlack,
/// proves that none of its terms would have moved the max.
static constexpr double kLargestTrustedSum = 255;

/// Up to this size, rounding `max * scale` moves an exponent by at most 2^-15.
static constexpr double kLargestFoldedShift = 1024;

static RankedTensorType getTileType(Value tile) {
  return cast<RankedTensorType>(tile.getType());
}

Value StepAlgebra::constant(double value, Value like) {
  return tile::createFloatConstant(b, like.getType(), value);
}

Value StepAlgebra::convert(Value tile, Type element) {
  if (element == getElementTypeOrSelf(tile))
    return tile;
  return arith::TruncFOp::create(b, getTileType(tile).clone(element), tile);
}

arith::FastMathFlags StepAlgebra::getApproximation() const {
  return options.fastMath ? arith::FastMathFlags::afn
                          : arith::FastMathFlags::none;
}

Value StepAlgebra::absorbFactor(OnlineStepOp step, Value scores) {
  assert(absorbed == 1 && "only a kernel's single step may absorb a factor");
  auto [unscaled, factor] = splitFactor(scores);
  // The merged scale must lie between 2^-100 and 2^100. A scale that is chosen
  // at run time lies between 2^-60 and 2^60, which leaves 2^40 for the factor.
  APFloat scale(1.0F);
  int range = matchPattern(step.getScale(), m_ConstantFloat(&scale)) ? 100 : 40;
  float merged = scale.convertToFloat() * factor;
  if (!options.fastMath || !(merged > 0) || std::abs(std::log2(merged)) > range)
    return scores;
  LDBG() << "merging a factor of " << factor << " into the scale";
  absorbed = factor;
  return unscaled;
}

/// Builds the scale that an op names as `written`, times the absorbed factor.
Value StepAlgebra::getScale(Value written) {
  Value scale = scalars.lookup(written);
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

/// Builds `exp2((scores - max) * scale)`.
Value StepAlgebra::exponentiate(Value scores, Value max, Value scale) {
  Type type = scores.getType();
  if (!options.fastMath) {
    Value shifted = arith::SubFOp::create(b, scores, spread(max, type));
    return math::Exp2Op::create(
        b, arith::MulFOp::create(b, shifted, spread(scale, type)));
  }
  // The rare rows with a large shift subtract their max first, and then take a
  // shift of 0. All others need only the FMA.
  Value negated = arith::NegFOp::create(b, max), zero = constant(0, max);
  auto [shift, isLarge] = getShift(max, scale);
  scores = tile::AdjustRowsOp::create(b, Combiner::Add, scores,
                                      b.select(isLarge, negated, zero));
  shift = spread(b.select(isLarge, zero, shift), type);
  return math::Exp2Op::create(
      b, math::FmaOp::create(b, scores, spread(scale, type), shift),
      getApproximation());
}

/// Searches `scores` for the new max, and computes P in f32. `scale` includes
/// log2(e).
StepAlgebra::TileSoftmax StepAlgebra::softmax(Value scores, Value oldMax,
                                              Value scale, bool isLazy) {
  auto scaledDifference = [&](Value x, Value y) -> Value {
    Value difference = arith::SubFOp::create(b, x, y);
    return arith::MulFOp::create(b, difference, spread(scale, x.getType()));
  };

  Value max = tile::ReduceOp::create(b, Combiner::Max, scores, oldMax);
  if (isLazy) {
    Value growth = scaledDifference(max, oldMax);
    Value mustMove = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, growth,
                                           constant(kLazySlack, max));
    max = b.select(mustMove, max, oldMax);
  }
  Value alpha = math::Exp2Op::create(b, scaledDifference(oldMax, max),
                                     getApproximation());
  Value p = exponentiate(scores, max, scale);
  return {p, p, max, alpha};
}

/// Computes P as `element`, speculating that the max stays, and falls back on
/// `softmax` if the sums of P cannot prove it. A whole warp falls back
/// together, so a row whose max does stay must get the same bits either way.
StepAlgebra::TileSoftmax StepAlgebra::guardedSoftmax(Value scores, Value oldMax,
                                                     Value scale,
                                                     Type element) {
  assert(options.fastMath && options.lazyRescale &&
         "the speculated P must equal that of a lazy softmax with one FMA");
  RankedTensorType type = getTileType(scores);
  // Eight partial sums per row need no shuffles. They start at -0.0, the
  // identity of addition, so that the first addition folds away.
  Value zeros = tile::createFloatConstant(
      b, type.clone({type.getDimSize(0), hopper::kMmaColumnStep}), -0.0);
  auto finish = [&](Value p, Value max, Value alpha) -> SmallVector<Value> {
    Value sums = tile::ReduceOp::create(b, Combiner::Add, p, zeros);
    return {convert(p, element), sums, max, alpha};
  };

  auto [shift, isLarge] = getShift(oldMax, scale);
  Value exponents =
      math::FmaOp::create(b, scores, spread(scale, type), spread(shift, type));
  SmallVector<Value> speculated =
      finish(math::Exp2Op::create(b, exponents, getApproximation()), oldMax,
             constant(1, oldMax));
  Value exceeds =
      arith::CmpFOp::create(b, arith::CmpFPredicate::UGT, speculated[1],
                            constant(kLargestTrustedSum, zeros));
  // `exceeds` is unordered, so a NaN also redoes the tile. A row with no max
  // yet has a large shift. In a peeled first iteration that is a constant, and
  // the branch folds.
  Value mustRedo =
      tile::AnyOp::create(b, b.getI1Type(), ValueRange{isLarge, exceeds});

  auto branch =
      scf::IfOp::create(b, ValueRange(speculated).getTypes(), mustRedo,
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  TileSoftmax redone = softmax(scores, oldMax, scale, /*isLazy=*/true);
  scf::YieldOp::create(b, finish(redone.p, redone.max, redone.alpha));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, speculated);
  return {branch.getResult(0), branch.getResult(1), branch.getResult(2),
          branch.getResult(3)};
}

OnlineState StepAlgebra::accumulate(OnlineStepOp step, Value scores,
                                    OnlineState state,
                                    function_ref<Value(Value)> getFactors,
                                    function_ref<Value()> loadValues) {
  setName(b, "softmax", step);
  Value scale = getScale(step.getScale());
  scale = b.createOrFold<arith::MulFOp>(scale,
                                        constant(llvm::numbers::log2e, scale));
  Type element = step.getValue().getType().getElementType();
  bool isWeighted = !step.getWeight().empty(),
       isLazy = options.lazyRescale && !step->hasAttr(kExactMaxAttrName) &&
                !(isWeighted && element.isF16());
  auto [p, terms, max, alpha] =
      options.guardSoftmax && isLazy && options.fastMath && !isWeighted
          ? guardedSoftmax(scores, state.max, scale, element)
          : softmax(scores, state.max, scale, isLazy);
  Value sum = tile::ReduceOp::create(
      b, Combiner::Add, terms, arith::MulFOp::create(b, state.sum, alpha));
  if (isWeighted) {
    setName(b, "weight", step);
    p = arith::MulFOp::create(b, p, getFactors(p));
  }
  p = convert(p, element);

  setName(b, "rescale", step);
  Value acc = state.acc;
  if (isLazy)
    acc = tile::AdjustRowsOp::create(b, Combiner::Mul, acc, alpha);
  else
    acc = arith::MulFOp::create(b, acc, spread(alpha, acc.getType()));
  Value values = loadValues();
  setName(b, "PV", step);
  return {tile::MmaOp::create(b, acc.getType(), p, values, acc), max, sum};
}

Value StepAlgebra::getOutput(NormalizeOp normalize, OnlineState state,
                             Value sink) {
  Value zero = constant(0, state.sum), sum = state.sum;
  Value isEmpty =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, sum, zero);
  if (sink) {
    // A sink so far above the keys that this overflows leaves an output of 0.
    Value scale = spread(getScale(normalize.getScale()), sum.getType());
    Value excess = math::FmaOp::create(b, arith::NegFOp::create(b, state.max),
                                       scale, sink);
    sum = arith::AddFOp::create(b, sum, exp(excess));
  }
  Value inverse =
      arith::DivFOp::create(b, constant(1, sum), sum, getApproximation());
  Value factors = spread(b.select(isEmpty, zero, inverse), state.acc.getType());
  return convert(arith::MulFOp::create(b, state.acc, factors),
                 normalize.getOutput().getType().getElementType());
}

std::pair<Value, Value> StepAlgebra::getLseAndTotal(NormalizeOp normalize,
                                                    OnlineState state,
                                                    Value sink) {
  Value scale = spread(getScale(normalize.getScale()), state.sum.getType());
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
  Value lse = math::FmaOp::create(b, state.max, scale, log(state.sum));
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
