//===- fa3-embed.cpp ------------------------------------------------------===//
//
// Compiles a function of copies, and writes its package as the bytes of a C
// array. The build runs this for the runtime, and so it links only the passes.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Pipeline.h"
#include "fa3/Target/Program/Translation.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::fa3;

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::cl::opt<std::string> input(llvm::cl::Positional, llvm::cl::Required),
      output(llvm::cl::Positional, llvm::cl::Required);
  llvm::cl::ParseCommandLineOptions(argc, argv);

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto manager = PassManager::on<ModuleOp>(&context);
  manager.addPass(createOutlineCopiesPass());
  buildKernelPipeline(manager, PipelineOptions());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(input, &context);
  if (!module || failed(manager.run(*module)))
    return EXIT_FAILURE;
  FailureOr<Translation> whole =
      Translation::of(*module->getOps<FunctionOpInterface>().begin());
  if (failed(whole))
    return EXIT_FAILURE;

  llvm::ExitOnError()(llvm::writeToOutput(output, [&](raw_ostream &os) {
    for (unsigned char byte : whole->package.serialize())
      os << unsigned{byte} << ",\n";
    return llvm::Error::success();
  }));
  return EXIT_SUCCESS;
}
