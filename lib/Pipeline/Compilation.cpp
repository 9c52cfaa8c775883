//===- Compilation.cpp ----------------------------------------------------===//
//
// A kernel that is compiled alone goes through the same pipeline, in a module
// that holds nothing else.
//
//===----------------------------------------------------------------------===//

#include "fa3/Pipeline/Compilation.h"

#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Interpreter/Runner.h"
#include "fa3/Target/Program/Translation.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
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

LogicalResult Compilation::outline(std::unique_ptr<llvm::MemoryBuffer> text,
                                   ArrayRef<std::string> names, StringRef given,
                                   Level level) {
  options.stopAt = level;
  if (failed(options.parseFromString(given, diagnosticLog))) {
    diagnosticLog << "cannot read the pipeline options '" << given << "'\n";
    return failure();
  }
  sources.AddNewSourceBuffer(std::move(text), SMLoc());
  module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  for (StringRef name : names) {
    FailureOr<func::FuncOp> found = findEntry(*module, name);
    if (failed(found))
      return failure();
    entries.push_back(*found);
  }
  if (failed(keepOnly(*module, entries)))
    return failure();
  auto manager = PassManager::on<ModuleOp>(&context);
  buildOutliningPipeline(manager, options);
  return manager.run(*module);
}

LogicalResult Compilation::outlineCopies() {
  auto manager = PassManager::on<ModuleOp>(&context);
  manager.addNestedPass<func::FuncOp>(createLowerAffinePass());
  manager.addPass(createOutlineCopiesPass());
  return manager.run(*module);
}

LogicalResult Compilation::compileKernels(ModuleOp root) {
  auto manager = PassManager::on<ModuleOp>(&context);
  buildKernelPipeline(manager, options);
  return manager.run(root);
}

LogicalResult Compilation::compileKernels() { return compileKernels(*module); }

FailureOr<runtime::Kernel> Compilation::compileKernel(LaunchOp launch) {
  // The recipe goes to a launch, so the copy gets a function with one.
  ImplicitLocOpBuilder b(launch.getLoc(), &context);
  OwningOpRef<ModuleOp> alone = ModuleOp::create(launch.getLoc());
  b.setInsertionPointToStart(alone->getBody());
  b.clone(*module->lookupSymbol(launch.getKernel().getRootReference()));
  auto caller = func::FuncOp::create(
      b, "caller", b.getFunctionType(launch.getOperandTypes(), {}));
  b.setInsertionPointToStart(caller.addEntryBlock());
  Operation *copy = b.clone(*launch);
  copy->setOperands(caller.getArguments());
  func::ReturnOp::create(b);
  if (failed(compileKernels(*alone)))
    return failure();
  FailureOr<runtime::Kernel> kernel = describeKernel(cast<LaunchOp>(copy));
  if (succeeded(kernel) && kernel->image.empty())
    return emitError(launch.getLoc(), "stop-at leaves no kernel to launch");
  return kernel;
}

LogicalResult Compilation::lowerKernel(LaunchOp launch) {
  auto own = module->lookupSymbol<gpu::GPUModuleOp>(
      launch.getKernel().getRootReference());
  if (!own || options.stopAt == Level::Binary || !lowered.insert(own).second)
    return success();
  OwningOpRef<ModuleOp> alone = ModuleOp::create(launch.getLoc());
  own->moveBefore(alone->getBody(), alone->getBody()->end());
  LogicalResult result = compileKernels(*alone);
  own->moveBefore(module->getBody(), module->getBody()->end());
  return result;
}
