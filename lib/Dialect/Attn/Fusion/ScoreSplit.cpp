//===- ScoreSplit.cpp -----------------------------------------------------===//
//
// Implements the separation of masks from scores.
//
//===----------------------------------------------------------------------===//

#include "ScoreSplit.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// -10000, as bf16 rounds it.
static constexpr double kHighestFiniteMask = -9984;

Value attn::widenScores(Formulas &formulas, Value scores, Value product,
                        Value replacement) {
  Type f32 = replacement.getType();
  auto widen = [&](Type type) {
    return isa<FloatType>(type) && !type.isF64() ? f32 : type;
  };
  IRMapping widened;
  widened.map(product, replacement);
  for (Value part : getParts(scores)) {
    Operation *op = part.getDefiningOp();
    if (part == product || llvm::none_of(op->getOperands(), [&](Value x) {
          return widened.contains(x);
        }))
      continue;
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value x) {
      Value same = widened.lookupOrDefault(x);
      return isa<FloatType>(x.getType())
                 ? formulas.convertFloat(same, widen(x.getType()))
                 : same;
    });
    Type type = widen(part.getType());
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
  MaskExtractor(Formulas &formulas, bool finiteMasks)
      : formulas(formulas), finiteMasks(finiteMasks) {}

  /// Returns what `value` is where it is not masked.
  Value unmask(Value value) {
    if (Value visible = known.lookup(value))
      return visible;
    Value visible = build(value);
    return known[value] = visible;
  }

  SetVector<Value> conditions;

private:
  Value build(Value value);
  Value unmaskSelect(arith::SelectOp select);

  Formulas &formulas;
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
  x = unmask(x);
  if (isa<arith::AddFOp>(op)) {
    y = unmask(y);
    if (isZero(x))
      return y;
  }
  return isZero(y) ? x : formulas.apply(op, value.getType(), {x, y});
}

ScoreSplit::ScoreSplit(Formulas &formulas, Value scores, bool finiteMasks) {
  MaskExtractor extractor(formulas, finiteMasks);
  score = extractor.unmask(scores);
  for (Value condition : extractor.conditions)
    mask = mask ? formulas.apply<arith::AndIOp>(mask, condition) : condition;
}
