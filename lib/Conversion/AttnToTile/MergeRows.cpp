//===- MergeRows.cpp ------------------------------------------------------===//
//
// `attn.merge` as a row-wise program.
//
//===----------------------------------------------------------------------===//

#include "MergeStep.h"
#include "RowPrograms.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Builds the element at `position` of the output, and its row's LSE. Each
/// iteration reads `batch` parts, so that the latencies overlap.
static void mergeElement(RowBuilder &b, MergeOp merge, const IRMapping &memrefs,
                         ValueRange position, int64_t batch) {
  Value outputs = memrefs.lookup(merge.getParts()),
        numParts = b.size(outputs, 0);
  Type f32 = b.getF32Type();
  // A part past the last has a total of 0.
  auto read = [&](Value number) {
    SmallVector<Value> indices = {number};
    llvm::append_range(indices, position);
    ValueRange row = ValueRange(indices).drop_back();
    return Part{b.convert(b.read(outputs, indices), f32),
                b.read(memrefs.lookup(merge.getLses()), row),
                merge.getTotals()
                    ? b.read(memrefs.lookup(merge.getTotals()), row)
                    : b.select(b.less(number, numParts), b.real(1), b.real(0))};
  };
  ValueRange state = b.fold(
      numParts, batch, startMerge(b, f32, f32),
      [&](Value first, ValueRange soFar) {
        auto parts = llvm::map_to_vector(
            llvm::seq(batch), [&](int64_t i) { return read(b.add(first, i)); });
        if (!merge->hasAttr(kInOrderAttrName))
          return addParts(b, soFar, parts);
        SmallVector<Value> next = soFar;
        for (const Part &part : parts)
          next = addParts(b, next, part);
        return next;
      });
  Value output = memrefs.lookup(merge.getOutput());
  b.write(b.convert(getMergedOutput(b, state), getElementTypeOrSelf(output)),
          output, position);
  if (merge.getLse())
    b.write(getMergedLse(b, state), memrefs.lookup(merge.getLse()),
            position.drop_back());
}

void attn::buildMerge(RowBuilder &b, MergeOp merge, const IRMapping &memrefs) {
  // Totals come from split keys, whose parts are many where the rows are few.
  // Narrow tiles spread those over more blocks.
  auto [batch, tileColumns] = merge->hasAttr(kFewRowsAttrName) ? std::pair(8, 8)
                              : merge.getTotals() ? std::pair(4, 16)
                                                  : std::pair(2, 64);
  SmallVector<Value> rowSizes = b.sizes(memrefs.lookup(merge.getOutput()));
  Value columns = rowSizes.pop_back_val();
  b.forEachElement(b.product(rowSizes), columns, tileColumns,
                   [&, batch = batch](Value row, Value column) {
                     SmallVector<Value> position = b.delinearize(row, rowSizes);
                     position.push_back(column);
                     mergeElement(b, merge, memrefs, position, batch);
                   });
}
