//===- Export.cpp ---------------------------------------------------------===//
//
// Writes a timeline in Chrome's trace event format. The HTML page embeds the
// same JSON and draws it with page.js, so there is only one encoding:
//
//   a launch                 a process
//   a role's threads         a track, which the format calls a thread
//   a role's MMAs            further tracks, as many as overlap
//   a span                   a complete event, "X"
//   a hand-off of the turn   a flow, from "s" to "f"
//
//===----------------------------------------------------------------------===//

#include "fa3/Timeline/Timeline.h"

#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::timeline;
namespace json = llvm::json;

static constexpr int kFormatVersion = 1;

static constexpr StringLiteral kPage =
#include "fa3/Timeline/Page.inc"
    ;

/// The format counts microseconds, and a cycle is shown as a nanosecond.
static double toTime(int64_t cycles) { return cycles / 1e3; }

static std::string getLabel(const Span &span, unsigned role) {
  std::string name = json::fixUTF8(span.name);
  if (span.tile)
    name += "(" + std::to_string(*span.tile) + ")";
  switch (span.activity) {
  case Activity::Wait:
    return (role == 0 ? "wait for a slot for " : "wait for ") + name;
  case Activity::MmaWait:
    return "wait for " + name;
  case Activity::Load:
    return "load " + name;
  case Activity::MmaStart:
    return "start " + name;
  case Activity::Store:
    return "store " + name;
  case Activity::TurnWait:
    return "wait for the turn";
  case Activity::TurnPass:
    return "pass the turn";
  case Activity::Item:
    return "begin item " + std::to_string(span.item);
  case Activity::Other:
    return "other";
  case Activity::Compute:
    return name;
  }
  llvm_unreachable("unknown activity");
}

namespace {
/// Writes the events of one launch.
class EventWriter {
public:
  EventWriter(json::OStream &out, size_t process)
      : out(out), process(process) {}

  void write(const Launch &launch);

private:
  void write(const Role &role, unsigned number);
  void write(const Span &span, const std::string &label, StringRef category,
             int64_t track);
  void nameTrack(unsigned role, size_t row);
  void event(StringRef phase, int64_t track, json::Object fields);

  /// Row 0 holds a role's threads, and the rows after it the role's MMAs.
  static int64_t getTrack(unsigned role, size_t row = 0) {
    return 100 * (role + 1) + row;
  }

  json::OStream &out;
  size_t process;
  int64_t numFlows = 0;
};
} // namespace

void EventWriter::event(StringRef phase, int64_t track, json::Object fields) {
  fields["ph"] = phase;
  fields["pid"] = process;
  fields["tid"] = track;
  out.value(std::move(fields));
}

void EventWriter::nameTrack(unsigned role, size_t row) {
  std::string name = getRoleName(role) + (row == 0 ? "" : ", tensor cores");
  event("M", getTrack(role, row),
        json::Object{
            {"name", "thread_name"},
            {"args",
             json::Object{{"name", name}, {"role", role}, {"row", row}}}});
}

void EventWriter::write(const Span &span, const std::string &label,
                        StringRef category, int64_t track) {
  json::Object details{{"item", span.item}};
  if (!span.name.empty())
    details["what"] = json::fixUTF8(span.name);
  if (span.tile)
    details["tile"] = *span.tile;
  event("X", track,
        json::Object{{"name", label},
                     {"cat", category},
                     {"ts", toTime(span.begin)},
                     {"dur", toTime(span.end - span.begin)},
                     {"args", std::move(details)}});
}

void EventWriter::write(const Role &role, unsigned number) {
  nameTrack(number, 0);
  for (const Span &span : role.threads)
    write(span, getLabel(span, number), stringifyActivity(span.activity),
          getTrack(number));

  // Events on one track must nest, which overlapping MMAs do not. So each MMA
  // takes the first row that is free at its start.
  SmallVector<int64_t> rowEnds;
  for (Span span : role.mmas) {
    size_t row =
        llvm::find_if(rowEnds, [&](int64_t end) { return end <= span.begin; }) -
        rowEnds.begin();
    if (row == rowEnds.size()) {
      rowEnds.emplace_back();
      nameTrack(number, row + 1);
    }
    rowEnds[row] = span.end;
    // Label the MMA with its bare name, and not as "start ...".
    span.activity = Activity::Compute;
    write(span, getLabel(span, number), "mma", getTrack(number, row + 1));
  }
}

void EventWriter::write(const Launch &launch) {
  std::string name = "@" + json::fixUTF8(launch.kernel) + ", block " +
                     std::to_string(launch.block);
  event("M", 0,
        json::Object{
            {"name", "process_name"},
            {"args", json::Object{{"name", name},
                                  {"interpreted", launch.isInterpreted}}}});
  for (auto [number, role] : llvm::enumerate(launch.roles))
    write(role, number);
  for (const HandOff &turn : launch.handOffs) {
    std::string id = std::to_string(process) + "." + std::to_string(numFlows++);
    for (auto [phase, role, time] : {std::tuple("s", turn.from, turn.arrival),
                                     std::tuple("f", turn.to, turn.sync)})
      event(phase, getTrack(role),
            json::Object{{"name", "barrier " + std::to_string(turn.barrier)},
                         {"cat", "turn"},
                         {"id", id},
                         {"bp", "e"},
                         {"ts", toTime(time)}});
  }
}

static void writeChromeTrace(raw_ostream &os, const Timeline &timeline) {
  json::OStream out(os);
  out.object([&] {
    out.attribute("displayTimeUnit", "ns");
    out.attribute(
        "otherData",
        json::Object{{"format", "fa3 timeline"},
                     {"version", kFormatVersion},
                     {"warnings", json::Array(llvm::map_range(
                                      timeline.warnings, json::fixUTF8))}});
    out.attributeArray("traceEvents", [&] {
      for (auto [number, launch] : llvm::enumerate(timeline.launches))
        EventWriter(out, number + 1).write(launch);
    });
  });
}

std::optional<Format> timeline::chooseFormat(StringRef path) {
  if (path.ends_with_insensitive(".html"))
    return Format::Page;
  if (path.ends_with_insensitive(".json"))
    return Format::ChromeTrace;
  return std::nullopt;
}

void timeline::write(raw_ostream &os, const Timeline &timeline, Format format) {
  if (format == Format::ChromeTrace)
    return writeChromeTrace(os, timeline);
  std::string trace;
  llvm::raw_string_ostream text(trace);
  writeChromeTrace(text, timeline);
  auto [head, tail] = kPage.split("TRACE_GOES_HERE");
  os << head;
  // Escape each `<`, or a name with `</script>` in it would end the script
  // element that holds the trace.
  llvm::interleave(llvm::split(trace, '<'), os, "\\u003c");
  os << tail;
}
