//===- RingLowering.h -------------------------------------------*- C++ -*-===//
//
// The state of `--fa3-lower-rings` for one kernel. LowerRings.cpp describes the
// protocol.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGLOWERING_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGLOWERING_H

#include "TmaBuilder.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fa3::async {

/// Where a ring's slots are. A ring that only stages stores has no barriers.
struct Storage {
  tile::RingType type;
  int64_t offset = 0, firstBarrier = 0, numBarriers = 0;
  /// Whether each consumer has `numBarriers` of its own.
  bool hasPieces = false;
  bool isMulticast = false;
};

/// One tile's place in a ring.
struct Slot {
  /// The slot's index in both groups of barriers, and its offset in bytes.
  Value barrier, offset;
  /// The parity of the tile's phase, as an i1.
  Value parity;
};

class RingLowering {
public:
  explicit RingLowering(RolesOp roles) : roles(roles), b(roles) {}

  LogicalResult run();

private:
  void allocate(ArrayRef<tile::RingOp> rings);
  /// `count` is the number of the op's tile in its ring.
  void lower(SendOp send, Value count);
  void lower(ReceiveOp receive, Value count);
  void lower(ProduceOp produce, Value count);
  void lower(PublishOp publish, Value count);
  void lower(AcquireOp acquire, Value count);
  void lower(DrainOp drain, Value count);
  void lower(WidenOp widen, Value count);
  void lower(HandOverOp handOver, Value count);
  void lower(TakeOverOp takeOver, Value count);
  void lower(tile::StoreOp store);
  void lower(tile::ParkOp park);
  void lower(tile::UnparkOp unpark);
  /// Waits until a consumer's earlier stores have read their slots.
  void awaitStagingSlot();

  /// Makes the producers of a cluster agree on the number that `send` passes
  /// on.
  void shareWithPeer(SendOp send, Value count);
  /// Builds a wait until the other block's consumers are at the same point.
  void awaitPeer();

  void drainPiece(DrainOp drain, Value count, Value piece);

  /// `piece` is a consumer's number, for a ring that has pieces.
  Slot getSlot(Value ring, Value count, Value piece = {});
  /// Each of these waits until the slot of tile `count` is free or full.
  Slot awaitFree(Value ring, Value count, Value piece = {});
  Slot awaitFull(Value ring, Value count, Value piece = {});
  void wait(Value barriers, Value index, Value parity);
  /// Orders the shared-memory accesses of all of a consumer's threads before
  /// the TMA copies and MMAs that its leader next starts or allows.
  void syncWithAsyncProxy();
  void fenceSharedMemory();
  /// Waits for the thread's TMA stores, or with `onlyReads` until they have
  /// read their source.
  void awaitCopies(bool onlyReads);
  /// Arrives once for the whole consumer.
  void arrive(Value barriers, Slot slot);
  /// Arrives for a role of one thread.
  void arriveAlone(Value barriers, Slot slot);
  /// Returns the memref of the work item's number that `slot` holds.
  Value viewNumber(Slot slot);
  /// Builds `body` for one thread of each consumer.
  void ifLeader(function_ref<void()> body);

  /// Builds `body` for one thread of the producer.
  void inOneThread(function_ref<void()> body);

  /// Has the leader of a whole warpgroup draw an item, and share it in `line`.
  void lower(tile::NextItemOp next, int64_t line);

  /// Builds lane 0's `number`, an i32, as an index for its whole warp.
  Value broadcast(Value number);

  Attribute getSharedSpace() {
    return b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  }

  RolesOp roles;
  bool isClustered = roles->getParentOfType<KernelOp>().getClustered();
  /// In a cluster, the barriers for `shareWithPeer` and for `awaitPeer`.
  int64_t mailbox = 0, farewell = 0;
  bool areWritersWide = roles.areWritersWide();
  IndexBuilder b;
  Value shared;
  /// The barriers of all rings share these two groups, because each group's
  /// address takes a register.
  Value full, empty;
  /// The code that one thread runs before the roles start.
  Block *setup = nullptr;
  DenseMap<Value, Storage> storage;
  /// The rings that the consumers fill.
  DenseSet<Value> published;
  /// The rings that the producer fills line by line.
  DenseSet<Value> copiedByLines;
  /// For a ring that takes another's barriers, that ring.
  DenseMap<Value, Value> leaders;
  TmaBuilder tma{b, shared, roles.getProducerRegisters()};
};

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_RINGLOWERING_H
