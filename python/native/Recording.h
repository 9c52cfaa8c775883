//===- Recording.h ----------------------------------------------*- C++ -*-===//
//
// Passes the stamps of traced kernels to Python and back.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_PYTHON_NATIVE_RECORDING_H
#define FA3_PYTHON_NATIVE_RECORDING_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "llvm/Support/JSON.h"

namespace mlir::fa3 {

/// Returns the name of the `kernel`, the text of its `trace`, its `stamps` in
/// base64, and whether it was `interpreted`.
llvm::json::Value describeRecording(LaunchOp launch, ArrayRef<Stamp> stamps,
                                    bool isInterpreted);

} // namespace mlir::fa3

#endif // FA3_PYTHON_NATIVE_RECORDING_H
