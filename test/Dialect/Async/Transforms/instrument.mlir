// RUN: fa3-opt %s --fa3-lower-rings --fa3-instrument="block=5 capacity=100" -o %t
// RUN: FileCheck %s < %t
// RUN: fa3-opt %t --fa3-to-threads --fa3-lower-kernel | FileCheck %s --check-prefix=LOWERED
// RUN: not fa3-opt %t --fa3-instrument 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not fa3-opt %s --fa3-instrument 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: not fa3-opt %s --fa3-lower-rings --fa3-instrument=capacity=0 2>&1 | FileCheck %s --check-prefix=EMPTY

// TWICE: error: 'fa3.kernel' op is instrumented already
// EARLY: error: 'fa3.kernel' op has no roles with mbarriers; run --fa3-lower-rings first
// EMPTY: error: a trace holds from 1 to 1048576 stamps for each role, not 0

!tile = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!ring = !fa3_tile.ring<1, !tile>
!sums = tensor<64x64xf32, #fa3_tile.regs<acc>>

// CHECK: trace = #fa3.trace<block 5, roles 2, capacity 100, sites[<wait "A">, <load "A">, <other "">,
// CHECK-SAME: <mma_start "AA">, <mma_wait "AA">, <compute "square" of "AA" lag 1>, <store "line [[#]]">]>
// CHECK:      %[[CHOSEN:.*]] = arith.cmpi eq, %{{.*}}, %c5
// CHECK:      fa3_async.stamp 0 of %c0{{.*}} if %[[CHOSEN]]
// CHECK-NEXT: nvgpu.mbarrier.try_wait.parity
// CHECK-NEXT: fa3_async.stamp 1
// CHECK:      nvgpu.tma.async.load
// CHECK-NEXT: fa3_async.stamp 2
// CHECK-NEXT: } consumers
// CHECK:      %[[ROLE:.*]] = arith.addi
// CHECK:      %[[LEADER:.*]] = fa3_async.leader
// CHECK-NEXT: %[[RECORDS:.*]] = arith.andi %[[CHOSEN]], %[[LEADER]]
// CHECK:      fa3_async.stamp 0 of %[[ROLE]] if %[[RECORDS]]
// CHECK-NEXT: nvgpu.mbarrier.try_wait.parity
// CHECK-NEXT: fa3_async.stamp 3
// CHECK:      fa3_async.mma_start
// CHECK-NEXT: fa3_async.stamp 4
// CHECK-NEXT: fa3_async.mma_wait
// CHECK-NEXT: fa3_async.stamp 5
// CHECK:      arith.mulf
// CHECK-NEXT: arith.addf
// CHECK-NEXT: fa3_async.stamp 6
// CHECK-NEXT: fa3_tile.store
// CHECK-NEXT: fa3_async.stamp 2

// The workspace has a list of 101 stamps for each role, after 16 bytes.
// LOWERED:     workspace_bytes = 3248, {{.*}} trace = <block 5,
// LOWERED:     %[[CLOCK:.*]] = nvvm.read.ptx.sreg.clock
// LOWERED:     arith.minui %{{.*}}, %c100
// LOWERED:     st.global.v4.u32{{.*}}, %[[CLOCK]],
// LOWERED-NOT: fa3_async.stamp
gpu.module @kernels {
  fa3.kernel @square(%a: memref<8x64x64xf16>, %c: memref<8x64x64xf32>) {
    %c0 = arith.constant 0 : index
    scf.forall (%block) in (8) {
      %ring = fa3_tile.ring : !ring
      fa3_async.roles producer registers 248 {
        fa3_async.produce %ring, %a[%block, %c0, %c0] dims [1, 2] : !ring, memref<8x64x64xf16> loc("A")
      } consumers 1 registers 248 {
        %tile = fa3_async.acquire %ring : !ring loc("A")
        %running = fa3_async.mma_start %tile, %tile : !tile, !tile -> !fa3_async.pending<!sums> loc("AA")
        %product = fa3_async.mma_wait %running : !fa3_async.pending<!sums> loc("AA")
        fa3_async.release %tile : !tile
        %square = arith.mulf %product, %product : !sums loc("square")
        %sum = arith.addf %square, %product : !sums loc("square")
        fa3_tile.store %sum, %c[%block, %c0, %c0] dims [1, 2] : !sums, memref<8x64x64xf32>
      }
    }
    fa3.return
  }
}
