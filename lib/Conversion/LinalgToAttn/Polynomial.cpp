//===- Polynomial.cpp -----------------------------------------------------===//
//
// The arithmetic of polynomials. A term whose coefficient cancels is dropped.
//
//===----------------------------------------------------------------------===//

#include "Polynomial.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3::attn;

Polynomial::Polynomial(double constant, const Monomial &monomial) {
  if (constant != 0)
    terms[monomial] = constant;
}

bool Polynomial::areClose(double x, double y) {
  return std::abs(x - y) <= 0x1p-21 * std::abs(x);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[monomial, coefficient] : other.terms) {
    double &own = sum.terms[monomial];
    if (areClose(own, -coefficient))
      sum.terms.erase(monomial);
    else
      own += coefficient;
  }
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial &other) const {
  return *this + other * -1.0;
}

static Monomial multiply(Monomial x, const Monomial &y) {
  for (auto [unknown, exponent] : y) {
    int &own = x[unknown];
    own = unknown.isCondition ? 1 : own + exponent;
    if (own == 0)
      x.erase(unknown);
  }
  return x;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[x, a] : terms)
    for (const auto &[y, b] : other.terms)
      product = product + Polynomial(a * b, multiply(x, y));
  return product;
}

std::optional<Polynomial> Polynomial::invert() const {
  if (terms.size() != 1)
    return std::nullopt;
  Monomial inverse = terms.begin()->first;
  for (auto &[unknown, exponent] : inverse) {
    if (unknown.isCondition)
      return std::nullopt;
    exponent = -exponent;
  }
  return Polynomial(1 / terms.begin()->second, inverse);
}

std::optional<Polynomial> Polynomial::divide(const Polynomial &other) const {
  if (terms.empty() || terms.size() != other.terms.size())
    return std::nullopt;
  // The quotient takes the first term of `other` to some term of this.
  auto withoutConditions = [](const auto &term) {
    Monomial rest;
    llvm::copy_if(term.first, std::inserter(rest, rest.end()),
                  [](auto power) { return !power.first.isCondition; });
    return Polynomial(term.second, rest);
  };
  Polynomial inverse = *withoutConditions(*other.terms.begin()).invert();
  for (const auto &term : terms)
    if (Polynomial quotient = withoutConditions(term) * inverse;
        (*this - quotient * other).terms.empty())
      return quotient;
  return std::nullopt;
}

Polynomial
Polynomial::map(function_ref<Polynomial(const Monomial &)> replace) const {
  Polynomial sum;
  for (const auto &[monomial, coefficient] : terms)
    sum = sum + replace(monomial) * coefficient;
  return sum;
}

std::optional<double> Polynomial::getConstant() const {
  if (terms.size() != 1 || !terms.begin()->first.empty())
    return std::nullopt;
  return terms.begin()->second;
}
