//===- OperandsToThreads.cpp ----------------------------------------------===//
//
// Lowers `convert_layout`, which packs a tile as wgmma reads its A operand.
//
// With 16-bit elements that has the accumulator's order, so no data moves
// between threads. With 8 bits it does. Of every 16 columns, the four lanes
// that share a row have:
//
//   lane          0            1             2              3
//   accumulator   0 1 | 8 9    2 3 | 10 11   4 5 | 12 13    6 7 | 14 15
//   operand       0 1 2 3      4 5 6 7       8 9 10 11      12 13 14 15
//
// A lane has two rows, so each half of its columns fills a word. Two shuffles
// pass those on. In the first, even lanes send their left half and odd lanes
// their right.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fa3;

/// Returns the f32 that `byte` is rounded from, if `ninf` promises that it is
/// in range.
static Value getSourceInRange(Value byte) {
  auto narrow = byte.getDefiningOp<arith::TruncFOp>();
  return narrow && narrow.getIn().getType().isF32() &&
                 !narrow.getRoundingmode() &&
                 bitEnumContainsAll(
                     narrow.getFastmath().value_or(arith::FastMathFlags::none),
                     arith::FastMathFlags::ninf)
             ? narrow.getIn()
             : Value();
}

/// Builds an i16 of two 8-bit floats. One instruction rounds both, but it
/// saturates.
static Value joinBytes(IndexBuilder &b, Value low, Value high) {
  if (getSourceInRange(low) && getSourceInRange(high))
    return NVVM::ConvertF32x2ToF8x2Op::create(
        b, b.getI16Type(), getSourceInRange(high), getSourceInRange(low),
        NVVM::FPRoundingMode::RN, NVVM::SaturationMode::SATFINITE,
        /*relu=*/false, low.getType());
  SmallVector<Value> bits;
  for (Value x : {low, high})
    bits.push_back(arith::BitcastOp::create(b, b.getI8Type(), x));
  return LLVM::BitcastOp::create(b, b.getI16Type(), toVector(b, bits));
}

static SmallVector<Value> packBytes(IndexBuilder &b, ValueRange elements,
                                    Value thread) {
  SmallVector<Value> pairs;
  for (size_t i = 0; i < elements.size(); i += 2)
    pairs.push_back(joinBytes(b, elements[i], elements[i + 1]));
  SmallVector<Value> halves = packPairs(b, pairs), registers;

  Value inQuad = b.rem(thread, 4), parity = b.rem(thread, 2),
        side = b.div(inQuad, 2);
  Value source = b.add(b.sub(b.rem(thread, hopper::kWarpSize), inQuad),
                       b.add(b.mul(parity, 2), side));
  Value isOdd = b.equal(parity, 1);
  // Lanes 2 and 3 receive their later columns first.
  Value upperRow = b.select(b.equal(side, 0), b.i32(0x5410), b.i32(0x1054));
  Value lowerRow = b.add(upperRow, b.i32(0x2222));
  for (size_t i = 0; i < halves.size(); i += 2) {
    Value first =
        readLane(b, b.select(isOdd, halves[i + 1], halves[i]), source);
    Value second = readLane(b, b.select(isOdd, halves[i], halves[i + 1]),
                            b.bitXor(source, b.index(1)));
    for (Value selector : {upperRow, lowerRow})
      registers.push_back(NVVM::PermuteOp::create(b, b.getI32Type(), first,
                                                  second, selector,
                                                  NVVM::PermuteMode::DEFAULT));
  }
  return registers;
}

namespace {
struct ConvertLayoutLowering : ThreadPattern<tile::ConvertLayoutOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, tile::ConvertLayoutOp op,
                           Adaptor adaptor) const override {
    SmallVector<Value> packed =
        op.getType().getElementType().isFloat(8)
            ? packBytes(b, adaptor.getSource(), ids.pinned(b).inBlock)
            : packPairs(b, adaptor.getSource());
    // Unpinned, LLVM would sink the casts into the branch that uses them, and
    // so keep their f32 sources alive in twice the registers.
    return op.getResult().isUsedOutsideOfBlock(op->getBlock()) ? pin(b, packed)
                                                               : packed;
  }
};
} // namespace

void fa3::populateOperandToThreadPattern(const TypeConverter &converter,
                                         const ThreadIds &ids,
                                         RewritePatternSet &patterns) {
  patterns.add<ConvertLayoutLowering>(converter, patterns.getContext(), ids);
}
