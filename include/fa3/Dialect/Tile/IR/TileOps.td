//===- TileOps.td ------------------------------------------*- tablegen -*-===//
//
// The ops of the `fa3_tile` dialect. Elementwise work on tiles is `arith` and
// `math`, and control flow is `scf`.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_TILE_IR_TILEOPS_TD
#define FA3_DIALECT_TILE_IR_TILEOPS_TD

include "fa3/Dialect/Tile/IR/TileBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

def Tile_ResidentBlocksOp : Tile_Op<"resident_blocks", [Pure]> {
  let summary = "The number of blocks that the device runs at once";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 0;
}

def Tile_RingOp : Tile_Op<"ring"> {
  let summary = "Allocates a ring in the block's shared memory";
  let results = (outs Res<Tile_RingType, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
  let hasVerifier = 0;
}

def Tile_LoadOp : Tile_Op<"load", [AttrSizedOperandSegments]> {
  let summary = "Reads a tile from global memory";
  let description = [{
    The tile starts at `indices`. Its rows run along dimension `dims[0]` of the
    source and its columns along `dims[1]`. Elements past the source's edge are
    zero. `ring` says where the tile is staged and does not change the result.

    ```mlir
    %kt = fa3_tile.load %k[%head, %key, %c0] dims [2, 1]
        : memref<8x?x64xf16> -> tensor<64x128xf16>
    ```
  }];
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$source,
                       Variadic<Index>:$indices, DenseI64ArrayAttr:$dims,
                       Optional<Tile_RingType>:$ring);
  let results = (outs Tile_Float:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` `dims` $dims
    (`via` `(` $ring^ `:` qualified(type($ring)) `)`)? attr-dict
    `:` type($source) `->` type($result)
  }];
}

def Tile_StoreOp : Tile_Op<"store", [AttrSizedOperandSegments]> {
  let summary = "Writes a tile to global memory";
  let description = [{
    The inverse of `load`. Elements past the destination's edge are dropped. A
    tile of one column may name just the dimension of its rows.
  }];
  let arguments = (ins Tile_Float:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$dest,
                       Variadic<Index>:$indices, DenseI64ArrayAttr:$dims,
                       Optional<Tile_RingType>:$ring);
  let assemblyFormat = [{
    $value `,` $dest `[` $indices `]` `dims` $dims
    (`via` `(` $ring^ `:` qualified(type($ring)) `)`)? attr-dict
    `:` type($value) `,` type($dest)
  }];
}

def Tile_MmaOp : Tile_Op<"mma", [
    Pure, OptionalTypesMatchWith<"the accumulator has the result's type",
                                 "result", "acc", "$_self">]> {
  let summary = "Computes `a * b + acc`, where a missing `acc` is zero";
  let arguments = (ins Tile_Float:$a, Tile_Float:$b, Optional<Tile_F32>:$acc);
  let results = (outs Tile_F32:$result);
  let assemblyFormat = [{
    $a `,` $b (`,` $acc^)? attr-dict `:` type($a) `,` type($b) `->` type($result)
  }];
}

def Tile_ReduceOp : Tile_Op<"reduce", [
    Pure, AllTypesMatch<["init", "result"]>]> {
  let summary = "Combines the columns of a tile into `init`";
  let description = [{
    With an M x 1 `init`, reduces each row. With an M x 8 `init`, column j takes
    the columns congruent to j, which needs no exchange between threads. `max`
    ignores NaN. The order of combination is fixed but unspecified.
  }];
  let arguments = (ins Tile_Combiner:$combiner, Tile_F32:$source,
                       Tile_F32:$init);
  let results = (outs Tile_F32:$result);
  let assemblyFormat = [{
    $combiner $source `,` $init attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_BroadcastOp : Tile_Op<"broadcast", [
    Pure, SameOperandsAndResultElementType]> {
  let summary = "Repeats an M x 1 or a 1 x N tile";
  let arguments = (ins Tile_Any:$source);
  let results = (outs Tile_Any:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Tile_IotaOp : Tile_Op<"iota", [Pure]> {
  let summary = "Counts up from `start` along an M x 1 or a 1 x N tile";
  let arguments = (ins Index:$start);
  let results = (outs Tile_Of<[Index], "tile of indices">:$result);
  let assemblyFormat = "$start attr-dict `:` type($result)";
}

def Tile_PrefixOp : Tile_Op<"prefix", [Pure]> {
  let summary = "Is true in the first `lengths[i]` columns of each row i";
  let description = [{
    Equal to comparing an iota with the M x 1 `lengths`, but a thread compares
    with constants and keeps no position per column.
  }];
  let arguments = (ins Tile_Of<[Index], "tile of indices">:$lengths);
  let results = (outs Tile_Of<[I1], "tile of i1">:$result);
  let assemblyFormat = "$lengths attr-dict `:` type($lengths) `->` type($result)";
}

def Tile_AdjustRowsOp : Tile_Op<"adjust_rows", [
    Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "Combines each row with an amount that usually changes nothing";
  let description = [{
    Equal to a broadcast of the M x 1 `amounts` and an elementwise op, except
    for the sign of a zero. A warp skips the work when all its amounts are the
    combiner's identity.
  }];
  let arguments = (ins Tile_Combiner:$combiner, Tile_F32:$source,
                       Tile_F32:$amounts);
  let results = (outs Tile_F32:$result);
  let assemblyFormat = [{
    $combiner $source `,` $amounts attr-dict `:` type($source) `,` type($amounts)
  }];
}

def Tile_ConvertLayoutOp : Tile_Op<"convert_layout", [
    Pure, SameOperandsAndResultElementType, SameOperandsAndResultShape]> {
  let summary = "Repacks a tile from the accumulator to the operand layout";
  let arguments = (ins Tile_Float:$source);
  let results = (outs Tile_Float:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

#endif // FA3_DIALECT_TILE_IR_TILEOPS_TD
