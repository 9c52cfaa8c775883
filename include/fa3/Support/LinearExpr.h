//===- LinearExpr.h ---------------------------------------------*- C++ -*-===//
//
// Reads integer arithmetic as linear expressions and conditions as
// inequalities, which is how masks become loop bounds.
//
// A kernel's `index` has 32 bits. `--fa3-outline` leaves a value in that type
// only if it cannot overflow, and a comparison only if the difference of its
// sides cannot. Other arithmetic is known not to wrap around by its `nsw` flag.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_LINEAREXPR_H
#define FA3_SUPPORT_LINEAREXPR_H

#include "fa3/Support/IndexBuilder.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fa3 {

/// A constant plus a weighted sum of values, in exact integers.
struct LinearExpr {
  LinearExpr(int64_t constant = 0) : constant(constant) {}

  /// Looks through sums, differences and constant factors that cannot wrap
  /// around, and through casts. It visits a bounded number of ops, and the
  /// result `isSmall`: any part that would exceed either limit stays one term.
  static LinearExpr of(Value value);

  /// The same, but also looks through i64 arithmetic that may wrap around, and
  /// then sets `mayWrap`. It does not wrap if each i64 term fits 32 bits.
  static LinearExpr assumingNoWrap(Value value, bool &mayWrap);

  /// Whether `op` is a sum, difference or product that does not wrap around.
  static bool isPlainArithmetic(Operation *op);

  LinearExpr operator+(const LinearExpr &other) const;
  LinearExpr operator-(const LinearExpr &other) const;
  LinearExpr operator*(int64_t factor) const;

  /// Whether the terms are so few, and the numbers so small, that 64 bits hold
  /// the sum of several such expressions of 32-bit terms.
  bool isSmall() const;

  /// With more than one, `materialize` cannot tell the expression's sign.
  unsigned countI64Terms() const;

  /// Builds the expression as an index, or as an i64 if it `isWide`. An i64
  /// term saturates, at a size at which it still outweighs all others.
  Value materialize(IndexBuilder &b) const;

  llvm::SmallMapVector<Value, int64_t, 4> terms;
  int64_t constant;
  /// Whether the value may not fit a kernel's index.
  bool isWide = false;
};

/// Builds an integer as an i64, in which an i1 is 0 or 1. An i64 is clamped, so
/// that its product with `weight` leaves room to add a small expression.
Value widenTerm(IndexBuilder &b, Value term, int64_t weight = 1);

/// Whether `type` is index, i32 or i64. Narrower integers wrap around at sizes
/// that sequences do reach.
bool isWideInteger(Type type);

/// What a condition implies: that none of `inequalities` is negative.
struct Constraints {
  /// Keeps the inequalities that can be materialized, and all of whose terms
  /// satisfy `isUsable`.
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
/// negative. It lies inside `range` even where it is empty. None may be wide.
IndexRange narrowRange(IndexBuilder &b, IndexRange range, Value variable,
                       ArrayRef<LinearExpr> inequalities);

} // namespace mlir::fa3

#endif // FA3_SUPPORT_LINEAREXPR_H
