//===- fa3-lsp-server.cpp -------------------------------------------------===//
//
// MLIR's language server, with fa3's dialects beside all of upstream's.
//
//===----------------------------------------------------------------------===//

#include "fa3/Pipeline.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  fa3::registerDialects(registry);
  return failed(MlirLspServerMain(argc, argv, registry));
}
