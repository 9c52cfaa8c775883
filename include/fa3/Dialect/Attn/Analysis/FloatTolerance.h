//===- FloatTolerance.h -----------------------------------------*- C++ -*-===//
//
// Decides how closely each float op of a region must be computed.
//
// A small error in a value stays small on its way to the score only through
// continuous ops. Under a comparison, a rounding, a remainder or a conversion
// it gives another function: with a reciprocal, `floor(41.0 / 41.0)` is 0. A
// mask is such a step too, as its floats end in comparisons.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_FLOATTOLERANCE_H
#define FA3_DIALECT_ATTN_ANALYSIS_FLOATTOLERANCE_H

#include "mlir/IR/Operation.h"

namespace mlir::fa3::attn {

/// Each allows what those before it do.
enum class Tolerance {
  /// The result feeds a step, and must be correctly rounded.
  None,
  /// A function may be a few ulps off. But arithmetic stays as written, since
  /// the result may lie at the edge of a domain: contracted to an FMA,
  /// `sqrt(x * x - y * y)` can be NaN where x equals y.
  Ulps,
  /// Arithmetic may also be contracted and reassociated.
  Rewrites
};

/// Returns the most that the user of `use` allows, whatever its own tolerance.
/// An op that is not known to be continuous allows nothing.
Tolerance getAllowedTolerance(OpOperand &use);

using Tolerances = DenseMap<Operation *, Tolerance>;

/// Returns the tolerance of each op under `root`, which has no loops.
Tolerances getTolerances(Operation *root);

/// Whether `op` is a `math` function that IEEE 754 hardware does not round
/// correctly, such as `exp` and unlike `sqrt` and `floor`.
bool isTranscendental(Operation *op);

/// Makes each such function under `root` that has no tolerance compute in f64,
/// and round once.
void roundFunctionsCorrectly(Operation *root);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_FLOATTOLERANCE_H
