//===- Coverage.cpp -------------------------------------------------------===//
//
// Implements the operands that narrow an attention to sequences, to lists of
// blocks, and to picked keys.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

using namespace mlir;
using namespace mlir::fa3::attn;

/// Keeps a block's size, and a position rounded up to it, within 32 bits.
static constexpr int64_t kMaxBlockSize = 1 << 20;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

template <typename OpT>
static Coverage getCoverageOf(OpT op) {
  Coverage coverage{{op.getQueryOffsets(), op.getQueryLengths()},
                    {op.getKeyOffsets(), op.getKeyLengths()},
                    {},
                    op.getBlockShape().value_or(ArrayRef<int64_t>())};
  ValueRange rest = op.getLists();
  if (rest.size() == 1 && !op.getBlockShape())
    coverage.picks = std::exchange(rest, {}).front();
  for (; !rest.empty();
       rest = rest.drop_front(std::min<size_t>(2, rest.size())))
    coverage.lists.push_back({rest[0], rest.size() > 1 ? rest[1] : Value()});
  coverage.keyStarts = op.getKeyStarts();
  coverage.rowsPerQuery = op.getRowsPerQuery().value_or(1);
  coverage.isSplit = op.getSplit();
  return coverage;
}

Coverage AttentionOp::getCoverage() {
  Coverage coverage = getCoverageOf(*this);
  coverage.pages = getPages();
  return coverage;
}

Coverage OnlineStepOp::getCoverage() { return getCoverageOf(*this); }

Coverage SurveyOp::getCoverage() { return getCoverageOf(*this); }

Coverage BackwardOp::getCoverage() { return getCoverageOf(*this); }

Coverage GradientOp::getCoverage() {
  Coverage coverage = getCoverageOf(*this);
  coverage.queryStarts = getQueryStarts();
  return coverage;
}

void GradientOp::clearCoverage() {
  ScoredOp::Trait<GradientOp>::clearCoverage();
  getQueryStartsMutable().clear();
}

std::optional<unsigned> BlockList::getLoop(Value list, unsigned dim) {
  return getShape(list)[dim] == 1 ? std::nullopt : std::optional(dim);
}

SmallVector<Value> Coverage::getOperands() const {
  SmallVector<Value> operands = {queries.offsets, queries.lengths, keys.offsets,
                                 keys.lengths, keyStarts};
  for (BlockList list : lists)
    operands.append({list.counts, list.indices});
  operands.append({picks, pages, queryStarts});
  llvm::erase(operands, Value());
  return operands;
}

unsigned Coverage::countOwnLoops() const {
  bool hasSequences =
      getOperands().size() > 2 * lists.size() + (picks != nullptr);
  return std::max<unsigned>(hasSequences,
                            picks ? getShape(picks).size() - 2 : 0);
}

SmallVector<SmallVector<AffineExpr>>
Coverage::getSizes(const Loops &loops) const {
  SmallVector<SmallVector<AffineExpr>> all;
  for (Sequences sequences : {queries, keys}) {
    if (sequences.offsets)
      all.push_back({getAffineDimExpr(0, sequences.offsets.getContext()) + 1});
    if (sequences.lengths)
      all.push_back({getAffineDimExpr(0, sequences.lengths.getContext())});
  }
  if (keyStarts)
    all.push_back({getAffineDimExpr(0, keyStarts.getContext())});
  for (BlockList list : lists) {
    Builder b(list.counts.getContext());
    for (Value tensor : {list.counts, list.indices}) {
      SmallVector<AffineExpr> &sizes = all.emplace_back();
      for (unsigned dim : llvm::seq(getShape(list.counts).size() - 1))
        sizes.push_back(BlockList::getLoop(tensor, dim)
                            ? b.getAffineDimExpr(dim)
                            : nullptr);
      sizes.push_back(b.getAffineDimExpr(loops.query).ceilDiv(blockShape[0]));
    }
    all.back().emplace_back();
  }
  if (picks) {
    Builder b(picks.getContext());
    SmallVector<AffineExpr> &sizes = all.emplace_back();
    for (unsigned loop : llvm::seq(getShape(picks).size() - 2))
      sizes.push_back(b.getAffineDimExpr(loop));
    sizes.append(
        {b.getAffineDimExpr(loops.query).floorDiv(rowsPerQuery), nullptr});
  }
  if (pages)
    all.push_back({getAffineDimExpr(0, pages.getContext()), nullptr});
  if (queryStarts)
    all.push_back({getAffineDimExpr(0, queryStarts.getContext())});
  return all;
}

static LogicalResult verifyLists(Operation *op, const Coverage &coverage,
                                 const Loops &loops) {
  if (coverage.lists.empty() && coverage.blockShape.empty())
    return success();
  if (coverage.lists.empty() || coverage.lists.size() > 2 ||
      !coverage.lists.back().indices)
    return op->emitOpError(
        "needs counts and indices for one or two lists of blocks");
  if (coverage.blockShape.size() != 2 ||
      llvm::any_of(coverage.blockShape, [](int64_t size) {
        return size < 1 || size > kMaxBlockSize;
      }))
    return op->emitOpError("needs blocks of [queries, keys], each from 1 to ")
           << kMaxBlockSize;
  if (coverage.queries.offsets && !isa<GradientOp>(op))
    return op->emitOpError("cannot have blocks for packed queries; pad the "
                           "batch, or make it one sequence");
  for (BlockList list : coverage.lists) {
    size_t rank = getShape(list.counts).size();
    if (rank < 1 || rank > loops.numBatch + 1 ||
        getShape(list.indices).size() != rank + 1)
      return op->emitOpError("needs counts over up to ")
             << loops.numBatch
             << " batch loops and the blocks of queries, and indices with one "
                "more dimension";
  }
  return success();
}

static LogicalResult verifyPicks(Operation *op, const Coverage &coverage,
                                 const Loops &loops) {
  if (!coverage.picks)
    return success();
  if (!isa<AttentionOp, OnlineStepOp>(op))
    return op->emitOpError("cannot have picks: picked keys have no gradients, "
                           "so write them as a mask");
  unsigned most = coverage.queries.offsets ? 0 : loops.numBatch;
  if (size_t rank = getShape(coverage.picks).size();
      rank < 2 || rank > most + 2)
    return op->emitOpError("needs picks over up to ")
           << most << " batch loops, the queries and their entries";
  return success();
}

static LogicalResult verifyPagesAndSplit(Operation *op,
                                         const Coverage &coverage,
                                         const Domain &domain) {
  auto maps = llvm::make_second_range(ArrayRef(domain.accesses).take_front(3));
  auto usesLoop = [](unsigned loop) {
    return [loop](AffineMap map) { return map.isFunctionOfDim(loop); };
  };
  if (coverage.pages &&
      (domain.numBatch == 0 || getShape(coverage.pages).size() != 2 ||
       !llvm::all_of(llvm::drop_begin(maps), usesLoop(0))))
    return op->emitOpError("needs pages of rank 2, and a key and a value whose "
                           "dimension along loop 0 counts pages");
  if (coverage.isSplit && (domain.numBatch <= coverage.countOwnLoops() ||
                           llvm::any_of(maps, usesLoop(domain.numBatch - 1))))
    return op->emitOpError(
        "is split, so its last batch loop must index only its results");
  return success();
}

LogicalResult fa3::attn::verifyCoverage(Operation *op, const Coverage &coverage,
                                        const Domain &domain) {
  for (Value tensor : {coverage.queries.offsets, coverage.queries.lengths,
                       coverage.keys.offsets, coverage.keys.lengths,
                       coverage.keyStarts, coverage.queryStarts})
    if (tensor && (domain.numBatch == 0 || getShape(tensor).size() != 1))
      return op->emitOpError(
          "needs a batch loop, and offsets and lengths of rank 1");
  if (failed(verifyLists(op, coverage, domain)) ||
      failed(verifyPicks(op, coverage, domain)) ||
      failed(verifyPagesAndSplit(op, coverage, domain)))
    return failure();

  auto loopSizes =
      llvm::map_to_vector(llvm::seq(domain.count), [&](unsigned loop) {
        int64_t size = domain.getStaticSize(loop);
        return ShapedType::isDynamic(size)
                   ? getAffineDimExpr(loop, op->getContext())
                   : getAffineConstantExpr(size, op->getContext());
      });
  for (auto [tensor, sizes] :
       llvm::zip(coverage.getOperands(), coverage.getSizes(domain))) {
    if (cast<RankedTensorType>(tensor.getType()).getEncoding())
      return op->emitOpError("must have no operand with an encoding");
    for (auto [dim, size, formula] : llvm::enumerate(getShape(tensor), sizes)) {
      auto wanted =
          formula ? dyn_cast<AffineConstantExpr>(formula.replaceDims(loopSizes))
                  : nullptr;
      if (wanted && ShapedType::isStatic(size) && size != wanted.getValue())
        return op->emitOpError("dimension ")
               << dim << " of its " << tensor.getType() << " must have size "
               << wanted.getValue();
    }
  }
  return success();
}
