//===- WidenToThreads.cpp -------------------------------------------------===//
//
// Lowers `fa3_async.widen_lines`. In each step a warp takes eight lines, and of
// each 64 elements, which become one panel's line. A lane reads one chunk of 16
// and writes two. Eight neighbouring lanes have the same chunk of different
// lines, so the swizzle spreads each of their accesses over all banks.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using hopper::kChunkBytes;

static constexpr int64_t kWords = kChunkBytes / 4;

/// What a writer needs beside the chunks that it has read.
static constexpr int64_t kOtherRegisters = 32;

/// Extends the two floats in an i16, and gives them in an i32.
static Value extend(IndexBuilder &b, Value bits, Type narrow, Type wide) {
  Value pair = extendPair(
      b, LLVM::BitcastOp::create(b, VectorType::get(2, b.getI8Type()), bits),
      narrow);
  // The chip has no shorter way to bf16 that keeps a NaN.
  if (wide.isBF16())
    pair = LLVM::FPTruncOp::create(
        b, VectorType::get(2, wide),
        LLVM::FPExtOp::create(b, VectorType::get(2, b.getF32Type()), pair));
  return LLVM::BitcastOp::create(b, b.getI32Type(), pair);
}

/// Extends the first or the second half of a chunk to a whole one.
static Value extendHalf(IndexBuilder &b, Value chunk, int64_t half,
                        async::WidenLinesOp op) {
  Value pairs = LLVM::BitcastOp::create(
      b, VectorType::get(2 * kWords, b.getI16Type()), chunk);
  SmallVector<Value> words;
  for (int64_t i : llvm::seq(kWords)) {
    Value pair =
        LLVM::ExtractElementOp::create(b, pairs, b.i32(half * kWords + i));
    words.push_back(extend(b, pair, getElementTypeOrSelf(op.getNarrow()),
                           getElementTypeOrSelf(op.getWide())));
  }
  return toVector(b, words);
}

namespace {
struct WidenLinesLowering : ThreadPattern<async::WidenLinesOp> {
  WidenLinesLowering(const TypeConverter &converter, MLIRContext *context,
                     const ThreadIds &ids, int64_t registers)
      : ThreadPattern(converter, context, ids), registers(registers) {}

  SmallVector<Value> lower(IndexBuilder &b, async::WidenLinesOp op,
                           Adaptor) const override {
    tile::Panels panels(cast<RankedTensorType>(op.getWide()));
    Value thread = ids.pinned(b).inBlock,
          lane = b.rem(thread, hopper::kWarpSize);
    Value line = b.rem(lane, hopper::kSwizzleLines),
          chunk = b.div(lane, hopper::kSwizzleLines);
    Value writer = b.sub(b.div(thread, hopper::kWarpSize), 1);
    // The address of a chunk in the writer's first group of lines. Unpinned,
    // LLVM would keep its terms apart, in more registers.
    auto locate = [&](Value slot, Value number) {
      Value start = b.add(getSharedAddress(b, op.getMemory()), slot);
      start = b.add(start, b.mul(writer, hopper::kPanelAlignment));
      start = b.add(start, b.mul(line, hopper::kPanelRowBytes));
      start = b.add(start, b.mul(b.bitXor(number, line), kChunkBytes));
      return pin(b, b.i32(start)).front();
    };
    Value from = locate(op.getFrom(), chunk),
          to = locate(op.getTo(), b.mul(chunk, 2));

    // A step is a panel of one group. A writer may have no group in the last
    // round.
    int64_t groups = panels.lines / hopper::kSwizzleLines,
            steps =
                llvm::divideCeilSigned(groups, hopper::kWriters) * panels.count;
    // How many groups a step lies past the writer's first.
    auto countSkipped = [&](int64_t step) {
      return step / panels.count * hopper::kWriters;
    };
    auto isCertain = [&](int64_t step) {
      return countSkipped(step) + hopper::kWriters <= groups;
    };
    auto point = [&](Value start, int64_t step, int64_t panel, int64_t chunks) {
      Value later = b.index(countSkipped(step));
      if (!isCertain(step))
        later = b.min(later, b.sub(groups - 1, writer));
      Value offset = b.add(b.mul(later, hopper::kPanelAlignment),
                           panel * panels.getPanelBytes());
      return toSharedPointer(
          b,
          b.add(b.bitXor(start, b.i32(chunks * kChunkBytes)), b.i32(offset)));
    };
    // ptxas cannot move a read above a write, so the reads are built ahead, as
    // far as the registers allow.
    int64_t ahead =
        std::clamp<int64_t>((registers - kOtherRegisters) / kWords, 1, 8);
    SmallVector<Value> narrow;
    for (int64_t step : llvm::seq(steps)) {
      for (int64_t next = narrow.size(); next < std::min(step + ahead, steps);
           ++next) {
        int64_t panel = next % panels.count;
        narrow.push_back(LLVM::LoadOp::create(
            b, VectorType::get(kWords, b.getI32Type()),
            point(from, next, panel / 2, panel % 2 * 4), kChunkBytes));
      }
      b.when(
          isCertain(step) ? b.boolean(true)
                          : b.less(b.add(writer, countSkipped(step)), groups),
          [&] {
            for (int64_t half : {0, 1}) {
              Value wide = extendHalf(b, narrow[step], half, op);
              LLVM::StoreOp::create(b, wide,
                                    point(to, step, step % panels.count, half),
                                    kChunkBytes);
            }
          });
    }
    return {};
  }

  int64_t registers;
};
} // namespace

void fa3::populateWidenToThreadPattern(const TypeConverter &converter,
                                       const ThreadIds &ids, int64_t registers,
                                       RewritePatternSet &patterns) {
  patterns.add<WidenLinesLowering>(converter, patterns.getContext(), ids,
                                   registers);
}
