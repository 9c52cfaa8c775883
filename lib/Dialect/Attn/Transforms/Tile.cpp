//===- Tile.cpp -----------------------------------------------------------===//
//
// Tiles an online softmax into a parallel loop over queries around a sequential
// one over keys.
//
//===----------------------------------------------------------------------===//

#include "MaskAnalysis.h"
#include "Utils.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_TILEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
struct TileShape {
  int64_t queries, keys;
};

/// A position in an op's loops, narrowed one loop at a time.
struct Window {
  /// Narrows `loop` to tile `number` of those that are `size` long.
  void narrow(IndexBuilder &b, unsigned loop, Value number, int64_t size) {
    std::optional<int64_t> total = getConstantIntValue(sizes[loop]);
    if (total && *total > 0 && *total <= size)
      return;
    Value offset = b.mul(number, size);
    offsets[loop] = offset;
    if (size == 1 || (total && *total % size == 0))
      sizes[loop] = b.getIndexAttr(size);
    else
      sizes[loop] = b.min(b.sub(getSize(b, loop), offset), size);
  }

  Value countTiles(IndexBuilder &b, unsigned loop, int64_t size) const {
    return b.ceilDiv(getSize(b, loop), size);
  }

  Value getSize(IndexBuilder &b, unsigned loop) const {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[loop]);
  }

  SmallVector<OpFoldResult> offsets, sizes;
};
} // namespace

/// Whether the kernel needs next to no registers beside its tiles. Each thing
/// ruled out here makes ptxas spill when there are three consumers.
static bool isLean(OnlineStepOp step, NormalizeOp normalize, int64_t tileKeys) {
  MaskAnalysis mask(step);
  Domain domain = step.getDomain();
  int64_t keys = domain.getStaticSize(domain.key);
  return step.getScore().empty() && mask.isExact && mask.edges.size() <= 1 &&
         (ShapedType::isDynamic(keys) || keys % tileKeys == 0) &&
         !normalize.getOutput().getType().getElementType().isF32();
}

/// Small heads leave registers for a third consumer. Large ones fill the shared
/// memory with fewer rows.
static TileShape getDefaultShape(OnlineStepOp step, NormalizeOp normalize) {
  Domain domain = step.getDomain();
  int64_t headSize = std::max(domain.getStaticSize(domain.head),
                              domain.getStaticSize(domain.valueHead));
  if (headSize > 128)
    return {64, 64};
  return {headSize <= 64 && isLean(step, normalize, 128) ? 192 : 128, 128};
}

/// Positions and sizes are not negative, so comparing their sums as unsigned
/// is comparing them as signed, which the analysis of masks understands.
static void makeComparisonsSigned(Region &mask) {
  auto isNonNegative = [](Value value) {
    LinearExpr expr = LinearExpr::of(value);
    return expr.constant >= 0 && llvm::all_of(expr.terms, [](auto term) {
             return term.second > 0 && isa_and_present<IndexOp, tensor::DimOp>(
                                           term.first.getDefiningOp());
           });
  };
  using Predicate = arith::CmpIPredicate;
  static constexpr std::pair<Predicate, Predicate> twins[] = {
      {Predicate::ult, Predicate::slt},
      {Predicate::ule, Predicate::sle},
      {Predicate::ugt, Predicate::sgt},
      {Predicate::uge, Predicate::sge}};
  for (auto compare : mask.getOps<arith::CmpIOp>())
    for (auto [from, to] : twins)
      if (compare.getPredicate() == from &&
          llvm::all_of(compare.getOperands(), isNonNegative))
        compare.setPredicate(to);
}

/// Tiles `op`, and gives it `replacements` in place of the slices of the
/// operands from `first` on.
static Operation *tileWith(IndexBuilder &b, TilingInterface op,
                           const Window &window, OpOperand &first,
                           ValueRange replacements) {
  Operation *tiled =
      op.getTiledImplementation(b, window.offsets, window.sizes)->tiledOps[0];
  for (auto [i, value] : llvm::enumerate(replacements)) {
    OpOperand &operand = tiled->getOpOperand(first.getOperandNumber() + i);
    Operation *slice = operand.get().getDefiningOp();
    operand.set(value);
    slice->erase();
  }
  return tiled;
}

/// Builds the loop over the keys that the queries of `window` can see.
static ValueRange buildKeyLoop(IndexBuilder &b, OnlineStepOp step,
                               Window window, TileShape shape) {
  Domain domain = step.getDomain();
  SmallVector<Value> state;
  for (OpOperand &init : step.getDpsInitsMutable()) {
    auto sizes =
        applyPermutationMap<OpFoldResult>(domain.getMap(init), window.sizes);
    Value empty = tensor::EmptyOp::create(b, sizes, b.getF32Type());
    auto fill = init.get().getDefiningOp<linalg::FillOp>();
    state.push_back(
        linalg::FillOp::create(b, fill.value(), empty).getResult(0));
  }

  IndexRange all{b.index(0), window.countTiles(b, domain.key, shape.keys)};
  auto loop = scf::ForOp::create(b, all.begin, all.end, b.index(1), state);
  b.setInsertionPointToStart(loop.getBody());
  window.narrow(b, domain.key, loop.getInductionVar(), shape.keys);
  auto tiled = cast<OnlineStepOp>(tileWith(
      b, step, window, step.getAccMutable(), loop.getRegionIterArgs()));
  scf::YieldOp::create(b, tiled.getResults());
  tiled.getQuery().getDefiningOp()->moveBefore(loop);

  b.setInsertionPoint(loop);
  auto reachable =
      llvm::map_to_vector(MaskAnalysis(tiled).edges, [&](const MaskEdge &edge) {
        return edge.getHighest(shape.queries, shape.keys);
      });
  IndexRange visible = narrowRange(b, all, loop.getInductionVar(), reachable);
  loop.setLowerBound(visible.begin);
  loop.setUpperBound(visible.end);
  b.setInsertionPointAfter(loop);
  return loop.getResults();
}

static void tileAttention(OnlineStepOp step, NormalizeOp normalize,
                          TileShape shape) {
  IndexBuilder b(normalize);
  Domain domain = step.getDomain();
  Window window;
  for (unsigned loop : llvm::seq(domain.count)) {
    window.offsets.push_back(b.getIndexAttr(0));
    window.sizes.push_back(domain.getSize(b, b.getLoc(), loop));
  }

  SmallVector<int64_t> tileSizes(domain.numBatch, 1);
  tileSizes.push_back(shape.queries);
  SmallVector<OpFoldResult> counts;
  for (auto [loop, size] : llvm::enumerate(tileSizes))
    counts.push_back(getAsOpFoldResult(window.countTiles(b, loop, size)));
  auto grid = scf::ForallOp::create(b, counts, normalize.getDpsInits(),
                                    /*mapping=*/std::nullopt);
  b.setInsertionPointToStart(grid.getBody());
  for (auto [loop, size] : llvm::enumerate(tileSizes))
    window.narrow(b, loop, grid.getInductionVar(loop), size);

  ValueRange state = buildKeyLoop(b, step, window, shape);
  auto tiled = cast<NormalizeOp>(
      tileWith(b, normalize, window, normalize.getAccMutable(), state));
  b.setInsertionPointToStart(grid.getTerminator().getBody());
  for (auto [init, result, output] : llvm::zip(
           tiled.getDpsInits(), tiled.getResults(), grid.getRegionOutArgs())) {
    auto slice = init.getDefiningOp<tensor::ExtractSliceOp>();
    slice.getSourceMutable().set(output);
    tensor::ParallelInsertSliceOp::create(
        b, result, output, slice.getMixedOffsets(), slice.getMixedSizes(),
        slice.getMixedStrides());
  }
  normalize.replaceAllUsesWith(grid);
  eraseWithProducers(normalize.getOperation());
}

/// Returns the step whose whole state, from constant beginnings, `normalize`
/// finishes.
static OnlineStepOp getOnlyStep(NormalizeOp normalize) {
  auto step = normalize.getAcc().getDefiningOp<OnlineStepOp>();
  auto isFill = [](Value init) {
    auto fill = init.getDefiningOp<linalg::FillOp>();
    return fill && fill.value().getType().isF32();
  };
  if (!step || !llvm::all_of(step.getDpsInits(), isFill) ||
      !llvm::equal(step.getResults(), normalize.getOperands().take_front(3)))
    return {};
  return step;
}

namespace {
struct Tile : fa3::impl::TilePassBase<Tile> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<NormalizeOp> roots;
    getOperation()->walk([&](NormalizeOp op) { roots.push_back(op); });
    for (NormalizeOp normalize : roots) {
      OnlineStepOp step = getOnlyStep(normalize);
      if (!step) {
        emitRemark(normalize.getLoc(),
                   "not tiled: its state does not come "
                   "from one online step on filled tensors");
        continue;
      }
      hoistInvariants(step);
      makeComparisonsSigned(step.getMask());
      TileShape shape = getDefaultShape(step, normalize);
      tileAttention(step, normalize,
                    {blockM ? int64_t{blockM} : shape.queries,
                     blockN ? int64_t{blockN} : shape.keys});
    }
  }
};
} // namespace
