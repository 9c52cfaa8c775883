//===- FloatTolerance.cpp -------------------------------------------------===//
//
// One backward walk finds all tolerances: an op gets the strictest of what its
// uses allow and of its users' own tolerances. Without loops, every user is
// visited before the op that it uses.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/FloatTolerance.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Iterators.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-float-tolerance"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

Tolerance attn::getAllowedTolerance(OpOperand &use) {
  Operation *user = use.getOwner();
  bool isFirst = use.getOperandNumber() == 0;
  if (isa<arith::DivFOp>(user))
    return isFirst ? Tolerance::Rewrites : Tolerance::Ulps;
  // A negative base has a power only for an integral exponent, so any error in
  // the exponent can turn the result into NaN.
  if (isa<math::PowFOp, math::FPowIOp>(user))
    return isFirst ? Tolerance::Ulps : Tolerance::None;
  if (isa<math::AcosOp, math::AcoshOp, math::AsinOp, math::AtanhOp,
          math::CbrtOp, math::LogOp, math::Log10Op, math::Log1pOp, math::Log2Op,
          math::RsqrtOp, math::SqrtOp>(user))
    return Tolerance::Ulps;
  // Periodic functions are left out. They take a remainder of their argument,
  // so an ulp of a large argument changes the result entirely.
  bool isContinuous =
      isa<YieldOp, arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp,
          arith::ExtFOp, arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
          arith::MinNumFOp, arith::SelectOp, math::AbsFOp, math::AsinhOp,
          math::AtanOp, math::ClampFOp, math::CoshOp, math::ErfOp, math::ErfcOp,
          math::ExpOp, math::Exp2Op, math::ExpM1Op, math::FmaOp, math::SinhOp,
          math::TanhOp>(user);
  return isContinuous ? Tolerance::Rewrites : Tolerance::None;
}

Tolerances attn::getTolerances(Operation *root) {
  Tolerances tolerances;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    Tolerance least = Tolerance::Rewrites;
    for (OpOperand &use : op->getUses())
      least = std::min(
          {least, getAllowedTolerance(use), tolerances.lookup(use.getOwner())});
    tolerances[op] = least;
  });
  return tolerances;
}

bool attn::isTranscendental(Operation *op) {
  return isa_and_present<math::MathDialect>(op->getDialect()) &&
         isa<FloatType>(op->getResult(0).getType()) &&
         !isa<math::AbsFOp, math::CeilOp, math::ClampFOp, math::CopySignOp,
              math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RoundOp,
              math::RsqrtOp, math::SqrtOp, math::TruncOp>(op);
}

void attn::roundFunctionsCorrectly(Operation *root) {
  Tolerances tolerances = getTolerances(root);
  root->walk([&](Operation *op) {
    if (!isTranscendental(op) || tolerances.at(op) != Tolerance::None)
      return;
    LDBG() << "in f64, to round correctly: " << *op;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Type f64 = b.getF64Type();
    Value result = op->getResult(0);
    Type written = result.getType();
    assert(written != f64 && "a kernel has no type to round to f64 from");
    for (OpOperand &operand : op->getOpOperands())
      if (operand.get().getType() == written)
        operand.set(arith::ExtFOp::create(b, f64, operand.get()));
    result.setType(f64);
    b.setInsertionPointAfter(op);
    auto rounded = arith::TruncFOp::create(b, written, result);
    result.replaceAllUsesExcept(rounded, rounded);
  });
}
