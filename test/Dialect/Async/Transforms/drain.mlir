// RUN: fa3-opt %s --fa3-lower-rings --canonicalize | FileCheck %s

// The interpreter has no proxies, so this is the check of the fences.

!acc = tensor<128x64xf32, #fa3_tile.regs<acc>>
!ring = !fa3_tile.ring<1, tensor<128x64xf32, #fa3_tile.shared<contiguous = 0>>>

// Each consumer's piece of the one slot has a pair of barriers for each writer.
// CHECK:      %[[FULL:.*]] = nvgpu.mbarrier.create {{.*}}num_barriers = 6
// CHECK-NEXT: %[[EMPTY:.*]] = nvgpu.mbarrier.create
// CHECK-COUNT-6: nvgpu.mbarrier.init %[[FULL]][%{{.*}}], %c4
// CHECK-COUNT-6: nvgpu.mbarrier.init %[[EMPTY]][%{{.*}}], %c1

// CHECK:      consumers 2
// CHECK:        nvgpu.mbarrier.try_wait.parity %[[EMPTY]]
// CHECK-NEXT:   fa3_async.stage %{{.*}} transposed
// CHECK-NEXT:   fa3_async.arrive_by_warp %[[FULL]]

// CHECK:      writers
// CHECK:        fa3_async.writer_id
// CHECK:        %[[PIECE:.*]] = arith.remui %{{.*}}, %c3
// CHECK-NEXT:   arith.cmpi slt, %[[PIECE]], %c2
// CHECK-NEXT:   scf.if
// CHECK-NEXT:     fa3_async.await_count %arg1[%[[I:.*]], %[[PIECE]]], %arg2
// CHECK-NEXT:     nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.global>}
// CHECK:          nvgpu.mbarrier.try_wait.parity %[[FULL]]
// CHECK-NEXT:     nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>
// CHECK-COUNT-2:    fa3_async.tma_add first
// CHECK-NEXT:     else
// CHECK-COUNT-2:    fa3_async.tma_add %
// CHECK-NEXT:     }
// CHECK-NEXT:     nvvm.cp.async.bulk.commit.group
// CHECK-NEXT:     nvvm.cp.async.bulk.wait_group 0 {read}
// CHECK-NEXT:     nvgpu.mbarrier.arrive %[[EMPTY]]
// CHECK-NEXT:     nvvm.cp.async.bulk.wait_group 0{{$}}
// CHECK-NEXT:     nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.global>}
// CHECK-NEXT:     %[[STEP:.*]] = arith.subi %arg3, %arg2
// CHECK-NEXT:     fa3_async.raise_count %arg1[%[[I]], %[[PIECE]]], %[[STEP]]
// CHECK-NOT:      fa3_async.await_count
gpu.module @kernels {
  fa3.kernel @adds(%sums: memref<?x128xf32>, %counts: memref<?x2xi32>, %before: index, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %ring = fa3_tile.ring : !ring
    fa3_async.roles producer registers 40 {} consumers 2 registers 232 {
      %ones = arith.constant dense<1.0> : !acc
      scf.for %i = %c0 to %n step %c1 {
        fa3_async.publish %ring, %ones : !ring, !acc
      }
    } writers {
      scf.for %i = %c0 to %n step %c1 {
        fa3_async.drain %ring, %sums[%i, %c0] dims [1, 0]
            turn(%counts[%i] from %before to %n : memref<?x2xi32>) : !ring, memref<?x128xf32>
      }
    }
    fa3.return
  }
}
