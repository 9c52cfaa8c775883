//===- KernelGlobals.h ------------------------------------------*- C++ -*-===//
//
// The constants that a kernel keeps in global memory, beside its code.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_KERNELGLOBALS_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_KERNELGLOBALS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::fa3 {

/// Returns a global that is zero in any element type.
LLVM::GlobalOp getZero(KernelOp kernel);

/// Replaces each `fa3_async.copy_nan` with a bulk copy from a global.
void lowerNanCopies(KernelOp kernel);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_KERNELGLOBALS_H
