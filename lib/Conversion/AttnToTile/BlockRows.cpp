//===- BlockRows.cpp ------------------------------------------------------===//
//
// The row-wise programs that make lists of blocks.
//
//===----------------------------------------------------------------------===//

#include "RowPrograms.h"

#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// A thread walks a list alone, and reads so many entries before it waits.
static constexpr int64_t kBatch = 32;

/// Builds how many of the entries in one row of a list name `block`. That is at
/// least 2 if the row's count does not fit the list.
static Value countEntries(RowBuilder &b, BlockList list, ArrayRef<Value> row,
                          Value block) {
  size_t numBatch = cast<ShapedType>(list.counts.getType()).getRank() - 1;
  auto read = [&](Value memory, ValueRange entry) {
    SmallVector<Value> indices;
    for (unsigned dim : llvm::seq(numBatch))
      indices.push_back(BlockList::getLoop(memory, dim) ? row[dim]
                                                        : b.index(0));
    indices.push_back(row.back());
    llvm::append_range(indices, entry);
    return b.read(memory, indices);
  };
  auto widen = [&](Value x) {
    return getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getI64Type(), x);
  };
  Value count = widen(read(list.counts, {})), wanted = widen(block),
        room = b.size(list.indices, numBatch + 1);
  Value fits = b.compare(arith::CmpIPredicate::ule, count, widen(room));
  Value none = b.i32(0), start = b.select(fits, none, b.i32(2));
  Value end = b.select(
      fits,
      getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getIndexType(), count),
      0);
  return b
      .fold(end, kBatch, start,
            [&](Value first, ValueRange soFar) {
              Value found = soFar.front();
              for (int64_t i : llvm::seq(kBatch)) {
                Value entry = b.add(first, i),
                      isUsed = b.less(widen(entry), count);
                Value matches = b.both(
                    b.equal(widen(read(list.indices, entry)), wanted), isUsed);
                found = b.add(
                    found, arith::ExtUIOp::create(b, b.getI32Type(), matches));
              }
              return SmallVector<Value>{found};
            })
      .front();
}

void attn::buildMarks(RowBuilder &b, MarkBlocksOp op,
                      const IRMapping &memrefs) {
  Value marks = memrefs.lookup(op.getMarks());
  // Each row of the table is a matrix of one column. A tile then reads just one
  // row of each list, and only as far as its count.
  SmallVector<Value> sizes = b.sizes(marks);
  sizes.push_back(b.index(1));
  b.forEachInMatrices(
      sizes,
      [&](ValueRange inMatrix) {
        SmallVector<Value> position = inMatrix.drop_back();
        Value column = position.pop_back_val();
        Value mark = b.i32(MarkBlocksOp::Hidden), entries = b.i32(0);
        for (size_t i = 0; i < op.getLists().size(); i += 2) {
          BlockList list{memrefs.lookup(op.getLists()[i]),
                         memrefs.lookup(op.getLists()[i + 1])};
          Value found = countEntries(b, list, position, column);
          Value own =
              b.i32(i == 0 ? MarkBlocksOp::Masked : MarkBlocksOp::Whole);
          mark = b.select(b.less(b.i32(0), found), own, mark);
          entries = b.add(found, entries);
        }
        position.push_back(column);
        Value isRepeated = b.less(b.i32(1), entries);
        b.write(b.select(isRepeated, b.i32(MarkBlocksOp::Repeated), mark),
                marks, position);
      },
      hopper::kMmaColumnStep);
}

/// Builds the mark at `position` in the table, as `op` reads that.
static Value readMark(RowBuilder &b, ListBlocksOp op, Value table,
                      SmallVector<Value> position) {
  if (op.getByRows())
    std::swap(position.back(), position.end()[-2]);
  Value entry = b.read(table, position);
  if (!op.hasTallies())
    return entry;
  Value isWhole =
      b.equal(entry, b.i64(SurveyOp::kBlockSize * SurveyOp::kBlockSize));
  Value mark = b.select(isWhole, b.i32(MarkBlocksOp::Whole),
                        b.i32(MarkBlocksOp::Masked));
  return b.select(b.equal(entry, b.i64(0)), b.i32(MarkBlocksOp::Hidden), mark);
}

/// The same for a `position` that counts groups of columns.
static Value markGroup(RowBuilder &b, ListBlocksOp op, Value table,
                       SmallVector<Value> position) {
  int64_t group = op.getGroup();
  Value first = b.mul(position.back(), group), least, most;
  for (int64_t member : llvm::seq(group)) {
    position.back() = b.add(first, member);
    Value mark = readMark(b, op, table, position);
    least = least ? b.min(least, mark) : mark;
    most = most ? b.max(most, mark) : mark;
  }
  Value isPartlyWhole =
      b.both(b.less(least, most), b.less(most, b.i32(MarkBlocksOp::Repeated)));
  return b.select(isPartlyWhole, b.i32(MarkBlocksOp::Masked), most);
}

/// A list is cut into chunks, each of which is a row of the program. That first
/// counts the entries before its chunk. Then each of its blocks either is the
/// next entry of a list, or puts -1 in the last free one.
void attn::buildLists(RowBuilder &b, ListBlocksOp op,
                      const IRMapping &memrefs) {
  constexpr int64_t kChunks = 16;
  Value table = memrefs.lookup(op.getMarks());
  auto lists = llvm::map_to_vector(op.getLists(),
                                   [&](Value x) { return memrefs.lookup(x); });
  SmallVector<Value> rowSizes = b.sizes(lists[1]);
  Value numBlocks = std::exchange(rowSizes.back(), b.index(kChunks));
  Value chunkSize = b.ceilDiv(numBlocks, kChunks);
  int64_t batch = llvm::divideCeil(kBatch, op.getGroup());
  b.forEachElement(
      b.product(rowSizes), b.index(1), hopper::kMmaColumnStep,
      [&](Value row, Value) {
        SmallVector<Value> position = b.delinearize(row, rowSizes);
        Value chunk = position.pop_back_val(), begin = b.mul(chunk, chunkSize),
              zero = b.index(0), none = b.i32(-1);
        auto getMark = [&](Value block) {
          SmallVector<Value> inTable = position;
          inTable.insert(inTable.end() - 1, block);
          return markGroup(b, op, table, inTable);
        };
        auto belongs = [&](Value mark, size_t list) {
          return b.equal(mark, b.i32(list == 0 ? MarkBlocksOp::Masked
                                               : MarkBlocksOp::Whole));
        };
        // Each list's count before the chunk, and then the largest mark.
        ValueRange before =
            b.fold(numBlocks, batch, {zero, zero, b.i32(0)},
                   [&](Value first, ValueRange state) {
                     SmallVector<Value> next = state;
                     for (int64_t i : llvm::seq(batch)) {
                       Value block = b.add(first, i), mark = getMark(block);
                       for (size_t list : {0, 1})
                         next[list] = b.add(
                             next[list], b.select(b.both(belongs(mark, list),
                                                         b.less(block, begin)),
                                                  1, 0));
                       next.back() = b.max(next.back(), mark);
                     }
                     return next;
                   });
        ValueRange counts = b.fold(
            chunkSize, 1, before.take_front(2),
            [&](Value step, ValueRange state) {
              Value block = b.add(begin, step), mark = getMark(block);
              SmallVector<Value> next = state;
              for (size_t list : {0, 1}) {
                Value matches = belongs(mark, list);
                Value lastFree =
                    b.add(state[list], b.sub(b.sub(numBlocks, 1), block));
                SmallVector<Value> entry = position;
                entry.push_back(
                    b.select(matches, state[list],
                             b.select(b.less(block, numBlocks), lastFree, -1)));
                b.write(b.select(matches, b.i32(block), none),
                        lists[2 * list + 1], entry);
                next[list] = b.add(state[list], b.select(matches, 1, 0));
              }
              return next;
            });
        Value repeats = b.equal(before.back(), b.i32(MarkBlocksOp::Repeated));
        for (size_t list : {0, 1})
          b.write(b.select(repeats, none, b.i32(counts[list])), lists[2 * list],
                  position, b.equal(chunk, kChunks - 1));
      });
}
