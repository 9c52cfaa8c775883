// RUN: fa3-opt %s --fa3-lower-rings --canonicalize | FileCheck %s --implicit-check-not=fa3_tile.ring

!m = memref<?x128xf16>
!slot = tensor<128x128xf16, #fa3_tile.shared<contiguous = 1>>
!ring = !fa3_tile.ring<3, !slot>
!staging = !fa3_tile.ring<1, !slot>
!pending = !fa3_async.pending<tensor<128x128xf32, #fa3_tile.regs<acc>>>
!out = tensor<128x128xf16, #fa3_tile.regs<acc>>

// CHECK:      %[[FULL:.*]] = nvgpu.mbarrier.create {{.*}}num_barriers = 3
// CHECK-NEXT: %[[EMPTY:.*]] = nvgpu.mbarrier.create
// CHECK-NEXT: %[[IN:.*]] = fa3_async.tensor_map %arg0 {{.*}}memref<128x64xf16
// CHECK-NEXT: %[[OUT:.*]] = fa3_async.tensor_map %arg1 {{.*}}memref<64x64xf16
// CHECK-NEXT: %[[SHARED:.*]] = fa3_async.shared_memory : memref<131072xi8
// CHECK:      nvgpu.tma.prefetch.descriptor %[[IN]]
// CHECK-NEXT: nvgpu.tma.prefetch.descriptor %[[OUT]]
// CHECK-COUNT-3: nvgpu.mbarrier.init %[[FULL]][%{{.*}}], %c1
// CHECK-COUNT-3: nvgpu.mbarrier.init %[[EMPTY]][%{{.*}}], %c2
// CHECK:      nvvm.barrier

// CHECK:      scf.for {{.*}} iter_args(%[[N:.*]] = %c0)
// CHECK:        %[[SLOT:.*]] = arith.remui %[[N]], %c3
// CHECK:        nvgpu.mbarrier.try_wait.parity %[[EMPTY]][%[[SLOT]]]
// CHECK-NEXT:   nvgpu.mbarrier.arrive.expect_tx %[[FULL]][%[[SLOT]]], %c32768
// CHECK:        nvgpu.tma.async.load %[[IN]][%c0, %{{.*}}], %[[FULL]][%[[SLOT]]]
// CHECK:        nvgpu.tma.async.load %[[IN]][%c64, %{{.*}}], %[[FULL]][%[[SLOT]]]

// CHECK:      consumers 2
// CHECK:      scf.for {{.*}} iter_args(%[[N:.*]] = %c0)
// CHECK:        %[[SLOT:.*]] = arith.remui %[[N]], %c3
// CHECK:        nvgpu.mbarrier.try_wait.parity %[[FULL]][%[[SLOT]]]
// CHECK-NEXT:   fa3_async.view %[[SHARED]]
// CHECK:        fa3_async.mma_wait
// CHECK:        %[[LEADER:.*]] = fa3_async.leader
// CHECK-NEXT:   nvgpu.mbarrier.arrive.expect_tx %[[EMPTY]][%[[SLOT]]], %c0, predicate = %[[LEADER]]
// CHECK:        nvvm.cp.async.bulk.wait_group 0 {read}
// CHECK:        fa3_async.consumer_sync
// CHECK-NEXT:   fa3_async.stage %{{.*}}, %[[SHARED]][%c98304]
// CHECK-NEXT:   nvvm.fence.proxy
// CHECK-NEXT:   fa3_async.consumer_sync
// CHECK-COUNT-2: nvgpu.tma.async.store %{{.*}} to %[[OUT]]
// CHECK-NEXT:   nvvm.cp.async.bulk.commit.group
// CHECK:      nvvm.cp.async.bulk.wait_group 0 {read}
gpu.module @kernels {
  fa3.kernel @squares(%in: !m, %out: !m, %n: index) {
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %ring = fa3_tile.ring : !ring
    %staging = fa3_tile.ring : !staging
    fa3_async.roles producer registers 24 {
      scf.for %i = %c0 to %n step %c128 {
        fa3_async.produce %ring, %in[%i, %c0] dims [0, 1] : !ring, !m
      }
    } consumers 2 registers 240 {
      scf.for %i = %c0 to %n step %c128 {
        %x = fa3_async.acquire %ring : !ring
        %f = fa3_async.mma_start %x, %x : !slot, !slot -> !pending
        %y = fa3_async.mma_wait %f : !pending
        fa3_async.release %x : !slot
        %z = arith.truncf %y : tensor<128x128xf32, #fa3_tile.regs<acc>> to !out
        fa3_tile.store %z, %out[%i, %c0] dims [0, 1] via(%staging : !staging) : !out, !m
      }
    }
    fa3.return
  }
}
