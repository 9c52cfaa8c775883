//===- MergeAndJoinOps.cpp ------------------------------------------------===//
//
// Executes `attn.merge`, and the views `attn.join`, `attn.part`,
// `attn.keep_spans` and `attn.pick`, as their descriptions define them.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using namespace mlir::fa3::interpreter;

/// Calls `visit` with each index in the joined view, and the source's, if any.
static void
forEachJoined(const Tensor &source, const Tensor &joined,
              const Wrapping &wrapping,
              function_ref<void(int64_t, std::optional<int64_t>)> visit) {
  int64_t index = 0;
  (void)forEachPosition(joined.shape, [&](ArrayRef<int64_t> position) {
    visit(index++, wrapping.locate(source, position));
    return success();
  });
}

TensorRef interpreter::join(const Tensor &source, const Wrapping &wrapping) {
  SmallVector<int64_t> shape = source.shape;
  const Tensor *table = wrapping.table;
  shape[wrapping.inner] *= table ? table->shape[1] : shape[wrapping.outer];
  shape[wrapping.outer] = table ? table->shape[0] : 1;
  TensorRef joined = makeUnwritten(shape);
  forEachJoined(
      source, *joined, wrapping, [&](int64_t to, std::optional<int64_t> from) {
        if (!from || source.isWritten(*from))
          joined->write(to, from ? source.elements[*from] : real(NAN));
      });
  return joined;
}

static Wrapping getWrapping(Agent &agent, JoinOp op) {
  return {op.getOuter(), op.getInner(),
          op.getTable() ? &agent.getTensor(op.getTable()) : nullptr};
}

static LogicalResult execute(Agent &agent, JoinOp op) {
  agent.set(op, join(agent.getTensor(op.getSource()), getWrapping(agent, op)));
  return success();
}

static LogicalResult execute(Agent &agent, PartOp op) {
  auto like = op.getLike().getDefiningOp<JoinOp>();
  const Tensor &joined = agent.getTensor(op.getSource());
  TensorRef result = makeUnwritten(agent.getTensor(like.getSource()).shape);
  forEachJoined(*result, joined, getWrapping(agent, like),
                [&](int64_t from, std::optional<int64_t> to) {
                  if (to && joined.isWritten(from))
                    result->write(*to, joined.elements[from]);
                });
  agent.set(op, result);
  return success();
}

static LogicalResult execute(Agent &agent, KeepSpansOp op) {
  auto result = std::make_shared<Tensor>(agent.getTensor(op.getSource()));
  SmallVector<int64_t> spans = agent.getIntegers(op.getSpans());
  agent.set(op, result);
  return forEachPosition(result->shape, [&](ArrayRef<int64_t> position) {
    if (!isInSpans(position[op.getDim()], spans))
      result->write(*result->locate(position), Element());
    return success();
  });
}

static LogicalResult execute(Agent &agent, PickOp op) {
  const Tensor &source = agent.getTensor(op.getSource());
  SmallVector<int64_t> shape = source.shape,
                       place = agent.getIntegers(op.getPlace());
  shape[op.getDim()] = op.getType().getDimSize(op.getDim());
  TensorRef result = makeUnwritten(shape);
  agent.set(op, result);
  return forEachPosition(shape, [&](ArrayRef<int64_t> position) {
    SmallVector<int64_t> at(position);
    at[op.getDim()] =
        readPick(agent.getTensor(op.getPicks()), place, at[op.getDim()]);
    std::optional<int64_t> from = source.locate(at);
    if (!from || source.isWritten(*from))
      result->write(*result->locate(position),
                    from ? source.elements[*from] : Element());
    return success();
  });
}

static LogicalResult execute(Agent &agent, MergeOp op) {
  const Tensor &parts = agent.getTensor(op.getParts());
  for (auto [operand, map] : llvm::zip(op->getOpOperands(), op.getMaps())) {
    if (agent.getTensor(operand.get()).shape !=
        applyPermutationMap<int64_t>(map, parts.shape))
      return emitError(op.getLoc(), "the sizes of operand ")
             << operand.getOperandNumber() << " must match those of the parts";
    if (op.isDpsInput(&operand) &&
        failed(agent.verifyWritten(op, operand.get())))
      return failure();
  }
  ArrayRef<int64_t> shape = ArrayRef(parts.shape).drop_front();
  TensorRef output = makeTensor(shape), lse = makeTensor(shape.drop_back());
  int64_t rows = lse->size(), columns = shape.back();
  Rounding round(getElementTypeOrSelf(op.getOutput()));
  for (int64_t row : llvm::seq(rows)) {
    auto get = [&](Value tensor, int64_t part) {
      return agent.getTensor(tensor).elements[part * rows + row].real;
    };
    auto getTotal = [&](int64_t part) {
      return op.getTotals() ? get(op.getTotals(), part) : 1;
    };
    Element *sums = &output->elements[row * columns];
    auto counted =
        llvm::filter_to_vector(llvm::seq(parts.shape[0]), [&](int64_t part) {
          return getTotal(part) != 0 && !std::isinf(get(op.getLses(), part));
        });
    double max = std::numeric_limits<float>::lowest(), sum = 0;
    for (int64_t part : counted)
      max = std::fmax(max, get(op.getLses(), part));
    for (int64_t part : counted) {
      double weight = getTotal(part) * std::exp(get(op.getLses(), part) - max);
      sum += weight;
      for (int64_t column : llvm::seq(columns))
        sums[column].real +=
            weight *
            parts.elements[(part * rows + row) * columns + column].real;
    }
    for (int64_t column : llvm::seq(columns))
      sums[column] = round(real(sum == 0 ? 0 : sums[column].real / sum));
    lse->elements[row] = real(static_cast<float>(max + std::log(sum)));
  }
  for (auto [result, tensor] :
       llvm::zip(op.getResults(), std::array{output, lse}))
    agent.set(result, tensor);
  return success();
}

std::optional<Progress> interpreter::executeMergeOrJoinOp(Agent &agent,
                                                          Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<JoinOp, PartOp, KeepSpansOp, PickOp, MergeOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Default(std::nullopt);
}
