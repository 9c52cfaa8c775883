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

/// Is how Python gets a reply, as the text of JSON.
using Receiver = void (*)(const char *);

void reply(Receiver receive, llvm::json::Object object);

/// Returns the name of the `kernel`, the text of its `trace`, its `stamps` in
/// base64, and whether it was `interpreted`.
llvm::json::Value describeRecording(StringRef kernel, StringRef trace,
                                    ArrayRef<Stamp> stamps, bool isInterpreted);

} // namespace mlir::fa3

#endif // FA3_PYTHON_NATIVE_RECORDING_H
