//===- HeadPieces.h ---------------------------------------------*- C++ -*-===//
//
// In latent attention, V is also a piece of K's head. The scores are then
//
//   S = Q' K'^T + Qv V^T
//
// where K' is the rest of K, and Q' and Qv are the matching pieces of Q. A
// kernel that knows this loads V once. It takes Q', K', V and Qv, and
// concatenates them again, which copies nothing: `--fa3-decompose` loads each
// piece.
//
// An attention is cut into pieces if:
//
// 1. The head is the last dimension of Q, K and V, and V is laid out like K.
// 2. K is a `tensor.concat` of V and one more tensor. Or V is a slice of K's
//    first or last columns, and so wide that two copies would crowd shared
//    memory. A narrower V is loaded twice, since PV can then be delayed.
// 3. TMA can address the pieces of a K that has to be sliced.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_HEADPIECES_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_HEADPIECES_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3::attn {

/// Q', K' and Qv.
struct HeadPieces {
  Value query, key, valueQuery;
};

/// Builds the pieces before `op`, if it has any.
std::optional<HeadPieces> cutHead(ScoredOp op);

/// Makes `kernel`, whose first arguments are Q, K and V, take the `pieces`.
/// Qv becomes its last input.
void takePieces(KernelOp kernel, const HeadPieces &pieces);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_HEADPIECES_H
