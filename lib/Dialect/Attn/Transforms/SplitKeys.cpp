//===- SplitKeys.cpp ------------------------------------------------------===//
//
// Shares out an attention's keys along one more batch loop, and merges the
// partial results.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/Hopper.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SPLITKEYSPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr int64_t kMaxParts = 1024, kTileRows = 128;

static Value toValue(IndexBuilder &b, OpFoldResult size) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
}

static Value countRows(IndexBuilder &b, ArrayRef<OpFoldResult> outputSizes) {
  return b.product(
      getValueOrCreateConstantIndexOp(b, b.getLoc(), outputSizes.drop_back()));
}

/// Builds enough parts to give each multiprocessor one. Where there is room for
/// many keys it builds more, as only the device knows how unequal the sequences
/// are.
static Value chooseParts(IndexBuilder &b, AttentionOp attention, Value rows) {
  Domain domain = attention.getDomain();
  Value keys = toValue(b, domain.getSize(b, b.getLoc(), domain.key)),
        streams = b.index(1);
  AffineMap keyMap = domain.getMap(attention.getKeyMutable());
  for (unsigned loop : llvm::seq(domain.numBatch))
    if (keyMap.isFunctionOfDim(loop) && !(loop == 0 && attention.getPages()))
      streams = b.mul(streams, toValue(b, domain.getSize(b, b.getLoc(), loop)));
  if (Value pages = attention.getPages()) {
    streams = b.mul(streams, b.createOrFold<tensor::DimOp>(pages, 0));
    keys = b.mul(keys, b.createOrFold<tensor::DimOp>(pages, 1));
  }
  if (Value offsets = attention.getKeyOffsets())
    streams =
        b.mul(streams, b.sub(b.createOrFold<tensor::DimOp>(offsets, 0), 1));

  Value items = b.max(b.max(streams, b.div(rows, kTileRows)), 1);
  Value once = b.min(b.div(hopper::kMultiprocessors, items), b.div(keys, 256));
  // Short sequences cannot be so unequal that a merge would pay.
  Value often = b.min(b.div(16 * hopper::kMultiprocessors, items),
                      b.sub(b.div(keys, 2048), 3));
  return b.clamp(b.max(once, often), 1, hopper::kMultiprocessors);
}

/// Groups `count` dimensions from `first` on, and leaves the others single.
static SmallVector<ReassociationIndices> groupDims(int64_t rank, int64_t first,
                                                   int64_t count) {
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim : llvm::seq(rank)) {
    if (dim <= first || dim >= first + count)
      groups.emplace_back();
    groups.back().push_back(dim);
  }
  return groups;
}

/// Gives `attention` a last batch loop of `parts`, and results for each.
static AttentionOp addPartLoop(IndexBuilder &b, AttentionOp attention,
                               OpFoldResult parts,
                               ArrayRef<OpFoldResult> outputSizes) {
  Domain domain = attention.getDomain();
  unsigned loop = domain.numBatch;
  auto maps = llvm::map_to_vector(
      ArrayRef(domain.accesses).take_front(4),
      [&](auto access) { return access.second.shiftDims(1, loop); });
  maps.back() = maps.back().insertResult(b.getAffineDimExpr(loop), 0);
  maps.append(2, maps.back().dropResult(outputSizes.size()));
  SmallVector<OpFoldResult> sizes = {parts};
  llvm::append_range(sizes, outputSizes);
  Value output = tensor::EmptyOp::create(b, sizes, b.getF32Type());
  Value lse =
      tensor::EmptyOp::create(b, ArrayRef(sizes).drop_back(), b.getF32Type());
  Value total =
      tensor::EmptyOp::create(b, ArrayRef(sizes).drop_back(), b.getF32Type());

  auto split = AttentionOp::create(
      b, ValueRange{output, lse, total}.getTypes(), attention.getQuery(),
      attention.getKey(), attention.getValue(), attention.getQueryOffsets(),
      attention.getQueryLengths(), attention.getKeyOffsets(),
      attention.getKeyLengths(), attention.getKeyStarts(),
      attention.getBlocks(), attention.getPages(), output, lse, total,
      b.getAffineMapArrayAttr(maps), attention.getBlockShapeAttr(),
      attention.getRowsPerQueryAttr(), /*split=*/b.getUnitAttr());
  for (auto [region, old] :
       llvm::zip(split->getRegions(), attention->getRegions()))
    region.takeBody(old);
  split.walk([&](IndexOp index) {
    index.setLoop(index.getLoop() + (index.getLoop() >= loop));
  });
  split.walk([&](LengthOp length) { length.setLoop(length.getLoop() + 1); });

  // The sink is one key, and goes to the first part.
  if (Value sink = getYielded(split.getSink())) {
    Operation *yield = split.getSink().front().getTerminator();
    IndexBuilder inside(yield);
    Value isFirst = inside.equal(IndexOp::create(inside, loop).getResult(), 0);
    Value none = arith::ConstantOp::create(
        inside,
        inside.getF32FloatAttr(-std::numeric_limits<float>::infinity()));
    yield->setOperand(0, inside.select(isFirst, sink, none));
  }
  return split;
}

/// Returns the results of `attention`, from those of its parts.
static SmallVector<Value> merge(IndexBuilder &b, AttentionOp attention,
                                ValueRange parts, Value rows,
                                ArrayRef<OpFoldResult> outputSizes) {
  int64_t rowDims = outputSizes.size() - 1;
  auto flatten = [&](Value tensor) -> Value {
    if (rowDims == 1)
      return tensor;
    int64_t rank = cast<ShapedType>(tensor.getType()).getRank();
    return tensor::CollapseShapeOp::create(b, tensor,
                                           groupDims(rank, 1, rowDims));
  };
  auto unflatten = [&](Value tensor, ArrayRef<OpFoldResult> sizes) -> Value {
    if (rowDims == 1)
      return tensor;
    Type type = cast<ShapedType>(tensor.getType())
                    .clone(decomposeMixedValues(sizes).first);
    return tensor::ExpandShapeOp::create(
        b, type, tensor, groupDims(sizes.size(), 0, rowDims), sizes);
  };

  auto inputs = llvm::map_to_vector(parts, flatten);
  // The sizes are as static as the flattened types, which reshapes demand.
  int64_t flatRows = cast<ShapedType>(inputs[0].getType()).getDimSize(1);
  OpFoldResult count = ShapedType::isDynamic(flatRows)
                           ? OpFoldResult(rows)
                           : b.getIndexAttr(flatRows);
  SmallVector<Value> outputs = {tensor::EmptyOp::create(
      b, ArrayRef{count, outputSizes.back()},
      attention.getOutput().getType().getElementType())};
  if (attention.getLse())
    outputs.push_back(
        tensor::EmptyOp::create(b, ArrayRef(count), b.getF32Type()));
  auto merged = MergeOp::create(b, ValueRange(outputs).getTypes(), inputs[0],
                                inputs[1], inputs[2], outputs[0],
                                attention.getLse() ? outputs[1] : Value());

  SmallVector<Value> results = {unflatten(merged.getResult(0), outputSizes)};
  if (!attention.getLse())
    return results;
  Domain domain = attention.getDomain();
  auto order = llvm::map_to_vector(
      domain.accesses.back().second.getResults(),
      [&](AffineExpr loop) -> int64_t {
        return domain.getDim(attention.getOutputMutable(),
                             cast<AffineDimExpr>(loop).getPosition());
      });
  Value lse = unflatten(merged.getResult(1), outputSizes.drop_back());
  Value empty = tensor::EmptyOp::create(
      b, applyPermutation(outputSizes.drop_back(), order), b.getF32Type());
  results.push_back(
      linalg::TransposeOp::create(b, lse, empty, order)->getResult(0));
  return results;
}

static void splitKeys(AttentionOp attention, unsigned pinned) {
  if (attention.getSplit() || attention->getParentOfType<KernelOp>())
    return;
  Domain domain = attention.getDomain();
  RankedTensorType output = attention.getOutput().getType();
  unsigned head = domain.getDim(attention.getOutputMutable(), domain.valueHead);
  if (attention.getTotal() || head + 1 != output.getRank() ||
      output.getDimSize(head) < 1) {
    emitRemark(attention.getLoc(),
               "keys not split: it must have no total, and the output's last "
               "dimension must be a head of static size");
    return;
  }
  IndexBuilder b(attention);
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), attention.getOutput());
  Value rows = countRows(b, sizes);
  OpFoldResult parts = pinned
                           ? b.getIndexAttr(pinned)
                           : getAsOpFoldResult(chooseParts(b, attention, rows));
  if (isOneInteger(parts))
    return;
  AttentionOp split = addPartLoop(b, attention, parts, sizes);
  for (auto [result, merged] :
       llvm::zip(attention.getResults(),
                 merge(b, attention, split.getResults(), rows, sizes)))
    result.replaceAllUsesWith(
        b.createOrFold<tensor::CastOp>(result.getType(), merged));
  eraseWithProducers(attention.getOperation());
}

namespace {
struct SplitKeys : fa3::impl::SplitKeysPassBase<SplitKeys> {
  using Base::Base;

  void runOnOperation() override {
    if (parts > kMaxParts) {
      emitError(getOperation()->getLoc(), "keys can be split into at most ")
          << kMaxParts << " parts, not " << parts.getValue();
      return signalPassFailure();
    }
    SmallVector<AttentionOp> attentions;
    getOperation()->walk([&](AttentionOp op) { attentions.push_back(op); });
    for (AttentionOp attention : attentions)
      splitKeys(attention, parts);
  }
};
} // namespace
