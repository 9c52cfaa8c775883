//===- MaskSurvey.cpp -----------------------------------------------------===//
//
// Decides where a survey pays, and builds its ops.
//
//===----------------------------------------------------------------------===//

#include "MaskSurvey.h"

#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Support/Dependence.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// The least that the heads that share a mask must add up to, in columns of Q.
/// A bias has more bytes to read, and no mask code to save.
static constexpr int64_t kLeastColumns = 256, kLeastColumnsOfBias = 2048;

/// The least number of blocks times those columns, which is about 100 us of
/// attention. Three more launches take 10.
static constexpr int64_t kLeastWork = 1 << 20;

/// Up to so many blocks, the table and the lists take at most 400 MB.
static constexpr int64_t kMostBlocks = 1 << 24;

FailureOr<Surveying> attn::parseSurveying(StringRef option, Location loc) {
  if (option == "auto")
    return Surveying::Auto;
  if (option == "true" || option == "false")
    return option == "true" ? Surveying::Always : Surveying::Never;
  return emitError(loc, "survey-masks must be auto, true or false, not '")
         << option << "'";
}

static bool isMinusInfinity(Value value) {
  return matchPattern(value, m_NegInfFloat());
}

/// Whether `bias` chooses -inf, or has floats that are read as a mask would be.
static bool looksLikeMask(Value bias, const Loops &loops) {
  return llvm::any_of(getProducers(bias), [&](Operation *op) {
    auto read = dyn_cast<tensor::ExtractOp>(op);
    if (!read)
      return isa<arith::SelectOp>(op) &&
             llvm::any_of(op->getOperands(), isMinusInfinity);
    return read.getType().isFloat() &&
           llvm::is_contained({ReadPattern::Dense, ReadPattern::PerColumn},
                              getReadPattern(read, loops));
  });
}

namespace {
/// A value in a score region, which alone can make the score -inf.
struct Veto {
  /// A float that does so by being -inf, or an i1 that does by being `when`.
  Value value;
  bool when = false;
};
} // namespace

/// Follows the score back towards the product, through sums and choices.
static SmallVector<Veto> findVetoes(ScoredOp op) {
  Region &score = op.getScore();
  SmallVector<Veto> vetoes;
  for (Value value = getYielded(score);
       value && value.getParentRegion() == &score;) {
    auto isFree = [&](Value x) { return !dependsOn(x, score.getArgument(0)); };
    if (auto sum = value.getDefiningOp<arith::AddFOp>()) {
      bool isLeft = isFree(sum.getLhs());
      Value bias = sum->getOperand(!isLeft);
      if (isFree(bias) && looksLikeMask(bias, op.getDomain()))
        vetoes.push_back({bias});
      value = sum->getOperand(isLeft);
    } else if (auto choice = value.getDefiningOp<arith::SelectOp>();
               choice && isFree(choice.getCondition()) &&
               llvm::any_of(choice.getOperands(), isMinusInfinity)) {
      bool when = isMinusInfinity(choice.getTrueValue());
      vetoes.push_back({choice.getCondition(), when});
      value = when ? choice.getFalseValue() : choice.getTrueValue();
    } else {
      break;
    }
  }
  return vetoes;
}

std::optional<MaskSurvey> MaskSurvey::plan(ScoredOp op, Surveying when) {
  if (when == Surveying::Never || !op.getCoverage().empty())
    return std::nullopt;
  MaskSurvey survey;
  survey.isForced = when == Surveying::Always;
  SmallVector<Value> conditions =
      llvm::map_to_vector(findVetoes(op), [](Veto x) { return x.value; });
  survey.isBias = op.getMask().empty() ||
                  testMask(op, /*isExchanged=*/false,
                           [](const MaskFormula &x) { return x.isExact; });
  if (survey.isBias && conditions.empty())
    return std::nullopt;

  if (Value mask = getYielded(op.getMask()))
    conditions.push_back(mask);
  Domain domain = op.getDomain();
  for (unsigned loop : llvm::seq(domain.numBatch)) {
    // The survey has no output from which to take a size.
    if (llvm::none_of(
            ArrayRef(domain.accesses).take_front(3),
            [&](auto access) { return access.second.isFunctionOfDim(loop); }))
      return std::nullopt;
    survey.varies.push_back(
        llvm::any_of(conditions, [&](Value x) { return variesWith(x, loop); }));
  }
  return survey;
}

static Value getSize(IndexBuilder &b, const Domain &domain, unsigned loop) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                         domain.getSize(b, b.getLoc(), loop));
}

Value MaskSurvey::buildGuard(IndexBuilder &b, const Domain &domain) const {
  if (isForced)
    return b.boolean(true);
  Value columns = getSize(b, domain, domain.head), blocks = b.index(1),
        pays = b.boolean(true);
  for (auto [loop, isOwn] : llvm::enumerate(varies)) {
    Value &product = isOwn ? blocks : columns;
    product = b.mul(product, getSize(b, domain, loop));
  }
  auto require = [&](Value x, int64_t least) {
    pays = b.both(b.less(least - 1, x), pays);
  };
  for (unsigned loop : {domain.query, domain.key}) {
    require(getSize(b, domain, loop), SurveyOp::kBlockSize);
    blocks = b.mul(blocks,
                   b.ceilDiv(getSize(b, domain, loop), SurveyOp::kBlockSize));
  }
  require(columns, isBias ? kLeastColumnsOfBias : kLeastColumns);
  require(b.mul(blocks, columns), isBias ? 4 * kLeastWork : kLeastWork);
  return b.both(b.less(blocks, kMostBlocks + 1), pays);
}

Value MaskSurvey::buildZeros(IndexBuilder &b, const Domain &domain) const {
  SmallVector<OpFoldResult> sizes;
  for (auto [loop, isOwn] : llvm::enumerate(varies))
    sizes.push_back(isOwn ? domain.getSize(b, b.getLoc(), loop)
                          : b.getIndexAttr(1));
  for (unsigned loop : {domain.query, domain.key})
    sizes.push_back(getAsOpFoldResult(
        b.ceilDiv(getSize(b, domain, loop), SurveyOp::kBlockSize)));
  Value zero = b.i64(0),
        empty = tensor::EmptyOp::create(b, sizes, b.getI64Type());
  return linalg::FillOp::create(b, zero, empty).getResult(0);
}

SurveyOp MaskSurvey::build(IndexBuilder &b, ScoredOp op, Value zeros) {
  Domain domain = op.getDomain();
  auto maps = llvm::to_vector(
      llvm::make_second_range(ArrayRef(domain.accesses).take_front(3)));
  auto survey = SurveyOp::create(
      b, zeros.getType(), op->getOperand(0), op->getOperand(1),
      op->getOperand(2),
      /*query_offsets=*/Value(), /*query_lengths=*/Value(),
      /*key_offsets=*/Value(),
      /*key_lengths=*/Value(), /*key_starts=*/Value(), /*lists=*/ValueRange(),
      /*place=*/ValueRange(), zeros, b.getAffineMapArrayAttr(maps),
      /*block_shape=*/DenseI64ArrayAttr(),
      /*rows_per_query=*/IntegerAttr(), /*split=*/UnitAttr(),
      /*weightCount=*/0);

  OpBuilder::InsertionGuard guard(b);
  b.createBlock(&survey.getMask());
  IRMapping mapping;
  auto compute = [&](Value value) {
    for (Operation *producer : getProducers(value))
      if (producer->getParentOp() == op && !mapping.contains(producer))
        b.clone(*producer, mapping);
    return mapping.lookupOrDefault(value);
  };
  Value shows = op.getMask().empty() ? b.boolean(true)
                                     : compute(getYielded(op.getMask()));
  for (Veto veto : findVetoes(op)) {
    Value value = compute(veto.value);
    if (value.getType().isFloat())
      value = arith::CmpFOp::create(
          b, arith::CmpFPredicate::UNE, value,
          tile::createFloatConstant(b, value.getType(), -INFINITY));
    shows = b.both(veto.when ? b.bitXor(value, b.boolean(true)) : value, shows);
  }
  YieldOp::create(b, shows);
  return survey;
}

ListBlocksOp MaskSurvey::list(IndexBuilder &b, Value tallies, bool byRows) {
  // A use of the zeros after the survey would keep it from updating them in
  // place.
  Value start = tallies;
  while (auto writer = start.getDefiningOp<DestinationStyleOpInterface>())
    start = writer.getDpsInits().front();
  SmallVector<OpFoldResult> sizes =
      cast<tensor::EmptyOp>(start.getDefiningOp()).getMixedSizes();
  if (!byRows)
    std::swap(sizes.back(), sizes.end()[-2]);
  SmallVector<Value> empties;
  for (size_t dropped : {1, 0, 1, 0})
    empties.push_back(tensor::EmptyOp::create(
        b, ArrayRef(sizes).drop_back(dropped), b.getI32Type()));
  return ListBlocksOp::create(b, ValueRange(empties).getTypes(), tallies,
                              empties, byRows, /*group=*/1);
}
