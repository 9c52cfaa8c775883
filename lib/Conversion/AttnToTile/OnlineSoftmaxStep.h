//===- OnlineSoftmaxStep.h --------------------------------------*- C++ -*-===//
//
// The arithmetic of an online softmax on tiles. The caller supplies a tile S of
// masked scores, and decides where the other tiles come from and go to.
//
// With `c = scale * log2(e)`, one step computes:
//
//   max'  = max(max, rowmax S)
//   alpha = exp2(c (max - max'))
//   P     = exp2(c (S - max'))
//   sum'  = alpha sum + rowsum P
//   acc'  = alpha acc + (W ∘ P) V
//
// W is what a `weight` region yields, or 1. The max is kept in the units of S,
// before the scale. After the last step, the output is `acc / sum` and the LSE
// is `scale max + log(sum)`.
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

/// What a key loop keeps beside the state. Any of it may be null.
struct History {
  /// Returns the tiles that are not null, which the loop carries.
  SmallVector<Value *> getCarried();

  /// M x 1: for how many more tiles a guarded step searches before it computes
  /// P. It changes no result.
  Value backOff;
  /// For 8-bit weights. `total`, M x E in bf16, times `factor`, M x 1, has been
  /// flushed from the accumulator. `peak`, M x 1, is the largest score so far.
  Value total, factor, peak;
  /// With those, an index: how many tiles the loop has finished.
  Value tiles;
};

/// Builds the steps of one kernel's softmax, and its results.
class StepAlgebra {
public:
  /// `scalars` maps the values around the ops to those that `b` can use.
  StepAlgebra(IndexBuilder &b, const IRMapping &scalars,
              const DecomposePassOptions &options)
      : b(b), scalars(scalars), options(options) {}

  /// If `scores` is `x * c` for a constant that can safely join the scale,
  /// merges `c` into the scale of all later calls and returns `x`. Otherwise
  /// returns `scores`. Merging changes the units of the max, so `step` must be
  /// the kernel's only step, and must start from the lowest f32.
  ///
  /// If `c` is a work item's own, as an 8-bit K's scale is, the second result
  /// is the scalar that `x` still lacks: usually 1. Otherwise that is null.
  std::pair<Value, Value> absorbFactor(OnlineStepOp step, Value scores);

  /// Moves a weight that is the same throughout a work item from P to the
  /// output. `step` must be as for `absorbFactor`.
  void absorbWeight(OnlineStepOp step);

  /// Moves PV to f16 or e4m3 if Q, K and V all have 8 bits. `step` must be as
  /// for `absorbFactor`, and its weight have been absorbed if it can be.
  void chooseValueType(OnlineStepOp step);

  /// Builds the start of a loop over `step`, whose output has this shape.
  History startHistory(OnlineStepOp step, int64_t rows, int64_t columns);
  /// Builds the whole accumulator at the end of a loop that has a `total`, and
  /// whose tiles have so many `keys`.
  Value addFlushed(Value acc, const History &history, int64_t keys);

  /// Adds a tile of scores to `state` and `history`. `loadValues` builds the
  /// tile of V, and is called just before PV, so that the load comes no earlier
  /// than it must. `getFactors` likewise builds W for P, if the step has a
  /// `weight` region.
  OnlineState accumulate(OnlineStepOp step, Value scores, OnlineState state,
                         History &history,
                         function_ref<Value(Value)> getFactors,
                         function_ref<Value()> loadValues);

  /// These three finish a state. `sink` is null, or for each row the score of
  /// one more key, whose value is 0. A row that has seen no key has an output
  /// of 0. All are f32.
  Value getOutput(NormalizeOp normalize, OnlineState state, Value sink);
  Value getLse(NormalizeOp normalize, OnlineState state, Value sink);
  /// Returns `m` and `total` such that the LSE is `m + log(total)`. Unlike that
  /// sum, the pair loses nothing to rounding where the scores are large.
  std::pair<Value, Value> getLseAndTotal(NormalizeOp normalize,
                                         OnlineState state, Value sink);

  /// Returns the type of PV's operands. Times the scales of an 8-bit V, P needs
  /// the range of bf16.
  Type getValueType(OnlineStepOp step) const;

  Value convert(Value tile, Type element);

private:
  /// The softmax of one tile of scores, before normalization.
  struct TileSoftmax {
    Value p;
    /// A tile with the row sums of P: either P itself, or partial sums of it.
    Value terms;
    /// The max that P is relative to, and the factor that rescales the state
    /// from the old max to this one.
    Value max, alpha;
    Value backOff{};
    /// The accumulator times alpha, or null if that is still to do.
    Value acc{};
  };

  /// What a search for the max leaves to do: `P = exp2(scores * scale +
  /// shift)`.
  struct Shifted {
    Value scores, shift;
  };

  /// What a guarded step first computes P from.
  struct Guess {
    Shifted shifted;
    Value max, alpha, backOff;
    /// With a back-off, M x 1: whether a search has moved a max of the rows
    /// that decide together, and whether there was no search.
    Value hasMoved{}, isUnproved{};
  };

  bool isWeighted(OnlineStepOp step) const {
    return !step.getWeight().empty() && !commonWeight;
  }
  bool isLazy(OnlineStepOp step) const;
  bool isGuarded(OnlineStepOp step) const;
  Value absorbIfInRange(Value factor);
  Value scaledDifference(Value x, Value y, Value scale);
  Value exceedsSlack(Value max, Value oldMax, Value scale);
  std::pair<Value, Value> findMax(Value scores, Value oldMax, Value scale,
                                  bool isLazy);
  Shifted shiftBy(Value max, Value scores, Value scale);
  Value addGain(Value exponent);
  Value removeGain(Value x);
  Value exponentiate(Shifted shifted, Value scale);
  TileSoftmax softmax(Value scores, Value oldMax, Value scale, bool isLazy);

  /// SoftmaxGuard.cpp has these.
  TileSoftmax guardedSoftmax(Value scores, OnlineState state, Value backOff,
                             Value scale, Type element);
  Value startBackOff(OnlineStepOp step, int64_t rows, int64_t columns);
  Value sumPartially(Value p);
  Value prolong(Value backOff, Value oldMax);
  SmallVector<Value> finish(Value p, Type element, ValueRange rest);
  Guess searchIfBackingOff(const Guess &guess, Value isLarge, Value scale);

  /// Builds a branch that gives `rare()` if any of the `flags` is set.
  ValueRange unlessAny(ValueRange flags, ValueRange usual,
                       function_ref<SmallVector<Value>()> rare);

  /// ByteWeights.cpp has these.
  TileSoftmax byteSoftmax(Value scores, OnlineState state, History &history,
                          Value scale);
  ValueRange exponentiateInBranch(Value max, Value scores, Value scale);
  Value flushIfDue(Value acc, History &history, int64_t keys);
  Value addTotal(Value acc, const History &history);

  std::pair<Value, Value> getShift(Value max, Value scale);
  Value getScale(Value written);
  Value exp(Value x);
  Value log(Value x);

  Value spread(Value value, Type like) { return attn::spread(b, value, like); }
  Value constant(double value, Value like);
  arith::FastMathFlags getApproximation() const;

  IndexBuilder &b;
  const IRMapping &scalars;
  const DecomposePassOptions &options;
  /// The factor that `absorbFactor` has moved from the scores to the scale.
  float absorbed = 1;
  Value absorbedOnDevice;
  /// Null, or what `absorbWeight` has moved.
  Value commonWeight;
  /// P, the sum and the accumulator are too large by this power of two.
  int gain = 0;
  /// Null, or the type of PV's operands that `chooseValueType` has set.
  Type valueType;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_ONLINESOFTMAXSTEP_H
