// RUN: fa3-opt %s --verify-roundtrip | FileCheck %s

// CHECK-DAG: #acc = #fa3_tile.regs<acc>
// CHECK-DAG: #shared_t = #fa3_tile.shared<contiguous = 0>
// CHECK-DAG: !ring = !fa3_tile.ring<2, tensor<64x80xf16, #shared_t>>
!ring = !fa3_tile.ring<2, tensor<64x80xf16, #fa3_tile.shared<contiguous = 0>>>
!acc = tensor<64x80xf16, #fa3_tile.regs<acc>>
!s = tensor<64x80xf32>

func.func @ops(%memory: memref<?x64xf16>, %rows: memref<?xf32>, %a: tensor<64x64xf16>,
               %row: tensor<64x1xf32>, %p: !acc) {
  // CHECK: %[[I:.*]] = fa3_tile.resident_blocks
  %i = fa3_tile.resident_blocks
  // CHECK: %[[RING:.*]] = fa3_tile.ring : !ring
  %ring = fa3_tile.ring : !ring
  // CHECK: fa3_tile.load %arg0[%[[I]], %[[I]]] dims [1, 0] via(%[[RING]] : !ring)
  %b = fa3_tile.load %memory[%i, %i] dims [1, 0] via(%ring : !ring)
      : memref<?x64xf16> -> tensor<64x80xf16>
  // CHECK: %[[S:.*]] = fa3_tile.mma %arg2, %{{.*}} : tensor<64x64xf16>, tensor<64x80xf16> -> tensor<64x80xf32>
  %s = fa3_tile.mma %a, %b : tensor<64x64xf16>, tensor<64x80xf16> -> !s
  // CHECK: fa3_tile.reduce max %[[S]], %arg3
  %max = fa3_tile.reduce max %s, %row : !s -> tensor<64x1xf32>
  // CHECK: fa3_tile.adjust_rows mul %[[S]]
  %scaled = fa3_tile.adjust_rows mul %s, %max : !s, tensor<64x1xf32>
  // CHECK: fa3_tile.broadcast
  %wide = fa3_tile.broadcast %max : tensor<64x1xf32> -> !s
  // CHECK: %[[IOTA:.*]] = fa3_tile.iota %[[I]] : tensor<64x1xindex>
  %iota = fa3_tile.iota %i : tensor<64x1xindex>
  // CHECK: fa3_tile.keep_span %{{.*}} from %[[IOTA]] to %[[IOTA]] else
  %hidden = arith.constant 0xFF800000 : f32
  %scores = arith.constant dense<1.0> : tensor<64x80xf32>
  %kept = fa3_tile.keep_span %scores from %iota to %iota else %hidden
      : tensor<64x80xf32>, tensor<64x1xindex>
  // CHECK: fa3_tile.convert_layout %arg4 : tensor<64x80xf16, #acc> -> tensor<64x80xf16, #operand>
  %packed = fa3_tile.convert_layout %p : !acc -> tensor<64x80xf16, #fa3_tile.regs<operand>>
  // CHECK: fa3_tile.store %{{.*}}, %arg1[%[[I]]] dims [0]
  fa3_tile.store %max, %rows[%i] dims [0] : tensor<64x1xf32>, memref<?xf32>
  return
}
