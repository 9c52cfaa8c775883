// RUN: fa3-opt %s --fa3-ping-pong --verify-diagnostics | FileCheck %s

!a = tensor<192x64xf16, #fa3_tile.shared<contiguous = 1>>
!b = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!acc = tensor<192x64xf32, #fa3_tile.regs<acc>>
!pending = !fa3_async.pending<!acc>

// CHECK-LABEL: @two_runs
// CHECK:       %[[ID:.*]] = fa3_async.consumer_id
// CHECK:       %[[LAST:.*]] = arith.cmpi eq, %[[ID]], %c2
// CHECK-NEXT:  scf.if %[[LAST]] {
// CHECK-NEXT:    fa3_async.turn_pass
// CHECK-NEXT:  }
// CHECK-NEXT:  fa3_async.turn_wait
// CHECK-NEXT:  fa3_async.mma_start
// CHECK-NEXT:  fa3_async.mma_start
// CHECK-NEXT:  fa3_async.turn_pass
// CHECK-NEXT:  fa3_async.mma_wait
// CHECK-NEXT:  fa3_async.turn_wait
// CHECK-NEXT:  fa3_async.mma_start
// CHECK-NEXT:  fa3_async.turn_pass
// CHECK:       %[[FIRST:.*]] = arith.cmpi eq, %[[ID]], %c0
// CHECK-NEXT:  scf.if %[[FIRST]] {
// CHECK-NEXT:    fa3_async.turn_wait
func.func @two_runs(%a: !a, %b: !b) {
  fa3_async.roles producer registers 32 {} consumers 3 registers 160 {
    %f = fa3_async.mma_start %a, %b : !a, !b -> !pending
    %g = fa3_async.mma_start %a, %b : !a, !b -> !pending
    %x = fa3_async.mma_wait %f : !pending
    %h = fa3_async.mma_start %a, %b, %x : !a, !b -> !pending
    %y = fa3_async.mma_wait %g : !pending
    %z = fa3_async.mma_wait %h : !pending
  }
  return
}

// CHECK-LABEL: @blocking
// CHECK-NOT:   turn_
func.func @blocking(%a: !a, %b: !b) {
  // expected-remark @below {{no ping-pong: an MMA is not asynchronous}}
  fa3_async.roles producer registers 32 {} consumers 3 registers 160 {
    %x = fa3_tile.mma %a, %b : !a, !b -> !acc
  }
  return
}
