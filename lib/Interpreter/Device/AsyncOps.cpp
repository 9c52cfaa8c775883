//===- AsyncOps.cpp -------------------------------------------------------===//
//
// Executes the async level: roles, rings, turns and asynchronous MMAs.
//
// A ring is modelled with the mbarriers that it is later lowered to, so both
// levels report the same faults. Each slot has a "full" barrier, on which the
// producer arrives, and an "empty" barrier, on which each consumer arrives. A
// role's n-th use of a ring takes slot `n % depth`, in round `n / depth`:
//
//   produce   wait for empty, arrive on full with the bytes, start the load
//   publish   wait for empty, write a consumer's rows, arrive on full
//   acquire   wait for full
//   release   arrive on empty
//   widen     wait for full and for empty, extend, arrive on the two others
//   drain     wait for the turn and full, add, arrive on empty, pass the turn
//
// Any op that waits may be tried many times, and must change nothing that
// another role can see until its wait has succeeded.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;
using namespace mlir::fa3::interpreter;

static LogicalResult execute(Agent &agent, tile::RingOp op) {
  Multiprocessor &multiprocessor = agent.multiprocessor;
  FailureOr<Span> slots = multiprocessor.allocate(op, op.getType().getBytes());
  if (failed(slots))
    return failure();
  int64_t consumers = 1;
  for (auto roles : op->getBlock()->getOps<RolesOp>())
    consumers = roles.getCount();
  RingBarriers barriers(op, consumers);
  int64_t pairs = barriers.pairs;
  Datum ring{nullptr,
             Span(*slots),
             {multiprocessor.createBarriers(pairs, /*filled=*/true), pairs},
             {multiprocessor.createBarriers(pairs, /*filled=*/false), pairs}};
  for (int64_t pair : llvm::seq(pairs))
    if (failed(multiprocessor.initialize(op, ring.full.first + pair,
                                         barriers.fillers)) ||
        failed(multiprocessor.initialize(op, ring.empty.first + pair,
                                         barriers.emptiers)))
      return failure();
  agent.set(op, ring);
  return success();
}

/// Returns the memory and the barriers of the tile number `count` of `ring`.
static Datum getSlot(Agent &agent, Value ring, int64_t count) {
  const Datum &whole = agent.get(ring);
  int64_t depth = cast<tile::RingType>(ring.getType()).getDepth(),
          pairs = whole.full.count, bytes = whole.shared->size / depth;
  return {nullptr,
          Span{whole.shared->begin + count % depth * bytes, bytes},
          {whole.full.first + count % pairs, 1},
          {whole.empty.first + count % pairs, 1}};
}

/// Tries to wait until the agent's next slot of `ring` is full, or empty if not
/// `full`. Sets `slot` either way, but advances in the ring only on success.
static Progress takeSlot(Agent &agent, Operation *op, Value ring, bool full,
                         Datum &slot) {
  const Datum &whole = agent.get(ring);
  int64_t &count =
      (isa<PublishOp>(op) ? agent.publishCounts : agent.ringCounts)[ring];
  int64_t depth = cast<tile::RingType>(ring.getType()).getDepth(),
          pairs = whole.full.count;
  slot = getSlot(agent, ring, count);
  // A slot is empty once the tile `depth` before has left. Counting that from a
  // round earlier keeps it from being negative, and flips its parity.
  int64_t awaited = full ? count : count - depth + pairs;
  bool isOddRound = awaited / pairs % 2 == 1;
  Progress progress =
      agent.wait(op, (full ? whole.full : whole.empty).first + awaited % pairs,
                 full ? isOddRound : !isOddRound);
  if (progress == Progress::Done)
    ++count;
  return progress;
}

static Progress execute(Agent &agent, ProduceOp op) {
  Datum slot;
  if (Progress progress =
          takeSlot(agent, op, op.getRing(), /*full=*/false, slot);
      progress != Progress::Done)
    return progress;
  return toProgress(startLoad(agent, op, op.getRing().getType().getPanels(),
                              op.getIndices(), op.getDims(), op.getSource(),
                              *slot.shared, slot.full.first));
}

static Progress execute(Agent &agent, PublishOp op) {
  Datum slot;
  Progress progress = takeSlot(agent, op, op.getRing(), /*full=*/false, slot);
  if (progress != Progress::Done)
    return progress;
  if (failed(stageRows(agent, op, op.getValue(),
                       op.getRing().getType().getPanels(), *slot.shared)))
    return Progress::Failed;
  return toProgress(
      agent.multiprocessor.arrive(op, agent.role, slot.full.first));
}

static Progress execute(Agent &agent, DrainOp op) {
  if (int64_t &count = agent.ringCounts[op.getRing()];
      count % hopper::kWriters != agent.writer) {
    ++count;
    return Progress::Done;
  }
  Value counts = op.getCounts();
  Progress progress =
      counts ? awaitCount(agent, op, counts, op.getPlace(), op.getBefore())
             : Progress::Done;
  Datum slot;
  if (progress == Progress::Done)
    progress = takeSlot(agent, op, op.getRing(), /*full=*/true, slot);
  if (progress != Progress::Done)
    return progress;

  Multiprocessor &multiprocessor = agent.multiprocessor;
  tile::RingType ring = op.getRing().getType();
  tile::Panels panels = ring.getPanels();
  Tensor part(ring.getSlot().getShape());
  for (int64_t row : llvm::seq(part.shape[0]))
    for (int64_t column : llvm::seq(part.shape[1]))
      part.at(row, column) =
          multiprocessor.getMemory()
              .elements[slot.shared->begin +
                        panels.getElementOffset(row, column)];
  if (failed(multiprocessor.read(op, agent.role, *slot.shared)) ||
      failed(addWindow(agent, op, agent.getTensor(op.getDest()),
                       agent.getIntegers(op.getIndices()), op.getDims(), part,
                       counts && agent.getInteger(op.getBefore()) == 0)) ||
      failed(multiprocessor.arrive(op, agent.role, slot.empty.first)))
    return Progress::Failed;
  finishAdditions(agent);
  return toProgress(endTurn(agent, op));
}

static Progress execute(Agent &agent, async::WidenOp op) {
  // An earlier try may have taken the first slot already.
  Datum from, to;
  Progress progress = Progress::Done;
  if (agent.ringCounts.lookup(op.getFrom()) ==
      agent.ringCounts.lookup(op.getTo()))
    progress = takeSlot(agent, op, op.getFrom(), /*full=*/true, from);
  if (progress == Progress::Done)
    progress = takeSlot(agent, op, op.getTo(), /*full=*/false, to);
  if (progress != Progress::Done)
    return progress;
  from = getSlot(agent, op.getFrom(), agent.ringCounts[op.getFrom()] - 1);
  return toProgress(success(
      succeeded(widenLines(agent, op, op.getFrom().getType().getSlot(),
                           *from.shared, op.getTo().getType().getSlot(),
                           *to.shared)) &&
      succeeded(agent.multiprocessor.arrive(op, agent.role, to.full.first)) &&
      succeeded(
          agent.multiprocessor.arrive(op, agent.role, from.empty.first))));
}

/// Takes a `hand_over` or a `take_over`.
template <typename OpT>
static Progress moveTiles(Agent &agent, OpT op) {
  constexpr bool takes = std::is_same_v<OpT, TakeOverOp>;
  Datum slot;
  Progress progress = takeSlot(agent, op, op.getRing(), /*full=*/takes, slot);
  if (progress != Progress::Done)
    return progress;
  Span rest = *slot.shared;
  for (Value tile : op.getTiles()) {
    if (failed(
            (takes ? restoreRegisters : saveRegisters)(agent, op, tile, rest)))
      return Progress::Failed;
    rest.begin += countSavedBytes(tile.getType());
  }
  return toProgress(agent.multiprocessor.arrive(
      op, agent.role, (takes ? slot.empty : slot.full).first));
}

static Progress execute(Agent &agent, SendOp op) {
  Datum slot;
  Progress progress = takeSlot(agent, op, op.getRing(), /*full=*/false, slot);
  if (progress != Progress::Done)
    return progress;
  if (failed(writeNumber(agent, op, *slot.shared, op.getValue())))
    return Progress::Failed;
  return toProgress(
      agent.multiprocessor.arrive(op, agent.role, slot.full.first));
}

static Progress execute(Agent &agent, ReceiveOp op) {
  Datum slot;
  Progress progress = takeSlot(agent, op, op.getRing(), /*full=*/true, slot);
  if (progress != Progress::Done)
    return progress;
  if (failed(readNumber(agent, op, *slot.shared)))
    return Progress::Failed;
  return toProgress(
      agent.multiprocessor.arrive(op, agent.role, slot.empty.first));
}

static Progress execute(Agent &agent, AcquireOp op) {
  Datum slot;
  Progress progress = takeSlot(agent, op, op.getRing(), /*full=*/true, slot);
  agent.set(op, slot);
  return progress;
}

static LogicalResult execute(Agent &agent, ReleaseOp op) {
  const Datum &slot = agent.get(op.getSlot());
  if (failed(
          agent.multiprocessor.verifyNotReading(op, agent.role, *slot.shared)))
    return failure();
  return agent.multiprocessor.arrive(op, agent.role, slot.empty.first);
}

/// The tensor cores may read their operands at any time between the start and
/// the wait. The product is computed at the start and the read stays open until
/// the wait, so a write at any moment in between is a fault.
static LogicalResult execute(Agent &agent, MmaStartOp op) {
  auto product = multiply(agent, op, Product(op));
  if (failed(product))
    return failure();
  agent.mmaReads.push_back(product->second);
  Datum pending{product->first};
  pending.mmaNumber = ++agent.numMmas;
  agent.set(op, pending);
  return success();
}

/// MMAs retire in order, as with `wgmma.wait_group`, so a wait also ends the
/// reads of all older MMAs.
static LogicalResult execute(Agent &agent, MmaWaitOp op) {
  Datum pending = agent.get(op.getPending());
  auto younger = static_cast<size_t>(agent.numMmas - pending.mmaNumber);
  for (; agent.mmaReads.size() > younger; agent.mmaReads.pop_front())
    agent.multiprocessor.finishRead(agent.mmaReads.front());
  agent.set(op, pending.tensor);
  return success();
}

static LogicalResult execute(Agent &agent, StampOp op) {
  TraceAttr trace = agent.launch.trace;
  uint64_t role = agent.getInteger(op.getRole());
  if (!trace || role >= trace.getRoles())
    return op.emitOpError("needs a kernel with a trace of this role");
  // Stamps beyond the capacity all go to one overflow entry, whose number then
  // tells how many there were.
  size_t place =
      trace.getStart(role) + std::min(agent.numStamps++, trace.getCapacity());
  if (agent.getInteger(op.getRecords()))
    agent.launch.stamps[place] = {agent.launch.clock, op.getSite(),
                                  agent.numStamps, 0};
  return success();
}

std::optional<Progress> interpreter::executeAsyncOp(Agent &agent,
                                                    Operation *op) {
  auto give = [&](int64_t value) {
    agent.setInteger(op->getResult(0), value);
    return Progress::Done;
  };
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<ProduceOp, PublishOp, AcquireOp, DrainOp, SendOp, ReceiveOp,
            async::WidenOp>([&](auto typed) { return execute(agent, typed); })
      .Case<tile::RingOp, ReleaseOp, MmaStartOp, MmaWaitOp, StampOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Case<HandOverOp, TakeOverOp>(
          [&](auto typed) { return moveTiles(agent, typed); })
      .Case([&](RolesOp roles) { return runRoles(agent, roles); })
      .Case([&](WriterIdOp) { return give(*agent.writer); })
      .Case([&](ConsumerIdOp) { return give(*agent.consumer); })
      // An agent stands for all of its threads, and so includes its own leader.
      // The block's leader is not among the consumers. A true i1 is -1.
      .Case([&](LeaderOp leader) {
        return give(leader.getOfBlock() && agent.consumer ? 0 : -1);
      })
      .Case([&](ConsumerSyncOp) { return Progress::Done; })
      .Case([&](TurnWaitOp) {
        return agent.multiprocessor.takeTurn(agent.role, *agent.consumer);
      })
      .Case([&](TurnPassOp) {
        int64_t next = (*agent.consumer + 1) % agent.numConsumers;
        return toProgress(agent.multiprocessor.passTurn(op, agent.role, next));
      })
      .Default(std::nullopt);
}
