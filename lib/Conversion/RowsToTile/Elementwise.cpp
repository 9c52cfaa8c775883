//===- Elementwise.cpp ----------------------------------------------------===//
//
// Copies and fills as row-wise programs.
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
    scalars.map(body.getArgument(0), isa<MemRefType>(input.getType())
                                         ? b.read(input, position)
                                         : input);
    for (Operation &conversion : body.without_terminator())
      b.clone(conversion, scalars);
    b.write(scalars.lookup(body.getTerminator()->getOperand(0)), output,
            position);
  };
  // TMA loads whole panels.
  int64_t tileColumns =
      getElementTypeOrSelf(input).isFloat(8) &&
              cast<MemRefType>(output.getType()).getShape().back() >
                  hopper::kPanelColumns
          ? hopper::kPanelRowBytes
          : hopper::kPanelColumns;
  if (op->hasAttr(KernelDialect::getByTmaAttrName()) &&
      cast<MemRefType>(output.getType()).getRank() >= 2 &&
      isa<Float16Type, BFloat16Type, Float32Type>(getElementTypeOrSelf(output)))
    return b.forEachInMatrices(b.sizes(output), buildElement, tileColumns);
  b.forEachIn(output, buildElement);
}
