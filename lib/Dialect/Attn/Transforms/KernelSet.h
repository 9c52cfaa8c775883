//===- KernelSet.h ----------------------------------------------*- C++ -*-===//
//
// Builds kernels around single ops, and keeps each in a `gpu.module` of its
// own.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_KERNELSET_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_KERNELSET_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3::attn {

/// Builds a kernel, or a program, that takes `operands`: the op's inputs, the
/// values that it captures and is `passed`, and its outputs. It first clones
/// the `recomputed` ops.
template <typename OpT = KernelOp>
OpT buildKernel(DestinationStyleOpInterface op, ValueRange operands,
                ArrayRef<Value> passed = {},
                ArrayRef<Operation *> recomputed = {});

/// The kernels that one pass has made, of which no two are the same.
class KernelSet {
public:
  explicit KernelSet(ModuleOp module) : symbols(module) {}

  /// Keeps `kernel`, unless it has an equal.
  SymbolRefAttr insert(OwningOpRef<KernelOp> kernel,
                       bool isAlternative = false);

  /// Replaces `op`, which captures nothing, with a launch of a kernel of its
  /// own.
  LaunchOp outline(DestinationStyleOpInterface op, bool isAlternative = false);

  SymbolTable symbols;

private:
  DenseMap<llvm::hash_code, SmallVector<KernelOp, 1>> kernels;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_KERNELSET_H
