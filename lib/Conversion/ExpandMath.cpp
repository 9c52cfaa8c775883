//===- ExpandMath.cpp -----------------------------------------------------===//
//
// Implements the expansion of `math` ops.
//
//===----------------------------------------------------------------------===//

#include "ExpandMath.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::fa3;

/// Returns the special-function instruction's result in place of `op`, or null.
static Value useHardware(Operation *op) {
  if (!isa<math::Exp2Op, math::ExpOp, math::Log2Op>(op) ||
      !op->getResult(0).getType().isF32())
    return {};
  bool isApproximate = bitEnumContainsAll(
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
      arith::FastMathFlags::afn);
  // ex2 is within 2 ulp everywhere, and flushing denormals saves two
  // instructions. The others lose accuracy, so they need permission.
  if (!isApproximate && !isa<math::Exp2Op>(op))
    return {};

  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value x = op->getOperand(0);
  if (isa<math::ExpOp>(op))
    x = arith::MulFOp::create(
        b, x, tile::createFloatConstant(b, x.getType(), llvm::numbers::log2e));
  StringRef intrinsic = isa<math::Log2Op>(op) ? "llvm.nvvm.lg2.approx.ftz.f"
                        : isApproximate       ? "llvm.nvvm.ex2.approx.ftz.f32"
                                              : "llvm.nvvm.ex2.approx.f32";
  return LLVM::CallIntrinsicOp::create(b, x.getType(),
                                       b.getStringAttr(intrinsic), x)
      .getResult(0);
}

static bool needsExpansion(Operation *op) {
  return isa_and_present<math::MathDialect>(op->getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RoundOp,
              math::RsqrtOp, math::SqrtOp, math::TruncOp>(op);
}

LogicalResult fa3::expandMath(Operation *root) {
  SmallVector<Operation *> pending;
  root->walk([&](Operation *op) {
    if (Value result = useHardware(op)) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    } else if (needsExpansion(op)) {
      pending.push_back(op);
    }
  });
  if (pending.empty())
    return success();

  RewritePatternSet patterns(root->getContext());
  populateMathPolynomialApproximationPatterns(patterns);
  (void)applyOpPatternsGreedily(
      pending, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (!needsExpansion(op))
      return WalkResult::advance();
    return op->emitOpError("on ") << op->getOperand(0).getType()
                                  << " has no expansion for the GPU; write it "
                                     "with other math ops in f32";
  });
  return failure(result.wasInterrupted());
}
