//===- Utils.h --------------------------------------------------*- C++ -*-===//
//
// Helpers shared by the passes that know attention.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_UTILS_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_UTILS_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// Moves out of the score and mask regions of `op` what is the same for every
/// element.
void hoistInvariants(Operation *op);

/// Erases `roots`, which only each other may use, and then whatever only they
/// kept alive. Other dead code is the host's business and stays.
void eraseWithProducers(ArrayRef<Operation *> roots,
                        function_ref<void(Operation *)> notifyErased = nullptr);

/// Builds a tensor of `sizes`, filled with `value`.
Value createFilled(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                   const APFloat &value);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_UTILS_H
