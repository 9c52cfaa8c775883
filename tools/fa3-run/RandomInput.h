//===- RandomInput.h --------------------------------------------*- C++ -*-===//
//
// Makes seeded random arguments.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_FA3_RUN_RANDOMINPUT_H
#define FA3_TOOLS_FA3_RUN_RANDOMINPUT_H

#include "fa3/Interpreter/Array.h"
#include "llvm/Support/Error.h"

#include <random>

namespace mlir::fa3 {

/// Makes a value of `type`: normal floats, or integers that are 0 or 1. `shape`
/// is like `2x128x64`, and may be empty if the type's is static.
llvm::Expected<Array> makeRandomInput(Type type, StringRef shape,
                                      std::mt19937_64 &random);

} // namespace mlir::fa3

#endif // FA3_TOOLS_FA3_RUN_RANDOMINPUT_H
