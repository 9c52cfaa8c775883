//===- Dependence.h ---------------------------------------------*- C++ -*-===//
//
// Queries on SSA data flow: which ops compute a value, and whether one value is
// computed from another.
//
// Both stop at block arguments, so in a loop they see one iteration and no
// loop-carried dependence. An op with regions depends on every value that its
// regions capture. Dependences through memory are not followed.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_DEPENDENCE_H
#define FA3_SUPPORT_DEPENDENCE_H

#include "mlir/Analysis/SliceAnalysis.h"

namespace mlir::fa3 {

/// Returns the backward slice of `value`, its defining op included, with
/// definitions before their uses. The slice of a block argument is empty.
inline SetVector<Operation *> getProducers(Value value) {
  BackwardSliceOptions options;
  options.inclusive = true;
  options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  SetVector<Operation *> slice;
  if (Operation *op = value.getDefiningOp())
    (void)getBackwardSlice(op, &slice, options);
  return slice;
}

/// Whether `value` is `source`, or `source` is used by or inside an op that
/// computes `value`.
inline bool dependsOn(Value value, Value source) {
  SetVector<Operation *> slice = getProducers(value);
  return value == source ||
         llvm::any_of(source.getUsers(), [&](Operation *user) {
           return llvm::any_of(
               slice, [&](Operation *op) { return op->isAncestor(user); });
         });
}

} // namespace mlir::fa3

#endif // FA3_SUPPORT_DEPENDENCE_H
