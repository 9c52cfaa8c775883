// DEFINE: %{options} =
// DEFINE: %{compile} = fa3-opt %s --split-input-file --fa3-pipeline="stop-at=attn %{options}" --verify-roundtrip
// RUN: %{compile} | FileCheck %s
// REDEFINE: %{options} = survey-masks=false
// RUN: %{compile} | FileCheck %s --check-prefix=OFF
// REDEFINE: %{options} = block-n=64
// RUN: %{compile} | FileCheck %s --check-prefix=OFF
// REDEFINE: %{options} = survey-masks=often
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=WORD
// RUN: fa3-opt %s --split-input-file --fa3-pipeline="stop-at=async" | FileCheck %s --check-prefix=SPLIT

// OFF-NOT: attn.survey
// WORD: survey-masks must be auto, true or false, not 'often'

// The heads share the ids, so the tallies have one place for all of them.

// CHECK-LABEL: func.func @documents
// CHECK:       attn.attention {{.*}} blocks [128, 128] masked({{.*}}) whole(
// CHECK:       attn.survey {{.*}} tallies(%{{.*}} : tensor<2x1x64x64xi64>)
// CHECK:       attn.list_blocks {{.*}} by_rows
// CHECK:       fa3.program
// CHECK:         %[[ZEROS:.*]] = fa3.launch {{.*}}::@fill
// CHECK:         %[[TALLIES:.*]] = fa3.launch {{.*}}::@survey {{.*}} outs(%[[ZEROS]]
// CHECK:         %[[LISTS:.*]]:4 = fa3.launch {{.*}}::@list_blocks ins(%[[TALLIES]]
// CHECK:         fa3.launch {{.*}}::@attention ins({{.*}}, %[[LISTS]]#0, %[[LISTS]]#1, %[[LISTS]]#2, %[[LISTS]]#3

// The whole blocks get a loop of their own, without the mask.
// SPLIT-LABEL: func.func @documents
// SPLIT:       consumers 2
// SPLIT:       scf.for {{.*}} -> ({{.*}}tensor<128x128xf32
// SPLIT:         arith.cmpi eq, {{.*}} : tensor<128x128xi32
// SPLIT:       scf.for {{.*}} -> ({{.*}}tensor<128x128xf32
// SPLIT-NOT:     tensor<128x128xi32
// SPLIT:       fa3_tile.store
!t = tensor<2x16x8192x128xf16>
!ids = tensor<2x8192xi32>
func.func @documents(%x: !t, %ids: !ids) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    %b = attn.index 0
    %i = attn.index 2
    %j = attn.index 3
    %own = tensor.extract %ids[%b, %i] : !ids
    %other = tensor.extract %ids[%b, %j] : !ids
    %same = arith.cmpi eq, %own, %other : i32
    attn.yield %same : i1
  }
  return %o : !t
}

// -----

// A bias hides the keys at which it is -inf.

// CHECK-LABEL: func.func @bias
// CHECK:       attn.survey {{.*}} tallies(%{{.*}} : tensor<1x32x32xi64>)
// CHECK-NEXT:    attn.index
// CHECK-NEXT:    attn.index
// CHECK-NEXT:    %[[BIAS:.*]] = tensor.extract
// CHECK-NEXT:    %[[SHOWS:.*]] = arith.cmpf une, %[[BIAS]]
// CHECK-NEXT:    attn.yield %[[SHOWS]]
!t = tensor<64x4096x128xf16>
func.func @bias(%x: !t, %biases: tensor<4096x4096xf32>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%product: f32):
    %i = attn.index 1
    %j = attn.index 2
    %bias = tensor.extract %biases[%i, %j] : tensor<4096x4096xf32>
    %score = arith.addf %product, %bias : f32
    attn.yield %score : f32
  }
  return %o : !t
}

// -----

// Neither a mask that its bounds describe nor one of a single head repays it.

// CHECK-LABEL: func.func @not_surveyed
// CHECK-NOT:   attn.survey
!t = tensor<64x4096x128xf16>
!masks = tensor<64x4096x4096xi1>
func.func @not_surveyed(%x: !t, %masks: !masks) -> !t {
  %y = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) causal
  %o = attn.attention ins(%y, %y, %y : !t, !t, !t) outs(%y : !t) mask {
    %h = attn.index 0
    %i = attn.index 1
    %j = attn.index 2
    %shows = tensor.extract %masks[%h, %i, %j] : !masks
    attn.yield %shows : i1
  }
  return %o : !t
}

// -----

// With no batch loop, a split kernel takes the lists too.

// CHECK-LABEL: func.func @one_matrix
// CHECK:       fa3.launch {{.*}}::@attention_listed_split
!t = tensor<?x256xf16>
func.func @one_matrix(%x: !t, %mask: tensor<?x?xi1>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    %i = attn.index 0
    %j = attn.index 1
    %shows = tensor.extract %mask[%i, %j] : tensor<?x?xi1>
    attn.yield %shows : i1
  }
  return %o : !t
}
