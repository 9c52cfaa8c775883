//===- main.c -------------------------------------------------------------===//
//
// Launches ../causal.mlir, compiled ahead of time, on a stream and buffers of
// its own. With equal scores, each row must be the mean of the values so far.
//
//===----------------------------------------------------------------------===//

#include "attention.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { Tokens = 200, Heads = 16, HeadSize = 128, Width = Heads * HeadSize };

// With a CUDA toolkit, include cuda.h and call the driver directly.
static void *driver;
#define CUDA(name, types, ...)                                                 \
  require(((int(*) types)dlsym(driver, #name))(__VA_ARGS__) == 0, #name)

static void require(bool holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
  }
}

static void *upload(const void *data, size_t size) {
  void *memory = NULL;
  CUDA(cuMemAlloc_v2, (void **, size_t), &memory, size);
  CUDA(cuMemcpyHtoD_v2, (void *, const void *, size_t), memory, data, size);
  return memory;
}

typedef union {
  float value;
  uint32_t bits;
} Float;

static uint16_t toBf16(float x) { return (Float){.value = x}.bits >> 16; }
static float fromBf16(uint32_t x) { return (Float){.bits = x << 16}.value; }

int main(void) {
  void *context = NULL, *stream = NULL;
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  require(driver != NULL, "loading the CUDA driver");
  CUDA(cuInit, (unsigned), 0);
  CUDA(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
  CUDA(cuCtxSetCurrent, (void *), context);
  CUDA(cuStreamCreate, (void **, unsigned), &stream, 0);

  static uint16_t host[Tokens][Width];
  const int64_t sizes[] = {1, Tokens, Heads, HeadSize};
  const int64_t strides[] = {Tokens * Width, Width, HeadSize, 1};
  const int64_t lseSizes[] = {1, Heads, Tokens};
  const int64_t lseStrides[] = {Heads * Tokens, Tokens, 1};
  Fa3Argument q = {upload(host, sizeof host), Fa3BF16, 4, sizes, strides};
  Fa3Argument lse = {upload(host, sizeof host), Fa3F32, 3, lseSizes,
                     lseStrides};
  Fa3Argument output = q, v = q;
  output.data = upload(host, sizeof host);
  for (int token = 0; token < Tokens; ++token)
    for (int i = 0; i < Width; ++i)
      host[token][i] = toBf16((float)token);
  v.data = upload(host, sizeof host);

  Fa3Status status = attention(q, q, v, output, lse, stream);
  require(status == Fa3Success, fa3GetLastError());
  CUDA(cuStreamSynchronize, (void *), stream);

  CUDA(cuMemcpyDtoH_v2, (void *, void *, size_t), host, output.data,
       sizeof host);
  for (int token = 0; token < Tokens; ++token)
    for (int i = 0; i < Width; ++i)
      require(fabsf(fromBf16(host[token][i]) - (float)token / 2) <= 0.5F,
              "each row is the mean of the values so far");
  puts("The output is right.");
  return EXIT_SUCCESS;
}
