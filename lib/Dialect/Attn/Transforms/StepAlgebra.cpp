//===- StepAlgebra.cpp ----------------------------------------------------===//
//
// Implements the arithmetic of an online softmax on tiles. docs/numerics.md
// says why each shortcut keeps the contract.
//
//===----------------------------------------------------------------------===//

#include "StepAlgebra.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using tile::Combiner;

/// How far, in powers of two, a score may exceed a lazily kept max.
static constexpr double kLazySlack = 8;

/// Up to this size, rounding `max * scale` moves an exponent by at most 2^-15.
static constexpr double kLargestFoldedShift = 1024;

static RankedTensorType getTileType(Value tile) {
  return cast<RankedTensorType>(tile.getType());
}

Value StepAlgebra::spread(Value value, Type like) {
  RankedTensorType type =
      cast<RankedTensorType>(like).clone(getElementTypeOrSelf(value));
  if (value.getType() == type)
    return value;
  if (isa<RankedTensorType>(value.getType()))
    return tile::BroadcastOp::create(b, type, value);
  return b.createOrFold<tensor::SplatOp>(type, value, ValueRange());
}

Value StepAlgebra::constant(double value, Value like) {
  return tile::createFloatConstant(b, like.getType(), value);
}

Value StepAlgebra::convert(Value tile, Type element) {
  if (element.isF32())
    return tile;
  return arith::TruncFOp::create(b, getTileType(tile).clone(element), tile);
}

arith::FastMathFlags StepAlgebra::getApproximation() const {
  return options.fastMath ? arith::FastMathFlags::afn
                          : arith::FastMathFlags::none;
}

//===----------------------------------------------------------------------===//
// Score and mask regions
//===----------------------------------------------------------------------===//

/// Whether `factor` is a scalar that is chosen at run time to be 1 or not.
static bool isOftenOne(Value factor) {
  auto select = factor.getDefiningOp<arith::SelectOp>();
  return select && factor.getType().isF32() &&
         matchPattern(select.getTrueValue(), m_OneFloat());
}

/// Applies a scalar op to operands that may be rows, columns or whole tiles, at
/// the smallest shape that holds them all.
Value StepAlgebra::evaluate(Operation &op, ArrayRef<Value> operands) {
  SmallVector<int64_t, 2> shape = {1, 1};
  for (Value operand : operands)
    if (auto type = dyn_cast<RankedTensorType>(operand.getType()))
      for (auto [size, own] : llvm::zip(shape, type.getShape()))
        size = std::max(size, own);
  auto like = RankedTensorType::get(shape, op.getResult(0).getType());
  if (like.getNumElements() == 1)
    return clone(b, &op, op.getResultTypes(), operands)->getResult(0);

  // An offset inside the iota keeps a position per element from being hoisted
  // out of the key loop, where it would take a register each.
  if (isa<arith::AddIOp>(op) && operands[1].getType().isIndex())
    if (auto iota = operands[0].getDefiningOp<tile::IotaOp>())
      return tile::IotaOp::create(b, like, b.add(operands[1], iota.getStart()));
  if (isa<arith::MulFOp>(op) && isOftenOne(operands[1])) {
    Value factors = spread(operands[1], like.clone({shape[0], 1}));
    if (!llvm::is_contained(shape, 1))
      return tile::AdjustRowsOp::create(b, Combiner::Mul, operands[0], factors);
  }

  auto tiles =
      llvm::map_to_vector(operands, [&](Value x) { return spread(x, like); });
  return clone(b, &op, like, tiles)->getResult(0);
}

Value StepAlgebra::evaluate(OnlineStepOp step, Region &region, Value products) {
  Domain domain = step.getDomain();
  ArrayRef<int64_t> shape = getTileType(products).getShape();
  IRMapping values = scalars;
  values.map(region.getArguments(), ValueRange(products));
  for (Operation &op : region.front().without_terminator()) {
    Value result;
    if (auto index = dyn_cast<IndexOp>(op)) {
      auto type =
          RankedTensorType::get({index.getLoop() == domain.query ? shape[0] : 1,
                                 index.getLoop() == domain.key ? shape[1] : 1},
                                b.getIndexType());
      result = b.index(0);
      if (index.getLoop() >= domain.query)
        result = tile::IotaOp::create(b, type, result);
    } else {
      result = evaluate(op, llvm::map_to_vector(op.getOperands(), [&](Value x) {
                          return values.lookup(x);
                        }));
    }
    values.map(op.getResult(0), result);
  }
  return spread(values.lookup(getYielded(region)), products.getType());
}

/// Builds the tile that is true inside all `edges`, each of which moves by one
/// column per key. They merge into a first and a last column for each row.
Value StepAlgebra::getVisible(ArrayRef<MaskEdge> edges, RankedTensorType type) {
  auto rows = RankedTensorType::get({type.getDimSize(0), 1}, b.getIndexType());
  auto perRow = [&](const LinearExpr &start, int64_t step) {
    Value steps = b.mul(tile::IotaOp::create(b, rows, b.index(0)),
                        spread(b.index(step), rows));
    return b.add(steps, spread(start.materialize(b), rows));
  };
  Value begin, end;
  for (const MaskEdge &edge : edges) {
    if (edge.perKey < 0) {
      Value limit = perRow(edge.origin + 1, edge.perQuery);
      end = end ? b.min(end, limit) : limit;
    } else {
      Value limit = perRow(edge.origin * -1, -edge.perQuery);
      begin = begin ? b.max(begin, limit) : limit;
    }
  }
  RankedTensorType flags = type.clone(b.getI1Type());
  Value all = spread(b.boolean(true), flags);
  Value visible = end ? tile::PrefixOp::create(b, flags, end) : all;
  if (!begin)
    return visible;
  return b.both(b.bitXor(tile::PrefixOp::create(b, flags, begin), all),
                visible);
}

Value StepAlgebra::scoreAndMask(OnlineStepOp step, Value products,
                                Value keysLeft) {
  Value scores = step.getScore().empty()
                     ? products
                     : evaluate(step, step.getScore(), products);
  if (step.getMask().empty() && !keysLeft)
    return scores;

  MaskAnalysis mask(step, &scalars);
  bool edgesSuffice = mask.isExact && llvm::all_of(mask.edges, [](auto &edge) {
                        return std::abs(edge.perKey) == 1;
                      });
  size_t numMaskEdges = mask.edges.size();
  if (keysLeft)
    mask.edges.push_back({LinearExpr::of(keysLeft) - 1, 0, -1});

  RankedTensorType type = getTileType(scores);
  auto applyMask = [&] {
    ArrayRef<MaskEdge> edges = mask.edges;
    Value keep =
        getVisible(edgesSuffice ? edges : edges.drop_front(numMaskEdges), type);
    if (!edgesSuffice)
      keep = b.both(evaluate(step, step.getMask(), products), keep);
    Value hidden = constant(-std::numeric_limits<double>::infinity(), scores);
    return b.select(keep, scores, hidden);
  };
  if (!mask.isExact)
    return applyMask();

  Value isWhole = b.boolean(true);
  for (const MaskEdge &edge : mask.edges) {
    LinearExpr lowest = edge.getLowest(type.getDimSize(0), type.getDimSize(1));
    isWhole =
        b.both(b.compare(arith::CmpIPredicate::sge, lowest.materialize(b), 0),
               isWhole);
  }
  auto branch = scf::IfOp::create(b, type, isWhole, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, scores);
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, applyMask());
  return branch.getResult(0);
}

//===----------------------------------------------------------------------===//
// Softmax
//===----------------------------------------------------------------------===//

/// Builds `exp2((scores - max) * scale)`.
Value StepAlgebra::exponentiate(Value scores, Value max, Value scale) {
  Type type = scores.getType();
  if (!options.fastMath) {
    Value shifted = arith::SubFOp::create(b, scores, spread(max, type));
    return math::Exp2Op::create(
        b, arith::MulFOp::create(b, shifted, spread(scale, type)));
  }
  // One FMA does it, unless rounding `max * scale` would show. Those rare rows
  // subtract first.
  Value negated = arith::NegFOp::create(b, max), zero = constant(0, max);
  Value shift = arith::MulFOp::create(b, negated, spread(scale, max.getType()));
  Value size = math::AbsFOp::create(b, shift);
  Value isLarge = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, size,
                                        constant(kLargestFoldedShift, max));
  scores = tile::AdjustRowsOp::create(b, Combiner::Add, scores,
                                      b.select(isLarge, negated, zero));
  shift = spread(b.select(isLarge, zero, shift), type);
  return math::Exp2Op::create(
      b, math::FmaOp::create(b, scores, spread(scale, type), shift),
      getApproximation());
}

OnlineState StepAlgebra::accumulate(OnlineStepOp step, Value scores,
                                    OnlineState state,
                                    function_ref<Value()> loadValues) {
  Value scale = scalars.lookup(step.getScale());
  scale = b.createOrFold<arith::MulFOp>(scale,
                                        constant(llvm::numbers::log2e, scale));
  auto scaledDifference = [&](Value x, Value y) -> Value {
    Value difference = arith::SubFOp::create(b, x, y);
    return arith::MulFOp::create(b, difference, spread(scale, x.getType()));
  };

  Value max = tile::ReduceOp::create(b, Combiner::Max, scores, state.max);
  if (options.lazyRescale) {
    Value growth = scaledDifference(max, state.max);
    Value mustMove = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, growth,
                                           constant(kLazySlack, max));
    max = b.select(mustMove, max, state.max);
  }
  Value alpha = math::Exp2Op::create(b, scaledDifference(state.max, max),
                                     getApproximation());
  Value weights = exponentiate(scores, max, scale);
  Value sum = tile::ReduceOp::create(
      b, Combiner::Add, weights, arith::MulFOp::create(b, state.sum, alpha));
  weights = convert(weights, step.getValue().getType().getElementType());

  Value acc = state.acc;
  if (options.lazyRescale)
    acc = tile::AdjustRowsOp::create(b, Combiner::Mul, acc, alpha);
  else
    acc = arith::MulFOp::create(b, acc, spread(alpha, acc.getType()));
  return {tile::MmaOp::create(b, acc.getType(), weights, loadValues(), acc),
          max, sum};
}

Value StepAlgebra::getOutput(NormalizeOp normalize, OnlineState state) {
  Value zero = constant(0, state.sum);
  Value isEmpty =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, state.sum, zero);
  Value inverse = arith::DivFOp::create(b, constant(1, state.sum), state.sum,
                                        getApproximation());
  Value factors = spread(b.select(isEmpty, zero, inverse), state.acc.getType());
  return convert(arith::MulFOp::create(b, state.acc, factors),
                 normalize.getOutput().getType().getElementType());
}

Value StepAlgebra::getLse(NormalizeOp normalize, OnlineState state) {
  Value log2 = math::Log2Op::create(b, state.sum, getApproximation());
  Value log =
      arith::MulFOp::create(b, log2, constant(llvm::numbers::ln2, log2));
  Value scale = spread(scalars.lookup(normalize.getScale()), log.getType());
  return math::FmaOp::create(b, state.max, scale, log);
}
