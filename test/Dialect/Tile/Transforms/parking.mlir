// RUN: fa3-opt %s --fa3-assign-rings | FileCheck %s
// RUN: fa3-opt %s --fa3-pipeline=stop-at=mbarrier --verify-roundtrip | FileCheck %s --check-prefix=LOWERED

!m = memref<?x64xf16>
!t = tensor<64x64xf16>

gpu.module @kernels {
  // The loop carries a flag in place of the tile, and the store borrows its slot.
  // CHECK-LABEL: @seldom
  // CHECK-NEXT:  %[[SLOT:.*]] = fa3_tile.ring
  // CHECK-NOT:   fa3_tile.ring :
  // CHECK:       scf.for {{.*}} iter_args(%{{.*}} = %false) -> (i1)
  // CHECK:           fa3_tile.park first %{{.*}}, %[[SLOT]]
  // CHECK:         %[[OLD:.*]] = fa3_tile.unpark %[[SLOT]]
  // CHECK-NEXT:    %[[NEW:.*]] = arith.addf %[[OLD]]
  // CHECK-NEXT:    fa3_tile.park %[[NEW]], %[[SLOT]]
  // CHECK-NEXT:    scf.yield %true
  // CHECK:       %[[LAST:.*]] = fa3_tile.unpark %[[SLOT]]
  // CHECK:       fa3_tile.store %[[LAST]], {{.*}} via(%[[SLOT]]
  // LOWERED-LABEL: @seldom
  // LOWERED:       scf.for
  // LOWERED:         fa3_async.unstage
  // LOWERED:         fa3_async.stage
  fa3.kernel @seldom(%out: !m, %count: index, %due: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %ones = arith.constant dense<1.0> : !t
    %sum = scf.for %i = %c0 to %count step %c1 iter_args(%total = %ones) -> !t {
      %is_due = arith.cmpi eq, %i, %due : index
      %next = scf.if %is_due -> !t {
        %more = arith.addf %total, %ones : !t
        scf.yield %more : !t
      } else {
        scf.yield %total : !t
      }
      scf.yield %next : !t
    }
    fa3_tile.store %sum, %out[%c0, %c0] dims [0, 1] : !t, !m
    fa3.return
  }

  // CHECK-LABEL: @read_by_each_iteration
  // CHECK-NOT:   park
  fa3.kernel @read_by_each_iteration(%out: !m, %count: index, %due: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %ones = arith.constant dense<1.0> : !t
    %sum = scf.for %i = %c0 to %count step %c1 iter_args(%total = %ones) -> !t {
      fa3_tile.store %total, %out[%i, %c0] dims [0, 1] : !t, !m
      %is_due = arith.cmpi eq, %i, %due : index
      %next = scf.if %is_due -> !t {
        %more = arith.addf %total, %ones : !t
        scf.yield %more : !t
      } else {
        scf.yield %total : !t
      }
      scf.yield %next : !t
    }
    fa3.return
  }
}
