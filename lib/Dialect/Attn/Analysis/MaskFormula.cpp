//===- MaskFormula.cpp ----------------------------------------------------===//
//
// Reads a mask top-down, and pushes negations to the comparisons, since the
// complement of a union of shapes would be exponentially larger. Each condition
// is read once per polarity, and each comparison within a budget, so the time
// is linear in the mask. A condition that exceeds a budget is unknown.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"

#include "fa3/Dialect/Attn/Analysis/NormalizeRegion.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Runtime/Recipe.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/SaveAndRestore.h"

#define DEBUG_TYPE "fa3-mask-formula"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Predicate = arith::CmpIPredicate;

/// The most shapes in a union. Each costs scalar code in every work item.
static constexpr size_t kMaxShapes = 8;

/// The budget of one comparison. Each `min`, `max` or `abs` in the comparison
/// doubles its steps.
static constexpr unsigned kMaxSteps = 128;

/// The deepest nesting of conditions, which bounds the reader's recursion.
static constexpr unsigned kMaxDepth = 256;

std::optional<KeyQuotient> KeyQuotient::match(Value value, const Loops &loops) {
  // A quotient by an i64 divisor is cast to an index where it is known to fit.
  if (auto narrow = value.getDefiningOp<arith::IndexCastOp>();
      narrow && value.getType().isIndex())
    value = narrow.getIn();
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp>(
          op) ||
      op->getOperand(1).getParentRegion() == op->getParentRegion())
    return std::nullopt;
  bool mayWrap = false;
  LinearExpr shift = LinearExpr::assumingNoWrap(op->getOperand(0), mayWrap);
  auto inside = llvm::filter_to_vector(shift.terms, [&](auto term) {
    return term.first.getParentRegion() == op->getParentRegion();
  });
  if (inside.size() != 1 || inside.front().second != 1)
    return std::nullopt;
  auto index = inside.front().first.getDefiningOp<IndexOp>();
  if (!index || index.getLoop() != loops.key)
    return std::nullopt;
  shift.terms.erase(index);
  shift.isWide = true;
  return KeyQuotient{shift, op->getOperand(1), isa<arith::FloorDivSIOp>(op)};
}

namespace {
/// Brackets a condition: `certain` implies it, and it implies `possible`.
struct Bounds {
  static Bounds constant(bool holds) {
    Union shapes(holds ? 1 : 0);
    return {shapes, shapes};
  }

  Union possible, certain;
};

class Reader {
public:
  Reader(ScoredOp step, MaskFormula &formula)
      : mask(step.getMask()), loops(step.getDomain().numBatch),
        formula(formula) {}

  /// Returns the bounds of `condition`, or of its negation if `negated`.
  Bounds read(Value condition, bool negated);

private:
  Bounds readLogic(Operation *op, bool negated);
  Bounds readComparison(arith::CmpIOp compare, bool negated);
  /// Reads the condition `expr >= 0`.
  Bounds readInequality(LinearExpr expr, bool negated);
  Bounds readExtremum(LinearExpr expr, Value term);
  /// Returns the bounds of `x && y`, or of `x || y`.
  Bounds join(bool isConjunction, Bounds x, const Bounds &y);
  /// Returns the bounds that hold for any condition, and records the loss.
  Bounds unknown();

  /// Returns `value` as a linear expression, and records the assumptions under
  /// which it does not wrap around. Fails if those cannot be checked.
  std::optional<LinearExpr> expand(Value value);
  /// Assumes that the i64 terms of `expr` fit 32 bits. Returns false if a term
  /// cannot be checked once for a whole work item.
  bool requireSmall(const LinearExpr &expr);
  /// Counts a step, and returns whether the comparison's budget allows it.
  bool takeStep();

  /// Returns 1 if `value` never falls as the query's position rises, -1 if it
  /// never rises, and 0 if it is invariant in the work item. Returns nothing if
  /// none of those is known.
  std::optional<int> getTrend(Value value);
  /// Returns the trend of a linear expression whose terms all agree on it.
  std::optional<int> getTrendOfSum(Value value);
  bool isOutside(Value value) const { return value.getParentRegion() != &mask; }

  Region &mask;
  Loops loops;
  MaskFormula &formula;
  /// The bounds of each condition and polarity that has been read.
  DenseMap<std::pair<Value, int>, Bounds> known;
  unsigned steps = 0, depth = 0;
};
} // namespace

Bounds Reader::unknown() {
  formula.isExact = false;
  return {Union(1), Union()};
}

bool Reader::takeStep() {
  formula.exceedsBudget |= ++steps > kMaxSteps;
  return steps <= kMaxSteps;
}

bool Reader::requireSmall(const LinearExpr &expr) {
  for (Value term : llvm::make_first_range(expr.terms)) {
    // A quotient of the key's position is small, given `formula.quotients`.
    if (!term.getType().isInteger(64) || KeyQuotient::match(term, loops))
      continue;
    if (!getTrend(term))
      return false;
    formula.smalls.insert(term);
  }
  return true;
}

std::optional<LinearExpr> Reader::expand(Value value) {
  bool mayWrap = false;
  LinearExpr expr = LinearExpr::assumingNoWrap(value, mayWrap);
  // `LinearExpr` leaves a sum as one term only if it exceeds a budget.
  for (Value term : llvm::make_first_range(expr.terms))
    formula.exceedsBudget |=
        !isOutside(term) &&
        LinearExpr::isPlainArithmetic(term.getDefiningOp()) &&
        !term.getDefiningOp<arith::MulIOp>();
  if (mayWrap && !requireSmall(expr))
    return std::nullopt;
  return expr;
}

static Union intersect(const Union &x, const Union &y) {
  Union shapes;
  for (const auto &first : x)
    for (const auto &second : y)
      shapes.emplace_back(first).append(second);
  return shapes;
}

/// An empty shape is always true, and absorbs all other shapes.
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
  if (!isTooLarge(x.possible) && !isTooLarge(x.certain))
    return x;
  formula.exceedsBudget = true;
  return unknown();
}

std::optional<int> Reader::getTrendOfSum(Value value) {
  std::optional<LinearExpr> expr = expand(value);
  if (!expr)
    return std::nullopt;
  int trend = 0;
  for (auto [term, weight] : expr->terms) {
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
  if (op->getNumOperands() == 0 ||
      !isWideInteger(op->getOperand(0).getType()) || !takeStep())
    return std::nullopt;
  Value x = op->getOperand(0), y = op->getOperands().back();
  if (isa<arith::IndexCastOp>(op))
    return getTrendOfSum(x);
  if (isa<arith::MulIOp>(op) && isOutside(x))
    std::swap(x, y);
  // Multiplying or dividing by an invariant keeps the trend, on the assumptions
  // that the invariant is positive and that the product does not wrap around.
  bool mayWrap = isa<arith::MulIOp>(op) && !LinearExpr::isPlainArithmetic(op);
  bool keepsTrend =
      isa<arith::DivSIOp, arith::FloorDivSIOp, arith::CeilDivSIOp>(op) ||
      (isa<arith::DivUIOp, arith::CeilDivUIOp>(op) && isNonNegative(x)) ||
      (isa<arith::MulIOp>(op) && (!mayWrap || x.getType().isInteger(64)));
  if (!keepsTrend || !isOutside(y))
    return std::nullopt;
  std::optional<int> trend = getTrendOfSum(x);
  if (!trend)
    return std::nullopt;
  formula.positives.insert(y);
  if (mayWrap)
    formula.smalls.insert_range(std::array{x, y});
  return trend;
}

/// Whether `expr` is made of positions, too few to reach the least i32.
static bool isNeverLeast(const LinearExpr &expr) {
  int64_t least = expr.constant;
  for (auto [term, weight] : expr.terms) {
    if (!term.getDefiningOp<IndexOp>() || weight < -2)
      return false;
    least += std::min<int64_t>(weight, 0) * runtime::kMaxIndex;
  }
  return least > INT32_MIN;
}

/// Reads `expr >= 0` as two inequalities without `term`, which is a `min`, a
/// `max` or an `abs`. With a positive weight w:
///
///   r + w * max(x, y) >= 0   <=>   r + w * x >= 0 || r + w * y >= 0
///
/// A `min` or a negative weight turns the `||` into `&&`, and both turn it
/// back. `abs(x)` is `max(x, -x)`.
Bounds Reader::readExtremum(LinearExpr expr, Value term) {
  Operation *op = term.getDefiningOp();
  int64_t weight = expr.terms.lookup(term);
  expr.terms.erase(term);
  // Only the selected operand is known to keep the sum within 32 bits.
  expr.isWide = true;
  std::optional<LinearExpr> x = expand(op->getOperand(0)),
                            y = expand(op->getOperands().back());
  if (!x || !y)
    return unknown();
  if (isa<math::AbsIOp>(op)) {
    // The least integer of a type is its own absolute value.
    Type type = term.getType();
    if (!type.isIndex() && !isNeverLeast(*x) &&
        !(type.isInteger(64) && requireSmall(*x)))
      return unknown();
    y = *x * -1;
  }
  Bounds first = readInequality(expr + *x * weight, false);
  return join(isa<arith::MinSIOp>(op) == (weight > 0), first,
              readInequality(expr + *y * weight, false));
}

Bounds Reader::readInequality(LinearExpr expr, bool negated) {
  if (!takeStep() || !expr.isSmall())
    return unknown();
  // Over the integers, `!(x >= 0)` is `-x - 1 >= 0`.
  if (negated)
    expr = expr * -1 - 1;
  for (Value term : llvm::make_first_range(expr.terms))
    if (!isOutside(term) &&
        isa<arith::MaxSIOp, arith::MinSIOp, math::AbsIOp>(term.getDefiningOp()))
      return readExtremum(expr, term);

  Inequality inequality{{}, 0, expr.constant, {}};
  inequality.rest.isWide = expr.isWide;
  for (auto [term, weight] : expr.terms) {
    auto index = term.getDefiningOp<IndexOp>();
    std::optional<KeyQuotient> quotient = KeyQuotient::match(term, loops);
    if (quotient || (index && index.getLoop() == loops.key)) {
      // Only one term may involve the key, but several `attn.index` ops may all
      // stand for j.
      if (inequality.key && !(index && inequality.key.getDefiningOp<IndexOp>()))
        return unknown();
      if (quotient) {
        if (!requireSmall(quotient->shift))
          return unknown();
        formula.positives.insert(quotient->divisor);
        formula.quotients.push_back(*quotient);
      }
      inequality.key = term;
      inequality.keyWeight += weight;
    } else if (std::optional<int> trend = getTrend(term)) {
      inequality.rest.terms[term] = weight;
      inequality.trends.push_back(*trend);
    } else {
      return unknown();
    }
  }
  // A single i64 term can saturate and keep the sum's sign. Two could cancel.
  if (inequality.rest.countI64Terms() > 1 && !requireSmall(inequality.rest))
    return unknown();
  if (inequality.keyWeight == 0)
    inequality.key = nullptr;
  assert(inequality.trends.size() == inequality.rest.terms.size() &&
         "each term needs a trend");
  Union shapes = {{inequality}};
  return {shapes, shapes};
}

Bounds Reader::readComparison(arith::CmpIOp compare, bool negated) {
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  if (!isWideInteger(lhs.getType()))
    return unknown();
  std::optional<LinearExpr> left = expand(lhs), right = expand(rhs);
  if (!left || !right)
    return unknown();
  LinearExpr excess = *left - *right;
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
    // For a positive n, the unsigned `x < n` is `x >= 0 && x < n`.
    if (!isOutside(rhs))
      return unknown();
    formula.positives.insert(rhs);
    negated ^= predicate == Predicate::uge || predicate == Predicate::ugt;
    return both(*left, excess * -1 - (predicate == Predicate::ult ||
                                      predicate == Predicate::uge));
  }
}

Bounds Reader::readLogic(Operation *op, bool negated) {
  // `flag ? a : b` is `(flag && a) || (!flag && b)`.
  auto choose = [&](Value flag, const Bounds &ifSet, const Bounds &ifClear) {
    Bounds first = join(true, read(flag, false), ifSet);
    return join(false, first, join(true, read(flag, true), ifClear));
  };
  auto readOperand = [&](unsigned i, bool flipped = false) {
    return read(op->getOperand(i), negated != flipped);
  };
  if (isa<arith::AndIOp, arith::OrIOp>(op)) {
    Bounds first = readOperand(0);
    return join(isa<arith::AndIOp>(op) != negated, first, readOperand(1));
  }
  if (isa<arith::XOrIOp>(op)) {
    // `x ^ y` is `y ? !x : x`. For a plain negation x itself is not read, as it
    // could add assumptions or be unknown to no purpose.
    Bounds flipped = readOperand(0, /*flipped=*/true);
    return choose(op->getOperand(1), flipped,
                  matchPattern(op->getOperand(1), m_One()) ? flipped
                                                           : readOperand(0));
  }
  if (isa<arith::SelectOp>(op)) {
    Bounds ifSet = readOperand(1);
    return choose(op->getOperand(0), ifSet, readOperand(2));
  }
  return unknown();
}

Bounds Reader::read(Value condition, bool negated) {
  if (matchPattern(condition, m_Constant()))
    return Bounds::constant(matchPattern(condition, m_Zero()) == negated);
  steps = 0;
  if (isOutside(condition)) {
    // An invariant flag becomes the inequality `flag - 1 >= 0`.
    LinearExpr flag = -1;
    flag.terms[condition] = 1;
    return readInequality(flag, negated);
  }
  if (auto found = known.find({condition, negated}); found != known.end())
    return found->second;
  if (depth == kMaxDepth) {
    formula.exceedsBudget = true;
    return unknown();
  }

  llvm::SaveAndRestore deeper(depth, depth + 1);
  Operation *op = condition.getDefiningOp();
  auto compare = dyn_cast<arith::CmpIOp>(op);
  Bounds bounds =
      compare ? readComparison(compare, negated) : readLogic(op, negated);
  return known[{condition, negated}] = bounds;
}

MaskFormula::MaskFormula(ScoredOp step) {
  Value keep = getYielded(step.getMask());
  Bounds bounds = keep ? Reader(step, *this).read(keep, /*negated=*/false)
                       : Bounds::constant(true);
  possible = bounds.possible;
  certain = bounds.certain;
  LDBG() << possible.size() << " possible and " << certain.size()
         << " certain shapes, " << (isExact ? "exact" : "inexact") << ", under "
         << positives.size() + smalls.size() + quotients.size()
         << " assumptions";
}

bool attn::testMask(ScoredOp op, bool isExchanged,
                    function_ref<bool(const MaskFormula &)> test) {
  // The analysis hoists ops out of the mask, so it works on a copy in a branch.
  IndexBuilder b(op);
  Value never = b.boolean(false);
  auto scratch = scf::IfOp::create(b, never);
  b.setInsertionPointToStart(scratch.thenBlock());
  auto copy = cast<ScoredOp>(b.clone(*op));
  Domain domain = op.getDomain();
  b.setInsertionPoint(copy);
  for (unsigned loop : {domain.query, domain.key})
    bindLength(copy, loop, [&] {
      return getValueOrCreateConstantIndexOp(
          b, b.getLoc(), domain.getSize(b, b.getLoc(), loop));
    });
  copy.walk([&](IndexOp index) {
    if (isExchanged && index.getLoop() >= domain.query)
      index.setLoop(domain.query + domain.key - index.getLoop());
  });
  // A work item has one position in each batch loop.
  copy.walk([&](IndexOp index) {
    if (index.getLoop() < domain.numBatch)
      index->moveBefore(copy);
  });
  normalizeRegion(copy.getMask());
  hoistInvariants(copy);
  bool holds = test(MaskFormula(copy));
  scratch.erase();
  never.getDefiningOp()->erase();
  return holds;
}

bool attn::hasOneEdgeAtMost(ScoredOp step) {
  Value keep = getYielded(step.getMask());
  if (!keep)
    return true;
  Constraints edges = Constraints::of(keep, [&](Value term) {
    return isa_and_present<IndexOp, LengthOp>(term.getDefiningOp()) ||
           term.getParentRegion() != &step.getMask();
  });
  return edges.exact && edges.inequalities.size() <= 1;
}
