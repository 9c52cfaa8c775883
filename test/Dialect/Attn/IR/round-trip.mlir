// RUN: fa3-opt %s --verify-roundtrip --mlir-print-local-scope | FileCheck %s
// RUN: fa3-opt %s --mlir-print-op-generic --mlir-print-local-scope | FileCheck %s --check-prefix=MAPS

!q = tensor<2x?x4x3x64xf16>
!kv = tensor<2x?x4x64xf16>
!lse = tensor<2x4x3x?xf32>

// CHECK-LABEL: @short_forms
// CHECK:       attn.attention {{.*}} layout(bshd) score {
// CHECK-NEXT:  ^bb0(%[[S:.*]]: f32):
// CHECK-NEXT:    %[[SCALE:.*]] = arith.constant 1.250000e-01
// CHECK-NEXT:    arith.mulf %[[S]], %[[SCALE]]
// CHECK:       } mask {
// CHECK-NEXT:    %[[I:.*]] = attn.index 3
// CHECK-NEXT:    %[[J:.*]] = attn.index 4
// CHECK:         %[[SQ:.*]] = tensor.dim %arg0, %c1
// CHECK:         %[[SK:.*]] = tensor.dim %arg1, %c1
// CHECK-NEXT:    %[[SHIFT:.*]] = arith.subi %[[SK]], %[[SQ]]
// CHECK-NEXT:    %[[LAST:.*]] = arith.addi %[[I]], %[[SHIFT]]
// CHECK-NEXT:    arith.cmpi sle, %[[J]], %[[LAST]]

// MAPS:      -> (d0, d3, d1, d2, d5)>,
// MAPS-SAME: -> (d0, d4, d1, d5)>,
// MAPS-SAME: -> (d0, d4, d1, d6)>,
// MAPS-SAME: -> (d0, d3, d1, d2, d6)>,
// MAPS-SAME: -> (d0, d1, d2, d3)>]
func.func @short_forms(%q: !q, %kv: !kv, %lse0: !lse) -> (!q, !lse) {
  %o, %lse = attn.attention ins(%q, %kv, %kv : !q, !kv, !kv) outs(%q, %lse0 : !q, !lse)
      layout(bshd) scale(0.125) causal
  return %o, %lse : !q, !lse
}

!t = tensor<8x64xbf16>

// CHECK-LABEL: @defaults
// CHECK-NEXT:  attn.attention ins({{.*}}) outs(%arg0 : tensor<8x64xbf16>){{$}}
// CHECK-NEXT:  attn.attention {{.*}} score {
// CHECK:         arith.mulf %{{.*}}, %arg1
// CHECK:         %[[I:.*]] = attn.index 0
// CHECK-NEXT:    %[[J:.*]] = attn.index 1
// CHECK-NEXT:    arith.cmpi sle, %[[J]], %[[I]]
// CHECK:       } attributes {note}
func.func @defaults(%x: !t, %scale: f32) -> !t {
  %a = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  %b = attn.attention ins(%a, %x, %x : !t, !t, !t) outs(%x : !t)
      layout(bhsd) scale(%scale) causal(top_left) attributes {note}
  return %b : !t
}

#q = affine_map<(m, n, d, e) -> (m, d)>
#kt = affine_map<(m, n, d, e) -> (d, n)>
#v = affine_map<(m, n, d, e) -> (n, e)>
#o = affine_map<(m, n, d, e) -> (m, e)>
!kt = tensor<64x8xbf16>
!acc = tensor<8x64xf32>
!row = tensor<8xf32>

// CHECK-LABEL: @maps_and_steps
// CHECK-NEXT:  attn.attention {{.*}} maps [{{.*}} -> (d2, d1)>
// CHECK-NEXT:  attn.online_step {{.*}} scale(%arg4)
// CHECK-NEXT:  attn.normalize {{.*}} scale(%arg4)
func.func @maps_and_steps(%x: !t, %kt: !kt, %acc: !acc, %row: !row, %c: f32) -> (!t, !t) {
  %a = attn.attention ins(%x, %kt, %x : !t, !kt, !t) outs(%x : !t) maps [#q, #kt, #v, #o]
  %s:3 = attn.online_step ins(%x, %kt, %x : !t, !kt, !t) scale(%c)
      outs(%acc, %row, %row : !acc, !row, !row) maps [#q, #kt, #v] -> !acc, !row, !row
  %b = attn.normalize ins(%s#0, %s#1, %s#2 : !acc, !row, !row) scale(%c) outs(%x : !t)
      maps [#o] -> !t
  return %a, %b : !t, !t
}
