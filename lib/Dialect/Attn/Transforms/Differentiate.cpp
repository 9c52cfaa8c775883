//===- Differentiate.cpp --------------------------------------------------===//
//
// Differentiates the score of an `attn.backward`, and expands the op:
//
//   %delta   = attn.delta ins(%o, %do)
//   %dq      = attn.gradient ins(%q, %k, %v)  with(%do, %lse, %delta)
//   %dk, %dv = attn.gradient ins(%k, %q, %do) with(%v, %lse, %delta)
//
// The second `attn.gradient` is the first with the query and key loops
// exchanged, in its maps, regions and clauses. Each gradient is then a sum
// along the key loop within one work item, in a fixed order. No work item waits
// for another.
//
// 1. dK and dV share a kernel, and so S, if their accumulators fit the
// registers
//    together and K and V have the same batch loops.
// 2. Lists of blocks are transposed on the device. A tile has a multiple of 64
//    rows, so narrower blocks of keys are grouped, and the mask tells them
//    apart.
// 3. A gradient that sums over loop 0 cannot have sequences, since a work item
//    finds just one.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Support/Hopper.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/DebugLog.h"

#include <numeric>

#define DEBUG_TYPE "fa3-differentiate"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DIFFERENTIATEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
class Expander {
public:
  explicit Expander(BackwardOp op)
      : op(op), b(op), domain(op.getDomain()), coverage(op.getCoverage()) {}

  LogicalResult verify();
  /// Returns dQ, dK and dV.
  SmallVector<Value> expand();

private:
  Value buildDelta();
  /// Builds the table of `attn.mark_blocks`.
  Value markBlocks();
  /// Makes the mask show just the listed blocks.
  void maskByMarks(Value marks);
  /// Returns the sequences and blocks with queries and keys exchanged.
  Coverage transposeCoverage();
  /// `inputs` are the first three operands, and the output's gradient. One of
  /// the `sums` may be null.
  GradientOp buildGradient(ArrayRef<OpOperand *> inputs,
                           const Coverage &clauses, ArrayRef<OpOperand *> sums,
                           Value delta);

  Value getSize(unsigned loop) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                           domain.getSize(b, b.getLoc(), loop));
  }

  BackwardOp op;
  IndexBuilder b;
  Domain domain;
  Coverage coverage;
  SmallVector<int64_t, 2> transposedShape;
};
} // namespace

LogicalResult Expander::verify() {
  if (!coverage.hasOwnLengths(domain, domain.query) &&
      !coverage.hasOwnLengths(domain, domain.key))
    return success();
  Value offsets[] = {coverage.queries.offsets, coverage.keys.offsets,
                     coverage.keys.offsets};
  StringRef names[] = {"query", "key", "value"};
  for (auto [access, own, name] : llvm::zip(domain.accesses, offsets, names))
    if (!own && !access.second.isFunctionOfDim(0))
      return emitError(op.getLoc(),
                       "sequences with offsets or lengths share the ")
             << name << "; broadcast it along loop 0, and sum its gradient";
  return success();
}

Value Expander::buildDelta() {
  AffineMap toLoops = inverseAndBroadcastProjectedPermutation(
      domain.getMap(op.getOutputMutable()));
  Value empty = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), op.getLse()), b.getF32Type());
  return DeltaOp::create(b, empty.getType(), op.getOutput(),
                         op.getOutputGradient(), op.getLseGradient(), empty,
                         domain.getMap(op.getLseMutable()).compose(toLoops));
}

Value Expander::markBlocks() {
  SmallVector<Value> sizes;
  for (BlockList list : coverage.lists) {
    size_t numBatch = cast<ShapedType>(list.counts.getType()).getRank() - 1;
    sizes.resize(std::max(sizes.size(), numBatch), b.index(1));
    for (unsigned dim : llvm::seq(numBatch))
      if (BlockList::getLoop(list.counts, dim) ||
          BlockList::getLoop(list.indices, dim))
        sizes[dim] = getSize(dim);
  }
  for (unsigned loop : {domain.query, domain.key})
    sizes.push_back(
        b.ceilDiv(getSize(loop), coverage.blockShape[loop - domain.query]));
  Value empty =
      tensor::EmptyOp::create(b, getAsOpFoldResult(sizes), b.getI32Type());
  return MarkBlocksOp::create(b, empty.getType(), op.getBlocks(), empty);
}

void Expander::maskByMarks(Value marks) {
  IndexBuilder inside(op);
  Region &mask = op.getMask();
  if (mask.empty()) {
    inside.createBlock(&mask);
    YieldOp::create(inside, inside.boolean(true));
  }
  auto yield = cast<YieldOp>(mask.front().back());
  inside.setInsertionPoint(yield);
  SmallVector<Value> position;
  for (unsigned dim :
       llvm::seq(cast<ShapedType>(marks.getType()).getRank() - 2))
    position.push_back(BlockList::getLoop(marks, dim)
                           ? IndexOp::create(inside, dim)
                           : inside.index(0));
  for (unsigned loop : {domain.query, domain.key})
    position.push_back(inside.div(IndexOp::create(inside, loop),
                                  coverage.blockShape[loop - domain.query]));
  Value mark = tensor::ExtractOp::create(inside, marks, position);
  Value isKept = inside.both(
      inside.equal(mark, inside.i32(MarkBlocksOp::Masked)), yield.getValue());
  yield.getValueMutable().set(inside.either(
      inside.equal(mark, inside.i32(MarkBlocksOp::Whole)), isKept));
}

Coverage Expander::transposeCoverage() {
  Coverage transposed{coverage.keys, coverage.queries, {}, {}};
  transposed.queryStarts = coverage.keyStarts;
  if (coverage.lists.empty())
    return transposed;

  int64_t keys = std::lcm(coverage.blockShape[1], hopper::kMmaRows);
  int64_t group = keys / coverage.blockShape[1];
  Value marks = markBlocks();
  if (group > 1)
    maskByMarks(marks);
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, b.getLoc(), marks);
  sizes.back() = sizes.end()[-2];
  sizes.end()[-2] = getAsOpFoldResult(b.ceilDiv(getSize(domain.key), keys));
  SmallVector<Value> empties;
  for (size_t dropped : {1, 0, 1, 0})
    empties.push_back(tensor::EmptyOp::create(
        b, ArrayRef(sizes).drop_back(dropped), b.getI32Type()));
  ValueRange lists = ListBlocksOp::create(b, ValueRange(empties).getTypes(),
                                          marks, empties, group)
                         .getResults();
  transposed.lists = {{lists[0], lists[1]}, {lists[2], lists[3]}};
  transposed.blockShape = transposedShape = {keys, coverage.blockShape[0]};
  return transposed;
}

GradientOp Expander::buildGradient(ArrayRef<OpOperand *> inputs,
                                   const Coverage &clauses,
                                   ArrayRef<OpOperand *> sums, Value delta) {
  auto order = llvm::to_vector(llvm::seq(domain.count));
  if (inputs.front() == &op.getKeyMutable())
    std::swap(order[domain.query], order[domain.key]);
  AffineMap exchange = domain.Loops::getMap(order, b.getContext());

  SmallVector<OpOperand *> operands(inputs);
  operands.append(2, &op.getLseMutable());
  SmallVector<Type> types;
  for (OpOperand *sum : sums) {
    if (!sum)
      continue;
    operands.push_back(sum);
    types.push_back(sum->get().getType());
  }
  auto maps = llvm::map_to_vector(operands, [&](OpOperand *operand) {
    return domain.getMap(*operand).compose(exchange);
  });
  SmallVector<Value> blocks;
  for (BlockList list : clauses.lists)
    blocks.append({list.counts, list.indices});
  auto getSum = [&](unsigned i) { return sums[i] ? sums[i]->get() : Value(); };
  auto gradient = GradientOp::create(
      b, types, inputs[0]->get(), inputs[1]->get(), inputs[2]->get(),
      clauses.queries.offsets, clauses.queries.lengths, clauses.keys.offsets,
      clauses.keys.lengths, clauses.keyStarts, blocks, clauses.queryStarts,
      inputs[3]->get(), op.getLse(), delta, getSum(0), getSum(1),
      /*accumulates=*/UnitAttr(), b.getAffineMapArrayAttr(maps),
      blocks.empty() ? nullptr : b.getDenseI64ArrayAttr(clauses.blockShape),
      /*rows_per_query=*/IntegerAttr(), /*split=*/UnitAttr());

  IRMapping mapping;
  op.getScore().cloneInto(&gradient.getScore(), mapping);
  op.getMask().cloneInto(&gradient.getMask(), mapping);
  gradient.walk([&](IndexOp index) { index.setLoop(order[index.getLoop()]); });
  gradient.walk(
      [&](LengthOp length) { length.setLoop(order[length.getLoop()]); });
  return gradient;
}

SmallVector<Value> Expander::expand() {
  OpOperand *q = &op.getQueryMutable(), *k = &op.getKeyMutable(),
            *v = &op.getValueMutable(), *dO = &op.getOutputGradientMutable(),
            *dK = &op.getKeyGradientMutable(),
            *dV = &op.getValueGradientMutable();
  Value delta = buildDelta();
  SmallVector<Value> results =
      buildGradient({q, k, v, dO}, coverage,
                    {&op.getQueryGradientMutable(), nullptr}, delta)
          .getResults();

  Coverage transposed = transposeCoverage();
  auto addSums = [&](OpOperand *first, OpOperand *second) {
    llvm::append_range(results, buildGradient({k, q, dO, v}, transposed,
                                              {first, second}, delta)
                                    .getResults());
  };
  bool shareKernel =
      fitsBothSums(domain) &&
      llvm::all_of(llvm::seq(domain.numBatch), [&](unsigned loop) {
        return domain.getMap(*k).isFunctionOfDim(loop) ==
               domain.getMap(*v).isFunctionOfDim(loop);
      });
  LDBG() << "dK and dV take " << (shareKernel ? "one kernel" : "two kernels");
  addSums(dK, shareKernel ? dV : nullptr);
  if (!shareKernel)
    addSums(nullptr, dV);
  return results;
}

LogicalResult attn::expandBackward(BackwardOp backward) {
  Expander expander(backward);
  if (failed(expander.verify()) || failed(differentiate(backward.getScore())))
    return failure();
  backward.replaceAllUsesWith(expander.expand());
  eraseWithProducers(backward.getOperation());
  return success();
}

namespace {
struct Differentiate : fa3::impl::DifferentiatePassBase<Differentiate> {
  void runOnOperation() override {
    SmallVector<BackwardOp> ops;
    getOperation()->walk([&](BackwardOp op) { ops.push_back(op); });
    for (BackwardOp op : ops)
      if (failed(expandBackward(op)))
        signalPassFailure();
  }
};
} // namespace
