//===- ElementFormula.h -----------------------------------------*- C++ -*-===//
//
// Formulas for single elements of tensors. They are scalar ops in a block of
// their own, folded and shared as they are built, so that equal formulas are
// the same value.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTFORMULA_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTFORMULA_H

#include "Coordinate.h"
#include "mlir/IR/BuiltinOps.h"

#include <deque>

namespace mlir::fa3::attn {

/// A part of a formula that is not scalar arithmetic. Its op's operands are the
/// formulas that it depends on.
struct Term {
  enum class Kind {
    /// `source`, from outside any linalg op.
    Scalar,
    /// `size`.
    Size,
    /// `coordinate`, which has no offset.
    Position,
    /// The element of `source` at the operands.
    Load,
    /// The same, where `source` is the result of a contraction.
    Contraction,
    /// The `linalg.softmax` of the first operand along `coordinate`.
    Softmax,
    /// Some reduction along `coordinate`. If it has a `combiner`, the operands
    /// are its first value and what is combined with that.
    Reduction,
    /// Some function of the operands that rounds as no kernel does: to fewer
    /// than
    /// 16 bits, or not to nearest. Nothing may look through it.
    Rounding,
    /// The argument of a score region.
    Product,
  };

  Kind kind;
  Value source = nullptr;
  Coordinate coordinate{};
  Operation *combiner = nullptr;
  attn::SymbolicSize size{};
};

class ElementFormulas {
public:
  explicit ElementFormulas(Location loc);

  Value getConstant(TypedAttr value);
  Value getIndex(int64_t value);
  Value getPosition(const Coordinate &coordinate);
  Value createTerm(const Term &term, Type type, ValueRange operands = {});

  /// Applies the scalar form of `op` to `operands`.
  Value apply(Operation *op, Type type, ValueRange operands);

  template <typename OpT, typename... Args>
  Value apply(Args &&...args) {
    return simplify(OpT::create(b, std::forward<Args>(args)...));
  }

  Value invert(Value condition);
  Value convertFloat(Value value, Type type);

  /// Returns the term that `value` is, if it is one, or one of `kind`.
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
  std::deque<Term> storage;
  DenseMap<Value, const Term *> terms;
  DenseMap<Attribute, Value> constants;
  std::map<SmallVector<Digit, 1>, Value> positions;
};

/// Returns `value` and all that it is made of, operands first.
SetVector<Value> getParts(Value value);

/// Whether `op` has a float result that a kernel may not just compute more
/// precisely.
bool roundsCoarsely(Operation *op);

/// Looks through conversions between float types of 16 bits or more.
Value withoutCasts(Value value);

/// Returns the float that `value` always is, if it is one.
std::optional<APFloat> getFloat(Value value);
bool isZero(Value value);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTFORMULA_H
