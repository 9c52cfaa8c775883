//===- ByteFloats.cpp -----------------------------------------------------===//
//
// The instructions convert pairs, of which a scalar takes the first half.
//
//===----------------------------------------------------------------------===//

#include "ByteFloats.h"

#include "fa3/Conversion/TileToThreads/ToThreads.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;

static Value convert(IndexBuilder &b, Value x, Type type) {
  return convertScalarToDtype(b, b.getLoc(), x, type, /*isUnsignedCast=*/false);
}

static Value extend(IndexBuilder &b, Value x, Type type) {
  Value bits = arith::ExtUIOp::create(
      b, b.getI16Type(), arith::BitcastOp::create(b, b.getI8Type(), x));
  Value pair = extendPair(
      b, LLVM::BitcastOp::create(b, VectorType::get(2, b.getI8Type()), bits),
      x.getType());
  Value half = LLVM::ExtractElementOp::create(b, pair, b.i32(0));
  return convert(b, convert(b, half, b.getF32Type()), type);
}

/// The instruction saturates, where `truncf` gives infinity or, in e4m3, NaN.
static Value truncate(IndexBuilder &b, Value x, Type type) {
  x = convert(b, x, b.getF32Type());
  Value pair = NVVM::ConvertF32x2ToF8x2Op::create(
      b, b.getI16Type(), x, x, NVVM::FPRoundingMode::RN,
      NVVM::SaturationMode::SATFINITE, /*relu=*/false, type);
  Value bits = arith::TruncIOp::create(b, b.getI8Type(), pair);
  // Halfway past the largest number, a tie goes to the even code.
  bool isE4M3 = isa<Float8E4M3FNType>(type);
  Value size = math::AbsFOp::create(b, x);
  Value overflows = arith::CmpFOp::create(
      b, isE4M3 ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OGE, size,
      tile::createFloatConstant(b, b.getF32Type(), isE4M3 ? 464 : 61440));
  // In both types, that value has the next code.
  bits = b.add(bits, arith::ExtUIOp::create(b, b.getI8Type(), overflows));
  return arith::BitcastOp::create(b, type, bits);
}

LogicalResult fa3::expandByteFloats(Operation *root) {
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
      return WalkResult::advance();
    Value x = op->getOperand(0);
    Type type = op->getResult(0).getType();
    auto rounding = dyn_cast<arith::TruncFOp>(op);
    if (!(rounding ? type : x.getType()).isFloat(8))
      return WalkResult::advance();
    if (rounding && (x.getType().isF64() || rounding.getRoundingmode()))
      return op->emitOpError("can give an 8-bit float only from 16 or 32 bits, "
                             "with no rounding mode");
    IndexBuilder b(op);
    op->getResult(0).replaceAllUsesWith(rounding ? truncate(b, x, type)
                                                 : extend(b, x, type));
    op->erase();
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
