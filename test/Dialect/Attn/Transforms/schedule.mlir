// DEFINE: %{options} =
// DEFINE: %{schedule} = fa3-opt %s --split-input-file --fa3-outline --fa3-schedule="%{options}" --verify-roundtrip
// RUN: %{schedule} | FileCheck %s
// REDEFINE: %{options} = pack-heads=false key-splits=1 block-m=128
// RUN: %{schedule} | FileCheck %s --check-prefix=PINNED --implicit-check-not=fa3.program \
// RUN:   --implicit-check-not=fa3.alternative --implicit-check-not=attn.join
// REDEFINE: %{options} = pack-heads=true key-splits=3 block-m=128
// RUN: %{schedule} | FileCheck %s --check-prefix=THREE --implicit-check-not=scf.if
// REDEFINE: %{options} = pack-heads=maybe
// RUN: not %{schedule} 2>&1 | FileCheck %s --check-prefix=WORD

// PINNED: fa3.launch @fa3_attention::@attention
// WORD: pack-heads must be auto, true or false, not 'maybe'

// With dynamic sizes there are three tilings, each with and without a split, and
// a kernel for more keys than one sum takes.

// CHECK-LABEL: func.func @dynamic
// CHECK:         fa3.launch @fa3_attention_call
// CHECK:       gpu.module @fa3_attention {
// CHECK-COUNT-7: attributes {fa3.alternative}
// CHECK:       fa3.program @fa3_attention_call
// CHECK:         fa3.multiprocessors
// CHECK:         scf.if
// CHECK:           scf.if
// CHECK:             %[[PARTS:.*]]:3 = fa3.launch {{.*}}::@attention_decode_split
// CHECK:             fa3.launch @fa3_merge::@merge ins(%[[PARTS]]#0
// CHECK:           else
// CHECK-NEXT:        fa3.launch {{.*}}::@attention_decode ins
// CHECK:           fa3.launch {{.*}}::@attention_packed_split
// CHECK:           fa3.launch {{.*}}::@attention_packed ins
// CHECK:           fa3.launch {{.*}}::@attention_split
// CHECK:           fa3.launch {{.*}}::@attention_flushing
// CHECK:           fa3.launch @fa3_attention::@attention ins

// THREE-LABEL: func.func @dynamic
// THREE:       attn.join
// THREE:       fa3.program
// THREE:         tensor.empty({{.*}}) : tensor<3x?x4x?x64xf32>
// THREE:         fa3.launch @fa3_merge
!q = tensor<?x4x?x64xf16>
!kv = tensor<?x?x64xf16>
#q = affine_map<(h, g, i, j, d, e) -> (h, g, i, d)>
#k = affine_map<(h, g, i, j, d, e) -> (h, j, d)>
#v = affine_map<(h, g, i, j, d, e) -> (h, j, e)>
#o = affine_map<(h, g, i, j, d, e) -> (h, g, i, e)>
func.func @dynamic(%q: !q, %k: !kv) -> !q {
  %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%q : !q) maps [#q, #k, #v, #o]
  return %o : !q
}

// -----

// Static sizes that fill any device leave one kernel, and no program.

// CHECK-LABEL: func.func @prefill
// CHECK:         fa3.launch @fa3_attention::@attention
// CHECK-NOT:   fa3.alternative
// CHECK-NOT:   fa3.program
!t = tensor<64x2048x64xf16>
func.func @prefill(%q: !t) -> !t {
  %o = attn.attention ins(%q, %q, %q : !t, !t, !t) outs(%q : !t)
  return %o : !t
}

// -----

// Static decode takes the short tile, and only its parts depend on the device.

// CHECK-LABEL: func.func @decode
// CHECK:       fa3.kernel @attention({{.*}} attributes {attn.tile = array<i64: 64, 0>}
// CHECK:       fa3.program
// CHECK:         fa3.multiprocessors
// CHECK:         scf.if
// CHECK-NOT:     scf.if
!q = tensor<8x1x64xf16>
!kv = tensor<8x32768x64xf16>
func.func @decode(%q: !q, %k: !kv) -> !q {
  %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%q : !q)
  return %o : !q
}

// -----

// Three million keys would otherwise take the tile for long sequences.

// CHECK-LABEL: func.func @million
// CHECK:       fa3.kernel @attention({{.*}} attributes {attn.part_keys = 1048576
!q = tensor<64x65536x128xf16>
!kv = tensor<64x3000000x128xf16>
func.func @million(%q: !q, %k: !kv, %v: !kv) -> !q {
  %o = attn.attention ins(%q, %k, %v : !q, !kv, !kv) outs(%q : !q) layout(bhsd) scale(0.1)
  return %o : !q
}

// -----

// Wide values leave no registers to flush to. Their keys are split although the
// device is full, by the room that the longest sequence may take.

// CHECK-LABEL: func.func @wide_million
// CHECK:       fa3.program
// CHECK:         arith.maxsi %{{.*}}, %c3
// CHECK:         fa3.launch {{.*}}::@attention_split
!q = tensor<65536x8x256xf16>
!kv = tensor<3000000x8x256xf16>
func.func @wide_million(%q: !q, %k: !kv, %offsets: tensor<65xi32>) -> !q {
  %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%q : !q)
      query_offsets(%offsets : tensor<65xi32>) key_offsets(%offsets : tensor<65xi32>) layout(bshd)
  return %o : !q
}

// -----

// The tensor cores take Q and K as they are, so only V is widened beforehand.

// CHECK-LABEL: func.func @bytes
// CHECK:       fa3.program @fa3_attention_call(%[[Q:.*]]: {{.*}}, %[[K:.*]]: {{.*}}, %[[V:.*]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         %[[ROWS:.*]] = linalg.transpose ins(%[[V]] {{.*}} permutation = [0, 2, 1, 3]
// CHECK:         %[[WIDE:.*]] = fa3.launch @fa3_copy::@copy ins(%[[ROWS]] {{.*}} -> tensor<1x16x4096x128xbf16>
// CHECK:         %[[BACK:.*]] = linalg.transpose ins(%[[WIDE]]
// CHECK:         fa3.launch {{.*}} ins(%[[Q]], %[[K]], %[[BACK]] :
!t = tensor<1x4096x16x128xf8E4M3FN>
!o = tensor<1x4096x16x128xbf16>
func.func @bytes(%q: !t, %k: !t, %v: !t, %out: !o) -> !o {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%out : !o) layout(bshd)
  return %o : !o
}
