//===- Timeline.cpp -------------------------------------------------------===//
//
// Reads stamps as spans, numbers their tiles, and pairs the two ends of each
// turn.
//
//===----------------------------------------------------------------------===//

#include "fa3/Timeline/Timeline.h"

#include "fa3/Support/Hopper.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::timeline;

std::string timeline::getRoleName(unsigned role) {
  return role == 0 ? "producer" : "consumer " + std::to_string(role - 1);
}

namespace {
/// Follows one role from stamp to stamp.
class RoleReader {
public:
  void add(SiteAttr site, int64_t begin, int64_t end);

  Role role;

private:
  int64_t item = -1;
  /// How often the work item has waited for each ring, and started each MMA.
  DenseMap<StringAttr, int64_t> waits, starts;
  std::deque<Span> running;
};
} // namespace

void RoleReader::add(SiteAttr site, int64_t begin, int64_t end) {
  if (site.getActivity() == Activity::Item) {
    ++item;
    waits.clear();
    starts.clear();
  }
  Span span{begin,
            end,
            site.getActivity(),
            site.getName().str(),
            std::max<int64_t>(item, 0),
            std::nullopt};
  switch (span.activity) {
  case Activity::Wait:
    span.tile = waits[site.getName()]++;
    break;
  case Activity::Load:
    span.tile = waits[site.getName()] - 1;
    break;
  case Activity::MmaStart:
    span.tile = starts[site.getName()]++;
    running.push_back(span);
    break;
  case Activity::MmaWait:
    for (; running.size() > site.getLag(); running.pop_front()) {
      running.front().end = end;
      span.tile = role.mmas.emplace_back(running.front()).tile;
    }
    break;
  case Activity::Compute:
    if (site.getMma() && starts[site.getMma()] >= site.getLag())
      span.tile = starts[site.getMma()] - site.getLag();
    break;
  case Activity::Store:
    break;
  default:
    span.name.clear();
  }
  role.threads.push_back(std::move(span));
}

/// A consumer's nth wait for the turn is ended by the nth pass of the one
/// before.
static void pairTurns(Launch &launch) {
  auto getSpans = [&](unsigned role, Activity activity) {
    return llvm::make_filter_range(
        launch.roles[role].threads,
        [=](const Span &span) { return span.activity == activity; });
  };
  unsigned consumers = launch.roles.size() - 1;
  for (unsigned from : llvm::seq_inclusive(1U, consumers)) {
    unsigned next = from % consumers;
    for (auto [pass, wait] : llvm::zip(getSpans(from, Activity::TurnPass),
                                       getSpans(next + 1, Activity::TurnWait)))
      launch.handOffs.push_back({from, next + 1,
                                 hopper::kFirstTurnBarrier + next, pass.end,
                                 wait.end});
  }
}

static llvm::Error read(const Recording &recording, Timeline &timeline) {
  TraceAttr trace = recording.trace;
  ArrayRef<Stamp> workspace = recording.stamps;
  auto damaged = [] {
    return llvm::createStringError("the stamps are not those of this kernel");
  };
  if (workspace.size() != trace.getStart(trace.getRoles()))
    return damaged();
  if (workspace[trace.getStart(0)].number == 0) {
    timeline.warnings.push_back(
        llvm::formatv("a launch of @{0} had no block {1}", recording.kernel,
                      trace.getBlock()));
    return llvm::Error::success();
  }

  // The clock wraps around, so only differences count.
  auto sinceProducer = [&](unsigned role) -> int64_t {
    return static_cast<int32_t>(workspace[trace.getStart(role)].clock -
                                workspace[trace.getStart(0)].clock);
  };
  int64_t origin = 0;
  for (unsigned role : llvm::seq(trace.getRoles()))
    origin = std::min(origin, sinceProducer(role));

  Launch launch{
      recording.kernel, trace.getBlock(), recording.isInterpreted, {}, {}};
  uint32_t needed = 0;
  for (unsigned role : llvm::seq(trace.getRoles())) {
    ArrayRef<Stamp> list =
        workspace.slice(trace.getStart(role), trace.getCapacity());
    needed = std::max(needed, workspace[trace.getStart(role + 1) - 1].number);
    list = list.take_while([](Stamp stamp) { return stamp.number != 0; });
    if (list.empty())
      return damaged();
    RoleReader reader;
    int64_t time = sinceProducer(role) - origin;
    for (auto [stamp, next] : llvm::zip(list, list.drop_front())) {
      if (stamp.site >= trace.getSites().size())
        return damaged();
      int64_t begin = std::exchange(time, time + (next.clock - stamp.clock));
      reader.add(trace.getSites()[stamp.site], begin, time);
    }
    launch.roles.push_back(std::move(reader.role));
  }
  if (needed != 0)
    timeline.warnings.push_back(llvm::formatv(
        "the buffer of @{0} is full: a role made {1} stamps, and the first {2} "
        "are shown; raise trace-capacity",
        recording.kernel, needed, trace.getCapacity()));
  pairTurns(launch);
  timeline.launches.push_back(std::move(launch));
  return llvm::Error::success();
}

llvm::Expected<Timeline> timeline::decode(ArrayRef<Recording> recordings) {
  Timeline timeline;
  for (const Recording &recording : recordings)
    if (llvm::Error error = read(recording, timeline))
      return error;
  if (timeline.launches.empty())
    return llvm::createStringError("nothing was traced: " +
                                   (recordings.empty()
                                        ? "no instrumented kernel ran"
                                        : timeline.warnings.front()));
  return timeline;
}
