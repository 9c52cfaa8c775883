//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes that take a program from one level to the next.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_PASSES_TD
#define FA3_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def FuseAttentionPass : Pass<"fa3-fuse-attention"> {
  let summary = "Fuse matmul, softmax and matmul into attn.attention";
  let description = [{
    Follows a contraction's operands back through views, transposes, broadcasts
    and elementwise ops. Work between the first matmul and the softmax moves
    into the score and mask regions. Matmuls that are provably the attention's
    gradient become an `attn.backward`. What resembles attention and is not fused,
    or could not be compiled, stays as it is and gets a remark.

    ```mlir
    %s = linalg.matmul ins(%q, %kt) outs(%zero)
    %p = linalg.softmax dimension(1) ins(%s) outs(%empty)
    %o = linalg.matmul ins(%p, %v) outs(%zero)
    // becomes
    %o = attn.attention ins(%q, %kt, %v) outs(%empty) maps [...]
    ```

    The result refines the input: a row that is all masked gives 0 and not NaN,
    and 16-bit intermediates become f32. A rounding to fewer bits always stays.
  }];
  let options = [
    Option<"finiteMasks", "finite-masks", "bool", "false",
           "Take a choice of -10000 or less for a mask, as if it were -inf">,
    Option<"fuseF32", "fuse-f32", "bool", "true",
           "Fuse attention on f32 too, which compiles only with a compute-type">];
  let dependentDialects = ["attn::AttnDialect", "cf::ControlFlowDialect",
                           "linalg::LinalgDialect"];
}

def AttnToLinalgPass : Pass<"fa3-attn-to-linalg"> {
  let summary = "Decompose the attn ops to plain linalg";
  let description = [{
    Replaces `attn.attention`, `attn.backward`, `attn.merge` and `attn.append` through
    linalg's `AggregatedOpInterface`. The result needs no GPU, and holds all scores in
    f32. It uses `scf` only for guarded reads and for scatters. The pipeline does not
    run this pass: it is a host's fallback, and a reference for tests.

    ```mlir
    %o = attn.attention ins(%q, %k, %v) outs(%o0) causal
    // becomes
    %s = linalg.generic ins(%q, %k) ...  // then the mask, max, exp and sum
    %o = linalg.generic ins(%p, %v) ...
    ```
  }];
}

def DecomposePass : Pass<"fa3-decompose"> {
  let summary = "Turn a tiled kernel into loads, MMAs and arithmetic on tiles";
  let description = [{
    The last pass that knows attention. The kernel's tensors become memrefs, and
    ragged slices become whole tiles under a mask. A merge, an append, a copy or a
    fill becomes a row-wise program, which one general lowering takes to tiles.

    ```mlir
    %state:3 = attn.online_step ins(%q, %k, %v) ...
    // becomes
    %s = fa3_tile.mma %q, %k
    ...  // score, mask, running max, exp2, running sum
    %acc = fa3_tile.mma %p, %v, %rescaled
    ```
  }];
  let options = [
    Option<"fastMath", "fast-math", "bool", "true",
           "Fold the scale into an FMA, and approximate exp2, log2 and 1/x">,
    Option<"lazyRescale", "lazy-rescale", "bool", "true",
           "Move a row's max only when a score exceeds it by a factor of 256">,
    Option<"guardSoftmax", "guard-softmax", "bool", "true",
           "Look for a tile's max only if its row sums show that it may have "
           "to move. Takes effect with the other two">];
  let dependentDialects = ["tile::TileDialect", "math::MathDialect",
                           "memref::MemRefDialect", "scf::SCFDialect"];
}

def ToThreadsPass : Pass<"fa3-to-threads"> {
  let summary = "Rewrite a block's program as the program of one thread";
  let description = [{
    A tile becomes the scalars that a thread holds of it, roles become branches
    on the warpgroup, and MMAs, turns and reductions become NVVM ops.

    ```mlir
    %s = fa3_async.mma_wait %pending
    // becomes, if one more MMA has started since
    nvvm.wgmma.wait.group.sync.aligned 1
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "NVVM::NVVMDialect",
                           "memref::MemRefDialect", "scf::SCFDialect",
                           "vector::VectorDialect"];
}

def LowerKernelPass : Pass<"fa3-lower-kernel"> {
  let summary = "Give a kernel its machine parameters and its launch recipe";
  let description = [{
    ```mlir
    fa3.kernel @k(%a: memref<?x64xf16>) { scf.forall (%i) in (%n) { ... } }
    // becomes
    llvm.func @k(%map, %address, %sizes..., %strides..., %resident)
        attributes {fa3.recipe = #fa3.recipe<...>} { %i = ctaid.x ... }
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "NVVM::NVVMDialect"];
}

def ToNVVMPass : Pass<"fa3-to-nvvm"> {
  let summary = "Convert fa3's kernels to the LLVM and NVVM dialects";
  let description = [{
    Expands `math` without libdevice, and applies upstream's conversions with a
    32-bit `index`. Other `gpu.module`s are left alone.

    ```mlir
    nvgpu.mbarrier.arrive %empty[%slot]
    // becomes
    nvvm.mbarrier.arrive %address
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "NVVM::NVVMDialect",
                           "cf::ControlFlowDialect", "memref::MemRefDialect"];
}

def LaunchToRuntimePass : Pass<"fa3-launch-to-runtime", "ModuleOp"> {
  let summary = "Turn bufferized launches into calls of fa3's runtime";
  let description = [{
    For a host compiler, after its bufferization and before its conversion to
    LLVM. The buffers must be in memory that the GPU can reach. Each kernel's
    `gpu.binary` becomes a global. A launch that fails prints why, and then fails
    a `cf.assert`.

    ```mlir
    fa3.launch @m::@k ins(%q, %k, %v) outs(%o) recipe ...
    // becomes
    %status = llvm.call @fa3LaunchEmbedded(%cache, %package, ..., %stream, ...)
    ```
  }];
  let options = [
    Option<"streamFunction", "stream-function", "std::string", "",
           "Names a C function, void *(void), that gives the stream to enqueue "
           "on. Without it a launch takes the default stream, and is waited for">];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect"];
}

#endif // FA3_CONVERSION_PASSES_TD
