//===- SliceAccesses.h ------------------------------------------*- C++ -*-===//
//
// Finds the tiles that cover the slices on which a tiled attention works.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_SLICEACCESSES_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_SLICEACCESSES_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// The static size of a tile along one loop, which covers a slice's size.
struct Extent {
  int64_t padded;
  /// How much of the sequence lies at or past the slice's start. Null if the
  /// slice always fills the tile.
  OpFoldResult left;
};

struct StepShape {
  Extent queries, keys, head, valueHead;
};

/// Rounds one dimension of a slice up to a multiple of `step`.
FailureOr<Extent> getExtent(tensor::ExtractSliceOp slice, unsigned dim,
                            int64_t step, StringRef what);

/// Returns the rows of `slice`, which run along `dim`, unless a tile that
/// exceeds them is past the tensor's edge, where loads give zeros and stores do
/// nothing.
OpFoldResult getLimit(tensor::ExtractSliceOp slice, unsigned dim, Extent rows);

/// Returns the slice that `operand` is, or keeps some spans of.
tensor::ExtractSliceOp getSlice(OpOperand &operand);

/// Returns the join whose result `slice` is taken from, if there is one.
JoinOp getJoin(tensor::ExtractSliceOp slice);

/// Returns the tensor that a join or its undoing views, or else `value`.
Value lookThroughJoin(Value value);

/// Verifies that `operand` is a plain slice of a kernel's tensor, with one
/// position of each batch loop.
LogicalResult verifySlice(OpOperand &operand, const Domain &domain);

FailureOr<StepShape> getShape(OnlineStepOp step);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_SLICEACCESSES_H
