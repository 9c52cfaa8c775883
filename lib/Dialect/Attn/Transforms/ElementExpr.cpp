//===- ElementExpr.cpp ----------------------------------------------------===//
//
// Implements the reading of linalg ops as formulas.
//
//===----------------------------------------------------------------------===//

#include "ElementExpr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3::attn;
using Kind = ElementExpr::Kind;

const ElementExpr *ElementExpr::withoutCasts() const {
  return applies<arith::ExtFOp, arith::TruncFOp>() ? operand(0) : this;
}

std::optional<APFloat> ElementExpr::getFloat() const {
  if (auto attr = dyn_cast_if_present<FloatAttr>(constant))
    return attr.getValue();
  if (!applies<arith::ExtFOp, arith::TruncFOp>())
    return std::nullopt;
  std::optional<APFloat> result = operands[0]->getFloat();
  bool inexact = false;
  auto type = cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  if (result)
    result->convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                    &inexact);
  return result;
}

static void collect(const ElementExpr *expr,
                    SetVector<const ElementExpr *> &found) {
  if (found.contains(expr))
    return;
  for (const ElementExpr *operand : expr->operands)
    collect(operand, found);
  found.insert(expr);
}

SetVector<const ElementExpr *> ElementExpr::getSubexpressions() const {
  SetVector<const ElementExpr *> found;
  collect(this, found);
  return found;
}

/// Returns `op` if it is a linalg op on tensors whose maps only pick loops.
static linalg::LinalgOp getPlainOp(Operation *op) {
  auto plain = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!plain || !plain.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      !plain.hasOnlyProjectedPermutations() ||
      plain.getNumReductionLoops() > 1 || !isMemoryEffectFree(op))
    return {};
  AffineMap output = plain.getIndexingMapsArray().back();
  for (auto [loop, type] : llvm::enumerate(plain.getIteratorTypesArray()))
    if (output.isFunctionOfDim(loop) != (type == utils::IteratorType::parallel))
      return {};
  return plain;
}

static Value getYieldedScalar(linalg::LinalgOp op) {
  return op.getBlock()->getTerminator()->getOperand(0);
}

/// Returns the input whose element `value` is, apart from `CastOps`.
template <typename... CastOps>
static OpOperand *getCastInput(linalg::LinalgOp op, Value value) {
  while (isa_and_present<CastOps...>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getOwner() != op.getBlock())
    return nullptr;
  OpOperand *input = op.getMatchingOpOperand(argument);
  return op.isDpsInput(input) && !op.isScalar(input) ? input : nullptr;
}

/// Returns what a reduction's last op combines with the running value.
static Value getReducedScalar(linalg::LinalgOp op) {
  Operation *combiner = getYieldedScalar(op).getDefiningOp();
  Value running = op.getRegionOutputArgs().front();
  if (op.getNumReductionLoops() != 1 || !combiner || !running.hasOneUse() ||
      combiner->getNumOperands() != 2 || *running.user_begin() != combiner)
    return {};
  return combiner->getOperand(1 - running.use_begin()->getOperandNumber());
}

bool fa3::attn::isContraction(Operation *op) {
  linalg::LinalgOp plain = getPlainOp(op);
  Value term = plain ? getReducedScalar(plain) : Value();
  auto product = term ? term.getDefiningOp<arith::MulFOp>() : nullptr;
  if (!product || plain.getNumDpsInputs() != 2 ||
      !getYieldedScalar(plain).getDefiningOp<arith::AddFOp>())
    return false;
  OpOperand *lhs = getCastInput<arith::ExtFOp>(plain, product.getLhs());
  OpOperand *rhs = getCastInput<arith::ExtFOp>(plain, product.getRhs());
  return lhs && rhs && lhs != rhs;
}

/// Names the loops of `op` after the `indices` of `operand`; the rest `other`.
static SmallVector<IndexName> nameLoops(linalg::LinalgOp op, OpOperand *operand,
                                        ArrayRef<IndexName> indices,
                                        IndexName other) {
  SmallVector<IndexName> loops(op.getNumLoops(), other);
  AffineMap map = op.getMatchingIndexingMap(operand);
  for (auto [dim, index] : llvm::enumerate(indices))
    loops[map.getDimPosition(dim)] = index;
  return loops;
}

static Access getAccess(linalg::LinalgOp op, OpOperand *operand,
                        ArrayRef<IndexName> loops) {
  return {operand->get(),
          applyPermutationMap(op.getMatchingIndexingMap(operand), loops)};
}

ElementExpr *ElementTracer::create(Kind kind) {
  storage.emplace_back().kind = kind;
  return &storage.back();
}

Access ElementTracer::createAccess(Value tensor) {
  Access access{tensor, {}};
  std::generate_n(std::back_inserter(access.indices),
                  cast<ShapedType>(tensor.getType()).getRank(),
                  [&] { return createIndex(); });
  return access;
}

Contraction ElementTracer::split(const Access &result) {
  auto op = result.tensor.getDefiningOp<linalg::LinalgOp>();
  OpOperand *init = op.getDpsInitOperand(0);
  IndexName summed = createIndex();
  SmallVector<IndexName> loops = nameLoops(op, init, result.indices, summed);
  return {getAccess(op, op.getDpsInputOperand(0), loops),
          getAccess(op, op.getDpsInputOperand(1), loops),
          getAccess(op, init, loops), summed};
}

Access ElementTracer::findSource(Access access) {
  while (linalg::LinalgOp op = getPlainOp(access.tensor.getDefiningOp())) {
    OpOperand *input = getCastInput<arith::ExtFOp>(op, getYieldedScalar(op));
    if (!input || op.getNumReductionLoops() != 0)
      break;
    access = getAccess(
        op, input, nameLoops(op, op.getDpsInitOperand(0), access.indices, 0));
  }
  return access;
}

std::optional<Access> ElementTracer::getResultAt(OpOperand &use,
                                                 ArrayRef<IndexName> indices) {
  linalg::LinalgOp op = getPlainOp(use.getOwner());
  if (!op || !op.isDpsInput(&use) || op.getNumReductionLoops() != 0 ||
      op.getNumLoops() != indices.size())
    return std::nullopt;
  Access result =
      getAccess(op, op.getDpsInitOperand(0), nameLoops(op, &use, indices, 0));
  result.tensor = op->getResult(0);
  return result;
}

std::optional<Access> ElementTracer::findDestination(const Access &access) {
  if (!access.tensor.hasOneUse())
    return std::nullopt;
  OpOperand &use = *access.tensor.use_begin();
  std::optional<Access> result = getResultAt(use, access.indices);
  if (!result)
    return std::nullopt;
  auto op = cast<linalg::LinalgOp>(use.getOwner());
  if (getCastInput<arith::TruncFOp>(op, getYieldedScalar(op)) != &use)
    return std::nullopt;
  return result;
}

const ElementExpr *
ElementTracer::buildScalar(Value value, linalg::LinalgOp op,
                           ArrayRef<IndexName> loops, IndexName reduced,
                           DenseMap<Value, const ElementExpr *> &known) {
  if (const ElementExpr *expr = known.lookup(value))
    return expr;
  ElementExpr *expr = nullptr;
  TypedAttr constant;
  if (matchPattern(value, m_Constant(&constant))) {
    expr = create(Kind::Constant);
    expr->constant = constant;
  } else if (value.getParentBlock() != op.getBlock()) {
    expr = create(Kind::Scalar);
    expr->value = value;
  } else if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand *operand = op.getMatchingOpOperand(argument);
    return op.isScalar(operand)
               ? buildScalar(operand->get(), op, loops, reduced, known)
               : trace(getAccess(op, operand, loops), reduced);
  } else if (auto index = value.getDefiningOp<linalg::IndexOp>()) {
    expr = create(Kind::Index);
    expr->index = loops[index.getDim()];
  } else {
    expr = create(Kind::Apply);
    expr->op = value.getDefiningOp();
    for (Value operand : expr->op->getOperands())
      expr->operands.push_back(buildScalar(operand, op, loops, reduced, known));
  }
  return known[value] = expr;
}

const ElementExpr *ElementTracer::build(const Access &access,
                                        IndexName reduced) {
  Operation *producer = access.tensor.getDefiningOp();
  SplatElementsAttr splat;
  if (matchPattern(access.tensor, m_Constant(&splat))) {
    ElementExpr *expr = create(Kind::Constant);
    expr->constant = splat.getSplatValue<TypedAttr>();
    return expr;
  }
  if (auto softmax = dyn_cast_if_present<linalg::SoftmaxOp>(producer)) {
    ElementExpr *expr = create(Kind::Softmax);
    expr->index = access.indices[softmax.getDimension()];
    expr->operands = {trace({softmax.getInput(), access.indices}, reduced)};
    return expr;
  }

  if (producer &&
      isa<arith::ArithDialect, math::MathDialect>(producer->getDialect()) &&
      producer->hasTrait<OpTrait::Elementwise>() &&
      producer->getNumResults() == 1 &&
      llvm::all_of(producer->getOperandTypes(), llvm::IsaPred<TensorType>)) {
    ElementExpr *expr = create(Kind::Apply);
    expr->op = producer;
    for (Value operand : producer->getOperands())
      expr->operands.push_back(trace({operand, access.indices}, reduced));
    return expr;
  }

  auto isSimple = [](Operation &op) {
    return op.getNumRegions() == 0 && op.getNumResults() <= 1 &&
           llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>);
  };
  linalg::LinalgOp op = getPlainOp(producer);
  if (op && !isContraction(op) && llvm::all_of(*op.getBlock(), isSimple)) {
    OpOperand *init = op.getDpsInitOperand(0);
    SmallVector<IndexName> loops = nameLoops(op, init, access.indices, reduced);
    DenseMap<Value, const ElementExpr *> known;
    if (op.getNumReductionLoops() == 0)
      return buildScalar(getYieldedScalar(op), op, loops, reduced, known);
    Value term = getReducedScalar(op);
    if (term && !llvm::is_contained(access.indices, reduced)) {
      ElementExpr *expr = create(Kind::Reduce);
      expr->op = getYieldedScalar(op).getDefiningOp();
      expr->index = reduced;
      expr->operands = {trace({init->get(), access.indices}, reduced),
                        buildScalar(term, op, loops, reduced, known)};
      return expr;
    }
  }
  ElementExpr *expr =
      create(isContraction(producer) ? Kind::Contraction : Kind::Load);
  expr->access = access;
  return expr;
}

const ElementExpr *ElementTracer::trace(const Access &access,
                                        IndexName reduced) {
  const ElementExpr *&expr =
      cache[{access.tensor.getAsOpaquePointer(), access.indices}];
  if (!expr) {
    expr = build(access, reduced);
    traced.emplace_back(access, expr);
  }
  return expr;
}
