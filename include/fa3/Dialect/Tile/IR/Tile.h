//===- Tile.h ---------------------------------------------------*- C++ -*-===//
//
// Declares the `fa3_tile` dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_TILE_IR_TILE_H
#define FA3_DIALECT_TILE_IR_TILE_H

#include "fa3/Support/Hopper.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::fa3::tile {

/// Names the location of a block's loop over work items, for traces.
constexpr StringLiteral kWorkItemName = "work item";

/// How many rows the `plus` clause of an MMA adds.
constexpr int64_t kNumTerms = hopper::kSwizzleLines;

/// Whether `type` is a static, non-empty 2-D tensor that fits its layout.
bool isTile(Type type);

/// Whether `type` is a tile outside shared memory that has more columns than
/// one wgmma, so that the consumers split those.
bool isWide(Type type);

/// Whether `op` or an op in it stores a wide tile.
bool storesWideTile(Operation *op);

/// Verifies that `op`, whose tiles have layouts, needs no column of a wide tile
/// that another consumer holds.
LogicalResult verifyWideTiles(Operation *op);

/// Returns the element of a tile that is loaded from memory of `element`, where
/// an i1 takes a byte.
Type getStoredType(Type element);

/// The geometry of a tile that has a shared layout.
struct Panels {
  explicit Panels(RankedTensorType tile);

  int64_t getPanelBytes() const { return lines * hopper::kPanelRowBytes; }
  int64_t getBytes() const { return count * getPanelBytes(); }

  /// Returns where an element lies, in bytes and before the swizzle.
  int64_t getElementOffset(int64_t row, int64_t column) const {
    auto [line, along] =
        contiguous == 1 ? std::pair(row, column) : std::pair(column, row);
    return along / width * getPanelBytes() + line * hopper::kPanelRowBytes +
           along % width * elementBytes;
  }

  /// The tile's dimension that runs along a panel's lines.
  unsigned contiguous;
  int64_t elementBytes;
  /// The elements in a line.
  int64_t width;
  int64_t count;
  int64_t lines;
};

} // namespace mlir::fa3::tile

#include "fa3/Dialect/Tile/IR/TileDialect.h.inc"
#include "fa3/Dialect/Tile/IR/TileEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "fa3/Dialect/Tile/IR/TileAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "fa3/Dialect/Tile/IR/TileTypes.h.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Tile/IR/TileOps.h.inc"

namespace mlir::fa3::tile {

/// Returns the layout of `type` if it is a tile with a `LayoutT`, or null.
template <typename LayoutT>
LayoutT getLayout(Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  return tile ? dyn_cast_if_present<LayoutT>(tile.getEncoding()) : LayoutT();
}

bool hasFragment(Type type, Fragment fragment);

/// Returns the value that `combiner` leaves others unchanged with.
float getIdentity(Combiner combiner);

/// Builds `combiner` on two scalars or two tiles.
Value combine(ImplicitLocOpBuilder &b, Combiner combiner, Value x, Value y);

/// Builds `value` as a constant float or a tile of it.
Value createFloatConstant(ImplicitLocOpBuilder &b, Type type, double value);

/// Repeats a scalar, a row or a column to the shape of `like`.
Value spread(ImplicitLocOpBuilder &b, Value value, Type like);

/// Verifies that a tile can lie at `indices` of `memory`, along `dims`.
LogicalResult verifyAccess(Operation *op, RankedTensorType tile,
                           MemRefType memory, ValueRange indices,
                           ArrayRef<int64_t> dims, bool skipsRows, Value ring);

/// Returns the one of `dims` along which a tile's lines follow each other in a
/// memref of `rank`.
inline int64_t getLineDim(ArrayRef<int64_t> dims, int64_t rank) {
  return dims.front() == rank - 1 ? dims.back() : dims.front();
}

/// Verifies that those lines can go on in dimension `wraps`.
LogicalResult verifyWrapping(Operation *op, MemRefType memory,
                             ArrayRef<int64_t> dims,
                             std::optional<uint32_t> wraps, Value table = {});

/// Whether the kernel that `argument` belongs to takes any 8-bit floats.
bool isBesideByteFloats(Value argument);

/// Whether a `load`, or an op like it, has picked rows or odd pages, which TMA
/// would have to move line by line. Beside 8-bit floats it does so, since the
/// warps that could copy the lines may have to widen those.
template <typename OpT>
bool isCopiedByThreads(OpT op) {
  auto memory = cast<MemRefType>(op.getSource().getType());
  int64_t size = memory.getDimSize(getLineDim(op.getDims(), memory.getRank()));
  bool hasOddPages =
      op.getTable() && size > 0 && size % hopper::kSwizzleLines != 0;
  return (op.getPicks() || hasOddPages) && !isBesideByteFloats(op.getSource());
}

/// Builds the row that `picks[place]`, with `row` added to the last index,
/// names. That is -1 unless it lies below `limit`.
Value readPick(IndexBuilder &b, Value picks, ValueRange place, Value row,
               Value limit);

/// Builds whether `row` lies in one of the `spans`, or there are none.
Value isInSpans(IndexBuilder &b, Value row, ValueRange spans);

/// Verifies a `load`, or an op that loads the same `tile`.
template <typename OpT>
LogicalResult verifyLoad(OpT op, RankedTensorType tile, Value ring) {
  auto memory = cast<MemRefType>(op.getSource().getType());
  if (op.getSpans().size() % 2 != 0)
    return op.emitOpError("needs a begin and an end for each span");
  if (auto picks = op.getPicks();
      picks ? !op.getLimit() || op.getPlace().empty() ||
                  op.getPlace().size() != picks.getType().getShape().size() ||
                  (op.getWraps() && !op.getTable())
            : !op.getPlace().empty())
    return op.emitOpError("needs an index for each dimension of its picks, a "
                          "limit, and a table if it wraps");
  if (op.getElseNan() &&
      (!op.getTable() || !isa<FloatType>(memory.getElementType())))
    return op.emitOpError("can give NaN only for floats, through a table");
  if (failed(verifyWrapping(op, memory, op.getDims(), op.getWraps(),
                            op.getTable())))
    return failure();
  return verifyAccess(op, tile, memory, op.getIndices(), op.getDims(),
                      op.getLimit() || !op.getSpans().empty(), ring);
}

/// Returns how many products an `mma`, or an op with its operands, sums up for
/// each element.
template <typename OpT>
int64_t getDepth(OpT mma) {
  return mma.getB().getType().getDimSize(mma.getTransposeB());
}

/// Verifies the shapes and element types of `result = a * b`.
template <typename OpT>
LogicalResult verifyProduct(OpT mma, RankedTensorType result) {
  RankedTensorType a = mma.getA().getType(), b = mma.getB().getType();
  if (a.getElementType() != b.getElementType())
    return mma.emitOpError("multiplies ")
           << a.getElementType() << " by " << b.getElementType();
  if (int64_t depth = a.getDimSize(!mma.getTransposeA());
      depth != getDepth(mma))
    return mma.emitOpError("has ")
           << depth << " columns in A, but " << getDepth(mma) << " rows in B";
  int64_t rows = a.getDimSize(mma.getTransposeA()),
          columns = b.getDimSize(!mma.getTransposeB());
  if (result.getDimSize(0) != rows || result.getDimSize(1) != columns)
    return mma.emitOpError("must have a result of shape ")
           << rows << "x" << columns;
  if (auto terms = mma.getTerms();
      terms &&
      (terms.getType().getDimSize(1) != columns ||
       mma.getFirstTerm() % kNumTerms != 0 ||
       int64_t{mma.getFirstTerm()} + kNumTerms > terms.getType().getDimSize(0)))
    return mma.emitOpError("needs terms with the result's columns, and 8 rows "
                           "of them from a multiple of 8");
  return success();
}

/// Verifies that a `turn` clause has all of its parts, or none, and a count for
/// each piece of a tile of so many `rows`.
template <typename OpT>
LogicalResult verifyTurn(OpT op, int64_t rows) {
  auto counts = op.getCounts();
  int64_t places = counts ? counts.getType().getRank() - 1 : 0;
  if (!counts != !op.getBefore() || !counts != !op.getAfter() ||
      static_cast<int64_t>(op.getPlace().size()) != places)
    return op.emitOpError(
        "needs an index for each dimension of its counts but "
        "the last, and their values before and after its turn");
  if (int64_t pieces = llvm::divideCeilSigned(rows, hopper::kMmaRows);
      counts && counts.getType().getShape().back() < pieces)
    return op.emitOpError(
               "needs counts whose last size is static and at least ")
           << pieces;
  return success();
}

/// Whether an `accumulate` in `op` takes turns with other work items.
bool takesTurns(Operation *op);

/// Verifies that the slots of `from` can be widened to those of `to`.
LogicalResult verifyWidening(Operation *op, RankedTensorType from,
                             RankedTensorType to);

/// Verifies that consumers can write `tile` to the slots of `ring`.
LogicalResult verifySharing(Operation *op, RankedTensorType tile,
                            RingType ring);

} // namespace mlir::fa3::tile

#endif // FA3_DIALECT_TILE_IR_TILE_H
