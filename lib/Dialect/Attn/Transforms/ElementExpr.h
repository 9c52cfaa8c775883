//===- ElementExpr.h --------------------------------------------*- C++ -*-===//
//
// Reads a graph of linalg ops as a formula for one element, over named indices,
// without changing it. Spellings of one computation then look alike.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_ELEMENTEXPR_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_ELEMENTEXPR_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <deque>
#include <map>

namespace mlir::fa3::attn {

/// Identifies an index of a formula.
using IndexName = unsigned;

/// The element of `tensor` at `indices`.
struct Access {
  Value tensor;
  SmallVector<IndexName> indices;
};

/// Equal formulas for the same op's result are the same object.
struct ElementExpr {
  enum class Kind {
    /// `value`, a scalar from outside any linalg op.
    Scalar,
    /// `constant`.
    Constant,
    /// The position along `index`.
    Index,
    /// `access`, whose producer is not understood.
    Load,
    /// The elementwise op `op` applied to `operands`.
    Apply,
    /// The `linalg.softmax` of `operands[0]` along `index`.
    Softmax,
    /// `operands[0]` and then `operands[1]` along `index`, combined by `op`.
    Reduce,
    /// `access`, the result of a contraction.
    Contraction,
  };

  bool is(Kind other) const { return kind == other; }
  template <typename... OpTs>
  bool applies() const {
    return is(Kind::Apply) && isa<OpTs...>(op);
  }
  template <typename... OpTs>
  bool reducesWith() const {
    return is(Kind::Reduce) && isa<OpTs...>(op);
  }

  /// Looks through conversions between float types.
  const ElementExpr *withoutCasts() const;
  const ElementExpr *operand(unsigned i) const {
    return operands[i]->withoutCasts();
  }

  /// Returns the float that this always is, if it is one.
  std::optional<APFloat> getFloat() const;

  /// Returns the distinct expressions in this one, operands first.
  SetVector<const ElementExpr *> getSubexpressions() const;

  Kind kind = Kind::Load;
  Operation *op = nullptr;
  SmallVector<const ElementExpr *, 2> operands;
  Value value;
  TypedAttr constant;
  Access access;
  IndexName index = 0;
};

/// `result = init + sum over summed of lhs * rhs`.
struct Contraction {
  Access lhs, rhs, init;
  IndexName summed;
};

/// Whether `op` multiplies two float tensors and sums over one loop.
bool isContraction(Operation *op);

class ElementTracer {
public:
  IndexName createIndex() { return numIndices++; }

  /// Names each dimension of `tensor` with a new index.
  Access createAccess(Value tensor);

  /// Returns the formula for `access`. Reductions in it run along `reduced`.
  const ElementExpr *trace(const Access &access, IndexName reduced);

  /// Splits the result of a contraction into its operands.
  Contraction split(const Access &result);

  /// Returns what `access` is made from, if that is only moved or widened.
  std::optional<Access> findSource(const Access &access);

  /// Returns the result of the one op that uses `access`, if that op only
  /// moves or narrows elements.
  std::optional<Access> findDestination(const Access &access);

  /// Returns the result of `use`'s elementwise op that `indices` determine.
  std::optional<Access> getResultAt(OpOperand &use,
                                    ArrayRef<IndexName> indices);

  /// The op results that `trace` has looked into, with their formulas.
  SmallVector<std::pair<Access, const ElementExpr *>> traced;

private:
  const ElementExpr *build(const Access &access, IndexName reduced);
  const ElementExpr *buildScalar(Value value, linalg::LinalgOp op,
                                 ArrayRef<IndexName> loops, IndexName reduced,
                                 DenseMap<Value, const ElementExpr *> &known);
  const ElementExpr *buildInvariant(Value scalar);
  ElementExpr *create(ElementExpr::Kind kind);

  IndexName numIndices = 0;
  std::deque<ElementExpr> storage;
  std::map<std::pair<void *, SmallVector<IndexName>>, const ElementExpr *>
      cache;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_ELEMENTEXPR_H
