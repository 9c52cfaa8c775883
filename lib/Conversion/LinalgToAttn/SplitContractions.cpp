//===- SplitContractions.cpp ----------------------------------------------===//
//
// A factor that the body computes becomes a parallel op over just the loops
// that it depends on.
//
//===----------------------------------------------------------------------===//

#include "SplitContractions.h"

#include "ElementTracer.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
/// One side of the product, and what the body computes it from.
struct Factor {
  Factor(linalg::GenericOp op, Value value);

  /// Returns a tensor of the factor's values, and its map in `op`.
  std::pair<Value, AffineMap> materialize(IndexBuilder &b) const;

  mutable linalg::GenericOp op;
  Value value;
  SetVector<Operation *> body;
  SetVector<OpOperand *> inputs;
  /// In the order of the dimensions of the input that has most.
  SetVector<unsigned> loops;
  bool isSeparable = true;
};
} // namespace

Factor::Factor(linalg::GenericOp op, Value value) : op(op), value(value) {
  DenseSet<Value> needed = {value};
  for (Operation &inner : llvm::reverse(*op.getBody())) {
    if (llvm::none_of(inner.getResults(),
                      [&](Value x) { return needed.contains(x); }))
      continue;
    body.insert(&inner);
    needed.insert_range(inner.getOperands());
    isSeparable &= inner.getNumRegions() == 0;
  }
  for (BlockArgument argument : op.getBody()->getArguments())
    if (needed.contains(argument))
      inputs.insert(op.getMatchingOpOperand(argument));
  isSeparable &= !inputs.contains(op.getDpsInitOperand(0));

  auto maps = llvm::map_to_vector(
      inputs, [&](OpOperand *x) { return op.getMatchingIndexingMap(x); });
  if (!maps.empty())
    std::swap(maps.front(),
              *llvm::max_element(maps, [](AffineMap x, AffineMap y) {
                return x.getNumResults() < y.getNumResults();
              }));
  for (AffineMap map : maps)
    for (AffineExpr result : map.getResults())
      result.walk([&](AffineExpr expr) {
        if (auto loop = dyn_cast<AffineDimExpr>(expr))
          loops.insert(loop.getPosition());
      });
  for (Operation *inner : body)
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      loops.insert(index.getDim());
}

std::pair<Value, AffineMap> Factor::materialize(IndexBuilder &b) const {
  if (body.empty())
    return {inputs.front()->get(), op.getMatchingIndexingMap(inputs.front())};
  AffineMap own = AffineMap::getMultiDimMapWithTargets(
      op.getNumLoops(), loops.getArrayRef(), b.getContext());
  AffineMap toOriginal = inverseAndBroadcastProjectedPermutation(own);
  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  for (OpOperand *input : inputs) {
    operands.push_back(input->get());
    maps.push_back(op.getMatchingIndexingMap(input).compose(toOriginal));
  }
  maps.push_back(b.getMultiDimIdentityMap(loops.size()));
  auto sizes = llvm::map_to_vector(loops, [&](unsigned loop) {
    Value operand;
    unsigned dim = 0;
    [[maybe_unused]] LogicalResult found =
        op.mapIterationSpaceDimToOperandDim(loop, operand, dim);
    assert(succeeded(found) && "`split` has checked that each loop has one");
    return tensor::getMixedSize(b, b.getLoc(), operand, dim);
  });
  Value empty = tensor::EmptyOp::create(b, sizes, value.getType());
  auto producer = linalg::GenericOp::create(
      b, empty.getType(), operands, empty, maps,
      SmallVector<utils::IteratorType>(loops.size(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &inside, Location loc, ValueRange arguments) {
        IRMapping mapping;
        for (auto [input, argument] : llvm::zip(inputs, arguments))
          mapping.map(op.getMatchingBlockArgument(input), argument);
        for (Operation *inner : llvm::reverse(body))
          if (auto index =
                  dyn_cast<linalg::IndexOp>(inside.clone(*inner, mapping)))
            index.setDim(llvm::find(loops, index.getDim()) - loops.begin());
        linalg::YieldOp::create(inside, loc, mapping.lookup(value));
      });
  return {producer.getResult(0), own};
}

/// Builds the parts of `op` before it, and returns the contraction. Returns
/// null unless both factors have all summed loops, and differ in the others.
static Operation *split(linalg::GenericOp op) {
  std::optional<std::array<Value, 2>> values = getFactors(op);
  if (!values || isContraction(op) || isUnused(op) ||
      !op.hasPureTensorSemantics() || !isMemoryEffectFree(op))
    return nullptr;
  std::array<Factor, 2> factors = {Factor(op, (*values)[0]),
                                   Factor(op, (*values)[1])};
  for (auto [loop, type] : llvm::enumerate(op.getIteratorTypesArray())) {
    Value operand;
    unsigned dim = 0;
    if (failed(op.mapIterationSpaceDimToOperandDim(loop, operand, dim)) ||
        (type == utils::IteratorType::reduction &&
         !(factors[0].loops.contains(loop) && factors[1].loops.contains(loop))))
      return nullptr;
  }
  if (llvm::any_of(
          factors,
          [](const Factor &x) { return !x.isSeparable || x.inputs.empty(); }) ||
      std::is_permutation(factors[0].loops.begin(), factors[0].loops.end(),
                          factors[1].loops.begin(), factors[1].loops.end()))
    return nullptr;

  IndexBuilder b(op);
  auto [lhs, lhsMap] = factors[0].materialize(b);
  auto [rhs, rhsMap] = factors[1].materialize(b);
  return linalg::GenericOp::create(
      b, op.getResultTypes(), ValueRange{lhs, rhs}, op.getDpsInits(),
      ArrayRef{lhsMap, rhsMap, op.getIndexingMapsArray().back()},
      op.getIteratorTypesArray(),
      [&](OpBuilder &inside, Location, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(*values, arguments.take_front(2));
        mapping.map(op.getRegionOutputArgs().front(), arguments.back());
        // What is left of the body: the casts, the product and the sum.
        std::function<void(Operation *)> clone = [&](Operation *inner) {
          for (Value operand : inner->getOperands())
            if (!mapping.contains(operand))
              clone(operand.getDefiningOp());
          inside.clone(*inner, mapping);
        };
        clone(op.getBody()->getTerminator());
      });
}

SplitContractions::SplitContractions(Operation *root) {
  root->walk([&](linalg::GenericOp op) {
    Operation *contraction = split(op);
    if (!contraction)
      return;
    op->replaceAllUsesWith(contraction);
    SmallVector<Operation *> &parts = splits.emplace_back(Split{op, {}}).parts;
    for (Value factor : contraction->getOperands().take_front(2))
      if (!llvm::is_contained(op->getOperands(), factor))
        parts.push_back(factor.getDefiningOp());
    parts.push_back(contraction);
  });
}

void SplitContractions::finish(const DenseSet<Operation *> &replaced,
                               SmallVectorImpl<Operation *> &dead) {
  for (const auto &[original, parts] : splits) {
    // A factor may be the last step of an attention, such as its division.
    bool staysSplit = llvm::any_of(
        parts, [&](Operation *part) { return replaced.contains(part); });
    if (!staysSplit)
      parts.back()->replaceAllUsesWith(original);
    dead.push_back(staysSplit ? original : parts.back());
  }
}
