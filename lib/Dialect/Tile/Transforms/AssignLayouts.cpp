//===- AssignLayouts.cpp --------------------------------------------------===//
//
// Decides where the elements of each tile live, and writes that into its type.
// There is no search, since a tile's origin and shape determine its layout:
//
// 1. A loaded or shared tile has the layout of its ring's slots, where an MMA
//    reads it as A or B. All other users share one copy in registers.
// 2. Any other tile is in registers: `row` if it is M x 1, `column` if it is
//    1 x N, and `acc` otherwise.
// 3. An A operand in registers is converted from `acc` to `operand`. A 1 x N
//    tile that is gathered, and what is computed from it, move to `lanes`.
//
//   %bias = load                     %slot = load             : #shared
//                                    %bias = read %slot       : #acc
//   %x = arith.addf %s, %bias   =>   %x = arith.addf %s, %bias
//   %p = arith.truncf %x             %p = arith.truncf %x     : #acc
//                                    %a = convert_layout %p   : #operand
//   mma %p, %v                       mma %a, %v
//
// The pass fails unless:
//
// 4. Every load has a ring.
// 5. Every B operand, and every transposed A, is in a ring's slot, since wgmma
//    reads those only from shared memory. An MMA sums a multiple of 16 terms.
// 6. Every op on tiles is a `fa3_tile` op, an elementwise op, a splat,
//    `scf.for` or `scf.if`, and its tiles have shapes that registers can hold.
// 7. No op moves data between the columns of a wide tile, or depends on their
//    positions.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-assign-layouts"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ASSIGNLAYOUTSPASS
#include "fa3/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

static RankedTensorType withFragment(Type type, Fragment fragment) {
  return cast<RankedTensorType>(type).cloneWithEncoding(
      RegistersAttr::get(type.getContext(), fragment));
}

static bool isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::IfOp, scf::YieldOp>(op);
}

/// Gives `value` the register layout that its shape implies (rule 2). Scalars,
/// and tiles that have a register layout, are left alone.
static LogicalResult layOutInRegisters(Value value) {
  auto type = dyn_cast<TensorType>(value.getType());
  if (!type || getLayout<RegistersAttr>(type))
    return success();
  if (isTile(type)) {
    Fragment fragment = type.getDimSize(1) == 1   ? Fragment::Row
                        : type.getDimSize(0) == 1 ? Fragment::Column
                                                  : Fragment::Accumulator;
    if (Type laidOut = withFragment(type, fragment); isTile(laidOut)) {
      value.setType(laidOut);
      return success();
    }
  }
  return emitError(value.getLoc(), "registers cannot hold a ")
         << type << ": a tile there has 64, 128, 192 or 256 rows and up to 256 "
         << "columns, a multiple of 8, or is 64x384 or 64x512";
}

/// Leaves `tile` in its slot of `ring`, and reads it into registers for the
/// users that need it there (rule 1).
static LogicalResult layOutInSlot(Value tile, Value ring) {
  Operation *op = tile.getDefiningOp();
  if (!ring)
    return op->emitOpError("has no ring; run --fa3-assign-rings first");
  Type plain = tile.getType();
  tile.setType(cast<RingType>(ring.getType()).getSlot());
  auto needsRegisters = [](OpOperand &use) {
    auto mma = dyn_cast<MmaOp>(use.getOwner());
    return mma ? use.getOperandNumber() == 2 && mma.getAcc()
               : !isa<ReadOp, WidenOp>(use.getOwner());
  };
  if (llvm::none_of(tile.getUses(), needsRegisters))
    return success();
  LDBG() << "reading into registers: " << tile;
  OpBuilder b(op->getNextNode());
  Value copy = ReadOp::create(b, op->getLoc(), plain, tile);
  tile.replaceUsesWithIf(copy, needsRegisters);
  return layOutInRegisters(copy);
}

/// Checks `op`, and lays out its results and the arguments of its regions.
static LogicalResult layOut(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return layOutInSlot(load, load.getRing());
  if (auto take = dyn_cast<TakeOp>(op))
    return layOutInSlot(take, take.getRing());
  if (auto widen = dyn_cast<WidenOp>(op))
    return layOutInSlot(widen, widen.getRing());
  if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
      llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return success();
  auto constant = dyn_cast<arith::ConstantOp>(op);
  auto splat =
      constant ? dyn_cast<SplatElementsAttr>(constant.getValue()) : nullptr;
  if (!splat && !isa_and_present<TileDialect>(op->getDialect()) &&
      !isa<tensor::SplatOp>(op) && !isControlFlow(op) &&
      !op->hasTrait<OpTrait::Elementwise>())
    return op->emitOpError("is not an op on tiles");
  if (auto mma = dyn_cast<MmaOp>(op)) {
    if (!getLayout<SharedAttr>(mma.getB().getType()) ||
        (mma.getTransposeA() && !getLayout<SharedAttr>(mma.getA().getType())))
      return mma.emitOpError("needs B, and a transposed A, in a ring; run "
                             "--fa3-assign-rings first");
    if (mma.getTerms() && !getLayout<SharedAttr>(mma.getTerms().getType()))
      return mma.emitOpError("needs terms that are loaded");
    if (getDepth(mma) % hopper::kMmaDepth != 0)
      return mma.emitOpError("must sum over a multiple of 16 elements");
  }

  SmallVector<Value> values = op->getResults();
  for (Region &region : op->getRegions())
    llvm::append_range(values, region.getArguments());
  for (Value value : values)
    if (failed(layOutInRegisters(value)))
      return failure();
  if (splat)
    constant.setValueAttr(
        splat.resizeSplat(cast<ShapedType>(constant.getType())));
  return success();
}

/// Groups the values that `scf.for` and `scf.if` forward to each other, and
/// which must therefore have one type.
static llvm::EquivalenceClasses<Value> groupForwardedValues(KernelOp kernel) {
  llvm::EquivalenceClasses<Value> groups;
  auto join = [&](ValueRange from, ValueRange to) {
    for (auto [x, y] : llvm::zip(from, to))
      groups.unionSets(x, y);
  };
  kernel.walk([&](scf::YieldOp yield) {
    Operation *parent = yield->getParentOp();
    join(yield.getOperands(), parent->getResults());
    if (auto loop = dyn_cast<scf::ForOp>(parent)) {
      join(loop.getInitArgs(), loop.getResults());
      join(loop.getRegionIterArgs(), loop.getResults());
    }
  });
  return groups;
}

static bool isMmaOperandA(OpOperand &use) {
  auto mma = dyn_cast<MmaOp>(use.getOwner());
  return mma && &use == &mma.getAMutable();
}

static ConvertLayoutOp pack(OpBuilder &b, Value tile) {
  assert(hasFragment(tile.getType(), Fragment::Accumulator) &&
         "forwarded values share a layout, and are packed only once");
  return ConvertLayoutOp::create(
      b, tile.getLoc(), withFragment(tile.getType(), Fragment::Operand), tile);
}

/// Converts each A operand in registers to the `operand` layout (rule 3).
///
/// If only MMAs and puts read the tile, it is packed where it is defined. A
/// pipelined loop then carries P two elements to a register, in half the
/// registers. A tile with other readers is packed before the first MMA that
/// follows it, since no operand is written while an MMA reads one.
static void packOperands(KernelOp kernel) {
  llvm::EquivalenceClasses<Value> groups = groupForwardedValues(kernel);
  kernel.walk([&](MmaOp mma) {
    if (!hasFragment(mma.getA().getType(), Fragment::Accumulator))
      return;
    groups.insert(mma.getA());
    auto group = llvm::to_vector(groups.members(mma.getA()));
    OpBuilder b(mma);
    if (!llvm::all_of(group, [](Value value) {
          return llvm::all_of(value.getUses(), [](OpOperand &use) {
            return isMmaOperandA(use) || isa<PutOp>(use.getOwner()) ||
                   isControlFlow(use.getOwner());
          });
        })) {
      LDBG() << "packing A, which has other readers, at " << mma;
      for (Operation *op = mma; op && op != mma.getA().getDefiningOp();
           op = op->getPrevNode())
        if (isa<MmaOp>(op))
          b.setInsertionPoint(op);
      return mma.getAMutable().set(pack(b, mma.getA()));
    }
    LDBG() << "packing A where it is defined, for " << mma;
    for (Value value : group) {
      if (isa<BlockArgument>(value) || isControlFlow(value.getDefiningOp())) {
        value.setType(withFragment(value.getType(), Fragment::Operand));
        continue;
      }
      b.setInsertionPointAfterValue(value);
      ConvertLayoutOp packed = pack(b, value);
      value.replaceAllUsesExcept(packed, packed);
    }
  });
}

/// Whether `op` makes its tile from scalars, and so is free to be repeated.
static bool isGenerated(Operation *op) {
  return isa<arith::ConstantOp, tensor::SplatOp, IotaOp>(op);
}

static bool isColumn(Value value) {
  return hasFragment(value.getType(), Fragment::Column);
}

/// Returns the ops on 1 x N tiles that must share a layout with `gather`, or
/// none if one of them, or another user, needs the `column` layout.
static SetVector<Operation *> findLaneOps(GatherOp gather) {
  SetVector<Operation *> ops;
  ops.insert(gather);
  for (size_t i = 0; i < ops.size(); ++i) {
    Operation *op = ops[i];
    if (!op || op->getNumResults() != 1 ||
        !(isa<GatherOp>(op) || op->hasTrait<OpTrait::Elementwise>()))
      return {};
    for (Value operand : llvm::make_filter_range(op->getOperands(), isColumn))
      if (Operation *source = operand.getDefiningOp();
          !source || !isGenerated(source))
        ops.insert(source);
    for (Operation *user : op->getUsers())
      if (!isa<AnyOp>(user) &&
          (!isa<BroadcastOp>(user) || isColumn(user->getResult(0))))
        ops.insert(user);
  }
  return ops;
}

/// In the `column` layout, eight lanes of a warp would read each element and
/// compute on it, and a thread would need eight times the registers (rule 3).
static void spreadOverLanes(KernelOp kernel) {
  SmallVector<GatherOp> gathers;
  kernel.walk([&](GatherOp gather) { gathers.push_back(gather); });
  auto retype = [](Operation *op) {
    RankedTensorType type =
        withFragment(op->getResult(0).getType(), Fragment::Lanes);
    op->getResult(0).setType(type);
    if (auto constant = dyn_cast<arith::ConstantOp>(op))
      constant.setValueAttr(
          cast<SplatElementsAttr>(constant.getValue()).resizeSplat(type));
  };
  for (GatherOp gather : gathers) {
    // A wider element would take two shuffles.
    if (!isColumn(gather) ||
        getElementTypeOrSelf(gather).getIntOrFloatBitWidth() > 32)
      continue;
    for (Operation *op : findLaneOps(gather)) {
      retype(op);
      for (OpOperand &operand : op->getOpOperands()) {
        Operation *source = operand.get().getDefiningOp();
        if (!isColumn(operand.get()) || !isGenerated(source))
          continue;
        Operation *own = OpBuilder(op).clone(*source);
        retype(own);
        operand.set(own->getResult(0));
        if (source->use_empty())
          source->erase();
      }
    }
  }
}

static LogicalResult assignLayouts(KernelOp kernel) {
  if (llvm::any_of(kernel.getArgumentTypes(), llvm::IsaPred<TensorType>))
    return kernel.emitOpError("takes tensors; run --fa3-decompose first");
  if (kernel.getBody()
          .walk<WalkOrder::PreOrder>(
              [](Operation *op) { return WalkResult(layOut(op)); })
          .wasInterrupted())
    return failure();
  if (kernel.getBody()
          .walk([](Operation *op) { return WalkResult(verifyWideTiles(op)); })
          .wasInterrupted())
    return failure();
  packOperands(kernel);
  spreadOverLanes(kernel);
  return success();
}

namespace {
struct AssignLayouts : fa3::impl::AssignLayoutsPassBase<AssignLayouts> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), assignLayouts)))
      signalPassFailure();
  }
};
} // namespace
