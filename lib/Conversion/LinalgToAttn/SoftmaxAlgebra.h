//===- SoftmaxAlgebra.h -----------------------------------------*- C++ -*-===//
//
// Expands the formulas around one softmax into polynomials. Whatever is no sum,
// product, quotient or select is an unknown. Beyond that it knows:
//
// 1. Each spelling of the weights is the one unknown P.
// 2. An exponential of the scores is P * T, where the unknown T is the total of
//    the exponentials with the same shifts. It is not negative.
// 3. A sum along the keys is linear, and that of P is 1, less any sink's
// weight.
// 4. P is 0 where the mask hides a key.
//
// Casts between floats of 16 bits or more are ignored.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXALGEBRA_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXALGEBRA_H

#include "Polynomial.h"
#include "SoftmaxMatch.h"

namespace mlir::fa3::attn {

class SoftmaxAlgebra {
public:
  /// `visible` are the conditions whose conjunction is the mask.
  SoftmaxAlgebra(ElementFormulas &formulas, const Coordinate &key,
                 const Weights &weights, ArrayRef<Value> visible);

  Polynomial expand(Value formula);

  /// Returns the derivative of `formula` by its part `variable`. Fails if that
  /// is under an op other than arithmetic, a select, `exp` and `tanh`.
  std::optional<Polynomial> differentiate(Value formula, Value variable);

  Polynomial sumOverKeys(const Polynomial &x);

  /// Returns the factor, the same for all elements, that takes `y` to `x`.
  std::optional<Polynomial> getRatio(const Polynomial &x, const Polynomial &y);

  Polynomial getWeight() const { return weight; }

private:
  /// What an unknown may change with.
  enum class Variation { None, Row, Key };

  Unknown create(Variation variation, bool isCondition = false);
  Unknown getUnknown(Value formula);
  bool isTotal(Value formula);
  Polynomial getCondition(Value formula);
  Polynomial getReciprocal(Value formula);
  Polynomial applyMask(const Polynomial &x) const;
  std::optional<Polynomial> expandSoftmax(Value formula);
  std::optional<Polynomial> expandArithmetic(Value formula);
  std::optional<Polynomial> derive(Value formula, ArrayRef<Polynomial> slopes);

  ElementFormulas &formulas;
  const Coordinate &key;
  const Weights &weights;
  SoftmaxMatcher softmax;

  /// By each unknown's number.
  SmallVector<Variation> variations;
  Unknown weight;
  Polynomial sinkWeight;
  /// The value that a condition has wherever P is not 0.
  std::map<Unknown, bool> masks;
  DenseMap<Value, Polynomial> expanded;
  DenseMap<Value, Unknown> unknowns;
  std::map<Monomial, Unknown> sums;
  SmallVector<std::pair<Exponential, Unknown>> totals;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_SOFTMAXALGEBRA_H
