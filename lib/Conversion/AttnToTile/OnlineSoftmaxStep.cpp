//===- OnlineSoftmaxStep.cpp ----------------------------------------------===//
//
// Implements the arithmetic of an online softmax on tiles. docs/numerics.md
// says why each shortcut keeps the contract.
//
//===----------------------------------------------------------------------===//

#include "OnlineSoftmaxStep.h"

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using tile::Combiner;

/// How far, in powers of two, a score may exceed a lazily kept max.
static constexpr double kLazySlack = 8;

/// A sum of weights up to this, a little below 2^kLazySlack, proves that none
/// of them would move the max.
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
  auto [unscaled, factor] = splitFactor(scores);
  // A scale that is chosen at run time lies between 2^-60 and 2^60.
  APFloat scale(1.0F);
  int range = matchPattern(step.getScale(), m_ConstantFloat(&scale)) ? 100 : 40;
  float merged = scale.convertToFloat() * factor;
  if (!options.fastMath || !(merged > 0) || std::abs(std::log2(merged)) > range)
    return scores;
  absorbed = factor;
  return unscaled;
}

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

/// Builds `-max * scale`, and whether rounding it would show in the weights.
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
  // One FMA does it, unless rounding `max * scale` would show. Those rare rows
  // subtract first.
  Value negated = arith::NegFOp::create(b, max), zero = constant(0, max);
  auto [shift, isLarge] = getShift(max, scale);
  scores = tile::AdjustRowsOp::create(b, Combiner::Add, scores,
                                      b.select(isLarge, negated, zero));
  shift = spread(b.select(isLarge, zero, shift), type);
  return math::Exp2Op::create(
      b, math::FmaOp::create(b, scores, spread(scale, type), shift),
      getApproximation());
}

StepAlgebra::Weights StepAlgebra::weigh(Value scores, Value oldMax,
                                        Value scale) {
  auto scaledDifference = [&](Value x, Value y) -> Value {
    Value difference = arith::SubFOp::create(b, x, y);
    return arith::MulFOp::create(b, difference, spread(scale, x.getType()));
  };

  Value max = tile::ReduceOp::create(b, Combiner::Max, scores, oldMax);
  if (options.lazyRescale) {
    Value growth = scaledDifference(max, oldMax);
    Value mustMove = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, growth,
                                           constant(kLazySlack, max));
    max = b.select(mustMove, max, oldMax);
  }
  Value alpha = math::Exp2Op::create(b, scaledDifference(oldMax, max),
                                     getApproximation());
  Value weights = exponentiate(scores, max, scale);
  return {weights, weights, max, alpha};
}

/// Bets that the max stays, and weighs the scores again if their sums cannot
/// prove it. A row gets the same bits either way.
StepAlgebra::Weights StepAlgebra::weighGuarded(Value scores, Value oldMax,
                                               Value scale, Type element) {
  RankedTensorType type = getTileType(scores);
  // Eight sums for a row need no exchange between threads.
  Value zeros = tile::createFloatConstant(
      b, type.clone({type.getDimSize(0), hopper::kMmaColumnStep}), -0.0);
  auto finish = [&](Value weights, Value max,
                    Value alpha) -> SmallVector<Value> {
    Value sums = tile::ReduceOp::create(b, Combiner::Add, weights, zeros);
    return {convert(weights, element), sums, max, alpha};
  };

  auto [shift, isLarge] = getShift(oldMax, scale);
  Value exponents =
      math::FmaOp::create(b, scores, spread(scale, type), spread(shift, type));
  SmallVector<Value> bet =
      finish(math::Exp2Op::create(b, exponents, getApproximation()), oldMax,
             constant(1, oldMax));
  Value exceeds = arith::CmpFOp::create(b, arith::CmpFPredicate::UGT, bet[1],
                                        constant(kLargestTrustedSum, zeros));
  // A row that has no max yet has a large shift, which folds in a first tile.
  Value isLost =
      tile::AnyOp::create(b, b.getI1Type(), ValueRange{isLarge, exceeds});

  auto branch = scf::IfOp::create(b, ValueRange(bet).getTypes(), isLost,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  Weights safe = weigh(scores, oldMax, scale);
  scf::YieldOp::create(b, finish(safe.tile, safe.max, safe.alpha));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, bet);
  return {branch.getResult(0), branch.getResult(1), branch.getResult(2),
          branch.getResult(3)};
}

OnlineState StepAlgebra::accumulate(OnlineStepOp step, Value scores,
                                    OnlineState state,
                                    function_ref<Value()> loadValues) {
  setName(b, "softmax", step);
  Value scale = getScale(step.getScale());
  scale = b.createOrFold<arith::MulFOp>(scale,
                                        constant(llvm::numbers::log2e, scale));
  Type element = step.getValue().getType().getElementType();
  auto [weights, terms, max, alpha] =
      options.guardSoftmax && options.lazyRescale && options.fastMath
          ? weighGuarded(scores, state.max, scale, element)
          : weigh(scores, state.max, scale);
  Value sum = tile::ReduceOp::create(
      b, Combiner::Add, terms, arith::MulFOp::create(b, state.sum, alpha));
  weights = convert(weights, element);

  setName(b, "rescale", step);
  Value acc = state.acc;
  if (options.lazyRescale)
    acc = tile::AdjustRowsOp::create(b, Combiner::Mul, acc, alpha);
  else
    acc = arith::MulFOp::create(b, acc, spread(alpha, acc.getType()));
  Value values = loadValues();
  setName(b, "PV", step);
  return {tile::MmaOp::create(b, acc.getType(), weights, values, acc), max,
          sum};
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
  Value high = arith::MaximumFOp::create(b, lse, sink);
  Value low = arith::MinimumFOp::create(b, lse, sink);
  // The difference is NaN if both are -inf.
  Value gap = arith::MinNumFOp::create(b, arith::SubFOp::create(b, low, high),
                                       constant(0, lse));
  Value ratio = arith::AddFOp::create(b, exp(gap), constant(1, lse));
  return arith::AddFOp::create(b, high, log(ratio));
}
