//===- DeviceRegions.cpp --------------------------------------------------===//
//
// Implements the preparation of regions for the GPU.
//
//===----------------------------------------------------------------------===//

#include "DeviceRegions.h"

#include "fa3/Runtime/Recipe.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

bool attn::isScalarArithmetic(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar);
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
    if (!type.isSignlessIntOrFloat() || type.getIntOrFloatBitWidth() >= 32 ||
        matchPattern(value, m_Constant()))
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

/// A launch checks that sizes and index arguments are small, but not what is
/// cast from an integer. This computes such an index, and all that is made of
/// it, in i64.
static void widenUncheckedIndices(Block &body) {
  // Uses, since an i64 may also have some to which it is no index.
  DenseSet<OpOperand *> widened;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    IndexBuilder b(&op);
    Type i64 = b.getI64Type();
    auto isWidened = [&](OpOperand &use) { return widened.contains(&use); };
    if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
      Value source = op.getOperand(0), result = op.getResult(0);
      bool makesIndex = result.getType().isIndex();
      if (makesIndex ? source.getType().getIntOrFloatBitWidth() < 32
                     : !isWidened(op.getOpOperand(0)))
        continue;
      Value same = convertScalarToDtype(b, op.getLoc(), source,
                                        makesIndex ? i64 : result.getType(),
                                        isa<arith::IndexCastUIOp>(op));
      for (OpOperand &use : result.getUses())
        if (makesIndex)
          widened.insert(&use);
      result.replaceAllUsesWith(same);
      widened.erase(&op.getOpOperand(0));
      op.erase();
    } else if (llvm::none_of(op.getOpOperands(), isWidened)) {
      continue;
    } else if (auto read = dyn_cast<tensor::ExtractOp>(op)) {
      // Any position outside of the tensor serves as well as another.
      Value before = arith::ConstantIntOp::create(b, -1, 64);
      Value past = arith::ConstantIntOp::create(b, runtime::kMaxIndex, 64);
      for (OpOperand &index : read.getIndicesMutable())
        if (isWidened(index))
          index.set(arith::IndexCastOp::create(
              b, b.getIndexType(), b.clamp(index.get(), before, past)));
    } else {
      for (OpOperand &operand : op.getOpOperands())
        if (operand.get().getType().isIndex())
          operand.set(b.createOrFold<arith::IndexCastOp>(i64, operand.get()));
      for (Value result : op.getResults()) {
        if (result.getType().isIndex()) {
          result.setType(i64);
          widened.insert_range(llvm::make_pointer_range(result.getUses()));
        }
      }
    }
  }
}

LogicalResult attn::prepareRegions(AttentionOp attention) {
  attention->walk([](affine::AffineApplyOp apply) {
    OpBuilder b(apply);
    if (auto values = affine::expandAffineMap(b, apply.getLoc(), apply.getMap(),
                                              apply.getOperands())) {
      apply.replaceAllUsesWith(values->front());
      apply.erase();
    }
  });
  for (Region &region : attention->getRegions()) {
    if (region.empty())
      continue;
    for (Operation &op : llvm::make_early_inc_range(region.front()))
      if (!isa<IndexOp, LengthOp, YieldOp, tensor::ExtractOp>(op) &&
          !isScalarArithmetic(&op) && !moveToHost(&op))
        return op.emitOpError(
            "cannot run in an attention's region on the GPU; use scalar "
            "arith and math ops and tensor.extract there");
    widenCaptures(region);
    widenUncheckedIndices(region.front());
  }
  return success();
}
