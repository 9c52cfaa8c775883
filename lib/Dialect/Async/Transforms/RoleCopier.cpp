//===- RoleCopier.cpp -----------------------------------------------------===//
//
// Rebuilds a loop or branch from the values that a role holds.
//
//===----------------------------------------------------------------------===//

#include "RoleCopier.h"
#include "fa3/Dialect/Async/IR/Async.h"

using namespace mlir;
using namespace mlir::fa3::async;

OpResult fa3::async::getForwardedResult(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<scf::YieldOp>(user) &&
      isa<scf::ForOp, scf::IfOp>(user->getParentOp()))
    return user->getParentOp()->getResult(use.getOperandNumber());
  auto loop = dyn_cast<scf::ForOp>(user);
  return loop ? loop.getTiedLoopResult(&use) : OpResult();
}

scf::IfOp fa3::async::createConsumerBranch(IndexBuilder &b) {
  return scf::IfOp::create(b, b.equal(ConsumerIdOp::create(b), 0),
                           /*withElseRegion=*/true);
}

SmallVector<Value> RoleCopier::mapHeld(ValueRange values) const {
  return llvm::map_to_vector(
      llvm::make_filter_range(values, holds),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

void RoleCopier::copyControlFlow(Operation &op,
                                 function_ref<void(Block &)> copyBlock) {
  assert(isControlFlow(&op) && "only such an op can do without some values");
  auto results = llvm::filter_to_vector(ValueRange(op.getResults()), holds);
  SmallVector<Value> operands;
  for (OpOperand &operand : op.getOpOperands())
    if (Value result = getForwardedResult(operand); !result || holds(result))
      operands.push_back(operand.get());
  OperationState state(op.getLoc(), op.getName(), mapHeld(operands),
                       ValueRange(results).getTypes(), op.getAttrs());
  for (Region &region : op.getRegions()) {
    Region *copied = state.addRegion();
    if (region.empty())
      continue;
    OpBuilder::InsertionGuard guard(b);
    Block *block = b.createBlock(copied);
    for (Value argument : llvm::make_filter_range(region.getArguments(), holds))
      mapping.map(argument,
                  block->addArgument(argument.getType(), argument.getLoc()));
    copyBlock(region.front());
  }
  mapping.map(results, b.create(state)->getResults());
}
