//===- GlobalMemory.h -------------------------------------------*- C++ -*-===//
//
// A memref argument of a kernel, as its parameters give it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_GLOBALMEMORY_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_GLOBALMEMORY_H

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::fa3 {

struct GlobalMemory {
  Value getAddress(IndexBuilder &b, ValueRange indices) const;

  /// Each of these builds, before an op, what replaces it.
  Value read(tile::GatherOp gather, LLVM::GlobalOp zero) const;
  void write(vector::TransferWriteOp op) const;
  void await(async::AwaitCountOp op) const;
  void raise(async::RaiseCountOp op) const;
  Value combine(memref::AtomicRMWOp op) const;

  Type stored;
  Value base;
  SmallVector<Value> sizes{}, strides{};
};

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_GLOBALMEMORY_H
