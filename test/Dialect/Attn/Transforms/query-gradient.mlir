// RUN: fa3-opt %s --fa3-differentiate=query-gradient=ordered --split-input-file \
// RUN:   --verify-diagnostics | fa3-opt --split-input-file | FileCheck %s
// RUN: fa3-opt %s --fa3-differentiate=query-gradient=unordered --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --check-prefix=UNORDERED
// RUN: not fa3-opt %s --fa3-differentiate=query-gradient=atomic --split-input-file 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// OPTION: query-gradient must be auto, recompute, stored, ordered or unordered, not 'atomic'

// The sum has the queries next to the head dimension, whatever dQ's layout.
// CHECK-LABEL: func @one_kernel
// CHECK:       %[[TURNS:.*]] = linalg.fill {{.*}} -> tensor<2x4x2x2xi32>
// CHECK-NEXT:  %[[EMPTY:.*]] = tensor.empty() : tensor<2x4x200x64xf32>
// CHECK-NEXT:  %[[SUMS:.*]]:4 = attn.gradient {{.*}} turns(%[[TURNS]] : {{.*}}) query_sum(%[[EMPTY]] : {{.*}}) key_sum
// CHECK:       %[[DQ:.*]] = attn.gradient {{.*}} collects(%[[SUMS]]#1 : {{.*}}) after(%[[SUMS]]#0 : {{.*}}) key_sum
// CHECK-NOT:   attn.gradient
// CHECK:       return %[[DQ]], %[[SUMS]]#2, %[[SUMS]]#3
// UNORDERED:      %[[ZEROS:.*]] = linalg.fill {fa3.by_tma} {{.*}} -> tensor<2x4x200x64xf32>
// UNORDERED-NEXT: %[[SUMS:.*]]:3 = attn.gradient {{.*}}) query_sum(%[[ZEROS]] :
// UNORDERED:      collects(%[[SUMS]]#0 : tensor<2x4x200x64xf32>) key_sum
!t = tensor<2x200x4x64xf16>
!l = tensor<2x4x200xf32>
func.func @one_kernel(%x: !t, %lse: !l) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) layout(bshd) causal
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// -----

// Each packed sequence starts a tile of the sum: 300 / 128 tiles, and one for each offset and one more.
// CHECK-LABEL: func @packed
// CHECK:       turns(%{{.*}} : tensor<4x6x2xi32>) query_sum(%{{.*}} : tensor<4x768x64xf32>)
// CHECK:       collects({{.*}}) key_sum(%{{.*}} : tensor<300x4x64xf16>) query_offsets
!t = tensor<300x4x64xf16>
!l = tensor<4x300xf32>
func.func @packed(%x: !t, %lse: !l, %offsets: tensor<3xi32>) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) query_offsets(%offsets : tensor<3xi32>)
      key_offsets(%offsets : tensor<3xi32>) layout(bshd) causal
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// -----

// CHECK-LABEL: func @declined
// CHECK-NOT:   query_sum
!t = tensor<2x?x64xf16>
!odd = tensor<2x?x96xf16>
!short = tensor<2x100x64xf16>
!l = tensor<2x?xf32>
func.func @declined(%x: !t, %odd: !odd, %short: !short, %lse: !l, %counts: tensor<?xi32>,
                    %indices: tensor<?x?xi32>, %bias: tensor<?x?xf32>) -> (!t, !odd, !t, !t) {
  // expected-remark @below {{dQ has a kernel of its own, as it has lists of blocks}}
  %a:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) blocks [128, 128]
      masked(%counts, %indices : tensor<?xi32>, tensor<?x?xi32>)
  // expected-remark @below {{Q's head size is not}}
  %b:3 = attn.backward ins(%odd, %odd, %x : !odd, !odd, !t) forward(%x, %lse : !t, !l)
      gradients(%x : !t) outs(%odd, %odd, %x : !odd, !odd, !t)
  // expected-remark @below {{a sequence is shorter than a tile}}
  %c:3 = attn.backward ins(%x, %short, %short : !t, !short, !short) forward(%x, %lse : !t, !l)
      gradients(%x : !t) outs(%x, %short, %short : !t, !short, !short)
  // expected-remark @below {{no room for a dense bias}}
  %d:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    %i = attn.index 1
    %j = attn.index 2
    %read = tensor.extract %bias[%i, %j] : tensor<?x?xf32>
    %sum = arith.addf %s, %read : f32
    attn.yield %sum : f32
  }
  return %a#0, %b#0, %c#0, %d#0 : !t, !odd, !t, !t
}
