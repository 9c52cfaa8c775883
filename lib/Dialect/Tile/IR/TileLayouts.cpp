//===- TileLayouts.cpp ----------------------------------------------------===//
//
// Implements the `fa3_tile` dialect's layouts and ring type: where each element
// of a tile lives.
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
/// Layouts and rings recur on most lines, so they print as short aliases.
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
  return getFragment() == Fragment::Column ? columns / 4 : columns / 2;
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

static bool fitsRegisters(RankedTensorType tile, Fragment fragment) {
  int64_t rows = tile.getDimSize(0), columns = tile.getDimSize(1);
  bool rowsFit = rows % hopper::kMmaRows == 0 && rows <= hopper::kMaxTmaBox;
  bool columnsFit = columns % hopper::kMmaColumnStep == 0 &&
                    columns <= hopper::kMaxMmaColumns;
  switch (fragment) {
  case Fragment::Accumulator:
    return rowsFit && columnsFit;
  case Fragment::Operand:
    return rowsFit && columnsFit && columns % hopper::kMmaDepth == 0 &&
           isa<Float16Type, BFloat16Type>(tile.getElementType());
  case Fragment::Row:
    return rowsFit && columns == 1;
  case Fragment::Column:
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
  if (!isa<Float16Type, BFloat16Type, Float32Type>(element) &&
      !element.isInteger(8) && !element.isInteger(16) && !element.isInteger(32))
    return false;
  Panels panels(tile);
  return panels.lines <= hopper::kMaxTmaBox &&
         panels.getPanelBytes() % hopper::kPanelAlignment == 0;
}

bool tile::hasFragment(Type type, Fragment fragment) {
  auto registers = getLayout<RegistersAttr>(type);
  return registers && registers.getFragment() == fragment;
}

int64_t tile::countRegisters(RankedTensorType tile) {
  if (getLayout<SharedAttr>(tile) || llvm::is_contained(tile.getShape(), 1))
    return 0;
  Type element = tile.getElementType();
  int64_t bits = element.isIndex() ? 32 : element.getIntOrFloatBitWidth();
  return hopper::kMmaRows * tile.getDimSize(1) / hopper::kWarpgroupSize * bits /
         32;
}
