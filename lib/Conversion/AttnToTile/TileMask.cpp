//===- TileMask.cpp -------------------------------------------------------===//
//
// A mask is split into its conjuncts, and each takes one of two paths:
//
// 1. A conjunct that is linear in the query i and the key j, with coefficients
//    of -1, 0 or 1, is a set of straight edges. Causal masks, sliding windows
//    and the ragged end of the keys are of this kind. All edges merge into one
//    span of columns per row, for `fa3_tile.keep_span`.
// 2. Any other conjunct is evaluated for each element, and selects between the
//    score and what stands for a hidden one.
//
// For example, `j <= i + a && j > i - b` keeps the columns of row i from
// `i - b + 1` up to `i + a + 1`. Each bound is one M x 1 iota.
//
//===----------------------------------------------------------------------===//

#include "TileMask.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-decompose"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
/// A half-plane of a tile. Row i sees column j only if
///
///   origin + perRow * i + perColumn * j >= 0
///
/// where both coefficients are -1, 0 or 1.
struct Edge {
  LinearExpr origin;
  int64_t perRow, perColumn;
  /// Null, or a scalar flag. Where the flag is true, the edge hides nothing.
  Value isOff{};
};
} // namespace

/// Returns edges whose conjunction is exactly `keep`, a condition in the mask
/// of `step`, or nothing if there are none. `outside` maps the values that the
/// mask captures.
static std::optional<SmallVector<Edge>> getEdges(ScoredOp step, Value keep,
                                                 const IRMapping &outside) {
  Constraints constraints = Constraints::of(keep, [&](Value value) {
    return value.getDefiningOp<IndexOp>() ||
           value.getParentRegion() != &step.getMask();
  });
  if (!constraints.exact)
    return std::nullopt;
  Domain domain = step.getDomain();
  SmallVector<Edge> edges;
  for (const LinearExpr &inequality : constraints.inequalities) {
    LinearExpr origin = inequality.constant;
    origin.isWide = inequality.isWide;
    SmallVector<int64_t> weights(domain.count);
    for (auto [value, weight] : inequality.terms) {
      if (auto index = value.getDefiningOp<IndexOp>())
        weights[index.getLoop()] += weight;
      else
        origin.terms[outside.lookup(value)] += weight;
    }
    if (std::abs(weights[domain.key]) > 1 ||
        std::abs(weights[domain.query]) > 1)
      return std::nullopt;
    edges.push_back({origin, weights[domain.query], weights[domain.key]});
  }
  return edges;
}

/// Builds the origin of `edge`, plus `shift`, as an index. Beyond ±`far`, an
/// edge hides all of a tile or none of it, so an i64 origin can be clamped
/// there.
static Value buildOrigin(IndexBuilder &b, const Edge &edge, int64_t shift) {
  assert(std::abs(edge.perRow) <= 1 && std::abs(edge.perColumn) <= 1 &&
         "a steeper edge could reach the tile from beyond `far`");
  constexpr int64_t far = 2 * hopper::kMaxTmaBox;
  Value origin = (edge.origin + shift).materialize(b);
  if (edge.origin.isWide)
    origin = b.createOrFold<arith::IndexCastOp>(
        b.getIndexType(), b.clamp(origin, b.i64(-far), b.i64(far)));
  return edge.isOff ? b.select(edge.isOff, far, origin) : origin;
}

/// Keeps the scores that are inside all `edges`, and replaces the rest with
/// `hidden`. Solving an edge for j gives each row a begin or an end.
static Value keepInside(IndexBuilder &b, ArrayRef<Edge> edges, Value scores,
                        Value hidden) {
  if (edges.empty())
    return scores;
  auto type = cast<RankedTensorType>(scores.getType());
  auto rows = RankedTensorType::get({type.getDimSize(0), 1}, b.getIndexType());
  auto perRow = [&](Value start, int64_t step) -> Value {
    return tile::IotaOp::create(b, rows, start, ArrayRef<int64_t>{step, 0});
  };
  Value begin, end;
  for (const Edge &edge : edges) {
    if (edge.perColumn > 0) {
      Value limit = perRow(b.sub(0, buildOrigin(b, edge, 0)), -edge.perRow);
      begin = begin ? b.max(begin, limit) : limit;
      continue;
    }
    Value limit = perRow(buildOrigin(b, edge, 1), edge.perRow);
    // An edge without j shows a row either all columns or none.
    if (edge.perColumn == 0) {
      Value zero = spread(b, b.index(0), rows);
      Value isInside = b.less(zero, limit);
      limit = b.select(isInside, spread(b, b.index(type.getDimSize(1)), rows),
                       zero);
    }
    end = end ? b.min(end, limit) : limit;
  }

  begin = begin ? begin : spread(b, b.index(0), rows);
  end = end ? end : spread(b, b.index(type.getDimSize(1)), rows);
  return tile::KeepSpanOp::create(b, scores, begin, end, hidden);
}

/// Builds `skips ? tiles : change()` as a branch, or just `change()` if `skips`
/// is null or known to be false.
static SmallVector<Value> unless(IndexBuilder &b, Value skips, ValueRange tiles,
                                 function_ref<SmallVector<Value>()> change) {
  if (!skips || isZeroInteger(skips))
    return change();
  auto branch =
      scf::IfOp::create(b, tiles.getTypes(), skips, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, tiles);
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, change());
  return branch.getResults();
}

/// Builds 1 if `factor` is 1, and else 0. It is an index outside of the key
/// loop, so that the loop can be split on it.
static Value countIfOne(IndexBuilder &b, Value factor) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(factor);
  Value one = tile::createFloatConstant(b, factor.getType(), 1);
  return b.select(
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, factor, one), 1, 0);
}

SmallVector<Value> attn::applyMask(IndexBuilder &b, RegionEvaluator &regions,
                                   ScoredOp step, ValueRange tiles,
                                   double hidden, Value keysLeft,
                                   Value factor) {
  Value keep = getYielded(step.getMask());
  if (!keep && !keysLeft && !factor)
    return tiles;
  auto type = cast<RankedTensorType>(tiles.front().getType());
  Value isWhole = b.boolean(!keep);
  if (auto either = keep ? keep.getDefiningOp<arith::OrIOp>() : nullptr;
      either && either.getLhs().getParentRegion() != &step.getMask()) {
    isWhole = regions.outside.lookup(either.getLhs());
    keep = either.getRhs();
  }
  // A ragged tile takes the masked path even if the mask itself leaves it
  // whole. On that path, `isOff` then switches the mask's own conjuncts off.
  bool mayBeBoth = keysLeft && !step->hasAttr(kWholeIsFullAttrName);
  Value isOff = (mayBeBoth || factor) && keep && !isZeroInteger(isWhole)
                    ? isWhole
                    : Value();
  if (mayBeBoth)
    isWhole = b.both(
        b.compare(arith::CmpIPredicate::sge, keysLeft, type.getDimSize(1)),
        isWhole);
  if (factor)
    isWhole = b.both(b.less(0, countIfOne(b, factor)), isWhole);

  auto hide = [&] {
    SmallVector<Value> scaled = tiles;
    if (factor)
      for (Value &tile : scaled)
        tile = arith::MulFOp::create(b, tile, spread(b, factor, type));
    SmallVector<Edge> edges;
    if (keysLeft)
      edges.push_back({LinearExpr::of(keysLeft) - 1, 0, -1});
    SetVector<Value> conjuncts;
    if (keep)
      conjuncts.insert(keep);
    SmallVector<Value> perElement;
    for (size_t i = 0; i < conjuncts.size(); ++i) {
      Value condition = conjuncts[i];
      if (auto both = condition.getDefiningOp<arith::AndIOp>();
          both && both->getParentOp() == step)
        conjuncts.insert_range(both.getOperands());
      else if (auto straight = getEdges(step, condition, regions.outside))
        for (const Edge &edge : *straight)
          edges.push_back({edge.origin, edge.perRow, edge.perColumn, isOff});
      else
        perElement.push_back(condition);
    }
    LDBG() << "the mask at " << step.getLoc() << " has " << edges.size()
           << " edges, and " << perElement.size() << " conjuncts per element";
    Value rest = tile::createFloatConstant(b, b.getF32Type(), hidden);
    auto hideElements = [&] {
      SmallVector<Value> kept = scaled;
      regions.evaluate(
          perElement, step.getDomain(), tiles.front(), [&](Value visible) {
            for (Value &tile : kept)
              tile = b.select(visible, tile, spread(b, rest, type));
          });
      return kept;
    };
    SmallVector<Value> kept = scaled;
    if (!perElement.empty())
      kept = unless(b, isOff, scaled, hideElements);
    for (Value &tile : kept)
      tile = keepInside(b, edges, tile, rest);
    return kept;
  };
  return unless(b, isWhole, tiles, hide);
}
