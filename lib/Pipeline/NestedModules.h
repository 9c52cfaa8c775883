//===- NestedModules.h ------------------------------------------*- C++ -*-===//
//
// A pass manager reaches only a fixed depth, and a launch can name only kernels
// of its own module. So each nested module needs the pipeline run on it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_PIPELINE_NESTEDMODULES_H
#define FA3_LIB_PIPELINE_NESTEDMODULES_H

#include "mlir/Pass/PassManager.h"

namespace mlir::fa3 {

/// Runs `pipeline` on each `builtin.module` below the root, the innermost
/// first.
std::unique_ptr<Pass> createNestedModulesPass(const OpPassManager &pipeline);

void registerNestedModulesPass();

} // namespace mlir::fa3

#endif // FA3_LIB_PIPELINE_NESTEDMODULES_H
