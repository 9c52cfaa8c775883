//===- AttnOps.td ------------------------------------------*- tablegen -*-===//
//
// The `attn` dialect: attention and its gradients as one op each, and the steps
// that the passes take them apart into.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_IR_ATTNOPS_TD
#define FA3_DIALECT_ATTN_IR_ATTNOPS_TD

include "fa3/Dialect/Attn/IR/AttnBase.td"
include "fa3/Dialect/Attn/IR/AttnBlockOps.td"
include "fa3/Dialect/Attn/IR/AttnGradientOps.td"

def Attn_AttentionOp : Attn_ReadingOp<"attention",
    (ins Optional<Attn_Integers>:$pages, Attn_Tensor:$output,
         Optional<Attn_State>:$lse, Optional<Attn_State>:$total)> {
  let summary = "Computes `softmax(mask(score(Q Kᵀ))) V`";
  let description = [{
    The loops are `(batch..., query, key, head, value_head)`: any number of batch
    loops (batch, head, group), a position in Q, a position in K and V, the
    dimension that Q and K share, and the one that V and the output share.
    `indexing_maps` has a projected permutation of them for each operand. Q, K
    and V may leave out batch loops, which is how heads are grouped.

    Any of Q, K and V may have 8-bit floats. The others then have one 16-bit type. Their
    scales are factors in `score`, and for V in `weight`.

    `score` maps one f32 dot product to the value that enters the softmax.
    `mask` yields whether a query sees a key. `sink` yields the score of one
    more key, which all queries see and whose value is 0. `weight` yields a factor
    for one probability after the softmax, as dropout does, and has no part in the
    LSE. Each may be absent, and may use `attn.index`, and scalars and tensors from
    outside the op.

    Offsets, lengths, `key_starts` and `pages` say where the sequence of each
    position of loop 0 lies. The queries' offsets and lengths count in units of
    `rows_per_query`. `blocks` lists the blocks of `block_shape` that are not
    wholly hidden. `picks` instead lists, for each query, the positions of the
    keys that it may see. An entry outside the sequence is no key. With `split`,
    the positions of the last batch loop share out the keys, in a way that is not
    specified.

    `lse` is the natural logarithm of the softmax's denominator. A row that sees
    no key has an output of 0 and an `lse` of -inf. With `total`, the denominator
    is `total * exp(lse)`, which loses nothing where scores are large, and a row
    without keys has a `total` of 0. Unless the op is `split`, `lse` is then the row's
    largest score. The contents of the `outs` operands are ignored.

    A sequence's rows are NaN if its offsets, lengths or start, or a count of its
    blocks, lie outside what they measure, or if a region indexes a tensor by a
    position that the tensor lacks. So are the rows that see a key whose page does
    not exist, and all rows if the queries' offsets decrease.

    ```mlir
    %o, %lse = attn.attention
        ins(%q, %k, %v : !qkv, !qkv, !qkv) outs(%o0, %lse0 : !qkv, !lse)
        layout(bshd) scale(0.125) causal
    ```

    docs/attn.md has the details, and the short forms such as `causal`.
  }];
  let regions = (region MaxSizedRegion<1>:$score, MaxSizedRegion<1>:$mask,
                        MaxSizedRegion<1>:$sink, Attn_Weight:$weight);
}

def Attn_OnlineStepOp : Attn_ReadingOp<"online_step",
    (ins F32:$scale, Attn_State:$acc, Attn_State:$max, Attn_State:$sum)> {
  let summary = "Adds some keys to the running state of an online softmax";
  let description = [{
    Has the loops, sequences, blocks, score, mask and weight of `attn.attention`, and
    maps for Q, K and V. With S the masked scores, W the weights and `scale` positive:

    ```
    max' = max(max, rowmax S)
    α    = exp(scale (max - max'))
    P    = exp(scale (S - max'))
    sum' = α sum + rowsum P
    acc' = α acc + (W ∘ P) V
    ```

    `acc` is indexed by `(batch..., query, value_head)`, and `max` and `sum` by
    `(batch..., query)`, less loop 0 where queries are packed. `max` must be
    finite: it starts at the lowest f32, so that a row without keys needs no
    special case. Any `max'` that keeps P in range gives the same attention, so
    a lowering may let it lag, unless the op has the attribute `attn.exact_max`.
  }];
  let regions = (region MaxSizedRegion<1>:$score, MaxSizedRegion<1>:$mask,
                        Attn_Weight:$weight);
}

def Attn_NormalizeOp : Attn_StructuredOp<"normalize", [
    AttrSizedOperandSegments, Attn_Tiling]> {
  let summary = "Turns the state of an online softmax into attention's results";
  let description = [{
    `output` is `acc / sum`, or 0 where `sum` is 0, and `lse` is
    `scale max + log sum`, or with `total` just `scale max`. `indexing_maps` has
    a map for each of them, over the loops of `attn.attention`. A `sink` first
    joins the state as one more score.
  }];
  let regions = (region MaxSizedRegion<1>:$sink);
  let arguments = (ins Attn_State:$acc, Attn_State:$max, Attn_State:$sum,
                       F32:$scale, Attn_Tensor:$output,
                       Optional<Attn_State>:$lse, Optional<Attn_State>:$total,
                       AffineMapArrayAttr:$indexing_maps);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    `ins` `(` $acc `,` $max `,` $sum
    `:` type($acc) `,` type($max) `,` type($sum) `)` `scale` `(` $scale `)`
    `outs` `(` $output (`,` $lse^)? `:` type($output) (`,` type($lse)^)? `)`
    (`total` `(` $total^ `:` type($total) `)`)?
    `maps` $indexing_maps attr-dict-with-keyword `->` type($results)
    (`sink` $sink^)?
  }];
}

def Attn_MergeOp : Attn_Op<"merge", [
    Pure, AttrSizedOperandSegments, DestinationStyleOpInterface]> {
  let summary = "Combines the attentions of the same queries over different keys";
  let description = [{
    `parts` is `[parts, rows..., value size]`. Its row r of part p weighs
    `exp(lses[p, r])`, times `totals[p, r]` if that is given. `output` is the
    weighted mean, and `lse` the logarithm of the weights' sum. A part of weight
    0 may hold anything, and if all are so the results are 0 and -inf. An LSE of
    +inf, which other kernels give a row without keys, also weighs 0.

    ```mlir
    %o, %lse = attn.merge ins(%parts, %lses : tensor<2x?x128xbf16>, tensor<2x?xf32>)
        outs(%o0, %lse0 : tensor<?x128xbf16>, tensor<?xf32>)
        -> tensor<?x128xbf16>, tensor<?xf32>
    ```
  }];
  let arguments = (ins Attn_Tensor:$parts, Attn_State:$lses,
                       Optional<Attn_State>:$totals, Attn_Tensor:$output,
                       Optional<Attn_State>:$lse);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    `ins` `(` $parts `,` $lses (`,` $totals^)?
    `:` type($parts) `,` type($lses) (`,` type($totals)^)? `)`
    `outs` `(` $output (`,` $lse^)? `:` type($output) (`,` type($lse)^)? `)`
    attr-dict `->` type($results)
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable();
    /// Returns a map from (part, rows..., column) for each operand.
    SmallVector<AffineMap> getMaps();
  }];
  let hasVerifier = 1;
}

def Attn_Factors : RankedTensorOf<[F16, BF16, F32, F64]>;

def Attn_AppendOp : Attn_Op<"append", [
    Pure, AttrSizedOperandSegments, DestinationStyleOpInterface,
    AllElementTypesMatch<["key", "value"]>,
    AllElementTypesMatch<["key_cache", "value_cache"]>]> {
  let summary = "Writes new keys and values to a cache, turned by their positions";
  let description = [{
    `key` and `value` are `[batch, length, heads, size]`, or with `offsets` are packed
    into `[tokens, heads, size]`. Token t of sequence b goes to slot `lengths[b] + t`
    of the caches, which are `[batch, capacity, heads, size]`. With `pages` they are
    `[pages, page size, heads, size]`, as for `attn.attention`. All other slots keep
    what the `outs` operands hold. The third result is the new lengths.

    `rotary` has tables of cosines and sines, `[positions, pairs]`. They turn the first
    `2 * pairs` elements of each new key, in pairs that lie `pairs` apart or are
    `interleaved`. A sequence's first new token has the position `positions[b]`, or
    `lengths[b]`. A `query`, which is laid out like the key but may have more heads
    and `query_offsets`, is turned likewise, and is the fourth result. With
    `same_position`, all of a sequence's queries have the first position.

    Caches of 8-bit floats may take wider tokens. After any turn those are divided by
    `key_scales` or `value_scales`, which are `[batch, heads]`, and rounded. What is then too
    large does not saturate: it becomes infinite, or in e4m3 NaN.

    A sequence writes nothing and gets a new length of -1, for which `attn.attention`
    gives NaN, if its length or offsets are out of range, or if a slot, a page or a
    position that it needs does not exist. All do if offsets decrease. The turned
    queries of such a sequence, or of none, are not specified.

    ```mlir
    %k2, %v2, %lengths2, %q2 = attn.append ins(%k, %v : !new, !new)
        lengths(%lengths : !n) pages(%table : !table)
        rotary(%cos, %sin : !angles, !angles) query(%q : !q)
        outs(%k_cache, %v_cache, %lengths, %q : !cache, !cache, !n, !q)
        -> !cache, !cache, !n, !q
    ```

    `has_new_lengths` is for the passes: the third `outs` operand holds the new lengths
    already.
  }];
  let arguments = (ins Attn_Input:$key, Attn_Input:$value, Attn_Integers:$lengths,
                       Optional<Attn_Integers>:$offsets, Optional<Attn_Integers>:$pages,
                       Optional<Attn_Factors>:$cos, Optional<Attn_Factors>:$sin,
                       Optional<Attn_Integers>:$positions, Optional<Attn_Tensor>:$query,
                       Optional<Attn_Integers>:$query_offsets,
                       Optional<Attn_State>:$key_scales, Optional<Attn_State>:$value_scales,
                       Attn_Input:$key_cache, Attn_Input:$value_cache,
                       Attn_Integers:$new_lengths, Optional<Attn_Tensor>:$rotated,
                       UnitAttr:$interleaved, UnitAttr:$same_position,
                       UnitAttr:$has_new_lengths);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    `ins` `(` $key `,` $value `:` type($key) `,` type($value) `)`
    `lengths` `(` $lengths `:` type($lengths) `)`
    (`offsets` `(` $offsets^ `:` type($offsets) `)`)?
    (`pages` `(` $pages^ `:` type($pages) `)`)?
    (`rotary` `(` $cos^ `,` $sin `:` type($cos) `,` type($sin) `)`)?
    (`interleaved` $interleaved^)?
    (`positions` `(` $positions^ `:` type($positions) `)`)?
    (`query` `(` $query^ `:` type($query) `)`)?
    (`query_offsets` `(` $query_offsets^ `:` type($query_offsets) `)`)?
    (`same_position` $same_position^)?
    (`key_scales` `(` $key_scales^ `:` type($key_scales) `)`)?
    (`value_scales` `(` $value_scales^ `:` type($value_scales) `)`)?
    `outs` `(` $key_cache `,` $value_cache `,` $new_lengths (`,` $rotated^)?
    `:` type($key_cache) `,` type($value_cache) `,` type($new_lengths)
    (`,` type($rotated)^)? `)` attr-dict `->` type($results)
  }];
  let extraClassDeclaration = [{
    /// The number of the result that holds the new lengths. The caches come before.
    static constexpr unsigned kNewLengths = 2;

    MutableOperandRange getDpsInitsMutable();
    /// Returns a map for each operand, from names to its sizes, and what errors call it.
    SmallVector<std::pair<AffineMap, StringRef>> getExtents();
    /// Returns the operand that has each sequence's first position.
    Value getFirstPositions() { return getPositions() ? getPositions() : getLengths(); }
  }];
  let hasVerifier = 1;
}

def Attn_JoinOp : Attn_Op<"join", [Pure]> {
  let summary = "Views the runs along one dimension as one long run";
  let description = [{
    Position p along `inner` of the result is position `p mod n` of the source,
    where n is the source's size there, in run `p floordiv n`. The runs are the
    positions along `outer`, where the result has size 1. Or the result has a
    position along `outer` for each row of `table`, whose entries name the runs.
    An entry that names none gives NaN.

    The passes make this op inside a kernel, where it becomes part of the loads
    and stores. Nothing is copied.
  }];
  let arguments = (ins Attn_Input:$source, I32Attr:$outer, I32Attr:$inner,
                       Optional<Attn_Integers>:$table);
  let results = (outs Attn_Input:$result);
  let builders = [OpBuilder<(ins "Value":$source, "unsigned":$outer,
                                 "unsigned":$inner, "Value":$table)>];
  let assemblyFormat = [{
    $source `outer` $outer `inner` $inner (`by` $table^ `:` type($table))?
    attr-dict `from` type($source) `to` type($result)
  }];
  let extraClassDeclaration = [{
    /// Builds a size of the result from those of the operands.
    OpFoldResult getSize(OpBuilder &b, Location loc, unsigned dim);
  }];
  let hasVerifier = 1;
}

def Attn_PartOp : Attn_Op<"part", [
    Pure, AllTypesMatch<["source", "like"]>]> {
  let summary = "Undoes the `attn.join` that made `like`, for other contents";
  let arguments = (ins Attn_Tensor:$source, Attn_Tensor:$like);
  let results = (outs Attn_Tensor:$result);
  let assemblyFormat = [{
    $source `like` $like attr-dict `from` type($source) `to` type($result)
  }];
  let hasVerifier = 1;
}

def Attn_KeepSpansOp : Attn_Op<"keep_spans", [
    Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "Makes a tensor zero outside some spans of one dimension";
  let description = [{
    Each span is its first position along `dim` and the one past its last.
    `--fa3-tile` puts this op on a slice of V, to leave out the keys that no query
    can see: a weight of 0 would not cancel a NaN in them. It becomes part of the
    load.
  }];
  let arguments = (ins Attn_Input:$source, I32Attr:$dim, Variadic<Index>:$spans);
  let results = (outs Attn_Input:$result);
  let assemblyFormat = "$source `dim` $dim `[` $spans `]` attr-dict `:` type($source)";
  let hasVerifier = 1;
}

def Attn_PickOp : Attn_Op<"pick", [Pure]> {
  let summary = "Takes the positions along one dimension that a list names";
  let description = [{
    Position p along `dim` of the result is the source's position `picks[place]`, with p
    added to the last index. It is zero if the list has no such entry, or the source no
    such position. `--fa3-tile` puts this op on slices of K and V, and it becomes part of
    their loads.
  }];
  let arguments = (ins Attn_Input:$source, I32Attr:$dim, Attn_Integers:$picks,
                       Variadic<Index>:$place);
  let results = (outs Attn_Input:$result);
  let assemblyFormat = [{
    $source `dim` $dim `by` $picks `[` $place `]` attr-dict
    `:` type($source) `,` type($picks) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Attn_AccumulateOp : Attn_Op<"accumulate", [AttrSizedOperandSegments]> {
  let summary = "Adds one work item's part of a sum to a buffer, at `offsets`";
  let description = [{
    `--fa3-tile` makes this op for the `query_sum` of an `attn.gradient`. It becomes
    `fa3_tile.accumulate`, which describes the `turn`.
  }];
  let arguments = (ins Attn_State:$part,
                       Arg<MemRefOf<[F32]>, "", [MemRead, MemWrite]>:$dest,
                       Variadic<Index>:$offsets,
                       Arg<Optional<MemRefOf<[I32]>>, "", [MemRead, MemWrite]>:$counts,
                       Variadic<Index>:$place, Optional<Index>:$before,
                       Optional<Index>:$after);
  let assemblyFormat = [{
    $part `,` $dest `[` $offsets `]`
    (`turn` `(` $counts^ `[` $place `]` `from` $before `to` $after `:` type($counts) `)`)?
    attr-dict `:` type($part) `,` type($dest)
  }];
  let hasVerifier = 1;
}

def Attn_StoreOp : Attn_Op<"store", [AllElementTypesMatch<["part", "dest"]>]> {
  let summary = "Writes one work item's part of a buffer, at `offsets`";
  let description = [{
    `--fa3-tile` makes this op for what an `attn.gradient` `stores`.
  }];
  let arguments = (ins Attn_Tensor:$part, Arg<AnyMemRef, "", [MemWrite]>:$dest,
                       Variadic<Index>:$offsets);
  let assemblyFormat = [{
    $part `,` $dest `[` $offsets `]` attr-dict `:` type($part) `,` type($dest)
  }];
  let hasVerifier = 1;
}

defvar Attn_InRegion = ParentOneOf<[
    "AttentionOp", "OnlineStepOp", "NormalizeOp", "BackwardOp", "GradientOp", "SurveyOp"]>;

def Attn_IndexOp : Attn_Op<"index", [
    Pure, Attn_InRegion]> {
  let summary = "The current position in a batch, the query or the key loop";
  let description = [{
    Queries and keys count from the start of their sequence.
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$loop);
  let results = (outs Index:$result);
  let assemblyFormat = "$loop attr-dict";
}

def Attn_LengthOp : Attn_Op<"length", [
    Pure, ParentOneOf<["AttentionOp", "OnlineStepOp", "BackwardOp", "GradientOp", "SurveyOp"]>]> {
  let summary = "How many queries or keys the current sequence has";
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$loop);
  let results = (outs Index:$result);
  let assemblyFormat = "$loop attr-dict";
}

def Attn_DetachOp : Attn_Op<"detach", [
    Pure, Elementwise, SameOperandsAndResultType]> {
  let summary = "Is its operand, but has a derivative of 0";
  let arguments = (ins AnyFloat:$value);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Attn_DropoutOp : Attn_Op<"dropout", [Pure]> {
  let summary = "Draws dropout's factor for one position";
  let description = [{
    Gives 0 with probability `rate`, and otherwise `1 / (1 - rate)`. The rate is first
    rounded to a multiple of 2⁻¹⁶, and one outside [0, 1] gives NaN. The draw depends
    only on the seed, the `stream` and the `row` and `column`, so a backward pass makes
    the same one. docs/training.md defines it.

    ```mlir
    weight {
      ...
      %factor = attn.dropout %rate seed %seed [%batch, %head] at %query, %key
      attn.yield %factor : f32
    }
    ```
  }];
  let arguments = (ins F32:$rate, I64:$seed, Variadic<Index>:$stream, Index:$row,
                       Index:$column);
  let results = (outs F32:$result);
  let assemblyFormat = "$rate `seed` $seed ` ` `[` $stream `]` `at` $row `,` $column attr-dict";
}

def Attn_YieldOp : Attn_Op<"yield", [
    Pure, Terminator,
    Attn_InRegion]> {
  let summary = "Gives the value of a score, mask, sink or weight region";
  let description = [{
    In the score of an `attn.gradient` the `derivative` follows, and for `bins` the
    indices `at` which to add.
  }];
  let arguments = (ins AnyTypeOf<[F32, I1]>:$value, Variadic<AnyTypeOf<[F32, Index]>>:$gradient);
  let builders = [OpBuilder<(ins "Value":$value), [{
    build($_builder, $_state, value, /*gradient=*/ValueRange());
  }]>];
  let assemblyFormat = [{
    $value `` custom<Derivative>($gradient, type($gradient)) attr-dict `:` type($value)
  }];
  let extraClassDeclaration = [{
    Value getDerivative() { return getGradient().empty() ? Value() : getGradient().front(); }
    OperandRange getPlace() { return getGradient().drop_front(getDerivative() ? 1 : 0); }
  }];
  let hasVerifier = 1;
}

#endif // FA3_DIALECT_ATTN_IR_ATTNOPS_TD
