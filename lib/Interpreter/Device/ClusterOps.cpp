//===- ClusterOps.cpp -----------------------------------------------------===//
//
// Executes the ops with which a block reaches the other one of its cluster.
// Both have the same program, and so the same numbers for their barriers and
// the same spans. A multicast load is in SharedMemoryOps.cpp.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

static LogicalResult execute(Agent &agent, async::ArriveAtPeerOp op) {
  if (op.getPredicate() && !agent.getInteger(op.getPredicate()))
    return success();
  FailureOr<size_t> barrier =
      getBarrier(agent, op, op.getBarriers(), op.getMbarId());
  FailureOr<Multiprocessor *> peer =
      agent.multiprocessor.reachPeer(op, agent.role);
  return failure(failed(barrier) || failed(peer) ||
                 failed((*peer)->arrive(op, agent.role, *barrier)));
}

static LogicalResult execute(Agent &agent, async::StoreAtPeerOp op) {
  FailureOr<Span> line =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              hopper::kPanelRowBytes, hopper::kPanelRowBytes);
  FailureOr<Multiprocessor *> peer =
      agent.multiprocessor.reachPeer(op, agent.role);
  if (failed(line) || failed(peer))
    return failure();
  (*peer)->getMemory().write(line->begin,
                             integer(agent.getInteger(op.getValue())));
  return (*peer)->write(op, agent.role, *line);
}

std::optional<Progress> interpreter::executeClusterOp(Agent &agent,
                                                      Operation *op) {
  Multiprocessor &own = agent.multiprocessor;
  // Inside a role, an agent would not stand for all of the block's threads.
  if (isa<NVVM::ClusterArriveOp, NVVM::ClusterWaitOp>(op) &&
      (!own.peer || op->getParentOfType<async::RolesOp>()))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<async::ArriveAtPeerOp, async::StoreAtPeerOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Case([&](tile::BlockRankOp rank) {
        agent.setInteger(rank, own.rank);
        return Progress::Done;
      })
      .Case([&](NVVM::ClusterArriveOp) {
        own.arrival = agent.role.clock;
        return Progress::Done;
      })
      .Case([&](NVVM::ClusterWaitOp) {
        const std::optional<Clock> &arrival = own.peer->arrival;
        if (arrival)
          agent.role.clock.join(*arrival);
        return arrival ? Progress::Done : Progress::Blocked;
      })
      // Scopes are not modelled.
      .Case([](NVVM::MembarOp) { return Progress::Done; })
      .Default(std::nullopt);
}
