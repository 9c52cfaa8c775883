//===- Differentiate.cpp --------------------------------------------------===//
//
// Differentiates the score of an `attn.backward`, and expands the op:
//
//   %delta   = attn.delta ins(%o, %do)
//   %dq      = attn.gradient ins(%q, %k, %v)  with(%do, %lse, %delta)
//   %dk, %dv = attn.gradient ins(%k, %q, %do) with(%v, %lse, %delta)
//
// The second `attn.gradient` is the first with the query and key loops
// exchanged, in its maps, regions and clauses. Each gradient is then a sum
// along the key loop within one work item, in a fixed order. No work item waits
// for another.
//
// Or the second also makes dQ, which saves computing S and dP again. Its work
// items then add to one sum in f32:
//
//   %turns, %sums, %dk, %dv = attn.gradient ... turns(%zeros) query_sum(%empty)
//   %dq = linalg.transpose(attn.collect %sums, %turns)
//
// 1. dK and dV share a kernel, and so S, if their accumulators fit the
//    registers together and K and V have the same batch loops.
// 2. Lists of blocks are transposed on the device. A tile has a multiple of 64
//    rows, so narrower blocks of keys are grouped, and the mask tells them
//    apart.
// 3. A gradient that sums over loop 0 cannot have sequences, since a work item
//    finds just one.
// 4. `explainRecomputation` has the conditions for a `query_sum`.
// 5. Along the columns of a tile, δ and the LSE are slow to subtract. So the
//    second op gets them as `terms` too. The LSE can be subtracted from the
//    products only if the score is a fixed multiple of those, plus a bias.
//
// ParameterGradients.cpp adds the ops for the parameters.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/KeySchedule.h"
#include "fa3/Dialect/Attn/Analysis/NormalizeRegion.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/Hopper.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/DebugLog.h"

#include <numeric>

#define DEBUG_TYPE "fa3-differentiate"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DIFFERENTIATEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

LogicalResult Expander::verify() {
  if (!coverage.hasOwnLengths(domain, domain.query) &&
      !coverage.hasOwnLengths(domain, domain.key))
    return success();
  Value offsets[] = {coverage.queries.offsets, coverage.keys.offsets,
                     coverage.keys.offsets};
  StringRef names[] = {"query", "key", "value"};
  for (auto [access, own, name] : llvm::zip(domain.accesses, offsets, names))
    if (!own && !access.second.isFunctionOfDim(0))
      return emitError(op.getLoc(),
                       "sequences with offsets or lengths share the ")
             << name << "; broadcast it along loop 0, and sum its gradient";
  return success();
}

/// Builds c if `score` is c times its argument, plus terms that do not depend
/// on that. Of the factors of c, all but one must be moderate constants.
static Value buildScale(IndexBuilder &b, Region &score) {
  Value product = score.empty() ? Value() : score.getArgument(0), variable;
  double scale = 1;
  for (Value value = getYielded(score); value != product;) {
    Operation *op = value.getDefiningOp();
    if (!isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
      return {};
    value = op->getOperand(0);
    Value other = op->getOperand(1);
    if (!dependsOn(value, product) && !isa<arith::SubFOp>(op))
      std::swap(value, other);
    if (dependsOn(other, product))
      return {};
    if (!isa<arith::MulFOp>(op))
      continue;
    if (APFloat factor(1.0F); matchPattern(other, m_ConstantFloat(&factor)))
      scale *= factor.convertToDouble();
    else if (other.getParentRegion() == &score ||
             std::exchange(variable, other))
      return {};
    if (!(std::abs(std::log2(std::abs(scale))) <
          std::log2(DeltaOp::kLargestScale)))
      return {};
  }
  Value constant = arith::ConstantOp::create(b, b.getF32FloatAttr(scale));
  return variable ? b.createOrFold<arith::MulFOp>(variable, constant)
                  : constant;
}

void Expander::buildDelta(bool wanted) {
  AffineMap toLoops = inverseAndBroadcastProjectedPermutation(
      domain.getMap(op.getOutputMutable()));
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), op.getLse());
  Value empty = tensor::EmptyOp::create(b, sizes, b.getF32Type());
  IntegerAttr along;
  Value scale;
  // TMA cannot start a tile at any query. W multiplies dP, but not δ.
  if (wanted && !coverage.queries.offsets && op.getWeight().empty() &&
      sizes.size() < hopper::kMaxTmaRank) {
    unsigned dim = domain.getDim(op.getLseMutable(), domain.query);
    along = b.getI32IntegerAttr(dim);
    scale = buildScale(b, op.getScore());
    OpFoldResult rows = b.getIndexAttr(DeltaOp::countTerms(scale != nullptr));
    terms = tensor::EmptyOp::create(b, DeltaOp::arrangeTerms(sizes, dim, rows),
                                    b.getBF16Type());
    if (scale) {
      sizes[dim] = b.getIndexAttr(1);
      coarse = buildZeros(sizes, b.getI32Type());
    }
  }
  SmallVector<Value> outputs = {coarse, empty, terms};
  llvm::erase(outputs, Value());
  auto built = DeltaOp::create(
      b, ValueRange(outputs).getTypes(), op.getOutput(), op.getOutputGradient(),
      op.getLseGradient(), scale ? op.getLse() : Value(), scale, coarse, empty,
      terms, domain.getMap(op.getLseMutable()).compose(toLoops), along);
  coarse = coarse ? built.getResults().front() : Value();
  terms = terms ? built.getResults().back() : Value();
  delta = built.getDeltaResult();
}

Value Expander::markBlocks() {
  SmallVector<Value> sizes;
  for (BlockList list : coverage.lists) {
    size_t numBatch = cast<ShapedType>(list.counts.getType()).getRank() - 1;
    sizes.resize(std::max(sizes.size(), numBatch), b.index(1));
    for (unsigned dim : llvm::seq(numBatch))
      if (BlockList::getLoop(list.counts, dim) ||
          BlockList::getLoop(list.indices, dim))
        sizes[dim] = getSize(dim);
  }
  for (unsigned loop : {domain.query, domain.key})
    sizes.push_back(
        b.ceilDiv(getSize(loop), coverage.blockShape[loop - domain.query]));
  Value empty =
      tensor::EmptyOp::create(b, getAsOpFoldResult(sizes), b.getI32Type());
  return MarkBlocksOp::create(b, empty.getType(), op.getBlocks(), empty);
}

void Expander::maskByMarks(Value marks) {
  IndexBuilder inside(op);
  Region &mask = op.getMask();
  if (mask.empty()) {
    inside.createBlock(&mask);
    YieldOp::create(inside, inside.boolean(true));
  }
  auto yield = cast<YieldOp>(mask.front().back());
  inside.setInsertionPoint(yield);
  SmallVector<Value> position;
  for (unsigned dim :
       llvm::seq(cast<ShapedType>(marks.getType()).getRank() - 2))
    position.push_back(BlockList::getLoop(marks, dim)
                           ? IndexOp::create(inside, dim)
                           : inside.index(0));
  for (unsigned loop : {domain.query, domain.key})
    position.push_back(inside.div(IndexOp::create(inside, loop),
                                  coverage.blockShape[loop - domain.query]));
  Value mark = tensor::ExtractOp::create(inside, marks, position);
  Value isKept = inside.both(
      inside.equal(mark, inside.i32(MarkBlocksOp::Masked)), yield.getValue());
  yield.getValueMutable().set(inside.either(
      inside.equal(mark, inside.i32(MarkBlocksOp::Whole)), isKept));
}

const Coverage &Expander::getExchangedCoverage() {
  if (exchangedCoverage)
    return *exchangedCoverage;
  Coverage &transposed = exchangedCoverage.emplace(
      Coverage{coverage.keys, coverage.queries, {}, {}});
  transposed.queryStarts = coverage.keyStarts;
  if (coverage.lists.empty())
    return transposed;

  int64_t keys = std::lcm(coverage.blockShape[1], hopper::kMmaRows);
  int64_t group = keys / coverage.blockShape[1];
  Value marks = markBlocks();
  if (group > 1)
    maskByMarks(marks);
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, b.getLoc(), marks);
  sizes.back() = sizes.end()[-2];
  sizes.end()[-2] = getAsOpFoldResult(b.ceilDiv(getSize(domain.key), keys));
  SmallVector<Value> empties;
  for (size_t dropped : {1, 0, 1, 0})
    empties.push_back(tensor::EmptyOp::create(
        b, ArrayRef(sizes).drop_back(dropped), b.getI32Type()));
  ValueRange lists = ListBlocksOp::create(b, ValueRange(empties).getTypes(),
                                          marks, empties, group)
                         .getResults();
  transposed.lists = {{lists[0], lists[1]}, {lists[2], lists[3]}};
  transposed.blockShape = transposedShape = {keys, coverage.blockShape[0]};
  return transposed;
}

GradientOp Expander::buildGradient(bool isExchanged, const Coverage &clauses,
                                   const GradientOutputs &outputs) {
  SmallVector<OpOperand *> inputs = {
      &op.getQueryMutable(), &op.getKeyMutable(),
      &op.getValueMutable(), &op.getOutputGradientMutable(),
      &op.getLseMutable(),   &op.getLseMutable()};
  auto order = llvm::to_vector(llvm::seq(domain.count));
  if (isExchanged) {
    std::swap(inputs[0], inputs[1]);
    std::swap(inputs[2], inputs[3]);
    std::swap(order[domain.query], order[domain.key]);
  }
  auto maps = llvm::map_to_vector(
      inputs, [&](OpOperand *input) { return domain.getMap(*input); });
  maps.append(outputs.maps);
  for (AffineMap &map : maps)
    map = map.compose(domain.Loops::getMap(order, b.getContext()));

  SmallVector<Value> inits = {
      outputs.bins,     outputs.turns,    outputs.querySum, outputs.keySum,
      outputs.valueSum, outputs.scoreSum, outputs.norms};
  llvm::erase(inits, Value());
  SmallVector<Value> blocks;
  for (BlockList list : clauses.lists)
    blocks.append({list.counts, list.indices});
  bool takesTerms = isExchanged && (outputs.keySum || outputs.valueSum);
  auto gradient = GradientOp::create(
      b, ValueRange(inits).getTypes(), inputs[0]->get(), inputs[1]->get(),
      inputs[2]->get(), clauses.queries.offsets, clauses.queries.lengths,
      clauses.keys.offsets, clauses.keys.lengths, clauses.keyStarts, blocks,
      clauses.queryStarts, takesTerms ? terms : Value(),
      takesTerms ? coarse : Value(), outputs.bound, inputs[3]->get(),
      op.getLse(), delta, outputs.bins, outputs.turns, outputs.querySum,
      outputs.keySum, outputs.valueSum, outputs.scoreSum, outputs.norms,
      /*accumulates=*/UnitAttr(), b.getAffineMapArrayAttr(maps),
      blocks.empty() ? nullptr : b.getDenseI64ArrayAttr(clauses.blockShape),
      /*rows_per_query=*/IntegerAttr(), /*split=*/UnitAttr(),
      op.getWeight().size());

  IRMapping mapping;
  op.getScore().cloneInto(&gradient.getScore(), mapping);
  op.getMask().cloneInto(&gradient.getMask(), mapping);
  for (Region &weight : op.getWeight())
    weight.cloneInto(&gradient.getWeight().front(), mapping);
  gradient.walk([&](IndexOp index) { index.setLoop(order[index.getLoop()]); });
  gradient.walk(
      [&](LengthOp length) { length.setLoop(order[length.getLoop()]); });
  return gradient;
}

bool Expander::sharesKernel() {
  return fitsBothSums(domain) &&
         llvm::all_of(llvm::seq(domain.numBatch), [&](unsigned loop) {
           return domain.getMap(op.getKeyMutable()).isFunctionOfDim(loop) ==
                  domain.getMap(op.getValueMutable()).isFunctionOfDim(loop);
         });
}

StringRef Expander::explainRecomputation() {
  if (!coverage.empty())
    return "it has sequences or lists of blocks";
  if (domain.getMap(op.getQueryMutable()).getNumResults() !=
      getQuerySumMap().getNumResults())
    return "dQ is summed over a batch loop";
  if (!sharesKernel())
    return "dK and dV need a kernel each";
  std::optional<TileShape> shape = getShapeForQuerySum(domain);
  if (!shape)
    return "Q's head size is not 120 or 128, nor a multiple of 8 with both up "
           "to 64";
  // A tile would shrink to such a length.
  for (unsigned loop : {domain.query, domain.key})
    if (int64_t size = domain.getStaticSize(loop);
        ShapedType::isStatic(size) && size < shape->queries)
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

/// A tile with a `query_sum` has no registers for W, or for a derivative that
/// must wait for P. And turns pass only between neighbours, so a mask with gaps
/// would skip no tiles.
bool Expander::addingPays() {
  if (!op.getWeight().empty() || !hasBoundedDerivative(op.getScore()))
    return false;
  // The analysis hoists ops out of the mask, so it works on a copy in a branch.
  auto scratch = scf::IfOp::create(b, b.boolean(false));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(scratch.thenBlock());
  Value lengths[] = {getSize(domain.query), getSize(domain.key)};
  auto exchanged = cast<ScoredOp>(b.clone(*op));
  for (unsigned loop : {domain.query, domain.key})
    bindLength(exchanged, loop, [&] { return lengths[loop - domain.query]; });
  exchanged.walk([&](IndexOp index) {
    if (index.getLoop() >= domain.query)
      index.setLoop(domain.query + domain.key - index.getLoop());
  });
  normalizeRegion(exchanged.getMask());
  hoistInvariants(exchanged);
  bool skipsTiles = isUnbroken(MaskFormula(exchanged));
  scratch.erase();
  return skipsTiles;
}

Value Expander::buildZeros(ArrayRef<OpFoldResult> sizes, Type element) {
  // A launch passes no narrow scalar.
  bool isNarrow = element.getIntOrFloatBitWidth() < 32;
  Value zero = isNarrow ? buildZeros(sizes, b.getF32Type())
                        : arith::ConstantOp::create(b, b.getZeroAttr(element));
  Value empty = tensor::EmptyOp::create(b, sizes, element);
  return isNarrow ? linalg::CopyOp::create(b, zero, empty).getResult(0)
                  : linalg::FillOp::create(b, zero, empty).getResult(0);
}

ValueRange Expander::buildSums(GradientOutputs outputs, OpOperand *keySum,
                               OpOperand *valueSum) {
  for (auto [sum, init] : {std::pair(&outputs.keySum, keySum),
                           std::pair(&outputs.valueSum, valueSum)}) {
    if (!init)
      continue;
    *sum = init->get();
    outputs.maps.push_back(domain.getMap(*init));
  }
  bool isExchanged = keySum != &op.getQueryGradientMutable();
  return buildGradient(isExchanged,
                       isExchanged ? getExchangedCoverage() : coverage, outputs)
      .getResults();
}

SmallVector<Value> Expander::expandToOneKernel(bool isOrdered) {
  auto markForTma = [&](Value result) {
    result.getDefiningOp()->setAttr(KernelDialect::getByTmaAttrName(),
                                    b.getUnitAttr());
    return result;
  };
  AffineMap order =
      domain.getMap(op.getQueryMutable())
          .compose(inverseAndBroadcastProjectedPermutation(getQuerySumMap()));
  Value dQ = op.getQueryGradient(), turns;
  auto sizes = applyPermutationMap<OpFoldResult>(
      inversePermutation(order), tensor::getMixedSizes(b, b.getLoc(), dQ));
  if (isOrdered) {
    SmallVector<OpFoldResult> counts(ArrayRef(sizes).drop_back(2));
    counts.push_back(getAsOpFoldResult(b.ceilDiv(
        getSize(domain.query),
        GradientOp::getKeysPerTurn(domain.getStaticSize(domain.head)))));
    turns = buildZeros(counts, b.getI32Type());
  }
  Value start = isOrdered ? tensor::EmptyOp::create(b, sizes, b.getF32Type())
                          : markForTma(buildZeros(sizes, b.getF32Type()));
  GradientOutputs outputs;
  outputs.turns = turns;
  outputs.querySum = start;
  outputs.maps = {getQuerySumMap()};
  ValueRange sums = buildSums(outputs, &op.getKeyGradientMutable(),
                              &op.getValueGradientMutable());

  Value empty = tensor::EmptyOp::create(b, sizes, getElementTypeOrSelf(dQ));
  Value rounded =
      isOrdered
          ? CollectOp::create(b, sums[1], sums[0], empty)
          : markForTma(linalg::CopyOp::create(b, sums[0], empty).getResult(0));
  auto permutation = llvm::map_to_vector(
      llvm::seq(order.getNumResults()),
      [&](unsigned dim) -> int64_t { return order.getDimPosition(dim); });
  if (!order.isIdentity())
    rounded =
        linalg::TransposeOp::create(b, rounded, dQ, permutation)->getResult(0);
  return {rounded, sums.end()[-2], sums.back()};
}

SmallVector<Value> Expander::expandQueryKeyValue(QueryGradient method) {
  if (method != QueryGradient::Recompute) {
    StringRef obstacle = explainRecomputation();
    if (obstacle.empty() && method == QueryGradient::Auto && !addingPays())
      obstacle = "that is faster";
    if (obstacle.empty())
      return expandToOneKernel(method != QueryGradient::Unordered);
    LDBG() << "dQ has a kernel of its own, as " << obstacle;
    if (method != QueryGradient::Auto)
      emitRemark(op.getLoc(), "dQ has a kernel of its own, as ") << obstacle;
  }
  SmallVector<Value> results =
      buildSums({}, &op.getQueryGradientMutable(), nullptr);
  OpOperand *dK = &op.getKeyGradientMutable(),
            *dV = &op.getValueGradientMutable();
  bool shareKernel = sharesKernel();
  LDBG() << "dK and dV take " << (shareKernel ? "one kernel" : "two kernels");
  llvm::append_range(results, buildSums({}, dK, shareKernel ? dV : nullptr));
  if (!shareKernel)
    llvm::append_range(results, buildSums({}, nullptr, dV));
  return results;
}

FailureOr<SmallVector<Value>> Expander::expand(BackwardOptions options) {
  if (failed(verify()) || failed(verifyParameters(op)) ||
      failed(differentiate(op.getScore())))
    return failure();
  buildDelta(options.foldStatistics);
  SmallVector<Value> results = expandQueryKeyValue(options.queryGradient);
  for (Value parameter : op.getParameters()) {
    FailureOr<Value> gradient = expandParameter(parameter);
    if (failed(gradient))
      return failure();
    results.push_back(*gradient);
  }
  return results;
}

FailureOr<QueryGradient> attn::parseQueryGradient(StringRef option,
                                                  Location loc) {
  if (option == "auto")
    return QueryGradient::Auto;
  if (option == "recompute")
    return QueryGradient::Recompute;
  if (option == "ordered")
    return QueryGradient::Ordered;
  if (option == "unordered")
    return QueryGradient::Unordered;
  return emitError(loc, "query-gradient must be auto, recompute, ordered or "
                        "unordered, not '")
         << option << "'";
}

LogicalResult attn::expandBackward(BackwardOp backward,
                                   BackwardOptions options) {
  Expander expander(backward);
  FailureOr<SmallVector<Value>> results = expander.expand(options);
  if (failed(results))
    return failure();
  backward.replaceAllUsesWith(*results);
  eraseWithProducers(backward.getOperation());
  return success();
}

namespace {
struct Differentiate : fa3::impl::DifferentiatePassBase<Differentiate> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<QueryGradient> method =
        parseQueryGradient(queryGradient, getOperation()->getLoc());
    if (failed(method))
      return signalPassFailure();
    SmallVector<BackwardOp> ops;
    getOperation()->walk([&](BackwardOp op) { ops.push_back(op); });
    for (BackwardOp op : ops)
      if (failed(expandBackward(op, {*method, foldStatistics})))
        signalPassFailure();
  }
};
} // namespace
