//===- TileShape.h ----------------------------------------------*- C++ -*-===//
//
// Chooses how many queries and keys a tile has.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_TILESHAPE_H
#define FA3_DIALECT_ATTN_ANALYSIS_TILESHAPE_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

struct TileShape {
  int64_t queries, keys;
};

/// Fills in the sizes of `given` that are 0, with the largest that fit the
/// registers and the shared memory.
FailureOr<TileShape> chooseTileShape(OnlineStepOp step, NormalizeOp normalize,
                                     TileShape given);
FailureOr<TileShape> chooseTileShape(GradientOp gradient, TileShape given);

/// Returns the tile for a gradient with a `query_sum`, if its head sizes have
/// one. The consumers split that sum's tile like all others, so it must have as
/// many keys or as many columns as they have rows.
std::optional<TileShape> getShapeForQuerySum(const Domain &domain);

/// Whether one kernel has the registers for dK and dV together.
bool fitsBothSums(const Domain &domain);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_TILESHAPE_H
