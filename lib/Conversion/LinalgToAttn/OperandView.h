//===- OperandView.h --------------------------------------------*- C++ -*-===//
//
// Adapts a chosen tensor to `attn.attention`, whose operands have exactly one
// dimension for each loop that indexes them. An input is sliced to the elements
// that are read, and expanded where a dimension holds several loops:
//
//   tensor<32x128x64> at [h, i, d], with loops (h / 4, h % 4, i, ...)
//   =>  tensor.expand_shape to tensor<8x4x128x64>
//
// A result is collapsed back. No view copies: transposes and broadcasts are
// left to the indexing maps.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDVIEW_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDVIEW_H

#include "LoopNest.h"

namespace mlir::fa3::attn {

/// One operand of an attention, with a dimension for each loop that it uses.
class OperandView {
public:
  /// `number` is the position of `access` in `AttentionOperands::getAll`.
  OperandView(const LoopNest &nest, const SizeAnalysis &sizes,
              const Access &access, size_t number);

  AffineMap getMap(MLIRContext *context) const;

  /// Builds the view of an input.
  Value buildInput(IndexBuilder &b) const;

  /// Builds a `tensor.empty` of the view's shape, for an `outs` operand.
  Value buildEmpty(IndexBuilder &b, Type element) const;

  /// Converts the op's `result` to the shape and element type of the tensor
  /// that it replaces.
  Value restore(IndexBuilder &b, Value result) const;

private:
  SmallVector<OpFoldResult> buildSizes(IndexBuilder &b) const;
  SmallVector<ReassociationIndices> getReassociation() const;

  const LoopNest &nest;
  const SizeAnalysis &sizes;
  const Access &access;
  /// The loops in each dimension of the tensor whose coordinate is not
  /// constant.
  SmallVector<SmallVector<unsigned>> groups;
  /// The loop of each dimension of the view: `groups`, flattened.
  SmallVector<unsigned> loops;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDVIEW_H
