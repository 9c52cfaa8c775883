//===- SplitKeys.cpp ------------------------------------------------------===//
//
// Shares out an attention's keys along one more batch loop, and merges the
// partial results.
//
// A part gives its normalized output in f32, its largest score, and the sum of
// its weights. Those two stay apart, since one LSE near a large score would
// lose the sum's low bits.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/Hopper.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SPLITKEYSPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr unsigned kMaxParts = 1024;

LogicalResult attn::verifyParts(Location loc, unsigned parts) {
  if (parts > kMaxParts)
    return emitError(loc, "keys can be split into at most ")
           << kMaxParts << " parts, not " << parts;
  return success();
}

SmallVector<Value> attn::createPartialResults(IndexBuilder &b,
                                              AttentionOp attention,
                                              OpFoldResult parts) {
  SmallVector<OpFoldResult> sizes = {parts};
  sizes.append(tensor::getMixedSizes(b, b.getLoc(), attention.getOutput()));
  return llvm::map_to_vector(ArrayRef{0, 1, 1}, [&](int dropped) -> Value {
    return tensor::EmptyOp::create(b, ArrayRef(sizes).drop_back(dropped),
                                   b.getF32Type());
  });
}

AttentionOp attn::splitKeys(IndexBuilder &b, AttentionOp attention,
                            ValueRange partials) {
  Domain domain = attention.getDomain();
  unsigned loop = domain.numBatch;
  auto maps = llvm::map_to_vector(
      ArrayRef(domain.accesses).take_front(4),
      [&](auto access) { return access.second.shiftDims(1, loop); });
  maps.back() = maps.back().insertResult(b.getAffineDimExpr(loop), 0);
  maps.append(2, maps.back().dropResult(maps.back().getNumResults() - 1));

  auto split = AttentionOp::create(
      b, partials.getTypes(), attention.getQuery(), attention.getKey(),
      attention.getValue(), attention.getQueryOffsets(),
      attention.getQueryLengths(), attention.getKeyOffsets(),
      attention.getKeyLengths(), attention.getKeyStarts(), attention.getLists(),
      attention.getPages(), partials[0], partials[1], partials[2],
      b.getAffineMapArrayAttr(maps), attention.getBlockShapeAttr(),
      attention.getRowsPerQueryAttr(), /*split=*/b.getUnitAttr(),
      attention.getWeight().size());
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

SmallVector<Value> attn::mergeParts(IndexBuilder &b, AttentionOp attention,
                                    ValueRange partials) {
  SmallVector<Value> outputs = attention.getDpsInits();
  // The merge's LSE has the output's order of dimensions.
  SmallVector<int64_t> order;
  if (attention.getLse()) {
    Domain domain = attention.getDomain();
    for (AffineExpr loop : domain.accesses.back().second.getResults())
      order.push_back(domain.getDim(attention.getOutputMutable(),
                                    cast<AffineDimExpr>(loop).getPosition()));
  }
  bool transposes = !isIdentityPermutation(order);
  if (transposes)
    outputs[1] = tensor::EmptyOp::create(
        b,
        applyPermutation(tensor::getMixedSizes(b, b.getLoc(), outputs[1]),
                         invertPermutationVector(order)),
        b.getF32Type());
  SmallVector<Value> results =
      MergeOp::create(b, ValueRange(outputs).getTypes(), partials[0],
                      partials[1], partials[2], outputs[0],
                      attention.getLse() ? outputs[1] : Value())
          .getResults();
  if (transposes)
    results[1] =
        linalg::TransposeOp::create(b, results[1], attention.getLse(), order)
            ->getResult(0);
  return results;
}

static void splitOnHost(AttentionOp attention, unsigned pinned) {
  if (attention.getSplit() || attention->getParentOfType<KernelOp>())
    return;
  if (StringRef obstacle = explainUnsplittable(attention); !obstacle.empty()) {
    emitRemark(attention.getLoc(), "keys not split: ") << obstacle;
    return;
  }
  IndexBuilder b(attention);
  // A host's code cannot ask the device.
  OpFoldResult parts =
      pinned
          ? b.getIndexAttr(pinned)
          : getAsOpFoldResult(chooseParts(b, attention, /*packsHeads=*/true,
                                          b.index(hopper::kMultiprocessors)));
  if (isOneInteger(parts))
    return;
  AttentionOp split =
      splitKeys(b, attention, createPartialResults(b, attention, parts));
  attention.replaceAllUsesWith(mergeParts(b, attention, split.getResults()));
  eraseWithProducers(attention.getOperation());
}

namespace {
struct SplitKeys : fa3::impl::SplitKeysPassBase<SplitKeys> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(verifyParts(getOperation()->getLoc(), parts)))
      return signalPassFailure();
    SmallVector<AttentionOp> attentions;
    getOperation()->walk([&](AttentionOp op) { attentions.push_back(op); });
    for (AttentionOp attention : attentions)
      splitOnHost(attention, parts);
  }
};
} // namespace
