//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes that turn IR into what the runtime loads.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TARGET_PASSES_TD
#define FA3_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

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

def PackagePass : Pass<"fa3-package", "ModuleOp"> {
  let summary = "Turn each program and its kernels into one gpu.binary";
  let description = [{
    The binary holds the package that the runtime runs: the program's steps, and each
    kernel's image and recipe.

    ```mlir
    fa3.program @call(...) { ... fa3.launch @m::@k ... }
    gpu.binary @m [...]
    // becomes
    gpu.binary @call [#gpu.object<#nvvm.target<chip = "sm_90a">, offload = "FA3KERNL...">]
    ```
  }];
}

#endif // FA3_TARGET_PASSES_TD
