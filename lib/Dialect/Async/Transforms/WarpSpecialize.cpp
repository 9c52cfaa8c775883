//===- WarpSpecialize.cpp -------------------------------------------------===//
//
// Divides a block's work among a producer, which loads, consumers, which
// compute, and writers, which add to global memory or widen tiles if the block
// does that. Each role has a copy of the control flow, and of the scalars that
// it needs:
//
//                 producer    consumers            writers
//   load          produce     acquire, release
//   widen                     acquire, release     widen
//   put                       publish
//   take                      acquire, release
//   accumulate                publish              drain
//   next_item     send        receive              receive
//
//===----------------------------------------------------------------------===//

#include "ConsumerRings.h"
#include "RoleCopier.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"
#include "fa3/Support/Dependence.h"

#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_WARPSPECIALIZEPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

static bool isScalar(Value value) { return !isa<TensorType>(value.getType()); }

/// The first operand of such an op is the tile that it writes.
static bool isWrite(Operation *op) {
  return isa<tile::StoreOp, tile::ScatterOp, tile::AccumulateOp>(op);
}

/// Whether `op` only computes, and so is of no use to the producer unless it
/// gives a scalar.
static bool onlyComputesTiles(Operation *op) {
  return isMemoryEffectFree(op) && llvm::none_of(op->getResults(), isScalar) &&
         !op->walk([](tile::MmaOp) {
              return WalkResult::interrupt();
            }).wasInterrupted();
}

/// Whether `flag`, which differs between warps, decides only how they compute
/// tiles.
static bool staysInWarp(Value flag) {
  return llvm::all_of(flag.getUsers(), [](Operation *user) {
    return isa<scf::IfOp, arith::SelectOp>(user) && onlyComputesTiles(user);
  });
}

/// Returns the number that the producer passes on for `next`. Where its block
/// only turns it into the index that it yields, the other roles need not repeat
/// that work.
static Value getPassedValue(tile::NextItemOp next) {
  Operation *yield = next->getBlock()->getTerminator();
  if (yield->getNumOperands() == 0)
    return next;
  Value result = yield->getOperands().back();
  if (!result.getType().isIndex() || !dependsOn(result, next) ||
      result.getParentBlock() != next->getBlock())
    return next;
  SetVector<Operation *> work = getProducers(result);
  for (Operation *op : work) {
    if (op == result.getDefiningOp() || op->getNumResults() == 0 ||
        !dependsOn(op->getResult(0), next))
      continue;
    if (!llvm::all_of(op->getUsers(),
                      [&](Operation *user) { return work.contains(user); }))
      return next;
  }
  return result;
}

namespace {
/// Builds a role that holds no tiles. It copies the loads for the producer or
/// the additions and widenings for the writers, with the control flow and
/// scalars that place them.
class ScalarRoleBuilder : RoleCopier {
public:
  ScalarRoleBuilder(Region &body, Role role)
      : RoleCopier(OpBuilder::atBlockEnd(&body.emplaceBlock()), isScalar),
        role(role) {}

  void copy(Block &block) {
    for (Operation &op : block) {
      copy(op);
      // Each role would get another number, so the producer passes its own on.
      for (auto next : block.getOps<tile::NextItemOp>())
        if (Value passed = getPassedValue(next); passed.getDefiningOp() == &op)
          SendOp::create(b, next.getLoc(), next.getRing(),
                         mapping.lookup(passed));
    }
  }

private:
  void copy(Operation &op) {
    auto load = dyn_cast<tile::LoadOp>(op);
    auto sum = dyn_cast<tile::AccumulateOp>(op);
    if (sum && role == Role::Writers) {
      DrainOp::create(b, op.getLoc(), sum.getRing(), sum.getDest(),
                      mapHeld(sum.getIndices()), sum.getDims(), sum.getCounts(),
                      mapHeld(sum.getPlace()),
                      mapping.lookupOrDefault(sum.getBefore()),
                      mapping.lookupOrDefault(sum.getAfter()));
    } else if (auto widen = dyn_cast<tile::WidenOp>(op);
               widen && role == Role::Writers) {
      WidenOp::create(b, op.getLoc(),
                      widen.getSource().getDefiningOp<tile::LoadOp>().getRing(),
                      widen.getRing());
    } else if (load && role == Role::Producer) {
      ProduceOp::create(b, op.getLoc(), load.getRing(), load.getSource(),
                        mapHeld(load.getIndices()), load.getDims(),
                        load.getWrapsAttr(), load.getTable(), load.getElseNan(),
                        mapping.lookupOrDefault(load.getLimit()),
                        mapHeld(load.getSpans()), load.getPicks(),
                        mapHeld(load.getPlace()), load.getMulticast());
    } else if (auto next = dyn_cast<tile::NextItemOp>(op)) {
      Value item = tile::NextItemOp::create(b, op.getLoc(), /*ring=*/Value(),
                                            next.getAnyGrid());
      mapping.map(next.getResult(), item);
    } else if (isa<scf::IfOp>(op) && onlyComputesTiles(&op)) {
      return;
    } else if (isControlFlow(&op)) {
      copyControlFlow(op, [&](Block &nested) { copy(nested); });
    } else if (llvm::all_of(op.getOperands(), isScalar) &&
               llvm::all_of(op.getResults(), isScalar)) {
      b.clone(op, mapping);
    }
  }

  Role role;
};
} // namespace

/// Checks that running the loads ahead of everything else changes nothing.
static LogicalResult verifySpecializable(Operation *op) {
  if (auto load = dyn_cast<tile::LoadOp>(op)) {
    if (!load.getRing() || load.getType() != load.getRing().getType().getSlot())
      return op->emitOpError("has no layout; run --fa3-assign-layouts first");
    if (!llvm::all_of(load->getUsers(),
                      llvm::IsaPred<tile::MmaOp, tile::ReadOp, tile::WidenOp>))
      return op->emitOpError("must be used only by MMAs and reads");
  }
  if (isa<tile::TakeOp, tile::WidenOp>(op) &&
      (!tile::getLayout<tile::SharedAttr>(op->getResult(0).getType()) ||
       !llvm::all_of(op->getUsers(), llvm::IsaPred<tile::MmaOp, tile::ReadOp>)))
    return op->emitOpError(
        "must have a shared layout, and only MMAs and reads as users");
  if (isa<tile::LoadOp, tile::GatherOp>(op)) {
    Value source = op->getOperand(0);
    if (!isa<BlockArgument>(source) || llvm::any_of(source.getUsers(), isWrite))
      return op->emitOpError("must read a kernel argument that is not written");
    return success();
  }
  if (auto any = dyn_cast<tile::AnyOp>(op))
    return staysInWarp(any)
               ? success()
               : op->emitOpError(
                     "must only choose between ways to compute tiles");
  if (isa<tile::NextItemOp, tile::AccumulateOp>(op) &&
      llvm::none_of(op->getOperandTypes(), llvm::IsaPred<tile::RingType>))
    return op->emitOpError("has no ring; run --fa3-assign-rings first");
  if (isa<tile::NextItemOp, tile::TakeOp, tile::ParkOp, tile::UnparkOp>(op))
    return success();
  if (isWrite(op) || isa<tile::PutOp>(op)) {
    Type type = op->getOperand(0).getType();
    if (!tile::hasFragment(type, tile::Fragment::Accumulator) &&
        !tile::hasFragment(type, isWrite(op) ? tile::Fragment::Row
                                             : tile::Fragment::Operand))
      return op->emitOpError("needs a tile whose rows are in registers; run "
                             "--fa3-assign-layouts first");
  }
  if (isa<tile::RingOp, tile::IsSortedOp>(op) &&
      !isa<KernelOp, scf::ForallOp>(op->getParentOp()))
    return op->emitOpError("must be outside of loops and branches");
  if (isa<tile::RingOp, tile::PutOp>(op) || isWrite(op) || isControlFlow(op))
    return success();
  if (op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
      (!llvm::all_of(op->getOperands(), isScalar) &&
       llvm::any_of(op->getResults(), isScalar)))
    return op->emitOpError("cannot be given to the producer or the consumers");
  return success();
}

/// Takes a `put` or an `accumulate`.
template <typename OpT>
static void replaceWithPublish(OpT op) {
  IRRewriter(op).replaceOpWithNewOp<PublishOp>(op, op.getRing(), op.getValue());
}

/// Takes a `load`, a `take` or a `widen`.
template <typename OpT>
static void replaceWithAcquire(OpT op) {
  OpBuilder b(op);
  auto acquire = AcquireOp::create(b, op.getLoc(), op.getRing());
  op.replaceAllUsesWith(acquire.getResult());
  releaseAfterReads(acquire, *acquire->getBlock());
  op.erase();
}

/// Computes in `role` the scalars that it takes from before the roles part. A
/// register that holds one would have to be among the producer's few.
static void recomputeScalars(Region &role) {
  auto b = OpBuilder::atBlockBegin(&role.front());
  SetVector<Value> used;
  getUsedValuesDefinedAbove(role, used);
  SetVector<Operation *> ops;
  for (Value value : used)
    if (isScalar(value) && !isa<tile::RingType>(value.getType()))
      ops.insert_range(getProducers(value));
  IRMapping mapping;
  for (Operation *op : ops)
    if (!op->hasTrait<OpTrait::ConstantLike>() && !isa<tile::IsSortedOp>(op) &&
        isa<KernelOp>(op->getParentOp()))
      b.clone(*op, mapping);
  for (Value value : used)
    replaceAllUsesInRegionWith(value, mapping.lookupOrDefault(value), role);
}

static LogicalResult specialize(KernelOp kernel) {
  Block *body = kernel.getBlockBody();
  // A kernel whose grid is empty has lost its tiles, and gets an idle consumer.
  int64_t rows = hopper::kMmaRows;
  bool isRowProgram = false, loads = false, adds = false, drawsAll = false,
       copiesLines = false, widens = false;
  WalkResult checked = body->walk<WalkOrder::PreOrder>(
      body->begin(), std::prev(body->end()), [&](Operation *op) {
        if (failed(verifySpecializable(op)))
          return WalkResult::interrupt();
        if (isWrite(op))
          rows = cast<ShapedType>(op->getOperand(0).getType()).getDimSize(0);
        isRowProgram |= isa<tile::ScatterOp>(op);
        loads |= isa<tile::LoadOp>(op);
        copiesLines |= isa<tile::LoadOp>(op) &&
                       tile::isCopiedByThreads(cast<tile::LoadOp>(op));
        adds |= isa<tile::AccumulateOp>(op);
        widens |= isa<tile::WidenOp>(op);
        if (auto next = dyn_cast<tile::NextItemOp>(op))
          drawsAll |= next.getAnyGrid();
        return WalkResult::advance();
      });
  if (checked.wasInterrupted())
    return failure();
  if (adds + copiesLines + widens > 1)
    return emitError(kernel.getLoc(),
                     "a kernel has spare warps for only one of these: adding "
                     "to memory, widening 8-bit floats, and copying 16-bit "
                     "pages that are no multiple of 8 lines, or picked rows");
  if (kernel.getGrid() && tile::takesTurns(kernel) && !drawsAll)
    return emitError(kernel.getLoc(),
                     "work items that take turns at a sum need persist=true, "
                     "or one could wait for a block that has not started");
  bool byColumns = tile::storesWideTile(kernel);
  int64_t consumers =
      byColumns ? hopper::kColumnConsumers : rows / hopper::kMmaRows;
  hopper::RegisterSplit registers =
      hopper::splitRegisters(consumers, tile::getProducerRegisters(kernel));
  // Without a split, ptxas allots just the registers that the code needs, and
  // several blocks of a row-wise program share a multiprocessor.
  if (isRowProgram && !loads)
    registers.consumer = registers.producer;
  IRRewriter rewriter(body->getTerminator());
  auto roles =
      RolesOp::create(rewriter, kernel.getLoc(), registers.producer, consumers,
                      registers.consumer, byColumns, /*divided=*/false);
  Block &consumerBody = roles.getConsumers().emplaceBlock();
  for (Operation &op : llvm::make_early_inc_range(body->without_terminator()))
    if (!isa<tile::RingOp, tile::IsSortedOp, RolesOp>(op))
      op.moveBefore(&consumerBody, consumerBody.end());

  recomputeScalars(roles.getConsumers());
  ScalarRoleBuilder(roles.getProducer(), Role::Producer).copy(consumerBody);
  consumerBody.walk([&](tile::NextItemOp next) {
    Value passed = getPassedValue(next);
    rewriter.setInsertionPoint(next);
    Value received = ReceiveOp::create(rewriter, next.getLoc(), next.getRing());
    passed.replaceAllUsesWith(received);
    // Any other use of the item is now dead.
    rewriter.replaceOp(next, received);
  });
  if (adds || widens)
    ScalarRoleBuilder(roles.getWriters(), Role::Writers).copy(consumerBody);
  consumerBody.walk(replaceWithPublish<tile::PutOp>);
  consumerBody.walk(replaceWithPublish<tile::AccumulateOp>);
  consumerBody.walk([](tile::WidenOp widen) {
    Operation *load = widen.getSource().getDefiningOp();
    replaceWithAcquire(widen);
    load->erase();
  });
  consumerBody.walk(replaceWithAcquire<tile::LoadOp>);
  consumerBody.walk(replaceWithAcquire<tile::TakeOp>);
  (void)runRegionDCE(rewriter, kernel.getBody());
  // Here their reads do not hold up the setting up of the rings.
  for (auto sorted : llvm::to_vector(kernel.getOps<tile::IsSortedOp>()))
    if (llvm::all_of(sorted->getUsers(),
                     [&](Operation *user) { return roles->isAncestor(user); }))
      sorted->moveBefore(roles);
  return success();
}

namespace {
struct WarpSpecialize : fa3::impl::WarpSpecializePassBase<WarpSpecialize> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), specialize)))
      signalPassFailure();
  }
};
} // namespace
