//===- KernelSet.cpp ------------------------------------------------------===//
//
// Equal layers of a model give equal kernels, which are compiled once.
//
//===----------------------------------------------------------------------===//

#include "KernelSet.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

template <typename OpT>
OpT attn::buildKernel(DestinationStyleOpInterface op, ValueRange operands,
                      ArrayRef<Value> passed,
                      ArrayRef<Operation *> recomputed) {
  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  size_t numOutputs = op.getNumDpsInits(), numInputs = op.getNumDpsInputs();
  auto kernel =
      OpT::create(b, op->getName().stripDialect(),
                  b.getFunctionType(operands.getTypes(),
                                    operands.take_back(numOutputs).getTypes()));
  for (auto [argument, operand] : llvm::zip(kernel.getArguments(), operands))
    argument.setLoc(operand.getLoc());
  ValueRange arguments = kernel.getArguments();
  auto tensors = llvm::to_vector(llvm::concat<Value>(
      arguments.take_front(numInputs), arguments.take_back(numOutputs)));

  IRMapping mapping;
  mapping.map(op->getOperands(), tensors);
  mapping.map(passed, arguments.slice(numInputs, passed.size()));
  b.setInsertionPointToStart(&kernel.front());
  for (Operation *scalar : recomputed)
    b.clone(*scalar, mapping);
  Operation *inner = b.clone(*op, mapping);
  // One value may have served as several operands.
  inner->setOperands(tensors);
  for (auto [result, type] :
       llvm::zip(inner->getResults(), kernel.getResultTypes()))
    result.setType(type);
  ReturnOp::create(b, inner->getResults());
  return kernel;
}

template KernelOp attn::buildKernel(DestinationStyleOpInterface, ValueRange,
                                    ArrayRef<Value>, ArrayRef<Operation *>);
template ProgramOp attn::buildKernel(DestinationStyleOpInterface, ValueRange,
                                     ArrayRef<Value>, ArrayRef<Operation *>);

SymbolRefAttr KernelSet::insert(OwningOpRef<KernelOp> kernel,
                                bool isAlternative) {
  llvm::hash_code hash = llvm::hash_value(isAlternative);
  kernel->walk([&](Operation *op) {
    hash = llvm::hash_combine(hash, op->getName(), op->getAttrDictionary());
  });
  SmallVector<KernelOp, 1> &similar = kernels[hash];
  auto *found = llvm::find_if(similar, [&](KernelOp other) {
    return OperationEquivalence::isEquivalentTo(
        other, *kernel, OperationEquivalence::IgnoreLocations);
  });
  if (found == similar.end()) {
    OpBuilder b(kernel->getContext());
    auto module = gpu::GPUModuleOp::create(b, kernel->getLoc(),
                                           ("fa3_" + kernel->getName()).str());
    if (isAlternative)
      module->setAttr(KernelDialect::getAlternativeAttrName(), b.getUnitAttr());
    symbols.insert(module);
    found = &similar.emplace_back(kernel.release());
    module.push_back(*found);
  }
  return SymbolRefAttr::get(SymbolTable::getSymbolName((*found)->getParentOp()),
                            FlatSymbolRefAttr::get(*found));
}

LaunchOp KernelSet::outline(DestinationStyleOpInterface op,
                            bool isAlternative) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto launch = LaunchOp::create(
      b, op->getResultTypes(),
      insert(buildKernel(op, op->getOperands()), isAlternative),
      op.getDpsInputs(), op.getDpsInits(), /*extents=*/ArrayAttr(),
      RecipeAttr());
  op->replaceAllUsesWith(launch);
  op->erase();
  return launch;
}
