// RUN: fa3-opt %s --fa3-serialize --split-input-file --verify-diagnostics | FileCheck %s

#recipe = #fa3.recipe<version = 1, threads = 256, shared_bytes = 0, workspace_bytes = 0,
                      grid = affine_map<()[size, resident] -> (size)>, tensor_maps = []>

// CHECK: fa3.launch @m::@kernel outs(%arg0 : memref<?xf32>) recipe <version = 1, threads = 256
// CHECK: gpu.binary @m {{.*}}chip = "sm_90a"{{.*}}.entry kernel(
func.func @host(%out: memref<?xf32>) {
  fa3.launch @m::@kernel outs(%out : memref<?xf32>)
  return
}

gpu.module @m {
  llvm.func @kernel() attributes {fa3.recipe = #recipe, nvvm.kernel} { llvm.return }
}

// -----

#recipe = #fa3.recipe<version = 1, threads = 256, shared_bytes = 0, workspace_bytes = 0, grid = affine_map<() -> (1)>, tensor_maps = []>

// expected-error @below {{the kernel calls '__nv_tanhf', but nothing is linked into it}}
gpu.module @m {
  llvm.func @__nv_tanhf(f32)
  llvm.func @kernel(%x: f32) attributes {fa3.recipe = #recipe, nvvm.kernel} {
    llvm.call @__nv_tanhf(%x) : (f32) -> ()
    llvm.return
  }
}
