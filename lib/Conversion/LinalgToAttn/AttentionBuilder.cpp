//===- AttentionBuilder.cpp -----------------------------------------------===//
//
// The backward op takes the forward op's views, maps and results. It wants dO
// laid out like the output and each gradient like its tensor, so a graph that
// has them otherwise gets a copy.
//
// The backward op makes P as exp(S - LSE). Where a finite mask hides a whole
// row, the LSE is near -1e38, and log(sum) is lost in its rounding. So under a
// bias the forward op gives the max and the sum apart. The backward op then has
// S - max for its scores, and log(sum) for their LSE.
//
//===----------------------------------------------------------------------===//

#include "AttentionBuilder.h"

#include "OperandView.h"
#include "RegionBuilder.h"
#include "ScoreSplit.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr size_t kNumInputs = 3, kOutput = 3, kLse = 4, kTotal = 5;

/// Rebuilds each `tensor.dim` of `tensor` from the values that the size derives
/// from. The `tensor.dim` would otherwise keep a replaced op, and with it the
/// whole S matrix, alive.
static void redirectSizes(Value tensor, SizeAnalysis &sizes,
                          SmallVectorImpl<Operation *> &dead) {
  for (Operation *user : llvm::to_vector(tensor.getUsers())) {
    auto dim = dyn_cast<tensor::DimOp>(user);
    if (isUnused(user))
      dead.push_back(user);
    if (!dim || isUnused(user))
      continue;
    SymbolicSize size = sizes.getInteger(dim.getResult());
    // A size that the analysis cannot see through has no other source.
    if (llvm::is_contained(sizes.getSources(size), dim.getResult()))
      continue;
    IndexBuilder b(dim);
    dim.replaceAllUsesWith(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes.build(b, size)));
    dead.push_back(dim);
  }
}

/// Copies `source`, times `factor`, into `empty`. The maps are over the same
/// loops, of which the source may lack some.
static Value buildCopy(IndexBuilder &b, Value source, AffineMap from,
                       Value empty, AffineMap to, double factor = 1) {
  unsigned rank = to.getNumResults();
  auto body = [&](OpBuilder &inside, Location loc, ValueRange arguments) {
    Value x = arguments.front();
    if (factor != 1)
      x = arith::MulFOp::create(
          inside, loc, x,
          arith::ConstantOp::create(inside, loc,
                                    FloatAttr::get(x.getType(), factor)));
    linalg::YieldOp::create(inside, loc,
                            convertScalarToDtype(inside, loc, x,
                                                 arguments.back().getType(),
                                                 /*isUnsignedCast=*/false));
  };
  return linalg::GenericOp::create(
             b, empty.getType(), source, empty,
             ArrayRef{from.compose(inverseAndBroadcastProjectedPermutation(to)),
                      b.getMultiDimIdentityMap(rank)},
             SmallVector<utils::IteratorType>(rank,
                                              utils::IteratorType::parallel),
             body)
      .getResult(0);
}

/// Moves the delayed ops below the new one, in their original order.
static void moveDelayed(Placement &placement) {
  SmallVector<Operation *> delayed = placement.delayed.takeVector();
  llvm::sort(delayed, std::mem_fn(&Operation::isBeforeInBlock));
  for (Operation *op : delayed)
    op->moveBefore(placement.anchor);
}

namespace {
class Fuser {
public:
  explicit Fuser(AttentionMatch &match)
      : match(match), sizes(match.tracer.mapper.sizes),
        b(match.contraction->getLoc(), match.forward.anchor) {}

  void assertReshapes();
  void buildForward();
  void buildBackward();

private:
  Value buildEmptyLse();
  void buildRegions(ScoredOp op);
  void subtractMax(Region &score);

  AttentionMatch &match;
  SizeAnalysis &sizes;
  IndexBuilder b;
  SmallVector<OperandView> views;
  SmallVector<AffineMap> maps;
  AttentionOp attention;
  /// Null unless the forward op gives the max and the sum apart.
  Value logOfSum;
};
} // namespace

void Fuser::assertReshapes() {
  for (tensor::ReshapeOp reshape : match.tracer.mapper.trustedReshapes) {
    IndexBuilder after(reshape);
    after.setInsertionPointAfter(reshape);
    auto getLast = [&](Value tensor) {
      return getValueOrCreateConstantIndexOp(
          after, after.getLoc(),
          sizes.build(after, sizes.getShape(tensor).back()));
    };
    Value before = getLast(reshape.getSource());
    cf::AssertOp::create(after, after.equal(before, getLast(reshape)),
                         "a reshape in a fused attention must keep the size of "
                         "its last dimension");
  }
}

/// Makes room for an LSE that only the backward pass needs, and adds its map.
Value Fuser::buildEmptyLse() {
  Loops loops = match.nest.getLoops();
  maps.push_back(
      loops.getBatchedMap(loops.query, /*packed=*/false, b.getContext()));
  auto shape = llvm::map_to_vector(
      match.nest.getDigits().take_front(loops.key),
      [&](const Digit &digit) { return sizes.build(b, digit.getSize()); });
  return tensor::EmptyOp::create(b, shape, b.getF32Type());
}

void Fuser::buildRegions(ScoredOp op) {
  if (match.score)
    buildRegion(op.getScore(), match.score, match.tracer, match.nest);
  if (match.mask)
    buildRegion(op.getMask(), match.mask, match.tracer, match.nest);
  for (Region &weight : op.getWeight())
    buildRegion(weight, match.weight, match.tracer, match.nest);
}

void Fuser::subtractMax(Region &score) {
  Operation *yield = score.front().getTerminator();
  ImplicitLocOpBuilder inside(yield->getLoc(), yield);
  SmallVector<Value> row;
  for (unsigned dim : llvm::seq(maps[kLse].getNumResults()))
    row.push_back(IndexOp::create(inside, maps[kLse].getDimPosition(dim)));
  // In a row whose scores are all -inf, they must not become NaN.
  Value lowest = arith::ConstantFloatOp::create(
      inside, inside.getF32Type(),
      APFloat::getLargest(APFloat::IEEEsingle(), /*Negative=*/true));
  Value max = tensor::ExtractOp::create(inside, attention.getResult(1), row);
  max = arith::MaximumFOp::create(inside, max, lowest);
  yield->setOperand(0,
                    arith::SubFOp::create(inside, yield->getOperand(0), max));
}

void Fuser::buildForward() {
  SmallVector<Value> operands;
  for (auto [number, access] : llvm::enumerate(match.operands.getAll())) {
    OperandView &view = views.emplace_back(match.nest, sizes, *access, number);
    maps.push_back(view.getMap(b.getContext()));
    operands.push_back(
        number < kNumInputs
            ? view.buildInput(b)
            : view.buildEmpty(b, number == kLse ? b.getF32Type()
                                                : access->getElementType()));
  }
  if (match.gradients && !match.operands.lse)
    operands.push_back(buildEmptyLse());
  if (match.gradients && match.score &&
      hasUnboundedBias(match.tracer.formulas, match.score)) {
    operands.push_back(Value(operands[kLse]));
    maps.push_back(AffineMap(maps[kLse]));
  }
  attention = AttentionOp::create(
      b, ValueRange(operands).drop_front(kNumInputs).getTypes(), operands[0],
      operands[1], operands[2], /*query_offsets=*/Value(),
      /*query_lengths=*/Value(), /*key_offsets=*/Value(),
      /*key_lengths=*/Value(), /*key_starts=*/Value(), /*lists=*/ValueRange(),
      /*pages=*/Value(), operands[kOutput],
      operands.size() > kLse ? operands[kLse] : Value(),
      operands.size() > kTotal ? operands[kTotal] : Value(),
      b.getAffineMapArrayAttr(maps), /*block_shape=*/DenseI64ArrayAttr(),
      /*rows_per_query=*/IntegerAttr(), /*split=*/UnitAttr(),
      /*weightCount=*/match.weight ? 1 : 0);
  buildRegions(attention);
  if (match.sink)
    buildRegion(attention.getSink(), match.sink, match.tracer, match.nest);

  if (!match.isRecomputed) {
    Value old = match.operands.output.tensor;
    Value output = views[kOutput].restore(b, attention.getResult(0));
    if (match.residual)
      output = linalg::AddOp::create(b, ValueRange{output, match.residual},
                                     ValueRange(output))
                   .getResult(0);
    old.replaceAllUsesWith(output);
    if (match.gradients && match.gradients->ofOutput.tensor == old)
      match.gradients->ofOutput.tensor = output;
  }
  if (attention.getTotal())
    logOfSum = linalg::LogOp::create(b, ValueRange(attention.getResult(2)),
                                     ValueRange(operands[kLse]))
                   .getResult(0);
  if (match.operands.lse) {
    Value lse = attention.getResult(1);
    if (logOfSum)
      lse = linalg::AddOp::create(b, ValueRange{lse, logOfSum},
                                  ValueRange(operands[kLse]))
                .getResult(0);
    match.operands.lse->tensor.replaceAllUsesWith(views[kLse].restore(b, lse));
  }
  moveDelayed(match.forward);
}

void Fuser::buildBackward() {
  b.setInsertionPoint(match.backward.anchor);
  Type element = getElementTypeOrSelf(attention.getQuery());
  OperandView given(match.nest, sizes, match.gradients->ofOutput, kOutput);
  Value ofOutput = given.buildInput(b);
  if (AffineMap map = given.getMap(b.getContext()); map != maps[kOutput])
    ofOutput = buildCopy(b, ofOutput, map,
                         views[kOutput].buildEmpty(b, element), maps[kOutput]);

  SmallVector<Value> empties;
  for (auto [view, result] : llvm::zip(views, match.gradients->ofInputs))
    empties.push_back(view.buildEmpty(
        b, !result               ? element
           : result->factor != 1 ? b.getF32Type()
                                 : result->access.getElementType()));
  auto backward = BackwardOp::create(
      b, ValueRange(empties).getTypes(), attention.getQuery(),
      attention.getKey(), attention.getValue(), /*query_offsets=*/Value(),
      /*query_lengths=*/Value(), /*key_offsets=*/Value(),
      /*key_lengths=*/Value(), /*key_starts=*/Value(), /*lists=*/ValueRange(),
      attention.getResult(0), logOfSum ? logOfSum : attention.getResult(1),
      ofOutput,
      /*lse_gradient=*/Value(), empties[0], empties[1], empties[2],
      /*parameters=*/ValueRange(),
      b.getAffineMapArrayAttr(ArrayRef(maps).take_front(kTotal)),
      /*block_shape=*/DenseI64ArrayAttr(), /*rows_per_query=*/IntegerAttr(),
      /*split=*/UnitAttr(), /*weightCount=*/0);
  buildRegions(backward);
  if (logOfSum)
    subtractMax(backward.getScore());

  for (auto [number, result] : llvm::enumerate(match.gradients->ofInputs)) {
    if (!result)
      continue;
    OperandView view(match.nest, sizes, result->access, number);
    Value gradient = backward.getResult(number);
    if (AffineMap map = view.getMap(b.getContext());
        map != maps[number] || result->factor != 1)
      gradient = buildCopy(b, gradient, maps[number],
                           view.buildEmpty(b, result->access.getElementType()),
                           map, result->factor);
    result->access.tensor.replaceAllUsesWith(view.restore(b, gradient));
  }
  moveDelayed(match.backward);
}

void attn::buildAttention(AttentionMatch &match,
                          SmallVectorImpl<Operation *> &dead) {
  for (Operation *op : match.replaced)
    for (Value result : op->getResults())
      redirectSizes(result, match.tracer.mapper.sizes, dead);
  Fuser fuser(match);
  fuser.assertReshapes();
  fuser.buildForward();
  if (match.gradients)
    fuser.buildBackward();
  llvm::append_range(dead, match.replaced);
}
