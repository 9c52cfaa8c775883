//===- Multiprocessor.h -----------------------------------------*- C++ -*-===//
//
// Models what the roles of one thread block share: shared memory, mbarriers,
// named barriers and the TMA unit.
//
// Accesses are checked against the happens-before order, which vector clocks
// track. So a missing wait is reported even under a schedule in which the data
// happened to be there. One event happens before another through:
//
// 1. program order within a role;
// 2. an arrival at an mbarrier, before a wait for the phase that it completes;
// 3. a TMA load's write, before a wait for the phase that counts its bytes;
// 4. the passing of a turn, before the taking of that turn.
//
// In a cluster, an arrival and a load may also be those of the other block.
//
// A read must happen after the last write to its bytes. A write must happen
// after the last write, and after the end of every read since.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_DEVICE_MULTIPROCESSOR_H
#define FA3_LIB_INTERPRETER_DEVICE_MULTIPROCESSOR_H

#include "Tensor.h"
#include "mlir/IR/Operation.h"

#include <list>

namespace mlir::fa3::interpreter {

/// A vector clock. A role's component advances each time the role signals
/// another, and an mbarrier's component counts its completed phases.
class Clock {
public:
  uint64_t operator[](size_t component) const {
    return component < times.size() ? times[component] : 0;
  }
  void tick(size_t component);
  /// Takes the componentwise maximum: all that happened before `other` now
  /// happens before this clock too.
  void join(const Clock &other);

private:
  SmallVector<uint64_t> times;
};

/// A thread of control as the race detector sees it: the producer, a consumer,
/// or the block before its roles start.
struct Role {
  std::string name;
  size_t component = 0;
  Clock clock;
};

/// A range of bytes in shared memory.
struct Span {
  int64_t begin = 0, size = 0;
};

/// The outcome of trying an op. A blocked op is tried again later.
enum class Progress { Done, Blocked, Failed };

inline Progress toProgress(LogicalResult result) {
  return succeeded(result) ? Progress::Done : Progress::Failed;
}

/// The shared state of one block. A method that fails has already reported the
/// fault, as an error at `op`.
class Multiprocessor {
public:
  /// `context` is part of each fault's message. It names the seed and the
  /// block, which it takes to reproduce the fault.
  explicit Multiprocessor(std::string context, int64_t rank = 0)
      : rank(rank), context(std::move(context)) {}

  /// The block's number in its cluster, and the cluster's other block, if any.
  /// The two have their barriers and their memory at the same places.
  int64_t rank;
  Multiprocessor *peer = nullptr;
  /// What had happened when the block arrived at the cluster's barrier.
  std::optional<Clock> arrival;

  /// Returns `peer`. Fails unless that has set up its memory, and still runs.
  FailureOr<Multiprocessor *> reachPeer(Operation *op, const Role &role) const;

  /// Reports a fault of the given kind. The caller streams in the details.
  InFlightDiagnostic fault(Operation *op, StringRef kind) const;

  /// Creates a role that starts after all the events in `known`.
  Role createRole(std::string name, const Clock &known);

  //===--------------------------------------------------------------------===//
  // Shared memory
  //===--------------------------------------------------------------------===//

  FailureOr<Span> allocate(Operation *op, int64_t bytes);
  /// Returns `part`, which is relative to `whole`, as an absolute span. Fails
  /// if it leaves `whole`, or if its start or size is no multiple of
  /// `alignment`.
  FailureOr<Span> getPart(Operation *op, Span whole, Span part,
                          int64_t alignment) const;
  /// Returns the contents, without swizzling. There is one entry per byte, and
  /// an element is stored in the entry of its first byte. Access through this
  /// tensor is not checked for races.
  Tensor &getMemory() { return memory; }

  /// Checks that `role` may write `span` now, and records that it has.
  LogicalResult write(Operation *op, const Role &role, Span span);

  /// An asynchronous read by the tensor cores or by a TMA store. It lasts from
  /// `startRead` to `finishRead`, and any write to its spans in between is a
  /// race.
  struct Read {
    Operation *op;
    const Role *role;
    SmallVector<Span> spans;
  };
  using ReadHandle = std::list<Read>::iterator;
  FailureOr<ReadHandle> startRead(Operation *op, const Role &role,
                                  ArrayRef<Span> spans);
  void finishRead(ReadHandle read);

  /// Checks and records a read by the role's threads, which ends at once.
  LogicalResult read(Operation *op, const Role &role, Span span);

  /// Fails if `role` has an unfinished read of `span`.
  LogicalResult verifyNotReading(Operation *op, const Role &role,
                                 Span span) const;

  //===--------------------------------------------------------------------===//
  // mbarriers and TMA loads
  //===--------------------------------------------------------------------===//

  /// Creates `count` consecutively numbered mbarriers, and returns the first.
  /// `filled` marks the "full" barriers of a ring, whose first wait must be for
  /// a real phase.
  size_t createBarriers(int64_t count, bool filled);
  LogicalResult initialize(Operation *op, size_t barrier, int64_t arrivals);
  /// Arrives once, and adds `expectedBytes` to the bytes that the phase awaits.
  LogicalResult arrive(Operation *op, Role &role, size_t barrier,
                       int64_t expectedBytes = 0);
  /// Tries `mbarrier.try_wait.parity`. Fails if `parity` is not that of the
  /// next phase that `role` has to observe.
  Progress wait(Operation *op, Role &role, size_t barrier, bool parity);

  /// Describes what the current phase of `barrier` still lacks.
  std::string explainWait(size_t barrier) const;

  /// Starts a TMA load of `elements` into `span`, which completes on `barrier`.
  LogicalResult startCopy(Operation *op, const Role &role, size_t barrier,
                          Span span, std::vector<Element> elements);
  size_t getNumCopies() const { return copies.size(); }
  /// Completes the load at `index` among the `getNumCopies()` in flight. The
  /// scheduler decides when, and in what order.
  void finishCopy(size_t index);

  //===--------------------------------------------------------------------===//
  // Ping-pong turns, which are lowered to named barriers
  //===--------------------------------------------------------------------===//

  LogicalResult passTurn(Operation *op, Role &role, int64_t to);
  Progress takeTurn(Role &role, int64_t consumer);

  /// Checks that no turn, read or write is outstanding once `roles` have ended.
  LogicalResult verifyAtExit(ArrayRef<const Role *> roles) const;
  bool hasEnded = false;

private:
  /// An access by `op`, stamped with a time in one component of the clocks.
  struct Event {
    /// Whether this event happens before the next op of `role`.
    bool isKnownTo(const Role &role) const {
      return role.clock[component] >= time;
    }

    Operation *op = nullptr;
    size_t component = 0;
    uint64_t time = 0;
  };

  /// The access history of 128 bytes: one row of a swizzled panel, which is the
  /// smallest unit that an op accesses.
  struct Granule {
    Event lastWrite;
    /// Each role's latest finished read since `lastWrite`.
    SmallVector<Event, 2> reads;
  };

  struct Barrier {
    /// Returns the event at which the current phase completes.
    Event getCompletion(Operation *by) const {
      return {by, component, phase + 1};
    }

    int64_t indexInGroup;
    size_t component;
    bool isFilled;
    /// `arrivalsPerPhase` is 0 until the barrier is initialized.
    int64_t arrivalsPerPhase = 0, arrivalsLeft = 0;
    /// The current phase's bytes: announced by arrivals, in loads that have
    /// started, and in loads that have completed.
    int64_t bytesExpected = 0, bytesStarted = 0, bytesArrived = 0;
    /// The number of completed phases.
    uint64_t phase = 0;
    /// The join of all arrivals so far, and its value when the last phase
    /// completed. A wait acquires only `published`.
    Clock gathered{}, published{};
    /// For each role's component, the `phase` that its last wait observed.
    llvm::SmallDenseMap<size_t, uint64_t> awaited{};
  };

  struct Copy {
    size_t barrier;
    Span span;
    std::vector<Element> elements;
  };

  /// A turn that has been passed and not yet taken.
  struct Turn {
    Operation *passer;
    Clock clock;
  };

  /// The blocks of a cluster take turns at the components of the clocks.
  size_t addComponent();
  LogicalResult verifyBytes(Operation *op, const Barrier &barrier) const;
  MutableArrayRef<Granule> getGranules(Span span);
  /// `done` is the event that later accesses must happen after.
  LogicalResult write(Operation *op, const Role &role, Span span, Event done);
  LogicalResult verifyInitialized(Operation *op, const Barrier &barrier) const;
  static void completePhaseIfDone(Barrier &barrier);

  std::string context;
  size_t numComponents = 0;
  Tensor memory{{0}};
  std::vector<Granule> granules;
  std::list<Read> reads;
  std::vector<Barrier> barriers;
  std::vector<Copy> copies;
  /// Keyed by the consumer that is to take the turn.
  llvm::SmallDenseMap<int64_t, Turn> turns;
};

} // namespace mlir::fa3::interpreter

#endif // FA3_LIB_INTERPRETER_DEVICE_MULTIPROCESSOR_H
