//===- MmaToThreads.cpp ---------------------------------------------------===//
//
// Lowers the start and wait of an MMA to wgmma instructions.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

static LLVM::LLVMStructType getStructOf(ValueRange values) {
  return LLVM::LLVMStructType::getLiteral(values[0].getContext(),
                                          llvm::to_vector(values.getTypes()));
}

static Value packStruct(IndexBuilder &b, ValueRange values) {
  Value packed = LLVM::PoisonOp::create(b, getStructOf(values));
  for (auto [i, value] : llvm::enumerate(values))
    packed = LLVM::InsertValueOp::create(b, packed, value, i);
  return packed;
}

static SmallVector<Value> unpackStruct(IndexBuilder &b, Value packed) {
  size_t count = cast<LLVM::LLVMStructType>(packed.getType()).getBody().size();
  return llvm::map_to_vector(
      llvm::seq<int64_t>(count), [&](int64_t i) -> Value {
        return LLVM::ExtractValueOp::create(b, packed, i);
      });
}

/// Builds inline PTX that updates the registers `updated` and reads `read`. In
/// `ptx` they are $0... and, after a second count of the updated ones, the
/// rest.
static SmallVector<Value> updateInPlace(IndexBuilder &b, StringRef ptx,
                                        ValueRange updated, ValueRange read) {
  auto getClass = [](Value value) -> std::string {
    if (value.getType().isF32())
      return "f";
    return value.getType().isInteger(64) ? "l" : "r";
  };
  SmallVector<std::string> constraints;
  for (Value value : updated)
    constraints.push_back("=" + getClass(value));
  for (size_t i : llvm::seq(updated.size()))
    constraints.push_back(std::to_string(i));
  for (Value value : read)
    constraints.push_back(getClass(value));
  auto op = LLVM::InlineAsmOp::create(
      b, updated.size() == 1 ? updated[0].getType() : getStructOf(updated),
      llvm::to_vector(llvm::concat<Value>(updated, read)), ptx,
      llvm::join(constraints, ","), /*has_side_effects=*/true,
      /*is_align_stack=*/false, LLVM::TailCallKind::None,
      LLVM::AsmDialectAttr(), ArrayAttr());
  if (updated.size() == 1)
    return {op.getRes()};
  return unpackStruct(b, op.getRes());
}

SmallVector<Value> fa3::pin(IndexBuilder &b, ValueRange registers) {
  return updateInPlace(b, "", registers, {});
}

namespace {
/// Builds the matrix descriptors for one operand in shared memory.
class Descriptors {
public:
  /// `summed` is the tile's dimension that the MMA sums over. The operand is
  /// the part of the tile from `skipped` on in the other dimension.
  Descriptors(IndexBuilder &b, RankedTensorType type, unsigned summed,
              Value address, Value skipped)
      : b(b), panels(type), isTransposed(panels.contiguous != summed) {
    int64_t bytesPerSkipped = isTransposed
                                  ? panels.getPanelBytes() / panels.width
                                  : hopper::kPanelRowBytes;
    address = b.add(address, b.mul(skipped, bytesPerSkipped));
    // The leading offset leads to the next panel. It is ignored where an
    // instruction stays inside one.
    int64_t leading = isTransposed ? panels.getPanelBytes() / kUnit : 1;
    low = b.add(b.div(b.rem(address, kAddressRange), kUnit), leading << 16);
    // For a slot that never changes, LLVM would hoist every step's descriptor.
    low = pin(b, b.i32(low)).front();
  }

  /// Returns the descriptor for the `step`th 16 of the summed elements.
  Value get(int64_t step) const {
    constexpr int64_t stepsPerPanel = hopper::kPanelColumns / hopper::kMmaDepth;
    int64_t bytes =
        isTransposed
            ? step * hopper::kMmaDepth * hopper::kPanelRowBytes
            : step / stepsPerPanel * panels.getPanelBytes() +
                  step % stepsPerPanel * hopper::kPanelRowBytes / stepsPerPanel;
    Value wide = arith::ExtUIOp::create(b, b.getI64Type(),
                                        b.add(low, b.i32(bytes / kUnit)));
    return arith::OrIOp::create(b, wide,
                                arith::ConstantIntOp::create(b, kHigh, 64));
  }

  bool transposed() const { return isTransposed; }

private:
  static constexpr int64_t kUnit = 16, kAddressRange = 1 << 18;
  /// The 128-byte swizzle, and the distance between groups of eight lines.
  static constexpr int64_t kHigh =
      int64_t{1} << 62 | 8 * hopper::kPanelRowBytes / kUnit << 32;

  IndexBuilder &b;
  tile::Panels panels;
  bool isTransposed;
  Value low;
};

struct MmaStartLowering : ThreadPattern<MmaStartOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, MmaStartOp op,
                           Adaptor adaptor) const override {
    SmallVector<Value> acc;
    if (op.getAcc())
      acc = pin(b, adaptor.getAcc());
    else
      acc.assign(tile::countRegisters(op.getType().getTile()),
                 LLVM::UndefOp::create(b, b.getF32Type()));
    Descriptors descriptorsB(b, op.getB().getType(), /*summed=*/0,
                             adaptor.getB().front(), b.index(0));
    acc = tile::getLayout<tile::SharedAttr>(op.getA().getType())
              ? multiplyShared(b, op, adaptor.getA().front(), descriptorsB, acc)
              : multiplyRegisters(b, op, adaptor.getA(), descriptorsB, acc);
    NVVM::WgmmaGroupSyncAlignedOp::create(b);
    return acc;
  }

  static auto getSteps(MmaStartOp op) {
    return llvm::seq(op.getB().getType().getDimSize(0) / hopper::kMmaDepth);
  }

  SmallVector<Value> multiplyShared(IndexBuilder &b, MmaStartOp op, Value a,
                                    const Descriptors &descriptorsB,
                                    ValueRange acc) const {
    using namespace NVVM;
    RankedTensorType typeA = op.getA().getType();
    Descriptors descriptorsA(b, typeA, /*summed=*/1, a,
                             b.mul(ids.consumer, hopper::kMmaRows));
    WGMMATypes input =
        typeA.getElementType().isF16() ? WGMMATypes::f16 : WGMMATypes::bf16;
    auto shape = b.getAttr<MMAShapeAttr>(
        hopper::kMmaRows, op.getB().getType().getDimSize(1), hopper::kMmaDepth);
    Value packed = packStruct(b, acc);
    WgmmaFenceAlignedOp::create(b);
    for (int64_t step : getSteps(op)) {
      Value descriptorA = descriptorsA.get(step);
      packed = WgmmaMmaAsyncOp::create(
          b, packed.getType(), packed, descriptorA, descriptorsB.get(step),
          shape, input, input, WGMMATypes::f32,
          op.getAcc() || step > 0 ? WGMMAScaleOut::one : WGMMAScaleOut::zero,
          WGMMAScaleIn::one, WGMMAScaleIn::one,
          descriptorsA.transposed() ? MMALayout::col : MMALayout::row,
          descriptorsB.transposed() ? MMALayout::row : MMALayout::col,
          MMAIntOverflowAttr());
    }
    return unpackStruct(b, packed);
  }

  /// NVVM has no op for a wgmma with A in registers.
  static SmallVector<Value> multiplyRegisters(IndexBuilder &b, MmaStartOp op,
                                              ValueRange a,
                                              const Descriptors &descriptorsB,
                                              SmallVector<Value> acc) {
    constexpr size_t registersPerStep = 4;
    auto list = [](size_t first, size_t count) {
      return llvm::join(
          llvm::map_range(llvm::seq(first, first + count),
                          [](size_t i) { return "$" + std::to_string(i); }),
          ", ");
    };
    RankedTensorType typeB = op.getB().getType();
    size_t firstRead = 2 * acc.size();
    NVVM::WgmmaFenceAlignedOp::create(b);
    for (int64_t step : getSteps(op)) {
      std::string ptx = llvm::formatv(
          "wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1}.{1} "
          "{{{2}}, {{{3}}, ${4}, {5}, 1, 1, {6};",
          typeB.getDimSize(1), typeB.getElementType(), list(0, acc.size()),
          list(firstRead, registersPerStep), firstRead + registersPerStep,
          op.getAcc() || step > 0 ? 1 : 0, descriptorsB.transposed() ? 1 : 0);
      SmallVector<Value> read =
          a.slice(step * registersPerStep, registersPerStep);
      read.push_back(descriptorsB.get(step));
      acc = updateInPlace(b, ptx, acc, read);
    }
    return acc;
  }
};

struct MmaWaitLowering : ThreadPattern<MmaWaitOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, MmaWaitOp op,
                           Adaptor adaptor) const override {
    NVVM::WgmmaWaitGroupSyncOp::create(b, op.countYoungerMmas());
    // The wait threads no values, so nothing else keeps their uses below it.
    return pin(b, adaptor.getPending());
  }
};

struct ViewLowering : ThreadPattern<ViewOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ViewOp op,
                           Adaptor adaptor) const override {
    return {b.add(getSharedAddress(b, op.getMemory()), adaptor.getOffset()[0])};
  }
};
} // namespace

void fa3::populateMmaToThreadPatterns(const TypeConverter &converter,
                                      const ThreadIds &ids,
                                      RewritePatternSet &patterns) {
  patterns.add<MmaStartLowering, MmaWaitLowering, ViewLowering>(
      converter, patterns.getContext(), ids);
}
