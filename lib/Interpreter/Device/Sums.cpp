//===- Sums.cpp -----------------------------------------------------------===//
//
// Executes additions to global memory, and the counts by which they take turns.
//
// An addition takes effect when it starts. If a kernel takes turns at all, each
// addition to an element must also happen after the one before it, or the
// result would depend on the schedule. Vector clocks over the adding agents
// track that:
//
// 1. An agent knows of its own addition once it has waited for its end.
// 2. Setting a count releases what the agent knows, and a wait that sees the
//    count acquires it.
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

/// Fails unless element `index` of `memory` can be read and written.
static LogicalResult verifyUpdatable(Agent &agent, Operation *op,
                                     Tensor &memory, int64_t index) {
  if (!agent.launch.writers.contains(&memory))
    return agent.fault(op, "out of bounds")
           << "this writes to an input of the launch";
  if (!memory.isWritten(index))
    return agent.fault(op, "read of unwritten memory")
           << "nothing has written element " << memory.describe(index);
  return success();
}

static FailureOr<Element *> getCount(Agent &agent, Operation *op, Value counts,
                                     ValueRange place) {
  Tensor &memory = agent.getTensor(counts);
  SmallVector<int64_t> position = agent.getIntegers(place);
  std::optional<int64_t> index = memory.locate(position);
  if (!index)
    return agent.fault(op, "out of bounds")
           << "there is no count " << llvm::interleaved_array(position).str();
  if (failed(verifyUpdatable(agent, op, memory, *index)))
    return failure();
  return &memory.elements[*index];
}

Progress interpreter::awaitCount(Agent &agent, Operation *op, Value counts,
                                 ValueRange place, Value least) {
  FailureOr<Element *> count = getCount(agent, op, counts, place);
  if (failed(count))
    return Progress::Failed;
  int64_t wanted = agent.getInteger(least);
  if ((*count)->integer < wanted) {
    agent.awaitedCount =
        llvm::formatv("count {0} is {1}, and not yet {2}",
                      llvm::interleaved_array(agent.getIntegers(place)).str(),
                      (*count)->integer, wanted);
    return Progress::Blocked;
  }
  agent.awaitedCount.clear();
  // A wait for less could have passed before this count was set.
  if (wanted == (*count)->integer)
    agent.additions.join(agent.launch.sums.released.lookup(*count));
  return Progress::Done;
}

LogicalResult interpreter::setCount(Agent &agent, Operation *op, Value counts,
                                    ValueRange place, Value value) {
  FailureOr<Element *> count = getCount(agent, op, counts, place);
  if (failed(count))
    return failure();
  (*count)->integer = agent.getInteger(value);
  agent.launch.sums.released[*count] = agent.additions;
  return success();
}

LogicalResult interpreter::addWindow(Agent &agent, Operation *op,
                                     Tensor &memory, ArrayRef<int64_t> origin,
                                     ArrayRef<int64_t> dims,
                                     const Tensor &window) {
  if (llvm::any_of(origin, [](int64_t at) { return at < 0; }))
    return agent.fault(op, "out of bounds")
           << "an addition cannot start at a negative index";
  SumOrder &order = agent.launch.sums;
  if (!agent.adder)
    agent.adder = order.numAdders++;
  std::vector<SumOrder::Addition> &latest = order.latest[&memory];
  latest.resize(memory.size());
  auto add = [&](int64_t from, int64_t, ArrayRef<int64_t> at) -> LogicalResult {
    std::optional<int64_t> to = memory.locate(at);
    if (!to)
      return success();
    if (failed(verifyUpdatable(agent, op, memory, *to)))
      return failure();
    if (!window.isWritten(from))
      return agent.fault(op, "read of unwritten memory")
             << "nothing has written what is added to element "
             << memory.describe(*to);
    SumOrder::Addition earlier = std::exchange(
        latest[*to], {op, *agent.adder, agent.additions[*agent.adder] + 1});
    if (agent.launch.blocksWait &&
        agent.additions[earlier.component] < earlier.time)
      return agent.fault(op, "race between blocks")
             << agent.role.name << " adds to element " << memory.describe(*to)
             << " without waiting for the end of the addition before";
    double &sum = memory.elements[*to].real;
    sum = static_cast<float>(sum + window.elements[from].real);
    return success();
  };
  return forEachInWindow(origin, dims, window.shape, add);
}

void interpreter::finishAdditions(Agent &agent) {
  if (agent.adder)
    agent.additions.tick(*agent.adder);
}

/// Executes a sequential addition of `part`, with its turn.
template <typename OpT>
static Progress accumulate(Agent &agent, OpT op, Value part, ValueRange origin,
                           ArrayRef<int64_t> dims) {
  if (agent.consumer)
    return toProgress(op.emitOpError(
        "cannot be interpreted in a consumer, which must publish"));
  Value counts = op.getCounts();
  if (Progress turn =
          counts ? awaitCount(agent, op, counts, op.getPlace(), op.getBefore())
                 : Progress::Done;
      turn != Progress::Done)
    return turn;
  if (failed(addWindow(agent, op, agent.getTensor(op.getDest()),
                       agent.getIntegers(origin), dims, agent.getTensor(part))))
    return Progress::Failed;
  finishAdditions(agent);
  return toProgress(
      counts ? setCount(agent, op, counts, op.getPlace(), op.getAfter())
             : success());
}

std::optional<Progress> interpreter::executeSumOp(Agent &agent, Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case([&](attn::AccumulateOp sum) {
        return accumulate(
            agent, sum, sum.getPart(), sum.getOffsets(),
            llvm::to_vector(llvm::seq(sum.getPart().getType().getRank())));
      })
      .Case([&](tile::AccumulateOp sum) {
        return accumulate(agent, sum, sum.getValue(), sum.getIndices(),
                          sum.getDims());
      })
      .Case([&](async::AwaitCountOp await) {
        return awaitCount(agent, op, await.getCounts(), await.getPlace(),
                          await.getValue());
      })
      .Case([&](async::SetCountOp set) {
        return toProgress(setCount(agent, op, set.getCounts(), set.getPlace(),
                                   set.getValue()));
      })
      .Default(std::nullopt);
}
