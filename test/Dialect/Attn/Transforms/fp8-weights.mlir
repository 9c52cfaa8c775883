// RUN: fa3-opt %s --split-input-file --fa3-outline --fa3-schedule=fp8-weights=true \
// RUN:   --verify-diagnostics --verify-roundtrip | FileCheck %s
// RUN: fa3-opt %s --split-input-file --fa3-outline --fa3-schedule | FileCheck %s --check-prefix=DEFAULT
// RUN: fa3-opt %s --split-input-file --fa3-pipeline="fp8-weights=true stop-at=tile" --verify-roundtrip \
// RUN:   | FileCheck %s --check-prefix=TILE

// DEFAULT-NOT: byte_weights

// CHECK-LABEL: func.func @long
// CHECK:       linalg.transpose {{.*}} permutation = [0, 2, 3, 1]
// CHECK:       fa3.kernel @attention_e4m3{{.*}}tensor<2x4x256x4096xf8E4M3FN>{{.*}}attn.byte_weights
// CHECK:       fa3.program
// CHECK:         %[[V:.*]] = fa3.launch {{.*}}::@transpose
// CHECK:         fa3.launch {{.*}}::@attention_e4m3 ins({{.*}}, %[[V]] :
// TILE:        fa3_tile.mma {{.*}} : tensor<128x128xf8E4M3FN>, tensor<128x256xf8E4M3FN>
!t = tensor<2x4096x4x256xf8E4M3FN>
!out = tensor<2x4096x4x256xbf16>
func.func @long(%q: !t, %k: !t, %v: !t, %out: !out) -> !out {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%out : !out) layout(bshd)
  return %o : !out
}

// -----

// CHECK-LABEL: func.func @too_long
// CHECK-NOT:   byte_weights
!q = tensor<2x64x4x64xf8E4M3FN>
!t = tensor<2x262145x4x64xf8E4M3FN>
!out = tensor<2x64x4x64xbf16>
func.func @too_long(%q: !q, %k: !t, %v: !t, %out: !out) -> !out {
  // expected-remark @below {{weights not rounded to 8 bits: its static sizes rule that out}}
  %o = attn.attention ins(%q, %k, %v : !q, !t, !t) outs(%out : !out) layout(bshd)
  return %o : !out
}

// -----

!t = tensor<2x64x4x64xf8E4M3FN>
!out = tensor<2x64x4x64xbf16>
func.func @padded(%q: !t, %k: !t, %v: !t, %out: !out, %lengths: tensor<2xi32>) -> !out {
  // expected-remark @below {{weights not rounded to 8 bits: it has sequences}}
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%out : !out)
      key_lengths(%lengths : tensor<2xi32>) layout(bshd)
  return %o : !out
}

// -----

!t = tensor<2x64x4x64xf8E4M3FN>
!out = tensor<2x64x4x64xbf16>
func.func @wide_query(%q: !out, %k: !t, %v: !t) -> !out {
  // expected-remark @below {{weights not rounded to 8 bits: Q and K must be multiplied in 8 bits}}
  %o = attn.attention ins(%q, %k, %v : !out, !t, !t) outs(%q : !out) layout(bshd)
  return %o : !out
}
