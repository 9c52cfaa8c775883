//===- HoldOperands.cpp ---------------------------------------------------===//
//
// Keeps the first columns of a loop's A operands in spare registers. A wgmma
// reads all of an A in shared memory, however narrow its B is. Below 64 columns
// that takes longer than the multiplication.
//
//   %a = acquire                      %a = acquire
//   for j in 0..n            =>       %first = columns (read %a) from 0
//     mma_start %a, %b(j)             for j in 0..n
//                                       mma_start %a, %b(j) held %first
//
// An A is held if:
//
// 1. It is in shared memory, in rows, and the same in every iteration.
// 2. Its MMA is directly in the loop, and its result has under 64 columns.
// 3. Registers are left at every MMA of the loop, beyond a margin. They are
//    shared equally among the operands.
//
//===----------------------------------------------------------------------===//

#include "PendingTiles.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-hold-operands"

namespace mlir::fa3 {
#define GEN_PASS_DEF_HOLDOPERANDSPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// The registers that are left to the arithmetic between the MMAs.
static constexpr int64_t kMargin = 16;

/// Checks rules 1 and 2.
static bool isWorthHolding(MmaStartOp start, scf::ForOp loop) {
  auto layout = tile::getLayout<tile::SharedAttr>(start.getA().getType());
  return layout && layout.getContiguous() == 1 && !start.getTransposeA() &&
         !start.getHeld() && loop.isDefinedOutsideOfLoop(start.getA()) &&
         start.getType().getTile().getDimSize(1) < hopper::kMmaRows;
}

static void hold(MmaStartOp start, scf::ForOp loop, int64_t columns) {
  ImplicitLocOpBuilder b(start.getA().getLoc(), loop);
  auto spread = [&](RankedTensorType type, tile::Fragment fragment) {
    return type.cloneWithEncoding(b.getAttr<tile::RegistersAttr>(fragment));
  };
  RankedTensorType whole =
      spread(start.getA().getType(), tile::Fragment::Accumulator);
  RankedTensorType part = whole.clone({whole.getDimSize(0), columns});
  Value first = tile::ColumnsOp::create(
      b, part, tile::ReadOp::create(b, whole, start.getA()), 0);
  start.getHeldMutable().assign(tile::ConvertLayoutOp::create(
      b, spread(part, tile::Fragment::Operand), first));
}

static void holdOperands(scf::ForOp loop) {
  auto starts =
      llvm::filter_to_vector(loop.getOps<MmaStartOp>(), [&](MmaStartOp start) {
        return isWorthHolding(start, loop);
      });
  if (starts.empty())
    return;
  auto roles = loop->getParentOfType<RolesOp>();
  Liveness liveness(roles);
  int64_t used = 0;
  loop.walk([&](MmaStartOp start) {
    used = std::max(used, getRegisterUse(start, liveness).getTotal());
  });
  int64_t spare = roles.getConsumerRegisters() - used - kMargin;
  int64_t steps =
      spare / hopper::kOperandRegisters / static_cast<int64_t>(starts.size());
  LDBG() << "the loop at " << loop.getLoc() << " has " << spare
         << " spare registers for " << starts.size() << " operands";
  if (steps <= 0)
    return;
  for (MmaStartOp start : starts)
    hold(start, loop,
         std::min(steps * hopper::kMmaDepth, tile::getDepth(start)));
}

namespace {
struct HoldOperands : fa3::impl::HoldOperandsPassBase<HoldOperands> {
  void runOnOperation() override { getOperation()->walk(holdOperands); }
};
} // namespace
