//===- KeySchedule.h --------------------------------------------*- C++ -*-===//
//
// Decides which key tiles a tile of queries visits, in what order, and which of
// them need no mask. The result is a range of iterations and a function from an
// iteration to a tile, so one key loop serves masks and lists of blocks alike.
//
// With tiles of 128 keys, `possible` keys [0, 4) and [600, 1024), and `certain`
// keys [700, 900):
//
//   iteration   0   1   2   3   4
//   tile        0   4   5   6   7
//   isWhole     no  no  no  yes no
//
// Bounds are run-time values: these functions build the IR that computes them.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_KEYSCHEDULE_H
#define FA3_DIALECT_ATTN_ANALYSIS_KEYSCHEDULE_H

#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/WorkItems.h"

namespace mlir::fa3::attn {

/// The tile that one iteration of the key loop works on.
struct KeyTile {
  /// The tile's first key, divided by the tile size.
  Value number;
  /// An i1: whether the mask is known to hold for the entire tile.
  Value isWhole;
  /// Null, or an i1: whether the iteration's entry in a list of blocks names a
  /// tile of the sequence. If not, `number` is 0 and all keys must be masked.
  Value exists;
};

struct KeySchedule {
  /// Visits the same tiles in the opposite order, `unless` that i1 holds.
  void reverse(IndexBuilder &b, Value unless);
  /// Splits the iterations into `numParts` contiguous parts of about equal
  /// length, and keeps only `part`.
  void keepPart(IndexBuilder &b, Value part, Value numParts);
  /// Searches the iterations, and keeps only one that visits the tile `number`.
  void keepTile(IndexBuilder &b, Value number);

  IndexRange iterations;
  std::function<KeyTile(IndexBuilder &, Value iteration)> getTile;
  /// Null, or an i1: whether each count of blocks fits its list.
  Value isValid{};
};

/// A sequence's numbers of queries and of keys.
struct Lengths {
  Value queries, keys;
};

/// Ranges of keys, which may be empty or overlap. A null `begin` or `end` is
/// the start or the end of the sequence.
struct VisibleKeys {
  /// Keys that at least one row may see.
  SmallVector<IndexRange> possible;
  /// Keys that every row sees, which need no mask.
  SmallVector<IndexRange> certain;
};

/// Builds the ranges of keys below `keys` that the queries in `rows` see.
/// `formula` is the mask of `step`.
VisibleKeys solveMask(IndexBuilder &b, ScoredOp step,
                      const MaskFormula &formula, IndexRange rows, Value keys);

/// Builds one range of tiles of `tileKeys` keys that has all keys that `rows`
/// may see. Of a sequence's tiles of rows, those whose ranges have a given tile
/// follow each other without a gap. That may take more tiles than `solveMask`
/// gives, and takes all if the mask is a union.
IndexRange findUnbrokenTiles(IndexBuilder &b, ScoredOp step,
                             const MaskFormula &formula, IndexRange rows,
                             const Lengths &lengths, int64_t tileKeys);

/// Whether that takes no more tiles than `solveMask` gives.
bool isUnbroken(const MaskFormula &formula);

/// Builds the ranges of keys that some query of the whole sequence may see.
/// Outside them V may hold NaN, and must not be read. Returns no range if all
/// keys may be seen. A range that reaches the last key ends at `INT32_MAX`.
SmallVector<IndexRange> findSeenKeys(IndexBuilder &b, ScoredOp step,
                                     const MaskFormula &formula,
                                     const Lengths &lengths);

/// Emits a remark that says which keys a query visits under `formula`.
void reportMask(ScoredOp step, const MaskFormula &formula,
                const Lengths &lengths);

/// Visits, once each and in ascending order, the tiles of `tileKeys` keys that
/// contain a `possible` key.
KeySchedule scheduleByMask(IndexBuilder &b, VisibleKeys visible, Value keys,
                           int64_t tileKeys);

/// If the keys that are possible and certain are one prefix each, as under a
/// causal mask, visits the tiles between their ends, and then the whole ones
/// from the first on. No whole tile reaches past `keys`.
std::optional<KeySchedule> scheduleEdgeFirst(IndexBuilder &b,
                                             const VisibleKeys &visible,
                                             Value keys, int64_t tileKeys);

/// Visits the tiles of the key blocks that `coverage` lists for the query
/// `firstRow` at `batch`: the masked blocks first, then the whole ones. If all
/// keys of those are known to exist, as `wholeIsFull` says, `isWhole` is linear
/// in the iteration, and the loop can be split.
KeySchedule scheduleByList(IndexBuilder &b, const Coverage &coverage,
                           ValueRange batch, Value firstRow, Value keys,
                           int64_t tileKeys, bool wholeIsFull = false);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_KEYSCHEDULE_H
