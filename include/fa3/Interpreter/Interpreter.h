//===- Interpreter.h --------------------------------------------*- C++ -*-===//
//
// Executes fa3's IR on the CPU, from `attn` down to mbarriers and TMA copies,
// and reports what would be a hang or a race on the GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_INTERPRETER_INTERPRETER_H
#define FA3_INTERPRETER_INTERPRETER_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Interpreter/Array.h"
#include "mlir/IR/Operation.h"

namespace mlir::fa3 {

struct InterpreterOptions {
  /// Decides in which order roles advance and copies complete.
  uint64_t seed = 0;
  /// The modelled multiprocessors. Few, so that a persistent block gets several
  /// work items.
  int64_t residentBlocks = 3;
  StampReceiver receiveStamps = nullptr;
  /// Is called before each launch of a kernel, and may lower that on demand.
  std::function<LogicalResult(LaunchOp)> prepare = nullptr;
};

/// Returns the values that `op` needs: its operands, then those that its
/// regions use from outside.
SmallVector<Value> getInputs(Operation *op);

/// Runs the launch of a kernel, or an `attn` op on values for `getInputs(op)`,
/// and returns its results. A fault is reported as an error where it happens.
FailureOr<SmallVector<Array>> interpret(Operation *op, ArrayRef<Array> inputs,
                                        const InterpreterOptions &options);

} // namespace mlir::fa3

#endif // FA3_INTERPRETER_INTERPRETER_H
