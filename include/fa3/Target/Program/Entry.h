//===- Entry.h --------------------------------------------------*- C++ -*-===//
//
// Lowers a compiled function to host code that needs only the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TARGET_PROGRAM_ENTRY_H
#define FA3_TARGET_PROGRAM_ENTRY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fa3 {

/// A module in the LLVM dialect, with one function:
///
///     Fa3Status name(const Fa3Argument *arguments, void *stream);
///
/// It takes the arguments and then the results, and allocates no tensor.
struct Entry {
  /// Beside its launches, `function` may only make views and compute scalars.
  static FailureOr<Entry> lower(func::FuncOp function, StringRef name);

  OwningOpRef<ModuleOp> module;
  /// The internal globals in which launches leave an `Fa3Kernel *`.
  SmallVector<std::string> caches;
};

} // namespace mlir::fa3

#endif // FA3_TARGET_PROGRAM_ENTRY_H
