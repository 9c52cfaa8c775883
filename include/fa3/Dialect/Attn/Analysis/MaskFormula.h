//===- MaskFormula.h --------------------------------------------*- C++ -*-===//
//
// Reads a mask region as inequalities on the query's position i and the key's
// position j, in disjunctive normal form. A shape is a conjunction, and a
// `Union` a disjunction of shapes. A causal window with four global keys is:
//
//   j <= i && (i - j < 1024 || j < 4)
//   =>  {-j + i >= 0, j - i + 1023 >= 0} or {-j + i >= 0, -j + 3 >= 0}
//
// Each inequality has a form that MaskBounds.cpp can solve for a whole tile:
//
// 1. The key appears in at most one term, which is j or `(j + shift) / d`. So
//    the inequality holds on a prefix or a suffix of the keys.
// 2. Every other term is invariant in the work item, or monotonic in i. So its
//    extremes over a tile of queries are at the first and the last row.
//
// Any other condition is unknown. The formula therefore brackets the mask from
// both sides, and an unknown condition is true in one bound and false in the
// other.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_MASKFORMULA_H
#define FA3_DIALECT_ATTN_ANALYSIS_MASKFORMULA_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/LinearExpr.h"

namespace mlir::fa3::attn {

/// `keyWeight * key + rest >= 0`.
struct Inequality {
  /// Whether some term lets fewer keys in from one query to the next, or more.
  bool tightens() const;
  bool loosens() const;

  /// The key's position, a quotient of it, or null.
  Value key;
  int64_t keyWeight = 0;
  /// Its terms are from outside the region, or monotonic in the query's
  /// position. An i1 counts as 0 or 1.
  LinearExpr rest;
  /// For each term of `rest`, before its weight: 1 if the term rises with the
  /// query's position, -1 if it falls, and 0 if it is invariant.
  SmallVector<int> trends;
};

/// A disjunction of shapes, each a conjunction of inequalities. With no shape
/// it is false, and with an empty shape it is true.
using Union = SmallVector<SmallVector<Inequality, 2>, 1>;

/// `(j + shift) / divisor`, where j is the key's position, as in a mask by
/// chunks.
struct KeyQuotient {
  static std::optional<KeyQuotient> match(Value value, const Loops &loops);

  /// The divisor and the terms of the shift are defined outside the region.
  LinearExpr shift;
  Value divisor;
  /// Whether the division always rounds down. The other divisions do so only if
  /// the shift is not negative.
  bool floors;
};

struct MaskFormula {
  /// Reads the mask of `step`, after `hoistInvariants`: a value counts as
  /// invariant only if it is defined outside the region.
  explicit MaskFormula(ScoredOp step);

  /// `certain` implies the mask, and the mask implies `possible`.
  Union possible, certain;
  /// Whether no condition was unknown, so that both bounds equal the mask.
  bool isExact = true;
  /// Whether a condition is unknown only because it was too large to read.
  bool exceedsBudget = false;

  // The formula rests on the assumptions below. A kernel checks them for each
  // work item, and if one fails it visits and masks every key tile.

  /// Scalars that must be positive: divisors, factors and unsigned bounds.
  SetVector<Value> positives;
  /// i64 values that must fit 32 bits, so that no arithmetic on them wraps
  /// around. Each is invariant, or monotonic in the query's position.
  SetVector<Value> smalls;
  /// Quotients that must round down, with shifts of at most `kMaxIndex` in
  /// magnitude.
  SmallVector<KeyQuotient> quotients;
};

/// Returns what `test` says of the mask of an op that is not tiled yet, and
/// leaves the op as it is. With `isExchanged`, queries and keys change places.
bool testMask(ScoredOp op, bool isExchanged,
              function_ref<bool(const MaskFormula &)> test);

/// Whether the mask is absent or a single linear inequality, as a causal mask
/// is.
bool hasOneEdgeAtMost(ScoredOp step);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_MASKFORMULA_H
