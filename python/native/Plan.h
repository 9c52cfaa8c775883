//===- Plan.h ---------------------------------------------------*- C++ -*-===//
//
// Describes a compiled function to the Python package, which runs it op by op.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_PYTHON_NATIVE_PLAN_H
#define FA3_PYTHON_NATIVE_PLAN_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::fa3 {

/// Returns the function's values, by number, and its ops in order.
FailureOr<llvm::json::Value> describeFunction(func::FuncOp function);

} // namespace mlir::fa3

#endif // FA3_PYTHON_NATIVE_PLAN_H
