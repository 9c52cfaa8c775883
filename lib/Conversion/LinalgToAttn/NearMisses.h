//===- NearMisses.h ---------------------------------------------*- C++ -*-===//
//
// Finds attention that the matchers cannot even see, so that it gets a remark:
//
// - A part of it is in another function, on buffers, or has a tensor encoding.
// - It is one op of another compiler's dialect.
// - It has no softmax, or one behind ops that the tracer does not follow.
//
// This needs no proof. It follows each matmul's result through all ops, and
// notes what that has met by the time it reaches the next matmul.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_NEARMISSES_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_NEARMISSES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fa3::attn {

struct NearMiss {
  std::string reason;
  /// If not, a matcher that has found another reason knows better.
  bool isCertain = true;
};

/// Returns each such second matmul, or whole op, under `root`.
llvm::MapVector<Operation *, NearMiss> findNearMisses(Operation *root);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_NEARMISSES_H
