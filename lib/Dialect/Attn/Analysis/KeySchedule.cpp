//===- KeySchedule.cpp ----------------------------------------------------===//
//
// Turns ranges of keys, or lists of blocks, into the iterations of one loop.
// The number of ranges is known when compiling but their bounds are not, so
// sorting the ranges and skipping the gaps is straight-line code of selects.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

void KeySchedule::reverse(IndexBuilder &b, Value unless) {
  Value mirror = b.sub(b.add(iterations.begin, iterations.end), 1);
  getTile = [=, forward = getTile](IndexBuilder &b, Value iteration) {
    return forward(b, b.select(unless, iteration, b.sub(mirror, iteration)));
  };
}

void KeySchedule::keepPart(IndexBuilder &b, Value part, Value numParts) {
  Value share = b.ceilDiv(b.sub(iterations.end, iterations.begin), numParts);
  iterations.begin =
      b.min(b.add(iterations.begin, b.mul(part, share)), iterations.end);
  iterations.end = b.min(b.add(iterations.begin, share), iterations.end);
}

void KeySchedule::keepTile(IndexBuilder &b, Value number) {
  auto search = scf::ForOp::create(b, iterations.begin, iterations.end,
                                   b.index(1), iterations.end);
  b.setInsertionPointToStart(search.getBody());
  KeyTile tile = getTile(b, search.getInductionVar());
  Value matches = b.equal(tile.number, number);
  if (tile.exists)
    matches = b.both(tile.exists, matches);
  scf::YieldOp::create(b, b.select(matches, search.getInductionVar(),
                                   search.getRegionIterArg(0)));
  b.setInsertionPointAfter(search);
  iterations.begin = search.getResult(0);
  iterations.end = b.min(b.add(iterations.begin, 1), iterations.end);
}

/// Merges all ranges that start at key 0 into one, which needs no sorting at
/// run time.
static void mergePrefixes(IndexBuilder &b, SmallVector<IndexRange> &ranges) {
  auto *rest =
      llvm::partition(ranges, [](IndexRange range) { return !range.begin; });
  for (; rest - ranges.begin() > 1; rest = ranges.erase(rest - 1)) {
    Value &end = ranges.front().end, other = rest[-1].end;
    end = end && other ? b.max(end, other) : Value();
  }
}

SmallVector<IndexRange> attn::findSeenKeys(IndexBuilder &b, ScoredOp step,
                                           const MaskFormula &formula,
                                           const Lengths &lengths) {
  SmallVector<IndexRange> seen =
      solveMask(b, step, formula, {b.index(0), lengths.queries}, lengths.keys)
          .possible;
  mergePrefixes(b, seen);
  if (llvm::any_of(seen, [](IndexRange x) { return !x.begin && !x.end; }))
    return {};
  // A range that only the end of the keys cuts short is left open, so that TMA
  // can still load its last tile of V as one box.
  Value never = b.index(INT32_MAX);
  for (auto &[begin, end] : seen) {
    begin = begin ? begin : b.index(0);
    end = end ? b.select(b.less(end, lengths.keys), end, never) : never;
  }
  return seen;
}

/// Rewrites `ranges` to be sorted and disjoint, with the same union. An
/// unrolled bubble sort will do, as a mask has few shapes.
static void sortAndMakeDisjoint(IndexBuilder &b,
                                MutableArrayRef<IndexRange> ranges) {
  assert(!ranges.empty() && "an empty schedule is one empty range");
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

  // Round outward to tiles, but keep an empty range empty.
  SmallVector<IndexRange> visited;
  for (auto [begin, end] : visible.possible) {
    end = end ? end : keys;
    Value first = begin ? b.div(begin, tileKeys) : b.index(0);
    Value past = b.ceilDiv(end, tileKeys);
    visited.push_back(
        {first, begin ? b.select(b.less(begin, end), past, first) : past});
  }
  sortAndMakeDisjoint(b, visited);
  // An iteration's number is its tile's, less the gaps before that tile. A gap
  // is recorded as the first iteration after it, and its width in tiles.
  IndexRange iterations = visited.front();
  SmallVector<std::pair<Value, Value>> gaps;
  for (auto [before, range] : llvm::zip(visited, llvm::drop_begin(visited))) {
    gaps.emplace_back(iterations.end, b.sub(range.begin, before.end));
    iterations.end = b.add(iterations.end, b.sub(range.end, range.begin));
  }

  // Round inward: a tile needs no mask only if all of its keys are certain.
  SmallVector<IndexRange> whole;
  for (auto [begin, end] : visible.certain)
    whole.push_back({begin ? b.ceilDiv(begin, tileKeys) : begin,
                     end ? b.div(end, tileKeys) : end});
  return {iterations, [=](IndexBuilder &b, Value iteration) {
            KeyTile tile{iteration, b.boolean(false), Value()};
            for (auto [next, width] : gaps)
              tile.number = b.add(tile.number,
                                  b.select(b.less(iteration, next), 0, width));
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

std::optional<KeySchedule> attn::scheduleEdgeFirst(IndexBuilder &b,
                                                   const VisibleKeys &visible,
                                                   Value keys,
                                                   int64_t tileKeys) {
  auto isPrefix = [](ArrayRef<IndexRange> ranges) {
    return ranges.size() == 1 && !ranges[0].begin && ranges[0].end;
  };
  if (!isPrefix(visible.possible) || !isPrefix(visible.certain))
    return std::nullopt;
  Value tiles = b.ceilDiv(visible.possible[0].end, tileKeys);
  Value whole =
      b.min(b.div(b.min(visible.certain[0].end, keys), tileKeys), tiles);
  Value masked = b.sub(tiles, whole);
  return KeySchedule{
      {b.index(0), tiles}, [=](IndexBuilder &b, Value iteration) {
        Value isWhole = b.compare(arith::CmpIPredicate::sge, iteration, masked);
        Value number = b.sub(iteration, masked);
        return KeyTile{b.select(isWhole, number, b.add(number, tiles)), isWhole,
                       Value()};
      }};
}

KeySchedule attn::scheduleByList(IndexBuilder &b, const Coverage &coverage,
                                 ValueRange batch, Value firstRow, Value keys,
                                 int64_t tileKeys, bool wholeIsFull) {
  Value blockRow = b.div(firstRow, coverage.blockShape[0]);
  // The indices of this work item's row. A dimension of size 1 broadcasts.
  auto getRow = [&](Value tensor, int64_t numBatch) {
    SmallVector<Value> indices;
    for (unsigned dim : llvm::seq(numBatch))
      indices.push_back(BlockList::getLoop(tensor, dim) ? batch[dim]
                                                        : b.index(0));
    indices.push_back(blockRow);
    return indices;
  };

  /// This work item's entries in one list: `tensor[indices..., 0 : count]`.
  struct Row {
    Value tensor, count;
    SmallVector<Value> indices;
  };
  assert(coverage.blockShape[1] % tileKeys == 0 &&
         "a tile must not straddle two blocks");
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
    // An entry that names no tile falls back on tile 0. Without keys there is
    // no such tile, so nothing is visited.
    count = b.clampToIndex(count, b.select(b.less(0, keys), room, 0));
    rows.push_back({list.indices, count, getRow(list.indices, numBatch)});
    numEntries = b.add(count, numEntries);
  }

  auto getTile = [=](IndexBuilder &b, Value iteration) {
    auto read = [&](const Row &row, Value entry) {
      SmallVector<Value> indices = row.indices;
      indices.push_back(entry);
      Value block = tensor::ExtractOp::create(b, row.tensor, indices);
      // Map an entry that is negative or too large to just past the last block.
      Value zero = arith::ConstantOp::create(b, b.getZeroAttr(block.getType()));
      Value past = b.ceilDiv(numTiles, tilesPerBlock);
      return b.select(b.less(block, zero), past, b.clampToIndex(block, past));
    };
    Value entry = b.div(iteration, tilesPerBlock);
    Value block = read(rows.front(), entry), isWhole = b.boolean(false);
    if (rows.size() > 1) {
      isWhole = b.compare(arith::CmpIPredicate::sge, iteration,
                          b.mul(rows[0].count, tilesPerBlock));
      block =
          b.select(isWhole, read(rows[1], b.sub(entry, rows[0].count)), block);
    }
    Value number =
        b.add(b.mul(block, tilesPerBlock), b.rem(iteration, tilesPerBlock));
    Value exists = b.less(number, numTiles);
    return KeyTile{b.select(exists, number, 0),
                   wholeIsFull ? isWhole : b.both(exists, isWhole), exists};
  };
  return {{b.index(0), b.mul(numEntries, tilesPerBlock)}, getTile, isValid};
}
