//===- gpu-runtime.c ------------------------------------------------------===//
//
// The calls that upstream's GPU lowering leaves to a runtime, on the CUDA
// driver. All work goes on one stream, and all memory is managed.
//
//===----------------------------------------------------------------------===//

#include "gpu-runtime.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *stream;

static void *find(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = driver ? dlsym(driver, name) : NULL;
  if (!function) {
    fprintf(stderr, "%s\n", dlerror());
    exit(EXIT_FAILURE);
  }
  return function;
}

static void check(const char *name, int result) {
  if (result != 0) {
    fprintf(stderr, "%s failed with code %d\n", name, result);
    exit(EXIT_FAILURE);
  }
}

#define CALL(name, types, ...)                                                 \
  check(#name, ((int(*) types)find(#name))(__VA_ARGS__))

void *getStream(void) {
  if (!stream) {
    void *context = NULL;
    CALL(cuInit, (unsigned), 0);
    CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    CALL(cuCtxSetCurrent, (void *), context);
    CALL(cuStreamCreate, (void **, unsigned), &stream, 0);
  }
  return stream;
}

void *allocate(size_t size) {
  const unsigned attachGlobal = 1;
  void *memory = NULL;
  getStream();
  CALL(cuMemAllocManaged, (void **, size_t, unsigned), &memory, size,
       attachGlobal);
  return memory;
}

void mgpuStreamSynchronize(void *which) {
  CALL(cuStreamSynchronize, (void *), which);
}

void *mgpuStreamCreate(void) { return getStream(); }
void mgpuStreamDestroy(void *which) {}

void *mgpuModuleLoadJIT(void *ptx, int optLevel) {
  void *module = NULL;
  getStream();
  CALL(cuModuleLoadDataEx, (void **, void *, unsigned, void *, void *), &module,
       ptx, 0, NULL, NULL);
  return module;
}

// This runs when the process ends, perhaps after the driver has.
void mgpuModuleUnload(void *module) {}

void *mgpuModuleGetFunction(void *module, const char *name) {
  void *function = NULL;
  CALL(cuModuleGetFunction, (void **, void *, const char *), &function, module,
       name);
  return function;
}

void mgpuLaunchKernel(void *function, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t sharedBytes, void *which,
                      void **parameters, void **extra, size_t count) {
  CALL(cuLaunchKernel,
       (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
        unsigned, void *, void **, void **),
       function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes,
       which, parameters, extra);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
void *_mlir_memref_to_llvm_alloc(size_t size) { return allocate(size); }
