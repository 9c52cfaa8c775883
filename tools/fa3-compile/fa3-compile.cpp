//===- fa3-compile.cpp ----------------------------------------------------===//
//
// Compiles a function ahead of time: to PTX, to a cubin, or to an object file
// with a C header.
//
//===----------------------------------------------------------------------===//

#include "../Tools.h"
#include "Object.h"
#include "fa3/Pipeline/Compilation.h"
#include "fa3/Support/OutputFiles.h"
#include "fa3/Target/Program/Translation.h"

#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"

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
  cl::list<std::string> names{
      "name", cl::desc("The next entry's name in C, if not its own"),
      cl::cat(category)};
  cl::list<std::string> entries{
      "entry",
      cl::desc("A function to compile, if several are public; may be repeated"),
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

/// Without a program to choose, only the kernels that serve all sizes are of
/// use.
static FailureOr<Files> emitImages(Compilation &compilation,
                                   ArrayRef<LaunchOp> launches, Emit emit,
                                   StringRef path) {
  llvm::MapVector<Attribute, std::string> images;
  for (LaunchOp launch : launches) {
    FailureOr<Translation> call = Translation::of(launch);
    if (failed(call))
      return failure();
    for (auto [kernel, inner] :
         llvm::zip(call->package.kernels, call->launches)) {
      Attribute key = inner
                          ? Attribute(inner.getKernel())
                          : StringAttr::get(launch.getContext(), kernel.image);
      if (kernel.isAlternative || images.contains(key))
        continue;
      FailureOr<runtime::Kernel> compiled =
          inner ? compilation.compileKernel(inner)
                : FailureOr<runtime::Kernel>(kernel);
      if (failed(compiled))
        return failure();
      images[key] = compiled->image;
    }
  }
  if (emit == Emit::Cubin && images.size() > 1)
    return emitError(launches.front()->getParentOp()->getLoc(),
                     "a cubin holds one kernel, but there are ")
           << images.size() << "; write an object file with format=bin";
  return Files{{path.str(), llvm::join(llvm::make_second_range(images), "")}};
}

static FailureOr<Files> emitObject(Compilation &compilation,
                                   const Options &options) {
  SmallVector<ObjectEntry> entries;
  for (auto [number, function] : llvm::enumerate(compilation.getEntries())) {
    func::FuncOp entry = function;
    StringRef name =
        options.names.empty() ? entry.getName() : options.names[number];
    if (name == "main" ||
        !llvm::Regex("^[A-Za-z_][A-Za-z0-9_]*$").match(name) ||
        llvm::any_of(entries,
                     [&](const ObjectEntry &x) { return x.name == name; }))
      return emitError(entry.getLoc(), "a C function cannot be called '")
             << name << "'; pass --name";
    entries.push_back({name.str(), entry.getFunctionType(), ""});
  }
  SmallString<128> header(options.header.empty() ? options.output
                                                 : options.header);
  if (options.header.empty() && options.output != "-")
    llvm::sys::path::replace_extension(header, "h");
  if (header == options.output)
    return fail("the header needs a file of its own; pass --header");

  if (failed(compilation.outlineCopies()) ||
      failed(compilation.compileKernels()))
    return failure();
  for (auto [entry, function] : llvm::zip(entries, compilation.getEntries())) {
    FailureOr<Translation> whole = Translation::of(func::FuncOp(function));
    FailureOr<std::string> bytes = failure();
    if (succeeded(whole))
      bytes = whole->serialize(function->getLoc());
    if (failed(bytes))
      return failure();
    entry.package = *bytes;
  }
  llvm::Expected<std::string> object = writeObject(entries);
  if (!object)
    return fail(toString(object.takeError()));
  return Files{{options.output, *object},
               {header.str().str(), writeHeader(entries)}};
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
  if (emit != Emit::Object &&
      !(options.header.empty() && options.names.empty()))
    return fail("--header and --name need --emit=object");
  std::string error, pipeline = options.pipeline;
  std::unique_ptr<llvm::MemoryBuffer> text =
      openInputFile(options.input, &error);
  if (!text)
    return fail(error);
  if (emit != Emit::Object)
    pipeline += emit == Emit::Cubin ? " format=bin" : " format=isa";
  SmallVector<std::string> entries(options.entries.begin(),
                                   options.entries.end());
  entries.resize(std::max<size_t>(entries.size(), 1));
  if (!options.names.empty() && options.names.size() != entries.size())
    return fail("--name goes with each --entry, or with none");
  if (failed(compilation.outline(std::move(text), entries,
                                 StringRef(pipeline).trim())))
    return failure();

  SmallVector<LaunchOp> launches;
  func::FuncOp first = compilation.getEntries().front();
  for (auto function :
       first->getParentOfType<ModuleOp>().getOps<func::FuncOp>())
    function.walk([&](LaunchOp launch) { launches.push_back(launch); });
  if (launches.empty())
    return emitError(first.getLoc(), "there is no attention to compile");
  return emit == Emit::Object
             ? emitObject(compilation, options)
             : emitImages(compilation, launches, emit, options.output);
}

int fa3::runCompiler(int argc, char **argv, DialectRegistry &registry) {
  llvm::InitLLVM init(argc, argv);
  prepareCommandLine();
  Options options;
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles attention to an object file with a C "
                              "header, PTX or a cubin.\n\n"
                              "  fa3-compile attention.mlir -o attention.o\n");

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
