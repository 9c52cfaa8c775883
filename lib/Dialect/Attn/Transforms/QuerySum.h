//===- QuerySum.h -----------------------------------------------*- C++ -*-===//
//
// Tiles the `query_sum` of an `attn.gradient`, to which all work items of a
// batch position add. No value can stand for that, so the sum becomes a buffer:
//
//   %sums = bufferization.to_buffer %query_sum
//   scf.forall (batch..., %j) {
//     scf.for %i ... {
//       %part, ... = attn.gradient ... query_sum(%zeros)
//       attn.accumulate %part, %sums[batch..., %i] turn(... from %j to %j + 1)
//     }
//   }
//   bufferization.to_tensor %sums
//
// 1. `findUnbrokenTiles` makes the work items that visit a tile consecutive. So
//    item j waits for item j - 1 if that visits the tile too, and else is the
//    first.
// 2. They walk the tiles from the last one down. Under a causal mask all then
//    start at the same tile, and each stays a step behind the one before it.
// 3. The part is a sum along the work item's rows. Rows past the tensor's edge
//    are masked, and rows that the mask hides from the whole sequence are not
//    read.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_QUERYSUM_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_QUERYSUM_H

#include "KeyLoop.h"

namespace mlir::fa3::attn {

class QuerySum {
public:
  /// Makes the buffers, and gives the users of the op's sum and turns theirs.
  /// Replaces `gradient` with an op that has no turns.
  explicit QuerySum(GradientOp gradient);

  GradientOp getOp() const { return op; }
  bool isOrdered() const { return counts != nullptr; }

  /// Like `buildKeyLoop`, from `state`.
  scf::ForOp buildLoop(IndexBuilder &b, const WorkItem &item,
                       const Window &window, TileShape shape,
                       StringRef keyOrder, ValueRange state) const;

private:
  GradientOp op;
  Value sums, counts;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_QUERYSUM_H
