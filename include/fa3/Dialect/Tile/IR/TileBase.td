//===- TileBase.td -----------------------------------------*- tablegen -*-===//
//
// The `fa3_tile` dialect with its rationale, its layouts and its ring type.
// TileOps.td has the ops.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_TILE_IR_TILEBASE_TD
#define FA3_DIALECT_TILE_IR_TILEBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tile_Dialect : Dialect {
  let name = "fa3_tile";
  let cppNamespace = "::mlir::fa3::tile";
  let summary = "Sequential programs on small static 2-D tensors (internal)";
  let description = [{
    At this level a kernel is the program of one thread block. It loads tiles,
    multiplies and reduces them, and stores them, in program order. There are no
    threads, no barriers and no attention, so a matmul or an MLP written here
    takes the same lower passes. Elementwise work is `arith` and `math` on
    tensors, and control flow is `scf`.

    ### Terms

    - A *tile* is a static 2-D tensor that fits registers or shared memory.
    - A *work item* is one iteration of the kernel's original grid, such as one
      tile of queries of one head.
    - A *ring* is a circular buffer of *slots* in shared memory. Its depth is
      what other Hopper kernels call the number of stages.
    - A *line* is a row or a column of a tile, whichever is contiguous in
      memory. With the head dimension last, K enters QKᵀ as a D x N tile whose
      lines are columns, and V enters PV as an N x D tile whose lines are rows.
      In both, a line is one key.
    - A *panel* is 128 bytes of every line of a tile, which is the widest box
      that TMA can swizzle.

    ### Rationale

    **Why sequential.** Pipelining and loop splitting reorder and clone ops.
    While a tile is an SSA value, def-use chains decide whether that is legal.
    Once there are barriers, each such rewrite would have to keep a protocol
    intact, so concurrency comes later, in `fa3_async`.

    **Why 2-D only.** Per-row state such as the running max is M x 1, and
    per-column data is 1 x N. The shape then determines the register layout,
    which needs neither propagation nor a search.

    **Why a closed set of layouts.** wgmma and TMA dictate the few that are
    useful. A general scheme of bit matrices would need sizes that are powers of
    two, which good tiles such as 80 or 176 keys are not.

    **Why edges are operands of loads.** Ragged ends, pages and packed heads are
    `limit`, `spans` and `wraps` on a load or store. Tiles stay whole and static,
    and only the code that builds TMA copies sees the difference.

    **Why rare work is an op.** `adjust_rows` means the same as an elementwise
    op, so passes can move it like one. It becomes a warp vote and a branch only
    when it is lowered to threads.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
}

def Tile_Table : MemRefRankOf<[I32, I64], [2]>;

def Tile_Combiner : I32EnumAttr<"Combiner", "how two numbers combine", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Mul", 1, "mul">,
    I32EnumAttrCase<"Max", 2, "max">]> {
  let cppNamespace = Tile_Dialect.cppNamespace;
}

def Tile_Fragment : I32Enum<"Fragment", "what a thread holds of a tile", [
    I32EnumCase<"Accumulator", 0, "acc">,
    I32EnumCase<"Operand", 1, "operand">,
    I32EnumCase<"Row", 2, "row">,
    I32EnumCase<"Column", 3, "column">,
    I32EnumCase<"Lanes", 4, "lanes">]> {
  let cppNamespace = Tile_Dialect.cppNamespace;
}

def Tile_RegistersAttr : AttrDef<Tile_Dialect, "Registers"> {
  let mnemonic = "regs";
  let summary = "A tile spread over the registers of the consumer threads";
  let description = [{
    Each consumer warpgroup holds 64 rows. But where a kernel has a *wide* tile,
    of 64 x 384 or 64 x 512, two consumers hold half of its columns each, and both
    hold all of every other tile.

    - `acc`: as wgmma holds its accumulator. A warp has 16 rows. A thread has
      two of them, eight apart, and two neighbouring columns out of every eight,
      so four neighbouring lanes share a row.
    - `operand`: the same elements, with 16-bit neighbours packed in a register,
      as wgmma reads its A operand. Of 8-bit elements, a thread has four neighbouring
      columns out of every 16.
    - `row`: an M x 1 tile. A thread has its two rows.
    - `column`: a 1 x N tile. A thread has its columns.
    - `lanes`: a 1 x N tile, once in each warp. A lane has two neighbouring
      columns out of every 64, so a broadcast takes shuffles.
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
    The tile's lines run along dimension `contiguous`, which is cut into panels
    of 128 bytes. The panels follow each other in memory, and each has the
    128-byte swizzle. Elements have 8, 16 or 32 bits.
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
def Tile_Factor : Tile_Of<[F8E4M3FN, F8E5M2, F16, BF16, F32], "tile of floats">;
def Tile_Half : Tile_Of<[F16, BF16], "tile of f16 or bf16">;
def Tile_Byte : Tile_Of<[F8E4M3FN, F8E5M2], "tile of 8-bit floats">;
def Tile_F32 : Tile_Of<[F32], "tile of f32">;

def Tile_Counts : MemRefOf<[I32]>;

// The `plus` clause of `fa3_tile.mma`, which `fa3_async.mma_start` repeats.
defvar Tile_Plus = (ins Optional<Tile_Of<[BF16], "tile of bf16">>:$terms,
                        DefaultValuedAttr<I32Attr, "0">:$first_term);
defvar Tile_PlusFormat = [{
  (`plus` `(` $terms^ (`from` $first_term^)? `:` type($terms) `)`)?
}];

// The operands that say which elements a load reads, after its source and indices.
defvar Tile_Lines = (ins DenseI64ArrayAttr:$dims, OptionalAttr<I32Attr>:$wraps,
                         Optional<Tile_Table>:$table, UnitAttr:$else_nan,
                         Optional<Index>:$limit, Variadic<Index>:$spans,
                         Optional<MemRefOf<[I32, I64]>>:$picks, Variadic<Index>:$place);
defvar Tile_LinesFormat = [{
  $source `[` $indices `]` `dims` $dims (`wraps` $wraps^)?
  (`by` `(` $table^ `:` type($table) `)`)? (`else_nan` $else_nan^)?
  (`limit` $limit^)? (`spans` `[` $spans^ `]`)?
  (`picks` `(` $picks^ `[` $place `]` `:` type($picks) `)`)?
}];

// The `turn` clause of `fa3_tile.accumulate`, which other levels repeat.
defvar Tile_Turn = (ins Arg<Optional<Tile_Counts>, "", [MemRead, MemWrite]>:$counts,
                        Variadic<Index>:$place, Optional<Index>:$before,
                        Optional<Index>:$after);
defvar Tile_TurnFormat = [{
  (`turn` `(` $counts^ `[` $place `]` `from` $before `to` $after `:` type($counts) `)`)?
}];

#endif // FA3_DIALECT_TILE_IR_TILEBASE_TD
