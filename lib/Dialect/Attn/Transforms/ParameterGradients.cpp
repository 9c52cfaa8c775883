//===- ParameterGradients.cpp ---------------------------------------------===//
//
// Builds the gradient of a tensor that a region reads. For one read,
// dS is as for dQ, but with the score's derivative by that read. Each element
// of dS belongs to the element that was read there.
//
// 1. A bias that is indexed by the query and the key themselves, and is no
//    larger than their loops, gets dS as a `score_sum`.
// 2. Any other index may repeat in any pattern. Floats that work items add in
//    any order would not give the same bits, but integers do. So a first op
//    finds how large the sums can be, and a second adds in fixed point:
//
//      %norms = attn.gradient ... norms(%empty)
//      %bound = attn.bound ins(%norms)
//      %bins, ... = attn.gradient ... bound(%bound) bins(%zeros)
//      %result = attn.sum_bins ins(%bins, %bound)
//
// 3. A thread sums along its rows before it adds. So a read that varies with
//    the key alone takes the op with queries and keys exchanged.
// 4. A sink is the score of a single key, whose K and V are 0.
// 5. For a read in the weight, W becomes its derivative by that, and δ is 0.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// A parameter of up to so many elements has that many copies of its bins, or
/// all multiprocessors would queue for the same few addresses.
static constexpr int64_t kLargestCopied = 1 << 14, kCopies = 64;

LogicalResult attn::verifyParameters(BackwardOp op) {
  SetVector<Value> captured;
  for (Region &region : op->getRegions())
    if (&region != &op.getMask())
      getUsedValuesDefinedAbove(region, region, captured);
  SetVector<Operation *> producers;
  for (Value value : captured)
    if (!isa<TensorType>(value.getType()) && !value.getType().isIntOrIndex())
      producers.insert_range(getProducers(value));
  for (auto [number, parameter] : llvm::enumerate(op.getParameters())) {
    SmallVector<tensor::ExtractOp> reads = op.getReads(parameter);
    for (Operation *user : parameter.getUsers()) {
      bool isNeeded = producers.contains(user) ||
                      (op->isProperAncestor(user) &&
                       !op.getMask().isAncestor(user->getParentRegion()));
      if (isNeeded && !isa<tensor::DimOp>(user) &&
          !llvm::is_contained(reads, user))
        return user->emitOpError(
            "uses a parameter of an attn.backward, which "
            "must be read directly in its score, sink or weight");
    }
    if (reads.empty())
      return op.emitOpError("has no gradient for parameter ")
             << number << ", as no score, sink or weight reads that";
  }
  return success();
}

/// Returns the loops whose positions are the digits of `index`, the most
/// significant first. That is none for 0, and two for a head of a group.
static std::optional<SmallVector<unsigned>> getDigits(Value index,
                                                      const Domain &domain) {
  LinearExpr expr = LinearExpr::of(index);
  auto terms = llvm::to_vector(expr.terms);
  llvm::sort(terms, llvm::less_second());
  SmallVector<unsigned> loops;
  int64_t radix = 1;
  for (auto [term, weight] : terms) {
    auto position = term.getDefiningOp<IndexOp>();
    if (!position || weight != radix ||
        (terms.size() > 1 && position.getLoop() >= domain.numBatch))
      return std::nullopt;
    int64_t size = domain.getStaticSize(position.getLoop());
    radix = ShapedType::isStatic(size) ? radix * size : 0;
    loops.insert(loops.begin(), position.getLoop());
  }
  return expr.constant == 0 ? std::optional(loops) : std::nullopt;
}

/// Returns the digits of each index of `read`, or nothing unless the read suits
/// a `score_sum` (rule 1).
static SmallVector<SmallVector<unsigned>>
getPlainIndices(tensor::ExtractOp read, const Domain &domain) {
  SmallVector<SmallVector<unsigned>> indices;
  DenseSet<unsigned> seen;
  for (Value index : read.getIndices()) {
    std::optional<SmallVector<unsigned>> digits = getDigits(index, domain);
    if (!digits || !llvm::all_of(*digits, [&](unsigned x) {
          return seen.insert(x).second;
        }))
      return {};
    indices.push_back(*digits);
  }
  if (!seen.contains(domain.query) || !seen.contains(domain.key) ||
      read.getType().isF64())
    return {};
  return indices;
}

/// Returns the op of `copy` that stands where `read` does in its own region.
static tensor::ExtractOp findCopy(tensor::ExtractOp read, Region &copy) {
  auto position = std::distance(read->getBlock()->begin(), read->getIterator());
  return cast<tensor::ExtractOp>(*std::next(copy.front().begin(), position));
}

/// Whether the region of `read` has a derivative by it that is not simply 0.
static FailureOr<bool> hasSlope(tensor::ExtractOp read) {
  IRMapping mapping;
  OwningOpRef<Operation *> copy = read->getParentOp()->clone(mapping);
  Value own = mapping.lookup(read.getResult());
  if (failed(differentiate(*own.getParentRegion(), own)))
    return failure();
  return !matchPattern(getDerivative(*own.getParentRegion()), m_AnyZeroFloat());
}

GradientOp Expander::buildGradient(tensor::ExtractOp read, bool isExchanged,
                                   const GradientOutputs &outputs) {
  bool isSink = read->getParentRegion() == &op.getSink();
  Coverage clauses = isExchanged ? getExchangedCoverage() : coverage;
  if (isSink)
    clauses = {coverage.queries, {}, {}, {}};
  GradientOp gradient = buildGradient(isExchanged, clauses, outputs);
  Region &score = gradient.getScore();
  if (isSink) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(gradient);
    SmallVector<AffineMap> maps = llvm::to_vector(
        gradient.getIndexingMaps().getAsValueRange<AffineMapAttr>());
    for (auto [number, loop] :
         {std::pair(1, domain.head), std::pair(2, domain.valueHead)}) {
      gradient.setOperand(
          number,
          buildZeros({b.getIndexAttr(1), domain.getSize(b, b.getLoc(), loop)},
                     getElementTypeOrSelf(op.getKey())));
      maps[number] = domain.Loops::getMap({domain.key, loop}, b.getContext());
    }
    gradient.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
    IRMapping mapping;
    Region sink;
    op.getSink().cloneInto(&sink, mapping);
    sink.addArgument(b.getF32Type(), b.getLoc());
    score.takeBody(sink);
    gradient.getMask().getBlocks().clear();
  }
  bool isWeight = !isSink && read->getParentRegion() != &op.getScore();
  if (isWeight) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(gradient);
    gradient.getDeltaMutable().set(buildZeros(
        tensor::getMixedSizes(b, b.getLoc(), delta), b.getF32Type()));
  }
  tensor::ExtractOp own =
      findCopy(read, isWeight ? gradient.getWeight().front() : score);
  [[maybe_unused]] LogicalResult result =
      isWeight ? differentiateWeight(gradient, own) : differentiate(score, own);
  assert(succeeded(result) && "hasSlope has tried it");
  if (!outputs.bins)
    return gradient;

  // Warps with other rows or batch positions take other copies.
  auto yield = cast<YieldOp>(score.front().back());
  IndexBuilder inside(yield);
  Value copy = inside.div(IndexOp::create(inside, domain.query), 16);
  for (unsigned loop : llvm::seq(domain.numBatch))
    copy = inside.add(
        copy, inside.mul(inside.rem(IndexOp::create(inside, loop), 8), 8));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(gradient);
  Value last = b.sub(b.createOrFold<tensor::DimOp>(outputs.bins, 0), 1);
  yield.getGradientMutable().append(
      inside.both(inside.rem(copy, kCopies), last));
  // It is the score that yields the place.
  IRMapping inScore;
  for (Value index : own.getIndices()) {
    for (Operation *producer : getProducers(index))
      if (isWeight && producer->getBlock() == own->getBlock())
        inside.clone(*producer, inScore);
    yield.getGradientMutable().append(inScore.lookupOrDefault(index));
  }
  return gradient;
}

Value Expander::buildScoreSum(tensor::ExtractOp read,
                              ArrayRef<unsigned> loops) {
  auto sizes = llvm::map_to_vector(loops, [&](unsigned loop) {
    return domain.getSize(b, b.getLoc(), loop);
  });
  GradientOutputs outputs;
  outputs.scoreSum = tensor::EmptyOp::create(b, sizes, read.getType());
  outputs.maps = {domain.Loops::getMap(loops, b.getContext())};
  // TMA stores a tile whose rows are contiguous.
  Value sum =
      buildGradient(read, loops.back() == domain.query, outputs).getResult(0);
  Value parameter = read.getTensor();
  if (sum.getType() == parameter.getType())
    return sum;
  Value shape = tensor::FromElementsOp::create(
      b, getValueOrCreateConstantIndexOp(
             b, b.getLoc(), tensor::getMixedSizes(b, b.getLoc(), parameter)));
  return tensor::ReshapeOp::create(b, parameter.getType(), sum, shape);
}

GradientOutputs Expander::buildNorms(bool isExchanged) {
  GradientOutputs outputs;
  AffineMap map = domain.getBatchedMap(
      isExchanged ? domain.key : domain.query,
      (isExchanged ? coverage.keys : coverage.queries).offsets != nullptr,
      b.getContext());
  auto sizes =
      llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned dim) {
        return domain.getSize(b, b.getLoc(), map.getDimPosition(dim));
      });
  outputs.norms = tensor::EmptyOp::create(b, sizes, b.getF32Type());
  outputs.maps = {map};
  return outputs;
}

Value Expander::buildScatteredSum(Value parameter,
                                  ArrayRef<tensor::ExtractOp> reads) {
  Value bound = buildZeros({b.getIndexAttr(1)}, b.getI32Type());
  for (tensor::ExtractOp read : reads) {
    Value norms = buildGradient(read, /*isExchanged=*/false, buildNorms(false))
                      .getResult(0);
    bound = BoundOp::create(b, norms, bound, reads.size());
  }

  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), parameter);
  Value empty =
      tensor::EmptyOp::create(b, sizes, getElementTypeOrSelf(parameter));
  if (empty.getType() != parameter.getType())
    empty = tensor::CastOp::create(b, parameter.getType(), empty);
  Value count =
      b.product(getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes));
  sizes.insert(sizes.begin(), getAsOpFoldResult(b.select(
                                  b.less(kLargestCopied, count), 1, kCopies)));
  Value bins = buildZeros(sizes, b.getI64Type());
  for (tensor::ExtractOp read : reads) {
    auto varies = [&](unsigned loop) {
      return llvm::any_of(read.getIndices(),
                          [&](Value x) { return variesWith(x, loop); });
    };
    bool isExchanged = varies(domain.key) && !varies(domain.query);
    GradientOutputs outputs = buildNorms(isExchanged);
    outputs.bound = bound;
    outputs.bins = bins;
    bins = buildGradient(read, isExchanged, outputs).getResult(0);
  }
  return SumBinsOp::create(b, bins, bound, empty);
}

FailureOr<Value> Expander::expandParameter(Value parameter) {
  SmallVector<tensor::ExtractOp> reads;
  for (tensor::ExtractOp read : op.getReads(parameter)) {
    FailureOr<bool> counts = hasSlope(read);
    if (failed(counts))
      return failure();
    if (*counts)
      reads.push_back(read);
  }
  SmallVector<SmallVector<unsigned>> indices;
  if (reads.size() == 1 && !coverage.hasOwnLengths(domain, domain.query) &&
      !coverage.hasOwnLengths(domain, domain.key))
    indices = getPlainIndices(reads.front(), domain);

  Value isPlain = b.boolean(!indices.empty());
  SmallVector<unsigned> loops;
  for (auto [dim, digits] : llvm::enumerate(indices)) {
    Value size = b.product(
        llvm::map_to_vector(digits, [&](unsigned x) { return getSize(x); }));
    isPlain = b.both(
        b.equal(b.createOrFold<tensor::DimOp>(parameter, dim), size), isPlain);
    loops.append(digits);
  }
  if (isZeroInteger(isPlain))
    return buildScatteredSum(parameter, reads);
  if (matchPattern(isPlain, m_One()))
    return buildScoreSum(reads.front(), loops);

  auto branch = scf::IfOp::create(b, parameter.getType(), isPlain,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, buildScoreSum(reads.front(), loops));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, buildScatteredSum(parameter, reads));
  return branch.getResult(0);
}
