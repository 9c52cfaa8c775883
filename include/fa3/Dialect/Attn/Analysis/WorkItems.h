//===- WorkItems.h ----------------------------------------------*- C++ -*-===//
//
// A work item is one tile of queries at one batch position. This file sizes the
// grid of work items, and builds the code with which an item finds its queries
// and keys. Offsets and lengths are read on the device and may hold anything:
//
// 1. The grid depends only on tensor sizes, so a launch needs no host
//    synchronization.
// 2. Each row of the output belongs to exactly one work item, even a row that
//    no sequence uses.
// 3. Each value that is read is clamped, so no access leaves its tensor. If
//    clamping changes a value the item is invalid, and its rows become NaN.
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
  /// The tile's index among the query tiles of its sequence.
  Value number;
  /// How many rows of the output belong to the sequence, including padding. It
  /// is at least the tile's first row, so an idle item has an empty tile.
  Value rows;
  /// The queries and the keys that the sequence uses.
  Span queries, keys;
  /// An i1 that is false if an offset or a length is out of range.
  Value isValid;
  /// Null, or the number of parts into which the keys are split. The last batch
  /// position is then this item's part.
  Value numParts{};
  /// Null, or the number of the only tile of keys that the item may visit.
  Value keyTile{};
  /// If it has a number, the item visits only that part of the keys, which are
  /// cut at multiples of a size.
  struct {
    Value number;
    int64_t size;
  } keyPart{};
};

/// The grid of work items of one step.
class WorkItems {
public:
  /// `sizes` are those of the loops, and a tile has `tileRows` queries.
  WorkItems(IndexBuilder &b, ScoredOp step, ArrayRef<OpFoldResult> sizes,
            int64_t tileRows);

  /// Builds the grid's sizes: the batch loops, then the query tiles. For packed
  /// queries, the last size covers loop 0 as well.
  SmallVector<OpFoldResult> getCounts();
  /// Builds the work item at `position` in the grid. The item is invalid if its
  /// sequence is longer than a tensor that one of `reads` indexes.
  WorkItem locate(ValueRange position, ArrayRef<PlainRead> reads);

private:
  Value read(Value tensor, Value index, Value high, Value *isValid = nullptr);
  /// Like `read`, for a query offset or length. `high` and the result count
  /// rows, of which a query has several if heads are packed.
  Value readRows(Value tensor, Value index, Value high,
                 Value *isValid = nullptr);
  Value locatePacked(WorkItem &item);
  void skipToStart(WorkItem &item);
  void narrowKeys(WorkItem &item);
  Value countOffsets();
  Value getFirstSlot(Value segment, Value start);
  Value findSegment(Value slot);

  IndexBuilder &b;
  Loops loops;
  Coverage coverage;
  SmallVector<Value> sizes;
  int64_t tileRows;
  /// Null, or an i1: whether the query offsets never decrease.
  Value areSorted;
  /// The same for the keys' offsets, where they place a shared sum too.
  Value areKeysSorted;
};

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_WORKITEMS_H
