//===- HeadPieces.cpp -----------------------------------------------------===//
//
// Finds V among the columns of K.
//
//===----------------------------------------------------------------------===//

#include "HeadPieces.h"

#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Support/Hopper.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static int64_t getLastDim(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getRank() - 1;
}

/// Whether two tensors' types agree on all but the last size. Between others,
/// the canonicalizer would put a cast.
static bool haveSameRows(Value x, Value y) {
  return cast<ShapedType>(x.getType()).getShape().drop_back() ==
         cast<ShapedType>(y.getType()).getShape().drop_back();
}

/// Returns the op that concatenates the columns of two tensors to `whole`.
static tensor::ConcatOp findConcat(Value whole) {
  auto concat = whole.getDefiningOp<tensor::ConcatOp>();
  auto isPiece = [&](Value x) {
    return countColumns(x) > 0 && haveSameRows(x, whole);
  };
  return getFirstPiece(whole) != whole && concat->getNumOperands() == 2 &&
                 llvm::all_of(concat.getInputs(), isPiece)
             ? concat
             : nullptr;
}

/// Makes whatever asks for another size of `concat` ask its first input.
static void measureFirstPiece(tensor::ConcatOp concat) {
  concat.getResult().replaceUsesWithIf(
      concat.getInputs().front(), [&](OpOperand &use) {
        auto size = dyn_cast<tensor::DimOp>(use.getOwner());
        return size &&
               size.getConstantIndex().value_or(INT64_MAX) < getLastDim(concat);
      });
}

/// Returns the first of K's columns that V has (rules 2 and 3).
static std::optional<int64_t> findValueInKey(AttentionOp op) {
  Value key = op.getKey(), value = op.getValue();
  int64_t rest = countColumns(key) - countColumns(value);
  if (tensor::ConcatOp concat = findConcat(key);
      concat && llvm::is_contained(concat.getInputs(), value))
    return concat.getInputs().back() == value ? rest : 0;

  auto slice = value.getDefiningOp<tensor::ExtractSliceOp>();
  if (!slice || slice.getSource() != key || !slice.hasUnitStride() ||
      !haveSameRows(key, value) || !splitsColumns(op) ||
      !llvm::all_of(ArrayRef(slice.getMixedOffsets()).drop_back(),
                    isZeroInteger))
    return std::nullopt;
  std::optional<int64_t> first =
      getConstantIntValue(slice.getMixedOffsets().back());
  int64_t cut = first == 0 ? countColumns(value) : rest,
          bits = getElementTypeOrSelf(key).getIntOrFloatBitWidth();
  return (first == 0 || first == rest) &&
                 cut * bits / 8 % hopper::kChunkBytes == 0
             ? first
             : std::nullopt;
}

/// Returns `count` columns of `whole`, from `first` on.
static Value getPiece(ImplicitLocOpBuilder &b, Value whole, int64_t first,
                      int64_t count) {
  if (tensor::ConcatOp concat = findConcat(whole))
    if (Value piece = concat.getInputs()[first != 0];
        countColumns(piece) == count) {
      measureFirstPiece(concat);
      return piece;
    }
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, b.getLoc(), whole),
                            offsets(sizes.size(), b.getIndexAttr(0)),
                            strides(sizes.size(), b.getIndexAttr(1));
  offsets.back() = b.getIndexAttr(first);
  sizes.back() = b.getIndexAttr(count);
  return tensor::ExtractSliceOp::create(b, whole, offsets, sizes, strides);
}

std::optional<HeadPieces> attn::cutHead(ScoredOp scored) {
  auto op = dyn_cast<AttentionOp>(*scored);
  if (!op)
    return std::nullopt;
  Domain domain = op.getDomain();
  AffineMap keys = domain.getMap(op.getKeyMutable());
  ImplicitLocOpBuilder b(op.getLoc(), op);
  int64_t width = countColumns(op.getValue()), all = countColumns(op.getKey());
  if (domain.getDim(op.getQueryMutable(), domain.head) !=
          getLastDim(op.getQuery()) ||
      domain.getDim(op.getKeyMutable(), domain.head) !=
          getLastDim(op.getKey()) ||
      domain.getMap(op.getValueMutable()) !=
          keys.replace(b.getAffineDimExpr(domain.head),
                       b.getAffineDimExpr(domain.valueHead), domain.count, 0) ||
      width < 1 || all <= width || countColumns(op.getQuery()) != all)
    return std::nullopt;
  std::optional<int64_t> first = findValueInKey(op);
  if (!first)
    return std::nullopt;
  int64_t rest = first == 0 ? width : 0;
  return HeadPieces{getPiece(b, op.getQuery(), rest, all - width),
                    getPiece(b, op.getKey(), rest, all - width),
                    getPiece(b, op.getQuery(), *first, width)};
}

void attn::takePieces(KernelOp kernel, const HeadPieces &pieces) {
  Block &body = kernel.front();
  Value valueQuery = body.insertArgument(
      body.getNumArguments() - kernel.getNumResults(),
      pieces.valueQuery.getType(), pieces.valueQuery.getLoc());
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  auto rejoin = [&](Value argument, Value first, Value second) {
    Type whole = argument.getType();
    argument.setType(first.getType());
    auto concat = tensor::ConcatOp::create(b, whole, getLastDim(first),
                                           ValueRange{argument, second});
    argument.replaceAllUsesExcept(concat, concat);
    measureFirstPiece(concat);
  };
  rejoin(body.getArgument(0), pieces.query, valueQuery);
  rejoin(body.getArgument(1), pieces.key, body.getArgument(2));
  kernel.setType(
      b.getFunctionType(body.getArgumentTypes(), kernel.getResultTypes()));
}
