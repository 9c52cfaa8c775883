// RUN: fa3-opt %s --fa3-pack-heads --split-input-file --verify-diagnostics | FileCheck %s

!q = tensor<2x5x8x3x64xf16>
!kv = tensor<2x?x8x64xf16>

// CHECK-LABEL: fa3.kernel @packed
// CHECK: %[[Q:.*]] = attn.join %arg0 outer 1 inner 3 from {{.*}} to tensor<2x1x8x15x64xf16>
// CHECK: %[[O:.*]] = attn.join %arg2
// CHECK: %[[ROWS:.*]] = attn.attention ins(%[[Q]], %arg1, %arg1 {{.*}} outs(%[[O]]
// CHECK: %[[ROW:.*]] = attn.index 3
// CHECK: arith.div{{.*}} %[[ROW]], %c3
// CHECK: attn.part %[[ROWS]] like %[[O]]
gpu.module @m {
  fa3.kernel @packed(%q: !q, %k: !kv, %init: !q) -> !q {
    %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%init : !q)
        layout(bshd) causal(top_left)
    fa3.return %o : !q
  }
}

// -----

!q = tensor<2x5x8x?x64xf16>
!kv = tensor<2x?x8x64xf16>

// CHECK-LABEL: fa3.kernel @declined
// CHECK-NOT: attn.join
gpu.module @m {
  fa3.kernel @declined(%q: !q, %k: !kv, %init: !q) -> !q {
    // expected-remark @below {{heads not packed: the number of heads in a group must be static}}
    %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%init : !q) layout(bshd)
    fa3.return %o : !q
  }
}
