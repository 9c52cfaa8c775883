//===- GradientStep.cpp ---------------------------------------------------===//
//
// Builds P and dS. docs/numerics.md says why the shortcuts keep the accuracy.
//
//===----------------------------------------------------------------------===//

#include "GradientStep.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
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
  if ((op.getStored() || op.getCollects()) && !op.getUnscaled())
    return {};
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

Value attn::isCoarse(IndexBuilder &b, Value lse) {
  Value size = math::AbsFOp::create(b, lse);
  return arith::CmpFOp::create(
      b, Predicate::OGT, size,
      tile::createFloatConstant(b, lse.getType(), kLargestFineLse));
}

/// Builds `(scores - lse) * log2(e)`, which is -inf where the LSE is. `lse` may
/// be a row or a column.
Value GradientAlgebra::subtractExactly(Value scores, Value lse) {
  // An FMA would subtract the LSE from a score that the forward pass never saw.
  if (auto product = scores.getDefiningOp<arith::MulFOp>())
    scores = arith::MulFOp::create(b, product.getLhs(), product.getRhs());
  Value zero = constant(0, lse), infinity = constant(kInfinity, lse);
  // No score exceeds its LSE but by rounding, which for a huge one overflows P.
  Value largest = b.select(isCoarse(b, lse), zero, infinity);
  Value isEmpty =
      arith::CmpFOp::create(b, Predicate::OEQ, lse, constant(-kInfinity, lse));
  Type type = scores.getType();
  Value excess = arith::SubFOp::create(
      b, scores, spread(b, b.select(isEmpty, infinity, lse), type));
  excess = arith::MinimumFOp::create(b, excess, spread(b, largest, type));
  return arith::MulFOp::create(b, excess,
                               constant(llvm::numbers::log2e, excess));
}

void GradientAlgebra::subtractDelta() {
  setName(b, "dS", op);
  if (Value rest = std::exchange(delta, {}))
    slopes =
        arith::SubFOp::create(b, slopes, spread(b, rest, slopes.getType()));
}

void GradientAlgebra::evaluateScore(Value products, Value weightGradients,
                                    Value given) {
  slopes = weightGradients;
  delta = given;
  setName(b, "score", op);
  SmallVector<Value> wanted, tiles;
  if (Value score = getYielded(op.getScore()))
    wanted.push_back(score);
  if (!wanted.empty() && slopes && !getFinalFactor(op))
    wanted.push_back(getDerivative(op.getScore()));
  regions.evaluate(wanted, op.getDomain(), products,
                   [&](Value tile) { tiles.push_back(tile); });
  scores = tiles.empty() ? products : tiles.front();
  derivatives = tiles.size() > 1 ? tiles.back() : Value();
  // The derivatives then need no registers beside the exponentials. But W has
  // to wait for P, and so does a product that may overflow where P is 0.
  if (derivatives && op.getWeight().empty() &&
      hasBoundedDerivative(op.getScore())) {
    subtractDelta();
    slopes = arith::MulFOp::create(b, slopes, std::exchange(derivatives, {}));
  }
}

Value GradientAlgebra::getWeights(function_ref<Value()> readLse, Value flag) {
  bool isShifted = flag != nullptr;
  assert((fastMath || !isShifted) && "only fast-math takes the terms");
  Value lse = isShifted ? Value() : readLse();
  setName(b, "P", op);
  Type type = scores.getType();
  if (!fastMath)
    return math::Exp2Op::create(b, subtractExactly(scores, lse));
  Value unscaled, scale;
  std::tie(unscaled, scale) = splitScale(b, scores);
  scale = b.createOrFold<arith::MulFOp>(scale,
                                        constant(llvm::numbers::log2e, scale));
  auto fuse = [&](Value lses) -> Value {
    Value shift =
        arith::MulFOp::create(b, lses, constant(-llvm::numbers::log2e, lses));
    Value scales = spread(b, scale, type);
    return math::FmaOp::create(b, unscaled, scales, spread(b, shift, type));
  };
  // After the branch, ptxas would put the exponentials behind its wait for dP.
  // But inside it they make the wide tiles for dQ spill.
  bool isInside = op.isTransposed();
  auto exponentiate = [&](Value exponents) -> Value {
    return math::Exp2Op::create(b, exponents, arith::FastMathFlags::afn);
  };
  auto finish = [&](Value exponents) {
    return isInside ? exponentiate(exponents) : exponents;
  };
  Value anyIsCoarse =
      isShifted ? b.less(b.i32(DeltaOp::None), flag)
                : tile::AnyOp::create(b, b.getI1Type(), isCoarse(b, lse));
  auto branch =
      scf::IfOp::create(b, type, anyIsCoarse, /*withElseRegion=*/true);
  // A query gets the same bits on either side, whatever its neighbours' LSEs.
  b.setInsertionPointToStart(branch.thenBlock());
  Value lses = spread(b, isShifted ? readLse() : lse, type);
  Value exact = subtractExactly(scores, lses), takesExact = isCoarse(b, lses);
  if (isShifted)
    takesExact =
        b.either(takesExact, spread(b, b.equal(flag, b.i32(DeltaOp::All)),
                                    takesExact.getType()));
  // An FMA of 0 is not the other side's product, which ptxas would hoist. And
  // LLVM would merge the two sides' exponentials if this one ended in them.
  Value fused = finish(fuse(isShifted ? constant(-0.0, lses) : lses));
  scf::YieldOp::create(b, b.select(takesExact, finish(exact), fused));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(
      b, finish(isShifted
                    ? arith::MulFOp::create(b, unscaled, spread(b, scale, type))
                    : fuse(lse)));
  b.setInsertionPointAfter(branch);
  return isInside ? branch.getResult(0) : exponentiate(branch.getResult(0));
}

Value GradientAlgebra::reweigh(Value tile, Value weights) {
  if (op.getWeight().empty())
    return tile;
  setName(b, "weight", op);
  if (!factors)
    factors = regions.evaluateWeight(op, weights);
  return arith::MulFOp::create(b, tile, factors);
}

Value GradientAlgebra::getScoreGradients(Value weights) {
  slopes = reweigh(slopes, weights);
  subtractDelta();
  if (derivatives)
    weights = arith::MulFOp::create(b, weights, derivatives);
  return arith::MulFOp::create(b, weights, slopes);
}
