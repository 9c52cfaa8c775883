// RUN: fa3-opt %s --fa3-fuse-attention --verify-diagnostics --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: fa3-opt %s --fa3-fuse-attention=finite-masks --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FINITE

!t = tensor<3x3xf32>

// CHECK-LABEL: @band
// CHECK:         attn.attention {{.*}} mask {
// CHECK-NEXT:      %[[J:.*]] = attn.index 1
// CHECK-NEXT:      %[[I:.*]] = attn.index 0
// CHECK-NEXT:      %[[DIAGONAL:.*]] = arith.subi %[[J]], %[[I]]
// CHECK:           arith.cmpi sle, %[[DIAGONAL]], %c0
// CHECK:           arith.cmpi sge, %[[DIAGONAL]], %c-1
func.func @band(%x: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %bias = arith.constant dense<[[0.0, 0xFF800000, 0xFF800000], [0.0, 0.0, 0xFF800000],
                                [0xFF800000, 0.0, 0.0]]> : !t
  %s = linalg.matmul ins(%x, %x : !t, !t) outs(%bias : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%p, %x : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// CHECK-LABEL: @nearly_a_triangle
// CHECK:         attn.attention {{.*}} mask {
// CHECK:           tensor.extract %{{.*}} : tensor<3x3xi1>
func.func @nearly_a_triangle(%x: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %hidden = arith.constant dense<0xFF800000> : !t
  %keep = arith.constant dense<[[1, 0, 0], [1, 1, 0], [1, 0, 1]]> : tensor<3x3xi1>
  %s = linalg.matmul ins(%x, %x : !t, !t) outs(%zero : !t) -> !t
  %masked = arith.select %keep, %s, %hidden : tensor<3x3xi1>, !t
  %p = linalg.softmax dimension(1) ins(%masked : !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%p, %x : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// The last three rows of a longer triangle, in a resource, with a finite value.

// CHECK-LABEL: @slice_of_a_buffer
// EXACT:         attn.attention {{.*}} score {
// EXACT:           arith.select
// EXACT-NOT:     mask {
// FINITE:        attn.attention {{.*}}] mask {
// FINITE-NEXT:     %[[J:.*]] = attn.index 1
// FINITE-NEXT:     %[[I:.*]] = attn.index 0
// FINITE:          %[[ROW:.*]] = arith.addi %[[I]], %c1
// FINITE:          arith.subi %[[J]], %[[ROW]]
func.func @slice_of_a_buffer(%x: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %lowest = arith.constant dense<-3.40282347E+38> : !t
  %buffer = arith.constant dense_resource<triangle> : tensor<4x4xi1>
  %keep = tensor.extract_slice %buffer[1, 0] [3, 3] [1, 1] : tensor<4x4xi1> to tensor<3x3xi1>
  %s = linalg.matmul ins(%x, %x : !t, !t) outs(%zero : !t) -> !t
  %masked = arith.select %keep, %s, %lowest : tensor<3x3xi1>, !t
  %p = linalg.softmax dimension(1) ins(%masked : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{pass finite-masks to skip them}}
  %o = linalg.matmul ins(%p, %x : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// After a soft cap, -inf is -1 and hides nothing.

// CHECK-LABEL: @capped_after_masking
// CHECK:         attn.attention {{.*}} score {
// CHECK:           math.tanh
// CHECK-NOT:     mask {
func.func @capped_after_masking(%x: !t, %keep: tensor<3x3xi1>) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %hidden = arith.constant dense<0xFF800000> : !t
  %s = linalg.matmul ins(%x, %x : !t, !t) outs(%zero : !t) -> !t
  %masked = arith.select %keep, %s, %hidden : tensor<3x3xi1>, !t
  %capped = math.tanh %masked : !t
  %p = linalg.softmax dimension(1) ins(%capped : !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%p, %x : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// No kernel reads f64, so the narrowing stays, and the region reads its result.

// CHECK-LABEL: @wide_bias
// CHECK:         %[[BIAS:.*]] = arith.truncf %arg1
// CHECK:         attn.attention {{.*}} score {
// CHECK:           tensor.extract %[[BIAS]]
func.func @wide_bias(%x: !t, %wide: tensor<3x3xf64>) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %bias = arith.truncf %wide : tensor<3x3xf64> to !t
  %s = linalg.matmul ins(%x, %x : !t, !t) outs(%zero : !t) -> !t
  %biased = arith.addf %s, %bias : !t
  %p = linalg.softmax dimension(1) ins(%biased : !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%p, %x : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

{-# dialect_resources: {builtin: {triangle: "0x0100000001000000010100000101010001010101"}} #-}
