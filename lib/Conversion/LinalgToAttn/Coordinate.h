//===- Coordinate.h ---------------------------------------------*- C++ -*-===//
//
// Positions in tensors, as digits of named axes. A reshape only regroups the
// digits.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_COORDINATE_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_COORDINATE_H

#include "SymbolicSize.h"

namespace mlir::fa3::attn {

/// `position % high / low`, for the position along an axis.
struct Digit {
  SymbolicSize getSize() const { return high / low; }
  auto tie() const { return std::tie(axis, low, high); }
  bool operator==(const Digit &other) const { return tie() == other.tie(); }
  bool operator<(const Digit &other) const { return tie() < other.tie(); }

  unsigned axis;
  SymbolicSize low, high;
};

/// A position in one dimension: `offset` plus the number that `digits` spell.
struct Coordinate {
  /// Adds a least significant digit. Equal numbers get equal lists, since
  /// neighbours merge and digits of size 1 vanish.
  void append(const Digit &digit);

  /// How many positions this takes.
  SymbolicSize getSize() const;
  bool sharesAxisWith(const Coordinate &other) const;

  /// Returns the quotient and the remainder, if `divisor` falls between digits
  /// or divides one.
  std::optional<std::pair<Coordinate, Coordinate>>
  divide(const SymbolicSize &divisor) const;

  auto tie() const { return std::tie(digits, offset, isWhole); }
  bool operator==(const Coordinate &other) const {
    return tie() == other.tie();
  }
  bool operator!=(const Coordinate &other) const { return !(*this == other); }
  bool operator<(const Coordinate &other) const { return tie() < other.tie(); }

  SmallVector<Digit, 1> digits;
  int64_t offset = 0;
  /// Whether this runs over all of its dimension. Ops often imply that where
  /// the sizes do not show it.
  bool isWhole = true;
};

using Coordinates = std::vector<Coordinate>;

/// Returns the same element's position after a reshape.
std::optional<Coordinates> reshape(ArrayRef<Coordinate> position,
                                   ArrayRef<SymbolicSize> from,
                                   ArrayRef<SymbolicSize> to);

/// An element of a tensor.
struct Access {
  bool isWhole() const;
  bool sharesAxisWith(const Coordinate &coordinate) const;

  Type getElementType() const;

  Value tensor;
  Coordinates position;
  /// If set, `tensor` is a `tensor.reshape` that is to be made of this instead.
  Value reshaped = nullptr;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_COORDINATE_H
