//===- Async.h --------------------------------------------------*- C++ -*-===//
//
// The `fa3_async` dialect: a block's program as a producer and consumers that
// run concurrently. AsyncOps.td has its rationale and its ops. This header adds
// the traits that confine an op to one role.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ASYNC_IR_ASYNC_H
#define FA3_DIALECT_ASYNC_IR_ASYNC_H

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::fa3::async {

/// The regions of a `RolesOp`, in order.
enum class Role { Producer, Consumers, Writers };

/// Whether `op` is nested in the region of a `RolesOp` that runs `role`.
bool isInRole(Operation *op, Role role);

/// Verifies that `op` is nested in the region of a `RolesOp` that runs `role`.
LogicalResult verifyRole(Operation *op, Role role);

/// Marks an op that only the producer thread may run.
template <typename OpT>
struct InProducer : OpTrait::TraitBase<OpT, InProducer> {
  static LogicalResult verifyTrait(Operation *op) {
    return verifyRole(op, Role::Producer);
  }
};

/// Marks an op that only a consumer warpgroup may run.
template <typename OpT>
struct InConsumers : OpTrait::TraitBase<OpT, InConsumers> {
  static LogicalResult verifyTrait(Operation *op) {
    return verifyRole(op, Role::Consumers);
  }
};

/// Marks an op that only a writer thread may run.
template <typename OpT>
struct InWriters : OpTrait::TraitBase<OpT, InWriters> {
  static LogicalResult verifyTrait(Operation *op) {
    return verifyRole(op, Role::Writers);
  }
};

/// The mbarriers through which the roles share a ring.
///
/// Tile n has the pair number `n % pairs`. There is a pair for each slot, but a
/// ring that is drained has one for each writer. A wait can tell only two
/// phases apart, so no role may pass over the phases of a barrier that it waits
/// on.
struct RingBarriers {
  RingBarriers(tile::RingOp ring, int64_t consumers);

  int64_t pairs;
  /// The arrivals that make a slot full, and those that make it empty again.
  int64_t fillers = 1, emptiers;
};

/// Whether `type` is a tile that takes whole registers: one of f32, or a packed
/// operand.
bool isSavable(Type type);

/// Returns the bytes that a consumer's registers for such tiles take in shared
/// memory.
int64_t countSavedBytes(TypeRange types);

/// Whether the producers of a cluster fill `ring` together.
bool isMulticast(Value ring);

/// Builds a barrier among the threads of a producer that is a whole warpgroup.
void syncProducer(ImplicitLocOpBuilder &b);

} // namespace mlir::fa3::async

#include "fa3/Dialect/Async/IR/AsyncDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "fa3/Dialect/Async/IR/AsyncTypes.h.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Async/IR/AsyncOps.h.inc"

#endif // FA3_DIALECT_ASYNC_IR_ASYNC_H
