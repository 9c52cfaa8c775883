//===- AttnOps.td ------------------------------------------*- tablegen -*-===//
//
// The `attn` dialect: attention and its gradients as one op each, and the steps
// that the passes take them apart into.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_IR_ATTNOPS_TD
#define FA3_DIALECT_ATTN_IR_ATTNOPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/TilingInterface.td"

def Attn_Dialect : Dialect {
  let name = "attn";
  let cppNamespace = "::mlir::fa3::attn";
  let summary = "Attention on tensors";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::tensor::TensorDialect"];
}

class Attn_Op<string mnemonic, list<Trait> traits = []>
    : Op<Attn_Dialect, mnemonic, traits>;

def Attn_Tensor : RankedTensorOf<[F16, BF16, F32]>;
def Attn_State : RankedTensorOf<[F32]>;

def Attn_Integers : RankedTensorOf<[I32, I64]>;
def Attn_Counts : RankedTensorOf<[I32]>;

// An op without this region has none in its generic form either.
def Attn_Weight : VariadicRegion<SizedRegion<1>>;

def Attn_ScoredOp : OpInterface<"ScoredOp", [DestinationStyleOpInterface]> {
  let cppNamespace = Attn_Dialect.cppNamespace;
  let description = [{
    An op whose first operands are Q, K and V, and whose first regions score and mask
    the products of queries and keys.
  }];
  let methods = [
    InterfaceMethod<"Returns the loops, and how they index the tensors of floats.",
                    "Domain", "getDomain">,
    InterfaceMethod<"Returns the sequences and blocks.", "Coverage", "getCoverage">,
    InterfaceMethod<"", "Region &", "getScore">,
    InterfaceMethod<"", "Region &", "getMask">,
    InterfaceMethod<"Returns no region, or one.", "MutableArrayRef<Region>", "getWeight">,
    InterfaceMethod<"Drops all that `getCoverage` returns, but for pages.",
                    "void", "clearCoverage", (ins), [{}], [{
      $_op.getQueryOffsetsMutable().clear();
      $_op.getQueryLengthsMutable().clear();
      $_op.getKeyOffsetsMutable().clear();
      $_op.getKeyLengthsMutable().clear();
      $_op.getKeyStartsMutable().clear();
      $_op.getBlocksMutable().clear();
      $_op.removeBlockShapeAttr();
      $_op.removeRowsPerQueryAttr();
      $_op.removeSplitAttr();
    }]>];
}

defvar Attn_Tiling = DeclareOpInterfaceMethods<TilingInterface, [
    "getLoopIteratorTypes", "getIterationDomain", "getTiledImplementation",
    "getResultTilePosition"]>;

class Attn_StructuredOp<string mnemonic, list<Trait> traits = []>
    : Attn_Op<mnemonic, !listconcat(traits, [
        RecursiveMemoryEffects, DestinationStyleOpInterface])> {
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  code structuredMethods = [{
    MutableOperandRange getDpsInitsMutable();
    /// Returns the loops, and how they index the tensors of floats.
    Domain getDomain();
  }];
  let extraClassDeclaration = structuredMethods;
}

// An op that reads Q, K and V.
class Attn_ReadingOp<string mnemonic, dag rest, list<Trait> traits = [Attn_Tiling]>
    : Attn_StructuredOp<mnemonic, traits # [
        AttrSizedOperandSegments, Attn_ScoredOp,
        AllElementTypesMatch<["query", "key", "value"]>]> {
  let arguments = !con(
      (ins Attn_Tensor:$query, Attn_Tensor:$key, Attn_Tensor:$value,
           Optional<Attn_Integers>:$query_offsets,
           Optional<Attn_Integers>:$query_lengths,
           Optional<Attn_Integers>:$key_offsets,
           Optional<Attn_Integers>:$key_lengths,
           Optional<Attn_Integers>:$key_starts,
           Variadic<Attn_Integers>:$blocks),
      rest,
      (ins AffineMapArrayAttr:$indexing_maps,
           OptionalAttr<DenseI64ArrayAttr>:$block_shape,
           OptionalAttr<ConfinedAttr<I32Attr, [IntPositive]>>:$rows_per_query,
           UnitAttr:$split));
  let results = (outs Variadic<AnyRankedTensor>:$results);
  // A generated parser holds regions where MLIR cannot clean up after a syntax
  // error, and then writes to freed memory if they resolved a forward reference.
  let hasCustomAssemblyFormat = 1;
  code readingMethods = structuredMethods # [{
    Coverage getCoverage();
  }];
  let extraClassDeclaration = readingMethods;
}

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

    `score` maps one f32 dot product to the value that enters the softmax.
    `mask` yields whether a query sees a key. `sink` yields the score of one
    more key, which all queries see and whose value is 0. `weight` yields a factor
    for one probability after the softmax, as dropout does, and has no part in the
    LSE. Each may be absent, and may use `attn.index`, and scalars and tensors from
    outside the op.

    Offsets, lengths, `key_starts` and `pages` say where the sequence of each
    position of loop 0 lies. The queries' offsets and lengths count in units of
    `rows_per_query`. `blocks` lists the blocks of `block_shape` that are not
    wholly hidden. With `split`, the positions of the last batch loop share out
    the keys, in a way that is not specified.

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

def Attn_Parameter : RankedTensorOf<[F16, BF16, F32, F64], [HasAnyRankOfPred<!range(1, 8)>],
                                    "tensor of rank 1 to 7">;

def Attn_BackwardOp : Attn_ReadingOp<"backward",
    (ins Attn_Tensor:$output, Attn_State:$lse, Attn_Tensor:$output_gradient,
         Optional<Attn_State>:$lse_gradient, Attn_Tensor:$query_gradient,
         Attn_Tensor:$key_gradient, Attn_Tensor:$value_gradient,
         Variadic<Attn_Parameter>:$parameters),
    [AllElementTypesMatch<["query", "output_gradient"]>]> {
  let summary = "Computes the gradients of attention's query, key, value and parameters";
  let description = [{
    Has the clauses and regions of an `attn.attention` with an LSE, but no pages.
    `forward` takes that op's results, and `gradients` those of a loss by them. Each
    gradient has the map of its tensor, and sums over the loops that the map leaves
    out. With S the products of queries and keys, and W what `weight` yields:

    ```
    P  = exp(score(S) - lse)              0 where masked, or where lse is -inf
    δ  = rowsum(dO ∘ output) - dLSE
    dS = score′(S) ∘ P ∘ (W ∘ dO Vᵀ - δ)  0 where masked
    dQ = dS K      dK = dSᵀ Q      dV = (W ∘ P)ᵀ dO
    ```

    An LSE beyond ±512 is coarsely rounded, so there P is taken to be at most 1.
    A sink acts only through the output and the LSE. Those two may also be over more
    keys than this op has, as in ring attention. A query or key that takes no part
    gets a gradient of 0.

    Any further `outs` operand is a parameter: a tensor that the score, the sink or the
    weight reads. Its result is its gradient. Each read adds `P ∘ (W ∘ dO Vᵀ - δ)`, or in the
    weight `P ∘ dO Vᵀ`, times the region's derivative by that read, to the element that it reads.

    ```mlir
    %dq, %dk, %dv = attn.backward ins(%q, %k, %v : !qkv, !qkv, !qkv)
        forward(%o, %lse : !qkv, !lse) gradients(%do : !qkv)
        outs(%q, %k, %v : !qkv, !qkv, !qkv) layout(bshd) scale(0.125) causal
    ```
  }];
  let regions = (region MaxSizedRegion<1>:$score, MaxSizedRegion<1>:$mask,
                        MaxSizedRegion<1>:$sink, Attn_Weight:$weight);
  let extraClassDeclaration = readingMethods # [{
    /// Returns the reads of `parameter` in all regions but the mask.
    SmallVector<tensor::ExtractOp> getReads(Value parameter);
  }];
}

def Attn_Terms : RankedTensorOf<[BF16]>;
def Attn_Bins : RankedTensorOf<[I64]>;
def Attn_Bound : TensorRankOf<[I32], [1]>;
def Attn_Flag : TensorRankOf<[I32], [1]>;

def Attn_GradientOp : Attn_ReadingOp<"gradient",
    (ins Optional<Attn_Integers>:$query_starts, Optional<Attn_Terms>:$terms,
         Optional<Attn_Flag>:$coarse, Optional<Attn_Bound>:$bound,
         Attn_Tensor:$output_gradient, Attn_State:$lse, Attn_State:$delta,
         Optional<AnyTypeOf<[Attn_Bins, MemRefOf<[I64]>]>>:$bins,
         Optional<Attn_Counts>:$turns,
         Optional<Attn_State>:$query_sum, Optional<Attn_Tensor>:$key_sum,
         Optional<Attn_Tensor>:$value_sum, Optional<Attn_Tensor>:$score_sum,
         Optional<Attn_State>:$norms, UnitAttr:$accumulates),
    [Attn_Tiling, AllElementTypesMatch<["query", "output_gradient"]>,
     DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Computes the gradients that are sums along the keys";
  let description = [{
    With P, W and dS as for `attn.backward`, `key_sum` is `dS K` and `value_sum` is
    `(W ∘ P) V`. Either may be absent. The score region yields the score and its
    derivative. There is a map for each tensor of floats. With `accumulates`, the sums
    are added to the `outs` operands.

    As it stands, `key_sum` is dQ. But the formulas stay the same if Q changes places
    with K, and dO with V. The two sums are then dK and dV, and `lse` and `delta` run
    along the key loop. So all that the passes know of keys, such as the bounds that a
    mask gives them, also serves for queries. `query_starts` is what `key_starts`
    becomes.

    `query_sum` is `dSᵀ Q`. After that exchange it is dQ, so one op has all three
    gradients. It cannot go with sequences or blocks. Work items add it to its operand in
    any order, unless there are `turns`: zeros of shape `[batch..., tiles of keys]`. A tile
    has 128 keys up to a head size of 64, and else 64. The sum then starts from nothing, and
    is written in just those tiles whose turn ends above 0. In the others it stands for 0.

    `terms` and `coarse` are those of `attn.delta`, for an exchanged op. They change no result, but let
    the tensor cores subtract δ and the LSE. A tile of the op has all of both.

    For a parameter's gradient, the derivative is by one read of it, and the op has one of
    these in place of the sums above. `score_sum` is dS itself, summed over the batch
    loops that its map leaves out. `norms` has each row's sum of |dS|. Beside those, each
    element of dS may be added to `bins`, `at` the indices that the score yields. It is first
    multiplied by the gain of a `bound`, and rounded to an integer, so that the order of the
    additions does not matter. Some elements may be summed before that. A tile of the op
    has all of `bins` as a buffer.

    `--fa3-differentiate` makes this op, and the next seven.
  }];
  let regions = (region MaxSizedRegion<1>:$score, MaxSizedRegion<1>:$mask,
                        Attn_Weight:$weight);
  let extraClassDeclaration = readingMethods # [{
    /// Returns how many keys share an element of `turns`, which is a tile's.
    static int64_t getKeysPerTurn(int64_t headSize) { return headSize <= 64 ? 128 : 64; }

    void clearCoverage();
    /// Returns the outputs from `key_sum` on. One work item makes all of a tile of them.
    MutableArrayRef<OpOperand> getOwnSums();
    /// Whether the op computes dS, as all but a lone `value_sum` do.
    bool needsSlopes() { return getKeySum() || !getValueSum(); }
    /// Whether the query loop counts what attention calls keys.
    bool isTransposed();
  }];
}

def Attn_DeltaOp : Attn_Op<"delta", [
    Pure, AttrSizedOperandSegments, DestinationStyleOpInterface]> {
  let summary = "Computes `rowsum(dO ∘ output) - dLSE`";
  let description = [{
    `map` takes a position in `output` to that of its row in the result, and so leaves
    out one dimension, which is summed.

    `terms` has the dimensions of δ, but ends in 3 rows and then dimension `along`. The rows
    add up to -δ. With an `lse` and the score's `scale` three more follow, which add up to
    `-lse / scale`, where an LSE of -inf counts as +inf. They are 0 for any other beyond ±512,
    which sets the flag `coarse` to 1. If the scale's size is not between 2⁻³⁰ and 2³⁰, all are 0 and
    the flag becomes 2. The flag has one element, and starts from its operand.

    TMA addresses by 8 terms, so the rows are padded with zeros to a multiple of that. For packed
    queries there are also 8 copies of them, in a dimension before. Copy r is rotated to start with
    query r, so that each sequence is aligned in one.

    The results are any flag, δ, and any terms.
  }];
  let arguments = (ins Attn_Tensor:$output, Attn_Tensor:$output_gradient,
                       Optional<Attn_State>:$lse_gradient, Optional<Attn_State>:$lse,
                       Optional<F32>:$scale, Optional<Attn_Flag>:$coarse, Attn_State:$delta,
                       Optional<Attn_Terms>:$terms, AffineMapAttr:$map,
                       OptionalAttr<I32Attr>:$along);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    `ins` `(` $output `,` $output_gradient (`,` $lse_gradient^)?
    `:` type($output) `,` type($output_gradient) (`,` type($lse_gradient)^)? `)`
    (`lse` `(` $lse^ `:` type($lse) `)`)? (`scale` `(` $scale^ `)`)?
    (`coarse` `(` $coarse^ `:` type($coarse) `)`)? `outs` `(` $delta `:` type($delta) `)`
    (`terms` `(` $terms^ `:` type($terms) `)`)? (`along` $along^)?
    `map` $map attr-dict `->` type($results)
  }];
  let extraClassDeclaration = [{
    /// So many bf16 terms hold an f32.
    static constexpr int64_t kTermsPerFloat = 3;
    /// So many terms make the 16 bytes by which TMA addresses.
    static constexpr int64_t kAlignment = 8;

    /// What the flag says of the LSEs that are left out of the terms.
    enum Flag : uint8_t { None, Coarse, All };
    /// An LSE divided by a scale from 1 / this to this stays far inside the range of floats.
    static constexpr double kLargestScale = 0x1p30;

    static int64_t countTerms(bool hasLse) { return kTermsPerFloat * (hasLse ? 2 : 1); }
    /// Whether `terms` has rotated copies.
    static bool hasCopies(Value terms, Value delta);
    MutableOperandRange getDpsInitsMutable();
    unsigned getSummedDim();
    Value getDeltaResult() { return getResult(getCoarse() ? 1 : 0); }

    /// Takes one entry for each of δ's dimensions, and gives one for each of `terms`.
    template <typename T>
    static SmallVector<T> arrangeTerms(SmallVector<T> entries, unsigned along, T row,
                                       std::optional<T> copy) {
      T last = entries[along];
      entries.erase(entries.begin() + along);
      if (copy)
        entries.push_back(*copy);
      entries.append({row, last});
      return entries;
    }
  }];
  let hasVerifier = 1;
}

def Attn_CollectOp : Attn_Op<"collect", [
    Pure, DestinationStyleOpInterface, AllTypesMatch<["output", "result"]>]> {
  let summary = "Rounds the `query_sum` of an `attn.gradient` that has `turns`";
  let description = [{
    A tile whose turn is 0 is not read, and gives zeros.
  }];
  let arguments = (ins Attn_State:$sums, Attn_Counts:$turns, Attn_Tensor:$output);
  let results = (outs Attn_Tensor:$result);
  let assemblyFormat = [{
    `ins` `(` $sums `,` $turns `:` type($sums) `,` type($turns) `)`
    `outs` `(` $output `:` type($output) `)` attr-dict
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
    int64_t getKeysPerTurn();
  }];
  let hasVerifier = 1;
}

def Attn_SumPartsOp : Attn_Op<"sum_parts", [
    Pure, DestinationStyleOpInterface, AllTypesMatch<["output", "result"]>]> {
  let summary = "Sums matrices along the first dimension of `parts`, in order, and rounds";
  let arguments = (ins Attn_State:$parts, Attn_Tensor:$output);
  let results = (outs Attn_Tensor:$result);
  let assemblyFormat = [{
    `ins` `(` $parts `:` type($parts) `)` `outs` `(` $output `:` type($output) `)` attr-dict
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
  }];
  let hasVerifier = 1;
}

def Attn_BoundOp : Attn_Op<"bound", [
    Pure, DestinationStyleOpInterface, AllTypesMatch<["start", "result"]>]> {
  let summary = "Bounds the sum of `parts` tensors of `norms` like this one";
  let description = [{
    Raises the first element of `start` to the biased f64 exponent of the largest norm
    times the number of norms in all parts. That is 2047 if a norm is not finite. The gain of
    such a bound is the power of two that brings it to 2⁶², or the nearest that an f32 holds.
  }];
  let arguments = (ins Non0RankedTensorOf<[F32]>:$norms, Attn_Bound:$start,
                       ConfinedAttr<I32Attr, [IntPositive]>:$parts);
  let results = (outs Attn_Bound:$result);
  let assemblyFormat = [{
    `ins` `(` $norms `:` type($norms) `)` `outs` `(` $start `:` type($start) `)`
    `parts` $parts attr-dict
  }];
  let extraClassDeclaration = [{
    static constexpr int kNotFinite = 2047;
    /// The gain is 2 to the power of this less the bound.
    static constexpr int kGainOfZero = 62 + 1022;

    MutableOperandRange getDpsInitsMutable() { return getStartMutable(); }
  }];
}

def Attn_SumBinsOp : Attn_Op<"sum_bins", [
    Pure, DestinationStyleOpInterface, AllTypesMatch<["output", "result"]>]> {
  let summary = "Sums `bins` along their first dimension, and divides by the gain of `bound`";
  let description = [{
    All results are NaN if the bound is not finite.
  }];
  let arguments = (ins Attn_Bins:$bins, Attn_Bound:$bound, Attn_Parameter:$output);
  let results = (outs Attn_Parameter:$result);
  let assemblyFormat = [{
    `ins` `(` $bins `,` $bound `:` type($bins) `,` type($bound) `)`
    `outs` `(` $output `:` type($output) `)` attr-dict
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
  }];
  let hasVerifier = 1;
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
  let summary = "Lists the blocks of queries that see each block of keys";
  let description = [{
    Reads the columns of the table of `attn.mark_blocks`, `group` at a time, and gives
    the counts and the indices of the masked blocks and then of the whole ones. A group
    is whole if all of its blocks are. Indices ascend, and are followed by -1. The
    counts are -1 where a block is listed more than once.
  }];
  let arguments = (ins Attn_Counts:$marks, Variadic<Attn_Counts>:$lists,
                       ConfinedAttr<I32Attr, [IntPositive, IntMaxValue<64>]>:$group);
  let results = (outs Variadic<Attn_Counts>:$results);
  let assemblyFormat = [{
    `ins` `(` $marks `:` type($marks) `)` `outs` `(` $lists `:` type($lists) `)`
    `group` $group attr-dict `->` type($results)
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getListsMutable(); }
  }];
  let hasVerifier = 1;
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
    AllElementTypesMatch<["key", "value", "key_cache", "value_cache"]>]> {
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
  let arguments = (ins Attn_Tensor:$key, Attn_Tensor:$value, Attn_Integers:$lengths,
                       Optional<Attn_Integers>:$offsets, Optional<Attn_Integers>:$pages,
                       Optional<Attn_Factors>:$cos, Optional<Attn_Factors>:$sin,
                       Optional<Attn_Integers>:$positions, Optional<Attn_Tensor>:$query,
                       Optional<Attn_Integers>:$query_offsets,
                       Attn_Tensor:$key_cache, Attn_Tensor:$value_cache,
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
  let arguments = (ins Attn_Tensor:$source, I32Attr:$outer, I32Attr:$inner,
                       Optional<Attn_Integers>:$table);
  let results = (outs Attn_Tensor:$result);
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
  let arguments = (ins Attn_Tensor:$source, I32Attr:$dim, Variadic<Index>:$spans);
  let results = (outs Attn_Tensor:$result);
  let assemblyFormat = "$source `dim` $dim `[` $spans `]` attr-dict `:` type($source)";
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

defvar Attn_InRegion = ParentOneOf<[
    "AttentionOp", "OnlineStepOp", "NormalizeOp", "BackwardOp", "GradientOp"]>;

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
    Pure, ParentOneOf<["AttentionOp", "OnlineStepOp", "BackwardOp", "GradientOp"]>]> {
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
