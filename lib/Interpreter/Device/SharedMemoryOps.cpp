//===- SharedMemoryOps.cpp ------------------------------------------------===//
//
// Executes what rings are lowered to: views of shared memory, mbarriers and TMA
// copies.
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

static FailureOr<Span> getPart(Agent &agent, Operation *op, Value memory,
                               int64_t offset, int64_t bytes,
                               int64_t alignment = hopper::kPanelAlignment) {
  std::optional<Span> whole = agent.get(memory).shared;
  if (!whole)
    return op->emitOpError("needs a memref in the block's shared memory");
  return agent.multiprocessor.getPart(op, *whole, {offset, bytes}, alignment);
}

static LogicalResult setPart(Agent &agent, Operation *op,
                             FailureOr<Span> part) {
  if (succeeded(part))
    agent.set(op->getResult(0), Datum{nullptr, Span(*part)});
  return part;
}

static FailureOr<size_t> getBarrier(Agent &agent, Operation *op, Value group,
                                    Value id) {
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

/// Returns the whole lines that a static memref takes at `offset` of `memory`.
static FailureOr<Span> getLines(Agent &agent, Operation *op, Value memory,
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
                 getLines(agent, op, op.getSource(),
                          agent.getInteger(op.getByteShift()), op.getType()));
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

template <typename OpT>
static FailureOr<Span> getNumberLine(Agent &agent, OpT op) {
  if (op.getMemRefType().getRank() != 0)
    return op.emitOpError("can only be interpreted on a memref of rank 0");
  return getLines(agent, op, op.getMemref(), 0, op.getMemRefType());
}

static LogicalResult execute(Agent &agent, memref::StoreOp op) {
  FailureOr<Span> line = getNumberLine(agent, op);
  return failed(line) ? failure()
                      : writeNumber(agent, op, *line, op.getValue());
}

static LogicalResult execute(Agent &agent, memref::LoadOp op) {
  if (agent.get(op.getMemref()).tensor)
    return gather(agent, op);
  FailureOr<Span> line = getNumberLine(agent, op);
  return failed(line) ? failure() : readNumber(agent, op, *line);
}

static LogicalResult execute(Agent &agent, async::ViewOp op) {
  return setPart(agent, op,
                 getPart(agent, op, op.getMemory(),
                         agent.getInteger(op.getOffset()),
                         tile::Panels(op.getType()).getBytes()));
}

static LogicalResult execute(Agent &agent, async::TensorMapOp op) {
  agent.set(op, agent.get(op.getSource()));
  return success();
}

static LogicalResult execute(Agent &agent, async::StageOp op) {
  Tensor &rows = agent.getTensor(op.getValue());
  tile::Panels panels(op.getValue().getType().cloneWithEncoding(
      tile::SharedAttr::get(op.getContext(), /*contiguous=*/1)));
  FailureOr<Span> slot =
      getPart(agent, op, op.getMemory(), agent.getInteger(op.getOffset()),
              panels.getBytes());
  if (failed(slot) || failed(agent.verifyWritten(op, op.getValue())))
    return failure();
  if (agent.getFirstRow() >= panels.lines)
    return op.emitOpError("has no rows for ") << agent.role.name;
  for (int64_t panel : llvm::seq(panels.count)) {
    int64_t offset = panels.getElementOffset(agent.getFirstRow(),
                                             panel * hopper::kPanelColumns);
    if (failed(agent.multiprocessor.write(
            op, agent.role,
            {slot->begin + offset, hopper::kMmaRows * hopper::kPanelRowBytes})))
      return failure();
  }
  for (int64_t row : llvm::seq(rows.shape[0]))
    for (int64_t column : llvm::seq(rows.shape[1]))
      agent.multiprocessor.getMemory().write(
          slot->begin +
              panels.getElementOffset(agent.getFirstRow() + row, column),
          rows.at(row, column));
  return success();
}

static LogicalResult execute(Agent &agent, nvgpu::MBarrierCreateOp op) {
  int64_t count = op.getType().getNumBarriers();
  if (count > hopper::kBarrierBytes / 8)
    return agent.fault(op, "out of bounds")
           << "there is no room for " << count << " mbarriers";
  bool filled =
      llvm::any_of(op->getUsers(), llvm::IsaPred<nvgpu::TmaAsyncLoadOp>);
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
/// The two ends of a TMA copy.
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
      getLines(agent, op, shared, 0, cast<MemRefType>(shared.getType()));
  if (failed(span))
    return failure();
  SmallVector<int64_t> origin = agent.getIntegers(op.getCoordinates());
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
  return agent.multiprocessor.startCopy(op, agent.role, barrier, box->shared,
                                        std::move((*window)->elements));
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
  // Each byte may be the first of an element.
  return agent.multiprocessor.startCopy(op, agent.role, barrier, *span,
                                        std::vector(span->size, real(NAN)));
}

static LogicalResult execute(Agent &agent, nvgpu::TmaAsyncStoreOp op) {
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
  return storeWindow(agent, op, *box->global, box->origin, box->dims, *window);
}

static LogicalResult execute(Agent &agent, NVVM::CpAsyncBulkCommitGroupOp) {
  agent.storeReads.emplace_back();
  return success();
}

static LogicalResult execute(Agent &agent, NVVM::CpAsyncBulkWaitGroupOp op) {
  for (; agent.storeReads.size() - 1 > op.getGroup();
       agent.storeReads.pop_front())
    for (Multiprocessor::ReadHandle read : agent.storeReads.front())
      agent.multiprocessor.finishRead(read);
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
            async::StageOp, memref::LoadOp, memref::StoreOp, memref::ViewOp,
            nvgpu::MBarrierCreateOp, nvgpu::TmaAsyncStoreOp,
            NVVM::CpAsyncBulkCommitGroupOp, NVVM::CpAsyncBulkWaitGroupOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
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
      .Case<nvgpu::TmaAsyncLoadOp, async::CopyNanOp>([&](auto copy) {
        return onBarrier(agent, copy, [&](size_t barrier) {
          return toProgress(load(agent, copy, barrier));
        });
      })
      // An agent has one scalar for all of its threads.
      .Case([&](NVVM::ShflOp shuffle) -> std::optional<Progress> {
        if (shuffle.getType() != shuffle.getVal().getType())
          return std::nullopt;
        agent.set(shuffle, agent.get(shuffle.getVal()));
        return Progress::Done;
      })
      .Case([](nvgpu::TmaPrefetchOp) { return Progress::Done; })
      // Only a GPU can tell whether a fence is missing.
      .Case<NVVM::FenceProxyOp, NVVM::FenceMbarrierInitOp>(
          [](auto) { return Progress::Done; })
      // Before the roles start, one agent is all of the block's threads.
      .Case([&](NVVM::BarrierOp) -> std::optional<Progress> {
        if (op->getNumOperands() != 0 || op->getParentOfType<async::RolesOp>())
          return std::nullopt;
        return Progress::Done;
      })
      .Default(std::nullopt);
}
