//===- DeviceRegions.h ------------------------------------------*- C++ -*-===//
//
// Prepares an attention's regions, which are still in the host's code, to run
// on the GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_DEVICEREGIONS_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_DEVICEREGIONS_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

bool isScalarArithmetic(Operation *op);

/// Leaves in the regions only scalar `arith` and `math` and reads of tensors,
/// with the same meaning on a device whose `index` has 32 bits.
LogicalResult prepareRegions(AttentionOp attention);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_DEVICEREGIONS_H
