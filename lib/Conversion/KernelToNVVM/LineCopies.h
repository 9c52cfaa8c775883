//===- LineCopies.h ---------------------------------------------*- C++ -*-===//
//
// Lowers `fa3_async.copy_lines` to `cp.async`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_LINECOPIES_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_LINECOPIES_H

#include "GlobalMemory.h"

namespace mlir::fa3 {

/// Replaces `copy`, but leaves gathers from its table. `nans` has a line of
/// NaN.
void lowerLineCopy(async::CopyLinesOp copy, const GlobalMemory &source,
                   LLVM::GlobalOp nans);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_LINECOPIES_H
