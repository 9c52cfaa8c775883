//===- QuerySum.cpp -------------------------------------------------------===//
//
// Builds the additions to a `query_sum`, and their turns.
//
//===----------------------------------------------------------------------===//

#include "QuerySum.h"

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

QuerySum::QuerySum(GradientOp gradient)
    : op(gradient), sums(updateInPlace(op, op.getQuerySumMutable()[0])) {
  if (!gradient.getTurns())
    return;
  counts = updateInPlace(gradient, gradient.getTurnsMutable()[0]);
  gradient.getTurnsMutable().clear();
  op = dropFirstResult(gradient);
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

/// Builds the tiles that two work items of the same batch position as `item`
/// visit.
static std::array<IndexRange, 2> findTiles(IndexBuilder &b, ScoredOp step,
                                           const WorkItem &item,
                                           std::array<Value, 2> numbers,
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
  std::array tiles = {find(numbers[0]), find(numbers[1])};
  own.erase();
  return tiles;
}

Value QuerySum::locate(IndexBuilder &b, const WorkItem &item,
                       ValueRange position, ValueRange sizes, TileShape shape,
                       StringRef keyOrder) {
  assert(isOrdered() && "only turns make a chain");
  ScoredOp own = specialize(b, op, item);
  if (MaskFormula(own).possible.size() > 1)
    emitRemark(op.getLoc(), "dQ is added in turns, so every tile is visited: "
                            "the mask is a union of shapes");
  own.erase();

  rank = position.back();
  Value length = b.max(sizes.back(), 1), highest = b.sub(length, 1);
  isForward = b.boolean(keyOrder == "forward");
  Value countsDown = b.boolean(false);
  if (!op.getMask().empty()) {
    auto [low, high] = findTiles(b, op, item, {b.index(0), highest}, shape);
    if (keyOrder == "auto")
      isForward = b.compare(arith::CmpIPredicate::ne, low.begin, high.begin);
    countsDown = b.select(isForward, b.less(low.begin, high.begin),
                          b.less(high.end, low.end));
  }
  if (!op.getMask().empty() && keyOrder == "auto") {
    Value chain = b.index(0);
    for (auto [index, size] : llvm::zip(position.drop_back(), sizes))
      chain = b.add(b.mul(chain, size), index);
    // The device's own count would make the bits depend on the device.
    Value isLate =
        b.compare(arith::CmpIPredicate::sge,
                  b.add(chain, b.ceilDiv(hopper::kMultiprocessors, length)),
                  b.product(sizes.drop_back()));
    isForward = b.bitXor(isForward, isLate);
    countsDown = b.bitXor(countsDown, isLate);
  }
  auto getNumber = [&](Value place) {
    return b.select(countsDown, b.sub(highest, place), place);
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
    std::array<IndexRange, 2> found =
        findTiles(b, op, item, {item.number, previous}, shape);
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
  auto slice = init.get().getDefiningOp<tensor::ExtractSliceOp>();
  b.setInsertionPoint(tiled);
  init.set(createFilled(b, slice.getMixedSizes(), APFloat(0.0F)));
  Value part = tiled.getTiedOpResult(&init);
  part.setType(init.get().getType());
  b.setInsertionPointAfter(tiled);
  SmallVector<Value> offsets =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), slice.getMixedOffsets());
  slice.erase();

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
