//===- RoleCopier.h ---------------------------------------------*- C++ -*-===//
//
// Copies a block's program for a role that holds only some of its values. Loops
// and branches lose the operands, arguments and results that the role lacks.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_ROLECOPIER_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_ROLECOPIER_H

#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fa3::async {

inline bool isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::ConditionOp,
             scf::YieldOp>(op);
}

/// Returns the result of an `scf.for` or `scf.if` that `use` is passed on to,
/// or null.
OpResult getForwardedResult(OpOperand &use);

/// Builds an `scf.if` whose sides are for the first consumer and the second.
scf::IfOp createConsumerBranch(IndexBuilder &b);

class RoleCopier {
public:
  using Filter = std::function<bool(Value)>;

  RoleCopier(const OpBuilder &b, Filter holds)
      : b(b), holds(std::move(holds)) {}

  /// Returns the copies of those `values` that the role holds.
  SmallVector<Value> mapHeld(ValueRange values) const;

  /// Copies an op for which `isControlFlow` holds. `copyBlock` fills each of
  /// its regions.
  void copyControlFlow(Operation &op, function_ref<void(Block &)> copyBlock);

  OpBuilder b;
  IRMapping mapping;
  Filter holds;
};

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_ROLECOPIER_H
