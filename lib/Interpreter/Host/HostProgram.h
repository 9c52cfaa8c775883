//===- HostProgram.h --------------------------------------------*- C++ -*-===//
//
// A host's code, compiled by upstream's JIT.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_HOST_HOSTPROGRAM_H
#define FA3_LIB_INTERPRETER_HOST_HOSTPROGRAM_H

#include "HostLowering.h"
#include "fa3/Interpreter/Array.h"

namespace mlir {
class ExecutionEngine;
} // namespace mlir

namespace mlir::fa3 {

/// A buffer that compiled code has passed to the runner.
struct HostBuffer {
  SmallVector<int64_t> shape;
  char *data = nullptr;
};

class HostProgram {
public:
  /// Lowers and compiles what `host::isolate` has made.
  static std::unique_ptr<HostProgram> compile(ModuleOp module);
  ~HostProgram();

  using Callee =
      function_ref<LogicalResult(int64_t callee, ArrayRef<HostBuffer>)>;

  /// Runs the code to its end, or until `callee` or one of its checks fails.
  LogicalResult run(ArrayRef<Array> arguments, Callee callee) const;

private:
  explicit HostProgram(Location loc);

  Location loc;
  SmallVector<host::Check> checks;
  std::unique_ptr<ExecutionEngine> engine;
  void (*main)() = nullptr;
};

} // namespace mlir::fa3

#endif // FA3_LIB_INTERPRETER_HOST_HOSTPROGRAM_H
