//===- GradientOps.cpp ----------------------------------------------------===//
//
// Executes `attn.backward` and the ops that it is expanded to, by their
// definitions. `attn.backward` adds each query's share to dK and dV, so it
// checks the exchange of queries and keys that the passes rely on.
//
//===----------------------------------------------------------------------===//

#include "Execution.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using namespace mlir::fa3::interpreter;

/// Calls `visit` with W ∘ P and dS for each key that the current query sees.
static LogicalResult
forEachVisibleKey(Execution &execution, Indexed &outputGradient, Indexed &lses,
                  function_ref<double(int64_t key)> getDelta,
                  function_ref<void(int64_t key, double p, double dS)> visit) {
  FailureOr<std::vector<double>> scores = execution.getScores();
  if (failed(scores))
    return failure();
  std::vector<double> factors(scores->size(), 1);
  if (failed(execution.reweigh(factors)))
    return failure();
  for (auto [key, score, factor] : llvm::enumerate(*scores, factors)) {
    double lse = lses.at(key);
    if ((std::isinf(score) && score < 0) || (std::isinf(lse) && lse < 0))
      continue;
    double p = std::exp(score - lse), dP = 0;
    if (std::abs(lse) > kLargestFineLse)
      p = std::min(p, 1.0);
    for (int64_t inner : llvm::seq(execution.getValueSize()))
      dP += outputGradient.at(0, inner) * execution.tensors[2].at(key, inner);
    visit(key, factor * p,
          execution.getDerivative(key) * p * (factor * dP - getDelta(key)));
  }
  return success();
}

/// Adds `factor * from` to `to`. Each is at `key` if it runs along the keys.
static void addRow(Indexed &to, double factor, Indexed &from, int64_t key,
                   int64_t size) {
  for (int64_t inner : llvm::seq(size))
    to.at(key, inner) += factor * from.at(key, inner);
}

static void fillWithNan(Indexed &tensor, int64_t key, int64_t size) {
  for (int64_t inner : llvm::seq(size))
    tensor.at(key, inner) = NAN;
}

/// Returns δ for the current row of an `attn.backward`.
static double findDelta(Execution &execution, BackwardOp op) {
  MutableArrayRef<Indexed> all = execution.tensors;
  double delta = op.getLseGradient() ? -all[6].at() : 0;
  for (int64_t inner : llvm::seq(execution.getValueSize()))
    delta += all[5].at(0, inner) * all[3].at(0, inner);
  return delta;
}

/// Clones `written`, with results for its parameters that nothing reads.
static OwningOpRef<BackwardOp>
cloneForOneDerivative(Agent &agent, BackwardOp written, IRMapping &mapping) {
  auto op = cast<BackwardOp>(written->clone(mapping));
  for (OpOperand &parameter : op.getParametersMutable())
    agent.set(op.getTiedOpResult(&parameter), makeTensor({}));
  return op;
}

/// Adds to `gradient` the share of one read of a parameter.
static LogicalResult addShare(Agent &agent, BackwardOp written,
                              tensor::ExtractOp given, Tensor &gradient) {
  IRMapping mapping;
  OwningOpRef<BackwardOp> op = cloneForOneDerivative(agent, written, mapping);
  auto read = cast<tensor::ExtractOp>(mapping.lookup(given.getOperation()));
  Region &region = *read->getParentRegion();
  bool isSink = &region == &op->getSink(),
       isWeight = !isSink && &region != &op->getScore();
  if (failed(isWeight ? differentiateWeight(*op, read)
                      : differentiate(region, read)))
    return failure();
  Execution execution(agent, *op, op->getDomain(), op->getCoverage());
  auto add = [&](int64_t key, double, double share) {
    if (auto index = execution.locate(gradient, read.getIndices(), key))
      gradient.elements[*index].real += share;
  };
  bool isValid = true;
  LogicalResult result = execution.forEachRow(/*readsOutputs=*/false, [&] {
    isValid &= execution.isRowValid();
    if (!isValid || execution.isPadding())
      return success();
    double delta = isWeight ? 0 : findDelta(execution, *op);
    Indexed &lses = execution.tensors[4];
    if (!isSink)
      return forEachVisibleKey(
          execution, execution.tensors[5], lses, [&](int64_t) { return delta; },
          add);
    double sink = -INFINITY, sum = 0;
    if (failed(execution.addSink(region, sink, sum)))
      return failure();
    if (sink != -INFINITY)
      add(0, 0,
          -execution.getElement(getDerivative(region), 0).real *
              std::exp(sink - lses.at()) * delta);
    return success();
  });
  if (!isValid)
    llvm::fill(gradient.elements, real(NAN));
  return result;
}

static LogicalResult execute(Agent &agent, BackwardOp written) {
  for (OpOperand &parameter : written.getParametersMutable()) {
    TensorRef gradient = makeTensor(agent.getTensor(parameter.get()).shape);
    for (tensor::ExtractOp read : written.getReads(parameter.get()))
      if (failed(addShare(agent, written, read, *gradient)))
        return failure();
    llvm::transform(gradient->elements, gradient->elements.begin(),
                    Rounding(getElementTypeOrSelf(parameter.get())));
    agent.set(written.getTiedOpResult(&parameter), gradient);
  }
  IRMapping mapping;
  OwningOpRef<BackwardOp> op = cloneForOneDerivative(agent, written, mapping);
  if (failed(differentiate(op->getScore())))
    return failure();
  Execution execution(agent, *op, op->getDomain(), op->getCoverage());
  if (failed(execution.forEachRow(/*readsOutputs=*/false, [&] {
        MutableArrayRef<Indexed> all = execution.tensors,
                                 gradients = all.take_back(3);
        int64_t headSize = execution.getHeadSize(),
                valueSize = execution.getValueSize();
        if (!execution.isRowValid()) {
          fillWithNan(gradients[0], 0, headSize);
          for (int64_t key : llvm::seq(execution.getNumKeys())) {
            fillWithNan(gradients[1], key, headSize);
            fillWithNan(gradients[2], key, valueSize);
          }
          return success();
        }
        Indexed &lses = all[4], &dO = all[5];
        double delta = findDelta(execution, *op);
        return forEachVisibleKey(
            execution, dO, lses, [&](int64_t) { return delta; },
            [&](int64_t key, double p, double dS) {
              addRow(gradients[0], dS, all[1], key, headSize);
              addRow(gradients[1], dS, all[0], key, headSize);
              addRow(gradients[2], p, dO, key, valueSize);
            });
      })))
    return failure();
  for (auto [result, own] :
       llvm::zip(written.getResults().take_front(3), op->getResults()))
    agent.set(result, agent.get(own).tensor);
  return success();
}

/// Returns the first element of a `bound`.
static int64_t readBound(Agent &agent, Value bound) {
  const Tensor &tensor = agent.getTensor(bound);
  return tensor.size() == 0 ? 0 : tensor.elements.front().integer;
}

static double getGain(Agent &agent, Value bound) {
  return std::exp2(
      std::clamp<int64_t>(BoundOp::kGainOfZero - readBound(agent, bound),
                          FLT_MIN_EXP - 1, FLT_MAX_EXP - 1));
}

/// Takes an op with a `score_sum` or `norms`.
static LogicalResult executeForParameter(Agent &agent, GradientOp op) {
  TensorRef bins = op.getBins() ? agent.get(op.getBins()).tensor : nullptr;
  if (bins && isa<TensorType>(op.getBins().getType()))
    agent.set(op.getResult(0), bins = std::make_shared<Tensor>(*bins));
  double gain = bins ? getGain(agent, op.getBound()) : 0;
  ValueRange place =
      bins ? cast<YieldOp>(op.getScore().front().back()).getPlace()
           : ValueRange();
  Execution execution(agent, op, op.getDomain(), op.getCoverage());
  return execution.forEachRow(/*readsOutputs=*/op.getAccumulates(), [&] {
    MutableArrayRef<Indexed> all = execution.tensors;
    if (!execution.isRowValid()) {
      for (int64_t key : llvm::seq(op.getNorms() ? 1 : execution.getNumKeys()))
        all.back().at(key) = NAN;
      return success();
    }
    return forEachVisibleKey(
        execution, all[3], all[4], [&](int64_t key) { return all[5].at(key); },
        [&](int64_t key, double, double dS) {
          all.back().at(key) += op.getNorms() ? std::abs(dS) : dS;
          if (auto index =
                  bins ? execution.locate(*bins, place, key) : std::nullopt)
            bins->write(
                *index,
                integer(addRounded(bins->elements[*index].integer, dS * gain)));
        });
  });
}

static LogicalResult execute(Agent &agent, BoundOp op) {
  auto bound = std::make_shared<Tensor>(agent.getTensor(op.getStart()));
  agent.set(op, bound);
  const Tensor &norms = agent.getTensor(op.getNorms());
  double count = static_cast<double>(norms.size()) * op.getParts();
  for (Element &first : MutableArrayRef(bound->elements).take_front())
    for (Element norm : norms.elements)
      first.integer = std::max<int64_t>(
          first.integer, llvm::bit_cast<uint64_t>(norm.real * count) >> 52 &
                             BoundOp::kNotFinite);
  return agent.verifyWritten(op, op.getNorms());
}

static LogicalResult execute(Agent &agent, SumBinsOp op) {
  const Tensor &bins = agent.getTensor(op.getBins());
  TensorRef result = makeTensor(ArrayRef(bins.shape).drop_front());
  agent.set(op, result);
  double gain = readBound(agent, op.getBound()) == BoundOp::kNotFinite
                    ? NAN
                    : getGain(agent, op.getBound());
  Rounding round(op.getType().getElementType());
  for (auto [index, element] : llvm::enumerate(result->elements)) {
    uint64_t sum = 0;
    for (int64_t copy : llvm::seq(bins.shape.front()))
      sum += bins.elements[copy * result->size() + index].integer;
    element =
        round(real(static_cast<double>(static_cast<int64_t>(sum)) / gain));
  }
  return success();
}

/// Returns the factor that a stored dS or a `query_sum` lacks.
static double getLeftOut(Execution &execution, GradientOp op, int64_t key) {
  return op.getUnscaled() ? execution.getDerivative(key) : 1;
}

/// Takes an op that `loads` dS.
static LogicalResult executeFromStored(Agent &agent, GradientOp op) {
  Execution execution(agent, op, op.getDomain(), op.getCoverage());
  return execution.forEachRow(/*readsOutputs=*/op.getAccumulates(), [&] {
    FailureOr<std::vector<double>> scores = execution.getScores();
    if (failed(scores))
      return failure();
    MutableArrayRef<Indexed> all = execution.tensors;
    for (auto [key, score] : llvm::enumerate(*scores))
      if (score != -INFINITY)
        addRow(all.back(), all[6].at(key) * getLeftOut(execution, op, key),
               all[1], key, execution.getHeadSize());
    return success();
  });
}

/// Takes an op that `collects` a sum. Without tiles, that is written whole.
static LogicalResult executeFromSum(Agent &agent, GradientOp op) {
  Execution execution(agent, op, op.getDomain(), op.getCoverage());
  return execution.forEachRow(/*readsOutputs=*/op.getAccumulates(), [&] {
    MutableArrayRef<Indexed> all = execution.tensors;
    if (failed(execution.getScores()))
      return failure();
    if (!execution.isRowValid())
      fillWithNan(all.back(), 0, execution.getHeadSize());
    else if (execution.getNumKeys() > 0)
      addRow(all.back(), getLeftOut(execution, op, 0), all[6], 0,
             execution.getHeadSize());
    return success();
  });
}

static LogicalResult execute(Agent &agent, GradientOp op) {
  if (op.getCollects())
    return executeFromSum(agent, op);
  if (op.getLoads())
    return executeFromStored(agent, op);
  if (op.getScoreSum() || op.getNorms())
    return executeForParameter(agent, op);
  if (Value turns = op.getTurns())
    agent.set(op.getResult(0),
              makeTensor(agent.getTensor(turns).shape, integer(1)));
  Execution execution(agent, op, op.getDomain(), op.getCoverage());
  Value start = op.getQuerySum();
  if (failed(execution.forEachRow(/*readsOutputs=*/op.getAccumulates(), [&] {
        MutableArrayRef<Indexed> all = execution.tensors;
        int64_t headSize = op.getKeySum() ? execution.getHeadSize() : 0,
                valueSize = op.getValueSum() ? execution.getValueSize() : 0;
        Indexed &querySum = all[6],
                &keySum = all[start || op.getStores() ? 7 : 6],
                &valueSum = all.back();
        if (!execution.isRowValid()) {
          fillWithNan(keySum, 0, headSize);
          fillWithNan(valueSum, 0, valueSize);
          return success();
        }
        return forEachVisibleKey(
            execution, all[3], all[4],
            [&](int64_t key) { return all[5].at(key); },
            [&](int64_t key, double p, double dS) {
              double shared = dS == 0 ? 0 : dS / getLeftOut(execution, op, key);
              if (op.getStores())
                all[6].at(key) = shared;
              addRow(querySum, shared, all[0], key, start ? headSize : 0);
              addRow(keySum, dS, all[1], key, headSize);
              addRow(valueSum, p, all[2], key, valueSize);
            });
      })))
    return failure();
  if (!start || op.getAccumulates() || op.getTurns())
    return success();
  Tensor &sums =
      agent.getTensor(op.getTiedOpResult(&op.getQuerySumMutable()[0]));
  for (auto [sum, earlier] :
       llvm::zip(sums.elements, agent.getTensor(start).elements))
    sum.real = static_cast<float>(sum.real + earlier.real);
  return agent.verifyWritten(op, start);
}

/// Sets the results of `op` other than `delta`.
static LogicalResult splitIntoTerms(Agent &agent, DeltaOp op,
                                    const Tensor &delta) {
  unsigned along = *op.getAlong();
  std::optional<int64_t> copies;
  if (DeltaOp::hasCopies(op.getTerms(), op.getDelta()))
    copies = DeltaOp::kAlignment;
  auto padded = llvm::to_vector(delta.shape);
  padded[along] = llvm::alignTo(padded[along], DeltaOp::kAlignment);
  TensorRef terms = makeTensor(DeltaOp::arrangeTerms(
      padded, along, DeltaOp::countTerms(op.getLse() != nullptr), copies));
  agent.set(op.getResults().back(), terms);
  TensorRef flag;
  if (op.getCoarse())
    agent.set(op.getResult(0),
              flag = std::make_shared<Tensor>(agent.getTensor(op.getCoarse())));
  Rounding toTerm(op.getTerms().getType().getElementType(),
                  agent.launch.indexBits);
  return forEachPosition(delta.shape, [&](ArrayRef<int64_t> position) {
    SmallVector<int64_t> place(position);
    auto split = [&](int64_t firstRow, double rest) {
      for (int64_t row :
           llvm::seq(firstRow, firstRow + DeltaOp::kTermsPerFloat)) {
        Element term = toTerm(real(rest));
        for (int64_t copy : llvm::seq(copies.value_or(1))) {
          place[along] = llvm::mod(position[along] - copy, padded[along]);
          terms->elements[*terms->locate(DeltaOp::arrangeTerms(
              place, along, row, copies ? std::optional(copy) : copies))] =
              term;
        }
        rest = rest == term.real ? 0 : rest - term.real;
      }
    };
    int64_t index = *delta.locate(position);
    split(0, -delta.elements[index].real);
    if (!flag)
      return success();
    double lse = agent.getTensor(op.getLse()).elements[index].real;
    double scale = agent.getTensor(op.getScale()).elements[0].real;
    bool divides = std::abs(scale) > 1 / DeltaOp::kLargestScale &&
                   std::abs(scale) < DeltaOp::kLargestScale;
    if (divides && (!(std::abs(lse) > kLargestFineLse) || lse == -INFINITY)) {
      split(DeltaOp::kTermsPerFloat, (std::isinf(lse) ? lse : -lse) / scale);
      return success();
    }
    flag->write(0, integer(divides ? DeltaOp::Coarse : DeltaOp::All));
    return success();
  });
}

static LogicalResult execute(Agent &agent, DeltaOp op) {
  const Tensor &output = agent.getTensor(op.getOutput()),
               &gradient = agent.getTensor(op.getOutputGradient());
  TensorRef delta =
      makeTensor(applyPermutationMap<int64_t>(op.getMap(), output.shape));
  for (OpOperand &operand :
       op->getOpOperands().drop_back(op.getTerms() ? 1 : 0))
    if (operand.get() != op.getCoarse() && operand.get() != op.getScale() &&
        agent.getTensor(operand.get()).shape !=
            (operand.getOperandNumber() < 2 ? output.shape : delta->shape))
      return emitError(op.getLoc(), "the sizes of operand ")
             << operand.getOperandNumber() << " must match those of the output";
  if (op.getLseGradient())
    for (auto [sum, start] : llvm::zip(
             delta->elements, agent.getTensor(op.getLseGradient()).elements))
      sum.real = -start.real;
  int64_t index = 0;
  (void)forEachPosition(output.shape, [&](ArrayRef<int64_t> position) {
    delta->elements[*delta->locate(applyPermutationMap(op.getMap(), position))]
        .real += output.elements[index].real * gradient.elements[index].real;
    ++index;
    return success();
  });
  for (Element &sum : delta->elements)
    sum.real = static_cast<float>(sum.real);
  agent.set(op.getDeltaResult(), delta);
  return op.getTerms() ? splitIntoTerms(agent, op, *delta) : success();
}

static LogicalResult execute(Agent &agent, SumPartsOp op) {
  const Tensor &parts = agent.getTensor(op.getParts());
  TensorRef result = makeTensor(ArrayRef(parts.shape).drop_front());
  agent.set(op, result);
  Rounding round(op.getType().getElementType(), agent.launch.indexBits);
  for (auto [index, element] : llvm::enumerate(result->elements)) {
    float sum = 0;
    for (int64_t part : llvm::seq(parts.shape.front()))
      sum += static_cast<float>(
          parts.elements[part * result->size() + index].real);
    element = round(real(sum));
  }
  return agent.verifyWritten(op, op.getParts());
}

std::optional<Progress> interpreter::executeGradientOp(Agent &agent,
                                                       Operation *op) {
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<BackwardOp, GradientOp, DeltaOp, SumPartsOp, BoundOp, SumBinsOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      .Default(std::nullopt);
}
