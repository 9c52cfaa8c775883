//===- Pipeline.cpp -------------------------------------------------------===//
//
// Puts the passes in order. docs/architecture.md gives the reasons for it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Pipeline.h"

#include "NestedModules.h"
#include "fa3/Conversion/Passes.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/Transforms/Passes.h"
#include "fa3/Support/Hopper.h"
#include "fa3/Target/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fa3;

static void addCleanup(OpPassManager &kernel) {
  kernel.addPass(createCanonicalizerPass());
  kernel.addPass(createCSEPass());
}

static void addKernelPasses(OpPassManager &kernel,
                            const PipelineOptions &options) {
  addCleanup(kernel);
  if (options.stopAt == Level::Attn)
    return;

  if (options.packHeads)
    kernel.addPass(createPackHeadsPass());
  kernel.addPass(createOnlineSoftmaxPass());
  kernel.addPass(createTilePass(
      {options.blockM, options.blockN, options.keyOrder, options.clusters}));
  kernel.addPass(createDecomposePass(
      {options.fastMath, options.lazyRescale, options.guardSoftmax}));
  addCleanup(kernel);
  if (options.deferReductions)
    kernel.addPass(createDeferReductionsPass());
  if (options.clusters)
    kernel.addPass(createFormClustersPass());
  if (options.persist)
    kernel.addPass(createPersistPass());
  if (options.stopAt == Level::Tile)
    return;

  kernel.addPass(createAssignRingsPass({{options.kStages, options.vStages}}));
  if (options.softwarePipeline)
    kernel.addPass(createSoftwarePipelinePass());
  if (options.splitLoops)
    kernel.addPass(createSplitLoopsPass());
  addCleanup(kernel);
  kernel.addPass(createAssignLayoutsPass());
  if (options.prefetchGathers)
    kernel.addPass(createPrefetchGathersPass());

  kernel.addPass(createWarpSpecializePass());
  if (options.handOver)
    kernel.addPass(createHandOverPass());
  kernel.addPass(createDivideWorkPass());
  kernel.addPass(createAsyncMmaPass());
  if (options.pingPong)
    kernel.addPass(createPingPongPass());
  if (options.stopAt == Level::Async)
    return;

  kernel.addPass(createLowerRingsPass());
  if (options.trace)
    kernel.addPass(
        createInstrumentPass({options.traceBlock, options.traceCapacity}));
  if (options.stopAt == Level::Binary)
    kernel.addPass(createToThreadsPass());
}

/// Adds what `build` adds for the root module, and before it for nested ones.
static void
addForEachModule(OpPassManager &manager,
                 function_ref<void(OpPassManager &, bool isRoot)> build) {
  OpPassManager nested(ModuleOp::getOperationName());
  build(nested, /*isRoot=*/false);
  manager.addPass(createNestedModulesPass(nested));
  build(manager, /*isRoot=*/true);
}

static void addOutliningPasses(OpPassManager &manager,
                               const PipelineOptions &options,
                               StringRef ifNone) {
  // Ordered additions have one shape of tile and one fast order, and need
  // persistent blocks.
  bool mustRecompute = options.queryGradient == "auto" &&
                       (options.blockM || options.blockN ||
                        options.keyOrder != "auto" || !options.persist);
  // Divided consumers have the rows of one.
  bool divideSums = options.divideSums && options.blockM <= hopper::kMmaRows;
  // Lists of blocks rule out packed heads and some tiles, and reorder the keys.
  bool isPinned = options.blockM || options.blockN || options.packHeads ||
                  options.batchInvariant;
  std::string surveyMasks = options.surveyMasks == "auto" && isPinned
                                ? "false"
                                : options.surveyMasks.getValue();
  manager.addPass(createOutlinePass(
      {options.computeType,
       mustRecompute ? "recompute" : options.queryGradient.getValue(),
       options.foldStatistics && options.fastMath, surveyMasks,
       options.storedBytes, divideSums, ifNone.str()}));
  std::string packHeads = !options.packHeads.hasValue() ? "auto"
                          : options.packHeads           ? "true"
                                                        : "false";
  manager.addPass(createSchedulePass(
      {packHeads, options.keySplits, options.blockM, options.blockN,
       options.batchInvariant, options.fp8Weights, surveyMasks}));
}

void fa3::buildOutliningPipeline(OpPassManager &manager,
                                 const PipelineOptions &options) {
  manager.addPass(createFuseAttentionPass(
      {options.finiteMasks, /*fuseF32=*/!options.computeType.empty()}));
  addForEachModule(manager, [&](OpPassManager &own, bool isRoot) {
    StringRef ifNone = options.requireAttention ? "error" : "warning";
    addOutliningPasses(own, options, isRoot ? ifNone : "nothing");
  });
}

static void addCompilingPasses(OpPassManager &manager,
                               const PipelineOptions &options) {
  OpPassManager &module = manager.nest<gpu::GPUModuleOp>();
  addKernelPasses(module.nest<KernelOp>(), options);
  if (options.stopAt != Level::Binary)
    return;
  module.addPass(createLowerKernelPass());
  module.addPass(createToNVVMPass());
  manager.addPass(createSerializePass({options.format}));
  manager.addPass(createPackagePass());
}

void fa3::buildKernelPipeline(OpPassManager &manager,
                              const PipelineOptions &options) {
  addForEachModule(manager, [&](OpPassManager &own, bool) {
    addCompilingPasses(own, options);
  });
}

void fa3::buildPipeline(OpPassManager &manager,
                        const PipelineOptions &options) {
  buildOutliningPipeline(manager, options);
  buildKernelPipeline(manager, options);
}

void fa3::buildFallbackPipeline(OpPassManager &manager) {
  manager.addPass(createAttnToLinalgPass());
}

void fa3::buildLaunchLoweringPipeline(OpPassManager &manager,
                                      StringRef streamFunction) {
  addForEachModule(manager, [&](OpPassManager &own, bool) {
    own.addPass(createLaunchToRuntimePass({streamFunction.str()}));
  });
}

void fa3::registerDialects(DialectRegistry &registry) {
  registry.insert<attn::AttnDialect, KernelDialect, tile::TileDialect,
                  async::AsyncDialect, arith::ArithDialect, func::FuncDialect,
                  gpu::GPUDialect, linalg::LinalgDialect, math::MathDialect,
                  memref::MemRefDialect, NVVM::NVVMDialect, scf::SCFDialect,
                  tensor::TensorDialect>();
  // What exporters put around an attention.
  registry.insert<affine::AffineDialect, bufferization::BufferizationDialect,
                  cf::ControlFlowDialect, complex::ComplexDialect,
                  index::IndexDialect, ml_program::MLProgramDialect,
                  ub::UBDialect>();
  func::registerInlinerExtension(registry);
  registerAttnDecompositions(registry);
  registerLaunchBufferization(registry);
}

void fa3::registerPasses() {
  // MLIR refuses a second pipeline of the same name.
  if (PassPipelineInfo::lookup("fa3-pipeline"))
    return;
  registerAttnPasses();
  registerTilePasses();
  registerAsyncPasses();
  registerLoweringPasses();
  registerTargetPasses();
  registerNestedModulesPass();
  PassPipelineRegistration<PipelineOptions>(
      "fa3-pipeline", "Compile each attention to a launch of an sm_90a kernel",
      buildPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "fa3-outlining-pipeline",
      "The first half of fa3-pipeline: move each attention into a kernel",
      buildOutliningPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "fa3-kernel-pipeline",
      "The second half of fa3-pipeline: compile the kernels",
      buildKernelPipeline);
}
