//===- ConstantPatterns.h ---------------------------------------*- C++ -*-===//
//
// Recovers a formula of the position from a dense constant. Exporters fold
// `arange` and `tril` into constants, but a mask can bound the key loop only as
// a comparison of positions:
//
//   splat   dense<1.0>                 1.0
//   ramp    dense<[3, 5, 7]>           3 + 2 * i
//   band    dense<[[1, 0], [1, 1]]>    select(j - i <= 0, 1, 0)
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_CONSTANTPATTERNS_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_CONSTANTPATTERNS_H

#include "ElementFormula.h"

#include <variant>

namespace mlir::fa3::attn {

/// Caches each constant's pattern, since all layers of a model share one mask
/// and checking a pattern reads every element.
class ConstantPatterns {
public:
  /// Returns the formula for an element of `constant`, or null if the constant
  /// follows no pattern.
  Value getElement(ElementFormulas &formulas, ElementsAttr constant,
                   ArrayRef<Coordinate> position);

  /// The integers `first + sum(steps[d] * position[d])`.
  struct Ramp {
    int64_t first;
    SmallVector<int64_t> steps;
  };

  /// `inside` where `low <= column - row <= high`, and `outside` elsewhere. A
  /// triangle has no `low`. The matrix repeats along all other dimensions.
  struct Band {
    size_t rowDim, columnDim;
    std::optional<int64_t> low;
    int64_t high;
    TypedAttr inside, outside;
  };

  /// No pattern, a splat's value, a ramp or a band.
  using Pattern = std::variant<std::monostate, TypedAttr, Ramp, Band>;

private:
  DenseMap<Attribute, Pattern> known;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_CONSTANTPATTERNS_H
