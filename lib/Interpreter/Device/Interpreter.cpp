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
  // The checks read a tensor's sizes, and not its strides.
  auto arguments = llvm::map_to_vector(operands, [](const Array &x) {
    return Fa3Argument{const_cast<char *>(x.bytes.data()), x.code,
                       static_cast<int32_t>(x.shape.size()), x.shape.data(),
                       x.shape.data()};
  });
  runtime::Status status = runtime::checkArguments(
      describeOperands(launch), arguments.data(), arguments.size());
  return status.failed() ? emitError(launch.getLoc(), status.message)
                         : success();
}

/// Runs a launch's kernel, and returns what then holds each of its outputs.
static FailureOr<SmallVector<TensorRef>>
runKernel(Agent &agent, LaunchOp launch, ArrayRef<Array> operands) {
  const InterpreterOptions &options = agent.launch.options;
  if (options.prepare && failed(options.prepare(launch)))
    return failure();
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
    bool isUpdated =
        launch.isUpdated(launch->getOpOperand(argument.getArgNumber()));
    outputs.push_back(isUpdated ? fromArray(operand)
                                : makeUnwritten(operand.shape));
    agent.set(argument, outputs.back());
    agent.launch.writers[outputs.back().get()].assign(
        isUpdated ? 0 : operand.size(), -1);
  }
  Launch &shared = agent.launch;
  shared.indexBits = hopper::kIndexBits;
  shared.trace = kernel.getTraceAttr();
  if (shared.trace)
    shared.stamps.resize(shared.trace.getWorkspaceBytes() / sizeof(Stamp));
  shared.clusterSize = kernel.getClusterSize();
  if (failed(kernel.getClustered() && !kernel.getGrid()
                 ? runCluster(agent, kernel.front())
                 : agent.run(kernel.front())))
    return failure();
  if (shared.trace && options.receiveStamps)
    options.receiveStamps(kernel.getName(), shared.trace, shared.stamps);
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
