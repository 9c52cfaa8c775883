//===- Async.h --------------------------------------------------*- C++ -*-===//
//
// Declares the `fa3_async` dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ASYNC_IR_ASYNC_H
#define FA3_DIALECT_ASYNC_IR_ASYNC_H

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::fa3::async {

enum class Role { Producer, Consumers };

/// Verifies that `op` is nested in the region of a `RolesOp` that runs `role`.
LogicalResult verifyRole(Operation *op, Role role);

template <typename OpT>
struct InProducer : OpTrait::TraitBase<OpT, InProducer> {
  static LogicalResult verifyTrait(Operation *op) {
    return verifyRole(op, Role::Producer);
  }
};

template <typename OpT>
struct InConsumers : OpTrait::TraitBase<OpT, InConsumers> {
  static LogicalResult verifyTrait(Operation *op) {
    return verifyRole(op, Role::Consumers);
  }
};

} // namespace mlir::fa3::async

#include "fa3/Dialect/Async/IR/AsyncDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "fa3/Dialect/Async/IR/AsyncTypes.h.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Async/IR/AsyncOps.h.inc"

#endif // FA3_DIALECT_ASYNC_IR_ASYNC_H
