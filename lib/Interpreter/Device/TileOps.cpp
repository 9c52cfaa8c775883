//===- TileOps.cpp --------------------------------------------------------===//
//
// Executes the `fa3_tile` ops, on whole tiles or on one consumer's part of
// them.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;
using namespace mlir::fa3::tile;

/// Returns `rows` rows of a tile or of its transpose, and adds to `spans` the
/// shared memory that they come from.
static FailureOr<std::vector<float>> getMatrix(Agent &agent, Operation *op,
                                               Value tile, bool isTransposed,
                                               int64_t firstRow, int64_t rows,
                                               SmallVectorImpl<Span> &spans) {
  auto type = cast<RankedTensorType>(tile.getType());
  int64_t columns = type.getDimSize(!isTransposed);
  auto collect = [&](auto at) {
    std::vector<float> matrix;
    for (int64_t row : llvm::seq(firstRow, firstRow + rows))
      for (int64_t column : llvm::seq(columns))
        matrix.push_back(static_cast<float>(
            (isTransposed ? at(column, row) : at(row, column)).real));
    return matrix;
  };
  const Datum &datum = agent.get(tile);
  if (datum.tensor) {
    if (failed(agent.verifyWritten(op, tile)))
      return failure();
    // A consumer has only its own rows of a tile in registers.
    ArrayRef<int64_t> held = datum.tensor->shape;
    firstRow = held[isTransposed] == rows ? 0 : firstRow;
    if (firstRow + rows > held[isTransposed] || columns > held[!isTransposed])
      return op->emitOpError("needs rows that another consumer holds");
    return collect(
        [&](int64_t i, int64_t j) { return datum.tensor->at(i, j); });
  }

  Panels panels(type);
  spans.push_back(*datum.shared);
  const Element *slot =
      &agent.multiprocessor.getMemory().elements[datum.shared->begin];
  return collect([&](int64_t i, int64_t j) {
    return slot[panels.getElementOffset(i, j)];
  });
}

/// Adds the products of `a` and of every `stride`th of `b` to `sum`, as one
/// wgmma on 8-bit floats does. It aligns the terms with the largest exponent,
/// drops all but 13 fraction bits of each, and truncates their sum likewise.
static double addTruncated(double sum, ArrayRef<float> a, const float *b,
                           int64_t stride, int leastExponent) {
  constexpr int kFractionBits = 13;
  auto getExponent = [&](float x) {
    return std::max(std::ilogb(x), leastExponent);
  };
  auto truncate = [](double x, double unit) {
    return std::trunc(x / unit) * unit;
  };
  double exact = sum;
  for (auto [k, x] : llvm::enumerate(a))
    exact += x * b[k * stride];
  if (!std::isfinite(exact))
    return exact;
  // A product's exponent is the sum of its factors', with no normalization.
  int largest = sum == 0 ? 2 * leastExponent : std::ilogb(sum);
  for (auto [k, x] : llvm::enumerate(a))
    if (x != 0 && b[k * stride] != 0)
      largest = std::max(largest, getExponent(x) + getExponent(b[k * stride]));
  double unit = std::ldexp(1, largest - kFractionBits);
  sum = truncate(sum, unit);
  for (auto [k, x] : llvm::enumerate(a))
    sum += truncate(x * b[k * stride], unit);
  return sum == 0
             ? 0
             : truncate(sum, std::ldexp(1, std::ilogb(sum) - kFractionBits));
}

FailureOr<std::pair<TensorRef, Multiprocessor::ReadHandle>>
interpreter::multiply(Agent &agent, Operation *op, const Product &product) {
  auto [a, b, acc, terms, firstTerm] = product;
  Type type = op->getResult(0).getType();
  if (auto pending = dyn_cast<async::PendingType>(type))
    type = pending.getTile();
  TensorRef result = acc ? std::make_shared<Tensor>(agent.getTensor(acc))
                         : makeTensor(agent.getLocalShape(type));
  int64_t rows = result->shape[0], columns = result->shape[1];
  int64_t depth = cast<ShapedType>(b.tile.getType()).getDimSize(b.isTransposed);
  bool isSplit = rows != cast<ShapedType>(type).getDimSize(0);
  if (isSplit &&
      agent.getFirstRow() + rows > cast<ShapedType>(type).getDimSize(0))
    return op->emitOpError("has no rows for ") << agent.role.name;

  SmallVector<Span> spans;
  auto lhs = getMatrix(agent, op, a.tile, a.isTransposed,
                       isSplit ? agent.getFirstRow() : 0, rows, spans);
  auto rhs = getMatrix(agent, op, b.tile, b.isTransposed, 0, depth, spans);
  if (failed(lhs) || failed(rhs) ||
      (acc && failed(agent.verifyWritten(op, acc))))
    return failure();
  // The consumer may have only some of B's columns.
  int64_t stride = cast<ShapedType>(type).getDimSize(1);
  const float *ownColumns = &(*rhs)[agent.getFirstColumn(type)];
  if (terms) {
    auto added = getMatrix(agent, op, terms, /*isTransposed=*/false, firstTerm,
                           kNumTerms, spans);
    if (failed(added))
      return failure();
    for (int64_t row : llvm::seq(rows))
      for (auto [index, term] : llvm::enumerate(*added))
        result->at(row, index % columns).real += term;
    // This step comes first, so the products are added to a rounded sum.
    for (Element &sum : result->elements)
      sum.real = static_cast<float>(sum.real);
  }
  auto read = agent.multiprocessor.startRead(op, agent.role, spans);
  if (failed(read))
    return failure();

  if (auto element = cast<FloatType>(getElementTypeOrSelf(a.tile));
      element.getWidth() == 8) {
    int least = APFloat::semanticsMinExponent(element.getFloatSemantics());
    for (auto [index, sum] : llvm::enumerate(result->elements))
      for (int64_t k = 0, step = hopper::getMmaDepth(8); k < depth; k += step)
        sum.real = addTruncated(
            sum.real,
            ArrayRef(*lhs).slice(index / columns * depth + k,
                                 std::min(step, depth - k)),
            &ownColumns[k * stride + index % columns], stride, least);
    return std::pair(result, *read);
  }
  // Summing in f64 leaves one rounding, whatever order the hardware takes.
  for (int64_t row : llvm::seq(rows)) {
    Element *sums = &result->at(row, 0);
    for (int64_t k : llvm::seq(depth)) {
      double factor = (*lhs)[row * depth + k];
      const float *line = &ownColumns[k * stride];
      for (int64_t column = 0; column < columns; ++column)
        sums[column].real += factor * line[column];
    }
  }
  for (Element &sum : result->elements)
    sum.real = static_cast<float>(sum.real);
  return std::pair(result, *read);
}

static Element apply(Combiner combiner, Element x, Element y) {
  if (combiner == Combiner::Max)
    return real(std::fmax(x.real, y.real));
  return real(static_cast<float>(combiner == Combiner::Add ? x.real + y.real
                                                           : x.real * y.real));
}

/// Sets the result of `op` to `element(row, column)`.
static LogicalResult generate(Agent &agent, Operation *op,
                              function_ref<Element(int64_t, int64_t)> element) {
  TensorRef result =
      makeTensor(agent.getLocalShape(op->getResult(0).getType()));
  for (int64_t row : llvm::seq(result->shape[0]))
    for (int64_t column : llvm::seq(result->shape[1]))
      result->at(row, column) = element(row, column);
  agent.set(op->getResult(0), result);
  return success();
}

static LogicalResult execute(Agent &agent, LoadOp op) {
  FailureOr<TensorRef> tile =
      loadWindow(agent, op, agent.getTensor(op.getSource()),
                 agent.getIntegers(op.getIndices()), op.getDims(),
                 op.getType().getShape());
  if (succeeded(tile))
    agent.set(op, *tile);
  return tile;
}

static LogicalResult execute(Agent &agent, StoreOp op) {
  agent.queues.erase(op.getRing());
  const Tensor &tile = agent.getTensor(op.getValue());
  SmallVector<int64_t> origin = agent.getIntegers(op.getIndices());
  if (isWide(op.getValue().getType()))
    origin[op.getDims()[1]] +=
        static_cast<uint64_t>(agent.getFirstColumn(op.getValue().getType()));
  else if (agent.byColumns && agent.consumer != 0)
    return success();
  int64_t rows = op.getValue().getType().getDimSize(0);
  int64_t firstRow = tile.shape[0] == rows ? 0 : agent.getFirstRow();
  origin[op.getDims()[0]] += static_cast<uint64_t>(firstRow);
  if (op.getLimit())
    rows = std::max<int64_t>(agent.getInteger(op.getLimit()), 0);
  return storeWindow(agent, op, agent.getTensor(op.getDest()), origin,
                     op.getDims(), tile, rows - firstRow);
}

static LogicalResult execute(Agent &agent, MmaOp op) {
  auto product = multiply(agent, op, Product(op));
  if (failed(product))
    return failure();
  agent.set(op, product->first);
  agent.multiprocessor.finishRead(product->second);
  return success();
}

static LogicalResult execute(Agent &agent, ReduceOp op) {
  Tensor &source = agent.getTensor(op.getSource()),
         &init = agent.getTensor(op.getInit());
  return generate(agent, op, [&](int64_t row, int64_t first) {
    Element total = init.at(row, first);
    for (int64_t column = first; column < source.shape[1];
         column += init.shape[1])
      total = apply(op.getCombiner(), total, source.at(row, column));
    return total;
  });
}

static LogicalResult execute(Agent &agent, BroadcastOp op) {
  Tensor &source = agent.getTensor(op.getSource());
  return generate(agent, op, [&](int64_t row, int64_t column) {
    return source.at(source.shape[0] == 1 ? 0 : row,
                     source.shape[1] == 1 ? 0 : column);
  });
}

static LogicalResult execute(Agent &agent, ColumnsOp op) {
  Tensor &source = agent.getTensor(op.getSource());
  return generate(agent, op, [&](int64_t row, int64_t column) {
    return source.at(row, op.getFirst() + column);
  });
}

/// Returns the row of a tile of `type` at which the agent's part begins.
static int64_t getFirstRow(Agent &agent, RankedTensorType type) {
  bool isWhole = agent.getLocalShape(type)[0] == type.getDimSize(0);
  return isWhole ? 0 : agent.getFirstRow();
}

static LogicalResult execute(Agent &agent, IotaOp op) {
  Element start = agent.getTensor(op.getStart()).elements[0];
  uint64_t firstRow = getFirstRow(agent, op.getType());
  ArrayRef<int64_t> steps = op.getSteps();
  Type type = op.getStart().getType();
  Rounding round(type, agent.launch.indexBits);
  return generate(agent, op, [&](uint64_t row, uint64_t column) {
    uint64_t amount = (firstRow + row) * steps[0] + column * steps[1];
    return round(type.isF32() ? real(start.real + static_cast<int64_t>(amount))
                              : integer(start.integer + amount));
  });
}

static LogicalResult execute(Agent &agent, TanhOp op) {
  Tensor &source = agent.getTensor(op.getSource());
  double factor = op.getFactorAttr().getValueAsDouble(), gain = op.getGain();
  return generate(agent, op, [&](int64_t row, int64_t column) {
    return real(static_cast<float>(
        gain * std::tanh(factor * source.at(row, column).real)));
  });
}

static LogicalResult execute(Agent &agent, ReadOp op) {
  const Datum &source = agent.get(op.getSource());
  int64_t firstRow = getFirstRow(agent, op.getType());
  if (firstRow >= op.getType().getDimSize(0))
    return op.emitOpError("has no rows for ") << agent.role.name;
  if (TensorRef loaded = source.tensor)
    return generate(agent, op, [&](int64_t row, int64_t column) {
      return loaded->at(firstRow + row, column);
    });
  Span slot = *source.shared;
  if (failed(agent.multiprocessor.read(op, agent.role, slot)))
    return failure();
  Panels panels(op.getSource().getType());
  const Tensor &memory = agent.multiprocessor.getMemory();
  return generate(agent, op, [&](int64_t row, int64_t column) {
    return memory
        .elements[slot.begin + panels.getElementOffset(firstRow + row, column)];
  });
}

/// If blocks run one after another, the seed decides which of them would have
/// got each number.
static LogicalResult execute(Agent &agent, NextItemOp op) {
  Launch &launch = agent.launch;
  if (launch.gridSize < launch.options.residentBlocks && !op.getAnyGrid())
    return agent.fault(op, "read of unwritten memory")
           << "the counter is cleared only for a grid of all resident blocks";
  if (launch.blocksWait) {
    agent.setInteger(op, launch.nextItem++);
    return success();
  }
  auto getTaker = [&](int64_t item) {
    return std::mt19937_64(launch.options.seed << 32 ^ item)() %
           launch.gridSize;
  };
  uint64_t own =
      llvm::divideCeil(agent.block, launch.clusterSize) % launch.gridSize;
  while (getTaker(agent.nextItem) != own)
    ++agent.nextItem;
  agent.setInteger(op, agent.nextItem++);
  return success();
}

static LogicalResult execute(Agent &agent, AnyOp op) {
  bool any = false;
  for (Value flags : op.getFlags()) {
    if (failed(agent.verifyWritten(op, flags)))
      return failure();
    for (Element flag : agent.getTensor(flags).elements)
      any |= flag.integer != 0;
  }
  agent.setInteger(op, any ? -1 : 0);
  return success();
}

static LogicalResult execute(Agent &agent, IsSortedOp op) {
  bool isSorted = llvm::is_sorted(
      agent.getTensor(op.getSource()).elements,
      [](Element x, Element y) { return x.integer < y.integer; });
  agent.setInteger(op, isSorted ? -1 : 0);
  return agent.verifyWritten(op, op.getSource());
}

static LogicalResult execute(Agent &agent, KeepSpanOp op) {
  Tensor &source = agent.getTensor(op.getSource());
  Element rest = agent.getTensor(op.getRest()).elements[0];
  Tensor &begins = agent.getTensor(op.getBegins()),
         &ends = agent.getTensor(op.getEnds());
  return generate(agent, op, [&](int64_t row, int64_t column) {
    bool isInside =
        begins.at(row, 0).integer <= column && column < ends.at(row, 0).integer;
    return isInside ? source.at(row, column) : rest;
  });
}

static LogicalResult execute(Agent &agent, AdjustRowsOp op) {
  Tensor &source = agent.getTensor(op.getSource()),
         &amounts = agent.getTensor(op.getAmounts());
  return generate(agent, op, [&](int64_t row, int64_t column) {
    return apply(op.getCombiner(), source.at(row, column), amounts.at(row, 0));
  });
}

static LogicalResult execute(Agent &agent, PutOp op) {
  if (agent.consumer)
    return op.emitOpError(
        "cannot be interpreted in a consumer, which must publish");
  std::deque<TensorRef> &queue = agent.queues[op.getRing()];
  if (queue.size() == op.getRing().getType().getDepth())
    return agent.fault(op, "deadlock") << "every slot waits for a take";
  queue.push_back(agent.get(op.getValue()).tensor);
  return success();
}

static LogicalResult execute(Agent &agent, TakeOp op) {
  std::deque<TensorRef> &queue = agent.queues[op.getRing()];
  if (queue.empty())
    return agent.fault(op, "deadlock") << "no tile has been put in this ring";
  agent.set(op, queue.front());
  queue.pop_front();
  return success();
}

static LogicalResult execute(Agent &agent, ParkOp op) {
  agent.queues[op.getRing()] = {agent.get(op.getValue()).tensor};
  return success();
}

static LogicalResult execute(Agent &agent, UnparkOp op) {
  std::deque<TensorRef> &queue = agent.queues[op.getRing()];
  if (queue.empty())
    return agent.fault(op, "read of unwritten memory")
           << "no tile is parked in this ring";
  agent.set(op, queue.front());
  return success();
}

static LogicalResult execute(Agent &agent, ConvertLayoutOp op) {
  agent.set(op, agent.get(op.getSource()));
  return success();
}

/// Checks that the tiles of an op that works row by row have the same rows.
static LogicalResult verifyRows(Agent &agent, Operation *op) {
  int64_t rows = agent.getLocalShape(op->getResult(0).getType())[0];
  for (Value operand : op->getOperands()) {
    if (failed(agent.verifyWritten(op, operand)))
      return failure();
    if (ArrayRef<int64_t> own = agent.getTensor(operand).shape;
        !own.empty() && own[0] != rows && own[0] != 1)
      return op->emitOpError("mixes tiles with and without a layout");
  }
  return success();
}

std::optional<Progress> interpreter::executeTileOp(Agent &agent,
                                                   Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<AnyOp, IsSortedOp, LoadOp, StoreOp, MmaOp, IotaOp, NextItemOp,
            ParkOp, PutOp, ReadOp, TakeOp, UnparkOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Case<ReduceOp, BroadcastOp, ColumnsOp, TanhOp, KeepSpanOp, AdjustRowsOp,
            ConvertLayoutOp>([&](auto typed) {
        return failed(verifyRows(agent, op))
                   ? Progress::Failed
                   : toProgress(execute(agent, typed));
      })
      .Case([&](WidenOp widen) {
        agent.set(widen, agent.get(widen.getSource()));
        return Progress::Done;
      })
      .Case([&](ScatterOp typed) { return toProgress(scatter(agent, typed)); })
      .Case([&](ResidentBlocksOp blocks) {
        agent.setInteger(blocks, agent.launch.options.residentBlocks);
        return Progress::Done;
      })
      .Default(std::nullopt);
}
