//===- Widening.cpp -------------------------------------------------------===//
//
// Checks the rules of Widening.h.
//
//===----------------------------------------------------------------------===//

#include "Widening.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

static bool isContiguousAlong(Value tile, unsigned dim) {
  auto load = tile.getDefiningOp<LoadOp>();
  return load &&
         load.getDims()[dim] == load.getSource().getType().getRank() - 1;
}

void tile::extendUnlessNative(MmaOp mma) {
  bool takesA = isLoaded(mma.getA())
                    ? isContiguousAlong(mma.getA(), !mma.getTransposeA())
                    : !mma.getTransposeA();
  if (!getElementTypeOrSelf(mma.getA()).isFloat(8) ||
      (takesA && isContiguousAlong(mma.getB(), mma.getTransposeB()) &&
       getDepth(mma) % hopper::getMmaDepth(8) == 0 && !mma.getTerms()))
    return;
  OpBuilder b(mma);
  for (OpOperand *operand : {&mma.getAMutable(), &mma.getBMutable()}) {
    Value tile = operand->get();
    b.setInsertionPointAfterValue(tile);
    operand->set(arith::ExtFOp::create(
        b, tile.getLoc(),
        cast<RankedTensorType>(tile.getType()).clone(b.getF16Type()), tile));
  }
}

arith::ExtFOp tile::findWidening(LoadOp load) {
  auto wide = load->hasOneUse() ? dyn_cast<arith::ExtFOp>(*load->user_begin())
                                : nullptr;
  return wide && wide->getBlock() == load->getBlock() &&
                 getElementTypeOrSelf(wide).isFloat(16) &&
                 llvm::all_of(wide->getUsers(), llvm::IsaPred<MmaOp>)
             ? wide
             : nullptr;
}

bool tile::isLoaded(Value tile) {
  auto wide = tile.getDefiningOp<arith::ExtFOp>();
  auto load = (wide ? wide.getIn() : tile).getDefiningOp<LoadOp>();
  return load && (!wide || findWidening(load));
}
