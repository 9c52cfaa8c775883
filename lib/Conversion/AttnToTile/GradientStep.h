//===- GradientStep.h -------------------------------------------*- C++ -*-===//
//
// The arithmetic between a gradient's MMAs. From the tiles S and dP, and from
// the LSE and δ as a row or a column, with W from a `weight` region:
//
//   P  = exp(score(S) - LSE)
//   dS = score′(S) ∘ P ∘ (W ∘ dP - δ)
//
// 1. Both are masked last. A hidden position may hold NaN in S, in dP or in the
//    derivative, which no factor of 0 would cancel.
// 2. Under `fast-math` the exponent is one FMA, which includes a score's final
//    factor. Where an LSE is so large that rounding would show, or is -inf, the
//    warp subtracts it from the rounded scores, as the forward pass did.
// 3. A derivative that is the same in the whole kernel multiplies the finished
//    sum, and not each dS.
// 4. With `terms`, the MMAs have subtracted δ from dP. They may also have
//    shifted S by as much as lowers the score by the LSE, unless that is
//    coarse.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_GRADIENTSTEP_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_GRADIENTSTEP_H

#include "RegionEvaluator.h"

namespace mlir::fa3::attn {

/// Builds whether an LSE is too large for one FMA, or is infinite.
Value isCoarse(IndexBuilder &b, Value lse);

/// Builds a tile of P, and one of dS if the op `needsSlopes`.
class GradientAlgebra {
public:
  GradientAlgebra(IndexBuilder &b, RegionEvaluator &regions, GradientOp op,
                  bool fastMath)
      : b(b), regions(regions), op(op), fastMath(fastMath) {}

  /// Returns the scalar by which `key_sum` is still to be multiplied, or null.
  static Value getFinalFactor(GradientOp op);

  /// `weightGradients` is dP, or null if the op needs no dS. `delta` is
  /// null if it has been subtracted.
  void evaluateScore(Value products, Value weightGradients, Value delta);
  /// Follows `evaluateScore`. `readLse` builds the tile of LSEs. `flag` is null
  /// unless the products are shifted, and then says for which LSEs they are
  /// not.
  Value getWeights(function_ref<Value()> readLse, Value flag);
  /// `weights` is P.
  Value getScoreGradients(Value weights);
  /// Builds `W ∘ tile`. `weights` is P.
  Value reweigh(Value tile, Value weights);

private:
  /// Subtracts `delta` from `slopes`, unless that has been done.
  void subtractDelta();
  Value subtractExactly(Value scores, Value lse);
  Value constant(double value, Value like) {
    return tile::createFloatConstant(b, like.getType(), value);
  }

  IndexBuilder &b;
  RegionEvaluator &regions;
  GradientOp op;
  bool fastMath;
  Value scores;
  /// dP, on its way to `score′(S) ∘ (W ∘ dP - δ)`.
  Value slopes;
  Value delta, derivatives;
  /// W, once `reweigh` has needed it.
  Value factors;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_GRADIENTSTEP_H
