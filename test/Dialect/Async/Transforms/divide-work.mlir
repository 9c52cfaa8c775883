// DEFINE: %{run} = fa3-opt %s --fa3-assign-rings --fa3-assign-layouts --fa3-warp-specialize --fa3-divide-work
// RUN: %{run} --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// The accumulator that takes fewer MMAs goes to the first consumer, although it is
// stored last. Each waits for a slot just before it reads it.

// CHECK-LABEL: fa3.kernel @two_sums
// CHECK:      consumers 2 divided
// CHECK:      scf.if
// CHECK:        scf.for {{.*}} -> (tensor<64x256xf32, #acc>)
// CHECK:          %[[S:.*]] = fa3_tile.mma {{.*}} -> tensor<64x64xf32
// CHECK:          fa3_async.hand_over %[[RING:.*]], %[[S]]
// CHECK:          %[[C:.*]] = fa3_async.acquire
// CHECK-NEXT:     fa3_tile.mma %{{.*}}, %[[C]], {{.*}} -> tensor<64x256xf32
// CHECK-NEXT:     fa3_async.release %[[C]]
// CHECK:        fa3_tile.store %{{.*}}, %arg2
// CHECK:      } else {
// CHECK:        scf.for {{.*}} -> (tensor<64x256xf32, #acc>)
// CHECK:          %[[TAKEN:.*]] = fa3_async.take_over %[[RING]]
// CHECK:          %[[T:.*]] = fa3_tile.mma {{.*}} -> tensor<64x64xf32
// CHECK:          arith.mulf %[[TAKEN]], %[[T]]
// CHECK:          fa3_tile.mma {{.*}} -> tensor<64x256xf32
// CHECK:        fa3_tile.store %{{.*}}, %arg1
// CHECK-NOT:    fa3_tile.store
!in = tensor<64x256xbf16>
!sum = tensor<64x256xf32>
gpu.module @kernels {
  fa3.kernel @two_sums(%m: memref<?x256xbf16>, %y: memref<64x256xf32>, %x: memref<64x256xf32>, %n: index) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %zeros = arith.constant dense<0.0> : !sum
    %a = fa3_tile.load %m[%c0, %c0] dims [0, 1] : memref<?x256xbf16> -> !in
    %sums:2 = scf.for %i = %c0 to %n step %c64 iter_args(%u = %zeros, %v = %zeros) -> (!sum, !sum) {
      %b = fa3_tile.load %m[%i, %c0] dims [0, 1] : memref<?x256xbf16> -> !in
      %c = fa3_tile.load %m[%i, %c0] dims [0, 1] : memref<?x256xbf16> -> !in
      %s = fa3_tile.mma %a, %b transposed : !in, !in -> tensor<64x64xf32>
      %t = fa3_tile.mma %a, %c transposed : !in, !in -> tensor<64x64xf32>
      %st = arith.mulf %s, %t : tensor<64x64xf32>
      %p = arith.truncf %s : tensor<64x64xf32> to tensor<64x64xbf16>
      %d = arith.truncf %st : tensor<64x64xf32> to tensor<64x64xbf16>
      %u1 = fa3_tile.mma %p, %c, %u : tensor<64x64xbf16>, !in -> !sum
      %v1 = fa3_tile.mma %d, %b, %v : tensor<64x64xbf16>, !in -> !sum
      scf.yield %u1, %v1 : !sum, !sum
    }
    fa3_tile.store %sums#1, %y[%c0, %c0] dims [0, 1] : !sum, memref<64x256xf32>
    fa3_tile.store %sums#0, %x[%c0, %c0] dims [0, 1] : !sum, memref<64x256xf32>
    fa3.return
  }
}

// -----

// CHECK-LABEL: fa3.kernel @one_result
// CHECK:       consumers 1 registers
!in = tensor<64x256xbf16>
!sum = tensor<64x256xf32>
gpu.module @kernels {
  // expected-remark @+1 {{the MMAs are not divided between two consumers: all that they store takes the same MMAs}}
  fa3.kernel @one_result(%m: memref<?x256xbf16>, %x: memref<64x256xf32>) {
    %c0 = arith.constant 0 : index
    %ones = arith.constant dense<1.0> : !sum
    %a = fa3_tile.load %m[%c0, %c0] dims [0, 1] : memref<?x256xbf16> -> tensor<64x64xbf16>
    %b = fa3_tile.load %m[%c0, %c0] dims [0, 1] : memref<?x256xbf16> -> !in
    %c = fa3_tile.load %m[%c0, %c0] dims [0, 1] : memref<?x256xbf16> -> !in
    %u = fa3_tile.mma %a, %b, %ones : tensor<64x64xbf16>, !in -> !sum
    %v = fa3_tile.mma %a, %c, %ones : tensor<64x64xbf16>, !in -> !sum
    %both = arith.mulf %u, %v : !sum
    fa3_tile.store %both, %x[%c0, %c0] dims [0, 1] : !sum, memref<64x256xf32>
    fa3.return
  }
}
