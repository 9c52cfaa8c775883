//===- TileLoops.cpp ------------------------------------------------------===//
//
// Tiles an online step and its normalization into FlashAttention's loop nest:
//
//   scf.forall (batch..., query tile) {             // one work item
//     %state = scf.for %n = %begin to %end iter_args(acc, max, sum) {
//       attn.online_step on a tile of Q, K and V
//           mask { %isWhole || the original mask }
//     }
//     attn.normalize %state, into a slice of the output
//   }
//
// 1. A normalization is tiled if its whole state comes from one step that
//    starts from filled tensors. Each work item can then fill its own state.
// 2. An invalid work item starts from a sum of NaN, which reaches all of its
//    results without a branch in the key loop.
// 3. A batch-invariant kernel cuts the keys at fixed positions. If it is split,
//    a work item has one part. Otherwise it has a loop over them, which
//    `--fa3-decompose` makes round as the split kernel and its merge do.
//
// KeyLoop.h has the loop over keys, which TileGradient.cpp builds too.
// PickLoop.cpp has the one for picked keys.
//
//===----------------------------------------------------------------------===//

#include "KeyLoop.h"
#include "fa3/Dialect/Attn/Analysis/NormalizeRegion.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_TILEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Builds the initial accumulator, max and sum for the queries of `window`.
/// Unless `isValid` holds, the sum is NaN (rule 2).
static SmallVector<Value> buildState(IndexBuilder &b, OnlineStepOp step,
                                     const Window &window, Value isValid) {
  Domain domain = step.getDomain();
  SmallVector<Value> state;
  for (OpOperand &init : step.getDpsInitsMutable()) {
    auto sizes =
        applyPermutationMap<OpFoldResult>(domain.getMap(init), window.sizes);
    Value empty = tensor::EmptyOp::create(b, sizes, b.getF32Type());
    Value start = init.get().getDefiningOp<linalg::FillOp>().value();
    if (&init == &step.getSumMutable() && !matchPattern(isValid, m_One()))
      start = b.select(isValid, start,
                       tile::createFloatConstant(b, b.getF32Type(), NAN));
    state.push_back(linalg::FillOp::create(b, start, empty).getResult(0));
  }
  return state;
}

/// Builds the key loop within one over parts (rule 3). That has at least one
/// iteration, and has the first part if the sink belongs to it.
static scf::ForOp buildLoopOverParts(IndexBuilder &b, OnlineStepOp step,
                                     NormalizeOp normalize, WorkItem item,
                                     const Window &window, TileShape shape,
                                     StringRef keyOrder) {
  int64_t size = getPartKeys(step);
  IndexRange keys = findKeyRange(b, step, item, window, shape);
  Value first =
      normalize.getSink().empty() ? b.div(keys.begin, size) : b.index(0);
  Value past = b.max(b.ceilDiv(keys.end, size), b.add(first, 1)),
        one = b.index(1);
  auto parts = scf::ForOp::create(b, first, past, one,
                                  buildState(b, step, window, item.isValid));
  parts->setAttr(kInOrderAttrName, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(parts.getBody());
  item.keyPart = {parts.getInductionVar(), size};
  scf::ForOp loop =
      buildKeyLoop(b, step, item, window, shape, keyOrder, [&](Value) {
        return llvm::to_vector_of<Value>(parts.getRegionIterArgs());
      });
  scf::YieldOp::create(b, loop.getResults());
  moveLoopInvariantCode(parts);
  return parts;
}

static void tileAttention(OnlineStepOp step, NormalizeOp normalize,
                          TileShape shape, StringRef keyOrder) {
  IndexBuilder b(normalize);
  Domain domain = step.getDomain();
  Window window(b, domain);
  Coverage coverage = step.getCoverage();
  WorkItems items(b, step, window.sizes,
                  coverage.picks ? coverage.rowsPerQuery : shape.queries);
  SmallVector<OpFoldResult> counts = items.getCounts();
  // The heads of a query that picks its keys may take several tiles.
  int64_t tilesPerQuery =
      coverage.picks ? llvm::divideCeil(coverage.rowsPerQuery, shape.queries)
                     : 1;
  counts.back() = getAsOpFoldResult(
      b.mul(getValueOrCreateConstantIndexOp(b, b.getLoc(), counts.back()),
            tilesPerQuery));
  auto grid = scf::ForallOp::create(b, counts, normalize.getDpsInits(),
                                    /*mapping=*/std::nullopt);
  b.setInsertionPointToStart(grid.getBody());
  SmallVector<PlainRead> reads = getUncheckedReads(step, step);
  reads.append(getUncheckedReads(step, normalize));
  SmallVector<Value> place = grid.getInductionVars();
  place.back() = b.div(place.back(), tilesPerQuery);
  WorkItem item = items.locate(place, reads);
  for (auto [loop, position] : llvm::enumerate(item.batch))
    window.narrow(b, loop, position, 1);
  if (coverage.picks)
    narrowToQuery(b, step, window, item,
                  b.rem(grid.getInductionVars().back(), tilesPerQuery),
                  shape.queries);
  else
    window.narrowToQueries(b, domain, item, shape.queries);

  int64_t partKeys = coverage.picks ? 0 : getPartKeys(step);
  if (partKeys && item.numParts) {
    item.keyPart = {item.batch.back(), partKeys};
    item.numParts = nullptr;
  }
  auto getState = [&](Value isValid) {
    return buildState(b, step, window, isValid);
  };
  scf::ForOp loop;
  if (coverage.picks)
    loop = buildPickLoop(b, step, item, window, shape.keys,
                         getState(item.isValid));
  else if (partKeys && !item.keyPart.number)
    loop =
        buildLoopOverParts(b, step, normalize, item, window, shape, keyOrder);
  else
    loop = buildKeyLoop(b, step, item, window, shape, keyOrder, getState);

  auto tiled = cast<NormalizeOp>(
      tileWith(b, normalize, window, /*first=*/0, loop.getResults()));
  for (auto [number, init] : llvm::enumerate(tiled.getDpsInitsMutable())) {
    moveToSequence(init, tiled.getDomain().getDim(init, domain.query),
                   item.queries.start);
    insertResult(grid, number, init.get(), tiled.getResult(number));
  }
  normalize.replaceAllUsesWith(grid);
  eraseWithProducers(normalize.getOperation());
}

/// Returns the step that gives `normalize` its state under rule 1, or null.
static OnlineStepOp getOnlyStep(NormalizeOp normalize) {
  auto step = normalize.getAcc().getDefiningOp<OnlineStepOp>();
  auto isFill = [](Value init) {
    auto fill = init.getDefiningOp<linalg::FillOp>();
    return fill && fill.value().getType().isF32();
  };
  if (!step || step.getDomain().count != normalize.getDomain().count ||
      !llvm::all_of(step.getDpsInits(), isFill) ||
      !llvm::equal(step.getResults(), normalize.getOperands().take_front(3)))
    return {};
  return step;
}

namespace {
struct Tile : fa3::impl::TilePassBase<Tile> {
  using Base::Base;

  void runOnOperation() override {
    if (keyOrder != "auto" && keyOrder != "forward" && keyOrder != "backward") {
      emitError(getOperation()->getLoc(),
                "key-order must be auto, forward or backward, not '")
          << keyOrder << "'";
      return signalPassFailure();
    }
    SmallVector<NormalizeOp> roots;
    getOperation()->walk([&](NormalizeOp op) { roots.push_back(op); });
    for (NormalizeOp normalize : roots) {
      OnlineStepOp step = getOnlyStep(normalize);
      if (!step) {
        emitRemark(normalize.getLoc(),
                   "not tiled: its state does not come "
                   "from one online step on filled tensors");
        continue;
      }
      llvm::for_each(step->getRegions(), normalizeRegion);
      hoistInvariants(step);
      FailureOr<TileShape> shape =
          chooseTileShape(step, normalize, {blockM, blockN}, clusters);
      if (failed(shape))
        return signalPassFailure();
      tileAttention(step, normalize, *shape, keyOrder);
    }

    SmallVector<SurveyOp> surveys;
    getOperation()->walk([&](SurveyOp op) { surveys.push_back(op); });
    for (SurveyOp survey : llvm::make_filter_range(
             surveys, [](SurveyOp op) { return !op.isTile(); })) {
      normalizeRegion(survey.getMask());
      hoistInvariants(survey);
      tileSurvey(survey, chooseTileShape(survey));
    }

    SmallVector<GradientOp> gradients;
    getOperation()->walk([&](GradientOp op) { gradients.push_back(op); });
    for (GradientOp gradient : gradients) {
      if (gradient.getAccumulates()) {
        emitRemark(gradient.getLoc(), "not tiled: it adds to its outputs");
        continue;
      }
      llvm::for_each(gradient->getRegions(), normalizeRegion);
      hoistInvariants(gradient);
      FailureOr<TileShape> shape = chooseTileShape(gradient, {blockM, blockN});
      if (failed(shape) || failed(tileGradient(gradient, *shape, keyOrder)))
        return signalPassFailure();
    }
  }
};
} // namespace
