//===- QuerySum.cpp -------------------------------------------------------===//
//
// Builds the additions to a `query_sum`, their turns, and the reading of the
// finished sum.
//
//===----------------------------------------------------------------------===//

#include "QuerySum.h"

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Support/Hopper.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

Value attn::alignSequence(IndexBuilder &b, Value sequence, Value offset,
                          int64_t tileRows) {
  return b.mul(b.add(b.add(b.div(offset, tileRows), sequence), 1), tileRows);
}

namespace {
/// Where the sequence of a work item lies in the shared sum of an op.
struct SumOrigin {
  /// `offset` is null unless the sequences are packed.
  SumOrigin(IndexBuilder &b, GradientOp op, const WorkItem &item, Value offset)
      : batch(ArrayRef(item.batch).drop_front(offset ? 1 : 0)) {
    Domain domain = op.getDomain();
    tileRows = GradientOp::getKeysPerTurn(domain.getStaticSize(domain.head));
    row = offset ? alignSequence(b, item.batch.front(), offset, tileRows)
                 : b.index(0);
  }

  /// Builds the place in the turns of the tile that has the sum's row `first`.
  SmallVector<Value> getTurn(IndexBuilder &b, Value first) const {
    SmallVector<Value> place(batch);
    place.push_back(b.div(first, tileRows));
    return place;
  }

  ArrayRef<Value> batch;
  int64_t tileRows;
  Value row;
};
} // namespace

Value attn::collectTile(IndexBuilder &b, GradientOp op, const WorkItem &item,
                        Window window, TileShape shape, Value start) {
  Domain domain = op.getDomain();
  SumOrigin origin(b, op, item,
                   op.getQueryOffsets() ? item.queries.start : Value());
  assert(origin.tileRows % shape.queries == 0 && "a tile has just one turn");
  Value first = b.mul(item.number, shape.queries);
  Value rows = op.getCoverage().hasOwnLengths(domain, domain.query)
                   ? b.sub(item.queries.length, first)
                   : b.index(INT32_MAX);
  if (Value turns = op.getFinalTurns()) {
    SmallVector<Value> place = origin.getTurn(b, b.add(origin.row, first));
    place.push_back(b.index(0));
    Value turn = tensor::ExtractOp::create(b, turns, place);
    rows = b.select(b.equal(turn, b.i32(0)), 0, rows);
  }

  auto own = cast<GradientOp>(*specialize(b, op, item));
  own.getFinalTurnsMutable().clear();
  window.narrow(b, domain.key, b.index(0), shape.keys);
  auto tiled = cast<GradientOp>(
      tileWith(b, own, window, own.getNumOperands() - 1, start));
  own.erase();
  OpOperand &sum = *tiled.getSharedSum();
  unsigned dim = domain.getDim(*op.getSharedSum(), domain.query);
  moveToSequence(sum, dim, origin.row);
  IndexBuilder before(tiled);
  sum.set(KeepSpansOp::create(before, sum.get(), dim, {before.index(0), rows}));
  return tiled.getResult(0);
}

QuerySum::QuerySum(GradientOp gradient)
    : op(gradient), sums(updateInPlace(op, op.getQuerySumMutable()[0])) {
  if (!gradient.getTurns())
    return;
  counts = updateInPlace(gradient, gradient.getTurnsMutable()[0]);
  gradient.getTurnsMutable().clear();
  op = cast<GradientOp>(dropFirstResult(gradient));
}

/// Builds the ranges of the rows that see some key. Those are the keys that
/// some row sees, if the mask is read with the two exchanged.
static SmallVector<IndexRange> findSeeingRows(IndexBuilder &b, ScoredOp step,
                                              const WorkItem &item) {
  Domain domain = step.getDomain();
  ScoredOp exchanged = specialize(b, step, item);
  exchanged.walk([&](IndexOp index) {
    index.setLoop(index.getLoop() == domain.key ? domain.query : domain.key);
  });
  SmallVector<IndexRange> rows =
      findSeenKeys(b, exchanged, MaskFormula(exchanged),
                   {item.keys.length, item.queries.length});
  exchanged.erase();
  if (!step.getCoverage().hasOwnLengths(domain, domain.query))
    return rows;
  if (rows.empty())
    return {{b.index(0), item.queries.length}};
  for (IndexRange &range : rows)
    range.end = b.min(range.end, item.queries.length);
  return rows;
}

/// Builds the tiles that `item` visits, and those that item `previous` does.
static std::array<IndexRange, 2> findTiles(IndexBuilder &b, ScoredOp step,
                                           const WorkItem &item, Value previous,
                                           TileShape shape) {
  ScoredOp own = specialize(b, step, item);
  MaskFormula formula(own);
  auto find = [&](Value number) {
    Value first = b.mul(number, shape.queries);
    return findUnbrokenTiles(
        b, own, formula,
        {first, b.min(b.add(first, shape.queries), item.queries.length)},
        {item.queries.length, item.keys.length}, shape.keys);
  };
  std::array tiles = {find(item.number), find(previous)};
  own.erase();
  return tiles;
}

/// Returns a bound on the keys that moves from row to row, or null. That is a
/// lower bound if there is one, unless `keyOrder` asks for either kind.
static const Inequality *findEdge(const MaskFormula &formula,
                                  StringRef keyOrder) {
  if (formula.possible.size() != 1)
    return nullptr;
  for (bool isLower : {true, false})
    for (const Inequality &edge : formula.possible.front())
      if (edge.key && (edge.keyWeight > 0) == isLower &&
          edge.tightens() != edge.loosens() &&
          keyOrder != (isLower ? "backward" : "forward"))
        return &edge;
  return nullptr;
}

Value QuerySum::locate(IndexBuilder &b, const WorkItem &item,
                       ValueRange position, ValueRange sizes, int64_t rows,
                       StringRef keyOrder) {
  assert(isOrdered() && "only turns make a chain");
  ScoredOp own = specialize(b, op, item);
  MaskFormula formula(own);
  if (formula.possible.size() > 1)
    emitRemark(op.getLoc(), "dQ is added in turns, so every tile is visited: "
                            "the mask is a union of shapes");
  const Inequality *edge = findEdge(formula, keyOrder);
  own.erase();

  rank = item.number;
  Value length = b.ceilDiv(item.queries.length, rows),
        isLate = b.boolean(false);
  if (edge && keyOrder == "auto") {
    Value index = b.index(0);
    for (auto [own, size] : llvm::zip(position, sizes))
      index = b.add(b.mul(index, size), own);
    Value chainEnd = b.add(b.sub(index, rank), length);
    // The device's own count would make the bits depend on the device.
    isLate =
        b.less(b.sub(b.product(sizes), chainEnd), hopper::kMultiprocessors);
  }
  isForward = b.bitXor(
      isLate, b.boolean(edge ? edge->keyWeight > 0 : keyOrder == "forward"));
  Value countsDown = b.bitXor(isLate, b.boolean(edge && edge->tightens()));
  if (!op.getCoverage().empty())
    countsDown = b.both(b.less(rank, length), countsDown);
  auto getNumber = [&](Value place) {
    return b.select(countsDown, b.sub(b.sub(length, 1), place), place);
  };
  // The first item stands in for the one before it, and so waits for a 0.
  previous = getNumber(b.max(b.sub(rank, 1), 0));
  return getNumber(rank);
}

scf::ForOp QuerySum::buildLoop(IndexBuilder &b, const WorkItem &item,
                               const Window &window, TileShape shape,
                               StringRef keyOrder, ValueRange state) {
  SmallVector<IndexRange> seeing = findSeeingRows(b, op, item);
  std::optional<Walk> walk;
  IndexRange earlier;
  if (isOrdered()) {
    std::array<IndexRange, 2> found = findTiles(b, op, item, previous, shape);
    walk = {found[0], isForward};
    earlier = found[1];
    if (!op.getCoverage().empty()) {
      Value hasRows =
          b.less(b.mul(item.number, shape.queries), item.queries.length);
      walk->tiles.end =
          b.select(b.both(item.isValid, hasRows), found[0].end, found[0].begin);
    }
  }
  scf::ForOp loop = buildKeyLoop(
      b, op, item, window, shape, keyOrder,
      [&](Value) { return llvm::to_vector(state); }, walk);
  GradientOp tiled = *loop.getOps<GradientOp>().begin();
  Domain domain = tiled.getDomain();

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(loop);
  skipUnseen(b, tiled.getQueryMutable(), domain.query, seeing,
             b.mul(item.number, shape.queries));

  OpOperand &init = tiled.getQuerySumMutable()[0];
  unsigned dim = domain.getDim(init, domain.key);
  SumOrigin origin(b, op, item, op.getKeyOffsets() ? item.keys.start : Value());
  moveToSequence(init, dim, b.sub(origin.row, item.keys.start));
  auto [part, offsets] = detachPart(b, init);

  SmallVector<Value> place;
  Value before, after;
  if (isOrdered()) {
    place = origin.getTurn(b, offsets[dim]);
    Value number = b.div(b.sub(offsets[dim], origin.row), shape.keys);
    Value follows =
        b.both(b.compare(arith::CmpIPredicate::sge, number, earlier.begin),
               b.less(number, earlier.end));
    before = b.select(follows, rank, 0);
    after = b.add(rank, 1);
  }
  AccumulateOp::create(b, part, sums, offsets, counts, place, before, after);
  return loop;
}
