//===- Runtime.cpp --------------------------------------------------------===//
//
// The runtime's C interface.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/GpuDevice.h"

#include <cstdio>
#include <memory>

using namespace mlir::fa3::runtime;

static thread_local std::string lastError;

Fa3Status mlir::fa3::runtime::report(Status status) {
  if (status.failed())
    lastError = std::move(status.message);
  return status.code;
}

Fa3Status fa3KernelCreate(const void *package, size_t size,
                          Fa3Kernel **kernel) {
  if (!package || !kernel)
    return report(
        fail(Fa3InvalidArgument, "the package or the result is null"));
  auto created = std::make_unique<Fa3Kernel>();
  Status status =
      created->package.deserialize({static_cast<const char *>(package), size});
  *kernel = status.failed() ? nullptr : created.release();
  return report(status);
}

Fa3Status fa3KernelCreateOnce(const void *package, size_t size,
                              Fa3Kernel **kernel) {
  static std::mutex creation;
  std::lock_guard lock(creation);
  return kernel && *kernel ? Fa3Success
                           : fa3KernelCreate(package, size, kernel);
}

void fa3KernelDestroy(Fa3Kernel *kernel) { delete kernel; }

Fa3Status fa3KernelSetMargin(Fa3Kernel *kernel, int32_t multiprocessors) {
  if (!kernel || multiprocessors < 0)
    return report(
        fail(Fa3InvalidArgument, "the kernel is null or the margin negative"));
  kernel->margin = multiprocessors;
  return Fa3Success;
}

/// Calls `work` with a device for the call.
template <typename Work>
static Fa3Status onDevice(Fa3Kernel *kernel, const Fa3Argument *arguments,
                          size_t count, void *stream, Work work) {
  if (!kernel || (!arguments && count > 0))
    return report(
        fail(Fa3InvalidArgument, "the kernel or its arguments are null"));
  GpuDevice device(*kernel, arguments, count, stream);
  return report(work(device));
}

Fa3Status fa3KernelGetWorkspaceSize(const Fa3Kernel *kernel,
                                    const Fa3Argument *arguments, size_t count,
                                    size_t *size) {
  if (!size)
    return report(fail(Fa3InvalidArgument, "the result is null"));
  // Planning changes no more than what the kernel caches, under its mutex.
  return onDevice(const_cast<Fa3Kernel *>(kernel), arguments, count, nullptr,
                  [&](GpuDevice &device) {
                    return measureWorkspace(kernel->package, arguments, count,
                                            device, *size);
                  });
}

Fa3Status fa3KernelLaunch(Fa3Kernel *kernel, const Fa3Argument *arguments,
                          size_t count, void *workspace, size_t workspaceSize,
                          void *stream) {
  return onDevice(kernel, arguments, count, stream, [&](GpuDevice &device) {
    device.given.emplace(workspace, workspaceSize);
    return execute(kernel->package, arguments, count, device);
  });
}

Fa3Status fa3KernelLaunchPooled(Fa3Kernel *kernel, const Fa3Argument *arguments,
                                size_t count, void *stream) {
  return onDevice(kernel, arguments, count, stream, [&](GpuDevice &device) {
    return execute(kernel->package, arguments, count, device);
  });
}

/// What `--fa3-launch-to-runtime` calls. It is in no header.
extern "C" Fa3Status fa3LaunchEmbedded(Fa3Kernel **kernel, const void *package,
                                       size_t size,
                                       const Fa3Argument *arguments,
                                       size_t count, void *stream,
                                       int32_t waits) {
  Fa3Status code = fa3KernelCreateOnce(package, size, kernel);
  if (code == Fa3Success)
    code = onDevice(
        *kernel, arguments, count, stream, [&](GpuDevice &device) -> Status {
          FA3_TRY(execute((*kernel)->package, arguments, count, device));
          return waits ? device.synchronize() : Status();
        });
  if (code != Fa3Success)
    std::fprintf(stderr, "fa3: %s\n", fa3GetLastError());
  return code;
}

const char *fa3GetLastError() { return lastError.c_str(); }
