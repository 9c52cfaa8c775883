// RUN: fa3-opt %s --fa3-differentiate="fold-statistics=false query-gradient=recompute" --split-input-file \
// RUN:   --verify-diagnostics --mlir-print-local-scope | fa3-opt --split-input-file --mlir-print-local-scope \
// RUN:   | FileCheck %s

// The op for dK and dV has its loops, its regions and its clauses exchanged.
// CHECK-LABEL: func @causal
// CHECK-SAME:    (%[[Q:[a-z0-9]+]]: {{[^,]*}}, %[[K:[a-z0-9]+]]: {{[^,]*}}, %[[V:[a-z0-9]+]]: {{[^,]*}}, %[[O:[a-z0-9]+]]: {{[^,]*}}, %[[LSE:[a-z0-9]+]]: {{[^,]*}}, %[[DO:[a-z0-9]+]]: {{[^,]*}}, %[[STARTS:[a-z0-9]+]]:
// CHECK:      %[[DELTA:.*]] = attn.delta ins(%[[O]], %[[DO]] :
// CHECK:      %[[DQ:.*]] = attn.gradient ins(%[[Q]], %[[K]], %[[V]] : {{.*}}) with(%[[DO]], %[[LSE]], %[[DELTA]] :
// CHECK-SAME:   key_sum(%[[Q]] : {{[^)]*}}) key_starts(%[[STARTS]]
// CHECK:        %[[SCALE:.*]] = arith.constant 1.25
// CHECK:        attn.yield %{{.*}} derivative %[[SCALE]] : f32
// CHECK:        %[[I:.*]] = attn.index 1
// CHECK:        %[[J:.*]] = attn.index 2
// CHECK:        arith.cmpi sle, %[[J]], %[[I]]
// CHECK:      %[[DKV:.*]]:2 = attn.gradient ins(%[[K]], %[[Q]], %[[DO]] : {{.*}}) with(%[[V]], %[[LSE]], %[[DELTA]] :
// CHECK-SAME:   key_sum(%[[K]] : {{[^)]*}}) value_sum(%[[V]] : {{[^)]*}}) query_starts(%[[STARTS]]
// CHECK:        %[[I:.*]] = attn.index 2
// CHECK:        %[[J:.*]] = attn.index 1
// CHECK:        arith.cmpi sle, %[[J]], %[[I]]
// CHECK:      return %[[DQ]], %[[DKV]]#0, %[[DKV]]#1
!t = tensor<2x?x64xf16>
!l = tensor<2x?xf32>
func.func @causal(%q: !t, %k: !t, %v: !t, %o: !t, %lse: !l, %do: !t, %starts: tensor<2xi32>) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%q, %k, %v : !t, !t, !t) forward(%o, %lse : !t, !l) gradients(%do : !t)
      outs(%q, %k, %v : !t, !t, !t) key_starts(%starts : tensor<2xi32>) scale(0.125) causal(top_left)
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// -----

// dK and dV of 384 columns take a kernel each. Blocks of 32 keys are
// listed in pairs, and the mask reads which of a pair is visible.
// CHECK-LABEL: func @wide_with_blocks
// CHECK:      attn.gradient {{.*}} key_sum({{[^)]*}}) blocks [128, 32]
// CHECK:      %[[MARKS:.*]] = attn.mark_blocks {{.*}} -> tensor<2x8xi32>
// CHECK:      %[[L:.*]]:4 = attn.list_blocks ins(%[[MARKS]] : {{.*}} group 2 -> tensor<4xi32>, tensor<4x2xi32>
// CHECK:      attn.gradient {{.*}} key_sum({{[^)]*}}) blocks [64, 128] masked(%[[L]]#0, %[[L]]#1
// CHECK:        tensor.extract %[[MARKS]]
// CHECK:      attn.gradient {{.*}}f32>) value_sum({{[^)]*}}) blocks [64, 128]
!t = tensor<256x384xbf16>
!l = tensor<256xf32>
func.func @wide_with_blocks(%x: !t, %lse: !l, %counts: tensor<2xi32>, %indices: tensor<2x8xi32>) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x, %lse : !t, !l)
      outs(%x, %x, %x : !t, !t, !t) blocks [128, 32] masked(%counts, %indices : tensor<2xi32>, tensor<2x8xi32>)
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// -----

// An op needs no derivative if it is detached, or only feeds a comparison.
// CHECK-LABEL: func @bits
// CHECK:      ^bb0(%[[S:.*]]: f32):
// CHECK:        %[[T:.*]] = math.tanh %[[S]]
// CHECK:        %[[SQUARE:.*]] = arith.mulf %[[T]], %[[T]]
// CHECK:        %[[SLOPE:.*]] = arith.subf %{{.*}}, %[[SQUARE]]
// CHECK:        %[[CHOSEN:.*]] = arith.select %{{.*}}, %[[SLOPE]], %{{.*}}
// CHECK:        attn.yield %{{.*}} derivative %[[CHOSEN]]
!t = tensor<64x64xf16>
!l = tensor<64xf32>
func.func @bits(%x: !t, %lse: !l) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    %zero = arith.constant 0 : i32
    %bits = arith.bitcast %s : f32 to i32
    %is_negative = arith.cmpi slt, %bits, %zero : i32
    %same = arith.bitcast %bits : i32 to f32
    %constant = attn.detach %same : f32
    %t = math.tanh %s : f32
    %chosen = arith.select %is_negative, %t, %constant : f32
    attn.yield %chosen : f32
  }
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// -----

!t = tensor<64x64xf16>
!l = tensor<64xf32>
func.func @no_derivative(%x: !t, %lse: !l) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    // expected-error @below {{'arith.bitcast' op has no derivative}}
    %bits = arith.bitcast %s : f32 to i32
    %same = arith.bitcast %bits : i32 to f32
    attn.yield %same : f32
  }
  return %g#0, %g#1, %g#2 : !t, !t, !t
}
