//===- DeferReductions.cpp ------------------------------------------------===//
//
// Moves the cross-thread part of a loop-carried row sum out of the loop.
//
// Four lanes share each row of a tile, so reducing to M x 1 takes two shuffles
// per row. Reducing to M x 8 takes none, because a thread holds all columns
// that are congruent to its own modulo 8. The loop therefore carries eight
// partial sums per row, which are added up once:
//
//   %l = scf.for iter_args(%sum)          %parts = scf.for iter_args(%sums)
//     %old = mulf %sum, %alpha       =>     %old = mulf %sums, broadcast %alpha
//     yield reduce add %p, %old             yield reduce add %p, %old
//                                         %l = reduce add %parts, %zero
//
// A carried M x 1 tile that has no layout yet is widened if:
//
// 1. Its next value is a `reduce add` into the carried value, or into a product
//    of it. A factor distributes over the partial sums.
// 2. Nothing else in the loop reads the carried value, the product or the sum.
// 3. The reduced tile has a multiple of 8 columns.
//
// This reassociates the additions, whose order `reduce` leaves unspecified.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-defer-reductions"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DEFERREDUCTIONSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// Widens `carried` to eight partial sums if it is a row sum that meets the
/// rules above. A row sum that does not gets a remark.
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
    emitKernelRemark(reduce)
        << "not deferred: it must add whole groups of 8 columns and not be "
           "read in the loop";
    return;
  }

  LDBG() << "carrying partial sums for " << reduce;
  RankedTensorType rows = reduce.getType();
  RankedTensorType parts =
      rows.clone({rows.getDimSize(0), hopper::kMmaColumnStep});
  ImplicitLocOpBuilder b(reduce.getLoc(), loop);
  Value zero = createFloatConstant(b, rows, 0),
        result = loop.getTiedLoopResult(carried);
  // Each partial sum starts at an eighth of the initial value. Dividing by a
  // power of two does not round.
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
