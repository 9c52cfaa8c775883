//===- RegionEvaluator.h ----------------------------------------*- C++ -*-===//
//
// Applies the scalar code in an op's regions to whole tiles.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_REGIONEVALUATOR_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_REGIONEVALUATOR_H

#include "fa3/Dialect/Attn/Analysis/FloatTolerance.h"
#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::fa3::attn {

using tile::spread;

/// Returns `x` and `c` if `value` is `x * c` for a constant, or else `value`
/// and 1.
std::pair<Value, float> splitFactor(Value value);

/// Verifies that `mapping` has a memref for the tensor that `op` reads or
/// measures.
LogicalResult verifySource(Operation *op, const IRMapping &mapping);

/// Keeps each value at the smallest shape that holds it: a scalar, a row, a
/// column or a tile.
class RegionEvaluator {
public:
  /// `outside` maps the values around the ops to those that `b` can use.
  RegionEvaluator(IndexBuilder &b, const IRMapping &outside, bool fastMath)
      : outside(outside), b(b), fastMath(fastMath) {}

  /// Verifies that the regions of `op` can be evaluated.
  LogicalResult verify(Operation *op) const;

  /// Builds `value`, of a region, as a tile of the shape of `products`, which
  /// are the region's argument if it has one.
  Value evaluate(Value value, const Loops &loops, Value products);

  /// The same for several values of one region, which share their parts. `use`
  /// is given each tile as soon as it is built.
  void evaluate(ArrayRef<Value> values, const Loops &loops, Value products,
                function_ref<void(Value)> use);

  /// Builds what the `weight` region of `op` yields for a tile. It may be NaN
  /// at a hidden key, so it is replaced with 0 where the probability is 0.
  Value evaluateWeight(ScoredOp op, Value probabilities);

  const IRMapping &outside;

private:
  Value build(Operation &op, ArrayRef<Value> operands, const Loops &loops,
              ArrayRef<int64_t> tileShape);
  Value apply(Operation &op, ArrayRef<Value> operands, RankedTensorType like);
  Value read(tensor::ExtractOp op, ArrayRef<Value> operands, const Loops &loops,
             RankedTensorType like);
  Value foldIotas(Operation &op, ArrayRef<Value> operands,
                  RankedTensorType like);
  Value foldFactors(Operation &op, ArrayRef<Value> operands);

  /// Whether `op` may be computed in a way that rounds differently.
  bool mayRewrite(Operation &op) const {
    return fastMath && tolerances.lookup(&op) == Tolerance::Rewrites;
  }

  IndexBuilder &b;
  bool fastMath;
  Tolerances tolerances;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_REGIONEVALUATOR_H
