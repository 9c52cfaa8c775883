//===- Sequences.cpp ------------------------------------------------------===//
//
// Implements the numbering of work items.
//
//===----------------------------------------------------------------------===//

// The offsets cut packed queries into segments: the rows before the first
// offset, each sequence, and the rows after the last. Segment s takes the slots
// from `start / tileRows + s` on. That leaves room for all of its tiles and at
// most one idle slot, and needs no running total of tiles: the grid follows
// from the sizes alone, and a slot finds its segment by bisection.

#include "Sequences.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

WorkItems::WorkItems(IndexBuilder &b, OnlineStepOp step,
                     ArrayRef<OpFoldResult> sizes, int64_t tileRows)
    : b(b), loops(step.getDomain().numBatch), coverage(step.getCoverage()),
      sizes(getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes)),
      tileRows(tileRows) {}

/// Builds an element of `tensor`, from 0 to `high`. One outside of it is 0.
Value WorkItems::read(Value tensor, Value index, Value high) {
  return b.clampToIndex(tensor::ExtractOp::create(b, tensor, index), high);
}

Value WorkItems::readRows(Value tensor, Value index, Value high) {
  int64_t unit = coverage.rowsPerQuery;
  return b.mul(read(tensor, index, b.div(high, unit)), unit);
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

WorkItem WorkItems::locate(ValueRange position) {
  Value zero = b.index(0), queries = sizes[loops.query],
        keys = sizes[loops.key];
  WorkItem item{position.drop_back(),
                position.back(),
                queries,
                {zero, queries},
                {zero, keys}};
  if (Value offsets = coverage.queries.offsets) {
    Value segment = findSegment(position.back()), sequence = b.sub(segment, 1);
    Value start = readRows(offsets, sequence, queries);
    Value hasEnd = b.less(segment, countOffsets());
    Value end = b.select(hasEnd, readRows(offsets, segment, queries), queries);
    Value rows = b.max(b.sub(end, start), 0);
    item.batch.insert(item.batch.begin(), sequence);
    item.number = b.sub(position.back(), getFirstSlot(segment, start));
    item.rows = b.max(rows, b.mul(item.number, tileRows));
    item.queries = {start,
                    b.select(b.both(hasEnd, b.less(0, segment)), rows, 0)};
  }
  if (Value offsets = coverage.keys.offsets) {
    Value start = read(offsets, item.batch[0], keys);
    Value end = read(offsets, b.add(item.batch[0], 1), keys);
    item.keys = {start, b.max(b.sub(end, start), 0)};
  }
  if (Value lengths = coverage.queries.lengths)
    item.queries.length = readRows(lengths, item.batch[0], item.queries.length);
  if (Value lengths = coverage.keys.lengths)
    item.keys.length = read(lengths, item.batch[0], item.keys.length);
  if (coverage.isSplit)
    item.numParts = sizes[loops.numBatch - 1];
  if (Value starts = coverage.keyStarts) {
    Value skipped = read(starts, item.batch[0], item.keys.length);
    item.keys = {b.add(item.keys.start, skipped),
                 b.sub(item.keys.length, skipped)};
  }
  return item;
}
