// DEFINE: %{run} = fa3-opt %s --fa3-assign-rings --fa3-assign-layouts --fa3-warp-specialize --fa3-hand-over
// RUN: %{run} --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// The second consumer skips the first MMA, but still frees its operands' slots.

// CHECK:      ![[SLOT:.*]] = !fa3_tile.ring<1, tensor<8x1024xi8
// CHECK:      fa3.kernel @two_mmas
// CHECK:      %[[RING:.*]] = fa3_tile.ring : ![[SLOT]]
// CHECK:      consumers 2 by_columns
// CHECK:      scf.if
// CHECK:        fa3_tile.mma {{.*}} -> tensor<64x64xf32
// CHECK:        fa3_async.hand_over %[[RING]], %[[P:[0-9]+]]
// CHECK-NEXT:   fa3_tile.mma %[[P]], {{.*}} -> tensor<64x512xf32
// CHECK:      } else {
// CHECK-NOT:    fa3_tile.mma
// CHECK-COUNT-2: fa3_async.release
// CHECK-NOT:    fa3_tile.mma
// CHECK:        %[[TAKEN:.*]] = fa3_async.take_over %[[RING]]
// CHECK-NEXT:   fa3_tile.mma %[[TAKEN]], {{.*}} -> tensor<64x512xf32
// CHECK:        fa3_tile.store
gpu.module @kernels {
  fa3.kernel @two_mmas(%a: memref<64x64xbf16>, %b: memref<64x512xbf16>, %c: memref<64x512xf32>) {
    %c0 = arith.constant 0 : index
    %x = fa3_tile.load %a[%c0, %c0] dims [0, 1] : memref<64x64xbf16> -> tensor<64x64xbf16>
    %y = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<64x512xbf16> -> tensor<64x64xbf16>
    %s = fa3_tile.mma %x, %y : tensor<64x64xbf16>, tensor<64x64xbf16> -> tensor<64x64xf32>
    %p = arith.truncf %s : tensor<64x64xf32> to tensor<64x64xbf16>
    %z = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<64x512xbf16> -> tensor<64x512xbf16>
    %o = fa3_tile.mma %p, %z : tensor<64x64xbf16>, tensor<64x512xbf16> -> tensor<64x512xf32>
    fa3_tile.store %o, %c[%c0, %c0] dims [0, 1] : tensor<64x512xf32>, memref<64x512xf32>
    fa3.return
  }
}

// -----

// CHECK-LABEL: fa3.kernel @no_room
// CHECK-NOT:   hand_over
gpu.module @kernels {
  // expected-remark @+1 {{both consumers compute the narrow tiles: shared memory has no room to hand them over}}
  fa3.kernel @no_room(%a: memref<64x256xbf16>, %b: memref<256x512xbf16>, %c: memref<64x512xf32>) {
    %c0 = arith.constant 0 : index
    %x = fa3_tile.load %a[%c0, %c0] dims [0, 1] : memref<64x256xbf16> -> tensor<64x256xbf16>
    %y = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<256x512xbf16> -> tensor<256x128xbf16>
    %s = fa3_tile.mma %x, %y : tensor<64x256xbf16>, tensor<256x128xbf16> -> tensor<64x128xf32>
    %p = arith.truncf %s : tensor<64x128xf32> to tensor<64x128xbf16>
    %z = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<256x512xbf16> -> tensor<128x512xbf16>
    %o = fa3_tile.mma %p, %z : tensor<64x128xbf16>, tensor<128x512xbf16> -> tensor<64x512xf32>
    fa3_tile.store %o, %c[%c0, %c0] dims [0, 1] : tensor<64x512xf32>, memref<64x512xf32>
    fa3.return
  }
}
