//===- Header.h -------------------------------------------------*- C++ -*-===//
//
// Writes the C header that goes with an object file.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_FA3_COMPILE_HEADER_H
#define FA3_TOOLS_FA3_COMPILE_HEADER_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::fa3 {

/// Returns the symbol that an object file defines for the C function `name`.
std::string getEntrySymbol(StringRef name);

/// Declares that symbol, and defines `name` to call it with a parameter for
/// each argument and result of `type`.
std::string writeHeader(StringRef name, FunctionType type);

} // namespace mlir::fa3

#endif // FA3_TOOLS_FA3_COMPILE_HEADER_H
