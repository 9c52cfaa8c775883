//===- BackwardRows.cpp ---------------------------------------------------===//
//
// The row-wise programs around a backward pass's MMAs: δ, and the sum of the
// parts of dK and dV.
//
//===----------------------------------------------------------------------===//

#include "RowPrograms.h"

#include "GradientStep.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Builds the rows of `terms` for one query, which is at `position` in δ. The
/// program's column `lane` writes the copy of that number, if there is one.
/// `lse` is null if the op has none.
static void buildTerms(RowBuilder &b, DeltaOp op, const IRMapping &memrefs,
                       const SmallVector<Value> &position, Value lane,
                       Value delta, Value lse) {
  unsigned along = *op.getAlong();
  Value terms = memrefs.lookup(op.getTerms());
  SmallVector<Value> rotated = position;
  std::optional<Value> copy;
  if (DeltaOp::hasCopies(op.getTerms(), op.getDelta())) {
    copy = lane;
    Value shifted = b.sub(position[along], lane);
    rotated[along] = b.select(b.less(shifted, 0),
                              b.add(shifted, b.sizes(terms).back()), shifted);
  }
  auto write = [&](int64_t row, Value term) {
    b.write(term, terms,
            DeltaOp::arrangeTerms(rotated, along, b.index(row), copy));
  };
  auto equal = [&](Value x, Value y) -> Value {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, x, y);
  };
  auto split = [&](int64_t firstRow, Value rest) {
    for (int64_t row : llvm::seq(DeltaOp::kTermsPerFloat)) {
      Value term = b.convert(rest, b.getBF16Type());
      write(firstRow + row, term);
      // An infinite term leaves no rest.
      Value taken = b.convert(term, b.getF32Type());
      Value left = arith::SubFOp::create(b, rest, taken);
      rest = b.select(equal(rest, taken), b.real(0), left);
    }
  };
  split(0, arith::NegFOp::create(b, delta));
  if (!lse)
    return;
  Value scale = memrefs.lookup(op.getScale()),
        size = math::AbsFOp::create(b, scale);
  auto isBelow = [&](Value x, Value y) -> Value {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x, y);
  };
  Value divides = b.both(isBelow(b.real(1 / DeltaOp::kLargestScale), size),
                         isBelow(size, b.real(DeltaOp::kLargestScale)));
  Value isEmpty = equal(lse, b.real(-INFINITY));
  Value isLeftOut =
      b.select(divides, b.bitXor(isCoarse(b, lse), isEmpty), b.boolean(true));
  b.write(b.select(divides, b.i32(DeltaOp::Coarse), b.i32(DeltaOp::All)),
          memrefs.lookup(op.getCoarse()), b.index(0), isLeftOut);
  lse = b.select(isEmpty, b.real(INFINITY), lse);
  Value shift = arith::DivFOp::create(b, lse, arith::NegFOp::create(b, scale));
  split(DeltaOp::kTermsPerFloat, b.select(isLeftOut, b.real(0), shift));
}

void attn::buildDelta(RowBuilder &b, DeltaOp delta, const IRMapping &memrefs) {
  // A matrix has the summed dimension, and the last one or else that along
  // which δ lies. Those are the queries. The other dimensions are its batch.
  SmallVector<Value> sizes = b.sizes(memrefs.lookup(delta.getOutput()));
  AffineMap map = delta.getMap();
  unsigned summed = delta.getSummedDim(), last = sizes.size() - 1;
  unsigned rows =
      summed == last ? map.getDimPosition(map.getNumResults() - 1) : last;
  auto order = llvm::filter_to_vector(llvm::seq(last + 1), [&](unsigned dim) {
    return dim != rows && dim != summed;
  });
  order.append({rows, summed});
  constexpr int64_t lanes = hopper::kPanelColumns;
  // Queries past the end read zeros, and so pad the terms.
  if (Value terms = memrefs.lookupOrNull(delta.getTerms()))
    sizes[map.getDimPosition(*delta.getAlong())] = b.sizes(terms).back();
  auto counts =
      llvm::map_to_vector(order, [&](unsigned x) { return sizes[x]; });
  counts.back() = b.index(lanes);

  b.forEachInMatrices(counts, [&](ValueRange ordered) {
    SmallVector<Value> position(sizes.size());
    for (auto [dim, index] : llvm::zip(order, ordered))
      position[dim] = index;
    // These reads are under way while the tiles load.
    SmallVector<Value> query = applyPermutationMap<Value>(map, position);
    auto readQuery = [&](Value tensor) {
      return tensor ? b.read(memrefs.lookup(tensor), query) : Value();
    };
    Value lse = readQuery(delta.getLse()),
          lseGradient = readQuery(delta.getLseGradient());
    auto read = [&](Value tensor) {
      return b.convert(b.read(memrefs.lookup(tensor), position),
                       b.getF32Type());
    };
    ValueRange partial = b.fold(
        sizes[summed], lanes, b.real(0), [&](Value first, ValueRange sum) {
          position[summed] = b.add(ordered.back(), first);
          Value output = read(delta.getOutput());
          return SmallVector<Value>{math::FmaOp::create(
              b, output, read(delta.getOutputGradient()), sum[0])};
        });
    Value sum = b.sumRow(partial.front());
    if (lseGradient)
      sum = arith::SubFOp::create(b, sum, lseGradient);
    b.write(sum, memrefs.lookup(delta.getDelta()), query);
    if (delta.getTerms())
      buildTerms(b, delta, memrefs, query, ordered.back(), sum, lse);
  });
}

void attn::buildSumOfParts(RowBuilder &b, SumPartsOp op,
                           const IRMapping &memrefs) {
  Value parts = memrefs.lookup(op.getParts()),
        output = memrefs.lookup(op.getOutput());
  b.forEachInMatrices(b.sizes(output), [&](ValueRange position) {
    ValueRange sum = b.fold(
        b.size(parts, 0), 1, b.real(0), [&](Value part, ValueRange soFar) {
          SmallVector<Value> place = {part};
          llvm::append_range(place, position);
          return SmallVector<Value>{
              arith::AddFOp::create(b, soFar.front(), b.read(parts, place))};
        });
    b.write(b.convert(sum.front(), op.getType().getElementType()), output,
            position);
  });
}
