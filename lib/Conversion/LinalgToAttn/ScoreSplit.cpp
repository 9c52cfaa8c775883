//===- ScoreSplit.cpp -----------------------------------------------------===//
//
// Two rewrites of the scores' formula: widening to f32, which rebuilds it from
// the product upward, and mask extraction, which descends from the result for
// as long as a -inf would survive.
//
//===----------------------------------------------------------------------===//

#include "ScoreSplit.h"

#include "fa3/Dialect/Attn/Analysis/FloatTolerance.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// The -10000 of older models, as bf16 rounds it.
static constexpr double kHighestFiniteMask = -9984;

/// Returns those of `parts` that feed a discontinuous op, such as a comparison
/// or `floor`, where one more bit of precision can change the result. A
/// `truncf` does not count, since widening removes it.
static DenseSet<Value> findSensitiveParts(const SetVector<Value> &parts) {
  DenseSet<Value> sensitive;
  for (Value part : llvm::reverse(parts)) {
    Operation *op = part.getDefiningOp();
    for (OpOperand &use : op->getOpOperands())
      if (sensitive.contains(part) ||
          (!isa<arith::TruncFOp>(op) &&
           getAllowedTolerance(use) == Tolerance::None))
        sensitive.insert(use.get());
  }
  return sensitive;
}

Value attn::widenScores(ElementFormulas &formulas, Value scores, Value product,
                        Value replacement) {
  Type f32 = replacement.getType();
  assert(f32.isF32() && "a score region's argument is an f32");
  SetVector<Value> parts = getParts(scores);
  DenseSet<Value> sensitive = findSensitiveParts(parts);
  auto convert = [&](Value value, Type type) {
    return isa<FloatType>(type) ? formulas.convertFloat(value, type) : value;
  };
  IRMapping widened;
  widened.map(product, sensitive.contains(product)
                           ? convert(replacement, product.getType())
                           : replacement);
  for (Value part : parts) {
    Operation *op = part.getDefiningOp();
    if (part == product || llvm::none_of(op->getOperands(), [&](Value x) {
          return widened.contains(x);
        }))
      continue;
    auto widen = [&](Type type) {
      return isa<FloatType>(type) && !type.isF64() && !sensitive.contains(part)
                 ? f32
                 : type;
    };
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value x) {
      return convert(widened.lookupOrDefault(x), widen(x.getType()));
    });
    Type type = widen(part.getType());
    // A gather by the score keeps the element type of its tensor.
    if (const Term *load = formulas.getTerm(part))
      widened.map(part, formulas.createTerm(*load, part.getType(), operands));
    else if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      widened.map(part, formulas.convertFloat(operands.front(), type));
    else
      widened.map(part, formulas.apply(op, type, operands));
  }
  return formulas.convertFloat(widened.lookup(scores), f32);
}

namespace {
class MaskExtractor {
public:
  MaskExtractor(ElementFormulas &formulas, bool finiteMasks)
      : formulas(formulas), finiteMasks(finiteMasks) {}

  /// Returns what `value` equals at visible keys, and adds to `conditions` what
  /// makes a key visible.
  Value unmask(Value value) {
    if (Value visible = known.lookup(value))
      return visible;
    Value visible = build(value);
    return known[value] = visible;
  }

  /// The mask is the conjunction of these conditions.
  SetVector<Value> conditions;

private:
  Value build(Value value);
  Value unmaskSelect(arith::SelectOp select);

  ElementFormulas &formulas;
  bool finiteMasks;
  DenseMap<Value, Value> known;
};
} // namespace

Value MaskExtractor::unmaskSelect(arith::SelectOp select) {
  auto hides = [&](Value value) {
    std::optional<APFloat> x = getFloat(value);
    return x && (x->isNegInfinity() ||
                 (finiteMasks && x->convertToDouble() <= kHighestFiniteMask));
  };
  Value condition = select.getCondition();
  if (formulas.contains(condition, Term::Kind::Product))
    return select;
  if (hides(select.getFalseValue())) {
    conditions.insert(condition);
    return unmask(select.getTrueValue());
  }
  if (hides(select.getTrueValue())) {
    conditions.insert(formulas.invert(condition));
    return unmask(select.getFalseValue());
  }
  return select;
}

Value MaskExtractor::build(Value value) {
  Operation *op = value.getDefiningOp();
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return unmaskSelect(select);
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return formulas.apply(op, value.getType(), unmask(op->getOperand(0)));
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(op))
    return value;

  Value x = op->getOperand(0), y = op->getOperand(1);
  if (isa<arith::MulFOp, arith::DivFOp>(op)) {
    std::optional<APFloat> factor = getFloat(y);
    if (!factor || !factor->isFiniteNonZero() || factor->isNegative())
      return value;
    return formulas.apply(op, value.getType(), {unmask(x), y});
  }
  // An additive mask leaves a 0 behind, which is dropped. A subtrahend is not
  // searched, since its -inf would become +inf.
  x = unmask(x);
  if (isa<arith::AddFOp>(op)) {
    y = unmask(y);
    if (isZero(x))
      return y;
  }
  return isZero(y) ? x : formulas.apply(op, value.getType(), {x, y});
}

bool attn::hasUnboundedBias(ElementFormulas &formulas, Value score) {
  auto isBias = [&](Value operand) {
    std::optional<APFloat> x = getFloat(operand);
    return isa<FloatType>(operand.getType()) &&
           !formulas.contains(operand, Term::Kind::Product) &&
           (!x || std::abs(x->convertToDouble()) >= -kHighestFiniteMask);
  };
  return llvm::any_of(getParts(score), [&](Value part) {
    Operation *op = part.getDefiningOp();
    return isa_and_present<arith::AddFOp, arith::SubFOp, arith::SelectOp,
                           arith::MinimumFOp, arith::MinNumFOp, math::FmaOp>(
               op) &&
           formulas.contains(part, Term::Kind::Product) &&
           llvm::any_of(op->getOperands(), isBias);
  });
}

ScoreSplit::ScoreSplit(ElementFormulas &formulas, Value scores,
                       bool finiteMasks) {
  MaskExtractor extractor(formulas, finiteMasks);
  score = extractor.unmask(scores);
  conditions = std::move(extractor.conditions);
  for (Value condition : conditions)
    mask = mask ? formulas.apply<arith::AndIOp>(mask, condition) : condition;
}
