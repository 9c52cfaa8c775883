//===- AttentionMatch.h -----------------------------------------*- C++ -*-===//
//
// Recognizes attention in the formula of a contraction.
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

  /// Matches the attention whose second matmul is `contraction`, and changes no
  /// op. A near miss gets a remark.
  LogicalResult find(Operation *contraction, DominanceInfo &dominance,
                     bool finiteMasks);

  ElementTracer tracer;
  AttentionOperands operands;
  LoopNest nest;

  /// Each is null if the region is not needed.
  Value score, mask;

  /// The ops that the attention makes unnecessary.
  SetVector<Operation *> replaced;

  /// The users of the LSE that must move after the output.
  SetVector<Operation *> delayed;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONMATCH_H
