//===- RingBudget.h ---------------------------------------------*- C++ -*-===//
//
// Shares out a block's shared memory among its rings.
//
// Every ring starts at its minimum: one slot, of one panel for a store, unless
// the `depths` option fixes the number of slots. It is an error if those do not
// fit, beside the hand-over of consumers that will be divided. The remaining
// memory is handed out greedily, in the order of `Growth`.
// Where it would not reach a second slot for all that the loops load, stores
// with equal slots share one. Only those second slots may take the room of a
// hand-over.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_TILE_TRANSFORMS_RINGBUDGET_H
#define FA3_LIB_DIALECT_TILE_TRANSFORMS_RINGBUDGET_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

namespace mlir::fa3::tile {

/// How a ring grows if there is room, the most rewarding first.
enum class Growth {
  /// A second slot for a B operand such as K or V, so that the next tile loads
  /// while an MMA reads the current one.
  SecondB,
  /// A second slot for a tile that is read into registers, such as a bias.
  SecondRead,
  /// More panels in a store's slot, so that the store takes fewer rounds.
  Wider,
  /// A second slot for an A operand. Q is loaded only once per work item.
  SecondA,
  None
};

/// The ring that one access or `next_item` will get, or the `operand` of
/// an MMA. For a parked tile, `access` is the ring itself.
struct Plan {
  int64_t getBytes() const {
    return lender ? 0 : depth * Panels(slot).getBytes();
  }

  Operation *access;
  RankedTensorType slot;
  unsigned depth = 1;
  Growth growth = Growth::None;
  OpOperand *operand = nullptr;
  /// The access of an earlier plan whose ring this one takes, if any.
  Operation *lender = nullptr;
};

/// Returns `slot` with the columns of so many `panels`, or with those of the
/// stored tile if fewer.
RankedTensorType withPanels(RankedTensorType slot, StoreOp store,
                            int64_t panels);

/// Checks that the smallest rings fit, and then grows them into the memory that
/// is left.
LogicalResult fitBudget(KernelOp kernel, MutableArrayRef<Plan> plans);

} // namespace mlir::fa3::tile

#endif // FA3_LIB_DIALECT_TILE_TRANSFORMS_RINGBUDGET_H
