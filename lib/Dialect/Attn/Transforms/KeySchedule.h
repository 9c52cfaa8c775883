//===- KeySchedule.h --------------------------------------------*- C++ -*-===//
//
// Decides which tiles of keys a tile of queries visits, and which of them need
// no mask.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_KEYSCHEDULE_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_KEYSCHEDULE_H

#include "Sequences.h"
#include "fa3/Support/LinearExpr.h"

namespace mlir::fa3::attn {

/// What one trip of the key loop works on.
struct KeyTile {
  Value number;
  /// Whether the mask is known to hold for all of the tile.
  Value isWhole;
  /// Null, or whether the trip's entry in a list names a tile at all.
  Value exists;
};

struct KeySchedule {
  void reverse(IndexBuilder &b);
  /// Keeps one of so many runs of trips, which are about as long.
  void keepPart(IndexBuilder &b, Value part, Value numParts);

  IndexRange trips;
  std::function<KeyTile(IndexBuilder &, Value trip)> getTile;
};

/// A sequence's numbers of queries and of keys.
struct Lengths {
  Value queries, keys;
};

/// Ranges of keys, which may be empty or overlap. A null end of one is that of
/// the sequence.
struct VisibleKeys {
  /// Some row may see these, and every row sees those.
  SmallVector<IndexRange> possible, certain;
};

/// Builds what the mask of `step` leaves visible to `rows` of the first `keys`
/// keys, and reports its formula in a remark.
VisibleKeys solveMask(IndexBuilder &b, OnlineStepOp step,
                      const Lengths &lengths, IndexRange rows, Value keys);

/// Visits each tile of `tileKeys` that has a possibly visible key.
KeySchedule scheduleByMask(IndexBuilder &b, VisibleKeys visible, Value keys,
                           int64_t tileKeys);

/// Visits the tiles of the blocks that are listed for `firstRow`, at `batch`.
KeySchedule scheduleByList(IndexBuilder &b, const Coverage &coverage,
                           ValueRange batch, Value firstRow, Value keys,
                           int64_t tileKeys);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_KEYSCHEDULE_H
