//===- IntegerWidths.h ------------------------------------------*- C++ -*-===//
//
// Gives the integers of an outlined attention their widths on the GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_INTEGERWIDTHS_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_INTEGERWIDTHS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3::attn {

/// Rewrites the scalar ops of `kernel`, whose `index` still has the host's 64
/// bits, to compute the same with an `index` of 32 bits.
void chooseIntegerWidths(KernelOp kernel);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_INTEGERWIDTHS_H
