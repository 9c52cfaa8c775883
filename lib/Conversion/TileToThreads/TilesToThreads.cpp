//===- TilesToThreads.cpp -------------------------------------------------===//
//
// Lowers arithmetic on tiles to the scalars that one thread holds.
// TileLayouts.cpp has a picture of which those are.
//
// An elementwise op is repeated for each scalar. A splat, a broadcast or a
// slice of columns mostly only picks scalars, and emits nothing. Threads
// communicate only within a warp: by shuffles to finish a row's reduction and
// to broadcast from the `lanes` layout, and by votes for `any` and
// `adjust_rows`.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// For each element that a thread holds of `wide`, returns the index of the one
/// that it holds of `narrow` at the same position, modulo the shape of
/// `narrow`. That is the source of a broadcast, or the destination of a
/// reduction.
static SmallVector<size_t> matchElements(RankedTensorType wide,
                                         RankedTensorType narrow) {
  SmallVector<Position> offsets = getOffsets(narrow);
  return llvm::map_to_vector(
      getOffsets(wide), [&](Position position) -> size_t {
        for (auto [offset, size] : llvm::zip(position, narrow.getShape()))
          offset %= size;
        const Position *match = llvm::find(offsets, position);
        assert(match != offsets.end() &&
               "the layouts keep matching elements in one thread");
        return match - offsets.begin();
      });
}

namespace {
struct ElementwiseLowering : OpTraitConversionPattern<OpTrait::Elementwise> {
  using OpTraitConversionPattern::OpTraitConversionPattern;

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (op->getNumResults() != 1)
      return failure();
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    SmallVector<Value> results;
    for (size_t i : llvm::seq(getOffsets(type).size())) {
      // A select's condition may be one scalar.
      auto scalars = llvm::map_to_vector(operands, [&](ValueRange all) {
        return all[all.size() == 1 ? 0 : i];
      });
      results.push_back(rewriter
                            .create(op->getLoc(), op->getName().getIdentifier(),
                                    scalars, type.getElementType(),
                                    op->getAttrs())
                            ->getResult(0));
    }
    rewriter.replaceOpWithMultiple(op, {results});
    return success();
  }
};

struct ConstantLowering : OpConversionPattern<arith::ConstantOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(arith::ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
    if (!splat)
      return failure();
    Value scalar = arith::ConstantOp::create(rewriter, op.getLoc(),
                                             splat.getSplatValue<TypedAttr>());
    size_t count = getOffsets(cast<RankedTensorType>(op.getType())).size();
    rewriter.replaceOpWithMultiple(op, {SmallVector<Value>(count, scalar)});
    return success();
  }
};

struct SplatLowering : ThreadPattern<tensor::SplatOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &, tensor::SplatOp op,
                           Adaptor adaptor) const override {
    return SmallVector<Value>(getOffsets(op.getType()).size(),
                              adaptor.getInput().front());
  }
};

struct BroadcastLowering : ThreadPattern<BroadcastOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, BroadcastOp op,
                           Adaptor adaptor) const override {
    if (hasFragment(op.getSource().getType(), Fragment::Lanes))
      return collectColumns(b, op.getType(), adaptor.getSource());
    return llvm::map_to_vector(
        matchElements(op.getType(), op.getSource().getType()),
        [&](size_t element) { return adaptor.getSource()[element]; });
  }

  /// Takes each of the thread's columns from the lane that has it in `source`.
  /// That lane has the thread's own place in a quad, so its number needs no
  /// register.
  SmallVector<Value> collectColumns(IndexBuilder &b, RankedTensorType type,
                                    ValueRange source) const {
    constexpr int64_t span = 2 * hopper::kWarpSize;
    llvm::SmallDenseMap<int64_t, Value> byColumn;
    return llvm::map_to_vector(getOffsets(type), [&](Position at) {
      Value &element = byColumn[at[1]];
      if (!element)
        element = readLane(b, source[at[1] / span * 2 + at[1] % 2],
                           b.index(at[1] % span / 2), /*ownBits=*/kQuad - 1);
      return element;
    });
  }
};

/// Computes the thread's first element, and adds a constant for each other one.
struct IotaLowering : ThreadPattern<IotaOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, IotaOp op,
                           Adaptor adaptor) const override {
    Type type = op.getType().getElementType();
    ArrayRef<int64_t> steps = op.getSteps();
    ThreadIds ids = this->ids.pinned(b);
    auto add = [&](Value x, Value amount) -> Value {
      if (!type.isF32())
        return b.add(
            x, getValueOrCreateCastToIndexLike(b, b.getLoc(), type, amount));
      return b.createOrFold<arith::AddFOp>(
          x, b.createOrFold<arith::SIToFPOp>(type, b.i32(amount)));
    };
    Value row = b.mul(getOrigin(b, op.getType(), 0, ids), steps[0]);
    Value column = b.mul(getOrigin(b, op.getType(), 1, ids), steps[1]);
    Value first = add(adaptor.getStart().front(), b.add(row, column));
    // Equal elements, as along a diagonal of `i - j`, get one SSA value, so
    // that LLVM also merges all that is computed from them.
    llvm::SmallDenseMap<int64_t, Value> byAmount = {{0, first}};
    return llvm::map_to_vector(getOffsets(op.getType()), [&](Position offset) {
      int64_t amount = offset[0] * steps[0] + offset[1] * steps[1];
      Value &element = byAmount[amount];
      return element = element ? element : add(first, b.index(amount));
    });
  }
};

struct ColumnsLowering : ThreadPattern<ColumnsOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &, ColumnsOp op,
                           Adaptor adaptor) const override {
    auto layout = getLayout<RegistersAttr>(op.getType());
    return adaptor.getSource().slice(
        op.getFirst() == 0 ? 0 : layout.getNumElements(op.getFirst()),
        layout.getNumElements(op.getType().getDimSize(1)));
  }
};

/// Builds a bit mask for each row and 64 columns, and then tests one bit per
/// element, which is cheaper than comparing each column with the bounds. ptxas
/// moves seven bits at a time to predicates, provided that the bits are tested
/// in order and that each is used at once.
struct KeepSpanLowering : ThreadPattern<KeepSpanOp> {
  using ThreadPattern::ThreadPattern;

  /// A word covers this many groups of 8 columns, with a bit for each of the
  /// thread's two columns in a group.
  static constexpr int64_t kGroups = 8,
                           kColumns = kGroups * hopper::kMmaColumnStep;

  /// Builds the word in which a bit is set if its column is before `end`. Bit 0
  /// stands for column `first`.
  static Value getBitsBefore(IndexBuilder &b, Value end, Value first) {
    Value length = b.clamp(b.sub(end, first), 0, kColumns);
    Value count = b.add(b.mul(b.div(length, hopper::kMmaColumnStep), 2),
                        b.min(b.rem(length, hopper::kMmaColumnStep), 2));
    Value all = b.index((1 << 2 * kGroups) - 1);
    return b.createOrFold<arith::ShRUIOp>(all, b.sub(2 * kGroups, count));
  }

  SmallVector<Value> lower(IndexBuilder &b, KeepSpanOp op,
                           Adaptor adaptor) const override {
    Value origin = getOrigin(b, op.getType(), /*dim=*/1, ids.pinned(b));
    SmallVector<Position> offsets = getOffsets(op.getType());
    SmallVector<size_t> rows =
        matchElements(op.getType(), op.getEnds().getType());
    // Visit the elements row by row, which tests each word's bits in order.
    auto order = llvm::to_vector(llvm::seq(offsets.size()));
    llvm::sort(order,
               [&](size_t x, size_t y) { return offsets[x] < offsets[y]; });

    SmallVector<Value> results = adaptor.getSource();
    Value word;
    for (size_t i : order) {
      int64_t column = offsets[i][1] % kColumns;
      if (column == 0) {
        Value first = b.add(origin, offsets[i][1]),
              begin = adaptor.getBegins()[rows[i]];
        word = getBitsBefore(b, adaptor.getEnds()[rows[i]], first);
        if (!isZeroInteger(begin))
          word = b.both(word, b.bitXor(getBitsBefore(b, begin, first), -1));
        // Where the word is the same for every work item, LLVM would otherwise
        // compute all the flags once and keep them in registers.
        word = pin(b, b.i32(word)).front();
      }
      assert(word && "a row's elements start at offset 0");
      int64_t bit = column / hopper::kMmaColumnStep * 2 + column % 2;
      Value tested = b.both(word, b.i32(int64_t{1} << bit));
      results[i] = b.select(b.equal(tested, b.i32(0)),
                            adaptor.getRest().front(), results[i]);
    }
    return results;
  }
};

/// Reduces a thread's own elements first, and then across the lanes of a row.
struct ReduceLowering : ThreadPattern<ReduceOp> {
  using ThreadPattern::ThreadPattern;

  /// Enough independent chains in a thread to hide an ALU op's latency.
  static constexpr size_t kChainsPerThread = 8;

  SmallVector<Value> lower(IndexBuilder &b, ReduceOp op,
                           Adaptor adaptor) const override {
    auto apply = [&](Value x, Value y) {
      return combine(b, op.getCombiner(), x, y);
    };
    ValueRange inits = adaptor.getInit();
    size_t numChains = kChainsPerThread / inits.size();
    SmallVector<SmallVector<Value>> terms(inits.size());
    for (auto [value, target] :
         llvm::zip(adaptor.getSource(),
                   matchElements(op.getSource().getType(), op.getType())))
      terms[target].push_back(value);

    SmallVector<Value> results;
    for (auto [init, values] : llvm::zip(inits, terms)) {
      // Accumulate in interleaved chains, and then combine those as a tree.
      for (size_t i = numChains; i < values.size(); ++i)
        values[i % numChains] = apply(values[i % numChains], values[i]);
      values.truncate(std::min(values.size(), numChains));
      for (size_t i = 0; i + 1 < values.size(); i += 2)
        values.push_back(apply(values[i], values[i + 1]));
      Value result = values.back();
      // A row is spread over four neighbouring lanes.
      if (hasFragment(op.getType(), Fragment::Row) &&
          !hasFragment(op.getSource().getType(), Fragment::Row))
        for (int64_t distance : {2, 1})
          result = apply(result, exchange(b, result, distance));
      results.push_back(apply(init, result));
    }
    return results;
  }
};

/// Skips the work unless some row in the warp has an amount other than the
/// identity. A NaN counts as one.
struct AdjustRowsLowering : ThreadPattern<AdjustRowsOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, AdjustRowsOp op,
                           Adaptor adaptor) const override {
    ValueRange source = adaptor.getSource(), amounts = adaptor.getAmounts();
    Value identity =
        createFloatConstant(b, b.getF32Type(), getIdentity(op.getCombiner()));
    Value needed = b.boolean(false);
    for (Value amount : amounts)
      needed = b.either(
          arith::CmpFOp::create(b, arith::CmpFPredicate::UNE, amount, identity),
          needed);
    auto adjust = [&] {
      SmallVector<Value> adjusted;
      for (auto [value, row] : llvm::zip(
               source, matchElements(op.getType(), op.getAmounts().getType())))
        adjusted.push_back(combine(b, op.getCombiner(), value, amounts[row]));
      return adjusted;
    };
    return branchOnVote(b, needed, source.getTypes(), adjust,
                        [&] { return llvm::to_vector(source); });
  }
};

struct AnyLowering : ThreadPattern<AnyOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, AnyOp,
                           Adaptor adaptor) const override {
    Value any = b.boolean(false);
    for (ValueRange flags : adaptor.getFlags())
      for (Value flag : flags)
        any = b.either(flag, any);
    return {voteAny(b, any)};
  }
};
} // namespace

void fa3::populateTileToThreadPatterns(const TypeConverter &converter,
                                       const ThreadIds &ids,
                                       RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  patterns.add<ConstantLowering, ElementwiseLowering>(converter, context);
  patterns
      .add<AdjustRowsLowering, AnyLowering, BroadcastLowering, ColumnsLowering,
           IotaLowering, KeepSpanLowering, ReduceLowering, SplatLowering>(
          converter, context, ids);
}
