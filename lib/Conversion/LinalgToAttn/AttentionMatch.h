//===- AttentionMatch.h -----------------------------------------*- C++ -*-===//
//
// Decides whether a contraction is the second matmul of an attention, and
// gathers all that the rewrite needs. With S = score(Q K^T) and O = P V:
//
// 1. One operand of the contraction is a softmax along the summed dimension,
//    in a form that SoftmaxMatch.h lists. That dimension is the key axis.
// 2. The scores depend on a contraction, QK, through elementwise ops and views
//    alone: no reduction, bitcast or coarse rounding lies in between.
// 3. Neither QK nor the softmax needs f64.
// 4. QK may start from a bias, and PV from a residual if the weights are
//    normalized. Neither starts from `tensor.empty`.
// 5. Q, K and V are available in one type: f16, bf16 or f32. Beside one of 16
//    bits, any may have 8-bit floats.
// 6. Nothing between QK and the output has another user, except for the LSE
//    and a backward pass that GradientMatch.h proves. Otherwise S would be
//    materialized after all.
// 7. The LSE, if it is used, has one element per row of the output, and its
//    users can move below the output.
// 8. A kernel can compute the score and the mask, or read the parts that it
//    cannot compute.
// 9. The sizes and the layouts are within a kernel's limits.
//
// A checkpointed graph computes P again for its backward pass, with no PV. The
// match then starts from dV = P^T dO, and the attention only serves the
// backward pass with an output and an LSE.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H

#include "GradientMatch.h"
#include "fa3/Conversion/Passes.h"
#include "mlir/IR/Dominance.h"

namespace mlir::fa3::attn {

/// Why ops that resemble attention are not fused.
struct Obstacle {
  std::string reason;
  /// Where it lies, if not at the matmul.
  LocationAttr culprit = nullptr;
};

/// Where a new op goes.
struct Placement {
  /// The op that it precedes.
  Operation *anchor = nullptr;
  /// The transitive users of its results that precede the anchor, and must move
  /// below the new op.
  SetVector<Operation *> delayed;
};

/// One attention among ops on tensors. The formulas belong to `tracer`.
struct AttentionMatch {
  AttentionMatch(SharedAnalyses &shared, Operation *contraction)
      : contraction(contraction), tracer(shared, contraction->getLoc()) {}

  /// Matches the attention whose second matmul is `contraction`, without
  /// changing the IR. A near miss leaves an `obstacle`.
  LogicalResult find(DominanceInfo &dominance,
                     const FuseAttentionPassOptions &options);

  /// The same if `contraction` is dV, and its operand of this number is P.
  LogicalResult findRecomputed(unsigned weights, DominanceInfo &dominance,
                               const FuseAttentionPassOptions &options);

  LogicalResult decline(const Twine &reason, LocationAttr culprit = nullptr) {
    obstacle = {reason.str(), culprit};
    return failure();
  }

  Operation *contraction;
  ElementTracer tracer;
  std::optional<Obstacle> obstacle;
  /// The other matmuls that use the scores, for which the obstacle speaks too.
  SmallVector<Operation *> related;

  /// If the attention `isRecomputed`, the output only stands for a layout.
  AttentionOperands operands;
  bool isRecomputed = false;
  LoopNest nest;

  /// The formulas of the regions. Each is null if its region is not needed.
  Value score, mask, sink, weight;
  /// What PV starts from, unless that is zero.
  Value residual;
  std::optional<Gradients> gradients;

  /// The ops from QK to the results, which the new ops replace.
  SetVector<Operation *> replaced;
  Placement forward, backward;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H
