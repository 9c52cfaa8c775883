//===- Compiler.h -------------------------------------------------*- C -*-===//
//
// Compiles MLIR text, and launches the result. Functions may be called from any
// thread. None ends the process: a failure is a status, which `fa3GetLastError`
// explains.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_C_COMPILER_H
#define FA3_C_COMPILER_H

#include "fa3-c/Runtime.h"
#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A compiled function.
typedef struct Fa3Program Fa3Program;

/// Compiles the function `entry` of `text`, or if that is empty the only public
/// one, with the `options` of `--fa3-pipeline`. Beside attention it may only
/// make views, copy, fill and compute scalars. This needs no GPU. After
/// `Fa3CompileError` the last error holds the diagnostics.
Fa3Status fa3ProgramCreate(MlirStringRef text, MlirStringRef entry,
                           MlirStringRef options, Fa3Program **program);

/// Frees a program, or does nothing with null. No launch of it may be
/// unfinished or part of a CUDA graph that is still in use.
void fa3ProgramDestroy(Fa3Program *program);

/// Enqueues the function on `stream`, a `CUstream`, with its arguments and then
/// the tensors that take its results.
Fa3Status fa3ProgramLaunch(Fa3Program *program, const Fa3Argument *arguments,
                           size_t count, void *stream);

/// Returns the whole function as a kernel that the program owns, to set a
/// margin or to launch with a workspace of the caller's.
Fa3Kernel *fa3ProgramGetKernel(Fa3Program *program);

/// The strings that the following return live as long as the program.

/// Returns the compiler's warnings, or its remarks.
MlirStringRef fa3ProgramGetWarnings(const Fa3Program *program);
MlirStringRef fa3ProgramGetRemarks(const Fa3Program *program);

/// Returns how many launch ops the pipeline has made: one for each attention.
intptr_t fa3ProgramGetNumLaunches(const Fa3Program *program);

/// Returns what `fa3KernelCreate` reads for a launch, to keep or to launch with
/// a workspace of the caller's. Past the last launch it is empty.
MlirStringRef fa3ProgramGetPackage(const Fa3Program *program, intptr_t launch);

/// Returns the PTX or the cubin of that package's kernel for all sizes.
MlirStringRef fa3ProgramGetImage(const Fa3Program *program, intptr_t launch);

#ifdef __cplusplus
}
#endif

#endif // FA3_C_COMPILER_H
