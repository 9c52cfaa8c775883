//===- OnlineSoftmax.cpp --------------------------------------------------===//
//
// Rewrites attention to carry a running max and sum, so that the keys can later
// be taken one tile at a time:
//
//   %o = attn.attention ins(%q, %k, %v) score { s * c } mask { ... }
//   =>
//   %acc, %max, %sum = attn.online_step ins(%q, %k, %v) scale(c) mask { ... }
//   %o = attn.normalize ins(%acc, %max, %sum) scale(c)
//
// The one step still covers all keys. `--fa3-tile` puts it in a loop.
//
// 1. The max starts at the lowest finite f32, not at -inf. A row that has seen
//    no key then has P = exp(-inf) = 0 and not NaN, with no test in the loop.
// 2. A final factor or divisor of the score becomes the scale if it is uniform
//    and lies in [2^-60, 2^60]. It then merges with log2(e), and costs nothing
//    per score.
// 3. The sink is one more term of each row's sum, so it goes to the
//    normalization.
// 4. Paged K and V are read through `attn.join`, so the step sees sequences.
//
// A lone `linalg.softmax` gets the same recurrence, as two `linalg.generic`s.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/Scale.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-online-softmax"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ONLINESOFTMAXPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Takes a final factor out of `score` and returns it if it is foldable (rule
/// 2), or returns 1.
static Value extractScale(ImplicitLocOpBuilder &b, Region &score) {
  Value one = tile::createFloatConstant(b, b.getF32Type(), 1);
  OpOperand *use = findFinalFactor(score);
  if (!use)
    return one;
  Operation *last = use->getOwner();
  Value factor = use->get(),
        unscaled = last->getOperand(1 - use->getOperandNumber());

  // The factor may be known only at run time, so the choice is a pair of
  // selects, of which one yields 1. For a constant they fold away.
  Value movable = isFoldable(b, factor);
  Value moved = b.createOrFold<arith::SelectOp>(movable, factor, one);
  Value kept = b.createOrFold<arith::SelectOp>(movable, one, factor);
  LDBG() << "the scale " << factor << " leaves the score if " << movable;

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
  // Packed queries have no dimension for loop 0, and neither has their state.
  unsigned firstLoop = attention.getQueryOffsets() ? 1 : 0;
  auto sizes =
      llvm::map_to_vector(llvm::seq(firstLoop, domain.key), [&](unsigned loop) {
        return domain.getSize(b, b.getLoc(), loop);
      });
  Value max = createFilled(
      b, sizes, b.getF32FloatAttr(std::numeric_limits<float>::lowest()));
  Value sum = createFilled(b, sizes, b.getF32FloatAttr(0));
  sizes.push_back(domain.getSize(b, b.getLoc(), domain.valueHead));
  Value acc = createFilled(b, sizes, b.getF32FloatAttr(0));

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
      attention.getKeyLengths(), attention.getKeyStarts(), attention.getLists(),
      scale, acc, max, sum, b.getArrayAttr(maps.take_front(3)),
      attention.getBlockShapeAttr(), attention.getRowsPerQueryAttr(),
      attention.getSplitAttr(), attention.getWeight().size());
  if (attention.getTotal() && !attention.getSplit())
    step->setAttr(kExactMaxAttrName, b.getUnitAttr());
  if (attention->hasAttr(kWholeIsFullAttrName))
    step->setAttr(kWholeIsFullAttrName, b.getUnitAttr());
  Region &score = attention.getScore();
  // A score that was only a scale is now the identity, and is dropped.
  if (!score.empty() && getYielded(score) != score.getArgument(0))
    step.getScore().takeBody(score);
  step.getMask().takeBody(attention.getMask());
  for (Region &weight : attention.getWeight())
    step.getWeight().front().takeBody(weight);

  auto normalize = NormalizeOp::create(
      b, attention.getResultTypes(), step.getResult(0), step.getResult(1),
      step.getResult(2), scale, attention.getOutput(), attention.getLse(),
      attention.getTotal(), b.getArrayAttr(maps.drop_front(3)));
  normalize.getSink().takeBody(attention.getSink());
  attention.replaceAllUsesWith(normalize);
  attention.erase();
}

/// Rewrites a softmax to two passes over its input, in place of three. The
/// first finds the max m and the sum l together:
///
///   m' = max(m, x)    l' = l * exp(m - m') + exp(x - m')
///
/// The second computes `exp(x - m) / l`.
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
  // With a max of -inf, a leading -inf would give exp(-inf - -inf), a NaN.
  const llvm::fltSemantics &semantics = wide.getFloatSemantics();
  SmallVector<Value> state = {
      createFilled(b, sizes,
                   b.getFloatAttr(wide, APFloat::getLargest(
                                            semantics, /*Negative=*/true))),
      createFilled(b, sizes, b.getZeroAttr(wide))};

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
