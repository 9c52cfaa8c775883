//===- AttnOps.cpp --------------------------------------------------------===//
//
// Executes `attn.attention`, `attn.online_step`, `attn.normalize` and the ops
// of their regions by their definitions, one query at a time and in f64.
//
//===----------------------------------------------------------------------===//

#include "Execution.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using namespace mlir::fa3::interpreter;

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
  Execution execution(agent, op, op.getDomain(), op.getCoverage());
  return execution.forEachRow(/*readsOutputs=*/false, [&] {
    FailureOr<std::vector<double>> weights = execution.getScores();
    if (failed(weights))
      return failure();
    double max = getMax(*weights, std::numeric_limits<float>::lowest());
    double sum = exponentiate(*weights, max, 1);
    FailureOr<double> factor = execution.addSink(op.getSink(), max, sum);
    if (failed(factor) || failed(execution.reweigh(*weights)))
      return failure();
    for (double &weight : *weights)
      weight = sum == 0 ? 0 : *factor * weight / sum;
    execution.accumulate(*weights, 0);
    execution.setLse(4, max, sum);
    return success();
  });
}

static LogicalResult execute(Agent &agent, OnlineStepOp op) {
  Execution execution(agent, op, op.getDomain(), op.getCoverage());
  double scale = agent.getTensor(op.getScale()).elements[0].real;
  return execution.forEachRow(/*readsOutputs=*/true, [&] {
    FailureOr<std::vector<double>> weights = execution.getScores(scale);
    if (failed(weights))
      return failure();
    double &max = execution.tensors[4].at(), &sum = execution.tensors[5].at();
    double oldMax = std::exchange(max, getMax(*weights, max));
    double alpha = std::exp(scale * (oldMax - max));
    sum = alpha * sum + exponentiate(*weights, max, scale);
    if (failed(execution.reweigh(*weights)))
      return failure();
    execution.accumulate(*weights, alpha);
    return success();
  });
}

static LogicalResult execute(Agent &agent, NormalizeOp op) {
  Execution execution(agent, op, op.getDomain());
  double scale = agent.getTensor(op.getScale()).elements[0].real;
  return execution.forEachRow(/*readsOutputs=*/false, [&] {
    double max = scale * execution.tensors[1].at(),
           sum = execution.tensors[2].at();
    FailureOr<double> factor = execution.addSink(op.getSink(), max, sum);
    if (failed(factor))
      return failure();
    for (int64_t inner : llvm::seq(execution.getValueSize()))
      execution.tensors[3].at(0, inner) =
          sum == 0 ? 0 : *factor * execution.tensors[0].at(0, inner) / sum;
    execution.setLse(4, max, sum);
    return success();
  });
}

static uint64_t splitMix(uint64_t x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

/// Takes the operands of an `attn.dropout`.
static float drawFactor(ArrayRef<Element> operands) {
  double rate = operands.front().real;
  if (!(rate >= 0) || rate > 1)
    return NAN;
  uint64_t stream = 0;
  for (Element x : operands.drop_front().drop_back(2))
    stream = splitMix(stream ^ x.integer);
  uint32_t row = operands.end()[-2].integer, column = operands.back().integer;
  uint32_t words[] = {(row & ~8) ^ llvm::Hi_32(stream), column & ~8};
  for (uint32_t round : llvm::seq(7U)) {
    uint64_t product = uint64_t{words[0]} * 0xD256D193;
    uint32_t key = llvm::Lo_32(stream) + round * 0x9E3779B9;
    words[0] = llvm::Hi_32(product) ^ words[1] ^ key;
    words[1] = llvm::Lo_32(product);
  }
  uint16_t draw = words[column / 8 % 2] >> (row / 8 % 2 * 16);
  float threshold = std::nearbyint(rate * 65536);
  return draw < threshold ? 0 : 65536 / (65536 - threshold);
}

/// Each operand is one element, or has one for each key.
static LogicalResult execute(Agent &agent, DropoutOp op) {
  auto inputs = llvm::map_to_vector(
      op.getOperands(), [&](Value x) { return &agent.getTensor(x); });
  auto *row =
      llvm::find_if(inputs, [](Tensor *x) { return !x->shape.empty(); });
  TensorRef factors =
      makeTensor((row == inputs.end() ? inputs[0] : *row)->shape);
  for (auto [key, factor] : llvm::enumerate(factors->elements))
    factor.real =
        drawFactor(llvm::map_to_vector(inputs, [key = key](Tensor *x) {
          return x->elements[x->shape.empty() ? 0 : key];
        }));
  agent.set(op, factors);
  return success();
}

std::optional<Progress> interpreter::executeAttnOp(Agent &agent,
                                                   Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<AttentionOp, OnlineStepOp, NormalizeOp, DropoutOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      // `Execution::evaluate` has set these before it runs the region.
      .Case<IndexOp, LengthOp>([](auto) { return Progress::Done; })
      .Case([&](DetachOp detach) {
        agent.set(detach, agent.get(detach.getValue()));
        return Progress::Done;
      })
      .Default(std::nullopt);
}
