//===- gpu-runtime.h ----------------------------------------------*- C -*-===//
//
// What a program needs of the runtime, beside what its compiled code calls.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_EXAMPLES_HOST_COMPILER_GPU_RUNTIME_H
#define FA3_EXAMPLES_HOST_COMPILER_GPU_RUNTIME_H

#include <stddef.h>

/// Returns memory that both the host and the GPU can reach. It is never freed.
void *allocate(size_t size);

void *getStream(void);
void mgpuStreamSynchronize(void *stream);

#endif // FA3_EXAMPLES_HOST_COMPILER_GPU_RUNTIME_H
