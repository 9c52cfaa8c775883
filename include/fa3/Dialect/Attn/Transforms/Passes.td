//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes that rewrite attention within the `attn` dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_TRANSFORMS_PASSES_TD
#define FA3_DIALECT_ATTN_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar queryGradient = Option<"queryGradient", "query-gradient", "std::string", "\"auto\"",
    "How dQ is made: recompute, in a kernel of its own, stored, from the dS that the kernel "
    "of dK stores, or by ordered or unordered additions from there. auto takes the fastest "
    "of the first three">;
defvar storedBytes = Option<"storedBytes", "stored-bytes", "unsigned", "1 << 29",
    "The most workspace for stored dS">;
defvar divideSums = Option<"divideSums", "divide-sums", "bool", "true",
    "Give dK and dV of wide heads a consumer each, and not a kernel each">;
defvar foldStatistics = Option<"foldStatistics", "fold-statistics", "bool", "true",
    "Prepare terms, through which the MMAs for dK and dV subtract the LSE and delta">;

defvar surveyMasks = Option<"surveyMasks", "survey-masks", "std::string", "\"auto\"",
    "Whether a first kernel finds the empty and the whole blocks of a mask that has no "
    "bounds: true, false, or auto for where the sizes repay it">;

def SplitKeysPass : Pass<"fa3-split-keys"> {
  let summary = "Share out each attention's keys among parts, and merge those";
  let description = [{
    A few queries against many keys make too few work items to fill the device. This
    pass splits in the host's code, whose compiler then allocates the parts. The pipeline
    leaves that to `--fa3-schedule`.

    ```mlir
    %o = attn.attention ins(%q, %k, %v) outs(%o0)
    // becomes
    %parts, %lses, %totals = attn.attention ins(%q, %k, %v) outs(...) split
    %o = attn.merge ins(%parts, %lses, %totals) outs(...)
    ```
  }];
  let options = [
    Option<"parts", "parts", "unsigned", "0",
           "How many parts, or 0 to choose by the operands' sizes">];
  let dependentDialects = ["linalg::LinalgDialect"];
}

def DifferentiatePass : Pass<"fa3-differentiate"> {
  let summary = "Differentiate each backward's score, and give each gradient its op";
  let description = [{
    The op for dK and dV is that for dQ with queries and keys exchanged. The pipeline
    leaves this rewrite to `--fa3-outline`, which does it inside an `fa3.program`.

    ```mlir
    %dq, %dk, %dv = attn.backward ins(%q, %k, %v) forward(%o, %lse) gradients(%do)
    // becomes
    %delta = attn.delta ins(%o, %do)
    %dq = attn.gradient ins(%q, %k, %v) with(%do, %lse, %delta) key_sum(...)
    %dk, %dv = attn.gradient ins(%k, %q, %do) with(%v, %lse, %delta) key_sum(...) value_sum(...)
    ```

    The second op may instead add dQ to a `query_sum`, which is then rounded, or store dS for the
    first to load, in a loop over chunks of the batch. By default
    a branch on the lengths chooses. If `query-gradient` asks for what is not
    possible, a remark says why.
  }];
  let options = [queryGradient, foldStatistics, surveyMasks, storedBytes, divideSums];
  let dependentDialects = ["KernelDialect", "linalg::LinalgDialect", "math::MathDialect",
                           "scf::SCFDialect"];
}

def OutlinePass : Pass<"fa3-outline", "ModuleOp"> {
  let summary = "Move each attn op into a kernel, and leave a launch";
  let description = [{
    A kernel's `index` has 32 bits, so a range analysis moves each 64-bit op of the
    regions to `index` or to i64. A `math` function whose result feeds a
    comparison, a rounding, a remainder or a conversion moves to f64. An
    `attn.backward` becomes an `fa3.program` that launches several kernels.

    ```mlir
    %o = attn.attention ins(%q, %k, %v) outs(%o0) scale(%scale)
    // becomes
    %o = fa3.launch @fa3_attention::@attention ins(%q, %k, %v, %scale) outs(%o0)
    gpu.module @fa3_attention { fa3.kernel @attention(...) { attn.attention } }
    ```
  }];
  let options = [
    Option<"computeType", "compute-type", "std::string", "",
           "What f32 inputs are rounded to: bf16 or f16. f32 leaves them, and "
           "is only for interpreting the attn and tile levels">,
    queryGradient, foldStatistics, surveyMasks, storedBytes, divideSums,
    Option<"ifNone", "if-none", "std::string", "\"nothing\"",
           "What a module with no kernel gets: nothing, a warning or an error">];
  let dependentDialects = ["KernelDialect", "linalg::LinalgDialect", "math::MathDialect"];
}

def SchedulePass : Pass<"fa3-schedule", "ModuleOp"> {
  let summary = "Choose packed heads, tiles and split keys by each call's sizes";
  let description = [{
    Clones an outlined attention for each schedule that a call may need. An
    `fa3.program` chooses among the clones by the sizes and by the device's
    multiprocessors, and holds the partial results of split keys and the lists of
    blocks that a survey of the mask finds, and any K and V that are widened or
    transposed first.

    ```mlir
    %o = fa3.launch @fa3_attention::@attention ins(%q, %k, %v) outs(%o0)
    // becomes
    %o = fa3.launch @fa3_attention_call ins(%q, %k, %v) outs(%o0)
    fa3.program @fa3_attention_call(...) { scf.if %has_few_rows { ... } else { ... } }
    ```
  }];
  let options = [
    Option<"packHeads", "pack-heads", "std::string", "\"auto\"",
           "Whether a group's heads share a tile: true, false or auto">,
    Option<"keySplits", "key-splits", "unsigned", "0",
           "How many parts the keys are split into, or 0 to choose">,
    Option<"blockM", "block-m", "unsigned", "0",
           "The queries in a tile, if a later pass is told them; else 0">,
    Option<"blockN", "block-n", "unsigned", "0", "The same for its keys">,
    Option<"batchInvariant", "batch-invariant", "bool", "false",
           "Give a row the same bits in all kernels">,
    Option<"fp8Weights", "fp8-weights", "bool", "false",
           "Round the weights to e4m3 where Q, K and V allow it">,
    surveyMasks];
  let dependentDialects = ["KernelDialect", "linalg::LinalgDialect", "scf::SCFDialect"];
}

def OutlineCopiesPass : Pass<"fa3-outline-copies", "ModuleOp"> {
  let summary = "Move each linalg.copy and linalg.fill into a kernel";
  let description = [{
    For a front end that runs a whole function on the GPU, such as `fa3-compile`. The
    pipeline leaves these ops to the host's compiler.

    ```mlir
    %y = linalg.copy ins(%x : tensor<?xf32>) outs(%y0 : tensor<?xbf16>)
    // becomes
    %y = fa3.launch @fa3_copy::@copy ins(%x) outs(%y0)
    ```
  }];
  let dependentDialects = ["KernelDialect", "arith::ArithDialect", "tensor::TensorDialect"];
}

def PackHeadsPass : Pass<"fa3-pack-heads"> {
  let summary = "Make the query heads that share K and V rows of one tile";
  let description = [{
    Row r of a kernel's attention is then query `r floordiv G` of head `r mod G`.

    ```mlir
    %o = attn.attention ins(%q, %k, %v) outs(%o0)
    // becomes
    %rows = attn.attention ins(attn.join %q, %k, %v) outs(attn.join %o0)
    %o = attn.part %rows
    ```
  }];
}

def OnlineSoftmaxPass : Pass<"fa3-online-softmax"> {
  let summary = "Carry a running max and sum instead of passing over rows again";
  let description = [{
    ```mlir
    %o = attn.attention ins(%q, %k, %v) outs(%o0) scale(0.125)
    // becomes
    %state:3 = attn.online_step ins(%q, %k, %v) scale(%c) outs(%zero, %lowest, %zero)
    %o = attn.normalize ins(%state#0, %state#1, %state#2) scale(%c) outs(%o0)
    ```

    A `linalg.softmax` on tensors becomes two `linalg.generic` ops: one finds
    each row's max and sum together, and one divides.
  }];
  let dependentDialects = ["linalg::LinalgDialect", "math::MathDialect"];
}

def TilePass : Pass<"fa3-tile"> {
  let summary = "Tile an online softmax, or a gradient, over queries and keys";
  let description = [{
    The key loop visits only the tiles that the mask, or the lists of blocks, can
    leave visible, and a remark says which those are. A tile's mask becomes
    `whole || mask`, where `whole` is a scalar. Offsets and lengths become the
    places and sizes of slices; where they are out of range, the sums start as
    NaN. V is zero at the keys that the mask's bounds hide from a whole sequence.
    An `attn.gradient` gets the same loops, and one more over the heads that it sums.
    Each step gives its part of a `query_sum` to an `attn.accumulate`.

    ```mlir
    %state:3 = attn.online_step ...
    %o = attn.normalize ...
    // becomes
    %o = scf.forall (%batch, %head, %queries) ... {
      %state:3 = scf.for %keys = %first to %last ... { attn.online_step ... }
      %tile = attn.normalize ...
    }
    ```
  }];
  let options = [
    Option<"blockM", "block-m", "unsigned", "0",
           "Queries in a tile, or 0 to choose the most that fit">,
    Option<"blockN", "block-n", "unsigned", "0",
           "Keys in a tile, or 0 to choose the most that fit">,
    Option<"keyOrder", "key-order", "std::string", "\"auto\"",
           "The order of the key tiles: forward, backward or auto">,
    Option<"clusters", "clusters", "bool", "true",
           "Let a wide output have the 128 rows of a cluster">];
  let dependentDialects = ["bufferization::BufferizationDialect", "linalg::LinalgDialect",
                           "scf::SCFDialect", "tile::TileDialect"];
}

#endif // FA3_DIALECT_ATTN_TRANSFORMS_PASSES_TD
