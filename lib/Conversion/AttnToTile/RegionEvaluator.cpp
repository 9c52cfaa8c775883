//===- RegionEvaluator.cpp ------------------------------------------------===//
//
// Implements the evaluation of regions on tiles, with the few rewrites that
// save work for every score.
//
//===----------------------------------------------------------------------===//

#include "RegionEvaluator.h"

#include "fa3/Dialect/Attn/Analysis/Dropout.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static bool isScalar(Value value) { return !isa<TensorType>(value.getType()); }

LogicalResult attn::verifySource(Operation *op, const IRMapping &mapping) {
  Value source = mapping.lookupOrNull(op->getOperand(0));
  auto memory = source ? dyn_cast<MemRefType>(source.getType()) : nullptr;
  if (!memory || memory.getRank() == 0 ||
      op->getOperand(0).getDefiningOp<JoinOp>())
    return op->emitOpError(
        "must use one of the kernel's tensors, of rank 1 or more");
  return success();
}

LogicalResult RegionEvaluator::verify(Operation *op) const {
  for (Region &region : op->getRegions()) {
    for (Operation &inner : region.getOps()) {
      if (isa<tensor::ExtractOp>(inner)) {
        if (failed(verifySource(&inner, outside)))
          return failure();
      } else if (!isa<IndexOp, YieldOp, arith::ConstantOp>(inner) &&
                 (!inner.hasTrait<OpTrait::Elementwise>() ||
                  inner.getNumResults() != 1)) {
        return inner.emitOpError("cannot be applied to a tile");
      }
    }
  }
  return success();
}

Value RegionEvaluator::read(tensor::ExtractOp op, ArrayRef<Value> operands,
                            const Loops &loops, RankedTensorType like) {
  Value source = operands.front();
  SmallVector<Value> indices(operands.drop_front());
  ReadPattern pattern = getReadPattern(op, loops);
  if (pattern == ReadPattern::Dense && llvm::all_of(indices, [](Value index) {
        return isScalar(index) || index.getDefiningOp<tile::IotaOp>();
      })) {
    SmallVector<int64_t> dims(2);
    for (auto [dim, index] : llvm::enumerate(indices)) {
      if (isScalar(index))
        continue;
      auto iota = index.getDefiningOp<tile::IotaOp>();
      dims[iota.getType().getDimSize(0) == 1] = dim;
      index = iota.getStart();
    }
    // An empty tensor's map has one element, which must not be read.
    Value start = indices[dims.front()];
    for (size_t dim : llvm::seq(indices.size()))
      start = b.select(b.equal(b.createOrFold<memref::DimOp>(source, dim), 0),
                       -like.getDimSize(0), start);
    indices[dims.front()] = start;
    Type stored = tile::getStoredType(op.getType());
    IndexBuilder named = b;
    setName(named, "input " + Twine(cast<BlockArgument>(source).getArgNumber()),
            op);
    Value tile =
        tile::LoadOp::create(named, like.clone(stored), source, indices, dims);
    if (stored == op.getType())
      return tile;
    return b.compare(arith::CmpIPredicate::ne, tile,
                     arith::ConstantOp::create(b, b.getZeroAttr(tile.getType()))
                         .getResult());
  }
  if (!llvm::is_contained(like.getShape(), 1))
    emitKernelRemark(op) << "read element by element: TMA loads only [..., "
                            "query, ..., key] or the reverse, "
                            "of up to 5 dimensions and 32 bits";
  for (Value &index : indices)
    index = isScalar(index) ? index : spread(b, index, like);
  return tile::GatherOp::create(b, like, source, indices);
}

/// Keeps what is linear in the positions as one iota. That takes no register
/// for each element, and no position for LLVM to hoist out of the key loop.
Value RegionEvaluator::foldIotas(Operation &op, ArrayRef<Value> operands,
                                 RankedTensorType like) {
  SmallVector<Value> starts;
  SmallVector<std::array<int64_t, 2>> steps;
  for (Value operand : operands) {
    auto iota = operand.getDefiningOp<tile::IotaOp>();
    if (!iota && !isScalar(operand))
      return {};
    starts.push_back(iota ? iota.getStart() : operand);
    steps.push_back(
        {iota ? iota.getSteps()[0] : 0, iota ? iota.getSteps()[1] : 0});
  }

  std::array<int64_t, 2> result = steps.front();
  Type type = like.getElementType();
  if (isa<arith::MulIOp>(op) && LinearExpr::isPlainArithmetic(&op)) {
    std::optional<int64_t> factor = getConstantIntValue(operands[1]);
    if (!factor || !llvm::isInt<32>(*factor))
      return {};
    result = {result[0] * *factor, result[1] * *factor};
  } else if (LinearExpr::isPlainArithmetic(&op)) {
    int64_t sign = isa<arith::SubIOp>(op) ? -1 : 1;
    result = {result[0] + sign * steps[1][0], result[1] + sign * steps[1][1]};
  } else if (isa<arith::IndexCastOp, arith::ExtSIOp>(op)) {
    // LLVM compares extended values in 32 bits, but not the elements of an
    // iota.
    bool isOnlyCompared =
        llvm::all_of(op.getUsers(), llvm::IsaPred<arith::CmpIOp>);
    if (!isWideInteger(type) || (type.isInteger(64) && isOnlyCompared))
      return {};
  } else if (!isa<arith::SIToFPOp>(op) || !type.isF32() || !mayRewrite(op)) {
    return {};
  }
  // Within a tile, an f32 must count exactly.
  if (!llvm::all_of(result, llvm::isInt<16>))
    return {};
  Value start = clone(b, &op, type, starts)->getResult(0);
  return tile::IotaOp::create(b, like, start, result);
}

std::pair<Value, float> attn::splitFactor(Value value) {
  auto product = value.getDefiningOp<arith::MulFOp>();
  APFloat factor(1.0F);
  if (product && matchPattern(product.getRhs(), m_ConstantFloat(&factor)))
    return {product.getLhs(), factor.convertToFloat()};
  return {value, 1};
}

/// Multiplies by the reciprocal. That of a denormal would overflow, so such a
/// divisor is scaled up first, and then the quotient too.
static Value divideByScalar(IndexBuilder &b, Value tile, Value divisor) {
  auto constant = [&](double x) {
    return tile::createFloatConstant(b, divisor.getType(), x);
  };
  Value isDenormal = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT,
                                           math::AbsFOp::create(b, divisor),
                                           constant(0x1p-126));
  Value gain = b.select(isDenormal, constant(0x1p24), constant(1));
  Value reciprocal = arith::DivFOp::create(
      b, constant(1), arith::MulFOp::create(b, divisor, gain));
  auto type = cast<RankedTensorType>(tile.getType());
  Value quotient = arith::MulFOp::create(b, tile, spread(b, reciprocal, type));
  return tile::AdjustRowsOp::create(
      b, tile::Combiner::Mul, quotient,
      spread(b, gain, type.clone({type.getDimSize(0), 1})));
}

/// Merges a tile's constant factors and divisors with each other and into a
/// tanh, and divides by a scalar through its reciprocal.
Value RegionEvaluator::foldFactors(Operation &op, ArrayRef<Value> operands) {
  auto [x, factor] = splitFactor(operands[0]);
  if (isa<math::TanhOp>(op)) {
    if (!tile::TanhOp::isFoldable(factor))
      std::tie(x, factor) = std::pair(operands[0], 1.0F);
    auto tanh = tile::TanhOp::create(b, x, b.getF32FloatAttr(factor));
    return arith::MulFOp::create(
        b, tanh, tile::createFloatConstant(b, x.getType(), 1 / tanh.getGain()),
        arith::FastMathFlags::contract);
  }
  if (!isa<arith::MulFOp, arith::DivFOp>(op) || !isScalar(operands[1]))
    return {};
  Value other = operands[1];
  APFloat constant(1.0F);
  if (matchPattern(other, m_ConstantFloat(&constant))) {
    float value = constant.convertToFloat();
    factor = isa<arith::MulFOp>(op) ? factor * value : factor / value;
    if (!std::isnormal(factor))
      return {};
    other = tile::createFloatConstant(b, other.getType(), factor);
  } else if (isa<arith::DivFOp>(op)) {
    return divideByScalar(b, operands[0], other);
  } else {
    return {};
  }
  return arith::MulFOp::create(b, x, spread(b, other, x.getType()),
                               arith::FastMathFlags::contract);
}

/// Whether `factor` is a scalar that is chosen at run time to be 1 or not.
static bool isOftenOne(Value factor) {
  auto select = factor.getDefiningOp<arith::SelectOp>();
  return select && factor.getType().isF32() &&
         matchPattern(select.getTrueValue(), m_OneFloat());
}

Value RegionEvaluator::apply(Operation &op, ArrayRef<Value> given,
                             RankedTensorType like) {
  SmallVector<Value> operands(given);
  if (op.hasTrait<OpTrait::IsCommutative>() && isScalar(operands[0]))
    std::swap(operands[0], operands[1]);
  if (Value iota = foldIotas(op, operands, like))
    return iota;
  if (like.getElementType().isF32() &&
      !llvm::is_contained(like.getShape(), 1)) {
    if (isa<arith::MulFOp>(op) && isOftenOne(operands[1]))
      return tile::AdjustRowsOp::create(
          b, tile::Combiner::Mul, operands[0],
          spread(b, operands[1], like.clone({like.getDimSize(0), 1})));
    if (mayRewrite(op) && operands[0].getType() == like)
      if (Value folded = foldFactors(op, operands))
        return folded;
  }

  for (Value &operand : operands)
    operand = spread(b, operand, like);
  Operation *result = clone(b, &op, like, operands);
  if (mayRewrite(op) && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op)) {
    auto flagged = cast<arith::ArithFastMathInterface>(result);
    result->setAttr(flagged.getFastMathAttrName(),
                    b.getAttr<arith::FastMathFlagsAttr>(
                        flagged.getFastMathFlagsAttr().getValue() |
                        arith::FastMathFlags::contract));
  }
  return result->getResult(0);
}

Value RegionEvaluator::build(Operation &op, ArrayRef<Value> operands,
                             const Loops &loops, ArrayRef<int64_t> tileShape) {
  Type element = op.getResult(0).getType();
  if (auto index = dyn_cast<IndexOp>(op)) {
    bool isRow = index.getLoop() == loops.query,
         isColumn = index.getLoop() == loops.key;
    if (!isRow && !isColumn)
      return b.index(0);
    auto type = RankedTensorType::get(
        {isRow ? tileShape[0] : 1, isColumn ? tileShape[1] : 1}, element);
    return tile::IotaOp::create(b, type, b.index(0),
                                ArrayRef<int64_t>{isRow, isColumn});
  }

  std::array<int64_t, 2> shape = {1, 1};
  for (Value operand : operands)
    if (auto type = dyn_cast<RankedTensorType>(operand.getType()))
      shape = {std::max(shape[0], type.getDimSize(0)),
               std::max(shape[1], type.getDimSize(1))};
  auto like = RankedTensorType::get(shape, element);
  auto extract = dyn_cast<tensor::ExtractOp>(op);
  if (like.getNumElements() > 1)
    return extract ? read(extract, operands, loops, like)
                   : apply(op, operands, like);
  if (extract)
    return tile::GatherOp::create(b, element, operands[0],
                                  operands.drop_front());
  return clone(b, &op, element, operands)->getResult(0);
}

void RegionEvaluator::evaluate(ArrayRef<Value> values, const Loops &loops,
                               Value products, function_ref<void(Value)> use) {
  auto type = cast<RankedTensorType>(products.getType());
  IRMapping built = outside;
  Block::iterator next;
  for (Value value : values) {
    if (!built.contains(value) && next == Block::iterator()) {
      Block &body = *value.getParentBlock();
      tolerances = getTolerances(body.getParentOp());
      built.map(body.getArguments(), ValueRange(products));
      next = body.begin();
    }
    for (; !built.contains(value); ++next) {
      auto operands = llvm::map_to_vector(
          next->getOperands(), [&](Value x) { return built.lookup(x); });
      built.map(next->getResult(0),
                build(*next, operands, loops, type.getShape()));
    }
    use(spread(b, built.lookup(value), type));
  }
}

Value RegionEvaluator::evaluate(Value value, const Loops &loops,
                                Value products) {
  Value result;
  evaluate(value, loops, products, [&](Value tile) { result = tile; });
  return result;
}

Value RegionEvaluator::evaluateWeight(ScoredOp op, Value probabilities) {
  auto yield = cast<YieldOp>(op.getWeight().front().front().back());
  Value factors = evaluate(yield.getValue(), op.getDomain(), probabilities);
  if (yield->hasAttr(kPlainDropoutAttrName))
    return factors;
  Value zero = tile::createFloatConstant(b, factors.getType(), 0);
  Value isZero =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, probabilities, zero);
  return b.select(isZero, zero, factors);
}
