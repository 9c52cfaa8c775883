//===- GradientMatch.cpp --------------------------------------------------===//
//
// All elements are traced along the forward pass's own axes. So the K that dQ
// multiplies has the formula of QK's K exactly if it is the same element.
//
//===----------------------------------------------------------------------===//

#include "GradientMatch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

static constexpr size_t kQuery = 0, kKey = 1, kValue = 2, kOutput = 3;
static constexpr StringLiteral
    kOtherUser = "the scores or probabilities have another user",
    kNoGradient = "the scores go into further matmuls, which are not provably "
                  "this attention's gradient";

SmallVector<MatmulUse> attn::findMatmulUses(ElementTracer &tracer,
                                            const Access &scores) {
  SmallVector<MatmulUse> uses;
  auto visit = [&](const Access &access, Value) {
    if (!access.sharesAxisWith(tracer.key))
      return false;
    for (OpOperand &use : access.tensor.getUses())
      if (isContraction(use.getOwner()) && use.getOperandNumber() < 2 &&
          !isUnused(use.getOwner()))
        uses.push_back({&use, access});
    return true;
  };
  if (visit(scores, nullptr))
    tracer.traceUsers(scores, visit);
  return uses;
}

LogicalResult GradientMatcher::fail(StringRef reason) {
  obstacle = reason;
  return failure();
}

/// Finds dP in the dS of `matmul`: the product of the keys that the scores
/// lack.
LogicalResult GradientMatcher::findWeightGradient(const Matmul &matmul) {
  SetVector<Value> ofScores = getParts(forward.weights.scores);
  for (Value part : getParts(tracer.trace(matmul.scores))) {
    if (!tracer.formulas.getTerm(part, Kind::Contraction) ||
        ofScores.contains(part))
      continue;
    Access access = tracer.getAccesses(part).front();
    std::optional<Contraction> found = tracer.split(access, forward.valueHead);
    if (!found || !access.isWhole() || !isZero(tracer.trace(found->init)))
      continue;
    if (found->lhs.sharesAxisWith(tracer.key))
      std::swap(found->lhs, found->rhs);
    if (found->lhs.sharesAxisWith(tracer.key) ||
        !found->rhs.sharesAxisWith(tracer.key))
      continue;
    weightGradient = part;
    outputGradient = found->lhs;
    value = found->rhs;
    return success();
  }
  return fail(kOtherUser);
}

LogicalResult GradientMatcher::findMatmuls(ArrayRef<MatmulUse> uses) {
  for (const auto &[use, access] : uses) {
    bool isWeights =
        algebra.getRatio(expand(access), algebra.getWeight()).has_value();
    std::optional<SmallVector<Access>> operands = tracer.mapper.getSiblings(
        *use, access.position,
        isWeights ? forward.valueHead : forward.qk.summed);
    if (!operands || !access.isWhole())
      return fail(kOtherUser);
    const Access &init = operands->back();
    Matmul matmul{access,
                  (*operands)[1 - use->getOperandNumber()],
                  {use->getOwner()->getResult(0), init.position}};
    bool keepsKeys = init.sharesAxisWith(tracer.key);
    std::optional<Matmul> &slot = matmuls[isWeights   ? kValue
                                          : keepsKeys ? kKey
                                                      : kQuery];
    if (slot || (isWeights && !keepsKeys))
      return fail(kOtherUser);
    if (!isZero(tracer.trace(init)))
      return fail("a matmul of the gradient does not start from zero");
    slot = matmul;
  }
  if (matmuls[kQuery] || matmuls[kKey])
    return findWeightGradient(*matmuls[matmuls[kQuery] ? kQuery : kKey]);
  if (!matmuls[kValue] || matmuls[kValue]->other.sharesAxisWith(tracer.key))
    return fail(kOtherUser);
  outputGradient = matmuls[kValue]->other;
  return success();
}

/// Returns the loops of `access` in the order of its dimensions, if it can be
/// operand `number` of an op with the loops of `nest`.
static std::optional<SmallVector<unsigned>>
listLoops(const Access &access, size_t number, const LoopNest &nest) {
  if (cast<RankedTensorType>(access.tensor.getType()).getEncoding() ||
      !llvm::all_of(access.position, [&](const Coordinate &coordinate) {
        return nest.findLoops(coordinate).has_value();
      }))
    return std::nullopt;
  return nest.listLoops(access, number);
}

static bool isPermutation(ArrayRef<unsigned> x, ArrayRef<unsigned> y) {
  return std::is_permutation(x.begin(), x.end(), y.begin(), y.end());
}

/// If `formula` sums a multiple of the elements of `tensor` from zero, returns
/// that factor.
std::optional<Polynomial> GradientMatcher::matchSum(Value formula,
                                                    Value tensor) {
  Operation *sum = formula.getDefiningOp();
  if (!isa_and_present<arith::AddFOp>(
          tracer.formulas.getTerm(formula)->combiner) ||
      !isZero(sum->getOperand(0)))
    return std::nullopt;
  Value term = sum->getOperand(1);
  for (Value part : getParts(term))
    if (llvm::any_of(tracer.getAccesses(part),
                     [&](const Access &x) { return x.tensor == tensor; }))
      return algebra.getRatio(algebra.expand(term), algebra.expand(part));
  return std::nullopt;
}

/// Follows a matmul's result forward while it is only scaled, summed, relaid
/// out or narrowed, and returns the best tensor on the way that has `loops`
/// (rules 3 and 4). The matmul's terms are `ratio` times the gradient's.
std::optional<Gradients::Result>
GradientMatcher::findResult(const Access &start, Polynomial ratio,
                            ArrayRef<unsigned> loops, size_t number,
                            const LoopNest &nest) {
  std::optional<Gradients::Result> best;
  int bestMerit = 0;
  Access last = start;
  auto visit = [&](const Access &access, Value formula) {
    Type type = formula.getType();
    Operation *op = access.tensor.getDefiningOp();
    if (!access.isWhole() || !(type.isF16() || type.isBF16() || type.isF32()) ||
        op->getBlock() != start.tensor.getDefiningOp()->getBlock())
      return false;
    const Term *term = tracer.formulas.getTerm(formula, Kind::Reduction);
    std::optional<Polynomial> step =
        term && term->source == access.tensor
            ? matchSum(formula, last.tensor)
            : algebra.getRatio(algebra.expand(formula), expand(last));
    if (!step)
      return false;
    ratio = ratio * *step;
    last = access;
    gradients.steps.push_back(formula);

    std::optional<double> factor = ratio.getConstant();
    auto own = listLoops(access, number, nest);
    if (factor && own && isPermutation(*own, loops)) {
      // Either shortcoming takes another pass over the tensor.
      bool isExact = Polynomial::areClose(1, *factor);
      if (int merit = isExact + (*own == loops); merit >= bestMerit) {
        best = {access, isExact ? 1 : *factor};
        bestMerit = merit;
      }
    }
    return hasOneReader(access.tensor);
  };
  if (visit(start, tracer.trace(start)))
    tracer.traceUsers(start, visit);
  return best;
}

/// Returns the earliest dO that is laid out like the output, or else any.
std::optional<Access>
GradientMatcher::chooseOutputGradient(const OperandChoice &choice,
                                      const LoopNest &nest) {
  SmallVector<unsigned> wanted =
      *listLoops(choice.operands.output, kOutput, nest);
  std::optional<Access> found;
  for (const Source &source : findSources(
           tracer, *outputGradient, forward.valueHead, /*entersScore=*/false)) {
    auto own = listLoops(source.access, kOutput, nest);
    if (source.factor || !own ||
        source.access.getElementType() !=
            choice.operands.query.getElementType())
      continue;
    if (*own == wanted)
      return source.access;
    if (!found &&
        SetVector<unsigned>(llvm::from_range, *own).size() == own->size())
      found = source.access;
  }
  return found;
}

FailureOr<Gradients> GradientMatcher::prove(const Access &weighted,
                                            const OperandChoice &choice,
                                            const LoopNest &nest) {
  SmallVector<const Access *> inputs = choice.operands.getAll();
  if (choice.valueFactor || llvm::any_of(inputs, [](const Access *x) {
        return x->getElementType().isFloat(8);
      }))
    return fail("attention on 8-bit floats has no gradient");
  Polynomial weight = algebra.getWeight(), ofProduct;
  if (weightGradient) {
    std::optional<Polynomial> slope =
        algebra.differentiate(forward.weights.scores, forward.product);
    if (!slope)
      return fail("the scores go through a function whose gradient fusion "
                  "cannot check");
    // dP may be of a multiple of V, and is then that multiple of the right one.
    std::optional<Polynomial> ratio =
        algebra.getRatio(expand(weighted), expand(*value));
    if (!ratio)
      return fail(kNoGradient);
    Polynomial ofWeight = algebra.expand(weightGradient) * *ratio;
    ofProduct =
        *slope * weight * (ofWeight - algebra.sumOverKeys(weight * ofWeight));
    gradients.steps.push_back(weightGradient);
  }

  // QK multiplies the chosen tensors times their factors.
  auto getFactor = [&](Value x) { return x ? algebra.expand(x) : 1.0; };
  std::array<Polynomial, 3> terms = {
      ofProduct * expand(forward.qk.rhs) * getFactor(choice.queryFactor),
      ofProduct * expand(forward.qk.lhs) * getFactor(choice.keyFactor),
      weight * expand(*outputGradient)};
  for (auto [number, matmul] : llvm::enumerate(matmuls)) {
    if (!matmul)
      continue;
    std::optional<Polynomial> ratio = algebra.getRatio(
        expand(matmul->scores) * expand(matmul->other), terms[number]);
    if (!ratio)
      return fail(kNoGradient);
    gradients.ofInputs[number] =
        findResult(matmul->result, *ratio,
                   *listLoops(*inputs[number], number, nest), number, nest);
    if (!gradients.ofInputs[number])
      return fail(
          "a gradient never gets the shape and the scale of its tensor");
  }
  std::optional<Access> given = chooseOutputGradient(choice, nest);
  if (!given)
    return fail("the output's gradient does not have the type of Q");
  gradients.ofOutput = *given;
  return gradients;
}
