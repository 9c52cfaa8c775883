//===- AccessesToThreads.cpp ----------------------------------------------===//
//
// Lowers the reads and writes of global memory that threads do themselves, and
// not TMA.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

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
                     ? b.equal(b.rem(ids.inBlock, kQuad), 0)
                     : b.boolean(true);
  return ids.byColumns && !isWide(type)
             ? b.both(b.equal(ids.consumer, 0), writes)
             : writes;
}

/// Transposes the 4 x 4 `words` of each four lanes that share a row.
static void transposeInQuads(IndexBuilder &b, MutableArrayRef<Value> words,
                             Value inQuad) {
  assert(words.size() == kQuad && "a word for each lane");
  for (int64_t bit : {1, 2}) {
    Value isLow = b.equal(b.rem(b.div(inQuad, bit), 2), 0);
    for (int64_t low : {int64_t{0}, 3 - bit}) {
      Value &x = words[low], &y = words[low + bit];
      Value received = exchange(b, b.select(isLow, y, x), bit);
      x = b.select(isLow, x, received);
      y = b.select(isLow, received, y);
    }
  }
}

/// Regroups the pairs of columns that a thread has of a row into vectors, and
/// returns each with its first column, counted from the thread's origin. A
/// quad trades 16-bit pairs, so that each lane has 16 bytes together.
static SmallVector<std::pair<Value, Value>>
joinColumns(IndexBuilder &b, ValueRange row, const ThreadIds &ids) {
  Type element = row.front().getType();
  constexpr int64_t step = hopper::kMmaColumnStep;
  SmallVector<std::pair<Value, Value>> vectors;
  if (element.isF32()) {
    for (int64_t pair : llvm::seq<int64_t>(row.size() / 2))
      vectors.emplace_back(b.index(pair * step),
                           toVector(b, row.slice(2 * pair, 2)));
    return vectors;
  }
  assert(row.size() % (2 * kQuad) == 0 && "each lane gets whole vectors");
  Value inQuad = b.rem(ids.inBlock, kQuad);
  SmallVector<Value> pairs = packPairs(b, row);
  for (int64_t first = 0, end = pairs.size(); first < end; first += kQuad) {
    MutableArrayRef<Value> words = MutableArrayRef(pairs).slice(first, kQuad);
    transposeInQuads(b, words, inQuad);
    // The origin already has two columns for each lane before this one.
    vectors.emplace_back(b.add(b.mul(inQuad, step - 2), first * step),
                         LLVM::BitcastOp::create(b,
                                                 VectorType::get(step, element),
                                                 toVector(b, words)));
  }
  return vectors;
}

namespace {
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

/// A store that is not staged: each thread writes its own elements. Consumers
/// with the same rows seldom have room to stage, and so write in vectors.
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

    struct Row {
      SmallVector<int64_t> columns;
      SmallVector<Value> elements;
    };
    llvm::MapVector<int64_t, Row> rows;
    for (auto [offset, value] :
         llvm::zip(getOffsets(type), adaptor.getValue())) {
      rows[offset[0]].columns.push_back(offset[1]);
      rows[offset[0]].elements.push_back(value);
    }
    bool joins = ids.haveSameRows &&
                 type.getDimSize(1) % (kQuad * hopper::kMmaColumnStep) == 0 &&
                 op.getDims().size() == 2 &&
                 op.getDims()[1] == op.getDest().getType().getRank() - 1;
    for (const auto &[number, row] : rows) {
      Value writes = mayWrite;
      if (op.getLimit())
        writes = b.both(b.less(b.add(firstRow, number), op.getLimit()), writes);
      // A row whose first element is outside has none inside.
      writes = b.both(isInside({number, 0}), writes);
      if (joins) {
        // All lanes trade, whether or not they write.
        auto vectors = joinColumns(b, row.elements, ids);
        writeVectors(b, op.getDest(), locate({number, 0}), vectors, writes);
        continue;
      }
      b.when(writes, [&, number = number, &row = row] {
        for (size_t i : llvm::seq(row.columns.size())) {
          Position offset = {number, row.columns[i]};
          b.when(isInside(offset), [&] {
            memref::StoreOp::create(b, row.elements[i], op.getDest(),
                                    locate(offset));
          });
        }
      });
    }
    return {};
  }

  static void writeVectors(IndexBuilder &b, Value dest, ArrayRef<Value> origin,
                           ArrayRef<std::pair<Value, Value>> vectors,
                           Value writes) {
    b.when(writes, [&] {
      for (auto [column, values] : vectors) {
        SmallVector<Value> indices(origin);
        indices.back() = b.add(indices.back(), column);
        vector::TransferWriteOp::create(b, values, dest, indices);
      }
    });
  }
};
} // namespace

void fa3::populateAccessToThreadPatterns(const TypeConverter &converter,
                                         const ThreadIds &ids,
                                         RewritePatternSet &patterns) {
  patterns
      .add<GatherLowering, IsSortedLowering, ScatterLowering, StoreLowering>(
          converter, patterns.getContext(), ids);
}
