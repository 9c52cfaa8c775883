//===- Driver.h -------------------------------------------------*- C++ -*-===//
//
// The few calls of the CUDA driver that the runtime needs, loaded at run time
// and with their results checked.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_DRIVER_H
#define FA3_RUNTIME_DRIVER_H

#include "fa3/Runtime/Status.h"

#include <array>

namespace mlir::fa3::runtime {

using Context = struct OpaqueContext *;
using Module = struct OpaqueModule *;
using KernelFunction = struct OpaqueFunction *;
using MemoryPool = struct OpaquePool *;

struct alignas(64) EncodedTensorMap {
  std::array<unsigned char, 128> bytes;
};

/// `CUlaunchAttribute`.
struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

/// `CUlaunchConfig`.
struct LaunchConfig {
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  void *stream;
  const LaunchAttribute *attributes;
  unsigned numAttributes;
};

/// `CUmemPoolProps`, for pinned memory on one device.
struct PoolProperties {
  int allocationType = 1, handleTypes = 0, locationType = 1, device = 0;
  std::array<uint64_t, 9> reserved{};
};

/// One function of the driver.
template <typename... Arguments>
struct DriverCall {
  Status operator()(Arguments... arguments) const;

  const char *name;
  int (*function)(Arguments...) = nullptr;
};

struct Driver {
  /// Loads and initializes the driver, once.
  static Status get(const Driver *&driver);

  static constexpr int kMultiprocessorCount = 16, kCapabilityMajor = 75,
                       kCapabilityMinor = 76;
  static constexpr int kMaxDynamicSharedBytes = 8;
  static constexpr int kPointerDevice = 9;
  static constexpr int kReleaseThreshold = 4, kRelaxedCapture = 2;
  static constexpr int kProgrammaticSerialization = 6;
  static constexpr int kJitErrorLog = 5, kJitErrorLogSize = 6;
  static constexpr int kUInt8 = 0, kUInt16 = 1, kUInt32 = 2, kFloat32 = 7;
  static constexpr int kNoInterleave = 0, kSwizzle128B = 3,
                       kPromoteL2To128B = 2, kFillWithZeros = 0;

  DriverCall<int *> getVersion{"cuDriverGetVersion"};
  DriverCall<unsigned> init{"cuInit"};
  DriverCall<int, const char **> getErrorName{"cuGetErrorName"};
  DriverCall<int *, int, int> deviceGetAttribute{"cuDeviceGetAttribute"};
  DriverCall<char *, int, int> deviceGetName{"cuDeviceGetName"};
  DriverCall<Context *, int> primaryContextRetain{"cuDevicePrimaryCtxRetain"};
  DriverCall<Context *> contextGetCurrent{"cuCtxGetCurrent"};
  DriverCall<Context> contextSetCurrent{"cuCtxSetCurrent"};
  DriverCall<int *> contextGetDevice{"cuCtxGetDevice"};
  DriverCall<Context, unsigned long long *> contextGetId{"cuCtxGetId"};
  DriverCall<void *, int, const void *> pointerGetAttribute{
      "cuPointerGetAttribute"};
  DriverCall<Module *, const void *, unsigned, const int *, void **> moduleLoad{
      "cuModuleLoadDataEx"};
  DriverCall<void **, size_t> memoryAllocate{"cuMemAlloc_v2"};
  DriverCall<void *> memoryFree{"cuMemFree_v2"};
  DriverCall<int *> exchangeCaptureMode{"cuThreadExchangeStreamCaptureMode"};
  DriverCall<MemoryPool *, const PoolProperties *> poolCreate{
      "cuMemPoolCreate"};
  DriverCall<MemoryPool, int, const uint64_t *> poolSetAttribute{
      "cuMemPoolSetAttribute"};
  DriverCall<void **, size_t, MemoryPool, void *> streamAllocate{
      "cuMemAllocFromPoolAsync"};
  DriverCall<void *, void *> streamFree{"cuMemFreeAsync"};
  DriverCall<void *> streamSynchronize{"cuStreamSynchronize"};
  DriverCall<void *, const void *, size_t> copyToDevice{"cuMemcpyHtoD_v2"};
  DriverCall<void *, const void *, size_t> copyToHost{"cuMemcpyDtoH_v2"};
  DriverCall<void *, unsigned char, size_t, void *> memorySet{
      "cuMemsetD8Async"};
  DriverCall<Module> moduleUnload{"cuModuleUnload"};
  DriverCall<KernelFunction *, Module, const char *> moduleGetFunction{
      "cuModuleGetFunction"};
  DriverCall<KernelFunction, int, int> functionSetAttribute{
      "cuFuncSetAttribute"};
  DriverCall<EncodedTensorMap *, int, uint32_t, void *, const uint64_t *,
             const uint64_t *, const uint32_t *, const uint32_t *, int, int,
             int, int>
      tensorMapEncode{"cuTensorMapEncodeTiled"};
  DriverCall<const LaunchConfig *, KernelFunction, const void **, void **>
      launchKernel{"cuLaunchKernelEx"};
};

/// Describes the nonzero `result` of the driver's function `name`.
Status describeFailure(const char *name, int result);

template <typename... Arguments>
Status DriverCall<Arguments...>::operator()(Arguments... arguments) const {
  int result = function(arguments...);
  return result == 0 ? Status() : describeFailure(name, result);
}

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_DRIVER_H
