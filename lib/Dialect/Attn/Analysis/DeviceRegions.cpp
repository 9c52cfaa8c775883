//===- DeviceRegions.cpp --------------------------------------------------===//
//
// Implements the preparation of regions for the GPU.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"

#include "fa3/Dialect/Attn/Analysis/Dropout.h"
#include "fa3/Dialect/Attn/Analysis/FloatTolerance.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

bool attn::isCostlyFunction(Operation *op) {
  return isTranscendental(op) || isa<arith::RemFOp>(op);
}

bool attn::isScalarArithmetic(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar);
}

bool attn::isNarrowFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 16;
}

StringRef attn::explainUnsupported(Operation *op) {
  if (!isScalarArithmetic(op) || op->getNumResults() != 1)
    return "use scalar arith and math ops and tensor.extract there";
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (isa<FloatType>(type)
            ? !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type)
            : !type.isIndex() && type.getIntOrFloatBitWidth() > 64)
      return "it has only f16, bf16, f32, f64 and integers of up to 64 bits";
  if (auto narrow = dyn_cast<arith::TruncFOp>(op);
      narrow && narrow.getRoundingmode())
    return "it rounds only to nearest; leave out the rounding mode";
  if (isa<math::IPowIOp>(op))
    return "it has no powers of integers; multiply, or convert to f32";
  if (op->getResult(0).getType().isF64() && isCostlyFunction(op))
    return "it has no such function in f64; convert the operands to f32";
  return {};
}

/// Moves `op`, with all of its region that it needs, before the attention, if
/// none of that varies by element.
static bool moveToHost(Operation *op) {
  Region *region = op->getParentRegion();
  if (isa<IndexOp, LengthOp>(op) || !isMemoryEffectFree(op))
    return false;
  SetVector<Value> needed(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), needed);
  for (Value value : needed)
    if (value.getParentRegion() == region &&
        (!value.getDefiningOp() || !moveToHost(value.getDefiningOp())))
      return false;
  op->moveBefore(region->getParentOp());
  return true;
}

/// Gives what `region` takes from outside a type that a launch can pass: 32
/// bits for a flag or another narrow scalar, and a rank for a tensor.
static void widenCaptures(Region &region) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(region, region, captured);
  for (Value value : captured) {
    Type type = value.getType();
    IndexBuilder outside(value.getLoc(), region.getParentOp());
    IndexBuilder inside(value.getLoc(), &region.front(),
                        region.front().begin());
    Value same;
    if (auto tensor = dyn_cast<RankedTensorType>(type);
        tensor && tensor.getRank() == 0) {
      Value vector = tensor::ExpandShapeOp::create(
          outside, tensor.clone(1), value, ArrayRef<ReassociationIndices>());
      same = tensor::ExtractOp::create(inside, vector, inside.index(0));
      for (Operation *read : llvm::to_vector(value.getUsers())) {
        if (read->getParentRegion() == &region) {
          read->getResult(0).replaceAllUsesWith(same);
          read->erase();
        }
      }
    }
    if (!type.isSignlessIntOrFloat() || isNarrowFloat(type) ||
        type.getIntOrFloatBitWidth() >= 32 || matchPattern(value, m_Constant()))
      continue;
    if (isa<FloatType>(type))
      same = arith::TruncFOp::create(
          inside, type,
          arith::ExtFOp::create(outside, outside.getF32Type(), value));
    else
      same = arith::TruncIOp::create(
          inside, type,
          arith::ExtUIOp::create(outside, outside.getI32Type(), value));
    replaceAllUsesInRegionWith(value, same, region);
  }
}

static LogicalResult verifySize(ScoredOp attention) {
  int64_t ops = 0, functions = 0;
  for (Region &region : attention->getRegions()) {
    region.walk([&](Operation *op) {
      ++ops;
      functions += isCostlyFunction(op);
    });
  }
  auto refuse = [&](int64_t count, StringRef what, int64_t limit) {
    return emitError(attention.getLoc(), "this attention's regions have ")
           << count << what << ", but the limit is " << limit
           << "; compute a part beforehand, and read it from a tensor";
  };
  if (ops > kMaxOps)
    return refuse(ops, " ops", kMaxOps);
  if (functions > kMaxFunctions)
    return refuse(functions, " functions such as exp", kMaxFunctions);
  return success();
}

LogicalResult attn::prepareRegions(ScoredOp attention) {
  attention->walk([](affine::AffineApplyOp apply) {
    OpBuilder b(apply);
    if (auto values = affine::expandAffineMap(b, apply.getLoc(), apply.getMap(),
                                              apply.getOperands())) {
      apply.replaceAllUsesWith(values->front());
      apply.erase();
    }
  });
  attention->walk(expandDropout);
  if (!isa<BackwardOp>(*attention))
    attention->walk([](DetachOp detach) {
      detach.replaceAllUsesWith(detach.getValue());
      detach.erase();
    });
  if (failed(verifySize(attention)))
    return failure();
  for (Region &region : attention->getRegions()) {
    if (region.empty())
      continue;
    for (Operation &op : llvm::make_early_inc_range(region.front())) {
      if (isa<IndexOp, LengthOp, DetachOp, YieldOp, tensor::ExtractOp>(op))
        continue;
      if (StringRef reason = explainUnsupported(&op);
          !reason.empty() && !moveToHost(&op))
        return op.emitOpError(
                   "cannot run in an attention's region on the GPU; ")
               << reason;
    }
    widenCaptures(region);
  }
  return success();
}
