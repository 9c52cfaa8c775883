//===- KernelPackage.h ------------------------------------------*- C++ -*-===//
//
// Hands a compiled launch to the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_KERNELPACKAGE_H
#define FA3_CONVERSION_KERNELPACKAGE_H

#include "fa3-c/Runtime.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {

/// Returns the runtime's name for the element type of a launch's operand.
Fa3Type getRuntimeType(Type type);

/// Returns the bytes that `fa3KernelCreate` reads for a launch of a binary.
FailureOr<std::string> packageKernel(LaunchOp launch);

} // namespace mlir::fa3

#endif // FA3_CONVERSION_KERNELPACKAGE_H
