//===- ByteFloats.h ---------------------------------------------*- C++ -*-===//
//
// LLVM has no 8-bit floats, so their conversions take the chip's instructions.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_BYTEFLOATS_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_BYTEFLOATS_H

#include "mlir/IR/Operation.h"

namespace mlir::fa3 {

/// Replaces each `arith.extf` from an 8-bit float, and each `arith.truncf` to
/// one. Fails for a rounding mode, or from f64.
LogicalResult expandByteFloats(Operation *root);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_BYTEFLOATS_H
