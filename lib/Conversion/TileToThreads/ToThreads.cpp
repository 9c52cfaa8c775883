//===- ToThreads.cpp ------------------------------------------------------===//
//
// Rewrites the program of a block as the program of one thread. Types convert
// as follows, for a tile of N columns:
//
//   acc layout, or pending   N/2 scalars, or N/4 of a wide tile
//   operand layout           N/4 i32 values of two 16-bit elements, or N/8 of
//   four bytes row layout               2 scalars column layout            N/4
//   scalars lanes layout             2 scalars for every 64 columns shared
//   layout            one `index`, the tile's address
//
// The pass fails unless:
//
// 1. The kernel has roles, and its rings have been lowered.
// 2. Every tile has a layout.
// 3. Only `fa3_async` and `scf` ops, `read` and `convert_layout` touch a tile
//    in a shared or the operand layout. The other patterns expect one scalar
//    per element. Of the `fa3_tile` ops, only `any`, `broadcast`, `gather` and
//    `iota` touch the `lanes` layout.
//
// Ops that need the kernel's parameters or globals stay, for the passes in
// KernelToNVVM. This file also defines the builders of ToThreads.h, but for
// `pin`, which is with the other inline PTX in MmaToThreads.cpp.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "fa3/Conversion/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_TOTHREADSPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

void ThreadIds::setThread(IndexBuilder &b, Value word) {
  inBlock = arith::IndexCastOp::create(b, b.getIndexType(), word);
  inConsumers = b.sub(inBlock, hopper::kWarpgroupSize);
  inWarpgroup = b.rem(inBlock, hopper::kWarpgroupSize);
  if (haveSameRows)
    inConsumers = inWarpgroup;
}

Value ThreadIds::getFirstRow(IndexBuilder &b) const {
  return haveSameRows ? b.index(0) : b.mul(consumer, hopper::kMmaRows);
}

Value ThreadIds::getFirstColumn(IndexBuilder &b, RankedTensorType type) const {
  return tile::isWide(type)
             ? b.mul(consumer, hopper::getOwnColumns(type.getDimSize(1)))
             : b.index(0);
}

ThreadIds ThreadIds::pinned(IndexBuilder &b) const {
  ThreadIds copy = *this;
  copy.setThread(b, pin(b, b.i32(inBlock)).front());
  return copy;
}

ThreadIds::ThreadIds(IndexBuilder &b, async::RolesOp roles)
    : numConsumers(roles.getCount()), haveSameRows(roles.haveSameRows()),
      byColumns(roles.getByColumns()) {
  setThread(b, NVVM::ThreadIdXOp::create(b, b.getI32Type()));
  // Broadcasting the warpgroup's number from lane 0 lets ptxas keep it, and all
  // wgmma descriptors that are made from it, in uniform registers.
  Value warpgroup = b.div(inBlock, hopper::kWarpgroupSize);
  consumer = b.sub(readLane(b, warpgroup, b.index(0)), 1);
}

SmallVector<Position> fa3::getOffsets(RankedTensorType type) {
  auto layout = tile::getLayout<tile::RegistersAttr>(type);
  assert(layout && "only a tile in registers is spread over threads");
  AffineMap map = layout.getPositionMap();
  return llvm::map_to_vector(
      llvm::seq(layout.getNumElements(type.getDimSize(1))),
      [&](int64_t element) {
        SmallVector<int64_t, 4> position = map.compose({0, element});
        return Position{position[0], position[1]};
      });
}

/// Builds a result of a position map, for element 0 of `thread`. Nothing in a
/// layout is negative, so this divides unsigned, without the sign corrections
/// of upstream's `expandAffineExpr`.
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

Value fa3::getOrigin(IndexBuilder &b, RankedTensorType type, unsigned dim,
                     const ThreadIds &ids) {
  AffineMap map = tile::getLayout<tile::RegistersAttr>(type).getPositionMap();
  Value origin = expand(b, map.getResult(dim), ids.inConsumers);
  return dim == 1 && tile::isWide(type)
             ? b.add(origin, ids.getFirstColumn(b, type))
             : origin;
}

Value fa3::readLane(IndexBuilder &b, Value value, Value lane, int64_t ownBits) {
  Type type = value.getType(), word = b.getI32Type();
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type,
                                      readLane(b, b.i32(value), lane, ownBits));
  unsigned bits = type.getIntOrFloatBitWidth();
  if (bits == 32) {
    // Bits 8 to 12 of the last operand are the segment mask.
    Value all = b.i32(-1), source = b.i32(lane);
    return NVVM::ShflOp::create(b, type, all, value, source,
                                b.i32(ownBits << 8 | (hopper::kWarpSize - 1)),
                                NVVM::ShflKind::idx, {});
  }
  Type integer = b.getIntegerType(bits);
  if (type != integer)
    return arith::BitcastOp::create(
        b, type,
        readLane(b, arith::BitcastOp::create(b, integer, value), lane,
                 ownBits));
  auto resize = [&](Value x, Type to) {
    return convertScalarToDtype(b, b.getLoc(), x, to, /*isUnsignedCast=*/true);
  };
  auto readWord = [&](Value x) {
    return resize(readLane(b, resize(x, word), lane, ownBits), integer);
  };
  Value low = readWord(value);
  if (bits < 32)
    return low;
  Value shift = arith::ConstantIntOp::create(b, integer, 32);
  Value high = readWord(arith::ShRUIOp::create(b, value, shift));
  return arith::OrIOp::create(b, low, arith::ShLIOp::create(b, high, shift));
}

Value fa3::voteAny(IndexBuilder &b, Value flag) {
  return NVVM::VoteSyncOp::create(b, b.getI1Type(), b.i32(-1), flag,
                                  NVVM::VoteSyncKind::any);
}

SmallVector<Value> fa3::branchOnVote(IndexBuilder &b, Value needed,
                                     TypeRange types,
                                     function_ref<SmallVector<Value>()> rare,
                                     function_ref<SmallVector<Value>()> usual) {
  auto branch =
      scf::IfOp::create(b, types, voteAny(b, needed), /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  // Unpinned, LLVM would speculate the rare side and select afterwards.
  scf::YieldOp::create(b, pin(b, rare()));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, usual());
  return branch.getResults();
}

Value fa3::exchange(IndexBuilder &b, Value value, int64_t distance) {
  Value all = b.i32(-1), lane = b.i32(distance);
  return NVVM::ShflOp::create(b, value.getType(), all, value, lane,
                              b.i32(hopper::kWarpSize - 1),
                              NVVM::ShflKind::bfly, {});
}

Value fa3::toVector(IndexBuilder &b, ValueRange elements) {
  Value whole = LLVM::PoisonOp::create(
      b, VectorType::get(elements.size(), elements.front().getType()));
  for (int64_t i : llvm::seq<int64_t>(elements.size()))
    whole = LLVM::InsertElementOp::create(b, whole, elements[i], b.i32(i));
  return whole;
}

SmallVector<Value> fa3::packPairs(IndexBuilder &b, ValueRange elements) {
  assert(!elements.empty() && elements.size() % 2 == 0 &&
         "a thread holds its columns in pairs");
  SmallVector<Value> registers;
  for (size_t i = 0; i < elements.size(); i += 2)
    registers.push_back(LLVM::BitcastOp::create(
        b, b.getI32Type(), toVector(b, elements.slice(i, 2))));
  return registers;
}

Value fa3::getSharedAddress(IndexBuilder &b, Value memory) {
  return memref::ExtractAlignedPointerAsIndexOp::create(b, memory);
}

Value fa3::toSharedPointer(IndexBuilder &b, Value address) {
  auto type = b.getType<LLVM::LLVMPointerType>(
      static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
  return LLVM::IntToPtrOp::create(b, type, address);
}

Value fa3::extendPair(IndexBuilder &b, Value pair, Type type) {
  return NVVM::ConvertF8x2ToF16x2Op::create(
      b, VectorType::get(2, b.getF16Type()), pair, /*relu=*/false, type);
}

/// Appends the types of what a thread holds of a tile.
static LogicalResult convertTile(RankedTensorType type,
                                 SmallVectorImpl<Type> &scalars) {
  MLIRContext *context = type.getContext();
  if (tile::getLayout<tile::SharedAttr>(type)) {
    scalars.push_back(IndexType::get(context));
    return success();
  }
  auto layout = tile::getLayout<tile::RegistersAttr>(type);
  if (!layout || !tile::isTile(type))
    return failure();
  int64_t count = layout.getNumElements(type.getDimSize(1));
  if (layout.getFragment() == tile::Fragment::Operand)
    scalars.append(count * type.getElementTypeBitWidth() / 32,
                   IntegerType::get(context, 32));
  else
    scalars.append(count, type.getElementType());
  return success();
}

/// Checks that `op` has the layouts that its pattern relies on (rules 2 and 3).
static LogicalResult verifyLayouts(Operation *op) {
  bool takesAnyLayout =
      isa_and_present<async::AsyncDialect, scf::SCFDialect>(op->getDialect()) ||
      isa<tile::ConvertLayoutOp, tile::ReadOp>(op);
  bool takesLanes =
      !isa_and_present<tile::TileDialect>(op->getDialect()) ||
      isa<tile::AnyOp, tile::BroadcastOp, tile::GatherOp, tile::IotaOp>(op);
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes())) {
    auto tensor = dyn_cast<TensorType>(type);
    if (!tensor)
      continue;
    if (!tile::isTile(type) || !cast<RankedTensorType>(type).getEncoding())
      return op->emitOpError("has no layout; run --fa3-assign-layouts first");
    if (!takesAnyLayout &&
        (!tile::getLayout<tile::RegistersAttr>(type) ||
         tile::hasFragment(type, tile::Fragment::Operand) ||
         (tile::hasFragment(type, tile::Fragment::Lanes) && !takesLanes)))
      return op->emitOpError("cannot be lowered for ") << type;
  }
  return success();
}

/// If both sides of a vote end in the same op, LLVM would move that below the
/// branch. There ptxas can put a wait for an MMA ahead of it, which the op was
/// to overlap.
static void keepTailsApart(scf::IfOp branch) {
  if (!branch.getCondition().getDefiningOp<NVVM::VoteSyncOp>() ||
      branch.getNumResults() == 0 ||
      !llvm::all_of(branch.getResultTypes(), llvm::IsaPred<Float32Type>))
    return;
  scf::YieldOp yield = branch.thenYield();
  Operation *first = yield.getOperand(0).getDefiningOp(),
            *second = branch.elseYield().getOperand(0).getDefiningOp();
  if (!first || !second || first->getName() != second->getName() ||
      first->getParentOp() != branch || second->getParentOp() != branch)
    return;
  IndexBuilder b(yield);
  yield->setOperands(pin(b, yield.getOperands()));
}

static LogicalResult convertToThreads(KernelOp kernel) {
  auto roles = kernel.getBlockBody()->getOps<async::RolesOp>();
  if (roles.empty())
    return kernel.emitOpError("has no roles; run --fa3-warp-specialize first");
  if (kernel.walk([](Operation *op) { return WalkResult(verifyLayouts(op)); })
          .wasInterrupted())
    return failure();
  int64_t consumers = (*roles.begin()).getCount();
  kernel.setThreads((consumers + 1) * hopper::kWarpgroupSize);

  IndexBuilder b(kernel);
  b.setInsertionPointToStart(kernel.getBlockBody());
  ThreadIds ids(b, *roles.begin());

  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion(convertTile);
  converter.addConversion(
      [](async::PendingType type, SmallVectorImpl<Type> &scalars) {
        return convertTile(type.getTile(), scalars);
      });

  ConversionTarget target(*kernel.getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  target.addIllegalDialect<tile::TileDialect, async::AsyncDialect>();
  target.addLegalOp<tile::NextItemOp, tile::ResidentBlocksOp,
                    async::AwaitCountOp, async::CopyLinesOp, async::CopyNanOp,
                    async::RaiseCountOp, async::SharedMemoryOp, async::StampOp,
                    async::TensorMapOp, async::TmaAddOp>();
  target.addDynamicallyLegalOp<tile::GatherOp>(
      [&](Operation *op) { return converter.isLegal(op); });

  RewritePatternSet patterns(kernel.getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  populateTileToThreadPatterns(converter, ids, patterns);
  populateAccessToThreadPatterns(converter, ids, patterns);
  populateSlotToThreadPatterns(converter, ids, patterns);
  populateOperandToThreadPattern(converter, ids, patterns);
  populateTanhToThreadPattern(converter, ids, patterns);
  populateWidenToThreadPattern(
      converter, ids, (*roles.begin()).getProducerRegisters(), patterns);
  populateMmaToThreadPatterns(converter, ids, patterns);
  populateRoleToThreadPatterns(converter, ids, patterns);
  populateClusterToThreadPatterns(converter, ids, patterns);
  if (failed(applyFullConversion(kernel, target, std::move(patterns))))
    return failure();
  kernel.walk(keepTailsApart);
  return success();
}

namespace {
struct ToThreads : fa3::impl::ToThreadsPassBase<ToThreads> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), convertToThreads)))
      signalPassFailure();
  }
};
} // namespace
