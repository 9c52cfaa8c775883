//===- MaskAnalysis.cpp ---------------------------------------------------===//
//
// Implements the analysis of masks.
//
//===----------------------------------------------------------------------===//

#include "MaskAnalysis.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

// A linear function takes its extremes at the tile's corners.
LinearExpr MaskEdge::getHighest(int64_t queries, int64_t keys) const {
  return origin + std::max<int64_t>(perQuery, 0) * (queries - 1) +
         std::max<int64_t>(perKey, 0) * (keys - 1);
}

LinearExpr MaskEdge::getLowest(int64_t queries, int64_t keys) const {
  return origin + std::min<int64_t>(perQuery, 0) * (queries - 1) +
         std::min<int64_t>(perKey, 0) * (keys - 1);
}

MaskAnalysis::MaskAnalysis(OnlineStepOp step, const IRMapping *mapping) {
  Constraints constraints;
  if (Value keep = getYielded(step.getMask()))
    constraints = Constraints::of(keep, [&](Value value) {
      return value.getDefiningOp<IndexOp>() ||
             value.getParentRegion() != &step.getMask();
    });
  isExact = constraints.exact;

  Domain domain = step.getDomain();
  for (const LinearExpr &inequality : constraints.inequalities) {
    LinearExpr origin = inequality.constant;
    SmallVector<int64_t> weights(domain.count);
    for (auto [value, weight] : inequality.terms) {
      if (auto index = value.getDefiningOp<IndexOp>())
        weights[index.getLoop()] += weight;
      else
        origin =
            origin +
            LinearExpr::of(mapping ? mapping->lookup(value) : value) * weight;
    }
    edges.push_back({origin, weights[domain.query], weights[domain.key]});
  }
}
