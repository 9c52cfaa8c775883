//===- Registration.cpp ---------------------------------------------------===//
//
// Implements the C interface for registration.
//
//===----------------------------------------------------------------------===//

#include "fa3-c/Registration.h"

#include "fa3/Pipeline.h"
#include "mlir/CAPI/IR.h"

void fa3RegisterDialects(MlirDialectRegistry registry) {
  mlir::fa3::registerDialects(*unwrap(registry));
}

void fa3RegisterPasses() { mlir::fa3::registerPasses(); }
