//===- Barriers.cpp -------------------------------------------------------===//
//
// Models mbarriers, the TMA loads that complete on them, and ping-pong turns.
//
// An mbarrier's phase completes when all of its arrivals have been made and all
// of its expected bytes have landed. The hardware lets a wait name only the
// parity of a phase, so a role that is two phases off would wait for the wrong
// one unnoticed. The model counts whole phases instead, and requires:
//
// 1. Each role waits for a barrier's phases in order, and skips none.
// 2. No further phase completes before the role has observed the awaited one.
// 3. A load starts only after an arrival has announced its bytes. In a
//    cluster it may come sooner, from the other block.
//
//===----------------------------------------------------------------------===//

#include "Multiprocessor.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3::interpreter;

/// The largest count of arrivals, or of bytes, that an mbarrier can hold.
static constexpr int64_t kMaxCount = (1 << 20) - 1;

size_t Multiprocessor::createBarriers(int64_t count, bool filled) {
  size_t first = barriers.size();
  for (int64_t index : llvm::seq(count))
    barriers.push_back({index, addComponent(), filled});
  return first;
}

LogicalResult Multiprocessor::initialize(Operation *op, size_t barrier,
                                         int64_t arrivals) {
  if (arrivals < 1 || arrivals > kMaxCount)
    return fault(op, "wrong arrival count")
           << "an mbarrier cannot count " << arrivals;
  barriers[barrier].arrivalsPerPhase = barriers[barrier].arrivalsLeft =
      arrivals;
  return success();
}

LogicalResult Multiprocessor::verifyInitialized(Operation *op,
                                                const Barrier &barrier) const {
  if (barrier.arrivalsPerPhase == 0)
    return fault(op, "read of unwritten memory")
           << "mbarrier " << barrier.indexInGroup << " was never initialized";
  return success();
}

LogicalResult Multiprocessor::verifyBytes(Operation *op,
                                          const Barrier &barrier) const {
  if (barrier.bytesStarted <= barrier.bytesExpected ||
      (peer && barrier.arrivalsLeft > 0))
    return success();
  return fault(op, "wrong byte count")
         << "mbarrier " << barrier.indexInGroup << " expects "
         << barrier.bytesExpected << " bytes, but this copy makes it "
         << barrier.bytesStarted;
}

void Multiprocessor::completePhaseIfDone(Barrier &barrier) {
  if (barrier.arrivalsLeft != 0 ||
      barrier.bytesArrived != barrier.bytesExpected)
    return;
  ++barrier.phase;
  barrier.gathered.tick(barrier.component);
  barrier.published = barrier.gathered;
  barrier.arrivalsLeft = barrier.arrivalsPerPhase;
  barrier.bytesExpected = barrier.bytesStarted = barrier.bytesArrived = 0;
}

LogicalResult Multiprocessor::arrive(Operation *op, Role &role, size_t index,
                                     int64_t expectedBytes) {
  Barrier &barrier = barriers[index];
  if (failed(verifyInitialized(op, barrier)))
    return failure();
  if (expectedBytes < 0 || expectedBytes > kMaxCount)
    return fault(op, "wrong byte count")
           << "an mbarrier cannot expect " << expectedBytes;
  if (barrier.arrivalsLeft == 0)
    return fault(op, "wrong arrival count")
           << role.name << " arrives once too often; " << explainWait(index);
  --barrier.arrivalsLeft;
  barrier.bytesExpected += expectedBytes;
  if (failed(verifyBytes(op, barrier)))
    return failure();
  barrier.gathered.join(role.clock);
  // What the role does after arriving is not ordered before any waiter.
  role.clock.tick(role.component);
  completePhaseIfDone(barrier);
  return success();
}

Progress Multiprocessor::wait(Operation *op, Role &role, size_t index,
                              bool parity) {
  Barrier &barrier = barriers[index];
  if (failed(verifyInitialized(op, barrier)))
    return Progress::Failed;

  // `awaitedPhases` is how many phases must be complete. A new barrier acts as
  // if a phase of parity 1 had just completed, which lets a producer's first
  // wait for a free slot pass at once. A wait for data must never use that.
  auto last = barrier.awaited.find(role.component);
  bool isFirst = last == barrier.awaited.end();
  uint64_t awaitedPhases =
      isFirst ? !parity || barrier.isFilled : last->second + 1;
  if (parity != (awaitedPhases % 2 == 0)) {
    fault(op, "wrong parity")
        << role.name << " waits for parity " << int{parity}
        << ", but its next phase of mbarrier " << barrier.indexInGroup
        << " is number " << awaitedPhases - 1;
    return Progress::Failed;
  }
  if (barrier.phase > awaitedPhases) {
    fault(op, "wrong parity")
        << role.name << " has been lapped: it waits for " << awaitedPhases
        << " phases of mbarrier " << barrier.indexInGroup << ", but "
        << barrier.phase << " are complete";
    return Progress::Failed;
  }
  if (barrier.phase < awaitedPhases)
    return Progress::Blocked;
  barrier.awaited[role.component] = awaitedPhases;
  role.clock.join(barrier.published);
  return Progress::Done;
}

std::string Multiprocessor::explainWait(size_t index) const {
  const Barrier &barrier = barriers[index];
  std::string state =
      llvm::formatv("phase {0} (parity {1}) of mbarrier {2} ", barrier.phase,
                    barrier.phase % 2, barrier.indexInGroup);
  if (barrier.arrivalsLeft > 0)
    return llvm::formatv("{0}lacks {1} of {2} arrivals", state,
                         barrier.arrivalsLeft, barrier.arrivalsPerPhase);
  if (barrier.bytesStarted == barrier.bytesExpected)
    return state + "is waiting for its copies";
  return llvm::formatv(
      "{0}has a wrong byte count: it expects {1}, and copies bring {2}", state,
      barrier.bytesExpected, barrier.bytesStarted);
}

LogicalResult Multiprocessor::startCopy(Operation *op, const Role &role,
                                        size_t index, Span span,
                                        std::vector<Element> elements) {
  Barrier &barrier = barriers[index];
  if (failed(verifyInitialized(op, barrier)))
    return failure();
  barrier.bytesStarted += span.size;
  if (failed(verifyBytes(op, barrier)))
    return failure();
  copies.push_back({index, span, std::move(elements)});
  // The write may land at any time from now on, so it is checked now. It is
  // visible only to a role that waits for the phase.
  return write(op, role, span, barrier.getCompletion(op));
}

void Multiprocessor::finishCopy(size_t index) {
  assert(index < copies.size() && "no such load is in flight");
  const Copy &copy = copies[index];
  size_t elementBytes = copy.span.size / copy.elements.size();
  for (auto [offset, element] : llvm::enumerate(copy.elements))
    memory.write(copy.span.begin + offset * elementBytes, element);
  Barrier &barrier = barriers[copy.barrier];
  barrier.bytesArrived += copy.span.size;
  assert(barrier.bytesArrived <= barrier.bytesStarted &&
         "a load completes in the phase in which it started");
  completePhaseIfDone(barrier);
  copies.erase(copies.begin() + index);
}

LogicalResult Multiprocessor::passTurn(Operation *op, Role &role, int64_t to) {
  // On a GPU, two passes would together complete the named barrier, and wake no
  // consumer.
  if (!turns.try_emplace(to, Turn{op, role.clock}).second)
    return fault(op, "unbalanced named barrier")
           << role.name << " passes the turn again before consumer " << to
           << " took it";
  role.clock.tick(role.component);
  return success();
}

Progress Multiprocessor::takeTurn(Role &role, int64_t consumer) {
  auto turn = turns.find(consumer);
  if (turn == turns.end())
    return Progress::Blocked;
  role.clock.join(turn->second.clock);
  turns.erase(turn);
  return Progress::Done;
}
