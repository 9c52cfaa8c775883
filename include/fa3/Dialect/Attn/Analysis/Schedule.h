//===- Schedule.h -----------------------------------------------*- C++ -*-===//
//
// Chooses how an attention's work is shared out: whether a group's query heads
// are packed into the rows of one tile, how many rows a tile has, and into how
// many parts the keys are split.
//
// The choices follow from sizes alone, never from a tensor's contents, so that
// a CUDA graph stays valid. They are built as IR, which folds where sizes are
// static. Any choice gives the same attention.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_SCHEDULE_H
#define FA3_DIALECT_ATTN_ANALYSIS_SCHEDULE_H

#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Support/Hopper.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::attn {

/// What the user has pinned.
struct ScheduleOptions {
  std::optional<bool> packHeads;
  bool pinsTileRows = false, pinsTileKeys = false, pinsParts = false,
       isBatchInvariant = false, byteWeights = false;
};

/// Marks a merge of the parts of a few rows, which are many.
constexpr StringLiteral kFewRowsAttrName = "attn.few_rows";

/// Marks a merge that must add one part after another, and a loop over parts
/// that must round as such a merge does.
constexpr StringLiteral kInOrderAttrName = "attn.in_order";

/// The tensor cores truncate each addition to an accumulator, so a longer sum
/// drifts. Parts flush it, since their merge rounds to nearest.
constexpr int64_t kMostKeysInSum = 1 << 20;

/// A longer sum of 8-bit weights would outgrow the bf16 that it is flushed to.
constexpr int64_t kMostKeysToRound = 1 << 18;

/// One way to run an attention.
struct Schedule {
  enum Kind : uint8_t {
    Plain,
    /// A survey of the mask comes first.
    SurveysMask,
    /// A kernel that does not split its keys merges parts of `kMostKeysInSum`
    /// itself.
    Flushes,
    /// `findWidened` are widened first. The schedules for those tensors then
    /// choose the kernel.
    Widens,
    /// V is transposed first, for a kernel with `kByteWeightsAttrName`.
    RoundsWeights
  };

  /// Whether a call takes it, if it has taken no earlier one. Null for the
  /// last.
  Value guard;
  bool packsHeads = false;
  /// As for `kTileAttrName`, or zeros for the usual tile.
  TileShape tile{};
  Kind kind = Plain;

  bool hasFewRows() const { return tile.queries == hopper::kMmaRows; }
};

/// Returns the schedules that some call may take, in the order to try them.
SmallVector<Schedule> listSchedules(IndexBuilder &b, AttentionOp attention,
                                    const ScheduleOptions &options);

/// Returns those of K and V that a call with many queries widens beforehand.
SmallVector<unsigned> findWidened(AttentionOp attention);

/// Builds the fastest number of parts.
Value chooseParts(IndexBuilder &b, AttentionOp attention, bool packsHeads,
                  Value multiprocessors);

/// Builds the fewest parts of which none has more than `kMostKeysInSum`.
Value countLeastParts(IndexBuilder &b, AttentionOp attention);

/// Returns the keys in each part of a batch-invariant softmax, or 0 for one
/// part.
int64_t choosePartKeys(AttentionOp attention);

/// Builds the number of such parts if each should be a work item, and else 1.
Value countFixedParts(IndexBuilder &b, AttentionOp attention, bool packsHeads,
                      Value multiprocessors);

/// Returns the last batch loop along which Q changes, and K and V do not.
std::optional<unsigned> findGroup(AttentionOp attention);

/// These say what stands in the way, or return an empty string.
StringRef explainUnpackable(AttentionOp attention, unsigned group);
StringRef explainUnsplittable(AttentionOp attention);
StringRef explainWideWeights(AttentionOp attention,
                             const ScheduleOptions &options);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_SCHEDULE_H
