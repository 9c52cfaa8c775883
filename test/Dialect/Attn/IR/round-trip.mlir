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
// CHECK-NEXT:    %[[SQ:.*]] = attn.length 3
// CHECK-NEXT:    %[[SK:.*]] = attn.length 4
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

!packed = tensor<?x4x64xf16>
!cache = tensor<3x?x4x64xf16>

// CHECK-LABEL: @sequences
// CHECK-NEXT:  query_offsets(%arg2 : tensor<4xi32>) key_lengths(%arg3 : tensor<3xi64>) layout(bshd) sink {
// CHECK-NEXT:    %[[H:.*]] = attn.index 1
// CHECK-NEXT:    %[[SINK:.*]] = tensor.extract %arg4[%[[H]]]
// CHECK-NEXT:    arith.extf %[[SINK]]

// MAPS:      sym_name = "sequences"
// MAPS:      -> (d2, d1, d4)>,
// MAPS-SAME: -> (d0, d3, d1, d4)>,
// MAPS-SAME: -> (d1, d2)>]
func.func @sequences(%q: !packed, %kv: !cache, %offsets: tensor<4xi32>, %lengths: tensor<3xi64>,
                     %sinks: tensor<4xf16>, %lse: tensor<4x?xf32>) {
  %o:2 = attn.attention ins(%q, %kv, %kv : !packed, !cache, !cache)
      outs(%q, %lse : !packed, tensor<4x?xf32>)
      query_offsets(%offsets : tensor<4xi32>) key_lengths(%lengths : tensor<3xi64>)
      layout(bshd) sinks(%sinks : tensor<4xf16>)
  return
}

!counts = tensor<3x1x?xi32>
!indices = tensor<3x1x?x9xi32>

// CHECK-LABEL: @blocks
// CHECK-NEXT:  blocks [128, 64] masked(%arg1, %arg2 : {{.*}}) whole(%arg1, %arg2 : {{.*}}) layout(bshd)
func.func @blocks(%x: !cache, %counts: !counts, %indices: !indices) {
  %o = attn.attention ins(%x, %x, %x : !cache, !cache, !cache) outs(%x : !cache)
      blocks [128, 64] masked(%counts, %indices : !counts, !indices)
                       whole(%counts, %indices : !counts, !indices) layout(bshd)
  return
}

// CHECK-LABEL: @serving
// CHECK: attn.attention {{.*}} key_lengths(%{{.*}}) key_starts(%{{.*}}) pages(%{{.*}}) layout(bshd)
// CHECK: attn.merge ins(%{{.*}}, %{{.*}}, %{{.*}} : tensor<3x?x64xf32>
// CHECK: attn.join %{{.*}} outer 0 inner 1 by %{{.*}} : tensor<2x?xi32> from
func.func @serving(%q: !q, %cache: tensor<9x16x4x64xf16>, %ends: tensor<2xi32>,
                   %table: tensor<2x?xi32>, %parts: tensor<3x?x64xf32>, %sums: tensor<3x?xf32>,
                   %init: tensor<?x64xf16>) {
  %o = attn.attention ins(%q, %cache, %cache : !q, tensor<9x16x4x64xf16>, tensor<9x16x4x64xf16>)
      outs(%q : !q) key_lengths(%ends : tensor<2xi32>) key_starts(%ends : tensor<2xi32>)
      pages(%table : tensor<2x?xi32>) layout(bshd)
  %merged = attn.merge ins(%parts, %sums, %sums : tensor<3x?x64xf32>, tensor<3x?xf32>, tensor<3x?xf32>)
      outs(%init : tensor<?x64xf16>) -> tensor<?x64xf16>
  %keys = attn.join %cache outer 0 inner 1 by %table : tensor<2x?xi32>
      from tensor<9x16x4x64xf16> to !kv
  return
}
