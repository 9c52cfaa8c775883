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

static LogicalResult expandLog10(math::Log10Op op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value log = math::LogOp::create(b, op.getOperand());
  rewriter.replaceOpWithNewOp<arith::MulFOp>(
      op, log,
      tile::createFloatConstant(b, op.getType(), llvm::numbers::log10e));
  return success();
}

/// Upstream's expansion swaps the bounds.
static LogicalResult expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value raised = arith::MaximumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMin());
  rewriter.replaceOpWithNewOp<arith::MinimumFOp>(op, raised, op.getMax());
  return success();
}

/// Upstream's expansion is right only for a positive base.
static LogicalResult expandPower(math::PowFOp op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  auto constant = [&](double x) {
    return tile::createFloatConstant(b, op.getType(), x);
  };
  auto is = [&](Value x, Value y) -> Value {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, x, y);
  };
  auto isWhole = [&](Value x) { return is(x, math::FloorOp::create(b, x)); };
  Value base = op.getLhs(), exponent = op.getRhs(),
        size = math::AbsFOp::create(b, base);
  Value log = math::Log2Op::create(b, size);
  Value power =
      math::Exp2Op::create(b, arith::MulFOp::create(b, log, exponent));
  Value isEven = isWhole(arith::MulFOp::create(b, exponent, constant(0.5)));
  Value ofNegative = arith::SelectOp::create(b, isEven, power,
                                             arith::NegFOp::create(b, power));
  ofNegative =
      arith::SelectOp::create(b, isWhole(exponent), ofNegative, constant(NAN));
  power = arith::SelectOp::create(b, is(base, size), power, ofNegative);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, is(exponent, constant(0)),
                                               constant(1), power);
  return success();
}

static bool needsExpansion(Operation *op) {
  return isa_and_present<math::MathDialect>(op->getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp,
              math::CtPopOp, math::IsFiniteOp, math::IsInfOp, math::IsNaNOp,
              math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RoundOp,
              math::RsqrtOp, math::SqrtOp, math::TruncOp>(op);
}

static void applyToMath(Operation *root, RewritePatternSet patterns) {
  SmallVector<Operation *> pending;
  root->walk([&](Operation *op) {
    if (needsExpansion(op))
      pending.push_back(op);
  });
  if (!pending.empty())
    (void)applyOpPatternsGreedily(
        pending, std::move(patterns),
        GreedyRewriteConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
}

LogicalResult fa3::expandMath(Operation *root) {
  RewritePatternSet toSimplerMath(root->getContext());
  math::populateExpansionPatterns(
      toSimplerMath,
      {"acosh", "asinh", "atanh", "cosh", "fpowi", "sinh", "tan"});
  toSimplerMath.add(expandClamp).add(expandLog10).add(expandPower);
  applyToMath(root, std::move(toSimplerMath));

  root->walk([&](Operation *op) {
    if (Value result = useHardware(op)) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  });

  RewritePatternSet toPolynomials(root->getContext());
  populateMathPolynomialApproximationPatterns(toPolynomials);
  applyToMath(root, std::move(toPolynomials));
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (!needsExpansion(op))
      return WalkResult::advance();
    return op->emitOpError("on ") << op->getOperand(0).getType()
                                  << " has no expansion for the GPU; write it "
                                     "with other math ops in f32";
  });
  return failure(result.wasInterrupted());
}
