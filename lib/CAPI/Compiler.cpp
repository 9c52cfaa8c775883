//===- Compiler.cpp -------------------------------------------------------===//
//
// Implements the C interface for compiling. A program's host code is what
// `fa3-compile` would put in an object file, run by upstream's JIT.
//
//===----------------------------------------------------------------------===//

#include "fa3-c/Compiler.h"

#include "fa3/Pipeline/Compilation.h"
#include "fa3/Runtime/Generated.h"
#include "fa3/Runtime/Status.h"
#include "fa3/Target/Program/Entry.h"
#include "fa3/Target/Program/KernelPackage.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::report;

static constexpr StringLiteral kEntryName = "entry";

struct Fa3Program {
  ~Fa3Program() {
    for (Fa3Kernel **cache : caches)
      fa3KernelDestroy(*cache);
  }

  std::string warnings, remarks;
  std::vector<std::string> packages, images;
  size_t numParameters = 0;
  std::unique_ptr<ExecutionEngine> engine;
  Fa3Status (*launch)(const Fa3Argument *, void *) = nullptr;
  std::vector<Fa3Kernel **> caches;
};

static llvm::orc::SymbolMap getSymbols(llvm::orc::MangleAndInterner mangle) {
  llvm::orc::SymbolMap symbols;
  auto define = [&](StringRef name, auto *function) {
    symbols[mangle(name)] = {llvm::orc::ExecutorAddr::fromPtr(function),
                             llvm::JITSymbolFlags::Exported};
  };
  define("fa3GeneratedFail", fa3GeneratedFail);
  define("fa3GeneratedCheck", fa3GeneratedCheck);
  define("fa3GeneratedReshape", fa3GeneratedReshape);
  define("fa3GeneratedSlice", fa3GeneratedSlice);
  define("fa3GeneratedLaunch", fa3GeneratedLaunch);
  return symbols;
}

static llvm::Error load(const Entry &entry, Fa3Program &program) {
  static llvm::once_flag initialized;
  llvm::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  ModuleOp module = *entry.module;
  for (const std::string &cache : entry.caches)
    module.lookupSymbol<LLVM::GlobalOp>(cache).setLinkage(
        LLVM::Linkage::External);
  ExecutionEngineOptions options;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  if (llvm::Error error =
          ExecutionEngine::create(module, options).moveInto(program.engine))
    return error;
  program.engine->registerSymbols(getSymbols);

  void *address = nullptr;
  if (llvm::Error error = program.engine->lookup(kEntryName).moveInto(address))
    return error;
  program.launch = reinterpret_cast<decltype(program.launch)>(address);
  for (const std::string &cache : entry.caches) {
    if (llvm::Error error = program.engine->lookup(cache).moveInto(address))
      return error;
    program.caches.push_back(static_cast<Fa3Kernel **>(address));
  }
  return llvm::Error::success();
}

static LogicalResult build(Compilation &compilation, Fa3Program &program) {
  func::FuncOp function = compilation.getEntry();
  FailureOr<Entry> entry = Entry::lower(function, kEntryName);
  if (failed(entry))
    return failure();
  if (llvm::Error error = load(*entry, program))
    return emitError(function.getLoc(), "cannot compile the host's code: ")
           << toString(std::move(error));
  for (auto launch : function.front().getOps<LaunchOp>()) {
    program.packages.push_back(*packageKernel(launch));
    program.images.push_back(getImage(launch).str());
  }
  program.numParameters = function.getNumArguments() + function.getNumResults();
  program.warnings = compilation.diagnostics;
  program.remarks = compilation.remarks;
  return success();
}

Fa3Status fa3ProgramCreate(MlirStringRef text, MlirStringRef entry,
                           MlirStringRef options, Fa3Program **program) {
  if (!program)
    return report({Fa3InvalidArgument, "the result is null"});
  *program = nullptr;
  Compilation compilation;
  auto created = std::make_unique<Fa3Program>();
  // A remark may say why ops were not fused.
  if (failed(compilation.run(
          llvm::MemoryBuffer::getMemBufferCopy(unwrap(text), "<mlir>"),
          unwrap(entry), unwrap(options))) ||
      failed(build(compilation, *created)))
    return report(
        {Fa3CompileError, compilation.diagnostics + compilation.remarks});
  *program = created.release();
  return Fa3Success;
}

void fa3ProgramDestroy(Fa3Program *program) { delete program; }

Fa3Status fa3ProgramLaunch(Fa3Program *program, const Fa3Argument *arguments,
                           size_t count, void *stream) {
  if (!program || (!arguments && count > 0))
    return report(
        {Fa3InvalidArgument, "the program or its arguments are null"});
  if (count != program->numParameters)
    return report(runtime::fail(Fa3InvalidArgument, "the function has ",
                                program->numParameters,
                                " arguments and results, not ", count));
  return program->launch(arguments, stream);
}

MlirStringRef fa3ProgramGetWarnings(const Fa3Program *program) {
  return wrap(StringRef(program->warnings));
}

MlirStringRef fa3ProgramGetRemarks(const Fa3Program *program) {
  return wrap(StringRef(program->remarks));
}

intptr_t fa3ProgramGetNumLaunches(const Fa3Program *program) {
  return static_cast<intptr_t>(program->packages.size());
}

static MlirStringRef getElement(ArrayRef<std::string> strings, size_t index) {
  return wrap(index < strings.size() ? StringRef(strings[index]) : "");
}

MlirStringRef fa3ProgramGetPackage(const Fa3Program *program, intptr_t launch) {
  return getElement(program->packages, launch);
}

MlirStringRef fa3ProgramGetImage(const Fa3Program *program, intptr_t launch) {
  return getElement(program->images, launch);
}
