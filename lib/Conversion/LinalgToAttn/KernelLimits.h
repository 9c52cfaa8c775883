//===- KernelLimits.h -------------------------------------------*- C++ -*-===//
//
// Declines an attention that the later passes would refuse. They can only fail,
// while fusion can still leave the linalg ops as they are.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_KERNELLIMITS_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_KERNELLIMITS_H

#include "AttentionMatch.h"

namespace mlir::fa3::attn {

/// Checks the sizes, the layouts and the element type of a match with loops.
LogicalResult verifyOperandLimits(AttentionMatch &match, bool takesF32);

/// Checks that a kernel can compute the final formulas of the regions.
LogicalResult verifyRegionLimits(AttentionMatch &match);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_KERNELLIMITS_H
