//===- MergeTiles.cpp -----------------------------------------------------===//
//
// Implements the merge as an online softmax over the parts. Threads read those
// themselves, as each element is used once.
//
//===----------------------------------------------------------------------===//

#include "MergeTiles.h"

#include "RegionEvaluator.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Predicate = arith::CmpFPredicate;

static constexpr int64_t kRows = hopper::kMmaRows;
static constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace {
/// What one trip of the loop reads. The latencies of its reads overlap.
struct Trip {
  /// Totals come from split keys, and so with many parts of few rows. Narrow
  /// tiles spread those over more blocks.
  explicit Trip(MergeOp merge)
      : parts(merge.getTotals() ? 8 : 2),
        columns(merge.getTotals() ? hopper::kMmaColumnStep
                                  : hopper::kPanelColumns) {}

  int64_t parts, columns;
};

/// Builds one tile of the results.
class Merger {
public:
  Merger(IndexBuilder &b, MergeOp merge, const IRMapping &memrefs, Value row,
         Value column)
      : b(b), merge(merge), memrefs(memrefs), row(row), column(column),
        perRow(RankedTensorType::get({kRows, 1}, b.getF32Type())),
        tile(perRow.clone({kRows, Trip(merge).columns})) {}

  void build();

private:
  struct Part {
    Value values, lse, total;
  };

  Part read(Value number, Value numParts);
  /// Takes and returns the weighted sum, the largest LSE and the sum of
  /// weights.
  SmallVector<Value> add(ValueRange state, ArrayRef<Part> parts);
  void store(Value result, Value dest, ArrayRef<Value> origin,
             Value limit = {});

  Value gather(Value source, Value part, RankedTensorType like);
  Value constant(double value) {
    return tile::createFloatConstant(b, perRow, value);
  }
  Value expOfDifference(Value x, Value y) {
    Value difference = arith::SubFOp::create(b, x, y);
    return math::Exp2Op::create(
        b,
        arith::MulFOp::create(b, difference, constant(llvm::numbers::log2e)));
  }

  IndexBuilder &b;
  MergeOp merge;
  const IRMapping &memrefs;
  Value row, column;
  RankedTensorType perRow, tile;
};
} // namespace

Value Merger::gather(Value source, Value part, RankedTensorType like) {
  Type index = like.clone(b.getIndexType()),
       element = getElementTypeOrSelf(source);
  SmallVector<Value> indices = {
      part, tile::IotaOp::create(b, index, row, ArrayRef<int64_t>{1, 0})};
  if (like == tile)
    indices.push_back(
        tile::IotaOp::create(b, index, column, ArrayRef<int64_t>{0, 1}));
  Value read = tile::GatherOp::create(b, like.clone(element),
                                      memrefs.lookup(source), indices);
  return element.isF32() ? read : arith::ExtFOp::create(b, like, read);
}

/// A part that is empty, or past the last, gets zeros and an LSE of -inf. Other
/// kernels mark an empty one with +inf.
Merger::Part Merger::read(Value number, Value numParts) {
  Value lse = gather(merge.getLses(), number, perRow);
  Value total = merge.getTotals()
                    ? gather(merge.getTotals(), number, perRow)
                    : b.select(spread(b, b.less(number, numParts), perRow),
                               constant(1), constant(0));
  Value weighs = arith::CmpFOp::create(b, Predicate::UNE, total, constant(0));
  weighs =
      b.both(arith::CmpFOp::create(b, Predicate::UNE, lse, constant(kInfinity)),
             weighs);
  lse = b.select(weighs, lse, constant(-kInfinity));
  Value counts =
      arith::CmpFOp::create(b, Predicate::UNE, lse, constant(-kInfinity));
  Value values = gather(merge.getParts(), number, tile);
  Value zeros = tile::createFloatConstant(b, tile, 0);
  return {b.select(spread(b, counts, tile), values, zeros), lse, total};
}

SmallVector<Value> Merger::add(ValueRange state, ArrayRef<Part> parts) {
  Value max = state[1];
  for (const Part &part : parts)
    max = arith::MaxNumFOp::create(b, max, part.lse);
  Value alpha = expOfDifference(state[1], max);
  Value sum = arith::MulFOp::create(b, state[0], spread(b, alpha, tile));
  Value weights = arith::MulFOp::create(b, state[2], alpha);
  for (const Part &part : parts) {
    Value weight =
        arith::MulFOp::create(b, expOfDifference(part.lse, max), part.total);
    sum = math::FmaOp::create(b, part.values, spread(b, weight, tile), sum);
    weights = arith::AddFOp::create(b, weights, weight);
  }
  return {sum, max, weights};
}

void Merger::store(Value result, Value dest, ArrayRef<Value> origin,
                   Value limit) {
  if (Type element = getElementTypeOrSelf(dest); !element.isF32())
    result = arith::TruncFOp::create(b, tile.clone(element), result);
  tile::StoreOp::create(b, result, memrefs.lookup(dest), origin,
                        llvm::to_vector(llvm::seq<int64_t>(origin.size())),
                        /*wraps=*/IntegerAttr(), limit, /*ring=*/Value());
}

void Merger::build() {
  Value numParts =
      b.createOrFold<memref::DimOp>(memrefs.lookup(merge.getParts()), 0);
  SmallVector<Value> start = {tile::createFloatConstant(b, tile, 0),
                              constant(std::numeric_limits<float>::lowest()),
                              constant(0)};
  Value zero = b.index(0);
  int64_t perTrip = Trip(merge).parts;
  auto loop = scf::ForOp::create(b, zero, numParts, b.index(perTrip), start);
  b.setInsertionPointToStart(loop.getBody());
  auto parts = llvm::map_to_vector(llvm::seq(perTrip), [&](int64_t offset) {
    return read(b.add(loop.getInductionVar(), offset), numParts);
  });
  scf::YieldOp::create(b, add(loop.getRegionIterArgs(), parts));
  b.setInsertionPointAfter(loop);

  Value weights = loop.getResult(2);
  Value isEmpty =
      arith::CmpFOp::create(b, Predicate::OEQ, weights, constant(0));
  Value inverse = arith::DivFOp::create(b, constant(1), weights);
  Value factors = spread(b, b.select(isEmpty, constant(0), inverse), tile);
  store(arith::MulFOp::create(b, loop.getResult(0), factors), merge.getOutput(),
        {row, column});
  if (!merge.getLse())
    return;
  Value log = math::Log2Op::create(b, weights, arith::FastMathFlags::afn);
  Value lse = math::FmaOp::create(b, log, constant(llvm::numbers::ln2),
                                  loop.getResult(1));
  // Of the tiles that have these rows, the first stores them.
  store(lse, merge.getLse(), row, b.select(b.equal(column, 0), kRows, 0));
}

LogicalResult attn::buildMergeTiles(IndexBuilder &b, MergeOp merge,
                                    const IRMapping &memrefs) {
  auto kernel = dyn_cast<KernelOp>(merge->getParentOp());
  if (!kernel || !llvm::equal(merge.getOperands(), kernel.getArguments()) ||
      !llvm::equal(merge.getResults(), kernel.front().back().getOperands()))
    return merge.emitOpError(
        "must take its kernel's arguments and give its results");
  setName(b, "merge", merge);
  Value output = memrefs.lookup(merge.getOutput());
  Value rows = b.ceilDiv(b.createOrFold<memref::DimOp>(output, 0), kRows);
  int64_t width = Trip(merge).columns;
  Value columns = b.ceilDiv(b.createOrFold<memref::DimOp>(output, 1), width);
  auto grid = scf::ForallOp::create(b, getAsOpFoldResult({rows, columns}),
                                    ValueRange(), std::nullopt);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(grid.getBody());
  Value row = b.mul(grid.getInductionVar(0), kRows);
  Merger(b, merge, memrefs, row, b.mul(grid.getInductionVar(1), width)).build();
  return success();
}
