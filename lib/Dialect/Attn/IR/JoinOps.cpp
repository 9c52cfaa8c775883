//===- JoinOps.cpp --------------------------------------------------------===//
//
// Implements the views that become parts of loads and stores: `attn.join`,
// `attn.part`, `attn.keep_spans`, `attn.pick`, and a `tensor.concat` of heads.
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
    return b.createOrFold<tensor::DimOp>(loc, getMeasured(tensor, along),
                                         along);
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

LogicalResult PickOp::verify() {
  SmallVector<int64_t> shape(getSource().getType().getShape());
  if (getDim() >= shape.size() ||
      getType().getRank() != getSource().getType().getRank() ||
      static_cast<int64_t>(getPlace().size()) !=
          getPicks().getType().getRank() ||
      getPlace().empty())
    return emitOpError("needs a dimension of its source, and an index for each "
                       "dimension of its picks");
  shape[getDim()] = getType().getDimSize(getDim());
  if (getType().isDynamicDim(getDim()) ||
      getType() != getSource().getType().clone(shape))
    return emitOpError(
        "must give its source's type, with a static size along its dimension");
  return success();
}

Value fa3::attn::getFirstPiece(Value tensor) {
  auto concat = tensor.getDefiningOp<tensor::ConcatOp>();
  return concat && static_cast<int64_t>(concat.getDim()) + 1 == concat.getRank()
             ? concat.getInputs().front()
             : tensor;
}

Value fa3::attn::getMeasured(Value tensor, int64_t dim) {
  bool isLast = dim + 1 == cast<ShapedType>(tensor.getType()).getRank();
  return isLast ? tensor : getFirstPiece(tensor);
}

int64_t fa3::attn::countColumns(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape().back();
}

tensor::ConcatOp fa3::attn::findHeadPieces(Value input) {
  while (isa_and_present<JoinOp, KeepSpansOp, PickOp, tensor::ExtractSliceOp>(
      input.getDefiningOp()))
    input = input.getDefiningOp()->getOperand(0);
  return getFirstPiece(input) == input
             ? nullptr
             : input.getDefiningOp<tensor::ConcatOp>();
}
