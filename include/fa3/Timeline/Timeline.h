//===- Timeline.h -----------------------------------------------*- C++ -*-===//
//
// Turns the stamps of traced kernels into a timeline of one thread block, and
// writes that as an HTML page or as a trace for Perfetto.
//
// `--fa3-instrument` makes each role write a stamp as it begins an activity. A
// stamp holds only the clock, a site and a running number. All else is
// reconstructed here from the kernel's `TraceAttr`, which describes the sites.
// docs/timeline.md explains how to read the result.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TIMELINE_TIMELINE_H
#define FA3_TIMELINE_TIMELINE_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "llvm/Support/Error.h"

namespace mlir::fa3::timeline {

/// The stamps that one launch has left in its workspace.
struct Recording {
  std::string kernel;
  TraceAttr trace;
  std::vector<Stamp> stamps;
  /// Whether the clock counts the interpreter's steps, and not cycles.
  bool isInterpreted;
};

/// One activity of a role. Times are cycles since the launch's first stamp.
struct Span {
  int64_t begin, end;
  Activity activity;
  std::string name;
  /// Which of the block's work items this is part of, and which of the tiles
  /// that the item visits. Both count from 0, in the order of execution.
  int64_t item;
  std::optional<int64_t> tile;
};

struct Role {
  /// What the role's threads do, in order.
  std::vector<Span> threads;
  /// Each MMA, from its start to the end of the wait that retires it.
  std::vector<Span> mmas;
};

/// A ping-pong turn, from the `arrival` of role `from` at the named `barrier`
/// to the end of role `to`'s `sync` on it.
struct HandOff {
  unsigned from, to;
  int64_t barrier, arrival, sync;
};

struct Launch {
  std::string kernel;
  unsigned block;
  bool isInterpreted;
  /// The producer, and then the consumers.
  std::vector<Role> roles;
  std::vector<HandOff> handOffs;
};

struct Timeline {
  std::vector<Launch> launches;
  std::vector<std::string> warnings;
};

/// Fails if nothing was recorded, or if stamps do not fit their `trace`.
llvm::Expected<Timeline> decode(ArrayRef<Recording> recordings);

std::string getRoleName(unsigned role);

enum class Format { Page, ChromeTrace };

/// Returns the format for a path that ends in .html or .json.
std::optional<Format> chooseFormat(StringRef path);

void write(raw_ostream &os, const Timeline &timeline, Format format);

} // namespace mlir::fa3::timeline

#endif // FA3_TIMELINE_TIMELINE_H
