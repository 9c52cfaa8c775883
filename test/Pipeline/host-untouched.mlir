// RUN: fa3-opt %s --fa3-pipeline | FileCheck %s
// RUN: fa3-opt %s --fa3-pipeline --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | FileCheck %s --check-prefix=BUFFERS

// Nothing of the host's is folded, hoisted, removed, made online or serialized.

!t = tensor<128x64xf16>

// CHECK-LABEL: func.func @layer
// CHECK-NEXT:    arith.constant 1 : i32
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    %[[Q:.*]] = linalg.exp
// CHECK-NEXT:    %[[O:.*]] = fa3.launch @[[KERNEL:fa3_attention_[0-9]+]]::@attention ins(%[[Q]],
// CHECK-NEXT:    linalg.softmax dimension(1) ins(%[[O]]

// The launch writes its output argument in place.
// BUFFERS-LABEL: func.func @layer
// BUFFERS:         fa3.launch {{.*}} outs(%arg1 : memref
// BUFFERS-NOT:     memref.copy
// BUFFERS:         return
func.func @layer(%x: !t, %out: !t) -> !t {
  %one = arith.constant 1 : i32
  %unused = arith.addi %one, %one : i32
  %q = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %o = attn.attention ins(%q, %x, %x : !t, !t, !t) outs(%out : !t)
  %y = linalg.softmax dimension(1) ins(%o : !t) outs(%x : !t) -> !t
  return %y : !t
}

// CHECK:      gpu.module @fa3_attention [#nvvm.target] {
// CHECK-NEXT:   gpu.func @own() kernel {
// CHECK-NEXT:     gpu.thread_id
gpu.module @fa3_attention [#nvvm.target] {
  gpu.func @own() kernel {
    %unused = gpu.thread_id x
    gpu.return
  }
}

// CHECK: gpu.binary @[[KERNEL]]
