//===- IndexBuilder.cpp ---------------------------------------------------===//
//
// Implements the builder for index arithmetic.
//
//===----------------------------------------------------------------------===//

#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::fa3;

Value IndexBuilder::index(Index x) {
  if (auto *value = std::get_if<Value>(&x))
    return *value;
  return arith::ConstantIndexOp::create(*this, std::get<int64_t>(x));
}

Value IndexBuilder::i32(Index x) {
  if (auto *value = std::get_if<Value>(&x))
    return createOrFold<arith::IndexCastOp>(getI32Type(), *value);
  return arith::ConstantIntOp::create(*this, std::get<int64_t>(x), 32);
}

Value IndexBuilder::compare(Predicate predicate, Index x, Index y) {
  Value lhs = index(x);
  return createOrFold<arith::CmpIOp>(predicate, lhs, index(y));
}

Value IndexBuilder::select(Value condition, Index x, Index y) {
  Value lhs = index(x);
  return createOrFold<arith::SelectOp>(condition, lhs, index(y));
}

Value IndexBuilder::boolean(bool x) {
  return arith::ConstantOp::create(*this, getBoolAttr(x));
}

Value IndexBuilder::clampToIndex(Value x, Index high) {
  if (x.getType().isInteger(64))
    x = clamp(x, i64(0), i64(INT32_MAX));
  if (!x.getType().isIndex())
    x = createOrFold<arith::IndexCastOp>(getIndexType(), x);
  return clamp(x, 0, high);
}

Value IndexBuilder::isAtMost(Value x, Value high) {
  if (!x.getType().isIndex())
    high = createOrFold<arith::IndexCastOp>(x.getType(), high);
  return compare(Predicate::ule, x, high);
}

Value IndexBuilder::product(ValueRange factors) {
  Value result = index(1);
  for (Value factor : factors)
    result = mul(factor, result);
  return result;
}

SmallVector<Value> IndexBuilder::delinearize(Value linear, ValueRange sizes) {
  SmallVector<Value> position(sizes.size());
  for (size_t dim = sizes.size() - 1; dim > 0; --dim) {
    // A size of zero leaves nothing to visit, but must not fold to poison.
    Value size = isZeroInteger(sizes[dim]) ? index(1) : sizes[dim];
    position[dim] = rem(linear, size);
    linear = div(linear, size);
  }
  position.front() = linear;
  return position;
}

Value IndexBuilder::choose(Value condition, function_ref<Value()> body,
                           function_ref<Value()> otherwise) {
  auto branch = scf::IfOp::create(*this, getIndexType(), condition,
                                  /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, body());
  setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(*this, otherwise());
  return branch.getResult(0);
}

void IndexBuilder::when(Value condition, function_ref<void()> body,
                        function_ref<void()> otherwise) {
  auto branch = scf::IfOp::create(*this, condition, bool(otherwise));
  InsertionGuard guard(*this);
  setInsertionPoint(branch.thenYield());
  body();
  if (!otherwise)
    return;
  setInsertionPoint(branch.elseYield());
  otherwise();
}
