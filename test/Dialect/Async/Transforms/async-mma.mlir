// RUN: fa3-opt %s --fa3-async-mma --split-input-file --verify-diagnostics | FileCheck %s

!slot = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!ring = !fa3_tile.ring<1, !slot>
!acc = tensor<64x64xf32, #fa3_tile.regs<acc>>
!narrow = tensor<64x64xf16, #fa3_tile.regs<acc>>
!operand = tensor<64x64xf16, #fa3_tile.regs<operand>>

// Waits and releases sink, and the next P is made only after the wait of the
// MMA that reads the last.

// CHECK-LABEL: @steady_state
// CHECK:       %[[K:.*]] = fa3_async.acquire
// CHECK-NEXT:  %[[QK:.*]] = fa3_async.mma_start %arg0, %[[K]]
// CHECK-NEXT:  %[[V:.*]] = fa3_async.acquire
// CHECK-NEXT:  %[[PV:.*]] = fa3_async.mma_start %{{.*}}, %[[V]], %
// CHECK-NEXT:  %[[S:.*]] = fa3_async.mma_wait %[[QK]]
// CHECK-NEXT:  fa3_async.release %[[K]]
// CHECK-NEXT:  %[[E:.*]] = math.exp2 %[[S]]
// CHECK-NEXT:  arith.addf
// CHECK-NEXT:  fa3_async.mma_wait %[[PV]]
// CHECK-NEXT:  fa3_async.release %[[V]]
// CHECK-NEXT:  arith.truncf %[[E]]
// CHECK-NEXT:  fa3_tile.convert_layout
// CHECK-NEXT:  scf.yield
func.func @steady_state(%q: !slot, %keys: !ring, %values: !ring, %p0: !operand, %o0: !acc, %i: index) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    %r:3 = scf.for %j = %i to %i step %i iter_args(%p = %p0, %o = %o0, %sum = %o0) -> (!operand, !acc, !acc) {
      %k = fa3_async.acquire %keys : !ring
      %s = fa3_tile.mma %q, %k : !slot, !slot -> !acc
      fa3_async.release %k : !slot
      %v = fa3_async.acquire %values : !ring
      %next = fa3_tile.mma %p, %v, %o : !operand, !slot -> !acc
      fa3_async.release %v : !slot
      %e = math.exp2 %s : !acc
      %narrow = arith.truncf %e : !acc to !narrow
      %packed = fa3_tile.convert_layout %narrow : !narrow -> !operand
      %total = arith.addf %sum, %e : !acc
      scf.yield %packed, %next, %total : !operand, !acc, !acc
    }
  }
  return
}

// A release must not sink below the acquire that waits for its slot.

// CHECK-LABEL: @same_ring
// CHECK:       fa3_async.mma_start
// CHECK-NEXT:  fa3_async.mma_wait
// CHECK-NEXT:  fa3_async.release
// CHECK-NEXT:  fa3_async.acquire
func.func @same_ring(%q: !slot, %ring: !ring) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    %first = fa3_async.acquire %ring : !ring
    %a = fa3_tile.mma %q, %first : !slot, !slot -> !acc
    fa3_async.release %first : !slot
    %second = fa3_async.acquire %ring : !ring
    %b = fa3_tile.mma %q, %second : !slot, !slot -> !acc
    fa3_async.release %second : !slot
    %sum = arith.addf %a, %b : !acc
  }
  return
}

// -----

!a = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!b = tensor<64x256xf16, #fa3_tile.shared<contiguous = 1>>
!acc = tensor<64x256xf32, #fa3_tile.regs<acc>>

func.func @budget(%a: !a, %b: !b) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    %x = fa3_tile.mma %a, %b : !a, !b -> !acc
    // expected-error @below {{needs 288 registers per thread, but each of 1 consumers has 240: 128 for a tile of 256 columns, 128 for a tile of 256 columns, 32 for rows and addresses}}
    %y = fa3_tile.mma %a, %b : !a, !b -> !acc
    %sum = arith.addf %x, %y : !acc
  }
  return
}

// -----

// An MMA keeps its slot across a publish to the same ring only if another is free.

// CHECK-LABEL: @free_slots
// CHECK:       fa3_async.mma_start
// CHECK-NEXT:  fa3_async.publish
// CHECK-NEXT:  fa3_async.mma_wait
// CHECK:       fa3_async.mma_start
// CHECK-NEXT:  fa3_async.mma_wait
// CHECK-NEXT:  fa3_async.release
// CHECK-NEXT:  fa3_async.publish
!slot = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!acc = tensor<64x64xf32, #fa3_tile.regs<acc>>
!operand = tensor<64x64xf16, #fa3_tile.regs<operand>>
!two = !fa3_tile.ring<2, !slot>
func.func @free_slots(%a: !slot, %p: !operand, %half_full: !two, %full: !two, %i: index) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    fa3_async.publish %half_full, %p : !two, !operand
    scf.for %j = %i to %i step %i {
      %b = fa3_async.acquire %half_full : !two
      %s = fa3_tile.mma %a, %b : !slot, !slot -> !acc
      fa3_async.release %b : !slot
      fa3_async.publish %half_full, %p : !two, !operand
    }
    %last = fa3_async.acquire %half_full : !two
    fa3_async.release %last : !slot

    fa3_async.publish %full, %p : !two, !operand
    fa3_async.publish %full, %p : !two, !operand
    scf.for %j = %i to %i step %i {
      %b = fa3_async.acquire %full : !two
      %s = fa3_tile.mma %a, %b : !slot, !slot -> !acc
      fa3_async.release %b : !slot
      fa3_async.publish %full, %p : !two, !operand
    }
    %first = fa3_async.acquire %full : !two
    fa3_async.release %first : !slot
    %second = fa3_async.acquire %full : !two
    fa3_async.release %second : !slot
  }
  return
}
