// RUN: fa3-opt %s --fa3-warp-specialize --verify-diagnostics --split-input-file | FileCheck %s

!m = memref<?x64xf16>
!a = tensor<128x64xf16, #fa3_tile.shared<contiguous = 1>>
!b = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!acc = tensor<128x64xf32, #fa3_tile.regs<acc>>

// CHECK:      %[[ONCE:.*]] = fa3_tile.ring
// CHECK-NEXT: %[[EACH:.*]] = fa3_tile.ring
// CHECK-NEXT: fa3_async.roles producer registers 24 {
// CHECK-NEXT:   fa3_async.produce %[[ONCE]]
// CHECK-NEXT:   scf.for %[[J:.*]] = %arg2 to %arg3 step %arg2 {
// CHECK-NEXT:     %[[ROW:.*]] = arith.muli %[[J]], %[[J]]
// CHECK-NEXT:     fa3_async.produce %[[EACH]], %arg0[%[[ROW]], %arg2]
// CHECK-NEXT:   }
// CHECK-NEXT: } consumers 2 registers 240 {
// CHECK:        %[[A:.*]] = fa3_async.acquire %[[ONCE]]
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     %[[B:.*]] = fa3_async.acquire %[[EACH]]
// CHECK-NEXT:     fa3_tile.mma %[[A]], %[[B]]
// CHECK-NEXT:     fa3_async.release %[[B]]
// CHECK:        }
// CHECK-NEXT:   fa3_async.release %[[A]]
// CHECK-NEXT:   fa3_tile.store
gpu.module @kernels {
  fa3.kernel @matmul(%in: !m, %out: memref<?x64xf32>, %i: index, %n: index) {
    %once = fa3_tile.ring : !fa3_tile.ring<1, !a>
    %each = fa3_tile.ring : !fa3_tile.ring<2, !b>
    %zero = arith.constant dense<0.0> : !acc
    %a = fa3_tile.load %in[%i, %i] dims [0, 1] via(%once : !fa3_tile.ring<1, !a>) : !m -> !a
    %sum = scf.for %j = %i to %n step %i iter_args(%acc = %zero) -> !acc {
      %row = arith.muli %j, %j : index
      %b = fa3_tile.load %in[%row, %i] dims [0, 1] via(%each : !fa3_tile.ring<2, !b>) : !m -> !b
      %next = fa3_tile.mma %a, %b, %acc : !a, !b -> !acc
      scf.yield %next : !acc
    }
    fa3_tile.store %sum, %out[%i, %i] dims [0, 1] : !acc, memref<?x64xf32>
    fa3.return
  }
}

// -----

!m = memref<?x64xf16>
!b = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!out = tensor<64x64xf16, #fa3_tile.regs<acc>>

gpu.module @kernels {
  fa3.kernel @reads_its_output(%m: !m, %i: index) {
    %ring = fa3_tile.ring : !fa3_tile.ring<1, !b>
    %zero = arith.constant dense<0.0> : !out
    fa3_tile.store %zero, %m[%i, %i] dims [0, 1] : !out, !m
    // expected-error @below {{must read a kernel argument that is not written}}
    %b = fa3_tile.load %m[%i, %i] dims [0, 1] via(%ring : !fa3_tile.ring<1, !b>) : !m -> !b
    fa3.return
  }
}

// -----

!acc = tensor<128x64xf32, #fa3_tile.regs<acc>>
!ring = !fa3_tile.ring<1, tensor<128x64xf32, #fa3_tile.shared<contiguous = 1>>>

// Only the writers know where a tile goes.
// CHECK-LABEL: @adds
// CHECK:       fa3_async.roles producer registers 40 {
// CHECK-NEXT:  } consumers 2 registers 232 {
// CHECK:         scf.for
// CHECK-NEXT:      fa3_async.publish
// CHECK-NEXT:    }
// CHECK-NEXT:  } writers {
// CHECK-NEXT:    scf.for %[[J:.*]] = %arg2
// CHECK-NEXT:      %[[ROW:.*]] = arith.muli %[[J]], %[[J]]
// CHECK-NEXT:      fa3_async.drain %{{.*}}, %arg0[%[[ROW]], %arg2] dims [0, 1] turn(%arg1[%[[J]]] from %arg2 to %[[ROW]]
gpu.module @kernels {
  fa3.kernel @adds(%sums: memref<?x64xf32>, %counts: memref<?x2xi32>, %i: index) {
    %ring = fa3_tile.ring : !ring
    %ones = arith.constant dense<1.0> : !acc
    scf.for %j = %i to %i step %i {
      %row = arith.muli %j, %j : index
      fa3_tile.accumulate %ones, %sums[%row, %i] dims [0, 1]
          turn(%counts[%j] from %i to %row : memref<?x2xi32>) via(%ring : !ring)
          : !acc, memref<?x64xf32>
    }
    fa3.return
  }
}
