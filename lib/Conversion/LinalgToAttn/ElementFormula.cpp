//===- ElementFormula.cpp -------------------------------------------------===//
//
// Implements the building of formulas.
//
//===----------------------------------------------------------------------===//

#include "ElementFormula.h"

#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

/// Adds to `found` what `value` is made of, but not the inside of what
/// `isOpaque`.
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
  // Upstream folds a narrowing only if it is exact.
  if (auto narrow = dyn_cast<arith::TruncFOp>(op);
      narrow && !narrow.getRoundingmode() && getFloat(operands[0]))
    return convertFloat(operands[0], type);
  if (roundsCoarsely(op))
    return createTerm({Kind::Rounding}, type, operands);
  return simplify(clone(b, op, type, operands));
}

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
  if (from == to)
    return convertFloat(convertFloat(value, b.getF64Type()), type);
  return from < to ? apply<arith::ExtFOp>(type, value)
                   : apply<arith::TruncFOp>(type, value);
}

/// Replaces `op` with what it folds to, or with an equal op that came before.
Value ElementFormulas::share(Operation *op) {
  auto replace = [op](Value value) {
    op->erase();
    return value;
  };
  SmallVector<OpFoldResult> folded;
  // A fold that gives nothing has changed the op, which may then fold again.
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

/// If all that varies in `op` is one choice between constants, returns it as
/// such a choice. So a mask stays a select, however it is turned into numbers.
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
