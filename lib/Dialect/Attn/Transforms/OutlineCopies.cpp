//===- OutlineCopies.cpp --------------------------------------------------===//
//
// Moves each `linalg.copy` and `linalg.fill` on tensors into a kernel, for
// front ends that have no host compiler to run them.
//
//===----------------------------------------------------------------------===//

#include "KernelSet.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_OUTLINECOPIESPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static bool canPass(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element =
      tensor && !tensor.getEncoding() ? tensor.getElementType() : type;
  return getRuntimeType(element) && !element.isIndex();
}

/// A kernel takes no tensor of rank 0, and no narrow scalar.
static Value widen(ImplicitLocOpBuilder &b, Value operand) {
  auto tensor = dyn_cast<RankedTensorType>(operand.getType());
  if (!tensor) {
    Type wide = isa<FloatType>(operand.getType()) ? Type(b.getF64Type())
                                                  : b.getI64Type();
    return convertScalarToDtype(b, b.getLoc(), operand, wide,
                                /*isUnsignedCast=*/false);
  }
  if (tensor.getRank() > 0)
    return operand;
  return tensor::ExpandShapeOp::create(b, tensor.clone(1), operand,
                                       ArrayRef<ReassociationIndices>());
}

static void outline(linalg::LinalgOp op, KernelSet &kernels) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value input = widen(b, op->getOperand(0)),
        output = widen(b, op->getOperand(1));
  ImplicitLocOpBuilder inside(op.getLoc(), op.getContext());
  auto kernel = KernelOp::create(
      inside, op->getName().stripDialect(),
      b.getFunctionType({input.getType(), output.getType()}, output.getType()));
  inside.setInsertionPointToStart(&kernel.front());
  Operation *inner = inside.clone(*op);
  inner->setOperands(kernel.getArguments());
  inner->getResult(0).setType(output.getType());
  ReturnOp::create(inside, inner->getResults());
  bool isFill = isa<linalg::FillOp>(op);
  if (isFill) {
    inside.setInsertionPoint(inner);
    inner->setOperand(0, convertScalarToDtype(inside, op.getLoc(),
                                              kernel.getArgument(0),
                                              op->getOperand(0).getType(),
                                              /*isUnsignedCast=*/false));
  }

  AffineMap sizes =
      b.getMultiDimIdentityMap(cast<ShapedType>(output.getType()).getRank());
  Value result = LaunchOp::create(
                     b, output.getType(), kernels.insert(kernel), input, output,
                     b.getAffineMapArrayAttr(
                         SmallVector<AffineMap>(isFill ? 1 : 2, sizes)),
                     RecipeAttr())
                     .getResult(0);
  if (Type type = op->getResult(0).getType(); type != result.getType())
    result = tensor::CollapseShapeOp::create(b, type, result,
                                             ArrayRef<ReassociationIndices>());
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

namespace {
struct OutlineCopies : fa3::impl::OutlineCopiesPassBase<OutlineCopies> {
  void runOnOperation() override {
    KernelSet kernels(getOperation());
    SmallVector<linalg::LinalgOp> ops;
    getOperation().walk([&](linalg::LinalgOp op) {
      if (isa<linalg::CopyOp, linalg::FillOp>(op) &&
          SymbolTable::getNearestSymbolTable(op) == getOperation() &&
          llvm::all_of(op->getOperandTypes(), canPass) &&
          op->getNumResults() == 1)
        ops.push_back(op);
    });
    for (linalg::LinalgOp op : ops)
      outline(op, kernels);
  }
};
} // namespace
