//===- AccessesToThreads.cpp ----------------------------------------------===//
//
// Lowers the reads and writes of memory that threads do themselves, and not
// TMA.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

using hopper::kChunkBytes;

/// Returns the indices of a thread's element `i`, from scalars and tiles.
static SmallVector<Value> getIndices(ArrayRef<ValueRange> indices, size_t i) {
  return llvm::map_to_vector(
      indices, [&](ValueRange all) { return all[all.size() == 1 ? 0 : i]; });
}

/// Builds whether this thread writes its elements of a tile of `type`. Four
/// lanes share each value of a column of rows, and consumers that split columns
/// share each tile that is not wide. Of those, the first writes.
static Value isWriter(IndexBuilder &b, Type type, const ThreadIds &ids) {
  Value writes = hasFragment(type, Fragment::Row)
                     ? b.equal(b.rem(ids.inBlock, 4), 0)
                     : b.boolean(true);
  return ids.byColumns && !isWide(type)
             ? b.both(b.equal(ids.consumer, 0), writes)
             : writes;
}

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

namespace {
struct SaveLowering : ThreadPattern<async::SaveOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::SaveOp op,
                           Adaptor adaptor) const override {
    ValueRange registers = adaptor.getValue();
    forEachGroup(b, op, registers.size(), ids,
                 [&](int64_t first, int64_t size, Value pointer) {
                   Value group = LLVM::PoisonOp::create(
                       b, VectorType::get(size, registers[0].getType()));
                   for (int64_t i : llvm::seq(size))
                     group = LLVM::InsertElementOp::create(
                         b, group, registers[first + i], b.i32(i));
                   LLVM::StoreOp::create(b, group, pointer);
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

struct GatherLowering : ThreadPattern<GatherOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, GatherOp op,
                           Adaptor adaptor) const override {
    auto type = cast<RankedTensorType>(op.getType());
    return llvm::map_to_vector(
        llvm::seq(getOffsets(type).size()), [&](size_t i) -> Value {
          return GatherOp::create(b, type.getElementType(), op.getSource(),
                                  getIndices(adaptor.getIndices(), i));
        });
  }
};

struct ScatterLowering : ThreadPattern<ScatterOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ScatterOp op,
                           Adaptor adaptor) const override {
    Value writes = isWriter(b, op.getValue().getType(), ids);
    if (op.getCombiner()) {
      combine(b, op, adaptor, writes);
      return {};
    }
    for (auto [i, element] : llvm::enumerate(adaptor.getValue())) {
      SmallVector<Value> indices = getIndices(adaptor.getIndices(), i);
      b.when(isInside(b, op, indices, writes), [&, element = element] {
        memref::StoreOp::create(b, element, op.getDest(), indices);
      });
    }
    return {};
  }

  static Value isInside(IndexBuilder &b, ScatterOp op, ArrayRef<Value> indices,
                        Value soFar) {
    for (auto [dim, index] : llvm::enumerate(indices))
      soFar =
          b.both(b.compare(arith::CmpIPredicate::ult, index,
                           b.createOrFold<memref::DimOp>(op.getDest(), dim)),
                 soFar);
    return soFar;
  }

  /// Atomics on one address take turns. So a thread walks its rows, and first
  /// combines each run of elements with the same indices.
  static void combine(IndexBuilder &b, ScatterOp op, Adaptor adaptor,
                      Value writes) {
    SmallVector<Position> offsets =
        getOffsets(cast<RankedTensorType>(op.getValue().getType()));
    auto order = llvm::to_vector(llvm::seq(offsets.size()));
    llvm::sort(order,
               [&](size_t x, size_t y) { return offsets[x] < offsets[y]; });
    bool adds = op.getCombiner() == Combiner::Add;
    Value run = adaptor.getValue()[order.front()];
    SmallVector<Value> place = getIndices(adaptor.getIndices(), order.front());
    auto flush = [&](Value ends) {
      // Masked elements are 0.
      if (adds)
        ends = b.both(
            arith::CmpFOp::create(b, arith::CmpFPredicate::ONE, run,
                                  createFloatConstant(b, run.getType(), 0)),
            ends);
      b.when(isInside(b, op, place, ends), [&] {
        Value amount = run;
        if (adds)
          amount = arith::FPToSIOp::create(b, b.getI64Type(),
                                           math::RoundEvenOp::create(b, run));
        memref::AtomicRMWOp::create(
            b, adds ? arith::AtomicRMWKind::addi : arith::AtomicRMWKind::maxs,
            amount, op.getDest(), place);
      });
    };
    for (size_t i : llvm::drop_begin(order)) {
      SmallVector<Value> next = getIndices(adaptor.getIndices(), i);
      Value element = adaptor.getValue()[i], ends = b.boolean(false);
      for (auto [x, y] : llvm::zip(place, next))
        ends = b.either(b.compare(arith::CmpIPredicate::ne, x, y), ends);
      if (!isZeroInteger(ends))
        flush(b.both(ends, writes));
      run = b.select(ends, element,
                     adds ? arith::AddFOp::create(b, run, element)
                          : b.max(run, element));
      place = next;
    }
    flush(writes);
  }
};

/// The block's threads take turns at the pairs of neighbours, and then agree.
struct IsSortedLowering : ThreadPattern<IsSortedOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, IsSortedOp op,
                           Adaptor) const override {
    Value list = op.getSource();
    Value pairs = b.sub(b.createOrFold<memref::DimOp>(list, 0), 1);
    Value threads = b.index((ids.numConsumers + 1) * hopper::kWarpgroupSize);
    auto loop =
        scf::ForOp::create(b, ids.inBlock, pairs, threads, b.boolean(true));
    b.setInsertionPointToStart(loop.getBody());
    Value first = memref::LoadOp::create(b, list, loop.getInductionVar());
    Value second =
        memref::LoadOp::create(b, list, b.add(loop.getInductionVar(), 1));
    Value rises = b.compare(arith::CmpIPredicate::sle, first, second);
    scf::YieldOp::create(b, b.both(rises, loop.getRegionIterArg(0)));
    b.setInsertionPointAfter(loop);

    Value own = arith::ExtUIOp::create(b, b.getI32Type(), loop.getResult(0));
    auto all = NVVM::BarrierOp::create(
        b, b.getI32Type(), /*barrierId=*/Value(), /*numberOfThreads=*/Value(),
        b.getAttr<NVVM::BarrierReductionAttr>(NVVM::BarrierReduction::AND),
        own);
    // Only after a vote does ptxas know the flag to be warp-uniform. Otherwise
    // all that depends on it, down to the wgmma descriptors, leaves the uniform
    // registers, which slows the key loop by 3%.
    return {voteAny(
        b, b.compare(arith::CmpIPredicate::ne, all.getRes(), b.i32(0)))};
  }
};

struct ReadLowering : ThreadPattern<ReadOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ReadOp op,
                           Adaptor adaptor) const override {
    Panels panels(op.getSource().getType());
    Value slot = adaptor.getSource().front();
    Type element = op.getType().getElementType();
    SmallVector<Value> elements;
    if (panels.contiguous == 0) {
      forEachElement(b, op.getType(), panels, slot, ids, [&](Value pointer) {
        elements.push_back(LLVM::LoadOp::create(b, element, pointer));
      });
      return elements;
    }
    forEachPair(b, op.getType(), panels, slot, ids, [&](Value pointer) {
      Value pair =
          LLVM::LoadOp::create(b, VectorType::get(2, element), pointer);
      for (int64_t i : {0, 1})
        elements.push_back(LLVM::ExtractElementOp::create(b, pair, b.i32(i)));
    });
    return elements;
  }
};

/// A store that is not staged: each thread writes its own elements.
struct StoreLowering : ThreadPattern<StoreOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, StoreOp op,
                           Adaptor adaptor) const override {
    RankedTensorType type = op.getValue().getType();
    ThreadIds ids = this->ids.pinned(b);
    Value mayWrite = isWriter(b, type, ids);
    Value firstRow = getOrigin(b, type, /*dim=*/0, ids);
    SmallVector<Value> first = op.getIndices(), sizes;
    for (auto [tileDim, dim] : llvm::enumerate(op.getDims()))
      first[dim] = b.add(first[dim], getOrigin(b, type, tileDim, ids));
    for (size_t dim : llvm::seq(first.size()))
      sizes.push_back(b.createOrFold<memref::DimOp>(op.getDest(), dim));

    auto locate = [&](Position offset) {
      SmallVector<Value> indices = first;
      for (auto [tileDim, dim] : llvm::enumerate(op.getDims()))
        indices[dim] = b.add(indices[dim], offset[tileDim]);
      if (std::optional<uint32_t> outer = op.getWraps()) {
        int64_t inner = getLineDim(op.getDims(), sizes.size());
        Value length = b.max(sizes[inner], 1);
        indices[*outer] = b.add(indices[*outer], b.div(indices[inner], length));
        indices[inner] = b.rem(indices[inner], length);
      }
      return indices;
    };
    auto isInside = [&](Position offset) {
      Value inside = b.boolean(true);
      for (auto [index, size] : llvm::zip(locate(offset), sizes))
        inside =
            b.both(b.compare(arith::CmpIPredicate::ult, index, size), inside);
      return inside;
    };

    llvm::MapVector<int64_t, SmallVector<std::pair<Position, Value>>> rows;
    for (auto [offset, value] : llvm::zip(getOffsets(type), adaptor.getValue()))
      rows[offset[0]].emplace_back(offset, value);
    for (const auto &[row, elements] : rows) {
      Value writes = mayWrite;
      if (op.getLimit())
        writes = b.both(b.less(b.add(firstRow, row), op.getLimit()), writes);
      // A row whose first element is outside has none inside.
      b.when(b.both(isInside({row, 0}), writes), [&, &elements = elements] {
        for (const auto &element : elements)
          b.when(isInside(element.first), [&] {
            memref::StoreOp::create(b, element.second, op.getDest(),
                                    locate(element.first));
          });
      });
    }
    return {};
  }
};

struct StageLowering : ThreadPattern<async::StageOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::StageOp op,
                           Adaptor adaptor) const override {
    ThreadIds ids = this->ids.pinned(b);
    RankedTensorType type = op.getValue().getType();
    ValueRange elements = adaptor.getValue();
    Value slot = b.add(getSharedAddress(b, op.getMemory()), op.getOffset());
    size_t next = 0;
    if (!type.getElementType().isF32()) {
      storeMatrices(b, op.getPanels(),
                    hasFragment(type, Fragment::Operand)
                        ? llvm::to_vector(elements)
                        : packPairs(b, elements),
                    slot, ids);
    } else if (op.getTransposed()) {
      forEachElement(b, type, op.getPanels(), slot, ids, [&](Value pointer) {
        LLVM::StoreOp::create(b, elements[next++], pointer);
      });
    } else {
      forEachPair(b, type, op.getPanels(), slot, ids, [&](Value pointer) {
        Value pair =
            LLVM::PoisonOp::create(b, VectorType::get(2, b.getF32Type()));
        for (int64_t i : {0, 1})
          pair = LLVM::InsertElementOp::create(b, pair, elements[next++],
                                               b.i32(i));
        LLVM::StoreOp::create(b, pair, pointer);
      });
    }
    return {};
  }

  /// Writes 16 x 16 elements of 16 bits per warp and instruction.
  static void storeMatrices(IndexBuilder &b, const Panels &panels,
                            ArrayRef<Value> registers, Value start,
                            const ThreadIds &ids) {
    constexpr int64_t groupsPerPanel = 4;
    // Lanes 0 to 15 address the rows' left chunks, and the rest their right.
    Value lane = b.rem(ids.inBlock, hopper::kWarpSize);
    Value firstRow = b.mul(b.div(ids.inConsumers, hopper::kWarpSize), 16);
    Value row = b.add(firstRow, b.rem(lane, 16));
    Value line = b.add(start, b.mul(row, hopper::kPanelRowBytes));
    Value side = b.div(lane, 16), swizzle = b.rem(lane, hopper::kSwizzleLines);

    Value first =
        b.i32(b.add(line, b.mul(b.bitXor(side, swizzle), kChunkBytes)));

    for (int64_t group : llvm::seq<int64_t>(registers.size() / 4)) {
      Value inPanel =
          b.bitXor(first, b.i32(group % groupsPerPanel * 2 * kChunkBytes));
      Value address = b.add(
          inPanel, b.i32(group / groupsPerPanel * panels.getPanelBytes()));
      NVVM::StMatrixOp::create(
          b, toSharedPointer(b, address), registers.slice(group * 4, 4),
          NVVM::MMALayout::row, b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
          NVVM::LdStMatrixEltType::B16);
    }
  }
};
} // namespace

void fa3::populateAccessToThreadPatterns(const TypeConverter &converter,
                                         const ThreadIds &ids,
                                         RewritePatternSet &patterns) {
  patterns.add<GatherLowering, IsSortedLowering, ReadLowering, RestoreLowering,
               SaveLowering, ScatterLowering, StageLowering, StoreLowering>(
      converter, patterns.getContext(), ids);
}
