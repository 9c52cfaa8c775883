// RUN: fa3-opt %s --split-input-file --verify-diagnostics

func.func @dims(%m: memref<?x64xf16>, %i: index) {
  // expected-error @below {{dims must be two different dimensions below 2}}
  %t = fa3_tile.load %m[%i, %i] dims [1, 1] : memref<?x64xf16> -> tensor<64x64xf16>
  return
}

// -----

func.func @indices(%m: memref<?x64xf16>, %i: index) {
  // expected-error @below {{has 1 indices for a memref of rank 2}}
  %t = fa3_tile.load %m[%i] dims [0, 1] : memref<?x64xf16> -> tensor<64x64xf16>
  return
}

// -----

!ring = !fa3_tile.ring<2, tensor<64x64xf16, #fa3_tile.shared<contiguous = 0>>>
func.func @slot_order(%m: memref<?x64xf16>, %i: index, %ring: !ring) {
  // expected-error @below {{needs slots that are contiguous along the memref's last dimension}}
  %t = fa3_tile.load %m[%i, %i] dims [0, 1] via(%ring : !ring) : memref<?x64xf16> -> tensor<64x64xf16>
  return
}

// -----

func.func @product(%a: tensor<64x32xf16>) {
  // expected-error @below {{has 32 columns in A, but 64 rows in B}}
  %c = fa3_tile.mma %a, %a : tensor<64x32xf16>, tensor<64x32xf16> -> tensor<64x32xf32>
  return
}

// -----

func.func @reduce(%a: tensor<64x32xf32>, %init: tensor<64x2xf32>) {
  // expected-error @below {{must reduce to 64x1, or a multiple of 8 columns to 64x8}}
  %c = fa3_tile.reduce add %a, %init : tensor<64x32xf32> -> tensor<64x2xf32>
  return
}

// -----

func.func @broadcast(%a: tensor<64x2xf32>) {
  // expected-error @below {{cannot repeat a size of 2 to 8}}
  %c = fa3_tile.broadcast %a : tensor<64x2xf32> -> tensor<64x8xf32>
  return
}

// -----

func.func @layout(%i: index) {
  // expected-error @below {{a static 2-D tensor that fits its layout}}
  %c = fa3_tile.iota %i : tensor<100x1xindex, #fa3_tile.regs<row>>
  return
}

// -----

// expected-error @below {{a slot must be a tile with a shared layout}}
!ring = !fa3_tile.ring<2, tensor<64x64xf16>>

// -----

!ring = !fa3_tile.ring<1, tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>>
func.func @column(%tile: tensor<64x1xf16>, %memory: memref<64xf16>, %i: index) {
  %ring = fa3_tile.ring : !ring
  // expected-error @below {{cannot store a single column through a ring}}
  fa3_tile.store %tile, %memory[%i] dims [0] via(%ring : !ring) : tensor<64x1xf16>, memref<64xf16>
  return
}

// -----

func.func @too_few_counts(%x: tensor<128x64xf32>, %sums: memref<?x64xf32>,
                          %counts: memref<?x1xi32>, %i: index) {
  // expected-error @below {{needs counts whose last size is static and at least 2}}
  fa3_tile.accumulate %x, %sums[%i, %i] dims [0, 1] turn(%counts[%i] from %i to %i : memref<?x1xi32>)
      : tensor<128x64xf32>, memref<?x64xf32>
  return
}
