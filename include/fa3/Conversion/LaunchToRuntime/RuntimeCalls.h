//===- RuntimeCalls.h -------------------------------------------*- C++ -*-===//
//
// Builds calls of the runtime in the LLVM dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_LAUNCHTORUNTIME_RUNTIMECALLS_H
#define FA3_CONVERSION_LAUNCHTORUNTIME_RUNTIMECALLS_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::fa3 {

/// Adds to a module the declarations and the data that its calls need.
class RuntimeCalls {
public:
  RuntimeCalls(ModuleOp module, ImplicitLocOpBuilder &b);

  Value getInteger(int64_t value, unsigned bits = 64);
  Value getString(StringRef text);

  /// Stores `values` on the stack, each index as an i64.
  Value storeArray(ValueRange values);

  /// The type of an `Fa3Argument`, and the numbers of its members.
  Type getArgumentType() const;
  enum Member { Data, ElementType, Rank, Sizes, Strides };

  /// Builds an `Fa3Argument`.
  Value describeTensor(Value data, Type element, ValueRange sizes,
                       ValueRange strides);
  Value describeScalar(Value scalar);

  /// Calls a function that returns a status, or else `result`. Gives null if a
  /// symbol of that name is something else, which is reported.
  Value call(StringRef name, ValueRange arguments, Type result = nullptr);

  /// Launches with the `Fa3Argument` values in `arguments`. Gives the status,
  /// or null after an error.
  Value launch(LaunchOp op, ValueRange arguments, Value stream, bool waits);

  /// The globals that hold an `Fa3Kernel *` once they have been launched.
  SmallVector<LLVM::GlobalOp> caches;

private:
  LLVM::GlobalOp getBytes(StringRef bytes);
  LLVM::GlobalOp addGlobal(StringRef name, Type type, Attribute value);

  ImplicitLocOpBuilder &b;
  SymbolTable symbols;
  Type pointer;
  DenseMap<Attribute, LLVM::GlobalOp> constants;
  DenseMap<Operation *, LLVM::GlobalOp> cacheOfPackage;
};

} // namespace mlir::fa3

#endif // FA3_CONVERSION_LAUNCHTORUNTIME_RUNTIMECALLS_H
