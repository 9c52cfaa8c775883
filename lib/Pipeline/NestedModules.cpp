//===- NestedModules.cpp --------------------------------------------------===//
//
// The nested pipeline is an option of the pass, so that it prints and parses
// back.
//
//===----------------------------------------------------------------------===//

#include "NestedModules.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace {
struct NestedModules : PassWrapper<NestedModules, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NestedModules)

  NestedModules() = default;
  NestedModules(const NestedModules &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "fa3-nested-modules"; }
  StringRef getDescription() const override {
    return "Run a pipeline on each module below this one";
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    for (const OpPassManager &manager : pipelines)
      manager.getDependentDialects(registry);
  }

  void runOnOperation() override {
    getOperation().getBody()->walk([&](ModuleOp nested) {
      for (OpPassManager &manager : pipelines)
        if (failed(runPipeline(manager, nested)))
          return signalPassFailure();
    });
  }

  ListOption<OpPassManager> pipelines{
      *this, "pipeline", llvm::cl::desc("As in builtin.module(...)")};
};
} // namespace

std::unique_ptr<Pass>
fa3::createNestedModulesPass(const OpPassManager &pipeline) {
  auto pass = std::make_unique<NestedModules>();
  pass->pipelines = ArrayRef(pipeline);
  return pass;
}

void fa3::registerNestedModulesPass() { PassRegistration<NestedModules>(); }
