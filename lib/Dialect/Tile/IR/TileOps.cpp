//===- TileOps.cpp --------------------------------------------------------===//
//
// Implements the verifiers and builders of the `fa3_tile` ops.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

#define GET_OP_CLASSES
#include "fa3/Dialect/Tile/IR/TileOps.cpp.inc"

float tile::getIdentity(Combiner combiner) {
  if (combiner == Combiner::Max)
    return -std::numeric_limits<float>::infinity();
  return combiner == Combiner::Mul ? 1 : 0;
}

Value tile::combine(ImplicitLocOpBuilder &b, Combiner combiner, Value x,
                    Value y) {
  switch (combiner) {
  case Combiner::Add:
    return arith::AddFOp::create(b, x, y);
  case Combiner::Mul:
    return arith::MulFOp::create(b, x, y);
  case Combiner::Max:
    return arith::MaxNumFOp::create(b, x, y);
  }
  llvm_unreachable("unknown combiner");
}

Value tile::createFloatConstant(ImplicitLocOpBuilder &b, Type type,
                                double value) {
  TypedAttr constant = b.getFloatAttr(getElementTypeOrSelf(type), value);
  if (auto shaped = dyn_cast<ShapedType>(type))
    constant = DenseElementsAttr::get(shaped, constant);
  return arith::ConstantOp::create(b, constant);
}

LogicalResult tile::verifyAccess(Operation *op, RankedTensorType tile,
                                 MemRefType memory, ValueRange indices,
                                 ArrayRef<int64_t> dims, bool skipsRows,
                                 Value ring) {
  int64_t rank = memory.getRank();
  if (static_cast<int64_t>(indices.size()) != rank)
    return op->emitOpError("has ")
           << indices.size() << " indices for a memref of rank " << rank;
  if (tile.getElementType() != getStoredType(memory.getElementType()))
    return op->emitOpError("moves a tile of ")
           << tile.getElementType() << " to or from a memref of "
           << memory.getElementType();
  bool isColumn =
      isa<StoreOp>(op) && dims.size() == 1 && tile.getDimSize(1) == 1;
  if ((!isColumn && (dims.size() != 2 || dims[0] == dims[1])) ||
      llvm::any_of(dims, [&](int64_t dim) { return dim < 0 || dim >= rank; }))
    return op->emitOpError("dims must be two different dimensions below ")
           << rank;
  if (!ring)
    return success();
  if (isColumn)
    return op->emitOpError("cannot store a single column through a ring");
  auto ringType = cast<RingType>(ring.getType());
  RankedTensorType slot = ringType.getSlot();
  int64_t spare = slot.getDimSize(1) - tile.getDimSize(1);
  if (slot.getDimSize(0) != tile.getDimSize(0) ||
      (isa<StoreOp>(op)
           ? spare < 0 ||
                 slot.getElementTypeBitWidth() != tile.getElementTypeBitWidth()
           : spare != 0 || slot.getElementType() != tile.getElementType()))
    return op->emitOpError("moves a ") << tile << " through slots of " << slot;
  if (skipsRows && ringType.getPanels().contiguous != 1)
    return op->emitOpError("can limit only rows that are contiguous");
  if (rank > hopper::kMaxTmaRank)
    return op->emitOpError("goes through TMA, which addresses at most ")
           << hopper::kMaxTmaRank << " dimensions, not " << rank;
  if (dims[ringType.getPanels().contiguous] != rank - 1)
    return op->emitOpError("needs slots that are contiguous along the memref's "
                           "last dimension");
  return success();
}

LogicalResult tile::verifyWrapping(Operation *op, MemRefType memory,
                                   ArrayRef<int64_t> dims,
                                   std::optional<uint32_t> wraps, Value table) {
  if (!wraps)
    return table ? op->emitOpError("has a table, but does not wrap")
                 : success();
  if (*wraps >= memory.getRank() || llvm::is_contained(dims, *wraps) ||
      (dims.size() == 2 && !llvm::is_contained(dims, memory.getRank() - 1)))
    return op->emitOpError("can wrap only contiguous lines, and only into "
                           "another dimension");
  return success();
}

bool tile::isBesideByteFloats(Value argument) {
  return llvm::any_of(
      argument.getParentBlock()->getArgumentTypes(),
      [](Type type) { return getElementTypeOrSelf(type).isFloat(8); });
}

LogicalResult LoadOp::verify() {
  return verifyLoad(*this, getType(), getRing());
}

Value tile::readPick(IndexBuilder &b, Value picks, ValueRange place, Value row,
                     Value limit) {
  SmallVector<Value> at = place;
  at.back() = b.add(at.back(), row);
  Value entry = GatherOp::create(b, getElementTypeOrSelf(picks), picks, at);
  Value isListed = b.boolean(true);
  for (auto [dim, index] : llvm::enumerate(at))
    isListed = b.both(b.compare(arith::CmpIPredicate::ult, index,
                                b.createOrFold<memref::DimOp>(picks, dim)),
                      isListed);
  Value end = b.max(limit, 0), position = b.clampToIndex(entry, end);
  Value exists = b.both(b.isAtMost(entry, end), b.less(position, end));
  return b.select(b.both(isListed, exists), position, -1);
}

Value tile::isInSpans(IndexBuilder &b, Value row, ValueRange spans) {
  Value isInside = b.boolean(spans.empty());
  for (size_t i = 0; i < spans.size(); i += 2)
    isInside =
        b.either(b.both(b.compare(arith::CmpIPredicate::sge, row, spans[i]),
                        b.less(row, spans[i + 1])),
                 isInside);
  return isInside;
}

/// `elements` is the type of what `op` reads from or writes to `memory`.
static LogicalResult verifyElementAccess(Operation *op, MemRefType memory,
                                         ValueRange indices, Type elements) {
  if (static_cast<int64_t>(indices.size()) != memory.getRank() ||
      getElementTypeOrSelf(elements) != memory.getElementType())
    return op->emitOpError("must have the rank and element type of ") << memory;
  auto tile = dyn_cast<RankedTensorType>(elements);
  Type index = IndexType::get(op->getContext());
  for (Type type : indices.getTypes())
    if (type != index && (!tile || type != tile.clone(index)))
      return op->emitOpError("has an index of ")
             << type << " for a " << elements;
  return success();
}

LogicalResult GatherOp::verify() {
  return verifyElementAccess(*this, getSource().getType(), getIndices(),
                             getType());
}

LogicalResult ScatterOp::verify() {
  Type type = getValue().getType(), element = getElementTypeOrSelf(type);
  auto tile = dyn_cast<RankedTensorType>(type);
  if (getCombiner() == Combiner::Add && tile && element.isF32())
    type = tile.clone(IntegerType::get(getContext(), 64));
  else if (getCombiner() &&
           (getCombiner() != Combiner::Max || !tile || !element.isInteger(32)))
    return emitOpError(
        "can only add a tile of f32, or take the max of one of i32");
  return verifyElementAccess(*this, getDest().getType(), getIndices(), type);
}

LogicalResult StoreOp::verify() {
  if (failed(verifyWrapping(*this, getDest().getType(), getDims(), getWraps())))
    return failure();
  return verifyAccess(*this, getValue().getType(), getDest().getType(),
                      getIndices(), getDims(), getLimit() != nullptr,
                      getRing());
}

LogicalResult AccumulateOp::verify() {
  if (failed(verifyTurn(*this, getValue().getType().getDimSize(0))))
    return failure();
  return verifyAccess(*this, getValue().getType(), getDest().getType(),
                      getIndices(), getDims(), /*skipsRows=*/false, getRing());
}

bool tile::takesTurns(Operation *op) {
  return op
      ->walk([](AccumulateOp sum) {
        return sum.getCounts() ? WalkResult::interrupt()
                               : WalkResult::advance();
      })
      .wasInterrupted();
}

bool tile::storesWideTile(Operation *op) {
  return op
      ->walk([](StoreOp store) {
        return isWide(store.getValue().getType()) ? WalkResult::interrupt()
                                                  : WalkResult::advance();
      })
      .wasInterrupted();
}

LogicalResult tile::verifyWideTiles(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), isWide) &&
      llvm::none_of(op->getResultTypes(), isWide))
    return success();
  bool isAllowed = !isa_and_present<TileDialect>(op->getDialect()) ||
                   isa<AdjustRowsOp, StoreOp>(op);
  if (auto mma = dyn_cast<MmaOp>(op))
    isAllowed = !isWide(mma.getA().getType()) && !mma.getTerms();
  else if (auto broadcast = dyn_cast<BroadcastOp>(op))
    isAllowed = broadcast.getSource().getType().getDimSize(1) == 1;
  if (isAllowed)
    return success();
  return op->emitOpError("cannot take or give a tile of more than ")
         << hopper::kMaxMmaColumns
         << " columns, which can only be an accumulator, change element by "
            "element or row by row, and be stored";
}

LogicalResult MmaOp::verify() { return verifyProduct(*this, getType()); }

LogicalResult tile::verifySharing(Operation *op, RankedTensorType tile,
                                  RingType ring) {
  RankedTensorType slot = ring.getSlot();
  if (slot.dropEncoding() != tile.dropEncoding())
    return op->emitOpError("moves a ") << tile << " through slots of " << slot;
  if (!tile.getElementType().isF32() &&
      (ring.getPanels().contiguous != 1 ||
       tile.getDimSize(1) % hopper::kMmaDepth != 0))
    return op->emitOpError("needs a multiple of 16 columns, and slots whose "
                           "rows are contiguous");
  return success();
}

LogicalResult tile::verifyWidening(Operation *op, RankedTensorType from,
                                   RankedTensorType to) {
  if (!isTile(from) || !getLayout<SharedAttr>(from) ||
      !from.getElementType().isFloat(8) || !to.getElementType().isFloat(16) ||
      from.clone(to.getElementType()) != to)
    return op->emitOpError("cannot widen slots of ") << from << " to " << to;
  return success();
}

LogicalResult WidenOp::verify() {
  auto load = getSource().getDefiningOp<LoadOp>();
  RankedTensorType slot = getRing().getType().getSlot();
  if (!load || !load.getRing() || !load->hasOneUse() ||
      slot.dropEncoding() != getType().dropEncoding())
    return emitOpError("must be the one user of a load through a ring, and "
                       "give a slot of its own ring");
  return verifyWidening(*this, load.getRing().getType().getSlot(), slot);
}

LogicalResult PutOp::verify() {
  return verifySharing(*this, getValue().getType(), getRing().getType());
}

LogicalResult TakeOp::verify() {
  return verifySharing(*this, getType(), getRing().getType());
}

LogicalResult ParkOp::verify() {
  return verifySharing(*this, getValue().getType(), getRing().getType());
}

LogicalResult UnparkOp::verify() {
  return verifySharing(*this, getType(), getRing().getType());
}

LogicalResult ReduceOp::verify() {
  RankedTensorType source = getSource().getType();
  int64_t width = getType().getDimSize(1);
  if (getType().getDimSize(0) != source.getDimSize(0) ||
      (width != 1 && width != hopper::kMmaColumnStep) ||
      source.getDimSize(1) % width != 0)
    return emitOpError("must reduce to ")
           << source.getDimSize(0) << "x1, or a multiple of 8 columns to "
           << source.getDimSize(0) << "x8";
  return success();
}

LogicalResult BroadcastOp::verify() {
  for (auto [from, to] :
       llvm::zip(getSource().getType().getShape(), getType().getShape()))
    if (from != 1 && from != to)
      return emitOpError("cannot repeat a size of ") << from << " to " << to;
  return success();
}

LogicalResult ColumnsOp::verify() {
  RankedTensorType source = getSource().getType();
  if (getType().getDimSize(0) != source.getDimSize(0) ||
      getType().getEncoding() != source.getEncoding() ||
      getFirst() % hopper::kMmaColumnStep != 0 ||
      getFirst() + getType().getDimSize(1) > source.getDimSize(1))
    return emitOpError("must take groups of 8 columns that its source has");
  return success();
}

LogicalResult TanhOp::verify() {
  if (!isFoldable(getFactorAttr().getValueAsDouble()))
    return emitOpError("needs a factor from 2^-11 to 2^4");
  return success();
}

/// Upstream folds a comparison of floats only if they are scalars.
static bool isAlwaysSet(Value flags) {
  auto compare = flags.getDefiningOp<arith::CmpFOp>();
  APFloat lhs(0.0), rhs(0.0);
  return compare && matchPattern(compare.getLhs(), m_ConstantFloat(&lhs)) &&
         matchPattern(compare.getRhs(), m_ConstantFloat(&rhs)) &&
         arith::applyCmpPredicate(compare.getPredicate(), lhs, rhs);
}

OpFoldResult AnyOp::fold(FoldAdaptor) {
  if (llvm::any_of(getFlags(), isAlwaysSet))
    return BoolAttr::get(getContext(), true);
  bool areClear = llvm::all_of(
      getFlags(), [](Value flags) { return matchPattern(flags, m_Zero()); });
  return areClear ? BoolAttr::get(getContext(), false) : nullptr;
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(adaptor.getSource());
  return splat ? splat.resizeSplat(getType()) : nullptr;
}

Operation *TileDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult ReadOp::verify() {
  auto shared = getLayout<SharedAttr>(getSource().getType());
  if (!shared || !hasFragment(getType(), Fragment::Accumulator))
    return emitOpError("must read a shared tile into the acc layout");
  return success();
}

static LogicalResult verifyOnePerRow(Operation *op, RankedTensorType perRow,
                                     RankedTensorType tile) {
  int64_t rows = tile.getDimSize(0);
  if (perRow.getDimSize(0) != rows || perRow.getDimSize(1) != 1)
    return op->emitOpError("needs one value per row, of shape ")
           << rows << "x1";
  return success();
}

LogicalResult KeepSpanOp::verify() {
  return verifyOnePerRow(*this, getEnds().getType(), getType());
}

LogicalResult AdjustRowsOp::verify() {
  return verifyOnePerRow(*this, getAmounts().getType(), getType());
}

LogicalResult ConvertLayoutOp::verify() {
  if (!hasFragment(getSource().getType(), Fragment::Accumulator) ||
      !hasFragment(getType(), Fragment::Operand))
    return emitOpError("must convert from the acc to the operand layout");
  return success();
}

Value tile::spread(ImplicitLocOpBuilder &b, Value value, Type like) {
  RankedTensorType type =
      cast<RankedTensorType>(like).clone(getElementTypeOrSelf(value));
  if (value.getType() == type)
    return value;
  if (isa<TensorType>(value.getType()))
    return BroadcastOp::create(b, type, value);
  return b.createOrFold<tensor::SplatOp>(type, value, ValueRange());
}
