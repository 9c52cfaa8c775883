//===- SplitContractions.h --------------------------------------*- C++ -*-===//
//
// Undoes elementwise fusion into a contraction, for as long as the matchers
// look at it:
//
//   %o = linalg.generic ins(%e, %sum, %v) { %acc + (%e / %sum) * %v }
//   =>
//   %p = linalg.generic ins(%e, %sum) { %e / %sum }
//   %o = linalg.generic ins(%p, %v) { %acc + %p * %v }
//
// The original op stays behind, unused, so that one which turns out to be no
// part of an attention gets its users back.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SPLITCONTRACTIONS_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SPLITCONTRACTIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::fa3::attn {

class SplitContractions {
public:
  /// Splits each such op under `root`.
  explicit SplitContractions(Operation *root);

  /// Restores each op of which no part is `replaced`, and appends to `dead` the
  /// form of each that is left unused.
  void finish(const DenseSet<Operation *> &replaced,
              SmallVectorImpl<Operation *> &dead);

private:
  struct Split {
    Operation *original;
    /// The new ops, of which the contraction is the last.
    SmallVector<Operation *> parts;
  };
  SmallVector<Split> splits;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SPLITCONTRACTIONS_H
