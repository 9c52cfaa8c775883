//===- ExpandMath.h ---------------------------------------------*- C++ -*-===//
//
// Expands the `math` ops that would otherwise need libdevice.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_EXPANDMATH_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_EXPANDMATH_H

#include "mlir/IR/Operation.h"

namespace mlir::fa3 {

/// Leaves under `root` only `math` ops that are one PTX instruction. Fails, at
/// the op, if there is no expansion for one.
LogicalResult expandMath(Operation *root);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_EXPANDMATH_H
