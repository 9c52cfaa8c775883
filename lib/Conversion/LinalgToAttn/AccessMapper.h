//===- AccessMapper.h -------------------------------------------*- C++ -*-===//
//
// Maps the position of an element across one op: backward from a result to the
// operands, or forward from an operand to the results. It knows linalg's
// indexing maps and the tensor dialect's views, but nothing about the values
// that an op computes. A mapping fails if the new position is no `Coordinate`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ACCESSMAPPER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ACCESSMAPPER_H

#include "Coordinate.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fa3::attn {

/// Whether `op` is an elementwise `arith` or `math` op on ranked tensors.
bool isTensorArithmetic(Operation *op);

/// Creates the axes of one match, and maps positions on those axes.
class AccessMapper {
public:
  explicit AccessMapper(SizeAnalysis &sizes) : sizes(sizes) {}

  /// Returns the coordinate that ranges over a new axis of `size` positions.
  Coordinate createAxis(const SymbolicSize &size);
  const SymbolicSize &getAxisSize(unsigned axis) const { return axes[axis]; }

  /// Returns an arbitrary element of `tensor`, with a new axis per dimension.
  Access createAccess(Value tensor);

  /// Returns the element at `position`, with each coordinate's `isWhole`
  /// derived from the sizes.
  Access createAccess(Value tensor, Coordinates position);

  /// If `access` is into a cast, a reshape or a unit-stride slice, returns the
  /// same element of that op's source. For a concatenation or an inserted slice
  /// it does so if one operand has all elements of the access.
  std::optional<Access> getViewed(const Access &access);

  /// The induction variables of a linalg op while it computes one element.
  struct Iteration {
    Coordinates loops;
    /// The induction variable of the reduction, if the op has one.
    std::optional<Coordinate> reduced;
  };

  /// Returns the iteration that computes `result`. At most one reduction loop
  /// may be longer than 1. `nameReduced` takes that loop's size, and returns
  /// the coordinate to use for it.
  std::optional<Iteration>
  getIteration(const Access &result,
               function_ref<Coordinate(const SymbolicSize &)> nameReduced);

  /// Returns the element of a linalg op's `operand` at the iteration `loops`.
  std::optional<Access> getOperand(OpOperand &operand,
                                   ArrayRef<Coordinate> loops);

  /// Returns, for each result of the owner of `use`, the element to which the
  /// operand's element at `position` contributes. A user that broadcasts the
  /// element has no such result.
  SmallVector<Access> getResults(OpOperand &use, ArrayRef<Coordinate> position);

  /// Returns the elements of all operands of the linalg op that owns `use`,
  /// where that operand is at `position`. The one loop which that leaves open
  /// takes the coordinate `open`, whose size it must have.
  std::optional<SmallVector<Access>> getSiblings(OpOperand &use,
                                                 ArrayRef<Coordinate> position,
                                                 const Coordinate &open);

  SizeAnalysis &sizes;

  /// The reshapes that a mapping has taken to keep their last size, though the
  /// IR does not show it. A rewrite must assert that they do.
  SetVector<tensor::ReshapeOp> trustedReshapes;

private:
  std::optional<Access> getJoinedPart(const Access &access);
  std::optional<Access> crossLeadingDims(tensor::ReshapeOp op,
                                         const Access &access, Value other);

  /// Follows `access` to `other`, across `op` if that is a cast or a reshape.
  std::optional<Access> crossReshape(Operation *op, const Access &access,
                                     Value other);

  SmallVector<SymbolicSize> axes;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ACCESSMAPPER_H
