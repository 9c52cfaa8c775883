//===- LowerRings.cpp -----------------------------------------------------===//
//
// Lowers rings to offsets in shared memory, mbarriers and TMA copies.
//
// Each slot has two mbarriers. `full` completes a phase when the slot's tile
// has arrived, and `empty` when every consumer has released it. Each role
// counts the tiles that it has moved through each ring (RingCounters.h). Tile n
// uses slot `n % depth` in phase `n / depth`:
//
//   produce:  wait for phase - 1 of empty[slot]
//             arrive on full[slot], expecting the tile's bytes
//             start TMA loads, which count their bytes on full[slot]
//   publish:  wait for phase - 1 of empty[slot], and write the consumer's rows
//             each of its warps arrives on full[slot]
//   acquire:  wait for phase of full[slot]
//   release:  one thread of each consumer arrives on empty[slot]
//   hand_over, take_over: like publish and acquire, with one consumer on each
//             side, whose warps arrive
//   widen:    wait for full[slot] of one ring and empty[slot] of the other
//             extend a third of the lines, and arrive on the opposite barriers
//   drain:    wait for the turn, and for phase of full[slot]
//             start TMA additions
//             once they have read the slot, arrive on empty[slot]
//             once they have written, pass the turn on
//
// Picked rows, and pages that are no multiple of 8 lines, are copied without
// TMA. A whole warpgroup is then the producer, and its leader does all else
// that has an effect.
//
// A ring that is drained has more barriers than slots, as `RingBarriers` says.
// Each consumer's rows have such barriers of their own, and are drained as a
// piece, so that no consumer waits for another. Each has its own count too.
// Rings whose tiles come and go together share their barriers (RingGroups.h).
// LowerStores.cpp has the rings that lead to global memory, and
// LowerClusters.cpp what the blocks of a cluster add.
//
// The pass fails unless:
//
// 1. Every ring is allocated in the block that holds the `fa3_async.roles`.
// 2. A ring is filled by the producer, filled by the consumers for each other
//    or for the writers, or used by stores and parked tiles, and only one of
//    those.
// 3. A ring for stores has contiguous rows.
// 4. Only `scf.for`, `scf.while` and `scf.if` lie between a ring's user and its
//    role, since counters can be threaded through no other op.
// 5. Only a clustered kernel multicasts, and it loads only by TMA.
//
//===----------------------------------------------------------------------===//

#include "RingCounters.h"
#include "RingGroups.h"
#include "RingLowering.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"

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

template <typename OpT>
static bool isUsedBy(Value ring) {
  return llvm::any_of(ring.getUsers(), llvm::IsaPred<OpT>);
}

static bool staysInConsumer(Operation *user) {
  return isa<tile::StoreOp, tile::ParkOp, tile::UnparkOp>(user);
}

static bool isCopiedByLines(Value ring) {
  return llvm::any_of(ring.getUsers(), [](Operation *user) {
    auto produce = dyn_cast<ProduceOp>(user);
    return produce && tile::isCopiedByThreads(produce);
  });
}

/// Lays the rings out one after another, and builds the initialization of their
/// barriers, which the whole block then waits for.
void RingLowering::allocate(ArrayRef<tile::RingOp> rings) {
  int64_t bytes = 0, slots = 0;
  // The arrivals that each full and each empty barrier counts.
  SmallVector<int64_t> fillers, emptiers;
  leaders = findLeaders(rings);
  for (tile::RingOp ring : rings) {
    Storage &place = storage[ring];
    place.type = ring.getType();
    place.isMulticast = isMulticast(ring);
    place.offset = std::exchange(bytes, bytes + place.type.getBytes());
    if (isCopiedByLines(ring))
      copiedByLines.insert(ring);
    if (Value leader = leaders.lookup(ring)) {
      place.firstBarrier = storage.at(leader).firstBarrier;
      place.numBarriers = place.type.getDepth();
      for (int64_t slot : llvm::seq(place.numBarriers))
        ++fillers[place.firstBarrier + slot];
      continue;
    }
    if (isUsedBy<PublishOp>(ring))
      published.insert(ring);
    RingBarriers barriers(ring, roles.getCount());
    if (!llvm::all_of(ring->getUsers(), staysInConsumer))
      place.numBarriers = barriers.pairs;
    place.hasPieces = isUsedBy<DrainOp>(ring);
    int64_t pieces = place.hasPieces ? roles.getCount() : 1;
    place.firstBarrier =
        std::exchange(slots, slots + pieces * place.numBarriers);
    fillers.resize(slots, published.contains(ring) ? barriers.fillers / pieces *
                                                         hopper::kWarpsPerGroup
                                                   : barriers.fillers);
    emptiers.resize(slots, barriers.emptiers *
                               (place.isMulticast ? hopper::kClusterSize : 1));
    if (isUsedBy<HandOverOp>(ring))
      for (int64_t slot : llvm::seq(place.firstBarrier, slots))
        fillers[slot] = emptiers[slot] = hopper::kWarpsPerGroup;
    assert(place.offset % hopper::kPanelAlignment == 0 &&
           "slots are whole aligned panels, so rings need no padding");
    LDBG() << place.type << " is at byte " << place.offset;
  }
  if (isClustered) {
    mailbox = slots++;
    farewell = slots++;
    for (SmallVector<int64_t> *counts : {&fillers, &emptiers})
      counts->append({1, roles.getCount()});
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
        Value count = b.index((group == full ? fillers : emptiers)[slot]);
        nvgpu::MBarrierInitOp::create(b, group, count, b.index(slot), Value());
      }
    NVVM::FenceMbarrierInitOp::create(b);
  });
  if (!isClustered) {
    NVVM::BarrierOp::create(b);
    return;
  }
  NVVM::ClusterArriveOp::create(b, /*aligned=*/UnitAttr());
  NVVM::ClusterWaitOp::create(b, /*aligned=*/UnitAttr());
}

Slot RingLowering::getSlot(Value ring, Value count, Value piece) {
  const Storage &place = storage.at(ring);
  assert(place.hasPieces == (piece != nullptr) && "a drained ring has pieces");
  Value index = b.rem(count, place.type.getDepth());
  Value phase = b.div(count, place.numBarriers);
  Value offset =
      b.add(b.mul(index, place.type.getPanels().getBytes()), place.offset);
  if (place.numBarriers != place.type.getDepth())
    index = b.rem(count, place.numBarriers);
  if (piece)
    index = b.add(index, b.mul(piece, place.numBarriers));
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

/// No thread may be left behind in a wait, whose phase the body lets pass.
void RingLowering::inOneThread(function_ref<void()> body) {
  if (copiedByLines.empty())
    return body();
  syncProducer(b);
  ifLeader(body);
}

Value RingLowering::broadcast(Value number) {
  SmallVector<Value> operands = {b.i32(-1), number, b.i32(0),
                                 b.i32(hopper::kWarpSize - 1)};
  number =
      NVVM::ShflOp::create(b, b.getI32Type(), operands[0], operands[1],
                           operands[2], operands[3], NVVM::ShflKind::idx, {});
  return arith::IndexCastOp::create(b, b.getIndexType(), number);
}

/// TMA and wgmma work in the async proxy, which a barrier alone does not order
/// with the generic proxy of the threads' own loads and stores.
void RingLowering::syncWithAsyncProxy() {
  fenceSharedMemory();
  ConsumerSyncOp::create(b);
}

void RingLowering::fenceSharedMemory() {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      b.getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
}

void RingLowering::arriveAlone(Value barriers, Slot slot) {
  nvgpu::MBarrierArriveOp::create(b, b.getType<nvgpu::MBarrierTokenType>(),
                                  barriers, slot.barrier);
}

void RingLowering::arrive(Value barriers, Slot slot) {
  // This is an `expect_tx` of 0 bytes because no other arrival takes a
  // predicate. With a branch instead, LLVM would thread the ring's counter
  // through it, and ptxas would no longer know the counter to be warp-uniform.
  Value isLeader = LeaderOp::create(b, /*of_block=*/false);
  nvgpu::MBarrierArriveExpectTxOp::create(b, barriers, b.index(0), slot.barrier,
                                          isLeader);
}

Slot RingLowering::awaitFree(Value ring, Value count, Value piece) {
  const Storage &place = storage.at(ring);
  Slot slot = getSlot(ring, count, piece);
  // The slot's last tile was `count - depth`. It has the barriers of `later`,
  // but the phase before. A new barrier counts as having completed one of odd
  // parity, so at first every slot is free.
  int64_t spare = place.numBarriers - place.type.getDepth();
  Slot later = spare == 0 ? slot : getSlot(ring, b.add(count, spare), piece);
  wait(empty, later.barrier, b.bitXor(later.parity, b.boolean(true)));
  return slot;
}

Slot RingLowering::awaitFull(Value ring, Value count, Value piece) {
  Slot slot = getSlot(ring, count, piece);
  wait(full, slot.barrier, slot.parity);
  return slot;
}

Value RingLowering::viewNumber(Slot slot) {
  auto type = MemRefType::get({}, b.getI32Type(), MemRefLayoutAttrInterface(),
                              getSharedSpace());
  return memref::ViewOp::create(b, type, shared, slot.offset, ValueRange());
}

void RingLowering::lower(SendOp send, Value count) {
  if (isClustered)
    shareWithPeer(send, count);
  Slot slot = awaitFree(send.getRing(), count);
  inOneThread([&] {
    Value number = b.i32(send.getValue());
    memref::StoreOp::create(b, number, viewNumber(slot));
    arriveAlone(full, slot);
  });
  send.erase();
}

void RingLowering::lower(tile::NextItemOp next, int64_t line) {
  Value number =
      viewNumber({/*barrier=*/Value(), b.index(line), /*parity=*/Value()});
  inOneThread([&] {
    memref::StoreOp::create(b, b.i32(b.clone(*next)->getResult(0)), number);
  });
  syncProducer(b);
  next.replaceAllUsesWith(broadcast(memref::LoadOp::create(b, number)));
  next.erase();
}

void RingLowering::lower(ReceiveOp receive, Value count) {
  Slot slot = awaitFull(receive.getRing(), count);
  Value number = memref::LoadOp::create(b, viewNumber(slot));
  if (isInRole(receive, Role::Writers)) {
    if (areWritersWide)
      ArriveByWarpOp::create(b, empty, slot.barrier);
    else
      arriveAlone(empty, slot);
    number = arith::IndexCastOp::create(b, b.getIndexType(), number);
  } else {
    // Broadcasting the number from lane 0 tells ptxas that it is warp-uniform,
    // and so that the loops that it bounds do not diverge.
    number = broadcast(number);
    // The leader releases for all four warps, which must have read by then.
    ConsumerSyncOp::create(b);
    arrive(empty, slot);
  }
  receive.replaceAllUsesWith(number);
  receive.erase();
}

void RingLowering::lower(ProduceOp produce, Value count) {
  const Storage &place = storage.at(produce.getRing());
  tile::Panels panels = place.type.getPanels();
  Slot slot = leaders.contains(produce.getRing())
                  ? getSlot(produce.getRing(), count)
                  : awaitFree(produce.getRing(), count);

  Transfer transfer{produce.getSource(),
                    produce.getIndices(),
                    produce.getDims()[1 - panels.contiguous],
                    panels,
                    slot.offset,
                    panels.lines,
                    produce.getLimit(),
                    produce.getWraps(),
                    produce.getTable(),
                    produce.getElseNan(),
                    produce.getMulticast(),
                    produce.getSpans(),
                    produce.getPicks(),
                    produce.getPlace()};
  if (tile::isCopiedByThreads(produce))
    CopyLinesOp::create(b, transfer.memory, tma.getMapOfLines(transfer),
                        transfer.indices, produce.getDims(),
                        produce.getWrapsAttr(), transfer.table,
                        transfer.elseNan, transfer.limit, transfer.spans,
                        transfer.picks, transfer.place, place.type.getSlot(),
                        shared, slot.offset, full, slot.barrier);
  else
    inOneThread([&] {
      nvgpu::MBarrierArriveExpectTxOp::create(
          b, full, b.index(panels.getBytes()), slot.barrier, Value());
      tma.load(transfer, full, slot.barrier);
    });
  produce.erase();
}

/// The proxy fence is left to the tile's readers. There it is cheaper, since it
/// waits for the thread's own stores.
void RingLowering::lower(PublishOp publish, Value count) {
  Value piece = storage.at(publish.getRing()).hasPieces
                    ? ConsumerIdOp::create(b)
                    : Value();
  Slot slot = awaitFree(publish.getRing(), count, piece);
  StageOp::create(b, publish.getValue(), shared, slot.offset,
                  publish.getRing().getType().getPanels().contiguous == 0);
  ArriveByWarpOp::create(b, full, slot.barrier);
  publish.erase();
}

void RingLowering::lower(WidenOp widen, Value count) {
  Slot from = awaitFull(widen.getFrom(), count);
  Slot to = awaitFree(widen.getTo(), count);
  WidenLinesOp::create(b, shared, from.offset, to.offset,
                       widen.getFrom().getType().getSlot(),
                       widen.getTo().getType().getSlot());
  // MMAs read the one slot next, and TMA refills the other.
  fenceSharedMemory();
  ArriveByWarpOp::create(b, full, to.barrier);
  ArriveByWarpOp::create(b, empty, from.barrier);
  widen.erase();
}

void RingLowering::lower(HandOverOp handOver, Value count) {
  Slot slot = awaitFree(handOver.getRing(), count);
  for (Value tile : handOver.getTiles()) {
    SaveOp::create(b, tile, shared, slot.offset);
    slot.offset = b.add(slot.offset, countSavedBytes(tile.getType()));
  }
  ArriveByWarpOp::create(b, full, slot.barrier);
  handOver.erase();
}

void RingLowering::lower(TakeOverOp takeOver, Value count) {
  Slot slot = awaitFull(takeOver.getRing(), count);
  for (Value tile : takeOver.getTiles()) {
    tile.replaceAllUsesWith(
        RestoreOp::create(b, tile.getType(), shared, slot.offset));
    slot.offset = b.add(slot.offset, countSavedBytes(tile.getType()));
  }
  ArriveByWarpOp::create(b, empty, slot.barrier);
  takeOver.erase();
}

/// Also lowers the releases of the tile, which need its slot.
void RingLowering::lower(AcquireOp acquire, Value count) {
  bool follows = leaders.contains(acquire.getRing());
  Slot slot = follows ? getSlot(acquire.getRing(), count)
                      : awaitFull(acquire.getRing(), count);
  if (published.contains(acquire.getRing()) ||
      copiedByLines.contains(acquire.getRing()))
    fenceSharedMemory();
  Value view = ViewOp::create(b, acquire.getType(), shared, slot.offset);
  bool threadsRead =
      llvm::any_of(acquire->getUsers(), llvm::IsaPred<tile::ReadOp>);
  // No MMA then keeps the warps together, and one could miss the slot's phase.
  bool isUnread = llvm::all_of(acquire->getUsers(), llvm::IsaPred<ReleaseOp>);
  for (Operation *user : llvm::to_vector(acquire->getUsers())) {
    if (!isa<ReleaseOp>(user))
      continue;
    b.setInsertionPoint(user);
    // The leader releases for all four warps. Their own reads of the slot must
    // be over before TMA refills it.
    if (threadsRead)
      syncWithAsyncProxy();
    else if (isUnread && !follows)
      ConsumerSyncOp::create(b);
    if (!follows)
      arrive(empty, slot);
    if (!follows && storage.at(acquire.getRing()).isMulticast)
      ArriveAtPeerOp::create(b, empty, slot.barrier,
                             LeaderOp::create(b, /*of_block=*/false));
    user->erase();
  }
  acquire.replaceAllUsesWith(view);
  acquire.erase();
}

/// Checks rules 2 to 4 for `ring`.
static LogicalResult verifyUses(tile::RingOp ring, RolesOp roles) {
  bool stages = llvm::any_of(ring->getUsers(), staysInConsumer),
       isDrained = isUsedBy<DrainOp>(ring),
       consumersFill = isUsedBy<PublishOp>(ring);
  for (Operation *user : ring->getUsers()) {
    if (stages          ? !staysInConsumer(user)
        : isDrained     ? !isa<PublishOp, DrainOp>(user)
        : consumersFill ? !isa<PublishOp, AcquireOp>(user)
                        : !advancesRing(user))
      return user->emitOpError("cannot use this ring, which ")
             << (stages          ? "stages stores"
                 : isDrained     ? "the writers drain"
                 : consumersFill ? "the consumers fill"
                                 : "the producer fills");
    if (stages && ring.getType().getPanels().contiguous != 1)
      return user->emitOpError("can only stage contiguous rows");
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
  if (isClustered && llvm::any_of(rings, isCopiedByLines))
    return roles.emitOpError("can load only by TMA in a cluster");
  if (!isClustered && llvm::any_of(rings, isMulticast))
    return roles.emitOpError("can multicast only in a clustered kernel");
  if (rings.empty())
    return success();
  b.setInsertionPointAfter(rings.back());
  allocate(rings);

  Value numbers;
  roles.walk([&](SendOp send) { numbers = send.getRing(); });
  auto moveTo = [&](Operation *op) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
  };
  for (auto [op, count] : countTiles(roles)) {
    moveTo(op);
    TypeSwitch<Operation *>(op)
        .Case<ProduceOp, AcquireOp, SendOp, ReceiveOp, PublishOp, DrainOp,
              WidenOp, HandOverOp, TakeOverOp>(
            [&, count = count](auto typed) { lower(typed, count); });
  }
  // The slot that passes an item on has lines to spare.
  if (!copiedByLines.empty() && numbers)
    roles.getProducer().walk([&](tile::NextItemOp next) {
      moveTo(next);
      lower(next, storage.at(numbers).offset + hopper::kPanelRowBytes);
    });
  roles.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op).Case<tile::ParkOp, tile::UnparkOp>(
        [&](auto typed) {
          moveTo(op);
          lower(typed);
        });
  });
  bool stagesStores = false;
  roles.walk([&](tile::StoreOp store) {
    if (!store.getRing())
      return;
    stagesStores = true;
    moveTo(store);
    lower(store);
  });
  if (stagesStores) {
    // Shared memory must outlive the copies that read it.
    b.setInsertionPointToEnd(&roles.getConsumers().front());
    ifLeader([&] { awaitCopies(/*onlyReads=*/true); });
  }
  if (isClustered) {
    b.setInsertionPointToEnd(&roles.getConsumers().front());
    awaitPeer();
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
