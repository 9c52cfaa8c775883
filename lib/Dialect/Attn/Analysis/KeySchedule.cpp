//===- KeySchedule.cpp ----------------------------------------------------===//
//
// Implements the schedules of key tiles.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

void KeySchedule::reverse(IndexBuilder &b) {
  Value mirror = b.sub(b.add(trips.begin, trips.end), 1);
  getTile = [mirror, forward = getTile](IndexBuilder &b, Value trip) {
    return forward(b, b.sub(mirror, trip));
  };
}

void KeySchedule::keepPart(IndexBuilder &b, Value part, Value numParts) {
  Value share = b.ceilDiv(b.sub(trips.end, trips.begin), numParts);
  trips.begin = b.min(b.add(trips.begin, b.mul(part, share)), trips.end);
  trips.end = b.min(b.add(trips.begin, share), trips.end);
}

/// Makes one range of all those that start with the sequence.
static void mergePrefixes(IndexBuilder &b, SmallVector<IndexRange> &ranges) {
  auto *rest =
      llvm::partition(ranges, [](IndexRange range) { return !range.begin; });
  for (; rest - ranges.begin() > 1; rest = ranges.erase(rest - 1)) {
    Value &end = ranges.front().end, other = rest[-1].end;
    end = end && other ? b.max(end, other) : Value();
  }
}

SmallVector<IndexRange> attn::findSeenKeys(IndexBuilder &b, OnlineStepOp step,
                                           const MaskFormula &formula,
                                           const Lengths &lengths) {
  SmallVector<IndexRange> seen =
      solveMask(b, step, formula, {b.index(0), lengths.queries}, lengths.keys)
          .possible;
  mergePrefixes(b, seen);
  if (llvm::any_of(seen, [](IndexRange x) { return !x.begin && !x.end; }))
    return {};
  // A last tile that only the keys' end cuts short can still move in one box.
  Value never = b.index(INT32_MAX);
  for (auto &[begin, end] : seen) {
    begin = begin ? begin : b.index(0);
    end = end ? b.select(b.less(end, lengths.keys), end, never) : never;
  }
  return seen;
}

/// Builds sorted ranges that do not overlap and hold the same indices.
static void separate(IndexBuilder &b, MutableArrayRef<IndexRange> ranges) {
  for (size_t last = ranges.size() - 1; last > 0; --last) {
    for (size_t i : llvm::seq(last)) {
      IndexRange x = ranges[i], y = ranges[i + 1];
      Value swaps = b.less(y.begin, x.begin);
      ranges[i] = {b.min(x.begin, y.begin), b.select(swaps, y.end, x.end)};
      ranges[i + 1] = {b.max(x.begin, y.begin), b.select(swaps, x.end, y.end)};
    }
  }
  for (auto [before, range] : llvm::zip(ranges, ranges.drop_front())) {
    range.begin = b.max(range.begin, before.end);
    range.end = b.max(range.end, range.begin);
  }
}

KeySchedule attn::scheduleByMask(IndexBuilder &b, VisibleKeys visible,
                                 Value keys, int64_t tileKeys) {
  mergePrefixes(b, visible.possible);
  mergePrefixes(b, visible.certain);
  if (visible.possible.empty())
    visible.possible.push_back({Value(), b.index(0)});

  SmallVector<IndexRange> visited;
  for (auto [begin, end] : visible.possible) {
    end = end ? end : keys;
    Value first = begin ? b.div(begin, tileKeys) : b.index(0);
    Value past = b.ceilDiv(end, tileKeys);
    visited.push_back(
        {first, begin ? b.select(b.less(begin, end), past, first) : past});
  }
  separate(b, visited);
  // Trips count tiles, less the gaps between ranges. Each gap is the trip that
  // follows it, and its width.
  IndexRange trips = visited.front();
  SmallVector<std::pair<Value, Value>> gaps;
  for (auto [before, range] : llvm::zip(visited, llvm::drop_begin(visited))) {
    gaps.emplace_back(trips.end, b.sub(range.begin, before.end));
    trips.end = b.add(trips.end, b.sub(range.end, range.begin));
  }

  SmallVector<IndexRange> whole;
  for (auto [begin, end] : visible.certain)
    whole.push_back({begin ? b.ceilDiv(begin, tileKeys) : begin,
                     end ? b.div(end, tileKeys) : end});
  return {trips, [=](IndexBuilder &b, Value trip) {
            KeyTile tile{trip, b.boolean(false), Value()};
            for (auto [next, width] : gaps)
              tile.number =
                  b.add(tile.number, b.select(b.less(trip, next), 0, width));
            for (auto [begin, end] : whole) {
              Value isInside = end ? b.less(tile.number, end) : b.boolean(true);
              if (begin)
                isInside = b.both(
                    b.compare(arith::CmpIPredicate::sge, tile.number, begin),
                    isInside);
              tile.isWhole = b.either(isInside, tile.isWhole);
            }
            return tile;
          }};
}

KeySchedule attn::scheduleByList(IndexBuilder &b, const Coverage &coverage,
                                 ValueRange batch, Value firstRow, Value keys,
                                 int64_t tileKeys) {
  Value blockRow = b.div(firstRow, coverage.blockShape[0]);
  auto getRow = [&](Value tensor, int64_t numBatch) {
    SmallVector<Value> indices;
    for (unsigned dim : llvm::seq(numBatch))
      indices.push_back(BlockList::getLoop(tensor, dim) ? batch[dim]
                                                        : b.index(0));
    indices.push_back(blockRow);
    return indices;
  };

  struct Row {
    Value tensor, count;
    SmallVector<Value> indices;
  };
  int64_t tilesPerBlock = coverage.blockShape[1] / tileKeys;
  Value numTiles = b.ceilDiv(keys, tileKeys), numEntries = b.index(0);
  Value isValid = b.boolean(true);
  SmallVector<Row> rows;
  for (BlockList list : coverage.lists) {
    int64_t numBatch = cast<ShapedType>(list.counts.getType()).getRank() - 1;
    Value count = tensor::ExtractOp::create(b, list.counts,
                                            getRow(list.counts, numBatch));
    Value room = b.createOrFold<tensor::DimOp>(list.indices, numBatch + 1);
    isValid = b.both(b.isAtMost(count, room), isValid);
    count = b.clampToIndex(count, b.select(b.less(0, keys), room, 0));
    rows.push_back({list.indices, count, getRow(list.indices, numBatch)});
    numEntries = b.add(count, numEntries);
  }

  auto getTile = [=](IndexBuilder &b, Value trip) {
    auto read = [&](const Row &row, Value entry) {
      SmallVector<Value> indices = row.indices;
      indices.push_back(entry);
      Value block = tensor::ExtractOp::create(b, row.tensor, indices);
      // A negative entry, like one that is too large, is past the last block.
      Value zero = arith::ConstantOp::create(b, b.getZeroAttr(block.getType()));
      Value past = b.ceilDiv(numTiles, tilesPerBlock);
      return b.select(b.less(block, zero), past, b.clampToIndex(block, past));
    };
    Value entry = b.div(trip, tilesPerBlock);
    Value block = read(rows.front(), entry), isWhole = b.boolean(false);
    if (rows.size() > 1) {
      isWhole = b.compare(arith::CmpIPredicate::sge, entry, rows[0].count);
      block =
          b.select(isWhole, read(rows[1], b.sub(entry, rows[0].count)), block);
    }
    Value number =
        b.add(b.mul(block, tilesPerBlock), b.rem(trip, tilesPerBlock));
    Value exists = b.less(number, numTiles);
    return KeyTile{b.select(exists, number, 0), b.both(exists, isWhole),
                   exists};
  };
  return {{b.index(0), b.mul(numEntries, tilesPerBlock)}, getTile, isValid};
}
