// What a host's pipeline may hand over: nested modules, calls, and no attention at all.

// RUN: split-file %s %t
// RUN: fa3-opt %t/nested.mlir --fa3-pipeline=require-attention 2>%t/said | FileCheck %s --check-prefix=NESTED
// RUN: FileCheck %s --input-file=%t/said --check-prefix=SAID --implicit-check-not=warning
// RUN: fa3-run %t/nested.mlir --entry=inner --random-inputs --compare-stages --tolerance=0.05
// RUN: fa3-compile %t/nested.mlir --entry=inner -o %t/inner.ptx
// NESTED:      module @model
// NESTED:        module @layer
// NESTED:          fa3.launch @[[NAME:fa3_attention[a-z_]*]]
// NESTED:          gpu.binary @[[NAME]]
// NESTED:      func.func @outer
// NESTED-NEXT:   fa3.launch
// NESTED:      func.func @wide
// NESTED:        linalg.softmax
// NESTED:      gpu.binary
// SAID-COUNT-1: remark: not fused as attention: Q, K and V are f32, {{.*}} pass compute-type

// RUN: fa3-opt %t/callee.mlir --inline | FileCheck %s --check-prefix=INLINED --implicit-check-not=call
// INLINED:      @main
// INLINED-NEXT:   attn.attention
// INLINED:          math.tanh

// RUN: fa3-opt %t/none.mlir --fa3-pipeline 2>&1 | FileCheck %s --check-prefix=NONE -DKIND=warning
// RUN: not fa3-opt %t/none.mlir --fa3-pipeline=require-attention 2>&1 | FileCheck %s --check-prefix=NONE -DKIND=error
// RUN: not fa3-run %t/none.mlir --random-inputs --device gpu 2>&1 | FileCheck %s --check-prefix=HOST
// NONE: [[KIND]]: fa3 has found no attention to compile
// HOST: error: nothing would run on the GPU

// RUN: fa3-opt %t/transform.mlir --transform-interpreter | FileCheck %s --check-prefix=TRANSFORM
// TRANSFORM: fa3.launch
// TRANSFORM: gpu.binary

//--- nested.mlir
!t = tensor<16x16xf16>
!w = tensor<16x16xf32>
module @model {
  module @layer {
    func.func @inner(%q: !t, %k: !t, %v: !t) -> !t {
      %zero = arith.constant dense<0.0> : !t
      %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
      %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
      %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
      return %o : !t
    }
  }
}
func.func @outer(%q: !t) -> !t {
  %o = attn.attention ins(%q, %q, %q : !t, !t, !t) outs(%q : !t)
  return %o : !t
}
func.func @wide(%q: !w) -> !w {
  %zero = arith.constant dense<0.0> : !w
  %s = linalg.matmul ins(%q, %q : !w, !w) outs(%zero : !w) -> !w
  %p = linalg.softmax dimension(1) ins(%s : !w) outs(%zero : !w) -> !w
  %o = linalg.matmul ins(%p, %q : !w, !w) outs(%zero : !w) -> !w
  return %o : !w
}

//--- callee.mlir
!t = tensor<16x16xf16>
func.func private @cap(%s: f32) -> f32 {
  %capped = math.tanh %s : f32
  return %capped : f32
}
func.func private @attend(%q: !t) -> !t {
  %o = attn.attention ins(%q, %q, %q : !t, !t, !t) outs(%q : !t) score {
  ^bb0(%s: f32):
    %capped = func.call @cap(%s) : (f32) -> f32
    attn.yield %capped : f32
  }
  return %o : !t
}
func.func @main(%q: !t) -> !t {
  %o = call @attend(%q) : (!t) -> !t
  return %o : !t
}

//--- none.mlir
func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.addf %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- transform.mlir
!t = tensor<16x16xf16>
module attributes {transform.with_named_sequence} {
  module @payload {
    func.func @main(%q: !t) -> !t {
      %o = attn.attention ins(%q, %q, %q : !t, !t, !t) outs(%q : !t)
      return %o : !t
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %function = transform.structured.match ops{["func.func"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %module = transform.get_parent_op %function {op_name = "builtin.module"}
        : (!transform.any_op) -> !transform.any_op
    %compiled = transform.apply_registered_pass "fa3-pipeline"
        with options = {"key-splits" = 1} to %module : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
