// RUN: fa3-opt %s --fa3-pipeline="batch-invariant=true stop-at=attn" --verify-roundtrip | FileCheck %s
// RUN: fa3-opt %s --fa3-pipeline="batch-invariant=true stop-at=tile" | FileCheck %s --check-prefix=TILE
// RUN: not fa3-opt %s --fa3-pipeline="batch-invariant=true block-n=80" 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK:      fa3.kernel @attention({{.*}} attributes {attn.part_keys = 2048
// CHECK:      fa3.kernel @attention_decode_split({{.*}} attributes {attn.part_keys = 2048
// CHECK:      attn.merge {{.*}}attn.in_order

// The kernel that does not split has a loop over parts around the key loop. Both
// take the same keys at each step.
// TILE-LABEL: fa3.kernel @attention(
// TILE:         scf.for {{.*}} -> (tensor<128x64xf32>,
// TILE:           scf.for {{.*}} -> (tensor<128x64xf32>,
// TILE:             fa3_tile.mma {{.*}} -> tensor<128x128xf32>
// TILE-LABEL: fa3.kernel @attention_decode_split(
// TILE:         fa3_tile.mma {{.*}} -> tensor<64x128xf32>

// BAD: error: with batch-invariant, block-n must divide 2048
!t = tensor<?x?x64xf16>
func.func @attend(%q: !t, %k: !t) -> !t {
  %o = attn.attention ins(%q, %k, %k : !t, !t, !t) outs(%q : !t)
  return %o : !t
}
