//===- Tools.cpp ----------------------------------------------------------===//
//
// Starts the tools from the package's library. To keep it small, they know only
// the upstream dialects and passes that it holds anyway.
//
//===----------------------------------------------------------------------===//

#include "../../tools/Tools.h"
#include "fa3/Interpreter/Runner.h"

#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

static bool isTool = false;

// The linker gives these names their meaning.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __real___cxa_atexit(void (*)(void *), void *, void *);

/// Receives the destructors of the library's static objects. Python may exit
/// while a thread is still compiling, as after Ctrl-C, so they must not run.
/// Only a tool needs them, to flush its output and report a failed write.
extern "C" int __wrap___cxa_atexit(void (*destroy)(void *), void *object,
                                   void *library) {
  return isTool ? __real___cxa_atexit(destroy, object, library) : 0;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

extern "C" const char *fa3PythonGetVersion() {
  return fa3::getVersion().data();
}

extern "C" int fa3PythonRunTool(const char *name, int argc, char **argv) {
  isTool = true;
  DialectRegistry registry;
  fa3::registerRunnerDialects(registry);
  registerTransformsPasses();
  bufferization::registerBufferizationPasses();
  auto *run = llvm::StringSwitch<decltype(&fa3::runOpt)>(name)
                  .Case("fa3-opt", fa3::runOpt)
                  .Case("fa3-run", fa3::runRunner)
                  .Case("fa3-compile", fa3::runCompiler)
                  .Default(fa3::runLspServer);
  return run(argc, argv, registry);
}
