//===- FakeDriver.c -------------------------------------------------------===//
//
// A CUDA driver that runs nothing and prints what it is asked. FAKE_FAIL names
// a call that fails, FAKE_OLD makes it one for CUDA 11.8, FAKE_MAJOR is the
// compute capability, FAKE_NO_CONTEXT leaves the thread without a context,
// FAKE_ADDRESSES prints those of the tensor maps, and FAKE_EARLY marks the
// launches that may start early.
//
//===----------------------------------------------------------------------===//

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int finish(const char *call) {
  const char *failing = getenv("FAKE_FAIL");
  fflush(stdout);
  return failing && strcmp(failing, call) == 0 ? 999 : 0;
}

#define DEFINE_CALL(name, parameters, effect)                                  \
  int name parameters {                                                        \
    effect;                                                                    \
    return finish(#name);                                                      \
  }

static int handle;

DEFINE_CALL(cuInit, (unsigned flags), )
DEFINE_CALL(cuDriverGetVersion, (int *version),
            *version = getenv("FAKE_OLD") ? 11080 : 12000)
DEFINE_CALL(cuGetErrorName, (int error, const char **name),
            *name = "FAKE_ERROR")
DEFINE_CALL(cuDeviceGetName, (char *name, int size, int device),
            snprintf(name, size, "a fake GPU"))
DEFINE_CALL(cuDevicePrimaryCtxRetain, (void **context, int device),
            *context = &handle)
DEFINE_CALL(cuCtxGetCurrent, (void **context),
            *context = getenv("FAKE_NO_CONTEXT") ? NULL : &handle)
DEFINE_CALL(cuCtxSetCurrent, (void *context), )
DEFINE_CALL(cuCtxGetDevice, (int *device), *device = 0)
DEFINE_CALL(cuCtxGetId, (void *context, unsigned long long *id), *id = 1)
DEFINE_CALL(cuPointerGetAttribute, (int *device, int attribute, void *pointer),
            *device = 0)
DEFINE_CALL(cuModuleLoadDataEx, (void **module, const char *image),
            *module = &handle;
            puts("load"))
DEFINE_CALL(cuModuleUnload, (void *module), )
DEFINE_CALL(cuModuleGetFunction, (void **function), *function = &handle)
DEFINE_CALL(cuFuncSetAttribute, (void *function), )
DEFINE_CALL(cuMemAlloc_v2, (void **address, size_t size),
            *address = calloc(size, 1))
DEFINE_CALL(cuMemFree_v2, (void *address), free(address))
DEFINE_CALL(cuThreadExchangeStreamCaptureMode, (int *mode), )
DEFINE_CALL(cuMemPoolCreate, (void **pool), *pool = &handle)
DEFINE_CALL(cuMemPoolSetAttribute, (void *pool), )
DEFINE_CALL(cuMemAllocFromPoolAsync,
            (void **address, size_t size, void *pool, void *stream),
            *address = calloc(size, 1);
            printf("allocate %zu bytes on stream %p\n", size, stream))
DEFINE_CALL(cuMemFreeAsync, (void *address, void *stream), free(address);
            printf("free on stream %p\n", stream))
DEFINE_CALL(cuMemAllocManaged, (void **address, size_t size),
            *address = aligned_alloc(256, (size + 255) / 256 * 256))
DEFINE_CALL(cuStreamCreate, (void **stream), *stream = &handle)
DEFINE_CALL(cuStreamSynchronize, (void *stream),
            printf("wait for stream %p\n", stream))
DEFINE_CALL(cuMemsetD8Async, (void *to, char value, size_t size, void *stream),
            printf("set %zu bytes at %p to %d on stream %p\n", size, to, value,
                   stream))
DEFINE_CALL(cuMemcpyHtoD_v2, (void *to, void *from, size_t size),
            memcpy(to, from, size))
DEFINE_CALL(cuMemcpyDtoH_v2, (void *to, void *from, size_t size),
            memcpy(to, from, size))

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  const char *major = getenv("FAKE_MAJOR");
  const int multiprocessorCount = 16, capabilityMajor = 75;
  *value = attribute == multiprocessorCount ? 132 : 0;
  if (attribute == capabilityMajor)
    *value = major ? *major - '0' : 9;
  return finish("cuDeviceGetAttribute");
}

int cuTensorMapEncodeTiled(void *map, int type, uint32_t rank, void *address,
                           const uint64_t *sizes, const uint64_t *strides,
                           const uint32_t *box) {
  if (getenv("FAKE_ADDRESSES"))
    printf("at %p ", address);
  printf("map");
  for (uint32_t i = 0; i < rank; ++i)
    printf(" %u/%lu@%lu", box[i], sizes[i], i ? strides[i - 1] : 2);
  puts("");
  return finish("cuTensorMapEncodeTiled");
}

typedef struct {
  unsigned grid[3], block[3], sharedBytes;
  void *stream;
  const int *attributes;
  unsigned numAttributes;
} Config;

static void printLaunch(Config c) {
  const int programmaticSerialization = 6;
  if (getenv("FAKE_EARLY") && c.numAttributes == 1 &&
      c.attributes[0] == programmaticSerialization && c.attributes[2] == 1)
    printf("early ");
  printf("launch %u blocks of %u on stream %p\n",
         c.grid[0] * c.grid[1] * c.grid[2],
         c.block[0] * c.block[1] * c.block[2], c.stream);
}

DEFINE_CALL(cuLaunchKernelEx, (const Config *config), printLaunch(*config))

int cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream) {
  printLaunch((Config){.grid = {gridX, gridY, gridZ},
                       .block = {blockX, blockY, blockZ},
                       .stream = stream});
  return finish("cuLaunchKernel");
}
