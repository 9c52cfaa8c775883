//===- Agent.h --------------------------------------------------*- C++ -*-===//
//
// One thread of control in the interpreter: a sequential program, the producer,
// a consumer or a writer. It keeps its own stack, so that it can stop at any
// op.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_DEVICE_AGENT_H
#define FA3_LIB_INTERPRETER_DEVICE_AGENT_H

#include "Multiprocessor.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Interpreter/Interpreter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <deque>
#include <random>
#include <set>

namespace mlir::fa3::interpreter {

/// Barriers that were created together, or the part of them in one ring slot.
struct BarrierGroup {
  size_t first = 0;
  int64_t count = 0;
};

/// What an SSA value holds. Which fields are set follows from its defining op.
struct Datum {
  /// A scalar, tensor or tile, a global memref, or a tensor map's memref.
  TensorRef tensor;
  /// A memref, a ring or a tile in shared memory.
  std::optional<Span> shared = std::nullopt;
  /// A group of mbarriers, or the full and empty barriers of a ring.
  BarrierGroup full{}, empty{};
  /// Counts the MMAs of an agent, for a pending tile.
  int64_t mmaNumber = 0;
};

/// What orders the additions of different agents to global memory. Sums.cpp has
/// the rules.
struct SumOrder {
  /// An addition, with the time at which its agent's clock shows it as
  /// complete.
  struct Addition {
    Operation *op = nullptr;
    size_t component = 0;
    uint64_t time = 0;
  };

  size_t numAdders = 0;
  /// The latest addition to each element of each sum.
  DenseMap<Tensor *, std::vector<Addition>> latest;
  /// What had happened before each count reached each of its values.
  DenseMap<Element *, std::map<int64_t, Clock>> released;
};

class Scheduler;

/// What all agents of one launch share.
struct Launch {
  explicit Launch(const InterpreterOptions &options)
      : options(options), random(options.seed) {}

  const InterpreterOptions &options;
  std::mt19937_64 random;
  /// An `attn` op that is in no kernel has the host's.
  unsigned indexBits = 64;
  /// The memrefs that may be written, and which block wrote each element.
  /// Nothing is kept for one that is updated in place: padding rows may share a
  /// cache's slot.
  DenseMap<Tensor *, std::vector<int32_t>> writers;
  /// How many blocks have started, the iterations of the grid, and the blocks
  /// that run each.
  int32_t numBlocks = 0, gridSize = 1, clusterSize = 1;
  /// Whether a block that cannot go on may be waiting for another.
  bool runsSideBySide() const { return blocksWait || clusterSize > 1; }
  /// Whether work items take turns. Blocks then run side by side, and draw from
  /// `nextItem`.
  bool blocksWait = false;
  int64_t nextItem = 0;
  SumOrder sums;
  /// How many ops and copies have been carried out.
  uint64_t progress = 0;
  /// If the kernel is traced, its workspace. The clock counts the roles' steps.
  TraceAttr trace;
  std::vector<Stamp> stamps;
  uint32_t clock = 0;
};

class Agent {
public:
  /// Makes the agent that runs a block, or what is outside of all blocks.
  Agent(Launch &launch, Multiprocessor &multiprocessor);
  /// Makes an agent that sees the values of `parent`.
  Agent(const Agent &parent, Multiprocessor &multiprocessor, std::string name);

  /// These two run to the end, with no other agent beside them.
  LogicalResult run(Block &body);
  LogicalResult runAlone(Operation *op);

  /// For a scheduler: enters `block`, and then tries one op at a time.
  void enter(Block &block) { frames.push_back({&block, block.begin()}); }
  bool hasEnded() const { return frames.empty(); }
  Progress step();
  Operation *getCurrentOp() const { return &*frames.back().next; }

  const Datum &get(Value value) const { return values.at(value); }
  Tensor &getTensor(Value value) const { return *get(value).tensor; }
  int64_t getInteger(OpFoldResult value) const;
  SmallVector<int64_t> getIntegers(ArrayRef<OpFoldResult> all) const;
  SmallVector<int64_t> getIntegers(ValueRange all) const {
    return getIntegers(SmallVector<OpFoldResult>(all));
  }
  void set(Value value, Datum datum) { values[value] = std::move(datum); }
  void set(Value value, TensorRef tensor) {
    set(value, Datum{std::move(tensor)});
  }
  void setInteger(Value value, int64_t x) {
    set(value, makeTensor({}, integer(x)));
  }

  /// Returns the shape of this agent's part of a value: a consumer holds 64
  /// rows of a tile in registers, and half of the columns of a wide one.
  SmallVector<int64_t> getLocalShape(Type type) const;
  int64_t getFirstRow() const {
    return haveSameRows ? 0 : consumer.value_or(0) * hopper::kMmaRows;
  }
  int64_t getFirstColumn(Type type) const;

  /// Makes this consumer `id` of `roles`, which keeps its part of the tiles
  /// that it has.
  void becomeConsumer(async::RolesOp roles, int64_t id);

  /// Tries a wait on an mbarrier.
  Progress wait(Operation *op, size_t barrier, bool parity);

  InFlightDiagnostic fault(Operation *op, StringRef kind) const {
    return multiprocessor.fault(op, kind);
  }
  /// Fails if any element of `value` is one that nothing wrote.
  LogicalResult verifyWritten(Operation *op, Value value) const;

  Launch &launch;
  Multiprocessor &multiprocessor;
  Role role;
  int32_t block = 0;
  /// The first number that `fa3_tile.next_item` has not passed over yet.
  int64_t nextItem = 0;
  std::optional<int64_t> consumer, writer;
  int64_t numConsumers = 0;
  /// Whether the consumers all have the same rows, and whether they split the
  /// columns of those.
  bool haveSameRows = false, byColumns = false;
  /// The roles of this block, while they run.
  std::shared_ptr<Scheduler> roles;

  /// This agent's component in the launch's `SumOrder`, once it has added, and
  /// the additions that it knows to be complete.
  std::optional<size_t> adder;
  Clock additions;
  /// If the current op waits for a count, what it lacks.
  std::string awaitedCount;

  /// Says what the current op is blocked on.
  std::string explainBlock() const;
  /// How many tiles this agent has published to each ring, and how many it has
  /// moved through it in other ways.
  DenseMap<Value, int64_t> publishCounts, ringCounts;
  /// The tiles that a sequential program has put in each ring, and not yet
  /// taken, or the one that this agent has parked there.
  DenseMap<Value, std::deque<TensorRef>> queues;

  /// Unfinished reads of shared memory, oldest first.
  std::deque<Multiprocessor::ReadHandle> mmaReads;
  int64_t numMmas = 0;
  uint32_t numStamps = 0;
  /// By commit group. The last is still open.
  std::deque<SmallVector<Multiprocessor::ReadHandle>> storeReads{1};

private:
  struct Frame {
    Block *block;
    Block::iterator next;
    /// If `next` is an `scf.while`, the numbers that its trips have yielded.
    std::set<SmallVector<int64_t>> trips{};
  };

  Progress execute(Operation *op);
  LogicalResult leave();
  LogicalResult verifyProgress(Operation *loop, ValueRange yielded);
  void forward(ValueRange from, ValueRange to);

  size_t lastAwaited = 0;
  DenseMap<Value, Datum> values;
  SmallVector<Frame> frames;
};

// Each of these executes the ops of one family, and declines the others.
std::optional<Progress> executeElementwiseOp(Agent &agent, Operation *op);
std::optional<Progress> executeTensorOp(Agent &agent, Operation *op);
std::optional<Progress> executeAttnOp(Agent &agent, Operation *op);
std::optional<Progress> executeBlockOp(Agent &agent, Operation *op);
std::optional<Progress> executeGradientOp(Agent &agent, Operation *op);
std::optional<Progress> executeMergeOrJoinOp(Agent &agent, Operation *op);
std::optional<Progress> executeAppendOp(Agent &agent, Operation *op);
std::optional<Progress> executeTileOp(Agent &agent, Operation *op);
std::optional<Progress> executeAsyncOp(Agent &agent, Operation *op);
std::optional<Progress> executeSharedMemoryOp(Agent &agent, Operation *op);
std::optional<Progress> executeClusterOp(Agent &agent, Operation *op);
std::optional<Progress> executeSumOp(Agent &agent, Operation *op);

/// Runs each iteration as a thread block.
LogicalResult runGrid(Agent &agent, scf::ForallOp grid);
/// Runs the `body` of a clustered kernel that has no grid.
LogicalResult runCluster(Agent &agent, Block &body);

/// Copies a block's part of a grid's result.
LogicalResult insertSlice(Agent &agent, tensor::ParallelInsertSliceOp op,
                          Tensor &dest);

/// Runs a block's roles in a seeded order, to their ends unless blocks wait for
/// each other. They then stop after a while, and go on with the next call.
Progress runRoles(Agent &parent, async::RolesOp roles);

/// Adds a note for each role of `block` that is blocked.
void explainWaits(const Agent &block, InFlightDiagnostic &error);

/// Tries to wait until a count is at least `least`.
Progress awaitCount(Agent &agent, Operation *op, Value counts, ValueRange place,
                    Value least);
LogicalResult raiseCount(Agent &agent, Operation *op, Value counts,
                         ValueRange place, int64_t amount);

/// Passes on the `turn` of `op`, if it has one.
template <typename OpT>
LogicalResult endTurn(Agent &agent, OpT op) {
  return !op.getCounts() ? success()
                         : raiseCount(agent, op, op.getCounts(), op.getPlace(),
                                      agent.getInteger(op.getAfter()) -
                                          agent.getInteger(op.getBefore()));
}

/// Like `storeWindow`, but starts to add to `memory`, unless this `isFirst`
/// part of a sum.
LogicalResult addWindow(Agent &agent, Operation *op, Tensor &memory,
                        ArrayRef<int64_t> origin, ArrayRef<int64_t> dims,
                        const Tensor &window, bool isFirst);
/// Waits for the additions that the agent has started.
void finishAdditions(Agent &agent);

/// Calls `visit` with the index of each element of a window, its row there, and
/// its position in memory.
LogicalResult forEachInWindow(
    ArrayRef<int64_t> origin, ArrayRef<int64_t> dims, ArrayRef<int64_t> shape,
    function_ref<LogicalResult(int64_t, int64_t, ArrayRef<int64_t>)> visit);

/// Returns the elements of `memory` in a window of `shape` at `origin`, whose
/// dimensions run along `dims`. Those outside are zero. If `op` loads a tile,
/// the window wraps and skips rows as that does.
FailureOr<TensorRef> loadWindow(Agent &agent, Operation *op,
                                const Tensor &memory, ArrayRef<int64_t> origin,
                                ArrayRef<int64_t> dims,
                                ArrayRef<int64_t> shape);

/// Returns the entry of `picks` that lies `number` past `place`, or -1.
int64_t readPick(const Tensor &picks, ArrayRef<int64_t> place, int64_t number);

/// `spans` has a begin and an end for each.
bool isInSpans(int64_t position, ArrayRef<int64_t> spans);

/// Returns the view of `attn.join`.
TensorRef join(const Tensor &source, const Wrapping &wrapping);

/// Reads single elements for `op`, which has a source and then its indices.
LogicalResult gather(Agent &agent, Operation *op);

/// Returns the number of the barrier `id` of `group`.
FailureOr<size_t> getBarrier(Agent &agent, Operation *op, Value group,
                             Value id);
/// Returns the span of `bytes` at `offset` in the shared memref `memory`.
FailureOr<Span> getPart(Agent &agent, Operation *op, Value memory,
                        int64_t offset, int64_t bytes,
                        int64_t alignment = hopper::kPanelAlignment);

/// These two pass a number through a line of shared memory.
LogicalResult writeNumber(Agent &agent, Operation *op, Span line, Value number);
LogicalResult readNumber(Agent &agent, Operation *op, Span line);

/// The inverse of `loadWindow`. Elements outside, or past `rows`, are dropped.
LogicalResult storeWindow(Agent &agent, Operation *op, Tensor &memory,
                          ArrayRef<int64_t> origin, ArrayRef<int64_t> dims,
                          const Tensor &window, int64_t rows = INT64_MAX);

/// Writes the elements of a `scatter`.
LogicalResult scatter(Agent &agent, tile::ScatterOp op);

struct Factor {
  Value tile;
  bool isTransposed;
};

/// Arrives on `barrier`, and starts to copy the tile of `op` to `slot`.
LogicalResult startLoad(Agent &agent, Operation *op, const tile::Panels &panels,
                        ValueRange indices, ArrayRef<int64_t> dims,
                        Value source, Span slot, size_t barrier);

/// Writes a consumer's rows of `tile` to the `panels` of `slot`.
LogicalResult stageRows(Agent &agent, Operation *op, Value tile,
                        const tile::Panels &panels, Span slot);

/// These two move the registers that hold `tile` to and from the start of
/// `slot`.
LogicalResult saveRegisters(Agent &agent, Operation *op, Value tile, Span slot);
LogicalResult restoreRegisters(Agent &agent, Operation *op, Value tile,
                               Span slot);

/// Extends a writer's lines of the tile in the slot `from`, as `widen_lines`
/// does.
LogicalResult widenLines(Agent &agent, Operation *op, RankedTensorType narrow,
                         Span from, RankedTensorType wide, Span to);

/// The operands of an `mma` or `mma_start`.
struct Product {
  template <typename OpT>
  explicit Product(OpT op)
      : a{op.getA(), op.getTransposeA()}, b{op.getB(), op.getTransposeB()},
        acc(op.getAcc()), terms(op.getTerms()), firstTerm(op.getFirstTerm()) {}

  Factor a, b;
  Value acc, terms;
  int64_t firstTerm;
};

/// Computes an `mma` or `mma_start`. Its read of shared memory is left open.
FailureOr<std::pair<TensorRef, Multiprocessor::ReadHandle>>
multiply(Agent &agent, Operation *op, const Product &product);

} // namespace mlir::fa3::interpreter

#endif // FA3_LIB_INTERPRETER_DEVICE_AGENT_H
