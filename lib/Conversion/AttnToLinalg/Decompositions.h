//===- Decompositions.h -----------------------------------------*- C++ -*-===//
//
// The public `attn` ops as plain linalg. Each function builds at the insertion
// point of `b`, and returns a value for each of the op's results.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOLINALG_DECOMPOSITIONS_H
#define FA3_LIB_CONVERSION_ATTNTOLINALG_DECOMPOSITIONS_H

#include "LoopSpace.h"
#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

FailureOr<SmallVector<Value>> decompose(FormulaBuilder &b, AttentionOp op);
FailureOr<SmallVector<Value>> decompose(FormulaBuilder &b, BackwardOp op);
FailureOr<SmallVector<Value>> decompose(FormulaBuilder &b, MergeOp op);
FailureOr<SmallVector<Value>> decompose(FormulaBuilder &b, AppendOp op);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOLINALG_DECOMPOSITIONS_H
