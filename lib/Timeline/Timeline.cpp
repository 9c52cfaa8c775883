//===- Timeline.cpp -------------------------------------------------------===//
//
// Decodes stamps. To keep a stamp cheap, the kernel records no end times, tile
// numbers or pairings. They follow from each role's order of stamps:
//
// 1. An activity ends at the role's next stamp.
// 2. Within a work item, the n-th wait on a ring and the n-th start of an MMA
//    belong to tile n. A load belongs to the tile of the wait before it.
// 3. MMAs retire in order. A wait retires all but the latest `lag` of them.
// 4. Arithmetic that is tied to an MMA belongs to the tile whose MMA started
//    `lag` starts ago.
// 5. A consumer's n-th pass of the turn ends the next consumer's n-th wait.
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
/// Builds the spans of one role from its stamps, in order (rules 2 to 4).
class RoleReader {
public:
  void add(SiteAttr site, int64_t begin, int64_t end);

  Role role;

private:
  /// The current work item, or -1 before the first.
  int64_t item = -1;
  /// How often the work item has waited for each ring, and started each MMA.
  DenseMap<StringAttr, int64_t> waits, starts;
  std::deque<Span> mmasInFlight;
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
    mmasInFlight.push_back(span);
    break;
  case Activity::MmaWait:
    for (; mmasInFlight.size() > site.getLag(); mmasInFlight.pop_front()) {
      mmasInFlight.front().end = end;
      span.tile = role.mmas.emplace_back(mmasInFlight.front()).tile;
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

/// Pairs each pass of the turn with the wait that it ends (rule 5). Role 0 is
/// the producer, so consumer c is role c + 1.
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

/// Appends the launch that `recording` holds to `timeline`, or a warning if the
/// grid did not include the traced block.
static llvm::Error read(const Recording &recording, Timeline &timeline) {
  TraceAttr trace = recording.trace;
  ArrayRef<Stamp> workspace = recording.stamps;
  auto damaged = [] {
    return llvm::createStringError("the stamps are not those of this kernel");
  };
  if (workspace.size() != trace.getStart(trace.getRoles()))
    return damaged();
  // Stamps are numbered from 1, so 0 marks an entry that was never written.
  if (workspace[trace.getStart(0)].number == 0) {
    timeline.warnings.push_back(
        llvm::formatv("a launch of @{0} had no block {1}", recording.kernel,
                      trace.getBlock()));
    return llvm::Error::success();
  }

  // The 32-bit clock wraps around, so only differences are meaningful.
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
    // Stamps beyond the capacity overwrite one last entry, whose number is then
    // the role's total.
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
