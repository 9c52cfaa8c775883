// RUN: fa3-opt %s --fa3-split-keys=parts=3 --verify-diagnostics --verify-roundtrip | FileCheck %s
// RUN: fa3-opt %s --fa3-split-keys --verify-diagnostics | FileCheck %s --check-prefix=CHOSEN
// RUN: not fa3-opt %s --fa3-split-keys=parts=1025 2>&1 | FileCheck %s --check-prefix=LIMIT

// LIMIT: error: keys can be split into at most 1024 parts, not 1025

!q = tensor<8x4x64xf16>
!long = tensor<8x32768x64xf16>
!short = tensor<8x256x64xf16>

// CHECK-LABEL: @long
// CHECK: %[[PARTS:.*]]:3 = attn.attention
// CHECK-SAME: tensor<3x8x4x64xf32>, tensor<3x8x4xf32>, tensor<3x8x4xf32>) split
// The sink goes to the first part only.
// CHECK: sink {
// CHECK: attn.index 1
// CHECK: arith.constant 0xFF800000
// CHECK: arith.select
// CHECK: %[[MERGED:.*]] = attn.merge ins(%[[PARTS]]#0
// CHECK-SAME: -> tensor<8x4x64xf16>
// CHECK: return %[[MERGED]]
// CHOSEN-LABEL: @long
// CHOSEN: attn.merge {{.*}} : tensor<16x8x4x64xf32>
func.func @long(%q: !q, %k: !long, %sinks: tensor<8xf32>) -> !q {
  %o = attn.attention ins(%q, %k, %k : !q, !long, !long) outs(%q : !q)
      sinks(%sinks : tensor<8xf32>)
  return %o : !q
}

// CHOSEN-LABEL: @short
// CHOSEN-NOT: attn.merge
func.func @short(%q: !q, %k: !short) -> !q {
  %o = attn.attention ins(%q, %k, %k : !q, !short, !short) outs(%q : !q)
  return %o : !q
}

!any = tensor<?x?xf16>
// CHECK-LABEL: @declined
// CHECK-NOT: attn.merge
func.func @declined(%x: !any) -> !any {
  // expected-remark @below {{keys not split}}
  %o = attn.attention ins(%x, %x, %x : !any, !any, !any) outs(%x : !any)
  return %o : !any
}
