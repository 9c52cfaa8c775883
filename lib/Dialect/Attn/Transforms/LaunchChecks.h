//===- LaunchChecks.h -------------------------------------------*- C++ -*-===//
//
// Tells the runtime what to check of the sizes of an attention's launch, and
// what to call the operands in its errors.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_LAUNCHCHECKS_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_LAUNCHCHECKS_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3::attn {

/// Fails if static sizes show that a tensor lacks a position that a region
/// indexes it by.
LogicalResult verifyPlainReads(ScoredOp attention);

/// Has errors call each operand by its role, and by its number among the
/// function's arguments if it is one.
void nameOperands(LaunchOp launch, ArrayRef<StringRef> roles);

/// `launch` takes the inputs of `attention`, the `captured` values that its
/// regions use, any piece of the query that meets V, and its outputs.
void addChecks(LaunchOp launch, ScoredOp attention, ArrayRef<Value> captured,
               bool hasValueQuery);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_LAUNCHCHECKS_H
