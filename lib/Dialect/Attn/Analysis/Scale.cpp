//===- Scale.cpp ----------------------------------------------------------===//
//
// Finds a score's scale, and tells whether the softmax can fold it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Scale.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;

static constexpr float kSmallest = 0x1p-60F, kLargest = 0x1p60F;

OpOperand *attn::findFinalFactor(Region &score) {
  Operation *last = score.empty() ? nullptr : getYielded(score).getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::DivFOp>(last) ||
      last->getParentRegion() != &score)
    return nullptr;
  for (OpOperand &factor : llvm::reverse(
           last->getOpOperands().drop_front(isa<arith::DivFOp>(last))))
    if (factor.get().getParentRegion() != &score)
      return &factor;
  return nullptr;
}

Value attn::isFoldable(ImplicitLocOpBuilder &b, Value factor) {
  APFloat low(0.0F), high(0.0F);
  if (matchPattern(factor, m_Op<arith::MinNumFOp>(
                               m_Op<arith::MaxNumFOp>(matchers::m_Any(),
                                                      m_ConstantFloat(&low)),
                               m_ConstantFloat(&high))) &&
      low.isExactlyValue(kSmallest) && high.isExactlyValue(kLargest))
    return arith::ConstantOp::create(b, b.getBoolAttr(true));
  auto compare = [&](arith::CmpFPredicate predicate, float bound) {
    return b.createOrFold<arith::CmpFOp>(
        predicate, factor, tile::createFloatConstant(b, b.getF32Type(), bound));
  };
  Value notTiny = compare(arith::CmpFPredicate::OGE, kSmallest);
  return b.createOrFold<arith::AndIOp>(
      notTiny, compare(arith::CmpFPredicate::OLE, kLargest));
}

Value attn::clampToFoldable(ImplicitLocOpBuilder &b, Value factor) {
  Value raised = arith::MaxNumFOp::create(
      b, factor, tile::createFloatConstant(b, b.getF32Type(), kSmallest));
  return arith::MinNumFOp::create(
      b, raised, tile::createFloatConstant(b, b.getF32Type(), kLargest));
}
