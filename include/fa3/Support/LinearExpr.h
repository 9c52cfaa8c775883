//===- LinearExpr.h ---------------------------------------------*- C++ -*-===//
//
// Reads integer arithmetic as linear expressions and conditions as
// inequalities, which is how masks become loop bounds.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_LINEAREXPR_H
#define FA3_SUPPORT_LINEAREXPR_H

#include "fa3/Support/IndexBuilder.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fa3 {

/// A constant plus a weighted sum of values. Overflow is assumed not to occur.
struct LinearExpr {
  LinearExpr(int64_t constant = 0) : constant(constant) {}

  /// Looks through sums, differences, constant factors and index casts.
  static LinearExpr of(Value value);

  /// Whether `op` is a sum, difference or product that does not wrap around.
  static bool isPlainArithmetic(Operation *op);

  LinearExpr operator+(const LinearExpr &other) const;
  LinearExpr operator-(const LinearExpr &other) const;
  LinearExpr operator*(int64_t factor) const;

  /// Builds the expression, whose terms must be of type `index`.
  Value materialize(IndexBuilder &b) const;

  llvm::SmallMapVector<Value, int64_t, 4> terms;
  int64_t constant;
};

/// Whether `type` is index, i32 or i64. Narrower integers wrap around at sizes
/// that sequences do reach.
bool isWideInteger(Type type);

/// What a condition implies: that none of `inequalities` is negative.
struct Constraints {
  /// Keeps the inequalities all of whose terms are indices that satisfy
  /// `isUsable`.
  static Constraints of(Value condition, function_ref<bool(Value)> isUsable);

  SmallVector<LinearExpr> inequalities;
  /// Whether the inequalities in turn imply the condition.
  bool exact = true;
};

/// The indices from `begin` up to, but not including, `end`.
struct IndexRange {
  Value begin, end;
};

/// Builds the part of `range` in which `variable` makes none of `inequalities`
/// negative. It lies inside `range` even where it is empty.
IndexRange narrowRange(IndexBuilder &b, IndexRange range, Value variable,
                       ArrayRef<LinearExpr> inequalities);

} // namespace mlir::fa3

#endif // FA3_SUPPORT_LINEAREXPR_H
