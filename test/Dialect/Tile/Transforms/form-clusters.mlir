// RUN: fa3-opt %s --fa3-form-clusters --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// Each block takes its own rows of A and of the result. B has
// 128 rows too, and stays whole.

// CHECK-LABEL: fa3.kernel @wide
// CHECK-SAME:  clustered
// CHECK:      scf.forall (%[[ROW:.*]]) in
// CHECK:        %[[RANK:.*]] = fa3_tile.block_rank
// CHECK:        %[[FIRST:.*]] = arith.muli %[[RANK]], %c64
// CHECK-NEXT:   %[[OWN:.*]] = arith.addi %[[ROW]], %[[FIRST]]
// CHECK-NEXT:   %[[REST:.*]] = arith.subi %arg3, %[[FIRST]]
// CHECK-NEXT:   fa3_tile.load %arg0[%[[OWN]], %c0] dims [0, 1] limit %[[REST]] : {{.*}} -> tensor<64x128xbf16>
// CHECK-NEXT:   fa3_tile.load %arg1[%c0, %c0] dims [0, 1] multicast : {{.*}} -> tensor<128x512xbf16>
// CHECK-NEXT:   fa3_tile.mma {{.*}} -> tensor<64x512xf32>
// CHECK:        fa3_tile.block_rank
// CHECK:        %[[DEST:.*]] = arith.addi %[[ROW]]
// CHECK-NEXT:   fa3_tile.store %{{.*}}, %arg2[%[[DEST]], %c0] {{.*}} : tensor<64x512xf32>
gpu.module @kernels {
  fa3.kernel @wide(%a: memref<?x128xbf16>, %b: memref<128x512xbf16>, %c: memref<?x512xf32>, %limit: index) {
    %c0 = arith.constant 0 : index
    scf.forall (%row) in (2) {
      %lhs = fa3_tile.load %a[%row, %c0] dims [0, 1] limit %limit : memref<?x128xbf16> -> tensor<128x128xbf16>
      %rhs = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<128x512xbf16> -> tensor<128x512xbf16>
      %sum = fa3_tile.mma %lhs, %rhs : tensor<128x128xbf16>, tensor<128x512xbf16> -> tensor<128x512xf32>
      fa3_tile.store %sum, %c[%row, %c0] dims [0, 1] : tensor<128x512xf32>, memref<?x512xf32>
    }
    fa3.return
  }
}

// -----

// One block can hold 128 rows of 256 columns.

// CHECK-LABEL: fa3.kernel @narrow
// CHECK-NOT:   {{clustered|multicast|block_rank}}
// CHECK:       fa3.return
gpu.module @kernels {
  fa3.kernel @narrow(%a: memref<128x64xbf16>, %b: memref<64x256xbf16>, %c: memref<128x256xf32>) {
    %c0 = arith.constant 0 : index
    %lhs = fa3_tile.load %a[%c0, %c0] dims [0, 1] : memref<128x64xbf16> -> tensor<128x64xbf16>
    %rhs = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<64x256xbf16> -> tensor<64x256xbf16>
    %sum = fa3_tile.mma %lhs, %rhs : tensor<128x64xbf16>, tensor<64x256xbf16> -> tensor<128x256xf32>
    fa3_tile.store %sum, %c[%c0, %c0] dims [0, 1] : tensor<128x256xf32>, memref<128x256xf32>
    fa3.return
  }
}

// -----

gpu.module @kernels {
  fa3.kernel @computed_b(%a: memref<128x64xbf16>, %b: memref<64x512xbf16>, %c: memref<128x512xf32>) {
    %c0 = arith.constant 0 : index
    %lhs = fa3_tile.load %a[%c0, %c0] dims [0, 1] : memref<128x64xbf16> -> tensor<128x64xbf16>
    %rhs = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<64x512xbf16> -> tensor<64x512xbf16>
    %minus = arith.negf %rhs : tensor<64x512xbf16>
    // expected-error @+1 {{cannot be shared among the blocks of a cluster; give the wide tiles 64 rows}}
    %sum = fa3_tile.mma %lhs, %minus : tensor<128x64xbf16>, tensor<64x512xbf16> -> tensor<128x512xf32>
    fa3_tile.store %sum, %c[%c0, %c0] dims [0, 1] : tensor<128x512xf32>, memref<128x512xf32>
    fa3.return
  }
}
