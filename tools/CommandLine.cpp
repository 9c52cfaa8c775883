//===- CommandLine.cpp ----------------------------------------------------===//
//
// What `--version` and `--help` have in common in all tools.
//
//===----------------------------------------------------------------------===//

#include "Tools.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;

StringRef fa3::getVersion() { return FA3_VERSION; }

void fa3::prepareCommandLine() {
  llvm::cl::SetVersionPrinter([](raw_ostream &os) {
    os << "fa3 " << getVersion() << ", with LLVM " LLVM_VERSION_STRING "\n";
  });
  llvm::cl::HideUnrelatedOptions(ArrayRef<const llvm::cl::OptionCategory *>());
}
