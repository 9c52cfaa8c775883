//===- Async.cpp ----------------------------------------------------------===//
//
// The verifiers of the `fa3_async` ops, and the syntax of `fa3_async.roles`.
//
// The verifiers check structure that the lowerings rely on: that each op is in
// its role, that tiles split evenly among the consumers, and that an MMA has
// one wait in its own block. They do not check the protocol. A missing release
// or an unmatched turn verifies, and it takes the interpreter to find it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;
using tile::Fragment;

#include "fa3/Dialect/Async/IR/AsyncDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "fa3/Dialect/Async/IR/AsyncTypes.cpp.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Async/IR/AsyncOps.cpp.inc"

void AsyncDialect::initialize() {
  addTypes<PendingType>();
  addOperations<
#define GET_OP_LIST
#include "fa3/Dialect/Async/IR/AsyncOps.cpp.inc"
      >();
}

LogicalResult PendingType::verify(function_ref<InFlightDiagnostic()> emitError,
                                  RankedTensorType tile) {
  if (!tile::hasFragment(tile, Fragment::Accumulator) || !tile::isTile(tile) ||
      !tile.getElementType().isF32())
    return emitError() << "only an f32 tile in the acc layout can be pending";
  return success();
}

bool async::isInRole(Operation *op, Role role) {
  auto roles = op->getParentOfType<RolesOp>();
  return roles && roles->getRegion(llvm::to_underlying(role))
                      .isAncestor(op->getParentRegion());
}

LogicalResult async::verifyRole(Operation *op, Role role) {
  static constexpr StringLiteral names[] = {"producer", "consumers", "writers"};
  if (!isInRole(op, role))
    return op->emitOpError("must be in the ")
           << names[llvm::to_underlying(role)] << " region of fa3_async.roles";
  return success();
}

RingBarriers::RingBarriers(tile::RingOp ring, int64_t consumers)
    : pairs(ring.getType().getDepth()), emptiers(consumers) {
  for (Operation *user : ring->getUsers()) {
    if (isa<PublishOp>(user))
      fillers = consumers;
    else if (isa<HandOverOp>(user))
      emptiers = 1;
    else if (isa<DrainOp>(user))
      std::tie(pairs, emptiers) = std::pair(hopper::kWriters, 1);
    else if (auto widen = dyn_cast<WidenOp>(user))
      (widen.getTo() == ring ? fillers : emptiers) = hopper::kWriters;
    else if (isa<ReceiveOp>(user) && isInRole(user, Role::Writers))
      emptiers = consumers + hopper::kWriters;
  }
}

ParseResult RolesOp::parse(OpAsmParser &parser, OperationState &state) {
  auto parseCount = [&](StringRef keyword, StringAttr name) {
    IntegerAttr count;
    return failure(parser.parseKeyword(keyword) ||
                   parser.parseAttribute(count,
                                         parser.getBuilder().getI32Type(), name,
                                         state.attributes));
  };
  auto parseRole = [&](StringAttr registers) {
    Region &role = *state.addRegion();
    if (failed(parseCount("registers", registers)) || parser.parseRegion(role))
      return failure();
    if (role.empty())
      role.emplaceBlock();
    return success();
  };
  auto parseWriters = [&] {
    Region &role = *state.addRegion();
    return failure(succeeded(parser.parseOptionalKeyword("writers")) &&
                   parser.parseRegion(role));
  };
  auto parseSplit = [&] {
    if (StringRef keyword; succeeded(
            parser.parseOptionalKeyword(&keyword, {"by_columns", "divided"})))
      state.addAttribute(keyword, parser.getBuilder().getUnitAttr());
    return success();
  };
  return failure(
      parser.parseKeyword("producer") ||
      failed(parseRole(getProducerRegistersAttrName(state.name))) ||
      failed(parseCount("consumers", getCountAttrName(state.name))) ||
      failed(parseSplit()) ||
      failed(parseRole(getConsumerRegistersAttrName(state.name))) ||
      failed(parseWriters()) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes));
}

void RolesOp::print(OpAsmPrinter &printer) {
  (printer << " producer registers " << getProducerRegisters() << ' ')
      .printRegion(getProducer());
  (printer << " consumers " << getCount()
           << (getByColumns() ? " by_columns" : "")
           << (getDivided() ? " divided" : "") << " registers "
           << getConsumerRegisters() << ' ')
      .printRegion(getConsumers());
  if (!getWriters().empty())
    (printer << " writers ").printRegion(getWriters());
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           getAttributeNames());
}

/// Consumers that split columns hold copies of their other tiles, and so would
/// both fill the same rows of a slot, or both add them to memory.
static LogicalResult verifyByColumns(Operation *op) {
  auto store = dyn_cast<tile::StoreOp>(op);
  auto mma = dyn_cast<MmaStartOp>(op);
  if (isa<PublishOp, StageOp, UnstageOp, tile::ParkOp, tile::UnparkOp,
          tile::ScatterOp>(op) ||
      (mma && mma.getTerms() && tile::isWide(mma.getType().getTile())) ||
      (store && store.getRing()))
    return op->emitOpError("cannot be in a kernel with a tile of more than ")
           << hopper::kMaxMmaColumns << " columns";
  return tile::verifyWideTiles(op);
}

LogicalResult RolesOp::verifyRegions() {
  if (getCount() == 0 || getCount() > hopper::kMaxConsumers)
    return emitOpError("must have 1 to ")
           << hopper::kMaxConsumers << " consumers, not " << getCount();
  // The roles never join again, so nothing can run after them.
  Operation *next = getOperation()->getNextNode();
  if (!next || !next->hasTrait<OpTrait::IsTerminator>() ||
      (*this)->getParentOfType<RolesOp>())
    return emitOpError("must be the last thing that a block of the grid does");

  if (getByColumns() && getDivided())
    return emitOpError("cannot both split columns and be divided");
  if (haveSameRows() && getCount() != hopper::kColumnConsumers)
    return emitOpError("must have ")
           << hopper::kColumnConsumers << " consumers to "
           << (getDivided() ? "be divided" : "split columns");

  int64_t rows = (haveSameRows() ? 1 : getCount()) * hopper::kMmaRows;
  auto isSplitEvenly = [&](Type type) {
    return !tile::getLayout<tile::RegistersAttr>(type) ||
           (tile::isTile(type) &&
            llvm::is_contained({int64_t{1}, rows},
                               cast<ShapedType>(type).getDimSize(0)));
  };
  WalkResult result = getConsumers().walk([&](Operation *op) -> WalkResult {
    if (!llvm::all_of(op->getResultTypes(), isSplitEvenly))
      return op->emitOpError("must have ")
             << rows << " rows, 64 for each consumer";
    if (getByColumns())
      return verifyByColumns(op);
    if (getDivided() && isa<PublishOp>(op))
      return op->emitOpError("needs consumers that split its rows");
    if (llvm::any_of(op->getResultTypes(), tile::isWide))
      return op->emitOpError("needs consumers that split its columns");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

LogicalResult ProduceOp::verify() {
  if (isMulticast(getRing()) &&
      (!getMulticast() || tile::isCopiedByThreads(*this) ||
       llvm::any_of(getRing().getUsers(), llvm::IsaPred<WidenOp>)))
    return emitOpError("can multicast only all of a ring's tiles, by TMA and "
                       "straight to the consumers");
  return tile::verifyLoad(*this, getRing().getType().getSlot(), getRing());
}

fa3::tile::Panels CopyLinesOp::getPanels() {
  return tile::Panels(cast<RankedTensorType>(getTile()));
}

LogicalResult CopyLinesOp::verify() {
  MemRefType memory = getSource().getType();
  if (failed(tile::verifyLoad(*this, cast<RankedTensorType>(getTile()),
                              /*ring=*/Value())))
    return failure();
  if (getDims()[getPanels().contiguous] != memory.getRank() - 1 ||
      (getWraps() && !getTable()) ||
      (getPicks() && getPanels().contiguous != 1) ||
      getPanels().count * hopper::kPanelRowBytes > hopper::kMaxCopiedLineBytes)
    return emitOpError("needs lines of up to ")
           << hopper::kMaxCopiedLineBytes
           << " bytes along the last dimension, and a table if they wrap";
  return success();
}

int64_t async::countSavedBytes(TypeRange types) {
  int64_t registers = 0;
  for (Type type : types)
    registers += tile::getLayout<tile::RegistersAttr>(type).getNumElements(
                     cast<ShapedType>(type).getDimSize(1)) /
                 (tile::hasFragment(type, Fragment::Operand) ? 2 : 1);
  return registers * sizeof(int32_t) * hopper::kWarpgroupSize;
}

bool async::isSavable(Type type) {
  return tile::hasFragment(type, Fragment::Operand) ||
         (tile::getLayout<tile::RegistersAttr>(type) &&
          getElementTypeOrSelf(type).isF32());
}

template <typename OpT>
static LogicalResult verifyFitsSlot(OpT op) {
  int64_t bytes = countSavedBytes(op.getTiles().getTypes());
  if (bytes > op.getRing().getType().getPanels().getBytes())
    return op.emitOpError("needs slots of ") << bytes << " bytes";
  return success();
}

LogicalResult HandOverOp::verify() { return verifyFitsSlot(*this); }

LogicalResult TakeOverOp::verify() { return verifyFitsSlot(*this); }

bool async::isMulticast(Value ring) {
  return llvm::any_of(ring.getUsers(), [](Operation *user) {
    auto produce = dyn_cast<ProduceOp>(user);
    return produce && produce.getMulticast();
  });
}

void fa3::async::syncProducer(ImplicitLocOpBuilder &b) {
  Value barrier = arith::ConstantIntOp::create(b, hopper::kProducerBarrier, 32);
  Value threads = arith::ConstantIntOp::create(b, hopper::kWarpgroupSize, 32);
  NVVM::BarrierOp::create(b, TypeRange(), barrier, threads, {}, Value());
}

bool RolesOp::isProducerWide() {
  return getProducer()
      .walk([](CopyLinesOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool RolesOp::areWritersWide() {
  return getWriters()
      .walk([](Operation *op) {
        return isa<WidenOp, WidenLinesOp>(op) ? WalkResult::interrupt()
                                              : WalkResult::advance();
      })
      .wasInterrupted();
}

LogicalResult WidenOp::verify() {
  // The two rings then pass equally many tiles.
  auto isAlike = [&](Operation *user) {
    auto other = dyn_cast<WidenOp>(user);
    return other && other->getOperands() == getOperands();
  };
  if (!llvm::all_of(getFrom().getUsers(),
                    [&](Operation *user) {
                      return isa<ProduceOp>(user) || isAlike(user);
                    }) ||
      !llvm::all_of(getTo().getUsers(), [&](Operation *user) {
        return isa<AcquireOp>(user) || isAlike(user);
      }))
    return emitOpError("needs a ring that the producer fills and one that the "
                       "consumers empty, which serve only each other");
  return tile::verifyWidening(*this, getFrom().getType().getSlot(),
                              getTo().getType().getSlot());
}

LogicalResult WidenLinesOp::verify() {
  return tile::verifyWidening(*this, cast<RankedTensorType>(getNarrow()),
                              cast<RankedTensorType>(getWide()));
}

/// Verifies that threads can write a tile of `type` to shared memory.
static LogicalResult verifyStageable(Operation *op, RankedTensorType type) {
  if (!tile::hasFragment(type, Fragment::Accumulator) &&
      (!tile::hasFragment(type, Fragment::Operand) ||
       type.getElementType().isFloat(8)))
    return op->emitOpError("needs a tile in the acc or the operand layout");
  return success();
}

LogicalResult PublishOp::verify() {
  if (failed(verifyStageable(*this, getValue().getType())))
    return failure();
  return tile::verifySharing(*this, getValue().getType(), getRing().getType());
}

LogicalResult DrainOp::verify() {
  tile::RingType ring = getRing().getType();
  if (ring.getDepth() > hopper::kWriters)
    return emitOpError("needs a ring of at most ")
           << hopper::kWriters << " slots, one for each writer";
  if (failed(tile::verifyTurn(*this, ring.getSlot().getDimSize(0))))
    return failure();
  return tile::verifyAccess(*this, ring.getSlot(), getDest().getType(),
                            getIndices(), getDims(), /*skipsRows=*/false,
                            getRing());
}

LogicalResult ReceiveOp::verify() {
  return isInRole(*this, Role::Writers) ? success()
                                        : verifyRole(*this, Role::Consumers);
}

LogicalResult ReleaseOp::verify() {
  if (!getSlot().getDefiningOp<AcquireOp>())
    return emitOpError("must release the result of an acquire");
  return success();
}

LogicalResult MmaStartOp::verify() {
  RankedTensorType a = getA().getType();
  if (!tile::getLayout<tile::SharedAttr>(a) &&
      (getTransposeA() || !tile::hasFragment(a, Fragment::Operand)))
    return emitOpError(
        "needs A in a shared or, if it is not transposed, the operand layout");
  int64_t step = hopper::getMmaDepth(a.getElementTypeBitWidth());
  if (int64_t depth = a.getDimSize(!getTransposeA()); depth % step != 0)
    return emitOpError("sums over ")
           << depth << " elements, not a multiple of " << step;
  if (a.getElementType().isFloat(8) &&
      ((tile::getLayout<tile::SharedAttr>(a) &&
        tile::Panels(a).contiguous == unsigned{getTransposeA()}) ||
       tile::Panels(getB().getType()).contiguous != unsigned{getTransposeB()}))
    return emitOpError("can sum 8-bit floats only along their lines");
  if (getTerms() && tile::getLayout<tile::SharedAttr>(getTerms().getType()) !=
                        tile::SharedAttr::get(getContext(), /*contiguous=*/1))
    return emitOpError("needs its terms in shared memory, in contiguous rows");
  if (!getResult().hasOneUse() || !isa<MmaWaitOp>(*getResult().user_begin()))
    return emitOpError("must be used by one mma_wait and nothing else");
  return tile::verifyProduct(*this, getType().getTile());
}

LogicalResult MmaWaitOp::verify() {
  auto start = getPending().getDefiningOp<MmaStartOp>();
  if (!start || start->getBlock() != getOperation()->getBlock())
    return emitOpError("must be in the block of its mma_start");
  return success();
}

unsigned MmaWaitOp::countYoungerMmas() {
  assert(getPending().getParentBlock() == getOperation()->getBlock() &&
         "a wait is in the block of its start");
  auto start = getPending().getDefiningOp()->getIterator();
  return std::count_if(std::next(start), getOperation()->getIterator(),
                       llvm::IsaPred<MmaStartOp>);
}

LogicalResult TensorMapOp::verify() {
  MemRefType box = getType().getTensor(), source = getSource().getType();
  if (box.getRank() != source.getRank() || !box.hasStaticShape() ||
      box.getElementType() != tile::getStoredType(source.getElementType()))
    return emitOpError("needs a static box of its source's rank and type");
  return success();
}

LogicalResult TmaAddOp::verify() {
  MemRefType box = getTensorMapDescriptor().getType().getTensor();
  if (getSrc().getType() != box || box.getRank() > hopper::kMaxTmaRank ||
      static_cast<int64_t>(getCoordinates().size()) != box.getRank())
    return emitOpError("needs its tensor map's box, and a coordinate for each "
                       "of at most 5 dimensions");
  return success();
}

template <typename OpT>
static LogicalResult verifyPlace(OpT op) {
  if (static_cast<int64_t>(op.getPlace().size()) !=
      op.getCounts().getType().getRank())
    return op.emitOpError("needs an index for each dimension of its counts");
  return success();
}

LogicalResult AwaitCountOp::verify() { return verifyPlace(*this); }

LogicalResult RaiseCountOp::verify() { return verifyPlace(*this); }

tile::Panels StageOp::getPanels() {
  return tile::Panels(getValue().getType().cloneWithEncoding(
      tile::SharedAttr::get(getContext(), /*contiguous=*/!getTransposed())));
}

LogicalResult StageOp::verify() {
  RankedTensorType type = getValue().getType();
  if (failed(verifyStageable(*this, type)))
    return failure();
  if (!type.getElementType().isF32() &&
      (getTransposed() || type.getDimSize(1) % hopper::kMmaDepth != 0))
    return emitOpError("writes narrow elements only in rows, with a multiple "
                       "of 16 columns");
  return success();
}

tile::Panels UnstageOp::getPanels() {
  return tile::Panels(getType().cloneWithEncoding(
      tile::SharedAttr::get(getContext(), /*contiguous=*/1)));
}

LogicalResult UnstageOp::verify() {
  if (!tile::hasFragment(getType(), Fragment::Accumulator) ||
      getType().getDimSize(1) % hopper::kMmaDepth != 0)
    return emitOpError(
        "must give the acc layout, with a multiple of 16 columns");
  return success();
}
