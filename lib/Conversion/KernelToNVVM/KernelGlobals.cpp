//===- KernelGlobals.cpp --------------------------------------------------===//
//
// Each global is a repeated byte. It is created beside the kernel on first use,
// and the kernels of one module share it.
//
//===----------------------------------------------------------------------===//

#include "KernelGlobals.h"

#include "fa3/Conversion/TileToThreads/ToThreads.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fa3;
using NVVM::NVVMMemorySpace;

/// Returns the global `name`, and creates it as `bytes` copies of `byte` if the
/// module does not have it yet.
static LLVM::GlobalOp getFilled(KernelOp kernel, StringRef name, int64_t bytes,
                                char byte) {
  IndexBuilder b(kernel);
  if (auto known = SymbolTable::lookupNearestSymbolFrom<LLVM::GlobalOp>(
          kernel->getParentOp(), b.getStringAttr(name)))
    return known;
  return LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(b.getI8Type(), bytes), /*isConstant=*/true,
      LLVM::Linkage::Internal, name, b.getStringAttr(std::string(bytes, byte)),
      /*alignment=*/16, static_cast<unsigned>(NVVMMemorySpace::Global));
}

LLVM::GlobalOp fa3::getZero(KernelOp kernel) {
  return getFilled(kernel, "fa3_zero", sizeof(int64_t), 0);
}

/// A value with all bits set is a NaN in every float type, and no swizzle
/// changes it.
LLVM::GlobalOp fa3::getNans(KernelOp kernel) {
  static_assert(hopper::kMaxCopiedLineBytes >= hopper::kPanelAlignment,
                "a copy_nan reads up to eight lines of a panel");
  return getFilled(kernel, "fa3_nan", hopper::kMaxCopiedLineBytes, '\xFF');
}

void fa3::lowerNanCopies(KernelOp kernel) {
  kernel.walk([&](async::CopyNanOp copy) {
    LLVM::GlobalOp nans = getNans(kernel);
    IndexBuilder b(copy);
    auto toPointer = [&](Value address, NVVMMemorySpace space) -> Value {
      return LLVM::IntToPtrOp::create(
          b, b.getType<LLVM::LLVMPointerType>(static_cast<unsigned>(space)),
          address);
    };
    Value offset =
        b.add(getSharedAddress(b, copy.getMemory()), copy.getOffset());
    Value dest = toPointer(b.i32(offset), NVVMMemorySpace::SharedCluster);
    Value barrier =
        toPointer(nvgpu::MBarrierGetOp::create(
                      b, b.getI32Type(), copy.getBarriers(), copy.getMbarId()),
                  NVVMMemorySpace::Shared);
    Value bytes = b.i32(b.mul(copy.getLines(), hopper::kPanelRowBytes));
    NVVM::CpAsyncBulkGlobalToSharedClusterOp::create(
        b, dest, LLVM::AddressOfOp::create(b, nans), barrier, bytes,
        /*multicastMask=*/Value(), /*l2CacheHint=*/Value());
    copy.erase();
  });
}
