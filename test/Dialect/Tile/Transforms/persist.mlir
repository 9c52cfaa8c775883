// RUN: fa3-opt %s --fa3-persist | FileCheck %s

!t = tensor<64x64xf32>
!m = memref<?x?xf32>

gpu.module @kernels {
  // CHECK-LABEL: @even
  // CHECK:       %[[ITEMS:.*]] = arith.muli %arg2, %arg1
  // CHECK-NEXT:  %[[RESIDENT:.*]] = fa3_tile.resident_blocks
  // CHECK-NEXT:  %[[BLOCKS:.*]] = arith.minsi %[[ITEMS]], %[[RESIDENT]]
  // CHECK-NEXT:  scf.forall (%[[BLOCK:.*]]) in (%[[BLOCKS]])
  // CHECK-NEXT:    scf.for %[[ITEM:.*]] = %[[BLOCK]] to %[[ITEMS]] step %[[RESIDENT]]
  // CHECK-NEXT:      %[[J:.*]] = arith.remui %[[ITEM]], %arg2
  // CHECK-NEXT:      %[[I:.*]] = arith.divui %[[ITEM]], %arg2
  // CHECK-NEXT:      fa3_tile.mma
  // CHECK-NEXT:      fa3_tile.store %{{.*}}, %arg0[%[[I]], %[[J]]]
  fa3.kernel @even(%out: !m, %rows: index, %columns: index) {
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i, %j) in (%rows, %columns) {
      %x = fa3_tile.mma %zero, %zero : !t, !t -> !t
      fa3_tile.store %x, %out[%i, %j] dims [0, 1] : !t, !m
    }
    fa3.return
  }

  // CHECK-LABEL: @on_demand
  // CHECK:       %[[ITEMS:.*]] = arith.muli %arg2, %arg2
  // CHECK-NEXT:  %[[RESIDENT:.*]] = fa3_tile.resident_blocks
  // CHECK:       scf.forall (%[[BLOCK:.*]]) in
  // CHECK-NEXT:    scf.while (%[[ITEM:.*]] = %[[BLOCK]])
  // CHECK-NEXT:      %[[EXISTS:.*]] = arith.cmpi ult, %[[ITEM]], %[[ITEMS]]
  // CHECK-NEXT:      scf.condition(%[[EXISTS]]) %[[ITEM]]
  // CHECK:           fa3_tile.gather
  // CHECK:           %[[MORE:.*]] = arith.cmpi slt, %[[RESIDENT]], %[[ITEMS]]
  // CHECK-NEXT:      scf.if %[[MORE]]
  // CHECK-NEXT:        %[[TAKEN:.*]] = fa3_tile.next_item
  // CHECK-NEXT:        %[[NEXT:.*]] = arith.addi %[[TAKEN]], %[[RESIDENT]]
  // CHECK-NEXT:        scf.yield %[[NEXT]]
  // CHECK-NEXT:      else
  // CHECK-NEXT:        scf.yield %[[ITEMS]]
  fa3.kernel @on_demand(%counts: memref<?xi32>, %out: !m, %rows: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i, %j) in (%rows, %rows) {
      %word = fa3_tile.gather %counts[%i : index] : memref<?xi32> -> i32
      %count = arith.index_cast %word : i32 to index
      scf.for %k = %c0 to %count step %c1 {
        %x = fa3_tile.mma %zero, %zero : !t, !t -> !t
        fa3_tile.store %x, %out[%i, %k] dims [0, 1] : !t, !m
      }
    }
    fa3.return
  }

  // Tools/trace.py checks the order of these items.
  // CHECK-LABEL: @triangular
  // CHECK:       scf.while
  // CHECK:         %[[J:.*]] = arith.remui
  // CHECK:         scf.for %{{.*}} = %c0 to %[[J]]
  // CHECK:         fa3_tile.next_item
  fa3.kernel @triangular(%out: !m, %rows: index, %columns: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i, %j) in (%rows, %columns) {
      scf.for %k = %c0 to %j step %c1 {
        %x = fa3_tile.mma %zero, %zero : !t, !t -> !t
        fa3_tile.store %x, %out[%i, %k] dims [0, 1] : !t, !m
      }
    }
    fa3.return
  }

  // Even the first ticket is drawn, so a block that has not started holds none.
  // CHECK-LABEL: @turns
  // CHECK:       scf.forall
  // CHECK-NEXT:    scf.while : () -> index {
  // CHECK-NEXT:      fa3_tile.next_item any_grid
  // CHECK:           scf.condition
  // CHECK:           fa3_tile.accumulate
  // CHECK-NOT:       fa3_tile.next_item
  fa3.kernel @turns(%counts: memref<?x2xi32>, %out: !m, %rows: index) {
    %c1 = arith.constant 1 : index
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i, %j) in (%rows, %rows) {
      %next = arith.addi %j, %c1 : index
      fa3_tile.accumulate %zero, %out[%i, %i] dims [0, 1]
          turn(%counts[%i] from %j to %next : memref<?x2xi32>) : !t, !m
    }
    fa3.return
  }

  // CHECK-LABEL: @row_wise
  // CHECK-NOT:   fa3_tile.resident_blocks
  fa3.kernel @row_wise(%out: !m, %rows: index) {
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i) in (%rows) {
      fa3_tile.store %zero, %out[%i, %i] dims [0, 1] : !t, !m
    }
    fa3.return
  }
}
