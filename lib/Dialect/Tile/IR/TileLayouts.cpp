//===- TileLayouts.cpp ----------------------------------------------------===//
//
// Says where each element of a tile lives, and which shapes each layout can
// hold. This file also registers the `fa3_tile` dialect, whose description in
// TileBase.td defines "line" and "panel".
//
// All register layouts derive from wgmma's accumulator. A warp holds 16 rows.
// In each group of 8 columns, its lanes (T) hold these elements (e):
//
//   column    0     1     2     3     4     5     6     7
//   row 0    T0.e0 T0.e1 T1.e0 T1.e1 T2.e0 T2.e1 T3.e0 T3.e1
//   row 1    T4.e0 T4.e1 T5.e0 ...
//   ...
//   row 8    T0.e2 T0.e3 T1.e2 T1.e3 T2.e2 T2.e3 T3.e2 T3.e3
//
// The next group of columns has e4 to e7, and so on. An M x 1 or a 1 x N tile
// is replicated, so that a thread has the rows or the columns that it would
// have of an accumulator. A broadcast then moves no data between threads. Only
// the `lanes` layout saves that replication within a warp.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

#include "fa3/Dialect/Tile/IR/TileDialect.cpp.inc"
#include "fa3/Dialect/Tile/IR/TileEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "fa3/Dialect/Tile/IR/TileAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "fa3/Dialect/Tile/IR/TileTypes.cpp.inc"

namespace {
/// Layouts and rings appear in the types of most ops, so they print as short
/// aliases.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (auto registers = dyn_cast<RegistersAttr>(attr))
      os << stringifyFragment(registers.getFragment());
    else if (auto shared = dyn_cast<SharedAttr>(attr))
      os << (shared.getContiguous() == 1 ? "shared" : "shared_t");
    else
      return AliasResult::NoAlias;
    return AliasResult::FinalAlias;
  }

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    if (!isa<RingType>(type))
      return AliasResult::NoAlias;
    os << "ring";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void TileDialect::initialize() {
  addAttributes<RegistersAttr, SharedAttr>();
  addTypes<RingType>();
  addOperations<
#define GET_OP_LIST
#include "fa3/Dialect/Tile/IR/TileOps.cpp.inc"
      >();
  addInterfaces<Aliases>();
}

int64_t RegistersAttr::getNumElements(int64_t columns) const {
  if (getFragment() == Fragment::Row)
    return 2;
  if (getFragment() == Fragment::Lanes)
    return 2 * llvm::divideCeilSigned(columns, 2 * hopper::kWarpSize);
  return getFragment() == Fragment::Column ? columns / 4
                                           : hopper::getOwnColumns(columns) / 2;
}

AffineMap RegistersAttr::getPositionMap() const {
  AffineExpr thread, element;
  bindDims(getContext(), thread, element);
  AffineExpr zero = getAffineConstantExpr(0, getContext());
  AffineExpr lane = thread % hopper::kWarpSize;
  AffineExpr row = thread.floorDiv(hopper::kWarpSize) * 16 + lane.floorDiv(4);
  AffineExpr column = thread % 4 * 2 + element % 2;
  auto position = [&](AffineExpr i, AffineExpr j) {
    return AffineMap::get(2, 0, {i, j}, getContext());
  };
  if (getFragment() == Fragment::Row)
    return position(row + element * 8, zero);
  if (getFragment() == Fragment::Column)
    return position(zero, column + element.floorDiv(2) * 8);
  if (getFragment() == Fragment::Lanes)
    return position(zero, (lane + element.floorDiv(2) * hopper::kWarpSize) * 2 +
                              element % 2);
  return position(row + element.floorDiv(2) % 2 * 8,
                  column + element.floorDiv(4) * 8);
}

LogicalResult SharedAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned contiguous) {
  if (contiguous > 1)
    return emitError() << "the contiguous dimension must be 0 or 1";
  return success();
}

LogicalResult RingType::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned depth, RankedTensorType slot) {
  if (depth == 0)
    return emitError() << "a ring needs at least one slot";
  if (!getLayout<SharedAttr>(slot) || !isTile(slot))
    return emitError() << "a slot must be a tile with a shared layout";
  return success();
}

Type tile::getStoredType(Type element) {
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : element;
}

Panels::Panels(RankedTensorType tile)
    : contiguous(getLayout<SharedAttr>(tile).getContiguous()),
      elementBytes(tile.getElementTypeBitWidth() / 8),
      width(hopper::kPanelRowBytes / elementBytes),
      count(llvm::divideCeilSigned(tile.getDimSize(contiguous), width)),
      lines(tile.getDimSize(1 - contiguous)) {}

bool tile::isWide(Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  return tile && tile.getRank() == 2 && !getLayout<SharedAttr>(tile) &&
         tile.getDimSize(1) > hopper::kMaxMmaColumns;
}

/// Whether `tile` divides evenly among the threads of up to four consumers, so
/// that each has the result of one wgmma.
static bool fitsRegisters(RankedTensorType tile, Fragment fragment) {
  int64_t rows = tile.getDimSize(0), columns = tile.getDimSize(1);
  bool rowsFit = rows % hopper::kMmaRows == 0 && rows <= hopper::kMaxTmaBox;
  bool columnsFit = columns % hopper::kMmaColumnStep == 0 &&
                    columns <= hopper::kMaxMmaColumns;
  switch (fragment) {
  case Fragment::Accumulator:
    return isWide(tile)
               ? rows == hopper::kMmaRows && columns <= hopper::kMaxColumns &&
                     columns % hopper::kWideColumnStep == 0
               : rowsFit && columnsFit;
  case Fragment::Operand:
    return rowsFit && columnsFit &&
           isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type>(
               tile.getElementType()) &&
           columns % hopper::getMmaDepth(tile.getElementTypeBitWidth()) == 0;
  case Fragment::Row:
    return rowsFit && columns == 1;
  case Fragment::Column:
  case Fragment::Lanes:
    return rows == 1 && columnsFit;
  }
  llvm_unreachable("unknown fragment");
}

bool tile::isTile(Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  if (!tile || tile.getRank() != 2 || tile.getDimSize(0) <= 0 ||
      tile.getDimSize(1) <= 0 || !tile.getElementType().isIntOrIndexOrFloat())
    return false;
  if (auto registers = getLayout<RegistersAttr>(tile))
    return fitsRegisters(tile, registers.getFragment());
  if (!getLayout<SharedAttr>(tile))
    return !tile.getEncoding();
  Type element = tile.getElementType();
  if (!isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type,
           Float32Type>(element) &&
      !element.isInteger(8) && !element.isInteger(16) && !element.isInteger(32))
    return false;
  // A panel must fit one TMA box, and leave the next panel aligned.
  Panels panels(tile);
  return panels.lines <= hopper::kMaxTmaBox &&
         panels.getPanelBytes() % hopper::kPanelAlignment == 0;
}

bool tile::hasFragment(Type type, Fragment fragment) {
  auto registers = getLayout<RegistersAttr>(type);
  return registers && registers.getFragment() == fragment;
}
