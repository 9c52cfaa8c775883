//===- LinearExpr.cpp -----------------------------------------------------===//
//
// The compiler's own arithmetic on weights must not overflow either, whatever
// constants the input holds. So an expression is kept small as it is built, and
// a subexpression that would exceed a limit stays one opaque term.
//
//===----------------------------------------------------------------------===//

#include "fa3/Support/LinearExpr.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;

/// The budget of ops for one expression, and the limits of `isSmall`.
static constexpr unsigned kMaxOps = 128, kMaxTerms = 16;
static constexpr int64_t kMaxWeight = int64_t{1} << 20,
                         kMaxConstant = int64_t{1} << 40;

/// The magnitude at which a weighted i64 term saturates. The 32-bit terms of a
/// small expression add up to less than 2^56, so they cannot change its sign.
static constexpr int64_t kMaxProduct = int64_t{1} << 60;

static bool isWithin(int64_t x, int64_t limit) {
  return -limit <= x && x <= limit;
}

bool fa3::isWideInteger(Type type) {
  return type.isIndex() || type.isInteger(32) || type.isInteger(64);
}

static bool isArithmetic(Operation *op) {
  return isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) &&
         isWideInteger(op->getResult(0).getType());
}

bool LinearExpr::isPlainArithmetic(Operation *op) {
  return isArithmetic(op) &&
         (op->getResult(0).getType().isIndex() ||
          cast<arith::ArithIntegerOverflowFlagsInterface>(op)
              .hasNoSignedWrap());
}

/// Applies an op that `isArithmetic`, if the result is linear and small.
static std::optional<LinearExpr> apply(Operation *op, LinearExpr lhs,
                                       LinearExpr rhs) {
  if (isa<arith::MulIOp>(op)) {
    if (lhs.terms.empty())
      std::swap(lhs, rhs);
    if (!rhs.terms.empty() || !isWithin(rhs.constant, kMaxWeight))
      return std::nullopt;
    lhs = lhs * rhs.constant;
  } else {
    lhs = isa<arith::AddIOp>(op) ? lhs + rhs : lhs - rhs;
  }
  return lhs.isSmall() ? std::optional(lhs) : std::nullopt;
}

/// Each op that is visited costs one unit of `budget`, which bounds both the
/// time and the depth. If `mayWrap` is null, ops that may wrap around are
/// terms.
static LinearExpr expand(Value value, unsigned &budget, bool *mayWrap) {
  if (std::optional<int64_t> constant = getConstantIntValue(value);
      constant && isWithin(*constant, kMaxConstant))
    return *constant;
  LinearExpr leaf;
  leaf.terms[value] = 1;
  Operation *op = value.getDefiningOp();
  if (!op || budget == 0)
    return leaf;
  --budget;

  // A cast to an index stays a term, so that an expression that is not wide has
  // only index terms.
  if (isa<arith::IndexCastOp, arith::ExtSIOp>(op) &&
      !value.getType().isIndex() && isWideInteger(value.getType()) &&
      isWideInteger(op->getOperand(0).getType()))
    return expand(op->getOperand(0), budget, mayWrap);
  if (!LinearExpr::isPlainArithmetic(op)) {
    if (!mayWrap || !isArithmetic(op) || !value.getType().isInteger(64))
      return leaf;
    *mayWrap = true;
  }
  LinearExpr lhs = expand(op->getOperand(0), budget, mayWrap);
  return apply(op, lhs, expand(op->getOperand(1), budget, mayWrap))
      .value_or(leaf);
}

static LinearExpr expand(Value value, bool *mayWrap) {
  unsigned budget = kMaxOps;
  LinearExpr expr = expand(value, budget, mayWrap);
  expr.isWide = !value.getType().isIndex();
  return expr;
}

LinearExpr LinearExpr::of(Value value) { return expand(value, nullptr); }

LinearExpr LinearExpr::assumingNoWrap(Value value, bool &mayWrap) {
  return expand(value, &mayWrap);
}

bool LinearExpr::isSmall() const {
  return terms.size() <= kMaxTerms && isWithin(constant, kMaxConstant) &&
         llvm::all_of(terms, [](auto term) {
           return isWithin(term.second, kMaxWeight);
         });
}

unsigned LinearExpr::countI64Terms() const {
  return llvm::count_if(
      terms, [](auto term) { return term.first.getType().isInteger(64); });
}

LinearExpr LinearExpr::operator+(const LinearExpr &other) const {
  LinearExpr sum = *this;
  sum.constant += other.constant;
  sum.isWide |= other.isWide;
  for (auto [value, weight] : other.terms)
    sum.terms[value] += weight;
  sum.terms.remove_if([](const auto &term) { return term.second == 0; });
  return sum;
}

LinearExpr LinearExpr::operator-(const LinearExpr &other) const {
  return *this + other * -1;
}

LinearExpr LinearExpr::operator*(int64_t factor) const {
  assert(isWithin(factor, 2 * kMaxWeight) && "the product could overflow");
  LinearExpr product = constant * factor;
  product.isWide = isWide;
  if (factor != 0)
    for (auto [value, weight] : terms)
      product.terms[value] = weight * factor;
  return product;
}

Value fa3::widenTerm(IndexBuilder &b, Value term, int64_t weight) {
  Type type = term.getType(), i64 = b.getI64Type();
  if (type.isIndex())
    return b.createOrFold<arith::IndexCastOp>(i64, term);
  if (type.isInteger(1))
    return b.createOrFold<arith::ExtUIOp>(i64, term);
  if (type != i64)
    return b.createOrFold<arith::ExtSIOp>(i64, term);
  assert(weight != 0 && "an expression drops the terms that cancel");
  int64_t limit = kMaxProduct / std::abs(weight);
  return b.clamp(term, b.i64(-limit), b.i64(limit));
}

Value LinearExpr::materialize(IndexBuilder &b) const {
  auto number = [&](int64_t x) { return isWide ? b.i64(x) : b.index(x); };
  Value sum = number(0);
  for (auto [value, weight] : terms) {
    Value term = isWide ? widenTerm(b, value, weight) : value;
    term = b.mul(term, number(std::abs(weight)));
    sum = weight < 0 ? b.sub(sum, term) : b.add(term, sum);
  }
  return b.add(sum, number(constant));
}

/// Returns expressions that are all non-negative exactly if `compare`, or its
/// negation, holds. Returns none for `!=` and for unsigned predicates.
static SmallVector<LinearExpr> getInequalities(arith::CmpIOp compare,
                                               bool negated) {
  using Predicate = arith::CmpIPredicate;
  if (!isWideInteger(compare.getLhs().getType()))
    return {};
  LinearExpr excess =
      LinearExpr::of(compare.getLhs()) - LinearExpr::of(compare.getRhs());
  Predicate predicate = compare.getPredicate();
  switch (negated ? arith::invertPredicate(predicate) : predicate) {
  case Predicate::sge:
    return {excess};
  case Predicate::sgt:
    return {excess - 1};
  case Predicate::sle:
    return {excess * -1};
  case Predicate::slt:
    return {excess * -1 - 1};
  case Predicate::eq:
    return {excess, excess * -1};
  default:
    return {};
  }
}

/// Returns the condition that `op` inverts, or null.
static Value getInverted(Operation *op) {
  if (isa_and_present<arith::XOrIOp>(op))
    for (unsigned side : {0, 1})
      if (matchPattern(op->getOperand(side), m_One()))
        return op->getOperand(1 - side);
  return {};
}

Constraints Constraints::of(Value condition,
                            function_ref<bool(Value)> isUsable) {
  Constraints result;
  // A condition, and whether it is negated.
  using Conjunct = std::pair<Value, int>;
  SmallVector<Conjunct> pending = {{condition, false}};
  DenseSet<Conjunct> seen;
  while (!pending.empty()) {
    Conjunct conjunct = pending.pop_back_val();
    if (!seen.insert(conjunct).second)
      continue;
    auto [value, negated] = conjunct;
    Operation *op = value.getDefiningOp();
    if (matchPattern(value, m_Constant())) {
      if (matchPattern(value, m_Zero()) != bool(negated))
        result.inequalities.push_back(-1);
    } else if (Value inverted = getInverted(op)) {
      pending.emplace_back(inverted, !negated);
    } else if (negated ? isa_and_present<arith::OrIOp>(op)
                       : isa_and_present<arith::AndIOp>(op)) {
      for (Value operand : llvm::reverse(op->getOperands()))
        pending.emplace_back(operand, negated);
    } else {
      SmallVector<LinearExpr> found;
      if (auto compare = dyn_cast_if_present<arith::CmpIOp>(op))
        found = getInequalities(compare, negated);
      if (!found.empty() && found[0].countI64Terms() <= 1 &&
          llvm::all_of(llvm::make_first_range(found[0].terms), isUsable))
        result.inequalities.append(found);
      else
        result.exact = false;
    }
  }
  return result;
}

IndexRange fa3::narrowRange(IndexBuilder &b, IndexRange range, Value variable,
                            ArrayRef<LinearExpr> inequalities) {
  auto floorDiv = [&](const LinearExpr &dividend, int64_t divisor) {
    Value value = dividend.materialize(b);
    if (llvm::isPowerOf2_64(divisor))
      return b.createOrFold<arith::ShRSIOp>(value,
                                            b.index(llvm::Log2_64(divisor)));
    return b.createOrFold<arith::FloorDivSIOp>(value, b.index(divisor));
  };
  auto [begin, end] = range;
  SmallVector<LinearExpr> invariants;
  for (LinearExpr rest : inequalities) {
    assert(!rest.isWide && "the bounds are computed as indices");
    int64_t weight = rest.terms.lookup(variable);
    rest.terms.erase(variable);
    // `w * v + rest >= 0` is `v >= ceil(-rest / w)` for a positive w, and `v <
    // floor(rest / -w) + 1` for a negative one.
    if (weight > 0)
      begin = b.max(begin, floorDiv(rest * -1 + (weight - 1), weight));
    else if (weight < 0)
      end = b.min(end, floorDiv(rest - weight, -weight));
    else
      invariants.push_back(rest);
  }
  // These empty the range by moving a bound that has moved already, if one has.
  for (const LinearExpr &invariant : invariants) {
    Value fails = b.less(invariant.materialize(b), 0);
    if (begin != range.begin && end == range.end)
      begin = b.select(fails, range.end, begin);
    else
      end = b.select(fails, range.begin, end);
  }
  if (begin != range.begin)
    begin = b.min(begin, range.end);
  return {begin, end == range.end ? end : b.max(begin, end)};
}
