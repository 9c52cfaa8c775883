//===- StructuredVerifiers.cpp --------------------------------------------===//
//
// Verifies the ops that have attention's loops: which loops index each operand,
// that static sizes agree, and what the regions may use.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "fa3/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace mlir::fa3::attn;

static RankedTensorType getTensorType(OpOperand *operand) {
  return cast<RankedTensorType>(operand->get().getType());
}

namespace {
/// What an operand is called, and which loops must index it.
struct OperandRule {
  StringRef name;
  /// Positions among (query, key, head, value_head).
  SmallVector<unsigned, 2> innerLoops;
  bool needsAllBatchLoops;
};
} // namespace

static constexpr StringLiteral kInnerLoopNames[] = {"query", "key", "head",
                                                    "value_head"};

static OperandRule getRule(Operation *op, StringRef name) {
  StringRef like = name;
  like.consume_back("'s gradient");
  if (like == "query" || name == "key_sum")
    return {name, {0, 2}, false};
  if (like == "key")
    return {name, {1, 2}, false};
  if (name == "query_sum")
    return {name, {1, 2}, true};
  if (name == "collected sum")
    return {name, {0, 2}, true};
  if (name == "score_sum")
    return {name, {0, 1}, false};
  if (name == "stored dS")
    return {name, {0, 1}, true};
  if (name == "norms")
    return {name, {0}, true};
  if (like == "value")
    return {name, {1, 3}, false};
  auto gradient = dyn_cast<GradientOp>(op);
  if (like == "output" || name == "acc" || name == "value_sum")
    return {name, {0, 3}, !gradient};
  return {name, {gradient && gradient.isTransposed() ? 1U : 0U}, true};
}

static LogicalResult verifyAccess(Operation *op, const Loops &loops,
                                  const OperandRule &rule,
                                  RankedTensorType type, AffineMap map,
                                  bool packed) {
  if (type.getEncoding())
    return op->emitOpError() << rule.name << " must have no encoding";
  for (auto [inner, name] : llvm::enumerate(kInnerLoopNames)) {
    bool needed = llvm::is_contained(rule.innerLoops, inner);
    if (map.isFunctionOfDim(loops.query + inner) != needed)
      return op->emitOpError()
             << "map of " << rule.name << (needed ? " must" : " must not")
             << " use the " << name << " loop, d" << loops.query + inner;
  }
  packed &= loops.numBatch > 0;
  if (packed && map.isFunctionOfDim(0))
    return op->emitOpError()
           << "map of " << rule.name << " must not use d0, as it has offsets";
  if (rule.needsAllBatchLoops &&
      map.getNumResults() + packed != loops.numBatch + rule.innerLoops.size())
    return op->emitOpError()
           << "map of " << rule.name << " must use every batch loop";
  return success();
}

/// Whether the operand called `name` must leave out loop 0.
template <typename OpT>
static bool isPacked(OpT op, const Domain &domain, StringRef name,
                     AffineMap map) {
  bool resultsLackIt = !domain.accesses.back().second.isFunctionOfDim(0);
  if constexpr (std::is_same_v<OpT, NormalizeOp>) {
    return resultsLackIt;
  } else {
    bool followsKeys = getRule(op, name).innerLoops.front() == 1;
    if (followsKeys ? op.getKeyOffsets() : op.getQueryOffsets())
      return true;
    // A tile has no offsets any more.
    bool isTile = domain.getStaticSize(0) == 1 ||
                  llvm::none_of(domain.accesses, [](auto access) {
                    return access.second.isFunctionOfDim(0);
                  });
    if constexpr (std::is_same_v<OpT, GradientOp>)
      return isTile && !map.isFunctionOfDim(0);
    return isa<OnlineStepOp>(op.getOperation()) && !followsKeys && isTile &&
           resultsLackIt;
  }
}

static LogicalResult verifyElements(ScoredOp op) {
  auto types =
      llvm::map_to_vector(op->getOperands().take_front(3),
                          [](Value x) { return getElementTypeOrSelf(x); });
  auto isByte = [](Type type) { return type.isFloat(8); };
  if (isa<BackwardOp, GradientOp>(*op) && llvm::any_of(types, isByte))
    return op.emitOpError(
        "has no gradients for 8-bit floats; extend them first");
  Type wide = op.getWideType();
  if (!llvm::all_of(types, [&](Type type) {
        return type == wide || (isByte(type) && !wide.isF32());
      }))
    return op.emitOpError("needs one element type for Q, K and V, or 8-bit "
                          "floats beside one of 16 bits, but has ")
           << types;
  return success();
}

/// `names` are those of the tensor operands, of which `numMaps` have a map.
template <typename OpT>
static LogicalResult verifyDomain(OpT op, size_t numMaps,
                                  ArrayRef<StringRef> names) {
  if (auto scored = dyn_cast<ScoredOp>(op.getOperation());
      scored && failed(verifyElements(scored)))
    return failure();
  SmallVector<AffineMap> maps = llvm::to_vector(
      op.getIndexingMaps().template getAsValueRange<AffineMapAttr>());
  if (maps.size() != numMaps)
    return op.emitOpError("needs ") << numMaps << " maps, not " << maps.size();
  for (AffineMap map : maps)
    if (map.getNumDims() != maps.front().getNumDims() ||
        map.getNumDims() < Loops::kNumInner || !map.isProjectedPermutation())
      return op.emitOpError("maps must be projected permutations of the same "
                            "loops (batch..., query, key, head, value_head)");

  Domain domain = op.getDomain();
  for (auto [access, name] : llvm::zip(domain.accesses, names))
    if (int64_t rank = getTensorType(access.first).getRank();
        rank != access.second.getNumResults())
      return op.emitOpError()
             << name << " has rank " << rank << ", but its map has "
             << access.second.getNumResults() << " results";
  SmallVector<StringRef> firstUser(domain.count);
  for (auto [access, name] : llvm::zip(domain.accesses, names)) {
    RankedTensorType type = getTensorType(access.first);
    if (failed(verifyAccess(op, domain, getRule(op, name), type, access.second,
                            isPacked(op, domain, name, access.second))))
      return failure();
    for (auto [dim, size] : llvm::enumerate(type.getShape())) {
      unsigned loop = access.second.getDimPosition(dim);
      if (ShapedType::isDynamic(size) || !domain.measures(access.first, loop))
        continue;
      if (firstUser[loop].empty())
        firstUser[loop] = name;
      else if (int64_t expected = domain.getStaticSize(loop); size != expected)
        return op.emitOpError("dimension ")
               << dim << " of " << name << " has size " << size << ", but "
               << firstUser[loop] << " makes it " << expected;
    }
  }
  return success();
}

LogicalResult AttentionOp::verify() {
  if (getTotal() && !getLse())
    return emitOpError("needs an lse beside its total");
  if (failed(verifyDomain(*this, 3 + getNumDpsInits(),
                          {"query", "key", "value", "output", "lse", "total"})))
    return failure();
  return verifyCoverage(*this, getCoverage(), getDomain());
}

LogicalResult OnlineStepOp::verify() {
  if (failed(verifyDomain(*this, 3,
                          {"query", "key", "value", "acc", "max", "sum"})))
    return failure();
  return verifyCoverage(*this, getCoverage(), getDomain());
}

static LogicalResult verifyGradientCoverage(ScoredOp op) {
  Coverage coverage = op.getCoverage();
  if (coverage.isSplit || coverage.rowsPerQuery != 1)
    return op.emitOpError("can be neither split nor have rows_per_query");
  return verifyCoverage(op, coverage, op.getDomain());
}

LogicalResult BackwardOp::verify() {
  SmallVector<StringRef> names = {"query",  "key", "value",
                                  "output", "lse", "output's gradient"};
  names.append(getLseGradient() ? 1 : 0, "lse's gradient");
  names.append({"query's gradient", "key's gradient", "value's gradient"});
  if (failed(verifyDomain(*this, 5, names)))
    return failure();
  return verifyGradientCoverage(*this);
}

/// The tiles of the op's shared sum follow each other along `loop`.
static LogicalResult verifyTurns(GradientOp op, Value turns, unsigned loop) {
  Domain domain = op.getDomain();
  SmallVector<int64_t> shape;
  for (unsigned batch : llvm::seq(domain.numBatch))
    if (domain.getMap(*domain.padded).isFunctionOfDim(batch))
      shape.push_back(domain.getStaticSize(batch));
  int64_t keys = getTensorType(domain.padded)
                     .getDimSize(domain.getDim(*domain.padded, loop)),
          head = domain.getStaticSize(domain.head);
  shape.push_back(
      ShapedType::isDynamic(keys)
          ? keys
          : llvm::divideCeilSigned(keys, GradientOp::getKeysPerTurn(head)));
  shape.push_back(GradientOp::kCountsPerTurn);
  if (ShapedType::isDynamic(head) ||
      failed(verifyCompatibleShape(cast<ShapedType>(turns.getType()).getShape(),
                                   shape)))
    return op.emitOpError("needs a static head size for its turns, and ")
           << GradientOp::kCountsPerTurn
           << " counts for each batch position and tile of their sum";
  return success();
}

static LogicalResult verifyTerms(GradientOp op) {
  auto terms = op.getTerms();
  bool hasCopies = terms && DeltaOp::hasCopies(terms, op.getDelta());
  int64_t rank = op.getDelta().getType().getRank() + hasCopies;
  if (!terms || terms.getType().getRank() != rank + 1 ||
      terms.getType().getDimSize(rank - 1) !=
          DeltaOp::countTerms(op.getCoarse() != nullptr))
    return op.emitOpError("needs its terms as attn.delta makes them");
  if (!op.isTransposed() || (op.getKeyOffsets() && !hasCopies) ||
      !op.getWeight().empty())
    return op.emitOpError("can have terms only along keys, with copies if "
                          "those have offsets, and not with a weight");
  return success();
}

static LogicalResult verifyParameterSums(GradientOp op) {
  if ((op.getScoreSum() || op.getNorms()) &&
      (op.getOwnSums().size() > 1 || op.getTerms()))
    return op.emitOpError("can have a score_sum or norms only without other "
                          "sums and terms");
  if (!op.getBins() != !op.getBound() || (op.getBins() && !op.getNorms()))
    return op.emitOpError("needs bins and their bound together, beside norms");
  if (op.getScoreSum() &&
      op.getCoverage().getOperands().size() != op.getLists().size())
    return op.emitOpError("cannot have a score_sum with sequences");
  return success();
}

static LogicalResult verifyStored(GradientOp op) {
  OpOperand *stored = op.getStored();
  if (!stored)
    return success();
  if (!op.getKeySum() || op.getSharedSum() || !op.getCoverage().empty() ||
      getElementTypeOrSelf(stored->get()) !=
          getElementTypeOrSelf(op.getQuery()))
    return op.emitOpError(
        "can store or load dS only in the query's type, beside "
        "a key_sum, and without a query_sum, sequences or blocks");
  if (op.getLoads() && (op.getStores() || op.getValueSum()))
    return op.emitOpError("can make only a key_sum from the dS that it loads");
  return success();
}

static LogicalResult verifySharedSum(GradientOp op) {
  if ((op.getTurns() && !op.getQuerySum()) ||
      (op.getFinalTurns() && !op.getCollects()))
    return op.emitOpError(
        "can have turns only for a query_sum, or for what it collects");
  if (op.getQuerySum() &&
      (!op.getKeySum() || !op.getLists().empty() || op.getKeyStarts()))
    return op.emitOpError("can have a query_sum only beside a key_sum, and "
                          "without blocks or key_starts");
  if (op.getCollects() && (!op.getKeySum() || op.getNumDpsInits() > 1 ||
                           !op.getLists().empty() || op.getQueryStarts()))
    return op.emitOpError(
        "can collect only a key_sum, and without blocks or query_starts");
  return success();
}

LogicalResult GradientOp::verify() {
  SmallVector<StringRef> names = {"query", "key",  "value", "output's gradient",
                                  "lse",   "delta"};
  names.append(getCollects() ? 1 : 0, "collected sum");
  names.append(getQuerySum() ? 1 : 0, "query_sum");
  names.append(getStored() ? 1 : 0, "stored dS");
  names.append(getKeySum() ? 1 : 0, "key_sum");
  names.append(getValueSum() ? 1 : 0, "value_sum");
  names.append(getScoreSum() ? 1 : 0, "score_sum");
  names.append(getNorms() ? 1 : 0, "norms");
  if (getOwnSums().empty())
    return emitOpError("needs a key_sum or a value_sum");
  if (failed(verifyParameterSums(*this)) || failed(verifyStored(*this)))
    return failure();
  if (failed(verifySharedSum(*this)) ||
      failed(verifyDomain(*this, names.size(), names)))
    return failure();
  Domain domain = getDomain();
  if ((getTurns() && failed(verifyTurns(*this, getTurns(), domain.key))) ||
      (getFinalTurns() &&
       failed(verifyTurns(*this, getFinalTurns(), domain.query))) ||
      ((getTerms() || getCoarse()) && failed(verifyTerms(*this))))
    return failure();
  AffineMap first = domain.getMap(getOwnSums().front()),
            last = domain.accesses.back().second;
  for (unsigned loop : llvm::seq(domain.numBatch))
    if (first.isFunctionOfDim(loop) != last.isFunctionOfDim(loop))
      return emitOpError("must have the same batch loops in both sums");
  if (getQueryOffsets() && !getLists().empty() && !isTransposed())
    return emitOpError("cannot have blocks for packed queries");
  return verifyGradientCoverage(*this);
}

LogicalResult SurveyOp::verify() {
  if (failed(verifyDomain(*this, 3, {"query", "key", "value"})))
    return failure();
  if (!getCoverage().empty() || !getScore().empty() || !getWeight().empty())
    return emitOpError("can have no other clause or region than a mask");
  size_t rank = cast<ShapedType>(getTallies().getType()).getRank();
  if (rank != getDomain().key + 1 || getPlace().size() != (isTile() ? rank : 0))
    return emitOpError("needs tallies for its batch loops, queries and keys, "
                       "and a place in them if they are a buffer");
  return success();
}

template <typename OpT>
static LogicalResult verifyPart(OpT op) {
  int64_t rank = op.getDest().getType().getRank();
  if (op.getPart().getType().getRank() != rank ||
      static_cast<int64_t>(op.getOffsets().size()) != rank)
    return op.emitOpError("needs a part and offsets of its buffer's rank");
  return success();
}

LogicalResult AccumulateOp::verify() {
  // The rows of its tile are not known yet.
  return failed(verifyPart(*this)) ? failure()
                                   : fa3::tile::verifyTurn(*this, /*rows=*/1);
}

LogicalResult StoreOp::verify() { return verifyPart(*this); }

LogicalResult NormalizeOp::verify() {
  if (getTotal() && !getLse())
    return emitOpError("needs an lse beside its total");
  return verifyDomain(*this, getNumDpsInits(),
                      {"acc", "max", "sum", "output", "lse", "total"});
}

static LogicalResult verifyRegion(Region &region, StringRef name,
                                  TypeRange arguments, Type result,
                                  const Loops &loops) {
  if (region.empty())
    return success();
  Operation *op = region.getParentOp();
  if (region.getArgumentTypes() != arguments)
    return op->emitOpError() << name << " region must take "
                             << (arguments.empty() ? "no argument" : "one f32");
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield || yield.getValue().getType() != result)
    return op->emitOpError() << name << " region must yield " << result;
  if (bool needsDerivative = isa<GradientOp>(op) && name == "score";
      needsDerivative != static_cast<bool>(yield.getDerivative()))
    return op->emitOpError() << name << " region must yield "
                             << (needsDerivative ? "a" : "no") << " derivative";
  for (auto index : region.getOps<IndexOp>())
    if (index.getLoop() > loops.key)
      return index.emitOpError("names loop ")
             << index.getLoop() << ", but the key loop, " << loops.key
             << ", is the last that a region can read";
  for (auto length : region.getOps<LengthOp>())
    if (length.getLoop() != loops.query && length.getLoop() != loops.key)
      return length.emitOpError("must name the query loop, ")
             << loops.query << ", or the key loop, " << loops.key;
  return success();
}

template <typename OpT>
static LogicalResult verifySink(OpT op) {
  Domain domain = op.getDomain();
  if (failed(verifyRegion(op.getSink(), "sink", {},
                          Float32Type::get(op.getContext()), domain)))
    return failure();
  AffineMap output = domain.getMap(op.getOutputMutable());
  for (Operation &inner : op.getSink().getOps()) {
    auto index = dyn_cast<IndexOp>(inner);
    if (isa<LengthOp>(inner) ||
        (index && (index.getLoop() > domain.query ||
                   !output.isFunctionOfDim(index.getLoop()))))
      return inner.emitOpError("is in a sink, which may vary only by the "
                               "output's batch loops and the query");
  }
  return success();
}

/// Verifies the regions that run for each query and key.
template <typename OpT>
static LogicalResult verifyElementRegions(OpT op) {
  Builder b(op.getContext());
  Type f32 = b.getF32Type();
  Domain domain = op.getDomain();
  if (failed(verifyRegion(op.getScore(), "score", f32, f32, domain)))
    return failure();
  if (op.getWeight().size() > 1)
    return op.emitOpError("can have only one weight region");
  for (Region &weight : op.getWeight())
    if (failed(verifyRegion(weight, "weight", {}, f32, domain)))
      return failure();
  return verifyRegion(op.getMask(), "mask", {}, b.getI1Type(), domain);
}

LogicalResult AttentionOp::verifyRegions() {
  return failure(failed(verifyElementRegions(*this)) ||
                 failed(verifySink(*this)));
}

LogicalResult BackwardOp::verifyRegions() {
  return failure(failed(verifyElementRegions(*this)) ||
                 failed(verifySink(*this)));
}

LogicalResult GradientOp::verifyRegions() {
  if (failed(verifyElementRegions(*this)))
    return failure();
  int64_t rank =
      getBins() ? cast<ShapedType>(getBins().getType()).getRank() : 0;
  int64_t given =
      getScore().empty()
          ? 0
          : llvm::size(cast<YieldOp>(getScore().front().back()).getPlace());
  if (given != rank || (getBins() && rank == 0))
    return emitOpError(
        "score region must yield an index for each dimension of its bins");
  return success();
}

LogicalResult YieldOp::verify() {
  if ((getDerivative() && !getDerivative().getType().isF32()) ||
      !llvm::all_of(getPlace().getTypes(), llvm::IsaPred<IndexType>))
    return emitOpError("needs an f32 as its derivative, and then only indices");
  return success();
}

LogicalResult SurveyOp::verifyRegions() { return verifyElementRegions(*this); }

LogicalResult NormalizeOp::verifyRegions() { return verifySink(*this); }

LogicalResult OnlineStepOp::verifyRegions() {
  return verifyElementRegions(*this);
}
