//===- Tools.h --------------------------------------------------*- C++ -*-===//
//
// The tools as functions, which both their executables and the Python package
// call. Each adds what fa3 needs to the dialects that it is given.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_TOOLS_H
#define FA3_TOOLS_TOOLS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::fa3 {

StringRef getVersion();

/// Makes `--version` give fa3's, and hides the options that are registered so
/// far from `--help`. Those are what LLVM's libraries bring along.
void prepareCommandLine();

int runOpt(int argc, char **argv, DialectRegistry &registry);
int runRunner(int argc, char **argv, DialectRegistry &registry);
int runCompiler(int argc, char **argv, DialectRegistry &registry);
int runLspServer(int argc, char **argv, DialectRegistry &registry);

} // namespace mlir::fa3

#endif // FA3_TOOLS_TOOLS_H
