//===- GpuExecutor.cpp ----------------------------------------------------===//
//
// Runs a launch op on the GPU through the runtime, for callers whose data is on
// the host.
//
//===----------------------------------------------------------------------===//

#include "fa3/Interpreter/Runner.h"
#include "fa3/Runtime/Driver.h"
#include "fa3/Target/Program/KernelPackage.h"

#include "llvm/ADT/ScopeExit.h"

#include <deque>

using namespace mlir;
using namespace mlir::fa3;
using runtime::Driver;
using runtime::Status;

namespace {
/// A tensor on the device, with its rows padded so that TMA can address it.
class DeviceTensor {
public:
  DeviceTensor(const Driver &driver, const Array &like)
      : driver(driver), strides(like.shape.size(), 1) {
    size_t width = getElementBytes(like.element);
    rowBytes = like.shape.back() * width;
    pitch = llvm::alignTo(rowBytes, runtime::kTmaAlignment);
    for (size_t dim = strides.size() - 1; dim > 0; --dim) {
      strides[dim - 1] = rows * pitch / width;
      rows *= like.shape[dim - 1];
    }
  }
  DeviceTensor(const DeviceTensor &) = delete;
  // A failure here follows one that has been reported.
  ~DeviceTensor() { (void)driver.memoryFree(address); }

  Status allocate() {
    return driver.memoryAllocate(&address, rows * pitch + 1);
  }

  Status upload(const Array &array) const {
    std::vector<char> padded(rows * pitch);
    for (size_t row : llvm::seq(rows))
      std::copy_n(array.bytes.begin() + row * rowBytes, rowBytes,
                  padded.begin() + row * pitch);
    return driver.copyToDevice(address, padded.data(), padded.size());
  }

  Status download(Array &array) const {
    std::vector<char> padded(rows * pitch);
    FA3_TRY(driver.copyToHost(padded.data(), address, padded.size()));
    for (size_t row : llvm::seq(rows))
      std::copy_n(padded.begin() + row * pitch, rowBytes,
                  array.bytes.begin() + row * rowBytes);
    return {};
  }

  void *getAddress() const { return address; }
  const int64_t *getStrides() const { return strides.data(); }

private:
  const Driver &driver;
  void *address = nullptr;
  SmallVector<int64_t> strides;
  size_t rows = 1, rowBytes, pitch;
};
} // namespace

static Status toStatus(Fa3Status code) {
  return {code, code == Fa3Success ? "" : fa3GetLastError()};
}

/// The last `outputs.size()` of `operands` give only their shapes. `stamps` is
/// empty, or takes the workspace.
static Status launch(StringRef package, ArrayRef<Array> operands,
                     MutableArrayRef<Array> outputs,
                     MutableArrayRef<Stamp> stamps) {
  const Driver *driver = nullptr;
  FA3_TRY(Driver::get(driver));
  runtime::Context context = nullptr;
  FA3_TRY(driver->primaryContextRetain(&context, 0));
  FA3_TRY(driver->contextSetCurrent(context));
  Fa3Kernel *kernel = nullptr;
  FA3_TRY(toStatus(fa3KernelCreate(package.data(), package.size(), &kernel)));
  llvm::scope_exit destroy([&] { fa3KernelDestroy(kernel); });

  std::deque<DeviceTensor> tensors;
  SmallVector<Fa3Argument> arguments;
  for (const Array &operand : operands) {
    Fa3Argument argument{const_cast<char *>(operand.bytes.data()),
                         *getRuntimeType(operand.element),
                         static_cast<int32_t>(operand.shape.size()),
                         operand.shape.data(), nullptr};
    if (argument.rank > 0) {
      DeviceTensor &tensor = tensors.emplace_back(*driver, operand);
      FA3_TRY(tensor.allocate());
      if (arguments.size() + outputs.size() < operands.size())
        FA3_TRY(tensor.upload(operand));
      argument.data = tensor.getAddress();
      argument.strides = tensor.getStrides();
    }
    arguments.push_back(argument);
  }
  size_t bytes = 0;
  FA3_TRY(toStatus(fa3KernelGetWorkspaceSize(kernel, arguments.data(),
                                             arguments.size(), &bytes)));
  void *workspace = nullptr;
  FA3_TRY(driver->memoryAllocate(&workspace, bytes + 1));
  llvm::scope_exit release([&] { (void)driver->memoryFree(workspace); });
  // A first launch would be traced while it fetches its code.
  for (int launches = stamps.empty() ? 1 : 2; launches > 0; --launches)
    FA3_TRY(toStatus(fa3KernelLaunch(kernel, arguments.data(), arguments.size(),
                                     workspace, bytes, /*stream=*/nullptr)));
  for (auto [output, tensor] :
       llvm::zip(llvm::reverse(outputs), llvm::reverse(tensors)))
    FA3_TRY(tensor.download(output));
  // With empty outputs nothing runs, and the workspace is not even cleared.
  if (stamps.empty() ||
      llvm::all_of(outputs, [](const Array &x) { return x.bytes.empty(); }))
    return {};
  return driver->copyToHost(stamps.data(), workspace, bytes);
}

Executor fa3::getGpuExecutor(StampReceiver receiveStamps) {
  return [receiveStamps = std::move(receiveStamps)](
             Operation *op,
             ArrayRef<Array> inputs) -> FailureOr<SmallVector<Array>> {
    auto launchOp = dyn_cast<LaunchOp>(op);
    if (!launchOp)
      return op->emitOpError("must be compiled to run on the GPU");
    FailureOr<std::string> package = packageKernel(launchOp);
    if (failed(package))
      return failure();
    SmallVector<Array> outputs(inputs.take_back(op->getNumResults()));
    std::vector<Stamp> stamps;
    if (TraceAttr trace = launchOp.getTrace(); trace && receiveStamps)
      stamps.resize(trace.getWorkspaceBytes() / sizeof(Stamp));
    if (Status status = launch(*package, inputs, outputs, stamps);
        status.failed())
      return emitError(op->getLoc(), status.message);
    if (!stamps.empty())
      receiveStamps(launchOp, stamps);
    return outputs;
  };
}
