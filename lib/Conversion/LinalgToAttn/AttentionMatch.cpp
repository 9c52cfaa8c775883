//===- AttentionMatch.cpp -------------------------------------------------===//
//
// Checks the rules of AttentionMatch.h. `Matcher::run` works backward from PV
// to the softmax and to QK, then forward from PV to the output and from QK to
// the LSE.
//
//===----------------------------------------------------------------------===//

#include "AttentionMatch.h"

#include "OperandChoice.h"
#include "RegionBuilder.h"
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
  Matcher(AttentionMatch &match, Operation *second, DominanceInfo &dominance)
      : match(match), tracer(match.tracer), formulas(tracer.formulas),
        softmax(formulas, tracer.key), second(second), dominance(dominance) {}

  LogicalResult run(bool finiteMasks);

private:
  LogicalResult findWeights(Contraction &pv);
  void explainWeights(Value formula);
  LogicalResult findProduct();
  LogicalResult verifyPrecision(Value formula);
  SmallVector<Source> findOutputs(const Access &sum);
  std::optional<Access> findLse();
  LogicalResult chooseLoops(const AxisRoles &roles);
  LogicalResult findReplaced();
  LogicalResult findDelayed();
  Value buildScores(const OperandChoice &choice, Value init);
  void splitScores(bool finiteMasks);

  bool dependsOnProduct(Value formula) const {
    return getParts(formula).contains(product);
  }

  InFlightDiagnostic decline() {
    return emitRemark(second->getLoc(), "not fused as attention: ");
  }

  LogicalResult decline(const Twine &reason, Location culprit) {
    InFlightDiagnostic remark = decline() << reason;
    remark.attachNote(culprit) << "this one";
    return remark;
  }

  AttentionMatch &match;
  ElementTracer &tracer;
  ElementFormulas &formulas;
  SoftmaxMatcher softmax;
  Operation *second;
  DominanceInfo &dominance;

  Weights weights;
  /// The formulas of the results of QK and of PV.
  Value product, weightedSum;
  /// The tensors that hold the LSE, in any layout or float type.
  DenseSet<Value> lseCopies;
};
} // namespace

/// Emits a remark on why `formula` is no softmax, if it resembles one. Most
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
  if (isNear && isCarried)
    decline() << "the softmax is already online: a loop carries its state";
  else if (isNear && formulas.contains(formula, Kind::Rounding))
    decline() << "the weights, or a step toward them, are " << kRounded;
  else if (isNear)
    decline() << "the weights are not just exponentials over their sum along "
                 "the keys";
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
    return decline() << "the scores do not come from a plain matmul through "
                        "elementwise ops and reshapes alone";
  for (Value part : getParts(weights.scores)) {
    if ((formulas.getTerm(part, Kind::Reduction) ||
         formulas.getTerm(part, Kind::Softmax)) &&
        dependsOnProduct(part))
      return decline() << "the scores go through another reduction";
    if (part.getDefiningOp<arith::BitcastOp>() && dependsOnProduct(part))
      return decline()
             << "the scores go through a bitcast, so cannot be widened";
    if (formulas.getTerm(part, Kind::Rounding) && dependsOnProduct(part))
      return decline() << "the scores are " << kRounded;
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
    return decline()
           << "the scores need f64 in the first matmul or the softmax";
  return success();
}

/// Whether exactly one use of `tensor` needs its elements.
static bool hasOneReader(Value tensor) {
  return llvm::count_if(tensor.getUsers(), [](Operation *user) {
           return !isa<tensor::DimOp>(user);
         }) == 1;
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
        !access.sharesAxisWith(tracer.key) &&
        softmax.isLse(formula, weights.scores))
      lse = access;
    return !lse && !getParts(formula).contains(weightedSum);
  });
  return lse;
}

/// Returns the backward slice of `results`, following only `derived` tensors.
static SetVector<Operation *> getSlice(ArrayRef<Value> results,
                                       const DenseSet<Value> &derived) {
  SetVector<Operation *> slice;
  for (Value result : results)
    slice.insert(result.getDefiningOp());
  for (size_t i = 0; i < slice.size(); ++i)
    slice[i]->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (derived.contains(operand))
          slice.insert(operand.getDefiningOp());
    });
  return slice;
}

/// Returns an op outside of `slice` that reads elements of `tensor`.
static Operation *findOtherUser(Value tensor,
                                const SetVector<Operation *> &slice) {
  for (Operation *user : tensor.getUsers()) {
    auto dim = dyn_cast<tensor::DimOp>(user);
    if (!slice.contains(user) && !slice.contains(user->getParentOp()) &&
        !(dim && dim.getConstantIndex()))
      return user;
  }
  return nullptr;
}

/// Collects the ops from QK to the results, and checks that nothing else needs
/// them (rule 6). The LSE becomes a result if an op outside them uses it.
LogicalResult Matcher::findReplaced() {
  std::optional<Access> lse = findLse();
  // `derived` holds each tensor whose formula depends on QK or on PV.
  SetVector<Value> dependent;
  dependent.insert_range(std::array{product, weightedSum});
  DenseSet<Value> derived;
  for (size_t i = 0; i < dependent.size(); ++i) {
    Value formula = dependent[i];
    for (Operation *user : formula.getUsers())
      dependent.insert(user->getResult(0));
    for (const Access &access : tracer.getAccesses(formula)) {
      derived.insert(access.tensor);
      if (lse && withoutCasts(formula) == withoutCasts(tracer.trace(*lse)))
        lseCopies.insert(access.tensor);
    }
  }

  AttentionOperands &operands = match.operands;
  Value output = operands.output.tensor;
  match.replaced = getSlice(output, derived);
  if (llvm::any_of(lseCopies, [&](Value copy) {
        return (copy == lse->tensor ||
                match.replaced.contains(copy.getDefiningOp())) &&
               findOtherUser(copy, match.replaced);
      })) {
    operands.lse = lse;
    match.replaced = getSlice({output, lse->tensor}, derived);
  }
  constexpr StringLiteral reason =
      "the scores or probabilities have another user";
  for (Operation *op : match.replaced)
    for (Value result : op->getResults())
      if (result != output && !lseCopies.contains(result))
        if (Operation *user = findOtherUser(result, match.replaced))
          return decline(reason, user->getLoc());

  // The attention cannot read a tensor that it replaces, as it would if V or a
  // gathered table were computed from S.
  SmallVector<Value> inputs;
  for (const Access &input : {operands.query, operands.key, operands.value})
    inputs.push_back(input.reshaped ? input.reshaped : input.tensor);
  for (Value formula : {match.score, match.weight})
    for (Value part : formula ? getParts(formula) : SetVector<Value>())
      if (const Term *term = formulas.getTerm(part); term && term->source)
        inputs.push_back(term->source);
  for (Value input : inputs)
    if (derived.contains(input))
      return decline(reason, input.getLoc());
  return success();
}

/// Collects the ops that use the LSE before the output exists (rule 7). They
/// must be free of side effects, and the output must not depend on them.
LogicalResult Matcher::findDelayed() {
  assert(match.operands.lse && "only users of the LSE are delayed");
  Operation *anchor = match.operands.output.tensor.getDefiningOp();
  SetVector<Operation *> &delayed = match.delayed;
  SmallVector<Value> pending = {match.operands.lse->tensor};
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    for (Operation *user : value.getUsers()) {
      if (dominance.properlyDominates(anchor, user, /*enclosingOpOk=*/false))
        continue;
      Operation *op = anchor->getBlock()->findAncestorOpInBlock(*user);
      bool isCopy = op && op->getNumResults() == 1 &&
                    lseCopies.contains(op->getResult(0));
      bool feedsOutput = op && !isCopy && match.replaced.contains(op);
      // The softmax's own use, as in exp(S - LSE), goes away with it.
      if (feedsOutput && lseCopies.contains(value))
        continue;
      if (!op || feedsOutput || !isMemoryEffectFree(op))
        return decline("the LSE is needed before the output is made",
                       user->getLoc());
      if (delayed.insert(op))
        llvm::append_range(pending, op->getResults());
    }
  }
  return success();
}

/// Builds the final loop nest. `OperandChoice` has checked it for Q, K, V and
/// the output, but without the LSE, and without asking whether the loops' sizes
/// dominate the attention.
LogicalResult Matcher::chooseLoops(const AxisRoles &roles) {
  std::optional<LoopNest> nest =
      LoopNest::create(match.operands, roles, tracer.mapper);
  Operation *anchor = match.operands.output.tensor.getDefiningOp();
  auto isKnownInTime = [&](const Digit &digit) {
    return llvm::all_of(
        tracer.mapper.sizes.getSources(digit.getSize()),
        [&](Value size) { return dominance.properlyDominates(size, anchor); });
  };
  if (!nest || !llvm::all_of(nest->getDigits(), isKnownInTime))
    return decline() << "the LSE is not shaped like the rows of the output";
  match.nest = *nest;
  return success();
}

/// Returns S as a formula of the dot product of the chosen Q and K. The scales
/// that were peeled off Q and K, and QK's initial value `init`, move into it.
Value Matcher::buildScores(const OperandChoice &choice, Value init) {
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

/// Splits the mask off the scores. Suggests `finite-masks` if that option would
/// find a further comparison of positions, which could bound the key loop.
void Matcher::splitScores(bool finiteMasks) {
  ScoreSplit split(formulas, match.score, finiteMasks);
  Value assumed = ScoreSplit(formulas, match.score, /*finiteMasks=*/true).mask;
  match.mask = split.mask;
  match.score =
      formulas.getTerm(split.score, Kind::Product) ? Value() : split.score;
  if (assumed == split.mask)
    return;
  auto isNewBound = [&](Value part) {
    return part.getDefiningOp<arith::CmpIOp>() &&
           formulas.variesWith(part, tracer.key) &&
           !formulas.contains(part, Kind::Load) &&
           !(split.mask && getParts(split.mask).contains(part));
  };
  if (llvm::any_of(getParts(assumed), isNewBound))
    emitRemark(second->getLoc(),
               "a finite value does not mask, so keys with a bias of -10000 or "
               "less are still visited; pass finite-masks to skip them");
}

LogicalResult Matcher::run(bool finiteMasks) {
  Access sum = tracer.mapper.createAccess(second->getResult(0));
  std::optional<Contraction> pv = tracer.split(sum);
  if (!pv)
    return failure();
  tracer.key = pv->summed;
  if (failed(findWeights(*pv)))
    return failure();
  if (weights.along != tracer.key)
    return decline() << "the softmax is not along the keys";
  // An exponential with no shift and no matmul under it is no near miss.
  bool isNear = !weights.unnormalized || !weights.unnormalized->shifts.empty();
  if (!isNear && !formulas.contains(weights.scores, Kind::Contraction))
    return failure();
  if (failed(findProduct()) || failed(verifyPrecision(tracer.trace(pv->lhs))))
    return failure();

  AxisRoles roles{tracer.key, {}, tracer.getAccesses(product).front(), pv->lhs};
  std::optional<Contraction> qk = tracer.split(roles.product);
  if (!qk)
    return decline() << "the first matmul does not sum along one dimension";
  roles.head = qk->summed;
  // K is the operand that varies with the key.
  if (qk->lhs.sharesAxisWith(tracer.key))
    std::swap(qk->lhs, qk->rhs);
  Value init = tracer.trace(qk->init);
  bool startsAtZero = isZero(tracer.trace(pv->init));
  SmallVector<Coordinate> valueHead;
  for (const Coordinate &along : pv->rhs.position)
    for (const Digit &digit : along.digits)
      if (Coordinate own{{digit}}; !roles.weights.sharesAxisWith(own))
        valueHead.push_back(own);
  Candidates candidates{
      findSources(tracer, qk->lhs, roles.head, /*entersScore=*/true),
      findSources(tracer, qk->rhs, roles.head, /*entersScore=*/true),
      findSources(tracer, pv->rhs, valueHead, /*entersScore=*/false),
      findOutputs(sum)};
  // Unnormalized weights whose division never comes.
  if (candidates.output.empty()) {
    explainWeights(tracer.trace(pv->lhs));
    return failure();
  }
  if (!startsAtZero || qk->init.tensor.getDefiningOp<tensor::EmptyOp>())
    return decline() << "a matmul does not start from zero";

  std::optional<OperandChoice> choice =
      OperandChoice::make(candidates, roles, tracer.mapper);
  if (!choice)
    return decline() << "Q, K and V must be all f16, all bf16 or all f32, and "
                        "pair queries with keys and keys with values";
  match.operands = choice->operands;
  match.score = buildScores(*choice, init);
  match.weight = choice->valueFactor;
  if (failed(findReplaced()) || failed(chooseLoops(roles)) ||
      (match.operands.lse && failed(findDelayed())))
    return failure();
  splitScores(finiteMasks);
  for (Value formula : {match.score, match.mask, match.weight})
    if (formula && !canBuildRegion(formula, tracer))
      return decline() << "the scores or the mask need an op that a kernel "
                          "lacks, such as a function in f64";
  LDBG() << "matched " << match.replaced.size()
         << " ops: " << match.nest.getLoops().numBatch << " batch loops"
         << (match.score ? ", a score" : "") << (match.mask ? ", a mask" : "")
         << (match.operands.lse ? ", the LSE" : "");
  return success();
}

LogicalResult AttentionMatch::find(Operation *contraction,
                                   DominanceInfo &dominance, bool finiteMasks) {
  return Matcher(*this, contraction, dominance).run(finiteMasks);
}
