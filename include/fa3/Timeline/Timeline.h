//===- Timeline.h -----------------------------------------------*- C++ -*-===//
//
// Turns the stamps of traced kernels into a timeline, and writes that as a page
// or for Perfetto.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TIMELINE_TIMELINE_H
#define FA3_TIMELINE_TIMELINE_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "llvm/Support/Error.h"

namespace mlir::fa3::timeline {

/// What one launch has left in its workspace.
struct Recording {
  std::string kernel;
  TraceAttr trace;
  std::vector<Stamp> stamps;
  /// If so, the clock counts the interpreter's steps.
  bool isInterpreted;
};

/// Times count from a launch's first stamp.
struct Span {
  int64_t begin, end;
  Activity activity;
  std::string name;
  /// The block's work item, and the tile within that. Both count from 0.
  int64_t item;
  std::optional<int64_t> tile;
};

struct Role {
  /// What the role's threads do, in order.
  std::vector<Span> threads;
  /// Each MMA, from its start to the end of the wait that retires it.
  std::vector<Span> mmas;
};

/// A turn, from one role's arrival at a named barrier to the next role's sync.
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

/// Goes by the ending, which is .html or .json.
std::optional<Format> chooseFormat(StringRef path);

void write(raw_ostream &os, const Timeline &timeline, Format format);

} // namespace mlir::fa3::timeline

#endif // FA3_TIMELINE_TIMELINE_H
