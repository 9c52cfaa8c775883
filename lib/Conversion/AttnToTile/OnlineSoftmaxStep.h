//===- OnlineSoftmaxStep.h --------------------------------------*- C++ -*-===//
//
// The arithmetic of an online softmax on tiles, apart from where the tiles come
// from.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_ONLINESOFTMAXSTEP_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_ONLINESOFTMAXSTEP_H

#include "RegionEvaluator.h"
#include "fa3/Conversion/Passes.h"

namespace mlir::fa3::attn {

/// The running output, M x E, and each row's running max and sum, M x 1.
struct OnlineState {
  Value acc, max, sum;
};

class StepAlgebra {
public:
  /// `scalars` maps the values around the ops to those that `b` can use.
  StepAlgebra(IndexBuilder &b, const IRMapping &scalars,
              const DecomposePassOptions &options)
      : b(b), scalars(scalars), options(options) {}

  /// Moves a constant factor at the end of `scores` into the scale, if that is
  /// safe, and returns them without it. This changes the unit of the max, so
  /// `step` must be the only one, and start from a max that stands for none.
  Value absorbFactor(OnlineStepOp step, Value scores);

  /// Adds a tile of scores to `state`. `loadValues` builds the tile of V.
  OnlineState accumulate(OnlineStepOp step, Value scores, OnlineState state,
                         function_ref<Value()> loadValues);

  /// `sink` is null, or a score for each row.
  Value getOutput(NormalizeOp normalize, OnlineState state, Value sink);
  Value getLse(NormalizeOp normalize, OnlineState state, Value sink);
  /// Returns the LSE as a score, and a total to multiply its exponential by.
  std::pair<Value, Value> getLseAndTotal(NormalizeOp normalize,
                                         OnlineState state, Value sink);

private:
  /// A tile's weights, terms that add up to their sum in each row, the max that
  /// they are relative to, and the factor that takes older weights there.
  struct Weights {
    Value tile, terms, max, alpha;
  };

  Weights weigh(Value scores, Value oldMax, Value scale);
  Weights weighGuarded(Value scores, Value oldMax, Value scale, Type element);
  std::pair<Value, Value> getShift(Value max, Value scale);
  Value getScale(Value written);
  Value exp(Value x);
  Value log(Value x);
  Value exponentiate(Value scores, Value max, Value scale);

  Value spread(Value value, Type like) { return attn::spread(b, value, like); }
  Value constant(double value, Value like);
  Value convert(Value tile, Type element);
  arith::FastMathFlags getApproximation() const;

  IndexBuilder &b;
  const IRMapping &scalars;
  const DecomposePassOptions &options;
  float absorbed = 1;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_ONLINESOFTMAXSTEP_H
