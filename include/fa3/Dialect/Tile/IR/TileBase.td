//===- TileBase.td -----------------------------------------*- tablegen -*-===//
//
// The `fa3_tile` dialect, its layouts and its ring type.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_TILE_IR_TILEBASE_TD
#define FA3_DIALECT_TILE_IR_TILEBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Tile_Dialect : Dialect {
  let name = "fa3_tile";
  let cppNamespace = "::mlir::fa3::tile";
  let summary = "Sequential programs on small static 2-D tensors (internal)";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
}

def Tile_Table : MemRefRankOf<[I32, I64], [2]>;

def Tile_Combiner : I32EnumAttr<"Combiner", "how two floats combine", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Mul", 1, "mul">,
    I32EnumAttrCase<"Max", 2, "max">]> {
  let cppNamespace = Tile_Dialect.cppNamespace;
}

def Tile_Fragment : I32Enum<"Fragment", "what a thread holds of a tile", [
    I32EnumCase<"Accumulator", 0, "acc">,
    I32EnumCase<"Operand", 1, "operand">,
    I32EnumCase<"Row", 2, "row">,
    I32EnumCase<"Column", 3, "column">]> {
  let cppNamespace = Tile_Dialect.cppNamespace;
}

def Tile_RegistersAttr : AttrDef<Tile_Dialect, "Registers"> {
  let mnemonic = "regs";
  let summary = "A tile spread over the registers of the consumer threads";
  let description = [{
    Each consumer warpgroup holds 64 rows.

    - `acc`: as wgmma holds its accumulator. A thread has two rows, and two
      neighbouring columns out of every eight.
    - `operand`: the same elements, with 16-bit neighbours packed in a register,
      as wgmma reads its A operand.
    - `row`: an M x 1 tile. A thread has its two rows.
    - `column`: a 1 x N tile. A thread has its columns.
  }];
  let parameters = (ins EnumParameter<Tile_Fragment>:$fragment);
  let assemblyFormat = "`<` $fragment `>`";
  let extraClassDeclaration = [{
    /// Returns how many elements a thread holds of a tile with `columns`.
    int64_t getNumElements(int64_t columns) const;

    /// Maps (consumer thread, element) to (row, column). The map is the sum of
    /// its values at (thread, 0) and (0, element).
    AffineMap getPositionMap() const;
  }];
}

def Tile_SharedAttr : AttrDef<Tile_Dialect, "Shared"> {
  let mnemonic = "shared";
  let summary = "A tile in shared memory, as TMA writes and wgmma reads it";
  let description = [{
    Dimension `contiguous` is cut into panels of 128 bytes, which follow each
    other in memory. Each has the 128-byte swizzle. Elements have 8, 16 or 32
    bits.
  }];
  let parameters = (ins "unsigned":$contiguous);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Tile_RingType : TypeDef<Tile_Dialect, "Ring"> {
  let mnemonic = "ring";
  let summary = "Slots in shared memory that tiles pass through in order";
  let parameters = (ins "unsigned":$depth, "RankedTensorType":$slot);
  let assemblyFormat = "`<` $depth `,` $slot `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    Panels getPanels() const { return Panels(getSlot()); }
    int64_t getBytes() const { return getDepth() * getPanels().getBytes(); }
  }];
}

class Tile_Of<list<Type> elements, string summary = "tile">
    : Type<And<[StaticShapeTensorOf<elements>.predicate,
                CPred<"::mlir::fa3::tile::isTile($_self)">]>,
           summary # " (a static 2-D tensor that fits its layout)",
           "::mlir::RankedTensorType">;

def Tile_Any : Tile_Of<[AnyType]>;
def Tile_Float : Tile_Of<[F16, BF16, F32], "tile of f16, bf16 or f32">;
def Tile_F32 : Tile_Of<[F32], "tile of f32">;

#endif // FA3_DIALECT_TILE_IR_TILEBASE_TD
