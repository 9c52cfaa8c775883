// RUN: fa3-opt %s --split-input-file --fa3-outline | FileCheck %s
// RUN: fa3-opt %s --split-input-file --fa3-pipeline="stop-at=tile" | FileCheck %s --check-prefix=TILE

// A wide V that is a slice of K is loaded once, for both MMAs.

// CHECK-LABEL: func.func @view
// CHECK-DAG:     %[[V:.*]] = tensor.extract_slice %arg1[0, 0] [256, 512]
// CHECK-DAG:     %[[Q:.*]] = tensor.extract_slice %arg0[0, 512] [64, 64]
// CHECK-DAG:     %[[K:.*]] = tensor.extract_slice %arg1[0, 512] [256, 64]
// CHECK-DAG:     %[[QV:.*]] = tensor.extract_slice %arg0[0, 0] [64, 512]
// CHECK:         fa3.launch {{.*}} ins(%[[Q]], %[[K]], %[[V]], %[[QV]] :
// CHECK:       fa3.kernel
// CHECK-NEXT:    tensor.concat dim(1) %arg0, %arg3
// CHECK-NEXT:    tensor.concat dim(1) %arg1, %arg2

// TILE-LABEL: func.func @view
// TILE:         scf.for {{.*}} iter_args
// TILE:           fa3_tile.load %arg1
// TILE-NEXT:      %[[S:.*]] = fa3_tile.mma
// TILE-NEXT:      %[[V:.*]] = fa3_tile.load %arg2
// TILE-NEXT:      fa3_tile.mma %{{.*}}, %[[V]] transposed, %[[S]]
// TILE-NOT:       fa3_tile.load
// TILE:           fa3_tile.mma %{{.*}}, %[[V]], {{.*}} -> tensor<64x512xf32>
!q = tensor<64x576xf16>
!k = tensor<256x576xf16>
!v = tensor<256x512xf16>
!o = tensor<64x512xf16>
func.func @view(%q: !q, %k: !k, %o0: !o) -> !o {
  %v = tensor.extract_slice %k[0, 0] [256, 512] [1, 1] : !k to !v
  %o = attn.attention ins(%q, %k, %v : !q, !k, !v) outs(%o0 : !o)
  return %o : !o
}

// -----

// A narrow one is not.

// CHECK-LABEL: func.func @narrow
// CHECK-NOT:     tensor.concat
!q = tensor<64x192xf16>
!k = tensor<256x192xf16>
!v = tensor<256x128xf16>
!o = tensor<64x128xf16>
func.func @narrow(%q: !q, %k: !k, %o0: !o) -> !o {
  %v = tensor.extract_slice %k[0, 0] [256, 128] [1, 1] : !k to !v
  %o = attn.attention ins(%q, %k, %v : !q, !k, !v) outs(%o0 : !o)
  return %o : !o
}

// -----

// Nor is one whose type has a size that K's lacks.

// CHECK-LABEL: func.func @more_static
// CHECK-NOT:     tensor.concat
!q = tensor<64x328xf16>
!k = tensor<?x328xf16>
!v = tensor<40x264xf16>
!o = tensor<64x264xf16>
func.func @more_static(%q: !q, %k: !k, %o0: !o) -> !o {
  %v = tensor.extract_slice %k[0, 0] [40, 264] [1, 1] : !k to !v
  %o = attn.attention ins(%q, %k, %v : !q, !k, !v) outs(%o0 : !o)
  return %o : !o
}
