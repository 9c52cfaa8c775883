//===- AttentionMatch.h -----------------------------------------*- C++ -*-===//
//
// Recognizes attention in the formula of a contraction.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_ATTENTIONMATCH_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_ATTENTIONMATCH_H

#include "ElementExpr.h"

namespace mlir::fa3::attn {

/// One attention among linalg ops. The expressions belong to `tracer`.
struct AttentionMatch {
  /// Matches the attention whose second matmul is `contraction`. A near miss
  /// gets a remark.
  static std::unique_ptr<AttentionMatch> find(Operation *contraction);

  /// A key is visible if `condition` has the value `expected`.
  struct MaskTerm {
    const ElementExpr *condition;
    bool expected;
  };

  ElementTracer tracer;
  Access query, key, value, output;
  std::optional<Access> lse;

  /// The indices in the order of `attn.attention`'s loops.
  SmallVector<IndexName> loops;

  /// The first matmul, and the softmax's input as a formula of it.
  const ElementExpr *product = nullptr, *score = nullptr;
  SmallVector<MaskTerm> mask;
  /// Maps each part of `score` that masks to the part that it leaves visible.
  DenseMap<const ElementExpr *, const ElementExpr *> unmasked;

  /// The results that the attention makes unnecessary.
  SmallVector<Access> intermediates;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_ATTENTIONMATCH_H
