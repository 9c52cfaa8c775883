//===- SoftmaxAlgebra.cpp -------------------------------------------------===//
//
// Taking a formula for an unknown is always sound, and at worst hides an
// equality. So that is what happens to one whose polynomial would grow large.
//
//===----------------------------------------------------------------------===//

#include "SoftmaxAlgebra.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr size_t kMaxTerms = 48;
static constexpr int kMaxExponent = 16;

static bool isSmall(const Polynomial &x) {
  return x.getTerms().size() <= kMaxTerms &&
         llvm::all_of(x.getTerms(), [](const auto &term) {
           return std::isnormal(term.second) &&
                  llvm::all_of(term.first, [](auto power) {
                    return std::abs(power.second) <= kMaxExponent;
                  });
         });
}

/// Removes the negations around `condition`, and returns whether they are even.
static bool removeNots(Value &condition) {
  auto flip = condition.getDefiningOp<arith::XOrIOp>();
  if (!flip || !matchPattern(flip.getRhs(), m_One()))
    return true;
  condition = flip.getLhs();
  return !removeNots(condition);
}

SoftmaxAlgebra::SoftmaxAlgebra(ElementFormulas &formulas, const Coordinate &key,
                               const Weights &weights, ArrayRef<Value> visible)
    : formulas(formulas), key(key), weights(weights), softmax(formulas, key),
      weight(create(Variation::Key)) {
  if (weights.sink)
    sinkWeight = create(Variation::Row);
  for (Value condition : visible) {
    bool value = removeNots(condition);
    masks[getUnknown(condition)] = value;
  }
}

Unknown SoftmaxAlgebra::create(Variation variation, bool isCondition) {
  variations.push_back(variation);
  return {static_cast<unsigned>(variations.size() - 1), isCondition};
}

Unknown SoftmaxAlgebra::getUnknown(Value formula) {
  auto [entry, isNew] = unknowns.try_emplace(formula);
  if (isNew)
    entry->second = create(formulas.isUniform(formula)         ? Variation::None
                           : formulas.variesWith(formula, key) ? Variation::Key
                                                               : Variation::Row,
                           formula.getType().isInteger(1));
  return entry->second;
}

bool SoftmaxAlgebra::isTotal(Value formula) {
  Polynomial x = expand(formula);
  return llvm::any_of(totals, [&](const auto &total) {
    return (x - total.second).getTerms().empty();
  });
}

Polynomial SoftmaxAlgebra::getCondition(Value formula) {
  bool value = removeNots(formula);
  // JAX's logsumexp takes the total's absolute value, and so asks for its sign.
  auto test = formula.getDefiningOp<arith::CmpFOp>();
  bool holds = test && test.getPredicate() == arith::CmpFPredicate::OGE &&
               isZero(test.getRhs()) && isTotal(test.getLhs());
  Polynomial flag = holds ? Polynomial(1.0) : getUnknown(formula);
  return value ? flag : Polynomial(1.0) - flag;
}

Polynomial SoftmaxAlgebra::getReciprocal(Value formula) {
  return expand(formula).invert().value_or(
      Polynomial(1, {{getUnknown(withoutCasts(formula)), -1}}));
}

/// Applies rule 4.
Polynomial SoftmaxAlgebra::applyMask(const Polynomial &x) const {
  return x.map([&](Monomial monomial) {
    if (auto power = monomial.find(weight);
        power != monomial.end() && power->second > 0)
      for (auto [condition, value] : masks)
        if (monomial.erase(condition) && !value)
          return Polynomial();
    return Polynomial(1, monomial);
  });
}

Polynomial SoftmaxAlgebra::sumOverKeys(const Polynomial &x) {
  return applyMask(x).map([&](const Monomial &monomial) {
    Monomial summed, rest;
    for (auto power : monomial)
      (variations[power.first.number] == Variation::Key ? summed : rest)
          .insert(power);
    if (summed == Monomial{{weight, 1}})
      return Polynomial(1, rest) * (Polynomial(1.0) - sinkWeight);
    auto [sum, isNew] = sums.try_emplace(summed);
    if (isNew)
      sum->second = create(Variation::Row);
    return Polynomial(1, rest) * sum->second;
  });
}

/// Applies rules 1 to 3.
std::optional<Polynomial> SoftmaxAlgebra::expandSoftmax(Value formula) {
  if (std::optional<Weights> found = softmax.matchWeights(formula);
      found && !found->unnormalized && found->scores == weights.scores &&
      found->along == key && found->sink == weights.sink)
    return getWeight();

  if (std::optional<Exponential> found = softmax.matchExponential(formula);
      found &&
      llvm::is_contained({weights.scores, weights.sink}, found->input)) {
    Exponential shifted{weights.scores, found->shifts};
    auto *total = llvm::find_if(
        totals, [&](const auto &known) { return known.first == shifted; });
    if (total == totals.end())
      total = &totals.emplace_back(shifted, create(Variation::Row));
    return (found->input == weights.scores ? getWeight() : sinkWeight) *
           total->second;
  }

  if (auto size = formula.getDefiningOp<math::AbsFOp>();
      size && isTotal(size.getOperand()))
    return expand(size.getOperand());

  const Term *sum = formulas.getTerm(formula, Term::Kind::Reduction);
  if (!sum || !isa_and_present<arith::AddFOp>(sum->combiner) ||
      (sum->coordinate != key && !sum->coordinate.digits.empty()))
    return std::nullopt;
  Operation *op = formula.getDefiningOp();
  Polynomial each = expand(op->getOperand(1));
  return expand(op->getOperand(0)) +
         (sum->coordinate == key ? sumOverKeys(each) : each);
}

std::optional<Polynomial> SoftmaxAlgebra::expandArithmetic(Value formula) {
  if (std::optional<APFloat> constant = getFloat(formula))
    return Polynomial(constant->convertToDouble());
  Operation *op = formula.getDefiningOp();
  auto x = [&](unsigned number) { return expand(op->getOperand(number)); };
  return TypeSwitch<Operation *, std::optional<Polynomial>>(op)
      .Case([&](arith::AddFOp) { return x(0) + x(1); })
      .Case([&](arith::SubFOp) { return x(0) - x(1); })
      .Case([&](arith::NegFOp) { return x(0) * -1.0; })
      .Case([&](arith::MulFOp) { return x(0) * x(1); })
      .Case([&](math::FmaOp) { return x(0) * x(1) + x(2); })
      .Case([&](arith::DivFOp quotient) {
        return x(0) * getReciprocal(quotient.getRhs());
      })
      .Case([&](arith::SelectOp select) {
        Polynomial flag = getCondition(select.getCondition());
        return flag * x(1) + (Polynomial(1.0) - flag) * x(2);
      })
      .Default(std::nullopt);
}

Polynomial SoftmaxAlgebra::expand(Value formula) {
  formula = withoutCasts(formula);
  if (auto known = expanded.find(formula); known != expanded.end())
    return known->second;
  std::optional<Polynomial> found = expandSoftmax(formula);
  if (!found)
    found = expandArithmetic(formula);
  Polynomial result =
      found && isSmall(*found) ? applyMask(*found) : getUnknown(formula);
  return expanded[formula] = result;
}

/// Returns the derivative of `formula`, given those of its operands.
std::optional<Polynomial> SoftmaxAlgebra::derive(Value formula,
                                                 ArrayRef<Polynomial> slopes) {
  Operation *op = formula.getDefiningOp();
  auto x = [&](unsigned number) { return expand(op->getOperand(number)); };
  return TypeSwitch<Operation *, std::optional<Polynomial>>(op)
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return slopes[0]; })
      .Case([&](arith::CmpFOp) { return Polynomial(); })
      .Case([&](arith::AddFOp) { return slopes[0] + slopes[1]; })
      .Case([&](arith::SubFOp) { return slopes[0] - slopes[1]; })
      .Case([&](arith::NegFOp) { return slopes[0] * -1.0; })
      .Case([&](arith::MulFOp) { return slopes[0] * x(1) + slopes[1] * x(0); })
      .Case([&](math::FmaOp) {
        return slopes[0] * x(1) + slopes[1] * x(0) + slopes[2];
      })
      .Case([&](arith::DivFOp quotient) {
        return (slopes[0] - slopes[1] * expand(formula)) *
               getReciprocal(quotient.getRhs());
      })
      .Case([&](arith::SelectOp select) {
        Polynomial flag = getCondition(select.getCondition());
        return flag * slopes[1] + (Polynomial(1.0) - flag) * slopes[2];
      })
      .Case([&](math::ExpOp) { return slopes[0] * expand(formula); })
      .Case([&](math::TanhOp) {
        Polynomial own = expand(formula);
        return slopes[0] * (Polynomial(1.0) - own * own);
      })
      .Default(std::nullopt);
}

std::optional<Polynomial> SoftmaxAlgebra::differentiate(Value formula,
                                                        Value variable) {
  DenseMap<Value, Polynomial> slopes = {{variable, 1.0}};
  for (Value part : getParts(formula)) {
    auto given = llvm::map_to_vector(part.getDefiningOp()->getOperands(),
                                     [&](Value x) { return slopes.lookup(x); });
    if (llvm::all_of(given, [](auto &x) { return x.getTerms().empty(); }))
      continue;
    std::optional<Polynomial> slope = derive(part, given);
    if (!slope || !isSmall(*slope))
      return std::nullopt;
    slopes[part] = *slope;
  }
  return slopes.lookup(formula);
}

std::optional<Polynomial> SoftmaxAlgebra::getRatio(const Polynomial &x,
                                                   const Polynomial &y) {
  std::optional<Polynomial> ratio = applyMask(x).divide(applyMask(y));
  if (ratio && llvm::any_of(ratio->getTerms().begin()->first, [&](auto power) {
        return variations[power.first.number] != Variation::None;
      }))
    return std::nullopt;
  return ratio;
}
