//===- KernelGlobals.h ------------------------------------------*- C++ -*-===//
//
// The constants that a kernel keeps in global memory. They let a read that has
// no valid source stay an ordinary load or copy, from a different address: a
// gather outside its tensor reads a zero, and a missing page is copied from
// NaNs.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_KERNELGLOBALS_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_KERNELGLOBALS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::fa3 {

/// Returns a global that reads as zero in any element type of up to 64 bits.
LLVM::GlobalOp getZero(KernelOp kernel);

/// Returns a global of `kMaxCopiedLineBytes` that read as NaN in any float
/// type.
LLVM::GlobalOp getNans(KernelOp kernel);

/// Replaces each `fa3_async.copy_nan` with a bulk copy from a global of NaNs.
/// Like the TMA load that it stands in for, the copy counts its bytes on the
/// slot's barrier.
void lowerNanCopies(KernelOp kernel);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_KERNELGLOBALS_H
