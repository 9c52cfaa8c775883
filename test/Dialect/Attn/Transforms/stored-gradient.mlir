// RUN: fa3-opt %s --fa3-differentiate --cse | fa3-opt | FileCheck %s

// All heads fit at once. The rows of dS are padded for TMA.
// CHECK-LABEL: func @one_chunk
// CHECK-NOT:   scf.
// CHECK:       %[[ROOM:.*]] = tensor.empty() : tensor<4x1001x1008xf16>
// CHECK:       %[[FIRST:.*]]:3 = attn.gradient {{.*}} unscaled stores(%[[ROOM]] : {{.*}}) key_sum({{.*}}) value_sum
// CHECK:       %[[DQ:.*]] = attn.gradient {{.*}} loads(%[[FIRST]]#0 : {{.*}}) unscaled key_sum
// CHECK:       return %[[DQ]], %[[FIRST]]#1, %[[FIRST]]#2
!few = tensor<4x1001x256xf16>
!fl = tensor<4x1001xf32>
func.func @one_chunk(%x: !few, %lse: !fl) -> (!few, !few, !few) {
  %g:3 = attn.backward ins(%x, %x, %x : !few, !few, !few)
      forward(%x, %lse : !few, !fl) gradients(%x : !few)
      outs(%x, %x, %x : !few, !few, !few) scale(0.0625)
  return %g#0, %g#1, %g#2 : !few, !few, !few
}

// There is room for 16 heads, so 18 go in two equal chunks.
// CHECK-LABEL: func @two_chunks
// CHECK:       tensor.empty() : tensor<9x4096x4096xf16>
// CHECK:       scf.for {{.*}} to %c2
// CHECK:         stores
// CHECK:         loads
// CHECK-COUNT-3: tensor.insert_slice
!t = tensor<18x4096x256xf16>
!l = tensor<18x4096xf32>
func.func @two_chunks(%x: !t, %lse: !l) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) causal
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// One head fits, but has too few work items.
// CHECK-LABEL: func @small_chunks
// CHECK-NOT:   stores
// CHECK:       attn.gradient {{.*}} key_sum({{[^)]*}}) maps
// CHECK:       attn.gradient {{.*}} key_sum({{.*}}) value_sum
!long = tensor<8x12288x256xf16>
!ll = tensor<8x12288xf32>
func.func @small_chunks(%x: !long, %lse: !ll) -> (!long, !long, !long) {
  %g:3 = attn.backward ins(%x, %x, %x : !long, !long, !long) forward(%x, %lse : !long, !ll)
      gradients(%x : !long) outs(%x, %x, %x : !long, !long, !long)
  return %g#0, %g#1, %g#2 : !long, !long, !long
}
