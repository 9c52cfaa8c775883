//===- TilesToThreads.cpp -------------------------------------------------===//
//
// Lowers arithmetic on tiles to the scalars that one thread holds.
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

/// For each of a thread's elements of `wide`, returns which of its elements of
/// `narrow` repeats over it.
static SmallVector<size_t> matchElements(RankedTensorType wide,
                                         RankedTensorType narrow) {
  SmallVector<Position> offsets = getOffsets(narrow);
  return llvm::map_to_vector(
      getOffsets(wide), [&](Position position) -> size_t {
        for (auto [offset, size] : llvm::zip(position, narrow.getShape()))
          offset %= size;
        return llvm::find(offsets, position) - offsets.begin();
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

  SmallVector<Value> lower(IndexBuilder &, BroadcastOp op,
                           Adaptor adaptor) const override {
    return llvm::map_to_vector(
        matchElements(op.getType(), op.getSource().getType()),
        [&](size_t element) { return adaptor.getSource()[element]; });
  }
};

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
    // Along a diagonal, elements share a value and all that is made from it.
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

/// Builds words with a bit for each element. ptxas moves seven bits at a time
/// to predicates, if they are tested in order and each is used at once.
struct KeepSpanLowering : ThreadPattern<KeepSpanOp> {
  using ThreadPattern::ThreadPattern;

  /// A word holds a thread's two flags for each of this many groups of columns.
  static constexpr int64_t kGroups = 8,
                           kColumns = kGroups * hopper::kMmaColumnStep;

  /// Builds the flags of the thread's columns before `end`, in the word that
  /// starts at its column `first`.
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
      int64_t bit = column / hopper::kMmaColumnStep * 2 + column % 2;
      Value tested = b.both(word, b.i32(int64_t{1} << bit));
      results[i] = b.select(b.equal(tested, b.i32(0)),
                            adaptor.getRest().front(), results[i]);
    }
    return results;
  }
};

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

  static Value exchange(IndexBuilder &b, Value value, int64_t distance) {
    Value all = b.i32(-1), lane = b.i32(distance);
    return NVVM::ShflOp::create(b, value.getType(), all, value, lane,
                                b.i32(hopper::kWarpSize - 1),
                                NVVM::ShflKind::bfly, {});
  }
};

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

struct ConvertLayoutLowering : ThreadPattern<ConvertLayoutOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ConvertLayoutOp op,
                           Adaptor adaptor) const override {
    SmallVector<Value> packed = packPairs(b, adaptor.getSource());
    // LLVM would sink the casts into a branch, and keep their wider sources.
    return op.getResult().isUsedOutsideOfBlock(op->getBlock()) ? pin(b, packed)
                                                               : packed;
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
  patterns.add<AdjustRowsLowering, AnyLowering, BroadcastLowering,
               ColumnsLowering, ConvertLayoutLowering, IotaLowering,
               KeepSpanLowering, ReduceLowering, SplatLowering>(converter,
                                                                context, ids);
}
