//===- JoinOps.cpp --------------------------------------------------------===//
//
// Implements the views that become parts of loads and stores: `attn.join`,
// `attn.part` and `attn.keep_spans`.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::fa3::attn;

static RankedTensorType getJoinedType(Value source, unsigned outer,
                                      unsigned inner, Value table) {
  auto type = cast<RankedTensorType>(source.getType());
  SmallVector<int64_t> shape(type.getShape());
  int64_t runs = std::exchange(shape[outer], 1);
  if (table) {
    ArrayRef<int64_t> entries = cast<ShapedType>(table.getType()).getShape();
    std::tie(shape[outer], runs) = std::pair(entries[0], entries[1]);
  }
  if (ShapedType::isDynamic(runs) || ShapedType::isDynamic(shape[inner]) ||
      llvm::MulOverflow(runs, shape[inner], shape[inner]))
    shape[inner] = ShapedType::kDynamic;
  return type.clone(shape);
}

void JoinOp::build(OpBuilder &b, OperationState &state, Value source,
                   unsigned outer, unsigned inner, Value table) {
  build(b, state, getJoinedType(source, outer, inner, table), source, outer,
        inner, table);
}

OpFoldResult JoinOp::getSize(OpBuilder &b, Location loc, unsigned dim) {
  auto measure = [&](Value tensor, int64_t along) {
    return b.createOrFold<tensor::DimOp>(loc, tensor, along);
  };
  if (dim == getOuter())
    return getTable() ? getAsOpFoldResult(measure(getTable(), 0))
                      : b.getIndexAttr(1);
  Value size = measure(getSource(), dim);
  if (dim == getInner())
    size = b.createOrFold<arith::MulIOp>(
        loc,
        getTable() ? measure(getTable(), 1) : measure(getSource(), getOuter()),
        size);
  return getAsOpFoldResult(size);
}

LogicalResult JoinOp::verify() {
  if (getOuter() == getInner() ||
      std::max(getOuter(), getInner()) >= getSource().getType().getRank() ||
      (getTable() && getTable().getType().getRank() != 2))
    return emitOpError(
        "needs two dimensions of its source, and any table of rank 2");
  Type joined = getJoinedType(getSource(), getOuter(), getInner(), getTable());
  if (getType() != joined)
    return emitOpError("must give a ") << joined;
  return success();
}

LogicalResult PartOp::verify() {
  auto join = getLike().getDefiningOp<JoinOp>();
  if (!join || join.getTable() || join.getSource().getType() != getType())
    return emitOpError("must undo a join that has no table");
  return success();
}

LogicalResult KeepSpansOp::verify() {
  if (getDim() >= getType().getRank() || getSpans().empty() ||
      getSpans().size() % 2 != 0)
    return emitOpError(
        "needs a dimension of its source, and a begin and an end "
        "for each of one or more spans");
  return success();
}
