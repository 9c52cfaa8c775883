//===- OnlineSoftmax.cpp --------------------------------------------------===//
//
// Rewrites softmaxes to carry a running max and sum.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ONLINESOFTMAXPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static Value createF32(ImplicitLocOpBuilder &b, float value) {
  return arith::ConstantOp::create(b, b.getF32FloatAttr(value));
}

/// Takes a last, uniform factor out of the score region and returns it, so that
/// it can merge with log2(e). That is sound only for a positive factor, and not
/// so small a one that a difference of unscaled scores matters when it
/// overflows. Any other stays in the region, and 1 is returned.
static Value extractScale(ImplicitLocOpBuilder &b, Region &score) {
  Value one = createF32(b, 1);
  Operation *last = score.empty() ? nullptr : getYielded(score).getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::DivFOp>(last) ||
      last->getParentRegion() != &score)
    return one;
  Value unscaled = last->getOperand(0), factor = last->getOperand(1);
  if (isa<arith::MulFOp>(last) && factor.getParentRegion() == &score)
    std::swap(unscaled, factor);
  if (factor.getParentRegion() == &score)
    return one;

  auto compare = [&](arith::CmpFPredicate predicate, float bound) {
    return b.createOrFold<arith::CmpFOp>(predicate, factor,
                                         createF32(b, bound));
  };
  Value notTiny = compare(arith::CmpFPredicate::OGE, 0x1p-60F);
  Value movable = b.createOrFold<arith::AndIOp>(
      notTiny, compare(arith::CmpFPredicate::OLE, 0x1p60F));
  Value moved = b.createOrFold<arith::SelectOp>(movable, factor, one);
  Value kept = b.createOrFold<arith::SelectOp>(movable, one, factor);

  Operation *yield = score.front().getTerminator();
  OpBuilder inside(yield);
  bool divides = isa<arith::DivFOp>(last);
  yield->setOperand(
      0,
      divides
          ? inside.createOrFold<arith::DivFOp>(last->getLoc(), unscaled, kept)
          : inside.createOrFold<arith::MulFOp>(last->getLoc(), unscaled, kept));
  if (last->use_empty())
    last->erase();
  return divides ? b.createOrFold<arith::DivFOp>(one, moved) : moved;
}

static void makeOnline(AttentionOp attention) {
  hoistInvariants(attention);
  ImplicitLocOpBuilder b(attention.getLoc(), attention);
  Value scale = extractScale(b, attention.getScore());

  Domain domain = attention.getDomain();
  unsigned firstLoop = attention.getQueryOffsets() ? 1 : 0;
  auto sizes =
      llvm::map_to_vector(llvm::seq(firstLoop, domain.key), [&](unsigned loop) {
        return domain.getSize(b, b.getLoc(), loop);
      });
  Value max = createFilled(
      b, sizes, APFloat::getLargest(APFloat::IEEEsingle(), /*Negative=*/true));
  Value sum = createFilled(b, sizes, APFloat(0.0F));
  sizes.push_back(domain.getSize(b, b.getLoc(), domain.valueHead));
  Value acc = createFilled(b, sizes, APFloat(0.0F));

  auto readPages = [&](OpOperand &cache) -> Value {
    if (!attention.getPages())
      return cache.get();
    return JoinOp::create(b, cache.get(), domain.getDim(cache, 0),
                          domain.getDim(cache, domain.key),
                          attention.getPages());
  };
  Value key = readPages(attention.getKeyMutable());
  Value value = readPages(attention.getValueMutable());
  ArrayRef<Attribute> maps = attention.getIndexingMaps().getValue();
  auto step = OnlineStepOp::create(
      b, TypeRange{acc.getType(), max.getType(), sum.getType()},
      attention.getQuery(), key, value, attention.getQueryOffsets(),
      attention.getQueryLengths(), attention.getKeyOffsets(),
      attention.getKeyLengths(), attention.getKeyStarts(),
      attention.getBlocks(), scale, acc, max, sum,
      b.getArrayAttr(maps.take_front(3)), attention.getBlockShapeAttr(),
      attention.getRowsPerQueryAttr(), attention.getSplitAttr());
  Region &score = attention.getScore();
  if (!score.empty() && getYielded(score) != score.getArgument(0))
    step.getScore().takeBody(score);
  step.getMask().takeBody(attention.getMask());

  auto normalize = NormalizeOp::create(
      b, attention.getResultTypes(), step.getResult(0), step.getResult(1),
      step.getResult(2), scale, attention.getOutput(), attention.getLse(),
      attention.getTotal(), b.getArrayAttr(maps.drop_front(3)));
  normalize.getSink().takeBody(attention.getSink());
  attention.replaceAllUsesWith(normalize);
  attention.erase();
}

static void makeOnline(linalg::SoftmaxOp softmax) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(softmax.getInput()));
  if (!softmax.hasPureTensorSemantics() || !element) {
    emitRemark(softmax.getLoc(), "not made online: it is not on float tensors");
    return;
  }
  ImplicitLocOpBuilder b(softmax.getLoc(), softmax);
  Location loc = b.getLoc();
  Value input = softmax.getInput();
  unsigned rank = softmax.getInputOperandRank(), axis = softmax.getDimension();
  FloatType wide = element.getWidth() > 32 ? b.getF64Type() : b.getF32Type();
  auto convert = [&](OpBuilder &body, Value x, Type type) {
    return convertScalarToDtype(body, loc, x, type, /*isUnsignedCast=*/false);
  };
  auto expOfDifference = [&](OpBuilder &body, Value x, Value y) -> Value {
    return math::ExpOp::create(body, loc,
                               arith::SubFOp::create(body, loc, x, y));
  };

  AffineMap all = b.getMultiDimIdentityMap(rank), rows = all.dropResult(axis);
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, loc, input);
  sizes.erase(sizes.begin() + axis);
  // A finite first max keeps a leading -inf from giving -inf - -inf.
  const llvm::fltSemantics &semantics = wide.getFloatSemantics();
  SmallVector<Value> state = {
      createFilled(b, sizes, APFloat::getLargest(semantics, /*Negative=*/true)),
      createFilled(b, sizes, APFloat::getZero(semantics))};

  SmallVector<utils::IteratorType> parallel(rank,
                                            utils::IteratorType::parallel);
  SmallVector<utils::IteratorType> reducing = parallel;
  reducing[axis] = utils::IteratorType::reduction;
  auto scan = linalg::GenericOp::create(
      b, ValueRange(state).getTypes(), input, state,
      ArrayRef<AffineMap>{all, rows, rows}, reducing,
      [&](OpBuilder &body, Location, ValueRange args) {
        Value x = convert(body, args[0], wide);
        Value max = arith::MaximumFOp::create(body, loc, args[1], x);
        Value alpha = expOfDifference(body, args[1], max);
        Value rescaled = arith::MulFOp::create(body, loc, args[2], alpha);
        Value sum = arith::AddFOp::create(body, loc, rescaled,
                                          expOfDifference(body, x, max));
        linalg::YieldOp::create(body, loc, ValueRange{max, sum});
      });
  softmax.replaceAllUsesWith(linalg::GenericOp::create(
      b, softmax.getResultTypes(),
      ValueRange{input, scan.getResult(0), scan.getResult(1)},
      softmax.getOutput(), ArrayRef<AffineMap>{all, rows, rows, all}, parallel,
      [&](OpBuilder &body, Location, ValueRange args) {
        Value e = expOfDifference(body, convert(body, args[0], wide), args[1]);
        Value p = arith::DivFOp::create(body, loc, e, args[2]);
        linalg::YieldOp::create(body, loc, convert(body, p, args[3].getType()));
      }));
  softmax.erase();
}

namespace {
struct OnlineSoftmax : fa3::impl::OnlineSoftmaxPassBase<OnlineSoftmax> {
  void runOnOperation() override {
    getOperation()->walk([](AttentionOp op) { makeOnline(op); });
    getOperation()->walk([](linalg::SoftmaxOp op) { makeOnline(op); });
  }
};
} // namespace
