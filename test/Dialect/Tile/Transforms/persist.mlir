// RUN: fa3-opt %s --fa3-persist | FileCheck %s

!t = tensor<64x64xf32>
!m = memref<?x?xf32>

gpu.module @kernels {
  // CHECK-LABEL: @even
  // CHECK:       %[[ITEMS:.*]] = arith.muli %arg2, %arg1
  // CHECK-NEXT:  %[[RESIDENT:.*]] = fa3_tile.resident_blocks
  // CHECK-NEXT:  %[[BLOCKS:.*]] = arith.minsi %[[ITEMS]], %[[RESIDENT]]
  // CHECK-NEXT:  scf.forall (%[[BLOCK:.*]]) in (%[[BLOCKS]])
  // CHECK:         scf.for %[[ROUND:.*]] = %c0
  // CHECK-NEXT:      %[[DEALT:.*]] = arith.muli %[[ROUND]], %[[BLOCKS]]
  // CHECK-NEXT:      %[[ITEM:.*]] = arith.addi %[[DEALT]], %[[BLOCK]]
  // CHECK-NEXT:      %[[J:.*]] = arith.remui %[[ITEM]], %arg2
  // CHECK-NEXT:      %[[I:.*]] = arith.divui %[[ITEM]], %arg2
  // CHECK-NEXT:      fa3_tile.store %{{.*}}, %arg0[%[[I]], %[[J]]]
  fa3.kernel @even(%out: !m, %rows: index, %columns: index) {
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i, %j) in (%rows, %columns) {
      fa3_tile.store %zero, %out[%i, %j] dims [0, 1] : !t, !m
    }
    fa3.return
  }

  // CHECK-LABEL: @on_demand
  // CHECK:       scf.forall
  // CHECK-NEXT:    scf.while
  // CHECK-NEXT:      %[[ITEM:.*]] = fa3_tile.next_item
  // CHECK-NEXT:      %[[MORE:.*]] = arith.cmpi ult, %[[ITEM]], %arg2
  // CHECK-NEXT:      scf.condition(%[[MORE]]) %[[ITEM]]
  // CHECK:           fa3_tile.gather
  fa3.kernel @on_demand(%counts: memref<?xi32>, %out: !m, %rows: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i) in (%rows) {
      %word = fa3_tile.gather %counts[%i : index] : memref<?xi32> -> i32
      %count = arith.index_cast %word : i32 to index
      scf.for %k = %c0 to %count step %c1 {
        fa3_tile.store %zero, %out[%i, %k] dims [0, 1] : !t, !m
      }
    }
    fa3.return
  }

  // CHECK-LABEL: @triangular
  // CHECK:       scf.forall
  // CHECK:         %[[SHIFT:.*]] = arith.select
  // CHECK:         arith.shli %{{.*}}, %[[SHIFT]]
  // CHECK:         scf.for
  // CHECK:           %[[HALF:.*]] = arith.divui %{{.*}}, %c2
  // CHECK:           %[[J:.*]] = arith.select %{{.*}}, %{{.*}}, %[[HALF]]
  // CHECK-NEXT:      scf.for %{{.*}} = %c0 to %[[J]]
  fa3.kernel @triangular(%out: !m, %rows: index, %columns: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i, %j) in (%rows, %columns) {
      scf.for %k = %c0 to %j step %c1 {
        fa3_tile.store %zero, %out[%i, %k] dims [0, 1] : !t, !m
      }
    }
    fa3.return
  }
}
