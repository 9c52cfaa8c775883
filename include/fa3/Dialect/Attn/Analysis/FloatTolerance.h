//===- FloatTolerance.h -----------------------------------------*- C++ -*-===//
//
// Decides how closely each float op of a region must be computed.
//
// A small error stays small on its way to the score only through continuous
// ops. Under a discontinuous op it gives another function: with a reciprocal,
// `floor(41.0 / 41.0)` is 0. So an op's tolerance depends on what its result
// reaches, directly or through other ops:
//
// 1. A comparison, a rounding, a remainder, a conversion or a periodic
//    function: `None`. That covers every float that affects a mask.
// 2. Otherwise a divisor, a logarithm, a root or another op whose domain has an
//    edge: `Ulps`.
// 3. Otherwise only continuous ops and the yield: `Rewrites`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_FLOATTOLERANCE_H
#define FA3_DIALECT_ATTN_ANALYSIS_FLOATTOLERANCE_H

#include "mlir/IR/Operation.h"

namespace mlir::fa3::attn {

/// Ordered from the strictest to the loosest.
enum class Tolerance {
  /// The result feeds a discontinuous op, and must be correctly rounded.
  None,
  /// A function may be a few ulps off. But arithmetic stays as written, since
  /// the result may lie at the edge of a domain: contracted to an FMA,
  /// `sqrt(x * x - y * y)` can be NaN where x equals y.
  Ulps,
  /// Arithmetic may also be contracted and reassociated.
  Rewrites
};

/// Returns the loosest tolerance that the owner of `use` allows in that
/// operand, leaving aside the owner's own tolerance. An op that is not known to
/// be continuous allows `None`.
Tolerance getAllowedTolerance(OpOperand &use);

using Tolerances = DenseMap<Operation *, Tolerance>;

/// Returns the tolerance of each op under `root`, which has no loops.
Tolerances getTolerances(Operation *root);

/// Whether `op` is a `math` function that IEEE 754 hardware does not round
/// correctly, such as `exp` and unlike `sqrt` and `floor`.
bool isTranscendental(Operation *op);

/// Makes each transcendental op under `root` whose tolerance is `None` compute
/// in f64, and round once to its written type.
void roundFunctionsCorrectly(Operation *root);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_FLOATTOLERANCE_H
