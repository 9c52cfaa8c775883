//===- GpuDevice.cpp ------------------------------------------------------===//
//
// Loads code and constants once for each context, keeps a memory pool there,
// and enqueues launches and copies.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/GpuDevice.h"

#include "Launch.h"
#include "Views.h"

#include <algorithm>

using namespace mlir::fa3::runtime;

/// The driver's own pool gives its memory back at each synchronization, and
/// then takes 100 microseconds to get it again. Ours keeps up to this much.
static constexpr uint64_t kPooledBytes = uint64_t{256} << 20;

/// The compiler makes this package of Copy.mlir, while the runtime is built.
static constexpr unsigned char kCopyPackage[] = {
#include "fa3/Runtime/Copy.inc"
};
static constexpr int32_t kCopyRank = 5;

struct GpuDevice::ContextState {
  unsigned long long id = 0;
  int device = 0, multiprocessors = 0;
  MemoryPool pool = nullptr;
};

/// Guards all `ContextState`s.
static std::mutex contextMutex;

Fa3Kernel::~Fa3Kernel() {
  const Driver *driver = nullptr;
  if (loaded.empty() || Driver::get(driver).failed())
    return;
  // What is in another context, which may be gone, goes with that context.
  Context context = nullptr;
  unsigned long long id = 0;
  if (driver->contextGetCurrent(&context).failed() || !context ||
      driver->contextGetId(context, &id).failed())
    return;
  for (Module module : loaded[id].modules)
    if (module)
      report(driver->moduleUnload(module));
  for (void *constant : loaded[id].constants)
    if (constant)
      report(driver->memoryFree(constant));
}

Status Fa3Kernel::supply(size_t number, std::string_view compiled) {
  Package other;
  FA3_TRY(other.deserialize(compiled));
  std::lock_guard lock(mutex);
  if (Kernel &kernel = package.kernels[number]; kernel.image.empty())
    kernel = std::move(other.kernels.front());
  return {};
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

static Status assemble(const Driver &driver, const Kernel &kernel,
                       Module &module, KernelFunction &function) {
  std::array<char, 1024> log{};
  const int options[] = {Driver::kJitErrorLog, Driver::kJitErrorLogSize};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size so.
  void *values[] = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
  Status status =
      driver.moduleLoad(&module, kernel.image.c_str(), 2, options, values);
  if (status.failed())
    return fail(status.code, status.message, log[0] ? ": " : "", log.data());
  FA3_TRY(driver.moduleGetFunction(&function, module, kernel.name.c_str()));
  return driver.functionSetAttribute(function, Driver::kMaxDynamicSharedBytes,
                                     static_cast<int>(kernel.sharedBytes));
}

/// The caller holds the owner's mutex.
static Fa3Kernel::Loaded &getLoaded(Fa3Kernel &owner,
                                    unsigned long long context) {
  Fa3Kernel::Loaded &loaded = owner.loaded[context];
  loaded.modules.resize(owner.package.kernels.size());
  loaded.functions.resize(owner.package.kernels.size());
  loaded.constants.resize(owner.package.constants.size());
  return loaded;
}

/// Does work that a CUDA graph need not repeat, and whose calls would otherwise
/// end a capture.
template <typename Work>
static Status outsideCapture(const Driver &driver, Work work) {
  int mode = Driver::kRelaxedCapture;
  FA3_TRY(driver.exchangeCaptureMode(&mode));
  Status status = work();
  FA3_TRY(driver.exchangeCaptureMode(&mode));
  return status;
}

Status GpuDevice::connect() {
  if (context)
    return {};
  FA3_TRY(Driver::get(driver));
  Context current = nullptr;
  FA3_TRY(driver->contextGetCurrent(&current));
  if (!current) {
    int device = 0;
    for (size_t i = count; i-- > 0;) {
      if (arguments[i].rank > 0 && !isEmpty(arguments[i])) {
        FA3_TRY(driver->pointerGetAttribute(&device, Driver::kPointerDevice,
                                            arguments[i].data));
        break;
      }
    }
    FA3_TRY(driver->primaryContextRetain(&current, device));
    FA3_TRY(driver->contextSetCurrent(current));
  }
  unsigned long long id = 0;
  FA3_TRY(driver->contextGetId(current, &id));

  static std::map<unsigned long long, ContextState> contexts;
  std::lock_guard lock(contextMutex);
  ContextState &state = contexts[id];
  if (state.multiprocessors == 0) {
    state.id = id;
    FA3_TRY(driver->contextGetDevice(&state.device));
    FA3_TRY(checkDevice(*driver, state.device));
    FA3_TRY(driver->deviceGetAttribute(
        &state.multiprocessors, Driver::kMultiprocessorCount, state.device));
  }
  context = &state;
  return {};
}

GpuDevice::~GpuDevice() {
  // A failure here leaves the memory in the pool, and the results as they are.
  for (void *memory : pooled)
    (void)driver->streamFree(memory, stream);
}

Status GpuDevice::prepare(int64_t kernel, const Fa3Argument *operands,
                          size_t count, const Kernel *&recipe,
                          int64_t &ownBytes) {
  const Kernel &own = program.package.kernels[kernel];
  if (std::lock_guard lock(program.mutex); own.image.empty()) {
    neededKernel = kernel;
    return fail(Fa3InvalidKernel, "the kernel ", own.name,
                " has not been compiled");
  }
  Launch launch{own, operands, count};
  int64_t blocks = 0, residentBlocks = 1;
  if (omitsUnusedCounter)
    FA3_TRY(countMultiprocessors(residentBlocks));
  FA3_TRY(launch.countBlocks(residentBlocks, blocks));
  recipe = blocks > 0 ? &own : nullptr;
  ownBytes =
      launch.usesWorkspace(blocks, residentBlocks) ? own.workspaceBytes : 0;
  return {};
}

Status GpuDevice::countMultiprocessors(int64_t &count) {
  FA3_TRY(connect());
  count = std::max<int64_t>(context->multiprocessors - margin, 1);
  return {};
}

Status GpuDevice::getConstant(int64_t number, void *&address) {
  FA3_TRY(connect());
  std::lock_guard lock(program.mutex);
  void *&uploaded = getLoaded(program, context->id).constants[number];
  if (!uploaded) {
    const std::string &bytes = program.package.constants[number];
    FA3_TRY(outsideCapture(*driver, [&]() -> Status {
      FA3_TRY(driver->memoryAllocate(&address, bytes.size() + 1));
      FA3_TRY(driver->copyToDevice(address, bytes.data(), bytes.size()));
      // That copy returns before its end, and is on the default stream.
      return driver->streamSynchronize(nullptr);
    }));
    uploaded = address;
  }
  address = uploaded;
  return {};
}

Status GpuDevice::getWorkspace(size_t bytes, void *&address) {
  bool isFirst = neededBytes == 0;
  neededBytes = bytes;
  if (given) {
    address = given->first;
    if (!isFirst)
      return fail(Fa3InvalidArgument,
                  "a function that reads an element between its launches "
                  "cannot take a workspace");
    if (!address || given->second < bytes ||
        reinterpret_cast<uintptr_t>(address) % kTmaAlignment != 0)
      return fail(Fa3InvalidArgument, "the call needs a workspace of ", bytes,
                  " bytes, aligned to ", kTmaAlignment);
    return {};
  }
  FA3_TRY(connect());
  if (std::lock_guard lock(contextMutex); !context->pool) {
    FA3_TRY(outsideCapture(*driver, [&]() -> Status {
      PoolProperties properties;
      properties.device = context->device;
      FA3_TRY(driver->poolCreate(&context->pool, &properties));
      return driver->poolSetAttribute(context->pool, Driver::kReleaseThreshold,
                                      &kPooledBytes);
    }));
  }
  FA3_TRY(driver->streamAllocate(&address, bytes, context->pool, stream));
  pooled.push_back(address);
  return {};
}

Status GpuDevice::load(Fa3Kernel &owner, int64_t kernel,
                       KernelFunction &function) {
  FA3_TRY(connect());
  std::unique_lock lock(owner.mutex);
  Fa3Kernel::Loaded &loaded = getLoaded(owner, context->id);
  function = loaded.functions[kernel];
  if (function)
    return {};
  lock.unlock();
  return outsideCapture(*driver, [&] {
    Module module = nullptr;
    Status status =
        assemble(*driver, owner.package.kernels[kernel], module, function);
    lock.lock();
    // Another thread may have been quicker.
    if (!status.failed() && !loaded.functions[kernel]) {
      loaded.modules[kernel] = module;
      loaded.functions[kernel] = function;
    } else if (module) {
      (void)driver->moduleUnload(module);
    }
    function = loaded.functions[kernel];
    return status;
  });
}

Status GpuDevice::enqueue(Fa3Kernel &owner, int64_t kernel,
                          const Fa3Argument *operands, size_t count,
                          void *workspace) {
  // A block takes all of a multiprocessor's registers.
  int64_t residentBlocks = 0;
  FA3_TRY(countMultiprocessors(residentBlocks));
  KernelFunction function = nullptr;
  FA3_TRY(load(owner, kernel, function));
  return Launch{owner.package.kernels[kernel], operands, count}.enqueue(
      *driver, function, residentBlocks, workspace, stream);
}

Status GpuDevice::launch(int64_t kernel, const Fa3Argument *operands,
                         size_t count, void *workspace) {
  FA3_TRY(enqueue(program, kernel, operands, count, workspace));
  if (!observe)
    return {};
  const Kernel &recipe = program.package.kernels[kernel];
  std::string stamps(recipe.trace.empty() ? 0 : recipe.workspaceBytes, '\0');
  if (!stamps.empty()) {
    // The first launch was traced while it fetched its code.
    FA3_TRY(enqueue(program, kernel, operands, count, workspace));
    FA3_TRY(read(workspace, stamps.size(), stamps.data()));
  }
  observe(recipe, stamps);
  return {};
}

/// Has a kernel for elements of 1, 2, 4 and 8 bytes. It is never destroyed, as
/// the driver may go first when the process ends.
static Fa3Kernel &getCopyKernels() {
  static Fa3Kernel *kernels = [] {
    Fa3Kernel *created = nullptr;
    fa3KernelCreate(kCopyPackage, sizeof(kCopyPackage), &created);
    return created;
  }();
  return *kernels;
}

Status GpuDevice::copy(const Fa3Argument &from, const Fa3Argument &to) {
  std::array<Fa3Argument, 2> ends = {from, to};
  if (from.rank > kCopyRank) {
    for (Fa3Argument &end : ends)
      end = {end.data, end.type, end.rank - 1, end.sizes + 1, end.strides + 1};
    for (int64_t i = 0; i < from.sizes[0]; ++i) {
      FA3_TRY(copy(ends[0], ends[1]));
      ends[0].data = advance(ends[0].data, from.type, from.strides[0]);
      ends[1].data = advance(ends[1].data, to.type, to.strides[0]);
    }
    return {};
  }
  std::array<int64_t, kCopyRank> sizes = {1, 1, 1, 1, 1};
  std::array<std::array<int64_t, kCopyRank>, 2> strides{};
  std::copy_backward(from.sizes, from.sizes + from.rank, sizes.end());
  if (*std::max_element(sizes.begin(), sizes.end()) > kMaxIndex)
    return fail(Fa3InvalidArgument,
                "a tensor that needs a copy has a size above ", kMaxIndex);
  for (size_t i : {0, 1}) {
    std::copy_backward(ends[i].strides, ends[i].strides + from.rank,
                       strides[i].end());
    ends[i] = {ends[i].data, from.type, kCopyRank, sizes.data(),
               strides[i].data()};
  }
  return enqueue(getCopyKernels(), __builtin_ctzll(getBytes(from.type)),
                 ends.data(), ends.size(), /*workspace=*/nullptr);
}

Status GpuDevice::read(const void *address, size_t bytes, void *to) {
  FA3_TRY(connect());
  FA3_TRY(synchronize());
  return driver->copyToHost(to, address, bytes);
}

Status GpuDevice::synchronize() {
  return context ? driver->streamSynchronize(stream) : Status();
}
