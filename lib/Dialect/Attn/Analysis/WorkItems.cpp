//===- WorkItems.cpp ------------------------------------------------------===//
//
// The hard case is packed queries, whose sequences have different numbers of
// tiles. The offsets cut the rows into segments: the rows before the first
// offset, each sequence, and the rows after the last offset. Segment s, which
// starts at row `start`, takes the grid's slots from `start / tileRows + s` on.
// With offsets [0, 200, 300] over 300 rows, and tiles of 128:
//
//   segment      0       1          2            3
//   rows         none    [0, 200)   [200, 300)   none
//   slots        0       1, 2       3, 4         5
//
// Each segment has room for its tiles and at most one idle slot. No prefix sum
// of tile counts is needed: the grid's size follows from the tensors' sizes,
// and a slot finds its segment by binary search.
//
// A sequence with a start has one more slot. Its tiles begin at the start, and
// are followed by those of the rows before it.
//
// Offsets that decrease would make the search miss some rows and cover others
// twice. All rows then form one segment, which is invalid.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/WorkItems.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

WorkItems::WorkItems(IndexBuilder &b, ScoredOp step,
                     ArrayRef<OpFoldResult> sizes, int64_t tileRows)
    : b(b), loops(step.getDomain().numBatch), coverage(step.getCoverage()),
      sizes(getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes)),
      tileRows(tileRows) {
  if (Value offsets = coverage.queries.offsets)
    areSorted = tile::IsSortedOp::create(b, offsets);
  if (auto gradient = dyn_cast<GradientOp>(*step);
      gradient && gradient.getSharedSum() && coverage.keys.offsets)
    areKeysSorted = tile::IsSortedOp::create(b, coverage.keys.offsets);
}

/// Builds `tensor[index]` clamped to [0, high], and clears `*isValid` if the
/// clamp changes it. An `index` outside the tensor reads 0.
Value WorkItems::read(Value tensor, Value index, Value high, Value *isValid) {
  Value element = tensor::ExtractOp::create(b, tensor, index);
  if (isValid)
    *isValid = b.both(b.isAtMost(element, high), *isValid);
  return b.clampToIndex(element, high);
}

Value WorkItems::readRows(Value tensor, Value index, Value high,
                          Value *isValid) {
  int64_t unit = coverage.rowsPerQuery;
  return b.mul(read(tensor, index, b.div(high, unit), isValid), unit);
}

Value WorkItems::countOffsets() {
  return b.createOrFold<tensor::DimOp>(coverage.queries.offsets, 0);
}

Value WorkItems::getFirstSlot(Value segment, Value start) {
  Value whole = b.div(start, tileRows);
  return b.add(whole, coverage.queryStarts ? b.mul(segment, 2) : segment);
}

SmallVector<OpFoldResult> WorkItems::getCounts() {
  bool isPacked = coverage.queries.offsets != nullptr;
  SmallVector<Value> counts(
      ArrayRef<Value>(sizes).take_front(loops.numBatch).drop_front(isPacked));
  Value total = sizes[loops.query];
  counts.push_back(isPacked ? getFirstSlot(b.add(countOffsets(), 1), total)
                            : b.add(b.ceilDiv(total, tileRows),
                                    coverage.queryStarts ? 1 : 0));
  return getAsOpFoldResult(counts);
}

/// Builds a binary search for the last segment whose first slot is at most
/// `slot`. Segment s starts at `offsets[s - 1]`.
Value WorkItems::findSegment(Value slot) {
  SmallVector<Value> whole = {b.index(0), b.add(countOffsets(), 1)};
  auto test = [&](OpBuilder &builder, Location loc, ValueRange range) {
    IndexBuilder inside(loc, builder);
    scf::ConditionOp::create(
        inside, inside.less(inside.add(range[0], 1), range[1]), range);
  };
  auto halve = [&](OpBuilder &builder, Location, ValueRange range) {
    OpBuilder::InsertionGuard guard(b);
    b.restoreInsertionPoint(builder.saveInsertionPoint());
    Value middle = b.div(b.add(range[0], range[1]), 2);
    Value start = readRows(coverage.queries.offsets, b.sub(middle, 1),
                           sizes[loops.query]);
    Value isPast = b.less(slot, getFirstSlot(middle, start));
    Value low = b.select(isPast, range[0], middle);
    scf::YieldOp::create(b,
                         ValueRange{low, b.select(isPast, middle, range[1])});
  };
  return scf::WhileOp::create(b, ValueRange(whole).getTypes(), whole, test,
                              halve)
      .getResult(0);
}

/// Turns `item.number` from a slot into a tile of a segment, and sets the
/// item's sequence and rows. Returns an i1 for whether the segment is a
/// sequence, and not the rows before or after all sequences.
Value WorkItems::locatePacked(WorkItem &item) {
  assert(areSorted && "only queries with offsets are packed");
  Value offsets = coverage.queries.offsets, total = sizes[loops.query];
  Value segment = b.select(areSorted, findSegment(item.number), 0);
  Value sequence = b.sub(segment, 1);
  Value start = readRows(offsets, sequence, total, &item.isValid);
  Value hasEnd = b.both(areSorted, b.less(segment, countOffsets()));
  Value end =
      b.select(hasEnd, readRows(offsets, segment, total, &item.isValid), total);
  Value rows = b.sub(end, start),
        isSequence = b.both(hasEnd, b.less(0, segment));
  item.batch.insert(item.batch.begin(), sequence);
  item.number = b.sub(item.number, getFirstSlot(segment, start));
  item.rows =
      coverage.queryStarts ? rows : b.max(rows, b.mul(item.number, tileRows));
  item.queries = {start, b.select(isSequence, rows, 0)};
  return isSequence;
}

/// Moves an item to the tiles from its sequence's start on, or to those of the
/// rows before it, which use no query.
void WorkItems::skipToStart(WorkItem &item) {
  Span &queries = item.queries;
  Value skipped =
      read(coverage.queryStarts, item.batch[0], queries.length, &item.isValid);
  Value rest = b.sub(item.rows, skipped), tiles = b.ceilDiv(rest, tileRows);
  Value isAfter = b.less(item.number, tiles);
  queries.start = b.add(queries.start, b.select(isAfter, skipped, 0));
  queries.length = b.select(isAfter, b.sub(queries.length, skipped), 0);
  item.number = b.sub(item.number, b.select(isAfter, 0, tiles));
  Value before = b.max(skipped, b.mul(item.number, tileRows));
  item.rows = b.select(isAfter, rest, before);
}

/// Narrows `item.keys` from the whole tensor to the item's sequence. Each
/// clause is clamped to what the one before it left.
void WorkItems::narrowKeys(WorkItem &item) {
  Span &keys = item.keys;
  if (Value offsets = coverage.keys.offsets) {
    Value end =
        read(offsets, b.add(item.batch[0], 1), keys.length, &item.isValid);
    Value start = read(offsets, item.batch[0], end, &item.isValid);
    keys = {start, b.sub(end, start)};
  }
  if (Value lengths = coverage.keys.lengths)
    keys.length = read(lengths, item.batch[0], keys.length, &item.isValid);
  if (Value starts = coverage.keyStarts) {
    Value skipped = read(starts, item.batch[0], keys.length, &item.isValid);
    keys = {b.add(keys.start, skipped), b.sub(keys.length, skipped)};
  }
}

WorkItem WorkItems::locate(ValueRange position, ArrayRef<PlainRead> reads) {
  Value zero = b.index(0), queries = sizes[loops.query];
  WorkItem item{
      position.drop_back(), position.back(),          queries,
      {zero, queries},      {zero, sizes[loops.key]}, b.boolean(true)};
  Value isSequence = coverage.queries.offsets ? locatePacked(item) : Value();
  Value hasValidOffsets = item.isValid;
  if (Value lengths = coverage.queries.lengths)
    item.queries.length =
        readRows(lengths, item.batch[0], item.queries.length, &item.isValid);
  if (coverage.queryStarts)
    skipToStart(item);
  narrowKeys(item);
  if (coverage.isSplit)
    item.numParts = sizes[loops.numBatch - 1];

  for (PlainRead read : reads) {
    Value length = read.loop == loops.key
                       ? item.keys.length
                       : b.div(item.queries.length, coverage.rowsPerQuery);
    Value size = b.createOrFold<tensor::DimOp>(read.op.getTensor(), read.dim);
    item.isValid = b.both(b.isAtMost(length, size), item.isValid);
  }
  // Rows outside all sequences have no lengths or keys of their own, so only
  // the offsets around them can make them invalid.
  if (isSequence)
    item.isValid =
        b.select(isSequence, item.isValid, b.both(areSorted, hasValidOffsets));
  if (areKeysSorted)
    item.isValid = b.both(areKeysSorted, item.isValid);
  return item;
}
