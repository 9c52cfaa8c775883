//===- Dropout.cpp --------------------------------------------------------===//
//
// The draws come from Philox 2x32-7, a counter-based generator. One call gives
// 16 bits to each position of a cell:
//
//                column c      column c + 8
//   row r        word 0, low   word 1, low
//   row r + 8    word 0, high  word 1, high
//
// where bit 3 of r and of c is clear. A thread holds whole cells of an MMA's
// accumulator, and of its transpose in the backward pass. In a tile whose sizes
// are powers of two, LLVM sees that a cell's calls are the same, and makes one.
// No result depends on that.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Dropout.h"

#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr uint64_t kCellStep = 8, kDrawBits = 16;
/// Each round costs a wide multiplication, and ten take longer than the MMAs.
static constexpr uint32_t kRounds = 7;

/// Builds `x op y`, for a constant of the type of `x`.
template <typename OpT>
static Value apply(IndexBuilder &b, Value x, uint64_t y) {
  APInt bits(x.getType().getIntOrFloatBitWidth(), y);
  Value constant =
      arith::ConstantOp::create(b, b.getIntegerAttr(x.getType(), bits));
  return OpT::create(b, x, constant);
}

/// Builds the low and the high half of an i64.
static std::array<Value, 2> splitWords(IndexBuilder &b, Value x) {
  Value low = arith::TruncIOp::create(b, b.getI32Type(), x);
  return {low, arith::TruncIOp::create(b, b.getI32Type(),
                                       apply<arith::ShRUIOp>(b, x, 32))};
}

/// Builds the first output of SplitMix64 from the state `x`.
static Value splitMix(IndexBuilder &b, Value x) {
  auto foldDown = [&](Value y, uint64_t bits) {
    return b.bitXor(y, apply<arith::ShRUIOp>(b, y, bits));
  };
  x = apply<arith::AddIOp>(b, x, 0x9E3779B97F4A7C15);
  x = apply<arith::MulIOp>(b, foldDown(x, 30), 0xBF58476D1CE4E5B9);
  x = apply<arith::MulIOp>(b, foldDown(x, 27), 0x94D049BB133111EB);
  return foldDown(x, 31);
}

static std::array<Value, 2> philox(IndexBuilder &b,
                                   std::array<Value, 2> counter, Value key) {
  for (uint32_t round : llvm::seq(kRounds)) {
    Value wide = arith::ExtUIOp::create(b, b.getI64Type(), counter[0]);
    auto [low, high] = splitWords(b, apply<arith::MulIOp>(b, wide, 0xD256D193));
    uint32_t bump = round * 0x9E3779B9;
    Value mixed = b.bitXor(counter[1], apply<arith::AddIOp>(b, key, bump));
    counter = {b.bitXor(high, mixed), low};
  }
  return counter;
}

/// Builds an i32 whose high `kDrawBits` are the draw. Comparing the whole word
/// spares masking off the others.
static Value draw(IndexBuilder &b, DropoutOp op) {
  Value stream = splitMix(b, op.getSeed());
  for (Value position : op.getStream()) {
    Value wide = arith::IndexCastOp::create(b, b.getI64Type(), position);
    stream = splitMix(b, b.bitXor(stream, wide));
  }
  auto [key, offset] = splitWords(b, stream);

  Value row = b.i32(op.getRow()), column = b.i32(op.getColumn());
  auto getCorner = [&](Value x) {
    return apply<arith::AndIOp>(b, x, static_cast<uint32_t>(~kCellStep));
  };
  auto [first, second] =
      philox(b, {b.bitXor(getCorner(row), offset), getCorner(column)}, key);
  Value word = b.select(b.equal(getCorner(column), column), first, second);
  return b.select(b.equal(getCorner(row), row),
                  apply<arith::ShLIOp>(b, word, kDrawBits), word);
}

void attn::expandDropout(DropoutOp op) {
  using Predicate = arith::CmpFPredicate;
  IndexBuilder b(op);
  if (op.getRate().getParentRegion() != op->getParentRegion() ||
      matchPattern(op.getRate(), m_Constant()))
    for (Operation *user : op->getUsers())
      if (isa<YieldOp>(user))
        user->setAttr(kPlainDropoutAttrName, b.getUnitAttr());

  auto constant = [&](float x) -> Value {
    return arith::ConstantOp::create(b, b.getF32FloatAttr(x));
  };
  Value rate = op.getRate(), zero = constant(0), nan = constant(NAN),
        range = constant(1 << kDrawBits);
  Value notLow = arith::CmpFOp::create(b, Predicate::OGE, rate, zero);
  Value isValid = b.both(
      notLow, arith::CmpFOp::create(b, Predicate::OLE, rate, constant(1)));
  // An invalid rate drops everything, with a factor of NaN.
  Value scaled =
      b.select(isValid, arith::MulFOp::create(b, rate, range), range);
  Value threshold = math::RoundEvenOp::create(b, scaled);
  Value dropped = b.select(isValid, zero, nan);
  // No word is high enough to drop everything, so the factor does that.
  Value kept =
      b.select(arith::CmpFOp::create(b, Predicate::OLT, threshold, range),
               arith::DivFOp::create(
                   b, range, arith::SubFOp::create(b, range, threshold)),
               dropped);

  Value least = apply<arith::ShLIOp>(
      b, arith::FPToUIOp::create(b, b.getI32Type(), threshold), kDrawBits);
  Value isKept = b.compare(arith::CmpIPredicate::uge, draw(b, op), least);
  op.replaceAllUsesWith(b.select(isKept, kept, dropped));
  op.erase();
}
