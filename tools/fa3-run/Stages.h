//===- Stages.h -------------------------------------------------*- C++ -*-===//
//
// Keeps a module as it stands after each pass, and compares the results of two
// such stages.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_FA3_RUN_STAGES_H
#define FA3_TOOLS_FA3_RUN_STAGES_H

#include "fa3/Interpreter/Array.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fa3 {

struct Stage {
  std::string pass;
  OwningOpRef<ModuleOp> module;
  /// If the pass ran on one kernel, the name of its `gpu.module`.
  StringAttr kernel;
};

/// Makes `manager`, which must run single-threaded, add to `stages` a copy of
/// `module` after each pass, for as long as the interpreter can run it.
void recordStages(PassManager &manager, ModuleOp module,
                  std::vector<Stage> &stages);

/// Returns a few roundings of the narrowest float type in `module`.
double getDefaultTolerance(ModuleOp module);

/// Returns the largest difference between two sets of results, each relative to
/// the largest finite element of its `expected`. Fusion may turn NaN into a
/// number, so a NaN there matches anything.
double measureDifference(ArrayRef<Array> expected, ArrayRef<Array> actual);

} // namespace mlir::fa3

#endif // FA3_TOOLS_FA3_RUN_STAGES_H
