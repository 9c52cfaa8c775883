//===- TileGradient.cpp ---------------------------------------------------===//
//
// Tiles an `attn.gradient`. For dK and dV, its queries are attention's keys:
//
//   scf.forall (batch..., query tile) {        // one work item
//     %sums = scf.for %member ... {            // if the sums leave out batch
//     loops
//       scf.for %n = %begin to %end iter_args(%sums) {
//         attn.gradient accumulates on a tile of each operand
//       }
//     }
//     linalg.copy %sums, into slices of the outputs
//   }
//
// 1. The heads of a group share dK and dV. One work item walks them all, so the
//    sums stay in registers and need no buffer.
// 2. An invalid work item starts from sums of NaN.
// 3. `--fa3-persist` takes later tiles for longer ones. Under a causal mask the
//    first keys have the most queries, so a transposed grid counts down.
//    QuerySum.h has what differs if work items share a sum.
// 4. A `score_sum` has a work item for each tile of keys too. Its key loop runs
//    once, or not at all where the tile is hidden. An op that `collects` a sum
//    has no key loop.
//
//===----------------------------------------------------------------------===//

#include "KeyLoop.h"
#include "QuerySum.h"
#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
class GradientTiler {
public:
  GradientTiler(GradientOp op, QuerySum *querySum, TileShape shape,
                StringRef keyOrder)
      : op(op), querySum(querySum), b(op), domain(op.getDomain()),
        coverage(op.getCoverage()), window(b, domain), shape(shape),
        keyOrder(keyOrder) {}

  LogicalResult run();

private:
  using Body = function_ref<SmallVector<Value>(const WorkItem &, const Window &,
                                               ValueRange)>;

  /// Builds `body` for each position in the `summed` loops, and carries values
  /// from one to the next.
  SmallVector<Value> forEachMember(const WorkItem &item, ValueRange start,
                                   Body body);
  /// Builds whether all members' counts of blocks fit their lists.
  Value checkLists(const WorkItem &item);
  /// Builds the start of the sums for the `outputs` of a work item.
  SmallVector<Value> buildSums(const Window &outputs, Value isValid);

  /// Makes the op in `loop` give its tile of dS, and stores that.
  void storeTile(scf::ForOp loop);

  GradientOp op;
  /// Each is null if the op has none.
  QuerySum *querySum;
  Value stored;
  IndexBuilder b;
  Domain domain;
  Coverage coverage;
  Window window;
  TileShape shape;
  StringRef keyOrder;
  /// The batch loops that the sums leave out, and their sizes.
  SmallVector<unsigned> summed;
  SmallVector<Value> summedSizes;
};
} // namespace

SmallVector<Value> GradientTiler::forEachMember(const WorkItem &item,
                                                ValueRange start, Body body) {
  if (summed.empty())
    return body(item, window, start);
  Value first = b.index(0), count = b.product(summedSizes);
  auto loop = scf::ForOp::create(b, first, count, b.index(1), start);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  WorkItem member = item;
  Window own = window;
  for (auto [batch, position] :
       llvm::zip(summed, b.delinearize(loop.getInductionVar(), summedSizes)))
    own.narrow(b, batch, member.batch[batch] = position, 1);
  scf::YieldOp::create(b, body(member, own, loop.getRegionIterArgs()));
  // The members usually share their rows, and the bounds of their key loops.
  moveLoopInvariantCode(loop);
  return loop.getResults();
}

Value GradientTiler::checkLists(const WorkItem &item) {
  if (coverage.lists.empty())
    return item.isValid;
  Value firstRow = b.mul(item.number, shape.queries);
  return forEachMember(
             item, item.isValid,
             [&](const WorkItem &member, const Window &, ValueRange soFar) {
               KeySchedule schedule =
                   scheduleByList(b, coverage, member.batch, firstRow,
                                  item.keys.length, shape.keys);
               return SmallVector<Value>{
                   b.both(schedule.isValid, soFar.front())};
             })
      .front();
}

SmallVector<Value> GradientTiler::buildSums(const Window &outputs,
                                            Value isValid) {
  Value zero = tile::createFloatConstant(b, b.getF32Type(), 0);
  Value start = b.select(isValid, zero,
                         tile::createFloatConstant(b, b.getF32Type(), NAN));
  SmallVector<Value> sums;
  for (OpOperand &init : op.getOwnSums()) {
    auto sizes =
        applyPermutationMap<OpFoldResult>(domain.getMap(init), outputs.sizes);
    Value empty = tensor::EmptyOp::create(b, sizes, b.getF32Type());
    sums.push_back(linalg::FillOp::create(b, start, empty).getResult(0));
  }
  return sums;
}

void GradientTiler::storeTile(scf::ForOp loop) {
  GradientOp tiled = *loop.getOps<GradientOp>().begin();
  OpBuilder::InsertionGuard guard(b);
  auto [part, offsets] = detachPart(b, tiled.getStoresMutable()[0]);
  StoreOp::create(b, part, stored, offsets);
}

LogicalResult GradientTiler::run() {
  if (op.getStores())
    stored = updateInPlace(op, op.getStoresMutable()[0]);
  SmallVector<OpFoldResult> gridSizes = window.sizes;
  for (unsigned loop :
       llvm::seq<unsigned>(coverage.queries.offsets ? 1 : 0, domain.numBatch)) {
    if (domain.accesses.back().second.isFunctionOfDim(loop))
      continue;
    if (loop == 0 && (coverage.hasOwnLengths(domain, domain.query) ||
                      coverage.hasOwnLengths(domain, domain.key)))
      return op.emitOpError("cannot be tiled, as it sums over its sequences");
    summed.push_back(loop);
    summedSizes.push_back(window.getSize(b, loop));
    gridSizes[loop] = b.getIndexAttr(1);
  }

  WorkItems items(b, op, gridSizes, shape.queries);
  size_t numSums = op.getOwnSums().size();
  SmallVector<OpFoldResult> counts = items.getCounts();
  size_t queryTiles = counts.size() - 1;
  if (op.getScoreSum())
    counts.push_back(getAsOpFoldResult(
        b.ceilDiv(window.getSize(b, domain.key), shape.keys)));
  auto grid =
      scf::ForallOp::create(b, counts, op.getDpsInits().take_back(numSums),
                            /*mapping=*/std::nullopt);
  b.setInsertionPointToStart(grid.getBody());
  SmallVector<Value> position = grid.getInductionVars();
  Value keyTile = op.getScoreSum() ? position.pop_back_val() : Value();
  bool takesTurns = querySum && querySum->isOrdered();
  if (op.isTransposed() && !takesTurns)
    position.back() =
        b.sub(b.sub(grid.getUpperBound(b)[queryTiles], 1), position.back());
  WorkItem item = items.locate(position, getUncheckedReads(op, op));
  if (takesTurns)
    item.number = querySum->locate(b, item, position, grid.getUpperBound(b),
                                   shape.queries, keyOrder);
  for (auto [loop, index] : llvm::enumerate(item.batch))
    if (!llvm::is_contained(summed, loop))
      window.narrow(b, loop, index, 1);
  window.narrowToQueries(b, domain, item, shape.queries);
  item.keyTile = keyTile;
  Window outputs = window;
  if (keyTile)
    outputs.narrow(b, domain.key, keyTile, shape.keys);

  op.setAccumulates(true);
  SmallVector<Value> sums = forEachMember(
      item, buildSums(outputs, checkLists(item)),
      [&](const WorkItem &member, const Window &own, ValueRange state) {
        if (op.getCollects())
          return SmallVector<Value>{
              collectTile(b, op, member, own, shape, state.front())};
        auto getState = [&](Value) { return llvm::to_vector(state); };
        scf::ForOp loop =
            querySum
                ? querySum->buildLoop(b, member, own, shape, keyOrder, state)
                : buildKeyLoop(b, op, member, own, shape, keyOrder, getState);
        if (stored)
          storeTile(loop);
        return SmallVector<Value>(loop.getResults());
      });

  for (auto [number, init, sum] : llvm::enumerate(op.getOwnSums(), sums)) {
    AffineMap map = domain.getMap(init);
    SmallVector<OpFoldResult> strides(map.getNumResults(), b.getIndexAttr(1));
    Value slice = tensor::ExtractSliceOp::create(
        b, init.get(), applyPermutationMap<OpFoldResult>(map, outputs.offsets),
        applyPermutationMap<OpFoldResult>(map, outputs.sizes), strides);
    auto copy = linalg::CopyOp::create(b, sum, slice);
    OpOperand &output = *copy.getDpsInitOperand(0);
    moveToSequence(output, domain.getDim(init, domain.query),
                   item.queries.start);
    insertResult(grid, number, output.get(), copy.getResult(0));
  }
  op.getResults().take_back(numSums).replaceAllUsesWith(grid.getResults());
  // Its write to a buffer would keep the op alive.
  op.getBinsMutable().clear();
  eraseWithProducers(op.getOperation());
  return success();
}

LogicalResult attn::tileGradient(GradientOp gradient, TileShape shape,
                                 StringRef keyOrder) {
  if (gradient.getBins() && isa<TensorType>(gradient.getBins().getType())) {
    OpOperand &bins = gradient.getBinsMutable()[0];
    bins.set(updateInPlace(gradient, bins));
    gradient = cast<GradientOp>(dropFirstResult(gradient));
  }
  if (!gradient.getQuerySum())
    return GradientTiler(gradient, nullptr, shape, keyOrder).run();
  Domain domain = gradient.getDomain();
  if (int64_t keys =
          GradientOp::getKeysPerTurn(domain.getStaticSize(domain.head));
      gradient.getTurns() && shape.keys != keys)
    return emitError(gradient.getLoc(), "to add dQ in turns, block-n must be ")
           << keys;
  QuerySum sum(gradient);
  return GradientTiler(sum.getOp(), &sum, shape, keyOrder).run();
}
