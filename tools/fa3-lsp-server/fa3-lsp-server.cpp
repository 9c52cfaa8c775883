//===- fa3-lsp-server.cpp -------------------------------------------------===//
//
// MLIR's language server, with fa3's dialects beside upstream's.
//
//===----------------------------------------------------------------------===//

#include "../Tools.h"
#include "fa3/Pipeline.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace mlir;

int fa3::runLspServer(int argc, char **argv, DialectRegistry &registry) {
  fa3::registerDialects(registry);
  return failed(MlirLspServerMain(argc, argv, registry));
}
