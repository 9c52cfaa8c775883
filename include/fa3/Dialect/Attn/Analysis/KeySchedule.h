//===- KeySchedule.h --------------------------------------------*- C++ -*-===//
//
// Decides which tiles of keys a tile of queries visits, and which of them need
// no mask.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_KEYSCHEDULE_H
#define FA3_DIALECT_ATTN_ANALYSIS_KEYSCHEDULE_H

#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/WorkItems.h"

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
  /// Null, or whether each count of blocks fits its list.
  Value isValid{};
};

/// A sequence's numbers of queries and of keys.
struct Lengths {
  Value queries, keys;
};

/// Ranges of keys, which may be empty or overlap. A null end of one is that of
/// the sequence.
struct VisibleKeys {
  /// Keys that at least one row may see.
  SmallVector<IndexRange> possible;
  /// Keys that every row sees, which need no mask.
  SmallVector<IndexRange> certain;
};

/// Builds what `formula`, which is the mask of `step`, leaves visible to `rows`
/// of the first `keys` keys.
VisibleKeys solveMask(IndexBuilder &b, OnlineStepOp step,
                      const MaskFormula &formula, IndexRange rows, Value keys);

/// Builds the ranges of keys that some query of the sequence may see. Returns
/// none if that is known to be all keys. No range ends just because the keys
/// do.
SmallVector<IndexRange> findSeenKeys(IndexBuilder &b, OnlineStepOp step,
                                     const MaskFormula &formula,
                                     const Lengths &lengths);

/// Says in a remark which keys `formula` has a query visit.
void reportMask(OnlineStepOp step, const MaskFormula &formula,
                const Lengths &lengths);

/// Visits each tile of `tileKeys` that has a possibly visible key.
KeySchedule scheduleByMask(IndexBuilder &b, VisibleKeys visible, Value keys,
                           int64_t tileKeys);

/// Visits the tiles of the blocks that are listed for `firstRow`, at `batch`.
KeySchedule scheduleByList(IndexBuilder &b, const Coverage &coverage,
                           ValueRange batch, Value firstRow, Value keys,
                           int64_t tileKeys);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_KEYSCHEDULE_H
