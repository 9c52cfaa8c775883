// RUN: fa3-opt %s --fa3-lower-rings --canonicalize | FileCheck %s

!tile = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!ring = !fa3_tile.ring<2, !tile>
!m = memref<?x64xf16>

// B is held only while A is, and takes A's barriers. C is held for longer.
// CHECK:      %[[FULL:.*]] = nvgpu.mbarrier.create {{.*}}num_barriers = 4
// CHECK-NEXT: %[[EMPTY:.*]] = nvgpu.mbarrier.create
// CHECK-COUNT-2: nvgpu.mbarrier.init %[[FULL]][%{{.*}}], %c2
// CHECK-COUNT-2: nvgpu.mbarrier.init %[[FULL]][%{{.*}}], %c1
// CHECK:      producer
// CHECK:        try_wait.parity %[[EMPTY]]
// CHECK:        nvgpu.tma.async.load
// CHECK-NOT:    try_wait
// CHECK:        nvgpu.tma.async.load
// CHECK:        try_wait.parity %[[EMPTY]]
// CHECK:      consumers
// CHECK-COUNT-2: try_wait.parity %[[FULL]]
// CHECK-NOT:    try_wait
// CHECK-COUNT-2: arrive.expect_tx %[[EMPTY]]
// CHECK-NOT:    arrive
gpu.module @kernels {
  fa3.kernel @loads(%m: !m, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %as = fa3_tile.ring : !ring
    %bs = fa3_tile.ring : !ring
    %cs = fa3_tile.ring : !ring
    fa3_async.roles producer registers 24 {
      scf.for %i = %c0 to %n step %c1 {
        fa3_async.produce %as, %m[%i, %c0] dims [0, 1] : !ring, !m
        fa3_async.produce %bs, %m[%i, %c0] dims [0, 1] : !ring, !m
        fa3_async.produce %cs, %m[%i, %c0] dims [0, 1] : !ring, !m
      }
    } consumers 1 registers 240 {
      scf.for %i = %c0 to %n step %c1 {
        %a = fa3_async.acquire %as : !ring
        %b = fa3_async.acquire %bs : !ring
        %c = fa3_async.acquire %cs : !ring
        fa3_async.release %b : !tile
        fa3_async.release %a : !tile
        fa3_async.release %c : !tile
      }
    }
    fa3.return
  }
}
