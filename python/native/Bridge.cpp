//===- Bridge.cpp ---------------------------------------------------------===//
//
// The compiler's and the interpreter's entry points for the Python package, and
// for nothing else. Kernels are launched through the runtime's C interface.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "fa3/Pipeline/Pipeline.h"
#include "fa3/Runner/Runner.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace json = llvm::json;

namespace {
/// `Source` in _native.py.
struct Source {
  const char *text;
  size_t size;
  const char *options, *entry;
};

/// A row-major array. `HostArray` in _native.py.
struct HostArray {
  const char *data;
  size_t rank;
  const int64_t *shape;
};

/// Is given JSON with the `diagnostics`, the `remarks` and, on success, a
/// `result`.
using Receiver = void (*)(const char *);
using Action = function_ref<FailureOr<json::Value>(func::FuncOp)>;
struct Printer : SourceMgrDiagnosticHandler {
  using SourceMgrDiagnosticHandler::SourceMgrDiagnosticHandler;
  void print(Diagnostic &diagnostic) { emitDiagnostic(diagnostic); }
};
} // namespace

static FailureOr<json::Value> compileAnd(const Source &source, fa3::Level level,
                                         Action action, raw_ostream &log,
                                         raw_ostream &remarks) {
  fa3::PipelineOptions options;
  options.stopAt = level;
  if (failed(options.parseFromString(source.options, log))) {
    log << "cannot read the pipeline options '" << source.options << "'\n";
    return failure();
  }
  DialectRegistry registry;
  fa3::registerDialects(registry);
  fa3::registerRunnerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(
                                 {source.text, source.size}, "<mlir>"),
                             SMLoc());
  // A handler that is registered later is asked first.
  Printer toRemarks(sources, &context, remarks);
  SourceMgrDiagnosticHandler toLog(sources, &context, log);
  ScopedDiagnosticHandler sorter(&context, [&](Diagnostic &diagnostic) {
    bool isRemark = diagnostic.getSeverity() == DiagnosticSeverity::Remark;
    if (isRemark)
      toRemarks.print(diagnostic);
    return success(isRemark);
  });

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<func::FuncOp> function = fa3::findEntry(*module, source.entry);
  auto manager = PassManager::on<ModuleOp>(&context);
  fa3::buildPipeline(manager, options);
  if (failed(function) || failed(fa3::keepOnly(*function)) ||
      failed(fa3::verifyRunnable(*function)) || failed(manager.run(*module)))
    return failure();
  return action(*function);
}

static void serve(const Source &source, fa3::Level level, Receiver receive,
                  Action action) {
  std::string diagnostics, remarks, text;
  llvm::raw_string_ostream log(diagnostics), remarkLog(remarks);
  FailureOr<json::Value> result =
      compileAnd(source, level, action, log, remarkLog);
  json::Object reply{{"diagnostics", json::fixUTF8(diagnostics)},
                     {"remarks", json::fixUTF8(remarks)}};
  if (succeeded(result))
    reply["result"] = std::move(*result);
  llvm::raw_string_ostream(text) << json::Value(std::move(reply));
  receive(text.c_str());
}

/// The result describes the compiled function.
extern "C" void fa3PythonCompile(const Source *source, Receiver receive) {
  serve(*source, fa3::Level::Binary, receive, fa3::describeFunction);
}

/// Runs the function on the CPU, and calls `deliver` with each of its results.
extern "C" void fa3PythonInterpret(const Source *source,
                                   const HostArray *arguments,
                                   void (*deliver)(const HostArray *),
                                   Receiver receive) {
  serve(*source, fa3::Level::Mbarrier, receive,
        [&](func::FuncOp function) -> FailureOr<json::Value> {
          SmallVector<fa3::Array> arrays;
          for (Type type : function.getArgumentTypes()) {
            const HostArray &given = arguments[arrays.size()];
            ArrayRef<int64_t> shape(given.shape, given.rank);
            if (!fa3::countElements(shape))
              return emitError(function.getLoc(),
                               "an argument is too large for the interpreter");
            fa3::Array &array =
                arrays.emplace_back(getElementTypeOrSelf(type), shape);
            std::copy_n(given.data, array.bytes.size(), array.bytes.begin());
          }
          auto results =
              fa3::Runner().run(function, arrays, fa3::getCpuExecutor({}));
          if (failed(results))
            return failure();
          for (const fa3::Array &result : *results) {
            HostArray view{result.bytes.data(), result.shape.size(),
                           result.shape.data()};
            deliver(&view);
          }
          return json::Value(true);
        });
}
