//===- HandOver.cpp -------------------------------------------------------===//
//
// Consumers that split the columns of a wide tile would each compute all
// narrow tiles, which in attention is half as many MMAs again. This pass leaves
// those to the first consumer:
//
//   first consumer                    second consumer
//     S = Q K
//     P, alpha = softmax(S)
//     hand_over P, alpha                P, alpha = take_over
//     O = alpha O + P V[:, :256]        O = alpha O + P V[:, 256:]
//
// The second still acquires and releases every slot, so no ring changes. The
// pass applies if an MMA gives a narrow tile, and declines with a remark
// unless:
//
// 1. Each narrow tile that an op on wide tiles reads is f32, or a packed A.
// 2. No branch on a narrow tile's flags has a wide tile in it.
// 3. Shared memory has room for the largest hand-over.
//
//===----------------------------------------------------------------------===//

#include "ConsumerRings.h"
#include "RoleCopier.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_HANDOVERPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

static bool isNarrow(Value value) {
  return tile::getLayout<tile::RegistersAttr>(value.getType()) &&
         !tile::isWide(value.getType());
}

static bool touchesWideTile(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), tile::isWide) ||
         llvm::any_of(op->getResultTypes(), tile::isWide);
}

static bool isBranchOnFlags(Operation *op) {
  return isa<scf::IfOp, arith::SelectOp>(op) &&
         op->getOperand(0).getDefiningOp<tile::AnyOp>();
}

/// For each op before which a hand-over takes place, its tiles.
using HandOvers = llvm::MapVector<Operation *, SetVector<Value>>;

/// Each hand-over costs a wait. So a tile joins the last one of its block if it
/// exists by then.
static void planHandOvers(Block &block, HandOvers &handOvers) {
  Operation *last = nullptr;
  for (Operation &op : block) {
    if (isControlFlow(&op) || !touchesWideTile(&op))
      continue;
    for (Value tile : llvm::make_filter_range(op.getOperands(), isNarrow)) {
      Operation *source = tile.getDefiningOp();
      if (!last || (source && source->getBlock() == &block &&
                    !source->isBeforeInBlock(last)))
        last = &op;
      handOvers[last].insert(tile);
    }
  }
}

namespace {
/// Builds the program of the second consumer.
class SecondConsumer : RoleCopier {
public:
  SecondConsumer(const OpBuilder &b, const HandOvers &handOvers, Value ring)
      : RoleCopier(b, [](Value value) { return !isNarrow(value); }),
        handOvers(handOvers), ring(ring) {}

  void copy(Block &block) {
    for (Operation &op : block) {
      if (const auto *found = handOvers.find(&op); found != handOvers.end()) {
        ValueRange tiles = found->second.getArrayRef();
        mapping.map(tiles,
                    TakeOverOp::create(b, ring.getLoc(), tiles.getTypes(), ring)
                        .getTiles());
      }
      if (isBranchOnFlags(&op))
        continue;
      if (isControlFlow(&op))
        copyControlFlow(op, [&](Block &nested) { copy(nested); });
      else if (touchesWideTile(&op) ||
               (llvm::none_of(op.getOperands(), isNarrow) &&
                llvm::none_of(op.getResults(), isNarrow)))
        b.clone(op, mapping);
    }
  }

private:
  const HandOvers &handOvers;
  Value ring;
};
} // namespace

/// Allocates a ring for `handOvers`, or gives null and a remark.
static Value addRing(RolesOp roles, const HandOvers &handOvers) {
  auto decline = [&](Operation *op, StringRef reason) {
    emitKernelRemark(op) << "both consumers compute the narrow tiles: "
                         << reason;
    return nullptr;
  };
  int64_t bytes = 0;
  for (const auto &[op, tiles] : handOvers) {
    ValueRange values = tiles.getArrayRef();
    if (!llvm::all_of(values.getTypes(), isSavable))
      return decline(op, "this reads one that is neither f32 nor an MMA's A");
    bytes = std::max(bytes, countSavedBytes(values.getTypes()));
  }
  WalkResult branches = roles.walk([](Operation *op) {
    for (Operation *outer = op; outer; outer = outer->getParentOp())
      if (isBranchOnFlags(outer) && touchesWideTile(op))
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  if (branches.wasInterrupted())
    return decline(roles, "their flags choose between wide tiles");

  if (Value ring = addHandOverRing(roles, bytes))
    return ring;
  return decline(roles, "shared memory has no room to hand them over");
}

static void handOver(RolesOp roles) {
  bool hasNarrowMma = false, isDone = false;
  roles.walk([&](Operation *op) {
    hasNarrowMma |= isa<tile::MmaOp>(op) && isNarrow(op->getResult(0));
    isDone |= isa<HandOverOp>(op);
  });
  if (!roles.getByColumns() || !hasNarrowMma || isDone)
    return;
  HandOvers handOvers;
  roles.getConsumers().walk(
      [&](Block *block) { planHandOvers(*block, handOvers); });
  Value ring = handOvers.empty() ? nullptr : addRing(roles, handOvers);
  if (!ring)
    return;

  IndexBuilder b(roles);
  b.setLoc(ring.getLoc());
  Region first;
  first.takeBody(roles.getConsumers());
  b.createBlock(&roles.getConsumers());
  scf::IfOp branch = createConsumerBranch(b);
  b.setInsertionPoint(branch.elseYield());
  SecondConsumer(b, handOvers, ring).copy(first.front());
  for (const auto &[op, tiles] : handOvers) {
    b.setInsertionPoint(op);
    HandOverOp::create(b, ring, tiles.getArrayRef());
  }
  IRRewriter(b).inlineBlockBefore(&first.front(), branch.thenYield());
}

namespace {
struct HandOver : fa3::impl::HandOverPassBase<HandOver> {
  void runOnOperation() override { getOperation()->walk(handOver); }
};
} // namespace
