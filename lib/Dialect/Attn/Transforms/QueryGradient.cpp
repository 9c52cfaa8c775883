//===- QueryGradient.cpp --------------------------------------------------===//
//
// Chooses how dQ is made. The op for dK and dV can make it too, which saves
// computing S and dP again. Its work items then add to one sum in f32:
//
//   %turns, %sums, %dk, %dv = attn.gradient ... turns(%zeros) query_sum(%empty)
//   %dq = attn.gradient ... collects(%sums) after(%turns)
//
// 1. `explainRecomputation` has the conditions for a `query_sum`.
// 2. Additions that miss L2 take twice as long, so few heads may be under way
//    at once. The heads of a group therefore get work items of their own, and
//    an `attn.sum_parts` adds their dK and dV.
// 3. Rounding the sums is a pass over memory, which only long sequences repay.
//    So by default the program branches on the lengths.
// 4. Wide heads would add more than L2 takes. StoredGradient.cpp has their way.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "QuerySum.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/NormalizeRegion.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/Hopper.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-differentiate"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// On an H100, a pass over the sums for dQ takes as long as computing S and dP
/// again for this many keys. With parts of dK and dV, the passes take as long
/// as `kKeysPerColumn` for each column of the head, with or without an edge.
static constexpr int64_t kKeysPerRounding = 512, kKeysPerColumn = 32;

/// From this length on, adding gains more than queueing for the turns loses.
static constexpr int64_t kKeysPerQueue = 4096;

AffineMap Expander::getSumMap(OpOperand &init, unsigned rows) {
  AffineMap map = domain.getMap(init);
  auto loops =
      llvm::filter_to_vector(llvm::seq(domain.numBatch), [&](unsigned x) {
        return map.isFunctionOfDim(x);
      });
  loops.append({rows, map.isFunctionOfDim(domain.head) ? domain.head
                                                       : domain.valueHead});
  return domain.Loops::getMap(loops, b.getContext());
}

SmallVector<unsigned> Expander::getMemberLoops(OpOperand &init) {
  unsigned first = coverage.keys.offsets ? 1 : 0;
  return llvm::filter_to_vector(
      llvm::seq(first, domain.numBatch), [&](unsigned x) {
        return !domain.getMap(init).isFunctionOfDim(x) &&
               domain.getStaticSize(x) != 1;
      });
}

StringRef Expander::explainRecomputation(QueryGradient method) {
  if (!coverage.lists.empty())
    return "it has lists of blocks";
  if (!sharesKernel())
    return "dK and dV need a kernel each";
  if (method == QueryGradient::Stored) {
    if (!coverage.empty())
      return "it has sequences";
    if (domain.numBatch + 2 > hopper::kMaxTmaRank)
      return "dS would have more dimensions than TMA takes";
    if (getElementTypeOrSelf(op.getQuery()).isF32())
      return "dS would be f32";
  } else if (domain.getMap(op.getQueryMutable()).getNumResults() !=
             domain.numBatch + (coverage.queries.offsets ? 1 : 2)) {
    return "dQ is summed over a batch loop";
  } else if (getMemberLoops(op.getKeyMutable()).size() > 1) {
    return "dK is summed over several batch loops";
  } else if (!getShapeForQuerySum(domain)) {
    return "Q's head size is not 120 or 128, nor a multiple of 8 with both up "
           "to 64";
  }
  // A tile would shrink to such a length.
  for (unsigned loop : {domain.query, domain.key})
    if (int64_t size = domain.getStaticSize(loop);
        ShapedType::isStatic(size) && size < kGradientRows)
      return "a sequence is shorter than a tile";
  WalkResult reads = op.walk([&](tensor::ExtractOp read) {
    return getReadPattern(read, domain) == ReadPattern::Dense
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return reads.wasInterrupted()
             ? "shared memory has no room for a dense bias or mask beside dQ"
             : "";
}

bool Expander::hasFixedDerivative() {
  Region &score = op.getScore();
  Value derivative = getDerivative(score);
  return derivative && !dependsOn(derivative, score.getArgument(0)) &&
         llvm::none_of(getProducers(derivative), [&](Operation *producer) {
           return producer->getParentRegion() == &score &&
                  !isa<arith::ArithDialect>(producer->getDialect());
         });
}

bool Expander::skipsTilesInTurns() {
  return testMask(op, /*isExchanged=*/true, isUnbroken);
}

std::optional<int64_t> Expander::findShortestToAdd() {
  // A derivative that must wait for P has no registers beside a `query_sum`.
  if (!hasBoundedDerivative(op.getScore()) || !skipsTilesInTurns())
    return std::nullopt;
  // Anything else in a region is computed again too.
  Value derivative = getDerivative(op.getScore());
  bool isCheap =
      op.getWeight().empty() &&
      (!derivative || !dependsOn(derivative, op.getScore().getArgument(0)));
  // An edge hides about half of the keys.
  int64_t keys = kKeysPerRounding * (op.getMask().empty() ? 1 : 2);
  if (!getMemberLoops(op.getKeyMutable()).empty()) {
    // In a window, a query sees no more keys as the sequence grows.
    if (!hasOneEdgeAtMost(op))
      return std::nullopt;
    keys = kKeysPerColumn * (domain.getStaticSize(domain.head) > 64 ? 128 : 64);
  }
  // Sequences of several lengths are not interleaved. Without an edge, their
  // items then start at one tile and queue for it.
  if (!coverage.empty() && op.getMask().empty())
    keys = std::max(keys, kKeysPerQueue);
  return keys / (isCheap ? 1 : 2);
}

namespace {
/// A gradient whose dimensions are in another order while it is summed.
class Reordered {
public:
  Reordered(IndexBuilder &b, Value gradient, AffineMap own, AffineMap summed)
      : b(b), gradient(gradient),
        order(own.compose(inverseAndBroadcastProjectedPermutation(summed))) {}

  SmallVector<OpFoldResult> getSizes() {
    return applyPermutationMap<OpFoldResult>(
        inversePermutation(order),
        tensor::getMixedSizes(b, b.getLoc(), gradient));
  }
  Value createEmpty() {
    return tensor::EmptyOp::create(b, getSizes(),
                                   getElementTypeOrSelf(gradient));
  }
  /// Views `rounded` in the gradient's own order.
  Value restore(Value rounded) {
    if (order.isIdentity())
      return rounded;
    auto permutation = llvm::map_to_vector(
        llvm::seq(order.getNumResults()),
        [&](unsigned dim) -> int64_t { return order.getDimPosition(dim); });
    return linalg::TransposeOp::create(b, rounded, gradient, permutation)
        ->getResult(0);
  }

private:
  IndexBuilder &b;
  Value gradient;
  AffineMap order;
};
} // namespace

GradientOutputs Expander::buildQuerySum(bool isOrdered) {
  GradientOutputs outputs;
  AffineMap map = getSumMap(op.getQueryGradientMutable(), domain.query);
  outputs.maps = {map};
  auto sizes =
      llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned dim) {
        return domain.getSize(b, b.getLoc(), map.getDimPosition(dim));
      });
  int64_t keys = GradientOp::getKeysPerTurn(domain.getStaticSize(domain.head));
  Value rows = getSize(domain.query);
  // The rows after the last offset count as one more sequence.
  if (Value offsets = coverage.queries.offsets)
    rows =
        alignSequence(b, b.createOrFold<tensor::DimOp>(offsets, 0), rows, keys);
  sizes.end()[-2] = getAsOpFoldResult(rows);
  if (!isOrdered) {
    outputs.querySum = buildZeros(sizes, b.getF32Type());
    outputs.querySum.getDefiningOp()->setAttr(KernelDialect::getByTmaAttrName(),
                                              b.getUnitAttr());
    return outputs;
  }
  SmallVector<OpFoldResult> counts(ArrayRef(sizes).drop_back(2));
  counts.push_back(getAsOpFoldResult(b.ceilDiv(rows, keys)));
  counts.push_back(b.getIndexAttr(GradientOp::kCountsPerTurn));
  outputs.turns = buildZeros(counts, b.getI32Type());
  outputs.querySum = tensor::EmptyOp::create(b, sizes, b.getF32Type());
  return outputs;
}

SmallVector<Value> Expander::expandToOneKernel(bool isOrdered) {
  GradientOutputs outputs = buildQuerySum(isOrdered);
  SmallVector<Reordered> inParts;
  for (auto [sum, init] :
       {std::pair(&outputs.keySum, &op.getKeyGradientMutable()),
        std::pair(&outputs.valueSum, &op.getValueGradientMutable())}) {
    *sum = init->get();
    AffineMap map = domain.getMap(*init);
    for (unsigned member : getMemberLoops(*init)) {
      AffineMap summed = getSumMap(*init, domain.key);
      SmallVector<OpFoldResult> sizes =
          inParts.emplace_back(b, *sum, map, summed).getSizes();
      sizes.insert(sizes.begin(), domain.getSize(b, b.getLoc(), member));
      *sum = tensor::EmptyOp::create(b, sizes, b.getF32Type());
      map = summed.insertResult(b.getAffineDimExpr(member), 0);
    }
    outputs.maps.push_back(map);
  }
  GradientOp fused =
      buildGradient(/*isExchanged=*/true, getExchangedCoverage(), outputs);
  ValueRange sums = fused.getResults();

  GradientOutputs rounded;
  rounded.finalTurns = isOrdered ? sums.front() : Value();
  rounded.collects = sums.drop_back(2).back();
  rounded.keySum = op.getQueryGradient();
  rounded.maps = {outputs.maps.front(),
                  domain.getMap(op.getQueryGradientMutable())};
  GradientOp dQ = buildGradient(/*isExchanged=*/false, coverage, rounded);
  // A finished sum is scaled once, and not each of its parts.
  for (GradientOp gradient : {fused, dQ})
    gradient.setUnscaled(hasFixedDerivative());

  SmallVector<Value> results = dQ.getResults();
  llvm::append_range(results, sums.take_back(2));
  for (auto [gradient, result] : llvm::zip(inParts, llvm::drop_begin(results)))
    result =
        gradient.restore(SumPartsOp::create(b, result, gradient.createEmpty()));
  return results;
}

SmallVector<Value> Expander::branchOnLength(int64_t shortest) {
  Value isLong = b.boolean(true);
  for (auto [loop, offsets] :
       {std::pair(domain.query, coverage.queries.offsets),
        std::pair(domain.key, coverage.keys.offsets)}) {
    Value mean = getSize(loop);
    if (offsets)
      mean = b.div(
          mean, b.max(b.sub(b.createOrFold<tensor::DimOp>(offsets, 0), 1), 1));
    isLong = b.both(b.less(shortest - 1, mean), isLong);
  }
  return branch(
      isLong, [&] { return expandToOneKernel(/*isOrdered=*/true); },
      [&] { return expandToSeparateKernels(); });
}

SmallVector<Value> Expander::expandQueryKeyValue() {
  QueryGradient method = options.queryGradient;
  if (method == QueryGradient::Recompute)
    return expandToSeparateKernels();
  bool isChosen = method != QueryGradient::Auto;
  if (!isChosen)
    method =
        dividesSums(domain) ? QueryGradient::Stored : QueryGradient::Ordered;
  if (StringRef obstacle = explainRecomputation(method); !obstacle.empty()) {
    LDBG() << "dQ has a kernel of its own, as " << obstacle;
    if (isChosen)
      emitRemark(op.getLoc(), "dQ has a kernel of its own, as ") << obstacle;
    return expandToSeparateKernels();
  }
  if (method == QueryGradient::Stored)
    return branchOnRoom();
  if (isChosen)
    return expandToOneKernel(method == QueryGradient::Ordered);

  std::optional<int64_t> shortest = findShortestToAdd();
  LDBG() << "dQ is added from a length of " << shortest.value_or(INT64_MAX);
  return shortest ? branchOnLength(*shortest) : expandToSeparateKernels();
}

FailureOr<QueryGradient> attn::parseQueryGradient(StringRef option,
                                                  Location loc) {
  if (option == "auto")
    return QueryGradient::Auto;
  if (option == "recompute")
    return QueryGradient::Recompute;
  if (option == "stored")
    return QueryGradient::Stored;
  if (option == "ordered")
    return QueryGradient::Ordered;
  if (option == "unordered")
    return QueryGradient::Unordered;
  return emitError(loc,
                   "query-gradient must be auto, recompute, stored, ordered or "
                   "unordered, not '")
         << option << "'";
}
