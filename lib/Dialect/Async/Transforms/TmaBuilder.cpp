//===- TmaBuilder.cpp -----------------------------------------------------===//
//
// Implements the TMA copies of a tile. TMA stops only at a tensor's edge, so a
// tile that ends sooner moves in boxes of eight lines and of one.
//
//===----------------------------------------------------------------------===//

#include "TmaBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

static constexpr int64_t kGroup = hopper::kSwizzleLines;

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

/// Copies `count` lines of each panel from line `first` on, which is at
/// `coordinate` in global memory.
void TmaBuilder::copyLines(const Transfer &transfer, Value first, int64_t count,
                           Value coordinate, Copy copy) {
  const tile::Panels &panels = transfer.panels;
  SmallVector<int64_t> shape(transfer.indices.size(), 1);
  shape[transfer.lineDim] = count;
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

void TmaBuilder::copyAll(const Transfer &transfer, bool fillsRest, Copy copy) {
  auto copyWhole = [&] {
    copyLines(transfer, b.index(0), transfer.lines,
              transfer.indices[transfer.lineDim], copy);
  };
  if (!transfer.limit)
    return copyWhole();
  auto branch = scf::IfOp::create(b, b.less(transfer.limit, transfer.lines),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  copyInPieces(transfer, fillsRest, copy);
  b.setInsertionPointToStart(branch.elseBlock());
  copyWhole();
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
