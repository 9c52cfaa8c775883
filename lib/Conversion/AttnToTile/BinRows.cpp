//===- BinRows.cpp --------------------------------------------------------===//
//
// The row-wise programs before and after a sum in fixed point.
//
//===----------------------------------------------------------------------===//

#include "RowPrograms.h"

#include "fa3/Dialect/Tile/IR/Tile.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static Value readBound(IndexBuilder &b, Value bound) {
  return tile::GatherOp::create(b, b.getI32Type(), bound, b.index(0));
}

Value attn::buildGain(IndexBuilder &b, Value bound) {
  constexpr int bias = FLT_MAX_EXP - 1;
  Value biased = b.sub(b.i32(BoundOp::kGainOfZero + bias), readBound(b, bound));
  Value bits = b.mul(b.clamp(biased, b.i32(1), b.i32(bias + bias)),
                     b.i32(1 << (FLT_MANT_DIG - 1)));
  return arith::BitcastOp::create(b, b.getF32Type(), bits);
}

void attn::buildBound(RowBuilder &b, BoundOp op, const IRMapping &memrefs) {
  Value norms = memrefs.lookup(op.getNorms()), count = b.i64(op.getParts());
  for (Value size : b.sizes(norms))
    count =
        b.mul(count, b.createOrFold<arith::IndexCastOp>(b.getI64Type(), size));
  count = b.convert(count, b.getF64Type());
  b.forEachIn(norms, [&](ValueRange position) {
    Value sum = arith::MulFOp::create(
        b, b.convert(b.read(norms, position), b.getF64Type()), count);
    Value bits = arith::BitcastOp::create(b, b.getI64Type(), sum);
    Value high = arith::ShRUIOp::create(b, bits, b.i64(DBL_MANT_DIG - 1));
    Value exponent = b.both(arith::TruncIOp::create(b, b.getI32Type(), high),
                            b.i32(BoundOp::kNotFinite));
    b.raise(exponent, memrefs.lookup(op.getStart()), b.index(0));
  });
}

void attn::buildSumOfBins(RowBuilder &b, SumBinsOp op,
                          const IRMapping &memrefs) {
  Value bins = memrefs.lookup(op.getBins()),
        bound = memrefs.lookup(op.getBound()),
        output = memrefs.lookup(op.getOutput());
  b.forEachIn(output, [&](ValueRange position) {
    ValueRange sum =
        b.fold(b.size(bins, 0), 1, b.i64(0), [&](Value copy, ValueRange soFar) {
          SmallVector<Value> place = {copy};
          llvm::append_range(place, position);
          return SmallVector<Value>{b.add(soFar.front(), b.read(bins, place))};
        });
    Value gain =
        b.select(b.equal(readBound(b, bound), b.i32(BoundOp::kNotFinite)),
                 b.real(NAN), buildGain(b, bound));
    Value unit = arith::DivFOp::create(b, b.real(1), gain);
    Value result =
        arith::MulFOp::create(b, b.convert(sum.front(), b.getF32Type()), unit);
    b.write(b.convert(result, op.getType().getElementType()), output, position);
  });
}
