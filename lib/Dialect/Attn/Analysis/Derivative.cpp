//===- Derivative.cpp -----------------------------------------------------===//
//
// Forward-mode differentiation. Each float that depends on the region's
// argument gets a tangent, which is its derivative by that argument:
//
//   ^bb0(%s):                          ^bb0(%s):
//     %x = arith.mulf %s, %c             %x = arith.mulf %s, %c
//     %t = math.tanh %x         =>       %t = math.tanh %x
//     attn.yield %t                      %d = (1 - %t * %t) * %c
//                                        attn.yield %t derivative %d
//
// The rules are PyTorch's, also where a function has no derivative:
//
// 1. `attn.detach`, a comparison, a rounding to an integer and a conversion to
//    one are constant. A rounding to a narrower float is the identity.
// 2. `abs` has slope 0 at 0. Equal operands of a max or a min share the slope.
//    A clamp has slope 1 at its bounds.
// 3. A choice drops the other side's tangent, even if that is NaN.
// 4. Where an operand has overflowed, its reciprocal and its logarithm are
//    constant. So `1 / (1 + exp(-x))` has the sigmoid's slope for every x.
//
// Tangents are f32, or f64 for an f64 value. A tangent of 0 is not built, so a
// bias costs nothing, and a linear score has a derivative that is the same for
// all elements.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Derivative.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <variant>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Predicate = arith::CmpFPredicate;

namespace {
/// Builds float arithmetic in one type, so that a rule reads like its formula.
/// Operands are converted to that type.
class Algebra {
public:
  using Real = std::variant<double, Value>;

  Algebra(ImplicitLocOpBuilder &b, Type like)
      : b(b), type(like.isF64() ? like : b.getF32Type()) {}

  Value get(Real x) {
    if (auto *value = std::get_if<Value>(&x))
      return convertScalarToDtype(b, b.getLoc(), *value, type,
                                  /*isUnsignedCast=*/false);
    return arith::ConstantOp::create(b,
                                     b.getFloatAttr(type, std::get<double>(x)));
  }

  template <typename OpT>
  Value apply(Real x) {
    return b.createOrFold<OpT>(get(x));
  }
  template <typename OpT>
  Value apply(Real x, Real y) {
    Value lhs = get(x);
    return b.createOrFold<OpT>(lhs, get(y));
  }

  Value add(Real x, Real y) { return apply<arith::AddFOp>(x, y); }
  Value sub(Real x, Real y) { return apply<arith::SubFOp>(x, y); }
  Value mul(Real x, Real y) { return apply<arith::MulFOp>(x, y); }
  Value div(Real x, Real y) { return apply<arith::DivFOp>(x, y); }
  Value neg(Real x) { return apply<arith::NegFOp>(x); }
  Value square(Real x) { return mul(x, x); }
  Value rsqrt(Real x) { return div(1.0, apply<math::SqrtOp>(x)); }

  Value compare(Predicate predicate, Real x, Real y) {
    Value lhs = get(x);
    return b.createOrFold<arith::CmpFOp>(predicate, lhs, get(y));
  }
  Value select(Value condition, Real x, Real y) {
    Value first = get(x);
    return b.createOrFold<arith::SelectOp>(condition, first, get(y));
  }
  Value sign(Real x) {
    Value otherwise = select(compare(Predicate::OLT, x, 0.0), -1.0, 0.0);
    return select(compare(Predicate::OGT, x, 0.0), 1.0, otherwise);
  }

private:
  ImplicitLocOpBuilder &b;
  Type type;
};
} // namespace

/// Builds the slope of `op`, if that is a smooth function of one operand.
static Value getSlope(Algebra &a, Operation *op) {
  Value x = op->getOperand(0), y = op->getResult(0);
  auto bell = [&](double sign) {
    Value height = a.apply<math::ExpOp>(a.neg(a.square(x)));
    return a.mul(height, sign * 2 * llvm::numbers::inv_sqrtpi);
  };
  auto rest = [&] { return a.sub(1.0, a.square(x)); };
  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return a.get(1.0); })
      .Case([&](arith::NegFOp) { return a.get(-1.0); })
      .Case([&](math::AbsFOp) { return a.sign(x); })
      .Case([&](math::ExpOp) { return y; })
      .Case([&](math::Exp2Op) { return a.mul(y, llvm::numbers::ln2); })
      .Case([&](math::ExpM1Op) { return a.add(y, 1.0); })
      .Case([&](math::LogOp) { return a.div(1.0, x); })
      .Case([&](math::Log2Op) { return a.div(llvm::numbers::log2e, x); })
      .Case([&](math::Log10Op) { return a.div(llvm::numbers::log10e, x); })
      .Case([&](math::Log1pOp) { return a.div(1.0, a.add(x, 1.0)); })
      .Case([&](math::SqrtOp) { return a.div(0.5, y); })
      .Case([&](math::RsqrtOp) { return a.mul(a.mul(a.square(y), y), -0.5); })
      .Case([&](math::CbrtOp) { return a.div(1.0 / 3, a.square(y)); })
      .Case([&](math::SinOp) { return a.apply<math::CosOp>(x); })
      .Case([&](math::CosOp) { return a.neg(a.apply<math::SinOp>(x)); })
      .Case([&](math::TanOp) { return a.add(a.square(y), 1.0); })
      .Case([&](math::SinhOp) { return a.apply<math::CoshOp>(x); })
      .Case([&](math::CoshOp) { return a.apply<math::SinhOp>(x); })
      .Case([&](math::TanhOp) { return a.sub(1.0, a.square(y)); })
      .Case([&](math::AsinOp) { return a.rsqrt(rest()); })
      .Case([&](math::AcosOp) { return a.neg(a.rsqrt(rest())); })
      .Case([&](math::AtanOp) { return a.div(1.0, a.add(a.square(x), 1.0)); })
      .Case([&](math::AsinhOp) { return a.rsqrt(a.add(a.square(x), 1.0)); })
      .Case([&](math::AcoshOp) { return a.rsqrt(a.sub(a.square(x), 1.0)); })
      .Case([&](math::AtanhOp) { return a.div(1.0, rest()); })
      .Case([&](math::ErfOp) { return bell(1); })
      .Case([&](math::ErfcOp) { return bell(-1); })
      .Default(Value());
}

/// Builds the slope of `base ^ exponent` by its base.
static Value getPowerSlope(Algebra &a, Value base, Value exponent) {
  Value lower = a.apply<math::PowFOp>(base, a.sub(exponent, 1.0));
  Value slope = a.mul(lower, exponent);
  return a.select(a.compare(Predicate::OEQ, exponent, 0.0), 0.0, slope);
}

/// Builds the slope of an op of several operands by operand `i`, or null.
static Value getSlope(Algebra &a, Operation *op, unsigned i) {
  Value x = op->getOperand(0), y = op->getOperand(1), result = op->getResult(0);
  Value other = i == 0 ? y : x;
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::AddFOp) { return a.get(1.0); })
      .Case([&](arith::SubFOp) { return a.get(i == 0 ? 1.0 : -1.0); })
      .Case<arith::MulFOp, math::FmaOp>(
          [&](auto) { return i == 2 ? a.get(1.0) : other; })
      .Case([&](arith::DivFOp) {
        return i == 0 ? a.div(1.0, y) : a.neg(a.div(result, y));
      })
      .Case([&](arith::RemFOp) {
        return i == 0 ? a.get(1.0) : a.neg(a.apply<math::TruncOp>(a.div(x, y)));
      })
      .Case([&](math::CopySignOp) {
        Value ofResult = a.sign(result);
        return i == 0 ? a.mul(ofResult, a.sign(x)) : a.get(0.0);
      })
      .Case([&](math::Atan2Op) {
        Value first = a.square(x);
        Value norm = a.add(first, a.square(y));
        Value slope = a.div(i == 0 ? y : a.neg(x), norm);
        return a.select(a.compare(Predicate::OEQ, norm, 0.0), 0.0, slope);
      })
      .Case([&](math::FPowIOp) { return getPowerSlope(a, x, y); })
      .Case([&](math::PowFOp) {
        if (i == 0)
          return getPowerSlope(a, x, y);
        // 0^y has no slope at y = 0 either.
        Value base = a.select(a.compare(Predicate::OEQ, x, 0.0), 1.0, x);
        Value slope = a.mul(result, a.apply<math::LogOp>(base));
        return a.select(a.compare(Predicate::OEQ, result, 0.0), 0.0, slope);
      })
      .Default(Value());
}

/// Builds the tangent of an op that chooses one of its operands (rules 2 and
/// 3), or returns null for another op.
static Value getChosenTangent(Algebra &a, Operation *op,
                              ArrayRef<Value> tangents) {
  if (!isa<arith::SelectOp, math::ClampFOp, arith::MaximumFOp,
           arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp>(op))
    return {};
  auto of = [&](unsigned i) {
    return tangents[i] ? Algebra::Real(tangents[i]) : 0.0;
  };
  if (isa<arith::SelectOp>(op))
    return a.select(op->getOperand(0), of(1), of(2));
  auto isChosen = [&](unsigned i) {
    return a.compare(Predicate::OEQ, op->getOperand(i), op->getResult(0));
  };
  Value isFirst = isChosen(0), isSecond = isChosen(1);
  if (isa<math::ClampFOp>(op))
    return a.select(isFirst, of(0), a.select(isSecond, of(1), of(2)));
  Value shared = a.mul(a.add(of(0), of(1)), 0.5);
  return a.select(isFirst, a.select(isSecond, shared, of(0)), of(1));
}

/// Builds the tangent of the result of `op`, from those of its operands. A null
/// tangent is 0.
static FailureOr<Value> getTangent(Operation *op, ArrayRef<Value> tangents,
                                   ImplicitLocOpBuilder &b) {
  if (isa<DetachOp, arith::CmpFOp, arith::FPToSIOp, arith::FPToUIOp,
          math::CeilOp, math::FloorOp, math::RoundOp, math::RoundEvenOp,
          math::TruncOp, math::IsFiniteOp, math::IsInfOp, math::IsNaNOp,
          math::IsNormalOp>(op))
    return Value();
  auto refuse = [&] {
    return op->emitOpError(
        "has no derivative, but the score depends through it on "
        "the product of a query and a key, or on a parameter");
  };
  if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
      !isa<FloatType>(op->getResult(0).getType()))
    return refuse();
  Algebra a(b, op->getResult(0).getType());
  if (Value chosen = getChosenTangent(a, op, tangents))
    return chosen;
  Value sum;
  for (auto [i, tangent] : llvm::enumerate(tangents)) {
    if (!tangent)
      continue;
    Value slope = tangents.size() == 1 ? getSlope(a, op) : getSlope(a, op, i);
    if (!slope)
      return refuse();
    Value term = a.mul(slope, tangent);
    if (isa<math::LogOp, math::Log1pOp>(op) ||
        (isa<arith::DivFOp>(op) && i == 1))
      term = a.select(a.compare(Predicate::OEQ, slope, 0.0), 0.0, term);
    sum = sum ? a.add(sum, term) : term;
  }
  return sum;
}

/// Returns the ops of `body` whose results reach the score as floats. The
/// others need no derivative, whatever they compute.
static DenseSet<Operation *> findNeeded(Block &body) {
  DenseSet<Operation *> needed = {body.getTerminator()};
  for (Operation &op : llvm::reverse(body)) {
    if (!needed.contains(&op) ||
        isa<DetachOp, arith::CmpFOp, arith::CmpIOp>(op))
      continue;
    op.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        needed.insert(operand.getDefiningOp());
    });
  }
  return needed;
}

LogicalResult attn::differentiate(Region &score, Value by) {
  if (score.empty())
    return success();
  Block &body = score.front();
  auto yield = cast<YieldOp>(body.getTerminator());
  yield.getGradientMutable().clear();
  score.getContext()->loadDialect<math::MathDialect>();
  DenseSet<Operation *> needed = findNeeded(body);
  auto ops = llvm::filter_to_vector(
      llvm::make_pointer_range(body.without_terminator()),
      [&](Operation *op) { return needed.contains(op); });
  // All tangents follow the score, which can thus be used before them.
  ImplicitLocOpBuilder b(yield.getLoc(), yield);
  DenseMap<Value, Value> tangents = {
      {by ? by : body.getArgument(0), Algebra(b, b.getF32Type()).get(1.0)}};
  for (Operation *op : ops) {
    SmallVector<Value> given = op->getOperands();
    visitUsedValuesDefinedAbove(
        op->getRegions(), [&](OpOperand *use) { given.push_back(use->get()); });
    for (Value &operand : given)
      operand = tangents.lookup(operand);
    if (llvm::all_of(given, std::logical_not()))
      continue;
    b.setLoc(op->getLoc());
    FailureOr<Value> tangent = getTangent(op, given, b);
    if (failed(tangent))
      return failure();
    tangents[op->getResult(0)] = *tangent;
  }
  Value derivative = tangents.lookup(yield.getValue());
  yield.getGradientMutable().assign(
      derivative ? derivative : Algebra(b, b.getF32Type()).get(0.0));
  return success();
}

LogicalResult attn::differentiateWeight(ScoredOp op, Value by) {
  Region &weight = op.getWeight().front(), &score = op.getScore();
  if (failed(differentiate(weight, by)))
    return failure();
  auto yield = cast<YieldOp>(weight.front().back());
  yield.getValueMutable().set(yield.getDerivative());
  yield.getGradientMutable().clear();

  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  if (score.empty())
    YieldOp::create(
        b,
        b.createBlock(&score, {}, b.getF32Type(), b.getLoc())->getArgument(0));
  yield = cast<YieldOp>(score.front().back());
  b.setInsertionPoint(yield);
  yield.getGradientMutable().assign(Algebra(b, b.getF32Type()).get(1.0));
  return success();
}

bool attn::hasBoundedDerivative(Region &score) {
  if (score.empty())
    return true;
  DenseSet<Value> varying = {score.getArgument(0)}, unbounded = varying;
  auto isIn = [](DenseSet<Value> &set) {
    return [&set](Value value) { return set.contains(value); };
  };
  for (Operation &op : score.front()) {
    if (op.getNumRegions() == 0 &&
        llvm::none_of(op.getOperands(), isIn(varying)))
      continue;
    varying.insert_range(op.getResults());
    bool keepsBounds =
        isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp,
            math::FmaOp, arith::SelectOp, arith::ExtFOp, arith::TruncFOp>(op) ||
        (isa<arith::DivFOp>(op) && !varying.contains(op.getOperand(1)));
    if (!isa<math::TanhOp, math::SinOp, math::CosOp, arith::CmpFOp>(op) &&
        (!keepsBounds || llvm::any_of(op.getOperands(), isIn(unbounded))))
      unbounded.insert_range(op.getResults());
  }
  return !unbounded.contains(getDerivative(score));
}
