//===- GradientStep.cpp ---------------------------------------------------===//
//
// Builds P and dS. docs/numerics.md says why the shortcuts keep the accuracy.
//
//===----------------------------------------------------------------------===//

#include "GradientStep.h"

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Predicate = arith::CmpFPredicate;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value GradientAlgebra::getFinalFactor(GradientOp op) {
  Value derivative = getDerivative(op.getScore());
  return derivative &&
                 isa<KernelOp>(derivative.getParentRegion()->getParentOp())
             ? derivative
             : Value();
}

/// Returns `x` and `c` if `scores` is `x * c` for a scalar, or else `scores`
/// and 1.
static std::pair<Value, Value> splitScale(IndexBuilder &b, Value scores) {
  auto product = scores.getDefiningOp<arith::MulFOp>();
  if (auto splat =
          product ? product.getRhs().getDefiningOp<tensor::SplatOp>() : nullptr)
    return {product.getLhs(), splat.getInput()};
  auto [unscaled, factor] = splitFactor(scores);
  return {unscaled, tile::createFloatConstant(b, b.getF32Type(), factor)};
}

Value GradientAlgebra::isCoarse(Value lse) {
  Value size = math::AbsFOp::create(b, lse);
  return arith::CmpFOp::create(b, Predicate::OGT, size,
                               constant(kLargestFineLse, lse));
}

/// Builds `(scores - lse) * log2(e)`, which is -inf where the LSE is. `lse` may
/// be a row or a column.
Value GradientAlgebra::subtractExactly(Value scores, Value lse) {
  // An FMA would subtract the LSE from a score that the forward pass never saw.
  if (auto product = scores.getDefiningOp<arith::MulFOp>())
    scores = arith::MulFOp::create(b, product.getLhs(), product.getRhs());
  Value zero = constant(0, lse), infinity = constant(kInfinity, lse);
  // No score exceeds its LSE but by rounding, which for a huge one overflows P.
  Value largest = b.select(isCoarse(lse), zero, infinity);
  Value isEmpty =
      arith::CmpFOp::create(b, Predicate::OEQ, lse, constant(-kInfinity, lse));
  Type type = scores.getType();
  Value excess = arith::SubFOp::create(
      b, scores, spread(b, b.select(isEmpty, infinity, lse), type));
  excess = arith::MinimumFOp::create(b, excess, spread(b, largest, type));
  return arith::MulFOp::create(b, excess,
                               constant(llvm::numbers::log2e, excess));
}

Value GradientAlgebra::getWeights(Value products, Value lse) {
  setName(b, "score", op);
  SmallVector<Value> wanted, tiles;
  if (Value score = getYielded(op.getScore()))
    wanted.push_back(score);
  if (!wanted.empty() && op.getKeySum() && !getFinalFactor(op))
    wanted.push_back(getDerivative(op.getScore()));
  regions.evaluate(wanted, op.getDomain(), products,
                   [&](Value tile) { tiles.push_back(tile); });
  Value scores = tiles.empty() ? products : tiles.front();
  derivatives = tiles.size() > 1 ? tiles.back() : Value();

  setName(b, "P", op);
  Type type = scores.getType();
  if (!fastMath)
    return math::Exp2Op::create(b, subtractExactly(scores, lse));
  auto fuse = [&](Value lses) -> Value {
    auto [unscaled, scale] = splitScale(b, scores);
    scale = b.createOrFold<arith::MulFOp>(
        scale, constant(llvm::numbers::log2e, scale));
    Value shift =
        arith::MulFOp::create(b, lses, constant(-llvm::numbers::log2e, lses));
    Value scales = spread(b, scale, type);
    return math::FmaOp::create(b, unscaled, scales, spread(b, shift, type));
  };
  // Were the exponentials after the branch, ptxas would wait for dP ahead of
  // them. But inside it, they make the wide tiles of the kernel for dQ spill.
  auto exponentiate = [&](Value exponents) -> Value {
    return math::Exp2Op::create(b, exponents, arith::FastMathFlags::afn);
  };
  auto yieldWeights = [&](Value exponents) {
    scf::YieldOp::create(b, op.isTransposed() ? exponentiate(exponents)
                                              : exponents);
  };
  Value anyIsCoarse = tile::AnyOp::create(b, b.getI1Type(), isCoarse(lse));
  auto branch =
      scf::IfOp::create(b, type, anyIsCoarse, /*withElseRegion=*/true);
  // A query gets the same bits on either side, whatever its neighbours' LSEs.
  b.setInsertionPointToStart(branch.thenBlock());
  Value lses = spread(b, lse, type);
  Value exact = subtractExactly(scores, lses), fused = fuse(lses);
  yieldWeights(b.select(isCoarse(lses), exact, fused));
  b.setInsertionPointToStart(branch.elseBlock());
  yieldWeights(fuse(lse));
  b.setInsertionPointAfter(branch);
  return op.isTransposed() ? branch.getResult(0)
                           : exponentiate(branch.getResult(0));
}

Value GradientAlgebra::reweigh(Value tile, Value weights) {
  if (op.getWeight().empty())
    return tile;
  setName(b, "weight", op);
  if (!factors)
    factors = regions.evaluateWeight(op, weights);
  return arith::MulFOp::create(b, tile, factors);
}

Value GradientAlgebra::getScoreGradients(Value weights, Value weightGradients,
                                         Value delta) {
  weightGradients = reweigh(weightGradients, weights);
  setName(b, "dS", op);
  if (derivatives)
    weights = arith::MulFOp::create(b, weights, derivatives);
  Value centered = arith::SubFOp::create(b, weightGradients,
                                         spread(b, delta, weights.getType()));
  return arith::MulFOp::create(b, weights, centered);
}
