//===- MaskFormula.cpp ----------------------------------------------------===//
//
// Implements the reading of a mask as a formula.
//
//===----------------------------------------------------------------------===//

#include "MaskFormula.h"

#include "NormalizeRegion.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Predicate = arith::CmpIPredicate;

/// Each shape costs scalar work for every work item.
static constexpr size_t kMaxShapes = 8;

std::optional<KeyQuotient> KeyQuotient::match(Value value, const Loops &loops) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp>(
          op) ||
      op->getOperand(1).getParentRegion() == op->getParentRegion())
    return std::nullopt;
  LinearExpr dividend = LinearExpr::of(op->getOperand(0));
  if (dividend.terms.size() != 1 || dividend.constant < 0 ||
      dividend.terms.front().second != 1)
    return std::nullopt;
  auto index = dividend.terms.front().first.getDefiningOp<IndexOp>();
  if (!index || index.getLoop() != loops.key)
    return std::nullopt;
  return KeyQuotient{dividend.constant, op->getOperand(1)};
}

namespace {
/// Bounds a condition from both sides.
struct Bounds {
  static Bounds constant(bool holds) {
    Union shapes(holds ? 1 : 0);
    return {shapes, shapes};
  }

  Union possible, certain;
};

class Reader {
public:
  Reader(OnlineStepOp step, MaskFormula &formula)
      : mask(step.getMask()), loops(step.getDomain().numBatch),
        formula(formula) {}

  /// Reads `condition`, or if `negated` its opposite.
  Bounds read(Value condition, bool negated);

private:
  Bounds readComparison(arith::CmpIOp compare, bool negated);
  /// Reads the condition that `expr` is not negative.
  Bounds readInequality(LinearExpr expr, bool negated);
  Bounds join(bool isConjunction, Bounds x, const Bounds &y);
  Bounds unknown();

  /// Returns 1 if `value` rises with the query, -1 if it falls and 0 if it is
  /// the same for the whole work item.
  std::optional<int> getTrend(Value value);
  std::optional<int> getTrend(const LinearExpr &expr);
  bool isOutside(Value value) const { return value.getParentRegion() != &mask; }

  Region &mask;
  Loops loops;
  MaskFormula &formula;
  DenseMap<std::pair<Value, int>, Bounds> known;
};
} // namespace

Bounds Reader::unknown() {
  formula.isExact = false;
  return {Union(1), Union()};
}

static Union intersect(const Union &x, const Union &y) {
  Union shapes;
  for (const auto &first : x)
    for (const auto &second : y)
      shapes.emplace_back(first).append(second);
  return shapes;
}

static Union unite(Union x, const Union &y) {
  x.append(y);
  return llvm::any_of(x, [](const auto &shape) { return shape.empty(); })
             ? Union(1)
             : x;
}

Bounds Reader::join(bool isConjunction, Bounds x, const Bounds &y) {
  x = isConjunction
          ? Bounds{intersect(x.possible, y.possible),
                   intersect(x.certain, y.certain)}
          : Bounds{unite(x.possible, y.possible), unite(x.certain, y.certain)};
  auto isTooLarge = [](const Union &shapes) {
    return shapes.size() > kMaxShapes ||
           llvm::any_of(shapes, [](const auto &shape) {
             return shape.size() > kMaxShapes * kMaxShapes;
           });
  };
  return isTooLarge(x.possible) || isTooLarge(x.certain) ? unknown() : x;
}

std::optional<int> Reader::getTrend(const LinearExpr &expr) {
  int trend = 0;
  for (auto [term, weight] : expr.terms) {
    std::optional<int> own = getTrend(term);
    if (!own || *own * weight * trend < 0)
      return std::nullopt;
    if (*own != 0)
      trend = weight > 0 ? *own : -*own;
  }
  return trend;
}

std::optional<int> Reader::getTrend(Value value) {
  if (isOutside(value))
    return 0;
  Operation *op = value.getDefiningOp();
  if (auto index = dyn_cast<IndexOp>(op))
    return index.getLoop() == loops.query ? std::optional(1) : std::nullopt;
  if (op->getNumOperands() == 0 || !isWideInteger(op->getOperand(0).getType()))
    return std::nullopt;
  Value x = op->getOperand(0), y = op->getOperands().back();
  if (isa<arith::IndexCastOp>(op))
    return getTrend(LinearExpr::of(x));
  if (isa<arith::MulIOp>(op) && isOutside(x))
    std::swap(x, y);
  bool keepsTrend =
      isa<arith::DivSIOp, arith::FloorDivSIOp, arith::CeilDivSIOp>(op) ||
      (isa<arith::DivUIOp, arith::CeilDivUIOp>(op) && isNonNegative(x)) ||
      (isa<arith::MulIOp>(op) && LinearExpr::isPlainArithmetic(op));
  if (!keepsTrend || !isOutside(y))
    return std::nullopt;
  std::optional<int> trend = getTrend(LinearExpr::of(x));
  if (trend)
    formula.positives.insert(y);
  return trend;
}

Bounds Reader::readInequality(LinearExpr expr, bool negated) {
  if (negated)
    expr = expr * -1 - 1;
  Inequality inequality{{}, 0, expr.constant, {}};
  for (auto [term, weight] : expr.terms) {
    // A multiple of the larger of two is the larger of their multiples.
    Operation *op = term.getDefiningOp();
    if (!isOutside(term) &&
        isa<arith::MaxSIOp, arith::MinSIOp, math::AbsIOp>(op)) {
      expr.terms.erase(term);
      LinearExpr x = LinearExpr::of(op->getOperand(0));
      LinearExpr y =
          isa<math::AbsIOp>(op) ? x * -1 : LinearExpr::of(op->getOperand(1));
      Bounds first = readInequality(expr + x * weight, false);
      return join(isa<arith::MinSIOp>(op) == (weight > 0), first,
                  readInequality(expr + y * weight, false));
    }
  }
  for (auto [term, weight] : expr.terms) {
    auto index = term.getDefiningOp<IndexOp>();
    std::optional<KeyQuotient> quotient = KeyQuotient::match(term, loops);
    if (quotient || (index && index.getLoop() == loops.key)) {
      // Two ops may name the key's position.
      if (inequality.key && !(index && inequality.key.getDefiningOp<IndexOp>()))
        return unknown();
      if (quotient)
        formula.positives.insert(quotient->divisor);
      inequality.key = term;
      inequality.keyWeight += weight;
    } else if (std::optional<int> trend = getTrend(term)) {
      inequality.rest.terms[term] = weight;
      inequality.trends.push_back(*trend);
    } else {
      return unknown();
    }
  }
  if (inequality.keyWeight == 0)
    inequality.key = nullptr;
  Union shapes = {{inequality}};
  return {shapes, shapes};
}

Bounds Reader::readComparison(arith::CmpIOp compare, bool negated) {
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  if (!isWideInteger(lhs.getType()))
    return unknown();
  LinearExpr excess = LinearExpr::of(lhs) - LinearExpr::of(rhs);
  auto both = [&](const LinearExpr &x, const LinearExpr &y) {
    Bounds first = readInequality(x, negated);
    return join(!negated, first, readInequality(y, negated));
  };
  Predicate predicate = compare.getPredicate();
  switch (predicate) {
  case Predicate::sge:
  case Predicate::slt:
    return readInequality(excess, negated != (predicate == Predicate::slt));
  case Predicate::sle:
  case Predicate::sgt:
    return readInequality(excess * -1,
                          negated != (predicate == Predicate::sgt));
  case Predicate::eq:
  case Predicate::ne:
    negated ^= predicate == Predicate::ne;
    return both(excess, excess * -1);
  default:
    // Against a positive bound, an unsigned comparison tests for a range.
    if (!isOutside(rhs))
      return unknown();
    formula.positives.insert(rhs);
    negated ^= predicate == Predicate::uge || predicate == Predicate::ugt;
    return both(LinearExpr::of(lhs),
                excess * -1 - (predicate == Predicate::ult ||
                               predicate == Predicate::uge));
  }
}

Bounds Reader::read(Value condition, bool negated) {
  if (matchPattern(condition, m_Constant()))
    return Bounds::constant(matchPattern(condition, m_Zero()) == negated);
  if (isOutside(condition)) {
    LinearExpr flag = -1;
    flag.terms[condition] = 1;
    return readInequality(flag, negated);
  }
  if (auto found = known.find({condition, negated}); found != known.end())
    return found->second;

  Operation *op = condition.getDefiningOp();
  auto choose = [&](Value flag, const Bounds &ifSet, const Bounds &ifClear) {
    Bounds first = join(true, read(flag, false), ifSet);
    return join(false, first, join(true, read(flag, true), ifClear));
  };
  auto readOperand = [&](unsigned i, bool flipped = false) {
    return read(op->getOperand(i), negated != flipped);
  };
  Bounds bounds;
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    bounds = readComparison(compare, negated);
  } else if (isa<arith::AndIOp, arith::OrIOp>(op)) {
    bounds = readOperand(0);
    bounds = join(isa<arith::AndIOp>(op) != negated, bounds, readOperand(1));
  } else if (isa<arith::XOrIOp>(op)) {
    bounds = readOperand(0, /*flipped=*/true);
    bounds = choose(op->getOperand(1), bounds,
                    matchPattern(op->getOperand(1), m_One()) ? bounds
                                                             : readOperand(0));
  } else if (isa<arith::SelectOp>(op)) {
    bounds = readOperand(1);
    bounds = choose(op->getOperand(0), bounds, readOperand(2));
  } else {
    bounds = unknown();
  }
  return known[{condition, negated}] = bounds;
}

MaskFormula::MaskFormula(OnlineStepOp step) {
  Value keep = getYielded(step.getMask());
  Bounds bounds = keep ? Reader(step, *this).read(keep, /*negated=*/false)
                       : Bounds::constant(true);
  possible = bounds.possible;
  certain = bounds.certain;
}

bool attn::hasOneEdgeAtMost(OnlineStepOp step) {
  Value keep = getYielded(step.getMask());
  if (!keep)
    return true;
  Constraints edges = Constraints::of(keep, [&](Value term) {
    return isa_and_present<IndexOp, LengthOp>(term.getDefiningOp()) ||
           term.getParentRegion() != &step.getMask();
  });
  return edges.exact && edges.inequalities.size() <= 1;
}
