//===- GpuExecutor.cpp ----------------------------------------------------===//
//
// Runs a launch op on the GPU through the runtime, for callers whose data is on
// the host.
//
//===----------------------------------------------------------------------===//

#include "fa3/Interpreter/Runner.h"
#include "fa3/Runtime/GpuDevice.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::Driver;
using runtime::Status;

/// Copies all operands to the first GPU, runs `program`, and copies the last of
/// them back to `outputs`.
static Status run(Fa3Kernel &program, LaunchOp launch, ArrayRef<Array> operands,
                  MutableArrayRef<Array> outputs,
                  const StampReceiver &receiveStamps) {
  const Driver *driver = nullptr;
  FA3_TRY(Driver::get(driver));
  runtime::Context context = nullptr;
  FA3_TRY(driver->primaryContextRetain(&context, 0));
  FA3_TRY(driver->contextSetCurrent(context));

  SmallVector<void *> allocations;
  // A failure here follows one that has been reported.
  llvm::scope_exit release([&] {
    for (void *memory : allocations)
      (void)driver->memoryFree(memory);
  });
  auto strides = llvm::map_to_vector(
      operands, [](const Array &x) { return computeStrides(x.shape); });
  SmallVector<Fa3Argument> arguments;
  for (auto [type, operand, steps] :
       llvm::zip(launch.getOperandTypes(), operands, strides)) {
    void *data = const_cast<char *>(operand.bytes.data());
    if (isa<ShapedType>(type)) {
      FA3_TRY(driver->memoryAllocate(&data, operand.bytes.size() + 1));
      allocations.push_back(data);
      FA3_TRY(driver->copyToDevice(data, operand.bytes.data(),
                                   operand.bytes.size()));
    }
    arguments.push_back({data, operand.code, static_cast<int32_t>(steps.size()),
                         operand.shape.data(), steps.data()});
  }

  runtime::GpuDevice device(program, arguments.data(), arguments.size(),
                            /*stream=*/nullptr);
  if (receiveStamps)
    device.observe = [&](const runtime::Kernel &kernel,
                         std::string_view bytes) {
      if (auto trace = bytes.empty()
                           ? nullptr
                           : dyn_cast_if_present<TraceAttr>(parseAttribute(
                                 kernel.trace, launch.getContext())))
        receiveStamps(kernel.name, trace, readStamps(bytes));
    };
  FA3_TRY(runtime::execute(program.package, arguments.data(), arguments.size(),
                           device));
  for (auto [output, argument] :
       llvm::zip(outputs, ArrayRef(arguments).take_back(outputs.size())))
    FA3_TRY(driver->copyToHost(output.bytes.data(), argument.data,
                               output.bytes.size()));
  return {};
}

Executor fa3::getGpuExecutor(StampReceiver receiveStamps) {
  return [receiveStamps = std::move(receiveStamps)](
             Operation *op,
             ArrayRef<Array> inputs) -> FailureOr<SmallVector<Array>> {
    auto launch = dyn_cast<LaunchOp>(op);
    if (!launch)
      return op->emitOpError("must be compiled to run on the GPU");
    FailureOr<Translation> call = Translation::of(launch);
    if (failed(call) || failed(call->serialize(op->getLoc())))
      return failure();
    Fa3Kernel program;
    program.package = std::move(call->package);
    SmallVector<Array> outputs(inputs.take_back(op->getNumResults()));
    if (Status status = run(program, launch, inputs, outputs, receiveStamps);
        status.failed())
      return emitError(op->getLoc(), status.message);
    return outputs;
  };
}
