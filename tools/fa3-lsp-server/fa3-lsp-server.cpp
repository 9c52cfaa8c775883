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
  prepareCommandLine();
  // Upstream parses the options, and takes no description for its help.
  if (llvm::is_contained(SmallVector<StringRef>(argv, argv + argc), "--help"))
    llvm::outs() << "Gives an editor diagnostics and completion for MLIR with "
                    "fa3's dialects,\nover standard input and output.\n\n"
                    "  fa3-lsp-server --log=error\n\n";
  fa3::registerDialects(registry);
  return failed(MlirLspServerMain(argc, argv, registry));
}
