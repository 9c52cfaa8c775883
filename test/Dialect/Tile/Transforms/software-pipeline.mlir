// RUN: fa3-opt %s --fa3-software-pipeline --verify-diagnostics | FileCheck %s

!m = memref<?x64xf16>
!t = tensor<64x64xf16>
!acc = tensor<64x64xf32>
!row = tensor<64x1xf32>

// The rescale moves with the second MMA, so alpha is carried, as a row.

// CHECK-LABEL: @carried_alpha
// CHECK:       %[[RUNS:.*]] = arith.cmpi sgt, %arg5, %c0
// CHECK-NEXT:  scf.if %[[RUNS]]
// CHECK:         fa3_tile.load %arg1
// CHECK-NEXT:    fa3_tile.mma %arg0
// CHECK-NEXT:    %[[ALPHA0:.*]] = fa3_tile.reduce
// CHECK-NEXT:    %[[P0:.*]] = arith.truncf
// CHECK:         %[[LAST:.*]]:{{[0-9]}} = scf.for {{.*}} iter_args(%[[O:.*]] = %arg3, %[[ALPHA:.*]] = %[[ALPHA0]], %[[J:.*]] = %{{.*}}, %[[P:.*]] = %[[P0]])
// CHECK:           fa3_tile.load %arg1
// CHECK-NEXT:      %[[S:.*]] = fa3_tile.mma %arg0
// CHECK-NEXT:      %[[WIDE:.*]] = fa3_tile.broadcast %[[ALPHA]]
// CHECK-NEXT:      %[[RESCALED:.*]] = arith.mulf %[[O]], %[[WIDE]]
// CHECK-NEXT:      %[[V:.*]] = fa3_tile.load %arg2[%[[J]],
// CHECK-NEXT:      fa3_tile.mma %[[P]], %[[V]], %[[RESCALED]]
// CHECK-NEXT:      fa3_tile.reduce max %[[S]]
// CHECK:         fa3_tile.broadcast %[[LAST]]#1
// CHECK:         %[[DONE:.*]] = fa3_tile.mma %[[LAST]]#3
// CHECK-NEXT:    scf.yield %[[DONE]]
// CHECK-NEXT:  } else {
// CHECK-NEXT:    scf.yield %arg3
func.func @carried_alpha(%q: !t, %keys: !m, %values: !m, %init: !acc, %floor: !row, %n: index) -> !acc {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %result = scf.for %tile = %c0 to %n step %c1 iter_args(%o = %init) -> !acc {
    %j = arith.muli %tile, %c64 : index
    %k = fa3_tile.load %keys[%j, %c0] dims [1, 0] : !m -> !t
    %s = fa3_tile.mma %q, %k : !t, !t -> !acc
    %alpha = fa3_tile.reduce max %s, %floor : !acc -> !row
    %p = arith.truncf %s : !acc to !t
    %wide = fa3_tile.broadcast %alpha : !row -> !acc
    %rescaled = arith.mulf %o, %wide : !acc
    %v = fa3_tile.load %values[%j, %c0] dims [0, 1] : !m -> !t
    %next = fa3_tile.mma %p, %v, %rescaled : !t, !t -> !acc
    scf.yield %next : !acc
  }
  return %result : !acc
}

// CHECK-NOT: scf.if
func.func @feeds_back(%w: !t, %init: !acc, %i: index) -> !acc {
  %result = scf.for %j = %i to %i step %i iter_args(%o = %init) -> !acc {
    %x = arith.truncf %o : !acc to !t
    %s = fa3_tile.mma %x, %w : !t, !t -> !acc
    %p = arith.truncf %s : !acc to !t
    // expected-remark @below {{not pipelined: this MMA feeds more than its own next accumulator}}
    %next = fa3_tile.mma %p, %w, %o : !t, !t -> !acc
    scf.yield %next : !acc
  }
  return %result : !acc
}

func.func @writes(%w: !t, %out: !m, %init: !acc, %i: index) -> !acc {
  // expected-remark @below {{not pipelined: it writes memory}}
  %result = scf.for %j = %i to %i step %i iter_args(%o = %init) -> !acc {
    %s = fa3_tile.mma %w, %w : !t, !t -> !acc
    %p = arith.truncf %s : !acc to !t
    fa3_tile.store %p, %out[%j, %i] dims [0, 1] : !t, !m
    %next = fa3_tile.mma %p, %w, %o : !t, !t -> !acc
    scf.yield %next : !acc
  }
  return %result : !acc
}

func.func @distance_two(%w: !t, %init: !acc, %i: index) -> !acc {
  // expected-remark @below {{not pipelined: a value would be carried for two iterations}}
  %result:2 = scf.for %j = %i to %i step %i iter_args(%o = %init, %old = %init) -> (!acc, !acc) {
    %s = fa3_tile.mma %w, %w : !t, !t -> !acc
    %p = arith.truncf %s : !acc to !t
    %rescaled = arith.mulf %o, %old : !acc
    %next = fa3_tile.mma %p, %w, %rescaled : !t, !t -> !acc
    scf.yield %next, %s : !acc, !acc
  }
  return %result#0 : !acc
}

func.func @invariant(%w: !t, %bias: !acc, %init: !acc, %i: index) -> !acc {
  // expected-remark @below {{not pipelined: it computes the same tile in every iteration}}
  %result = scf.for %j = %i to %i step %i iter_args(%o = %init) -> !acc {
    %s = fa3_tile.mma %w, %w : !t, !t -> !acc
    %square = arith.mulf %bias, %bias : !acc
    %sum = arith.addf %s, %square : !acc
    %p = arith.truncf %sum : !acc to !t
    %next = fa3_tile.mma %p, %w, %o : !t, !t -> !acc
    scf.yield %next : !acc
  }
  return %result : !acc
}

!wide = tensor<128x256xf32>
func.func @registers(%a: tensor<128x256xf16>, %w: tensor<256x256xf16>, %init: !wide, %i: index) -> !wide {
  // expected-remark @below {{two MMAs in flight need 480 registers per thread, but each of 2 consumers has 240}}
  %result = scf.for %j = %i to %i step %i iter_args(%o = %init) -> !wide {
    %s = fa3_tile.mma %a, %w : tensor<128x256xf16>, tensor<256x256xf16> -> !wide
    %p = arith.truncf %s : !wide to tensor<128x256xf16>
    %next = fa3_tile.mma %p, %w, %o : tensor<128x256xf16>, tensor<256x256xf16> -> !wide
    scf.yield %next : !wide
  }
  return %result : !wide
}

// Rotating the outer loop replaces the inner one, which must not be visited afterwards.

// CHECK-LABEL: @nested
// CHECK: scf.for
!left = tensor<64x64xf16>
!sums = tensor<64x64xf32>
func.func @nested(%a: !left, %z: !sums, %n: index) -> !sums {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%o = %z) -> !sums {
    %s = fa3_tile.mma %a, %a : !left, !left -> !sums
    // expected-remark @below {{not pipelined: its last MMA depends on no other}}
    %t = scf.for %j = %c0 to %n step %c1 iter_args(%x = %s) -> !sums {
      %y = fa3_tile.mma %a, %a, %x : !left, !left -> !sums
      scf.yield %y : !sums
    }
    %p = arith.truncf %t : !sums to !left
    %o1 = fa3_tile.mma %p, %a, %o : !left, !left -> !sums
    scf.yield %o1 : !sums
  }
  return %r : !sums
}

// An MMA that feeds only an addition takes the tile that was put an iteration before.
// It goes ahead of the MMAs that accumulate.

// CHECK-LABEL: @accumulates
// CHECK:       scf.if
// CHECK:         fa3_tile.put
// CHECK-NOT:     fa3_tile.take
// CHECK:         scf.for {{.*}} iter_args(%{{.*}} = %{{.*}}, %[[BEFORE:.*]] = %{{.*}})
// CHECK:           %[[TAKEN:.*]] = fa3_tile.take
// CHECK-NEXT:      %[[PART:.*]] = fa3_tile.mma %arg0 transposed, %[[TAKEN]]
// CHECK-NEXT:      fa3_tile.mma
// CHECK-NEXT:      fa3_tile.put
// CHECK-NEXT:      fa3_tile.mma
// CHECK:           fa3_tile.accumulate %[[PART]], %arg1[%[[BEFORE]],
// CHECK:         fa3_tile.take
// CHECK:         fa3_tile.accumulate
!ring = !fa3_tile.ring<2, tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>>
func.func @accumulates(%w: !t, %sums: memref<?x64xf32>, %init: !acc, %n: index) -> !acc {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ring = fa3_tile.ring : !ring
  %result = scf.for %j = %c0 to %n step %c1 iter_args(%o = %init) -> !acc {
    %row = arith.muli %j, %n : index
    %s = fa3_tile.mma %w, %w : !t, !t -> !acc
    %p = arith.truncf %s : !acc to !t
    %half = fa3_tile.mma %p, %w, %o : !t, !t -> !acc
    fa3_tile.put %p, %ring : !t, !ring
    %shared = fa3_tile.take %ring : !ring -> !t
    %part = fa3_tile.mma %w transposed, %shared : !t, !t -> !acc
    %next = fa3_tile.mma %p, %w, %half : !t, !t -> !acc
    fa3_tile.accumulate %part, %sums[%row, %c0] dims [0, 1] : !acc, memref<?x64xf32>
    scf.yield %next : !acc
  }
  return %result : !acc
}
