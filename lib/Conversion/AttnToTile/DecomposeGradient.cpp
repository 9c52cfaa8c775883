//===- DecomposeGradient.cpp ----------------------------------------------===//
//
// Turns a tiled `attn.gradient` into two to five MMAs. K and V are loaded once,
// and are read transposed for the first two:
//
//   S = Q Kᵀ    dP = dO Vᵀ    value_sum += (W ∘ P) V    key_sum += dS K
//
// The fifth is the part of a `query_sum`, dSᵀ Q. The consumers split its rows,
// as they do those of S. So if it has fewer, its transpose Qᵀ dS is computed.
//
// An op for a parameter has only the first two, and one that loads dS only that
// for `key_sum`. One that collects a sum has none.
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"
#include "GradientStep.h"
#include "RowPrograms.h"
#include "TileMask.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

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

/// The tile starts above the tensor's rows, where TMA gives zeros. So δ's terms
/// end one group of eight rows, and the LSE's begin the next.
Value Decomposer::loadTerms(GradientOp op) {
  Domain domain = op.getDomain();
  setName(b, "terms", op);
  int64_t rank = op.getTerms().getType().getRank(),
          rows = tile::kNumTerms * (op.getCoarse() ? 2 : 1);
  OpOperand &delta = op.getDeltaMutable();
  SmallVector<Value> indices = getIndices(getSlice(delta));
  unsigned along = domain.getDim(delta, domain.key);
  std::optional<Value> copy;
  if (DeltaOp::hasCopies(op.getTerms(), op.getDelta())) {
    copy = b.rem(indices[along], DeltaOp::kAlignment);
    indices[along] = b.sub(indices[along], *copy);
  }
  indices = DeltaOp::arrangeTerms(
      indices, along, b.index(DeltaOp::kTermsPerFloat - tile::kNumTerms), copy);
  return tile::LoadOp::create(
      b,
      RankedTensorType::get({rows, shapes.at(op).keys.padded}, b.getBF16Type()),
      mapping.lookup(op.getTerms()), indices, {rank - 2, rank - 1});
}

Value Decomposer::readCoarse(GradientOp op) {
  // The flag is read ahead of the key loop, as Q is.
  OpBuilder::InsertionGuard guard(b);
  if (isa<scf::ForOp>(op->getParentOp()))
    b.setInsertionPoint(b.getBlock()->getParentOp());
  return tile::GatherOp::create(b, b.getI32Type(),
                                mapping.lookup(op.getCoarse()), b.index(0));
}

static bool transposesQuerySum(const StepShape &shape) {
  return shape.keys.padded != shape.queries.padded;
}

static LogicalResult verifyQuerySum(GradientOp op, const StepShape &shape) {
  auto fill = op.getQuerySum().getDefiningOp<linalg::FillOp>();
  if (!fill || !matchPattern(fill.value(), m_AnyZeroFloat()))
    return op.emitOpError(
        "must start its query_sum from zeros; run --fa3-tile first");
  if (transposesQuerySum(shape) && shape.head.padded != shape.queries.padded)
    return emitError(op.getLoc(), "to add dQ from the kernel for dK, block-m "
                                  "must equal block-n or the head size");
  return success();
}

/// Multiplies a finished `key_sum`, or a part of a `query_sum`, by what was
/// left out of dS.
static Value applyFinalFactor(IndexBuilder &b, const IRMapping &mapping,
                              GradientOp op, Value tile) {
  Value factor = GradientAlgebra::getFinalFactor(op);
  return factor
             ? arith::MulFOp::create(
                   b, tile, spread(b, mapping.lookup(factor), tile.getType()))
             : tile;
}

void Decomposer::addToParameter(GradientOp op, Value products, Value dS,
                                Value sum) {
  setName(b, "parameter", op);
  dS = applyFinalFactor(b, mapping, op, dS);
  if (op.getScoreSum())
    sum = arith::AddFOp::create(b, sum, dS);
  else
    sum = tile::ReduceOp::create(b, tile::Combiner::Add,
                                 math::AbsFOp::create(b, dS), sum);
  mapping.map(op.getResult(0), sum);
  if (!op.getBins())
    return;
  SmallVector<Value> place =
                         cast<YieldOp>(op.getScore().front().back()).getPlace(),
                     indices;
  regions.evaluate(place, op.getDomain(), products,
                   [&](Value tile) { indices.push_back(tile); });
  Value gain = buildGain(b, mapping.lookup(op.getBound()));
  tile::ScatterOp::create(
      b, arith::MulFOp::create(b, dS, spread(b, gain, dS.getType())),
      mapping.lookup(op.getBins()), indices,
      b.getAttr<tile::CombinerAttr>(tile::Combiner::Add));
}

/// A tile that the mask hides wholly may never have been stored, so the mask is
/// applied again. Elsewhere the conversions cancel, and the MMA reads dS where
/// TMA has put it.
void Decomposer::multiplyStored(GradientOp op, Value sum) {
  const StepShape &shape = shapes.at(op);
  Domain domain = op.getDomain();
  TileDim keys{domain.key, shape.keys};
  Value k = load("K", op.getKeyMutable(), keys, {domain.head, shape.head});
  Value dS = load("dS", *op.getStored(), {domain.query, shape.queries}, keys);
  setName(b, "mask", op);
  auto type = cast<RankedTensorType>(dS.getType());
  dS = arith::ExtFOp::create(b, type.clone(b.getF32Type()), dS);
  dS = applyMask(b, regions, op, dS, /*hidden=*/0, getScalar(shape.keys.left))
           .front();
  dS = roundTo(b, dS, type.getElementType());
  setName(b, "dQ", op);
  mapping.map(op.getResult(0),
              tile::MmaOp::create(b, sum.getType(), dS, k, sum).getResult());
}

LogicalResult Decomposer::convert(GradientOp op) {
  if (!op.getAccumulates() || (op.getBins() && op.getNumResults() > 1))
    return op.emitOpError("must accumulate; run --fa3-tile first");
  const StepShape &shape = shapes.at(op);
  FailureOr<SmallVector<Value>> sums = getStates(op.getOwnSums());
  if (failed(sums) || (op.getQuerySum() && failed(verifyQuerySum(op, shape))))
    return failure();
  for (Value whole :
       {Value(op.getTerms()), Value(op.getCoarse()), Value(op.getBound())})
    if (whole && !isa<BlockArgument>(whole))
      return op.emitOpError(
          "must take its terms and bound from the kernel's tensors");
  if (op.getUnscaled() && !GradientAlgebra::getFinalFactor(op))
    return op.emitOpError(
        "can be unscaled only if all of its kernel has one derivative");
  if (op.getLoads()) {
    multiplyStored(op, sums->front());
    return success();
  }
  Domain domain = op.getDomain();
  TileDim queries{domain.query, shape.queries}, keys{domain.key, shape.keys},
      head{domain.head, shape.head},
      valueHead{domain.valueHead, shape.valueHead};
  if (op.getCollects()) {
    Value sum = load("sums", *op.getSharedSum(), queries, head);
    mapping.map(op.getResult(0), arith::AddFOp::create(b, sums->front(), sum));
    return success();
  }
  // A timeline names the tensors as attention does.
  bool isTransposed = op.isTransposed();
  auto scoreType = RankedTensorType::get(
      {shape.queries.padded, shape.keys.padded}, b.getF32Type());
  auto multiplyRows = [&](StringRef name, Value x, Value y, Value terms,
                          int64_t firstTerm) -> Value {
    setName(b, name, op);
    return tile::MmaOp::create(b, scoreType, x, y, /*acc=*/Value(),
                               /*transpose_a=*/false, /*transpose_b=*/true,
                               terms, terms ? firstTerm : 0);
  };
  auto loadValue = [&] {
    return load(isTransposed ? "dO" : "V", op.getValueMutable(), keys,
                valueHead);
  };

  Value q = load(isTransposed ? "K" : "Q", op.getQueryMutable(), queries, head);
  Value k = load(isTransposed ? "Q" : "K", op.getKeyMutable(), keys, head);
  Value terms = op.getTerms() && fastMath ? loadTerms(op) : Value();
  bool shifts = terms && op.getCoarse();
  Value products =
      multiplyRows("S", q, k, shifts ? terms : Value(), tile::kNumTerms);
  Value v, weightGradients;
  if (op.needsSlopes()) {
    Value dO = load(isTransposed ? "V" : "dO", op.getOutputGradientMutable(),
                    queries, valueHead);
    v = loadValue();
    weightGradients = multiplyRows("dP", dO, v, terms, /*firstTerm=*/0);
  }

  GradientAlgebra step(b, regions, op, fastMath);
  // The reads are under way while the MMAs run.
  Value delta = terms ? Value() : gather("delta", op.getDeltaMutable());
  step.evaluateScore(products, weightGradients, delta);
  Value weights =
      step.getWeights([&] { return gather("LSE", op.getLseMutable()); },
                      shifts ? readCoarse(op) : Value());
  SmallVector<Value> factors;
  if (op.needsSlopes())
    factors.push_back(step.getScoreGradients(weights));
  if (op.getValueSum())
    factors.push_back(step.reweigh(weights, weights));
  setName(b, "mask", op);
  factors = applyMask(b, regions, op, factors, /*hidden=*/0,
                      getScalar(shape.keys.left));
  if (op.getScoreSum() || op.getNorms()) {
    addToParameter(op, products, factors.front(), sums->front());
    return success();
  }
  for (Value &factor : factors)
    factor = roundTo(b, factor, getElementTypeOrSelf(q));

  auto accumulate = [&](StringRef name, size_t i, Value summed) {
    setName(b, name, op);
    Value sum = (*sums)[i];
    mapping.map(op.getTiedOpResult(&op.getOwnSums()[i]),
                tile::MmaOp::create(b, sum.getType(), factors[i], summed, sum)
                    .getResult());
  };
  if (op.getValueSum())
    accumulate("dV", factors.size() - 1, v ? v : loadValue());
  if (op.getQuerySum()) {
    setName(b, isTransposed ? "dQ" : "dK", op);
    auto [x, y] = transposesQuerySum(shape) ? std::pair(q, factors.front())
                                            : std::pair(factors.front(), q);
    RankedTensorType type =
        scoreType.clone({cast<ShapedType>(x.getType()).getDimSize(1),
                         cast<ShapedType>(y.getType()).getDimSize(1)});
    mapping.map(op.getResult(0),
                tile::MmaOp::create(b, type, x, y, /*acc=*/Value(),
                                    /*transpose_a=*/true, /*transpose_b=*/false)
                    .getResult());
  }
  if (op.getKeySum())
    accumulate(isTransposed ? "dK" : "dQ", 0, k);
  if (op.getStores())
    mapping.map(op.getResult(0), factors.front());
  return success();
}

LogicalResult Decomposer::convert(AccumulateOp accumulate) {
  auto op = accumulate.getPart().getDefiningOp<GradientOp>();
  if (!op || !op.getQuerySum() || accumulate.getPart() != op.getResult(0))
    return accumulate.emitOpError("must add the query_sum of a gradient");
  Domain domain = op.getDomain();
  OpOperand &sum = op.getQuerySumMutable()[0];
  int64_t dims[] = {domain.getDim(sum, domain.key),
                    domain.getDim(sum, domain.head)};
  if (transposesQuerySum(shapes.at(op)))
    std::swap(dims[0], dims[1]);
  auto map = [&](Value x) { return mapping.lookupOrNull(x); };
  setName(b, op.isTransposed() ? "dQ" : "dK", op);
  Value part = map(accumulate.getPart());
  if (!op.getUnscaled())
    part = applyFinalFactor(b, mapping, op, part);
  tile::AccumulateOp::create(b, part, map(accumulate.getDest()),
                             llvm::map_to_vector(accumulate.getOffsets(), map),
                             dims, map(accumulate.getCounts()),
                             llvm::map_to_vector(accumulate.getPlace(), map),
                             map(accumulate.getBefore()),
                             map(accumulate.getAfter()),
                             /*ring=*/Value());
  return success();
}

LogicalResult Decomposer::convert(StoreOp store) {
  auto op = store.getPart().getDefiningOp<GradientOp>();
  if (!op || !op.getStores() || store.getPart() != op.getResult(0))
    return store.emitOpError("must write what a gradient stores");
  Domain domain = op.getDomain();
  auto map = [&](Value x) { return mapping.lookup(x); };
  setName(b, "dS", op);
  tile::StoreOp::create(
      b, map(store.getPart()), map(store.getDest()),
      llvm::map_to_vector(store.getOffsets(), map),
      ArrayRef<int64_t>{domain.getDim(*op.getStored(), domain.query),
                        domain.getDim(*op.getStored(), domain.key)},
      /*wraps=*/IntegerAttr(), /*limit=*/Value(), /*ring=*/Value());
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
  AffineMap map = domain.getMap(sum);
  SmallVector<int64_t> dims;
  for (unsigned loop : llvm::seq(domain.query, domain.count))
    if (map.isFunctionOfDim(loop))
      dims.push_back(domain.getDim(sum, loop));
  bool isKeySum = map.isFunctionOfDim(domain.head);
  StringRef name = op.getScoreSum() ? "dS" : op.getNorms() ? "norms" : "dV";
  if (isKeySum)
    name = op.isTransposed() ? "dK" : "dQ";
  return store(name, *copy.getDpsInitOperand(0), dims, [&] {
    setName(b, "round", op);
    if (isKeySum)
      tile = applyFinalFactor(b, mapping, op, tile);
    return roundTo(b, tile, getElementTypeOrSelf(copy.getResult(0)));
  });
}
