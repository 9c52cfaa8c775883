//===- KeyLoop.cpp --------------------------------------------------------===//
//
// Specializes a step for one work item, and puts it in a loop over key tiles.
//
//===----------------------------------------------------------------------===//

#include "KeyLoop.h"

#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-tile"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

Window::Window(IndexBuilder &b, const Domain &domain)
    : offsets(domain.count, b.getIndexAttr(0)) {
  for (unsigned loop : llvm::seq(domain.count))
    sizes.push_back(domain.getSize(b, b.getLoc(), loop));
}

void Window::narrow(IndexBuilder &b, unsigned loop, Value number,
                    int64_t size) {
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

void Window::narrowToQueries(IndexBuilder &b, const Loops &loops,
                             const WorkItem &item, int64_t rows) {
  sizes[loops.query] = getAsOpFoldResult(item.rows);
  sizes[loops.key] = getAsOpFoldResult(item.keys.length);
  narrow(b, loops.query, item.number, rows);
}

Value Window::getSize(IndexBuilder &b, unsigned loop) const {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[loop]);
}

Operation *attn::tileWith(IndexBuilder &b, Operation *op, const Window &window,
                          unsigned first, ValueRange replacements) {
  Operation *tiled =
      cast<TilingInterface>(op)
          .getTiledImplementation(b, window.offsets, window.sizes)
          ->tiledOps[0];
  for (auto [i, value] : llvm::enumerate(replacements)) {
    OpOperand &operand = tiled->getOpOperand(first + i);
    Operation *slice = operand.get().getDefiningOp();
    assert(slice && slice->hasOneUse() && "each operand has its own slice");
    operand.set(value);
    slice->erase();
  }
  auto styled = cast<DestinationStyleOpInterface>(tiled);
  for (OpOperand &init : styled.getDpsInitsMutable())
    styled.getTiedOpResult(&init).setType(init.get().getType());
  return tiled;
}

void attn::moveToSequence(OpOperand &operand, unsigned dim, Value start) {
  if (isZeroInteger(start))
    return;
  auto slice = operand.get().getDefiningOp<tensor::ExtractSliceOp>();
  assert(slice && "tiling slices the inputs and the outputs");
  IndexBuilder b(slice);
  SmallVector<OpFoldResult> offsets = slice.getMixedOffsets();
  offsets[dim] = b.add(
      getValueOrCreateConstantIndexOp(b, b.getLoc(), offsets[dim]), start);
  operand.set(tensor::ExtractSliceOp::create(b, slice.getSource(), offsets,
                                             slice.getMixedSizes(),
                                             slice.getMixedStrides()));
  slice.erase();
}

ScoredOp attn::specialize(IndexBuilder &b, ScoredOp step,
                          const WorkItem &item) {
  Domain domain = step.getDomain();
  auto itemStep = cast<ScoredOp>(b.clone(*step));
  itemStep.clearCoverage();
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

void attn::restrictMask(ScoredOp tiled,
                        function_ref<Value(IndexBuilder &)> build) {
  Region &mask = tiled.getMask();
  IndexBuilder b(tiled);
  if (mask.empty()) {
    Value always = b.boolean(true);
    b.createBlock(&mask);
    YieldOp::create(b, always);
  }
  auto yield = cast<YieldOp>(mask.front().back());
  b.setInsertionPoint(yield);
  yield.getValueMutable().set(b.both(build(b), yield.getValue()));
}

/// Rewrites the mask of a tiled step to
///
///   tile.isWhole || (tile.exists && query < usedRows && mask)
///
/// and leaves out `tile.exists` and `usedRows` if they are null.
static void refineMask(ScoredOp tiled, const KeyTile &tile, Value usedRows) {
  if (usedRows)
    restrictMask(tiled, [&](IndexBuilder &b) {
      return b.less(IndexOp::create(b, tiled.getDomain().query), usedRows);
    });
  if (tile.exists)
    restrictMask(tiled, [&](IndexBuilder &) { return tile.exists; });
  if (tiled.getMask().empty() || isZeroInteger(tile.isWhole))
    return;
  auto yield = cast<YieldOp>(tiled.getMask().front().back());
  IndexBuilder b(yield);
  yield.getValueMutable().set(
      arith::OrIOp::create(b, tile.isWhole, yield.getValue()));
}

void attn::skipUnseen(IndexBuilder &b, OpOperand &operand, unsigned loop,
                      ArrayRef<IndexRange> seen, Value first,
                      Value isListedWhole) {
  Domain domain = cast<ScoredOp>(operand.getOwner()).getDomain();
  // TMA cannot stop inside a tensor's last dimension.
  unsigned dim = domain.getDim(operand, loop);
  if (seen.empty() || dim + 1 == domain.getMap(operand).getNumResults())
    return;
  SmallVector<Value> spans;
  for (auto [begin, end] : seen)
    spans.append({b.sub(begin, first), b.sub(end, first)});
  if (isListedWhole && !isZeroInteger(isListedWhole))
    spans.append({b.index(0), b.select(isListedWhole, INT32_MAX, 0)});
  operand.set(KeepSpansOp::create(b, operand.get(), dim, spans));
}

/// Whether to visit the last keys first. The softmax is cheapest once a row's
/// max has stopped moving, so the max should come early. A bias by position,
/// such as ALiBi, tends to put it among the last keys. And in a sliding window
/// the first tile shows some rows no key, which leaves them without a max.
/// But a batch-invariant row must not notice a window that hides none of its
/// keys. With 8-bit weights, a dominant first key would truncate those after
/// it.
static bool prefersBackward(ScoredOp step, const MaskFormula &formula) {
  if (!isa<OnlineStepOp>(*step) || isBatchInvariant(step))
    return false;
  if (hasByteWeights(step))
    return true;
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

/// Cuts `ranges` of the `keys` down to their parts in tile `number`.
static void keepInTile(IndexBuilder &b, MutableArrayRef<IndexRange> ranges,
                       Value number, int64_t tileKeys, Value keys) {
  Value first = b.mul(number, tileKeys), past = b.add(first, tileKeys);
  for (auto &[begin, end] : ranges) {
    begin = begin ? b.max(begin, first) : first;
    end = b.min(end ? end : keys, past);
  }
}

IndexRange attn::findKeyRange(IndexBuilder &b, ScoredOp step,
                              const WorkItem &item, const Window &window,
                              TileShape shape) {
  ScoredOp itemStep = specialize(b, step, item);
  Value first = b.mul(item.number, shape.queries), keys = item.keys.length;
  IndexRange rows{first,
                  b.add(first, window.getSize(b, step.getDomain().query))},
      all{keys, b.index(0)};
  for (auto [begin, end] :
       solveMask(b, itemStep, MaskFormula(itemStep), rows, keys).possible)
    all = {begin ? b.min(begin, all.begin) : b.index(0),
           b.max(end ? end : keys, all.end)};
  itemStep.erase();
  return all;
}

scf::ForOp attn::buildKeyLoop(IndexBuilder &b, ScoredOp step,
                              const WorkItem &item, Window window,
                              TileShape shape, StringRef keyOrder,
                              function_ref<SmallVector<Value>(Value)> getState,
                              std::optional<Walk> walk) {
  Domain domain = step.getDomain();
  Coverage coverage = step.getCoverage();
  ScoredOp itemStep = specialize(b, step, item);
  Value firstRow = b.mul(item.number, shape.queries);
  Value numRows = window.getSize(b, domain.query);
  Value usedRows = b.sub(item.queries.length, firstRow);
  Value keys = item.keys.length;
  // A tile that holds only padding visits no keys.
  if (coverage.hasOwnLengths(domain, domain.query))
    keys = b.select(b.less(0, usedRows), keys, 0);
  MaskFormula formula(itemStep);
  Lengths lengths{item.queries.length, item.keys.length};
  if (isa<OnlineStepOp>(*step) && coverage.lists.empty() &&
      !itemStep.getMask().empty())
    reportMask(itemStep, formula, lengths);
  bool isBackward = keyOrder == "auto" ? prefersBackward(itemStep, formula)
                                       : keyOrder == "backward";
  KeySchedule schedule;
  if (coverage.lists.empty()) {
    VisibleKeys visible = solveMask(b, itemStep, formula,
                                    {firstRow, b.add(firstRow, numRows)}, keys);
    if (walk)
      visible.possible = {{b.mul(walk->tiles.begin, shape.keys),
                           b.mul(walk->tiles.end, shape.keys)}};
    if (item.keyTile)
      keepInTile(b, visible.possible, item.keyTile, shape.keys, keys);
    if (auto [number, size] = item.keyPart; number)
      keepInTile(b, visible.possible, number, size, keys);
    // A row's max is mostly among its nearest keys or the very first. But a
    // first tile overlaps nothing, so only a long row should give it the mask.
    std::optional<KeySchedule> edgeFirst;
    if (isa<OnlineStepOp>(*step) && keyOrder == "auto" && !isBackward &&
        !item.numParts && !isBatchInvariant(step) && shape.queries == kLongRows)
      edgeFirst = scheduleEdgeFirst(b, visible, keys, shape.keys);
    if (edgeFirst)
      itemStep->setAttr(kWholeIsFullAttrName, b.getUnitAttr());
    schedule =
        edgeFirst ? *edgeFirst : scheduleByMask(b, visible, keys, shape.keys);
  } else {
    schedule = scheduleByList(b, coverage, item.batch, firstRow, keys,
                              shape.keys, step->hasAttr(kWholeIsFullAttrName));
    if (item.keyTile)
      schedule.keepTile(b, item.keyTile);
  }
  SmallVector<IndexRange> seen = findSeenKeys(b, itemStep, formula, lengths);

  if (item.numParts)
    schedule.keepPart(b, item.batch.back(), item.numParts);
  LDBG() << "tiles of " << shape.queries << " x " << shape.keys << ", by "
         << (coverage.lists.empty() ? "the mask" : "lists of blocks") << ", "
         << (isBackward ? "backward" : "forward");
  if (walk || isBackward)
    schedule.reverse(b, walk ? walk->isForward : b.boolean(false));

  SmallVector<Value> state = getState(
      schedule.isValid ? b.both(schedule.isValid, item.isValid) : item.isValid);
  auto loop = scf::ForOp::create(b, schedule.iterations.begin,
                                 schedule.iterations.end, b.index(1), state);
  b.setInsertionPointToStart(loop.getBody());
  KeyTile tile = schedule.getTile(b, loop.getInductionVar());
  Value isListedWhole = coverage.lists.empty() ? Value() : tile.isWhole;
  // Rows of padding must see no key, so a tile that has any needs the mask. In
  // a sum along the rows, those past the tensor's edge count too.
  auto gradient = dyn_cast<GradientOp>(*step);
  bool sumsRows = (gradient ? gradient.getQuerySum() || gradient.getBins()
                            : isa<SurveyOp>(*step)) &&
                  !isConstantIntValue(numRows, shape.queries);
  bool masksRows = coverage.queries.lengths || sumsRows;
  if (masksRows)
    tile.isWhole =
        b.both(b.compare(arith::CmpIPredicate::sge, usedRows,
                         sumsRows ? b.index(shape.queries) : numRows),
               tile.isWhole);
  window.narrow(b, domain.key, tile.number, shape.keys);
  auto tiled = cast<ScoredOp>(
      tileWith(b, itemStep, window, itemStep->getNumOperands() - state.size(),
               loop.getRegionIterArgs()));
  if (!state.empty())
    scf::YieldOp::create(b, tiled->getResults().take_back(state.size()));
  itemStep.erase();
  refineMask(tiled, tile, masksRows ? usedRows : Value());
  Domain tiledDomain = tiled.getDomain();
  for (auto [operand, map] :
       ArrayRef(tiledDomain.accesses).drop_back(state.size())) {
    bool followsKeys = map.isFunctionOfDim(domain.key);
    // Q's tile is the same in every iteration, and is loaded once. But an item
    // of one tile is often hidden, and then loads nothing.
    if (!followsKeys && !item.keyTile)
      operand->get().getDefiningOp()->moveBefore(loop);
    moveToSequence(
        *operand,
        tiledDomain.getDim(*operand, followsKeys ? domain.key : domain.query),
        followsKeys ? item.keys.start : item.queries.start);
  }
  b.setInsertionPoint(tiled);
  Value first = getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                                window.offsets[domain.key]);
  for (OpOperand *summed : getSummedOperands(tiled))
    skipUnseen(b, *summed, domain.key, seen, first, isListedWhole);
  b.setInsertionPointAfter(loop);
  return loop;
}

SmallVector<PlainRead> attn::getUncheckedReads(ScoredOp step,
                                               Operation *regions) {
  Domain domain = step.getDomain();
  Coverage coverage = step.getCoverage();
  if (auto paged = step->getOperand(1).getDefiningOp<JoinOp>())
    coverage.pages = paged.getTable();
  return llvm::filter_to_vector(
      getPlainReads(regions, domain, coverage.rowsPerQuery),
      [&](PlainRead read) {
        return coverage.hasOwnLengths(domain, read.loop);
      });
}

Value attn::updateInPlace(ScoredOp op, OpOperand &init) {
  IndexBuilder b(op);
  auto type = cast<RankedTensorType>(init.get().getType());
  Value buffer = bufferization::ToBufferOp::create(
      b, MemRefType::get(type.getShape(), type.getElementType()), init.get());
  b.setInsertionPointAfter(op);
  op.getTiedOpResult(&init).replaceAllUsesWith(
      bufferization::ToTensorOp::create(b, type, buffer));
  return buffer;
}

std::pair<Value, SmallVector<Value>> attn::detachPart(IndexBuilder &b,
                                                      OpOperand &init) {
  auto tiled = cast<DestinationStyleOpInterface>(init.getOwner());
  auto slice = init.get().getDefiningOp<tensor::ExtractSliceOp>();
  b.setInsertionPoint(tiled);
  init.set(createFilled(b, slice.getMixedSizes(),
                        b.getZeroAttr(slice.getType().getElementType())));
  Value part = tiled.getTiedOpResult(&init);
  part.setType(init.get().getType());
  b.setInsertionPointAfter(tiled);
  SmallVector<Value> offsets =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), slice.getMixedOffsets());
  slice.erase();
  return {part, offsets};
}

Operation *attn::dropFirstResult(Operation *op) {
  ResultRange kept = op->getResults().drop_front();
  IndexBuilder b(op);
  Operation *shorter = b.insert(Operation::create(
      op->getLoc(), op->getName(), kept.getTypes(), op->getOperands(),
      op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
      /*successors=*/{}, op->getNumRegions()));
  for (auto [region, old] : llvm::zip(shorter->getRegions(), op->getRegions()))
    region.takeBody(old);
  kept.replaceAllUsesWith(shorter->getResults());
  op->erase();
  return shorter;
}

void attn::insertResult(scf::ForallOp grid, unsigned number, Value init,
                        Value result) {
  auto b = OpBuilder::atBlockEnd(grid.getTerminator().getBody());
  Value output = grid.getRegionOutArgs()[number];
  auto slice = init.getDefiningOp<tensor::ExtractSliceOp>();
  slice.getSourceMutable().set(output);
  tensor::ParallelInsertSliceOp::create(
      b, grid.getLoc(), result, output, slice.getMixedOffsets(),
      slice.getMixedSizes(), slice.getMixedStrides());
}
