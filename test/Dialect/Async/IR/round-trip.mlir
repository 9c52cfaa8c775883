// RUN: fa3-opt %s --verify-roundtrip | FileCheck %s

!slot = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!ring = !fa3_tile.ring<2, !slot>
!pending = !fa3_async.pending<tensor<64x64xf32, #fa3_tile.regs<acc>>>
!bytes = memref<8192xi8, #gpu.address_space<workgroup>>

func.func @ops(%in: memref<?x64xf16>, %i: index, %ring: !ring) {
  // CHECK: fa3_async.shared_memory : memref<8192xi8,
  %bytes = fa3_async.shared_memory : !bytes
  // CHECK: fa3_async.leader of_block
  %first = fa3_async.leader of_block
  // CHECK: fa3_async.roles producer registers 24 {
  fa3_async.roles producer registers 24 {
    // CHECK-NEXT: fa3_async.produce %arg2, %arg0[%arg1, %arg1] dims [0, 1] : !ring
    fa3_async.produce %ring, %in[%i, %i] dims [0, 1] : !ring, memref<?x64xf16>
  // CHECK-NEXT: } consumers 1 registers 240 {
  } consumers 1 registers 240 {
    // CHECK-NEXT: %[[A:.*]] = fa3_async.acquire %arg2 : !ring
    %a = fa3_async.acquire %ring : !ring
    // CHECK-NEXT: %[[B:.*]] = fa3_async.view %{{.*}}[%arg1]
    %b = fa3_async.view %bytes[%i] : !bytes -> !slot
    // CHECK-NEXT: fa3_async.turn_wait
    fa3_async.turn_wait
    // CHECK-NEXT: %[[F:.*]] = fa3_async.mma_start %[[A]], %[[B]] : {{.*}} -> !fa3_async.pending<tensor<64x64xf32, #acc>>
    %f = fa3_async.mma_start %a, %b : !slot, !slot -> !pending
    // CHECK-NEXT: fa3_async.turn_pass
    fa3_async.turn_pass
    // CHECK-NEXT: fa3_async.mma_wait %[[F]]
    %c = fa3_async.mma_wait %f : !pending
    // CHECK-NEXT: fa3_async.release %[[A]]
    fa3_async.release %a : !slot
  }
  return
}
