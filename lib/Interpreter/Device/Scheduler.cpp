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
//    and no load is in flight, the block has ended or is deadlocked. Where
//    blocks wait for each other, Grid.cpp decides that.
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

class interpreter::Scheduler {
public:
  Scheduler(Agent &parent, async::RolesOp roles);

  /// Takes up to `steps` steps. Returns `Done` once all roles have ended.
  Progress run(uint64_t steps);

  SmallVector<Contender> contenders;

private:
  /// A traced launch uses equal speeds, so that its timeline is easy to read.
  uint64_t drawSpeed() {
    return launch.trace ? 1 : uint64_t{1} << 3 * (launch.random() % 4);
  }
  void unblockAll() {
    for (Contender &contender : contenders)
      contender.isBlocked = false;
  }

  Launch &launch;
  Multiprocessor &multiprocessor;
  CopyTiming timing;
  uint64_t copySpeed;
};

Scheduler::Scheduler(Agent &parent, async::RolesOp roles)
    : launch(parent.launch), multiprocessor(parent.multiprocessor),
      timing(static_cast<CopyTiming>(launch.options.seed % 3)) {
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
    start(roles.getConsumers(), "consumer " + Twine(id))
        .becomeConsumer(roles, id);
  for (int64_t id :
       llvm::seq(roles.getWriters().empty() ? 0 : hopper::kWriters))
    start(roles.getWriters(), "writer " + Twine(id)).writer = id;
  copySpeed = timing == CopyTiming::AtRandom ? drawSpeed() : 0;
}

Progress Scheduler::run(uint64_t steps) {
  std::mt19937_64 &random = launch.random;
  // Another block may have set a count.
  unblockAll();
  while (steps > 0) {
    uint64_t total = 0;
    for (const Contender &contender : contenders)
      total += contender.getWeight();
    size_t copies = multiprocessor.getNumCopies();
    if (total == 0 && copies == 0)
      return llvm::any_of(contenders, std::mem_fn(&Contender::isBlocked))
                 ? Progress::Blocked
                 : Progress::Done;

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
      ++launch.clock;
      progress = chosen->agent->step();
      chosen->isBlocked = progress == Progress::Blocked;
    }
    if (progress == Progress::Failed)
      return progress;
    if (progress == Progress::Done) {
      unblockAll();
      ++launch.progress;
      --steps;
    }
  }
  return Progress::Blocked;
}

void interpreter::explainWaits(const Agent &block, InFlightDiagnostic &error) {
  auto explain = [&](const Agent &agent) {
    if (agent.hasEnded())
      error << ", and " << agent.role.name << " has ended";
    else
      error.attachNote(agent.getCurrentOp()->getLoc())
          << agent.role.name << " waits here: " << agent.explainBlock();
  };
  if (!block.roles)
    return explain(block);
  for (const Contender &contender : block.roles->contenders)
    explain(*contender.agent);
}

Progress interpreter::runRoles(Agent &parent, async::RolesOp roles) {
  Launch &launch = parent.launch;
  if (!parent.roles)
    parent.roles = std::make_shared<Scheduler>(parent, roles);
  Progress progress = parent.roles->run(
      launch.runsSideBySide() ? 1 + launch.random() % 4000 : UINT64_MAX);
  if (progress == Progress::Blocked && !launch.runsSideBySide()) {
    InFlightDiagnostic error = parent.fault(roles, "deadlock");
    explainWaits(parent, error << "no role can go on");
    return Progress::Failed;
  }
  if (progress != Progress::Done)
    return progress;
  SmallVector<const Role *> ended = {&parent.role};
  for (const Contender &contender : parent.roles->contenders)
    ended.push_back(&contender.agent->role);
  LogicalResult verified = parent.multiprocessor.verifyAtExit(ended);
  parent.multiprocessor.hasEnded = true;
  parent.roles.reset();
  return toProgress(verified);
}
