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
struct ThreadBlock {
  ThreadBlock(Agent &parent, scf::ForallOp grid, ArrayRef<int64_t> position)
      : multiprocessor(llvm::formatv("seed {0}, block {1}",
                                     parent.launch.options.seed,
                                     llvm::interleaved_array(position).str())),
        agent(parent, multiprocessor, "the block") {
    agent.block = ++parent.launch.numBlocks;
    for (auto [variable, index] : llvm::zip(grid.getInductionVars(), position))
      agent.setInteger(variable, index);
  }

  Multiprocessor multiprocessor;
  Agent agent;
};
} // namespace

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

static LogicalResult runSideBySide(Agent &parent, scf::ForallOp grid,
                                   ArrayRef<int64_t> counts) {
  Launch &launch = parent.launch;
  std::vector<SmallVector<int64_t>> positions;
  (void)forEachPosition(counts, [&](ArrayRef<int64_t> position) {
    positions.emplace_back(position);
    return success();
  });
  if (!grid.getOps<async::RolesOp>().empty())
    llvm::shuffle(positions.begin(), positions.end(), launch.random);
  size_t room = launch.options.residentBlocks -
                launch.options.seed % launch.options.residentBlocks;

  std::list<ThreadBlock> resident;
  for (ArrayRef waiting = positions; !waiting.empty() || !resident.empty();) {
    while (!waiting.empty() && resident.size() < room)
      resident.emplace_back(parent, grid, waiting.consume_front())
          .agent.enter(*grid.getBody());
    uint64_t before = launch.progress;
    for (ThreadBlock &block : resident)
      if (failed(runForAWhile(block.agent)) ||
          (block.agent.hasEnded() &&
           failed(collect(parent, grid, block.agent))))
        return failure();
    resident.remove_if(
        [](ThreadBlock &block) { return block.agent.hasEnded(); });
    if (launch.progress != before)
      continue;
    InFlightDiagnostic error = parent.fault(grid, "deadlock");
    error << "none of " << resident.size() << " resident blocks can go on, and "
          << waiting.size() << " have not started";
    explainWaits(resident.front().agent, error);
    return error;
  }
  return success();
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
  if (agent.launch.blocksWait)
    return runSideBySide(agent, grid, counts);
  return forEachPosition(counts, [&](ArrayRef<int64_t> position) {
    ThreadBlock block(agent, grid, position);
    return failure(failed(block.agent.run(*grid.getBody())) ||
                   failed(collect(agent, grid, block.agent)));
  });
}
