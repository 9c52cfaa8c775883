//===- DecomposeGradient.cpp ----------------------------------------------===//
//
// Turns a tiled `attn.gradient` into two to four MMAs. K and V are loaded once,
// and are read transposed for the first two:
//
//   S = Q Kᵀ    dP = dO Vᵀ    value_sum += P V    key_sum += dS K
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"
#include "GradientStep.h"
#include "TileMask.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static Value roundTo(IndexBuilder &b, Value tile, Type element) {
  auto type = cast<RankedTensorType>(tile.getType());
  return element.isF32()
             ? tile
             : arith::TruncFOp::create(b, type.clone(element), tile);
}

Value Decomposer::gather(StringRef name, OpOperand &operand) {
  auto op = cast<GradientOp>(operand.getOwner());
  Domain domain = op.getDomain();
  const StepShape &shape = shapes.at(op);
  tensor::ExtractSliceOp slice = getSlice(operand);
  OpBuilder::InsertionGuard guard(b);
  setName(b, name, op);
  leaveLoops(slice, op);
  bool isRow = op.isTransposed();
  auto type = RankedTensorType::get(
      {isRow ? 1 : shape.queries.padded, isRow ? shape.keys.padded : 1},
      b.getF32Type());
  SmallVector<Value> indices = getIndices(slice);
  Value &along =
      indices[domain.getDim(operand, isRow ? domain.key : domain.query)];
  along = tile::IotaOp::create(b, type.clone(b.getIndexType()), along,
                               ArrayRef<int64_t>{!isRow, isRow});
  return tile::GatherOp::create(b, type, mapping.lookup(slice.getSource()),
                                indices);
}

LogicalResult Decomposer::convert(GradientOp op) {
  if (!op.getAccumulates())
    return op.emitOpError("must accumulate; run --fa3-tile first");
  FailureOr<SmallVector<Value>> sums = getStates(op);
  if (failed(sums))
    return failure();
  const StepShape &shape = shapes.at(op);
  Domain domain = op.getDomain();
  TileDim queries{domain.query, shape.queries}, keys{domain.key, shape.keys},
      head{domain.head, shape.head},
      valueHead{domain.valueHead, shape.valueHead};
  // A timeline names the tensors as attention does.
  bool isTransposed = op.isTransposed();
  auto scoreType = RankedTensorType::get(
      {shape.queries.padded, shape.keys.padded}, b.getF32Type());
  auto multiplyRows = [&](StringRef name, Value x, Value y) -> Value {
    setName(b, name, op);
    return tile::MmaOp::create(b, scoreType, x, y, /*acc=*/Value(),
                               /*transpose_a=*/false, /*transpose_b=*/true);
  };
  auto loadValue = [&] {
    return load(isTransposed ? "dO" : "V", op.getValueMutable(), keys,
                valueHead);
  };

  Value q = load(isTransposed ? "K" : "Q", op.getQueryMutable(), queries, head);
  Value k = load(isTransposed ? "Q" : "K", op.getKeyMutable(), keys, head);
  Value products = multiplyRows("S", q, k), v, weightGradients;
  if (op.getKeySum()) {
    Value dO = load(isTransposed ? "V" : "dO", op.getOutputGradientMutable(),
                    queries, valueHead);
    v = loadValue();
    weightGradients = multiplyRows("dP", dO, v);
  }

  GradientAlgebra step(b, regions, op, fastMath);
  Value weights = step.getWeights(products, gather("LSE", op.getLseMutable()));
  SmallVector<Value> factors;
  if (op.getKeySum())
    factors.push_back(step.getScoreGradients(
        weights, weightGradients, gather("delta", op.getDeltaMutable())));
  if (op.getValueSum())
    factors.push_back(weights);
  setName(b, "mask", op);
  factors = applyMask(b, regions, op, factors, /*hidden=*/0,
                      getScalar(shape.keys.left));
  for (Value &factor : factors)
    factor = roundTo(b, factor, getElementTypeOrSelf(q));

  auto accumulate = [&](StringRef name, size_t i, Value summed) {
    setName(b, name, op);
    Value sum = (*sums)[i];
    mapping.map(op.getResult(i),
                tile::MmaOp::create(b, sum.getType(), factors[i], summed, sum)
                    .getResult());
  };
  if (op.getValueSum())
    accumulate("dV", factors.size() - 1, v ? v : loadValue());
  if (op.getKeySum())
    accumulate(isTransposed ? "dK" : "dQ", 0, k);
  return success();
}

LogicalResult Decomposer::convertSum(linalg::CopyOp copy) {
  Value source = copy.getInputs().front(), tile = mapping.lookupOrNull(source);
  while (auto loop = source.getDefiningOp<scf::ForOp>())
    source = loop.getYieldedValues()[cast<OpResult>(source).getResultNumber()];
  auto op = source.getDefiningOp<GradientOp>();
  if (!op || !tile)
    return copy.emitOpError("must store the sum of a gradient");
  OpOperand &sum = *op.getTiedOpOperand(cast<OpResult>(source));
  Domain domain = op.getDomain();
  bool isKeySum = domain.getMap(sum).isFunctionOfDim(domain.head);
  int64_t dims[] = {
      domain.getDim(sum, domain.query),
      domain.getDim(sum, isKeySum ? domain.head : domain.valueHead)};
  StringRef name = !isKeySum ? "dV" : op.isTransposed() ? "dK" : "dQ";
  return store(name, *copy.getDpsInitOperand(0), dims, [&] {
    setName(b, "round", op);
    if (Value factor = GradientAlgebra::getFinalFactor(op); factor && isKeySum)
      tile = arith::MulFOp::create(
          b, tile, spread(b, mapping.lookup(factor), tile.getType()));
    return roundTo(b, tile, getElementTypeOrSelf(copy.getResult(0)));
  });
}
