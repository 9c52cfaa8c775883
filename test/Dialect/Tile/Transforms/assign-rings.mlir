// RUN: fa3-opt %s --fa3-assign-rings=depths=3 --split-input-file --verify-diagnostics \
// RUN:   --mlir-print-local-scope | FileCheck %s

!m = memref<?x?xf16>
!t = tensor<64x64xf16>
!acc = tensor<64x64xf32>

// CHECK-LABEL: @rings
// CHECK-NEXT:  %[[A:.*]] = fa3_tile.ring : !fa3_tile.ring<1, {{.*}}contiguous = 1>
// CHECK-NEXT:  %[[B:.*]] = fa3_tile.ring : !fa3_tile.ring<3, {{.*}}contiguous = 0>
// CHECK-NEXT:  %[[INNER:.*]] = fa3_tile.ring : !fa3_tile.ring<2,
// CHECK-NEXT:  %[[OUT:.*]] = fa3_tile.ring : !fa3_tile.ring<1,
// CHECK-NEXT:  fa3_tile.load {{.*}} via(%[[A]]
// CHECK:       fa3_tile.load {{.*}} via(%[[B]]
// CHECK:       fa3_tile.load {{.*}} via(%[[INNER]]
// CHECK:       %[[COLUMNS:.*]] = memref.dim %arg1, %c1
// CHECK:       %[[EXCESS:.*]] = arith.remui %[[COLUMNS]], %c8
// CHECK:       %[[IS_WHOLE:.*]] = arith.cmpi eq, %[[EXCESS]], %c0
// CHECK-NEXT:  %[[IS_INSIDE:.*]] = arith.cmpi slt, %{{.*}}, %[[COLUMNS]]
// CHECK-NEXT:  %[[FITS:.*]] = arith.ori %[[IS_WHOLE]], %[[IS_INSIDE]]
// CHECK-NEXT:  scf.if %[[FITS]] {
// CHECK-NEXT:    fa3_tile.store {{.*}} via(%[[OUT]]
// CHECK-NEXT:  } else {
// CHECK-NEXT:    fa3_tile.store {{.*}} dims [0, 1] :
// CHECK-NEXT:  }
// CHECK-NEXT:  fa3_tile.store {{.*}} dims [1, 0] :
gpu.module @kernels {
  fa3.kernel @rings(%in: !m, %out: !m, %i: index) {
    %a = fa3_tile.load %in[%i, %i] dims [0, 1] : !m -> !t
    scf.for %j = %i to %i step %i {
      %b = fa3_tile.load %in[%j, %i] dims [1, 0] : !m -> !t
      %c = fa3_tile.mma %a, %b : !t, !t -> !acc
      %inner = fa3_tile.load %in[%j, %i] dims [0, 1] : !m -> !t
      %d = fa3_tile.mma %inner, %b, %c : !t, !t -> !acc
      %narrow = arith.truncf %d : !acc to !t
      fa3_tile.store %narrow, %out[%j, %i] dims [0, 1] : !t, !m
      // expected-warning @below {{storing this tile slowly, without TMA: its rows are not contiguous}}
      fa3_tile.store %narrow, %out[%j, %i] dims [1, 0] : !t, !m
    }
    fa3.return
  }
}

// -----

// CHECK-LABEL: @short_rows
// CHECK-NOT:   via
gpu.module @kernels {
  fa3.kernel @short_rows(%out: memref<?x20xf16>, %i: index) {
    %zero = arith.constant dense<0.0> : tensor<64x32xf16>
    // expected-remark @below {{TMA, which would write past rows whose size is no multiple of 8}}
    fa3_tile.store %zero, %out[%i, %i] dims [0, 1] : tensor<64x32xf16>, memref<?x20xf16>
    fa3.return
  }
}

// -----

// What is left holds 128 columns, so the store takes two rounds.

// CHECK-LABEL: @narrow_staging
// CHECK:       fa3_tile.ring : !fa3_tile.ring<1, tensor<256x128xf16
// CHECK:       %[[LEFT:.*]] = fa3_tile.columns %{{.*}} from 0 : {{.*}} -> tensor<256x128xf16>
// CHECK:       fa3_tile.store %[[LEFT]], %arg1[%arg2, %arg2]
// CHECK:       %[[RIGHT:.*]] = fa3_tile.columns %{{.*}} from 128 : {{.*}} -> tensor<256x64xf16>
// CHECK:       %[[AT:.*]] = arith.addi %arg2, %c128
// CHECK-NEXT:  fa3_tile.store %[[RIGHT]], %arg1[%arg2, %[[AT]]]
gpu.module @kernels {
  fa3.kernel @narrow_staging(%in: memref<?x?xf16>, %out: memref<?x?xf16>, %i: index) {
    %a = fa3_tile.load %in[%i, %i] dims [0, 1] : memref<?x?xf16> -> tensor<256x256xf16>
    %b = fa3_tile.load %in[%i, %i] dims [0, 1] : memref<?x?xf16> -> tensor<256x64xf16>
    %zero = arith.constant dense<0.0> : tensor<256x192xf16>
    fa3_tile.store %zero, %out[%i, %i] dims [0, 1] : tensor<256x192xf16>, memref<?x?xf16>
    fa3.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{needs 263168 bytes of shared memory, but a block has 232448: 131072 to load 1 of 256x256, 131072 to load 1 of 256x256, 1024 for barriers}}
  fa3.kernel @too_large(%in: memref<?x?xf16>, %i: index) {
    %a = fa3_tile.load %in[%i, %i] dims [0, 1] : memref<?x?xf16> -> tensor<256x256xf16>
    %b = fa3_tile.load %in[%i, %i] dims [0, 1] : memref<?x?xf16> -> tensor<256x256xf16>
    fa3.return
  }
}

// -----

gpu.module @kernels {
  fa3.kernel @strided(%in: memref<?x?x4xf16>, %i: index) {
    // expected-error @below {{TMA cannot load this tile of 'memref<?x?x4xf16>': it does not run along its tensor's last dimension}}
    %a = fa3_tile.load %in[%i, %i, %i] dims [0, 1] : memref<?x?x4xf16> -> tensor<64x64xf16>
    fa3.return
  }
}

// -----

!t = tensor<64x64xf16>
!acc = tensor<64x64xf32>

// CHECK-LABEL: @computed_and_added
// CHECK-NEXT:  %[[B:.*]] = fa3_tile.ring : !fa3_tile.ring<1, tensor<64x64xf16
// CHECK-NEXT:  %[[SUM:.*]] = fa3_tile.ring : !fa3_tile.ring<1, tensor<64x64xf32, {{.*}}contiguous = 0>
// CHECK:       fa3_tile.put %[[ONES:.*]], %[[B]]
// CHECK-NEXT:  %[[TAKEN:.*]] = fa3_tile.take %[[B]]
// CHECK-NEXT:  fa3_tile.mma %[[ONES]], %[[TAKEN]]
// CHECK-NEXT:  fa3_tile.accumulate {{.*}} via(%[[SUM]]
gpu.module @kernels {
  fa3.kernel @computed_and_added(%sums: memref<?x64xf32>, %i: index) {
    %ones = arith.constant dense<1.0> : !t
    %x = fa3_tile.mma %ones, %ones : !t, !t -> !acc
    fa3_tile.accumulate %x, %sums[%i, %i] dims [1, 0] : !acc, memref<?x64xf32>
    fa3.return
  }
}

// -----

gpu.module @kernels {
  fa3.kernel @adds_to_any_rows(%sums: memref<?x?xf32>, %i: index) {
    %ones = arith.constant dense<1.0> : tensor<64x64xf32>
    // expected-error @below {{its tensor's last size is not a static multiple of 8}}
    fa3_tile.accumulate %ones, %sums[%i, %i] dims [0, 1] : tensor<64x64xf32>, memref<?x?xf32>
    fa3.return
  }
}

// -----

// Beside an addition, even a wide store of f32 is staged.
// CHECK-LABEL: @parts_beside_a_sum
// CHECK:       fa3_tile.store {{.*}} via({{.*}}tensor<64x128xf32
gpu.module @kernels {
  fa3.kernel @parts_beside_a_sum(%sums: memref<?x128xf32>, %parts: memref<?x128xf32>, %i: index) {
    %a = arith.constant dense<1.0> : tensor<64x64xf16>
    %b = arith.constant dense<1.0> : tensor<64x128xf16>
    %x = fa3_tile.mma %a, %b : tensor<64x64xf16>, tensor<64x128xf16> -> tensor<64x128xf32>
    fa3_tile.accumulate %x, %sums[%i, %i] dims [0, 1] : tensor<64x128xf32>, memref<?x128xf32>
    fa3_tile.store %x, %parts[%i, %i] dims [0, 1] : tensor<64x128xf32>, memref<?x128xf32>
    fa3.return
  }
}
