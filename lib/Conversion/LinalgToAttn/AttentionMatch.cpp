//===- AttentionMatch.cpp -------------------------------------------------===//
//
// Checks the rules of AttentionMatch.h. `Matcher::run` works backward from PV
// to the softmax and to QK, then forward from PV to the output and from QK to
// the LSE and the gradients.
//
//===----------------------------------------------------------------------===//

#include "AttentionMatch.h"

#include "KernelLimits.h"
#include "OperandChoice.h"
#include "ReplacedOps.h"
#include "ScoreSplit.h"
#include "SoftmaxMatch.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-fuse-attention"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

static constexpr StringLiteral kRounded =
    "rounded to fewer than 16 bits, or not to nearest";

namespace {
class Matcher {
public:
  Matcher(AttentionMatch &match, DominanceInfo &dominance,
          const FuseAttentionPassOptions &options)
      : match(match), tracer(match.tracer), formulas(tracer.formulas),
        softmax(formulas, tracer.key), second(match.contraction),
        dominance(dominance), options(options) {}

  LogicalResult run();
  LogicalResult runRecomputed(unsigned side);

private:
  LogicalResult findWeights(Contraction &pv);
  bool hasProductOutsideSoftmax(Value formula) const;
  void explainWeights(Value formula);
  LogicalResult findProduct();
  LogicalResult verifyPrecision(Value formula);
  LogicalResult findScores(const Access &probabilities);
  SmallVector<Coordinate> findValueHead(const Access &value) const;
  SmallVector<Source> findOutputs(const Access &sum);
  LogicalResult chooseOperands(const Access &value, ArrayRef<Source> outputs);
  SmallVector<MatmulUse> findOtherMatmuls(Operation *known);
  GradientMatcher createGradientMatcher();
  LogicalResult proveGradients(GradientMatcher &matcher, const Access &value);
  std::optional<Access> findLse();
  LogicalResult chooseLoops();
  Value buildScores();
  void splitScores();
  void suggestFiniteMasks(Value scores);
  LogicalResult finish();

  bool dependsOnProduct(Value formula) const {
    return getParts(formula).contains(product);
  }

  AttentionMatch &match;
  ElementTracer &tracer;
  ElementFormulas &formulas;
  SoftmaxMatcher softmax;
  Operation *second;
  DominanceInfo &dominance;
  const FuseAttentionPassOptions &options;

  ForwardFacts facts;
  Weights &weights = facts.weights;
  /// The formulas of the results of QK and of PV.
  Value &product = facts.product;
  Value weightedSum;
  AxisRoles roles;
  OperandChoice choice;
};
} // namespace

/// Whether `formula` uses a contraction other than through an exponential or a
/// row's statistic, as dS uses dP.
bool Matcher::hasProductOutsideSoftmax(Value formula) const {
  SetVector<Value> parts;
  parts.insert(formula);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (formulas.getTerm(parts[i], Kind::Contraction))
      return true;
    Operation *op = parts[i].getDefiningOp();
    if (!formulas.getTerm(parts[i]) &&
        !isa<math::ExpOp, math::Exp2Op, arith::CmpFOp>(op))
      parts.insert_range(op->getOperands());
  }
  return false;
}

/// Notes why `formula` is no softmax, if it resembles one. Most
/// matmuls after an exponential belong to an MLP, and must stay silent.
void Matcher::explainWeights(Value formula) {
  bool isNear = false, isCarried = false;
  for (Value part : getParts(formula)) {
    // A sigmoid has an exponential too, but no reduction.
    const Term *term = formulas.getTerm(part);
    isNear |= formulas.contains(part, Kind::Contraction) &&
              (formulas.getTerm(part, Kind::Softmax) ||
               (isa<math::ExpOp, math::Exp2Op>(part.getDefiningOp()) &&
                formulas.contains(formula, Kind::Reduction)));
    isCarried |= term && term->kind == Kind::Load &&
                 isa<BlockArgument>(term->source) &&
                 isa<LoopLikeOpInterface>(
                     Value(term->source).getParentBlock()->getParentOp());
  }
  if (isNear && !isCarried && hasProductOutsideSoftmax(formula))
    (void)match.decline(
        "the weights are combined with another matmul's result, as in a "
        "gradient that fusion cannot pair with a forward pass");
  else if (isNear && isCarried)
    (void)match.decline(
        "the softmax is already online: a loop carries its state");
  else if (isNear && formulas.contains(formula, Kind::Rounding))
    (void)match.decline("the weights, or a step toward them, are " + kRounded);
  else if (isNear)
    (void)match.decline(
        "the weights are not just exponentials over their sum along "
        "the keys");
}

/// Matches the softmax (rule 1), and makes it the left operand of `pv`.
LogicalResult Matcher::findWeights(Contraction &pv) {
  std::optional<Weights> left = softmax.matchWeights(tracer.trace(pv.lhs)),
                         right = softmax.matchWeights(tracer.trace(pv.rhs));
  // V may be an exponential too, so a normalized operand is preferred.
  if (right && (!left || (left->unnormalized && !right->unnormalized))) {
    std::swap(pv.lhs, pv.rhs);
    left = right;
  }
  if (!left) {
    for (const Access &operand : {pv.lhs, pv.rhs})
      explainWeights(tracer.trace(operand));
    return failure();
  }
  weights = *left;
  return success();
}

/// Finds QK (rule 2). Of several contractions in the scores it takes the one
/// whose position has the most digits. The others are read as biases.
LogicalResult Matcher::findProduct() {
  size_t best = 0;
  for (Value part : getParts(weights.scores)) {
    if (!formulas.getTerm(part, Kind::Contraction))
      continue;
    const Access &access = tracer.getAccesses(part).front();
    size_t merit = 1;
    // The count starts at 1 so that a 1 x 1 product can win too.
    for (const Coordinate &coordinate : access.position)
      merit += coordinate.digits.size();
    if (merit > best && access.isWhole() &&
        (tracer.key.digits.empty() || access.sharesAxisWith(tracer.key)))
      std::tie(product, best) = std::pair(part, merit);
  }
  if (!product)
    return match.decline("the scores do not come from a plain matmul through "
                         "elementwise ops and reshapes alone");
  for (Value part : getParts(weights.scores)) {
    if ((formulas.getTerm(part, Kind::Reduction) ||
         formulas.getTerm(part, Kind::Softmax)) &&
        dependsOnProduct(part))
      return match.decline("the scores go through another reduction");
    if (part.getDefiningOp<arith::BitcastOp>() && dependsOnProduct(part))
      return match.decline(
          "the scores go through a bitcast, so cannot be widened");
    if (formulas.getTerm(part, Kind::Rounding) && dependsOnProduct(part))
      return match.decline("the scores are " + kRounded);
  }
  return success();
}

/// Checks rule 3 on the weights' `formula`. The tensor cores accumulate in f32
/// and the kernel's softmax takes an f32, so only the score region in between
/// can compute in f64. An f64 softmax of narrower scores is accepted.
LogicalResult Matcher::verifyPrecision(Value formula) {
  auto computesInF64 = [&](Value part) {
    return part.getType().isF64() && part == withoutCasts(part) &&
           dependsOnProduct(part);
  };
  SetVector<Value> ofScores = getParts(weights.scores);
  auto isWideSoftmax = [&](Value part) {
    return (formulas.getTerm(part, Kind::Softmax) ||
            isa<math::ExpOp, math::Exp2Op>(part.getDefiningOp())) &&
           !ofScores.contains(part) && computesInF64(part);
  };
  if (product.getType().isF64() ||
      (llvm::any_of(getParts(formula), isWideSoftmax) &&
       llvm::any_of(ofScores, computesInF64)))
    return match.decline(
        "the scores need f64 in the first matmul or the softmax");
  return success();
}

/// Follows PV's result `sum` forward while it is only normalized, relaid out or
/// narrowed. Returns the tensors on the way that hold attention's output, the
/// latest first: writing that one saves the most copies.
SmallVector<Source> Matcher::findOutputs(const Access &sum) {
  SmallVector<Source> outputs;
  auto getWidth = [](const Access &access) {
    return access.getElementType().getIntOrFloatBitWidth();
  };
  auto visit = [&](const Access &access, Value formula) {
    if (!access.isWhole() || !isa<FloatType>(formula.getType()) ||
        access.tensor.getDefiningOp()->getBlock() != second->getBlock())
      return false;
    if (softmax.isOutput(formula, weightedSum, weights)) {
      if (!outputs.empty() && getWidth(access) > getWidth(outputs[0].access))
        return false;
      outputs.insert(outputs.begin(), {access, nullptr});
    } else if (withoutCasts(formula) != weightedSum) {
      return false;
    }
    return hasOneReader(access.tensor);
  };
  weightedSum = tracer.trace(sum);
  if (visit(sum, weightedSum))
    tracer.traceUsers(sum, visit);
  return outputs;
}

/// Searches forward from QK for the LSE of the scores. The softmax need not use
/// the LSE, so tracing back from PV may not have met it.
std::optional<Access> Matcher::findLse() {
  std::optional<Access> lse;
  // A copy, because tracing invalidates the result of `getAccesses`.
  Access start = tracer.getAccesses(product).front();
  tracer.traceUsers(start, [&](const Access &access, Value formula) {
    if (!lse && isa<FloatType>(formula.getType()) && access.isWhole() &&
        !access.sharesAxisWith(tracer.key) && softmax.isLse(formula, weights))
      lse = access;
    return !lse && !getParts(formula).contains(weightedSum);
  });
  return lse;
}

/// Builds the final loop nest. `OperandChoice` has checked it for Q, K, V and
/// the output, but without the LSE, and without asking whether the loops' sizes
/// dominate the attention.
LogicalResult Matcher::chooseLoops() {
  std::optional<LoopNest> nest =
      LoopNest::create(match.operands, roles, tracer.mapper);
  Operation *anchor = match.forward.anchor;
  auto isKnownInTime = [&](const Digit &digit) {
    return llvm::all_of(
        tracer.mapper.sizes.getSources(digit.getSize()),
        [&](Value size) { return dominance.properlyDominates(size, anchor); });
  };
  if (!nest || !llvm::all_of(nest->getDigits(), isKnownInTime))
    return match.decline("the LSE is not shaped like the rows of the output");
  match.nest = *nest;
  return success();
}

/// Returns S as a formula of the dot product of the chosen Q and K. The scales
/// that were peeled off Q and K, and QK's initial value, move into it.
Value Matcher::buildScores() {
  Value init = tracer.trace(facts.qk.init);
  Type f32 = Float32Type::get(second->getContext());
  Value value = formulas.createTerm({Kind::Product}, f32);
  Value factor = choice.queryFactor ? choice.queryFactor : choice.keyFactor;
  if (choice.queryFactor && choice.keyFactor)
    factor = formulas.apply<arith::MulFOp>(factor, choice.keyFactor);
  if (factor)
    value = formulas.apply<arith::MulFOp>(value, factor);
  if (!isZero(init))
    value =
        formulas.apply<arith::AddFOp>(value, formulas.convertFloat(init, f32));
  return widenScores(formulas, weights.scores, product, value);
}

void Matcher::splitScores() {
  ScoreSplit split(formulas, match.score, options.finiteMasks);
  match.mask = split.mask;
  match.score =
      formulas.getTerm(split.score, Kind::Product) ? Value() : split.score;
}

/// Suggests `finite-masks` if that option would find a further comparison of
/// positions in `scores`, which could bound the key loop.
void Matcher::suggestFiniteMasks(Value scores) {
  Value assumed = ScoreSplit(formulas, scores, /*finiteMasks=*/true).mask;
  if (assumed == match.mask)
    return;
  auto isNewBound = [&](Value part) {
    return part.getDefiningOp<arith::CmpIOp>() &&
           formulas.variesWith(part, tracer.key) &&
           !formulas.contains(part, Kind::Load) &&
           !(match.mask && getParts(match.mask).contains(part));
  };
  if (llvm::any_of(getParts(assumed), isNewBound))
    emitRemark(second->getLoc(),
               "a finite value does not mask, so keys with a bias of -10000 or "
               "less are still visited; pass finite-masks to skip them");
}

/// Checks rules 2 and 3 once `weights` are known, and finds what QK multiplies.
LogicalResult Matcher::findScores(const Access &probabilities) {
  if (failed(findProduct()) ||
      failed(verifyPrecision(tracer.trace(probabilities))))
    return failure();
  roles = {tracer.key, {}, tracer.getAccesses(product).front(), probabilities};
  std::optional<Contraction> qk = tracer.split(roles.product);
  if (!qk)
    return match.decline("the first matmul does not sum along one dimension");
  roles.head = qk->summed;
  // K is the operand that varies with the key.
  if (qk->lhs.sharesAxisWith(tracer.key))
    std::swap(qk->lhs, qk->rhs);
  facts.qk = *qk;
  return success();
}

/// Returns the digits of V, or of dO, that the weights do not vary with.
SmallVector<Coordinate> Matcher::findValueHead(const Access &value) const {
  SmallVector<Coordinate> digits;
  for (const Coordinate &along : value.position)
    for (const Digit &digit : along.digits)
      if (Coordinate own{{digit}}; !roles.weights.sharesAxisWith(own))
        digits.push_back(own);
  return digits;
}

LogicalResult Matcher::chooseOperands(const Access &value,
                                      ArrayRef<Source> outputs) {
  if (facts.qk.init.tensor.getDefiningOp<tensor::EmptyOp>())
    return match.decline("a matmul starts from an uninitialized tensor");
  Candidates candidates{
      findSources(tracer, facts.qk.lhs, roles.head, /*entersScore=*/true),
      findSources(tracer, facts.qk.rhs, roles.head, /*entersScore=*/true),
      findSources(tracer, value, findValueHead(value), /*entersScore=*/false),
      SmallVector<Source>(outputs)};
  std::optional<OperandChoice> made =
      OperandChoice::make(candidates, roles, tracer.mapper);
  if (!made)
    return match.decline("Q, K and V must be all f16, all bf16 or all f32, and "
                         "pair queries with keys and keys with values");
  choice = *made;
  match.operands = choice.operands;
  match.score = buildScores();
  match.weight = choice.valueFactor;
  if (weights.sink && dependsOnProduct(weights.sink))
    return match.decline("the softmax has one more term, which depends on the "
                         "scores");
  for (const Coordinate &column : findValueHead(value))
    if (weights.sink && formulas.variesWith(weights.sink, column))
      return match.decline("the softmax has one more term, which varies along "
                           "the head of V");
  if (weights.sink)
    match.sink = formulas.convertFloat(weights.sink, match.score.getType());
  return success();
}

/// Returns the uses of the scores in matmuls other than `known`.
SmallVector<MatmulUse> Matcher::findOtherMatmuls(Operation *known) {
  SmallVector<MatmulUse> uses = findMatmulUses(tracer, roles.product);
  llvm::erase_if(uses, [&](auto &x) { return x.use->getOwner() == known; });
  for (const MatmulUse &x : uses)
    match.related.push_back(x.use->getOwner());
  return uses;
}

GradientMatcher Matcher::createGradientMatcher() {
  ScoreSplit split(formulas, weights.scores, options.finiteMasks);
  // A mask cannot see the product, so such a select stays in the score.
  split.conditions.remove_if([&](Value x) { return dependsOnProduct(x); });
  return {tracer, facts, split.conditions.getArrayRef()};
}

LogicalResult Matcher::proveGradients(GradientMatcher &matcher,
                                      const Access &value) {
  if (findValueHead(value).size() > 1 || weights.unnormalized)
    return match.decline("the scores or probabilities have another user",
                         match.related.front()->getLoc());
  FailureOr<Gradients> gradients = matcher.prove(
      value, choice, *LoopNest::create(choice.operands, roles, tracer.mapper));
  if (failed(gradients))
    return match.decline(matcher.obstacle, match.related.front()->getLoc());
  match.gradients = std::move(*gradients);
  return success();
}

/// Checks rules 6 to 9, and makes the regions' formulas final.
LogicalResult Matcher::finish() {
  if (failed(
          findReplacedOps(match, product, weightedSum, findLse(), dominance)) ||
      failed(chooseLoops()) ||
      failed(verifyOperandLimits(match, options.fuseF32)))
    return failure();
  Value scores = match.score;
  splitScores();
  if (failed(verifyRegionLimits(match)))
    return failure();
  suggestFiniteMasks(scores);
  LDBG() << "matched " << match.replaced.size()
         << " ops: " << match.nest.getLoops().numBatch << " batch loops"
         << (match.score ? ", a score" : "") << (match.mask ? ", a mask" : "")
         << (match.operands.lse ? ", the LSE" : "")
         << (match.gradients ? ", gradients" : "");
  return success();
}

LogicalResult Matcher::run() {
  Access sum = tracer.mapper.createAccess(second->getResult(0));
  std::optional<Contraction> pv = tracer.split(sum);
  if (!pv)
    return failure();
  tracer.key = pv->summed;
  if (failed(findWeights(*pv)))
    return failure();
  if (weights.along != tracer.key)
    return match.decline("the softmax is not along the keys");
  // An exponential with no shift and no matmul under it is no near miss.
  bool isNear = !weights.unnormalized || !weights.unnormalized->shifts.empty();
  if (!isNear && !formulas.contains(weights.scores, Kind::Contraction))
    return failure();
  if (failed(findScores(pv->lhs)))
    return failure();

  if (!isEmptyState(tracer.trace(pv->init)))
    match.residual = pv->init.tensor;
  SmallVector<Source> outputs = findOutputs(sum);
  if (outputs.empty() && !hasOneReader(sum.tensor)) {
    findOtherMatmuls(second);
    return match.decline("the second matmul's result has another user before "
                         "the division by the sum, such as a gradient");
  }
  // Unnormalized weights whose division never comes.
  if (outputs.empty()) {
    explainWeights(tracer.trace(pv->lhs));
    return failure();
  }
  if (match.residual && match.residual.getDefiningOp<tensor::EmptyOp>())
    return match.decline("a matmul starts from an uninitialized tensor");
  if (match.residual && weights.unnormalized)
    return match.decline("the second matmul does not start from zero, and the "
                         "division by the sum follows it");
  if (failed(chooseOperands(pv->rhs, match.residual
                                         ? ArrayRef(outputs).take_back()
                                         : ArrayRef(outputs))))
    return failure();

  if (SmallVector<MatmulUse> uses = findOtherMatmuls(second); !uses.empty()) {
    if (auto digits = findValueHead(pv->rhs); !digits.empty())
      facts.valueHead = digits.front();
    GradientMatcher matcher = createGradientMatcher();
    if (failed(matcher.findMatmuls(uses)))
      return match.decline(matcher.obstacle, match.related.front()->getLoc());
    if (failed(proveGradients(matcher, pv->rhs)))
      return failure();
  }
  return finish();
}

LogicalResult Matcher::runRecomputed(unsigned side) {
  std::optional<Contraction> dv =
      tracer.split(tracer.mapper.createAccess(second->getResult(0)));
  if (!dv)
    return failure();
  if (side == 1)
    std::swap(dv->lhs, dv->rhs);
  auto keys =
      llvm::filter_to_vector(dv->lhs.position, [&](const Coordinate &x) {
        return !x.digits.empty() && !dv->rhs.sharesAxisWith(x);
      });
  if (keys.size() != 1)
    return failure();
  tracer.key = keys.front();
  std::optional<Weights> found = softmax.matchWeights(tracer.trace(dv->lhs));
  if (!found || found->unnormalized || found->along != tracer.key)
    return failure();
  weights = *found;
  if (failed(findScores(dv->lhs)))
    return failure();

  if (auto digits = findValueHead(dv->rhs); !digits.empty())
    facts.valueHead = digits.front();
  GradientMatcher matcher = createGradientMatcher();
  // With a PV among the uses, that is where the match starts from.
  if (failed(matcher.findMatmuls(findOtherMatmuls(nullptr))) ||
      !matcher.getValue())
    return failure();
  match.isRecomputed = true;
  SmallVector<Source> layouts =
      findSources(tracer, matcher.getOutputGradient(), facts.valueHead,
                  /*entersScore=*/false);
  // The output has each loop, so a dO that is broadcast is no model for it.
  auto count = [](const Access &access) {
    SymbolicSize size;
    for (const Coordinate &coordinate : access.position)
      size = size * coordinate.getSize();
    return size;
  };
  llvm::erase_if(layouts, [&](const Source &x) {
    return count(x.access) != count(matcher.getOutputGradient());
  });
  if (failed(chooseOperands(*matcher.getValue(), layouts)) ||
      failed(proveGradients(matcher, *matcher.getValue())))
    return failure();
  return finish();
}

LogicalResult AttentionMatch::find(DominanceInfo &dominance,
                                   const FuseAttentionPassOptions &options) {
  return Matcher(*this, dominance, options).run();
}

LogicalResult
AttentionMatch::findRecomputed(unsigned weights, DominanceInfo &dominance,
                               const FuseAttentionPassOptions &options) {
  return Matcher(*this, dominance, options).runRecomputed(weights);
}
