//===- fa3-compile.cpp ----------------------------------------------------===//
//
// Compiles a function ahead of time: to PTX, to a cubin, or to an object file
// with a C header.
//
//===----------------------------------------------------------------------===//

#include "../Tools.h"
#include "Header.h"
#include "fa3/Pipeline/Compilation.h"
#include "fa3/Support/OutputFiles.h"
#include "fa3/Target/Program/Entry.h"
#include "fa3/Target/Program/KernelPackage.h"

#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::fa3;
namespace cl = llvm::cl;

namespace {
enum class Emit { Ptx, Cubin, Object };

struct Options {
  cl::OptionCategory category{"fa3-compile options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input>"), cl::init("-"),
                             cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("The output file"),
                              cl::value_desc("file"), cl::init("-"),
                              cl::cat(category)};
  cl::opt<Emit> emit{
      "emit", cl::desc("What to write; by default what -o's extension says"),
      cl::values(clEnumValN(Emit::Ptx, "ptx", "the kernels' PTX"),
                 clEnumValN(Emit::Cubin, "cubin", "the one kernel's cubin"),
                 clEnumValN(Emit::Object, "object",
                            "an object file, and a C header beside it")),
      cl::cat(category)};
  cl::opt<std::string> header{"header", cl::desc("Where the header goes"),
                              cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> name{
      "name", cl::desc("The function's name in C, if not its own"),
      cl::cat(category)};
  cl::opt<std::string> entry{"entry",
                             cl::desc("The function, if several are public"),
                             cl::cat(category)};
  cl::opt<std::string> pipeline{"fa3-pipeline", cl::ValueOptional,
                                cl::desc("The pipeline's options"),
                                cl::cat(category)};
};

struct File {
  std::string path, contents;
};
using Files = SmallVector<File>;
} // namespace

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "fa3-compile") << message << "\n";
  return failure();
}

static FailureOr<Files> emitImages(func::FuncOp function, Emit emit,
                                   StringRef path) {
  SetVector<StringRef> images;
  function->getParentOp()->walk(
      [&](LaunchOp launch) { images.insert(getImage(launch)); });
  if (images.contains(""))
    return emitError(function.getLoc(), "stop-at leaves no binary to write");
  if (emit == Emit::Cubin && images.size() > 1)
    return emitError(function.getLoc(),
                     "a cubin holds one kernel, but there are ")
           << images.size() << "; write an object file with format=bin";
  return Files{{path.str(), llvm::join(images, "")}};
}

/// Compiles for any processor of this machine's architecture.
static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
assemble(llvm::Module &module) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::orc::JITTargetMachineBuilder builder{
      llvm::Triple(llvm::sys::getProcessTriple())};
  builder.setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small);
  auto machine = builder.createTargetMachine();
  if (!machine)
    return machine.takeError();
  module.setDataLayout((*machine)->createDataLayout());
  module.setTargetTriple((*machine)->getTargetTriple());
  return llvm::orc::SimpleCompiler(**machine)(module);
}

static FailureOr<Files> emitObject(func::FuncOp function,
                                   const Options &options) {
  StringRef name = options.name.empty() ? function.getName() : options.name;
  if (name == "main" || !llvm::Regex("^[A-Za-z_][A-Za-z0-9_]*$").match(name))
    return emitError(function.getLoc(), "a C function cannot be called '")
           << name << "'; pass --name";
  SmallString<128> header(options.header.empty() ? options.output
                                                 : options.header);
  if (options.header.empty() && options.output != "-")
    llvm::sys::path::replace_extension(header, "h");
  if (header == options.output)
    return fail("the header needs a file of its own; pass --header");

  FailureOr<Entry> entry = Entry::lower(function, getEntrySymbol(name));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      succeeded(entry) ? translateModuleToLLVMIR(*entry->module, context, name)
                       : nullptr;
  if (!module)
    return failure();
  auto object = assemble(*module);
  if (!object)
    return fail(toString(object.takeError()));
  return Files{
      {options.output, (*object)->getBuffer().str()},
      {header.str().str(), writeHeader(name, function.getFunctionType())}};
}

static FailureOr<Files> compile(Compilation &compilation,
                                const Options &options) {
  Emit emit =
      options.emit.getNumOccurrences()
          ? options.emit
          : llvm::StringSwitch<Emit>(llvm::sys::path::extension(options.output))
                .Case(".cubin", Emit::Cubin)
                .Case(".o", Emit::Object)
                .Default(Emit::Ptx);
  if (emit != Emit::Object && !(options.header.empty() && options.name.empty()))
    return fail("--header and --name need --emit=object");
  std::string error, pipeline = options.pipeline;
  std::unique_ptr<llvm::MemoryBuffer> text =
      openInputFile(options.input, &error);
  if (!text)
    return fail(error);
  if (emit != Emit::Object)
    pipeline += emit == Emit::Cubin ? " format=bin" : " format=isa";
  if (failed(compilation.run(std::move(text), options.entry,
                             StringRef(pipeline).trim())))
    return failure();

  func::FuncOp function = compilation.getEntry();
  if (!function->getParentOp()
           ->walk([](LaunchOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return emitError(function.getLoc(), "there is no attention to compile");
  return emit == Emit::Object ? emitObject(function, options)
                              : emitImages(function, emit, options.output);
}

int fa3::runCompiler(int argc, char **argv, DialectRegistry &registry) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv, "Compiles attention ahead of time\n");

  Compilation compilation(registry);
  FailureOr<Files> files = compile(compilation, options);
  llvm::errs() << compilation.remarks << compilation.diagnostics;
  if (failed(files))
    return EXIT_FAILURE;
  OutputFiles outputs;
  for (const File &file : *files)
    outputs.add(file.path, [&](raw_ostream &os) { os << file.contents; });
  if (llvm::Error error = outputs.commit())
    return failed(fail(toString(std::move(error))));
  return EXIT_SUCCESS;
}
