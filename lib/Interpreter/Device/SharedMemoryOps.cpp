//===- SharedMemoryOps.cpp ------------------------------------------------===//
//
// Executes the mbarrier level, which `--fa3-lower-rings` produces: views of
// shared memory, mbarrier ops and TMA copies. Each op resolves its operands to
// spans and barrier numbers, and `Multiprocessor` checks the synchronization.
//
// A TMA copy reads its source when it starts. A load's elements reach shared
// memory when the scheduler completes the load. A store or an addition writes
// global memory at once, but counts as reading shared memory until a
// `wait_group` retires it.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

FailureOr<Span> interpreter::getPart(Agent &agent, Operation *op, Value memory,
                                     int64_t offset, int64_t bytes,
                                     int64_t alignment) {
  std::optional<Span> whole = agent.get(memory).shared;
  if (!whole)
    return op->emitOpError("needs a memref in the block's shared memory");
  return agent.multiprocessor.getPart(op, *whole, {offset, bytes}, alignment);
}

/// Makes `part` the result of `op`, or passes its failure on.
static LogicalResult setPart(Agent &agent, Operation *op,
                             FailureOr<Span> part) {
  if (succeeded(part))
    agent.set(op->getResult(0), Datum{nullptr, Span(*part)});
  return part;
}

FailureOr<size_t> interpreter::getBarrier(Agent &agent, Operation *op,
                                          Value group, Value id) {
  BarrierGroup barriers = agent.get(group).full;
  int64_t index = agent.getInteger(id);
  if (index < 0 || index >= barriers.count)
    return agent.fault(op, "out of bounds")
           << "there is no mbarrier " << index << " in a group of "
           << barriers.count;
  return barriers.first + index;
}

static LogicalResult execute(Agent &agent, async::SharedMemoryOp op) {
  return setPart(agent, op,
                 agent.multiprocessor.allocate(op, op.getType().getDimSize(0)));
}

/// Returns the span of a memref of `type` at `offset` in `memory`, rounded up
/// to the 128-byte granules in which accesses are tracked.
static FailureOr<Span> getMemRefSpan(Agent &agent, Operation *op, Value memory,
                                     int64_t offset, MemRefType type) {
  if (!type.hasStaticShape())
    return op->emitOpError("needs a memref of a static shape");
  size_t bytes = type.getNumElements() * getElementBytes(type.getElementType());
  return getPart(
      agent, op, memory, offset,
      llvm::alignTo(std::max<size_t>(bytes, 1), hopper::kPanelRowBytes),
      hopper::kPanelRowBytes);
}

static LogicalResult execute(Agent &agent, memref::ViewOp op) {
  return setPart(agent, op,
                 getMemRefSpan(agent, op, op.getSource(),
                               agent.getInteger(op.getByteShift()),
                               op.getType()));
}

LogicalResult interpreter::writeNumber(Agent &agent, Operation *op, Span line,
                                       Value number) {
  agent.multiprocessor.getMemory().write(line.begin,
                                         integer(agent.getInteger(number)));
  return agent.multiprocessor.write(op, agent.role, line);
}

LogicalResult interpreter::readNumber(Agent &agent, Operation *op, Span line) {
  Element number = agent.multiprocessor.getMemory().elements[line.begin];
  agent.set(op->getResult(0), makeTensor({}, number));
  return agent.multiprocessor.read(op, agent.role, line);
}

/// Returns the span behind a scalar load or store. Shared memory holds scalars
/// only to pass numbers between roles, each in a memref of rank 0.
template <typename OpT>
static FailureOr<Span> getScalarSpan(Agent &agent, OpT op) {
  if (op.getMemRefType().getRank() != 0)
    return op.emitOpError("can only be interpreted on a memref of rank 0");
  return getMemRefSpan(agent, op, op.getMemref(), 0, op.getMemRefType());
}

static LogicalResult execute(Agent &agent, memref::StoreOp op) {
  FailureOr<Span> span = getScalarSpan(agent, op);
  return failed(span) ? failure()
                      : writeNumber(agent, op, *span, op.getValue());
}

static LogicalResult execute(Agent &agent, memref::LoadOp op) {
  if (agent.get(op.getMemref()).tensor)
    return gather(agent, op);
  FailureOr<Span> span = getScalarSpan(agent, op);
  return failed(span) ? failure() : readNumber(agent, op, *span);
}

static LogicalResult execute(Agent &agent, async::ViewOp op) {
  return setPart(agent, op,
                 getPart(agent, op, op.getMemory(),
                         agent.getInteger(op.getOffset()),
                         tile::Panels(op.getType()).getBytes()));
}

/// A tensor map is modelled as the memref that it describes. Its box is in its
/// type.
static LogicalResult execute(Agent &agent, async::TensorMapOp op) {
  agent.set(op, agent.get(op.getSource()));
  return success();
}

/// Returns the lines of `slot` that hold this consumer's 64 rows. Only those
/// count as accessed, so consumers that share a slot do not race.
static SmallVector<Span> getOwnLines(Agent &agent, const tile::Panels &panels,
                                     Span slot) {
  int64_t first = agent.getFirstRow();
  if (panels.contiguous == 0)
    return {{slot.begin + panels.getElementOffset(first, 0),
             hopper::kMmaRows / panels.width * panels.getPanelBytes()}};
  return llvm::map_to_vector(llvm::seq(panels.count), [&](int64_t panel) {
    return Span{slot.begin +
                    panels.getElementOffset(first, panel * panels.width),
                hopper::kMmaRows * hopper::kPanelRowBytes};
  });
}

LogicalResult interpreter::stageRows(Agent &agent, Operation *op, Value tile,
                                     const tile::Panels &panels, Span slot) {
  Tensor &rows = agent.getTensor(tile);
  int64_t first = agent.getFirstRow();
  if (failed(agent.verifyWritten(op, tile)))
    return failure();
  if (first >= cast<ShapedType>(tile.getType()).getDimSize(0))
    return op->emitOpError("has no rows for ") << agent.role.name;
  for (Span span : getOwnLines(agent, panels, slot))
    if (failed(agent.multiprocessor.write(op, agent.role, span)))
      return failure();
  for (int64_t row : llvm::seq(rows.shape[0]))
    for (int64_t column : llvm::seq(rows.shape[1]))
      agent.multiprocessor.getMemory().write(
          slot.begin +
              panels.getElementOffset(agent.getFirstRow() + row, column),
          rows.at(row, column));
  return success();
}

static LogicalResult execute(Agent &agent, async::StageOp op) {
  FailureOr<Span> slot =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              op.getPanels().getBytes());
  return failed(slot)
             ? failure()
             : stageRows(agent, op, op.getValue(), op.getPanels(), *slot);
}

static LogicalResult execute(Agent &agent, async::UnstageOp op) {
  tile::Panels panels = op.getPanels();
  FailureOr<Span> slot =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              panels.getBytes());
  if (failed(slot))
    return failure();
  if (agent.getFirstRow() >= op.getType().getDimSize(0))
    return op.emitOpError("has no rows for ") << agent.role.name;
  for (Span span : getOwnLines(agent, panels, *slot))
    if (failed(agent.multiprocessor.read(op, agent.role, span)))
      return failure();
  TensorRef rows = makeTensor(agent.getLocalShape(op.getType()));
  for (int64_t row : llvm::seq(rows->shape[0]))
    for (int64_t column : llvm::seq(rows->shape[1]))
      rows->at(row, column) =
          agent.multiprocessor.getMemory()
              .elements[slot->begin + panels.getElementOffset(
                                          agent.getFirstRow() + row, column)];
  agent.set(op, rows);
  return success();
}

/// An element takes a byte's entry, in the order of the consumer's own tile.
LogicalResult interpreter::saveRegisters(Agent &agent, Operation *op,
                                         Value tile, Span slot) {
  slot.size = async::countSavedBytes(tile.getType());
  for (auto [index, element] : llvm::enumerate(agent.getTensor(tile).elements))
    agent.multiprocessor.getMemory().write(slot.begin + index, element);
  return failure(failed(agent.verifyWritten(op, tile)) ||
                 failed(agent.multiprocessor.write(op, agent.role, slot)));
}

LogicalResult interpreter::restoreRegisters(Agent &agent, Operation *op,
                                            Value tile, Span slot) {
  slot.size = async::countSavedBytes(tile.getType());
  TensorRef own = makeTensor(agent.getLocalShape(tile.getType()));
  std::copy_n(&agent.multiprocessor.getMemory().elements[slot.begin],
              own->size(), own->elements.begin());
  agent.set(tile, own);
  return agent.multiprocessor.read(op, agent.role, slot);
}

/// Takes a `save` or a `restore` of `tile`, and the function that does it.
template <typename OpT>
static LogicalResult moveRegisters(Agent &agent, OpT op, Value tile,
                                   decltype(saveRegisters) move) {
  FailureOr<Span> slot =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              async::countSavedBytes(tile.getType()), hopper::kPanelRowBytes);
  return failed(slot) ? failure() : move(agent, op, tile, *slot);
}

static LogicalResult execute(Agent &agent, async::SaveOp op) {
  return moveRegisters(agent, op, op.getValue(), saveRegisters);
}

static LogicalResult execute(Agent &agent, async::RestoreOp op) {
  return moveRegisters(agent, op, op, restoreRegisters);
}

LogicalResult interpreter::widenLines(Agent &agent, Operation *op,
                                      RankedTensorType narrow, Span from,
                                      RankedTensorType wide, Span to) {
  tile::Panels source(narrow), dest(wide);
  Multiprocessor &multiprocessor = agent.multiprocessor;
  Tensor &memory = multiprocessor.getMemory();
  for (int64_t line : llvm::seq(dest.lines)) {
    if (line / hopper::kSwizzleLines % hopper::kWriters != agent.writer)
      continue;
    auto locate = [&](const tile::Panels &panels, Span slot, int64_t along) {
      return slot.begin + (panels.contiguous == 1
                               ? panels.getElementOffset(line, along)
                               : panels.getElementOffset(along, line));
    };
    for (int64_t along : llvm::seq(dest.count * dest.width)) {
      Span read{locate(source, from, along), hopper::kPanelRowBytes},
          written{locate(dest, to, along), hopper::kPanelRowBytes};
      if ((along % source.width == 0 &&
           failed(multiprocessor.read(op, agent.role, read))) ||
          (along % dest.width == 0 &&
           failed(multiprocessor.write(op, agent.role, written))))
        return failure();
      memory.write(written.begin, memory.elements[read.begin]);
    }
  }
  return success();
}

static LogicalResult execute(Agent &agent, async::WidenLinesOp op) {
  auto narrow = cast<RankedTensorType>(op.getNarrow()),
       wide = cast<RankedTensorType>(op.getWide());
  auto getSlot = [&](Value offset, RankedTensorType type) {
    return getPart(agent, op, op.getMemory(), agent.getInteger(offset),
                   tile::Panels(type).getBytes());
  };
  FailureOr<Span> from = getSlot(op.getFrom(), narrow),
                  to = getSlot(op.getTo(), wide);
  return failed(from) || failed(to)
             ? failure()
             : widenLines(agent, op, narrow, *from, wide, *to);
}

static LogicalResult execute(Agent &agent, nvgpu::MBarrierCreateOp op) {
  int64_t count = op.getType().getNumBarriers();
  if (count > hopper::kBarrierBytes / 8)
    return agent.fault(op, "out of bounds")
           << "there is no room for " << count << " mbarriers";
  // A barrier on which loads complete is a ring's "full" barrier.
  bool filled = llvm::any_of(
      op->getUsers(), llvm::IsaPred<async::CopyLinesOp, nvgpu::TmaAsyncLoadOp>);
  agent.set(op,
            Datum{nullptr,
                  std::nullopt,
                  {agent.multiprocessor.createBarriers(count, filled), count}});
  return success();
}

/// Runs `body` on the barrier that `op` names.
template <typename OpT, typename Body>
static Progress onBarrier(Agent &agent, OpT op, Body body) {
  FailureOr<size_t> barrier =
      getBarrier(agent, op, op.getBarriers(), op.getMbarId());
  return failed(barrier) ? Progress::Failed : body(*barrier);
}

namespace {
/// The two ends of a TMA copy: a box of `shape` at `origin` in global memory,
/// and the span that holds it in shared memory.
struct Box {
  Tensor *global;
  Span shared;
  ArrayRef<int64_t> shape;
  SmallVector<int64_t> origin, dims;
};
} // namespace

template <typename OpT>
static FailureOr<Box> getBox(Agent &agent, OpT op, Value shared) {
  ArrayRef<int64_t> shape =
      op.getTensorMapDescriptor().getType().getTensor().getShape();
  Tensor *global = agent.get(op.getTensorMapDescriptor()).tensor.get();
  if (!global || op.getCoordinates().size() != shape.size() ||
      llvm::is_contained(shape, 0) ||
      cast<MemRefType>(shared.getType()).getShape() != shape)
    return op.emitOpError(
        "needs a coordinate per dimension, and a box of a kernel argument");
  FailureOr<Span> span =
      getMemRefSpan(agent, op, shared, 0, cast<MemRefType>(shared.getType()));
  if (failed(span))
    return failure();
  SmallVector<int64_t> origin = agent.getIntegers(op.getCoordinates());
  // TMA's coordinates list the innermost dimension first.
  std::reverse(origin.begin(), origin.end());
  return Box{global, *span, shape, origin,
             llvm::to_vector(llvm::seq<int64_t>(shape.size()))};
}

static LogicalResult load(Agent &agent, nvgpu::TmaAsyncLoadOp op,
                          size_t barrier) {
  FailureOr<Box> box = getBox(agent, op, op.getDst());
  if (failed(box))
    return failure();
  FailureOr<TensorRef> window =
      loadWindow(agent, op, *box->global, box->origin, box->dims, box->shape);
  if (failed(window))
    return failure();
  if (Value blocks = op.getMulticastMask()) {
    if (agent.getInteger(blocks) != (1 << hopper::kClusterSize) - 1)
      return op.emitOpError("can be interpreted only for the whole cluster");
    FailureOr<Multiprocessor *> peer =
        agent.multiprocessor.reachPeer(op, agent.role);
    if (failed(peer) ||
        failed((*peer)->startCopy(op, agent.role, barrier, box->shared,
                                  (*window)->elements)))
      return failure();
  }
  return agent.multiprocessor.startCopy(op, agent.role, barrier, box->shared,
                                        std::move((*window)->elements));
}

LogicalResult interpreter::startLoad(Agent &agent, Operation *op,
                                     const tile::Panels &panels,
                                     ValueRange indices, ArrayRef<int64_t> dims,
                                     Value source, Span slot, size_t barrier) {
  SmallVector<int64_t> origin = agent.getIntegers(indices);
  int64_t order[] = {dims[1 - panels.contiguous], dims[panels.contiguous]};
  // A slot holds the tile one panel after another.
  std::vector<Element> elements;
  for (int64_t panel = 0; panel < panels.count; ++panel) {
    FailureOr<TensorRef> window =
        loadWindow(agent, op, agent.getTensor(source), origin, order,
                   {panels.lines, panels.width});
    if (failed(window))
      return failure();
    llvm::append_range(elements, (*window)->elements);
    origin.back() += static_cast<uint64_t>(panels.width);
  }
  if (failed(agent.multiprocessor.arrive(op, agent.role, barrier, slot.size)))
    return failure();
  return agent.multiprocessor.startCopy(op, agent.role, barrier, slot,
                                        std::move(elements));
}

static LogicalResult load(Agent &agent, async::CopyLinesOp op, size_t barrier) {
  FailureOr<Span> slot =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              op.getPanels().getBytes());
  return failed(slot) ? failure()
                      : startLoad(agent, op, op.getPanels(), op.getIndices(),
                                  op.getDims(), op.getSource(), *slot, barrier);
}

static LogicalResult load(Agent &agent, async::CopyNanOp op, size_t barrier) {
  int64_t lines = agent.getInteger(op.getLines());
  if (lines < 1 || lines > hopper::kSwizzleLines)
    return agent.fault(op, "out of bounds")
           << "this copies " << lines << " lines";
  FailureOr<Span> span =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              lines * hopper::kPanelRowBytes, hopper::kPanelRowBytes);
  if (failed(span))
    return failure();
  // The element type is not known here, so every byte's entry gets a NaN.
  return agent.multiprocessor.startCopy(op, agent.role, barrier, *span,
                                        std::vector(span->size, real(NAN)));
}

/// Takes a store or an addition.
template <typename OpT>
static LogicalResult store(Agent &agent, OpT op) {
  FailureOr<Box> box = getBox(agent, op, op.getSrc());
  if (failed(box))
    return failure();
  int64_t elementBytes =
      getElementBytes(op.getSrc().getType().getElementType());
  int64_t columns = box->global->shape.back();
  if (columns * elementBytes % 16 != 0 && box->origin.back() < columns &&
      box->origin.back() + box->shape.back() > columns)
    return agent.fault(op, "out of bounds")
           << "TMA writes whole chunks of 16 bytes, and so past rows of "
           << columns << " elements";
  auto read = agent.multiprocessor.startRead(op, agent.role, box->shared);
  if (failed(read))
    return failure();
  agent.storeReads.back().push_back(*read);
  const Tensor &memory = agent.multiprocessor.getMemory();
  TensorRef window = makeUnwritten(box->shape);
  for (int64_t index : llvm::seq(window->size()))
    if (int64_t from = box->shared.begin + index * elementBytes;
        memory.isWritten(from))
      window->write(index, memory.elements[from]);
  if constexpr (std::is_same_v<OpT, async::TmaAddOp>)
    return addWindow(agent, op, *box->global, box->origin, box->dims, *window,
                     op.getFirst());
  else
    return storeWindow(agent, op, *box->global, box->origin, box->dims,
                       *window);
}

static LogicalResult execute(Agent &agent, NVVM::CpAsyncBulkCommitGroupOp) {
  agent.storeReads.emplace_back();
  return success();
}

/// Retires all but the latest `op.getGroup()` committed groups of stores. The
/// last entry of `storeReads` is the open group, which no wait covers.
static LogicalResult execute(Agent &agent, NVVM::CpAsyncBulkWaitGroupOp op) {
  for (; agent.storeReads.size() - 1 > op.getGroup();
       agent.storeReads.pop_front())
    for (Multiprocessor::ReadHandle read : agent.storeReads.front())
      agent.multiprocessor.finishRead(read);
  // Otherwise some may still be writing.
  if (!op.getRead() && op.getGroup() == 0 && agent.storeReads.back().empty())
    finishAdditions(agent);
  return success();
}

static bool isPredicatedOff(Agent &agent, Operation *op) {
  Value predicate =
      TypeSwitch<Operation *, Value>(op)
          .Case<nvgpu::MBarrierInitOp, nvgpu::MBarrierArriveExpectTxOp,
                nvgpu::TmaAsyncLoadOp, nvgpu::TmaAsyncStoreOp>(
              [](auto typed) { return typed.getPredicate(); })
          .Default(Value());
  return predicate && !agent.getInteger(predicate);
}

std::optional<Progress> interpreter::executeSharedMemoryOp(Agent &agent,
                                                           Operation *op) {
  if (isPredicatedOff(agent, op))
    return Progress::Done;
  Multiprocessor &multiprocessor = agent.multiprocessor;
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<async::SharedMemoryOp, async::TensorMapOp, async::ViewOp,
            async::StageOp, async::UnstageOp, async::SaveOp, async::RestoreOp,
            async::WidenLinesOp, memref::LoadOp, memref::StoreOp,
            memref::ViewOp, nvgpu::MBarrierCreateOp,
            NVVM::CpAsyncBulkCommitGroupOp, NVVM::CpAsyncBulkWaitGroupOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Case<nvgpu::TmaAsyncStoreOp, async::TmaAddOp>(
          [&](auto typed) { return toProgress(store(agent, typed)); })
      .Case([&](nvgpu::MBarrierInitOp init) {
        return onBarrier(agent, init, [&](size_t barrier) {
          return toProgress(multiprocessor.initialize(
              op, barrier, agent.getInteger(init.getCount())));
        });
      })
      .Case([&](nvgpu::MBarrierArriveOp arrive) {
        agent.set(arrive, Datum());
        return onBarrier(agent, arrive, [&](size_t barrier) {
          return toProgress(multiprocessor.arrive(op, agent.role, barrier));
        });
      })
      .Case([&](async::ArriveByWarpOp arrive) {
        return onBarrier(agent, arrive, [&](size_t barrier) {
          for (int64_t warp = 0;
               warp < (agent.writer ? 1 : hopper::kWarpsPerGroup); ++warp)
            if (failed(multiprocessor.arrive(op, agent.role, barrier)))
              return Progress::Failed;
          return Progress::Done;
        });
      })
      .Case([&](nvgpu::MBarrierArriveExpectTxOp arrive) {
        return onBarrier(agent, arrive, [&](size_t barrier) {
          return toProgress(multiprocessor.arrive(
              op, agent.role, barrier, agent.getInteger(arrive.getTxcount())));
        });
      })
      .Case([&](nvgpu::MBarrierTryWaitParityOp wait) {
        return onBarrier(agent, wait, [&](size_t barrier) {
          return agent.wait(op, barrier,
                            agent.getInteger(wait.getPhaseParity()) != 0);
        });
      })
      .Case<nvgpu::TmaAsyncLoadOp, async::CopyLinesOp, async::CopyNanOp>(
          [&](auto copy) {
            return onBarrier(agent, copy, [&](size_t barrier) {
              return toProgress(load(agent, copy, barrier));
            });
          })
      // An agent has one scalar for all of its threads, so a shuffle is a copy.
      .Case([&](NVVM::ShflOp shuffle) -> std::optional<Progress> {
        if (shuffle.getType() != shuffle.getVal().getType())
          return std::nullopt;
        agent.set(shuffle, agent.get(shuffle.getVal()));
        return Progress::Done;
      })
      .Case([](nvgpu::TmaPrefetchOp) { return Progress::Done; })
      // Proxies are not modelled, so only a GPU can show a missing fence.
      .Case<NVVM::FenceProxyOp, NVVM::FenceMbarrierInitOp>(
          [](auto) { return Progress::Done; })
      // Outside the roles one agent stands for all of the block's threads, so a
      // block-wide barrier has no one to wait for. Nor has the producer's own.
      .Case([&](NVVM::BarrierOp) -> std::optional<Progress> {
        if (op->getNumOperands() == 2 &&
            async::isInRole(op, async::Role::Producer) &&
            agent.getInteger(op->getOperand(0)) == hopper::kProducerBarrier)
          return Progress::Done;
        if (op->getNumOperands() != 0 || op->getParentOfType<async::RolesOp>())
          return std::nullopt;
        return Progress::Done;
      })
      .Default(std::nullopt);
}
