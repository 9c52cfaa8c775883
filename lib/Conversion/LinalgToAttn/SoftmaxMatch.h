//===- SoftmaxMatch.h -------------------------------------------*- C++ -*-===//
//
// Recognizes the spellings of a softmax in formulas.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXMATCH_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXMATCH_H

#include "ElementFormula.h"

namespace mlir::fa3::attn {

/// `exp(input - shifts)`, where each shift is a statistic of the row. A softmax
/// is the same whatever they are, so no max needs to be recognized.
struct Exponential {
  bool operator==(const Exponential &other) const;

  Value input;
  SmallVector<Value, 2> shifts;
};

/// What the values are weighted with.
struct Weights {
  /// The softmax's input, and what it runs along.
  Value scores;
  Coordinate along;
  /// Set if the weights have yet to be divided by their sum.
  std::optional<Exponential> unnormalized;
};

class SoftmaxMatcher {
public:
  SoftmaxMatcher(ElementFormulas &formulas, const Coordinate &key)
      : formulas(formulas), key(key) {}

  std::optional<Weights> matchWeights(Value formula);

  /// Whether `formula` is attention's output, given the `sum` of the values
  /// with those weights.
  bool isOutput(Value formula, Value sum, const Weights &weights);

  bool isLse(Value formula, Value scores);

private:
  std::optional<Exponential> matchExponential(Value formula);
  Value takeShifts(Value formula, SmallVectorImpl<Value> &shifts);
  const Term *matchSum(Value formula, const Exponential &summed);
  bool addsUpToLse(ArrayRef<Value> addends, Value scores);
  bool meansEmptyRow(Value condition, bool value, Value scores) const;

  ElementFormulas &formulas;
  const Coordinate &key;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXMATCH_H
