//===- ReplacedOps.h --------------------------------------------*- C++ -*-===//
//
// Decides whether a matched attention can take the place of its ops: rules 6
// and 7 of AttentionMatch.h.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_REPLACEDOPS_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_REPLACEDOPS_H

#include "AttentionMatch.h"

namespace mlir::fa3::attn {

/// Fills in what `match` replaces and where its ops go, or declines. `product`
/// and `weightedSum` are the formulas of the results of QK and of any PV. The
/// `lse` becomes a result if an op that is not replaced uses it.
LogicalResult findReplacedOps(AttentionMatch &match, Value product,
                              Value weightedSum,
                              const std::optional<Access> &lse,
                              DominanceInfo &dominance);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_REPLACEDOPS_H
