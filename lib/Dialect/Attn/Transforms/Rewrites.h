//===- Rewrites.h -----------------------------------------------*- C++ -*-===//
//
// The rewrites that `--fa3-outline` and `--fa3-schedule` share with the passes
// that do them alone.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_REWRITES_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_REWRITES_H

#include "MaskSurvey.h"
#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::attn {

/// The values of the option `query-gradient`.
enum class QueryGradient : uint8_t {
  Auto,
  Recompute,
  Stored,
  Ordered,
  Unordered
};

struct BackwardOptions {
  QueryGradient queryGradient;
  bool foldStatistics;
  Surveying surveying;
  int64_t storedBytes;
  bool divideSums;
};

/// Fails with an error at `loc`.
FailureOr<QueryGradient> parseQueryGradient(StringRef option, Location loc);

/// Fails, with an error, unless the regions' reads of each parameter are all
/// that its gradient has to follow.
LogicalResult verifyParameters(BackwardOp backward);

/// Replaces `backward` with views, and with ops that each become one kernel.
LogicalResult expandBackward(BackwardOp backward, BackwardOptions options);

/// Makes the heads along loop `group` take turns in the rows of `attention`,
/// which is in a kernel.
void packHeads(AttentionOp attention, unsigned group);

/// Fails, with an error at `loc`, if keys cannot be split into so many parts.
LogicalResult verifyParts(Location loc, unsigned parts);

/// Builds the empty outputs, LSEs and totals of `parts` parts.
SmallVector<Value> createPartialResults(IndexBuilder &b, AttentionOp attention,
                                        OpFoldResult parts);

/// Builds `attention` with one more batch loop, over the parts of its keys,
/// which writes to those `partials`. It takes the regions.
AttentionOp splitKeys(IndexBuilder &b, AttentionOp attention,
                      ValueRange partials);

/// Builds the results of `attention` from those of its parts.
SmallVector<Value> mergeParts(IndexBuilder &b, AttentionOp attention,
                              ValueRange partials);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_REWRITES_H
