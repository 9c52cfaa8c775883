//===- WorkItems.cpp ------------------------------------------------------===//
//
// Implements the numbering of work items.
//
//===----------------------------------------------------------------------===//

// The offsets cut packed queries into segments: the rows before the first
// offset, each sequence, and the rows after the last. Segment s takes the slots
// from `start / tileRows + s` on. That leaves room for all of its tiles and at
// most one idle slot, and needs no running total of tiles: the grid follows
// from the sizes alone, and a slot finds its segment by bisection.
//
// Offsets that decrease would have that miss some rows and cover others twice.
// Then all rows are one segment, which is not valid.

#include "fa3/Dialect/Attn/Analysis/WorkItems.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

WorkItems::WorkItems(IndexBuilder &b, OnlineStepOp step,
                     ArrayRef<OpFoldResult> sizes, int64_t tileRows)
    : b(b), loops(step.getDomain().numBatch), coverage(step.getCoverage()),
      sizes(getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes)),
      tileRows(tileRows) {
  if (Value offsets = coverage.queries.offsets)
    areSorted = tile::IsSortedOp::create(b, offsets);
}

/// Builds an element of `tensor`, clamped from 0 to `high`, and clears
/// `isValid` if that changes it. One outside of the tensor is 0.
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
  return b.add(b.div(start, tileRows), segment);
}

SmallVector<OpFoldResult> WorkItems::getCounts() {
  bool isPacked = coverage.queries.offsets != nullptr;
  SmallVector<Value> counts(
      ArrayRef<Value>(sizes).take_front(loops.numBatch).drop_front(isPacked));
  Value total = sizes[loops.query];
  counts.push_back(isPacked ? getFirstSlot(b.add(countOffsets(), 1), total)
                            : b.ceilDiv(total, tileRows));
  return getAsOpFoldResult(counts);
}

/// Builds the search for the last segment that starts at or before `slot`.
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

/// Moves `item`, whose number is still its slot, to its segment. Returns
/// whether that is a sequence.
Value WorkItems::locatePacked(WorkItem &item) {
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
  item.rows = b.max(rows, b.mul(item.number, tileRows));
  item.queries = {start, b.select(isSequence, rows, 0)};
  return isSequence;
}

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
  // The rows outside of all sequences depend only on the offsets around them.
  if (isSequence)
    item.isValid =
        b.select(isSequence, item.isValid, b.both(areSorted, hasValidOffsets));
  return item;
}
