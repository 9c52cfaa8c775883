//===- Coordinate.h ---------------------------------------------*- C++ -*-===//
//
// Describes the position of an element symbolically, in a form that survives
// reshapes. An axis is a variable that ranges over one dimension of PV's
// result, or over a reduction. A coordinate is a mixed-radix number whose
// digits are pieces of axes. With h over 32 heads and i over 128 queries:
//
//   tensor<32x128>                [h, i]
//   expanded to tensor<8x4x128>   [h / 4, h % 4, i]
//   collapsed to tensor<8x512>    [h / 4, (h % 4) * 128 + i]
//
// A reshape only regroups digits, and a transpose only permutes coordinates.
// Unlike affine expressions with floordiv and mod, lists of digits have a
// canonical form and allow dynamic divisors. So two routes to the same element
// give equal coordinates.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_COORDINATE_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_COORDINATE_H

#include "SymbolicSize.h"

namespace mlir::fa3::attn {

/// A piece of an axis: `x % high / low`, where x is the position along `axis`.
/// The whole axis has a `low` of 1, and its size as `high`.
struct Digit {
  SymbolicSize getSize() const { return high / low; }
  auto tie() const { return std::tie(axis, low, high); }
  bool operator==(const Digit &other) const { return tie() == other.tie(); }
  bool operator<(const Digit &other) const { return tie() < other.tie(); }

  unsigned axis;
  SymbolicSize low, high;
};

/// A position in one dimension: `offset` plus the mixed-radix number that
/// `digits` form, with the most significant digit first.
struct Coordinate {
  /// Appends a least significant digit. Adjacent pieces of an axis merge and
  /// digits of size 1 vanish, which keeps the list canonical.
  void append(const Digit &digit);

  /// Returns the number of values that the coordinate takes.
  SymbolicSize getSize() const;
  bool sharesAxisWith(const Coordinate &other) const;

  /// Returns the quotient and the remainder, if both are lists of digits. For
  /// that, `divisor` must be the product of the lowest digits' sizes and a
  /// factor of the next digit's size.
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
  /// Whether the coordinate covers its entire dimension, and not a slice of it.
  /// This is a flag because an op's semantics often imply it where the symbolic
  /// sizes do not.
  bool isWhole = true;
};

using Coordinates = std::vector<Coordinate>;

/// Returns the position of the same element after a reshape from the shape
/// `from` to the shape `to`. Fails if the new dimensions do not split the
/// digits evenly.
std::optional<Coordinates> reshape(ArrayRef<Coordinate> position,
                                   ArrayRef<SymbolicSize> from,
                                   ArrayRef<SymbolicSize> to);

/// The element of `tensor` at `position`. As the axes vary, it ranges over all
/// elements that the computation touches.
struct Access {
  bool isWhole() const;
  bool sharesAxisWith(const Coordinate &coordinate) const;

  Type getElementType() const;

  Value tensor;
  Coordinates position;
  /// If set, `tensor` is the result of a `tensor.reshape`, and the access means
  /// the same reshape of this value. See `findSources`.
  Value reshaped = nullptr;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_COORDINATE_H
