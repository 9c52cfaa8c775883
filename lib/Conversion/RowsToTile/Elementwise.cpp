//===- Elementwise.cpp ----------------------------------------------------===//
//
// Copies, transpositions and fills as row-wise programs.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/RowsToTile/RowProgram.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"

using namespace mlir;
using namespace mlir::fa3;

void fa3::buildElementwise(RowBuilder &b, linalg::LinalgOp op,
                           const IRMapping &memrefs) {
  Value input = memrefs.lookup(op.getDpsInputs().front()),
        output = memrefs.lookup(op.getDpsInits().front());
  auto buildElement = [&](ValueRange position) {
    Block &body = *op.getBlock();
    IRMapping scalars;
    SmallVector<Value> source = applyPermutationMap<Value>(
        op.getIndexingMapsArray().front(), llvm::to_vector(position));
    scalars.map(body.getArgument(0), isa<MemRefType>(input.getType())
                                         ? b.read(input, source)
                                         : input);
    for (Operation &conversion : body.without_terminator())
      b.clone(conversion, scalars);
    b.write(scalars.lookup(body.getTerminator()->getOperand(0)), output,
            position);
  };
  // TMA moves whole panels.
  auto type = cast<MemRefType>(output.getType());
  int64_t tileColumns = type.getElementType().isFloat(8) ||
                                (getElementTypeOrSelf(input).isFloat(8) &&
                                 type.getShape().back() > hopper::kPanelColumns)
                            ? hopper::kPanelRowBytes
                            : hopper::kPanelColumns;
  if (op->hasAttr(KernelDialect::getByTmaAttrName()) && type.getRank() >= 2 &&
      type.getElementType().isFloat() && !type.getElementType().isF64())
    return b.forEachInMatrices(b.sizes(output), buildElement, tileColumns);
  b.forEachIn(output, buildElement);
}
