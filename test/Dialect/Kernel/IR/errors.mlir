// RUN: fa3-opt %s --split-input-file --verify-diagnostics

func.func @missing(%x: memref<8xf32>) {
  // expected-error @below {{names no kernel: @m::@k}}
  fa3.launch @m::@k outs(%x : memref<8xf32>)
  return
}

// -----

func.func @wrong_shape(%x: memref<8xf32>) {
  // expected-error @below {{operand 0 is 'memref<8xf32>', but the kernel takes 'memref<9xf32>'}}
  fa3.launch @m::@k outs(%x : memref<8xf32>)
  return
}
gpu.module @m {
  fa3.kernel @k(%x: memref<9xf32>) { fa3.return }
}

// -----

func.func @no_recipe(%x: memref<8xf32>) {
  // expected-error @below {{needs a recipe to launch a binary}}
  fa3.launch @m::@k outs(%x : memref<8xf32>)
  return
}
gpu.binary @m [#gpu.object<#nvvm.target, assembly = "">]

// -----

// expected-error @below {{recipe has version 2, but this fa3 reads version 1}}
#recipe = #fa3.recipe<version = 2, threads = 1, shared_bytes = 0, workspace_bytes = 0, grid = affine_map<() -> (1)>, tensor_maps = []>

// -----

func.func @grid(%x: memref<8xf32>) {
  // expected-error @below {{recipe's grid must have 2 symbols}}
  fa3.launch @m::@k outs(%x : memref<8xf32>) recipe <version = 1, threads = 1, shared_bytes = 0, workspace_bytes = 0,
                                                     grid = affine_map<() -> (1)>, tensor_maps = []>
  return
}

// -----

gpu.module @m {
  fa3.kernel @k(%x: memref<?x64xf16>, %i: index) {
    // expected-error @below {{must be inside the kernel's scf.forall}}
    %t = fa3_tile.load %x[%i, %i] dims [0, 1] : memref<?x64xf16> -> tensor<64x64xf16>
    scf.forall (%block) in (2) {}
    fa3.return
  }
}
