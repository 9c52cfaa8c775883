// RUN: fa3-opt %s --fa3-pipeline="stop-at=async" --verify-roundtrip | FileCheck %s --check-prefix=ROLES
// RUN: fa3-opt %s --fa3-pipeline --emit-ptx | FileCheck %s --check-prefix=PTX
// RUN: fa3-opt %s --fa3-pipeline --emit-ptx | FileCheck %s --check-prefix=PAIRS
// RUN: sed 's/^ *.. NEVER//' %s | not fa3-opt --fa3-pipeline 2>&1 | FileCheck %s --check-prefix=ERROR

// Two consumers split the columns of a tile that one wgmma cannot give.

// ROLES: consumers 2 by_columns
// PTX-COUNT-8: wgmma.mma_async.sync.aligned.m64n256k16
// PTX-NOT:     wgmma.mma_async
// PAIRS-COUNT-64: st.global.{{v2.b32|b64}}
// ERROR: 'fa3_tile.reduce' op cannot take or give a tile of more than 256 columns
gpu.module @kernels {
  fa3.kernel @wide(%a: memref<128x128xbf16>, %b: memref<128x512xbf16>, %c: memref<128x512xf32>) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    scf.forall (%tile) in (2) {
      %row = arith.muli %tile, %c64 : index
      %lhs = fa3_tile.load %a[%row, %c0] dims [0, 1] : memref<128x128xbf16> -> tensor<64x128xbf16>
      %rhs = fa3_tile.load %b[%c0, %c0] dims [0, 1] : memref<128x512xbf16> -> tensor<128x512xbf16>
      %sum = fa3_tile.mma %lhs, %rhs : tensor<64x128xbf16>, tensor<128x512xbf16> -> tensor<64x512xf32>
      fa3_tile.store %sum, %c[%row, %c0] dims [0, 1] : tensor<64x512xf32>, memref<128x512xf32>
      // NEVER %zero = arith.constant dense<0.0> : tensor<64x1xf32>
      // NEVER %max = fa3_tile.reduce max %sum, %zero : tensor<64x512xf32> -> tensor<64x1xf32>
      // NEVER fa3_tile.store %max, %c[%row, %c0] dims [0] : tensor<64x1xf32>, memref<128x512xf32>
    }
    fa3.return
  }
}
