//===- AttnOps.cpp --------------------------------------------------------===//
//
// Executes `attn.attention`, `attn.online_step` and `attn.normalize` by their
// definitions, one query at a time and in f64.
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
    if (failed(factor))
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
    FailureOr<std::vector<double>> weights = execution.getScores();
    if (failed(weights))
      return failure();
    double &max = execution.tensors[4].at(), &sum = execution.tensors[5].at();
    double oldMax = std::exchange(max, getMax(*weights, max));
    double alpha = std::exp(scale * (oldMax - max));
    sum = alpha * sum + exponentiate(*weights, max, scale);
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

std::optional<Progress> interpreter::executeAttnOp(Agent &agent,
                                                   Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<AttentionOp, OnlineStepOp, NormalizeOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      // `Execution::evaluate` has set these before it runs the region.
      .Case<IndexOp, LengthOp>([](auto) { return Progress::Done; })
      .Case([&](DetachOp detach) {
        agent.set(detach, agent.get(detach.getValue()));
        return Progress::Done;
      })
      .Default(std::nullopt);
}
