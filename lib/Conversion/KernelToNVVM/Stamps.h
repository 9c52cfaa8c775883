//===- Stamps.h -------------------------------------------------*- C++ -*-===//
//
// Lowers the stamps of a traced kernel.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_STAMPS_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_STAMPS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {

/// Makes each stamp of `kernel` a reading of the clock, and a store of a
/// `Stamp` to `workspace`.
void lowerStamps(KernelOp kernel, Value workspace);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_STAMPS_H
