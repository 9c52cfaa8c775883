//===- AccessMapper.h -------------------------------------------*- C++ -*-===//
//
// Says which elements of an op's operands and results belong together.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ACCESSMAPPER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ACCESSMAPPER_H

#include "Coordinate.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fa3::attn {

/// Whether `op` is `arith` or `math` on whole tensors.
bool isTensorArithmetic(Operation *op);

/// Names axes, and follows positions along them through single ops.
class AccessMapper {
public:
  explicit AccessMapper(SizeAnalysis &sizes) : sizes(sizes) {}

  Coordinate createAxis(const SymbolicSize &size);
  const SymbolicSize &getAxisSize(unsigned axis) const { return axes[axis]; }

  /// Names each dimension of `tensor` with a new axis.
  Access createAccess(Value tensor);

  /// Returns the element at `position`, and works out where that is whole.
  Access createAccess(Value tensor, Coordinates position);

  /// Returns what `access` reads, if it is of a cast, a reshape or a slice.
  std::optional<Access> getViewed(const Access &access);

  /// The loops of a linalg op while it computes one element.
  struct Iteration {
    Coordinates loops;
    /// Set if the op reduces.
    std::optional<Coordinate> reduced;
  };

  /// `nameReduced` is given the length of the reduction, of which there may be
  /// only one.
  std::optional<Iteration>
  getIteration(const Access &result,
               function_ref<Coordinate(const SymbolicSize &)> nameReduced);

  std::optional<Access> getOperand(OpOperand &operand,
                                   ArrayRef<Coordinate> loops);

  /// Returns the elements that the one at `position` goes into through `use`,
  /// in those results where that is one element.
  SmallVector<Access> getResults(OpOperand &use, ArrayRef<Coordinate> position);

  SizeAnalysis &sizes;

private:
  /// Follows `access` to `other`, across `op` if that is a cast or a reshape.
  std::optional<Access> crossReshape(Operation *op, const Access &access,
                                     Value other);

  SmallVector<SymbolicSize> axes;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ACCESSMAPPER_H
