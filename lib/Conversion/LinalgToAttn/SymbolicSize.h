//===- SymbolicSize.h -------------------------------------------*- C++ -*-===//
//
// Represents dynamic sizes as products of symbols. To follow an element through
// a reshape, fusion must know which sizes are equal and which divide others:
//
//   tensor<?x?x64xf16>                     [s0, s1, 64]
//   collapsed to tensor<?x64xf16>          [s0 * s1, 64]
//   expanded by %n = divsi(%dim0, %s1)     [s0, s1, 64] again
//
// Reshapes only multiply and divide, so there are no sums. A size that is
// computed in any other way is a new symbol, which is always correct and at
// worst hides an equality.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SYMBOLICSIZE_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SYMBOLICSIZE_H

#include "fa3/Support/IndexBuilder.h"

#include <map>

namespace mlir::fa3::attn {

/// A monomial: `numerator / denominator` times integer powers of the symbols of
/// a `SizeAnalysis`. It is kept in lowest terms, so equal monomials compare
/// equal.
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
  /// An arbitrary total order for map keys. It does not compare magnitudes.
  bool operator<(const SymbolicSize &other) const {
    return tie() < other.tie();
  }

  /// Whether `other` is a nonzero multiple of this size, for all values of the
  /// symbols.
  bool divides(const SymbolicSize &other) const;

  /// Returns the value, or `ShapedType::kDynamic`.
  int64_t getStatic() const;

private:
  friend class SizeAnalysis;
  /// Maps a symbol's number to its exponent, which is never 0.
  using Powers = std::map<unsigned, int64_t>;

  std::tuple<uint64_t, uint64_t, const Powers &> tie() const {
    return {numerator, denominator, powers};
  }

  uint64_t numerator, denominator = 1;
  Powers powers;
};

/// Derives sizes from the tensor dimensions and integers that first introduce
/// them, which become the symbols. Results are cached by value, so no op may be
/// erased while the analysis is in use.
class SizeAnalysis {
public:
  SymbolicSize getDim(Value tensor, int64_t dim);
  SmallVector<SymbolicSize> getShape(Value tensor);
  SymbolicSize getInteger(OpFoldResult integer);

  /// Returns the values behind the symbols of `size`. They must dominate the
  /// point at which `size` is built.
  SmallVector<Value> getSources(const SymbolicSize &size) const;
  /// Builds `size` as an index, or returns an attribute if it is static.
  OpFoldResult build(IndexBuilder &b, const SymbolicSize &size) const;

private:
  /// A tensor and one of its dimensions, or an integer and `kInteger`.
  using Symbol = std::pair<Value, int64_t>;
  static constexpr int64_t kInteger = -1;

  /// Returns the size that `symbol` derives from, or else a new symbol.
  SymbolicSize lookup(Symbol symbol);
  std::optional<SymbolicSize> deriveDim(Value tensor, int64_t dim);
  std::optional<SymbolicSize> deriveInteger(Value integer);
  /// Whether all symbols of `integer` are tensor dimensions, which unlike other
  /// integers cannot be negative.
  bool isNonNegative(Value integer);

  SmallVector<Symbol> symbols;
  DenseMap<Symbol, SymbolicSize> known;
  unsigned depth = 0;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SYMBOLICSIZE_H
