//===- Windows.cpp --------------------------------------------------------===//
//
// Moves boxes of elements between global memory and tiles, for every level's
// loads and stores.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;
using namespace mlir::fa3::tile;

namespace {
/// The clauses of a tile's load or store, with their values. A TMA copy has
/// none.
struct Clauses {
  Clauses(Agent &agent, Operation *op);

  bool wantsRow(int64_t row) const {
    return 0 <= row && row < limit && (spans.empty() || isInSpans(row, spans));
  }

  std::optional<int64_t> locate(const Tensor &memory,
                                ArrayRef<int64_t> position) const {
    return wrapping ? wrapping->locate(memory, position)
                    : memory.locate(position);
  }

  std::optional<Wrapping> wrapping;
  bool elseNan = false;
  int64_t limit = INT64_MAX;
  SmallVector<int64_t> spans;
  const Tensor *picks = nullptr;
  SmallVector<int64_t> place;
};
} // namespace

Clauses::Clauses(Agent &agent, Operation *op) {
  auto readWrapping = [&](auto access, Value table) {
    if (std::optional<uint32_t> wraps = access.getWraps())
      wrapping = {*wraps,
                  getLineDim(access.getDims(), access.getIndices().size()),
                  table ? &agent.getTensor(table) : nullptr};
  };
  TypeSwitch<Operation *>(op)
      .Case<LoadOp, async::CopyLinesOp, async::ProduceOp>([&](auto load) {
        readWrapping(load, load.getTable());
        elseNan = load.getElseNan();
        if (load.getLimit())
          limit = agent.getInteger(load.getLimit());
        spans = agent.getIntegers(load.getSpans());
        if (load.getPicks())
          picks = &agent.getTensor(load.getPicks());
        place = agent.getIntegers(load.getPlace());
      })
      .Case([&](StoreOp store) { readWrapping(store, Value()); });
}

int64_t interpreter::readPick(const Tensor &picks, ArrayRef<int64_t> place,
                              int64_t number) {
  SmallVector<int64_t> at(place);
  at.back() += number;
  std::optional<int64_t> index = picks.locate(at);
  return index ? picks.elements[*index].integer : -1;
}

bool interpreter::isInSpans(int64_t position, ArrayRef<int64_t> spans) {
  for (size_t i = 0; i < spans.size(); i += 2)
    if (spans[i] <= position && position < spans[i + 1])
      return true;
  return false;
}

LogicalResult interpreter::forEachInWindow(
    ArrayRef<int64_t> origin, ArrayRef<int64_t> dims, ArrayRef<int64_t> shape,
    function_ref<LogicalResult(int64_t, int64_t, ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> at(origin);
  int64_t index = 0;
  return forEachPosition(shape, [&](ArrayRef<int64_t> position) {
    for (auto [dim, step] : llvm::zip(dims, position))
      at[dim] = origin[dim] + static_cast<uint64_t>(step);
    return visit(index++, position.front(), at);
  });
}

FailureOr<TensorRef> interpreter::loadWindow(Agent &agent, Operation *op,
                                             const Tensor &memory,
                                             ArrayRef<int64_t> origin,
                                             ArrayRef<int64_t> dims,
                                             ArrayRef<int64_t> shape) {
  Clauses clauses(agent, op);
  TensorRef window = makeTensor(shape);
  auto load = [&](int64_t to, int64_t row,
                  ArrayRef<int64_t> at) -> LogicalResult {
    SmallVector<int64_t> picked;
    if (clauses.picks) {
      row = readPick(*clauses.picks, clauses.place, row);
      at = picked = SmallVector<int64_t>(at);
      picked[dims.front()] = origin[dims.front()] + static_cast<uint64_t>(row);
    }
    if (!clauses.wantsRow(row))
      return success();
    std::optional<int64_t> from = clauses.locate(memory, at);
    if (from && !memory.isWritten(*from))
      return agent.fault(op, "read of unwritten memory")
             << "nothing has written element " << memory.describe(*from);
    if (from)
      window->elements[to] = memory.elements[*from];
    else if (clauses.elseNan && clauses.wrapping->isMissing(memory, at))
      window->elements[to] = real(NAN);
    return success();
  };
  if (failed(forEachInWindow(origin, dims, shape, load)))
    return failure();
  return window;
}

/// Writes element `from` of `source` to element `to` of `memory`.
static LogicalResult storeElement(Agent &agent, Operation *op,
                                  const Tensor &source, int64_t from,
                                  Tensor &memory, int64_t to) {
  auto writers = agent.launch.writers.find(&memory);
  if (writers == agent.launch.writers.end())
    return agent.fault(op, "out of bounds")
           << "this writes to an input of the launch";
  if (!source.isWritten(from))
    return agent.fault(op, "read of unwritten memory")
           << "nothing has written what is stored to element "
           << memory.describe(to);
  int32_t earlier = writers->second.empty()
                        ? -1
                        : std::exchange(writers->second[to], agent.block);
  // Several blocks may set one flag.
  auto isSet = [&] {
    auto scatter = dyn_cast<ScatterOp>(op);
    return scatter && getElementTypeOrSelf(scatter.getValue()).isInteger(32) &&
           memory.elements[to].integer == source.elements[from].integer;
  };
  if (earlier >= 0 && earlier != agent.block && !isSet())
    return agent.fault(op, "race between blocks")
           << "another block also writes element " << memory.describe(to);
  memory.write(to, source.elements[from]);
  return success();
}

LogicalResult interpreter::storeWindow(Agent &agent, Operation *op,
                                       Tensor &memory, ArrayRef<int64_t> origin,
                                       ArrayRef<int64_t> dims,
                                       const Tensor &window, int64_t rows) {
  if (llvm::any_of(origin, [](int64_t at) { return at < 0; }))
    return agent.fault(op, "out of bounds")
           << "a store cannot start at a negative index";
  Clauses clauses(agent, op);
  auto store = [&](int64_t from, int64_t row, ArrayRef<int64_t> at) {
    std::optional<int64_t> to = clauses.locate(memory, at);
    return to && row < rows ? storeElement(agent, op, window, from, memory, *to)
                            : success();
  };
  return forEachInWindow(origin, dims, window.shape, store);
}

/// Does a scatter with a combiner to element `to` of `memory`.
static LogicalResult combine(Agent &agent, ScatterOp op, Element value,
                             Tensor &memory, int64_t to) {
  if (!agent.launch.writers.contains(&memory))
    return agent.fault(op, "out of bounds")
           << "this writes to an input of the launch";
  if (!memory.isWritten(to))
    return agent.fault(op, "read of unwritten memory")
           << "nothing has written element " << memory.describe(to);
  int64_t &element = memory.elements[to].integer;
  element = op.getCombiner() == Combiner::Max ? std::max(element, value.integer)
                                              : addRounded(element, value.real);
  return success();
}

LogicalResult interpreter::scatter(Agent &agent, tile::ScatterOp op) {
  const Tensor &values = agent.getTensor(op.getValue());
  Tensor &memory = agent.getTensor(op.getDest());
  auto indices = llvm::map_to_vector(
      op.getIndices(), [&](Value index) { return &agent.getTensor(index); });
  SmallVector<int64_t> position(indices.size());
  for (int64_t from : llvm::seq(values.size())) {
    for (auto [at, index] : llvm::zip(position, indices))
      at = index->elements[index->shape.empty() ? 0 : from].integer;
    std::optional<int64_t> to = memory.locate(position);
    if (to &&
        failed(op.getCombiner()
                   ? combine(agent, op, values.elements[from], memory, *to)
                   : storeElement(agent, op, values, from, memory, *to)))
      return failure();
  }
  return success();
}
