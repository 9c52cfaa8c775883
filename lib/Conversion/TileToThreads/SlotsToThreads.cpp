//===- SlotsToThreads.cpp -------------------------------------------------===//
//
// Lowers the ops that move a tile between registers and a slot in shared
// memory.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

using hopper::kChunkBytes;

/// Calls `access` with a pointer to each element that a thread holds of a tile
/// of `type`, in a slot whose lines are columns. The swizzle repeats with the
/// groups of 8 columns, so four addresses serve all groups.
static void forEachElement(IndexBuilder &b, RankedTensorType type,
                           const Panels &panels, Value slot,
                           const ThreadIds &ids,
                           function_ref<void(Value)> access) {
  Value row = getOrigin(b, type, /*dim=*/0, ids);
  Value column = getOrigin(b, type, /*dim=*/1, ids);
  llvm::SmallDenseMap<std::pair<int64_t, int64_t>, Value> inFirstGroup;
  for (Position at : getOffsets(type)) {
    int64_t inGroup = at[1] % hopper::kSwizzleLines;
    Value &first = inFirstGroup[{at[0], inGroup}];
    if (!first) {
      Value along = b.add(row, at[0]), line = b.add(column, inGroup);
      Value panel = b.mul(b.div(along, panels.width), panels.getPanelBytes());
      Value inLine =
          b.bitXor(b.mul(b.rem(along, panels.width), panels.elementBytes),
                   b.mul(line, kChunkBytes));
      Value start =
          b.add(b.add(slot, panel), b.mul(line, hopper::kPanelRowBytes));
      first = pin(b, b.i32(b.add(start, inLine))).front();
    }
    access(toSharedPointer(
        b, b.add(first, b.i32((at[1] - inGroup) * hopper::kPanelRowBytes))));
  }
}

/// The same for each two neighbouring elements, in a slot whose lines are rows.
static void forEachPair(IndexBuilder &b, RankedTensorType type,
                        const Panels &panels, Value slot, const ThreadIds &ids,
                        function_ref<void(Value)> access) {
  Value row = getOrigin(b, type, /*dim=*/0, ids);
  Value column = getOrigin(b, type, /*dim=*/1, ids);
  Value swizzle = b.mul(b.rem(row, hopper::kSwizzleLines), kChunkBytes);
  Value line = b.add(b.mul(row, hopper::kPanelRowBytes), slot);
  Value first =
      b.add(b.bitXor(b.mul(column, panels.elementBytes), swizzle), line);
  // For a slot that never changes, LLVM would hoist every address.
  first = pin(b, b.i32(first)).front();
  for (Position at : getOffsets(type)) {
    if (at[1] % 2 != 0)
      continue;
    // The bits of the offset within a line are none of `column`'s.
    int64_t offset = panels.getElementOffset(at[0], at[1]);
    int64_t inLine = offset % hopper::kPanelRowBytes;
    Value swizzled = b.bitXor(first, b.i32(inLine));
    access(toSharedPointer(b, b.add(swizzled, b.i32(offset - inLine))));
  }
}

/// Calls `access` for each group of up to four of a thread's `count` registers,
/// with its first, its size, and its place. The threads' groups follow each
/// other, which is free of bank conflicts.
template <typename OpT>
static void forEachGroup(IndexBuilder &b, OpT op, int64_t count,
                         const ThreadIds &ids,
                         function_ref<void(int64_t, int64_t, Value)> access) {
  constexpr int64_t bytes = sizeof(int32_t), most = kChunkBytes / bytes;
  Value slot = b.add(getSharedAddress(b, op.getMemory()), op.getOffset()),
        thread = ids.pinned(b).inWarpgroup;
  for (int64_t first = 0, size = 0; first < count; first += size) {
    size = std::min(most, count - first);
    Value start = b.add(slot, b.mul(thread, size * bytes));
    access(first, size,
           toSharedPointer(
               b, b.i32(b.add(start, first * bytes * hopper::kWarpgroupSize))));
  }
}

/// Calls `access` for each 16 columns of a tile of 16-bit elements, with the
/// pointer that this lane gives to `stmatrix` or `ldmatrix`.
static void forEachMatrix(IndexBuilder &b, RankedTensorType type,
                          const Panels &panels, Value start,
                          const ThreadIds &ids,
                          function_ref<void(Value)> access) {
  constexpr int64_t groupsPerPanel = 4;
  // Lanes 0 to 15 address the rows' left chunks, and the rest their right.
  Value lane = b.rem(ids.inBlock, hopper::kWarpSize);
  Value firstRow = b.mul(b.div(ids.inConsumers, hopper::kWarpSize), 16);
  Value row = b.add(firstRow, b.rem(lane, 16));
  Value line = b.add(start, b.mul(row, hopper::kPanelRowBytes));
  Value side = b.div(lane, 16), swizzle = b.rem(lane, hopper::kSwizzleLines);
  Value first = b.i32(b.add(line, b.mul(b.bitXor(side, swizzle), kChunkBytes)));
  for (int64_t group : llvm::seq(type.getDimSize(1) / hopper::kMmaDepth)) {
    Value inPanel =
        b.bitXor(first, b.i32(group % groupsPerPanel * 2 * kChunkBytes));
    access(toSharedPointer(b, b.add(inPanel, b.i32(group / groupsPerPanel *
                                                   panels.getPanelBytes()))));
  }
}

/// One `stmatrix` or `ldmatrix` moves so many registers of a thread.
static constexpr int64_t kMatrices = 4;

namespace {
struct UnstageLowering : ThreadPattern<async::UnstageOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::UnstageOp op,
                           Adaptor) const override {
    Value slot = b.add(getSharedAddress(b, op.getMemory()), op.getOffset());
    Type words = LLVM::LLVMStructType::getLiteral(
        b.getContext(), SmallVector<Type>(kMatrices, b.getI32Type()));
    Type pairType = VectorType::get(2, op.getType().getElementType());
    // Other lanes of the warp have staged some of this lane's elements.
    NVVM::SyncWarpOp::create(b, b.i32(-1));
    SmallVector<Value> elements;
    forEachMatrix(b, op.getType(), op.getPanels(), slot, ids.pinned(b),
                  [&](Value pointer) {
                    Value read = NVVM::LdMatrixOp::create(
                        b, words, pointer, kMatrices, NVVM::MMALayout::row,
                        b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
                        NVVM::LdStMatrixEltType::B16);
                    for (int64_t word : llvm::seq(kMatrices)) {
                      Value pair = LLVM::BitcastOp::create(
                          b, pairType,
                          LLVM::ExtractValueOp::create(b, read, word));
                      for (int64_t i : {0, 1})
                        elements.push_back(
                            LLVM::ExtractElementOp::create(b, pair, b.i32(i)));
                    }
                  });
    return elements;
  }
};

struct SaveLowering : ThreadPattern<async::SaveOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::SaveOp op,
                           Adaptor adaptor) const override {
    ValueRange registers = adaptor.getValue();
    forEachGroup(b, op, registers.size(), ids,
                 [&](int64_t first, int64_t size, Value pointer) {
                   LLVM::StoreOp::create(
                       b, toVector(b, registers.slice(first, size)), pointer);
                 });
    return {};
  }
};

struct RestoreLowering : ThreadPattern<async::RestoreOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::RestoreOp op,
                           Adaptor) const override {
    SmallVector<Type> types;
    (void)getTypeConverter()->convertType(op.getType(), types);
    SmallVector<Value> registers;
    forEachGroup(
        b, op, types.size(), ids, [&](int64_t, int64_t size, Value pointer) {
          Value group =
              LLVM::LoadOp::create(b, VectorType::get(size, types[0]), pointer);
          for (int64_t i : llvm::seq(size))
            registers.push_back(
                LLVM::ExtractElementOp::create(b, group, b.i32(i)));
        });
    return registers;
  }
};

struct ReadLowering : ThreadPattern<ReadOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ReadOp op,
                           Adaptor adaptor) const override {
    Panels panels(op.getSource().getType());
    Value slot = adaptor.getSource().front();
    // LLVM has no 8-bit floats.
    Type element = op.getType().getElementType(),
         stored = element.isFloat(8) ? b.getI8Type() : element;
    SmallVector<Value> elements;
    auto add = [&](Value bits) {
      elements.push_back(b.createOrFold<arith::BitcastOp>(element, bits));
    };
    if (panels.contiguous == 0) {
      forEachElement(b, op.getType(), panels, slot, ids, [&](Value pointer) {
        add(LLVM::LoadOp::create(b, stored, pointer));
      });
      return elements;
    }
    forEachPair(b, op.getType(), panels, slot, ids, [&](Value pointer) {
      Value pair = LLVM::LoadOp::create(b, VectorType::get(2, stored), pointer);
      for (int64_t i : {0, 1})
        add(LLVM::ExtractElementOp::create(b, pair, b.i32(i)));
    });
    return elements;
  }
};

struct StageLowering : ThreadPattern<async::StageOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::StageOp op,
                           Adaptor adaptor) const override {
    ThreadIds ids = this->ids.pinned(b);
    RankedTensorType type = op.getValue().getType();
    SmallVector<Value> elements = adaptor.getValue();
    // LLVM has no 8-bit floats.
    if (type.getElementType().isFloat(8))
      for (Value &element : elements)
        element = b.createOrFold<arith::BitcastOp>(b.getI8Type(), element);
    Value slot = b.add(getSharedAddress(b, op.getMemory()), op.getOffset());
    size_t next = 0;
    if (type.getElementType().isFloat(16)) {
      if (!hasFragment(type, Fragment::Operand))
        elements = packPairs(b, elements);
      forEachMatrix(b, type, op.getPanels(), slot, ids, [&](Value pointer) {
        NVVM::StMatrixOp::create(
            b, pointer, ValueRange(elements).slice(next, kMatrices),
            NVVM::MMALayout::row, b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
            NVVM::LdStMatrixEltType::B16);
        next += kMatrices;
      });
    } else if (op.getTransposed()) {
      forEachElement(b, type, op.getPanels(), slot, ids, [&](Value pointer) {
        LLVM::StoreOp::create(b, elements[next++], pointer);
      });
    } else {
      forEachPair(b, type, op.getPanels(), slot, ids, [&](Value pointer) {
        LLVM::StoreOp::create(
            b, toVector(b, ValueRange(elements).slice(next, 2)), pointer);
        next += 2;
      });
    }
    return {};
  }
};
} // namespace

void fa3::populateSlotToThreadPatterns(const TypeConverter &converter,
                                       const ThreadIds &ids,
                                       RewritePatternSet &patterns) {
  patterns.add<ReadLowering, RestoreLowering, SaveLowering, StageLowering,
               UnstageLowering>(converter, patterns.getContext(), ids);
}
