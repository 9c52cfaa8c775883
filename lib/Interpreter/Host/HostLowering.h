//===- HostLowering.h -------------------------------------------*- C++ -*-===//
//
// Lowers a host's tensor code to the LLVM dialect, with upstream's passes.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_HOST_HOSTLOWERING_H
#define FA3_LIB_INTERPRETER_HOST_HOSTLOWERING_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::fa3::host {

/// Something that the lowered code tests as it runs, where it would otherwise
/// crash or read astray.
struct Check {
  Location loc;
  std::string message;
};

/// Returns the checks, by the numbers that the code passes to `kCheck`.
FailureOr<SmallVector<Check>> lowerToLLVM(ModuleOp module);

} // namespace mlir::fa3::host

#endif // FA3_LIB_INTERPRETER_HOST_HOSTLOWERING_H
