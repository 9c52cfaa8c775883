//===- TmaBuilder.cpp -----------------------------------------------------===//
//
// Implements the TMA copies of a tile. Most tiles move in one box for each
// panel, or for each page. But TMA stops only at a tensor's edge. So a tile of
// which only some lines are wanted goes through a loop, in boxes of eight lines
// and of one, and a load takes the zeros for its other lines from outside the
// tensor.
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
                           Value coordinate, const Copy &copy, int64_t runs) {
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
    copy.build(getTensorMap(transfer.memory, box), view, coordinates);
  }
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
                                 const Copy &copy) {
  if (boxes.size() == 1) {
    copyLines(transfer, first, boxes.front(),
              transfer.indices[transfer.lineDim], copy);
    return b.index(boxes.front());
  }
  return b.choose(
      b.less(room, boxes.front()),
      [&] {
        return copyLargestBox(transfer, first, room, boxes.drop_front(), copy);
      },
      [&] {
        return copyLargestBox(transfer, first, room, boxes.take_front(), copy);
      });
}

/// Fills up to `room` lines from `first` on with NaN, and returns how many.
Value TmaBuilder::copyNan(const Transfer &transfer, Value first, Value room,
                          const Copy &copy) {
  Value count = b.min(room, kGroup);
  Value offset = b.add(transfer.offset, b.mul(first, hopper::kPanelRowBytes));
  for (int64_t panel : llvm::seq(transfer.panels.count))
    CopyNanOp::create(b, shared,
                      b.add(offset, panel * transfer.panels.getPanelBytes()),
                      count, copy.barriers, copy.barrier);
  return count;
}

/// Builds whether neither `limit`, which may be null, nor the spans skip a
/// line.
Value TmaBuilder::wantsAllLines(const Transfer &transfer, Value limit) {
  auto reachesEnd = [&](Value end) {
    return b.compare(arith::CmpIPredicate::sge, end, transfer.lines);
  };
  Value isCovered = b.boolean(transfer.spans.empty());
  for (size_t i = 0; i < transfer.spans.size(); i += 2)
    isCovered = b.either(
        b.both(b.less(transfer.spans[i], 1), reachesEnd(transfer.spans[i + 1])),
        isCovered);
  return limit ? b.both(reachesEnd(limit), isCovered) : isCovered;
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

/// Copies lines in boxes of `size`, none of which leaves its run, and returns
/// how many. That is all, unless the table lacks a run. A few runs are found at
/// a time, so that the reads of the table overlap.
Value TmaBuilder::copyEqualBoxes(const Transfer &transfer, int64_t size,
                                 const Copy &copy) {
  int64_t length =
      cast<MemRefType>(transfer.memory.getType()).getDimSize(transfer.lineDim);
  int64_t count = transfer.lines / size,
          perTrip = std::clamp<int64_t>(copiesAtOnce / transfer.panels.count, 1,
                                        count);
  while (count % perTrip != 0)
    --perTrip;
  Value start = b.div(transfer.indices[transfer.lineDim], size);
  Value bounds[] = {b.index(0), b.index(count), b.index(perTrip)};
  auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], bounds[0]);
  b.setInsertionPointToStart(loop.getBody());
  Value first = loop.getInductionVar(), done = loop.getRegionIterArg(0);
  Value goesOn = transfer.elseNan ? b.equal(done, first) : b.boolean(true);
  auto pieces = llvm::map_to_vector(llvm::seq(perTrip), [&](int64_t i) {
    Value box = b.add(b.add(start, first), i);
    Value run =
        findRun(transfer, b.div(box, length / size), /*isInTable=*/true);
    if (transfer.elseNan)
      goesOn = b.both(b.compare(arith::CmpIPredicate::ne, run, -1), goesOn);
    Transfer piece = transfer;
    piece.indices[*transfer.wraps] = run;
    piece.indices[transfer.lineDim] = b.mul(b.rem(box, length / size), size);
    return piece;
  });
  b.when(goesOn, [&] {
    for (auto [i, piece] : llvm::enumerate(pieces))
      copyLines(piece, b.mul(b.add(first, static_cast<int64_t>(i)), size), size,
                piece.indices[transfer.lineDim], copy);
  });
  scf::YieldOp::create(b, b.select(goesOn, b.add(first, perTrip), done));
  b.setInsertionPointAfter(loop);
  return transfer.elseNan ? b.mul(loop.getResult(0), size)
                          : b.index(transfer.lines);
}

/// Takes the shortest way that the tile's place in the runs allows.
void TmaBuilder::copyWrapped(const Transfer &transfer, const Copy &copy) {
  int64_t length =
      cast<MemRefType>(transfer.memory.getType()).getDimSize(transfer.lineDim);
  if (length < 1)
    return copyAnyBoxes(transfer, b.index(0), copy);
  int64_t size = std::gcd(length, transfer.lines);
  bool isOneBox =
      size == length && !transfer.table && *transfer.wraps < transfer.lineDim;
  if (!isOneBox && size % kGroup != 0)
    return copyAnyBoxes(transfer, b.index(0), copy);

  Value start = transfer.indices[transfer.lineDim];
  Value isRegular = b.equal(b.rem(start, size), 0);
  Value limit = isOneBox ? transfer.limit : countLinesInRuns(transfer);
  isRegular = b.both(isRegular, wantsAllLines(transfer, limit));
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
    return b.index(transfer.lines);
  };
  Value done = b.choose(isRegular, regularly, [&] { return b.index(0); });
  b.when(b.less(done, transfer.lines),
         [&] { copyAnyBoxes(transfer, done, copy); });
}

/// Copies one box of at most `room` lines from `line` on, or zeros unless they
/// are wanted, and returns how many lines it has. A box cannot cross the end of
/// a run, so a run of static length gets a box of its own size.
Value TmaBuilder::copyPiece(const Transfer &transfer, Value line, Value room,
                            Value isWanted, const Copy &copy) {
  Transfer piece = transfer;
  Value position = b.add(transfer.indices[transfer.lineDim], line);
  if (!transfer.wraps) {
    piece.indices[transfer.lineDim] = b.select(isWanted, position, -kGroup);
    return copyLargestBox(piece, line, room, {kGroup, 1}, copy);
  }

  Value length =
      b.createOrFold<memref::DimOp>(transfer.memory, transfer.lineDim);
  SmallVector<int64_t> boxes = {
      std::clamp<int64_t>(getConstantIntValue(length).value_or(transfer.lines),
                          1, transfer.lines),
      kGroup, 1};
  llvm::sort(boxes, std::greater());
  boxes.erase(llvm::unique(boxes), boxes.end());
  length = b.max(length, 1);
  Value inRun = b.rem(position, length),
        run = findRun(transfer, b.div(position, length));
  piece.indices[transfer.lineDim] = inRun;
  piece.indices[*transfer.wraps] = b.select(isWanted, run, -1);
  room = b.select(isWanted, b.min(room, b.sub(length, inRun)), room);
  auto inBox = [&] { return copyLargestBox(piece, line, room, boxes, copy); };
  if (!transfer.elseNan)
    return inBox();
  return b.choose(
      b.both(isWanted, b.equal(run, -1)),
      [&] { return copyNan(transfer, line, room, copy); }, inBox);
}

/// Copies the lines from `first` on, in pieces that cross neither the limit nor
/// the edge of a span.
void TmaBuilder::copyAnyBoxes(const Transfer &transfer, Value first,
                              const Copy &copy) {
  Value lines = b.index(transfer.lines);
  Value limit = transfer.wraps   ? countLinesInRuns(transfer)
                : transfer.limit ? b.min(transfer.limit, lines)
                                 : lines;

  Type index = b.getIndexType();
  auto loop = scf::WhileOp::create(b, index, first);
  OpBuilder::InsertionGuard guard(b);
  Value next =
      b.createBlock(&loop.getBefore(), {}, index, b.getLoc())->getArgument(0);
  scf::ConditionOp::create(b, b.less(next, copy.isLoad() ? lines : limit),
                           next);

  Value line =
      b.createBlock(&loop.getAfter(), {}, index, b.getLoc())->getArgument(0);
  Value isWanted = copy.isLoad() ? b.less(line, limit) : b.boolean(true);
  Value end = b.select(isWanted, limit, lines);
  Value isInSpan = b.boolean(transfer.spans.empty());
  for (size_t i = 0; i < transfer.spans.size(); i += 2) {
    Value begin = transfer.spans[i], past = transfer.spans[i + 1];
    Value isBefore = b.less(line, begin), isUnfinished = b.less(line, past);
    isInSpan = b.either(
        b.both(b.bitXor(isBefore, b.boolean(true)), isUnfinished), isInSpan);
    end = b.min(end,
                b.select(isBefore, begin, b.select(isUnfinished, past, end)));
  }
  Value count = copyPiece(transfer, line, b.sub(end, line),
                          b.both(isWanted, isInSpan), copy);
  scf::YieldOp::create(b, b.add(line, count));
}

void TmaBuilder::copyAll(const Transfer &transfer, const Copy &copy) {
  if (transfer.wraps)
    return copyWrapped(transfer, copy);
  auto copyWhole = [&] {
    copyLines(transfer, b.index(0), transfer.lines,
              transfer.indices[transfer.lineDim], copy);
  };
  if (!transfer.limit && transfer.spans.empty())
    return copyWhole();
  b.when(wantsAllLines(transfer, transfer.limit), copyWhole,
         [&] { copyAnyBoxes(transfer, b.index(0), copy); });
}

void TmaBuilder::load(const Transfer &transfer, Value barriers, Value barrier) {
  auto build = [&](Value map, Value view, ValueRange coordinates) {
    nvgpu::TmaAsyncLoadOp::create(b, view, barriers, map, coordinates, barrier,
                                  Value(), Value());
  };
  copyAll(transfer, {build, barriers, barrier});
}

void TmaBuilder::store(const Transfer &transfer) {
  auto build = [&](Value map, Value view, ValueRange coordinates) {
    nvgpu::TmaAsyncStoreOp::create(b, view, map, coordinates, Value());
  };
  copyAll(transfer, {build});
}
