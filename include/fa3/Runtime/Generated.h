//===- Generated.h ----------------------------------------------*- C++ -*-===//
//
// The part of the runtime that only generated code calls. Object files that
// users keep depend on these functions, so none may change.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_GENERATED_H
#define FA3_RUNTIME_GENERATED_H

#include "fa3-c/Runtime.h"

extern "C" {

/// Returns `Fa3InvalidArgument`, with `message` as the reason.
Fa3Status fa3GeneratedFail(const char *message);

/// Prints the last failure's reason to the standard error stream.
Fa3Status fa3GeneratedPrintError();

/// Checks the argument called `name`. `INT64_MIN` stands for any size.
Fa3Status fa3GeneratedCheck(const char *name, const Fa3Argument *argument,
                            Fa3Type type, int32_t rank, const int64_t *sizes);

/// Gives `view`, which has its sizes, the address and the strides at which it
/// has the elements of `source` in the same order.
Fa3Status fa3GeneratedReshape(const char *name, const Fa3Argument *source,
                              Fa3Argument *view);

/// The same for a slice, of the rank of `source`.
Fa3Status fa3GeneratedSlice(const char *name, const Fa3Argument *source,
                            const int64_t *offsets, const int64_t *steps,
                            Fa3Argument *view);

/// Launches the kernel in `package`, which is kept in `*cache`, and takes any
/// workspace from the stream's memory pool, and likewise room to copy what TMA
/// cannot address. Waits for it if `waits` is not 0.
Fa3Status fa3GeneratedLaunch(Fa3Kernel **cache, const void *package,
                             size_t size, const Fa3Argument *arguments,
                             size_t count, void *stream, int32_t waits);
}

#endif // FA3_RUNTIME_GENERATED_H
