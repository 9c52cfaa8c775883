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
// 2. Raising a count releases what the agent knows. A wait acquires what was
//    released until the count reached the value that it waits for.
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

/// Fails unless element `index` of `memory` can be written and, if that
/// `isRead`, has been.
static LogicalResult verifyUpdatable(Agent &agent, Operation *op,
                                     Tensor &memory, int64_t index,
                                     bool isRead = true) {
  if (!agent.launch.writers.contains(&memory))
    return agent.fault(op, "out of bounds")
           << "this writes to an input of the launch";
  if (isRead && !memory.isWritten(index))
    return agent.fault(op, "read of unwritten memory")
           << "nothing has written element " << memory.describe(index);
  return success();
}

static FailureOr<Element *> getCount(Agent &agent, Operation *op, Value counts,
                                     ValueRange place) {
  Tensor &memory = agent.getTensor(counts);
  SmallVector<int64_t> position = agent.getIntegers(place);
  // A turn of a whole tile takes the first piece's count.
  position.resize(memory.shape.size(), 0);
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
  for (const auto &[value, known] : agent.launch.sums.released[*count])
    if (value <= wanted)
      agent.additions.join(known);
  return Progress::Done;
}

LogicalResult interpreter::raiseCount(Agent &agent, Operation *op, Value counts,
                                      ValueRange place, int64_t amount) {
  FailureOr<Element *> count = getCount(agent, op, counts, place);
  if (failed(count))
    return failure();
  (*count)->integer += amount;
  agent.launch.sums.released[*count][(*count)->integer] = agent.additions;
  return success();
}

LogicalResult interpreter::addWindow(Agent &agent, Operation *op,
                                     Tensor &memory, ArrayRef<int64_t> origin,
                                     ArrayRef<int64_t> dims,
                                     const Tensor &window, bool isFirst) {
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
    if (failed(verifyUpdatable(agent, op, memory, *to, /*isRead=*/!isFirst)))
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
    double sum = window.elements[from].real;
    if (!isFirst)
      sum += memory.elements[*to].real;
    memory.write(*to, real(static_cast<float>(sum)));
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
                       agent.getIntegers(origin), dims, agent.getTensor(part),
                       counts && agent.getInteger(op.getBefore()) == 0)))
    return Progress::Failed;
  finishAdditions(agent);
  return toProgress(endTurn(agent, op));
}

std::optional<Progress> interpreter::executeSumOp(Agent &agent, Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case([&](attn::AccumulateOp sum) {
        return accumulate(
            agent, sum, sum.getPart(), sum.getOffsets(),
            llvm::to_vector(llvm::seq(sum.getPart().getType().getRank())));
      })
      .Case([&](attn::StoreOp store) {
        return toProgress(addWindow(
            agent, op, agent.getTensor(store.getDest()),
            agent.getIntegers(store.getOffsets()),
            llvm::to_vector(llvm::seq(store.getPart().getType().getRank())),
            agent.getTensor(store.getPart()), /*isFirst=*/true));
      })
      .Case([&](tile::AccumulateOp sum) {
        return accumulate(agent, sum, sum.getValue(), sum.getIndices(),
                          sum.getDims());
      })
      .Case([&](async::AwaitCountOp await) {
        return awaitCount(agent, op, await.getCounts(), await.getPlace(),
                          await.getValue());
      })
      .Case([&](async::RaiseCountOp raise) {
        return toProgress(raiseCount(agent, op, raise.getCounts(),
                                     raise.getPlace(),
                                     agent.getInteger(raise.getValue())));
      })
      .Default(std::nullopt);
}
