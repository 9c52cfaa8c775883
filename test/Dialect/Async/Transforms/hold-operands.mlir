// RUN: fa3-opt %s --fa3-async-mma --fa3-hold-operands | fa3-opt | FileCheck %s

#shared = #fa3_tile.shared<contiguous = 1>
!a = tensor<64x256xf16, #shared>
!b = tensor<32x256xf16, #shared>
!s = tensor<64x32xf32, #fa3_tile.regs<acc>>

// Of 112 registers, 32 are reserved, 32 hold the results, and 16 are the margin.
// CHECK-LABEL: @shared_equally
// CHECK:       %[[WHOLE:.*]] = fa3_tile.read %arg0
// CHECK-NEXT:  %[[PART:.*]] = fa3_tile.columns %[[WHOLE]] from 0 {{.*}} -> tensor<64x64xf16
// CHECK-NEXT:  %[[FIRST:.*]] = fa3_tile.convert_layout %[[PART]]
// CHECK-NEXT:  fa3_tile.read %arg1
// CHECK:       %[[SECOND:.*]] = fa3_tile.convert_layout {{.*}} -> tensor<64x64xf16
// CHECK-NEXT:  scf.for
// CHECK-NEXT:    fa3_async.mma_start %arg0, %arg2 transposed held(%[[FIRST]] :
// CHECK-NEXT:    fa3_async.mma_start %arg1, %arg2 transposed held(%[[SECOND]] :
func.func @shared_equally(%q: !a, %do: !a, %k: !b, %i: index) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 112 {
    scf.for %j = %i to %i step %i {
      %s = fa3_tile.mma %q, %k transposed : !a, !b -> !s
      %dp = fa3_tile.mma %do, %k transposed : !a, !b -> !s
      %ds = arith.mulf %s, %dp : !s
    }
  }
  return
}

// CHECK-LABEL: @none_spare
// CHECK-NOT:   held
func.func @none_spare(%q: !a, %k: !b, %i: index) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 64 {
    scf.for %j = %i to %i step %i {
      %s = fa3_tile.mma %q, %k transposed : !a, !b -> !s
    }
  }
  return
}

// One A changes, and the other's MMA is wide enough.
// CHECK-LABEL: @no_gain
// CHECK-NOT:   held
!wide = tensor<64x64xf32, #fa3_tile.regs<acc>>
func.func @no_gain(%q: !a, %k: !b, %ring: !fa3_tile.ring<2, !a>, %i: index) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    scf.for %j = %i to %i step %i {
      %a = fa3_async.acquire %ring : !fa3_tile.ring<2, !a>
      %s = fa3_tile.mma %a, %k transposed : !a, !b -> !s
      %t = fa3_tile.mma %q, %a transposed : !a, !a -> !wide
      fa3_async.release %a : !a
    }
  }
  return
}
