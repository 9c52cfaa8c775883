//===- Driver.cpp ---------------------------------------------------------===//
//
// Loads the CUDA driver.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Driver.h"

#include <dlfcn.h>

using namespace mlir::fa3::runtime;

/// CUDA 12.0, which is the first to know sm_90a and our version of PTX.
static constexpr int kOldestVersion = 12000;

static Driver driver;

Status mlir::fa3::runtime::describeFailure(const char *name, int result) {
  const char *error = nullptr;
  if (driver.getErrorName.function(result, &error) != 0 || !error)
    return fail(Fa3DriverError, name, " failed with code ", result);
  return fail(Fa3DriverError, name, " failed with ", error);
}

static Status load() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return fail(Fa3NoDevice,
                "fa3 needs a Hopper GPU, but there is no NVIDIA "
                "driver: ",
                dlerror());
  const char *missing = nullptr;
  auto bind = [&](auto &call) {
    call.function =
        reinterpret_cast<decltype(call.function)>(dlsym(library, call.name));
    if (!call.function)
      missing = call.name;
  };
  bind(driver.getVersion);
  int version = 0;
  if (!missing && driver.getVersion.function(&version) == 0 &&
      version < kOldestVersion)
    return fail(Fa3NoDevice, "the NVIDIA driver is for CUDA ", version / 1000,
                ".", version % 1000 / 10,
                "; fa3 needs one for CUDA 12.0 or later, from release 525");
  auto bindAll = [&](auto &...calls) { (bind(calls), ...); };
  bindAll(driver.init, driver.getErrorName, driver.deviceGetAttribute,
          driver.deviceGetName, driver.primaryContextRetain,
          driver.contextGetCurrent, driver.contextSetCurrent,
          driver.contextGetDevice, driver.contextGetId,
          driver.pointerGetAttribute, driver.memoryAllocate, driver.memoryFree,
          driver.streamAllocate, driver.streamFree, driver.streamSynchronize,
          driver.memorySet, driver.copyToDevice, driver.copyToHost,
          driver.exchangeCaptureMode, driver.poolCreate,
          driver.poolSetAttribute, driver.moduleLoad, driver.moduleUnload,
          driver.moduleGetFunction, driver.functionSetAttribute,
          driver.tensorMapEncode, driver.launchKernel);
  if (missing)
    return fail(Fa3NoDevice, "the NVIDIA driver has no ", missing);
  if (Status status = driver.init(0); status.failed())
    return fail(Fa3NoDevice,
                "fa3 needs a Hopper GPU, but found none: ", status.message);
  return {};
}

Status Driver::get(const Driver *&result) {
  static const Status loaded = load();
  result = &driver;
  return loaded;
}
