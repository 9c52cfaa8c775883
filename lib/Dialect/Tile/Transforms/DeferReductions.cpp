//===- DeferReductions.cpp ------------------------------------------------===//
//
// Carries partial row sums through a loop, to take the exchange between threads
// out of it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DEFERREDUCTIONSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// Widens `carried` if the loop adds rows to it, and at most scales it first.
static void deferReduction(scf::ForOp loop, BlockArgument carried) {
  auto reduce =
      loop.getTiedLoopYieldedValue(carried)->get().getDefiningOp<ReduceOp>();
  if (!reduce || reduce.getCombiner() != Combiner::Add ||
      reduce.getType().getDimSize(1) != 1 || reduce.getType().getEncoding())
    return;
  auto scale = reduce.getInit().getDefiningOp<arith::MulFOp>();
  Operation *firstUser = scale ? scale.getOperation() : reduce;
  OpOperand *init = loop.getTiedLoopInit(carried);
  if (!carried.hasOneUse() || *carried.user_begin() != firstUser ||
      !reduce.getInit().hasOneUse() || !reduce->hasOneUse() ||
      reduce.getSource().getType().getDimSize(1) % hopper::kMmaColumnStep !=
          0) {
    emitRemark(reduce.getLoc(),
               "not deferred: it must add whole groups of 8 columns and not be "
               "read in the loop");
    return;
  }

  RankedTensorType rows = reduce.getType();
  RankedTensorType parts =
      rows.clone({rows.getDimSize(0), hopper::kMmaColumnStep});
  ImplicitLocOpBuilder b(reduce.getLoc(), loop);
  Value zero = createFloatConstant(b, rows, 0),
        result = loop.getTiedLoopResult(carried);
  // Each partial sum starts with its share, which a power of two keeps exact.
  if (matchPattern(init->get(), m_AnyZeroFloat())) {
    init->set(createFloatConstant(b, parts, 0));
  } else {
    Value share = createFloatConstant(b, rows, 1.0 / hopper::kMmaColumnStep);
    init->set(BroadcastOp::create(
        b, parts, arith::MulFOp::create(b, init->get(), share)));
  }
  if (scale) {
    OpOperand &factor =
        scale->getOpOperand(1 - carried.use_begin()->getOperandNumber());
    b.setInsertionPoint(scale);
    factor.set(BroadcastOp::create(b, parts, factor.get()));
  }
  for (Value value :
       std::array<Value, 4>{carried, reduce.getInit(), reduce, result})
    value.setType(parts);
  b.setInsertionPointAfter(loop);
  auto total = ReduceOp::create(b, Combiner::Add, result, zero);
  result.replaceAllUsesExcept(total, total);
}

namespace {
struct DeferReductions : fa3::impl::DeferReductionsPassBase<DeferReductions> {
  void runOnOperation() override {
    getOperation()->walk([](scf::ForOp loop) {
      for (BlockArgument carried : loop.getRegionIterArgs())
        deferReduction(loop, carried);
    });
  }
};
} // namespace
