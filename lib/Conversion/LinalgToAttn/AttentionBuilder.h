//===- AttentionBuilder.h ---------------------------------------*- C++ -*-===//
//
// Replaces a match with `attn.attention` and, for gradients, `attn.backward`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONBUILDER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONBUILDER_H

#include "AttentionMatch.h"

namespace mlir::fa3::attn {

/// Builds the ops for `match`, and adds to `dead` those that it leaves unused.
void buildAttention(AttentionMatch &match, SmallVectorImpl<Operation *> &dead);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ATTENTIONBUILDER_H
