//===- Elementwise.cpp ----------------------------------------------------===//
//
// Copies and fills as row-wise programs. The last dimension gives the columns.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/RowsToTile/RowProgram.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/Hopper.h"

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
  SmallVector<Value> rowSizes = b.sizes(output);
  if (op->hasAttr(KernelDialect::getByTmaAttrName()) && rowSizes.size() >= 2 &&
      isa<Float16Type, BFloat16Type, Float32Type>(getElementTypeOrSelf(output)))
    return b.forEachInMatrices(rowSizes, buildElement);
  Value columns = rowSizes.pop_back_val();
  b.forEachElement(b.product(rowSizes), columns, hopper::kPanelColumns,
                   [&](Value row, Value column) {
                     SmallVector<Value> position;
                     if (!rowSizes.empty())
                       position = b.delinearize(row, rowSizes);
                     position.push_back(column);
                     buildElement(position);
                   });
}
