//===- StepAlgebra.cpp ----------------------------------------------------===//
//
// Implements the arithmetic of an online softmax on tiles. docs/numerics.md
// says why each shortcut keeps the contract.
//
//===----------------------------------------------------------------------===//

#include "StepAlgebra.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using tile::Combiner;

/// How far, in powers of two, a score may exceed a lazily kept max.
static constexpr double kLazySlack = 8;

/// Up to this size, rounding `max * scale` moves an exponent by at most 2^-15.
static constexpr double kLargestFoldedShift = 1024;

static RankedTensorType getTileType(Value tile) {
  return cast<RankedTensorType>(tile.getType());
}

Value StepAlgebra::constant(double value, Value like) {
  return tile::createFloatConstant(b, like.getType(), value);
}

Value StepAlgebra::convert(Value tile, Type element) {
  if (element.isF32())
    return tile;
  return arith::TruncFOp::create(b, getTileType(tile).clone(element), tile);
}

arith::FastMathFlags StepAlgebra::getApproximation() const {
  return options.fastMath ? arith::FastMathFlags::afn
                          : arith::FastMathFlags::none;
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
  Value shift = arith::MulFOp::create(b, negated, spread(scale, max.getType()));
  Value size = math::AbsFOp::create(b, shift);
  Value isLarge = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, size,
                                        constant(kLargestFoldedShift, max));
  scores = tile::AdjustRowsOp::create(b, Combiner::Add, scores,
                                      b.select(isLarge, negated, zero));
  shift = spread(b.select(isLarge, zero, shift), type);
  return math::Exp2Op::create(
      b, math::FmaOp::create(b, scores, spread(scale, type), shift),
      getApproximation());
}

OnlineState StepAlgebra::accumulate(OnlineStepOp step, Value scores,
                                    OnlineState state,
                                    function_ref<Value()> loadValues) {
  Value scale = scalars.lookup(step.getScale());
  scale = b.createOrFold<arith::MulFOp>(scale,
                                        constant(llvm::numbers::log2e, scale));
  auto scaledDifference = [&](Value x, Value y) -> Value {
    Value difference = arith::SubFOp::create(b, x, y);
    return arith::MulFOp::create(b, difference, spread(scale, x.getType()));
  };

  Value max = tile::ReduceOp::create(b, Combiner::Max, scores, state.max);
  if (options.lazyRescale) {
    Value growth = scaledDifference(max, state.max);
    Value mustMove = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, growth,
                                           constant(kLazySlack, max));
    max = b.select(mustMove, max, state.max);
  }
  Value alpha = math::Exp2Op::create(b, scaledDifference(state.max, max),
                                     getApproximation());
  Value weights = exponentiate(scores, max, scale);
  Value sum = tile::ReduceOp::create(
      b, Combiner::Add, weights, arith::MulFOp::create(b, state.sum, alpha));
  weights = convert(weights, step.getValue().getType().getElementType());

  Value acc = state.acc;
  if (options.lazyRescale)
    acc = tile::AdjustRowsOp::create(b, Combiner::Mul, acc, alpha);
  else
    acc = arith::MulFOp::create(b, acc, spread(alpha, acc.getType()));
  return {tile::MmaOp::create(b, acc.getType(), weights, loadValues(), acc),
          max, sum};
}

Value StepAlgebra::getOutput(NormalizeOp normalize, OnlineState state,
                             Value sink) {
  Value zero = constant(0, state.sum), sum = state.sum;
  Value isEmpty =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, sum, zero);
  if (sink) {
    // A sink so far above the keys that this overflows leaves an output of 0.
    Value scale = spread(scalars.lookup(normalize.getScale()), sum.getType());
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

Value StepAlgebra::getLse(NormalizeOp normalize, OnlineState state,
                          Value sink) {
  Value scale =
      spread(scalars.lookup(normalize.getScale()), state.sum.getType());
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
