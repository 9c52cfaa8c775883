// RUN: fa3-opt %s --fa3-defer-reductions --verify-diagnostics | FileCheck %s

!row = tensor<64x1xf32>
!tile = tensor<64x32xf32>

// CHECK-LABEL: @rescaled_sum
// CHECK:       %[[PARTS:.*]] = scf.for {{.*}} iter_args(%[[SUM:.*]] = %{{.*}}) -> (tensor<64x8xf32>)
// CHECK-NEXT:    %[[ALPHA:.*]] = fa3_tile.broadcast %arg1 : tensor<64x1xf32> -> tensor<64x8xf32>
// CHECK-NEXT:    %[[SCALED:.*]] = arith.mulf %[[SUM]], %[[ALPHA]]
// CHECK-NEXT:    fa3_tile.reduce add %arg0, %[[SCALED]] : tensor<64x32xf32> -> tensor<64x8xf32>
// CHECK:       %[[TOTAL:.*]] = fa3_tile.reduce add %[[PARTS]], %{{.*}} -> tensor<64x1xf32>
// CHECK-NEXT:  return %[[TOTAL]]
func.func @rescaled_sum(%p: !tile, %alpha: !row, %from: index, %to: index, %by: index) -> !row {
  %zero = arith.constant dense<0.0> : !row
  %total = scf.for %j = %from to %to step %by iter_args(%sum = %zero) -> !row {
    %scaled = arith.mulf %sum, %alpha : !row
    %next = fa3_tile.reduce add %p, %scaled : !tile -> !row
    scf.yield %next : !row
  }
  return %total : !row
}

// CHECK-LABEL: @starts_elsewhere
// CHECK:       %[[EIGHTH:.*]] = arith.constant dense<1.250000e-01>
// CHECK-NEXT:  %[[SHARE:.*]] = arith.mulf %arg1, %[[EIGHTH]]
// CHECK-NEXT:  %[[START:.*]] = fa3_tile.broadcast %[[SHARE]]
// CHECK-NEXT:  iter_args(%{{.*}} = %[[START]]) -> (tensor<64x8xf32>)
func.func @starts_elsewhere(%p: !tile, %init: !row, %from: index, %to: index, %by: index) -> !row {
  %total = scf.for %j = %from to %to step %by iter_args(%sum = %init) -> !row {
    %next = fa3_tile.reduce add %p, %sum : !tile -> !row
    scf.yield %next : !row
  }
  return %total : !row
}

// CHECK-LABEL: @read_in_loop
// CHECK-NOT:   64x8
func.func @read_in_loop(%p: !tile, %init: !row, %from: index, %to: index, %by: index) -> !row {
  %total = scf.for %j = %from to %to step %by iter_args(%sum = %init) -> !row {
    %square = arith.mulf %sum, %sum : !row
    // expected-remark @below {{not deferred: it must add whole groups of 8 columns and not be read in the loop}}
    %next = fa3_tile.reduce add %p, %square : !tile -> !row
    scf.yield %next : !row
  }
  return %total : !row
}
