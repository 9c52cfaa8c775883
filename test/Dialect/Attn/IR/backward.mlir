// RUN: fa3-opt %s --split-input-file --verify-diagnostics | fa3-opt --split-input-file | FileCheck %s

// CHECK-LABEL: func @short_forms
// CHECK: attn.backward ins(%arg0, %arg1, %arg1 : {{.*}}) forward(%arg0, %arg2 : {{.*}}) gradients(%arg0, %arg2 : {{.*}}) outs(%arg0, %arg1, %arg1 : {{.*}}) query_offsets(%arg3 : tensor<?xi32>) layout(bshd) score {
// CHECK: } mask {
// CHECK: } sink {
!q = tensor<?x2x4x64xbf16>
!k = tensor<?x?x2x64xbf16>
!l = tensor<2x4x?xf32>
func.func @short_forms(%q: !q, %k: !k, %l: !l, %offsets: tensor<?xi32>, %sinks: tensor<2x4xf32>) {
  %g:3 = attn.backward ins(%q, %k, %k : !q, !k, !k) forward(%q, %l : !q, !l) gradients(%q, %l : !q, !l)
      outs(%q, %k, %k : !q, !k, !k) query_offsets(%offsets : tensor<?xi32>)
      layout(bshd) scale(0.125) causal sinks(%sinks : tensor<2x4xf32>)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @other_size(%x: !t, %l: tensor<8xf32>, %y: tensor<9x64xf16>) {
  // expected-error @below {{dimension 0 of key's gradient has size 9, but key makes it 8}}
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %l : !t, tensor<8xf32>)
      gradients(%x : !t) outs(%x, %y, %x : !t, tensor<9x64xf16>, !t)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @other_type(%x: !t, %l: tensor<8xf32>, %y: tensor<8x64xf32>) {
  // expected-error @below {{all of {query, output_gradient} have same element type}}
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %l : !t, tensor<8xf32>)
      gradients(%y : tensor<8x64xf32>) outs(%x, %x, %x : !t, !t, !t)
  return
}

// -----

!t = tensor<1x8x64xf16>
func.func @paged(%x: !t, %l: tensor<1x8xf32>, %table: tensor<1x1xi32>) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %l : !t, tensor<1x8xf32>)
      // expected-error @below {{a paged cache has no gradients}}
      gradients(%x : !t) outs(%x, %x, %x : !t, !t, !t) pages(%table : tensor<1x1xi32>)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @given_derivative(%x: !t, %l: tensor<8xf32>) {
  // expected-error @below {{score region must yield no derivative}}
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %l : !t, tensor<8xf32>)
      gradients(%x : !t) outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    attn.yield %s derivative %s : f32
  }
  return
}

// -----

!t = tensor<8x64xf16>
!bytes = tensor<8x64xf8E4M3FN>
func.func @quantized(%x: !t, %k: !bytes, %l: tensor<8xf32>) {
  // expected-error @below {{has no gradients for 8-bit floats}}
  %g:3 = attn.backward ins(%x, %k, %x : !t, !bytes, !t) forward(%x, %l : !t, tensor<8xf32>)
      gradients(%x : !t) outs(%x, %x, %x : !t, !t, !t)
  return
}
