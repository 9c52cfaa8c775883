//===- DeviceRegions.h ------------------------------------------*- C++ -*-===//
//
// Prepares an attention's regions, which are still in the host's code, to run
// on the GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_DEVICEREGIONS_H
#define FA3_DIALECT_ATTN_ANALYSIS_DEVICEREGIONS_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// A thread repeats an op for each of its scores, in each copy of the key loop.
/// With more ops, or more costly functions, a kernel takes minutes to compile.
constexpr int64_t kMaxOps = 10000, kMaxFunctions = 128;

bool isCostlyFunction(Operation *op);

bool isScalarArithmetic(Operation *op);

/// Whether `type` is a float of fewer than 16 bits.
bool isNarrowFloat(Type type);

/// Says why a kernel cannot compute the scalar `op` as it is written, or
/// returns an empty string.
StringRef explainUnsupported(Operation *op);

/// Leaves in the regions only the scalar `arith` and `math` that a kernel can
/// compute, and reads of tensors.
LogicalResult prepareRegions(ScoredOp attention);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_DEVICEREGIONS_H
