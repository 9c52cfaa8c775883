//===- ByteWeights.cpp ----------------------------------------------------===//
//
// The step of an online softmax whose PV is in e4m3. That type has only 17
// powers of two, and the tensor cores keep only 13 fraction bits of its sums.
//
// 1. The state's max is that of the current tile, and its weight is 256. So a
//    key that dominates its row makes none in other tiles underflow.
// 2. Every `kKeysPerFlush` keys, the accumulator moves to a total in bf16. What
//    that rounds away stays behind, and up to `kMostKeysToRound` is
//    smaller than what the next keys add.
//
// `--fa3-assign-rings` parks the total in shared memory. Rather than rescale it
// for each tile, the step keeps the product of its alphas.
//
//===----------------------------------------------------------------------===//

#include "OnlineSoftmaxStep.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// How far, in powers of two, the state's max may lie below the row's largest
/// score. A weight under 2^-34 of the row's largest then underflows.
static constexpr double kLargestDrop = 16;

static constexpr int64_t kKeysPerFlush = 1024;

static int64_t countTilesPerFlush(int64_t keys) { return kKeysPerFlush / keys; }

Value StepAlgebra::addTotal(Value acc, const History &history) {
  Value total = arith::ExtFOp::create(b, acc.getType(), history.total);
  return math::FmaOp::create(b, total, spread(history.factor, acc.getType()),
                             acc);
}

Value StepAlgebra::flushIfDue(Value acc, History &history, int64_t keys) {
  Value isDue =
      b.both(b.less(0, history.tiles),
             b.equal(b.rem(history.tiles, countTilesPerFlush(keys)), 0));
  SmallVector<Value> kept = {acc, history.total, history.factor};
  auto branch = scf::IfOp::create(b, ValueRange(kept).getTypes(), isDue,
                                  /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.thenBlock());
  // Veltkamp's split rounds to bf16 in two FMAs. A conversion there and back
  // would take the slow unit.
  Value exact = addTotal(acc, history);
  Value raised = math::FmaOp::create(b, exact, constant(0x1p16, acc), exact);
  Value rounded = math::FmaOp::create(b, exact, constant(-0x1p16, acc), raised);
  Value total = convert(rounded, b.getBF16Type());
  Value rest = arith::SubFOp::create(b, exact, rounded);
  scf::YieldOp::create(b, ValueRange{rest, total, constant(1, history.factor)});
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, kept);
  b.setInsertionPointAfter(branch);
  history.total = branch.getResult(1);
  history.factor = branch.getResult(2);
  return branch.getResult(0);
}

Value StepAlgebra::addFlushed(Value acc, const History &history, int64_t keys) {
  Value hasFlushed = b.less(countTilesPerFlush(keys), history.tiles);
  auto branch =
      scf::IfOp::create(b, acc.getType(), hasFlushed, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, addTotal(acc, history));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, acc);
  return branch.getResult(0);
}

/// Builds P in f32, and its partial row sums. Outside of a branch, ptxas would
/// put them behind its wait for the last PV, and spill.
ValueRange StepAlgebra::exponentiateInBranch(Value max, Value scores,
                                             Value scale) {
  auto [shift, isLarge] = getShift(max, scale);
  Value any = tile::AnyOp::create(b, b.getI1Type(), isLarge);
  auto type = cast<RankedTensorType>(scores.getType());
  auto branch = scf::IfOp::create(
      b,
      TypeRange{type, type.clone({type.getDimSize(0), hopper::kMmaColumnStep})},
      any, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (Block *side : {branch.thenBlock(), branch.elseBlock()}) {
    b.setInsertionPointToStart(side);
    Value p =
        exponentiate(side == branch.thenBlock() ? shiftBy(max, scores, scale)
                                                : Shifted{scores, shift},
                     scale);
    scf::YieldOp::create(b, ValueRange{p, sumPartially(p)});
  }
  return branch.getResults();
}

StepAlgebra::TileSoftmax StepAlgebra::byteSoftmax(Value scores,
                                                  OnlineState state,
                                                  History &history,
                                                  Value scale) {
  assert(history.total && "8-bit weights need a loop that flushes them");
  Value drop = b.createOrFold<arith::DivFOp>(constant(kLargestDrop, scale),
                                             scale, getApproximation());
  Value least = arith::MaxNumFOp::create(
      b,
      arith::SubFOp::create(b, history.peak,
                            spread(drop, history.peak.getType())),
      constant(std::numeric_limits<float>::lowest(), history.peak));
  Value max = tile::ReduceOp::create(b, tile::Combiner::Max, scores, least);
  history.peak = arith::MaxNumFOp::create(b, history.peak, max);
  Value alpha = math::Exp2Op::create(b, scaledDifference(state.max, max, scale),
                                     getApproximation());
  ValueRange weights = exponentiateInBranch(max, scores, scale);
  Value p = convert(weights[0], valueType);
  // No weight exceeds 256, which spares the conversion a test.
  p.getDefiningOp<arith::TruncFOp>().setFastmath(arith::FastMathFlags::ninf);

  Value acc = flushIfDue(state.acc, history,
                         cast<ShapedType>(scores.getType()).getDimSize(1));
  history.factor = arith::MulFOp::create(b, history.factor, alpha);
  acc = arith::MulFOp::create(b, acc, spread(alpha, acc.getType()));
  return {p, weights[1], max, alpha, /*backOff=*/Value(), acc};
}
