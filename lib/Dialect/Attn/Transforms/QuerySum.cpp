//===- QuerySum.cpp -------------------------------------------------------===//
//
// Builds the additions to a `query_sum`, and their turns.
//
//===----------------------------------------------------------------------===//

#include "QuerySum.h"

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Support/Hopper.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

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
                       ValueRange position, ValueRange sizes,
                       StringRef keyOrder) {
  assert(isOrdered() && "only turns make a chain");
  ScoredOp own = specialize(b, op, item);
  MaskFormula formula(own);
  if (formula.possible.size() > 1)
    emitRemark(op.getLoc(), "dQ is added in turns, so every tile is visited: "
                            "the mask is a union of shapes");
  const Inequality *edge = findEdge(formula, keyOrder);
  own.erase();

  rank = position.back();
  Value length = b.max(sizes.back(), 1), isLate = b.boolean(false);
  if (edge && keyOrder == "auto") {
    Value chain = b.index(0);
    for (auto [index, size] : llvm::zip(position.drop_back(), sizes))
      chain = b.add(b.mul(chain, size), index);
    // The device's own count would make the bits depend on the device.
    Value after = b.sub(b.sub(b.product(sizes.drop_back()), 1), chain);
    isLate = b.less(b.mul(after, length), hopper::kMultiprocessors);
  }
  isForward = b.bitXor(
      isLate, b.boolean(edge ? edge->keyWeight > 0 : keyOrder == "forward"));
  Value countsDown = b.bitXor(isLate, b.boolean(edge && edge->tightens()));
  auto getNumber = [&](Value place) {
    return b.select(countsDown, b.sub(b.sub(length, 1), place), place);
  };
  // The first item stands in for the one before it, and so waits for a 0.
  previous = getNumber(b.max(b.sub(rank, 1), 0));
  return getNumber(rank);
}

scf::ForOp QuerySum::buildLoop(IndexBuilder &b, const WorkItem &item,
                               const Window &window, TileShape shape,
                               StringRef keyOrder, ValueRange state) const {
  SmallVector<IndexRange> seeing = findSeeingRows(b, op, item);
  std::optional<Walk> walk;
  IndexRange earlier;
  if (isOrdered()) {
    std::array<IndexRange, 2> found = findTiles(b, op, item, previous, shape);
    walk = {found[0], isForward};
    earlier = found[1];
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
  auto [part, offsets] = detachPart(b, init);

  SmallVector<Value> place;
  Value before, after;
  if (isOrdered()) {
    Value first = offsets[domain.getDim(init, domain.key)];
    Value number = b.div(first, shape.keys);
    place = item.batch;
    place.push_back(number);
    Value follows =
        b.both(b.compare(arith::CmpIPredicate::sge, number, earlier.begin),
               b.less(number, earlier.end));
    before = b.select(follows, rank, 0);
    after = b.add(rank, 1);
  }
  AccumulateOp::create(b, part, sums, offsets, counts, place, before, after);
  return loop;
}
