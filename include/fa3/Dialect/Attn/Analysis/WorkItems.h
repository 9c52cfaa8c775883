//===- WorkItems.h ----------------------------------------------*- C++ -*-===//
//
// Numbers the tiles of queries, and finds the sequence that each belongs to.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_WORKITEMS_H
#define FA3_DIALECT_ATTN_ANALYSIS_WORKITEMS_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::attn {

/// Where a sequence lies along its tensors' query or key dimension.
struct Span {
  Value start, length;
};

/// One tile of queries.
struct WorkItem {
  /// Its position in each batch loop.
  SmallVector<Value> batch;
  /// Its number within its sequence.
  Value number;
  /// The rows of the output that belong to the sequence, used or not. The tile
  /// does not start past them.
  Value rows;
  Span queries, keys;
  /// False if what the device read for the sequence is out of range.
  Value isValid;
  /// Null, or how many positions of the last batch loop share out the keys.
  Value numParts{};
};

/// A grid of work items that covers each row of the output once. Whatever
/// offsets and lengths hold, they lead nowhere outside the tensors: they are
/// clamped, and an item for which that changed one is not valid.
class WorkItems {
public:
  /// `sizes` are those of the loops, and a tile has `tileRows` queries.
  WorkItems(IndexBuilder &b, OnlineStepOp step, ArrayRef<OpFoldResult> sizes,
            int64_t tileRows);

  SmallVector<OpFoldResult> getCounts();
  /// `reads` are those of the regions, whose tensors the sequence must fit.
  WorkItem locate(ValueRange position, ArrayRef<PlainRead> reads);

private:
  Value read(Value tensor, Value index, Value high, Value *isValid = nullptr);
  /// The same for the queries' offsets and lengths, in rows.
  Value readRows(Value tensor, Value index, Value high,
                 Value *isValid = nullptr);
  Value locatePacked(WorkItem &item);
  void narrowKeys(WorkItem &item);
  Value countOffsets();
  Value getFirstSlot(Value segment, Value start);
  Value findSegment(Value slot);

  IndexBuilder &b;
  Loops loops;
  Coverage coverage;
  SmallVector<Value> sizes;
  int64_t tileRows;
  /// Null, or whether the queries' offsets never decrease.
  Value areSorted;
};

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_WORKITEMS_H
