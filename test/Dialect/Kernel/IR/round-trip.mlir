// RUN: fa3-opt %s --verify-roundtrip --mlir-print-local-scope | FileCheck %s

!t = tensor<?x64xf16>

// CHECK:      fa3.launch @source::@kernel ins(%arg0, %arg1 : tensor<?x64xf16>, f32) outs(%arg0 : tensor<?x64xf16>) -> tensor<?x64xf16>
// CHECK-NEXT: fa3.launch @compiled::@kernel outs(%arg2 : memref<?x64xf16>) recipe <version = 1, threads = 256, shared_bytes = 8192, workspace_bytes = 0, grid = affine_map<()[s0, s1, s2] -> (s0, s2)>, tensor_maps = [#fa3.tensor_map<operand = 0, box = [64, 64]>]>
func.func @host(%x: !t, %scale: f32, %buffer: memref<?x64xf16>) -> !t {
  %y = fa3.launch @source::@kernel ins(%x, %scale : !t, f32) outs(%x : !t) -> !t
  fa3.launch @compiled::@kernel outs(%buffer : memref<?x64xf16>)
      recipe <version = 1, threads = 256, shared_bytes = 8192, workspace_bytes = 0,
              grid = affine_map<()[rows, columns, resident] -> (rows, resident)>,
              tensor_maps = [#fa3.tensor_map<operand = 0, box = [64, 64]>]>
  return %y : !t
}

// CHECK: fa3.kernel @kernel(%arg0: tensor<?x64xf16>, %arg1: f32, %arg2: tensor<?x64xf16>) -> tensor<?x64xf16>
gpu.module @source {
  fa3.kernel @kernel(%x: !t, %scale: f32, %out: !t) -> !t {
    fa3.return %out : !t
  }
}

gpu.binary @compiled [#gpu.object<#nvvm.target, assembly = "">]
