//===- BlockOps.cpp -------------------------------------------------------===//
//
// Executes the ops that make lists of blocks, by their definitions.
//
//===----------------------------------------------------------------------===//

#include "Execution.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using namespace mlir::fa3::interpreter;

static LogicalResult execute(Agent &agent, SurveyOp op) {
  if (failed(agent.verifyWritten(op, op.getTallies())))
    return failure();
  TensorRef tallies = agent.get(op.getTallies()).tensor;
  if (!op.isTile())
    agent.set(op.getResult(0), tallies = std::make_shared<Tensor>(*tallies));
  Execution execution(agent, op, op.getDomain());
  return execution.forEachRow(/*readsOutputs=*/false, [&] {
    FailureOr<TensorRef> shown = execution.getMask();
    if (failed(shown))
      return failure();
    for (auto [key, isShown] : llvm::enumerate((*shown)->elements)) {
      SmallVector<int64_t> place(execution.getRow());
      place.back() /= SurveyOp::kBlockSize;
      place.push_back(key / SurveyOp::kBlockSize);
      if (auto index = tallies->locate(
              op.isTile() ? agent.getIntegers(op.getPlace()) : place))
        tallies->elements[*index].integer += isShown.integer != 0;
    }
    return success();
  });
}

static LogicalResult execute(Agent &agent, MarkBlocksOp op) {
  TensorRef marks = makeTensor(agent.getTensor(op.getMarks()).shape);
  agent.set(op, marks);
  return forEachPosition(marks->shape, [&](ArrayRef<int64_t> position) {
    int64_t &mark = marks->elements[*marks->locate(position)].integer;
    for (size_t i = 0; i < op.getLists().size(); i += 2) {
      Value counts = op.getLists()[i], indices = op.getLists()[i + 1];
      auto getRow = [&](Value list) {
        SmallVector<int64_t> row;
        for (unsigned dim : llvm::seq(agent.getTensor(counts).shape.size() - 1))
          row.push_back(BlockList::getLoop(list, dim) ? position[dim] : 0);
        row.push_back(position.end()[-2]);
        return row;
      };
      const Tensor &entries = agent.getTensor(indices);
      int64_t count = agent.getTensor(counts).readInteger(getRow(counts));
      if (count < 0 || count > entries.shape.back()) {
        mark = MarkBlocksOp::Repeated;
        break;
      }
      SmallVector<int64_t> entry = getRow(indices);
      for (entry.push_back(0); entry.back() < count; ++entry.back())
        if (entries.readInteger(entry) == position.back())
          mark = mark != MarkBlocksOp::Hidden ? MarkBlocksOp::Repeated
                 : i == 0                     ? MarkBlocksOp::Masked
                                              : MarkBlocksOp::Whole;
    }
    return success();
  });
}

static int64_t readMark(ListBlocksOp op, const Tensor &table,
                        SmallVector<int64_t> position) {
  if (op.getByRows())
    std::swap(position.back(), position.end()[-2]);
  int64_t entry = table.readInteger(position);
  if (!op.hasTallies() || entry == 0)
    return entry;
  return entry == SurveyOp::kBlockSize * SurveyOp::kBlockSize
             ? MarkBlocksOp::Whole
             : MarkBlocksOp::Masked;
}

static LogicalResult execute(Agent &agent, ListBlocksOp op) {
  const Tensor &marks = agent.getTensor(op.getMarks());
  for (auto [result, init] : llvm::zip(op.getResults(), op.getLists()))
    agent.set(result, makeTensor(agent.getTensor(init).shape, integer(-1)));
  auto set = [&](size_t result, ArrayRef<int64_t> position, int64_t value) {
    Tensor &tensor = agent.getTensor(op.getResult(result));
    if (std::optional<int64_t> index = tensor.locate(position))
      tensor.write(*index, integer(value));
  };
  return forEachPosition(
      agent.getTensor(op.getResult(0)).shape, [&](ArrayRef<int64_t> row) {
        std::array<int64_t, 2> counts{};
        bool repeats = false;
        for (int64_t block :
             llvm::seq(marks.shape.end()[op.getByRows() ? -1 : -2])) {
          SmallVector<int64_t> position(row);
          position.insert(position.end() - 1, block);
          auto group = llvm::map_to_vector(
              llvm::seq<int64_t>(op.getGroup()), [&](int64_t member) {
                position.back() = row.back() * op.getGroup() + member;
                return readMark(op, marks, position);
              });
          repeats |= llvm::is_contained(group, MarkBlocksOp::Repeated);
          if (int64_t most = *llvm::max_element(group);
              most != MarkBlocksOp::Masked && most != MarkBlocksOp::Whole)
            continue;
          size_t list = *llvm::min_element(group) == MarkBlocksOp::Whole;
          SmallVector<int64_t> entry(row);
          entry.push_back(counts[list]++);
          set(2 * list + 1, entry, block);
        }
        for (size_t list : {0, 1})
          set(2 * list, row, repeats ? -1 : counts[list]);
        return success();
      });
}

std::optional<Progress> interpreter::executeBlockOp(Agent &agent,
                                                    Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<SurveyOp, MarkBlocksOp, ListBlocksOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Default(std::nullopt);
}
