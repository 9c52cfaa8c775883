//===- MaskFormula.h --------------------------------------------*- C++ -*-===//
//
// Reads a mask region as a union of shapes, each of which is cut out by
// inequalities on the positions.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_MASKFORMULA_H
#define FA3_DIALECT_ATTN_ANALYSIS_MASKFORMULA_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/LinearExpr.h"

namespace mlir::fa3::attn {

/// Says that `keyWeight * key + rest` is not negative.
struct Inequality {
  /// The key's position, a quotient of it, or null.
  Value key;
  int64_t keyWeight = 0;
  /// Its terms are from outside the region, or monotonic in the query's
  /// position. An i1 counts as 0 or 1.
  LinearExpr rest;
  /// For each term of `rest`: 1 if it rises with the query, -1 if it falls.
  SmallVector<int> trends;
};

/// Holds where all inequalities of any one shape do.
using Union = SmallVector<SmallVector<Inequality, 2>, 1>;

/// `dividend / divisor`, where the dividend is the key's position plus `shift`.
struct KeyQuotient {
  static std::optional<KeyQuotient> match(Value value, const Loops &loops);

  /// Its terms are from outside the region.
  LinearExpr shift;
  Value divisor;
  /// If not, the quotient rounds down only where the shift is not negative.
  bool floors;
};

struct MaskFormula {
  /// The mask's invariants must have been hoisted.
  explicit MaskFormula(OnlineStepOp step);

  /// The mask holds nowhere outside the first, and everywhere in the second.
  Union possible, certain;
  /// Whether those two are the same.
  bool isExact = true;
  /// Whether a part of the mask was too large to read.
  bool exceedsBudget = false;
  /// The formula is right only where these scalars are positive.
  SetVector<Value> positives;
  /// And only where these i64 values fit 32 bits, so that no arithmetic on them
  /// wraps around. Each is a scalar, or monotonic in the query's position.
  SetVector<Value> smalls;
  /// And only where these round down, and their shifts are at most `kMaxIndex`
  /// in size.
  SmallVector<KeyQuotient> quotients;
};

/// Whether the mask is absent or one straight edge, such as the causal one.
bool hasOneEdgeAtMost(OnlineStepOp step);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_MASKFORMULA_H
