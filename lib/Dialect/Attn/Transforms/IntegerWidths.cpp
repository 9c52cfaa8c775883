//===- IntegerWidths.cpp --------------------------------------------------===//
//
// On the host, `index` and i64 are both 64 bits wide. In a kernel, `index` has
// 32 bits, and takes half the registers and instructions of i64. A range
// analysis chooses between the two for each op, whichever the source used:
//
// 1. Positions, lengths and `index` arguments are at most `kMaxIndex` in size,
//    which a launch checks. Upstream's interface infers all other ranges.
// 2. An op computes in `index` if its operands and its result fit 32 bits, and
//    it then gives what it would in 64. Otherwise it computes in i64.
// 3. A comparison also needs the difference of its sides to fit, since that is
//    what becomes a loop bound. One that the ranges decide is a constant.
// 4. Sums, differences and products in i32 and i64 get `nsw` if they cannot
//    wrap around, which lets `LinearExpr` look through them.
//
//   %d = arith.subi %i, %j : index
//   %s = arith.muli %d, %d : index
//   =>
//   %d = arith.subi %i, %j : index
//   %w = arith.index_cast %d : index to i64
//   %s = arith.muli %w, %w overflow<nsw> : i64
//
// The elements of a tile past a sequence's end lie outside these ranges. They
// may overflow, as their results are masked or not stored.
//
//===----------------------------------------------------------------------===//

#include "IntegerWidths.h"

#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-integer-widths"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static bool has64Bits(Type type) {
  return type.isIndex() || type.isInteger(64);
}

static ConstantIntRanges between(int64_t low, int64_t high) {
  return ConstantIntRanges::fromSigned(APInt(64, low, /*isSigned=*/true),
                                       APInt(64, high, /*isSigned=*/true));
}

/// Whether a sum, a difference or a product of values in `x` and `y` lies
/// within `bits`. Its extremes are at the corners of the two ranges.
template <typename Operator>
static bool staysWithin(unsigned bits, const ConstantIntRanges &x,
                        const ConstantIntRanges &y, Operator apply) {
  for (const APInt &lhs : {x.smin(), x.smax()})
    for (const APInt &rhs : {y.smin(), y.smax()})
      if (!apply(lhs.sext(128), rhs.sext(128)).isSignedIntN(bits))
        return false;
  return true;
}

namespace {
class WidthChooser {
public:
  explicit WidthChooser(KernelOp kernel);

  /// Rewrites `op`, whose operands' producers must have been visited. The
  /// result gets the width that suits `op`, and each user converts it as
  /// needed.
  void visit(Operation *op);

private:
  ConstantIntRanges getRange(Value value) const;
  /// Returns the largest absolute value that `value` can have, unless its range
  /// includes the minimum signed integer.
  std::optional<APInt> getMagnitude(Value value) const;
  void inferRange(Operation *op);
  void boundQuotient(Operation *op);

  bool fitsIndex(Value value) const;
  bool canComputeInIndex(Operation *op) const;
  /// Adds `nsw` to `op` if its operands' ranges rule out wrapping (rule 4).
  void markIfExact(Operation *op) const;

  Value convert(IndexBuilder &b, Value value, Type type);
  void rewriteCast(Operation *op);
  void rewriteIndices(Operation *op);
  void rewriteArithmetic(Operation *op);
  void replace(Operation *op, Value value);

  DenseMap<Value, ConstantIntRanges> ranges;
};
} // namespace

WidthChooser::WidthChooser(KernelOp kernel) {
  for (Value argument : kernel.getArguments())
    if (argument.getType().isIndex())
      ranges.insert(
          {argument, between(-runtime::kMaxIndex, runtime::kMaxIndex)});
}

ConstantIntRanges WidthChooser::getRange(Value value) const {
  if (auto found = ranges.find(value); found != ranges.end())
    return found->second;
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
}

std::optional<APInt> WidthChooser::getMagnitude(Value value) const {
  ConstantIntRanges range = getRange(value);
  if (range.smin().isMinSignedValue())
    return std::nullopt;
  return llvm::APIntOps::smax(range.smin().abs(), range.smax().abs());
}

/// Returns an upper bound on the size of `loop` in the attention around `op`.
/// With pages, the key loop's static size is only that of one page.
static int64_t getLargestSize(Operation *op, unsigned loop) {
  Domain domain = op->getParentOfType<ScoredOp>().getDomain();
  int64_t size = domain.getStaticSize(loop);
  bool isPageSize = domain.isPaged && loop == domain.key;
  return ShapedType::isDynamic(size) || isPageSize
             ? runtime::kMaxIndex
             : std::clamp<int64_t>(size, 1, runtime::kMaxIndex);
}

/// Upstream gives up on a divisor that may be zero. But dividing by zero is
/// undefined, and any other divisor leaves a result no larger than the
/// dividend.
void WidthChooser::boundQuotient(Operation *op) {
  APInt largest = getRange(op->getOperand(0)).umax();
  auto bound = ConstantIntRanges::maxRange(largest.getBitWidth());
  if (isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp>(op))
    bound = ConstantIntRanges::fromUnsigned(bound.umin(), largest);
  else if (std::optional<APInt> size = getMagnitude(op->getOperand(0)))
    bound = ConstantIntRanges::fromSigned(-*size, *size);
  Value result = op->getResult(0);
  ranges.insert_or_assign(result, getRange(result).intersection(bound));
}

void WidthChooser::inferRange(Operation *op) {
  if (auto index = dyn_cast<IndexOp>(op)) {
    ranges.insert({index, between(0, getLargestSize(op, index.getLoop()) - 1)});
  } else if (auto length = dyn_cast<LengthOp>(op)) {
    ranges.insert({length, between(0, getLargestSize(op, length.getLoop()))});
  } else if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    ranges.insert({dim, between(0, runtime::kMaxIndex)});
  } else if (auto abs = dyn_cast<math::AbsIOp>(op)) {
    if (std::optional<APInt> size = getMagnitude(abs.getOperand()))
      ranges.insert({abs, ConstantIntRanges::fromSigned(
                              APInt::getZero(size->getBitWidth()), *size)});
  } else if (auto inference = dyn_cast<InferIntRangeInterface>(op);
             inference && op->getResult(0).getType().isIntOrIndex()) {
    auto operands = llvm::map_to_vector(op->getOperands(),
                                        [&](Value x) { return getRange(x); });
    inference.inferResultRanges(
        operands, [&](Value result, const ConstantIntRanges &range) {
          ranges.insert({result, range});
        });
  }
  if (isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, arith::DivSIOp,
          arith::CeilDivSIOp, arith::FloorDivSIOp, arith::RemSIOp>(op))
    boundQuotient(op);
}

bool WidthChooser::fitsIndex(Value value) const {
  ConstantIntRanges range = getRange(value);
  return range.smin().isSignedIntN(32) && range.smax().isSignedIntN(32);
}

bool WidthChooser::canComputeInIndex(Operation *op) const {
  for (Value value : llvm::concat<Value>(ValueRange(op->getOperands()),
                                         ValueRange(op->getResults())))
    if (has64Bits(value.getType()) && !fitsIndex(value))
      return false;
  // These ops commute with sign extension, so 32 bits give the same result.
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
          arith::OrIOp, arith::XOrIOp, arith::MaxSIOp, arith::MinSIOp,
          arith::MaxUIOp, arith::MinUIOp, arith::DivSIOp, arith::CeilDivSIOp,
          arith::FloorDivSIOp, arith::SelectOp, arith::SIToFPOp, math::AbsIOp>(
          op))
    return true;
  if (op->getNumOperands() != 2 || !has64Bits(op->getOperand(0).getType()))
    return false;

  ConstantIntRanges x = getRange(op->getOperand(0)),
                    y = getRange(op->getOperand(1));
  // A loop bound is the difference of the sides or its negation, adjusted by
  // one for a strict comparison and by one for an exclusive end (rule 3).
  if (isa<arith::CmpIOp>(op))
    return staysWithin(32, x, y, [](const APInt &lhs, const APInt &rhs) {
      return (lhs - rhs).abs() + 2;
    });
  // `INT32_MIN % -1` is undefined in 32 bits, though its result would fit.
  if (isa<arith::RemSIOp>(op))
    return x.smin().sgt(INT32_MIN);
  if (isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp>(op))
    return x.smin().isNonNegative();
  bool isShortShift = y.umax().ult(32);
  if (isa<arith::ShRUIOp>(op))
    return isShortShift && x.smin().isNonNegative();
  return isa<arith::ShLIOp, arith::ShRSIOp>(op) && isShortShift;
}

void WidthChooser::markIfExact(Operation *op) const {
  Type type = op->getResult(0).getType();
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) ||
      (!type.isInteger(32) && !type.isInteger(64)))
    return;
  auto apply = [op](const APInt &x, const APInt &y) {
    return isa<arith::AddIOp>(op)   ? x + y
           : isa<arith::SubIOp>(op) ? x - y
                                    : x * y;
  };
  if (!staysWithin(type.getIntOrFloatBitWidth(), getRange(op->getOperand(0)),
                   getRange(op->getOperand(1)), apply))
    return;
  auto flagged = cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  op->setAttr(flagged.getIntegerOverflowAttrName(),
              arith::IntegerOverflowFlagsAttr::get(
                  op->getContext(), arith::IntegerOverflowFlags::nsw));
}

/// Converts `value` between index and i64, and carries its range over.
Value WidthChooser::convert(IndexBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  assert((!type.isIndex() || fitsIndex(value)) && "an index would overflow");
  Value converted = b.createOrFold<arith::IndexCastOp>(type, value);
  ranges.insert_or_assign(converted, getRange(value));
  return converted;
}

void WidthChooser::replace(Operation *op, Value value) {
  Value result = op->getResult(0);
  ranges.insert({value, getRange(result)});
  ranges.erase(result);
  result.replaceAllUsesWith(value);
  op->erase();
}

/// Casts between an index and a narrow integer go through i32. Upstream would
/// fold a direct cast to i8 and back as if it lost nothing.
void WidthChooser::rewriteCast(Operation *op) {
  IndexBuilder b(op);
  Value value = op->getOperand(0), result = op->getResult(0);
  bool isUnsigned = isa<arith::IndexCastUIOp, arith::ExtUIOp>(op);
  auto resize = [&](Value x, Type type) {
    return convertScalarToDtype(b, b.getLoc(), x, type, isUnsigned);
  };
  if (!has64Bits(result.getType())) {
    value = resize(fitsIndex(value) ? b.i32(convert(b, value, b.getIndexType()))
                                    : convert(b, value, b.getI64Type()),
                   result.getType());
  } else if (!has64Bits(value.getType())) {
    value = fitsIndex(result)
                ? b.createOrFold<arith::IndexCastOp>(
                      b.getIndexType(), resize(value, b.getI32Type()))
                : resize(value, b.getI64Type());
  }
  replace(op, value);
}

/// Takes an op whose integers all index a tensor.
void WidthChooser::rewriteIndices(Operation *op) {
  IndexBuilder b(op);
  for (OpOperand &index : op->getOpOperands()) {
    Value position = index.get();
    if (!has64Bits(position.getType()))
      continue;
    // Every index outside the tensor reads 0, so clamping keeps the result
    // where truncating could wrap around into the tensor.
    if (!fitsIndex(position)) {
      position = b.clamp(convert(b, position, b.getI64Type()), b.i64(-1),
                         b.i64(runtime::kMaxIndex));
      ranges.insert({position, between(-1, runtime::kMaxIndex)});
    }
    index.set(convert(b, position, b.getIndexType()));
  }
}

void WidthChooser::rewriteArithmetic(Operation *op) {
  IndexBuilder b(op);
  bool isNarrow = canComputeInIndex(op);
  Type type = isNarrow ? Type(b.getIndexType()) : b.getI64Type();
  LDBG() << "in " << type << ": " << *op;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!has64Bits(operand.get().getType()))
      continue;
    Value value = convert(b, operand.get(), type);
    // `arith.sitofp` does not take an index.
    operand.set(isNarrow && isa<arith::SIToFPOp>(op) ? b.i32(value) : value);
  }
  for (Value result : op->getResults())
    if (has64Bits(result.getType()))
      result.setType(type);
}

void WidthChooser::visit(Operation *op) {
  inferRange(op);
  if (isa<tensor::ExtractOp, YieldOp>(op))
    return rewriteIndices(op);
  if (!isScalarArithmetic(op) || isa<arith::ConstantOp>(op))
    return;
  if (isa<arith::CmpIOp>(op))
    if (auto outcome = getRange(op->getResult(0)).getConstantValue())
      return replace(op, IndexBuilder(op).boolean(!outcome->isZero()));

  if (llvm::none_of(op->getOperandTypes(), has64Bits) &&
      llvm::none_of(op->getResultTypes(), has64Bits))
    return markIfExact(op);
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op))
    return rewriteCast(op);
  rewriteArithmetic(op);
  markIfExact(op);
}

void attn::chooseIntegerWidths(KernelOp kernel) {
  SmallVector<Operation *> ops;
  kernel.walk([&](Operation *op) { ops.push_back(op); });
  WidthChooser chooser(kernel);
  for (Operation *op : ops)
    chooser.visit(op);
  // An index constant beyond 32 bits has been folded into an i64 for each of
  // its users, and must not stay in the kernel.
  kernel.walk([](arith::ConstantOp constant) {
    if (constant->use_empty())
      constant.erase();
  });
}
