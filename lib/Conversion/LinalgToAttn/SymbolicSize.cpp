//===- SymbolicSize.cpp ---------------------------------------------------===//
//
// The arithmetic of monomials, and the rules that derive a size from the op
// that defines it: `deriveDim` for tensors and `deriveInteger` for scalars. A
// rule that does not apply returns nothing, and the size becomes a symbol.
//
//===----------------------------------------------------------------------===//

#include "SymbolicSize.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Bounds the recursion. A size that is defined further back is a new symbol.
static constexpr unsigned kMaxDepth = 512;

SymbolicSize SymbolicSize::operator*(const SymbolicSize &other) const {
  SymbolicSize product = *this;
  product.numerator *= other.numerator;
  product.denominator *= other.denominator;
  if (uint64_t common = std::gcd(product.numerator, product.denominator)) {
    product.numerator /= common;
    product.denominator /= common;
  }
  for (auto [symbol, power] : other.powers) {
    product.powers[symbol] += power;
    if (product.powers[symbol] == 0)
      product.powers.erase(symbol);
  }
  return product;
}

SymbolicSize SymbolicSize::operator/(const SymbolicSize &other) const {
  SymbolicSize inverse = other;
  std::swap(inverse.numerator, inverse.denominator);
  for (auto &entry : inverse.powers)
    entry.second = -entry.second;
  return *this * inverse;
}

bool SymbolicSize::divides(const SymbolicSize &other) const {
  SymbolicSize quotient = other / *this;
  return quotient.numerator != 0 && quotient.denominator == 1 &&
         llvm::all_of(quotient.powers,
                      [](auto entry) { return entry.second > 0; });
}

int64_t SymbolicSize::getStatic() const {
  return powers.empty() && denominator == 1 && numerator <= INT64_MAX
             ? static_cast<int64_t>(numerator)
             : ShapedType::kDynamic;
}

SymbolicSize SizeAnalysis::lookup(Symbol symbol) {
  if (auto found = known.find(symbol); found != known.end())
    return found->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  auto [value, dim] = symbol;
  std::optional<SymbolicSize> size;
  if (depth < kMaxDepth && value.getDefiningOp())
    size = dim == kInteger ? deriveInteger(value) : deriveDim(value, dim);
  // Repeated squaring would overflow the coefficient and the exponents, so a
  // monomial that has grown large becomes a symbol too.
  if (!size || !llvm::isUInt<31>(size->numerator) ||
      llvm::any_of(size->powers, [](auto entry) { return entry.second > 8; })) {
    size.emplace().powers[symbols.size()] = 1;
    symbols.push_back(symbol);
  }
  return known[symbol] = *size;
}

SymbolicSize SizeAnalysis::getDim(Value tensor, int64_t dim) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return type && !type.isDynamicDim(dim) ? SymbolicSize(type.getDimSize(dim))
                                         : lookup({tensor, dim});
}

SmallVector<SymbolicSize> SizeAnalysis::getShape(Value tensor) {
  return llvm::map_to_vector(
      llvm::seq(cast<ShapedType>(tensor.getType()).getRank()),
      [&](int64_t dim) { return getDim(tensor, dim); });
}

SymbolicSize SizeAnalysis::getInteger(OpFoldResult integer) {
  if (auto value = dyn_cast<Value>(integer))
    return lookup({value, kInteger});
  return *getConstantIntValue(integer);
}

std::optional<SymbolicSize> SizeAnalysis::deriveDim(Value tensor, int64_t dim) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<SymbolicSize>>(
             tensor.getDefiningOp())
      .Case([&](tensor::EmptyOp op) {
        return getInteger(op.getDynamicSize(dim));
      })
      .Case([&](tensor::SplatOp op) {
        return getInteger(op.getDynamicSizes()[type.getDynamicDimIndex(dim)]);
      })
      .Case([&](tensor::CastOp op) { return getDim(op.getSource(), dim); })
      .Case([&](tensor::ExpandShapeOp op) {
        return getInteger(op.getMixedOutputShape()[dim]);
      })
      .Case([&](tensor::CollapseShapeOp op) {
        SymbolicSize size;
        ReassociationIndices group = op.getReassociationIndices()[dim];
        for (int64_t part : group)
          size = size * getDim(op.getSrc(), part);
        return size;
      })
      .Case([&](tensor::ReshapeOp op) -> std::optional<SymbolicSize> {
        if (auto shape = op.getShape().getDefiningOp<tensor::FromElementsOp>())
          return getInteger(shape.getElements()[dim]);
        return std::nullopt;
      })
      .Case([&](tensor::ExtractSliceOp op) {
        return getInteger(op.getSizes()[type.getDynamicDimIndex(dim)]);
      })
      .Case([&](DestinationStyleOpInterface op) {
        return getDim(op.getTiedOpOperand(cast<OpResult>(tensor))->get(), dim);
      })
      .Default([&](Operation *op) -> std::optional<SymbolicSize> {
        if (op->hasTrait<OpTrait::Elementwise>() &&
            isa<RankedTensorType>(op->getOperands().back().getType()))
          return getDim(op->getOperands().back(), dim);
        return std::nullopt;
      });
}

bool SizeAnalysis::isNonNegative(Value integer) {
  return llvm::none_of(getInteger(integer).powers, [&](auto entry) {
    return symbols[entry.first].second == kInteger;
  });
}

std::optional<SymbolicSize> SizeAnalysis::deriveInteger(Value integer) {
  if (std::optional<int64_t> constant = getConstantIntValue(integer))
    return *constant;
  // Arithmetic in a narrower type may wrap around, which no monomial does.
  auto isWide = [](Value value) {
    return value.getType().isIndex() || value.getType().isInteger(64);
  };
  Operation *op = integer.getDefiningOp();
  if (!isWide(integer))
    return std::nullopt;
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
    if (int64_t index = dim.getConstantIndex().value_or(-1);
        type && index >= 0 && index < type.getRank())
      return getDim(dim.getSource(), index);
  }
  if (isa<arith::IndexCastOp>(op) && isWide(op->getOperand(0)))
    return getInteger(op->getOperand(0));
  if (isa<arith::MulIOp, arith::DivSIOp, arith::DivUIOp>(op)) {
    SymbolicSize x = getInteger(op->getOperand(0)),
                 y = getInteger(op->getOperand(1));
    if (isa<arith::MulIOp>(op))
      return x * y;
    // Integer division is the quotient of the monomials only if it is exact.
    if (y.divides(x) && llvm::all_of(op->getOperands(), [&](Value operand) {
          return isNonNegative(operand);
        }))
      return x / y;
  }
  // PyTorch's reshape computes `size < 0 ? inferred : size` for each size.
  if (auto select = dyn_cast<arith::SelectOp>(op))
    if (auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
        test && test.getPredicate() == arith::CmpIPredicate::slt &&
        matchPattern(test.getRhs(), m_Zero()) && isWide(test.getLhs()) &&
        isNonNegative(test.getLhs()))
      return getInteger(select.getFalseValue());
  return std::nullopt;
}

SmallVector<Value> SizeAnalysis::getSources(const SymbolicSize &size) const {
  return llvm::map_to_vector(
      size.powers, [&](auto entry) { return symbols[entry.first].first; });
}

OpFoldResult SizeAnalysis::build(IndexBuilder &b,
                                 const SymbolicSize &size) const {
  if (ShapedType::isStatic(size.getStatic()))
    return b.getIndexAttr(size.getStatic());
  Value dividend, divisor;
  auto multiply = [&](Value &product, Value factor) {
    product = product ? b.mul(product, factor) : factor;
  };
  for (auto [symbol, power] : size.powers) {
    auto [source, dim] = symbols[symbol];
    Value factor = dim == kInteger
                       ? getValueOrCreateCastToIndexLike(
                             b, b.getLoc(), b.getIndexType(), source)
                       : tensor::DimOp::create(b, source, dim).getResult();
    for (int64_t i = 0; i < std::abs(power); ++i)
      multiply(power > 0 ? dividend : divisor, factor);
  }
  if (size.numerator != 1 || !dividend)
    multiply(dividend, b.index(static_cast<int64_t>(size.numerator)));
  if (size.denominator != 1)
    multiply(divisor, b.index(static_cast<int64_t>(size.denominator)));
  // An empty tensor can make the divisor 0. The dividend is then 0 as well.
  return divisor ? b.div(dividend, b.max(divisor, 1)) : dividend;
}
