//===- Multiprocessor.h -----------------------------------------*- C++ -*-===//
//
// Models what the roles of one block share: memory, barriers and the copy
// engine. Each access is checked against the happens-before order, so that a
// race is found even where the schedule at hand gets away with it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_DEVICE_MULTIPROCESSOR_H
#define FA3_LIB_INTERPRETER_DEVICE_MULTIPROCESSOR_H

#include "Tensor.h"
#include "mlir/IR/Operation.h"

#include <list>

namespace mlir::fa3::interpreter {

/// A vector clock. It has a component for each role, which counts its signals,
/// and one for each mbarrier, which counts its completed phases.
class Clock {
public:
  uint64_t operator[](size_t component) const {
    return component < times.size() ? times[component] : 0;
  }
  void tick(size_t component);
  void join(const Clock &other);

private:
  SmallVector<uint64_t> times;
};

/// Someone who accesses shared state: the producer, a consumer, or the block
/// before its roles start.
struct Role {
  std::string name;
  size_t component = 0;
  Clock clock;
};

/// Bytes of shared memory.
struct Span {
  int64_t begin = 0, size = 0;
};

/// The outcome of trying an op.
enum class Progress { Done, Blocked, Failed };

inline Progress toProgress(LogicalResult result) {
  return succeeded(result) ? Progress::Done : Progress::Failed;
}

/// A function that fails has reported the fault, as an error at `op`.
class Multiprocessor {
public:
  /// `context` ends each message, with what it takes to repeat the run.
  explicit Multiprocessor(std::string context) : context(std::move(context)) {}

  /// Reports a fault of the given kind. The caller streams in the details.
  InFlightDiagnostic fault(Operation *op, StringRef kind) const;

  /// Makes a role that knows all that `known` does.
  Role createRole(std::string name, const Clock &known);

  //===--------------------------------------------------------------------===//
  // Shared memory, not swizzled. An element lies at the index of its first byte
  //===--------------------------------------------------------------------===//

  FailureOr<Span> allocate(Operation *op, int64_t bytes);
  FailureOr<Span> getPart(Operation *op, Span whole, Span part,
                          int64_t alignment) const;
  Tensor &getMemory() { return memory; }

  /// Checks that `role` may write `span` now, and records that it has.
  LogicalResult write(Operation *op, const Role &role, Span span);

  /// Starts a read by the tensor cores or the copy engine, which lasts until
  /// `finishRead` with the returned handle.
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

  /// Returns the first of `count` new barriers. `filled` says that copies
  /// complete on them.
  size_t createBarriers(int64_t count, bool filled);
  LogicalResult initialize(Operation *op, size_t barrier, int64_t arrivals);
  LogicalResult arrive(Operation *op, Role &role, size_t barrier,
                       int64_t expectedBytes = 0);
  Progress wait(Operation *op, Role &role, size_t barrier, bool parity);

  /// Says why a wait on `barrier` cannot end.
  std::string explainWait(size_t barrier) const;

  /// Starts to copy `elements` to `span`.
  LogicalResult startCopy(Operation *op, const Role &role, size_t barrier,
                          Span span, std::vector<Element> elements);
  size_t getNumCopies() const { return copies.size(); }
  void finishCopy(size_t index);

  //===--------------------------------------------------------------------===//
  // The named barriers of turns
  //===--------------------------------------------------------------------===//

  LogicalResult passTurn(Operation *op, Role &role, int64_t to);
  Progress takeTurn(Role &role, int64_t consumer);

  /// Checks that nothing is left half done when all of `roles` have ended.
  LogicalResult verifyAtExit(ArrayRef<const Role *> roles) const;

private:
  /// A moment in one component of the clocks.
  struct Event {
    bool isKnownTo(const Role &role) const {
      return role.clock[component] >= time;
    }

    Operation *op = nullptr;
    size_t component = 0;
    uint64_t time = 0;
  };

  /// The history of one line of a panel, the unit of all accesses.
  struct Granule {
    Event lastWrite;
    /// The last since that write, for each role.
    SmallVector<Event, 2> reads;
  };

  struct Barrier {
    /// Returns the moment at which the current phase completes.
    Event getCompletion(Operation *by) const {
      return {by, component, phase + 1};
    }

    int64_t indexInGroup;
    size_t component;
    bool isFilled;
    int64_t arrivalsPerPhase = 0, arrivalsLeft = 0;
    int64_t bytesExpected = 0, bytesStarted = 0, bytesArrived = 0;
    uint64_t phase = 0;
    Clock gathered{}, published{};
    /// By role, the number of phases that its last wait asked for.
    llvm::SmallDenseMap<size_t, uint64_t> awaited{};
  };

  struct Copy {
    size_t barrier;
    Span span;
    std::vector<Element> elements;
  };

  struct Turn {
    Operation *passer;
    Clock clock;
  };

  MutableArrayRef<Granule> getGranules(Span span);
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
  llvm::SmallDenseMap<int64_t, Turn> turns;
};

} // namespace mlir::fa3::interpreter

#endif // FA3_LIB_INTERPRETER_DEVICE_MULTIPROCESSOR_H
