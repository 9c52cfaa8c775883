//===- MaskSurvey.h ---------------------------------------------*- C++ -*-===//
//
// Makes lists of blocks for a mask that no bound on positions describes, such
// as one by document ids, a dense one, or a bias with -inf in it:
//
//   %tallies = attn.survey ins(%q, %k, %v) tallies(%zeros) mask { ... }
//   %lists:4 = attn.list_blocks ins(%tallies) by_rows
//   %o = attn.attention ins(%q, %k, %v) blocks masked(...) whole(...)
//
// The survey evaluates the mask once for all the heads that share it, in the
// tiles that its bounds leave. An op can have one if:
//
// 1. It has no sequences, pages or lists of its own.
// 2. Its mask has a condition that bounds nothing, or its score may be -inf.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_MASKSURVEY_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_MASKSURVEY_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::attn {

/// The values of the option `survey-masks`.
enum class Surveying : uint8_t { Auto, Always, Never };

/// Fails with an error at `loc`.
FailureOr<Surveying> parseSurveying(StringRef option, Location loc);

/// The sizes come from a `domain`, so that a program can launch a survey that
/// is in a kernel.
class MaskSurvey {
public:
  /// Returns nothing unless the rules above hold.
  static std::optional<MaskSurvey> plan(ScoredOp op, Surveying when);

  /// Builds whether a call should take the survey.
  Value buildGuard(IndexBuilder &b, const Domain &domain) const;

  /// Builds the tallies that the survey starts from.
  Value buildZeros(IndexBuilder &b, const Domain &domain) const;

  /// Builds the survey of `op`, which is the planned op or a clone of it.
  static SurveyOp build(IndexBuilder &b, ScoredOp op, Value zeros);

  /// Builds the lists for each block of queries if `byRows`, and else of keys.
  static ListBlocksOp list(IndexBuilder &b, Value tallies, bool byRows);

  static constexpr int64_t kBlockShape[] = {SurveyOp::kBlockSize,
                                            SurveyOp::kBlockSize};

private:
  /// Whether the mask varies along each batch loop.
  SmallVector<bool> varies;
  /// Whether only a bias hides keys. Whole blocks then save nothing.
  bool isBias = false;
  bool isForced = false;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_MASKSURVEY_H
