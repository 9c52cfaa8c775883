//===- views.c ------------------------------------------------------------===//
//
// Calls the function of ../views.mlir with made-up addresses, which the fake
// driver prints.
//
//===----------------------------------------------------------------------===//

#include "views.h"

#include <stdio.h>

static void call(const char *what, int64_t width, int64_t rowStride,
                 int64_t start, int64_t divisor) {
  const int64_t sizes[] = {1, 100, width}, strides[] = {0, rowStride, 1};
  const int64_t resultSizes[] = {100, 128}, resultStrides[] = {256, 1};
  const int64_t one = 1;
  Fa3Argument qkv = {(void *)0x10000, Fa3F16, 3, sizes, strides};
  Fa3Argument width1 = {(void *)0x30000, Fa3I32, 1, &one, &one};
  Fa3Argument result = {(void *)0x20000, Fa3F16, 2, resultSizes, resultStrides};
  Fa3Status status = views(qkv, width1, start, divisor, result, (void *)0x50);
  printf("%s: %d %s\n", what, status, status ? fa3GetLastError() : "");
}

int main(void) {
  call("valid", 384, 400, 128, 1);
  call("narrow", 200, 400, 128, 1);
  call("stride", 384, 388, 128, 1);
  call("asserted", 384, 400, -8, 1);
  call("divided", 384, 400, 128, 0);
  return 0;
}
