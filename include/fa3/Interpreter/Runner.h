//===- Runner.h -------------------------------------------------*- C++ -*-===//
//
// Runs a function: its upstream ops through upstream's JIT, and fa3's on the
// interpreter or the GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_INTERPRETER_RUNNER_H
#define FA3_INTERPRETER_RUNNER_H

#include "fa3/Interpreter/Interpreter.h"
#include "fa3/Target/Program/Translation.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fa3 {

class HostProgram;

/// Runs one of fa3's ops on values for `getInputs(op)`.
using Executor = std::function<FailureOr<SmallVector<Array>>(
    Operation *op, ArrayRef<Array> inputs)>;

Executor getCpuExecutor(const InterpreterOptions &options);

/// Runs a translated call as the runtime would, on tensors in the host's memory
/// and with its kernels on the interpreter. A fault is reported as an error at
/// `loc`, or where it happens.
LogicalResult interpretCall(Location loc, const Translation &call,
                            ArrayRef<Fa3Argument> arguments,
                            const InterpreterOptions &options);

/// Launches compiled kernels on the first GPU, with copies there and back.
Executor getGpuExecutor(StampReceiver receiveStamps = nullptr);

class Runner {
public:
  Runner();
  ~Runner();

  /// The context must have what `registerRunnerDialects` adds. The host's code
  /// is compiled again only if it differs from the last run's.
  FailureOr<SmallVector<Array>> run(func::FuncOp function,
                                    ArrayRef<Array> arguments,
                                    const Executor &execute);

private:
  std::string hostText;
  std::unique_ptr<HostProgram> host;
};

/// Adds what it takes to parse, lower and compile a host's code.
void registerRunnerDialects(DialectRegistry &registry);

/// Returns the function called `name` or, if that is empty, the only public
/// one.
FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name);

/// Leaves in `module` the entries, which may be in a nested one, and only the
/// functions that they reach.
LogicalResult keepOnly(ModuleOp module, ArrayRef<func::FuncOp> entries);

/// Checks that the function takes and returns only what an `Array` can hold.
LogicalResult verifyRunnable(func::FuncOp function);

} // namespace mlir::fa3

#endif // FA3_INTERPRETER_RUNNER_H
