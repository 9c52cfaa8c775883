//===- TmaBuilder.cpp -----------------------------------------------------===//
//
// A tile is copied in the first of these ways that applies. Where that depends
// on run-time values, the kernel has both ways and a branch.
//
// 1. One box per panel, if every line is wanted and the lines do not wrap, or
//    wrap over whole consecutive pages (`copyLines`).
// 2. Boxes of one static size, if every line is wanted and no such box crosses
//    the end of a page (`copyEqualBoxes`).
// 3. A loop that picks the largest box that fits: a page, eight lines or one
//    line (`copyAnyBoxes`).
//
// Picked rows always go one by one (`copyPicked`).
//
// A load's barrier expects the bytes of the whole tile, so skipped lines are
// copied too. Their coordinates are negative, for which TMA writes zeros
// without reading memory.
//
//===----------------------------------------------------------------------===//

#include "TmaBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#include <numeric>

#define DEBUG_TYPE "fa3-lower-rings"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// The lines in the box for ragged edges: one period of the swizzle.
static constexpr int64_t kSmallBox = hopper::kSwizzleLines;

TmaBuilder::TmaBuilder(IndexBuilder &b, const Value &shared, int64_t registers)
    : b(b), shared(shared),
      copiesAtOnce(registers >= hopper::kWriterRegisters ? 8 : 4) {}

/// Returns the tensor map for boxes of shape `box` in `memory`. Each is built
/// once, before the roles, so that it dominates the copies of both.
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

MemRefType TmaBuilder::getBox(const Transfer &transfer, int64_t lines,
                              int64_t pages) {
  SmallVector<int64_t> shape(transfer.indices.size(), 1);
  shape[transfer.lineDim] = lines;
  if (transfer.wraps)
    shape[*transfer.wraps] = pages;
  shape.back() = transfer.panels.width;
  return MemRefType::get(
      shape, tile::getStoredType(getElementTypeOrSelf(transfer.memory)),
      MemRefLayoutAttrInterface(),
      cast<MemRefType>(shared.getType()).getMemorySpace());
}

Value TmaBuilder::getMapOfLines(const Transfer &transfer) {
  return getTensorMap(transfer.memory,
                      getBox(transfer, /*lines=*/1, /*pages=*/1));
}

void TmaBuilder::prefetchTensorMaps() {
  for (auto [_, map] : tensorMaps)
    nvgpu::TmaPrefetchOp::create(b, map, /*predicate=*/Value());
}

/// Builds one copy per panel, of `count` lines from each of `pages` consecutive
/// pages. They start at line `first` of the tile, and at `coordinate` along
/// `lineDim` in global memory.
void TmaBuilder::copyLines(const Transfer &transfer, Value first, int64_t count,
                           Value coordinate, const Copy &copy, int64_t pages) {
  assert(count > 0 && count * pages <= transfer.lines &&
         "a box is a part of the tile");
  assert((pages == 1 || transfer.wraps) && "only lines that wrap have pages");
  const tile::Panels &panels = transfer.panels;
  MemRefType box = getBox(transfer, count, pages);
  Value offset = b.add(transfer.offset, b.mul(first, hopper::kPanelRowBytes));
  auto copyPanel = [&](Value panel) {
    SmallVector<Value> coordinates = transfer.indices;
    coordinates[transfer.lineDim] = coordinate;
    coordinates.back() = b.add(coordinates.back(), b.mul(panel, panels.width));
    // TMA lists the contiguous dimension first.
    std::reverse(coordinates.begin(), coordinates.end());
    Value view = memref::ViewOp::create(
        b, box, shared, b.add(offset, b.mul(panel, panels.getPanelBytes())),
        ValueRange());
    copy.build(getTensorMap(transfer.memory, box), view, coordinates);
  };
  int64_t blocks = transfer.isMulticast ? hopper::kClusterSize : 1;
  Value rank = transfer.isMulticast ? tile::BlockRankOp::create(b) : b.index(0);
  for (int64_t group = 0; group < panels.count; group += blocks) {
    Value panel = b.add(rank, group);
    if (group + blocks <= panels.count)
      copyPanel(panel);
    else
      b.when(b.less(panel, panels.count), [&] { copyPanel(panel); });
  }
}

/// Builds the position along `wraps` of the transfer's page `number`, or -1 if
/// the table's entry is not a page of the tensor. With `isInTable`, the caller
/// has shown that the table has that entry, which saves a bounds check.
Value TmaBuilder::findPage(const Transfer &transfer, Value number,
                           bool isInTable) {
  assert(transfer.wraps && "only lines that wrap have pages");
  Value origin = transfer.indices[*transfer.wraps];
  if (!transfer.table)
    return b.add(origin, number);
  Type type = getElementTypeOrSelf(transfer.table);
  SmallVector<Value> place = {origin, number};
  Value entry =
      isInTable ? memref::LoadOp::create(b, transfer.table, place).getResult()
                : tile::GatherOp::create(b, type, transfer.table, place);
  Value pages = arith::IndexCastOp::create(
      b, type, b.createOrFold<memref::DimOp>(transfer.memory, *transfer.wraps));
  Value exists = b.compare(arith::CmpIPredicate::ult, entry, pages);
  Value page = arith::IndexCastOp::create(b, b.getIndexType(), entry);
  return b.select(exists, page, -1);
}

/// Copies the largest of `boxes` that has at most `room` lines, or else the
/// smallest, from line `first` on. Returns the number of lines copied.
Value TmaBuilder::copyLargestBox(const Transfer &transfer, Value first,
                                 Value room, ArrayRef<int64_t> boxes,
                                 const Copy &copy) {
  assert(!boxes.empty() && llvm::is_sorted(boxes, std::greater()) &&
         "boxes are tried from the largest down");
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
  assert(copy.isLoad() && "only a load can fill a missing page");
  Value count = b.min(room, kSmallBox);
  Value offset = b.add(transfer.offset, b.mul(first, hopper::kPanelRowBytes));
  for (int64_t panel : llvm::seq(transfer.panels.count))
    CopyNanOp::create(b, shared,
                      b.add(offset, panel * transfer.panels.getPanelBytes()),
                      count, copy.barriers, copy.barrier);
  return count;
}

/// Builds whether the tile ends before `limit`, which may be null, and lies
/// within a single span, if there are spans.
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

/// Builds how many lines lie between the tile's first and the end of the last
/// page.
Value TmaBuilder::countLinesToLastPage(const Transfer &transfer) {
  auto getSize = [&](Value memory, int64_t dim) {
    return b.createOrFold<memref::DimOp>(memory, dim);
  };
  Value pages = transfer.table
                    ? getSize(transfer.table, 1)
                    : b.sub(getSize(transfer.memory, *transfer.wraps),
                            transfer.indices[*transfer.wraps]);
  Value end = b.mul(pages, getSize(transfer.memory, transfer.lineDim));
  return b.sub(end, transfer.indices[transfer.lineDim]);
}

/// Builds how many of the tile's lines come before both that end and the limit.
Value TmaBuilder::countLinesInPages(const Transfer &transfer) {
  Value count = b.min(countLinesToLastPage(transfer), transfer.lines);
  return transfer.limit ? b.min(count, transfer.limit) : count;
}

/// Copies the tile in boxes of `size` lines, and returns the number of lines
/// copied. That is all of them, except that with `elseNan` the copies stop at a
/// missing page. Each iteration looks up several pages before it copies any, so
/// that the reads of the table overlap.
Value TmaBuilder::copyEqualBoxes(const Transfer &transfer, int64_t size,
                                 const Copy &copy) {
  int64_t pageSize =
      cast<MemRefType>(transfer.memory.getType()).getDimSize(transfer.lineDim);
  assert(pageSize % size == 0 && transfer.lines % size == 0 &&
         "boxes must divide both a page and the tile");
  int64_t count = transfer.lines / size,
          perIteration = std::clamp<int64_t>(
              copiesAtOnce / transfer.panels.count, 1, count);
  while (count % perIteration != 0)
    --perIteration;
  Value start = b.div(transfer.indices[transfer.lineDim], size);
  Value bounds[] = {b.index(0), b.index(count), b.index(perIteration)};
  auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], bounds[0]);
  b.setInsertionPointToStart(loop.getBody());
  Value first = loop.getInductionVar(), done = loop.getRegionIterArg(0);
  Value pagesExist = transfer.elseNan ? b.equal(done, first) : b.boolean(true);
  auto pieces = llvm::map_to_vector(llvm::seq(perIteration), [&](int64_t i) {
    Value box = b.add(b.add(start, first), i);
    Value page =
        findPage(transfer, b.div(box, pageSize / size), /*isInTable=*/true);
    if (transfer.elseNan)
      pagesExist =
          b.both(b.compare(arith::CmpIPredicate::ne, page, -1), pagesExist);
    Transfer piece = transfer;
    piece.indices[*transfer.wraps] = page;
    piece.indices[transfer.lineDim] = b.mul(b.rem(box, pageSize / size), size);
    return piece;
  });
  b.when(pagesExist, [&] {
    for (auto [i, piece] : llvm::enumerate(pieces))
      copyLines(piece, b.mul(b.add(first, static_cast<int64_t>(i)), size), size,
                piece.indices[transfer.lineDim], copy);
  });
  scf::YieldOp::create(b,
                       b.select(pagesExist, b.add(first, perIteration), done));
  b.setInsertionPointAfter(loop);
  return transfer.elseNan ? b.mul(loop.getResult(0), size)
                          : b.index(transfer.lines);
}

/// Copies a tile whose lines wrap. If the page size is static and the tile
/// starts at a box's boundary, the first or the second way applies. The third
/// copies whatever is left.
void TmaBuilder::copyWrapped(const Transfer &transfer, const Copy &copy) {
  int64_t pageSize =
      cast<MemRefType>(transfer.memory.getType()).getDimSize(transfer.lineDim);
  if (pageSize < 1)
    return copyAnyBoxes(transfer, b.index(0), copy);
  int64_t size = std::gcd(pageSize, transfer.lines);
  // A box can span pages only if they are consecutive, and outside the lines in
  // the tensor's order of dimensions.
  bool isOneBox =
      size == pageSize && !transfer.table && *transfer.wraps < transfer.lineDim;
  if (!isOneBox && size % kSmallBox != 0)
    return copyAnyBoxes(transfer, b.index(0), copy);

  LDBG() << transfer.lines << " lines in pages of " << pageSize << " take "
         << (isOneBox ? 1 : transfer.lines / size) << " boxes per panel";
  Value start = transfer.indices[transfer.lineDim];
  Value isRegular = b.equal(b.rem(start, size), 0);
  Value limit = isOneBox ? transfer.limit : countLinesInPages(transfer);
  isRegular = b.both(isRegular, wantsAllLines(transfer, limit));
  if (transfer.table)
    isRegular = b.both(
        isRegular,
        b.compare(arith::CmpIPredicate::ult, transfer.indices[*transfer.wraps],
                  b.createOrFold<memref::DimOp>(transfer.table, 0)));
  auto regularly = [&] {
    if (!isOneBox)
      return copyEqualBoxes(transfer, size, copy);
    Transfer pages = transfer;
    pages.indices[*transfer.wraps] = findPage(transfer, b.div(start, pageSize));
    copyLines(pages, b.index(0), pageSize, b.index(0), copy,
              transfer.lines / pageSize);
    return b.index(transfer.lines);
  };
  Value done = b.choose(isRegular, regularly, [&] { return b.index(0); });
  b.when(b.less(done, transfer.lines),
         [&] { copyAnyBoxes(transfer, done, copy); });
}

/// Copies one box of at most `room` lines from `line` on, and returns the
/// number of lines copied. Unless `isWanted`, the box is read from outside the
/// tensor. A box cannot cross the end of a page, so the largest is one page, or
/// the whole tile if the page size is dynamic.
Value TmaBuilder::copyPiece(const Transfer &transfer, Value line, Value room,
                            Value isWanted, const Copy &copy) {
  Transfer piece = transfer;
  Value position = b.add(transfer.indices[transfer.lineDim], line);
  if (!transfer.wraps) {
    piece.indices[transfer.lineDim] = b.select(isWanted, position, -kSmallBox);
    return copyLargestBox(piece, line, room, {kSmallBox, 1}, copy);
  }

  Value pageSize =
      b.createOrFold<memref::DimOp>(transfer.memory, transfer.lineDim);
  SmallVector<int64_t> boxes = {
      std::clamp<int64_t>(
          getConstantIntValue(pageSize).value_or(transfer.lines), 1,
          transfer.lines),
      kSmallBox, 1};
  llvm::sort(boxes, std::greater());
  boxes.erase(llvm::unique(boxes), boxes.end());
  pageSize = b.max(pageSize, 1);
  Value inPage = b.rem(position, pageSize),
        page = findPage(transfer, b.div(position, pageSize));
  piece.indices[transfer.lineDim] = inPage;
  piece.indices[*transfer.wraps] = b.select(isWanted, page, -1);
  room = b.select(isWanted, b.min(room, b.sub(pageSize, inPage)), room);
  auto inBox = [&] { return copyLargestBox(piece, line, room, boxes, copy); };
  if (!transfer.elseNan)
    return inBox();
  return b.choose(
      b.both(isWanted, b.equal(page, -1)),
      [&] { return copyNan(transfer, line, room, copy); }, inBox);
}

/// Copies the lines from `first` on, in boxes that cross neither the limit nor
/// the edge of a span. A store stops at the limit, and a load fills the tile.
void TmaBuilder::copyAnyBoxes(const Transfer &transfer, Value first,
                              const Copy &copy) {
  Value lines = b.index(transfer.lines);
  Value limit = transfer.wraps   ? countLinesInPages(transfer)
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
  // `end` is the next line at which `isWanted` or `isInSpan` may change.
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

void TmaBuilder::copyPicked(const Transfer &transfer, const Copy &copy) {
  Value limit = transfer.wraps
                    ? b.min(transfer.limit, countLinesToLastPage(transfer))
                    : transfer.limit;
  Value bounds[] = {b.index(0), b.index(transfer.lines), b.index(1)};
  auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2]);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  Value line = loop.getInductionVar();
  Value row = tile::readPick(b, transfer.picks, transfer.place, line, limit);
  Value isWanted =
      b.both(b.less(-1, row), tile::isInSpans(b, row, transfer.spans));
  // `copyPiece` reads at `start + line`, so shift the start to reach `row`.
  Transfer piece = transfer;
  Value &start = piece.indices[transfer.lineDim];
  start = b.add(start, b.sub(b.max(row, 0), line));
  copyPiece(piece, line, b.index(1), isWanted, copy);
}

void TmaBuilder::copyAll(const Transfer &transfer, const Copy &copy) {
  if (transfer.picks)
    return copyPicked(transfer, copy);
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
    Value blocks = transfer.isMulticast
                       ? arith::ConstantIntOp::create(
                             b, (1 << hopper::kClusterSize) - 1, /*width=*/16)
                       : Value();
    nvgpu::TmaAsyncLoadOp::create(b, view, barriers, map, coordinates, barrier,
                                  blocks, /*predicate=*/Value());
  };
  copyAll(transfer, {build, barriers, barrier});
}

void TmaBuilder::store(const Transfer &transfer) {
  auto build = [&](Value map, Value view, ValueRange coordinates) {
    nvgpu::TmaAsyncStoreOp::create(b, view, map, coordinates, Value());
  };
  copyAll(transfer, {build});
}

void TmaBuilder::add(const Transfer &transfer, bool isFirst) {
  auto build = [&](Value map, Value view, ValueRange coordinates) {
    TmaAddOp::create(b, view, map, coordinates, isFirst);
  };
  copyAll(transfer, {build});
}
