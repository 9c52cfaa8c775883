//===- run-block.c --------------------------------------------------------===//
//
// Runs the compiled block. It reads the five arguments from the standard input
// and writes the result to a file, all as raw floats.
//
//===----------------------------------------------------------------------===//

#include "gpu-runtime.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/// A memref of rank 2.
typedef struct {
  float *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
} Matrix;

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
void _mlir_ciface_block(Matrix *result, Matrix *x, Matrix *qkv, Matrix *out,
                        Matrix *up, Matrix *down);

static Matrix readMatrix(int64_t rows, int64_t columns) {
  size_t count = rows * columns;
  float *data = allocate(count * sizeof(float));
  if (fread(data, sizeof(float), count, stdin) != count) {
    fputs("the input is too short\n", stderr);
    exit(EXIT_FAILURE);
  }
  return (Matrix){data, data, 0, {rows, columns}, {columns, 1}};
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: block RESULT < ARGUMENTS\n", stderr);
    return EXIT_FAILURE;
  }
  Matrix x = readMatrix(256, 128);
  Matrix qkv = readMatrix(128, 384);
  Matrix out = readMatrix(128, 128);
  Matrix up = readMatrix(128, 512);
  Matrix down = readMatrix(512, 128);
  Matrix result;
  _mlir_ciface_block(&result, &x, &qkv, &out, &up, &down);
  mgpuStreamSynchronize(getStream());

  size_t count = result.sizes[0] * result.sizes[1];
  FILE *file = fopen(argv[1], "wb");
  if (!file ||
      fwrite(result.aligned + result.offset, sizeof(float), count, file) !=
          count ||
      fclose(file) != 0) {
    perror(argv[1]);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
