//===- RuntimeCalls.h -------------------------------------------*- C++ -*-===//
//
// Builds calls of the runtime in the LLVM dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LAUNCHTORUNTIME_RUNTIMECALLS_H
#define FA3_LIB_CONVERSION_LAUNCHTORUNTIME_RUNTIMECALLS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::fa3 {

/// Adds to a module the declarations and the data that its calls need.
class RuntimeCalls {
public:
  RuntimeCalls(ModuleOp module, ImplicitLocOpBuilder &b);

  Value getInteger(int64_t value, unsigned bits = 64);

  /// Stores `values` on the stack, each index as an i64.
  Value storeArray(ValueRange values);

  /// Builds an `Fa3Argument`.
  Value describeTensor(Value data, Type element, ValueRange sizes,
                       ValueRange strides);
  Value describeScalar(Value scalar);

  /// Calls a function that returns a status, or else `result`. Gives null if a
  /// symbol of that name is something else, which is reported.
  Value call(StringRef name, ValueRange arguments, Type result = nullptr);

  /// Launches with the `Fa3Argument` values in `arguments`. Gives the status,
  /// or null after an error. The runtime prints why a launch fails.
  Value launch(LaunchOp op, ValueRange arguments, Value stream, bool waits);

private:
  Type getArgumentType() const;
  LLVM::GlobalOp getBytes(StringRef bytes);
  LLVM::GlobalOp addGlobal(StringRef name, Type type, Attribute value);

  ImplicitLocOpBuilder &b;
  SymbolTable symbols;
  Type pointer;
  DenseMap<Attribute, LLVM::GlobalOp> constants;
  DenseMap<Operation *, LLVM::GlobalOp> cacheOfPackage;
};

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_LAUNCHTORUNTIME_RUNTIMECALLS_H
