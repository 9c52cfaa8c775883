//===- fa3-opt.cpp --------------------------------------------------------===//
//
// An opt tool with fa3's dialects and passes beside upstream's.
//
//===----------------------------------------------------------------------===//

#include "../Tools.h"
#include "fa3/Pipeline.h"
#include "fa3/Support/OutputFiles.h"
#include "fa3/Target/Program/Translation.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

namespace {
/// Writes the PTX in a module's `gpu.binary` ops. Of a package it takes the
/// kernels that serve all sizes.
struct PrintPtx : PassWrapper<PrintPtx, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrintPtx)

  explicit PrintPtx(raw_ostream &os) : os(os) {}

  void runOnOperation() override {
    bool found = false;
    getOperation()->walk([&](gpu::BinaryOp binary) {
      for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
        fa3::Translation call;
        SmallVector<StringRef> images = {object.getObject()};
        if (object.getFormat() != gpu::CompilationTarget::Assembly)
          images = call.package.deserialize(images.front()).failed()
                       ? SmallVector<StringRef>()
                       : call.getGeneralImages();
        for (StringRef image : images) {
          if (!image.starts_with(llvm::ELF::ElfMagic)) {
            os << image;
            found = true;
          }
        }
      }
    });
    if (!found) {
      emitError(getOperation()->getLoc(),
                "--emit-ptx found no PTX; it needs an attention in the input, "
                "and --fa3-pipeline without format=bin");
      signalPassFailure();
    }
  }

  raw_ostream &os;
};
} // namespace

static int fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "fa3-opt") << message << "\n";
  return EXIT_FAILURE;
}

/// Takes upstream's hundreds of passes out of `--help`, and returns a list of
/// ours in their place.
static std::string listOwnPasses() {
  auto &options = llvm::cl::getRegisteredOptions();
  options["fa3-pipeline"]->setHiddenFlag(llvm::cl::Hidden);
  std::map<StringRef, StringRef> passes;
  for (StringRef name : llvm::make_first_range(options))
    if (const PassInfo *pass = PassInfo::lookup(name);
        pass && name.starts_with("fa3-"))
      passes[name] = pass->getPassDescription();
  std::string text = "\nPASSES, besides the whole --fa3-pipeline:\n\n";
  for (auto [name, description] : passes)
    text += llvm::formatv("  --{0,-28} - {1}\n", name, description);
  return text + "\n--help-hidden adds their options, the pipeline's, and "
                "upstream's passes.\n";
}

int fa3::runOpt(int argc, char **argv, DialectRegistry &registry) {
  llvm::InitLLVM init(argc, argv);
  prepareCommandLine();
  llvm::cl::opt<bool> emitPtx(
      "emit-ptx", llvm::cl::desc("Print the kernels' PTX instead of the IR"));
  fa3::registerDialects(registry);
  fa3::registerPasses();
  registerCLIOptions("fa3-opt", registry);
  std::string passes = listOwnPasses();
  llvm::cl::extrahelp help(passes);
  auto [inputName, outputName] = parseCLIOptions(
      argc, argv,
      "Runs the passes of fa3, the attention compiler for Hopper, and "
      "MLIR's.\n\n"
      "  fa3-opt attention.mlir --fa3-pipeline --emit-ptx -o attention.ptx\n");

  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  std::string error;
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  std::unique_ptr<llvm::MemoryBuffer> input =
      onlyLists ? llvm::MemoryBuffer::getMemBuffer("")
                : openInputFile(inputName, &error);
  if (!input)
    return fail(error);

  // The output is held back, so that a failure leaves an earlier file intact.
  std::string output;
  llvm::raw_string_ostream os(output);
  if (emitPtx) {
    config.setPassPipelineSetupFn([&, given = config](PassManager &manager) {
      LogicalResult result = given.setupPassPipeline(manager);
      manager.addPass(std::make_unique<PrintPtx>(os));
      return result;
    });
  }
  bool succeeded = MlirOptMain(emitPtx ? llvm::nulls() : os, std::move(input),
                               registry, config)
                       .succeeded();
  if (!succeeded && outputName != "-")
    return EXIT_FAILURE;
  fa3::OutputFiles files;
  files.add(outputName, [&](raw_ostream &out) { out << output; });
  if (llvm::Error failure = files.commit())
    return fail(toString(std::move(failure)));
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
