//===- Polynomial.h ---------------------------------------------*- C++ -*-===//
//
// Sums of products of unknowns, in a normal form. Two spellings of a gradient
// are the same function of the reals if they expand to the same polynomial:
//
//   P * dP - P * delta     and     (dP / T - delta / T) * (P * T)
//
// Exponents may be negative. An unknown that is 0 or 1, for a condition, equals
// its powers.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_POLYNOMIAL_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_POLYNOMIAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <optional>

namespace mlir::fa3::attn {

struct Unknown {
  bool operator<(const Unknown &other) const { return number < other.number; }
  bool operator==(const Unknown &other) const { return number == other.number; }

  unsigned number;
  bool isCondition = false;
};

/// The exponent of each unknown, which is never 0.
using Monomial = std::map<Unknown, int>;

class Polynomial {
public:
  Polynomial(double constant = 0, const Monomial &monomial = {});
  Polynomial(Unknown unknown) : Polynomial(1, {{unknown, 1}}) {}

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;

  /// Fails unless this is one term, in which there is no condition.
  std::optional<Polynomial> invert() const;

  /// Returns the one term whose product with `other` is this, if there is one.
  std::optional<Polynomial> divide(const Polynomial &other) const;

  /// Replaces each monomial, and keeps its coefficient.
  Polynomial map(function_ref<Polynomial(const Monomial &)> replace) const;

  /// Returns the value of a constant other than 0.
  std::optional<double> getConstant() const;

  const std::map<Monomial, double> &getTerms() const { return terms; }

  /// Whether two coefficients differ by no more than a few roundings to f32, as
  /// `c * c` does from its folded product.
  static bool areClose(double x, double y);

private:
  std::map<Monomial, double> terms;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_POLYNOMIAL_H
