// RUN: fa3-opt %s --fa3-prefetch-gathers | FileCheck %s

!acc = tensor<64x64xf32, #fa3_tile.regs<acc>>
!operand = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!indices = tensor<1x64xindex, #fa3_tile.regs<lanes>>
!values = tensor<1x64xf32, #fa3_tile.regs<lanes>>

// CHECK-LABEL: func @ahead
// CHECK-SAME:    %[[FIRST:[a-z0-9]+]]: index, %{{.*}}: index, %[[STEP:[a-z0-9]+]]: index
// CHECK-NEXT: %[[AT:.*]] = fa3_tile.iota %[[FIRST]]
// CHECK-NEXT: %[[X0:.*]] = fa3_tile.gather %{{.*}}[%[[AT]]
// CHECK-NEXT: scf.for %[[J:.*]] = %[[FIRST]] {{.*}}, %[[X:.*]] = %[[X0]])
// CHECK-NEXT:   fa3_tile.broadcast %[[X]]
// CHECK-NEXT:   arith.addf
// CHECK-NEXT:   %[[SUM:.*]] = fa3_tile.mma
// CHECK-NEXT:   %[[NEXT:.*]] = arith.addi %[[J]], %[[STEP]]
// CHECK-NEXT:   %[[AT:.*]] = fa3_tile.iota %[[NEXT]]
// CHECK-NEXT:   %[[X1:.*]] = fa3_tile.gather %{{.*}}[%[[AT]]
// CHECK-NEXT:   scf.yield %[[SUM]], %[[X1]]
func.func @ahead(%first: index, %end: index, %step: index, %m: memref<?xf32>, %a: !operand,
                 %start: !acc) -> !acc {
  %total = scf.for %j = %first to %end step %step iter_args(%sum = %start) -> !acc {
    %at = fa3_tile.iota %j steps [0, 1] : !indices
    %x = fa3_tile.gather %m[%at : !indices] : memref<?xf32> -> !values
    %spread = fa3_tile.broadcast %x : !values -> !acc
    %raised = arith.addf %sum, %spread : !acc
    %next = fa3_tile.mma %a, %a, %raised : !operand, !operand -> !acc
    scf.yield %next : !acc
  }
  return %total : !acc
}

// One gather needs a carried value. The other's divisor could be 0 past the loop's end.
// CHECK-LABEL: func @stays
// CHECK-NEXT: scf.for
// CHECK-COUNT-2: fa3_tile.gather
// CHECK:      fa3_tile.mma
// CHECK-NEXT: scf.yield
func.func @stays(%first: index, %end: index, %step: index, %m: memref<?xf32>, %a: !operand,
                 %start: !acc) -> !acc {
  %total:2 = scf.for %j = %first to %end step %step iter_args(%sum = %start, %last = %first)
      -> (!acc, index) {
    %left = arith.subi %end, %j : index
    %share = arith.divui %end, %left : index
    %at = fa3_tile.iota %last steps [0, 1] : !indices
    %x = fa3_tile.gather %m[%at : !indices] : memref<?xf32> -> !values
    %other = fa3_tile.iota %share steps [0, 1] : !indices
    %y = fa3_tile.gather %m[%other : !indices] : memref<?xf32> -> !values
    %both = arith.addf %x, %y : !values
    %spread = fa3_tile.broadcast %both : !values -> !acc
    %raised = arith.addf %sum, %spread : !acc
    %next = fa3_tile.mma %a, %a, %raised : !operand, !operand -> !acc
    scf.yield %next, %j : !acc, index
  }
  return %total#0 : !acc
}
