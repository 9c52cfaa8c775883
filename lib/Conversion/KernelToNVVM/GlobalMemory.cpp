//===- GlobalMemory.cpp ---------------------------------------------------===//
//
// Builds the loads, stores and atomics through which threads reach a memref
// argument.
//
//===----------------------------------------------------------------------===//

#include "GlobalMemory.h"

using namespace mlir;
using namespace mlir::fa3;

static constexpr StringLiteral kDeviceScope = "device";

Value GlobalMemory::getAddress(IndexBuilder &b, ValueRange indices) const {
  Value address = base;
  for (auto [index, stride] : llvm::zip(indices, strides)) {
    // Tensors outgrow the 32 bits of an index.
    Value wide = arith::IndexCastUIOp::create(b, b.getI64Type(), index);
    address = LLVM::GEPOp::create(b, base.getType(), stored, address,
                                  ValueRange{b.mul(wide, stride)});
  }
  return address;
}

/// Reading `zero` in place of what is outside takes no branch, and keeps no
/// flag alive during the load.
Value GlobalMemory::read(tile::GatherOp gather, LLVM::GlobalOp zero) const {
  IndexBuilder b(gather);
  Value isInside = b.boolean(true);
  for (auto [index, size] : llvm::zip(gather.getIndices(), sizes))
    isInside =
        b.both(b.compare(arith::CmpIPredicate::ult, index, size), isInside);
  Value address = getAddress(b, gather.getIndices());
  address = LLVM::SelectOp::create(b, isInside, address,
                                   LLVM::AddressOfOp::create(b, zero));
  // The load is not invariant, and so no `ld.global.nc`: the kernel before
  // this one may still write the memory after this one has started.
  auto element = LLVM::LoadOp::create(b, stored, address);
  if (gather.getType() == stored)
    return element;
  if (gather.getType().isFloat(8))
    return arith::BitcastOp::create(b, gather.getType(), element);
  Value clear = arith::ConstantIntOp::create(b, stored, 0);
  return b.compare(arith::CmpIPredicate::ne, element.getResult(), clear);
}

/// One store does for a vector that is contiguous, aligned and inside its row.
void GlobalMemory::write(vector::TransferWriteOp op) const {
  assert(op.getPermutationMap().isMinorIdentity() && !op.getMask() &&
         op.getVectorType().getRank() == 1 && "a `store` has become this op");
  IndexBuilder b(op);
  int64_t count = op.getVectorType().getNumElements();
  int64_t bytes = count * stored.getIntOrFloatBitWidth() / 8;
  Value first = op.getIndices().back(), values = op.getVector();
  Value address = getAddress(b, op.getIndices());
  auto isInside = [&](int64_t i) {
    return b.compare(arith::CmpIPredicate::ult, b.add(first, i), sizes.back());
  };
  Value number = LLVM::PtrToIntOp::create(b, b.getI32Type(), address);
  Value isAligned = b.equal(b.rem(number, b.i32(bytes)), b.i32(0));
  Value isWhole = b.both(b.both(isInside(0), isInside(count - 1)),
                         b.equal(strides.back(), b.i64(1)));
  // The hint moves the long second branch out of the way of the first.
  Value isOneStore = b.both(isWhole, isAligned);
  b.when(
      LLVM::ExpectOp::create(b, isOneStore, b.boolean(true)),
      [&] { LLVM::StoreOp::create(b, values, address, bytes); },
      [&] {
        for (int64_t i : llvm::seq(count))
          b.when(isInside(i), [&] {
            SmallVector<Value> indices = op.getIndices();
            indices.back() = b.add(first, i);
            LLVM::StoreOp::create(
                b, LLVM::ExtractElementOp::create(b, values, b.i32(i)),
                getAddress(b, indices));
          });
      });
}

/// Polls the count. The scope is the device, so the load passes by L1.
void GlobalMemory::await(async::AwaitCountOp op) const {
  IndexBuilder b(op);
  Value address = getAddress(b, op.getPlace()), wanted = b.i32(op.getValue());
  auto loop = scf::WhileOp::create(b, TypeRange(), ValueRange());
  b.createBlock(&loop.getBefore());
  auto count = LLVM::LoadOp::create(b, stored, address, sizeof(int32_t));
  count.setOrdering(LLVM::AtomicOrdering::acquire);
  count.setSyncscope(kDeviceScope);
  scf::ConditionOp::create(b, b.less(count.getResult(), wanted), ValueRange());
  b.createBlock(&loop.getAfter());
  scf::YieldOp::create(b);
}

/// NVPTX drops the ordering of an `atomicrmw`, so a fence does the release.
void GlobalMemory::raise(async::RaiseCountOp op) const {
  IndexBuilder b(op);
  Value address = getAddress(b, op.getPlace());
  LLVM::FenceOp::create(b, LLVM::AtomicOrdering::release, kDeviceScope);
  LLVM::AtomicRMWOp::create(b, LLVM::AtomicBinOp::add, address,
                            b.i32(op.getValue()),
                            LLVM::AtomicOrdering::monotonic, kDeviceScope);
}

/// Takes an op that a `fa3_tile.scatter` has become.
Value GlobalMemory::combine(memref::AtomicRMWOp op) const {
  IndexBuilder b(op);
  bool adds = op.getKind() == arith::AtomicRMWKind::addi;
  assert((adds || op.getKind() == arith::AtomicRMWKind::maxs) &&
         "a scatter has no other");
  return LLVM::AtomicRMWOp::create(
      b, adds ? LLVM::AtomicBinOp::add : LLVM::AtomicBinOp::max,
      getAddress(b, op.getIndices()), op.getValue(),
      LLVM::AtomicOrdering::monotonic, kDeviceScope);
}
