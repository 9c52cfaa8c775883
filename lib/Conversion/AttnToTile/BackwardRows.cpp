//===- BackwardRows.cpp ---------------------------------------------------===//
//
// The row-wise programs around a backward pass's MMAs: δ, the lists of the
// blocks of queries that see each block of keys, and the rounding of sums.
//
//===----------------------------------------------------------------------===//

#include "RowPrograms.h"

#include "GradientStep.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Builds the rows of `terms` for one query, which is at `position` in δ. The
/// program's column `lane` writes the copy of that number, if there is one.
static void buildTerms(RowBuilder &b, DeltaOp op, const IRMapping &memrefs,
                       const SmallVector<Value> &position, Value lane,
                       Value delta) {
  unsigned along = *op.getAlong();
  Value terms = memrefs.lookup(op.getTerms());
  SmallVector<Value> rotated = position;
  std::optional<Value> copy;
  if (DeltaOp::hasCopies(op.getTerms(), op.getDelta())) {
    copy = lane;
    Value shifted = b.sub(position[along], lane);
    rotated[along] = b.select(b.less(shifted, 0),
                              b.add(shifted, b.sizes(terms).back()), shifted);
  }
  auto write = [&](int64_t row, Value term) {
    b.write(term, terms,
            DeltaOp::arrangeTerms(rotated, along, b.index(row), copy));
  };
  auto equal = [&](Value x, Value y) -> Value {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, x, y);
  };
  auto split = [&](int64_t firstRow, Value rest) {
    for (int64_t row : llvm::seq(DeltaOp::kTermsPerFloat)) {
      Value term = b.convert(rest, b.getBF16Type());
      write(firstRow + row, term);
      // An infinite term leaves no rest.
      Value taken = b.convert(term, b.getF32Type());
      Value left = arith::SubFOp::create(b, rest, taken);
      rest = b.select(equal(rest, taken), b.real(0), left);
    }
  };
  split(0, arith::NegFOp::create(b, delta));
  if (!op.getLse())
    return;
  Value lse = b.read(memrefs.lookup(op.getLse()), position);
  Value scale = memrefs.lookup(op.getScale()),
        size = math::AbsFOp::create(b, scale);
  auto isBelow = [&](Value x, Value y) -> Value {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x, y);
  };
  Value divides = b.both(isBelow(b.real(1 / DeltaOp::kLargestScale), size),
                         isBelow(size, b.real(DeltaOp::kLargestScale)));
  Value isEmpty = equal(lse, b.real(-INFINITY));
  Value isLeftOut =
      b.select(divides, b.bitXor(isCoarse(b, lse), isEmpty), b.boolean(true));
  b.write(b.select(divides, b.i32(DeltaOp::Coarse), b.i32(DeltaOp::All)),
          memrefs.lookup(op.getCoarse()), b.index(0), isLeftOut);
  lse = b.select(isEmpty, b.real(INFINITY), lse);
  Value shift = arith::DivFOp::create(b, lse, arith::NegFOp::create(b, scale));
  split(DeltaOp::kTermsPerFloat, b.select(isLeftOut, b.real(0), shift));
}

void attn::buildDelta(RowBuilder &b, DeltaOp delta, const IRMapping &memrefs) {
  // A matrix has the summed dimension, and the last one or else that along
  // which δ lies. Those are the queries. The other dimensions are its batch.
  SmallVector<Value> sizes = b.sizes(memrefs.lookup(delta.getOutput()));
  AffineMap map = delta.getMap();
  unsigned summed = delta.getSummedDim(), last = sizes.size() - 1;
  unsigned rows =
      summed == last ? map.getDimPosition(map.getNumResults() - 1) : last;
  auto order = llvm::filter_to_vector(llvm::seq(last + 1), [&](unsigned dim) {
    return dim != rows && dim != summed;
  });
  order.append({rows, summed});
  constexpr int64_t lanes = hopper::kPanelColumns;
  // Queries past the end read zeros, and so pad the terms.
  if (Value terms = memrefs.lookupOrNull(delta.getTerms()))
    sizes[map.getDimPosition(*delta.getAlong())] = b.sizes(terms).back();
  auto counts =
      llvm::map_to_vector(order, [&](unsigned x) { return sizes[x]; });
  counts.back() = b.index(lanes);

  b.forEachInMatrices(counts, [&](ValueRange ordered) {
    SmallVector<Value> position(sizes.size());
    for (auto [dim, index] : llvm::zip(order, ordered))
      position[dim] = index;
    auto read = [&](Value tensor) {
      return b.convert(b.read(memrefs.lookup(tensor), position),
                       b.getF32Type());
    };
    ValueRange partial = b.fold(
        sizes[summed], lanes, b.real(0), [&](Value first, ValueRange sum) {
          position[summed] = b.add(ordered.back(), first);
          Value output = read(delta.getOutput());
          return SmallVector<Value>{math::FmaOp::create(
              b, output, read(delta.getOutputGradient()), sum[0])};
        });
    Value sum = b.sumRow(partial.front());
    position = applyPermutationMap<Value>(map, position);
    if (Value gradient = delta.getLseGradient())
      sum = arith::SubFOp::create(b, sum,
                                  b.read(memrefs.lookup(gradient), position));
    b.write(sum, memrefs.lookup(delta.getDelta()), position);
    if (delta.getTerms())
      buildTerms(b, delta, memrefs, position, ordered.back(), sum);
  });
}

/// Each tile of keys is a matrix. One that nothing has written is read from
/// before the tensor's start, which gives zeros.
void attn::buildCollect(RowBuilder &b, CollectOp op, const IRMapping &memrefs) {
  Value sums = memrefs.lookup(op.getSums());
  int64_t keys = op.getKeysPerTurn();
  SmallVector<Value> sizes = b.sizes(sums);
  Value columns = sizes.pop_back_val();
  sizes.back() = b.ceilDiv(sizes.back(), keys);
  sizes.append({b.index(keys), columns});
  b.forEachInMatrices(sizes, [&](ValueRange position) {
    ValueRange place = position.drop_back(2);
    auto locate = [&](Value first) {
      SmallVector<Value> indices = place.drop_back();
      indices.append({arith::AddIOp::create(b, position.end()[-2], first),
                      position.back()});
      return indices;
    };
    Value first = b.mul(place.back(), keys);
    Value turn = b.read(memrefs.lookup(op.getTurns()), place);
    Value sum =
        b.read(sums, locate(b.select(b.equal(turn, b.i32(0)), -keys, first)));
    b.write(b.convert(sum, op.getType().getElementType()),
            memrefs.lookup(op.getOutput()), locate(first));
  });
}

void attn::buildSumOfParts(RowBuilder &b, SumPartsOp op,
                           const IRMapping &memrefs) {
  Value parts = memrefs.lookup(op.getParts()),
        output = memrefs.lookup(op.getOutput());
  b.forEachInMatrices(b.sizes(output), [&](ValueRange position) {
    ValueRange sum = b.fold(
        b.size(parts, 0), 1, b.real(0), [&](Value part, ValueRange soFar) {
          SmallVector<Value> place = {part};
          llvm::append_range(place, position);
          return SmallVector<Value>{
              arith::AddFOp::create(b, soFar.front(), b.read(parts, place))};
        });
    b.write(b.convert(sum.front(), op.getType().getElementType()), output,
            position);
  });
}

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
  return b
      .fold(room, 1, start,
            [&](Value entry, ValueRange found) {
              Value isUsed = b.less(widen(entry), count);
              Value matches = b.both(
                  b.equal(widen(read(list.indices, entry)), wanted), isUsed);
              return SmallVector<Value>{
                  b.add(found[0],
                        arith::ExtUIOp::create(b, b.getI32Type(), matches))};
            })
      .front();
}

void attn::buildMarks(RowBuilder &b, MarkBlocksOp op,
                      const IRMapping &memrefs) {
  Value marks = memrefs.lookup(op.getMarks());
  SmallVector<Value> rowSizes = b.sizes(marks);
  Value columns = rowSizes.pop_back_val();
  b.forEachElement(
      b.product(rowSizes), columns, hopper::kMmaDepth,
      [&](Value row, Value column) {
        SmallVector<Value> position = b.delinearize(row, rowSizes);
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
      });
}

/// Builds the mark of a group of blocks of keys. `position` is in the table,
/// but counts groups.
static Value markGroup(RowBuilder &b, Value marks, SmallVector<Value> position,
                       int64_t group) {
  Value first = b.mul(position.back(), group), least, most;
  for (int64_t member : llvm::seq(group)) {
    position.back() = b.add(first, member);
    Value mark = b.read(marks, position);
    least = least ? b.min(least, mark) : mark;
    most = most ? b.max(most, mark) : mark;
  }
  Value isPartlyWhole =
      b.both(b.less(least, most), b.less(most, b.i32(MarkBlocksOp::Repeated)));
  return b.select(isPartlyWhole, b.i32(MarkBlocksOp::Masked), most);
}

/// Entry n of a list walks its column of the table, and keeps the n-th match.
void attn::buildLists(RowBuilder &b, ListBlocksOp op,
                      const IRMapping &memrefs) {
  Value marks = memrefs.lookup(op.getMarks());
  auto lists = llvm::map_to_vector(op.getLists(),
                                   [&](Value x) { return memrefs.lookup(x); });
  SmallVector<Value> rowSizes = b.sizes(lists[1]);
  Value numBlocks = rowSizes.pop_back_val();
  // The counts are written even where the lists have no room for an entry.
  b.forEachElement(
      b.product(rowSizes), b.add(numBlocks, 1), hopper::kMmaDepth,
      [&](Value row, Value column) {
        SmallVector<Value> position = b.delinearize(row, rowSizes);
        Value zero = b.i32(0), none = b.i32(-1), entry = b.i32(column);
        // Each list's count and entry so far, and then the largest mark.
        SmallVector<Value> start = {zero, none, zero, none, zero};
        ValueRange found =
            b.fold(numBlocks, 1, start, [&](Value block, ValueRange state) {
              SmallVector<Value> inTable = position, next = state;
              inTable.insert(inTable.end() - 1, block);
              Value mark = markGroup(b, marks, inTable, op.getGroup());
              for (size_t i : {0, 2}) {
                Value matches =
                    b.equal(mark, b.i32(i == 0 ? MarkBlocksOp::Masked
                                               : MarkBlocksOp::Whole));
                next[i] =
                    b.add(state[i],
                          arith::ExtUIOp::create(b, b.getI32Type(), matches));
                Value isOwn = b.both(b.equal(state[i], entry), matches);
                next[i + 1] = b.select(isOwn, b.i32(block), state[i + 1]);
              }
              next.back() = b.max(state.back(), mark);
              return next;
            });
        Value repeats = b.equal(found.back(), b.i32(MarkBlocksOp::Repeated));
        for (size_t i : {0, 2})
          b.write(b.select(repeats, none, found[i]), lists[i], position);
        position.push_back(column);
        for (size_t i : {1, 3})
          b.write(found[i], lists[i], position);
      });
}
