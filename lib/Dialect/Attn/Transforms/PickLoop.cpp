//===- PickLoop.cpp -------------------------------------------------------===//
//
// Tiles a step whose queries pick their keys. No two queries share a tile of K,
// so a work item has one query, and its rows are that query's packed heads:
//
//   scf.for %n = 0 to ceil(entries / N) {
//     %k = attn.pick %keys dim 1 by %picks[%query, %n * N]
//     %v = attn.pick %values ...
//     attn.online_step ins(%q, %k, %v) mask { is a key && the original mask }
//   }
//
// The key loop then counts entries of the list, so the regions read a key's
// position from there. The mask bounds no loop.
//
//===----------------------------------------------------------------------===//

#include "KeyLoop.h"

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

void attn::narrowToQuery(IndexBuilder &b, ScoredOp step, Window &window,
                         const WorkItem &item, Value number, int64_t rows) {
  Domain domain = step.getDomain();
  int64_t unit = step.getCoverage().rowsPerQuery;
  Value first = b.mul(item.number, unit);
  // An idle item has no rows.
  Value own = b.min(b.sub(item.rows, first), unit),
        skipped = b.min(b.mul(number, rows), own);
  window.offsets[domain.query] = b.add(first, skipped);
  // Folded, the size would not show how many rows to store.
  window.sizes[domain.query] =
      arith::MinSIOp::create(b, b.sub(own, skipped), b.index(rows)).getResult();
  window.sizes[domain.key] = getAsOpFoldResult(item.keys.length);
}

/// Makes the regions of `tiled` take their keys from the entries at `place`,
/// and hides those that name none of the `keys`.
static void readPositions(ScoredOp tiled, Value picks, ArrayRef<Value> place,
                          Value keys) {
  unsigned loop = tiled.getDomain().key;
  auto read = [&](IndexBuilder &b) {
    SmallVector<Value> at(place);
    at.back() = b.add(IndexOp::create(b, loop), at.back());
    return std::pair<Value, Value>(at.back(),
                                   tensor::ExtractOp::create(b, picks, at));
  };
  SmallVector<IndexOp> positions;
  tiled.walk([&](IndexOp index) {
    if (index.getLoop() == loop)
      positions.push_back(index);
  });
  IndexBuilder outside(tiled);
  Value last = outside.max(outside.sub(keys, 1), 0),
        entries = outside.createOrFold<tensor::DimOp>(picks, place.size() - 1);
  for (IndexOp index : positions) {
    IndexBuilder b(index);
    index.replaceAllUsesWith(b.clampToIndex(read(b).second, last));
    index.erase();
  }
  restrictMask(tiled, [&](IndexBuilder &b) {
    auto [number, entry] = read(b);
    return b.both(b.less(number, entries), b.isAtMost(entry, last));
  });
}

scf::ForOp attn::buildPickLoop(IndexBuilder &b, ScoredOp step,
                               const WorkItem &item, const Window &window,
                               int64_t tileKeys, ValueRange state) {
  Coverage coverage = step.getCoverage();
  int64_t rank = cast<ShapedType>(coverage.picks.getType()).getRank();
  ScoredOp itemStep = specialize(b, step, item);
  SmallVector<IndexRange> seen =
      findSeenKeys(b, itemStep, MaskFormula(itemStep),
                   {item.queries.length, item.keys.length});

  Value isUsed = b.both(
      b.less(b.mul(item.number, coverage.rowsPerQuery), item.queries.length),
      b.less(0, item.keys.length));
  Value tiles = b.ceilDiv(
      b.createOrFold<tensor::DimOp>(coverage.picks, rank - 1), tileKeys);
  KeySchedule schedule{{b.index(0), b.select(isUsed, tiles, 0)}, nullptr};
  if (item.numParts)
    schedule.keepPart(b, item.batch.back(), item.numParts);
  SmallVector<Value> place(ArrayRef(item.batch).take_front(rank - 2));
  place.push_back(
      b.add(b.div(item.queries.start, coverage.rowsPerQuery), item.number));

  auto loop = scf::ForOp::create(b, schedule.iterations.begin,
                                 schedule.iterations.end, b.index(1), state);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  place.push_back(b.mul(loop.getInductionVar(), tileKeys));
  auto tiled = cast<ScoredOp>(
      tileWith(b, itemStep, window, itemStep->getNumOperands() - state.size(),
               loop.getRegionIterArgs()));
  scf::YieldOp::create(b, tiled->getResults());
  itemStep.erase();

  Domain domain = tiled.getDomain();
  b.setInsertionPoint(tiled);
  for (OpOperand &input : tiled->getOpOperands().take_front(3)) {
    bool isQuery = input.getOperandNumber() == 0;
    unsigned dim = domain.getDim(input, isQuery ? domain.query : domain.key);
    input.get().getDefiningOp()->moveBefore(loop);
    moveToSequence(input, dim, isQuery ? item.queries.start : item.keys.start);
    if (isQuery)
      continue;
    if (llvm::is_contained(getSummedOperands(tiled), &input))
      skipUnseen(b, input, domain.key, seen, b.index(0));
    auto whole = cast<RankedTensorType>(input.get().getType());
    SmallVector<int64_t> shape(whole.getShape());
    shape[dim] = tileKeys;
    Type picked = whole.clone(shape);
    input.set(
        PickOp::create(b, picked, input.get(), dim, coverage.picks, place));
  }
  readPositions(tiled, coverage.picks, place, item.keys.length);
  return loop;
}
