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
  Value result = LLVM::PoisonOp::create(b, chunk.getType());
  for (int64_t i : llvm::seq(kWords)) {
    Value pair =
        LLVM::ExtractElementOp::create(b, pairs, b.i32(half * kWords + i));
    Value word = extend(b, pair, getElementTypeOrSelf(op.getNarrow()),
                        getElementTypeOrSelf(op.getWide()));
    result = LLVM::InsertElementOp::create(b, result, word, b.i32(i));
  }
  return result;
}

namespace {
struct WidenLinesLowering : ThreadPattern<async::WidenLinesOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::WidenLinesOp op,
                           Adaptor) const override {
    tile::Panels panels(cast<RankedTensorType>(op.getWide()));
    Value thread = ids.pinned(b).inBlock,
          lane = b.rem(thread, hopper::kWarpSize);
    Value line = b.rem(lane, hopper::kSwizzleLines),
          chunk = b.div(lane, hopper::kSwizzleLines);
    // The address of a chunk in the first group of lines.
    auto locate = [&](Value slot, Value number) {
      Value start = b.add(getSharedAddress(b, op.getMemory()), slot);
      return b.add(b.add(start, b.mul(line, hopper::kPanelRowBytes)),
                   b.mul(b.bitXor(number, line), kChunkBytes));
    };
    Value from = locate(op.getFrom(), chunk),
          to = locate(op.getTo(), b.mul(chunk, 2));

    Value first = b.mul(b.sub(b.div(thread, hopper::kWarpSize), 1),
                        hopper::kPanelAlignment);
    Value end = b.index(panels.getPanelBytes());
    auto loop = scf::ForOp::create(
        b, first, end, b.index(hopper::kWriters * hopper::kPanelAlignment));
    b.setInsertionPointToStart(loop.getBody());
    auto point = [&](Value start, int64_t panel, int64_t chunks) {
      Value address =
          b.bitXor(b.add(start, loop.getInductionVar()), chunks * kChunkBytes);
      return toSharedPointer(
          b, b.i32(b.add(address, panel * panels.getPanelBytes())));
    };
    // Each narrow panel becomes two, whose reads overlap.
    auto type = VectorType::get(kWords, b.getI32Type());
    for (int64_t panel = 0; panel < panels.count; panel += 2) {
      auto chunks = llvm::map_to_vector(
          llvm::seq(std::min<int64_t>(panels.count - panel, 2)),
          [&](int64_t side) -> Value {
            return LLVM::LoadOp::create(
                b, type, point(from, panel / 2, 4 * side), kChunkBytes);
          });
      for (auto [side, narrow] : llvm::enumerate(chunks)) {
        for (int64_t half : {0, 1}) {
          Value wide = extendHalf(b, narrow, half, op);
          LLVM::StoreOp::create(
              b, wide, point(to, panel + static_cast<int64_t>(side), half),
              kChunkBytes);
        }
      }
    }
    return {};
  }
};
} // namespace

void fa3::populateWidenToThreadPattern(const TypeConverter &converter,
                                       const ThreadIds &ids,
                                       RewritePatternSet &patterns) {
  patterns.add<WidenLinesLowering>(converter, patterns.getContext(), ids);
}
