//===- MaskBounds.cpp -----------------------------------------------------===//
//
// Builds the scalar code that solves a `MaskFormula` for a tile of queries, and
// the remark that prints the formula. Each shape gives one range of keys:
//
// 1. `w * j + rest >= 0` is a lower bound on j if w > 0, and an upper bound if
//    w < 0. Without a key, it keeps or empties the whole range.
// 2. Each term of `rest` is evaluated at the tile's first or last row:
//    whichever makes `rest` largest for the keys that some row may see, and
//    smallest for the keys that every row sees.
// 3. If an assumption of the formula fails at run time, all keys are possible
//    and none is certain.
//
// For `j <= i && i - j < 1024`, on the rows from `first` to `last`:
//
//   possible = [first - 1023, last + 1)    certain = [last - 1023, first + 1)
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Runtime/Recipe.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
/// Solves shapes for one range of query rows. In a range of keys, a null
/// `begin` or `end` is the start or the end of the sequence.
class Solver {
public:
  Solver(IndexBuilder &b, ScoredOp step, IndexRange rows, Value keys)
      : b(b), mask(step.getMask()), loops(step.getDomain().numBatch),
        rows{rows.begin, b.sub(rows.end, 1)}, keys(keys) {}

  /// Builds a range that contains each key that is inside `shape` for some row.
  /// With `everyRow`, builds a range of keys that are inside it for all rows.
  IndexRange solve(ArrayRef<Inequality> shape, bool everyRow);

  /// Builds an i1 for whether the assumptions of `formula` hold in these rows.
  Value isApplicable(const MaskFormula &formula);

private:
  /// Clones the computation of `value` out of the mask, with the first or the
  /// last row as the query's position.
  Value evaluate(Value value, bool atLastRow);

  IndexBuilder &b;
  Region &mask;
  Loops loops;
  /// The first and the last row, and the mask's values at each.
  std::array<Value, 2> rows;
  std::array<IRMapping, 2> atRow;
  Value keys;
};
} // namespace

Value Solver::evaluate(Value value, bool atLastRow) {
  IRMapping &known = atRow[atLastRow];
  if (value.getParentRegion() != &mask || known.contains(value))
    return known.lookupOrDefault(value);
  Operation *op = value.getDefiningOp();
  if (isa<IndexOp>(op))
    return rows[atLastRow];
  for (Value operand : op->getOperands())
    known.map(operand, evaluate(operand, atLastRow));
  Operation *copy = b.clone(*op, known);
  // The clone runs even where the assumption of a positive divisor fails.
  avoidDivisionByZero(copy);
  return copy->getResult(0);
}

Value Solver::isApplicable(const MaskFormula &formula) {
  Value holds = b.boolean(true);
  for (Value scalar : formula.positives) {
    Value zero = arith::ConstantOp::create(b, b.getZeroAttr(scalar.getType()));
    holds = b.both(b.less(zero, scalar), holds);
  }
  // A monotonic value is small in all rows if it is in the first and the last.
  for (Value small : formula.smalls) {
    for (bool atLastRow : {false, true}) {
      Value value = evaluate(small, atLastRow);
      Value clamped = b.clamp(value, b.i64(INT32_MIN), b.i64(INT32_MAX));
      holds = b.both(b.equal(value, clamped), holds);
    }
  }
  for (const KeyQuotient &quotient : formula.quotients) {
    Value shift = quotient.shift.materialize(b);
    Value least = b.i64(quotient.floors ? -runtime::kMaxIndex : 0);
    Value clamped = b.clamp(shift, least, b.i64(runtime::kMaxIndex));
    holds = b.both(b.equal(shift, clamped), holds);
  }
  return holds;
}

/// Whether the arithmetic for `inequality` may not fit a kernel's index.
static bool needs64Bits(const Inequality &inequality) {
  return inequality.rest.isWide || std::abs(inequality.keyWeight) > 1 ||
         (inequality.key && !inequality.key.getDefiningOp<IndexOp>()) ||
         llvm::any_of(inequality.rest.terms, [](auto term) {
           return !term.first.getType().isIndex() || std::abs(term.second) > 1;
         });
}

/// Whether `x` is at most `y` for all values of their terms.
static bool isNeverAbove(const LinearExpr &x, const LinearExpr &y) {
  LinearExpr room = y - x;
  return room.terms.empty() && room.constant >= 0;
}

IndexRange Solver::solve(ArrayRef<Inequality> shape, bool everyRow) {
  IndexRange range;
  for (const Inequality &inequality : shape) {
    assert(!inequality.key == (inequality.keyWeight == 0) &&
           "the key is divided by its weight");
    bool isWide = needs64Bits(inequality);
    auto constant = [&](int64_t x) { return isWide ? b.i64(x) : b.index(x); };
    Value rest = constant(inequality.rest.constant);
    for (auto [term, trend] :
         llvm::zip(inequality.rest.terms, inequality.trends)) {
      Value value = evaluate(term.first, (trend * term.second > 0) != everyRow);
      value = b.mul(isWide ? widenTerm(b, value, term.second) : value,
                    constant(std::abs(term.second)));
      rest = term.second > 0 ? b.add(value, rest) : b.sub(rest, value);
    }
    if (!inequality.key) {
      range.end =
          b.select(b.less(rest, constant(0)), 0, range.end ? range.end : keys);
      continue;
    }

    // For w > 0, `bound` is the first key that satisfies the inequality:
    // ceil(-rest / w). For w < 0, it is the first that does not.
    int64_t weight = inequality.keyWeight;
    Value bound =
        b.createOrFold<arith::FloorDivSIOp>(rest, constant(std::abs(weight)));
    bound = weight > 0 ? b.sub(constant(0), bound) : b.add(bound, constant(1));
    // `(j + shift) / d` first reaches `bound` at `j = bound * d - shift`. Both
    // factors are capped, so that the product fits 64 bits.
    if (auto quotient = KeyQuotient::match(inequality.key, loops)) {
      auto cap = [&](Value x) {
        return b.clamp(x, b.i64(-INT32_MAX), b.i64(INT32_MAX));
      };
      Value times = cap(bound);
      bound = b.sub(b.mul(times, cap(widenTerm(b, quotient->divisor))),
                    quotient->shift.materialize(b));
    }
    // A bound that provably excludes no key leaves the range's end null.
    if (weight > 0 ? isNeverAbove(LinearExpr::of(bound), 0)
                   : isNeverAbove(LinearExpr::of(keys), LinearExpr::of(bound)))
      continue;
    bound = b.clampToIndex(bound, keys);
    if (weight > 0)
      range.begin = range.begin ? b.max(range.begin, bound) : bound;
    else
      range.end = range.end ? b.min(range.end, bound) : bound;
  }
  return range;
}

namespace {
/// Prints a formula for a remark: i and j are the positions, Sq and Sk the
/// lengths, and s0, s1 and so on any other invariants.
class FormulaPrinter {
public:
  FormulaPrinter(ScoredOp step, const Lengths &lengths)
      : mask(step.getMask()), loops(step.getDomain().numBatch),
        lengths(lengths) {}

  std::string print(const Union &shapes);

  /// The values that were printed as s0, s1 and so on.
  SetVector<Value> scalars;
  bool usesLengths = false;

private:
  std::string print(Value term);
  std::string print(const LinearExpr &expr);
  std::string print(const Inequality &inequality);

  Region &mask;
  Loops loops;
  Lengths lengths;
};
} // namespace

std::string FormulaPrinter::print(Value term) {
  if (term == lengths.queries || term == lengths.keys) {
    usesLengths = true;
    return term == lengths.keys ? "Sk" : "Sq";
  }
  if (term.getParentRegion() != &mask) {
    scalars.insert(term);
    return "s" + std::to_string(llvm::find(scalars, term) - scalars.begin());
  }
  Operation *op = term.getDefiningOp();
  if (auto index = dyn_cast<IndexOp>(op))
    return index.getLoop() == loops.key ? "j" : "i";
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    bool mayWrap = false;
    std::string text = print(LinearExpr::assumingNoWrap(operand, mayWrap));
    return StringRef(text).contains(' ') ? "(" + text + ")" : text;
  });
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return llvm::join(operands, " ceildiv ");
  return llvm::join(operands, isa<arith::MulIOp>(op) ? " * " : " / ");
}

std::string FormulaPrinter::print(const LinearExpr &expr) {
  std::string text;
  auto append = [&](int64_t weight, const std::string &name) {
    text +=
        weight < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
    text += name;
  };
  for (auto [term, weight] : expr.terms)
    append(weight,
           print(term) + (std::abs(weight) == 1
                              ? ""
                              : " * " + std::to_string(std::abs(weight))));
  if (expr.constant != 0 || text.empty())
    append(expr.constant, std::to_string(std::abs(expr.constant)));
  return text;
}

std::string FormulaPrinter::print(const Inequality &inequality) {
  LinearExpr key;
  if (inequality.key)
    key.terms[inequality.key] = std::abs(inequality.keyWeight);
  std::string left = print(key);
  return inequality.keyWeight > 0 ? left + " >= " + print(inequality.rest * -1)
                                  : left + " <= " + print(inequality.rest);
}

std::string FormulaPrinter::print(const Union &shapes) {
  auto printShape = [&](ArrayRef<Inequality> shape) {
    return llvm::join(llvm::map_to_vector(
                          shape, [&](const Inequality &x) { return print(x); }),
                      " and ");
  };
  return shapes.empty()
             ? "never"
             : llvm::join(llvm::map_to_vector(shapes, printShape), ", or ");
}

void attn::reportMask(ScoredOp step, const MaskFormula &formula,
                      const Lengths &lengths) {
  FormulaPrinter printer(step, lengths);
  InFlightDiagnostic remark = emitKernelRemark(step);
  remark << "mask: ";
  if (formula.possible.size() == 1 && formula.possible[0].empty())
    remark << "every key tile is visited, as no bound on the keys follows from "
              "the positions";
  else
    remark << "query i visits only tiles with a key j where "
           << printer.print(formula.possible);
  if (formula.isExact)
    remark << "; tiles wholly inside run no mask code";
  else if (formula.certain.empty())
    remark
        << "; all of them run the mask, unless a list of blocks says otherwise";
  else
    remark << "; all of them run the mask, except where "
           << printer.print(formula.certain);
  if (printer.usesLengths)
    remark << "; Sq and Sk are the numbers of queries and keys";
  if (formula.exceedsBudget)
    remark << "; a part of it is too large to solve, and runs for each element";
  // An i32 that may wrap around is a cause that the user can remove.
  for (Operation &op : step.getMask().getOps())
    if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) &&
        op.getResult(0).getType().isInteger(32) &&
        !LinearExpr::isPlainArithmetic(&op))
      remark.attachNote(op.getLoc())
          << "this may wrap around; mark it overflow<nsw> if not";
  for (auto [number, scalar] : llvm::enumerate(printer.scalars))
    remark.attachNote(scalar.getLoc())
        << "s" << number
        << (scalar.getLoc() != step.getLoc()
                ? " is this"
                : " is a value that the mask computes once for all keys");
}

VisibleKeys attn::solveMask(IndexBuilder &b, ScoredOp step,
                            const MaskFormula &formula, IndexRange rows,
                            Value keys) {
  Solver solver(b, step, rows, keys);
  Value isValid = solver.isApplicable(formula);
  VisibleKeys visible;
  for (ArrayRef<Inequality> shape : formula.possible) {
    auto [begin, end] = solver.solve(shape, /*everyRow=*/false);
    visible.possible.push_back({begin ? b.select(isValid, begin, 0) : begin,
                                end ? b.select(isValid, end, keys) : end});
  }
  for (ArrayRef<Inequality> shape : formula.certain) {
    auto [begin, end] = solver.solve(shape, /*everyRow=*/true);
    if (!matchPattern(isValid, m_One()))
      end = b.select(isValid, end ? end : keys, 0);
    visible.certain.push_back({begin, end});
  }
  return visible;
}

static bool hasSlope(const Inequality &inequality, int64_t sign) {
  return llvm::any_of(llvm::zip(inequality.rest.terms, inequality.trends),
                      [&](auto pair) {
                        auto [term, trend] = pair;
                        return sign * trend * term.second > 0;
                      });
}

bool Inequality::tightens() const { return hasSlope(*this, -1); }
bool Inequality::loosens() const { return hasSlope(*this, 1); }

/// Whether the bound that `inequality` sets only rises, or only falls, from one
/// row to the next.
static bool isMonotonic(const Inequality &inequality) {
  return !inequality.tightens() || !inequality.loosens();
}

/// A monotonic bound lets a given tile in for a prefix or a suffix of the rows,
/// so several do for an interval. To keep it so, the formula's assumptions are
/// checked for all rows at once, and an empty range is rounded like any other.
bool attn::isUnbroken(const MaskFormula &formula) {
  return formula.possible.size() == 1 &&
         llvm::all_of(formula.possible.front(), isMonotonic);
}

IndexRange attn::findUnbrokenTiles(IndexBuilder &b, ScoredOp step,
                                   const MaskFormula &formula, IndexRange rows,
                                   const Lengths &lengths, int64_t tileKeys) {
  SmallVector<Inequality> shape;
  if (formula.possible.size() == 1)
    shape = llvm::filter_to_vector(formula.possible.front(), isMonotonic);
  Value isValid = Solver(b, step, {b.index(0), lengths.queries}, lengths.keys)
                      .isApplicable(formula);
  auto [begin, end] =
      Solver(b, step, rows, lengths.keys).solve(shape, /*everyRow=*/false);
  begin = begin ? b.select(isValid, begin, 0) : b.index(0);
  end = end ? b.select(isValid, end, lengths.keys) : lengths.keys;
  return {b.div(begin, tileKeys), b.ceilDiv(end, tileKeys)};
}
