//===- StepAlgebra.h --------------------------------------------*- C++ -*-===//
//
// The arithmetic of an online softmax on tiles, apart from where the tiles come
// from.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_STEPALGEBRA_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_STEPALGEBRA_H

#include "RegionEvaluator.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"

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

  /// Adds a tile of scores to `state`. `loadValues` builds the tile of V.
  OnlineState accumulate(OnlineStepOp step, Value scores, OnlineState state,
                         function_ref<Value()> loadValues);

  /// `sink` is null, or a score for each row.
  Value getOutput(NormalizeOp normalize, OnlineState state, Value sink);
  Value getLse(NormalizeOp normalize, OnlineState state, Value sink);

private:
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
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_STEPALGEBRA_H
