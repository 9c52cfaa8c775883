//===- Kernel.h -------------------------------------------------*- C++ -*-===//
//
// Declares the `fa3` dialect of kernels and launches.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_KERNEL_IR_KERNEL_H
#define FA3_DIALECT_KERNEL_IR_KERNEL_H

#include "fa3/Runtime/Package.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

namespace mlir::fa3 {

/// A reading of the clock, as a traced kernel stores it.
struct Stamp {
  uint32_t clock, site;
  /// Counts a role's stamps from 1, so it is 0 where none was stored.
  uint32_t number;
  uint32_t padding;
};

} // namespace mlir::fa3

#include "fa3/Dialect/Kernel/IR/KernelDialect.h.inc"
#include "fa3/Dialect/Kernel/IR/KernelEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "fa3/Dialect/Kernel/IR/KernelAttrs.h.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Kernel/IR/KernelOps.h.inc"

namespace mlir::fa3 {

/// Reads the bytes of a traced kernel's workspace.
std::vector<Stamp> readStamps(StringRef bytes);

/// Is given the name of a traced kernel, and the workspace that a launch left.
using StampReceiver =
    std::function<void(StringRef, TraceAttr, ArrayRef<Stamp>)>;

/// Calls `transform` on each kernel at or under `root`, and fails if any call
/// does. This lets a pass run on one kernel or on a whole module.
LogicalResult forEachKernel(Operation *root,
                            function_ref<LogicalResult(KernelOp)> transform);

/// Whether `module` holds an fa3 kernel that has become an LLVM function.
bool hasLoweredKernel(gpu::GPUModuleOp module);

/// Whether `op` is, or is in, a module or a binary that is marked as an
/// alternative.
bool isAlternative(Operation *op);

/// Starts a remark on an op in a kernel. In an alternative it is dropped, since
/// the kernel that serves all sizes reports on the same source.
InFlightDiagnostic emitKernelRemark(Operation *op);

/// Returns the runtime's name for an element type, if it has one.
std::optional<Fa3Type> getRuntimeType(Type type);

/// Reads a result of a launch's `extents`, if it has one of the known forms.
std::optional<runtime::Dimension> describeExtent(AffineExpr size);

/// Describes a scalar, a tensor or a memref whose elements have a runtime type.
runtime::Operand describeOperand(Type type, std::string name);
std::vector<runtime::Operand> describeOperands(LaunchOp launch);

/// Takes a float or an integer attribute whose type the runtime has.
runtime::Scalar toScalar(Attribute number);

/// Returns the step, without its registers, that computes one element of an
/// `arith` or `math` op, if the runtime has that function.
std::optional<runtime::Step> describeScalarOp(Operation *op);

/// Lets One-Shot Bufferize handle `fa3.launch`.
void registerLaunchBufferization(DialectRegistry &registry);

} // namespace mlir::fa3

#endif // FA3_DIALECT_KERNEL_IR_KERNEL_H
