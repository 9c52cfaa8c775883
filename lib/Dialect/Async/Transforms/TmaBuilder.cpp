//===- TmaBuilder.cpp -----------------------------------------------------===//
//
// Implements the TMA copies of a tile. TMA stops only at a tensor's edge, so a
// tile that ends sooner moves in boxes of eight lines and of one.
//
//===----------------------------------------------------------------------===//

#include "TmaBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

static constexpr int64_t kGroup = hopper::kSwizzleLines;

TmaBuilder::TmaBuilder(IndexBuilder &b, const Value &shared, int64_t registers)
    : b(b), shared(shared), copiesAtOnce(registers > 32 ? 8 : 4) {}

Value TmaBuilder::getTensorMap(Value memory, MemRefType box) {
  Value &map = tensorMaps[{memory, box}];
  if (!map) {
    ImplicitLocOpBuilder outside(b.getLoc(), shared.getDefiningOp());
    map = TensorMapOp::create(
        outside,
        b.getType<nvgpu::TensorMapDescriptorType>(
            box, nvgpu::TensorMapSwizzleKind::SWIZZLE_128B,
            nvgpu::TensorMapL2PromoKind::L2PROMO_128B,
            nvgpu::TensorMapOOBKind::OOB_ZERO,
            nvgpu::TensorMapInterleaveKind::INTERLEAVE_NONE),
        memory);
  }
  return map;
}

void TmaBuilder::prefetchTensorMaps() {
  for (auto [_, map] : tensorMaps)
    nvgpu::TmaPrefetchOp::create(b, map, /*predicate=*/Value());
}

/// Copies `count` lines of each panel from line `first` on, which is at
/// `coordinate` in global memory, and likewise in each of `runs`.
void TmaBuilder::copyLines(const Transfer &transfer, Value first, int64_t count,
                           Value coordinate, Copy copy, int64_t runs) {
  const tile::Panels &panels = transfer.panels;
  SmallVector<int64_t> shape(transfer.indices.size(), 1);
  shape[transfer.lineDim] = count;
  if (transfer.wraps)
    shape[*transfer.wraps] = runs;
  shape.back() = panels.width;
  auto box = MemRefType::get(
      shape, tile::getStoredType(getElementTypeOrSelf(transfer.memory)),
      MemRefLayoutAttrInterface(),
      cast<MemRefType>(shared.getType()).getMemorySpace());
  Value offset = b.add(transfer.offset, b.mul(first, hopper::kPanelRowBytes));
  for (int64_t panel : llvm::seq(panels.count)) {
    SmallVector<Value> coordinates = transfer.indices;
    coordinates[transfer.lineDim] = coordinate;
    coordinates.back() = b.add(coordinates.back(), panel * panels.width);
    // TMA lists the contiguous dimension first.
    std::reverse(coordinates.begin(), coordinates.end());
    Value view = memref::ViewOp::create(
        b, box, shared, b.add(offset, panel * panels.getPanelBytes()),
        ValueRange());
    copy(getTensorMap(transfer.memory, box), view, coordinates);
  }
}

void TmaBuilder::copyInPieces(const Transfer &transfer, bool fillsRest,
                              Copy copy) {
  Value limit = b.max(transfer.limit, 0);
  Value start = transfer.indices[transfer.lineDim];
  auto copyPiece = [&](Value line, int64_t count) {
    Value coordinate = b.add(start, line);
    // Zeros come from before the tensor's first line.
    if (fillsRest)
      coordinate = b.select(b.less(line, limit), coordinate, -kGroup);
    copyLines(transfer, line, count, coordinate, copy);
  };
  Value cut = b.sub(limit, b.rem(limit, kGroup));
  b.forEach(0, fillsRest ? b.index(transfer.lines) : cut, kGroup,
            [&](Value line) {
              b.when(b.compare(arith::CmpIPredicate::ne, line, cut),
                     [&] { copyPiece(line, kGroup); });
            });
  b.forEach(cut, fillsRest ? b.add(cut, kGroup) : limit, 1,
            [&](Value line) { copyPiece(line, 1); });
}

/// Builds the position along `wraps` of a run of lines, or -1 if the table
/// names none. An entry that `isInTable` for sure is read without a check.
Value TmaBuilder::findRun(const Transfer &transfer, Value number,
                          bool isInTable) {
  Value origin = transfer.indices[*transfer.wraps];
  if (!transfer.table)
    return b.add(origin, number);
  Type type = getElementTypeOrSelf(transfer.table);
  SmallVector<Value> place = {origin, number};
  Value entry =
      isInTable ? memref::LoadOp::create(b, transfer.table, place).getResult()
                : tile::GatherOp::create(b, type, transfer.table, place);
  Value runs = arith::IndexCastOp::create(
      b, type, b.createOrFold<memref::DimOp>(transfer.memory, *transfer.wraps));
  Value exists = b.compare(arith::CmpIPredicate::ult, entry, runs);
  Value run = arith::IndexCastOp::create(b, b.getIndexType(), entry);
  return b.select(exists, run, -1);
}

/// Copies as many lines from `first` on as the first of `boxes` has that is at
/// most `room`, and returns how many.
Value TmaBuilder::copyLargestBox(const Transfer &transfer, Value first,
                                 Value room, ArrayRef<int64_t> boxes,
                                 Copy copy) {
  if (boxes.size() == 1) {
    copyLines(transfer, first, boxes.front(),
              transfer.indices[transfer.lineDim], copy);
    return b.index(boxes.front());
  }
  auto branch =
      scf::IfOp::create(b, b.getIndexType(), b.less(room, boxes.front()),
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (auto [side, choices] :
       {std::pair(branch.thenBlock(), boxes.drop_front()),
        std::pair(branch.elseBlock(), boxes.take_front())}) {
    b.setInsertionPointToStart(side);
    scf::YieldOp::create(b,
                         copyLargestBox(transfer, first, room, choices, copy));
  }
  return branch.getResult(0);
}

/// Builds how many of the lines are before the limit and in a run.
Value TmaBuilder::countLinesInRuns(const Transfer &transfer) {
  auto getSize = [&](Value memory, int64_t dim) {
    return b.createOrFold<memref::DimOp>(memory, dim);
  };
  Value runs = transfer.table ? getSize(transfer.table, 1)
                              : b.sub(getSize(transfer.memory, *transfer.wraps),
                                      transfer.indices[*transfer.wraps]);
  Value end = b.mul(runs, getSize(transfer.memory, transfer.lineDim));
  Value count =
      b.min(b.sub(end, transfer.indices[transfer.lineDim]), transfer.lines);
  return transfer.limit ? b.min(count, transfer.limit) : count;
}

/// Copies all lines in boxes of `size`, none of which leaves its run. A few
/// runs are found at a time, so that the reads of the table overlap.
void TmaBuilder::copyEqualBoxes(const Transfer &transfer, int64_t size,
                                Copy copy) {
  int64_t length =
      cast<MemRefType>(transfer.memory.getType()).getDimSize(transfer.lineDim);
  int64_t count = transfer.lines / size,
          perTrip = std::clamp<int64_t>(copiesAtOnce / transfer.panels.count, 1,
                                        count);
  while (count % perTrip != 0)
    --perTrip;
  Value start = b.div(transfer.indices[transfer.lineDim], size);
  b.forEach(0, count, perTrip, [&](Value first) {
    auto pieces = llvm::map_to_vector(llvm::seq(perTrip), [&](int64_t i) {
      Value box = b.add(b.add(start, first), i);
      Transfer piece = transfer;
      piece.indices[*transfer.wraps] =
          findRun(transfer, b.div(box, length / size), /*isInTable=*/true);
      piece.indices[transfer.lineDim] = b.mul(b.rem(box, length / size), size);
      return piece;
    });
    for (auto [i, piece] : llvm::enumerate(pieces))
      copyLines(piece, b.mul(b.add(first, static_cast<int64_t>(i)), size), size,
                piece.indices[transfer.lineDim], copy);
  });
}

/// Takes the shortest way that the tile's place in the runs allows.
void TmaBuilder::copyWrapped(const Transfer &transfer, bool fillsRest,
                             Copy copy) {
  auto inAnyBoxes = [&] { copyAnyBoxes(transfer, fillsRest, copy); };
  int64_t length =
      cast<MemRefType>(transfer.memory.getType()).getDimSize(transfer.lineDim);
  if (length < 1)
    return inAnyBoxes();
  int64_t size = std::gcd(length, transfer.lines);
  bool isOneBox =
      size == length && !transfer.table && *transfer.wraps < transfer.lineDim;
  if (!isOneBox && size % kGroup != 0)
    return inAnyBoxes();

  Value start = transfer.indices[transfer.lineDim];
  Value isRegular = b.equal(b.rem(start, size), 0);
  if (Value limit = isOneBox ? transfer.limit : countLinesInRuns(transfer))
    isRegular = b.both(
        isRegular, b.compare(arith::CmpIPredicate::sge, limit, transfer.lines));
  if (transfer.table)
    isRegular = b.both(
        isRegular,
        b.compare(arith::CmpIPredicate::ult, transfer.indices[*transfer.wraps],
                  b.createOrFold<memref::DimOp>(transfer.table, 0)));
  auto regularly = [&] {
    if (!isOneBox)
      return copyEqualBoxes(transfer, size, copy);
    Transfer runs = transfer;
    runs.indices[*transfer.wraps] = findRun(transfer, b.div(start, length));
    copyLines(runs, b.index(0), length, b.index(0), copy,
              transfer.lines / length);
  };
  b.when(isRegular, regularly, inAnyBoxes);
}

/// A box cannot cross the end of a run, so a run of static length gets a box of
/// its own size. Zeros come from before the first run.
void TmaBuilder::copyAnyBoxes(const Transfer &transfer, bool fillsRest,
                              Copy copy) {
  Value length =
      b.createOrFold<memref::DimOp>(transfer.memory, transfer.lineDim);
  SmallVector<int64_t> boxes = {
      std::clamp<int64_t>(getConstantIntValue(length).value_or(transfer.lines),
                          1, transfer.lines),
      kGroup, 1};
  llvm::sort(boxes, std::greater());
  boxes.erase(llvm::unique(boxes), boxes.end());

  Value start = transfer.indices[transfer.lineDim];
  Value limit = countLinesInRuns(transfer);
  length = b.max(length, 1);

  Type index = b.getIndexType();
  auto loop = scf::WhileOp::create(b, index, b.index(0));
  OpBuilder::InsertionGuard guard(b);
  Value next =
      b.createBlock(&loop.getBefore(), {}, index, b.getLoc())->getArgument(0);
  scf::ConditionOp::create(
      b, b.less(next, fillsRest ? b.index(transfer.lines) : limit), next);

  Value line =
      b.createBlock(&loop.getAfter(), {}, index, b.getLoc())->getArgument(0);
  Value position = b.add(start, line), isInside = b.less(line, limit);
  Value inRun = b.rem(position, length),
        run = findRun(transfer, b.div(position, length));
  Transfer piece = transfer;
  piece.indices[transfer.lineDim] = inRun;
  piece.indices[*transfer.wraps] = b.select(isInside, run, -1);
  Value ofRun = b.sub(length, inRun);
  Value inside = b.min(ofRun, b.sub(limit, line));
  Value room = b.select(isInside, inside, b.sub(transfer.lines, line));
  scf::YieldOp::create(
      b, b.add(line, copyLargestBox(piece, line, room, boxes, copy)));
}

void TmaBuilder::copyAll(const Transfer &transfer, bool fillsRest, Copy copy) {
  if (transfer.wraps)
    return copyWrapped(transfer, fillsRest, copy);
  auto copyWhole = [&] {
    copyLines(transfer, b.index(0), transfer.lines,
              transfer.indices[transfer.lineDim], copy);
  };
  if (!transfer.limit)
    return copyWhole();
  b.when(
      b.less(transfer.limit, transfer.lines),
      [&] { copyInPieces(transfer, fillsRest, copy); }, copyWhole);
}

void TmaBuilder::load(const Transfer &transfer, Value barriers, Value barrier) {
  copyAll(transfer, /*fillsRest=*/true,
          [&](Value map, Value view, ValueRange coordinates) {
            nvgpu::TmaAsyncLoadOp::create(b, view, barriers, map, coordinates,
                                          barrier, Value(), Value());
          });
}

void TmaBuilder::store(const Transfer &transfer) {
  copyAll(transfer, /*fillsRest=*/false,
          [&](Value map, Value view, ValueRange coordinates) {
            nvgpu::TmaAsyncStoreOp::create(b, view, map, coordinates, Value());
          });
}
