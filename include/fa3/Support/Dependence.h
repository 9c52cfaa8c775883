//===- Dependence.h ---------------------------------------------*- C++ -*-===//
//
// Asks whether one value is computed from another.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_DEPENDENCE_H
#define FA3_SUPPORT_DEPENDENCE_H

#include "mlir/Analysis/SliceAnalysis.h"

namespace mlir::fa3 {

/// Returns the ops that compute `value`, other than through the values that a
/// loop carries.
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

/// Whether `value` is `source`, or one of its producers uses `source`.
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
