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

def Tile_BlockRankOp : Tile_Op<"block_rank", [NoMemoryEffect]> {
  let summary = "The number of this block in its cluster, which is 0 or 1";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 0;
}

def Tile_NextItemOp : Tile_Op<"next_item", [MemoryEffects<[MemWrite]>]> {
  let summary = "Takes the next number from a counter that all blocks share";
  let description = [{
    The counter starts at 0 with each launch whose grid has all resident blocks.
    Other launches may use it only with `any_grid`, and then pay for clearing it.
    `ring` says where the number is passed between the block's roles. Both blocks
    of a cluster get the same number.
  }];
  let arguments = (ins Optional<Tile_RingType>:$ring, UnitAttr:$any_grid);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    (`any_grid` $any_grid^)? (`via` `(` $ring^ `:` qualified(type($ring)) `)`)? attr-dict
  }];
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
    zero. So are the rows from `limit` on and, if there are `spans`, those in
    none of them; their memory is not read. A span is a first row and the row
    past its last. `ring` says where the tile is staged and does not change the
    result.

    With `wraps`, the tile's lines go on past the end of their dimension, at its
    start in the next position of dimension `wraps`. With a `table`, the index
    there is a row of it, whose entries name the positions in turn. An entry that
    names none gives zeros, or with `else_nan` NaN.

    With `picks`, row r of the result is row `picks[place]` of a tile that is as
    long as its `limit`, with r added to the last index. It is zero if the list
    has no such entry, or the entry is negative.

    `multicast` promises that the other block of the cluster loads the same tiles,
    in the same order. Each can then fetch half for both.

    ```mlir
    %kt = fa3_tile.load %k[%head, %key, %c0] dims [2, 1]
        : memref<8x?x64xf16> -> tensor<64x128xf16>
    ```
  }];
  let arguments = !con(
      (ins Arg<AnyMemRef, "", [MemRead]>:$source, Variadic<Index>:$indices),
      Tile_Lines, (ins Optional<Tile_RingType>:$ring, UnitAttr:$multicast));
  let results = (outs Tile_Any:$result);
  let builders = [OpBuilder<(ins "Type":$type, "Value":$source, "ValueRange":$indices,
                                 "ArrayRef<int64_t>":$dims), [{
    build($_builder, $_state, type, source, indices, dims, /*wraps=*/IntegerAttr(),
          /*table=*/Value(), /*else_nan=*/false, /*limit=*/Value(), /*spans=*/ValueRange(),
          /*picks=*/Value(), /*place=*/ValueRange(), /*ring=*/Value());
  }]>];
  let assemblyFormat = !strconcat(Tile_LinesFormat, [{
    (`multicast` $multicast^)?
    (`via` `(` $ring^ `:` qualified(type($ring)) `)`)? attr-dict
    `:` type($source) `->` type($result)
  }]);
}

def Tile_GatherOp : Tile_Op<"gather", [Pure]> {
  let summary = "Reads single elements of global memory that nothing writes";
  let description = [{
    Each index is a scalar, or a tile of the result's shape. With only scalars
    the result may be one too. An element outside of the source is zero.

    ```mlir
    %ids = fa3_tile.gather %documents[%batch, %keys : index, tensor<1x128xindex>]
        : memref<?x?xi32> -> tensor<1x128xi32>
    ```
  }];
  let arguments = (ins AnyMemRef:$source,
                       Variadic<AnyTypeOf<[Index, Tile_Of<[Index]>]>>:$indices);
  let results = (outs AnyTypeOf<[Tile_Any, AnyFloat, AnySignlessInteger]>:$result);
  let assemblyFormat = [{
    $source `[` $indices `:` type($indices) `]` attr-dict
    `:` type($source) `->` type($result)
  }];
}

def Tile_ScatterOp : Tile_Op<"scatter"> {
  let summary = "Writes single elements of global memory";
  let description = [{
    The inverse of `gather`. An element outside of the destination is dropped, so an
    index of -1 masks a write. Of elements with the same indices, any one is written.

    With a combiner, all such elements count, also those of other blocks, and their order
    does not matter. `max` raises an i32. `add` rounds an f32 to an integer and adds it to an
    i64. It may first sum some elements with the same indices, in a fixed order.
  }];
  let arguments = (ins AnyTypeOf<[Tile_Any, AnyFloat, AnySignlessInteger]>:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$dest,
                       Variadic<AnyTypeOf<[Index, Tile_Of<[Index]>]>>:$indices,
                       OptionalAttr<Tile_Combiner>:$combiner);
  let assemblyFormat = [{
    ($combiner^)? $value `,` $dest `[` $indices `:` type($indices) `]` attr-dict
    `:` type($value) `,` type($dest)
  }];
}

def Tile_IsSortedOp : Tile_Op<"is_sorted", [Pure]> {
  let summary = "Whether no element of a list of integers is less than the one before";
  let description = [{
    All of a block's threads share the work. So the op must stand outside of the
    block's loops and branches, and runs before its roles part.
  }];
  let arguments = (ins AnyTypeOf<[1DTensorOf<[I32, I64]>,
                                  MemRefRankOf<[I32, I64], [1]>]>:$source);
  let results = (outs I1:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
  let hasVerifier = 0;
}

def Tile_StoreOp : Tile_Op<"store", [AttrSizedOperandSegments]> {
  let summary = "Writes a tile to global memory";
  let description = [{
    The inverse of `load`. Elements past the destination's edge are dropped, and
    so are the rows from `limit` on. A tile of one column may name just the
    dimension of its rows. The slots of `ring` may be wider than the tile, and have
    other elements of the same size.
  }];
  let arguments = (ins Tile_Factor:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$dest,
                       Variadic<Index>:$indices, DenseI64ArrayAttr:$dims,
                       OptionalAttr<I32Attr>:$wraps, Optional<Index>:$limit,
                       Optional<Tile_RingType>:$ring);
  let assemblyFormat = [{
    $value `,` $dest `[` $indices `]` `dims` $dims (`wraps` $wraps^)?
    (`limit` $limit^)?
    (`via` `(` $ring^ `:` qualified(type($ring)) `)`)? attr-dict
    `:` type($value) `,` type($dest)
  }];
}

def Tile_AccumulateOp : Tile_Op<"accumulate", [AttrSizedOperandSegments]> {
  let summary = "Adds a tile to global memory that other work items add to as well";
  let description = [{
    The tile lies as for `store`. Without a `turn`, work items add in any order, so
    the roundings vary from run to run.

    With one, the op waits until `counts[place, 0]` is `before`, adds, and then raises that
    count to `after`. A turn from 0 stores its tile instead, so the sum needs no zeros to
    start from. The work item that the op waits for must differ from its own only by a
    lower last index of the grid. `--fa3-persist` starts such items in order, so none
    waits for one that is not running.

    Later levels add a tile in pieces of 64 rows, and piece n waits only for
    `counts[place, n]`. So the last dimension has a count for each piece, and turns at one
    place must add to the same window.

    ```mlir
    fa3_tile.accumulate %part, %sums[%i, %c0] dims [0, 1]
        turn(%counts[%tile] from %j to %next : memref<?x2xi32>)
        : tensor<128x64xf32>, memref<?x64xf32>
    ```
  }];
  let arguments = !con(
      (ins Tile_F32:$value, Arg<MemRefOf<[F32]>, "", [MemRead, MemWrite]>:$dest,
           Variadic<Index>:$indices, DenseI64ArrayAttr:$dims),
      Tile_Turn, (ins Optional<Tile_RingType>:$ring));
  let assemblyFormat = !strconcat(
      "$value `,` $dest `[` $indices `]` `dims` $dims", Tile_TurnFormat, [{
    (`via` `(` $ring^ `:` qualified(type($ring)) `)`)? attr-dict
    `:` type($value) `,` type($dest)
  }]);
}

def Tile_MmaOp : Tile_Op<"mma", [
    Pure, AttrSizedOperandSegments,
    OptionalTypesMatchWith<"the accumulator has the result's type",
                           "result", "acc", "$_self">]> {
  let summary = "Computes `a * b + acc`, where a missing `acc` is zero";
  let description = [{
    An operand may be read `transposed`. That is free in shared memory, so one
    loaded tile can be summed along its rows by one MMA and along its columns by
    another.

    `plus` adds eight rows of a bf16 tile, from `first_term` on, to every row of the
    result. Three such terms hold an f32, so this adds a number to each column. The
    tensor cores do it in one more step, and no thread has to fetch its columns' numbers.

    A sum of products of 8-bit floats keeps only 13 fraction bits, and is truncated.
  }];
  let arguments = !con(
      (ins Tile_Factor:$a, Tile_Factor:$b, Optional<Tile_F32>:$acc,
           UnitAttr:$transpose_a, UnitAttr:$transpose_b), Tile_Plus);
  let builders = [OpBuilder<(ins "Type":$type, "Value":$a, "Value":$b, "Value":$acc,
                                 CArg<"bool", "false">:$transposeA,
                                 CArg<"bool", "false">:$transposeB), [{
    build($_builder, $_state, type, a, b, acc, transposeA, transposeB, /*terms=*/Value());
  }]>];
  let results = (outs Tile_F32:$result);
  let assemblyFormat = !strconcat([{
    $a (`transposed` $transpose_a^)? `,` $b (`transposed` $transpose_b^)? (`,` $acc^)?
  }], Tile_PlusFormat, "attr-dict `:` type($a) `,` type($b) `->` type($result)");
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
  let hasFolder = 1;
}

def Tile_ColumnsOp : Tile_Op<"columns", [
    Pure, SameOperandsAndResultElementType]> {
  let summary = "Takes the columns of a tile from `first` on, in groups of 8";
  let arguments = (ins Tile_Any:$source,
                       ConfinedAttr<I32Attr, [IntNonNegative]>:$first);
  let results = (outs Tile_Any:$result);
  let assemblyFormat = [{
    $source `from` $first attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_IotaOp : Tile_Op<"iota", [
    Pure, TypesMatchWith<"the start is an element", "result", "start",
                         "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "Is `start + steps[0] * row + steps[1] * column`";
  let arguments = (ins
      AnyTypeOf<[Index, I32, I64, F32]>:$start,
      DefaultValuedAttr<ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>,
                        "{1, 1}">:$steps);
  let results = (outs Tile_Any:$result);
  let assemblyFormat = "$start (`steps` $steps^)? attr-dict `:` type($result)";
  let hasVerifier = 0;
}

def Tile_TanhOp : Tile_Op<"tanh", [Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "Computes `gain * tanh(factor * source)`, fastest up to `tanh(0.5)`";
  let description = [{
    The relative error is about 2^-20. A warp whose arguments are all small
    needs only a polynomial, which leaves the special-function unit free. The
    factor is folded into its coefficients, and the gain is whatever makes the
    leading one -1. That saves an instruction if a factor follows anyway.
  }];
  let arguments = (ins Tile_F32:$source, F32Attr:$factor);
  let results = (outs Tile_F32:$result);
  let assemblyFormat = "$source `times` $factor attr-dict `:` type($source)";
  let extraClassDeclaration = [{
    /// Up to this size, `tanh(x) / x` is within 2^-20.5 of the polynomial in x^2.
    static constexpr double kLargestSmall = 0.5;
    static constexpr double kCoefficients[] = {1, -0.3332815866, 0.1320534871,
                                               -0.0447502627};

    /// Whether the powers of `factor` that the polynomial needs fit an f32.
    static bool isFoldable(double factor) {
      return factor >= 0x1p-11 && factor <= 0x1p4;
    }
    double getGain() {
      return -1 / (kCoefficients[3] * std::pow(getFactorAttr().getValueAsDouble(), 7));
    }
  }];
}

def Tile_KeepSpanOp : Tile_Op<"keep_span", [
    Pure, AllTypesMatch<["source", "result"]>,
    AllTypesMatch<["begins", "ends"]>]> {
  let summary = "Keeps the columns `begins[i]` up to `ends[i]` of each row i";
  let description = [{
    The others become `rest`. Equal to comparing an iota with the two M x 1
    tiles and selecting, but a thread compares nothing for each element.
  }];
  let arguments = (ins Tile_F32:$source,
                       Tile_Of<[Index], "tile of indices">:$begins,
                       Tile_Of<[Index], "tile of indices">:$ends, F32:$rest);
  let results = (outs Tile_F32:$result);
  let assemblyFormat = [{
    $source `from` $begins `to` $ends `else` $rest attr-dict
    `:` type($source) `,` type($ends)
  }];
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

def Tile_AnyOp : Tile_Op<"any", [Pure]> {
  let summary = "Whether any flag is set, in the rows that decide together";
  let description = [{
    Rows decide in groups of an unspecified size, which on the GPU is a warp's.
    So the result may only choose between two ways to compute the same tiles,
    of which the second is right for rows without a flag. Only tiles that do no more than
    guide later such choices may differ. Neither way may touch memory or the tensor cores.
  }];
  let arguments = (ins Variadic<Tile_Of<[I1], "tile of i1">>:$flags);
  let results = (outs I1:$result);
  let assemblyFormat = "$flags attr-dict `:` type($flags)";
  let hasVerifier = 0;
  let hasFolder = 1;
}

def Tile_ReadOp : Tile_Op<"read", [
    Pure, SameOperandsAndResultElementType, SameOperandsAndResultShape]> {
  let summary = "Brings a tile from shared memory to the accumulator layout";
  let arguments = (ins Tile_Any:$source);
  let results = (outs Tile_Any:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Tile_WidenOp : Tile_Op<"widen", [Pure]> {
  let summary = "Extends a loaded tile of 8-bit floats into a slot of `ring`";
  let description = [{
    Equal to `arith.extf`. But it takes no consumer's time or registers, since the writers do
    it from one ring to the other.
  }];
  let arguments = (ins Tile_Byte:$source, Tile_RingType:$ring);
  let results = (outs Tile_Half:$result);
  let assemblyFormat = [{
    $source `via` `(` $ring `:` qualified(type($ring)) `)` attr-dict
    `:` type($source) `->` type($result)
  }];
}

def Tile_PutOp : Tile_Op<"put", [MemoryEffects<[MemWrite]>]> {
  let summary = "Brings a tile from registers to a ring's next slot";
  let description = [{
    A consumer holds only its own rows of a tile. An MMA needs all rows of B, and
    of a transposed A, so those pass through shared memory. The ring must have a
    slot that is not waiting for a `take`.
  }];
  let arguments = (ins Tile_Half:$value,
                       Tile_RingType:$ring);
  let assemblyFormat = [{
    $value `,` $ring attr-dict `:` type($value) `,` qualified(type($ring))
  }];
}

def Tile_TakeOp : Tile_Op<"take", [MemoryEffects<[MemWrite]>]> {
  let summary = "Gives the oldest tile that was put in a ring and not yet taken";
  let arguments = (ins Tile_RingType:$ring);
  let results = (outs Tile_Any:$result);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring)) `->` type($result)";
}

def Tile_ParkOp : Tile_Op<"park"> {
  let summary = "Moves a tile from registers to a ring's only slot";
  let description = [{
    Unlike with `put`, each consumer needs back only its own rows, so none waits for
    another. A `store` through the same ring overwrites the tile. The `first` tile
    that is parked after such a store must say so.
  }];
  let arguments = (ins Tile_Half:$value, Arg<Tile_RingType, "", [MemWrite]>:$ring,
                       UnitAttr:$first);
  let assemblyFormat = [{
    (`first` $first^)? $value `,` $ring attr-dict `:` type($value) `,` qualified(type($ring))
  }];
}

def Tile_UnparkOp : Tile_Op<"unpark"> {
  let summary = "Gives the tile that was last parked in a ring";
  let arguments = (ins Arg<Tile_RingType, "", [MemRead]>:$ring);
  let results = (outs Tile_Half:$result);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring)) `->` type($result)";
}

def Tile_ConvertLayoutOp : Tile_Op<"convert_layout", [
    Pure, SameOperandsAndResultElementType, SameOperandsAndResultShape]> {
  let summary = "Repacks a tile from the accumulator to the operand layout";
  let arguments = (ins Tile_Factor:$source);
  let results = (outs Tile_Factor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

#endif // FA3_DIALECT_TILE_IR_TILEOPS_TD
