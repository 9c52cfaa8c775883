//===- AttnOps.cpp --------------------------------------------------------===//
//
// Executes the `attn` ops as their descriptions define them, one query at a
// time. The regions are interpreted like any other code.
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

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace {
/// A tensor operand, addressed by the op's loops.
class Indexed {
public:
  Indexed(TensorRef tensor, AffineMap map)
      : tensor(std::move(tensor)), strides(map.getNumDims()) {
    int64_t stride = 1;
    for (unsigned dim : llvm::reverse(llvm::seq(map.getNumResults())))
      strides[map.getDimPosition(dim)] =
          std::exchange(stride, stride * this->tensor->shape[dim]);
  }

  /// Moves to a position in the batch loops and the query loop.
  void seek(ArrayRef<int64_t> row) {
    offset =
        std::inner_product(row.begin(), row.end(), strides.begin(), int64_t{0});
  }

  /// `inner` is the position in whichever of the head loops indexes this.
  double &at(int64_t key = 0, int64_t inner = 0) {
    ArrayRef<int64_t> last = ArrayRef(strides).take_back(3);
    return tensor
        ->elements[offset + key * last[0] + inner * (last[1] + last[2])]
        .real;
  }

private:
  TensorRef tensor;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
};

/// One execution of an op. `tensors` has its inputs, and then its results,
/// which start as copies of the outputs.
class Execution {
public:
  Execution(Agent &agent, Operation *op, Domain domain)
      : agent(agent), op(op), domain(std::move(domain)),
        sizes(this->domain.count, -1) {}

  /// Calls `body` for each query. `readsOutputs` says whether they hold state.
  LogicalResult forEachRow(bool readsOutputs,
                           function_ref<LogicalResult()> body);

  /// Returns the current query's scores, which are -inf where masked.
  FailureOr<std::vector<double>> getScores();

  /// Adds the rows of V, times `weights`, to `factor` times the first result.
  void accumulate(ArrayRef<double> weights, double factor);

  int64_t getValueSize() const { return sizes[domain.valueHead]; }

  SmallVector<Indexed> tensors;

private:
  FailureOr<TensorRef> evaluate(Region &region, const TensorRef &products);

  Agent &agent;
  Operation *op;
  Domain domain;
  SmallVector<int64_t> sizes, row;
};
} // namespace

LogicalResult Execution::forEachRow(bool readsOutputs,
                                    function_ref<LogicalResult()> body) {
  auto outputs = cast<DestinationStyleOpInterface>(op);
  for (auto [operand, map] : domain.accesses) {
    TensorRef tensor = agent.get(operand->get()).tensor;
    for (auto [dim, size] : llvm::enumerate(tensor->shape)) {
      int64_t &known = sizes[map.getDimPosition(dim)];
      if (known >= 0 && known != size)
        return emitError(op->getLoc(), "operand ")
               << operand->getOperandNumber() << " has size " << size
               << " in dimension " << dim << ", but must match the " << known
               << " of an earlier operand";
      known = size;
    }
    bool isOutput = outputs.isDpsInit(operand);
    if ((readsOutputs || !isOutput) &&
        failed(agent.verifyWritten(op, operand->get())))
      return failure();
    if (isOutput) {
      tensor = std::make_shared<Tensor>(*tensor);
      tensor->unwritten.clear();
      agent.set(outputs.getTiedOpResult(operand), tensor);
    }
    tensors.emplace_back(tensor, map);
  }

  if (failed(forEachPosition(ArrayRef(sizes).take_front(domain.key),
                             [&](ArrayRef<int64_t> position) {
                               row.assign(position);
                               for (Indexed &tensor : tensors)
                                 tensor.seek(row);
                               return body();
                             })))
    return failure();
  for (Value result : op->getResults())
    llvm::transform(agent.getTensor(result).elements,
                    agent.getTensor(result).elements.begin(),
                    Rounding(getElementTypeOrSelf(result)));
  return success();
}

/// Runs a region once for all keys: what varies by key is a row of values.
FailureOr<TensorRef> Execution::evaluate(Region &region,
                                         const TensorRef &products) {
  for (Value argument : region.getArguments())
    agent.set(argument, products);
  for (auto index : region.getOps<IndexOp>()) {
    if (index.getLoop() != domain.key) {
      agent.setInteger(index, row[index.getLoop()]);
      continue;
    }
    TensorRef keys = makeTensor(products->shape);
    for (auto [key, element] : llvm::enumerate(keys->elements))
      element = integer(key);
    agent.set(index, keys);
  }
  if (failed(agent.run(region.front())))
    return failure();
  TensorRef result = agent.get(getYielded(region)).tensor;
  return result->shape.empty()
             ? makeTensor(products->shape, result->elements[0])
             : result;
}

FailureOr<std::vector<double>> Execution::getScores() {
  TensorRef products = makeTensor(sizes[domain.key]);
  for (auto [key, product] : llvm::enumerate(products->elements)) {
    for (int64_t inner : llvm::seq(sizes[domain.head]))
      product.real += tensors[0].at(0, inner) * tensors[1].at(key, inner);
    product.real = static_cast<float>(product.real);
  }
  Region &score = op->getRegion(0), &mask = op->getRegion(1);
  FailureOr<TensorRef> scores =
      score.empty() ? products : evaluate(score, products);
  if (failed(scores))
    return failure();
  FailureOr<TensorRef> visible = mask.empty()
                                     ? makeTensor(products->shape, integer(1))
                                     : evaluate(mask, products);
  if (failed(visible))
    return failure();
  std::vector<double> result;
  for (auto [value, keep] :
       llvm::zip((*scores)->elements, (*visible)->elements))
    result.push_back(keep.integer ? value.real : -kInfinity);
  return result;
}

void Execution::accumulate(ArrayRef<double> weights, double factor) {
  Indexed &values = tensors[2], &result = tensors[3];
  for (int64_t inner : llvm::seq(getValueSize()))
    result.at(0, inner) = factor == 0 ? 0 : factor * result.at(0, inner);
  for (auto [key, weight] : llvm::enumerate(weights))
    for (int64_t inner : llvm::seq(getValueSize()))
      result.at(0, inner) += weight * values.at(key, inner);
}

static double getMax(ArrayRef<double> scores, double floor) {
  return std::accumulate(scores.begin(), scores.end(), floor,
                         [](double x, double y) { return std::fmax(x, y); });
}

/// Replaces `scores` with `exp(scale (scores - max))`, and returns their sum.
static double exponentiate(MutableArrayRef<double> scores, double max,
                           double scale) {
  for (double &score : scores)
    score = std::exp(scale * (score - max));
  return llvm::sum_of(scores);
}

static LogicalResult execute(Agent &agent, AttentionOp op) {
  Execution run(agent, op, op.getDomain());
  return run.forEachRow(/*readsOutputs=*/false, [&] {
    FailureOr<std::vector<double>> weights = run.getScores();
    if (failed(weights))
      return failure();
    double max = getMax(*weights, std::numeric_limits<float>::lowest());
    double sum = exponentiate(*weights, max, 1);
    for (double &weight : *weights)
      weight = sum == 0 ? 0 : weight / sum;
    run.accumulate(*weights, 0);
    if (op.getLse())
      run.tensors[4].at() = max + std::log(sum);
    return success();
  });
}

static LogicalResult execute(Agent &agent, OnlineStepOp op) {
  Execution run(agent, op, op.getDomain());
  double scale = agent.getTensor(op.getScale()).elements[0].real;
  return run.forEachRow(/*readsOutputs=*/true, [&] {
    FailureOr<std::vector<double>> weights = run.getScores();
    if (failed(weights))
      return failure();
    double &max = run.tensors[4].at(), &sum = run.tensors[5].at();
    double oldMax = std::exchange(max, getMax(*weights, max));
    double alpha = std::exp(scale * (oldMax - max));
    sum = alpha * sum + exponentiate(*weights, max, scale);
    run.accumulate(*weights, alpha);
    return success();
  });
}

static LogicalResult execute(Agent &agent, NormalizeOp op) {
  Execution run(agent, op, op.getDomain());
  double scale = agent.getTensor(op.getScale()).elements[0].real;
  return run.forEachRow(/*readsOutputs=*/false, [&] {
    double max = run.tensors[1].at(), sum = run.tensors[2].at();
    for (int64_t inner : llvm::seq(run.getValueSize()))
      run.tensors[3].at(0, inner) =
          sum == 0 ? 0 : run.tensors[0].at(0, inner) / sum;
    if (op.getLse())
      run.tensors[4].at() = scale * max + std::log(sum);
    return success();
  });
}

std::optional<Progress> interpreter::executeAttnOp(Agent &agent,
                                                   Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<AttentionOp, OnlineStepOp, NormalizeOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      // It has its value from the op around it.
      .Case([](IndexOp) { return Progress::Done; })
      .Default(std::nullopt);
}
