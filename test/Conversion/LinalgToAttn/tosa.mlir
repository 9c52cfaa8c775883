// RUN: fa3-opt %s -o %t.mlir --pass-pipeline='builtin.module(inline,\
// RUN:   func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith),tosa-to-tensor,canonicalize)'
// RUN: fa3-opt %t.mlir --fa3-fuse-attention | FileCheck %s --implicit-check-not=linalg.
// RUN: fa3-opt %t.mlir --fa3-pipeline="pack-heads=false stop-at=tile" 2>&1 | FileCheck %s --check-prefix=BOUND
// RUN: fa3-run %t.mlir --random-inputs --compare-stages

// CHECK: %[[Q:.*]] = tensor.expand_shape %arg0
// CHECK: attn.attention ins(%[[Q]], %arg1, %arg2 : {{.*}}) layout(bshd)
// BOUND: remark: mask: query i visits only tiles with a key j where j <= i;

// Causal attention with grouped heads, as a front end lowers it to TOSA.

!q = tensor<2x16x4x8xf16>
!kv = tensor<2x16x2x8xf16>
!s = tensor<8x16x16xf32>
!row = tensor<8x16x1xf32>
!one = tensor<1x1x1xf32>

func.func private @repeat(%x: !kv) -> tensor<8x16x8xf16> {
  %split = tosa.const_shape {values = dense<[2, 2, 1, 16, 8]> : tensor<5xindex>} : () -> !tosa.shape<5>
  %twice = tosa.const_shape {values = dense<[1, 1, 2, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
  %flat = tosa.const_shape {values = dense<[8, 16, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1, 3>} : (!kv) -> tensor<2x2x16x8xf16>
  %1 = tosa.reshape %0, %split : (tensor<2x2x16x8xf16>, !tosa.shape<5>) -> tensor<2x2x1x16x8xf16>
  %2 = tosa.tile %1, %twice : (tensor<2x2x1x16x8xf16>, !tosa.shape<5>) -> tensor<2x2x2x16x8xf16>
  %3 = tosa.reshape %2, %flat : (tensor<2x2x2x16x8xf16>, !tosa.shape<3>) -> tensor<8x16x8xf16>
  return %3 : tensor<8x16x8xf16>
}

func.func @attention(%q: !q, %k: !kv, %v: !kv) -> !q {
  %flat = tosa.const_shape {values = dense<[8, 16, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %heads = tosa.const_shape {values = dense<[2, 4, 16, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %width = "tosa.const"() {values = dense<8.0> : !one} : () -> !one
  %hidden = "tosa.const"() {values = dense<0xFF800000> : !one} : () -> !one
  %j = "tosa.const"() {values = dense<[[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]]]> : tensor<1x1x16xi32>} : () -> tensor<1x1x16xi32>
  %i = tosa.transpose %j {perms = array<i32: 0, 2, 1>} : (tensor<1x1x16xi32>) -> tensor<1x16x1xi32>

  %q0 = tosa.transpose %q {perms = array<i32: 0, 2, 1, 3>} : (!q) -> tensor<2x4x16x8xf16>
  %q1 = tosa.reshape %q0, %flat : (tensor<2x4x16x8xf16>, !tosa.shape<3>) -> tensor<8x16x8xf16>
  %k0 = call @repeat(%k) : (!kv) -> tensor<8x16x8xf16>
  %k1 = tosa.transpose %k0 {perms = array<i32: 0, 2, 1>} : (tensor<8x16x8xf16>) -> tensor<8x8x16xf16>
  %s = tosa.matmul %q1, %k1, %zp, %zp : (tensor<8x16x8xf16>, tensor<8x8x16xf16>, tensor<1xf16>, tensor<1xf16>) -> !s
  %scale = tosa.rsqrt %width : (!one) -> !one
  %scaled = tosa.mul %s, %scale, %shift : (!s, !one, tensor<1xi8>) -> !s
  %keep = tosa.greater_equal %i, %j : (tensor<1x16x1xi32>, tensor<1x1x16xi32>) -> tensor<1x16x16xi1>
  %masked = tosa.select %keep, %scaled, %hidden : (tensor<1x16x16xi1>, !s, !one) -> !s

  %max = tosa.reduce_max %masked {axis = 2 : i32, nan_mode = #tosa.nan_mode<IGNORE>} : (!s) -> !row
  %shifted = tosa.sub %masked, %max : (!s, !row) -> !s
  %e = tosa.exp %shifted : (!s) -> !s
  %sum = tosa.reduce_sum %e {axis = 2 : i32} : (!s) -> !row
  %inverse = tosa.reciprocal %sum : (!row) -> !row
  %wide = tosa.mul %e, %inverse, %shift : (!s, !row, tensor<1xi8>) -> !s
  %p = tosa.cast %wide : (!s) -> tensor<8x16x16xf16>

  %v0 = call @repeat(%v) : (!kv) -> tensor<8x16x8xf16>
  %o = tosa.matmul %p, %v0, %zp, %zp : (tensor<8x16x16xf16>, tensor<8x16x8xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<8x16x8xf16>
  %o0 = tosa.reshape %o, %heads : (tensor<8x16x8xf16>, !tosa.shape<4>) -> tensor<2x4x16x8xf16>
  %o1 = tosa.transpose %o0 {perms = array<i32: 0, 2, 1, 3>} : (tensor<2x4x16x8xf16>) -> !q
  return %o1 : !q
}
