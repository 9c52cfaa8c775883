// RUN: fa3-opt %s --fa3-to-nvvm | FileCheck %s
// RUN: fa3-opt %s --fa3-to-nvvm --fa3-serialize --emit-ptx | FileCheck %s --check-prefix=PTX

#recipe = #fa3.recipe<version = 1, threads = 256, shared_bytes = 1024, workspace_bytes = 0, grid = affine_map<() -> (1)>, tensor_maps = []>
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>

// CHECK-LABEL: gpu.module @ours
// CHECK:       llvm.mlir.global external @fa3_shared_memory() {addr_space = 3 : i32, alignment = 1024 : i64}
// CHECK:       nvvm.mbarrier.arrive
// CHECK:       llvm.call_intrinsic "llvm.nvvm.ex2.approx.ftz.f32"
// CHECK-NOT:   tanh
// CHECK:       loop_annotation

// PTX-NOT: .extern .func
// PTX:     .visible .entry kernel(
gpu.module @ours {
  llvm.func @kernel(%out: !llvm.ptr<1>, %x: f32, %n: i32) attributes {fa3.recipe = #recipe, nvvm.kernel} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %bytes = fa3_async.shared_memory : memref<1024xi8, #gpu.address_space<workgroup>>
    %barriers = nvgpu.mbarrier.create -> !barriers
    %token = nvgpu.mbarrier.arrive %barriers[%c0] : !barriers -> !nvgpu.mbarrier.token
    %power = math.exp2 %x fastmath<afn> : f32
    %capped = math.tanh %power : f32
    %count = arith.index_cast %n : i32 to index
    scf.for %i = %c0 to %count step %c1 {
      llvm.store %capped, %out : f32, !llvm.ptr<1>
    }
    llvm.return
  }
}

// CHECK-LABEL: gpu.module @theirs
// CHECK:       math.tanh
gpu.module @theirs {
  func.func @helper(%x: f32) -> f32 {
    %y = math.tanh %x : f32
    return %y : f32
  }
}
