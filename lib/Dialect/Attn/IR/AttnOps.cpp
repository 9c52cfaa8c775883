//===- AttnOps.cpp --------------------------------------------------------===//
//
// Registers the `attn` ops, and finds their loops.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::fa3::attn;

#include "fa3/Dialect/Attn/IR/AttnDialect.cpp.inc"
#include "fa3/Dialect/Attn/IR/AttnInterfaces.cpp.inc"

/// Parses the optional `derivative %d at [%i, ...]` of an `attn.yield`.
static ParseResult
parseDerivative(OpAsmParser &parser,
                SmallVectorImpl<OpAsmParser::UnresolvedOperand> &operands,
                SmallVectorImpl<Type> &types) {
  if (failed(parser.parseOptionalKeyword("derivative")))
    return success();
  if (parser.parseOperand(operands.emplace_back()) ||
      (succeeded(parser.parseOptionalKeyword("at")) &&
       parser.parseOperandList(operands, AsmParser::Delimiter::Square)))
    return failure();
  types.push_back(parser.getBuilder().getF32Type());
  types.resize(operands.size(), parser.getBuilder().getIndexType());
  return success();
}

static void printDerivative(OpAsmPrinter &printer, YieldOp op, OperandRange,
                            TypeRange) {
  if (op.getDerivative())
    printer << " derivative " << op.getDerivative();
  if (!op.getPlace().empty())
    printer << " at [" << op.getPlace() << ']';
}

#define GET_OP_CLASSES
#include "fa3/Dialect/Attn/IR/AttnOps.cpp.inc"

namespace {
/// The ops may be inlined anywhere, and so may a call in one of their regions.
struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void AttnDialect::initialize() {
  addInterfaces<Inliner>();
  addOperations<
#define GET_OP_LIST
#include "fa3/Dialect/Attn/IR/AttnOps.cpp.inc"
      >();
}

Value fa3::attn::getYielded(Region &region) {
  return region.empty() ? Value()
                        : region.front().getTerminator()->getOperand(0);
}

SmallVector<OpOperand *, 2> fa3::attn::getSummedOperands(ScoredOp op) {
  auto gradient = dyn_cast<GradientOp>(*op);
  SmallVector<OpOperand *, 2> summed;
  if (gradient && gradient.getKeySum())
    summed.push_back(&op->getOpOperand(1));
  if (gradient ? gradient.getValueSum() != nullptr : !isa<SurveyOp>(*op))
    summed.push_back(&op->getOpOperand(2));
  return summed;
}

Value fa3::attn::getDerivative(Region &score) {
  return score.empty() ? Value()
                       : cast<YieldOp>(score.front().back()).getDerivative();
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
  auto gradient = dyn_cast<GradientOp>(op);
  auto isTerms = [&](OpOperand &operand) {
    return gradient && gradient.getTerms() &&
           &operand == &gradient.getTermsMutable()[0];
  };
  for (OpOperand &operand : op->getOpOperands())
    if (auto type = dyn_cast<RankedTensorType>(operand.get().getType());
        type && type.getElementType().isFloat() && !isTerms(operand) &&
        accesses.size() < maps.size())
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
    return tensor::getMixedSize(b, loc, getMeasured(tensor, *dim), *dim);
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

Domain BackwardOp::getDomain() {
  SmallVector<AffineMap> given = getMaps(getIndexingMaps()), maps = given;
  maps.append(given.begin() + 3, given.end() - (getLseGradient() ? 0 : 1));
  maps.append(given.begin(), given.begin() + 3);
  return {*this, maps};
}

Domain GradientOp::getDomain() {
  Domain domain(*this, getMaps(getIndexingMaps()));
  domain.padded = getStored() ? getStored() : getSharedSum();
  return domain;
}

static OpOperand *getEither(const MutableOperandRange &x,
                            const MutableOperandRange &y) {
  return !x.empty() ? &x[0] : !y.empty() ? &y[0] : nullptr;
}

OpOperand *GradientOp::getStored() {
  return getEither(getLoadsMutable(), getStoresMutable());
}

OpOperand *GradientOp::getSharedSum() {
  return getEither(getCollectsMutable(), getQuerySumMutable());
}

MutableArrayRef<OpOperand> GradientOp::getOwnSums() {
  Value sums[] = {getKeySum(), getValueSum(), getScoreSum(), getNorms()};
  return getOperation()->getOpOperands().take_back(std::size(sums) -
                                                   llvm::count(sums, Value()));
}

static bool hasBuffer(GradientOp op) {
  return op.getBins() && isa<MemRefType>(op.getBins().getType());
}

void GradientOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!hasBuffer(*this))
    return;
  effects.emplace_back(MemoryEffects::Read::get(), &getBinsMutable()[0]);
  effects.emplace_back(MemoryEffects::Write::get(), &getBinsMutable()[0]);
}

Domain SurveyOp::getDomain() { return {*this, getMaps(getIndexingMaps())}; }

void SurveyOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!isTile())
    return;
  effects.emplace_back(MemoryEffects::Read::get(), &getTalliesMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getTalliesMutable());
}

MutableOperandRange SurveyOp::getDpsInitsMutable() {
  return {*this, getNumOperands() - 1, isTile() ? 0U : 1U};
}

SmallVector<tensor::ExtractOp> BackwardOp::getReads(Value parameter) {
  SmallVector<tensor::ExtractOp> reads;
  for (Region &region : (*this)->getRegions())
    for (auto read : region.getOps<tensor::ExtractOp>())
      if (read.getTensor() == parameter && &region != &getMask())
        reads.push_back(read);
  return reads;
}

bool GradientOp::isTransposed() {
  Domain domain = getDomain();
  return domain.getMap(getLseMutable()).isFunctionOfDim(domain.key);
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

MutableOperandRange BackwardOp::getDpsInitsMutable() {
  return getOperandsFrom(getQueryGradientMutable());
}

MutableOperandRange GradientOp::getDpsInitsMutable() {
  unsigned start = getDeltaMutable().getOperandNumber() +
                   getLoadsMutable().size() + getCollectsMutable().size() +
                   getFinalTurnsMutable().size() + (hasBuffer(*this) ? 2 : 1);
  return {*this, start, getNumOperands() - start};
}

MutableOperandRange DeltaOp::getDpsInitsMutable() {
  return getOperandsFrom(getCoarse() ? getCoarseMutable()[0]
                                     : getDeltaMutable());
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
