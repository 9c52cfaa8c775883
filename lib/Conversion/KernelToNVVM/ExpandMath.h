//===- ExpandMath.h ---------------------------------------------*- C++ -*-===//
//
// Expands the `math` ops that PTX has no instruction for. Upstream lowers them
// to calls of libdevice, which would make compiling a kernel depend on a CUDA
// toolkit. docs/numerics.md gives the accuracy that each expansion must keep.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_EXPANDMATH_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_EXPANDMATH_H

#include "mlir/IR/Operation.h"

namespace mlir::fa3 {

/// Expands `arith.remf` and the `math` ops under `root`, but for those that
/// LLVM lowers without a library. Reports an op that has no expansion, and
/// fails.
LogicalResult expandMath(Operation *root);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_EXPANDMATH_H
