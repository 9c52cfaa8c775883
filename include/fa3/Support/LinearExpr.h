//===- LinearExpr.h ---------------------------------------------*- C++ -*-===//
//
// Reads integer arithmetic as linear expressions, and conditions as
// inequalities, which is how a mask or a branch becomes a loop bound:
//
//   %d = arith.subi %i, %j : index
//   %c = arith.cmpi slt, %d, %c1024 : index    =>    -i + j + 1023 >= 0
//
// An expression is over the mathematical integers, so it may look only through
// ops that cannot wrap around:
//
// 1. Arithmetic on `index`. A kernel's `index` has 32 bits, but `--fa3-outline`
//    leaves a value in that type only if it cannot overflow, and a comparison
//    only if the difference of its sides cannot.
// 2. Arithmetic on i32 and i64 that has the `nsw` flag.
//
// Any other value is an opaque term.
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

  /// Like `of`, but also looks through i64 arithmetic without `nsw`, and sets
  /// `mayWrap` if it does. The caller must then ensure that each i64 term fits
  /// 32 bits, which rules out wrapping.
  static LinearExpr assumingNoWrap(Value value, bool &mayWrap);

  /// Whether `op` is a sum, difference or product that does not wrap around.
  static bool isPlainArithmetic(Operation *op);

  LinearExpr operator+(const LinearExpr &other) const;
  LinearExpr operator-(const LinearExpr &other) const;
  LinearExpr operator*(int64_t factor) const;

  /// Whether the terms are so few, and the numbers so small, that 64 bits hold
  /// the sum of several such expressions of 32-bit terms.
  bool isSmall() const;

  /// With more than one i64 term, saturated terms could cancel, so the result
  /// of `materialize` may have the wrong sign.
  unsigned countI64Terms() const;

  /// Builds the expression as an index, or as an i64 if it `isWide`. A huge i64
  /// term saturates at a magnitude that still outweighs all narrower terms, so
  /// the sum keeps its sign.
  Value materialize(IndexBuilder &b) const;

  /// Each term's weight. The order is kept, so that the built IR is
  /// deterministic.
  llvm::SmallMapVector<Value, int64_t, 4> terms;
  int64_t constant;
  /// Whether the value may not fit a kernel's index.
  bool isWide = false;
};

/// Extends `term` to i64, with an i1 as 0 or 1. A term that is already i64 is
/// clamped, so that `term * weight` plus a small expression cannot overflow.
Value widenTerm(IndexBuilder &b, Value term, int64_t weight = 1);

/// Whether `type` is index, i32 or i64. Narrower integers wrap around at sizes
/// that sequences do reach.
bool isWideInteger(Type type);

/// The linear consequences of a condition: `x >= 0` for each x in
/// `inequalities`.
struct Constraints {
  /// Reads `condition` as a conjunction. Drops each conjunct that is no linear
  /// comparison, cannot be materialized, or has a term that is not `isUsable`.
  static Constraints of(Value condition, function_ref<bool(Value)> isUsable);

  SmallVector<LinearExpr> inequalities;
  /// Whether the inequalities in turn imply the condition.
  bool exact = true;
};

/// The indices from `begin` up to, but not including, `end`.
struct IndexRange {
  Value begin, end;
};

/// Builds the subrange of `range` in which `variable` satisfies `x >= 0` for
/// each x in `inequalities`, none of which may be wide. Even an empty result
/// lies inside `range`, so its ends can split a loop.
IndexRange narrowRange(IndexBuilder &b, IndexRange range, Value variable,
                       ArrayRef<LinearExpr> inequalities);

} // namespace mlir::fa3

#endif // FA3_SUPPORT_LINEAREXPR_H
