//===- StoredGradient.cpp -------------------------------------------------===//
//
// Makes dQ from the dS that the op for dK and dV stores. That moves four bytes
// for each score, and so pays only where heads are wide. To bound the memory,
// the batch goes in chunks:
//
//   scf.for %chunk ... iter_args(%dq, %dk, %dv) {
//     %ds, %dk1, %dv1 = attn.gradient on slices ... stores(%scratch)
//     %dq1 = attn.gradient on slices ... loads(%ds)
//     tensor.insert_slice each
//   }
//
// 1. A chunk has whole sequences and whole groups of heads, so no gradient is
//    summed across chunks, and no bit depends on their size.
// 2. If one of those does not fit, dQ is computed again. By default it also is
//    if chunks are too small to keep the device busy.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Under a causal mask the longest work item takes twice the mean. So a launch
/// needs about two for each multiprocessor, of which each has one MMA's keys.
static constexpr int64_t kLeastKeysInChunk = 256 * hopper::kMmaRows;

static constexpr int64_t kElementBytes = 2;

SmallVector<unsigned> Expander::getChunkedLoops() {
  return llvm::filter_to_vector(llvm::seq(domain.numBatch), [&](unsigned x) {
    return domain.getStaticSize(x) != 1 &&
           llvm::all_of(
               ArrayRef(domain.accesses).take_front(3),
               [&](auto access) { return access.second.isFunctionOfDim(x); });
  });
}

Value Expander::getStoredSize(unsigned loop) {
  constexpr int64_t step = hopper::kChunkBytes / kElementBytes;
  return loop == domain.query ? b.mul(b.ceilDiv(getSize(loop), step), step)
                              : getSize(loop);
}

SmallVector<Value> Expander::branchOnRoom() {
  SmallVector<unsigned> chunked = getChunkedLoops();
  // Dividing by one size after another cannot overflow.
  Value room = b.index(options.storedBytes / kElementBytes), all = b.index(1);
  for (unsigned loop : llvm::seq(domain.head)) {
    if (llvm::is_contained(chunked, loop))
      all = b.mul(getSize(loop), all);
    else
      room = b.div(room, b.max(getStoredSize(loop), 1));
  }
  Value least = b.index(1);
  if (options.queryGradient == QueryGradient::Auto)
    least = b.clamp(b.ceilDiv(kLeastKeysInChunk, b.max(getSize(domain.key), 1)),
                    1, b.max(all, 1));
  return branch(
      b.compare(arith::CmpIPredicate::sge, room, least),
      [&] { return expandToChunks(room); },
      [&] { return expandToSeparateKernels(); });
}

namespace {
/// One chunk, as an offset and a size for each of the loops that it cuts.
class Chunk {
public:
  explicit Chunk(IndexBuilder &b) : b(b) {}

  /// `loops` says which each of the first dimensions of `tensor` runs along.
  tensor::ExtractSliceOp slice(Value tensor, ArrayRef<unsigned> loops,
                               bool fromStart = false);
  /// Narrows `gradient` to the chunk, but for its outputs and stored dS.
  void narrow(GradientOp gradient);

  llvm::SmallDenseMap<unsigned, std::pair<Value, Value>> ranges;

private:
  IndexBuilder &b;
};
} // namespace

static SmallVector<unsigned> getLoops(AffineMap map) {
  return llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned dim) {
    return map.getDimPosition(dim);
  });
}

tensor::ExtractSliceOp Chunk::slice(Value tensor, ArrayRef<unsigned> loops,
                                    bool fromStart) {
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), tensor);
  SmallVector<OpFoldResult> offsets(sizes.size(), b.getIndexAttr(0)),
      strides(sizes.size(), b.getIndexAttr(1));
  for (auto [dim, loop] : llvm::enumerate(loops)) {
    if (!ranges.contains(loop))
      continue;
    sizes[dim] = ranges[loop].second;
    if (!fromStart)
      offsets[dim] = ranges[loop].first;
  }
  return tensor::ExtractSliceOp::create(b, tensor, offsets, sizes, strides);
}

void Chunk::narrow(GradientOp gradient) {
  Domain domain = gradient.getDomain();
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(gradient);
  for (OpOperand &terms : gradient.getTermsMutable()) {
    SmallVector<unsigned> loops =
        getLoops(domain.getMap(gradient.getDeltaMutable()));
    llvm::erase(loops, domain.key);
    terms.set(slice(terms.get(), loops));
  }
  for (auto [operand, map] : domain.accesses)
    if (gradient.isDpsInput(operand) && operand != gradient.getStored())
      operand->set(slice(operand->get(), getLoops(map)));
  SmallVector<OpFoldResult> offsets(domain.count, b.getIndexAttr(0));
  for (auto [loop, range] : ranges)
    offsets[loop] = range.first;
  offsetIndices(b, gradient, offsets);
}

/// `room` is how many positions of the chunked loops fit.
SmallVector<Value> Expander::expandToChunks(Value room) {
  auto loops = llvm::to_vector(llvm::seq(domain.numBatch));
  loops.append({domain.key, domain.query});
  auto sizes = llvm::map_to_vector(
      loops, [&](unsigned loop) { return getStoredSize(loop); });
  // The inner loops take the room first. A loop's chunks are about equal.
  SmallVector<unsigned> chunked = getChunkedLoops();
  SmallVector<Value> counts(chunked.size());
  for (auto [loop, count] : llvm::reverse(llvm::zip(chunked, counts))) {
    count = b.ceilDiv(getSize(loop), room);
    sizes[loop] = b.max(b.ceilDiv(getSize(loop), b.max(count, 1)), 1);
    room = b.div(room, sizes[loop]);
  }
  Value scratch = tensor::EmptyOp::create(b, getAsOpFoldResult(sizes),
                                          getElementTypeOrSelf(op.getQuery()));
  auto maps = llvm::map_to_vector(ArrayRef(domain.accesses).take_back(3),
                                  [](auto x) { return x.second; });
  AffineMap storedMap = domain.Loops::getMap(loops, b.getContext());
  auto buildBoth = [&](Value dS, ValueRange inits) {
    GradientOutputs keys, queries;
    keys.stores = dS;
    keys.keySum = inits[1];
    keys.valueSum = inits[2];
    keys.maps = {storedMap, maps[1], maps[2]};
    GradientOp first =
        buildGradient(/*isExchanged=*/true, getExchangedCoverage(), keys);
    queries.loads = first.getResult(0);
    queries.keySum = inits[0];
    queries.maps = {storedMap, maps[0]};
    GradientOp second = buildGradient(/*isExchanged=*/false, coverage, queries);
    // Times a small scale, dS would underflow in f16.
    for (GradientOp gradient : {first, second})
      gradient.setUnscaled(hasFixedDerivative());
    return std::pair(first, second);
  };
  auto getGradients = [](GradientOp first, GradientOp second) {
    return SmallVector<Value>{second.getResult(0), first.getResult(1),
                              first.getResult(2)};
  };
  ValueRange inits = op.getDpsInits().take_front(3);
  Value total = b.product(counts);
  if (isConstantIntValue(total, 1))
    return std::apply(getGradients, buildBoth(scratch, inits));

  auto empties = llvm::map_to_vector(inits, [&](Value init) -> Value {
    return tensor::EmptyOp::create(b,
                                   tensor::getMixedSizes(b, b.getLoc(), init),
                                   getElementTypeOrSelf(init));
  });
  Value start = b.index(0);
  auto loop = scf::ForOp::create(b, start, total, b.index(1), empties);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  Chunk chunk(b);
  for (auto [x, number] :
       llvm::zip(chunked, b.delinearize(loop.getInductionVar(), counts))) {
    Value offset = b.mul(number, sizes[x]);
    chunk.ranges[x] = {offset, b.min(b.sub(getSize(x), offset), sizes[x])};
  }
  SmallVector<Value> slices;
  for (auto [whole, map] : llvm::zip(loop.getRegionIterArgs(), maps))
    slices.push_back(chunk.slice(whole, getLoops(map)));
  auto [first, second] =
      buildBoth(chunk.slice(scratch, loops, /*fromStart=*/true), slices);
  chunk.narrow(first);
  chunk.narrow(second);
  SmallVector<Value> parts = getGradients(first, second);
  for (auto [part, init] : llvm::zip(parts, slices)) {
    auto slice = init.getDefiningOp<tensor::ExtractSliceOp>();
    part = tensor::InsertSliceOp::create(
        b, part, slice.getSource(), slice.getMixedOffsets(),
        slice.getMixedSizes(), slice.getMixedStrides());
  }
  scf::YieldOp::create(b, parts);
  return loop.getResults();
}
