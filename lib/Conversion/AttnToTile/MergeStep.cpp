//===- MergeStep.cpp ------------------------------------------------------===//
//
// Builds the steps of a merge, and its results.
//
//===----------------------------------------------------------------------===//

#include "MergeStep.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static Value constant(IndexBuilder &b, double x, Value like) {
  return tile::createFloatConstant(b, like.getType(), x);
}

/// Repeats a row's value along the columns of `like`, if that is a tile.
static Value spread(IndexBuilder &b, Value value, Value like) {
  return isa<TensorType>(like.getType())
             ? tile::spread(b, value, like.getType())
             : value;
}

static Value differs(IndexBuilder &b, Value x, double y) {
  return arith::CmpFOp::create(b, arith::CmpFPredicate::UNE, x,
                               constant(b, y, x));
}

static Value expOfDifference(IndexBuilder &b, Value x, Value y) {
  Value difference = arith::SubFOp::create(b, x, y);
  return math::Exp2Op::create(
      b, arith::MulFOp::create(b, difference,
                               constant(b, llvm::numbers::log2e, x)));
}

SmallVector<Value> attn::startMerge(IndexBuilder &b, Type output, Type lse) {
  return {
      tile::createFloatConstant(b, output, 0),
      tile::createFloatConstant(b, lse, std::numeric_limits<float>::lowest()),
      tile::createFloatConstant(b, lse, 0)};
}

/// Gives an empty part an output of 0 and an LSE of -inf. Other kernels mark
/// one with +inf.
static Part clean(IndexBuilder &b, Part part) {
  Value hasKeys = differs(b, part.total, 0);
  hasKeys = b.both(differs(b, part.lse, INFINITY), hasKeys);
  Value lse = b.select(hasKeys, part.lse, constant(b, -INFINITY, part.lse));
  Value counts = spread(b, differs(b, lse, -INFINITY), part.output);
  return {b.select(counts, part.output, constant(b, 0, part.output)), lse,
          part.total};
}

SmallVector<Value> attn::addParts(IndexBuilder &b, ValueRange state,
                                  ArrayRef<Part> parts) {
  auto cleaned =
      llvm::map_to_vector(parts, [&](Part part) { return clean(b, part); });
  Value max = state[1];
  for (const Part &part : cleaned)
    max = arith::MaxNumFOp::create(b, max, part.lse);
  Value alpha = expOfDifference(b, state[1], max);
  Value sum = arith::MulFOp::create(b, state[0], spread(b, alpha, state[0]));
  Value weights = arith::MulFOp::create(b, state[2], alpha);
  for (const Part &part : cleaned) {
    Value weight =
        arith::MulFOp::create(b, expOfDifference(b, part.lse, max), part.total);
    sum = math::FmaOp::create(b, part.output, spread(b, weight, sum), sum);
    weights = arith::AddFOp::create(b, weights, weight);
  }
  return {sum, max, weights};
}

Value attn::getMergedOutput(IndexBuilder &b, ValueRange state) {
  Value weights = state[2], hasKeys = differs(b, weights, 0);
  Value inverse = arith::DivFOp::create(b, constant(b, 1, weights), weights);
  Value factor = b.select(hasKeys, inverse, constant(b, 0, weights));
  return arith::MulFOp::create(b, state[0], spread(b, factor, state[0]));
}

Value attn::getMergedLse(IndexBuilder &b, ValueRange state) {
  Value log = math::Log2Op::create(b, state[2], arith::FastMathFlags::afn);
  return math::FmaOp::create(b, log, constant(b, llvm::numbers::ln2, log),
                             state[1]);
}
