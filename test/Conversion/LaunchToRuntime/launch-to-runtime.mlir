// RUN: fa3-opt %s --fa3-launch-to-runtime --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefixes=CHECK,WAITS --implicit-check-not=@kernels
// RUN: fa3-opt %s --fa3-launch-to-runtime=stream-function=current --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --check-prefixes=CHECK,STREAM

#recipe = #fa3.recipe<version = 1, threads = 128, shared_bytes = 0, workspace_bytes = 0,
                      grid = affine_map<()[rows, resident] -> (rows)>, tensor_maps = []>
!t = memref<?xf16, strided<[2], offset: 8>>

// CHECK: gpu.binary @own
gpu.binary @own [#gpu.object<#nvvm.target, "host">]
gpu.binary @kernels [#gpu.object<#nvvm.target, assembly = "code">]

// CHECK-LABEL: func.func @twice
// WAITS:         %[[ON:.*]] = llvm.mlir.zero
// STREAM:        %[[ON:.*]] = llvm.call @current()
// CHECK:         %[[STACK:.*]] = llvm.intr.stacksave
// CHECK:         memref.extract_strided_metadata %arg1
// CHECK:         llvm.mlir.addressof @[[CACHE:fa3_kernel[_0-9]*]] :
// CHECK:         llvm.alloca {{.*}} x !llvm.struct
// WAITS:         %[[FLAG:.*]] = llvm.mlir.constant(1 : i32)
// STREAM:        %[[FLAG:.*]] = llvm.mlir.constant(0 : i32)
// CHECK-NEXT:    llvm.call @fa3LaunchEmbedded({{.*}}, %[[ON]], %[[FLAG]])
// CHECK-NEXT:    llvm.intr.stackrestore %[[STACK]]
// CHECK:         cf.assert
// CHECK:         llvm.mlir.addressof @[[CACHE]] :
// CHECK:       llvm.mlir.global internal constant @fa3_bytes("FA3KERNL{{.*}}code{{.*}}")
func.func @twice(%scale: f32, %out: !t) {
  fa3.launch @kernels::@k ins(%scale : f32) outs(%out : !t) recipe #recipe
  fa3.launch @kernels::@k ins(%scale : f32) outs(%out : !t) recipe #recipe
  return
}

// -----

#recipe = #fa3.recipe<version = 1, threads = 128, shared_bytes = 0, workspace_bytes = 0,
                      grid = affine_map<()[rows, resident] -> (rows)>, tensor_maps = []>
gpu.binary @kernels [#gpu.object<#nvvm.target, assembly = "code">]

func.func @tensors(%out: tensor<4xf16>) {
  // expected-error @below {{is on tensors; bufferize it first}}
  %0 = fa3.launch @kernels::@k outs(%out : tensor<4xf16>) recipe #recipe -> tensor<4xf16>
  return
}
