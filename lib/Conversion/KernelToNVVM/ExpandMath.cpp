//===- ExpandMath.cpp -----------------------------------------------------===//
//
// Each function is expanded in one of three ways:
//
// 1. In f64, by AccurateMath.h: any function of a type other than f32, and
//    those whose f32 expansions fail on large or small arguments, like `sin`.
// 2. On the special-function unit: `exp2` in f32, and with the `afn` flag also
//    `exp` and `log2`.
// 3. By upstream's f32 polynomials, which are a few ulps off: the other
//    exponentials and logarithms, `tanh` and `erf`.
//
// In f32, powers and `log10` are first rewritten in terms of these. A function
// in f64 is an error unless its arguments are known to be f32 values.
//
//===----------------------------------------------------------------------===//

#include "ExpandMath.h"

#include "AccurateMath.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-to-nvvm"

using namespace mlir;
using namespace mlir::fa3;

/// Builds `op` on the special-function unit, or returns null if that unit
/// cannot compute it accurately enough.
static Value useHardware(Operation *op) {
  if (!isa<math::Exp2Op, math::ExpOp, math::Log2Op>(op) ||
      !op->getResult(0).getType().isF32())
    return {};
  bool isApproximate = bitEnumContainsAll(
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
      arith::FastMathFlags::afn);
  // ex2 is within 2 ulps everywhere, so exp2 needs no permission. `afn` lets it
  // flush denormals, which saves two instructions. exp and log2 lose accuracy.
  if (!isApproximate && !isa<math::Exp2Op>(op))
    return {};

  LDBG() << "on the special-function unit: " << *op;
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
  Value base = op.getLhs(), exponent = op.getRhs();
  Value log = math::Log2Op::create(b, math::AbsFOp::create(b, base));
  Value power =
      math::Exp2Op::create(b, arith::MulFOp::create(b, log, exponent));
  rewriter.replaceOp(op, finishPower(b, base, exponent, power));
  return success();
}

/// Upstream's logarithms treat a denormal as the least normal number. This
/// multiplies a denormal argument by 2^24, and corrects the result.
static void scaleDenormals(Operation *log) {
  ImplicitLocOpBuilder b(log->getLoc(), log);
  Value x = log->getOperand(0), result = log->getResult(0);
  auto constant = [&](double value) {
    return tile::createFloatConstant(b, x.getType(), value);
  };
  Value isDenormal = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x,
                                           constant(0x1p-126));
  auto choose = [&](double ofDenormal, double otherwise) -> Value {
    Value first = constant(ofDenormal);
    return arith::SelectOp::create(b, isDenormal, first, constant(otherwise));
  };
  log->setOperand(0, arith::MulFOp::create(b, x, choose(0x1p24, 1)));
  b.setInsertionPointAfter(log);
  double unit = isa<math::LogOp>(log) ? llvm::numbers::ln2 : 1;
  auto unscaled = arith::SubFOp::create(b, result, choose(24 * unit, 0));
  result.replaceAllUsesExcept(unscaled, unscaled);
}

/// Whether LLVM could not lower `op` for the GPU, or not exactly, by itself.
static bool needsExpansion(Operation *op) {
  if (isa<arith::RemFOp>(op))
    return true;
  return isa_and_present<math::MathDialect>(op->getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp,
              math::CtPopOp, math::IsFiniteOp, math::IsInfOp, math::IsNaNOp,
              math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RoundOp,
              math::RsqrtOp, math::SqrtOp, math::TruncOp>(op);
}

/// Whether the f64 `value` is known to be one that an f32 can hold, as
/// AccurateMath.h requires.
static bool fitsF32(Value value) {
  APFloat constant(0.0);
  if (!matchPattern(value, m_ConstantFloat(&constant)))
    return value.getDefiningOp<arith::ExtFOp>() != nullptr;
  bool losesInfo = false;
  constant.convert(APFloat::IEEEsingle(), APFloat::rmTowardZero, &losesInfo);
  return !losesInfo;
}

/// Builds `op` in f64. Returns null if f32 has a faster way that is accurate
/// enough, or if AccurateMath.h cannot compute the op.
static Value useF64(Operation *op) {
  Type type = op->getResult(0).getType();
  // An exponent that is a constant integer becomes a few multiplications.
  bool hasFasterWay =
      isa<math::ErfOp, math::ExpOp, math::Exp2Op, math::ExpM1Op, math::LogOp,
          math::Log10Op, math::Log1pOp, math::Log2Op, math::PowFOp,
          math::TanhOp>(op) ||
      (isa<math::FPowIOp>(op) && matchPattern(op->getOperand(1), m_Constant()));
  if (!isa<FloatType>(type) || (type.isF32() && hasFasterWay))
    return {};
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto convert = [&](Value x, Type to) {
    return convertScalarToDtype(b, op->getLoc(), x, to,
                                /*isUnsignedCast=*/false);
  };
  SmallVector<Value> operands;
  for (Value x : op->getOperands()) {
    if (x.getType().isF64() && !fitsF32(x))
      return {};
    operands.push_back(convert(x, b.getF64Type()));
  }
  Value result = buildAccurately(b, op, operands);
  if (!result)
    return {};
  LDBG() << "in f64: " << *op;
  return convert(result, type);
}

/// Replaces each op that needs expansion with what `build` returns, if any.
static void replaceMath(Operation *root,
                        function_ref<Value(Operation *)> build) {
  root->walk([&](Operation *op) {
    if (Value result = needsExpansion(op) ? build(op) : Value()) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  });
}

/// Applies `patterns` to the ops that need expansion and to the ops that those
/// become, and leaves the rest of the kernel unfolded.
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
  replaceMath(root, useF64);

  RewritePatternSet toSimplerMath(root->getContext());
  math::populateExpansionPatterns(toSimplerMath, {"fpowi"});
  toSimplerMath.add(expandClamp).add(expandLog10).add(expandPower);
  applyToMath(root, std::move(toSimplerMath));

  replaceMath(root, useHardware);
  root->walk([](Operation *op) {
    if (isa<math::LogOp, math::Log2Op>(op) &&
        op->getResult(0).getType().isF32())
      scaleDenormals(op);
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
