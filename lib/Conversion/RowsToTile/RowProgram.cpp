//===- RowProgram.cpp -----------------------------------------------------===//
//
// Finds what each value of a row-wise program varies with, and then rebuilds
// the program with each value in that shape.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/RowsToTile/RowProgram.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::fa3;

namespace {
/// A set of the two positions that a value may vary with.
using Variation = unsigned;
constexpr Variation kByRow = 1, kByColumn = 2;

class Vectorizer {
public:
  Vectorizer(scf::ForallOp program, int64_t tileColumns, bool usesTma)
      : program(program), b(program), tileColumns(tileColumns),
        usesTma(usesTma) {}

  /// Builds the grid of tiles before the program.
  void run();

private:
  /// Returns whether anything in `block` has been found to vary with more.
  bool propagate(Block &block);
  bool widen(Value value, Variation more);
  Variation getVariation(ValueRange values) const;

  /// Returns the new value for `value`, in the shape of `variation`.
  Value get(Value value, Variation variation);
  Type getType(Type element, Variation variation) const;
  /// An index that is the same for all elements stays a scalar.
  SmallVector<Value> getIndices(ValueRange indices, Variation variation);

  /// Where a tile lies in a memref, as a load or a store says it.
  struct Box {
    SmallVector<Value> origin;
    std::array<int64_t, 2> dims;
  };
  /// Returns the box that `indices` cover, if TMA is to move it.
  std::optional<Box> getBox(ValueRange indices);

  void rebuild(Block &block);
  void rebuild(tile::GatherOp gather);
  void rebuild(scf::ForOp loop);
  void rebuild(tile::ScatterOp scatter);

  scf::ForallOp program;
  IndexBuilder b;
  int64_t tileColumns;
  bool usesTma;
  /// The tile's first row and first column.
  std::array<Value, 2> corner;
  DenseMap<Value, Variation> variations;
  IRMapping mapping;
  /// Whether each row and each column exists, and whether the tile is the first
  /// of its rows.
  Value hasRow, hasColumn, isFirst;
};
} // namespace

/// No op on scalars can sum over a row, so a cast stands in until there are
/// tiles.
static bool isRowSum(Operation &op) {
  return isa<UnrealizedConversionCastOp>(op);
}

Variation Vectorizer::getVariation(ValueRange values) const {
  Variation all = 0;
  for (Value value : values)
    all |= variations.lookup(value);
  return all;
}

bool Vectorizer::widen(Value value, Variation more) {
  Variation &known = variations[value];
  return std::exchange(known, known | more) != known;
}

bool Vectorizer::propagate(Block &block) {
  bool changed = false;
  for (Operation &op : block.without_terminator()) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop) {
      for (Value result : op.getResults())
        changed |= widen(result, isRowSum(op) ? kByRow
                                              : getVariation(op.getOperands()));
      continue;
    }
    changed |= propagate(*loop.getBody());
    for (auto [start, carried, next, result] :
         llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs(),
                   loop.getYieldedValues(), loop.getResults())) {
      changed |= widen(carried, getVariation({start, next}));
      changed |= widen(result, getVariation(carried));
    }
  }
  return changed;
}

Type Vectorizer::getType(Type element, Variation variation) const {
  if (variation == 0)
    return element;
  return RankedTensorType::get({variation & kByRow ? hopper::kMmaRows : 1,
                                variation & kByColumn ? tileColumns : 1},
                               element);
}

Value Vectorizer::get(Value value, Variation variation) {
  Value built = mapping.lookupOrDefault(value);
  return variation == 0
             ? built
             : tile::spread(b, built, getType(value.getType(), variation));
}

SmallVector<Value> Vectorizer::getIndices(ValueRange indices,
                                          Variation variation) {
  return llvm::map_to_vector(indices, [&](Value index) {
    return get(index, getVariation(index) ? variation : 0);
  });
}

std::optional<Vectorizer::Box> Vectorizer::getBox(ValueRange indices) {
  if (!usesTma || getVariation(indices) != (kByRow | kByColumn))
    return std::nullopt;
  Box box;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    Variation variation = getVariation(index);
    if (variation == 0) {
      box.origin.push_back(get(index, 0));
      continue;
    }
    if (variation == (kByRow | kByColumn))
      return std::nullopt;
    unsigned axis = variation == kByColumn;
    Value position = program.getInductionVar(program.getRank() - 2 + axis);
    box.dims[axis] = dim;
    box.origin.push_back(corner[axis]);
    if (index == position)
      continue;
    auto shifted = index.getDefiningOp<arith::AddIOp>();
    assert(shifted && shifted.getLhs() == position &&
           getVariation(shifted.getRhs()) == 0 &&
           "a matrix is read at a position plus a scalar");
    box.origin.back() = b.add(corner[axis], get(shifted.getRhs(), 0));
  }
  return box;
}

void Vectorizer::rebuild(tile::GatherOp gather) {
  Variation variation = getVariation(gather.getResult());
  Type type = getType(gather.getType(), variation);
  Value elements;
  if (std::optional<Box> box = getBox(gather.getIndices()))
    elements = tile::LoadOp::create(b, type, gather.getSource(), box->origin,
                                    box->dims);
  else
    elements =
        tile::GatherOp::create(b, type, gather.getSource(),
                               getIndices(gather.getIndices(), variation));
  mapping.map(gather.getResult(), elements);
}

void Vectorizer::rebuild(scf::ForOp loop) {
  assert(getVariation(loop->getOperands().take_front(
             loop.getNumControlOperands())) == 0 &&
         "all elements make the same iterations");
  auto getCarried = [&](ValueRange values) {
    return llvm::map_to_vector(
        llvm::zip(values, loop.getRegionIterArgs()), [&](auto pair) {
          return get(std::get<0>(pair), getVariation(std::get<1>(pair)));
        });
  };
  auto rebuilt = scf::ForOp::create(
      b, get(loop.getLowerBound(), 0), get(loop.getUpperBound(), 0),
      get(loop.getStep(), 0), getCarried(loop.getInitArgs()));
  mapping.map(loop.getBody()->getArguments(),
              rebuilt.getBody()->getArguments());
  mapping.map(loop.getResults(), rebuilt.getResults());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(rebuilt.getBody());
  rebuild(*loop.getBody());
  scf::YieldOp::create(b, getCarried(loop.getYieldedValues()));
}

/// Of the tiles that share their rows, the first writes what varies only by
/// row.
void Vectorizer::rebuild(tile::ScatterOp scatter) {
  Variation variation = getVariation(scatter.getOperands()) | kByRow;
  if (std::optional<Box> box = getBox(scatter.getIndices())) {
    tile::StoreOp::create(b, get(scatter.getValue(), variation),
                          scatter.getDest(), box->origin, box->dims,
                          /*wraps=*/IntegerAttr(), /*limit=*/Value(),
                          /*ring=*/Value());
    return;
  }
  SmallVector<Value> indices = getIndices(scatter.getIndices(), variation);
  Type type = getType(b.getIndexType(), variation);
  auto dropUnless = [&](Value condition, Value &index, Type like) {
    auto spread = [&](Value x) { return tile::spread(b, x, like); };
    index = tile::spread(
        b, b.select(spread(condition), spread(index), spread(b.index(-1))),
        type);
  };
  // Masking the first index by row and the last by column keeps each as small
  // as it is.
  Value first = scatter.getIndices().front();
  Variation ofFirst = getVariation(first) | kByRow;
  indices.front() = get(first, ofFirst);
  dropUnless(hasRow, indices.front(), getType(b.getIndexType(), ofFirst));
  dropUnless(variation & kByColumn ? hasColumn : isFirst, indices.back(), type);
  tile::ScatterOp::create(b, get(scatter.getValue(), variation),
                          scatter.getDest(), indices,
                          scatter.getCombinerAttr());
}

void Vectorizer::rebuild(Block &block) {
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    Variation variation = getVariation(op.getResults());
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      rebuild(loop);
    } else if (auto scatter = dyn_cast<tile::ScatterOp>(op)) {
      rebuild(scatter);
    } else if (isRowSum(op)) {
      Value zeros =
          tile::createFloatConstant(b, getType(b.getF32Type(), kByRow), 0);
      Value terms = get(op.getOperand(0), kByRow | kByColumn);
      mapping.map(op.getResult(0),
                  tile::ReduceOp::create(b, tile::Combiner::Add, terms, zeros)
                      .getResult());
    } else if (variation == 0) {
      b.clone(op, mapping);
    } else if (auto gather = dyn_cast<tile::GatherOp>(op)) {
      rebuild(gather);
    } else {
      assert(op.hasTrait<OpTrait::Elementwise>() && op.getNumResults() == 1 &&
             "no other op applies to a tile");
      auto operands = llvm::map_to_vector(
          op.getOperands(), [&](Value x) { return get(x, variation); });
      Type type = getType(op.getResult(0).getType(), variation);
      mapping.map(op.getResult(0), clone(b, &op, type, operands)->getResult(0));
    }
  }
}

void Vectorizer::run() {
  size_t numBatch = program.getRank() - 2;
  Value row = program.getInductionVar(numBatch),
        column = program.getInductionVar(numBatch + 1);
  variations[row] = kByRow;
  variations[column] = kByColumn;
  while (propagate(*program.getBody()))
    ;

  SmallVector<Value> sizes = program.getUpperBound(b), counts = sizes;
  counts[numBatch] = b.ceilDiv(sizes[numBatch], hopper::kMmaRows);
  counts.back() = b.ceilDiv(sizes.back(), tileColumns);
  auto grid = scf::ForallOp::create(b, getAsOpFoldResult(counts), ValueRange(),
                                    std::nullopt);
  SmallVector<Value> block = grid.getInductionVars();
  mapping.map(program.getInductionVars(), block);
  b.setInsertionPointToStart(grid.getBody());
  auto locate = [&](Value position, unsigned axis, int64_t tileSize) {
    Type type = getType(b.getIndexType(), variations[position]);
    corner[axis] = b.mul(block[numBatch + axis], tileSize);
    Value positions = tile::IotaOp::create(
        b, type, corner[axis], ArrayRef<int64_t>{axis == 0, axis == 1});
    mapping.map(position, positions);
    return b.less(positions, tile::spread(b, sizes[numBatch + axis], type));
  };
  hasRow = locate(row, 0, hopper::kMmaRows);
  hasColumn = locate(column, 1, tileColumns);
  isFirst = b.equal(block.back(), 0);
  rebuild(*program.getBody());
}

void RowBuilder::build(ValueRange sizes, int64_t tileColumns, bool usesTma,
                       function_ref<void(ValueRange)> element) {
  auto program = scf::ForallOp::create(*this, getAsOpFoldResult(sizes),
                                       ValueRange(), std::nullopt);
  {
    InsertionGuard guard(*this);
    setInsertionPointToStart(program.getBody());
    element(program.getInductionVars());
  }
  Vectorizer(program, tileColumns, usesTma).run();
  program.erase();
}

void RowBuilder::forEachElement(Value rows, Value columns, int64_t tileColumns,
                                function_ref<void(Value, Value)> element) {
  if (std::optional<int64_t> count = getConstantIntValue(columns))
    tileColumns = std::min<int64_t>(
        tileColumns,
        llvm::alignTo(std::max<int64_t>(*count, 1), hopper::kMmaColumnStep));
  build({rows, columns}, tileColumns, /*usesTma=*/false,
        [&](ValueRange position) { element(position[0], position[1]); });
}

void RowBuilder::forEachIn(Value memory,
                           function_ref<void(ValueRange)> element) {
  SmallVector<Value> rowSizes = sizes(memory);
  Value columns = rowSizes.pop_back_val();
  forEachElement(product(rowSizes), columns, hopper::kPanelColumns,
                 [&](Value row, Value column) {
                   SmallVector<Value> position;
                   if (!rowSizes.empty())
                     position = delinearize(row, rowSizes);
                   position.push_back(column);
                   element(position);
                 });
}

void RowBuilder::forEachInMatrices(ValueRange sizes,
                                   function_ref<void(ValueRange)> element,
                                   int64_t tileColumns) {
  build(sizes, tileColumns, /*usesTma=*/true, element);
}

Value RowBuilder::size(Value memory, int64_t dim) {
  return createOrFold<memref::DimOp>(memory, dim);
}

SmallVector<Value> RowBuilder::sizes(Value memory) {
  return llvm::map_to_vector(
      llvm::seq(cast<MemRefType>(memory.getType()).getRank()),
      [&](int64_t dim) { return size(memory, dim); });
}

Value RowBuilder::read(Value memory, ValueRange indices) {
  return tile::GatherOp::create(*this, getElementTypeOrSelf(memory), memory,
                                indices);
}

void RowBuilder::write(Value value, Value memory, ValueRange indices,
                       Value condition) {
  SmallVector<Value> masked = indices;
  if (condition)
    masked.front() = select(condition, masked.front(), -1);
  tile::ScatterOp::create(*this, value, memory, masked, /*combiner=*/nullptr);
}

void RowBuilder::raise(Value value, Value memory, ValueRange indices) {
  tile::ScatterOp::create(*this, value, memory, indices,
                          getAttr<tile::CombinerAttr>(tile::Combiner::Max));
}

Value RowBuilder::sumRow(Value x) {
  return UnrealizedConversionCastOp::create(*this, x.getType(), x).getResult(0);
}

Value RowBuilder::real(double x) {
  return tile::createFloatConstant(*this, getF32Type(), x);
}

Value RowBuilder::convert(Value x, Type type) {
  return convertScalarToDtype(*this, getLoc(), x, type,
                              /*isUnsignedCast=*/false);
}

ValueRange RowBuilder::fold(Value end, int64_t step, ValueRange start,
                            LoopBody body) {
  assert(!start.empty() &&
         "a loop that carries nothing would have a terminator already");
  Value zero = index(0);
  auto loop = scf::ForOp::create(*this, zero, end, index(step), start);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(*this,
                       body(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}
