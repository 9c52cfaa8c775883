//===- AttentionMatch.cpp -------------------------------------------------===//
//
// Implements the recognition of attention.
//
//===----------------------------------------------------------------------===//

#include "AttentionMatch.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3::attn;
using Kind = ElementExpr::Kind;
using Expr = const ElementExpr *;

static bool isZero(Expr expr) {
  std::optional<APFloat> value = expr->getFloat();
  return value && value->isZero();
}

static bool isMinusInfinity(Expr expr) {
  std::optional<APFloat> value = expr->getFloat();
  return value && value->isNegInfinity();
}

static bool contains(Expr whole, Expr part) {
  return whole->getSubexpressions().contains(part);
}

static bool contains(Expr whole, Kind kind) {
  return llvm::any_of(whole->getSubexpressions(),
                      [&](Expr part) { return part->is(kind); });
}

static bool usesIndex(Expr expr, IndexName index) {
  return llvm::any_of(expr->getSubexpressions(), [&](Expr part) {
    return part->is(Kind::Index) && part->index == index;
  });
}

namespace {
/// `softmax(input)` along `index`. The written-out form has a `max` and a
/// `sum`.
struct Softmax {
  Expr input;
  IndexName index;
  Expr max = nullptr, sum = nullptr;
};
} // namespace

/// Matches `x / y` or `x * (1 / y)`.
static std::pair<Expr, Expr> matchQuotient(Expr expr) {
  if (expr->applies<arith::DivFOp>())
    return {expr->operand(0), expr->operand(1)};
  if (!expr->applies<arith::MulFOp>())
    return {};
  for (unsigned side : {0, 1}) {
    Expr inverse = expr->operand(side);
    if (inverse->applies<arith::DivFOp>())
      if (auto one = inverse->operands[0]->getFloat();
          one && one->isExactlyValue(1))
        return {expr->operand(1 - side), inverse->operand(1)};
  }
  return {};
}

/// Whether `expr` normalizes or exponentiates the result of a matmul.
static bool resemblesProbabilities(Expr expr) {
  return llvm::any_of(expr->getSubexpressions(), [&](Expr part) {
    // A sigmoid has an exponential too, but neither a shift nor a sum.
    bool isSoftmax = part->is(Kind::Softmax) ||
                     (part->applies<math::ExpOp, math::Exp2Op>() &&
                      (part->operand(0)->applies<arith::SubFOp>() ||
                       contains(expr, Kind::Reduce)));
    return isSoftmax && contains(part, Kind::Contraction);
  });
}

/// Matches `linalg.softmax`, or `exp(x - max x) / sum exp(x - max x)`.
static std::optional<Softmax> matchSoftmax(Expr expr) {
  expr = expr->withoutCasts();
  if (expr->is(Kind::Softmax))
    return Softmax{expr->operand(0), expr->index};
  auto [numerator, sum] = matchQuotient(expr);
  if (!numerator)
    return std::nullopt;

  // Each op may have its own copy of the shifted exponential.
  auto matchExp = [](Expr exp) -> std::pair<Expr, Expr> {
    if (!exp->applies<math::ExpOp>() ||
        !exp->operand(0)->applies<arith::SubFOp>())
      return {};
    return {exp->operand(0)->operand(0), exp->operand(0)->operand(1)};
  };
  auto [input, max] = matchExp(numerator);
  if (!input || !sum->reducesWith<arith::AddFOp>() ||
      !isZero(sum->operands[0]) ||
      matchExp(sum->operand(1)) != std::pair(input, max) ||
      !max->reducesWith<arith::MaximumFOp, arith::MaxNumFOp>() ||
      max->operand(1) != input || !max->operands[0]->getFloat())
    return std::nullopt;
  return Softmax{input, sum->index, max, sum};
}

namespace {
class Matcher {
public:
  Matcher(AttentionMatch &match, Operation *second)
      : match(match), tracer(match.tracer), second(second) {}

  LogicalResult run();

private:
  LogicalResult matchScore(Expr input);
  void extractMask(Expr expr);
  LogicalResult assignLoops(IndexName key, IndexName head);
  std::optional<IndexName> chooseQuery() const;
  Access findReadableSource(Access input,
                            function_ref<bool(IndexName)> isAlongTile);
  LogicalResult chooseInputs(const Contraction &qk, const Contraction &pv);
  void findLse(const Softmax &softmax);
  LogicalResult collectIntermediates();

  bool startsAtZero(const Contraction &contraction) {
    return isZero(tracer.trace(contraction.init, contraction.summed));
  }

  InFlightDiagnostic decline() {
    return emitRemark(second->getLoc(), "not fused as attention: ");
  }

  AttentionMatch &match;
  ElementTracer &tracer;
  Operation *second;
  /// The results between the second matmul and `match.output`.
  SmallVector<Access> outputChain;
};
} // namespace

/// Moves to the mask the selects of -inf that nothing after them undoes.
void Matcher::extractMask(Expr expr) {
  // Matches `condition ? kept : -inf`, either way round.
  auto matchSelect = [&](Expr select, auto isKept) -> Expr {
    if (!select->applies<arith::SelectOp>() ||
        contains(select->operands[0], match.product))
      return nullptr;
    for (unsigned kept : {1, 2}) {
      if (isMinusInfinity(select->operands[3 - kept]) &&
          isKept(select->operands[kept])) {
        match.mask.push_back({select->operands[0], kept == 1});
        return select->operand(kept);
      }
    }
    return nullptr;
  };
  if (Expr kept = matchSelect(expr, [](Expr) { return true; }))
    return extractMask(match.unmasked[expr] = kept);

  bool adds = expr->applies<arith::AddFOp>();
  if (!adds && !expr->applies<arith::MulFOp, arith::DivFOp>())
    return;
  for (unsigned side : {0, 1}) {
    Expr masked = expr->operand(side), other = expr->operands[1 - side];
    if (adds && matchSelect(other->withoutCasts(), isZero))
      return extractMask(match.unmasked[expr] = masked);
    std::optional<APFloat> factor = other->getFloat();
    if (!adds && factor && factor->isFiniteNonZero() && !factor->isNegative() &&
        (side == 0 || expr->applies<arith::MulFOp>()))
      return extractMask(masked);
  }
}

LogicalResult Matcher::matchScore(Expr input) {
  SetVector<Expr> parts = input->getSubexpressions();
  auto products = llvm::filter_to_vector(
      parts, [](Expr part) { return part->is(Kind::Contraction); });
  if (products.empty())
    return decline() << "the scores do not come from a plain matmul through "
                        "elementwise ops alone";
  if (products.size() > 1)
    return decline() << "the scores come from more than one matmul";
  for (Expr part : parts) {
    if (part->is(Kind::Reduce) || part->is(Kind::Softmax))
      return decline() << "the scores go through another reduction";
    if (part->applies<arith::BitcastOp>())
      return decline()
             << "the scores go through a bitcast, so cannot be widened";
    // A tensor of one element is a scalar.
    if (part->is(Kind::Load) && !part->access.indices.empty()) {
      InFlightDiagnostic remark = decline();
      remark << "the scores depend on a tensor other than Q and K";
      remark.attachNote(part->access.tensor.getLoc()) << "this one";
      return remark;
    }
  }
  match.product = products.front();
  match.score = input;
  extractMask(input);
  return success();
}

static bool has(const Access &access, IndexName index) {
  return llvm::is_contained(access.indices, index);
}

/// A group of heads looks like a run of queries, and either choice is right. It
/// must be the one that TMA reads along, if there is one. Otherwise the one
/// that the mask bounds, or that lies next to the keys, is what fills tiles.
std::optional<IndexName> Matcher::chooseQuery() const {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(match.product->access.tensor.getType()).getShape();
  std::optional<IndexName> query;
  std::array<bool, 3> best{};
  for (auto [index, size] : llvm::zip(match.product->access.indices, shape)) {
    if (!has(match.query, index) || has(match.key, index) ||
        has(match.value, index))
      continue;
    bool isMasked = llvm::any_of(match.mask, [index = index](const auto &term) {
      return usesIndex(term.condition, index);
    });
    std::array<bool, 3> merit = {match.query.indices.back() == index, isMasked,
                                 size != 1};
    if (merit >= best)
      std::tie(query, best) = std::pair(index, merit);
  }
  return query;
}

LogicalResult Matcher::assignLoops(IndexName key, IndexName head) {
  SmallVector<IndexName> batch, valueHeads;
  for (IndexName index : match.output.indices) {
    bool isValueHead =
        !has(match.product->access, index) && has(match.value, index);
    (isValueHead ? valueHeads : batch).push_back(index);
  }
  std::optional<IndexName> query = chooseQuery();
  if (!query || !llvm::is_contained(batch, *query))
    return decline() << "Q has no dimension of queries, which K and V lack; "
                        "add one of size 1";
  if (valueHeads.size() != 1 || !has(match.query, head) ||
      !has(match.key, head) || !has(match.key, key) || has(match.query, key) ||
      !has(match.value, key))
    return decline()
           << "the matmuls do not pair queries with keys, and keys with values";
  if (usesIndex(match.score, valueHeads.front()))
    return decline() << "the scores differ along the head dimension of V";
  llvm::erase(batch, *query);
  match.loops = batch;
  match.loops.append({*query, key, head, valueHeads.front()});
  return success();
}

/// Follows `input` back as far as TMA could still read it, which is along its
/// last dimension.
Access Matcher::findReadableSource(Access input,
                                   function_ref<bool(IndexName)> isAlongTile) {
  for (auto source = tracer.findSource(input); source;
       source = tracer.findSource(*source))
    if (!source->indices.empty() && isAlongTile(source->indices.back()))
      input = *source;
  return input;
}

/// Reads Q, K and V from their sources, if that leaves them of one type.
LogicalResult Matcher::chooseInputs(const Contraction &qk,
                                    const Contraction &pv) {
  auto choose = [&](const Access &q, const Access &k, const Access &v) {
    std::tie(match.query, match.key, match.value) = std::tie(q, k, v);
    Type type = getElementTypeOrSelf(q.tensor);
    return isa<Float16Type, BFloat16Type, Float32Type>(type) &&
           type == getElementTypeOrSelf(k.tensor) &&
           type == getElementTypeOrSelf(v.tensor);
  };
  // A tile runs along the sum, and along what the other operand lacks.
  auto find = [&](const Access &input, const Access &other, IndexName summed) {
    return findReadableSource(input, [&](IndexName index) {
      return index == summed || !has(other, index);
    });
  };
  if (choose(find(qk.lhs, qk.rhs, qk.summed), find(qk.rhs, qk.lhs, qk.summed),
             find(pv.rhs, pv.lhs, pv.summed)) ||
      choose(qk.lhs, qk.rhs, pv.rhs))
    return success();
  return decline() << "Q, K and V are not all f16, all bf16 or all f32";
}

/// Looks among the elementwise users of the sum for `max + log(sum)`.
void Matcher::findLse(const Softmax &softmax) {
  auto isLse = [&](Expr expr) {
    auto isPair = [&](Expr max, Expr log) {
      return max == softmax.max && log->applies<math::LogOp>() &&
             log->operand(0) == softmax.sum;
    };
    return expr->applies<arith::AddFOp>() &&
           (isPair(expr->operand(0), expr->operand(1)) ||
            isPair(expr->operand(1), expr->operand(0)));
  };
  SmallVector<Access> pending = {
      llvm::find_if(tracer.traced, [&](const auto &entry) {
        return entry.second == softmax.sum;
      })->first};
  while (!pending.empty()) {
    Access access = pending.pop_back_val();
    for (OpOperand &use : access.tensor.getUses()) {
      std::optional<Access> result = tracer.getResultAt(use, access.indices);
      if (!result)
        continue;
      if (isLse(tracer.trace(*result, softmax.index)) &&
          getElementTypeOrSelf(result->tensor).isF32() &&
          result->indices.size() + 1 == match.output.indices.size()) {
        match.lse = result;
        return;
      }
      pending.push_back(*result);
    }
  }
}

LogicalResult Matcher::collectIntermediates() {
  match.intermediates = outputChain;
  for (auto &[access, expr] : tracer.traced)
    if (contains(expr, match.product) &&
        (!match.lse || access.tensor != match.lse->tensor))
      match.intermediates.push_back(access);

  DenseSet<Operation *> replaced = {match.output.tensor.getDefiningOp()};
  if (match.lse)
    replaced.insert(match.lse->tensor.getDefiningOp());
  for (const Access &access : match.intermediates)
    replaced.insert(access.tensor.getDefiningOp());
  for (const Access &access : match.intermediates) {
    for (Operation *user : access.tensor.getUsers()) {
      if (replaced.contains(user) || isa<tensor::DimOp>(user))
        continue;
      InFlightDiagnostic remark = decline();
      remark << "the scores or probabilities have another user";
      remark.attachNote(user->getLoc()) << "this one";
      return remark;
    }
  }
  return success();
}

LogicalResult Matcher::run() {
  match.output = tracer.createAccess(second->getResult(0));
  Contraction pv = tracer.split(match.output);
  std::optional<Softmax> softmax =
      matchSoftmax(tracer.trace(pv.lhs, pv.summed));
  if (!softmax) {
    std::swap(pv.lhs, pv.rhs);
    softmax = matchSoftmax(tracer.trace(pv.lhs, pv.summed));
  }
  if (!softmax) {
    if (resemblesProbabilities(tracer.trace(pv.lhs, pv.summed)) ||
        resemblesProbabilities(tracer.trace(pv.rhs, pv.summed)))
      decline() << "the probabilities are neither a linalg.softmax nor "
                   "exp(x - max) / sum along the keys";
    return failure();
  }
  if (failed(matchScore(softmax->input)))
    return failure();
  if (softmax->index != pv.summed)
    return decline() << "the softmax is not along the keys";

  Contraction qk = tracer.split(match.product->access);
  if (!startsAtZero(qk) || !startsAtZero(pv))
    return decline() << "a matmul does not start from zero";
  if (llvm::is_contained(qk.lhs.indices, pv.summed))
    std::swap(qk.lhs, qk.rhs);
  if (failed(chooseInputs(qk, pv)))
    return failure();

  while (std::optional<Access> next = tracer.findDestination(match.output))
    outputChain.push_back(std::exchange(match.output, *next));
  for (Value result : {match.product->access.tensor, match.output.tensor})
    if (!isa<Float16Type, BFloat16Type, Float32Type>(
            getElementTypeOrSelf(result)))
      return decline() << "a matmul's result is not f16, bf16 or f32";
  if (failed(assignLoops(pv.summed, qk.summed)))
    return failure();
  if (softmax->sum)
    findLse(*softmax);
  return collectIntermediates();
}

std::unique_ptr<AttentionMatch> AttentionMatch::find(Operation *contraction) {
  auto match = std::make_unique<AttentionMatch>();
  if (failed(Matcher(*match, contraction).run()))
    return nullptr;
  return match;
}
