// RUN: fa3-opt %s --fa3-outline --fa3-schedule --fa3-online-softmax --canonicalize | FileCheck %s
// RUN: fa3-opt %s --fa3-outline --fa3-schedule=block-m=128 | FileCheck %s --check-prefix=PINNED

// The kernel for all calls keeps a score region, for a scale that it cannot fold.
// CHECK:      gpu.module @fa3_attention {
// CHECK:        attn.online_step {{.*}} score {
// CHECK:      gpu.module @[[FAST:.*]] attributes {fa3.alternative}
// CHECK:        arith.maxnumf
// CHECK:        %[[SCALE:.*]] = arith.minnumf
// CHECK:        attn.online_step {{.*}} scale(%[[SCALE]])
// CHECK-NOT:    score
// CHECK:      fa3.program
// CHECK:        scf.if
// CHECK-NEXT:     fa3.launch @[[FAST]]::
// CHECK:        else
// CHECK-NEXT:     fa3.launch @fa3_attention::
// PINNED:     fa3.launch @fa3_attention::
// PINNED-NOT: fa3.program
!t = tensor<64x512x64xf16>
func.func @own_scale(%x: !t, %scale: f32) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) scale(%scale)
  return %o : !t
}
