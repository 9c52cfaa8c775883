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
//    an item waits for the one before it in the grid if that visits the tile
//    too, and else is the first. Those of a batch position form a chain.
// 2. Passing a turn takes about a step. So items start at the edge of the mask
//    and walk away from it, and the one that starts furthest along goes first.
//    Each is then behind the one before it from the start. But that puts long
//    items last, which at the end of a launch would leave multiprocessors idle.
//    So the last chains, which fill the device once, do both the other way
//    round. Under a causal mask:
//
//      item  tiles             item  tiles
//        2   4 5                 0   5 4 3 2 1 0
//        1   2 3 4 5             1   5 4 3 2
//        0   0 1 2 3 4 5         2   5 4
//
// 3. The part is a sum along the work item's rows. Rows past the tensor's edge
//    are masked, and rows that the mask hides from the whole sequence are not
//    read.
// 4. Where sequences have their own lengths, each has a chain of its own. The
//    items past its end visit nothing, and nor do those of an invalid one.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_QUERYSUM_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_QUERYSUM_H

#include "KeyLoop.h"

namespace mlir::fa3::attn {

/// Builds the row of a shared sum at which a packed `sequence` starts, from its
/// `offset`. The sum's tiles have `tileRows`.
Value alignSequence(IndexBuilder &b, Value sequence, Value offset,
                    int64_t tileRows);

/// Builds the part of `op`, which `collects` a sum, for the rows of `window`,
/// and returns `start` plus that.
Value collectTile(IndexBuilder &b, GradientOp op, const WorkItem &item,
                  Window window, TileShape shape, Value start);

class QuerySum {
public:
  /// Makes the buffers, and gives the users of the op's sum and turns theirs.
  /// Replaces `gradient` with an op that has no turns.
  explicit QuerySum(GradientOp gradient);

  GradientOp getOp() const { return op; }
  bool isOrdered() const { return counts != nullptr; }

  /// `item` is at `position` in a grid of `sizes`, and its number is its
  /// place in a chain. Returns the number of the tile of `rows` that it takes.
  Value locate(IndexBuilder &b, const WorkItem &item, ValueRange position,
               ValueRange sizes, int64_t rows, StringRef keyOrder);
  /// Like `buildKeyLoop`, from `state`. With turns, it follows `locate`.
  scf::ForOp buildLoop(IndexBuilder &b, const WorkItem &item,
                       const Window &window, TileShape shape,
                       StringRef keyOrder, ValueRange state);

private:
  GradientOp op;
  Value sums, counts;
  /// The work item's place in its chain, the number of the one before it, and
  /// an i1 for whether the chain walks up.
  Value rank, previous, isForward;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_QUERYSUM_H
