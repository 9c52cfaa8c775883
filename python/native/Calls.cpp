//===- Calls.cpp ----------------------------------------------------------===//
//
// Runs a program on the GPU for the Python package. That compiles a kernel when
// a call first takes it, and allocates workspaces with PyTorch. So a call may
// come back for want of either, having written nothing, and is then made again.
//
//===----------------------------------------------------------------------===//

#include "Recording.h"
#include "Words.h"

#include "fa3/Runtime/GpuDevice.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::Status;
namespace json = llvm::json;

/// `MISSING_KERNEL` in native.py.
static constexpr int64_t kMissingKernel = -256;

/// Calls `work` with a device and the arguments. Returns the bytes of workspace
/// that the call needs; it has run unless those are more than it was given. A
/// failure is the negated `Fa3Status`, or `kMissingKernel` less that one's
/// number.
template <typename Work>
static int64_t serve(const CallHeader &call, Work work) {
  CallArguments arguments(call, call.program->package.functions.front());
  runtime::GpuDevice device(*call.program, arguments.list.data(), call.count,
                            call.stream);
  device.margin = call.margin;
  // A small grid is done sooner than Python can allocate its counter.
  device.omitsUnusedCounter = true;
  if (call.workspaceBytes >= 0)
    device.given.emplace(call.workspace, call.workspaceBytes);
  Status status = work(device, arguments.list);
  if (device.neededKernel >= 0)
    return kMissingKernel - device.neededKernel;
  auto needed = static_cast<int64_t>(device.given ? device.neededBytes : 0);
  if (status.failed() && (!device.given || needed <= call.workspaceBytes))
    return -runtime::report(std::move(status));
  return needed;
}

extern "C" int64_t fa3PythonLaunch(const CallHeader *call) {
  return serve(*call, [&](runtime::Device &device, ArrayRef<Fa3Argument> all) {
    return runtime::execute(call->program->package, all.data(), all.size(),
                            device);
  });
}

/// The same, and on success replies with the numbers of the `kernels` that the
/// call took, their `recordings`, and the words of its `scalars` results.
extern "C" int64_t fa3PythonObserve(const CallHeader *call, Receiver receive) {
  const runtime::Package &package = call->program->package;
  const runtime::Function &entry = package.functions.front();
  return serve(
      *call,
      [&](runtime::GpuDevice &device, ArrayRef<Fa3Argument> all) -> Status {
        json::Array kernels, recordings, scalars;
        device.observe = [&](const runtime::Kernel &kernel,
                             std::string_view stamps) {
          kernels.push_back(&kernel - package.kernels.data());
          if (!stamps.empty())
            recordings.push_back(describeRecording(kernel.name, kernel.trace,
                                                   readStamps(stamps),
                                                   /*isInterpreted=*/false));
        };
        FA3_TRY(runtime::execute(package, all.data(), all.size(), device));
        for (size_t i = all.size() - entry.numOutputs; i < all.size(); ++i)
          if (entry.operands[i].isScalar)
            scalars.push_back(
                runtime::loadScalar(all[i].type, all[i].data).integer);
        reply(receive, json::Object{{"kernels", std::move(kernels)},
                                    {"recordings", std::move(recordings)},
                                    {"scalars", std::move(scalars)}});
        return {};
      });
}

/// Takes only the inputs, and gives the sizes of all outputs in order.
extern "C" int64_t fa3PythonInferSizes(const CallHeader *call, int64_t *sizes) {
  return serve(*call, [&](runtime::Device &device, ArrayRef<Fa3Argument> all) {
    std::vector<int64_t> found;
    Status status = runtime::inferOutputSizes(call->program->package,
                                              all.data(), device, found);
    llvm::copy(found, sizes);
    return status;
  });
}

extern "C" Fa3Status fa3PythonSupply(Fa3Kernel *program, size_t kernel,
                                     const char *package, size_t size) {
  return runtime::report(program->supply(kernel, {package, size}));
}

/// Loads a kernel that has been supplied into the current context.
extern "C" Fa3Status fa3PythonLoad(Fa3Kernel *program, size_t kernel) {
  runtime::GpuDevice device(*program, nullptr, 0, /*stream=*/nullptr);
  runtime::KernelFunction function = nullptr;
  return runtime::report(device.load(*program, kernel, function));
}
