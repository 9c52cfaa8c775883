//===- Npy.h ----------------------------------------------------*- C++ -*-===//
//
// Reads and writes NumPy's .npy files.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_FA3_RUN_NPY_H
#define FA3_TOOLS_FA3_RUN_NPY_H

#include "fa3/Interpreter/Array.h"
#include "llvm/Support/Error.h"

namespace mlir::fa3 {

/// Reads a value for `type`, a ranked tensor or a scalar. Floats are rounded to
/// its element type; a number that does not fit that type is an error.
llvm::Expected<Array> readNpy(StringRef path, Type type);

/// Writes `array`, as f32 if it is bf16 or of 8-bit floats, which NumPy lacks.
void writeNpy(raw_ostream &os, const Array &array);

} // namespace mlir::fa3

#endif // FA3_TOOLS_FA3_RUN_NPY_H
