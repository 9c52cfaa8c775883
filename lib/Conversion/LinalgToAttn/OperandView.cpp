//===- OperandView.cpp ----------------------------------------------------===//
//
// Three shapes are involved: the traced tensor's; that shape without the
// dimensions whose coordinate is constant; and the view's, in which each
// remaining dimension is expanded into its loops. `buildInput` goes from the
// first to the last, and `restore` the other way.
//
//===----------------------------------------------------------------------===//

#include "OperandView.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static RankedTensorType getTensorType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

static Value castTo(IndexBuilder &b, Value tensor, RankedTensorType type) {
  return tensor.getType() == type
             ? tensor
             : tensor::CastOp::create(b, type, tensor).getResult();
}

OperandView::OperandView(const LoopNest &nest, const SizeAnalysis &sizes,
                         const Access &access, size_t number)
    : nest(nest), sizes(sizes), access(access),
      groups(nest.getGroups(access, number)),
      loops(nest.listLoops(access, number)) {}

AffineMap OperandView::getMap(MLIRContext *context) const {
  return nest.getLoops().getMap(loops, context);
}

SmallVector<OpFoldResult> OperandView::buildSizes(IndexBuilder &b) const {
  return llvm::map_to_vector(loops, [&](unsigned loop) {
    return sizes.build(b, nest.getDigits()[loop].getSize());
  });
}

/// Groups the view's dimensions by the tensor's non-constant dimensions. If
/// there are none, the view expands a 0-d tensor, which takes no groups.
SmallVector<ReassociationIndices> OperandView::getReassociation() const {
  SmallVector<ReassociationIndices> reassociation;
  if (llvm::all_of(access.position, [](auto &x) { return x.digits.empty(); }))
    return reassociation;
  int64_t dim = 0;
  for (ArrayRef<unsigned> group : groups) {
    int64_t first = std::exchange(dim, dim + group.size());
    reassociation.push_back(llvm::to_vector<2>(llvm::seq(first, dim)));
  }
  return reassociation;
}

Value OperandView::buildInput(IndexBuilder &b) const {
  Value view = access.tensor;
  if (access.reshaped)
    view = tensor::ReshapeOp::create(
        b, getTensorType(view).clone(access.getElementType()), access.reshaped,
        view.getDefiningOp<tensor::ReshapeOp>().getShape());
  // One rank-reducing slice selects the elements and drops constant dimensions.
  if (llvm::any_of(access.position, [](const Coordinate &x) {
        return !x.isWhole || x.digits.empty();
      })) {
    SmallVector<OpFoldResult> offsets, lengths, kept;
    for (const Coordinate &coordinate : access.position) {
      offsets.push_back(b.getIndexAttr(coordinate.offset));
      lengths.push_back(sizes.build(b, coordinate.getSize()));
      if (!coordinate.digits.empty())
        kept.push_back(lengths.back());
    }
    view = tensor::ExtractSliceOp::create(
        b, getTensorType(view).clone(decomposeMixedValues(kept).first), view,
        offsets, lengths,
        SmallVector<OpFoldResult>(offsets.size(), b.getIndexAttr(1)));
  }
  if (getTensorType(view).getRank() == static_cast<int64_t>(loops.size()))
    return view;

  SmallVector<OpFoldResult> shape = buildSizes(b);
  RankedTensorType type =
      getTensorType(view).clone(decomposeMixedValues(shape).first);
  SmallVector<ReassociationIndices> reassociation = getReassociation();
  // The loops may know a size statically that the tensor's type does not, or
  // the reverse, and `expand_shape` needs its two types to agree.
  view =
      castTo(b, view,
             tensor::CollapseShapeOp::inferCollapsedType(type, reassociation));
  return tensor::ExpandShapeOp::create(b, type, view, reassociation, shape);
}

Value OperandView::buildEmpty(IndexBuilder &b, Type element) const {
  return tensor::EmptyOp::create(b, buildSizes(b), element);
}

Value OperandView::restore(IndexBuilder &b, Value result) const {
  RankedTensorType type = getTensorType(access.tensor);
  // The op's LSE is always f32, while the source's may have another type.
  if (getTensorType(result).getElementType() != type.getElementType())
    result =
        linalg::CopyOp::create(b, result, buildEmpty(b, type.getElementType()))
            .getResult(0);
  SmallVector<ReassociationIndices> reassociation = getReassociation();
  if (reassociation.size() < loops.size())
    result = tensor::CollapseShapeOp::create(b, result, reassociation);
  if (getTensorType(result).getRank() == type.getRank())
    return castTo(b, result, type);

  // Put back the dimensions of size 1, each in the group of a neighbour.
  ArrayRef<int64_t> varying = getTensorType(result).getShape();
  SmallVector<ReassociationIndices> units(varying.size());
  SmallVector<int64_t> shape;
  size_t seen = 0;
  for (auto [dim, coordinate] : llvm::enumerate(access.position)) {
    shape.push_back(coordinate.digits.empty() ? 1 : varying[seen++]);
    if (!units.empty())
      units[std::max<size_t>(seen, 1) - 1].push_back(dim);
  }
  return castTo(
      b, tensor::ExpandShapeOp::create(b, type.clone(shape), result, units),
      type);
}
