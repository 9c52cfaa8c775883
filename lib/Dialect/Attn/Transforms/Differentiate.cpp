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
// 1. dK and dV share a kernel, and so S, unless a head is too wide for one
//    consumer, or K and V have different batch loops.
// 2. Lists of blocks are transposed on the device. A tile has a multiple of 64
//    rows, so narrower blocks of keys are grouped, and the mask tells them
//    apart.
// 3. A gradient that sums over loop 0 cannot have sequences, since a work item
//    finds just one.
// 4. Along the columns of a tile, δ and the LSE are slow to subtract. So the
//    second op gets them as `terms` too. The LSE can be subtracted from the
//    products only if the score is a fixed multiple of those, plus one bias.
//    Two may be huge and cancel, which would round the LSE away.
//
// QueryGradient.cpp may leave dQ, or its dS, to the second op instead, and
// ParameterGradients.cpp adds the ops for the parameters.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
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
#include "llvm/Support/SaveAndRestore.h"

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

/// Builds c if `score` is c times its argument, plus a term that does not
/// depend on that. Of the factors of c, all but one must be moderate constants.
static Value buildScale(IndexBuilder &b, Region &score) {
  Value product = score.empty() ? Value() : score.getArgument(0), variable;
  double scale = 1;
  bool hasBias = false;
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
    if (!isa<arith::MulFOp>(op)) {
      if (std::exchange(hasBias, true))
        return {};
      continue;
    }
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
  std::optional<OpFoldResult> copies;
  if (coverage.queries.offsets)
    copies = b.getIndexAttr(DeltaOp::kAlignment);
  // W multiplies dP, but not δ.
  if (wanted && op.getWeight().empty() &&
      sizes.size() + copies.has_value() < hopper::kMaxTmaRank) {
    unsigned dim = domain.getDim(op.getLseMutable(), domain.query);
    along = b.getI32IntegerAttr(dim);
    scale = buildScale(b, op.getScore());
    OpFoldResult rows = b.getIndexAttr(DeltaOp::countTerms(scale != nullptr));
    Value length = getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[dim]);
    sizes[dim] = getAsOpFoldResult(
        b.mul(b.ceilDiv(length, DeltaOp::kAlignment), DeltaOp::kAlignment));
    terms = tensor::EmptyOp::create(
        b, DeltaOp::arrangeTerms(sizes, dim, rows, copies), b.getBF16Type());
    if (scale)
      coarse = buildZeros({b.getIndexAttr(1)}, b.getI32Type());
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
  return MarkBlocksOp::create(b, empty.getType(), op.getLists(), empty);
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
  ValueRange lists =
      ListBlocksOp::create(b, ValueRange(empties).getTypes(), marks, empties,
                           /*by_rows=*/false, group)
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
      outputs.bins,   outputs.turns,    outputs.querySum, outputs.stores,
      outputs.keySum, outputs.valueSum, outputs.scoreSum, outputs.norms};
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
      op.getLse(), delta, outputs.loads, outputs.collects, outputs.finalTurns,
      outputs.bins, outputs.turns, outputs.querySum, outputs.stores,
      outputs.keySum, outputs.valueSum, outputs.scoreSum, outputs.norms,
      /*accumulates=*/UnitAttr(), /*unscaled=*/UnitAttr(),
      b.getAffineMapArrayAttr(maps),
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
  return headsFitOneMma(domain) &&
         (options.divideSums || !dividesSums(domain)) &&
         llvm::all_of(llvm::seq(domain.numBatch), [&](unsigned loop) {
           return domain.getMap(op.getKeyMutable()).isFunctionOfDim(loop) ==
                  domain.getMap(op.getValueMutable()).isFunctionOfDim(loop);
         });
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

ValueRange Expander::buildSums(OpOperand *keySum, OpOperand *valueSum) {
  GradientOutputs outputs;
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

SmallVector<Value> Expander::expandToSeparateKernels() {
  SmallVector<Value> results =
      buildSums(&op.getQueryGradientMutable(), nullptr);
  OpOperand *dK = &op.getKeyGradientMutable(),
            *dV = &op.getValueGradientMutable();
  bool shareKernel = sharesKernel();
  LDBG() << "dK and dV take " << (shareKernel ? "one kernel" : "two kernels");
  llvm::append_range(results, buildSums(dK, shareKernel ? dV : nullptr));
  if (!shareKernel)
    llvm::append_range(results, buildSums(nullptr, dV));
  return results;
}

SmallVector<Value>
Expander::branch(Value condition, function_ref<SmallVector<Value>()> ifSet,
                 function_ref<SmallVector<Value>()> ifClear) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? ifSet() : ifClear();
  auto choice = scf::IfOp::create(b, op.getResults().take_front(3).getTypes(),
                                  condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, ifSet());
  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, ifClear());
  return llvm::to_vector_of<Value>(choice.getResults());
}

SmallVector<Value> Expander::expandWithLists(const MaskSurvey &survey) {
  Value tallies =
      MaskSurvey::build(b, op, survey.buildZeros(b, domain)).getResult(0);
  auto list = [&](bool byRows) {
    ValueRange lists = MaskSurvey::list(b, tallies, byRows).getResults();
    return Coverage{{},
                    {},
                    {{lists[0], lists[1]}, {lists[2], lists[3]}},
                    MaskSurvey::kBlockShape};
  };
  llvm::SaveAndRestore rows(coverage, list(/*byRows=*/true));
  llvm::SaveAndRestore columns(exchangedCoverage,
                               std::optional(list(/*byRows=*/false)));
  return expandToSeparateKernels();
}

FailureOr<SmallVector<Value>> Expander::expand() {
  if (failed(verify()) || failed(verifyParameters(op)) ||
      failed(differentiate(op.getScore())))
    return failure();
  buildDelta(options.foldStatistics);
  // Lists would overrule a choice to add dQ.
  std::optional<MaskSurvey> survey;
  if (llvm::is_contained({QueryGradient::Auto, QueryGradient::Recompute},
                         options.queryGradient))
    survey = MaskSurvey::plan(op, options.surveying);
  Value surveys = survey ? survey->buildGuard(b, domain) : b.boolean(false);
  SmallVector<Value> results = branch(
      b.select(surveys, b.boolean(false), b.boolean(true)),
      [&] { return expandQueryKeyValue(); },
      [&] { return expandWithLists(*survey); });
  for (Value parameter : op.getParameters()) {
    FailureOr<Value> gradient = expandParameter(parameter);
    if (failed(gradient))
      return failure();
    results.push_back(*gradient);
  }
  return results;
}

LogicalResult attn::expandBackward(BackwardOp backward,
                                   BackwardOptions options) {
  Expander expander(backward, options);
  FailureOr<SmallVector<Value>> results = expander.expand();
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
    FailureOr<Surveying> surveying =
        parseSurveying(surveyMasks, getOperation()->getLoc());
    if (failed(method) || failed(surveying))
      return signalPassFailure();
    SmallVector<BackwardOp> ops;
    getOperation()->walk([&](BackwardOp op) { ops.push_back(op); });
    for (BackwardOp op : ops)
      if (failed(expandBackward(op, {*method, foldStatistics, *surveying,
                                     storedBytes, divideSums})))
        signalPassFailure();
  }
};
} // namespace
