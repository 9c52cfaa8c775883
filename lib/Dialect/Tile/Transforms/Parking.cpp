//===- Parking.cpp --------------------------------------------------------===//
//
// Applies the rules of Parking.h.
//
//===----------------------------------------------------------------------===//

#include "Parking.h"

#include "fa3/Support/IndexBuilder.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

OpResult tile::findRareUpdate(BlockArgument carried) {
  for (OpOperand &use : carried.getUses()) {
    auto branch = dyn_cast<scf::IfOp>(use.getOwner()->getParentOp());
    if (branch && branch->getBlock() == carried.getOwner() &&
        branch.elseBlock() && use.getOwner() == branch.elseYield() &&
        llvm::all_of(carried.getUsers(),
                     [&](Operation *user) { return branch->isAncestor(user); }))
      return branch->getResult(use.getOperandNumber());
  }
  return {};
}

/// Returns the slot for a tile of `type` under rule 1, or null.
static RankedTensorType getSlot(Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  if (!tile || !isTile(tile) || tile.getEncoding() || isWide(tile) ||
      !tile.getElementType().isFloat(16) ||
      tile.getDimSize(0) % hopper::kMmaRows != 0 ||
      tile.getDimSize(1) % hopper::kMmaDepth != 0)
    return {};
  tile = tile.cloneWithEncoding(
      SharedAttr::get(type.getContext(), /*contiguous=*/1));
  return isTile(tile) ? tile : nullptr;
}

static void park(scf::ForOp loop, BlockArgument carried, OpResult update,
                 Value ring) {
  auto branch = cast<scf::IfOp>(update.getOwner());
  OpOperand &init = *loop.getTiedLoopInit(carried);
  OpOperand &passed =
      branch.elseYield()->getOpOperand(update.getResultNumber());
  Value result = loop.getTiedLoopResult(carried);
  Type type = carried.getType();
  IndexBuilder b(loop);
  Value start = init.get(), yes = b.boolean(true);
  init.set(b.boolean(false));

  for (Value flag : {Value(carried), result}) {
    flag.setType(b.getI1Type());
    for (OpOperand *use :
         llvm::to_vector(llvm::make_pointer_range(flag.getUses()))) {
      if (use == &passed)
        continue;
      b.setInsertionPoint(use->getOwner());
      b.when(b.bitXor(flag, yes),
             [&] { ParkOp::create(b, start, ring, /*first=*/true); });
      use->set(UnparkOp::create(b, type, ring));
    }
  }
  OpOperand &next = branch.thenYield()->getOpOperand(update.getResultNumber());
  b.setInsertionPoint(next.getOwner());
  ParkOp::create(b, next.get(), ring, /*first=*/false);
  next.set(yes);
  update.setType(b.getI1Type());
}

SmallVector<RingOp> tile::parkCarriedTiles(KernelOp kernel) {
  SmallVector<RingOp> rings;
  kernel.getBlockBody()->walk([&](scf::ForOp loop) {
    for (BlockArgument carried : loop.getRegionIterArgs()) {
      RankedTensorType slot = getSlot(carried.getType());
      OpResult update = slot ? findRareUpdate(carried) : nullptr;
      if (!update || carried.hasOneUse() || !update.hasOneUse() ||
          loop.getTiedLoopYieldedValue(carried)->get() != update ||
          cast<scf::IfOp>(update.getOwner())
              .getCondition()
              .getDefiningOp<AnyOp>() ||
          !matchPattern(loop.getTiedLoopInit(carried)->get(), m_Constant()))
        continue;
      auto b = OpBuilder::atBlockBegin(kernel.getBlockBody());
      rings.push_back(RingOp::create(b, update.getLoc(),
                                     b.getType<RingType>(/*depth=*/1, slot)));
      park(loop, carried, update, rings.back());
    }
  });
  return rings;
}

bool tile::canBorrow(StoreOp store, RingOp ring) {
  RankedTensorType tile = store.getValue().getType();
  return tile.getShape() == ring.getType().getSlot().getShape() &&
         tile.getElementType().isFloat(16) &&
         llvm::all_of(ring->getUsers(), [&](Operation *user) {
           user = store->getBlock()->findAncestorOpInBlock(*user);
           return user && user->isBeforeInBlock(store);
         });
}
