//===- KernelPackage.h ------------------------------------------*- C++ -*-===//
//
// Hands a compiled launch to the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TARGET_PROGRAM_KERNELPACKAGE_H
#define FA3_TARGET_PROGRAM_KERNELPACKAGE_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {

/// Returns the PTX or the cubin of a launch, or nothing if it is not compiled.
StringRef getImage(LaunchOp launch);

/// Returns the bytes that `fa3KernelCreate` reads for a launch of a binary.
FailureOr<std::string> packageKernel(LaunchOp launch);

} // namespace mlir::fa3

#endif // FA3_TARGET_PROGRAM_KERNELPACKAGE_H
