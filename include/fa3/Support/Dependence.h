//===- Dependence.h ---------------------------------------------*- C++ -*-===//
//
// Asks whether one value is computed from another.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_DEPENDENCE_H
#define FA3_SUPPORT_DEPENDENCE_H

#include "mlir/Analysis/SliceAnalysis.h"

namespace mlir::fa3 {

/// Whether `value` is `source` or is computed from it, other than through the
/// values that a loop carries.
inline bool dependsOn(Value value, Value source) {
  BackwardSliceOptions options;
  options.inclusive = true;
  options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  SetVector<Operation *> slice;
  if (Operation *op = value.getDefiningOp())
    (void)getBackwardSlice(op, &slice, options);
  return value == source ||
         llvm::any_of(source.getUsers(), [&](Operation *user) {
           return llvm::any_of(
               slice, [&](Operation *op) { return op->isAncestor(user); });
         });
}

} // namespace mlir::fa3

#endif // FA3_SUPPORT_DEPENDENCE_H
