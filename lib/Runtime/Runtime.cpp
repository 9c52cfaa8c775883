//===- Runtime.cpp --------------------------------------------------------===//
//
// Implements the runtime's C interface, and keeps a kernel loaded in each
// context that has launched it.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"
#include "Staging.h"
#include "fa3/Runtime/Generated.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

using namespace mlir::fa3::runtime;

namespace {
struct LoadedKernel {
  Module module = nullptr;
  Function function = nullptr;
  int residentBlocks = 0;
};
} // namespace

struct Fa3Kernel {
  KernelPackage package;
  std::atomic<int32_t> margin = 0;
  std::mutex mutex;
  /// By the context's id, which unlike its address is never reused.
  std::map<unsigned long long, LoadedKernel> loaded;
};

static thread_local std::string lastError;

Fa3Status mlir::fa3::runtime::report(Status status) {
  if (status.failed())
    lastError = std::move(status.message);
  return status.code;
}

static Status findContext(const Driver &driver, const void *memory,
                          unsigned long long &id) {
  Context context = nullptr;
  FA3_TRY(driver.contextGetCurrent(&context));
  if (!context) {
    int device = 0;
    FA3_TRY(
        driver.pointerGetAttribute(&device, Driver::kPointerDevice, memory));
    FA3_TRY(driver.primaryContextRetain(&context, device));
    FA3_TRY(driver.contextSetCurrent(context));
  }
  return driver.contextGetId(context, &id);
}

static Status checkDevice(const Driver &driver, int device) {
  int major = 0, minor = 0;
  FA3_TRY(driver.deviceGetAttribute(&major, Driver::kCapabilityMajor, device));
  FA3_TRY(driver.deviceGetAttribute(&minor, Driver::kCapabilityMinor, device));
  if (major == 9 && minor == 0)
    return {};
  std::array<char, 256> name{};
  FA3_TRY(driver.deviceGetName(name.data(), name.size() - 1, device));
  return fail(Fa3NoDevice,
              "fa3 needs a Hopper GPU (compute capability 9.0), but ",
              name.data(), " has ", major, ".", minor);
}

static Status load(const Driver &driver, const KernelPackage &package,
                   LoadedKernel &kernel) {
  int device = 0;
  FA3_TRY(driver.contextGetDevice(&device));
  FA3_TRY(checkDevice(driver, device));
  // A block takes all of a multiprocessor's registers.
  FA3_TRY(driver.deviceGetAttribute(&kernel.residentBlocks,
                                    Driver::kMultiprocessorCount, device));
  if (!kernel.module) {
    std::array<char, 1024> log{};
    const int options[] = {Driver::kJitErrorLog, Driver::kJitErrorLogSize};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size so.
    void *values[] = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
    Status status = driver.moduleLoad(&kernel.module, package.image.c_str(), 2,
                                      options, values);
    if (status.failed())
      return fail(status.code, status.message, log[0] ? ": " : "", log.data());
  }
  Function function = nullptr;
  FA3_TRY(
      driver.moduleGetFunction(&function, kernel.module, package.name.c_str()));
  FA3_TRY(driver.functionSetAttribute(function, Driver::kMaxDynamicSharedBytes,
                                      static_cast<int>(package.sharedBytes)));
  kernel.function = function;
  return {};
}

static Status checkCall(const Fa3Kernel *kernel, const Fa3Argument *arguments,
                        size_t count) {
  if (!kernel || !arguments)
    return fail(Fa3InvalidArgument, "the kernel or its arguments are null");
  return checkArguments(kernel->package, arguments, count);
}

/// For the callers who choose their own buffers, and get no hidden copies.
static Status checkDirectCall(const Fa3Kernel *kernel,
                              const Fa3Argument *arguments, size_t count) {
  FA3_TRY(checkCall(kernel, arguments, count));
  for (const TensorMap &map : kernel->package.tensorMaps)
    FA3_TRY(checkAddressable(arguments[map.operand],
                             kernel->package.operands[map.operand].name));
  return {};
}

namespace {
/// Where a launch goes, and what it does beside enqueueing the kernel.
struct Submission {
  void *stream;
  /// Without one, any that is needed comes from the stream's memory pool.
  void *workspace = nullptr;
  bool waits = false;
  /// Whether there may be arguments that TMA cannot address.
  bool stages = false;
};
} // namespace

/// The arguments have been checked.
static Status launchKernel(Fa3Kernel *kernel, const Fa3Argument *arguments,
                           const Submission &submission) {
  const KernelPackage &package = kernel->package;
  int64_t blocks = 0;
  FA3_TRY(countBlocks(package, arguments, /*residentBlocks=*/1, blocks));
  void *output = findOutput(package, arguments);
  if (blocks == 0 || !output)
    return {};

  const Driver *driver = nullptr;
  FA3_TRY(Driver::get(driver));
  unsigned long long context = 0;
  FA3_TRY(findContext(*driver, output, context));
  std::unique_lock lock(kernel->mutex);
  LoadedKernel &loaded = kernel->loaded[context];
  if (!loaded.function)
    FA3_TRY(load(*driver, package, loaded));
  lock.unlock();
  void *stream = submission.stream, *workspace = submission.workspace;
  bool allocates = !workspace && package.workspaceBytes > 0;
  if (allocates)
    FA3_TRY(driver->streamAllocate(&workspace, package.workspaceBytes, stream));
  auto enqueue = [&](const Fa3Argument *addressable) {
    return launch(*driver, loaded.function, package, addressable,
                  std::max(loaded.residentBlocks - kernel->margin, 1),
                  workspace, stream);
  };
  Status launched =
      submission.stages
          ? withStagedCopies(*driver, package, arguments, stream, enqueue)
          : enqueue(arguments);
  Status freed = allocates ? driver->streamFree(workspace, stream) : Status();
  FA3_TRY(launched);
  FA3_TRY(freed);
  return submission.waits ? driver->streamSynchronize(stream) : Status();
}

Fa3Status fa3KernelCreate(const void *package, size_t size,
                          Fa3Kernel **kernel) {
  if (!package || !kernel)
    return report(
        fail(Fa3InvalidArgument, "the package or the result is null"));
  *kernel = nullptr;
  auto created = std::make_unique<Fa3Kernel>();
  std::string problem =
      created->package.deserialize({static_cast<const char *>(package), size});
  if (!problem.empty())
    return report(fail(Fa3InvalidKernel, problem));
  *kernel = created.release();
  return Fa3Success;
}

void fa3KernelDestroy(Fa3Kernel *kernel) {
  std::unique_ptr<Fa3Kernel> owned(kernel);
  const Driver *driver = nullptr;
  if (!kernel || kernel->loaded.empty() || Driver::get(driver).failed())
    return;
  // A module in another context, which may be gone, goes with that context.
  Context context = nullptr;
  unsigned long long id = 0;
  if (driver->contextGetCurrent(&context).failed() || !context ||
      driver->contextGetId(context, &id).failed())
    return;
  if (Module module = kernel->loaded[id].module)
    report(driver->moduleUnload(module));
}

Fa3Status fa3KernelSetMargin(Fa3Kernel *kernel, int32_t multiprocessors) {
  if (!kernel || multiprocessors < 0)
    return report(
        fail(Fa3InvalidArgument, "the kernel is null or the margin negative"));
  kernel->margin = multiprocessors;
  return Fa3Success;
}

Fa3Status fa3KernelGetWorkspaceSize(const Fa3Kernel *kernel,
                                    const Fa3Argument *arguments, size_t count,
                                    size_t *size) {
  Status status = size ? checkDirectCall(kernel, arguments, count)
                       : fail(Fa3InvalidArgument, "the result is null");
  if (!status.failed())
    *size = kernel->package.workspaceBytes;
  return report(status);
}

Fa3Status fa3KernelLaunch(Fa3Kernel *kernel, const Fa3Argument *arguments,
                          size_t count, void *workspace, size_t workspaceSize,
                          void *stream) {
  if (Status status = checkDirectCall(kernel, arguments, count);
      status.failed())
    return report(status);
  if (auto needed = static_cast<size_t>(kernel->package.workspaceBytes);
      needed > 0 &&
      (!workspace || workspaceSize < needed ||
       reinterpret_cast<uintptr_t>(workspace) % kTmaAlignment != 0))
    return report(fail(Fa3InvalidArgument, "the kernel needs a workspace of ",
                       needed, " bytes, aligned to ", kTmaAlignment));
  return report(launchKernel(kernel, arguments, {stream, workspace}));
}

Fa3Status fa3GeneratedLaunch(Fa3Kernel **cache, const void *package,
                             size_t size, const Fa3Argument *arguments,
                             size_t count, void *stream, int32_t waits) {
  static std::mutex creation;
  std::unique_lock lock(creation);
  if (Fa3Status code =
          *cache ? Fa3Success : fa3KernelCreate(package, size, cache))
    return code;
  Fa3Kernel *kernel = *cache;
  lock.unlock();
  if (Status status = checkCall(kernel, arguments, count); status.failed())
    return report(status);
  return report(launchKernel(
      kernel, arguments,
      {stream, /*workspace=*/nullptr, waits != 0, /*stages=*/true}));
}

const char *fa3GetLastError() { return lastError.c_str(); }
