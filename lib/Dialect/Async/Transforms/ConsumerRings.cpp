//===- ConsumerRings.cpp --------------------------------------------------===//
//
// Places releases, and allocates the ring for hand-overs.
//
//===----------------------------------------------------------------------===//

#include "ConsumerRings.h"

#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;

void async::releaseAfterReads(AcquireOp slot, Block &block) {
  Operation *last = nullptr;
  for (Operation *user : slot->getUsers())
    if (Operation *reader = block.findAncestorOpInBlock(*user))
      if (!last || last->isBeforeInBlock(reader))
        last = reader;
  if (auto branch = dyn_cast_if_present<scf::IfOp>(last);
      branch && branch.elseBlock()) {
    releaseAfterReads(slot, *branch.thenBlock());
    releaseAfterReads(slot, *branch.elseBlock());
    return;
  }
  auto b = OpBuilder::atBlockBegin(&block);
  if (last || slot->getBlock() == &block)
    b.setInsertionPointAfter(last ? last : slot);
  ReleaseOp::create(b, slot.getLoc(), slot);
}

Value async::addHandOverRing(RolesOp roles, int64_t bytes) {
  // Panels of eight lines take any size that is a whole number of those.
  int64_t panels = llvm::divideCeil(bytes, hopper::kPanelAlignment);
  int64_t total = hopper::kBarrierBytes + panels * hopper::kPanelAlignment;
  for (auto ring : roles->getBlock()->getOps<tile::RingOp>())
    total += ring.getType().getBytes();
  if (total > hopper::kSharedMemoryBytes)
    return {};
  OpBuilder b(roles);
  auto slot = RankedTensorType::get(
      {hopper::kSwizzleLines, panels * hopper::kPanelRowBytes}, b.getI8Type(),
      b.getAttr<tile::SharedAttr>(/*contiguous=*/1));
  return tile::RingOp::create(
      b, NameLoc::get(b.getStringAttr("hand-over"), roles.getLoc()),
      b.getType<tile::RingType>(/*depth=*/1U, slot));
}
