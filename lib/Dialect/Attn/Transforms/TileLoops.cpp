//===- TileLoops.cpp ------------------------------------------------------===//
//
// Tiles an online softmax into a parallel loop over queries around a sequential
// one over keys.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/NormalizeRegion.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Attn/Analysis/WorkItems.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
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

namespace {

/// A position in an op's loops, narrowed one loop at a time.
struct Window {
  /// Narrows `loop` to tile `number` of those that are `size` long.
  void narrow(IndexBuilder &b, unsigned loop, Value number, int64_t size) {
    std::optional<int64_t> total = getConstantIntValue(sizes[loop]);
    if (total && *total > 0 && *total <= size)
      return;
    Value offset = b.mul(number, size);
    offsets[loop] = offset;
    if (size == 1 || (total && *total % size == 0))
      sizes[loop] = b.getIndexAttr(size);
    else
      sizes[loop] = b.min(b.sub(getSize(b, loop), offset), size);
  }

  Value getSize(IndexBuilder &b, unsigned loop) const {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[loop]);
  }

  Value getOffset(Operation *user, unsigned loop) const {
    OpBuilder b(user);
    return getValueOrCreateConstantIndexOp(b, user->getLoc(), offsets[loop]);
  }

  SmallVector<OpFoldResult> offsets, sizes;
};
} // namespace

/// Tiles `op`, and gives it `replacements` in place of the slices of the
/// operands from `first` on.
static Operation *tileWith(IndexBuilder &b, TilingInterface op,
                           const Window &window, OpOperand &first,
                           ValueRange replacements) {
  Operation *tiled =
      op.getTiledImplementation(b, window.offsets, window.sizes)->tiledOps[0];
  for (auto [i, value] : llvm::enumerate(replacements)) {
    OpOperand &operand = tiled->getOpOperand(first.getOperandNumber() + i);
    Operation *slice = operand.get().getDefiningOp();
    operand.set(value);
    slice->erase();
  }
  return tiled;
}

/// Moves the slices that `tiled` takes of `operands` along `loop` by `start`,
/// to where their sequence lies.
template <typename OpT>
static void moveToSequence(OpT tiled, MutableArrayRef<OpOperand> operands,
                           unsigned loop, Value start) {
  if (isZeroInteger(start))
    return;
  Domain domain = tiled.getDomain();
  for (OpOperand &operand : operands) {
    auto slice = operand.get().getDefiningOp<tensor::ExtractSliceOp>();
    IndexBuilder b(slice);
    SmallVector<OpFoldResult> offsets = slice.getMixedOffsets();
    OpFoldResult &offset = offsets[domain.getDim(operand, loop)];
    offset =
        b.add(getValueOrCreateConstantIndexOp(b, b.getLoc(), offset), start);
    operand.set(tensor::ExtractSliceOp::create(b, slice.getSource(), offsets,
                                               slice.getMixedSizes(),
                                               slice.getMixedStrides()));
    slice.erase();
  }
}

/// Clones `step` for one work item, whose batch positions and lengths replace
/// the ops that ask for them. The clone has no sequences or blocks.
static OnlineStepOp specialize(IndexBuilder &b, OnlineStepOp step,
                               const WorkItem &item) {
  Domain domain = step.getDomain();
  auto own = cast<OnlineStepOp>(b.clone(*step));
  own.getQueryOffsetsMutable().clear();
  own.getQueryLengthsMutable().clear();
  own.getKeyOffsetsMutable().clear();
  own.getKeyLengthsMutable().clear();
  own.getKeyStartsMutable().clear();
  own.getBlocksMutable().clear();
  own.removeBlockShapeAttr();
  own.removeRowsPerQueryAttr();
  own.removeSplitAttr();
  bindLength(own, domain.query, [&] { return item.queries.length; });
  bindLength(own, domain.key, [&] { return item.keys.length; });
  own.walk([&](IndexOp index) {
    if (index.getLoop() >= domain.numBatch)
      return;
    index.replaceAllUsesWith(item.batch[index.getLoop()]);
    index.erase();
  });
  hoistInvariants(own);
  return own;
}

/// Makes the mask of a tiled step `isWhole || (mask && ...)`. It also hides the
/// rows from `usedRows` on, if that is given, and a tile that does not exist.
static void refineMask(OnlineStepOp tiled, const KeyTile &tile,
                       Value usedRows) {
  Region &mask = tiled.getMask();
  if (mask.empty() && !usedRows && !tile.exists)
    return;
  IndexBuilder b(tiled);
  if (mask.empty()) {
    Value always = b.boolean(true);
    b.createBlock(&mask);
    YieldOp::create(b, always);
  }
  auto yield = cast<YieldOp>(mask.front().back());
  b.setInsertionPoint(yield);
  Value keep = yield.getValue();
  if (usedRows)
    keep = b.both(b.less(IndexOp::create(b, tiled.getDomain().query), usedRows),
                  keep);
  if (tile.exists)
    keep = b.both(tile.exists, keep);
  if (!isZeroInteger(tile.isWhole))
    keep = arith::OrIOp::create(b, tile.isWhole, keep);
  yield.getValueMutable().set(keep);
}

/// Has a tiled step take V as zero outside of the `seen` ranges of keys. Its
/// tile starts at key `first`. A list of blocks overrules the mask, and so the
/// ranges, where it says that a tile `isListedWhole`.
static void skipUnseenValues(OnlineStepOp tiled, ArrayRef<IndexRange> seen,
                             Value first, Value isListedWhole) {
  Domain domain = tiled.getDomain();
  OpOperand &values = tiled.getValueMutable();
  // TMA cannot stop inside a tensor's last dimension.
  unsigned dim = domain.getDim(values, domain.key);
  if (seen.empty() || dim + 1 == domain.getMap(values).getNumResults())
    return;
  IndexBuilder b(tiled);
  SmallVector<Value> spans;
  for (auto [begin, end] : seen)
    spans.append({b.sub(begin, first), b.sub(end, first)});
  if (isListedWhole && !isZeroInteger(isListedWhole))
    spans.append({b.index(0), b.select(isListedWhole, INT32_MAX, 0)});
  values.set(KeepSpansOp::create(b, values.get(), dim, spans));
}

/// Whether the last keys are likely to hold a row's max, which had best be
/// found first: under a bias by position, or in a window, whose first tile
/// shows some rows no key at all.
static bool prefersBackward(OnlineStepOp step, const MaskFormula &formula) {
  unsigned key = step.getDomain().key;
  for (auto index : step.getScore().getOps<IndexOp>())
    if (index.getLoop() == key &&
        !llvm::all_of(index->getUsers(), llvm::IsaPred<tensor::ExtractOp>))
      return true;
  return llvm::all_of(formula.possible, [](ArrayRef<Inequality> shape) {
    return llvm::any_of(shape,
                        [](const Inequality &x) { return x.keyWeight > 0; });
  });
}

/// Builds the state that the queries of `window` start from. Unless the work
/// item `isValid` its sums are NaN, which makes all of its results so.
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

/// Builds the loop over the keys that the queries of `window` can see.
static ValueRange buildKeyLoop(IndexBuilder &b, OnlineStepOp step,
                               const WorkItem &item, Window window,
                               TileShape shape, StringRef keyOrder) {
  Domain domain = step.getDomain();
  Coverage coverage = step.getCoverage();
  OnlineStepOp own = specialize(b, step, item);
  Value firstRow = b.mul(item.number, shape.queries);
  Value numRows = window.getSize(b, domain.query);
  Value usedRows = b.sub(item.queries.length, firstRow);
  Value keys = item.keys.length;
  if (coverage.queries.offsets || coverage.queries.lengths)
    keys = b.select(b.less(0, usedRows), keys, 0);
  MaskFormula formula(own);
  Lengths lengths{item.queries.length, item.keys.length};
  if (coverage.lists.empty() && !own.getMask().empty())
    reportMask(own, formula, lengths);
  KeySchedule schedule =
      coverage.lists.empty()
          ? scheduleByMask(b,
                           solveMask(b, own, formula,
                                     {firstRow, b.add(firstRow, numRows)},
                                     keys),
                           keys, shape.keys)
          : scheduleByList(b, coverage, item.batch, firstRow, keys, shape.keys);
  SmallVector<IndexRange> seen = findSeenKeys(b, own, formula, lengths);

  if (item.numParts)
    schedule.keepPart(b, item.batch.back(), item.numParts);
  if (keyOrder == "auto" ? prefersBackward(own, formula)
                         : keyOrder == "backward")
    schedule.reverse(b);

  SmallVector<Value> state = buildState(
      b, step, window,
      schedule.isValid ? b.both(schedule.isValid, item.isValid) : item.isValid);
  auto loop = scf::ForOp::create(b, schedule.trips.begin, schedule.trips.end,
                                 b.index(1), state);
  b.setInsertionPointToStart(loop.getBody());
  KeyTile tile = schedule.getTile(b, loop.getInductionVar());
  Value isListedWhole = coverage.lists.empty() ? Value() : tile.isWhole;
  if (coverage.queries.lengths)
    tile.isWhole = b.both(
        b.compare(arith::CmpIPredicate::sge, usedRows, numRows), tile.isWhole);
  window.narrow(b, domain.key, tile.number, shape.keys);
  auto tiled = cast<OnlineStepOp>(
      tileWith(b, own, window, own.getAccMutable(), loop.getRegionIterArgs()));
  scf::YieldOp::create(b, tiled.getResults());
  own.erase();
  refineMask(tiled, tile, coverage.queries.lengths ? usedRows : Value());
  MutableArrayRef<OpOperand> operands = tiled->getOpOperands();
  tiled.getQuery().getDefiningOp()->moveBefore(loop);
  moveToSequence(tiled, operands.take_front(), domain.query,
                 item.queries.start);
  moveToSequence(tiled, operands.slice(1, 2), domain.key, item.keys.start);
  skipUnseenValues(tiled, seen, window.getOffset(tiled, domain.key),
                   isListedWhole);
  b.setInsertionPointAfter(loop);
  return loop.getResults();
}

/// Returns the plain reads whose tensors only the device can find too short. A
/// launch checks the others.
static SmallVector<PlainRead> getUncheckedReads(OnlineStepOp step,
                                                NormalizeOp normalize) {
  Domain domain = step.getDomain();
  Coverage coverage = step.getCoverage();
  if (auto paged = step.getKey().getDefiningOp<JoinOp>())
    coverage.pages = paged.getTable();
  auto reads = getPlainReads(step, domain, coverage.rowsPerQuery);
  reads.append(getPlainReads(normalize, domain, coverage.rowsPerQuery));
  llvm::erase_if(reads, [&](PlainRead read) {
    return !coverage.hasOwnLengths(domain, read.loop);
  });
  return reads;
}

static void tileAttention(OnlineStepOp step, NormalizeOp normalize,
                          TileShape shape, StringRef keyOrder) {
  IndexBuilder b(normalize);
  Domain domain = step.getDomain();
  Window window;
  for (unsigned loop : llvm::seq(domain.count)) {
    window.offsets.push_back(b.getIndexAttr(0));
    window.sizes.push_back(domain.getSize(b, b.getLoc(), loop));
  }

  WorkItems items(b, step, window.sizes, shape.queries);
  auto grid =
      scf::ForallOp::create(b, items.getCounts(), normalize.getDpsInits(),
                            /*mapping=*/std::nullopt);
  b.setInsertionPointToStart(grid.getBody());
  WorkItem item =
      items.locate(grid.getInductionVars(), getUncheckedReads(step, normalize));
  for (auto [loop, position] : llvm::enumerate(item.batch))
    window.narrow(b, loop, position, 1);
  window.sizes[domain.query] = getAsOpFoldResult(item.rows);
  window.sizes[domain.key] = getAsOpFoldResult(item.keys.length);
  window.narrow(b, domain.query, item.number, shape.queries);

  ValueRange state = buildKeyLoop(b, step, item, window, shape, keyOrder);
  auto tiled = cast<NormalizeOp>(
      tileWith(b, normalize, window, normalize.getAccMutable(), state));
  moveToSequence(tiled,
                 tiled->getOpOperands().take_back(tiled.getNumDpsInits()),
                 domain.query, item.queries.start);
  b.setInsertionPointToStart(grid.getTerminator().getBody());
  for (auto [init, result, output] : llvm::zip(
           tiled.getDpsInits(), tiled.getResults(), grid.getRegionOutArgs())) {
    auto slice = init.getDefiningOp<tensor::ExtractSliceOp>();
    slice.getSourceMutable().set(output);
    tensor::ParallelInsertSliceOp::create(
        b, result, output, slice.getMixedOffsets(), slice.getMixedSizes(),
        slice.getMixedStrides());
  }
  normalize.replaceAllUsesWith(grid);
  eraseWithProducers(normalize.getOperation());
}

/// Returns the step whose whole state, from constant beginnings, `normalize`
/// finishes.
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
          chooseTileShape(step, normalize, {blockM, blockN});
      if (failed(shape))
        return signalPassFailure();
      tileAttention(step, normalize, *shape, keyOrder);
    }
  }
};
} // namespace
