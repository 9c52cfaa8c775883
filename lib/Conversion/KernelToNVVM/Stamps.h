//===- Stamps.h -------------------------------------------------*- C++ -*-===//
//
// Lowers the `fa3_async.stamp` ops that `--fa3-instrument` adds for a timeline.
// Each role appends `Stamp` records to its own list in the launch's workspace,
// so no atomics are needed. `#fa3.trace` says where the lists are.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_STAMPS_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_STAMPS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {

/// Replaces each stamp of `kernel`, which must have a trace, with a read of the
/// clock and a predicated store to `workspace`.
void lowerStamps(KernelOp kernel, Value workspace);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_STAMPS_H
