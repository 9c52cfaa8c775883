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
// 4. PV starts from zero. QK may start from a bias, but not from
//    `tensor.empty`.
// 5. Q, K and V are available in one type: f16, bf16 or f32. Beside one of 16
//    bits, any may have 8-bit floats.
// 6. Nothing between QK and the output has another user, except for the LSE.
//    Otherwise S would be materialized after all.
// 7. The LSE, if it is used, has one element per row of the output, and its
//    users can move below the output.
// 8. A kernel can compute the score and the mask, or read the parts that it
//    cannot compute.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H

#include "ElementTracer.h"
#include "LoopNest.h"
#include "mlir/IR/Dominance.h"

namespace mlir::fa3::attn {

/// One attention among ops on tensors. The formulas belong to `tracer`.
struct AttentionMatch {
  AttentionMatch(SharedAnalyses &shared, Location loc) : tracer(shared, loc) {}

  /// Matches the attention whose second matmul is `contraction`, without
  /// changing the IR. A near miss gets a remark with the reason. A contraction
  /// that does not resemble attention fails silently.
  LogicalResult find(Operation *contraction, DominanceInfo &dominance,
                     bool finiteMasks);

  ElementTracer tracer;
  AttentionOperands operands;
  LoopNest nest;

  /// The formulas of the regions. Each is null if its region is not needed.
  Value score, mask, weight;

  /// The ops from QK to the results, which the attention replaces.
  SetVector<Operation *> replaced;

  /// The transitive users of the LSE that precede the output, and must move
  /// below the attention.
  SetVector<Operation *> delayed;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H
