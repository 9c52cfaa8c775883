//===- Pipeline.h -----------------------------------------------*- C++ -*-===//
//
// The whole compiler as one pass pipeline, and the registration of its parts.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_PIPELINE_H
#define FA3_PIPELINE_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::fa3 {

/// How far the pipeline lowers a kernel.
enum class Level { Attn, Tile, Async, Mbarrier, Binary };

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  using Help = llvm::cl::desc;

  Option<std::string> format{
      *this, "format",
      Help("isa for PTX, or bin for a cubin, which needs ptxas"),
      llvm::cl::init("isa")};
  Option<Level> stopAt{
      *this, "stop-at", Help("The level to stop at"),
      llvm::cl::init(Level::Binary),
      llvm::cl::values(
          clEnumValN(Level::Attn, "attn", "attn ops, in kernels of their own"),
          clEnumValN(Level::Tile, "tile", "sequential programs on tiles"),
          clEnumValN(Level::Async, "async", "roles, rings and turns"),
          clEnumValN(Level::Mbarrier, "mbarrier", "mbarriers and TMA copies"),
          clEnumValN(Level::Binary, "binary", "PTX or a cubin"))};
  Option<std::string> computeType{
      *this, "compute-type",
      Help("What f32 inputs are rounded to: bf16 or f16")};
  Option<bool> finiteMasks{
      *this, "finite-masks",
      Help("Fuse a choice of -10000 or less as a mask, as if it were -inf"),
      llvm::cl::init(false)};
  Option<bool> requireAttention{
      *this, "require-attention",
      Help("Fail, and do not just warn, if there is no attention to compile"),
      llvm::cl::init(false)};
  Option<bool> packHeads{
      *this, "pack-heads",
      Help("Give the query heads of one KV head the rows of one tile; if it is "
           "not set, each call's sizes decide"),
      llvm::cl::init(false)};
  Option<unsigned> keySplits{
      *this, "key-splits",
      Help("Parts to share out the keys among; 0 chooses, 1 does not split"),
      llvm::cl::init(0)};
  Option<bool> batchInvariant{
      *this, "batch-invariant",
      Help("Make a row's bits depend only on its query and its visible keys"),
      llvm::cl::init(false)};
  Option<std::string> surveyMasks{
      *this, "survey-masks",
      Help("Find a mask's empty blocks on the device: true, false or auto"),
      llvm::cl::init("auto")};
  Option<bool> fp8Weights{
      *this, "fp8-weights",
      Help("Round the weights to e4m3 where Q, K and V allow it"),
      llvm::cl::init(false)};
  Option<std::string> queryGradient{
      *this, "query-gradient",
      Help("How a backward pass makes dQ: recompute, stored, ordered, "
           "unordered or "
           "auto"),
      llvm::cl::init("auto")};
  Option<unsigned> storedBytes{
      *this, "stored-bytes",
      Help("The most workspace that a backward pass takes for stored dS"),
      llvm::cl::init(1 << 29)};
  Option<bool> divideSums{
      *this, "divide-sums",
      Help("Give dK and dV of wide heads a consumer each, not a kernel each"),
      llvm::cl::init(true)};
  Option<bool> foldStatistics{
      *this, "fold-statistics",
      Help("Let a backward pass subtract the LSE and delta inside its MMAs"),
      llvm::cl::init(true)};
  Option<unsigned> blockM{
      *this, "block-m",
      Help("Queries in a tile: 64, 128, 192 or 256; 0 chooses"),
      llvm::cl::init(0)};
  Option<unsigned> blockN{
      *this, "block-n",
      Help("Keys in a tile: a multiple of 16 up to 256; 0 chooses"),
      llvm::cl::init(0)};
  Option<std::string> keyOrder{
      *this, "key-order",
      Help("The order of the key tiles: forward, backward or auto"),
      llvm::cl::init("auto")};
  Option<unsigned> kStages{*this, "k-stages",
                           Help("Slots in the ring of K tiles; 0 chooses"),
                           llvm::cl::init(0)};
  Option<unsigned> vStages{*this, "v-stages",
                           Help("Slots in the ring of V tiles; 0 chooses"),
                           llvm::cl::init(0)};
  Option<bool> fastMath{
      *this, "fast-math",
      Help("Fold the scale into an FMA, and approximate exp2, log2 and 1/x"),
      llvm::cl::init(true)};
  Option<bool> lazyRescale{
      *this, "lazy-rescale",
      Help("Rescale the output only when a row's max grows much"),
      llvm::cl::init(true)};
  Option<bool> guardSoftmax{
      *this, "guard-softmax",
      Help("Skip a tile's max unless its row sums show that it is needed"),
      llvm::cl::init(true)};
  Option<bool> deferReductions{*this, "defer-reductions",
                               Help("Finish row sums once, after the key loop"),
                               llvm::cl::init(true)};
  Option<bool> clusters{
      *this, "clusters",
      Help("Above head size 256, multicast K and V to pairs of blocks"),
      llvm::cl::init(true)};
  Option<bool> persist{*this, "persist",
                       Help("Let each resident block loop over work items"),
                       llvm::cl::init(true)};
  Option<bool> softwarePipeline{*this, "software-pipeline",
                                Help("Delay PV by one key tile"),
                                llvm::cl::init(true)};
  Option<bool> splitLoops{*this, "split-loops",
                          Help("Take the mask out of the main loop"),
                          llvm::cl::init(true)};
  Option<bool> prefetchGathers{
      *this, "prefetch-gathers",
      Help("Read what varies by column one iteration ahead"),
      llvm::cl::init(true)};
  Option<bool> handOver{
      *this, "hand-over",
      Help("Above head size 256, let one consumer compute the scores for both"),
      llvm::cl::init(true)};
  Option<bool> pingPong{*this, "ping-pong",
                        Help("Make consumers take turns at the tensor cores"),
                        llvm::cl::init(true)};
  Option<bool> trace{*this, "trace",
                     Help("Stamp the clock at each step of one block's roles"),
                     llvm::cl::init(false)};
  Option<unsigned> traceBlock{*this, "trace-block",
                              Help("The block that is traced"),
                              llvm::cl::init(0)};
  Option<unsigned> traceCapacity{*this, "trace-capacity",
                                 Help("How many stamps of each role are kept"),
                                 llvm::cl::init(16384)};
};

/// Adds, to a pass manager on `builtin.module`, the passes that compile each
/// attention to a launch of a `gpu.binary`.
void buildPipeline(OpPassManager &manager, const PipelineOptions &options);

/// The first half of that pipeline. It leaves each attention as a launch, whose
/// kernels are each in a `gpu.module` of their own, and changes the host's code
/// no more.
void buildOutliningPipeline(OpPassManager &manager,
                            const PipelineOptions &options);

/// The second half, which compiles those kernels.
void buildKernelPipeline(OpPassManager &manager,
                         const PipelineOptions &options);

/// Adds the pass that decomposes the `attn` ops to plain linalg, for a host
/// that cannot use a kernel.
void buildFallbackPipeline(OpPassManager &manager);

/// Adds the pass that turns bufferized launches into calls of the runtime. They
/// go on the stream that the C function `streamFunction` returns or, without
/// one, go on the default stream and are waited for.
void buildLaunchLoweringPipeline(OpPassManager &manager,
                                 StringRef streamFunction = "");

/// Adds fa3's dialects, and those that its inputs and outputs are written in.
void registerDialects(DialectRegistry &registry);

/// Makes the passes and the pipelines known by name. It may be called again.
void registerPasses();

} // namespace mlir::fa3

#endif // FA3_PIPELINE_H
