//===- Compilation.cpp ----------------------------------------------------===//
//
// Implements the compilation of text.
//
//===----------------------------------------------------------------------===//

#include "fa3/Pipeline/Compilation.h"

#include "fa3/Interpreter/Runner.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::fa3;

Compilation::Compilation(const DialectRegistry &others) {
  DialectRegistry registry;
  others.appendTo(registry);
  registerDialects(registry);
  registerRunnerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    bool isRemark = diagnostic.getSeverity() == DiagnosticSeverity::Remark;
    if (isRemark)
      toRemarks.print(diagnostic);
    return success(isRemark);
  });
}

LogicalResult Compilation::run(std::unique_ptr<llvm::MemoryBuffer> text,
                               StringRef entry, StringRef options,
                               Level level) {
  PipelineOptions parsed;
  parsed.stopAt = level;
  if (failed(parsed.parseFromString(options, diagnosticLog))) {
    diagnosticLog << "cannot read the pipeline options '" << options << "'\n";
    return failure();
  }
  sources.AddNewSourceBuffer(std::move(text), SMLoc());
  module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<func::FuncOp> found = findEntry(*module, entry);
  if (failed(found) || failed(keepOnly(*found)))
    return failure();
  function = *found;
  auto manager = PassManager::on<ModuleOp>(&context);
  buildPipeline(manager, parsed);
  return manager.run(*module);
}
