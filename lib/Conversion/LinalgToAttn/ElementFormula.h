//===- ElementFormula.h -----------------------------------------*- C++ -*-===//
//
// A formula computes one element of a tensor from the element's position. It is
// an SSA value in a detached block of scalar ops, so upstream's folders and
// matchers work on it, and a region is built by cloning it. A scaled, causal
// score at query i and key j is:
//
//   select(Position(j) <= Position(i), Contraction(%s, i, j) * 0.125, -inf)
//
// `Position` and `Contraction` are terms, which stand for whatever is not
// scalar arithmetic. Arithmetic is folded and uniqued as it is built, so
// matchers compare formulas with `==` on values.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTFORMULA_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTFORMULA_H

#include "Coordinate.h"
#include "mlir/IR/BuiltinOps.h"

#include <deque>

namespace mlir::fa3::attn {

/// A node of a formula that is not scalar arithmetic. In the block it is an
/// `unrealized_conversion_cast`, whose operands are the formulas that the term
/// depends on.
struct Term {
  enum class Kind {
    /// The scalar `source`, which is defined outside the traced linalg op.
    Scalar,
    /// The symbolic `size`, as an index.
    Size,
    /// The value of `coordinate`, which has no offset, as an index.
    Position,
    /// The element of the tensor `source` whose indices are the operands.
    Load,
    /// A load whose `source` is the result of a contraction, and so may be S.
    Contraction,
    /// The `linalg.softmax` of the first operand along `coordinate`. A third
    /// operand is one more score, which has no key.
    Softmax,
    /// A reduction along `coordinate`. If it has a `combiner`, operand 0 is the
    /// initial value and operand 1 the reduced element. Any further operands
    /// only record what the result depends on.
    Reduction,
    /// A function of the operands that rounds as no kernel does: to fewer than
    /// 16 bits, or not to nearest. It is opaque, so that no match drops the
    /// rounding.
    Rounding,
    /// The dot product of a query and a key: the argument of a score region.
    Product,
  };

  Kind kind;
  Value source = nullptr;
  Coordinate coordinate{};
  Operation *combiner = nullptr;
  attn::SymbolicSize size{};
};

/// Builds and owns formulas. They never refer to the traced IR through
/// operands, so tracing adds no uses to it.
class ElementFormulas {
public:
  explicit ElementFormulas(Location loc);

  Value getConstant(TypedAttr value);
  Value getIndex(int64_t value);
  Value getPosition(const Coordinate &coordinate);
  /// Creates a new term. Terms are not uniqued here: the tracer remembers the
  /// one for each element.
  Value createTerm(const Term &term, Type type, ValueRange operands = {});

  /// Applies the scalar form of `op` to `operands`.
  Value apply(Operation *op, Type type, ValueRange operands);

  template <typename OpT, typename... Args>
  Value apply(Args &&...args) {
    return simplify(OpT::create(b, std::forward<Args>(args)...));
  }

  Value invert(Value condition);
  Value convertFloat(Value value, Type type);

  /// Returns the term that `value` stands for, or null if `value` is arithmetic
  /// or, in the second form, a term of another kind.
  const Term *getTerm(Value value) const { return terms.lookup(value); }
  const Term *getTerm(Value value, Term::Kind kind) const;

  /// Whether `value` or one of its parts is a term of `kind`.
  bool contains(Value value, Term::Kind kind) const;

  /// Whether `value` changes with an axis of `coordinate`.
  bool variesWith(Value value, const Coordinate &coordinate) const;

  /// Whether `value` is the same for all elements.
  bool isUniform(Value value) const;

private:
  Value simplify(Operation *op);
  Value distribute(Operation *op);
  Value share(Operation *op);

  Block block;
  ImplicitLocOpBuilder b;
  /// A deque, because `terms` points into it.
  std::deque<Term> storage;
  DenseMap<Value, const Term *> terms;
  DenseMap<Attribute, Value> constants;
  std::map<SmallVector<Digit, 1>, Value> positions;
};

/// Returns `value` and all of its subformulas, each after its operands.
SetVector<Value> getParts(Value value);

/// Whether `op` rounds to a float of fewer than 16 bits, or in a given mode.
/// Such a rounding is part of the function, and a kernel may not replace it
/// with a more precise result.
bool roundsCoarsely(Operation *op);

/// Looks through conversions between float types of 16 bits or more.
Value withoutCasts(Value value);

/// Returns the value of a formula that is a float constant.
std::optional<APFloat> getFloat(Value value);
bool isZero(Value value);

/// Whether a sum that starts from `value` starts from 0. The first step of an
/// online softmax, which is all that IREE's decomposition has, rescales that 0.
bool isEmptyState(Value value);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTFORMULA_H
