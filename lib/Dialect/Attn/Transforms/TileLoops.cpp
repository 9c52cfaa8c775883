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
// 2. WorkItems.h finds a work item's sequence, and KeySchedule.h the key tiles
//    that it visits. The tiled step has no offsets, lengths or blocks left.
// 3. There is one key loop. Whether a tile needs the mask is a condition in the
//    mask, on which `--fa3-split-loops` can split the loop after pipelining.
// 4. The ops are tiled at positions within their sequence, which is what their
//    regions see. Only the slices are then moved to where the sequence lies.
// 5. An invalid work item starts from a sum of NaN, which reaches all of its
//    results without a branch in the key loop.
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
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-tile"

namespace mlir::fa3 {
#define GEN_PASS_DEF_TILEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {

/// A tile of an op's iteration space, as an offset and a size for each loop. It
/// starts as the whole space, and is narrowed one loop at a time.
struct Extent {
  /// Narrows `loop` to its tile `number`, where tiles are `size` long. The
  /// tile's size stays static if no tile can be ragged.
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

/// Tiles `op`, and replaces the slices of the operands from `first` on with
/// `replacements`. The state exists only per work item, so it is passed
/// directly and not as a slice of a whole tensor.
static Operation *tileWith(IndexBuilder &b, TilingInterface op,
                           const Extent &extent, OpOperand &first,
                           ValueRange replacements) {
  Operation *tiled =
      op.getTiledImplementation(b, extent.offsets, extent.sizes)->tiledOps[0];
  for (auto [i, value] : llvm::enumerate(replacements)) {
    OpOperand &operand = tiled->getOpOperand(first.getOperandNumber() + i);
    Operation *slice = operand.get().getDefiningOp();
    assert(slice && slice->hasOneUse() && "each operand has its own slice");
    operand.set(value);
    slice->erase();
  }
  return tiled;
}

/// Adds `start` to the offset along `loop` of the slice behind each of
/// `operands` (rule 4).
template <typename OpT>
static void moveToSequence(OpT tiled, MutableArrayRef<OpOperand> operands,
                           unsigned loop, Value start) {
  if (isZeroInteger(start))
    return;
  Domain domain = tiled.getDomain();
  for (OpOperand &operand : operands) {
    auto slice = operand.get().getDefiningOp<tensor::ExtractSliceOp>();
    assert(slice && "tiling slices Q, K, V and the outputs");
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

/// Clones `step` for one work item. In the regions, the item's batch positions
/// and lengths replace `attn.index` and `attn.length`. Whatever depends only on
/// those is hoisted, and so becomes an invariant that the mask can be solved
/// with.
static OnlineStepOp specialize(IndexBuilder &b, OnlineStepOp step,
                               const WorkItem &item) {
  Domain domain = step.getDomain();
  auto itemStep = cast<OnlineStepOp>(b.clone(*step));
  itemStep.getQueryOffsetsMutable().clear();
  itemStep.getQueryLengthsMutable().clear();
  itemStep.getKeyOffsetsMutable().clear();
  itemStep.getKeyLengthsMutable().clear();
  itemStep.getKeyStartsMutable().clear();
  itemStep.getBlocksMutable().clear();
  itemStep.removeBlockShapeAttr();
  itemStep.removeRowsPerQueryAttr();
  itemStep.removeSplitAttr();
  bindLength(itemStep, domain.query, [&] { return item.queries.length; });
  bindLength(itemStep, domain.key, [&] { return item.keys.length; });
  itemStep.walk([&](IndexOp index) {
    if (index.getLoop() >= domain.numBatch)
      return;
    index.replaceAllUsesWith(item.batch[index.getLoop()]);
    index.erase();
  });
  hoistInvariants(itemStep);
  return itemStep;
}

/// Rewrites the mask of a tiled step to
///
///   tile.isWhole || (tile.exists && query < usedRows && mask)
///
/// and leaves out `tile.exists` and `usedRows` if they are null.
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

/// Makes a tiled step read V as zero outside the `seen` ranges of keys, where V
/// may hold a NaN that P = 0 would not cancel. The tile starts at key `first`.
/// If `isListedWhole` holds, a list of blocks overrules the mask, and all of
/// the tile is read.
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

/// Whether to visit the last keys first. The softmax is cheapest once a row's
/// max has stopped moving, so the max should come early. A bias by position,
/// such as ALiBi, tends to put it among the last keys. And in a sliding window
/// the first tile shows some rows no key, which leaves them without a max.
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

/// Builds the initial accumulator, max and sum for the queries of `extent`.
/// Unless `isValid` holds, the sum is NaN (rule 5).
static SmallVector<Value> buildState(IndexBuilder &b, OnlineStepOp step,
                                     const Extent &extent, Value isValid) {
  Domain domain = step.getDomain();
  SmallVector<Value> state;
  for (OpOperand &init : step.getDpsInitsMutable()) {
    auto sizes =
        applyPermutationMap<OpFoldResult>(domain.getMap(init), extent.sizes);
    Value empty = tensor::EmptyOp::create(b, sizes, b.getF32Type());
    Value start = init.get().getDefiningOp<linalg::FillOp>().value();
    if (&init == &step.getSumMutable() && !matchPattern(isValid, m_One()))
      start = b.select(isValid, start,
                       tile::createFloatConstant(b, b.getF32Type(), NAN));
    state.push_back(linalg::FillOp::create(b, start, empty).getResult(0));
  }
  return state;
}

/// Builds the loop over the key tiles that the queries of `extent` can see,
/// and returns the final state.
static ValueRange buildKeyLoop(IndexBuilder &b, OnlineStepOp step,
                               const WorkItem &item, Extent extent,
                               TileShape shape, StringRef keyOrder) {
  Domain domain = step.getDomain();
  Coverage coverage = step.getCoverage();
  OnlineStepOp itemStep = specialize(b, step, item);
  Value firstRow = b.mul(item.number, shape.queries);
  Value numRows = extent.getSize(b, domain.query);
  Value usedRows = b.sub(item.queries.length, firstRow);
  Value keys = item.keys.length;
  // A tile that holds only padding visits no keys.
  if (coverage.queries.offsets || coverage.queries.lengths)
    keys = b.select(b.less(0, usedRows), keys, 0);
  MaskFormula formula(itemStep);
  Lengths lengths{item.queries.length, item.keys.length};
  if (coverage.lists.empty() && !itemStep.getMask().empty())
    reportMask(itemStep, formula, lengths);
  KeySchedule schedule =
      coverage.lists.empty()
          ? scheduleByMask(b,
                           solveMask(b, itemStep, formula,
                                     {firstRow, b.add(firstRow, numRows)},
                                     keys),
                           keys, shape.keys)
          : scheduleByList(b, coverage, item.batch, firstRow, keys, shape.keys);
  SmallVector<IndexRange> seen = findSeenKeys(b, itemStep, formula, lengths);

  if (item.numParts)
    schedule.keepPart(b, item.batch.back(), item.numParts);
  bool isBackward = keyOrder == "auto" ? prefersBackward(itemStep, formula)
                                       : keyOrder == "backward";
  LDBG() << "tiles of " << shape.queries << " x " << shape.keys << ", by "
         << (coverage.lists.empty() ? "the mask" : "lists of blocks") << ", "
         << (isBackward ? "backward" : "forward");
  if (isBackward)
    schedule.reverse(b);

  SmallVector<Value> state = buildState(
      b, step, extent,
      schedule.isValid ? b.both(schedule.isValid, item.isValid) : item.isValid);
  auto loop = scf::ForOp::create(b, schedule.iterations.begin,
                                 schedule.iterations.end, b.index(1), state);
  b.setInsertionPointToStart(loop.getBody());
  KeyTile tile = schedule.getTile(b, loop.getInductionVar());
  Value isListedWhole = coverage.lists.empty() ? Value() : tile.isWhole;
  // Rows of padding must see no key, so a tile that has any needs the mask.
  if (coverage.queries.lengths)
    tile.isWhole = b.both(
        b.compare(arith::CmpIPredicate::sge, usedRows, numRows), tile.isWhole);
  extent.narrow(b, domain.key, tile.number, shape.keys);
  auto tiled = cast<OnlineStepOp>(tileWith(
      b, itemStep, extent, itemStep.getAccMutable(), loop.getRegionIterArgs()));
  scf::YieldOp::create(b, tiled.getResults());
  itemStep.erase();
  refineMask(tiled, tile, coverage.queries.lengths ? usedRows : Value());
  MutableArrayRef<OpOperand> operands = tiled->getOpOperands();
  // Q's tile is the same in every iteration, and is loaded once.
  tiled.getQuery().getDefiningOp()->moveBefore(loop);
  moveToSequence(tiled, operands.take_front(), domain.query,
                 item.queries.start);
  moveToSequence(tiled, operands.slice(1, 2), domain.key, item.keys.start);
  skipUnseenValues(tiled, seen, extent.getOffset(tiled, domain.key),
                   isListedWhole);
  b.setInsertionPointAfter(loop);
  return loop.getResults();
}

/// Returns the regions' reads along a loop whose length is known only on the
/// device. A work item must check that those tensors are long enough, while the
/// launch checks all others.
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
  Extent extent;
  for (unsigned loop : llvm::seq(domain.count)) {
    extent.offsets.push_back(b.getIndexAttr(0));
    extent.sizes.push_back(domain.getSize(b, b.getLoc(), loop));
  }

  WorkItems items(b, step, extent.sizes, shape.queries);
  auto grid =
      scf::ForallOp::create(b, items.getCounts(), normalize.getDpsInits(),
                            /*mapping=*/std::nullopt);
  b.setInsertionPointToStart(grid.getBody());
  WorkItem item =
      items.locate(grid.getInductionVars(), getUncheckedReads(step, normalize));
  for (auto [loop, position] : llvm::enumerate(item.batch))
    extent.narrow(b, loop, position, 1);
  extent.sizes[domain.query] = getAsOpFoldResult(item.rows);
  extent.sizes[domain.key] = getAsOpFoldResult(item.keys.length);
  extent.narrow(b, domain.query, item.number, shape.queries);

  ValueRange state = buildKeyLoop(b, step, item, extent, shape, keyOrder);
  auto tiled = cast<NormalizeOp>(
      tileWith(b, normalize, extent, normalize.getAccMutable(), state));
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
          chooseTileShape(step, normalize, {blockM, blockN});
      if (failed(shape))
        return signalPassFailure();
      tileAttention(step, normalize, *shape, keyOrder);
    }
  }
};
} // namespace
