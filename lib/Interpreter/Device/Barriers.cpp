//===- Barriers.cpp -------------------------------------------------------===//
//
// Implements mbarriers, the TMA loads that complete on them, and turns.
//
//===----------------------------------------------------------------------===//

#include "Multiprocessor.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3::interpreter;

/// The range of an mbarrier's counts of arrivals and of bytes.
static constexpr int64_t kMaxCount = (1 << 20) - 1;

size_t Multiprocessor::createBarriers(int64_t count, bool filled) {
  size_t first = barriers.size();
  for (int64_t index : llvm::seq(count))
    barriers.push_back({index, numComponents++, filled});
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
  barrier.gathered.join(role.clock);
  role.clock.tick(role.component);
  completePhaseIfDone(barrier);
  return success();
}

Progress Multiprocessor::wait(Operation *op, Role &role, size_t index,
                              bool parity) {
  Barrier &barrier = barriers[index];
  if (failed(verifyInitialized(op, barrier)))
    return Progress::Failed;

  // A role means each phase in turn. Only a wait for a free slot may begin
  // with the odd phase that a new barrier pretends to have completed.
  auto last = barrier.awaited.find(role.component);
  bool isFirst = last == barrier.awaited.end();
  uint64_t phases = isFirst ? !parity || barrier.isFilled : last->second + 1;
  if (parity != (phases % 2 == 0)) {
    fault(op, "wrong parity")
        << role.name << " waits for parity " << int{parity}
        << ", but its next phase of mbarrier " << barrier.indexInGroup
        << " is number " << phases - 1;
    return Progress::Failed;
  }
  if (barrier.phase > phases) {
    fault(op, "wrong parity")
        << role.name << " has been lapped: it waits for " << phases
        << " phases of mbarrier " << barrier.indexInGroup << ", but "
        << barrier.phase << " are complete";
    return Progress::Failed;
  }
  if (barrier.phase < phases)
    return Progress::Blocked;
  barrier.awaited[role.component] = phases;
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
  if (barrier.bytesStarted > barrier.bytesExpected)
    return fault(op, "wrong byte count")
           << "mbarrier " << barrier.indexInGroup << " expects "
           << barrier.bytesExpected << " bytes, but this copy makes it "
           << barrier.bytesStarted;
  copies.push_back({index, span, std::move(elements)});
  return write(op, role, span, barrier.getCompletion(op));
}

void Multiprocessor::finishCopy(size_t index) {
  const Copy &copy = copies[index];
  size_t elementBytes = copy.span.size / copy.elements.size();
  for (auto [offset, element] : llvm::enumerate(copy.elements))
    memory.write(copy.span.begin + offset * elementBytes, element);
  barriers[copy.barrier].bytesArrived += copy.span.size;
  completePhaseIfDone(barriers[copy.barrier]);
  copies.erase(copies.begin() + index);
}

LogicalResult Multiprocessor::passTurn(Operation *op, Role &role, int64_t to) {
  // Two arrivals would fill the barrier between them, and wake no one.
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
