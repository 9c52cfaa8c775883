//===- KeyLoop.h ------------------------------------------------*- C++ -*-===//
//
// What tiling an online step has in common with tiling a gradient: the grid of
// work items, and the loop over the key tiles that one of them can see.
//
// 1. WorkItems.h finds a work item's sequence, and KeySchedule.h the key tiles
//    that it visits. The tiled step has no offsets, lengths or blocks left.
// 2. There is one key loop. Whether a tile needs the mask is a condition in the
//    mask, on which `--fa3-split-loops` can split the loop after pipelining.
// 3. The ops are tiled at positions within their sequence, which is what their
//    regions see. Only the slices are then moved to where the sequence lies.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_KEYLOOP_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_KEYLOOP_H

#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Attn/Analysis/WorkItems.h"
#include "fa3/Support/LinearExpr.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fa3::attn {

/// A tile of an op's iteration space, as an offset and a size for each loop. It
/// starts as the whole space, and is narrowed one loop at a time.
struct Window {
  Window(IndexBuilder &b, const Domain &domain);

  /// Narrows `loop` to its tile `number`, where tiles are `size` long. The
  /// tile's size stays static if no tile can be ragged.
  void narrow(IndexBuilder &b, unsigned loop, Value number, int64_t size);
  /// Narrows the query loop to the `rows` queries of `item`, and the key loop
  /// to its sequence.
  void narrowToQueries(IndexBuilder &b, const Loops &loops,
                       const WorkItem &item, int64_t rows);

  Value getSize(IndexBuilder &b, unsigned loop) const;

  SmallVector<OpFoldResult> offsets, sizes;
};

/// Tiles `op`, and replaces the slices of the operands from number `first` on
/// with `replacements`. The state exists only per work item, so it is passed
/// directly and not as a slice of a whole tensor.
Operation *tileWith(IndexBuilder &b, Operation *op, const Window &window,
                    unsigned first, ValueRange replacements);

/// Adds `start` to the offset along `dim` of the slice behind `operand`.
void moveToSequence(OpOperand &operand, unsigned dim, Value start);

/// Returns the regions' reads along a loop whose length is known only on the
/// device. A work item must check that those tensors are long enough, while the
/// launch checks all others.
SmallVector<PlainRead> getUncheckedReads(ScoredOp step, Operation *regions);

/// Clones `step` for one work item. In the regions, the item's batch positions
/// and lengths replace `attn.index` and `attn.length`. Whatever depends only on
/// those is hoisted, and so becomes an invariant that the mask can be solved
/// with.
ScoredOp specialize(IndexBuilder &b, ScoredOp step, const WorkItem &item);

/// Makes a tiled step read `operand` as zero outside the `seen` ranges of
/// `loop`, where it may hold a NaN that a weight of 0 would not cancel. The
/// tile starts at `first`. If `isListedWhole` holds, a list of blocks overrules
/// the mask, and all of the tile is read.
void skipUnseen(IndexBuilder &b, OpOperand &operand, unsigned loop,
                ArrayRef<IndexRange> seen, Value first,
                Value isListedWhole = {});

/// The tiles that a key loop must visit, and an i1 for whether they ascend.
struct Walk {
  IndexRange tiles;
  Value isForward;
};

/// Builds one range that has all keys that the queries of `window` may see.
IndexRange findKeyRange(IndexBuilder &b, ScoredOp step, const WorkItem &item,
                        const Window &window, TileShape shape);

/// Builds the loop over the key tiles that the queries of `window` can see, or
/// over a given `walk`. `getState` builds what the loop carries for
/// the last outputs of `step`, given an i1 for whether the item is valid.
scf::ForOp
buildKeyLoop(IndexBuilder &b, ScoredOp step, const WorkItem &item,
             Window window, TileShape shape, StringRef keyOrder,
             function_ref<SmallVector<Value>(Value isValid)> getState,
             std::optional<Walk> walk = std::nullopt);

/// Narrows `window` to tile `number`, of `rows` rows, of the one query of
/// `item`.
void narrowToQuery(IndexBuilder &b, ScoredOp step, Window &window,
                   const WorkItem &item, Value number, int64_t rows);

/// Builds the loop over the keys that the query of `item` picks, which carries
/// `state`.
scf::ForOp buildPickLoop(IndexBuilder &b, ScoredOp step, const WorkItem &item,
                         const Window &window, int64_t tileKeys,
                         ValueRange state);

/// Makes the mask of `tiled` hide, beside its own keys, those for which `build`
/// gives false.
void restrictMask(ScoredOp tiled, function_ref<Value(IndexBuilder &)> build);

/// Returns a buffer for the output `init`, whose contents after `op` take the
/// place of the tied result.
Value updateInPlace(ScoredOp op, OpOperand &init);

/// Makes a tiled op start its output `init` from zeros, and not from a slice.
/// Returns the tied result and the slice's offsets, and moves `b` past the op.
std::pair<Value, SmallVector<Value>> detachPart(IndexBuilder &b,
                                                OpOperand &init);

/// Replaces `op` with one that lacks its first result, whose operand is gone.
Operation *dropFirstResult(Operation *op);

/// Makes `grid` put `result` in the place that `init` is a slice of, in its
/// result `number`.
void insertResult(scf::ForallOp grid, unsigned number, Value init,
                  Value result);

/// Replaces a survey with a grid of work items.
void tileSurvey(SurveyOp whole, TileShape shape);

/// Replaces `gradient` with a grid of work items.
LogicalResult tileGradient(GradientOp gradient, TileShape shape,
                           StringRef keyOrder);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_KEYLOOP_H
