//===- DivideWork.cpp -----------------------------------------------------===//
//
// Gives a second consumer some of the MMAs of a lone one, whose accumulators do
// not fit its registers. In a backward pass with wide heads:
//
//   first consumer        second consumer
//     S = K Q               dP = V dO
//     P = exp(S)
//     hand_over P           P = take_over
//     dV += P dO            dK += (P * dP) Q
//
// The first consumer gets the MMAs that lead to one stored accumulator, which
// is the one that takes the fewest. A value that depends on any other MMA is
// the second's, and any other that depends on an MMA the first's. Each computes
// the rest as far as it needs them, and acquires and releases every slot.
//
// The pass applies if `exceedsOneConsumer`, and declines with a remark unless:
//
// 1. Each consumer gets an MMA, and neither fills a ring.
// 2. What the second reads of the first's is an op's tile of f32, or a packed
//    A, from outside of any branch on the first's flags.
// 3. Shared memory has room for the largest such tile.
// 4. The producer does not copy lines.
//
//===----------------------------------------------------------------------===//

#include "ConsumerRings.h"
#include "RoleCopier.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DIVIDEWORKPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// Returns the values that `use` directly takes part in.
static SmallVector<Value> getSuccessors(OpOperand &use) {
  OpResult result = getForwardedResult(use);
  if (!result)
    return use.getOwner()->getResults();
  if (auto loop = dyn_cast<scf::ForOp>(result.getOwner()))
    return {result, loop.getRegionIterArg(result.getResultNumber())};
  return {result};
}

static SetVector<Value> findDependents(Value source) {
  SetVector<Value> found;
  found.insert(source);
  for (size_t i = 0; i < found.size(); ++i)
    for (OpOperand &use : found[i].getUses())
      found.insert_range(getSuccessors(use));
  return found;
}

namespace {
/// The values that only one consumer holds.
struct Division {
  explicit Division(RolesOp roles);

  /// Whether `op` is the second consumer's work alone.
  bool isSeconds(Operation *op) const {
    auto owns = [&](Value value) { return second.contains(value); };
    return llvm::any_of(op->getOperands(), owns) && !isControlFlow(op);
  }
  /// Returns what rules the division out, or nothing.
  StringRef findObstacle() const;

  SetVector<Value> first, second;
  /// Those of `first` that the second consumer reads.
  SetVector<Value> crossing;
};

/// Builds the program of one consumer.
class Consumer : RoleCopier {
public:
  Consumer(const OpBuilder &b, const Division &division, bool isFirst,
           Value ring)
      : RoleCopier(b, [&others = isFirst ? division.second : division.first](
                          Value value) { return !others.contains(value); }),
        division(division), isFirst(isFirst), ring(ring) {}

  void copy(Block &block);

private:
  bool runs(Operation *op) const;

  const Division &division;
  bool isFirst;
  Value ring;
};
} // namespace

Division::Division(RolesOp roles) {
  SmallVector<SetVector<Value>> dependents;
  DenseSet<Value> accumulated;
  roles.walk([&](tile::MmaOp mma) {
    dependents.push_back(findDependents(mma));
    if (mma.getAcc())
      accumulated.insert_range(dependents.back());
  });
  auto countMmas = [&](Value tile) {
    return llvm::count_if(dependents,
                          [&](auto &values) { return values.contains(tile); });
  };
  Value chosen;
  roles.walk([&](tile::StoreOp store) {
    if (Value tile = store.getValue();
        accumulated.contains(tile) &&
        (!chosen || countMmas(tile) < countMmas(chosen)))
      chosen = tile;
  });
  for (const SetVector<Value> &values : dependents)
    (values.contains(chosen) ? first : second).set_union(values);
  first.set_subtract(second);
  for (Value value : first)
    if (llvm::any_of(value.getUsers(),
                     [&](Operation *user) { return isSeconds(user); }))
      crossing.insert(value);
}

StringRef Division::findObstacle() const {
  if (first.empty() || second.empty())
    return "all that they store takes the same MMAs";
  auto isFirstsBranch = [&](Operation *op) {
    return isa<scf::IfOp>(op) && first.contains(op->getOperand(0));
  };
  for (Value value : llvm::concat<const Value>(first, second)) {
    if (llvm::any_of(value.getUsers(), llvm::IsaPred<PublishOp>))
      return "they fill a ring";
    if (second.contains(value))
      continue;
    for (OpOperand &use : value.getUses())
      if (isControlFlow(use.getOwner()) &&
          llvm::any_of(getSuccessors(use),
                       [&](Value next) { return second.contains(next); }))
        return "a loop or branch would pass a tile from one to the other";
  }
  for (Value tile : crossing) {
    Operation *op = tile.getDefiningOp();
    while (op && !isa<RolesOp>(op) && !isFirstsBranch(op->getParentOp()))
      op = op->getParentOp();
    if (!isSavable(tile.getType()) || !isa_and_present<RolesOp>(op))
      return "both read a tile that cannot be handed over";
  }
  return {};
}

bool Consumer::runs(Operation *op) const {
  // Each consumer has its own last read of a slot.
  if (isa<ReleaseOp>(op))
    return false;
  if (isControlFlow(op))
    return !isa<scf::IfOp>(op) || holds(op->getOperand(0));
  if (op->getNumResults() == 0)
    return division.isSeconds(op) != isFirst;
  return llvm::all_of(op->getResults(), holds);
}

void Consumer::copy(Block &block) {
  for (Operation &op : block) {
    if (runs(&op) && isControlFlow(&op))
      copyControlFlow(op, [&](Block &nested) { copy(nested); });
    else if (runs(&op))
      b.clone(op, mapping);
    for (Value tile : op.getResults()) {
      if (!division.crossing.contains(tile))
        continue;
      if (isFirst)
        HandOverOp::create(b, ring.getLoc(), ring, mapping.lookup(tile));
      else
        mapping.map(tile,
                    TakeOverOp::create(b, ring.getLoc(), tile.getType(), ring)
                        .getResult(0));
    }
  }
}

/// A slot's first reader may have gone to the other consumer. A ring's tiles
/// stay in order.
static void sinkToFirstRead(AcquireOp slot) {
  auto needsSlot = [&](Operation *op) {
    return llvm::is_contained(op->getOperands(), slot.getResult()) ||
                   llvm::is_contained(op->getOperands(), slot.getRing())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  while (!slot->use_empty() &&
         !slot->getNextNode()->walk(needsSlot).wasInterrupted())
    slot->moveAfter(slot->getNextNode());
}

/// A slot that stages stores has no barriers, and so serves only one consumer.
/// The first does without it.
static void unshareStoreSlots(scf::IfOp branch) {
  branch.thenBlock()->walk([&](tile::StoreOp store) {
    if (store.getRing() &&
        llvm::any_of(store.getRing().getUsers(), [&](Operation *user) {
          return branch.elseBlock()->findAncestorOpInBlock(*user);
        }))
      store.getRingMutable().clear();
  });
}

static void divideWork(RolesOp roles) {
  if (roles.getCount() != 1 || !tile::exceedsOneConsumer(roles))
    return;
  Division division(roles);
  StringRef obstacle = roles.isProducerWide()
                           ? "the producer needs the registers to copy lines"
                           : division.findObstacle();
  int64_t bytes = hopper::kPanelAlignment;
  Value ring;
  if (obstacle.empty()) {
    for (Value tile : division.crossing)
      bytes = std::max(bytes, countSavedBytes(tile.getType()));
    ring = addHandOverRing(roles, bytes);
  }
  if (!ring) {
    emitKernelRemark(roles)
        << "the MMAs are not divided between two consumers: "
        << (obstacle.empty() ? "shared memory has no room for a hand-over"
                             : obstacle);
    return;
  }

  hopper::RegisterSplit registers = hopper::splitRegisters(
      hopper::kColumnConsumers, hopper::kWriterRegisters);
  roles.setDivided(true);
  roles.setCount(hopper::kColumnConsumers);
  roles.setProducerRegisters(registers.producer);
  roles.setConsumerRegisters(registers.consumer);
  IndexBuilder b(roles);
  Block *whole = &roles.getConsumers().front();
  b.createBlock(whole);
  scf::IfOp branch = createConsumerBranch(b);
  for (bool isFirst : {true, false}) {
    b.setInsertionPoint(isFirst ? branch.thenYield() : branch.elseYield());
    Consumer(b, division, isFirst, ring).copy(*whole);
  }
  whole->dropAllDefinedValueUses();
  whole->erase();
  IRRewriter rewriter(b);
  (void)runRegionDCE(rewriter, roles.getConsumers());
  for (Region &side : branch->getRegions()) {
    SmallVector<AcquireOp> slots;
    side.walk([&](AcquireOp slot) { slots.push_back(slot); });
    for (AcquireOp slot : slots) {
      sinkToFirstRead(slot);
      releaseAfterReads(slot, *slot->getBlock());
    }
  }
  unshareStoreSlots(branch);
}

namespace {
struct DivideWork : fa3::impl::DivideWorkPassBase<DivideWork> {
  void runOnOperation() override {
    SmallVector<RolesOp> all;
    getOperation()->walk([&](RolesOp roles) { all.push_back(roles); });
    llvm::for_each(all, divideWork);
  }
};
} // namespace
