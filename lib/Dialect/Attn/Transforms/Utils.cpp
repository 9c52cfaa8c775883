//===- Utils.cpp ----------------------------------------------------------===//
//
// Implements the helpers shared by the passes that know attention.
//
//===----------------------------------------------------------------------===//

#include "Utils.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

void attn::hoistInvariants(Operation *op) {
  moveLoopInvariantCode(
      llvm::to_vector(llvm::make_pointer_range(op->getRegions())),
      [](Value value, Region *region) {
        return !region->isAncestor(value.getParentRegion());
      },
      [](Operation *inner, Region *) {
        return !isa<IndexOp>(inner) && isMemoryEffectFree(inner);
      },
      [&](Operation *inner, Region *) { inner->moveBefore(op); });
}

void attn::eraseWithProducers(ArrayRef<Operation *> roots,
                              function_ref<void(Operation *)> notifyErased) {
  SetVector<Operation *> pending(llvm::from_range, roots);
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (!isOpTriviallyDead(op))
      continue;
    op->walk([&](Operation *nested) {
      if (notifyErased)
        notifyErased(nested);
      for (Value operand : nested->getOperands())
        if (Operation *producer = operand.getDefiningOp())
          if (!op->isAncestor(producer))
            pending.insert(producer);
    });
    op->erase();
  }
}

Value attn::createFilled(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                         const APFloat &value) {
  Type type = &value.getSemantics() == &APFloat::IEEEdouble() ? b.getF64Type()
                                                              : b.getF32Type();
  Value scalar = arith::ConstantOp::create(b, b.getFloatAttr(type, value));
  Value empty = tensor::EmptyOp::create(b, sizes, type);
  return linalg::FillOp::create(b, scalar, empty).getResult(0);
}
