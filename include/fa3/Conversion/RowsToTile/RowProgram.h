//===- RowProgram.h ---------------------------------------------*- C++ -*-===//
//
// The one lowering of row-wise programs to tiles. Merging parts, appending to a
// cache and copying are all inputs to it.
//
// A row-wise program is scalar code for one element of a matrix:
//
//   scf.forall (%row, %column) in (%rows, %columns) {
//     %lse = fa3_tile.gather %lses[%row]
//     %x = fa3_tile.gather %parts[%row, %column]
//     ...
//     fa3_tile.scatter %y, %output[%row, %column]
//   }
//
// Its rules:
// 1. Beside gathers and scatters it has elementwise ops, sums over a row, and
//    `scf.for` loops whose bounds are the same for all elements.
// 2. It reads no memref that it writes.
// 3. Each op is safe on any operands, as lanes past the edges compute too.
//    Their scatters are dropped.
//
// Each value becomes the smallest shape that holds it: a scalar, a column of
// rows, a row of columns, or a tile. So work that depends only on the row is
// done once for each row of a tile.
//
// A program on a batch of matrices has an index for each batch dimension too.
// Its tiles lie along two dimensions of a tensor, so TMA moves them: a gather
// or a scatter becomes a load or a store if its other indices are the same for
// the whole tile. That is several times faster, where matrices fill their
// tiles.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_ROWSTOTILE_ROWPROGRAM_H
#define FA3_CONVERSION_ROWSTOTILE_ROWPROGRAM_H

#include "fa3/Support/Hopper.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fa3 {

/// Builds the scalar code of a row-wise program.
class RowBuilder : public IndexBuilder {
public:
  explicit RowBuilder(const IndexBuilder &b) : IndexBuilder(b) {}

  /// Builds the program that `element` describes, as a grid of tiles of at most
  /// `tileColumns`. Each size is a sum or a product of the sizes of memrefs.
  void forEachElement(Value rows, Value columns, int64_t tileColumns,
                      function_ref<void(Value row, Value column)> element);

  /// The same for each position in `memory`. Its last dimension gives the
  /// columns.
  void forEachIn(Value memory, function_ref<void(ValueRange position)> element);

  /// The same for a batch of matrices, of `sizes` (batch..., rows, columns).
  /// The rows or the columns must run along each tensor's last dimension, and
  /// reach its edges.
  void forEachInMatrices(ValueRange sizes,
                         function_ref<void(ValueRange position)> element,
                         int64_t tileColumns = hopper::kPanelColumns);

  Value size(Value memory, int64_t dim);
  SmallVector<Value> sizes(Value memory);

  /// An element outside of `memory` is zero.
  Value read(Value memory, ValueRange indices);
  /// Writes nothing outside of `memory`, or where a given `condition` is false.
  void write(Value value, Value memory, ValueRange indices,
             Value condition = {});
  /// Raises an i32 in `memory` to `value`, whatever other elements do to it.
  void raise(Value value, Value memory, ValueRange indices);

  /// Sums an f32 over the columns of its row, which must be exactly one tile.
  Value sumRow(Value x);

  Value real(double x);
  /// Converts between float types.
  Value convert(Value x, Type type);

  /// Builds a loop from 0 to `end`, whose `body` takes the index and the values
  /// so far, and gives the next ones.
  using LoopBody = function_ref<SmallVector<Value>(Value, ValueRange)>;
  ValueRange fold(Value end, int64_t step, ValueRange start, LoopBody body);

private:
  void build(ValueRange sizes, int64_t tileColumns, bool usesTma,
             function_ref<void(ValueRange)> element);
};

/// Builds a `linalg.copy`, `linalg.transpose` or `linalg.fill` on the `memrefs`
/// for its operands.
void buildElementwise(RowBuilder &b, linalg::LinalgOp op,
                      const IRMapping &memrefs);

} // namespace mlir::fa3

#endif // FA3_CONVERSION_ROWSTOTILE_ROWPROGRAM_H
