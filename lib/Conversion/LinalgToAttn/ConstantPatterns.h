//===- ConstantPatterns.h ---------------------------------------*- C++ -*-===//
//
// Finds the formula behind a dense constant that is an iota or a band.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_CONSTANTPATTERNS_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_CONSTANTPATTERNS_H

#include "ElementFormula.h"

#include <variant>

namespace mlir::fa3::attn {

/// Reads each constant once, however many attentions use it.
class ConstantPatterns {
public:
  /// Returns the formula for an element of `constant`, or null.
  Value getElement(ElementFormulas &formulas, ElementsAttr constant,
                   ArrayRef<Coordinate> position);

  /// Integers that are `first` plus a step for each position in each dimension.
  struct Ramp {
    int64_t first;
    SmallVector<int64_t> steps;
  };

  /// `inside` where the column less the row is from `low` to `high`.
  struct Band {
    size_t rowDim, columnDim;
    std::optional<int64_t> low;
    int64_t high;
    TypedAttr inside, outside;
  };

  using Pattern = std::variant<std::monostate, TypedAttr, Ramp, Band>;

private:
  DenseMap<Attribute, Pattern> known;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_CONSTANTPATTERNS_H
