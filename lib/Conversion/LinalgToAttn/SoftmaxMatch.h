//===- SoftmaxMatch.h -------------------------------------------*- C++ -*-===//
//
// Recognizes a softmax in formulas. With S for the scores, m for any statistic
// of the row, E = exp(S - m), and sums along the keys, the forms are:
//
//   the left operand of PV     the output
//   linalg.softmax(S)          P V
//   E / sum(E)                 P V
//   exp(S - LSE)               P V
//   E                          (E V) / sum(E)
//
// where LSE = log(sum(E)) + m. `exp2` may stand for `exp`, and a product with a
// reciprocal for a quotient. A select may zero P or the output in rows whose
// scores are all -inf, as `attn.attention` does anyway.
//
// Zeroing E where a condition holds, by a select or a factor, is the same as a
// score of -inf there. The sum may have one more term, `exp(sink - m)`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXMATCH_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXMATCH_H

#include "ElementFormula.h"

namespace mlir::fa3::attn {

/// `exp(input - sum(shifts))`, where each shift depends on a reduction and not
/// on the key. A softmax is invariant under such shifts, so the matcher never
/// has to prove that a shift is the row's max.
struct Exponential {
  bool operator==(const Exponential &other) const;

  Value input;
  SmallVector<Value, 2> shifts;
};

/// The operand of PV that multiplies V: P, or the exponentials before their
/// normalization.
struct Weights {
  /// S, and the coordinate along which the softmax normalizes it.
  Value scores;
  Coordinate along;
  /// Set if the division by the row's sum must still follow PV.
  std::optional<Exponential> unnormalized;
  /// The score of a key that has no value, or null.
  Value sink = nullptr;
};

class SoftmaxMatcher {
public:
  /// Keeps a reference to `key`, which may be set after construction.
  SoftmaxMatcher(ElementFormulas &formulas, const Coordinate &key)
      : formulas(formulas), key(key) {}

  /// Matches `formula` as the left operand of PV. The caller must check that
  /// the result is `along` the keys.
  std::optional<Weights> matchWeights(Value formula);

  /// Whether `formula` is attention's output, where `sum` is the result of
  /// multiplying `weights` by V. Unnormalized weights learn their sink here.
  bool isOutput(Value formula, Value sum, Weights &weights);

  /// Whether `formula` is the log-sum-exp that belongs to `weights`.
  bool isLse(Value formula, const Weights &weights);

  /// The exponential is 0 wherever one of the `guards` is false.
  std::optional<Exponential> matchExponential(Value formula,
                                              ArrayRef<Value> guards = {});

private:
  /// The divisor of a softmax.
  struct Total {
    Coordinate along;
    Value sink;
  };

  Value takeGuards(Value formula, SmallVectorImpl<Value> &guards);
  Value hide(Value scores, ArrayRef<Value> guards);
  std::optional<Weights> matchGuardedWeights(Value formula);
  Value takeShifts(Value formula, SmallVectorImpl<Value> &shifts);
  Value matchSink(Value formula, const Exponential &summed);
  std::optional<Total> matchTotal(Value formula, const Exponential &summed);
  std::optional<Total> matchLse(ArrayRef<Value> addends, Value scores);
  bool meansEmptyRow(Value condition, bool value, Value scores) const;

  ElementFormulas &formulas;
  const Coordinate &key;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXMATCH_H
