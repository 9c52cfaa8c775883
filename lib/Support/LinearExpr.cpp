//===- LinearExpr.cpp -----------------------------------------------------===//
//
// Implements linear expressions and the solving of inequalities for one index.
//
//===----------------------------------------------------------------------===//

#include "fa3/Support/LinearExpr.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;

bool fa3::isWideInteger(Type type) {
  return type.isIndex() || type.isInteger(32) || type.isInteger(64);
}

bool LinearExpr::isPlainArithmetic(Operation *op) {
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return false;
  auto isSmall = [](Value x) {
    return llvm::isInt<31>(getConstantIntValue(x).value_or(0));
  };

  Type type = op->getResult(0).getType();
  if (!isWideInteger(type) || !llvm::all_of(op->getOperands(), isSmall))
    return false;
  return !type.isInteger(32) ||
         cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap();
}

LinearExpr LinearExpr::of(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value);
      constant && llvm::isInt<32>(*constant))
    return *constant;
  Operation *op = value.getDefiningOp();
  if (isPlainArithmetic(op)) {
    LinearExpr lhs = of(op->getOperand(0)), rhs = of(op->getOperand(1));
    if (!isa<arith::MulIOp>(op))
      return isa<arith::AddIOp>(op) ? lhs + rhs : lhs - rhs;
    if (lhs.terms.empty() || rhs.terms.empty())
      return lhs.terms.empty() ? rhs * lhs.constant : lhs * rhs.constant;
  }
  // Where an integer becomes an index, that index is the term.
  if (isa_and_present<arith::IndexCastOp, arith::ExtSIOp>(op) &&
      !value.getType().isIndex() && isWideInteger(op->getOperand(0).getType()))
    return of(op->getOperand(0));
  LinearExpr leaf;
  leaf.terms[value] = 1;
  return leaf;
}

LinearExpr LinearExpr::operator+(const LinearExpr &other) const {
  LinearExpr sum = *this;
  sum.constant += other.constant;
  for (auto [value, weight] : other.terms)
    sum.terms[value] += weight;
  sum.terms.remove_if([](const auto &term) { return term.second == 0; });
  return sum;
}

LinearExpr LinearExpr::operator-(const LinearExpr &other) const {
  return *this + other * -1;
}

LinearExpr LinearExpr::operator*(int64_t factor) const {
  LinearExpr product = constant * factor;
  if (factor != 0)
    for (auto [value, weight] : terms)
      product.terms[value] = weight * factor;
  return product;
}

Value LinearExpr::materialize(IndexBuilder &b) const {
  Value sum = b.index(0);
  for (auto [value, weight] : terms)
    sum = weight < 0 ? b.sub(sum, b.mul(value, -weight))
                     : b.add(b.mul(value, weight), sum);
  return b.add(sum, constant);
}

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

/// Whether a kernel's 32-bit index can hold what i32 or i64 arithmetic did.
static bool fitsIndex(const LinearExpr &expr) {
  return llvm::isInt<31>(expr.constant) &&
         llvm::all_of(expr.terms, [](auto term) {
           return term.first.getType().isIndex() &&
                  llvm::isInt<16>(term.second);
         });
}

static void collect(Value condition, bool negated,
                    function_ref<bool(Value)> isUsable, Constraints &result) {
  if (matchPattern(condition, m_Constant())) {
    if (matchPattern(condition, m_Zero()) != negated)
      result.inequalities.push_back(-1);
    return;
  }
  Operation *op = condition.getDefiningOp();
  if (isa_and_present<arith::XOrIOp>(op))
    for (unsigned side : {0, 1})
      if (matchPattern(op->getOperand(side), m_One()))
        return collect(op->getOperand(1 - side), !negated, isUsable, result);
  if (negated ? isa_and_present<arith::OrIOp>(op)
              : isa_and_present<arith::AndIOp>(op)) {
    for (Value operand : op->getOperands())
      collect(operand, negated, isUsable, result);
    return;
  }
  SmallVector<LinearExpr> found;
  if (auto compare = dyn_cast_if_present<arith::CmpIOp>(op))
    found = getInequalities(compare, negated);
  if (!found.empty() && fitsIndex(found.front()) &&
      llvm::all_of(llvm::make_first_range(found.front().terms), isUsable))
    result.inequalities.append(found);
  else
    result.exact = false;
}

Constraints Constraints::of(Value condition,
                            function_ref<bool(Value)> isUsable) {
  Constraints result;
  collect(condition, /*negated=*/false, isUsable, result);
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
  for (LinearExpr rest : inequalities) {
    int64_t weight = rest.terms.lookup(variable);
    rest.terms.erase(variable);
    if (weight > 0)
      begin = b.max(begin, floorDiv(rest * -1 + (weight - 1), weight));
    else if (weight < 0)
      end = b.min(end, floorDiv(rest - weight, -weight));
    else
      end = b.select(b.less(rest.materialize(b), 0), range.begin, end);
  }
  if (begin != range.begin)
    begin = b.min(begin, range.end);
  return {begin, end == range.end ? end : b.max(begin, end)};
}
