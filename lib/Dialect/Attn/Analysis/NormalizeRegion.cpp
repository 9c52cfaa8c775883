//===- NormalizeRegion.cpp ------------------------------------------------===//
//
// The rewrites of NormalizeRegion.h, and the proof of sign that they need. They
// run in one forward pass, so each op sees its operands already normalized.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/NormalizeRegion.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static bool isPosition(Value value) {
  return isa_and_present<IndexOp, LengthOp, tensor::DimOp>(
      value.getDefiningOp());
}

/// Each quotient that is visited costs one unit of `budget`. Sums of quotients
/// of sums would otherwise take exponential time.
static bool isNonNegative(Value value, int &budget) {
  LinearExpr expr = LinearExpr::of(value);
  auto isNonNegativeTerm = [&](Value term) {
    if (auto quotient = term.getDefiningOp<arith::DivUIOp>()) {
      --budget;
      return budget >= 0 && isNonNegative(quotient.getLhs(), budget);
    }
    // The least integer is its own `abs`, but no index is that small.
    return isPosition(term) ||
           (term.getDefiningOp<math::AbsIOp>() && term.getType().isIndex());
  };
  return expr.constant >= 0 && llvm::all_of(expr.terms, [&](auto term) {
           return term.second > 0 && isNonNegativeTerm(term.first);
         });
}

bool attn::isNonNegative(Value value) {
  int budget = 16;
  return ::isNonNegative(value, budget);
}

static void makeSigned(arith::CmpIOp compare) {
  using Predicate = arith::CmpIPredicate;
  static constexpr std::pair<Predicate, Predicate> twins[] = {
      {Predicate::ult, Predicate::slt},
      {Predicate::ule, Predicate::sle},
      {Predicate::ugt, Predicate::sgt},
      {Predicate::uge, Predicate::sge}};
  for (auto [from, to] : twins)
    if (compare.getPredicate() == from &&
        llvm::all_of(compare.getOperands(), attn::isNonNegative))
      compare.setPredicate(to);
}

/// Builds the replacement for `op` under rule 2 or 3, or returns null.
static Value buildNormalForm(Operation *op) {
  if (op->getNumOperands() == 0 || !isWideInteger(op->getOperand(0).getType()))
    return {};
  IndexBuilder b(op);
  Value x = op->getOperand(0), y = op->getOperands().back();
  if (uint64_t bits = getConstantIntValue(y).value_or(-1);
      isa<arith::ShRUIOp, arith::ShRSIOp>(op) && bits < 30 && isNonNegative(x))
    return b.div(x, arith::ConstantOp::create(
                        b, b.getIntegerAttr(x.getType(), 1 << bits))
                        .getResult());

  // `x - x % y`, the start of x's chunk, is monotonic in x. That cannot be seen
  // term by term in the difference, but can in `x / y * y`.
  Operation *rem = y.getDefiningOp();
  if (!isa<arith::SubIOp>(op) ||
      !isa_and_present<arith::RemUIOp, arith::RemSIOp>(rem) ||
      rem->getOperand(0) != x ||
      (isa<arith::RemUIOp>(rem) && !isNonNegative(x)))
    return {};
  y = rem->getOperand(1);
  Value quotient =
      isa<arith::RemUIOp>(rem) ? b.div(x, y) : arith::DivSIOp::create(b, x, y);
  return b.createOrFold<arith::MulIOp>(quotient, y,
                                       arith::IntegerOverflowFlags::nsw);
}

void attn::normalizeRegion(Region &region) {
  for (Operation &op : llvm::make_early_inc_range(region.getOps())) {
    if (Value better = buildNormalForm(&op)) {
      op.getResult(0).replaceAllUsesWith(better);
      op.erase();
    } else if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
      makeSigned(compare);
    }
  }
}
