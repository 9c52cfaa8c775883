//===- SliceAccesses.cpp --------------------------------------------------===//
//
// An operand can become a load or a store of a tile if:
//
// 1. It is a slice, with unit strides and no dropped dimension, of one of the
//    kernel's tensors or of an `attn.join` of one. For an online step's Q and
//    K, that may be a `tensor.concat` of pieces of the head.
// 2. It has a single position along every batch loop that indexes it.
// 3. Its join, if any, runs along the queries or the keys.
// 4. Its `attn.keep_spans`, if any, is on the rows of a tensor that is summed
//    or collected. Its `attn.pick`, if any, is on the keys of an online step.
// 5. Each of its other sizes has a static bound from 1 to 256, or for a head
//    to 576. That bound is a multiple of what an MMA takes, unless the slice is
//    static and starts at 0.
//
//===----------------------------------------------------------------------===//

#include "SliceAccesses.h"

#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Support/Hopper.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

FailureOr<Extent> attn::getExtent(tensor::ExtractSliceOp slice, unsigned dim,
                                  int64_t step, StringRef what, int64_t most) {
  assert(step > 0 && most % step == 0 &&
         "padding must not take a tile past its largest size");
  OpFoldResult size = slice.getMixedSizes()[dim], left = size;
  std::optional<int64_t> bound = getConstantIntValue(size);
  bool isStatic = bound.has_value();
  if (auto min = isStatic ? nullptr
                          : cast<Value>(size).getDefiningOp<arith::MinSIOp>()) {
    bound = getConstantIntValue(min.getRhs());
    left = min.getLhs();
  }
  if (!bound)
    return emitError(slice.getLoc(), "the ")
           << what << " must be static on the GPU";
  if (*bound <= 0 || *bound > most)
    return emitError(slice.getLoc(), "the ")
           << what << " is " << *bound << ", but must be from 1 to " << most;
  if (*bound % step == 0)
    return Extent{*bound, isStatic ? OpFoldResult() : left};
  // Only a dimension that is a single tile can be padded. One of several tiles
  // would overlap the next.
  if (!isStatic || !isZeroInteger(slice.getMixedOffsets()[dim]))
    return emitError(slice.getLoc(), "the ")
           << what << " is " << *bound << ", but must be a multiple of "
           << step;
  return Extent{static_cast<int64_t>(llvm::alignTo(*bound, step)), left};
}

OpFoldResult attn::getLimit(tensor::ExtractSliceOp slice, unsigned dim,
                            Extent rows) {
  if (!rows.left)
    return {};
  auto toExpr = [](OpFoldResult x) {
    std::optional<int64_t> constant = getConstantIntValue(x);
    return constant ? LinearExpr(*constant) : LinearExpr::of(cast<Value>(x));
  };
  LinearExpr end = toExpr(rows.left) + toExpr(slice.getMixedOffsets()[dim]);
  // Any `tensor.dim` counts as this tensor's edge, since all sizes along one
  // loop are equal.
  bool isEdge =
      end.terms.empty()
          ? end.constant >= slice.getSourceType().getDimSize(dim)
          : end.constant == 0 && end.terms.size() == 1 &&
                end.terms.front().second == 1 &&
                end.terms.front().first.getDefiningOp<tensor::DimOp>();
  return isEdge ? OpFoldResult() : rows.left;
}

static Value lookThroughPick(Value value) {
  auto pick = value.getDefiningOp<PickOp>();
  return pick ? pick.getSource() : value;
}

KeepSpansOp attn::getSpans(OpOperand &operand) {
  return lookThroughPick(operand.get()).getDefiningOp<KeepSpansOp>();
}

tensor::ExtractSliceOp attn::getSlice(OpOperand &operand) {
  KeepSpansOp kept = getSpans(operand);
  return (kept ? kept.getSource() : lookThroughPick(operand.get()))
      .getDefiningOp<tensor::ExtractSliceOp>();
}

JoinOp attn::getJoin(tensor::ExtractSliceOp slice) {
  Value source = slice.getSource();
  if (auto shared = dyn_cast<BlockArgument>(source))
    if (auto grid = dyn_cast<scf::ForallOp>(shared.getOwner()->getParentOp()))
      source = grid.getTiedOpOperand(shared)->get();
  return source.getDefiningOp<JoinOp>();
}

Value attn::lookThroughJoin(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<JoinOp, PartOp>(op) ? op->getOperand(0) : value;
}

LogicalResult attn::verifySlice(OpOperand &operand, const Domain &domain) {
  tensor::ExtractSliceOp slice = getSlice(operand);
  Value whole = slice ? lookThroughJoin(slice.getSource()) : Value();
  bool isOnline = isa<OnlineStepOp>(operand.getOwner());
  if (whole && isa<OnlineStepOp, SurveyOp>(operand.getOwner()) &&
      operand.getOperandNumber() < 2)
    whole = getFirstPiece(whole);
  bool isTile = isa_and_present<BlockArgument>(whole) &&
                !isa<scf::ForOp>(whole.getParentBlock()->getParentOp()) &&
                slice.hasUnitStride() && slice.getDroppedDims().none();
  for (unsigned loop : llvm::seq(domain.numBatch))
    isTile &= domain.getStaticSize(loop) == 1 ||
              !domain.getMap(operand).isFunctionOfDim(loop);
  // Rule 3: a load or store can wrap only queries or keys into another
  // dimension.
  if (JoinOp join = isTile ? getJoin(slice) : JoinOp())
    isTile = llvm::is_contained(
        {domain.query, domain.key},
        domain.getMap(operand).getDimPosition(join.getInner()));
  if (auto pick = operand.get().getDefiningOp<PickOp>())
    isTile &= isOnline && operand.getOperandNumber() != 0 &&
              pick.getDim() == domain.getDim(operand, domain.key) &&
              pick.getType().getDimSize(pick.getDim()) % hopper::kMmaDepth == 0;
  if (KeepSpansOp kept = getSpans(operand)) {
    auto step = dyn_cast<ScoredOp>(operand.getOwner());
    auto gradient = dyn_cast<GradientOp>(operand.getOwner());
    bool isQuery = gradient && &operand == (gradient.getQuerySum()
                                                ? &gradient.getQueryMutable()
                                                : gradient.getSharedSum());
    isTile &=
        step &&
        (isQuery || llvm::is_contained(getSummedOperands(step), &operand)) &&
        kept.getDim() ==
            domain.getDim(operand, isQuery ? domain.query : domain.key);
  }
  if (!isTile)
    return operand.getOwner()->emitOpError(
        "must work on slices of the kernel's tensors; run --fa3-tile first");
  return success();
}

FailureOr<StepShape> attn::getShape(ScoredOp step) {
  Domain domain = step.getDomain();
  for (auto [operand, map] :
       ArrayRef(domain.accesses).drop_back(step.getNumDpsInits()))
    if (failed(verifySlice(*operand, domain)))
      return failure();
  if (!step.getCoverage().empty())
    return step.emitOpError("has sequences or blocks; run --fa3-tile first");

  StepShape shape;
  auto measure = [&](Extent &extent, OpOperand &operand, unsigned loop,
                     int64_t multiple, StringRef what,
                     int64_t most = hopper::kMaxTmaBox) {
    if (auto pick = operand.get().getDefiningOp<PickOp>();
        pick && loop == domain.key) {
      extent = {pick.getType().getDimSize(pick.getDim()), {}};
      return true;
    }
    FailureOr<Extent> found = getExtent(
        getSlice(operand), domain.getDim(operand, loop), multiple, what, most);
    extent = found.value_or(Extent());
    return succeeded(found);
  };
  if (measure(shape.queries, step->getOpOperand(0), domain.query,
              hopper::kMmaRows, "number of queries in a tile (block-m)") &&
      measure(shape.keys, step->getOpOperand(1), domain.key, hopper::kMmaDepth,
              "number of keys in a tile (block-n)") &&
      measure(shape.head, step->getOpOperand(0), domain.head,
              getHeadStep(step, domain.head), "head size of Q and K",
              isa<GradientOp>(*step) ? hopper::kMaxColumns : kMaxHeadSize) &&
      measure(shape.valueHead, step->getOpOperand(2), domain.valueHead,
              getHeadStep(step, domain.valueHead), "head size of V",
              hopper::kMaxColumns))
    return shape;
  return failure();
}
