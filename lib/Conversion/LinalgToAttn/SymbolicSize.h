//===- SymbolicSize.h -------------------------------------------*- C++ -*-===//
//
// Sizes as products of symbols, so that reshapes of dynamic tensors can be
// compared.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SYMBOLICSIZE_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SYMBOLICSIZE_H

#include "fa3/Support/IndexBuilder.h"

#include <map>

namespace mlir::fa3::attn {

/// A fraction times powers of the symbols of a `SizeAnalysis`.
class SymbolicSize {
public:
  SymbolicSize(uint64_t value = 1) : numerator(value) {}

  SymbolicSize operator*(const SymbolicSize &other) const;
  SymbolicSize operator/(const SymbolicSize &other) const;
  bool operator==(const SymbolicSize &other) const {
    return tie() == other.tie();
  }
  bool operator!=(const SymbolicSize &other) const {
    return tie() != other.tie();
  }
  /// Some order, for use as a key.
  bool operator<(const SymbolicSize &other) const {
    return tie() < other.tie();
  }

  /// Whether `other` is a multiple of this, whatever the symbols are.
  bool divides(const SymbolicSize &other) const;

  /// Returns the value, or `ShapedType::kDynamic`.
  int64_t getStatic() const;

private:
  friend class SizeAnalysis;
  using Powers = std::map<unsigned, int64_t>;

  std::tuple<uint64_t, uint64_t, const Powers &> tie() const {
    return {numerator, denominator, powers};
  }

  uint64_t numerator, denominator = 1;
  Powers powers;
};

/// Follows sizes back to the tensors and integers that they first come from.
/// No op may be erased while this is in use.
class SizeAnalysis {
public:
  SymbolicSize getDim(Value tensor, int64_t dim);
  SmallVector<SymbolicSize> getShape(Value tensor);
  SymbolicSize getInteger(OpFoldResult integer);

  /// Returns the values that `build` would use.
  SmallVector<Value> getSources(const SymbolicSize &size) const;
  OpFoldResult build(IndexBuilder &b, const SymbolicSize &size) const;

private:
  /// A dimension of a tensor, or an integer.
  using Symbol = std::pair<Value, int64_t>;
  static constexpr int64_t kInteger = -1;

  SymbolicSize lookup(Symbol symbol);
  std::optional<SymbolicSize> deriveDim(Value tensor, int64_t dim);
  std::optional<SymbolicSize> deriveInteger(Value integer);
  bool isNonNegative(Value integer);

  SmallVector<Symbol> symbols;
  DenseMap<Symbol, SymbolicSize> known;
  unsigned depth = 0;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SYMBOLICSIZE_H
