//===- ScoreSplit.h ---------------------------------------------*- C++ -*-===//
//
// Turns the formula of a softmax's input into the formulas of a score region
// and a mask region. A mask can bound the key loop, while a -inf among the
// scores must be computed for every key:
//
//   Product * 0.125 + select(j <= i, 0, -inf)
//   =>  score: Product * 0.125    mask: j <= i
//
// A `select` with -inf on one side becomes a part of the mask if:
//
// 1. Its condition does not depend on the product, which a mask cannot see.
// 2. The -inf reaches the softmax unchanged: only through casts, additions,
//    the left side of subtractions, positive constant factors and divisors,
//    and the visible side of other such selects.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SCORESPLIT_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SCORESPLIT_H

#include "ElementFormula.h"

namespace mlir::fa3::attn {

/// Returns `scores` as an f32, with the f32 `replacement` in place of
/// `product`. Whatever depends on the product is computed in f32, unless it is
/// f64 or feeds a discontinuous op such as a comparison. All else keeps its
/// type, so a bias still rounds as it was written.
Value widenScores(ElementFormulas &formulas, Value scores, Value product,
                  Value replacement);

/// Whether `score` adds or chooses something that may be huge, such as a finite
/// mask. All scores of a row may then be, and so its LSE.
bool hasUnboundedBias(ElementFormulas &formulas, Value score);

struct ScoreSplit {
  /// With `finiteMasks`, a constant of -10000 or less counts as -inf.
  ScoreSplit(ElementFormulas &formulas, Value scores, bool finiteMasks);

  /// The score of a visible key.
  Value score;
  /// Whether a key is visible, or null if all are.
  Value mask;
  /// The conditions whose conjunction is the mask.
  SetVector<Value> conditions;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SCORESPLIT_H
