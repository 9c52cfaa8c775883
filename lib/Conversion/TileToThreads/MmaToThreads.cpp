//===- MmaToThreads.cpp ---------------------------------------------------===//
//
// Lowers the start and the wait of an MMA to wgmma instructions. Each consumer
// multiplies its own 64 rows of A by all of B, or for a wide result by its own
// columns of B:
//
//   mma_start:  wgmma.fence
//               wgmma.mma_async     for any terms
//               wgmma.mma_async     once for each 32 bytes of the summed
//               dimension wgmma.commit_group
//   mma_wait:   wgmma.wait_group N  where N more MMAs have started since
//
// The fence and the wait name no registers, so LLVM does not know that they
// guard the accumulator. Pinning the accumulator keeps its writes above the
// fence, and its reads below the wait.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"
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

/// Builds inline PTX that updates the n registers `updated` and reads `read`,
/// and returns the new values. In `ptx`, the updated registers are $0 to $n-1.
/// Their tied inputs take the next n numbers, so `read` starts at $2n.
static SmallVector<Value> updateInPlace(IndexBuilder &b, StringRef ptx,
                                        ValueRange updated, ValueRange read) {
  assert(!updated.empty() && "the asm needs a result");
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

static NVVM::WGMMATypes getInputType(Type element) {
  using NVVM::WGMMATypes;
  return TypeSwitch<Type, WGMMATypes>(element)
      .Case([](Float16Type) { return WGMMATypes::f16; })
      .Case([](BFloat16Type) { return WGMMATypes::bf16; })
      .Case([](Float8E4M3FNType) { return WGMMATypes::e4m3; })
      .Case([](Float8E5M2Type) { return WGMMATypes::e5m2; });
}

/// The registers in which a thread holds its part of one wgmma's A.
static constexpr size_t kRegistersPerStep = 4;

/// Builds one wgmma whose A is in registers. NVVM has no op for that form, so
/// it is inline PTX.
static SmallVector<Value> buildWgmma(IndexBuilder &b, Type element,
                                     ValueRange a, Value descriptorB,
                                     bool transposesB, ValueRange acc,
                                     bool accumulates) {
  auto list = [](size_t first, size_t count) {
    return llvm::join(
        llvm::map_range(llvm::seq(first, first + count),
                        [](size_t i) { return "$" + std::to_string(i); }),
        ", ");
  };
  // A thread has half a row of the accumulator.
  size_t columns = 2 * acc.size(), firstRead = 2 * acc.size();
  // The operands are D, A, B's descriptor, whether to add to D, the signs of A
  // and B, and for 16 bits whether B is transposed.
  std::string ptx = llvm::formatv(
      "wgmma.mma_async.sync.aligned.m64n{0}k{7}.f32.{1}.{1} "
      "{{{2}}, {{{3}}, ${4}, {5}, 1, 1{6};",
      columns, stringifyEnum(getInputType(element)), list(0, acc.size()),
      list(firstRead, a.size()), firstRead + a.size(), int{accumulates},
      element.isFloat(8) ? ""
      : transposesB      ? ", 1"
                         : ", 0",
      hopper::getMmaDepth(element.getIntOrFloatBitWidth()));
  SmallVector<Value> read = a;
  read.push_back(descriptorB);
  return updateInPlace(b, ptx, acc, read);
}

namespace {
/// Builds the matrix descriptors through which wgmma reads one operand from
/// shared memory. A descriptor has these fields, with bytes in units of 16:
///
///   bits  0-13  start address
///   bits 16-29  leading offset, from one panel to the next
///   bits 32-45  stride offset, from one group of eight lines to the next
///   bits 62-63  swizzle, where 1 means 128 bytes
///
/// Only the address changes from one instruction to the next. An operand is
/// "transposed" if its lines do not run along the summed dimension, as for V.
class Descriptors {
public:
  /// `summed` is the tile's dimension that the MMA sums over. Along the other
  /// dimension the operand starts at `skipped`, a multiple of 64.
  Descriptors(IndexBuilder &b, RankedTensorType type, unsigned summed,
              Value address, Value skipped)
      : b(b), panels(type), isTransposed(panels.contiguous != summed) {
    assert((!isTransposed || panels.width == hopper::kPanelColumns) &&
           "only 16-bit elements can be transposed");
    int64_t bytesPerSkipped = isTransposed
                                  ? panels.getPanelBytes() / panels.width
                                  : hopper::kPanelRowBytes;
    address = b.add(address, b.mul(skipped, bytesPerSkipped));
    // Unless it is transposed, an instruction stays inside one panel, and the
    // hardware ignores the leading offset.
    int64_t leading = isTransposed ? panels.getPanelBytes() / kUnit : 1;
    low = b.add(b.div(b.rem(address, kAddressRange), kUnit), leading << 16);
    // For a slot that never changes, such as Q's, LLVM would hoist the
    // descriptors of all steps out of the loop.
    low = pin(b, b.i32(low)).front();
  }

  /// Builds the descriptor for the 32 summed bytes of each line that `step`
  /// takes.
  Value get(int64_t step) const {
    constexpr int64_t stepsPerPanel = hopper::kPanelColumns / hopper::kMmaDepth;
    int64_t bytes =
        isTransposed
            ? step * hopper::kMmaDepth * hopper::kPanelRowBytes
            : step / stepsPerPanel * panels.getPanelBytes() +
                  step % stepsPerPanel * hopper::kPanelRowBytes / stepsPerPanel;
    return get(bytes, kSwizzle | kStride);
  }

  /// Builds the descriptor for a step that sums the eight lines from `first` on
  /// twice, through a stride offset of 0.
  Value getRepeated(int64_t first) const {
    assert(isTransposed && "only then is the stride offset along the sum");
    return get(first * hopper::kPanelRowBytes, kSwizzle);
  }

  bool transposed() const { return isTransposed; }

private:
  static constexpr int64_t kUnit = 16, kAddressRange = 1 << 18;
  /// The fields of the descriptor's upper word.
  static constexpr int64_t kSwizzle = int64_t{1} << 62,
                           kStride = 8 * hopper::kPanelRowBytes / kUnit << 32;

  Value get(int64_t bytes, int64_t high) const {
    Value wide = arith::ExtUIOp::create(b, b.getI64Type(),
                                        b.add(low, b.i32(bytes / kUnit)));
    return arith::OrIOp::create(b, wide, b.i64(high));
  }

  IndexBuilder &b;
  tile::Panels panels;
  bool isTransposed;
  Value low;
};

struct MmaStartLowering : ThreadPattern<MmaStartOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, MmaStartOp op,
                           Adaptor adaptor) const override {
    // Without an accumulator, the first wgmma ignores the registers' contents.
    SmallVector<Value> acc;
    if (op.getAcc())
      acc = pin(b, adaptor.getAcc());
    else
      acc.assign(getOffsets(op.getType().getTile()).size(),
                 LLVM::UndefOp::create(b, b.getF32Type()));
    Descriptors descriptorsB(b, op.getB().getType(),
                             /*summed=*/op.getTransposeB(),
                             adaptor.getB().front(),
                             ids.getFirstColumn(b, op.getType().getTile()));
    std::optional<Descriptors> descriptorsA;
    if (tile::getLayout<tile::SharedAttr>(op.getA().getType()))
      descriptorsA.emplace(b, op.getA().getType(),
                           /*summed=*/!op.getTransposeA(),
                           adaptor.getA().front(), ids.getFirstRow(b));
    NVVM::WgmmaFenceAlignedOp::create(b);
    if (op.getTerms())
      acc = addTerms(b, op, adaptor.getTerms().front(), acc);
    acc = descriptorsA
              ? multiplyShared(b, op, *descriptorsA, descriptorsB, acc)
              : multiplyRegisters(b, op, adaptor.getA(), descriptorsB, acc);
    NVVM::WgmmaGroupSyncAlignedOp::create(b);
    return acc;
  }

  static auto getSteps(MmaStartOp op) {
    return llvm::seq(tile::getDepth(op) / getStep(op));
  }

  static int64_t getStep(MmaStartOp op) {
    return hopper::getMmaDepth(op.getA().getType().getElementTypeBitWidth());
  }

  /// Whether the wgmma for `step` has something to add to.
  static bool accumulates(MmaStartOp op, int64_t step) {
    return op.getAcc() || op.getTerms() || step > 0;
  }

  /// Builds the wgmmas for an A in shared memory, as in QK.
  static SmallVector<Value> multiplyShared(IndexBuilder &b, MmaStartOp op,
                                           const Descriptors &descriptorsA,
                                           const Descriptors &descriptorsB,
                                           ValueRange acc) {
    using namespace NVVM;
    WGMMATypes input = getInputType(getElementTypeOrSelf(op.getA()));
    auto shape = b.getAttr<MMAShapeAttr>(
        hopper::kMmaRows,
        hopper::getOwnColumns(op.getType().getTile().getDimSize(1)),
        getStep(op));
    Value packed = packStruct(b, acc);
    for (int64_t step : getSteps(op)) {
      Value descriptorA = descriptorsA.get(step);
      packed = WgmmaMmaAsyncOp::create(
          b, packed.getType(), packed, descriptorA, descriptorsB.get(step),
          shape, input, input, WGMMATypes::f32,
          accumulates(op, step) ? WGMMAScaleOut::one : WGMMAScaleOut::zero,
          WGMMAScaleIn::one, WGMMAScaleIn::one,
          descriptorsA.transposed() ? MMALayout::col : MMALayout::row,
          descriptorsB.transposed() ? MMALayout::row : MMALayout::col,
          MMAIntOverflowAttr());
    }
    return unpackStruct(b, packed);
  }

  /// Builds the wgmmas for an A in registers, as in PV.
  static SmallVector<Value> multiplyRegisters(IndexBuilder &b, MmaStartOp op,
                                              ValueRange a,
                                              const Descriptors &descriptorsB,
                                              SmallVector<Value> acc) {
    assert(a.size() == getSteps(op).size() * kRegistersPerStep &&
           "A is packed, and has as many columns as B has rows");
    for (int64_t step : getSteps(op))
      acc = buildWgmma(b, op.getB().getType().getElementType(),
                       a.slice(step * kRegistersPerStep, kRegistersPerStep),
                       descriptorsB.get(step), descriptorsB.transposed(), acc,
                       accumulates(op, step));
    return acc;
  }

  /// A step sums 16 lines. So it takes each term twice, with an A of halves.
  static SmallVector<Value> addTerms(IndexBuilder &b, MmaStartOp op,
                                     Value address, ValueRange acc) {
    constexpr int64_t twoHalves = 0x3F003F00;
    Descriptors terms(b, op.getTerms().getType(), /*summed=*/0, address,
                      b.index(0));
    SmallVector<Value> halves(kRegistersPerStep, b.i32(twoHalves));
    return buildWgmma(b, b.getBF16Type(), halves,
                      terms.getRepeated(op.getFirstTerm()),
                      /*transposesB=*/true, acc, op.getAcc() != nullptr);
  }
};

struct MmaWaitLowering : ThreadPattern<MmaWaitOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, MmaWaitOp op,
                           Adaptor adaptor) const override {
    NVVM::WgmmaWaitGroupSyncOp::create(b, op.countYoungerMmas());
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
