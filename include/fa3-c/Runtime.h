//===- Runtime.h --------------------------------------------------*- C -*-===//
//
// Launches compiled fa3 kernels. It needs neither LLVM nor a CUDA toolkit: the
// driver is loaded at the first launch. All functions may be called from any
// thread.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_C_RUNTIME_H
#define FA3_C_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum Fa3Status {
  Fa3Success = 0,
  /// An argument's type, rank or size does not fit the kernel.
  Fa3InvalidArgument = 1,
  /// TMA cannot address a tensor, and the workspace has no room for a copy. TMA
  /// needs a contiguous last dimension, and an address and other strides that
  /// are multiples of 16 bytes.
  Fa3Unaddressable = 2,
  /// The bytes are not a kernel that this runtime can read.
  Fa3InvalidKernel = 3,
  /// There is no CUDA driver, no GPU, or the GPU is not a Hopper.
  Fa3NoDevice = 4,
  /// A call into the CUDA driver failed.
  Fa3DriverError = 5,
  /// The text or the options could not be compiled.
  Fa3CompileError = 6,
} Fa3Status;

typedef enum Fa3Type {
  Fa3F16 = 0,
  Fa3BF16 = 1,
  Fa3F32 = 2,
  Fa3I32 = 3,
  Fa3I64 = 4,
  /// MLIR's `index`, passed as an `int64_t`.
  Fa3Index = 5,
  /// One byte, which is 0 or 1.
  Fa3I1 = 6,
  Fa3I8 = 7,
  Fa3I16 = 8,
  Fa3F64 = 9,
  /// MLIR's `f8E4M3FN`, which has no infinities.
  Fa3F8E4M3 = 10,
  Fa3F8E5M2 = 11,
} Fa3Type;

/// A tensor in device memory, or a scalar in host memory with rank 0.
typedef struct Fa3Argument {
  void *data;
  Fa3Type type;
  int32_t rank;
  const int64_t *sizes;
  /// In elements.
  const int64_t *strides;
} Fa3Argument;

/// A compiled call. It may hold several GPU kernels, and choose among them by
/// the sizes of its arguments.
typedef struct Fa3Kernel Fa3Kernel;

/// Reads a kernel that the compiler has packaged, and checks that it is whole.
/// The bytes are copied.
Fa3Status fa3KernelCreate(const void *package, size_t size, Fa3Kernel **kernel);

/// The same, unless `*kernel` is already set. Threads may share that variable.
Fa3Status fa3KernelCreateOnce(const void *package, size_t size,
                              Fa3Kernel **kernel);

/// Frees a kernel, or does nothing with null. No launch of it may be unfinished
/// or part of a CUDA graph that is still in use.
void fa3KernelDestroy(Fa3Kernel *kernel);

/// Makes later launches plan for so many multiprocessors fewer, which the
/// attention then leaves free for other work. It always takes one, and with
/// `persist=false` all.
Fa3Status fa3KernelSetMargin(Fa3Kernel *kernel, int32_t multiprocessors);

/// Gives the bytes of device memory that a launch with these arguments needs
/// for itself. They depend on the sizes, the strides, the margin and the
/// device.
Fa3Status fa3KernelGetWorkspaceSize(const Fa3Kernel *kernel,
                                    const Fa3Argument *arguments, size_t count,
                                    size_t *size);

/// Enqueues the kernel on `stream`, a `CUstream`, with its inputs and then its
/// outputs. Uses the thread's current context or, if it has none, the primary
/// context of the device that holds the outputs.
///
/// `workspace` is aligned to 16 bytes, or null if none is needed. It may hold
/// anything, but launches that can run at the same time must not share it.
Fa3Status fa3KernelLaunch(Fa3Kernel *kernel, const Fa3Argument *arguments,
                          size_t count, void *workspace, size_t workspaceSize,
                          void *stream);

/// The same, with a workspace from a stream-ordered memory pool of the
/// runtime's.
Fa3Status fa3KernelLaunchPooled(Fa3Kernel *kernel, const Fa3Argument *arguments,
                                size_t count, void *stream);

/// Explains this thread's last failure. Valid until its next one.
const char *fa3GetLastError(void);

#ifdef __cplusplus
}
#endif

#endif // FA3_C_RUNTIME_H
