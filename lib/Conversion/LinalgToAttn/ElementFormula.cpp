//===- ElementFormula.cpp -------------------------------------------------===//
//
// Keeps formulas canonical as they are built. A new op is:
//
// 1. folded with upstream's folder;
// 2. replaced by an equivalent op, if the block already has one;
// 3. distributed over a choice between constants. So `(1 - float(m)) * -10000`
//    becomes `select(m, -0.0, -10000)`, in which ScoreSplit can find a mask.
//
//===----------------------------------------------------------------------===//

#include "ElementFormula.h"

#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

/// Adds `value` and its subformulas to `found` in post-order, without
/// descending into a formula that `isOpaque`.
static void collect(Value value, SetVector<Value> &found,
                    function_ref<bool(Value)> isOpaque = nullptr) {
  if (found.contains(value))
    return;
  if (!isOpaque || !isOpaque(value))
    for (Value operand : value.getDefiningOp()->getOperands())
      collect(operand, found, isOpaque);
  found.insert(value);
}

SetVector<Value> attn::getParts(Value value) {
  SetVector<Value> found;
  collect(value, found);
  return found;
}

bool attn::roundsCoarsely(Operation *op) {
  auto narrow = dyn_cast<arith::TruncFOp>(op);
  return (narrow && narrow.getRoundingmode()) ||
         llvm::any_of(op->getResultTypes(), [](Type type) {
           return isNarrowFloat(getElementTypeOrSelf(type));
         });
}

Value attn::withoutCasts(Value value) {
  while (isa<arith::ExtFOp, arith::TruncFOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

std::optional<APFloat> attn::getFloat(Value value) {
  FloatAttr constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return std::nullopt;
  return constant.getValue();
}

bool attn::isZero(Value value) { return matchPattern(value, m_AnyZeroFloat()); }

bool attn::isEmptyState(Value value) {
  auto product = value.getDefiningOp<arith::MulFOp>();
  return product ? isZero(product.getRhs()) &&
                       isa<math::ExpOp, math::Exp2Op>(
                           withoutCasts(product.getLhs()).getDefiningOp())
                 : isZero(value);
}

ElementFormulas::ElementFormulas(Location loc) : b(loc, loc.getContext()) {
  b.setInsertionPointToEnd(&block);
}

Value ElementFormulas::getConstant(TypedAttr value) {
  Value &constant = constants[value];
  if (!constant)
    constant = arith::ConstantOp::create(b, value);
  return constant;
}

Value ElementFormulas::getIndex(int64_t value) {
  return getConstant(b.getIndexAttr(value));
}

Value ElementFormulas::getPosition(const Coordinate &coordinate) {
  if (coordinate.digits.empty())
    return getIndex(coordinate.offset);
  Value &position = positions[coordinate.digits];
  if (!position)
    position = createTerm({Kind::Position, {}, Coordinate{coordinate.digits}},
                          b.getIndexType());
  return apply<arith::AddIOp>(position, getIndex(coordinate.offset));
}

Value ElementFormulas::createTerm(const Term &term, Type type,
                                  ValueRange operands) {
  Value value =
      UnrealizedConversionCastOp::create(b, type, operands).getResult(0);
  terms[value] = &storage.emplace_back(term);
  return value;
}

Value ElementFormulas::apply(Operation *op, Type type, ValueRange operands) {
  // Upstream folds the `truncf` of a constant only if it is exact, which that
  // of a scale or of -10000 seldom is.
  if (auto narrow = dyn_cast<arith::TruncFOp>(op);
      narrow && !narrow.getRoundingmode() && getFloat(operands[0]))
    return convertFloat(operands[0], type);
  if (roundsCoarsely(op))
    return createTerm({Kind::Rounding}, type, operands);
  return simplify(clone(b, op, type, operands));
}

/// Skips `distribute`, which calls this function and would do so forever.
Value ElementFormulas::invert(Value condition) {
  return share(
      arith::XOrIOp::create(b, condition, getConstant(b.getBoolAttr(true))));
}

Value ElementFormulas::convertFloat(Value value, Type type) {
  if (std::optional<APFloat> constant = getFloat(value)) {
    bool inexact = false;
    constant->convert(cast<FloatType>(type).getFloatSemantics(),
                      APFloat::rmNearestTiesToEven, &inexact);
    return getConstant(b.getFloatAttr(type, *constant));
  }
  unsigned from = value.getType().getIntOrFloatBitWidth(),
           to = type.getIntOrFloatBitWidth();
  if (value.getType() == type)
    return value;
  // Types of one width, such as f16 and bf16, have no `extf` or `truncf`.
  if (from == to)
    return convertFloat(convertFloat(value, b.getF64Type()), type);
  return from < to ? apply<arith::ExtFOp>(type, value)
                   : apply<arith::TruncFOp>(type, value);
}

/// Returns what the new `op` folds to, or an equivalent op's result, and erases
/// `op`. If there is neither, returns the result of `op`.
Value ElementFormulas::share(Operation *op) {
  assert(op->getNumResults() == 1 && "a formula is one value");
  auto replace = [op](Value value) {
    op->erase();
    return value;
  };
  SmallVector<OpFoldResult> folded;
  // A fold that returns no result has updated the op in place, which may enable
  // another fold.
  while (succeeded(op->fold(folded)) && folded.empty())
    ;
  if (!folded.empty()) {
    if (auto value = dyn_cast<Value>(folded.front()))
      return replace(value);
    if (auto constant = cast<Attribute>(folded.front());
        isa<IntegerAttr, FloatAttr>(constant))
      return replace(getConstant(cast<TypedAttr>(constant)));
  }
  if (op->getNumOperands() > 0)
    for (Operation *other : op->getOperand(0).getUsers())
      if (other != op && OperationEquivalence::isEquivalentTo(
                             op, other, OperationEquivalence::exactValueMatch,
                             nullptr, OperationEquivalence::IgnoreLocations))
        return replace(other->getResult(0));
  return op->getResult(0);
}

/// Rewrites `f(select(c, a, b))` to `select(c, f(a), f(b))`, where a, b and any
/// other operands of f are constants. An i1 counts as a choice between true and
/// false. Returns null if `op` has another form.
Value ElementFormulas::distribute(Operation *op) {
  auto isConstant = [](Value x) { return matchPattern(x, m_Constant()); };
  Value flag;
  SmallVector<Value> ifSet, ifClear;
  for (Value operand : op->getOperands()) {
    std::array<Value, 3> choice = {flag, operand, operand};
    auto select = operand.getDefiningOp<arith::SelectOp>();
    if (select && llvm::all_of(select->getOperands().drop_front(), isConstant))
      llvm::copy(select->getOperands(), choice.begin());
    else if (operand.getType().isInteger(1) && !isConstant(operand))
      choice = {operand, getConstant(b.getBoolAttr(true)),
                getConstant(b.getBoolAttr(false))};
    if (!isConstant(choice[1]) || (flag && choice[0] != flag))
      return {};
    flag = choice[0];
    ifSet.push_back(choice[1]);
    ifClear.push_back(choice[2]);
  }
  if (!flag)
    return {};
  Type type = op->getResult(0).getType();
  Value set = apply(op, type, ifSet), clear = apply(op, type, ifClear);
  if (!isConstant(set) || !isConstant(clear))
    return {};
  if (type.isInteger(1) && set != clear)
    return matchPattern(set, m_One()) ? flag : invert(flag);
  return share(arith::SelectOp::create(b, flag, set, clear));
}

Value ElementFormulas::simplify(Operation *op) {
  Value value = share(op);
  Value choice = getTerm(value) ? Value() : distribute(value.getDefiningOp());
  return choice ? choice : value;
}

const Term *ElementFormulas::getTerm(Value value, Kind kind) const {
  const Term *term = getTerm(value);
  return term && term->kind == kind ? term : nullptr;
}

bool ElementFormulas::contains(Value value, Kind kind) const {
  return llvm::any_of(getParts(value),
                      [&](Value part) { return getTerm(part, kind); });
}

bool ElementFormulas::variesWith(Value value,
                                 const Coordinate &coordinate) const {
  SetVector<Value> parts;
  // A reduction along `coordinate` binds it: a row's max mentions the key, but
  // does not vary with it.
  collect(value, parts, [&](Value part) {
    const Term *reduction = getTerm(part, Kind::Reduction);
    return reduction && reduction->coordinate == coordinate;
  });
  return llvm::any_of(parts, [&](Value part) {
    const Term *position = getTerm(part, Kind::Position);
    return position && position->coordinate.sharesAxisWith(coordinate);
  });
}

bool ElementFormulas::isUniform(Value value) const {
  return llvm::all_of(getParts(value), [&](Value part) {
    const Term *term = getTerm(part);
    return !term || llvm::is_contained({Kind::Scalar, Kind::Size, Kind::Load},
                                       term->kind);
  });
}
