//===- Registration.h ---------------------------------------------*- C -*-===//
//
// Makes fa3's dialects and passes known to MLIR's own C API.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_C_REGISTRATION_H
#define FA3_C_REGISTRATION_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Adds fa3's dialects, and those that its inputs and outputs are written in.
void fa3RegisterDialects(MlirDialectRegistry registry);

/// Makes the passes and the pipelines known to `mlirParsePassPipeline`.
void fa3RegisterPasses(void);

#ifdef __cplusplus
}
#endif

#endif // FA3_C_REGISTRATION_H
