//===- SoftmaxMatch.cpp ---------------------------------------------------===//
//
// All matchers here look through casts between floats of 16 bits or more, since
// the kernel computes the softmax in f32 whatever types the source used. They
// rely on formulas being uniqued: the exponential in a dividend and the one
// under the divisor's sum match only if their scores are the same value.
//
//===----------------------------------------------------------------------===//

#include "SoftmaxMatch.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

/// Returns an operand of the formula's last op, without its casts.
static Value getOperand(Value formula, unsigned number) {
  return withoutCasts(formula.getDefiningOp()->getOperand(number));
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

std::optional<Exponential> SoftmaxMatcher::matchExponential(Value formula) {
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
  exponential.input = takeShifts(exponent, exponential.shifts);
  return exponential;
}

/// Returns the reduction if `formula` is `sum(summed)`, starting from zero.
const Term *SoftmaxMatcher::matchSum(Value formula, const Exponential &summed) {
  const Term *sum = formulas.getTerm(formula, Kind::Reduction);
  if (!sum || !isa_and_present<arith::AddFOp>(sum->combiner) ||
      !isZero(getOperand(formula, 0)))
    return nullptr;
  // A sum along another axis adds other elements than `summed`, so the two
  // cannot be compared. It is returned all the same, for the remark that the
  // softmax is not along the keys.
  std::optional<Exponential> term = matchExponential(getOperand(formula, 1));
  return term && (sum->coordinate != key || *term == summed) ? sum : nullptr;
}

/// Whether one of `addends` is `log(sum(exp(scores - shifts)))`, and the others
/// are exactly those shifts.
bool SoftmaxMatcher::addsUpToLse(ArrayRef<Value> addends, Value scores) {
  return llvm::any_of(llvm::seq(addends.size()), [&](size_t number) {
    if (!applies<math::LogOp>(addends[number]))
      return false;
    Exponential summed{scores, SmallVector<Value, 2>(addends)};
    summed.shifts.erase(summed.shifts.begin() + number);
    const Term *sum = matchSum(getOperand(addends[number], 0), summed);
    return sum && sum->coordinate == key;
  });
}

bool SoftmaxMatcher::isLse(Value formula, Value scores) {
  SmallVector<Value> addends;
  appendAddends(withoutCasts(formula), addends);
  return addsUpToLse(addends, scores);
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

namespace {
/// Reads a formula as `condition == value ? 0 : kept`. If it is no such select,
/// `condition` is null and `kept` is the whole formula.
struct Zeroing {
  explicit Zeroing(Value formula) : kept(withoutCasts(formula)) {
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

std::optional<Weights> SoftmaxMatcher::matchWeights(Value formula) {
  Zeroing zeroing(formula);
  formula = zeroing.kept;
  std::optional<Weights> weights;
  if (const Term *softmax = formulas.getTerm(formula, Kind::Softmax)) {
    weights = {getOperand(formula, 0), softmax->coordinate, {}};
  } else if (auto whole = matchExponential(formula)) {
    // exp(S - LSE) is already normalized.
    weights = {whole->input, key,
               addsUpToLse(whole->shifts, whole->input) ? std::nullopt : whole};
  } else if (auto [dividend, divisor] = matchQuotient(formula); dividend) {
    if (auto exponential = matchExponential(dividend))
      if (const Term *sum = matchSum(divisor, *exponential))
        weights = {exponential->input, sum->coordinate, {}};
  }
  if (weights && zeroing.condition &&
      !meansEmptyRow(zeroing.condition, zeroing.value, weights->scores))
    return std::nullopt;
  return weights;
}

bool SoftmaxMatcher::isOutput(Value formula, Value sum,
                              const Weights &weights) {
  Zeroing zeroing(formula);
  if (zeroing.condition &&
      !meansEmptyRow(zeroing.condition, zeroing.value, weights.scores))
    return false;
  if (!weights.unnormalized)
    return zeroing.kept == sum;
  auto [dividend, divisor] = matchQuotient(zeroing.kept);
  const Term *total =
      dividend == sum ? matchSum(divisor, *weights.unnormalized) : nullptr;
  return total && total->coordinate == key;
}
