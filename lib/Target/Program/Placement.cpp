//===- Placement.cpp ------------------------------------------------------===//
//
// Applies the rules of Placement.h.
//
//===----------------------------------------------------------------------===//

#include "Placement.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fa3;

bool fa3::isReshape(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ReshapeOp>(op);
}

bool fa3::isYieldedInsertion(Operation *op) {
  return isa<tensor::InsertSliceOp>(op) && op->hasOneUse() &&
         isa<scf::YieldOp>(*op->user_begin()) &&
         isa<scf::ForOp>(op->user_begin()->getParentOp());
}

bool fa3::isFilledBySlices(scf::ForOp loop, BlockArgument carried) {
  auto insert = loop.getTiedLoopYieldedValue(carried)
                    ->get()
                    .getDefiningOp<tensor::InsertSliceOp>();
  auto launch = insert ? insert.getSource().getDefiningOp<LaunchOp>() : nullptr;
  if (!launch || insert.getDest() != carried ||
      !loop.getTiedLoopInit(carried)->get().getDefiningOp<tensor::EmptyOp>())
    return false;
  OpOperand *init = launch.getTiedOpOperand(cast<OpResult>(insert.getSource()));
  auto slice = init->get().getDefiningOp<tensor::ExtractSliceOp>();
  return slice && slice.getSource() == carried && slice->hasOneUse() &&
         insert->hasOneUse() && !launch.isUpdated(*init) &&
         slice.isSameAs(insert, std::equal_to<>()) &&
         llvm::all_of(carried.getUsers(), [&](Operation *user) {
           return user == slice || user == insert || isa<tensor::DimOp>(user);
         });
}

bool fa3::isSpareScratch(OpOperand &use) {
  if (auto slice = use.get().getDefiningOp<tensor::ExtractSliceOp>())
    return slice->hasOneUse() &&
           slice.getSource().getDefiningOp<tensor::EmptyOp>() &&
           llvm::all_of(slice.getSource().getUsers(), [&](Operation *user) {
             return user == slice || isa<tensor::DimOp>(user);
           });
  return isa_and_present<LaunchOp, tensor::EmptyOp>(
             use.get().getDefiningOp()) &&
         use.get().hasOneUse() &&
         use.get().getParentBlock() == use.getOwner()->getBlock();
}

Placement::Placement(Block &body, int64_t firstOutput)
    : body(body), firstOutput(firstOutput) {
  findReadTensors(body);
}

bool Placement::isRead(OpOperand &use) const {
  Operation *user = use.getOwner();
  if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
    return readTensors.contains(
        user->getParentOp()->getResult(use.getOperandNumber()));
  if (isa<tensor::DimOp, scf::ForOp>(user) ||
      (isa<tensor::ReshapeOp>(user) && use.getOperandNumber() == 1))
    return false;
  auto writer = dyn_cast<DestinationStyleOpInterface>(user);
  if (!writer && !isReshape(user) && !isa<tensor::ExtractSliceOp>(user))
    return true;
  auto launch = dyn_cast<LaunchOp>(user);
  if (writer && writer.isDpsInit(&use) && !(launch && launch.isUpdated(use)))
    return false;
  return llvm::any_of(user->getResults(),
                      [&](Value x) { return readTensors.contains(x); });
}

void Placement::findReadTensors(Block &block) {
  for (Operation &op : llvm::reverse(block)) {
    for (Value result : op.getResults())
      if (isa<TensorType>(result.getType()) &&
          llvm::any_of(result.getUses(),
                       [&](OpOperand &use) { return isRead(use); }))
        readTensors.insert(result);
    if (isa<scf::IfOp, scf::ForOp>(op))
      for (Region &side : op.getRegions())
        if (!side.empty())
          findReadTensors(side.front());
  }
}

int64_t Placement::findDestination(Value tensor) const {
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    unsigned number = use.getOperandNumber();
    // Were the value from before a branch, the other side could take the same
    // output.
    if (user->getBlock() != tensor.getParentBlock())
      continue;
    int64_t found = -1;
    if (user == &body.back())
      found = firstOutput + number;
    else if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
      found = findDestination(user->getParentOp()->getResult(number));
    else if (isReshape(user) && number == 0)
      found = findDestination(user->getResult(0));
    if (found >= 0)
      return found;
  }
  return -1;
}

int64_t Placement::findUpdate(Value argument) const {
  for (OpOperand &update : argument.getUses()) {
    auto launch = dyn_cast<LaunchOp>(update.getOwner());
    if (!launch || !launch.isDpsInit(&update) || !launch.isUpdated(update))
      continue;
    // Unlike a view, an earlier launch has finished with the elements.
    auto isOver = [&](OpOperand &use) {
      Operation *user = use.getOwner();
      return &use == &update || !isRead(use) ||
             (isa<LaunchOp>(user) && user->getBlock() == launch->getBlock() &&
              user->isBeforeInBlock(launch));
    };
    if (llvm::all_of(argument.getUses(), isOver))
      return findDestination(launch.getTiedOpResult(&update));
  }
  return -1;
}
