//===- Bridge.cpp ---------------------------------------------------------===//
//
// The compiler's entry point for the Python package, and for nothing else.
// Kernels are launched through the runtime's C interface.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "fa3/Pipeline/Pipeline.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace json = llvm::json;

static FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef entry) {
  auto candidates = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [&](func::FuncOp function) {
        return !function.isExternal() &&
               (entry.empty() ? function.isPublic()
                              : function.getName() == entry);
      });
  if (candidates.size() == 1)
    return candidates.front();
  if (!entry.empty())
    return emitError(module.getLoc(), "there is no function @") << entry;
  return emitError(module.getLoc(), "there are ")
         << candidates.size() << " public functions; name the entry";
}

static FailureOr<json::Object> compile(StringRef text, StringRef options,
                                       StringRef entry, raw_ostream &log) {
  fa3::PipelineOptions parsed;
  if (failed(parsed.parseFromString(options, log))) {
    log << "cannot read the pipeline options '" << options << "'\n";
    return failure();
  }
  DialectRegistry registry;
  fa3::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text, "<mlir>"), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context, log);

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<func::FuncOp> function = findEntry(*module, entry);
  auto manager = PassManager::on<ModuleOp>(&context);
  fa3::buildPipeline(manager, parsed);
  if (failed(function) || failed(manager.run(*module)))
    return failure();
  return fa3::describeFunction(*function);
}

/// Calls `receive` with JSON that has the `diagnostics` and, if compiling
/// succeeded, the `function`.
extern "C" void fa3PythonCompile(const char *text, size_t size,
                                 const char *options, const char *entry,
                                 void (*receive)(const char *)) {
  std::string diagnostics, reply;
  llvm::raw_string_ostream log(diagnostics);
  FailureOr<json::Object> function = compile({text, size}, options, entry, log);
  json::Object result{{"diagnostics", json::fixUTF8(diagnostics)}};
  if (succeeded(function))
    result["function"] = std::move(*function);
  llvm::raw_string_ostream(reply) << json::Value(std::move(result));
  receive(reply.c_str());
}
