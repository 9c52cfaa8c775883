//===- MergeRows.cpp ------------------------------------------------------===//
//
// `attn.merge` as a row-wise program: an online softmax over the parts, whose
// LSEs are its scores.
//
//===----------------------------------------------------------------------===//

#include "RowPrograms.h"

#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Predicate = arith::CmpFPredicate;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace {
/// Builds one element of the output, and its row's LSE.
struct Merger {
  /// One part's share of the element.
  struct Part {
    Value value, lse, total;
  };

  /// Each iteration reads `batch` parts, so that the latencies overlap.
  void build(int64_t batch);
  Part read(Value number, Value numParts);
  /// Takes and returns the weighted sum, the largest LSE and the sum of
  /// weights.
  SmallVector<Value> add(ValueRange state, ArrayRef<Part> parts);

  Value differs(Value x, double y) {
    return arith::CmpFOp::create(b, Predicate::UNE, x, b.real(y));
  }
  Value expOfDifference(Value x, Value y) {
    Value difference = arith::SubFOp::create(b, x, y);
    return math::Exp2Op::create(
        b, arith::MulFOp::create(b, difference, b.real(llvm::numbers::log2e)));
  }

  RowBuilder &b;
  MergeOp merge;
  const IRMapping &memrefs;
  /// In the output.
  SmallVector<Value> position;
};
} // namespace

/// A part that is empty, or past the last, gets a value of 0 and an LSE of
/// -inf. Other kernels mark an empty part with +inf.
Merger::Part Merger::read(Value number, Value numParts) {
  SmallVector<Value> indices = {number};
  indices.append(position);
  ValueRange row = ValueRange(indices).drop_back();
  Value lse = b.read(memrefs.lookup(merge.getLses()), row);
  Value total = merge.getTotals()
                    ? b.read(memrefs.lookup(merge.getTotals()), row)
                    : b.select(b.less(number, numParts), b.real(1), b.real(0));
  Value hasKeys = differs(total, 0);
  hasKeys = b.both(differs(lse, kInfinity), hasKeys);
  lse = b.select(hasKeys, lse, b.real(-kInfinity));
  Value value = b.convert(b.read(memrefs.lookup(merge.getParts()), indices),
                          b.getF32Type());
  Value counts = differs(lse, -kInfinity);
  return {b.select(counts, value, b.real(0)), lse, total};
}

SmallVector<Value> Merger::add(ValueRange state, ArrayRef<Part> parts) {
  Value max = state[1];
  for (const Part &part : parts)
    max = arith::MaxNumFOp::create(b, max, part.lse);
  Value alpha = expOfDifference(state[1], max);
  Value sum = arith::MulFOp::create(b, state[0], alpha);
  Value weights = arith::MulFOp::create(b, state[2], alpha);
  for (const Part &part : parts) {
    Value weight =
        arith::MulFOp::create(b, expOfDifference(part.lse, max), part.total);
    sum = math::FmaOp::create(b, part.value, weight, sum);
    weights = arith::AddFOp::create(b, weights, weight);
  }
  return {sum, max, weights};
}

void Merger::build(int64_t batch) {
  Value numParts = b.size(memrefs.lookup(merge.getParts()), 0);
  SmallVector<Value> start = {
      b.real(0), b.real(std::numeric_limits<float>::lowest()), b.real(0)};
  ValueRange state =
      b.fold(numParts, batch, start, [&](Value first, ValueRange state) {
        return add(state, llvm::map_to_vector(llvm::seq(batch), [&](int64_t i) {
                     return read(b.add(first, i), numParts);
                   }));
      });

  Value weights = state[2], hasKeys = differs(weights, 0);
  Value inverse = arith::DivFOp::create(b, b.real(1), weights);
  Value mean =
      arith::MulFOp::create(b, state[0], b.select(hasKeys, inverse, b.real(0)));
  Value output = memrefs.lookup(merge.getOutput());
  b.write(b.convert(mean, getElementTypeOrSelf(output)), output, position);
  if (!merge.getLse())
    return;
  Value log = math::Log2Op::create(b, weights, arith::FastMathFlags::afn);
  Value lse = math::FmaOp::create(b, log, b.real(llvm::numbers::ln2), state[1]);
  b.write(lse, memrefs.lookup(merge.getLse()),
          ValueRange(position).drop_back());
}

void attn::buildMerge(RowBuilder &b, MergeOp merge, const IRMapping &memrefs) {
  // Totals come from split keys, and so with many parts of few rows. Narrow
  // tiles spread those over more blocks.
  bool hasManyParts = merge.getTotals() != nullptr;
  SmallVector<Value> rowSizes = b.sizes(memrefs.lookup(merge.getOutput()));
  Value columns = rowSizes.pop_back_val();
  b.forEachElement(
      b.product(rowSizes), columns,
      hasManyParts ? hopper::kMmaColumnStep : hopper::kPanelColumns,
      [&](Value row, Value column) {
        Merger merger{b, merge, memrefs, b.delinearize(row, rowSizes)};
        merger.position.push_back(column);
        merger.build(hasManyParts ? 8 : 2);
      });
}
