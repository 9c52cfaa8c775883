//===- MaskAnalysis.h -------------------------------------------*- C++ -*-===//
//
// Finds the straight edges of a mask, which bound the key loop and tell whole
// tiles from cut ones.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_MASKANALYSIS_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_MASKANALYSIS_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/LinearExpr.h"

namespace mlir::fa3::attn {

/// Key j of a step can be visible to query i only where
/// `origin + perQuery * i + perKey * j` is not negative.
struct MaskEdge {
  /// These give the extremes over a tile of `queries` by `keys`.
  LinearExpr getHighest(int64_t queries, int64_t keys) const;
  LinearExpr getLowest(int64_t queries, int64_t keys) const;

  LinearExpr origin;
  int64_t perQuery, perKey;
};

struct MaskAnalysis {
  /// The edges are those at the first position of each batch loop. They are in
  /// values from outside it, or in what `mapping` takes those to.
  explicit MaskAnalysis(OnlineStepOp step, const IRMapping *mapping = nullptr);

  SmallVector<MaskEdge> edges;
  /// Whether all that is inside the edges is visible.
  bool isExact;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_MASKANALYSIS_H
