// RUN: fa3-opt %s --fa3-split-loops --verify-diagnostics | FileCheck %s

!t = tensor<64x64xf32>
!tall = tensor<256x64xf32>
!m = memref<64x64xf32>

gpu.module @kernels {
  // 4 j >= 9 holds from 3 on.
  // CHECK-LABEL: @starts
  // CHECK:       %[[A:.*]] = scf.for %{{.*}} = %c0 to %c3
  // CHECK-NEXT:    arith.negf
  // CHECK:       %[[B:.*]] = scf.for %{{.*}} = %c3{{.*}} to %c10 {{.*}} = %[[A]])
  // CHECK-NEXT:    math.absf
  // CHECK:       fa3_tile.store %[[B]]
  fa3.kernel @starts(%out: !m) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c9 = arith.constant 9 : index
    %c10 = arith.constant 10 : index
    %one = arith.constant dense<1.0> : !t
    %result = scf.for %j = %c0 to %c10 step %c1 iter_args(%x = %one) -> !t {
      %position = arith.muli %j, %c4 : index
      %started = arith.cmpi sge, %position, %c9 : index
      %y = scf.if %started -> !t {
        %plain = math.absf %x : !t
        scf.yield %plain : !t
      } else {
        %edge = arith.negf %x : !t
        scf.yield %edge : !t
      }
      scf.yield %y : !t
    }
    fa3_tile.store %result, %out[%c0, %c0] dims [0, 1] : !t, !m
    fa3.return
  }

  // CHECK-LABEL: @ends
  // CHECK:       %[[A:.*]] = scf.for %{{.*}} = %c0 to %c7
  // CHECK-NEXT:    math.absf
  // CHECK:       %[[B:.*]] = scf.for %{{.*}} = %c7{{.*}} to %c10 {{.*}} = %[[A]])
  // CHECK-NEXT:    arith.negf
  // CHECK:       fa3_tile.store %[[B]]
  fa3.kernel @ends(%out: !m) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    %c10 = arith.constant 10 : index
    %one = arith.constant dense<1.0> : !t
    %result = scf.for %j = %c0 to %c10 step %c1 iter_args(%x = %one) -> !t {
      %running = arith.cmpi slt, %j, %c7 : index
      %y = scf.if %running -> !t {
        %plain = math.absf %x : !t
        scf.yield %plain : !t
      } else {
        %edge = arith.negf %x : !t
        scf.yield %edge : !t
      }
      scf.yield %y : !t
    }
    fa3_tile.store %result, %out[%c0, %c0] dims [0, 1] : !t, !m
    fa3.return
  }

  // CHECK-LABEL: @window
  // CHECK:       scf.for
  // CHECK:         scf.if
  // CHECK-NOT:   scf.for
  fa3.kernel @window(%out: !m, %n: index, %first: index, %end: index) {
    %c1 = arith.constant 1 : index
    %one = arith.constant dense<1.0> : !t
    %result = scf.for %j = %c1 to %n step %c1 iter_args(%x = %one) -> !t {
      %started = arith.cmpi sge, %j, %first : index
      %running = arith.cmpi slt, %j, %end : index
      %inside = arith.andi %started, %running : i1
      // expected-remark @below {{loop not split: the branch flips twice}}
      %y = scf.if %inside -> !t { scf.yield %x : !t } else { scf.yield %one : !t }
      scf.yield %y : !t
    }
    fa3_tile.store %result, %out[%n, %n] dims [0, 1] : !t, !m
    fa3.return
  }

  // CHECK-LABEL: @tanh
  // CHECK:       scf.for
  // CHECK:         scf.if
  // CHECK-NOT:   scf.for
  fa3.kernel @tanh(%out: !m, %n: index, %end: index) {
    %c1 = arith.constant 1 : index
    %one = arith.constant dense<1.0> : !t
    %result = scf.for %j = %c1 to %n step %c1 iter_args(%x = %one) -> !t {
      %capped = fa3_tile.tanh %x times 0.5 : !t
      %running = arith.cmpi slt, %j, %end : index
      // expected-remark @below {{loop not split: its tanh would branch in each part}}
      %y = scf.if %running -> !t { scf.yield %capped : !t } else { scf.yield %one : !t }
      scf.yield %y : !t
    }
    fa3_tile.store %result, %out[%n, %n] dims [0, 1] : !t, !m
    fa3.return
  }

  // CHECK-LABEL: @four_consumers
  // CHECK:       scf.for
  // CHECK-NOT:   scf.for
  fa3.kernel @four_consumers(%out: !m, %n: index, %end: index) {
    %c1 = arith.constant 1 : index
    %one = arith.constant dense<1.0> : !t
    %start = arith.constant dense<1.0> : !tall
    %result = scf.for %j = %c1 to %n step %c1 iter_args(%x = %start) -> !tall {
      %product = fa3_tile.mma %x, %one : !tall, !t -> !tall
      %running = arith.cmpi slt, %j, %end : index
      // expected-remark @below {{loop not split: four consumers run faster with the branch}}
      %y = scf.if %running -> !tall { scf.yield %product : !tall } else { scf.yield %x : !tall }
      scf.yield %y : !tall
    }
    fa3_tile.store %result, %out[%n, %n] dims [0, 1] : !tall, !m
    fa3.return
  }

  // CHECK-LABEL: @quadratic
  // CHECK:       scf.for
  // CHECK:         scf.if
  // CHECK-NOT:   scf.for
  fa3.kernel @quadratic(%out: !m, %n: index) {
    %c1 = arith.constant 1 : index
    %one = arith.constant dense<1.0> : !t
    %result = scf.for %j = %c1 to %n step %c1 iter_args(%x = %one) -> !t {
      %square = arith.muli %j, %j : index
      %small = arith.cmpi slt, %square, %n : index
      // expected-remark @below {{loop not split: the condition is not linear}}
      %y = scf.if %small -> !t { scf.yield %x : !t } else { scf.yield %one : !t }
      scf.yield %y : !t
    }
    fa3_tile.store %result, %out[%n, %n] dims [0, 1] : !t, !m
    fa3.return
  }
}
