//===- ScoreSplit.h ---------------------------------------------*- C++ -*-===//
//
// Turns the formula of a softmax's input into those of a score and a mask
// region.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SCORESPLIT_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SCORESPLIT_H

#include "ElementFormula.h"

namespace mlir::fa3::attn {

/// Returns `scores` with `product` replaced by an f32, and with all that
/// depends on it computed in f32, unless it is f64 or reaches a step. Other
/// parts keep the types they were written in.
Value widenScores(ElementFormulas &formulas, Value scores, Value product,
                  Value replacement);

struct ScoreSplit {
  /// Takes out of `scores` the choices of -inf that nothing after them undoes.
  /// With `finiteMasks`, -10000 or less counts as -inf.
  ScoreSplit(ElementFormulas &formulas, Value scores, bool finiteMasks);

  Value score;
  /// Whether a key is visible, or null if all are.
  Value mask;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SCORESPLIT_H
