//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes from concurrent tile programs down to PTX.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_PASSES_TD
#define FA3_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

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
                           "memref::MemRefDialect", "scf::SCFDialect"];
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

def SerializePass : Pass<"fa3-serialize", "ModuleOp"> {
  let summary = "Compile fa3's kernels to gpu.binary ops";
  let description = [{
    Each launch gets its kernel's recipe. Other `gpu.module`s are left alone.

    ```mlir
    gpu.module @m { llvm.func @k(...) attributes {fa3.recipe = ...} }
    // becomes
    gpu.binary @m [#gpu.object<#nvvm.target<chip = "sm_90a">, assembly = "...">]
    ```
  }];
  let options = [
    Option<"format", "format", "std::string", "\"isa\"",
           "isa for PTX, or bin for a cubin, which needs ptxas">];
  let dependentDialects = ["gpu::GPUDialect", "NVVM::NVVMDialect"];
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
    %status = llvm.call @fa3GeneratedLaunch(%cache, %package, ..., %stream, ...)
    ```
  }];
  let options = [
    Option<"streamFunction", "stream-function", "std::string", "",
           "Names a C function, void *(void), that gives the stream to enqueue "
           "on. Without it a launch takes the default stream, and is waited for">];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect",
                           "scf::SCFDialect"];
}

#endif // FA3_CONVERSION_PASSES_TD
