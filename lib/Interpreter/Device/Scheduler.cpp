//===- Scheduler.cpp ------------------------------------------------------===//
//
// Interleaves the roles of a block, one op at a time, and decides when its TMA
// loads complete. The seed determines the whole schedule:
//
// 1. Each role gets a speed of 1, 8, 64 or 512, and each step goes to an
//    unblocked role with a probability in proportion to that speed. Equal
//    speeds would rarely let a role get a whole ring ahead of another.
// 2. By the seed modulo 3, loads complete at random, at once, or only when no
//    role can run. They complete in any order.
// 3. A blocked role is tried again after any other progress. If no role can run
//    and no load is in flight, the block has ended or is deadlocked.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

namespace {
enum class CopyTiming { AtRandom, AtOnce, OnlyWhenAllWait };

/// A role that competes for steps.
struct Contender {
  std::unique_ptr<Agent> agent;
  uint64_t speed;
  bool isBlocked = false;

  uint64_t getWeight() const {
    return isBlocked || agent->hasEnded() ? 0 : speed;
  }
};
} // namespace

static LogicalResult reportDeadlock(Agent &parent, Operation *roles,
                                    ArrayRef<Contender> contenders) {
  InFlightDiagnostic error = parent.fault(roles, "deadlock");
  error << "no role can go on";
  for (const Contender &contender : contenders) {
    const Agent &agent = *contender.agent;
    if (agent.hasEnded())
      error << ", and " << agent.role.name << " has ended";
    else
      error.attachNote(agent.getCurrentOp()->getLoc())
          << agent.role.name << " waits here: " << agent.explainBlock();
  }
  return error;
}

LogicalResult interpreter::runRoles(Agent &parent, async::RolesOp roles) {
  Multiprocessor &multiprocessor = parent.multiprocessor;
  std::mt19937_64 &random = parent.launch.random;
  // A traced launch uses equal speeds, so that its timeline is easy to read.
  auto drawSpeed = [&] {
    return parent.launch.trace ? 1 : uint64_t{1} << 3 * (random() % 4);
  };

  SmallVector<Contender> contenders;
  auto start = [&](Region &body, const Twine &name) -> Agent & {
    contenders.push_back(
        {std::make_unique<Agent>(parent, multiprocessor, name.str()),
         drawSpeed()});
    contenders.back().agent->enter(body.front());
    contenders.back().agent->numConsumers = roles.getCount();
    return *contenders.back().agent;
  };
  start(roles.getProducer(), "the producer");
  for (unsigned id : llvm::seq(roles.getCount()))
    start(roles.getConsumers(), "consumer " + Twine(id)).becomeConsumer(id);

  auto timing = static_cast<CopyTiming>(parent.launch.options.seed % 3);
  uint64_t copySpeed = timing == CopyTiming::AtRandom ? drawSpeed() : 0;
  while (true) {
    uint64_t total = 0;
    for (const Contender &contender : contenders)
      total += contender.getWeight();
    size_t copies = multiprocessor.getNumCopies();
    if (total == 0 && copies == 0)
      break;

    Progress progress = Progress::Done;
    if (copies > 0 && (total == 0 || timing == CopyTiming::AtOnce ||
                       random() % (total + copySpeed) >= total)) {
      multiprocessor.finishCopy(random() % copies);
    } else {
      assert(total > 0 && "if no role can run, a load completes");
      Contender *chosen = contenders.begin();
      for (uint64_t ticket = random() % total; ticket >= chosen->getWeight();
           ++chosen)
        ticket -= chosen->getWeight();
      ++parent.launch.clock;
      progress = chosen->agent->step();
      chosen->isBlocked = progress == Progress::Blocked;
    }
    if (progress == Progress::Failed)
      return failure();
    if (progress == Progress::Done)
      for (Contender &contender : contenders)
        contender.isBlocked = false;
  }

  if (llvm::any_of(contenders, [](const Contender &contender) {
        return contender.isBlocked;
      }))
    return reportDeadlock(parent, roles, contenders);
  SmallVector<const Role *> ended = {&parent.role};
  for (const Contender &contender : contenders)
    ended.push_back(&contender.agent->role);
  return multiprocessor.verifyAtExit(ended);
}
