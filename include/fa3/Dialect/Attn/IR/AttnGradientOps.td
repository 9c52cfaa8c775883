//===- AttnGradientOps.td ----------------------------------*- tablegen -*-===//
//
// The backward pass as one op, and the ops that it is expanded to.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_IR_ATTNGRADIENTOPS_TD
#define FA3_DIALECT_ATTN_IR_ATTNGRADIENTOPS_TD

include "fa3/Dialect/Attn/IR/AttnBase.td"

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
         Optional<Attn_Tensor>:$loads, Optional<Attn_State>:$collects,
         Optional<Attn_Counts>:$final_turns,
         Optional<AnyTypeOf<[Attn_Bins, MemRefOf<[I64]>]>>:$bins,
         Optional<Attn_Counts>:$turns,
         Optional<Attn_State>:$query_sum, Optional<Attn_Tensor>:$stores,
         Optional<Attn_Tensor>:$key_sum,
         Optional<Attn_Tensor>:$value_sum, Optional<Attn_Tensor>:$score_sum,
         Optional<Attn_State>:$norms, UnitAttr:$accumulates, UnitAttr:$unscaled),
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
    gradients. It cannot go with blocks or `key_starts`. Work items add it to its operand in
    any order, unless there are `turns`: zeros of shape `[batch..., tiles of keys, 2]`. A tile
    has 128 keys up to a head size of 64, and else 64. The sum then starts from nothing, and
    is written in just those tiles whose first count ends above 0. In the others it stands for 0.

    The op for dQ then `collects` that sum as its `key_sum`, `after` any turns, and computes no
    score. No tile of the sum is shared by two packed sequences: sequence s, whose offset lies
    in tile t, starts at tile t + s + 1. Both ops give only NaN if any offsets decrease.

    Or the op `stores` dS, and the op for dQ `loads` it in place of computing it. That tensor
    has every batch loop, and may be longer than the queries and the keys. It is defined only where
    the mask holds. Neither goes with sequences or blocks.

    With `unscaled`, that dS or that sum lacks the score's derivative, which must be the same
    everywhere.

    `terms` and `coarse` are those of `attn.delta`, for an exchanged op. They change no result, but let
    the tensor cores subtract δ and the LSE. A tile of the op has all of both.

    For a parameter's gradient, the derivative is by one read of it, and the op has one of
    these in place of the sums above. `score_sum` is dS itself, summed over the batch
    loops that its map leaves out. `norms` has each row's sum of |dS|. Beside those, each
    element of dS may be added to `bins`, `at` the indices that the score yields. It is first
    multiplied by the gain of a `bound`, and rounded to an integer, so that the order of the
    additions does not matter. Some elements may be summed before that. A tile of the op
    has all of `bins` as a buffer.

    `--fa3-differentiate` makes this op, and those that it takes its operands from.
  }];
  let regions = (region MaxSizedRegion<1>:$score, MaxSizedRegion<1>:$mask,
                        Attn_Weight:$weight);
  let extraClassDeclaration = readingMethods # [{
    /// The last size of `turns`. Each consumer adds its piece of a tile in a turn of its own.
    static constexpr int64_t kCountsPerTurn = 2;
    /// Returns how many keys share a row of `turns`, which is a tile's.
    static int64_t getKeysPerTurn(int64_t headSize) { return headSize <= 64 ? 128 : 64; }

    void clearCoverage();
    /// Returns the dS that the op `stores` or `loads`, or null.
    OpOperand *getStored();
    /// Returns the `query_sum` or what the op `collects`, or null.
    OpOperand *getSharedSum();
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

#endif // FA3_DIALECT_ATTN_IR_ATTNGRADIENTOPS_TD
