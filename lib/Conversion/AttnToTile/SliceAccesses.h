//===- SliceAccesses.h ------------------------------------------*- C++ -*-===//
//
// Relates the slices of a tiled attention to the static tiles that cover them.
//
// `--fa3-tile` leaves `tensor.extract_slice` ops whose size is a constant or,
// at a ragged edge, `min(left, constant)`. A tile has a static size, in
// multiples of what an MMA takes. These functions choose that size, and say how
// much of the tile is real, so that the rest can be masked or left out of an
// access.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_SLICEACCESSES_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_SLICEACCESSES_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/Hopper.h"

namespace mlir::fa3::attn {

/// The size of a tile along one loop.
struct Extent {
  /// The tile's static size, which is at least the slice's.
  int64_t padded;
  /// How much of the sequence lies at or past the slice's start. Null if the
  /// slice always fills the tile.
  OpFoldResult left;
};

/// The extents of one step: Q is `queries` x `head`, S is `queries` x `keys`,
/// and V is `keys` x `valueHead`.
struct StepShape {
  Extent queries, keys, head, valueHead;
};

/// Returns the extent that covers dimension `dim` of `slice`, as a multiple of
/// `step` up to `most`. If there is none, emits an error that calls the size
/// `what`.
FailureOr<Extent> getExtent(tensor::ExtractSliceOp slice, unsigned dim,
                            int64_t step, StringRef what,
                            int64_t most = hopper::kMaxTmaBox);

/// Returns the `limit` for a load or store of `slice`, whose rows run along
/// `dim` and have the extent `rows`. Returns null if no limit is needed: either
/// the slice fills its tile, or it ends at the tensor's edge, past which loads
/// give zeros and stores write nothing.
OpFoldResult getLimit(tensor::ExtractSliceOp slice, unsigned dim, Extent rows);

/// Returns the slice that defines `operand`, looking through `attn.pick` and
/// then `attn.keep_spans`, or null.
tensor::ExtractSliceOp getSlice(OpOperand &operand);

/// Returns that `attn.keep_spans`, if there is one.
KeepSpansOp getSpans(OpOperand &operand);

/// Returns the join whose result `slice` is taken from, if there is one.
JoinOp getJoin(tensor::ExtractSliceOp slice);

/// Returns the source of `value` if an `attn.join` or `attn.part` defines it,
/// and otherwise `value`.
Value lookThroughJoin(Value value);

/// Verifies that `operand` is a plain slice of a kernel's tensor, with one
/// position of each batch loop.
LogicalResult verifySlice(OpOperand &operand, const Domain &domain);

/// Verifies the slices of Q, K and V that `step` reads, and returns their
/// extents.
FailureOr<StepShape> getShape(ScoredOp step);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_SLICEACCESSES_H
