//===- Launch.h -------------------------------------------------*- C++ -*-===//
//
// Follows a kernel's recipe for one set of operands.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_RUNTIME_LAUNCH_H
#define FA3_LIB_RUNTIME_LAUNCH_H

#include "fa3/Runtime/Driver.h"
#include "fa3/Runtime/Recipe.h"

namespace mlir::fa3::runtime {

/// A kernel and the operands of one launch, whose sizes have been checked.
struct Launch {
  /// Works out the size of the grid.
  Status countBlocks(int64_t residentBlocks, int64_t &blocks) const;

  bool usesWorkspace(int64_t blocks, int64_t residentBlocks) const {
    return kernel.workspaceBytes >
           (blocks < residentBlocks ? kCounterBytes : 0);
  }

  /// Encodes the parameters, and enqueues `function`. TMA must be able to
  /// address the operands that have tensor maps.
  Status enqueue(const Driver &driver, KernelFunction function,
                 int64_t residentBlocks, void *workspace, void *stream) const;

  const Kernel &kernel;
  const Fa3Argument *operands;
  size_t count;
};

} // namespace mlir::fa3::runtime

#endif // FA3_LIB_RUNTIME_LAUNCH_H
