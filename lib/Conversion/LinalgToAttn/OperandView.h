//===- OperandView.h --------------------------------------------*- C++ -*-===//
//
// Builds the slices and reshapes between traced tensors and an attention's
// operands. None of them copies.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDVIEW_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDVIEW_H

#include "LoopNest.h"

namespace mlir::fa3::attn {

/// One operand of an attention, with a dimension for each loop that it uses.
class OperandView {
public:
  OperandView(const LoopNest &nest, const SizeAnalysis &sizes,
              const Access &access, size_t number);

  AffineMap getMap(MLIRContext *context) const;

  /// Builds the view of an input.
  Value buildInput(IndexBuilder &b) const;

  /// Builds an empty output.
  Value buildEmpty(IndexBuilder &b, Type element) const;

  /// Turns the op's result into a replacement for the traced tensor.
  Value restore(IndexBuilder &b, Value result) const;

private:
  SmallVector<OpFoldResult> buildSizes(IndexBuilder &b) const;
  SmallVector<ReassociationIndices> getReassociation() const;

  const LoopNest &nest;
  const SizeAnalysis &sizes;
  const Access &access;
  SmallVector<SmallVector<unsigned>> groups;
  SmallVector<unsigned> loops;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDVIEW_H
