//===- AttnOps.cpp --------------------------------------------------------===//
//
// Implements the loops and the verifiers of the `attn` ops.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3::attn;

#include "fa3/Dialect/Attn/IR/AttnDialect.cpp.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Attn/IR/AttnOps.cpp.inc"

void AttnDialect::initialize() {
  addOperations<AttentionOp, OnlineStepOp, NormalizeOp, MergeOp, AppendOp,
                JoinOp, PartOp, KeepSpansOp, IndexOp, LengthOp, YieldOp>();
}

Value fa3::attn::getYielded(Region &region) {
  return region.empty() ? Value()
                        : region.front().getTerminator()->getOperand(0);
}

void fa3::attn::bindLength(Operation *op, unsigned loop,
                           function_ref<Value()> getLength) {
  op->walk([&](LengthOp length) {
    if (length.getLoop() != loop)
      return;
    length.replaceAllUsesWith(getLength());
    length.erase();
  });
}

//===----------------------------------------------------------------------===//
// Loops and domains
//===----------------------------------------------------------------------===//

AffineMap Loops::getBatchedMap(ArrayRef<unsigned> inner, bool packed,
                               MLIRContext *context) const {
  auto results =
      llvm::to_vector(llvm::seq<unsigned>(packed && numBatch > 0, numBatch));
  llvm::append_range(results, inner);
  return getMap(results, context);
}

static std::optional<unsigned> findDim(AffineMap map, unsigned loop) {
  return map.getResultPosition(getAffineDimExpr(loop, map.getContext()));
}

static RankedTensorType getTensorType(OpOperand *operand) {
  return cast<RankedTensorType>(operand->get().getType());
}

Domain::Domain(Operation *op, ArrayRef<AffineMap> maps)
    : Loops(maps.front().getNumDims() - kNumInner) {
  for (OpOperand &operand : op->getOpOperands())
    if (auto type = dyn_cast<RankedTensorType>(operand.get().getType());
        type && type.getElementType().isFloat())
      accesses.emplace_back(&operand, maps[accesses.size()]);
}

AffineMap Domain::getMap(OpOperand &operand) const {
  return llvm::find_if(accesses,
                       [&](auto &access) { return access.first == &operand; })
      ->second;
}

unsigned Domain::getDim(OpOperand &operand, unsigned loop) const {
  return *findDim(getMap(operand), loop);
}

int64_t Domain::getStaticSize(unsigned loop) const {
  for (auto [operand, map] : accesses)
    if (std::optional<unsigned> dim = findDim(map, loop))
      if (measures(operand, loop) && !getTensorType(operand).isDynamicDim(*dim))
        return getTensorType(operand).getDimSize(*dim);
  return ShapedType::kDynamic;
}

OpFoldResult Domain::getSize(OpBuilder &b, Location loc, unsigned loop) const {
  if (int64_t size = getStaticSize(loop); ShapedType::isStatic(size))
    return b.getIndexAttr(size);
  for (auto [operand, map] : accesses) {
    std::optional<unsigned> dim = findDim(map, loop);
    if (!dim || !measures(operand, loop))
      continue;
    // A loop that only the state has was sized when that was made.
    Value tensor = operand->get();
    while (auto writer = tensor.getDefiningOp<DestinationStyleOpInterface>())
      tensor = writer.getTiedOpOperand(cast<OpResult>(tensor))->get();
    if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
      return empty.getMixedSizes()[*dim];
    if (auto join = tensor.getDefiningOp<JoinOp>())
      return join.getSize(b, loc, *dim);
    return tensor::getMixedSize(b, loc, tensor, *dim);
  }
  return b.getIndexAttr(1);
}

static SmallVector<AffineMap> getMaps(ArrayAttr maps) {
  return llvm::to_vector(maps.getAsValueRange<AffineMapAttr>());
}

/// Returns the maps of acc, max and sum, for the loops of `sibling`.
static SmallVector<AffineMap> getStateMaps(AffineMap sibling, bool packed) {
  Loops loops(sibling.getNumDims() - Loops::kNumInner);
  MLIRContext *context = sibling.getContext();
  AffineMap rows = loops.getBatchedMap(loops.query, packed, context);
  return {loops.getBatchedMap({loops.query, loops.valueHead}, packed, context),
          rows, rows};
}

Domain AttentionOp::getDomain() {
  Domain domain(*this, getMaps(getIndexingMaps()));
  domain.isPaged = getPages() != nullptr;
  return domain;
}

Domain OnlineStepOp::getDomain() {
  SmallVector<AffineMap> maps = getMaps(getIndexingMaps());
  // A tile of packed queries has no offsets any more, and its state no loop 0.
  int64_t numBatch = maps.front().getNumDims() - Loops::kNumInner;
  maps.append(
      getStateMaps(maps.front(), getMax().getType().getRank() == numBatch));
  return {*this, maps};
}

Domain NormalizeOp::getDomain() {
  SmallVector<AffineMap> outputs = getMaps(getIndexingMaps());
  SmallVector<AffineMap> maps =
      getStateMaps(outputs.front(), !outputs.front().isFunctionOfDim(0));
  maps.append(outputs);
  return {*this, maps};
}

static MutableOperandRange getOperandsFrom(OpOperand &first) {
  Operation *op = first.getOwner();
  unsigned start = first.getOperandNumber();
  return {op, start, op->getNumOperands() - start};
}

MutableOperandRange AttentionOp::getDpsInitsMutable() {
  return getOperandsFrom(getOutputMutable());
}

MutableOperandRange OnlineStepOp::getDpsInitsMutable() {
  return getOperandsFrom(getAccMutable());
}

MutableOperandRange MergeOp::getDpsInitsMutable() {
  return getOperandsFrom(getOutputMutable());
}

MutableOperandRange AppendOp::getDpsInitsMutable() {
  return getOperandsFrom(getKeyCacheMutable());
}

MutableOperandRange NormalizeOp::getDpsInitsMutable() {
  return getOperandsFrom(getOutputMutable());
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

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

static OperandRule getRule(StringRef name) {
  if (name == "query")
    return {name, {0, 2}, false};
  if (name == "key")
    return {name, {1, 2}, false};
  if (name == "value")
    return {name, {1, 3}, false};
  if (name == "output" || name == "acc")
    return {name, {0, 3}, true};
  return {name, {0}, true};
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
static bool isPacked(OpT op, const Domain &domain, StringRef name) {
  bool resultsLackIt = !domain.accesses.back().second.isFunctionOfDim(0);
  if constexpr (std::is_same_v<OpT, NormalizeOp>) {
    return resultsLackIt;
  } else {
    if (name == "key" || name == "value")
      return op.getKeyOffsets() != nullptr;
    bool isTile = domain.getStaticSize(0) == 1 ||
                  llvm::none_of(domain.accesses, [](auto access) {
                    return access.second.isFunctionOfDim(0);
                  });
    return op.getQueryOffsets() ||
           (isa<OnlineStepOp>(op.getOperation()) && isTile && resultsLackIt);
  }
}

/// `names` are those of the tensor operands, of which `numMaps` have a map.
template <typename OpT>
static LogicalResult verifyDomain(OpT op, size_t numMaps,
                                  ArrayRef<StringRef> names) {
  SmallVector<AffineMap> maps = getMaps(op.getIndexingMaps());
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
    if (failed(verifyAccess(op, domain, getRule(name), type, access.second,
                            isPacked(op, domain, name))))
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

template <typename OpT>
static LogicalResult verifyScoreAndMask(OpT op) {
  Builder b(op.getContext());
  Type f32 = b.getF32Type();
  Domain domain = op.getDomain();
  if (failed(verifyRegion(op.getScore(), "score", f32, f32, domain)))
    return failure();
  return verifyRegion(op.getMask(), "mask", {}, b.getI1Type(), domain);
}

LogicalResult AttentionOp::verifyRegions() {
  return failure(failed(verifyScoreAndMask(*this)) ||
                 failed(verifySink(*this)));
}

LogicalResult NormalizeOp::verifyRegions() { return verifySink(*this); }

LogicalResult OnlineStepOp::verifyRegions() {
  return verifyScoreAndMask(*this);
}
