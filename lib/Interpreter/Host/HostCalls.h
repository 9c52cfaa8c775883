//===- HostCalls.h ----------------------------------------------*- C++ -*-===//
//
// Rewrites a function so that compiled code hands its arguments, its results
// and fa3's ops to the runner.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_HOST_HOSTCALLS_H
#define FA3_LIB_INTERPRETER_HOST_HOSTCALLS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fa3::host {

/// The function that the rewritten module starts with. It takes nothing.
constexpr StringLiteral kMain = "fa3_host_main";

// The runner's functions, whose arguments and results are all i64. A call
// passes buffers, each as its sizes and then its address: first those that the
// runner reads, then those that it fills.
constexpr StringLiteral kPassSize = "fa3_host_pass_size";
constexpr StringLiteral kPassAddress = "fa3_host_pass_address";
/// (callee)
constexpr StringLiteral kCall = "fa3_host_call";
/// (argument, dimension) -> size
constexpr StringLiteral kGetSize = "fa3_host_get_size";
/// (condition, number of the check)
constexpr StringLiteral kCheck = "fa3_host_check";
/// (`Fa3Type`, its bits) -> the bits of an f64, and the reverse
constexpr StringLiteral kDecode = "fa3_host_decode";
constexpr StringLiteral kEncode = "fa3_host_encode";

/// Callees. Others are positions in `getCalledOps`.
constexpr int64_t kFetchArguments = -1, kDeliverResults = -2;

/// Returns fa3's ops in the functions of `module`.
SmallVector<Operation *> getCalledOps(ModuleOp module);

/// Returns a copy of the function's module in which `kMain` does the function's
/// work, and nothing is left of fa3's.
OwningOpRef<ModuleOp> isolate(func::FuncOp function);

/// Builds a call of one of the runner's functions.
Value callRunner(ImplicitLocOpBuilder &b, StringRef name, ValueRange arguments);

} // namespace mlir::fa3::host

#endif // FA3_LIB_INTERPRETER_HOST_HOSTCALLS_H
