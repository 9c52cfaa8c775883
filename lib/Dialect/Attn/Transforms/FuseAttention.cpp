//===- FuseAttention.cpp --------------------------------------------------===//
//
// Replaces each attention that is found among linalg ops with `attn.attention`.
//
//===----------------------------------------------------------------------===//

#include "AttentionMatch.h"
#include "Utils.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_FUSEATTENTIONPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = ElementExpr::Kind;
using Expr = const ElementExpr *;

static unsigned getLoop(const AttentionMatch &match, IndexName index) {
  return llvm::find(match.loops, index) - match.loops.begin();
}

namespace {
/// Builds formulas in one region. What depends on the dot product is computed
/// in f32, and the rest in the types that it was written in.
class RegionBuilder {
public:
  RegionBuilder(const AttentionMatch &match, Region &region, Location loc,
                bool takesProduct)
      : match(match), b(loc, loc.getContext()) {
    Block *body = b.createBlock(&region);
    if (takesProduct)
      widened[match.product] = body->addArgument(b.getF32Type(), loc);
  }

  void yieldScore() { YieldOp::create(b, toF32(build(match.score))); }

  void yieldMask() {
    Value visible;
    for (auto [condition, expected] : match.mask) {
      Value term = build(condition);
      if (!expected)
        term = arith::XOrIOp::create(b, term, b.boolean(true));
      visible = visible ? b.both(visible, term) : term;
    }
    YieldOp::create(b, visible);
  }

private:
  Value toF32(Value value) {
    if (!isa<FloatType>(value.getType()) || value.getType().isF32())
      return value;
    if (value.getType().getIntOrFloatBitWidth() < 32)
      return b.createOrFold<arith::ExtFOp>(b.getF32Type(), value);
    return b.createOrFold<arith::TruncFOp>(b.getF32Type(), value);
  }

  Value build(Expr expr) {
    if (Expr visible = match.unmasked.lookup(expr)) {
      Value value = build(visible);
      return widened.contains(visible) ? widened[expr] = value : value;
    }
    if (Value value = widened.lookup(expr))
      return value;
    if (Value value = asWritten.lookup(expr))
      return value;
    if (!expr->is(Kind::Apply))
      return asWritten[expr] = buildLeaf(expr);

    auto operands =
        llvm::map_to_vector(expr->operands, [&](Expr x) { return build(x); });
    Type type = getElementTypeOrSelf(expr->op->getResult(0));
    auto isWidened = [&](Expr x) { return widened.contains(x); };
    if (llvm::none_of(expr->operands, isWidened))
      return asWritten[expr] = clone(b, expr->op, type, operands)->getResult(0);
    if (expr->applies<arith::ExtFOp, arith::TruncFOp>())
      return widened[expr] = operands.front();
    for (Value &operand : operands)
      operand = toF32(operand);
    if (isa<FloatType>(type))
      type = b.getF32Type();
    return widened[expr] = clone(b, expr->op, type, operands)->getResult(0);
  }

  Value buildLeaf(Expr expr) {
    if (expr->is(Kind::Constant))
      return arith::ConstantOp::create(b, expr->constant);
    if (expr->is(Kind::Index))
      return IndexOp::create(b, getLoop(match, expr->index));
    if (expr->is(Kind::Load))
      return tensor::ExtractOp::create(b, expr->access.tensor, ValueRange());
    return expr->value;
  }

  const AttentionMatch &match;
  IndexBuilder b;
  DenseMap<Expr, Value> widened, asWritten;
};
} // namespace

static Operation *getProducer(const Access &access) {
  return access.tensor.getDefiningOp();
}

/// Returns the earliest tensor that `tensor` takes its shape from, through the
/// `outs` of linalg ops and the operands of elementwise ones.
static Value getShapeSource(Value tensor) {
  while (Operation *op = tensor.getDefiningOp()) {
    if (auto filler = dyn_cast<DestinationStyleOpInterface>(op))
      tensor = filler.getTiedOpOperand(cast<OpResult>(tensor))->get();
    else if ((op->hasTrait<OpTrait::Elementwise>() ||
              isa<tensor::CastOp>(op)) &&
             isa<RankedTensorType>(op->getOperands().back().getType()))
      tensor = op->getOperands().back();
    else
      break;
  }
  return tensor;
}

/// Builds the tensor that the attention overwrites in place of `result`, whose
/// indices are among those of `output`.
static Value createOutput(ImplicitLocOpBuilder &b, const Access &result,
                          const Access &output) {
  auto type = cast<RankedTensorType>(result.tensor.getType());
  SmallVector<Value> sizes;
  for (auto [index, size] : llvm::zip(result.indices, type.getShape()))
    if (ShapedType::isDynamic(size))
      sizes.push_back(tensor::DimOp::create(b, getShapeSource(output.tensor),
                                            llvm::find(output.indices, index) -
                                                output.indices.begin()));
  return tensor::EmptyOp::create(b, type, sizes);
}

/// Keeps `tensor.dim` ops from holding on to a tensor that is going away.
static void redirectSizes(Value tensor) {
  tensor.replaceUsesWithIf(getShapeSource(tensor), [](OpOperand &use) {
    return isa<tensor::DimOp>(use.getOwner());
  });
}

static void fuse(AttentionMatch &match, Operation *contraction,
                 DominanceInfo &dominance,
                 function_ref<void(Operation *)> notifyErased) {
  Operation *anchor = getProducer(match.output);
  if (match.lse &&
      !llvm::all_of(match.lse->tensor.getUsers(), [&](Operation *user) {
        return dominance.properlyDominates(anchor, user,
                                           /*enclosingOpOk=*/false);
      })) {
    emitRemark(
        contraction->getLoc(),
        "not fused as attention: the LSE is used before the output is made");
    return;
  }

  ImplicitLocOpBuilder b(contraction->getLoc(), anchor);
  SmallVector<const Access *> results = {&match.output};
  if (match.lse)
    results.push_back(&*match.lse);
  SmallVector<Value> outputs =
      llvm::map_to_vector(results, [&](const Access *result) {
        return createOutput(b, *result, match.output);
      });

  for (const Access &access : match.intermediates)
    redirectSizes(access.tensor);

  Loops loops(match.loops.size() - Loops::kNumInner);
  SmallVector<const Access *> operands = {&match.query, &match.key,
                                          &match.value};
  operands.append(results);
  auto maps = llvm::map_to_vector(operands, [&](const Access *access) {
    auto toLoop = [&](IndexName index) { return getLoop(match, index); };
    return loops.getMap(llvm::map_to_vector(access->indices, toLoop),
                        b.getContext());
  });
  auto attention = AttentionOp::create(
      b, ValueRange(outputs).getTypes(), match.query.tensor, match.key.tensor,
      match.value.tensor, /*query_offsets=*/Value(), /*query_lengths=*/Value(),
      /*key_offsets=*/Value(), /*key_lengths=*/Value(), /*blocks=*/ValueRange(),
      outputs.front(), match.lse ? outputs.back() : Value(),
      b.getAffineMapArrayAttr(maps), /*block_shape=*/DenseI64ArrayAttr());

  Expr score = match.score;
  while (Expr visible = match.unmasked.lookup(score))
    score = visible;
  if (score != match.product)
    RegionBuilder(match, attention.getScore(), b.getLoc(), true).yieldScore();
  if (!match.mask.empty())
    RegionBuilder(match, attention.getMask(), b.getLoc(), false).yieldMask();

  for (auto [old, result] : llvm::zip(results, attention.getResults()))
    Value(old->tensor).replaceAllUsesWith(result);
  eraseWithProducers(
      llvm::map_to_vector(
          results, [](const Access *result) { return getProducer(*result); }),
      notifyErased);
}

namespace {
struct FuseAttention : fa3::impl::FuseAttentionPassBase<FuseAttention> {
  void runOnOperation() override {
    SmallVector<Operation *> contractions;
    getOperation()->walk([&](Operation *op) {
      if (isContraction(op))
        contractions.push_back(op);
    });
    auto &dominance = getAnalysis<DominanceInfo>();
    DenseSet<Operation *> erased;
    for (Operation *contraction : contractions)
      if (!erased.contains(contraction))
        if (std::unique_ptr match = AttentionMatch::find(contraction))
          fuse(*match, contraction, dominance,
               [&](Operation *op) { erased.insert(op); });
  }
};
} // namespace
