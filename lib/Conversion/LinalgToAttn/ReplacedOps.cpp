//===- ReplacedOps.cpp ----------------------------------------------------===//
//
// The replaced ops are the backward slice of the results, through the tensors
// whose formulas depend on one of the matmuls. The forward and the backward
// pass are sliced apart, as dO may be computed from the output.
//
//===----------------------------------------------------------------------===//

#include "ReplacedOps.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr StringLiteral kOtherUser =
    "the scores or probabilities have another user";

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
        !isUnused(user) && !(dim && dim.getConstantIndex()))
      return user;
  }
  return nullptr;
}

namespace {
struct Replacer {
  DenseSet<Value> findDerived(ArrayRef<Value> roots,
                              const std::optional<Access> &lse);
  LogicalResult verifyInputs(const DenseSet<Value> &derived);
  LogicalResult findDelayed(Placement &placement, ArrayRef<Value> results,
                            StringRef reason);

  AttentionMatch &match;
  DominanceInfo &dominance;
  /// The tensors that hold the LSE, in any layout or float type.
  DenseSet<Value> lseCopies{};
};
} // namespace

/// Returns each tensor whose formula depends on one of the `roots`.
DenseSet<Value> Replacer::findDerived(ArrayRef<Value> roots,
                                      const std::optional<Access> &lse) {
  ElementTracer &tracer = match.tracer;
  SetVector<Value> dependent(llvm::from_range, roots);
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
  return derived;
}

/// The new ops cannot read a tensor that they replace, as they would if V or a
/// gathered table were computed from S.
LogicalResult Replacer::verifyInputs(const DenseSet<Value> &derived) {
  const AttentionOperands &operands = match.operands;
  SmallVector<Value> inputs = {match.residual};
  auto read = [&](const Access &input) {
    inputs.push_back(input.reshaped ? input.reshaped : input.tensor);
  };
  llvm::for_each(std::array{operands.query, operands.key, operands.value},
                 read);
  for (Value formula : {match.score, match.sink, match.weight})
    for (Value part : formula ? getParts(formula) : SetVector<Value>())
      if (const Term *term = match.tracer.formulas.getTerm(part))
        inputs.push_back(term->source);
  for (Value input : inputs)
    if (input && derived.contains(input))
      return match.decline(kOtherUser, input.getLoc());
  if (!match.gradients)
    return success();

  read(match.gradients->ofOutput);
  Value given = inputs.back();
  if (given != operands.output.tensor &&
      match.replaced.contains(given.getDefiningOp()))
    return match.decline(kOtherUser, given.getLoc());
  if (!dominance.properlyDominates(given, match.backward.anchor))
    return match.decline("the output's gradient is made too late",
                         given.getLoc());
  return success();
}

/// Collects the ops that use the `results` before the anchor. They must be free
/// of side effects, and no replaced op may depend on them.
LogicalResult Replacer::findDelayed(Placement &placement,
                                    ArrayRef<Value> results, StringRef reason) {
  Operation *anchor = placement.anchor;
  SmallVector<Value> pending(results);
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
      if (!op || feedsOutput || op == anchor || !isMemoryEffectFree(op))
        return match.decline(reason, user->getLoc());
      if (placement.delayed.insert(op))
        llvm::append_range(pending, op->getResults());
    }
  }
  return success();
}

LogicalResult attn::findReplacedOps(AttentionMatch &match, Value product,
                                    Value weightedSum,
                                    const std::optional<Access> &lse,
                                    DominanceInfo &dominance) {
  Replacer replacer{match, dominance};
  SmallVector<Value> results, gradients;
  DenseSet<Value> derived =
      replacer.findDerived({product, weightedSum ? weightedSum : product}, lse);
  if (!match.isRecomputed) {
    results.push_back(match.operands.output.tensor);
    match.forward.anchor = results.front().getDefiningOp();
    match.replaced = getSlice(results, derived);
  }
  if (match.gradients) {
    for (const auto &gradient : match.gradients->ofInputs)
      if (gradient)
        gradients.push_back(gradient->access.tensor);
    llvm::append_range(results, gradients);
    Operation *&last = match.backward.anchor;
    for (Value result : results) {
      Operation *op = result.getDefiningOp();
      if (op->getBlock() != match.contraction->getBlock())
        return match.decline("the gradient is in another block", op->getLoc());
      last = last && op->isBeforeInBlock(last) ? last : op;
    }
    if (match.isRecomputed)
      match.forward.anchor = last;
    SmallVector<Value> roots = match.gradients->steps;
    roots.push_back(product);
    DenseSet<Value> ofGradients = replacer.findDerived(roots, lse);
    match.replaced.insert_range(getSlice(gradients, ofGradients));
  }

  const DenseSet<Value> &lseCopies = replacer.lseCopies;
  if (llvm::any_of(lseCopies, [&](Value copy) {
        return (copy == lse->tensor ||
                match.replaced.contains(copy.getDefiningOp())) &&
               findOtherUser(copy, match.replaced);
      })) {
    match.operands.lse = lse;
    match.replaced.insert_range(getSlice(lse->tensor, derived));
  }
  for (Operation *op : match.replaced)
    for (Value result : op->getResults())
      if (!llvm::is_contained(results, result) && !lseCopies.contains(result))
        if (Operation *user = findOtherUser(result, match.replaced))
          return match.decline(kOtherUser, user->getLoc());

  if (failed(replacer.verifyInputs(derived)) ||
      (match.operands.lse &&
       failed(replacer.findDelayed(
           match.forward, lse->tensor,
           "the LSE is needed before the output is made"))))
    return failure();
  return replacer.findDelayed(match.backward, gradients,
                              "one gradient is needed before another is made");
}
