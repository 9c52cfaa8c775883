//===- TilesToThreads.cpp -------------------------------------------------===//
//
// Lowers arithmetic on tiles, and their stores, to the scalars that one thread
// holds.
//
//===----------------------------------------------------------------------===//

#include "ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// A row and a column.
using Position = std::array<int64_t, 2>;

/// Returns the position of each of a thread's elements, relative to its first.
static SmallVector<Position> getOffsets(RankedTensorType type) {
  auto layout = getLayout<RegistersAttr>(type);
  AffineMap map = layout.getPositionMap();
  return llvm::map_to_vector(
      llvm::seq(layout.getNumElements(type.getDimSize(1))),
      [&](int64_t element) {
        SmallVector<int64_t, 4> position = map.compose({0, element});
        return Position{position[0], position[1]};
      });
}

/// Builds an expression of the thread. Unlike upstream's expansion, this knows
/// that nothing in a layout is negative.
static Value expand(IndexBuilder &b, AffineExpr expr, Value thread) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return b.index(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dim.getPosition() == 0 ? thread : b.index(0);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value lhs = expand(b, binary.getLHS(), thread);
  Value rhs = expand(b, binary.getRHS(), thread);
  if (expr.getKind() == AffineExprKind::Add)
    return b.add(lhs, rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return b.mul(lhs, rhs);
  return expr.getKind() == AffineExprKind::Mod ? b.rem(lhs, rhs)
                                               : b.div(lhs, rhs);
}

/// Builds the row or column of a thread's first element.
static Value getOrigin(IndexBuilder &b, RankedTensorType type, unsigned dim,
                       const ThreadIds &ids) {
  AffineMap map = getLayout<RegistersAttr>(type).getPositionMap();
  return expand(b, map.getResult(dim), ids.inConsumers);
}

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
    unsigned dim = hasFragment(op.getType(), Fragment::Column) ? 1 : 0;
    Value first =
        b.add(getOrigin(b, op.getType(), dim, ids), adaptor.getStart().front());
    return llvm::map_to_vector(getOffsets(op.getType()), [&](Position offset) {
      return b.add(first, offset[dim]);
    });
  }
};

struct PrefixLowering : ThreadPattern<PrefixOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, PrefixOp op,
                           Adaptor adaptor) const override {
    Value origin = getOrigin(b, op.getType(), /*dim=*/1, ids);
    SmallVector<Value> lengths =
        llvm::map_to_vector(adaptor.getLengths(), [&](Value length) {
          return b.i32(b.sub(length, origin));
        });
    // Where the lengths are the same for every work item, LLVM would otherwise
    // compute all the flags once and keep them in registers.
    lengths = pin(b, lengths);
    SmallVector<Value> results;
    for (auto [offset, row] :
         llvm::zip(getOffsets(op.getType()),
                   matchElements(op.getType(), op.getLengths().getType())))
      results.push_back(b.less(b.i32(offset[1]), lengths[row]));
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
      needed = b.createOrFold<arith::OrIOp>(
          arith::CmpFOp::create(b, arith::CmpFPredicate::UNE, amount, identity),
          needed);
    needed = NVVM::VoteSyncOp::create(b, b.getI1Type(), b.i32(-1), needed,
                                      NVVM::VoteSyncKind::any);

    auto branch = scf::IfOp::create(b, source.getTypes(), needed,
                                    /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.thenBlock());
    SmallVector<Value> adjusted;
    for (auto [value, row] : llvm::zip(
             source, matchElements(op.getType(), op.getAmounts().getType())))
      adjusted.push_back(combine(b, op.getCombiner(), value, amounts[row]));
    // Otherwise LLVM would do the work always, and select afterwards.
    scf::YieldOp::create(b, pin(b, adjusted));
    b.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(b, source);
    return branch.getResults();
  }
};

struct ConvertLayoutLowering : ThreadPattern<ConvertLayoutOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ConvertLayoutOp,
                           Adaptor adaptor) const override {
    return packPairs(b, adaptor.getSource());
  }
};

/// A store that is not staged: each thread writes its own elements.
struct StoreLowering : ThreadPattern<StoreOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, StoreOp op,
                           Adaptor adaptor) const override {
    RankedTensorType type = op.getValue().getType();
    // Of the lanes that share a row's value, the first writes it.
    Value isWriter = hasFragment(type, Fragment::Row)
                         ? b.equal(b.rem(ids.inBlock, 4), 0)
                         : b.boolean(true);
    SmallVector<Value> first = op.getIndices(), sizes;
    for (auto [tileDim, dim] : llvm::enumerate(op.getDims()))
      first[dim] = b.add(first[dim], getOrigin(b, type, tileDim, ids));
    for (size_t dim : llvm::seq(first.size()))
      sizes.push_back(b.createOrFold<memref::DimOp>(op.getDest(), dim));

    for (auto [offset, value] :
         llvm::zip(getOffsets(type), adaptor.getValue())) {
      SmallVector<Value> indices = first;
      for (auto [tileDim, dim] : llvm::enumerate(op.getDims()))
        indices[dim] = b.add(indices[dim], offset[tileDim]);
      Value writes = isWriter;
      for (auto [index, size] : llvm::zip(indices, sizes))
        writes =
            b.both(b.compare(arith::CmpIPredicate::ult, index, size), writes);
      b.when(writes, [&, value = value] {
        memref::StoreOp::create(b, value, op.getDest(), indices);
      });
    }
    return {};
  }
};

/// Writes 16 x 16 elements per warp and instruction.
struct StageLowering : ThreadPattern<async::StageOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, async::StageOp op,
                           Adaptor adaptor) const override {
    constexpr int64_t chunkBytes = 16, groupsPerPanel = 4;
    int64_t panelBytes =
        op.getValue().getType().getDimSize(0) * hopper::kPanelRowBytes;
    // Lanes 0 to 15 address the rows' left chunks, and the rest their right.
    Value lane = b.rem(ids.inBlock, hopper::kWarpSize);
    Value firstRow = b.mul(b.div(ids.inConsumers, hopper::kWarpSize), 16);
    Value row = b.add(firstRow, b.rem(lane, 16));
    Value start = b.add(getSharedAddress(b, op.getMemory()), op.getOffset());
    Value line = b.add(start, b.mul(row, hopper::kPanelRowBytes));
    Value side = b.div(lane, 16), swizzle = b.rem(lane, 8);

    SmallVector<Value> registers = packPairs(b, adaptor.getValue());
    auto pointerType = b.getType<LLVM::LLVMPointerType>(
        static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
    for (int64_t group : llvm::seq<int64_t>(registers.size() / 4)) {
      Value chunk = b.bitXor(b.add(side, group % groupsPerPanel * 2), swizzle);
      Value address = b.add(b.add(line, b.mul(chunk, chunkBytes)),
                            group / groupsPerPanel * panelBytes);
      NVVM::StMatrixOp::create(
          b, LLVM::IntToPtrOp::create(b, pointerType, b.i32(address)),
          ArrayRef(registers).slice(group * 4, 4), NVVM::MMALayout::row,
          b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
          NVVM::LdStMatrixEltType::B16);
    }
    return {};
  }
};
} // namespace

void fa3::populateTileToThreadPatterns(const TypeConverter &converter,
                                       const ThreadIds &ids,
                                       RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  patterns.add<ConstantLowering, ElementwiseLowering>(converter, context);
  patterns.add<AdjustRowsLowering, BroadcastLowering, ConvertLayoutLowering,
               IotaLowering, PrefixLowering, ReduceLowering, SplatLowering,
               StageLowering, StoreLowering>(converter, context, ids);
}
