//===- Object.h -------------------------------------------------*- C++ -*-===//
//
// Writes an object file and its C header.
//
// The object holds only data: for each entry its package, and a variable for
// the kernel that the first call creates from it. The header's inline functions
// do the rest.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_FA3_COMPILE_OBJECT_H
#define FA3_TOOLS_FA3_COMPILE_OBJECT_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace mlir::fa3 {

struct ObjectEntry {
  /// Of the C function.
  std::string name;
  FunctionType type;
  std::string package;
};

/// For any processor of this machine's architecture.
llvm::Expected<std::string> writeObject(ArrayRef<ObjectEntry> entries);

/// Gives each entry a function with a parameter for each argument and result.
std::string writeHeader(ArrayRef<ObjectEntry> entries);

} // namespace mlir::fa3

#endif // FA3_TOOLS_FA3_COMPILE_OBJECT_H
