//===- Persist.cpp --------------------------------------------------------===//
//
// Makes a kernel persistent: it launches only as many blocks as the device runs
// at once, and each block loops over work items. The producer can then load the
// next item's tiles while the consumers finish the current item.
//
// The kernel must be between `--fa3-decompose` and `--fa3-assign-rings`:
//
// 1. Its grid has no results, so work items have only effects on memory.
// 2. Its grid has no rings yet. A ring must outlive the loop over work items.
//
// Work items of equal cost are scheduled statically, round robin:
//
//   scf.forall (%block) in (min(%items, %resident))
//     scf.for %item = %block to %items step %resident { ... }
//
// Costs are taken to differ if a loop bound depends on memory, as with variable
// lengths, or on the grid's last index, as with a causal mask. Blocks then draw
// tickets from a global counter, and `getItem` maps each ticket to a work item:
//
//   scf.forall (%block) in (min(%items, %resident))
//     scf.while (%item = getItem(%block)) %item < %items {
//       ...
//       scf.yield getItem(%resident + fa3_tile.next_item)
//     }
//
// If work items take turns at a sum, a block draws its first ticket too, and an
// item has a higher ticket than those that it waits for. A block holds its
// tickets until their items are done, so the lowest unfinished item can always
// go on, however few blocks are running.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Dependence.h"
#include "fa3/Support/IndexBuilder.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-persist"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PERSISTPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

/// L2 holds the sums of more chains if their rows have at most so many
/// elements.
static constexpr int64_t kNarrowSum = 64;

static bool hasNarrowSums(scf::ForallOp grid) {
  bool areNarrow = true;
  grid.walk([&](tile::AccumulateOp sum) {
    int64_t size = sum.getDest().getType().getShape().back();
    areNarrow &= ShapedType::isStatic(size) && size <= kNarrowSum;
  });
  return areNarrow;
}

/// Whether `test` holds for a bound of some loop in `grid`.
static bool hasBound(scf::ForallOp grid, function_ref<bool(Value)> test) {
  bool found = false;
  grid.walk([&](scf::ForOp loop) {
    found |= test(loop.getLowerBound()) || test(loop.getUpperBound());
  });
  return found;
}

static bool dependsOnMemory(Value value) {
  return llvm::any_of(getProducers(value), llvm::IsaPred<tile::GatherOp>);
}

namespace {
/// A grid's work items, numbered with the last index varying fastest.
struct Items {
  /// Builds the number of the work item for `ticket`. Tickets are drawn in
  /// order, and one past the last item gives `count` or more.
  Value getItem(IndexBuilder &b, Value ticket) const;
  /// The same for items that take turns.
  Value getChainedItem(IndexBuilder &b, Value ticket) const;

  /// Each of these builds the loop over the work items of `block`, moves `b`
  /// into its body, and returns the current item.
  Value buildStaticLoop(IndexBuilder &b, Value block) const;
  Value buildDynamicLoop(IndexBuilder &b, Value block) const;
  Value buildChainedLoop(IndexBuilder &b) const;

  /// The grid's size along each index. `count` is their product.
  ValueRange counts;
  Value count, residentBlocks;
  /// Whether an item takes longer as its last index grows.
  bool isUneven;
  /// If so, a full grid may leave an odd multiprocessor out.
  bool isClustered;
  /// Whether the sums have rows of at most `kNarrowSum` elements.
  bool hasNarrowSums;
};
} // namespace

/// Orders uneven items longest first, so that short ones fill the gaps at the
/// end of the launch.
///
/// A group is the items that differ only in the last index, such as the query
/// tiles of one head. They read the same K and V, so groups start one after
/// another, for the sake of L2. Only the last groups, with about two items per
/// block, are interleaved. For groups A, B and C, of which two are interleaved:
///
///   A2 A1 A0  B2 C2  B1 C1  B0 C0
Value Items::getItem(IndexBuilder &b, Value ticket) const {
  if (!isUneven)
    return ticket;
  Value groupSize = counts.back();
  Value tailGroups = b.min(b.ceilDiv(b.mul(residentBlocks, 2), groupSize),
                           b.product(counts.drop_back()));
  // The tickets after this one. Counting down puts high indices first.
  Value later = b.max(b.sub(b.sub(count, 1), ticket), 0);
  Value isInTail = b.less(later, b.mul(tailGroups, groupSize));
  Value divisor = b.select(isInTail, tailGroups, groupSize);
  Value slow = b.div(later, divisor), fast = b.rem(later, divisor);
  Value groupsLeft = b.add(b.select(isInTail, fast, slow), 1);
  Value item = b.add(b.sub(count, b.mul(groupsLeft, groupSize)),
                     b.select(isInTail, slow, fast));
  return b.select(b.compare(arith::CmpIPredicate::ult, ticket, count), item,
                  count);
}

/// A chain is the items that differ only in the last index. Each waits for the
/// one before it, and all add to the same memory, which must stay in L2. So
/// only about as many chains run at once as fill the device. Equal items are
/// interleaved in bands of that many, which gives each a head start on the
/// next. For chains A to D, in bands of two:
///
///   A0 B0 A1 B1 A2 B2  C0 D0 C1 D1 C2 D2
///
/// Uneven items end at different times, so interleaving would pull a chain
/// apart. Only their last band is interleaved, so that its chains end together:
///
///   A0 A1 A2  B0 B1 B2  C0 D0 C1 D1 C2 D2
Value Items::getChainedItem(IndexBuilder &b, Value ticket) const {
  Value length = b.max(counts.back(), 1),
        chains = b.product(counts.drop_back());
  // Half as many chains again lengthen the head start.
  Value inFlight = hasNarrowSums && !isUneven
                       ? b.add(residentBlocks, b.div(residentBlocks, 2))
                       : residentBlocks;
  Value chain = b.div(ticket, length), band = b.ceilDiv(inFlight, length);
  Value first = b.mul(b.div(chain, band), band);
  if (isUneven) {
    Value lastBand = b.max(b.sub(chains, band), 0);
    first = b.min(chain, lastBand);
    band = b.select(b.less(chain, lastBand), 1, band);
  }
  // The last band may be narrower.
  Value width = b.clamp(b.sub(chains, first), 1, band);
  Value inBand = b.sub(ticket, b.mul(first, length));
  Value item = b.add(b.mul(b.add(first, b.rem(inBand, width)), length),
                     b.div(inBand, width));
  return b.select(b.compare(arith::CmpIPredicate::ult, ticket, count), item,
                  count);
}

Value Items::buildChainedLoop(IndexBuilder &b) const {
  Type index = b.getIndexType();
  auto loop = scf::WhileOp::create(b, index, ValueRange());
  b.createBlock(&loop.getBefore());
  Value item = getChainedItem(
      b, tile::NextItemOp::create(b, /*ring=*/Value(), /*any_grid=*/true));
  scf::ConditionOp::create(b, b.compare(arith::CmpIPredicate::ult, item, count),
                           item);
  Block *body = b.createBlock(&loop.getAfter(), {}, index, b.getLoc());
  b.setInsertionPoint(scf::YieldOp::create(b));
  return body->getArgument(0);
}

Value Items::buildStaticLoop(IndexBuilder &b, Value block) const {
  auto loop = scf::ForOp::create(b, block, count, residentBlocks);
  b.setInsertionPointToStart(loop.getBody());
  return loop.getInductionVar();
}

/// A block's first ticket is its own number. If that covers all items, the
/// counter is not touched: a launch resets it only for a full grid.
Value Items::buildDynamicLoop(IndexBuilder &b, Value block) const {
  Type index = b.getIndexType();
  auto loop = scf::WhileOp::create(b, index, getItem(b, block));
  Value next =
      b.createBlock(&loop.getBefore(), {}, index, b.getLoc())->getArgument(0);
  scf::ConditionOp::create(b, b.compare(arith::CmpIPredicate::ult, next, count),
                           next);
  Block *body = b.createBlock(&loop.getAfter(), {}, index, b.getLoc());
  auto more = scf::IfOp::create(b, index, b.less(residentBlocks, count),
                                /*withElseRegion=*/true);
  scf::YieldOp::create(b, more.getResults());
  b.setInsertionPointToStart(more.thenBlock());
  Value taken = tile::NextItemOp::create(b, /*ring=*/Value(), isClustered);
  scf::YieldOp::create(b, getItem(b, b.add(taken, residentBlocks)));
  b.setInsertionPointToStart(more.elseBlock());
  scf::YieldOp::create(b, count);
  b.setInsertionPointToStart(body);
  return body->getArgument(0);
}

/// Builds how many iterations of the grid the device runs at once.
static Value countResident(IndexBuilder &b, KernelOp kernel) {
  Value blocks = tile::ResidentBlocksOp::create(b);
  if (!kernel.getClustered())
    return blocks;
  // A grid's formula has no max. The quotient is 1 for a single block, which
  // would otherwise make no cluster.
  return b.div(b.add(blocks, b.div(1, blocks)), hopper::kClusterSize);
}

static LogicalResult persist(KernelOp kernel) {
  scf::ForallOp grid = kernel.getGrid();
  if (!grid)
    return success();
  if (grid.getNumResults() != 0 || !grid.getOps<tile::RingOp>().empty())
    return grid.emitOpError("can be made persistent only between "
                            "--fa3-decompose and --fa3-assign-rings");

  // A row-wise program needs few registers and little shared memory. It hides
  // its latency by running several blocks on each multiprocessor. But one
  // that stores bytes takes a register for each, and needs a deep ring instead.
  bool takesTurns = tile::takesTurns(grid), isAlone = takesTurns;
  grid.walk([&](Operation *op) {
    auto store = dyn_cast<tile::StoreOp>(op);
    isAlone |= isa<tile::MmaOp>(op) ||
               (store && getElementTypeOrSelf(store.getValue()).isFloat(8));
  });
  if (!isAlone)
    return success();

  assert(grid.isNormalized() && grid.getRank() > 0 &&
         "the kernel's verifier makes upper bounds the counts of blocks");
  IndexBuilder b(grid);
  bool uneven = hasBound(grid, [&](Value bound) {
    return dependsOn(bound, grid.getInductionVars().back());
  });
  SmallVector<Value> counts = grid.getUpperBound(b);
  Value count = b.product(counts);
  Items items{counts,
              count,
              countResident(b, kernel),
              uneven,
              kernel.getClustered(),
              hasNarrowSums(grid)};
  OpFoldResult blocks = b.min(count, items.residentBlocks);
  auto resident =
      scf::ForallOp::create(b, ArrayRef(blocks), ValueRange(), std::nullopt);
  b.setInsertionPointToStart(resident.getBody());
  b.setLoc(NameLoc::get(b.getStringAttr(tile::kWorkItemName), b.getLoc()));
  Value block = resident.getInductionVar(0);
  bool isDynamic = uneven || hasBound(grid, dependsOnMemory);
  LDBG() << "@" << kernel.getName() << " schedules work items "
         << (takesTurns  ? "in chains"
             : uneven    ? "dynamically, longest first"
             : isDynamic ? "dynamically"
                         : "statically");
  Value item = takesTurns  ? items.buildChainedLoop(b)
               : isDynamic ? items.buildDynamicLoop(b, block)
                           : items.buildStaticLoop(b, block);
  SmallVector<Value> position = b.delinearize(item, counts);

  IRRewriter rewriter(b);
  rewriter.eraseOp(grid.getTerminator());
  rewriter.inlineBlockBefore(grid.getBody(), b.getBlock(),
                             b.getInsertionPoint(), position);
  rewriter.eraseOp(grid);
  return success();
}

namespace {
struct Persist : fa3::impl::PersistPassBase<Persist> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), persist)))
      signalPassFailure();
  }
};
} // namespace
