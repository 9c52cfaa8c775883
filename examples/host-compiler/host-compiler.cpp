//===- host-compiler.cpp --------------------------------------------------===//
//
// A compiler for whole models that embeds fa3. Attention goes to fa3's passes
// and the rest to upstream's, and it prints LLVM IR.
//
//===----------------------------------------------------------------------===//

#include "fa3/Pipeline.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

static constexpr StringLiteral kBufferize =
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},canonicalize";

/// Every other op becomes a kernel with a block for each element: right, and
/// slow. Buffers come from the allocator in gpu-runtime.c.
static constexpr StringLiteral kToLLVM =
    "func.func(convert-linalg-to-parallel-loops,gpu-map-parallel-loops),"
    "convert-parallel-loops-to-gpu,canonicalize,gpu-kernel-outlining,"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "nvvm-attach-target{chip=sm_90},gpu.module(convert-gpu-to-nvvm),"
    "finalize-memref-to-llvm{use-generic-functions},"
    "func.func(llvm-request-c-wrappers),gpu-to-llvm,"
    "reconcile-unrealized-casts,gpu-module-to-binary{format=isa}";

namespace {
/// Upstream would call libdevice, which needs a CUDA toolkit.
struct UseSqrtInstruction : PassWrapper<UseSqrtInstruction, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UseSqrtInstruction)

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    getOperation()->walk([](math::SqrtOp sqrt) {
      ImplicitLocOpBuilder b(sqrt.getLoc(), sqrt);
      sqrt->replaceAllUsesWith(LLVM::CallIntrinsicOp::create(
          b, sqrt.getType(), b.getStringAttr("llvm.sqrt"), sqrt.getOperand()));
      sqrt.erase();
    });
  }
};
} // namespace

static LogicalResult buildPasses(PassManager &manager) {
  // Fusion looks within one function.
  if (failed(parsePassPipeline("inline", manager)))
    return failure();
  fa3::PipelineOptions options;
  options.computeType = "f16";
  fa3::buildPipeline(manager, options);
  if (failed(parsePassPipeline(kBufferize, manager)))
    return failure();
  fa3::buildLaunchLoweringPipeline(manager, "getStream");
  manager.addPass(std::make_unique<UseSqrtInstruction>());
  return parsePassPipeline(kToLLVM, manager);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: host-compiler FILE.mlir > FILE.ll\n";
    return EXIT_FAILURE;
  }
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllToLLVMIRTranslations(registry);
  registerAllPasses();
  fa3::registerDialects(registry);

  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(argv[1], sources, &context);
  auto manager = PassManager::on<ModuleOp>(&context);
  if (!module || failed(buildPasses(manager)) || failed(manager.run(*module)))
    return EXIT_FAILURE;

  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(*module, llvmContext);
  if (!result)
    return EXIT_FAILURE;
  llvm::outs() << *result;
  return EXIT_SUCCESS;
}
