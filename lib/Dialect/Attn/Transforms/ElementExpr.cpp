//===- ElementExpr.cpp ----------------------------------------------------===//
//
// Implements the reading of linalg ops as formulas.
//
//===----------------------------------------------------------------------===//

#include "ElementExpr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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

/// Returns the op whose first two operands a reduction multiplies and sums.
static Operation *getSummedProduct(linalg::LinalgOp op) {
  Operation *last = getYieldedScalar(op).getDefiningOp();
  Value running = op.getRegionOutputArgs().front();
  if (auto fma = dyn_cast_if_present<math::FmaOp>(last))
    return fma.getC() == running ? last : nullptr;
  Value term = getReducedScalar(op);
  if (!term || !isa<arith::AddFOp>(last))
    return nullptr;
  if (auto widen = term.getDefiningOp<arith::ExtFOp>())
    term = widen.getIn();
  return term.getDefiningOp<arith::MulFOp>();
}

bool fa3::attn::isContraction(Operation *op) {
  linalg::LinalgOp plain = getPlainOp(op);
  if (!plain || plain.getNumDpsInputs() != 2 ||
      plain.getNumReductionLoops() != 1)
    return false;
  Operation *product = getSummedProduct(plain);
  if (!product)
    return false;
  OpOperand *lhs = getCastInput<arith::ExtFOp>(plain, product->getOperand(0));
  OpOperand *rhs = getCastInput<arith::ExtFOp>(plain, product->getOperand(1));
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

std::optional<Access> ElementTracer::findSource(const Access &access) {
  if (auto widen = access.tensor.getDefiningOp<arith::ExtFOp>())
    return Access{widen.getIn(), access.indices};
  linalg::LinalgOp op = getPlainOp(access.tensor.getDefiningOp());
  OpOperand *input =
      op ? getCastInput<arith::ExtFOp>(op, getYieldedScalar(op)) : nullptr;
  if (!input || op.getNumReductionLoops() != 0)
    return std::nullopt;
  return getAccess(op, input,
                   nameLoops(op, op.getDpsInitOperand(0), access.indices, 0));
}

/// Whether `op` is `arith` or `math` on whole tensors.
static bool isTensorArithmetic(Operation *op) {
  return op &&
         isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1 &&
         llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>);
}

std::optional<Access> ElementTracer::getResultAt(OpOperand &use,
                                                 ArrayRef<IndexName> indices) {
  if (isTensorArithmetic(use.getOwner()))
    return Access{use.getOwner()->getResult(0), llvm::to_vector(indices)};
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
  auto reads =
      llvm::make_filter_range(access.tensor.getUses(), [](OpOperand &use) {
        return !isa<tensor::DimOp>(use.getOwner());
      });
  if (!llvm::hasSingleElement(reads))
    return std::nullopt;
  OpOperand &use = *reads.begin();
  linalg::LinalgOp op = getPlainOp(use.getOwner());
  if (op ? getCastInput<arith::TruncFOp>(op, getYieldedScalar(op)) != &use
         : !isa<arith::TruncFOp>(use.getOwner()))
    return std::nullopt;
  return getResultAt(use, access.indices);
}

const ElementExpr *ElementTracer::buildInvariant(Value scalar) {
  TypedAttr constant;
  ElementExpr *expr =
      create(matchPattern(scalar, m_Constant(&constant)) ? Kind::Constant
                                                         : Kind::Scalar);
  expr->constant = constant;
  expr->value = scalar;
  return expr;
}

const ElementExpr *
ElementTracer::buildScalar(Value value, linalg::LinalgOp op,
                           ArrayRef<IndexName> loops, IndexName reduced,
                           DenseMap<Value, const ElementExpr *> &known) {
  if (const ElementExpr *expr = known.lookup(value))
    return expr;
  if (value.getParentBlock() != op.getBlock() ||
      matchPattern(value, m_Constant()))
    return known[value] = buildInvariant(value);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand *operand = op.getMatchingOpOperand(argument);
    return op.isScalar(operand)
               ? buildScalar(operand->get(), op, loops, reduced, known)
               : trace(getAccess(op, operand, loops), reduced);
  }
  ElementExpr *expr = nullptr;
  if (auto index = value.getDefiningOp<linalg::IndexOp>()) {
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

  if (auto repeat = dyn_cast_if_present<tensor::SplatOp>(producer))
    return buildInvariant(repeat.getInput());
  if (auto cast = dyn_cast_if_present<tensor::CastOp>(producer);
      cast && cast.getSource().getType().hasRank())
    return trace({cast.getSource(), access.indices}, reduced);
  if (isTensorArithmetic(producer)) {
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
