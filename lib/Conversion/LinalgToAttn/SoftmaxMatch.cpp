//===- SoftmaxMatch.cpp ---------------------------------------------------===//
//
// All matchers here look through casts between floats of 16 bits or more, since
// the kernel computes the softmax in f32 whatever types the source used. They
// rely on formulas being uniqued: the exponential in a dividend and the one
// under the divisor's sum match only if their scores are the same value.
//
//===----------------------------------------------------------------------===//

#include "SoftmaxMatch.h"

#include "ScoreSplit.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

/// Looks through casts, and through the addition of a tensor of zeros, by which
/// some exporters broadcast.
static Value strip(Value formula) {
  formula = withoutCasts(formula);
  auto sum = formula.getDefiningOp<arith::AddFOp>();
  return sum && isZero(sum.getRhs()) ? strip(sum.getLhs()) : formula;
}

/// Returns an operand of the formula's last op, stripped.
static Value getOperand(Value formula, unsigned number) {
  return strip(formula.getDefiningOp()->getOperand(number));
}

template <typename... OpTs>
static bool applies(Value formula) {
  return isa<OpTs...>(formula.getDefiningOp());
}

/// Returns x and y for `x / y` or `x * (1 / y)`, and otherwise nulls.
static std::pair<Value, Value> matchQuotient(Value formula) {
  if (applies<arith::DivFOp>(formula))
    return {getOperand(formula, 0), getOperand(formula, 1)};
  if (applies<arith::MulFOp>(formula))
    for (unsigned side : {0, 1})
      if (Value inverse = getOperand(formula, side);
          applies<arith::DivFOp>(inverse) &&
          matchPattern(getOperand(inverse, 0), m_OneFloat()))
        return {getOperand(formula, 1 - side), getOperand(inverse, 1)};
  return {};
}

/// Flattens a sum, to the depth of `log(sum) + (shift + shift)`.
static void appendAddends(Value formula, SmallVectorImpl<Value> &addends,
                          unsigned levels = 2) {
  if (levels == 0 || !applies<arith::AddFOp>(formula))
    return addends.push_back(formula);
  for (unsigned side : {0, 1})
    appendAddends(getOperand(formula, side), addends, levels - 1);
}

bool Exponential::operator==(const Exponential &other) const {
  return input == other.input &&
         std::is_permutation(shifts.begin(), shifts.end(), other.shifts.begin(),
                             other.shifts.end());
}

/// Splits an exponent into `scores - sum(shifts)`. Appends the shifts, and
/// returns the scores.
Value SoftmaxMatcher::takeShifts(Value formula,
                                 SmallVectorImpl<Value> &shifts) {
  auto isShift = [&](Value x) {
    return formulas.contains(x, Kind::Reduction) &&
           !formulas.variesWith(x, key);
  };
  if (applies<arith::NegFOp>(formula) && isShift(getOperand(formula, 0))) {
    appendAddends(getOperand(formula, 0), shifts);
    return formulas.getConstant(FloatAttr::get(formula.getType(), 0.0));
  }
  if (!applies<arith::SubFOp, arith::AddFOp, arith::MulFOp, arith::DivFOp>(
          formula))
    return formula;
  Value x = getOperand(formula, 0), y = getOperand(formula, 1);
  bool scales = applies<arith::MulFOp, arith::DivFOp>(formula);
  if (applies<arith::AddFOp, arith::MulFOp>(formula) &&
      (scales ? formulas.isUniform(x) : !isShift(y)))
    std::swap(x, y);
  if (scales ? !formulas.isUniform(y) : !isShift(y))
    return formula;
  if (!scales) {
    appendAddends(
        applies<arith::SubFOp>(formula) ? y : formulas.apply<arith::NegFOp>(y),
        shifts);
    return takeShifts(x, shifts);
  }

  // A scale may follow the shift: `(x - shift) * y` is `x * y - shift * y`.
  auto scale = [&](Value part) {
    Type type = formula.getType();
    return formulas.apply(
        formula.getDefiningOp(), type,
        {formulas.convertFloat(part, type), formulas.convertFloat(y, type)});
  };
  SmallVector<Value> unscaled;
  x = takeShifts(x, unscaled);
  llvm::append_range(shifts, llvm::map_range(unscaled, scale));
  return unscaled.empty() ? formula : scale(x);
}

namespace {
/// Reads a formula as `condition == value ? 0 : kept`. If it is no such select,
/// nor a product with one between 0 and 1, `condition` is null and `kept` is
/// the whole formula.
struct Zeroing {
  explicit Zeroing(Value formula) : kept(strip(formula)) {
    if (applies<arith::MulFOp>(kept)) {
      for (unsigned side : {0, 1}) {
        Value factor = getOperand(kept, side);
        if (!applies<arith::SelectOp>(factor))
          continue;
        if (Zeroing flag(factor); matchPattern(flag.kept, m_OneFloat())) {
          flag.kept = getOperand(kept, 1 - side);
          *this = flag;
          return;
        }
      }
    }
    if (!applies<arith::SelectOp>(kept))
      return;
    value = isZero(getOperand(kept, 1));
    if (!value && !isZero(getOperand(kept, 2)))
      return;
    condition = getOperand(kept, 0);
    kept = getOperand(kept, value ? 2 : 1);
  }

  Value kept, condition;
  bool value = false;
};
} // namespace

/// Returns what `formula` equals where it is not zeroed, and appends the
/// conditions for that.
Value SoftmaxMatcher::takeGuards(Value formula,
                                 SmallVectorImpl<Value> &guards) {
  Zeroing zeroing(formula);
  if (!zeroing.condition)
    return zeroing.kept;
  guards.push_back(zeroing.value ? formulas.invert(zeroing.condition)
                                 : zeroing.condition);
  return takeGuards(zeroing.kept, guards);
}

/// Returns `scores`, made -inf wherever a guard is false and they are not yet.
Value SoftmaxMatcher::hide(Value scores, ArrayRef<Value> guards) {
  for (Value guard : llvm::reverse(guards)) {
    if (ScoreSplit(formulas, scores, /*finiteMasks=*/false)
            .conditions.contains(guard))
      continue;
    Value hidden =
        formulas.getConstant(FloatAttr::get(scores.getType(), -INFINITY));
    scores = formulas.apply<arith::SelectOp>(guard, scores, hidden);
  }
  return scores;
}

std::optional<Exponential>
SoftmaxMatcher::matchExponential(Value formula, ArrayRef<Value> guards) {
  SmallVector<Value> all(guards);
  formula = takeGuards(formula, all);
  if (!applies<math::ExpOp, math::Exp2Op>(formula))
    return std::nullopt;
  Value exponent = getOperand(formula, 0);
  // exp2(x) is exp(x * ln 2).
  if (applies<math::Exp2Op>(formula)) {
    Type f32 = Float32Type::get(formula.getContext());
    exponent = formulas.apply<arith::MulFOp>(
        formulas.convertFloat(exponent, f32),
        formulas.getConstant(FloatAttr::get(f32, llvm::numbers::ln2)));
  }
  Exponential exponential;
  exponential.input = hide(takeShifts(exponent, exponential.shifts), all);
  return exponential;
}

/// Returns the sink for which `formula` is the term beside those of `summed`.
Value SoftmaxMatcher::matchSink(Value formula, const Exponential &summed) {
  if (std::optional<APFloat> constant = getFloat(formula)) {
    if (!summed.shifts.empty() || !constant->isFiniteNonZero() ||
        constant->isNegative())
      return {};
    return formulas.getConstant(
        FloatAttr::get(Float32Type::get(formula.getContext()),
                       std::log(constant->convertToDouble())));
  }
  std::optional<Exponential> term = matchExponential(formula);
  if (!term || !(*term == Exponential{term->input, summed.shifts}) ||
      formulas.variesWith(term->input, key))
    return {};
  return term->input;
}

/// Matches `formula` as `sum(summed)`, plus any sink's term.
std::optional<SoftmaxMatcher::Total>
SoftmaxMatcher::matchTotal(Value formula, const Exponential &summed) {
  SmallVector<Value> addends;
  appendAddends(formula, addends);
  auto *sum = llvm::find_if(addends, [&](Value x) {
    const Term *term = formulas.getTerm(x, Kind::Reduction);
    return term && isa_and_present<arith::AddFOp>(term->combiner);
  });
  if (sum == addends.end())
    return std::nullopt;
  Total total{formulas.getTerm(*sum)->coordinate, nullptr};
  std::optional<Exponential> term = matchExponential(getOperand(*sum, 1));
  // A sum along another axis adds other elements than `summed`, so the two
  // cannot be compared. It is returned all the same, for the remark that the
  // softmax is not along the keys.
  if (!term || (total.along == key && !(*term == summed)))
    return std::nullopt;
  *sum = getOperand(*sum, 0);
  llvm::erase_if(addends, isEmptyState);
  if (addends.size() == 1)
    total.sink = matchSink(addends.front(), summed);
  return addends.empty() || total.sink ? std::optional(total) : std::nullopt;
}

/// Matches one of `addends` as the logarithm of the total of
/// `exp(scores - shifts)`, where the others are exactly those shifts.
std::optional<SoftmaxMatcher::Total>
SoftmaxMatcher::matchLse(ArrayRef<Value> addends, Value scores) {
  for (auto [number, addend] : llvm::enumerate(addends)) {
    if (!applies<math::LogOp>(addend))
      continue;
    Exponential summed{scores, SmallVector<Value, 2>(addends)};
    summed.shifts.erase(summed.shifts.begin() + number);
    Value sum = getOperand(addend, 0);
    // JAX's logsumexp allows for negative weights.
    std::optional<Total> total = matchTotal(
        applies<math::AbsFOp>(sum) ? getOperand(sum, 0) : sum, summed);
    if (total && total->along == key)
      return total;
  }
  return std::nullopt;
}

bool SoftmaxMatcher::isLse(Value formula, const Weights &weights) {
  SmallVector<Value> addends;
  appendAddends(strip(formula), addends);
  std::optional<Total> total = matchLse(addends, weights.scores);
  return total && total->sink == weights.sink;
}

/// Whether `condition == value` implies that all of a row's `scores` are -inf.
/// The tests are `max(S) == -inf`, `all(S == -inf)` and `any(S != -inf)`, under
/// any negations.
bool SoftmaxMatcher::meansEmptyRow(Value condition, bool value,
                                   Value scores) const {
  // Returns the x for which `test` has `outcome` only if x is -inf.
  auto getTested = [](Value test, bool outcome) -> Value {
    auto compare = test.getDefiningOp<arith::CmpFOp>();
    using Predicate = arith::CmpFPredicate;
    bool holds =
        compare && matchPattern(compare.getRhs(), m_NegInfFloat()) &&
        compare.getPredicate() == (outcome ? Predicate::OEQ : Predicate::UNE);
    return holds ? withoutCasts(compare.getLhs()) : Value();
  };
  auto removeNots = [](Value &test, bool &outcome) {
    for (; applies<arith::XOrIOp>(test) &&
           matchPattern(getOperand(test, 1), m_One());
         test = getOperand(test, 0))
      outcome = !outcome;
  };
  auto getCombiner = [&](Value formula) {
    const Term *term = formulas.getTerm(formula, Kind::Reduction);
    return term && term->coordinate == key ? term->combiner : nullptr;
  };

  removeNots(condition, value);
  if (Value max = getTested(condition, value))
    return isa_and_present<arith::MaximumFOp, arith::MaxNumFOp>(
               getCombiner(max)) &&
           getOperand(max, 1) == scores;
  Operation *combiner = getCombiner(condition);
  if (value ? !isa_and_present<arith::AndIOp>(combiner)
            : !isa_and_present<arith::OrIOp>(combiner))
    return false;
  Value each = getOperand(condition, 1);
  removeNots(each, value);
  return getTested(each, value) == scores;
}

/// Matches weights in which a zero always stands for a hidden key.
std::optional<Weights> SoftmaxMatcher::matchGuardedWeights(Value formula) {
  SmallVector<Value> guards;
  formula = takeGuards(formula, guards);
  if (const Term *softmax = formulas.getTerm(formula, Kind::Softmax)) {
    Value scores = getOperand(formula, 0);
    if (hide(scores, guards) != scores)
      return std::nullopt;
    bool hasSink = formula.getDefiningOp()->getNumOperands() > 2;
    return Weights{scores, softmax->coordinate, std::nullopt,
                   hasSink ? getOperand(formula, 2) : Value()};
  }
  if (std::optional<Exponential> whole = matchExponential(formula, guards)) {
    // exp(S - LSE) is already normalized.
    if (std::optional<Total> total = matchLse(whole->shifts, whole->input))
      return Weights{whole->input, key, std::nullopt, total->sink};
    return Weights{whole->input, key, whole};
  }
  auto [dividend, divisor] = matchQuotient(formula);
  auto exponential =
      dividend ? matchExponential(dividend, guards) : std::nullopt;
  auto total = exponential ? matchTotal(divisor, *exponential) : std::nullopt;
  if (!total)
    return std::nullopt;
  return Weights{exponential->input, total->along, std::nullopt, total->sink};
}

std::optional<Weights> SoftmaxMatcher::matchWeights(Value formula) {
  if (Zeroing zeroing(formula); zeroing.condition)
    if (std::optional<Weights> weights = matchGuardedWeights(zeroing.kept);
        weights &&
        meansEmptyRow(zeroing.condition, zeroing.value, weights->scores))
      return weights;
  return matchGuardedWeights(formula);
}

bool SoftmaxMatcher::isOutput(Value formula, Value sum, Weights &weights) {
  Zeroing zeroing(formula);
  if (zeroing.condition &&
      !meansEmptyRow(zeroing.condition, zeroing.value, weights.scores))
    return false;
  if (!weights.unnormalized)
    return zeroing.kept == sum;
  auto [dividend, divisor] = matchQuotient(zeroing.kept);
  auto total = dividend == sum ? matchTotal(divisor, *weights.unnormalized)
                               : std::nullopt;
  if (!total || total->along != key)
    return false;
  weights.sink = total->sink;
  return true;
}
