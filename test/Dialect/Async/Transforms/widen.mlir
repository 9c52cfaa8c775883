// RUN: fa3-opt %s --fa3-pipeline="stop-at=async" --verify-roundtrip | FileCheck %s
// RUN: fa3-opt %s --fa3-pipeline="stop-at=mbarrier" --verify-roundtrip | FileCheck %s --check-prefix=RINGS
// RUN: fa3-opt %s --fa3-pipeline --emit-ptx | FileCheck %s --check-prefix=PTX

// A B whose lines do not run along the sum cannot be multiplied in 8 bits.

// CHECK:      producer registers 40
// CHECK:        fa3_async.produce %[[A:[0-9]+]],
// CHECK:        fa3_async.produce %[[B:[0-9]+]],
// CHECK:      consumers 2 registers 232
// CHECK:        fa3_async.acquire %[[WIDE_A:[0-9]+]]
// CHECK:        fa3_async.acquire %[[WIDE_B:[0-9]+]]
// CHECK:        fa3_async.mma_start {{.*}} : tensor<128x128xf16,
// CHECK:      writers
// CHECK-NEXT:   fa3_async.widen %[[A]] to %[[WIDE_A]]
// CHECK-NEXT:   fa3_async.widen %[[B]] to %[[WIDE_B]]

// RINGS:         writers
// RINGS-COUNT-2:   nvgpu.mbarrier.try_wait.parity
// RINGS-NEXT:      fa3_async.widen_lines
// RINGS-NEXT:      nvvm.fence.proxy
// RINGS-COUNT-2:   fa3_async.arrive_by_warp

// PTX-DAG: cvt.rn.f16x2.e5m2x2
// PTX-DAG: m64n128k16.f32.f16.f16
!bytes = memref<128x128xf8E5M2>
!tile = tensor<128x128xf8E5M2>
gpu.module @kernels {
  fa3.kernel @square(%a: !bytes, %b: !bytes, %c: memref<128x128xf32>) {
    %c0 = arith.constant 0 : index
    %lhs = fa3_tile.load %a[%c0, %c0] dims [0, 1] : !bytes -> !tile
    %rhs = fa3_tile.load %b[%c0, %c0] dims [0, 1] : !bytes -> !tile
    %sum = fa3_tile.mma %lhs, %rhs : !tile, !tile -> tensor<128x128xf32>
    fa3_tile.store %sum, %c[%c0, %c0] dims [0, 1] : tensor<128x128xf32>, memref<128x128xf32>
    fa3.return
  }
}
