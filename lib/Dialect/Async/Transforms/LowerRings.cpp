//===- LowerRings.cpp -----------------------------------------------------===//
//
// Lowers rings to offsets in shared memory, mbarriers and TMA copies.
//
// Each slot has two mbarriers. `full` completes a phase when the slot's tile
// has arrived, and `empty` when every consumer has released it. Each role
// counts the tiles that it has moved through each ring, in a value that is
// threaded through all loops and branches. Tile n uses slot `n % depth` in
// phase `n / depth`:
//
//   produce:  wait for phase - 1 of empty[slot]
//             arrive on full[slot], expecting the tile's bytes
//             start TMA loads, which count their bytes on full[slot]
//   publish:  wait for phase - 1 of empty[slot], and write the consumer's rows
//             one thread of each consumer arrives on full[slot]
//   acquire:  wait for phase of full[slot]
//   release:  one thread of each consumer arrives on empty[slot]
//
// A ring that stages stores needs neither barriers nor a counter, because each
// consumer writes and stores only its own rows of the first slot.
//
// The pass fails unless:
//
// 1. Every ring is allocated in the block that holds the `fa3_async.roles`.
// 2. A ring is filled by the producer, filled by the consumers, or used by
//    stores, and only one of those.
// 3. A ring for stores has contiguous rows of 16-bit elements.
// 4. Only `scf.for`, `scf.while` and `scf.if` lie between a ring's user and its
//    role, since counters can be threaded through no other op.
//
//===----------------------------------------------------------------------===//

#include "TmaBuilder.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-lower-rings"

namespace mlir::fa3 {
#define GEN_PASS_DEF_LOWERRINGSPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// How long, in nanoseconds, the hardware may suspend a wait before it retries.
static constexpr int64_t kSuspendTime = 10'000'000;

namespace {
/// Where a ring's slots are. A ring that only stages stores has no barriers.
struct Storage {
  tile::RingType type;
  int64_t offset = 0, firstBarrier = 0;
};

/// One tile's place in a ring.
struct Slot {
  /// The slot's index in both groups of barriers, and its offset in bytes.
  Value barrier, offset;
  /// The parity of the tile's phase, as an i1.
  Value parity;
};

/// For each ring, how many tiles a role has moved through it.
using Counters = llvm::MapVector<Value, Value>;

class RingLowering {
public:
  explicit RingLowering(RolesOp roles) : roles(roles), b(roles) {}

  LogicalResult run();

private:
  void allocate(ArrayRef<tile::RingOp> rings);
  void lower(Block &block, Counters &counters);
  void lower(scf::ForOp loop, Counters &counters);
  void lower(scf::WhileOp loop, Counters &counters);
  void lower(scf::IfOp branch, Counters &counters);
  void lower(SendOp send, Counters &counters);
  void lower(ReceiveOp receive, Counters &counters);
  void lower(ProduceOp produce, Counters &counters);
  void lower(PublishOp publish, Counters &counters);
  void lower(AcquireOp acquire, Counters &counters);
  void lower(tile::StoreOp store, Counters &counters);

  /// Returns the slot of the ring's next tile, and advances the ring's counter.
  Slot takeSlot(Value ring, Counters &counters);
  /// Each of these takes the next slot, and waits until it is free or full.
  Slot awaitFree(Value ring, Counters &counters);
  Slot awaitFull(Value ring, Counters &counters);
  void wait(Value barriers, Value index, Value parity);
  /// Orders the shared-memory accesses of all of a consumer's threads before
  /// the TMA copies and MMAs that its leader next starts or allows.
  void syncWithAsyncProxy();
  /// Arrives once for the whole consumer.
  void arrive(Value barriers, Slot slot);
  /// Returns the memref of the work item's number that `slot` holds.
  Value viewNumber(Slot slot);
  /// Builds `body` for one thread of each consumer.
  void ifLeader(function_ref<void()> body);

  Attribute getSharedSpace() {
    return b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  }

  RolesOp roles;
  IndexBuilder b;
  Value shared;
  /// The barriers of all rings share these two groups, because each group's
  /// address takes a register.
  Value full, empty;
  /// The code that one thread runs before the roles start.
  Block *setup = nullptr;
  DenseMap<Value, Storage> storage;
  TmaBuilder tma{b, shared, roles.getProducerRegisters()};
  bool stagesStores = false;
};
} // namespace

static bool isPublished(tile::RingOp ring) {
  return llvm::any_of(ring->getUsers(), llvm::IsaPred<PublishOp>);
}

/// Lays the rings out one after another, and builds the initialization of their
/// barriers, which the whole block then waits for.
void RingLowering::allocate(ArrayRef<tile::RingOp> rings) {
  int64_t bytes = 0, slots = 0;
  // How many arrivals fill each slot.
  SmallVector<unsigned> fillers;
  for (tile::RingOp ring : rings) {
    Storage &place = storage[ring];
    place.type = ring.getType();
    place.offset = std::exchange(bytes, bytes + place.type.getBytes());
    if (!llvm::all_of(ring->getUsers(), llvm::IsaPred<tile::StoreOp>))
      place.firstBarrier = std::exchange(slots, slots + place.type.getDepth());
    fillers.resize(slots, isPublished(ring) ? roles.getCount() : 1);
    assert(place.offset % hopper::kPanelAlignment == 0 &&
           "slots are whole aligned panels, so rings need no padding");
    LDBG() << place.type << " is at byte " << place.offset;
  }
  if (slots > 0) {
    auto type = b.getType<nvgpu::MBarrierGroupType>(getSharedSpace(), slots);
    full = nvgpu::MBarrierCreateOp::create(b, type);
    empty = nvgpu::MBarrierCreateOp::create(b, type);
  }
  shared = SharedMemoryOp::create(
      b, MemRefType::get({bytes}, b.getI8Type(), MemRefLayoutAttrInterface(),
                         getSharedSpace()));

  b.when(LeaderOp::create(b, /*of_block=*/true), [&] {
    setup = b.getBlock();
    for (Value group : {full, empty})
      for (int64_t slot : llvm::seq(slots)) {
        Value count = b.index(group == full ? fillers[slot] : roles.getCount());
        nvgpu::MBarrierInitOp::create(b, group, count, b.index(slot), Value());
      }
    NVVM::FenceMbarrierInitOp::create(b);
  });
  NVVM::BarrierOp::create(b);
}

Slot RingLowering::takeSlot(Value ring, Counters &counters) {
  const Storage &place = storage.at(ring);
  Value count = counters[ring];
  assert(count && "each role starts with a counter for every ring");
  counters[ring] = b.add(count, 1);
  Value index = b.rem(count, place.type.getDepth());
  Value phase = b.div(count, place.type.getDepth());
  Value offset =
      b.add(b.mul(index, place.type.getPanels().getBytes()), place.offset);
  return {b.add(index, place.firstBarrier), offset,
          b.equal(b.rem(phase, 2), 1)};
}

void RingLowering::wait(Value barriers, Value index, Value parity) {
  nvgpu::MBarrierTryWaitParityOp::create(b, barriers, parity,
                                         b.index(kSuspendTime), index);
}

void RingLowering::ifLeader(function_ref<void()> body) {
  b.when(LeaderOp::create(b, /*of_block=*/false), body);
}

/// TMA and wgmma work in the async proxy, which a barrier alone does not order
/// with the generic proxy of the threads' own loads and stores.
void RingLowering::syncWithAsyncProxy() {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      b.getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
  ConsumerSyncOp::create(b);
}

void RingLowering::arrive(Value barriers, Slot slot) {
  // This is an `expect_tx` of 0 bytes because no other arrival takes a
  // predicate. With a branch instead, LLVM would thread the ring's counter
  // through it, and ptxas would no longer know the counter to be warp-uniform.
  Value isLeader = LeaderOp::create(b, /*of_block=*/false);
  nvgpu::MBarrierArriveExpectTxOp::create(b, barriers, b.index(0), slot.barrier,
                                          isLeader);
}

Slot RingLowering::awaitFree(Value ring, Counters &counters) {
  Slot slot = takeSlot(ring, counters);
  // Wait for the previous phase. A new barrier counts as having completed one
  // of odd parity, so in phase 0 every slot is free.
  wait(empty, slot.barrier, b.bitXor(slot.parity, b.boolean(true)));
  return slot;
}

Slot RingLowering::awaitFull(Value ring, Counters &counters) {
  Slot slot = takeSlot(ring, counters);
  wait(full, slot.barrier, slot.parity);
  return slot;
}

Value RingLowering::viewNumber(Slot slot) {
  auto type = MemRefType::get({}, b.getI32Type(), MemRefLayoutAttrInterface(),
                              getSharedSpace());
  return memref::ViewOp::create(b, type, shared, slot.offset, ValueRange());
}

void RingLowering::lower(SendOp send, Counters &counters) {
  Slot slot = awaitFree(send.getRing(), counters);
  Value number = b.i32(send.getValue());
  memref::StoreOp::create(b, number, viewNumber(slot));
  nvgpu::MBarrierArriveOp::create(b, b.getType<nvgpu::MBarrierTokenType>(),
                                  full, slot.barrier);
  send.erase();
}

void RingLowering::lower(ReceiveOp receive, Counters &counters) {
  Slot slot = awaitFull(receive.getRing(), counters);
  // Broadcasting the number from lane 0 tells ptxas that it is warp-uniform,
  // and so that the loops that it bounds do not diverge.
  SmallVector<Value> operands = {b.i32(-1),
                                 memref::LoadOp::create(b, viewNumber(slot)),
                                 b.i32(0), b.i32(hopper::kWarpSize - 1)};
  Value number =
      NVVM::ShflOp::create(b, b.getI32Type(), operands[0], operands[1],
                           operands[2], operands[3], NVVM::ShflKind::idx, {});
  // The leader releases for all four warps, which must have read by then.
  ConsumerSyncOp::create(b);
  arrive(empty, slot);
  receive.replaceAllUsesWith(
      arith::IndexCastOp::create(b, b.getIndexType(), number).getResult());
  receive.erase();
}

void RingLowering::lower(ProduceOp produce, Counters &counters) {
  const Storage &place = storage.at(produce.getRing());
  tile::Panels panels = place.type.getPanels();
  Slot slot = awaitFree(produce.getRing(), counters);

  nvgpu::MBarrierArriveExpectTxOp::create(b, full, b.index(panels.getBytes()),
                                          slot.barrier, Value());
  tma.load({produce.getSource(), produce.getIndices(),
            produce.getDims()[1 - panels.contiguous], panels, slot.offset,
            panels.lines, produce.getLimit(), produce.getWraps(),
            produce.getTable(), produce.getElseNan(), produce.getSpans()},
           full, slot.barrier);
  produce.erase();
}

/// The `acquire` that follows takes the same slot, and advances the counter.
void RingLowering::lower(PublishOp publish, Counters &counters) {
  Counters unchanged = counters;
  Slot slot = awaitFree(publish.getRing(), unchanged);
  StageOp::create(b, publish.getValue(), shared, slot.offset);
  syncWithAsyncProxy();
  arrive(full, slot);
  publish.erase();
}

/// Also lowers the releases of the tile, which need its slot.
void RingLowering::lower(AcquireOp acquire, Counters &counters) {
  Slot slot = awaitFull(acquire.getRing(), counters);
  Value view = ViewOp::create(b, acquire.getType(), shared, slot.offset);
  bool threadsRead =
      llvm::any_of(acquire->getUsers(), llvm::IsaPred<tile::ReadOp>);
  for (Operation *user : llvm::to_vector(acquire->getUsers())) {
    if (!isa<ReleaseOp>(user))
      continue;
    b.setInsertionPoint(user);
    // The leader releases for all four warps. Their own reads of the slot must
    // be over before TMA refills it.
    if (threadsRead)
      syncWithAsyncProxy();
    arrive(empty, slot);
    user->erase();
  }
  acquire.replaceAllUsesWith(view);
  acquire.erase();
}

/// Each consumer stages and stores its own 64 rows, without waiting for the
/// other consumers.
void RingLowering::lower(tile::StoreOp store, Counters &) {
  if (!store.getRing())
    return;
  stagesStores = true;
  const Storage &place = storage.at(store.getRing());
  Value offset = b.index(place.offset);
  // The previous store must have finished reading the slot.
  ifLeader([&] {
    NVVM::CpAsyncBulkWaitGroupOp::create(b, /*group=*/0,
                                         /*read=*/b.getUnitAttr());
  });
  ConsumerSyncOp::create(b);
  StageOp::create(b, store.getValue(), shared, offset);
  syncWithAsyncProxy();
  ifLeader([&] {
    int64_t rowDim = store.getDims().front();
    Value firstRow = b.mul(ConsumerIdOp::create(b), hopper::kMmaRows);
    SmallVector<Value> indices = store.getIndices();
    indices[rowDim] = b.add(indices[rowDim], firstRow);
    tile::Panels panels(store.getValue().getType().cloneWithEncoding(
        place.type.getSlot().getEncoding()));
    Value limit = store.getLimit();
    tma.store({store.getDest(), indices, rowDim, panels,
               b.add(b.mul(firstRow, hopper::kPanelRowBytes), offset),
               hopper::kMmaRows, limit ? b.sub(limit, firstRow) : limit,
               store.getWraps(), Value()});
    NVVM::CpAsyncBulkCommitGroupOp::create(b);
  });
  store.erase();
}

/// Whether `op` takes the next slot of a ring, which is its first operand.
static bool advancesRing(Operation *op) {
  return isa<ProduceOp, AcquireOp, SendOp, ReceiveOp>(op);
}

/// Returns the rings whose counters advance inside `op`.
static SmallVector<Value> getAdvancedRings(Operation *op) {
  SetVector<Value> rings;
  op->walk([&](Operation *nested) {
    if (advancesRing(nested))
      rings.insert(nested->getOperand(0));
  });
  return llvm::to_vector(rings);
}

static SmallVector<Value> getCounts(Counters &counters, ValueRange rings) {
  return llvm::map_to_vector(rings, [&](Value ring) { return counters[ring]; });
}

/// Takes the counts of `rings` from the end of `values`.
static void setCounts(Counters &counters, ValueRange rings, ValueRange values) {
  assert(values.size() >= rings.size() && "expected a count for each ring");
  for (auto [ring, count] : llvm::zip(rings, values.take_back(rings.size())))
    counters[ring] = count;
}

/// A loop or branch gains an operand and a result for each ring that advances
/// in it, after those that it has.
void RingLowering::lower(scf::ForOp loop, Counters &counters) {
  SmallVector<Value> rings = getAdvancedRings(loop);
  IRRewriter rewriter(loop);
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalIterOperands(
      rewriter, getCounts(counters, rings),
      /*replaceInitOperandUsesInLoop=*/false));
  setCounts(counters, rings, loop.getRegionIterArgs());
  lower(*loop.getBody(), counters);
  Operation *yield = loop.getBody()->getTerminator();
  yield->setOperands(yield->getNumOperands() - rings.size(), rings.size(),
                     getCounts(counters, rings));
  setCounts(counters, rings, loop.getResults());
}

void RingLowering::lower(scf::WhileOp loop, Counters &counters) {
  SmallVector<Value> rings = getAdvancedRings(loop);
  SmallVector<Type> types(loop.getResultTypes());
  types.append(rings.size(), b.getIndexType());
  auto counted = scf::WhileOp::create(b, types, loop.getInits());
  counted.getInitsMutable().append(getCounts(counters, rings));
  for (auto [region, old] :
       llvm::zip(counted->getRegions(), loop->getRegions())) {
    region.takeBody(old);
    for (Value ring : rings)
      counters[ring] = region.addArgument(b.getIndexType(), loop.getLoc());
    lower(region.front(), counters);
    Operation *end = region.front().getTerminator();
    end->insertOperands(end->getNumOperands(), getCounts(counters, rings));
  }
  setCounts(counters, rings, counted.getResults());
  loop.replaceAllUsesWith(counted.getResults().drop_back(rings.size()));
  loop.erase();
}

void RingLowering::lower(scf::IfOp branch, Counters &counters) {
  SmallVector<Value> rings = getAdvancedRings(branch);
  SmallVector<Type> types(branch.getResultTypes());
  types.append(rings.size(), b.getIndexType());
  auto counted =
      scf::IfOp::create(b, types, branch.getCondition(),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  for (auto [region, old] :
       llvm::zip(counted->getRegions(), branch->getRegions())) {
    region.takeBody(old);
    if (region.empty() && rings.empty())
      continue;
    scf::IfOp::ensureTerminator(region, b, branch.getLoc());
    // Both sides start from the counts before the branch.
    Counters inside = counters;
    lower(region.front(), inside);
    Operation *yield = region.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(), getCounts(inside, rings));
  }
  setCounts(counters, rings, counted.getResults());
  branch.replaceAllUsesWith(counted.getResults().drop_back(rings.size()));
  branch.erase();
}

void RingLowering::lower(Block &block, Counters &counters) {
  // Collect first: lowering an acquire erases releases further down the block.
  auto ops = llvm::filter_to_vector(
      llvm::make_pointer_range(block), [](Operation *op) {
        return advancesRing(op) || isa<scf::ForOp, scf::WhileOp, scf::IfOp,
                                       PublishOp, tile::StoreOp>(op);
      });
  for (Operation *op : ops) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    TypeSwitch<Operation *>(op)
        .Case<scf::ForOp, scf::WhileOp, scf::IfOp, ProduceOp, AcquireOp, SendOp,
              ReceiveOp, PublishOp, tile::StoreOp>(
            [&](auto typed) { lower(typed, counters); });
  }
}

/// Checks rules 2 to 4 for `ring`.
static LogicalResult verifyUses(tile::RingOp ring, RolesOp roles) {
  bool stages = llvm::any_of(ring->getUsers(), llvm::IsaPred<tile::StoreOp>);
  bool consumersFill = isPublished(ring);
  for (Operation *user : ring->getUsers()) {
    if (stages          ? !isa<tile::StoreOp>(user)
        : consumersFill ? !isa<PublishOp, AcquireOp>(user)
                        : !advancesRing(user))
      return user->emitOpError("cannot use this ring, which ")
             << (stages          ? "stages stores"
                 : consumersFill ? "the consumers fill"
                                 : "the producer fills");
    tile::Panels panels = ring.getType().getPanels();
    if (stages && (panels.contiguous != 1 || panels.elementBytes != 2))
      return user->emitOpError("can only stage contiguous 16-bit rows");
    Operation *parent = user->getParentOp();
    while (isa<scf::ForOp, scf::WhileOp, scf::IfOp>(parent))
      parent = parent->getParentOp();
    if (parent != roles)
      return user->emitOpError(
          "must be in a role, under only scf loops and branches");
  }
  return success();
}

LogicalResult RingLowering::run() {
  auto rings = llvm::to_vector(roles->getBlock()->getOps<tile::RingOp>());
  WalkResult checked = roles.walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands())
      if (isa<tile::RingType>(operand.getType()) &&
          !llvm::is_contained(rings, operand.getDefiningOp()))
        return op->emitOpError("must use a ring allocated beside the roles");
    return WalkResult::advance();
  });
  if (checked.wasInterrupted() || llvm::any_of(rings, [&](tile::RingOp ring) {
        return failed(verifyUses(ring, roles));
      }))
    return failure();
  if (rings.empty())
    return success();
  b.setInsertionPointAfter(rings.back());
  allocate(rings);

  for (Region &role : roles->getRegions()) {
    b.setInsertionPointToStart(&role.front());
    Value zero = b.index(0);
    Counters counters;
    for (tile::RingOp ring : rings)
      counters[ring] = zero;
    lower(role.front(), counters);
  }
  if (stagesStores) {
    // Shared memory must outlive the copies that read it.
    b.setInsertionPointToEnd(&roles.getConsumers().front());
    ifLeader([&] {
      NVVM::CpAsyncBulkWaitGroupOp::create(b, /*group=*/0,
                                           /*read=*/b.getUnitAttr());
    });
  }
  b.setInsertionPointToStart(setup);
  tma.prefetchTensorMaps();
  for (tile::RingOp ring : rings)
    ring.erase();
  return success();
}

namespace {
struct LowerRings : fa3::impl::LowerRingsPassBase<LowerRings> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), [](KernelOp kernel) {
          auto roles = kernel.getBlockBody()->getOps<RolesOp>();
          if (roles.empty())
            return LogicalResult(kernel.emitOpError(
                "has no roles; run --fa3-warp-specialize first"));
          return RingLowering(*roles.begin()).run();
        })))
      signalPassFailure();
  }
};
} // namespace
