//===- Grid.cpp -----------------------------------------------------------===//
//
// Runs each iteration of a kernel's grid as a thread block, with its own shared
// memory. Blocks run one after another, unless work items take turns at a sum:
//
// 1. The seed then decides how many blocks are resident, from one up to all
//    that the launch counts on. Another starts only when one has ended.
// 2. Once a kernel has roles, blocks start in a seeded order, since the GPU
//    promises none. Before that its grid stands for work items, in order.
// 3. Resident blocks run in turn, each for a seeded number of steps. If none of
//    them gets any further, the launch is deadlocked.
//
// The two blocks of a cluster always run side by side, as in rule 3.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

namespace {
/// The blocks that run one iteration of a grid: one, or the two of a cluster.
struct Cluster {
  /// `variables` take the `position`.
  Cluster(Agent &parent, ValueRange variables, ArrayRef<int64_t> position);

  bool hasEnded() const {
    return llvm::all_of(blocks, std::mem_fn(&Agent::hasEnded));
  }

  std::deque<Multiprocessor> multiprocessors;
  std::deque<Agent> blocks;
};
} // namespace

Cluster::Cluster(Agent &parent, ValueRange variables,
                 ArrayRef<int64_t> position) {
  Launch &launch = parent.launch;
  for (int64_t rank : llvm::seq(launch.clusterSize))
    multiprocessors.emplace_back(
        llvm::formatv("seed {0}, block {1}{2}", launch.options.seed,
                      llvm::interleaved_array(position).str(),
                      rank == 0 ? "" : ", the second of its cluster"),
        rank);
  for (Multiprocessor &own : multiprocessors) {
    if (launch.clusterSize > 1)
      own.peer = &multiprocessors[1 - own.rank];
    Agent &block = blocks.emplace_back(parent, own, "the block");
    block.block = ++launch.numBlocks;
    for (auto [variable, index] : llvm::zip(variables, position))
      block.setInteger(variable, index);
  }
}

/// Puts the slices of an ended `block` in the results of `grid`.
static LogicalResult collect(Agent &parent, scf::ForallOp grid, Agent &block) {
  for (Operation &op : grid.getTerminator().getYieldingOps()) {
    auto slice = dyn_cast<tensor::ParallelInsertSliceOp>(op);
    if (!slice)
      return op.emitOpError("cannot be interpreted");
    Value result = grid.getTiedOpResult(
        grid.getTiedOpOperand(cast<BlockArgument>(slice.getDest())));
    if (failed(insertSlice(block, slice, parent.getTensor(result))))
      return failure();
  }
  return success();
}

static LogicalResult runForAWhile(Agent &block) {
  Launch &launch = block.launch;
  for (uint64_t left = 1 + launch.random() % 1000;
       left > 0 && !block.hasEnded(); --left) {
    Progress progress = block.step();
    if (progress != Progress::Done)
      return failure(progress == Progress::Failed);
    ++launch.progress;
  }
  return success();
}

/// Runs `body` at each of the `positions`, with `room` for so many at once.
static LogicalResult runSideBySide(Agent &parent, Block &body,
                                   ArrayRef<SmallVector<int64_t>> positions,
                                   size_t room) {
  Launch &launch = parent.launch;
  auto grid = dyn_cast<scf::ForallOp>(body.getParentOp());
  SmallVector<Value> variables =
      grid ? grid.getInductionVars() : SmallVector<Value>();
  std::list<Cluster> resident;
  for (ArrayRef waiting = positions; !waiting.empty() || !resident.empty();) {
    while (!waiting.empty() && resident.size() < room)
      for (Agent &block :
           resident.emplace_back(parent, variables, waiting.consume_front())
               .blocks)
        block.enter(body);
    uint64_t before = launch.progress;
    for (Cluster &cluster : resident) {
      for (Agent &block : cluster.blocks)
        if (failed(runForAWhile(block)))
          return failure();
      if (grid && cluster.hasEnded() &&
          failed(collect(parent, grid, cluster.blocks.front())))
        return failure();
    }
    resident.remove_if(std::mem_fn(&Cluster::hasEnded));
    if (launch.progress != before)
      continue;
    InFlightDiagnostic error = parent.fault(body.getParentOp(), "deadlock");
    error << "none of " << resident.size() * launch.clusterSize
          << " resident blocks can go on, and "
          << waiting.size() * launch.clusterSize << " have not started";
    for (const Agent &block : resident.front().blocks)
      explainWaits(block, error);
    return error;
  }
  return success();
}

static LogicalResult runSideBySide(Agent &parent, scf::ForallOp grid,
                                   ArrayRef<int64_t> counts) {
  Launch &launch = parent.launch;
  std::vector<SmallVector<int64_t>> positions;
  (void)forEachPosition(counts, [&](ArrayRef<int64_t> position) {
    positions.emplace_back(position);
    return success();
  });
  if (!launch.blocksWait)
    return runSideBySide(parent, *grid.getBody(), positions, /*room=*/1);
  if (!grid.getOps<async::RolesOp>().empty())
    llvm::shuffle(positions.begin(), positions.end(), launch.random);
  return runSideBySide(parent, *grid.getBody(), positions,
                       launch.options.residentBlocks -
                           launch.options.seed % launch.options.residentBlocks);
}

LogicalResult interpreter::runCluster(Agent &agent, Block &body) {
  return runSideBySide(agent, body, {SmallVector<int64_t>()}, /*room=*/1);
}

static bool takesTurns(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<attn::AccumulateOp, tile::AccumulateOp, async::DrainOp>(
          [](auto sum) { return sum.getCounts() != nullptr; })
      .Default(isa<async::AwaitCountOp, async::RaiseCountOp>(op));
}

LogicalResult interpreter::runGrid(Agent &agent, scf::ForallOp grid) {
  SmallVector<int64_t> counts = agent.getIntegers(grid.getMixedUpperBound());
  agent.launch.gridSize = *countElements(counts);
  for (auto [result, inner, init] : llvm::zip(
           grid.getResults(), grid.getRegionOutArgs(), grid.getOutputs())) {
    agent.set(inner, agent.get(init));
    agent.set(result, std::make_shared<Tensor>(agent.getTensor(init)));
  }
  grid.walk([&](Operation *op) { agent.launch.blocksWait |= takesTurns(op); });
  if (agent.launch.runsSideBySide())
    return runSideBySide(agent, grid, counts);
  return forEachPosition(counts, [&](ArrayRef<int64_t> position) {
    Cluster alone(agent, grid.getInductionVars(), position);
    Agent &block = alone.blocks.front();
    return failure(failed(block.run(*grid.getBody())) ||
                   failed(collect(agent, grid, block)));
  });
}
