//===- AttnBlockOps.td -------------------------------------*- tablegen -*-===//
//
// The ops that make lists of blocks on the device.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_IR_ATTNBLOCKOPS_TD
#define FA3_DIALECT_ATTN_IR_ATTNBLOCKOPS_TD

include "fa3/Dialect/Attn/IR/AttnBase.td"

def Attn_Tallies : RankedTensorOf<[I64]>;

def Attn_SurveyOp : Attn_ReadingOp<"survey",
    (ins Variadic<Index>:$place, AnyTypeOf<[Attn_Tallies, MemRefOf<[I64]>]>:$tallies),
    [Attn_Tiling, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Counts the pairs of a query and a key that a mask shows, in each block";
  let description = [{
    Has the loops, the maps for Q, K and V and the mask of an `attn.attention`, and takes
    only the sizes of those tensors. `tallies` is `[batch..., blocks of queries, blocks of
    keys]`, for blocks of 128 by 128, and each count is added to it. A batch dimension of
    static size 1 stands for position 0 of its loop.

    A tile of the op lies within one block. It has all tallies as a buffer, and adds `at` a
    place in that.

    ```mlir
    %tallies = attn.survey ins(%q, %k, %v : !qkv, !qkv, !qkv)
        tallies(%zeros : tensor<?x1x?x?xi64>) maps [...] mask { ... } -> tensor<?x1x?x?xi64>
    ```
  }];
  let regions = (region MaxSizedRegion<1>:$score, SizedRegion<1>:$mask, Attn_Weight:$weight);
  let extraClassDeclaration = readingMethods # [{
    static constexpr int64_t kBlockSize = 128;
    bool isTile() { return isa<MemRefType>(getTallies().getType()); }
  }];
}

def Attn_MarkBlocksOp : Attn_Op<"mark_blocks", [Pure, DestinationStyleOpInterface]> {
  let summary = "Turns lists of blocks into a table of all blocks";
  let description = [{
    `lists` has counts and indices, as the `blocks` of `attn.attention` do. The result
    is `[batch..., blocks of queries, blocks of keys]`, and holds 0 for a block that is
    not listed, 1 for a masked one, 2 for a whole one, and 3 for one that is listed
    more than once, or whose row has a count that does not fit its list.
  }];
  let arguments = (ins Variadic<Attn_Integers>:$lists, Attn_Counts:$marks);
  let results = (outs Attn_Counts:$result);
  let assemblyFormat = [{
    `ins` `(` $lists `:` type($lists) `)` `outs` `(` $marks `:` type($marks) `)`
    attr-dict `->` type($result)
  }];
  let extraClassDeclaration = [{
    enum Mark : uint8_t { Hidden, Masked, Whole, Repeated };

    MutableOperandRange getDpsInitsMutable() { return getMarksMutable(); }
  }];
  let hasVerifier = 1;
}

def Attn_ListBlocksOp : Attn_Op<"list_blocks", [Pure, DestinationStyleOpInterface]> {
  let summary = "Lists the visible blocks in each column of a table, or in each row";
  let description = [{
    Reads the columns of the table of `attn.mark_blocks`, `group` at a time, and gives
    the counts and the indices of the masked blocks and then of the whole ones. A group
    is whole if all of its blocks are. Indices ascend, and are followed by -1. The
    counts are -1 where a block is listed more than once.

    A table of i64 has the tallies of `attn.survey` in place of marks. With `by_rows`, the
    table is read as if it were transposed.
  }];
  let arguments = (ins Attn_Integers:$marks, Variadic<Attn_Counts>:$lists, UnitAttr:$by_rows,
                       ConfinedAttr<I32Attr, [IntPositive, IntMaxValue<64>]>:$group);
  let results = (outs Variadic<Attn_Counts>:$results);
  let assemblyFormat = [{
    `ins` `(` $marks `:` type($marks) `)` `outs` `(` $lists `:` type($lists) `)`
    `group` $group (`by_rows` $by_rows^)? attr-dict `->` type($results)
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getListsMutable(); }
    bool hasTallies() { return getMarks().getType().getElementType().isInteger(64); }
  }];
  let hasVerifier = 1;
}

#endif // FA3_DIALECT_ATTN_IR_ATTNBLOCKOPS_TD
