//===- ConsumerRings.h ------------------------------------------*- C++ -*-===//
//
// What the passes that write a consumer's program do to its rings.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_CONSUMERRINGS_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_CONSUMERRINGS_H

#include "fa3/Dialect/Async/IR/Async.h"

namespace mlir::fa3::async {

/// Releases `slot` as early as can be in `block`, where it is still held.
void releaseAfterReads(AcquireOp slot, Block &block);

/// Allocates a ring through which the consumers of `roles` can hand over so
/// many `bytes`. Returns null if shared memory has no room.
Value addHandOverRing(RolesOp roles, int64_t bytes);

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_CONSUMERRINGS_H
