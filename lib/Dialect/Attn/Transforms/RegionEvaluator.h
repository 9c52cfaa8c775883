//===- RegionEvaluator.h ----------------------------------------*- C++ -*-===//
//
// Applies the scalar code in an op's regions to whole tiles.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_REGIONEVALUATOR_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_REGIONEVALUATOR_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::fa3::attn {

/// Repeats a scalar, a row or a column to the shape of `like`.
Value spread(IndexBuilder &b, Value value, Type like);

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

  const IRMapping &outside;

private:
  Value apply(Operation &op, ArrayRef<Value> operands, RankedTensorType like);
  Value read(tensor::ExtractOp op, ArrayRef<Value> operands, const Loops &loops,
             RankedTensorType like);
  Value foldIotas(Operation &op, ArrayRef<Value> operands,
                  RankedTensorType like);
  Value foldFactors(Operation &op, ArrayRef<Value> operands);

  IndexBuilder &b;
  bool fastMath;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_REGIONEVALUATOR_H
