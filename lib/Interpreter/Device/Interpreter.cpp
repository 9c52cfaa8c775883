//===- Interpreter.cpp ----------------------------------------------------===//
//
// Runs one launch or `attn` op: binds its values, and checks what it leaves
// behind.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

SmallVector<Value> fa3::getInputs(Operation *op) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  SmallVector<Value> inputs = op->getOperands();
  llvm::append_range(inputs, captured);
  return inputs;
}

static LogicalResult verifyOperands(LaunchOp launch, ArrayRef<Array> operands) {
  std::vector<runtime::Operand> described = describeOperands(launch);
  std::vector<const int64_t *> sizes;
  for (auto [description, operand] : llvm::zip(described, operands)) {
    sizes.push_back(operand.shape.data());
    if (int64_t index = operand.element.isIndex() ? operand.get(0).integer : 0;
        index > runtime::kMaxIndex || index < -runtime::kMaxIndex)
      return emitError(launch.getLoc(), description.name)
             << " is " << index << ", but an index is at most "
             << runtime::kMaxIndex << " in size; pass it as an i64";
  }
  std::string mismatch = runtime::findMismatch(described, sizes);
  return mismatch.empty() ? success() : emitError(launch.getLoc(), mismatch);
}

/// Runs a launch's kernel, and returns what then holds each of its outputs.
static FailureOr<SmallVector<TensorRef>>
runKernel(Agent &agent, LaunchOp launch, ArrayRef<Array> operands) {
  auto kernel = SymbolTable::lookupNearestSymbolFrom<KernelOp>(
      launch, launch.getKernel());
  if (!kernel || kernel.getThreads())
    return emitError(launch.getLoc(),
                     "cannot interpret a kernel that is lowered past "
                     "--fa3-lower-rings; run it on the GPU");
  if (failed(verifyOperands(launch, operands)))
    return failure();

  SmallVector<TensorRef> outputs;
  for (auto [argument, operand] : llvm::zip(kernel.getArguments(), operands)) {
    if (argument.getArgNumber() < launch.getInputs().size()) {
      agent.set(argument, fromArray(operand));
      continue;
    }
    outputs.push_back(makeUnwritten(operand.shape));
    agent.set(argument, outputs.back());
    agent.launch.writers[outputs.back().get()].assign(operand.size(), -1);
  }
  Launch &shared = agent.launch;
  shared.indexBits = hopper::kIndexBits;
  shared.trace = kernel.getTraceAttr();
  if (shared.trace)
    shared.stamps.resize(shared.trace.getWorkspaceBytes() / sizeof(Stamp));
  if (failed(agent.run(kernel.front())))
    return failure();
  if (shared.trace && shared.options.receiveStamps)
    shared.options.receiveStamps(launch, shared.stamps);
  for (auto [output, returned] :
       llvm::zip(outputs, kernel.front().back().getOperands()))
    output = agent.get(returned).tensor;
  return outputs;
}

FailureOr<SmallVector<Array>>
fa3::interpret(Operation *op, ArrayRef<Array> inputs,
               const InterpreterOptions &options) {
  Launch launch(options);
  Multiprocessor multiprocessor(llvm::formatv("seed {0}", options.seed));
  Agent agent(launch, multiprocessor);
  FailureOr<SmallVector<TensorRef>> tensors = failure();
  if (auto launchOp = dyn_cast<LaunchOp>(op)) {
    tensors = runKernel(agent, launchOp, inputs);
  } else {
    for (auto [value, input] : llvm::zip(getInputs(op), inputs))
      agent.set(value, fromArray(input));
    if (succeeded(agent.runAlone(op)))
      tensors = llvm::map_to_vector(op->getResults(), [&](Value result) {
        return agent.get(result).tensor;
      });
  }
  if (failed(tensors))
    return failure();

  SmallVector<Array> results;
  ArrayRef<Array> inits =
      inputs.take_front(op->getNumOperands()).take_back(tensors->size());
  for (auto [number, tensor, init] : llvm::enumerate(*tensors, inits)) {
    if (!tensor || tensor->shape != init.shape)
      return op->emitOpError("gets a result whose shape is not its output's");
    if (std::optional<int64_t> index = tensor->findUnwritten())
      return agent.fault(op, "read of unwritten memory")
             << "nothing has written element " << tensor->describe(*index)
             << " of result " << number;
    results.push_back(toArray(*tensor, init.element));
  }
  return results;
}
