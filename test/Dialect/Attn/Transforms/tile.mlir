// RUN: fa3-opt %s --fa3-tile="block-m=128 block-n=64 key-order=forward" --cse \
// RUN:   --verify-diagnostics | FileCheck %s
// RUN: fa3-opt %s --fa3-tile="block-m=128 block-n=64" --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=BACKWARD

// BACKWARD:      scf.for %[[TRIP:arg[0-9]+]] =
// BACKWARD-NEXT:   %[[TILE:.*]] = arith.subi %{{.*}}, %[[TRIP]]
// BACKWARD:        arith.muli %[[TILE]], %c64

#q = affine_map<(h, m, n, d, e) -> (h, m, d)>
#k = affine_map<(h, m, n, d, e) -> (h, n, d)>
#v = affine_map<(h, m, n, d, e) -> (h, n, e)>
#o = affine_map<(h, m, n, d, e) -> (h, m, e)>
!q = tensor<4x512x64xf16>
!kv = tensor<4x1000x64xf16>
!acc = tensor<4x512x64xf32>
!row = tensor<4x512xf32>

// Queries from 128 t see keys from 128 t - 99 to 128 t + 127. The unsigned
// comparison is understood as well. No query sees the keys from 512 on.

// CHECK-LABEL: @window
// CHECK:       scf.forall (%[[H:.*]], %[[T:.*]]) in (4, 4) shared_outs(%[[OUT:.*]] = %arg0)
// CHECK:         %[[I:.*]] = arith.muli %[[T]], %c128
// CHECK:         %[[BEFORE:.*]] = arith.subi %c99, %[[I]]
// CHECK:         %[[FIRST:.*]] = arith.subi %c0, %[[BEFORE]]
// CHECK:         %[[RAISED:.*]] = arith.maxsi %[[FIRST]], %c0
// CHECK:         %[[CLAMPED:.*]] = arith.minsi %[[RAISED]], %c1000
// CHECK:         %[[LOWER:.*]] = arith.divui %[[CLAMPED]], %c64
// CHECK:         %[[UPPER:.*]] = arith.select %{{.*}}, %{{.*}}, %[[LOWER]]
// CHECK:         linalg.fill {{.*}} -> tensor<1x128x64xf32>
// CHECK:         tensor.extract_slice %arg0[%[[H]], %[[I]], 0] [1, 128, 64]
// CHECK:         %[[STATE:.*]]:3 = scf.for %[[U:.*]] = %[[LOWER]] to %[[UPPER]] step
// CHECK:           %[[WHOLE:.*]] = arith.andi
// CHECK:           %[[J:.*]] = arith.muli %[[U]], %c64
// CHECK:           %[[LEFT:.*]] = arith.subi %c1000, %[[J]]
// CHECK:           %[[SIZE:.*]] = arith.minsi %[[LEFT]], %c64
// CHECK:           tensor.extract_slice %arg1[%[[H]], %[[J]], 0] [1, %[[SIZE]], 64]
// CHECK:           %[[SEEN:.*]] = arith.subi %c512, %[[J]]
// CHECK:           %[[V:.*]] = attn.keep_spans %{{.*}} dim 1[%{{.*}}, %[[SEEN]]]
// CHECK:           attn.online_step ins(%{{.*}}, %{{.*}}, %[[V]] :
// CHECK:             arith.addi %{{.*}}, %[[I]]
// CHECK:             arith.addi %{{.*}}, %[[J]]
// CHECK:             arith.ori %[[WHOLE]]
// CHECK:         %[[O:.*]] = attn.normalize ins(%[[STATE]]#0,
// CHECK:         tensor.parallel_insert_slice %[[O]] into %[[OUT]][%[[H]], %[[I]], 0]
func.func @window(%q: !q, %kv: !kv, %acc0: !acc, %row0: !row, %c: f32, %lowest: f32) -> !q {
  %zero = arith.constant 0.0 : f32
  %acc = linalg.fill ins(%zero : f32) outs(%acc0 : !acc) -> !acc
  %max = linalg.fill ins(%lowest : f32) outs(%row0 : !row) -> !row
  %sum = linalg.fill ins(%zero : f32) outs(%row0 : !row) -> !row
  // expected-remark @below {{query i visits only tiles with a key j where j <= i and j >= i - 99; tiles wholly inside run no mask code}}
  %s:3 = attn.online_step ins(%q, %kv, %kv : !q, !kv, !kv) scale(%c)
      outs(%acc, %max, %sum : !acc, !row, !row) maps [#q, #k, #v] mask {
    %i = attn.index 1
    %j = attn.index 2
    %width = arith.constant 100 : index
    %distance = arith.subi %i, %j : index
    %past = arith.cmpi ule, %j, %i : index
    %near = arith.cmpi slt, %distance, %width : index
    %keep = arith.andi %past, %near : i1
    attn.yield %keep : i1
  } -> !acc, !row, !row
  %o = attn.normalize ins(%s#0, %s#1, %s#2 : !acc, !row, !row) scale(%c) outs(%q : !q)
      maps [#o] -> !q
  return %o : !q
}

// CHECK-LABEL: @state_from_elsewhere
// CHECK-NOT:   scf.forall
func.func @state_from_elsewhere(%q: !q, %acc: !acc, %row: !row, %c: f32) -> !q {
  // expected-remark @below {{not tiled: its state does not come from one online step}}
  %o = attn.normalize ins(%acc, %row, %row : !acc, !row, !row) scale(%c) outs(%q : !q)
      maps [#o] -> !q
  return %o : !q
}
