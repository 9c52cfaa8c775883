//===- AttnTiling.cpp -----------------------------------------------------===//
//
// Implements `TilingInterface` for the `attn` ops, from their indexing maps.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::fa3::attn;

static SmallVector<utils::IteratorType> getIteratorTypes(Operation *op,
                                                         const Domain &domain) {
  SmallVector<utils::IteratorType> types(domain.count,
                                         utils::IteratorType::parallel);
  auto gradient = dyn_cast<GradientOp>(op);
  types[domain.head] = utils::IteratorType::reduction;
  if (!gradient)
    types[domain.key] = utils::IteratorType::reduction;
  for (unsigned loop : llvm::seq(gradient ? domain.count : 0))
    if (loop == domain.valueHead || gradient.getBins() ||
        (loop == domain.query && gradient.getQuerySum()) ||
        !domain.accesses.back().second.isFunctionOfDim(loop))
      types[loop] = utils::IteratorType::reduction;
  return types;
}

static SmallVector<Range> getRanges(OpBuilder &b, Location loc,
                                    const Domain &domain) {
  return llvm::map_to_vector(llvm::seq(domain.count), [&](unsigned loop) {
    return Range{b.getIndexAttr(0), domain.getSize(b, loc, loop),
                 b.getIndexAttr(1)};
  });
}

void fa3::attn::offsetIndices(OpBuilder &b, Operation *tiled,
                              ArrayRef<OpFoldResult> offsets) {
  OpBuilder::InsertionGuard guard(b);
  tiled->walk([&](IndexOp index) {
    OpFoldResult offset = offsets[index.getLoop()];
    if (isZeroInteger(offset))
      return;
    b.setInsertionPointAfter(index);
    auto shifted = arith::AddIOp::create(
        b, index.getLoc(), index,
        getValueOrCreateConstantIndexOp(b, index.getLoc(), offset));
    index.getResult().replaceAllUsesExcept(shifted, shifted);
  });
}

/// `wholeLoops` are those that the op's result cannot be accumulated over.
static FailureOr<TilingResult> tileOp(OpBuilder &b, Operation *op,
                                      const Domain &domain,
                                      ArrayRef<unsigned> wholeLoops,
                                      ArrayRef<OpFoldResult> offsets,
                                      ArrayRef<OpFoldResult> sizes) {
  for (unsigned loop : wholeLoops)
    if (!isZeroInteger(offsets[loop]))
      return op->emitOpError("cannot be tiled along loop ") << loop;

  auto gradient = dyn_cast<GradientOp>(op);
  size_t numWhole = 0;
  if (gradient)
    numWhole = gradient.getTermsMutable().size() +
               gradient.getCoarseMutable().size() +
               gradient.getBoundMutable().size();
  if (domain.accesses.size() + numWhole !=
      static_cast<size_t>(
          llvm::count_if(op->getOperandTypes(), llvm::IsaPred<TensorType>)))
    return op->emitOpError("has sequences, blocks, turns, bins or tallies, "
                           "which only --fa3-tile can tile");

  TilingResult result;
  SmallVector<Value> operands = op->getOperands();
  for (auto [operand, map] : domain.accesses) {
    SmallVector<OpFoldResult> strides(map.getNumResults(), b.getIndexAttr(1));
    auto slice = tensor::ExtractSliceOp::create(
        b, op->getLoc(), operand->get(), applyPermutationMap(map, offsets),
        applyPermutationMap(map, sizes), strides);
    operands[operand->getOperandNumber()] = slice;
    result.generatedSlices.push_back(slice);
  }
  Operation *tiled = b.clone(*op);
  tiled->setOperands(operands);
  for (auto [value, init] :
       llvm::zip(tiled->getResults(),
                 ValueRange(operands).take_back(op->getNumResults())))
    value.setType(init.getType());
  offsetIndices(b, tiled, offsets);
  OpBuilder before(tiled, b.getListener());
  for (unsigned loop : {domain.query, domain.key})
    bindLength(tiled, loop, [&] {
      Location loc = op->getLoc();
      return getValueOrCreateConstantIndexOp(before, loc,
                                             domain.getSize(before, loc, loop));
    });
  result.tiledOps = {tiled};
  result.tiledValues = tiled->getResults();
  return result;
}

static SmallVector<unsigned> getWholeLoops(AttentionOp op, const Loops &loops) {
  if (op.getSplit())
    return {loops.numBatch - 1, loops.key, loops.head};
  return {loops.key, loops.head};
}

/// Each tile of `value_head` would update `max` and `sum` again.
static SmallVector<unsigned> getWholeLoops(OnlineStepOp op,
                                           const Loops &loops) {
  if (op.getSplit())
    return {loops.numBatch - 1, loops.key, loops.head, loops.valueHead};
  return {loops.head, loops.valueHead};
}

static SmallVector<unsigned> getWholeLoops(GradientOp op,
                                           const Domain &domain) {
  SmallVector<unsigned> loops = {domain.head, domain.valueHead};
  for (unsigned loop : llvm::seq(op.getAccumulates() ? 0 : domain.head))
    if (!domain.accesses.back().second.isFunctionOfDim(loop))
      loops.push_back(loop);
  return loops;
}

static SmallVector<unsigned> getWholeLoops(SurveyOp, const Loops &loops) {
  return {loops.head, loops.valueHead};
}

static SmallVector<unsigned> getWholeLoops(NormalizeOp, const Loops &) {
  return {};
}

// ODS declares the same four methods on each op.
#define FA3_DEFINE_TILING(OP)                                                  \
  SmallVector<utils::IteratorType> OP::getLoopIteratorTypes() {                \
    return getIteratorTypes(*this, getDomain());                               \
  }                                                                            \
  SmallVector<Range> OP::getIterationDomain(OpBuilder &b) {                    \
    return getRanges(b, getLoc(), getDomain());                                \
  }                                                                            \
  FailureOr<TilingResult> OP::getTiledImplementation(                          \
      OpBuilder &b, ArrayRef<OpFoldResult> offsets,                            \
      ArrayRef<OpFoldResult> sizes) {                                          \
    Domain domain = getDomain();                                               \
    return tileOp(b, *this, domain, getWholeLoops(*this, domain), offsets,     \
                  sizes);                                                      \
  }                                                                            \
  LogicalResult OP::getResultTilePosition(                                     \
      OpBuilder &, unsigned result, ArrayRef<OpFoldResult> offsets,            \
      ArrayRef<OpFoldResult> sizes, SmallVector<OpFoldResult> &resultOffsets,  \
      SmallVector<OpFoldResult> &resultSizes) {                                \
    AffineMap map = getDomain().getMap(*getDpsInitOperand(result));            \
    resultOffsets = applyPermutationMap(map, offsets);                         \
    resultSizes = applyPermutationMap(map, sizes);                             \
    return success();                                                          \
  }

FA3_DEFINE_TILING(AttentionOp)
FA3_DEFINE_TILING(OnlineStepOp)
FA3_DEFINE_TILING(NormalizeOp)
FA3_DEFINE_TILING(GradientOp)
FA3_DEFINE_TILING(SurveyOp)
