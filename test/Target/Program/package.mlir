// RUN: fa3-opt %s --fa3-pipeline -o %t
// RUN: FileCheck %s --implicit-check-not=fa3.program --implicit-check-not=gpu.binary < %t

// A program and all its kernels become one binary, which then runs from the text alone.

// RUN: %fake-driver fa3-run %t --device gpu --input=random:2x1x64 --input=random:2x4096x64 \
// RUN:   | FileCheck %s --check-prefix=DECODE
// RUN: %fake-driver fa3-run %t --device gpu --input=random:2x300x64 --input=random:2x300x64 \
// RUN:   | FileCheck %s --check-prefix=PREFILL

// CHECK: fa3.launch @fa3_attention_call
// CHECK: gpu.binary @fa3_attention_call {{.*}} offload = "FA3KERNL\02

// DECODE:      launch 32 blocks of 256
// DECODE:      launch
// DECODE-NEXT: free
// PREFILL:      launch {{[0-9]+}} blocks of {{384|512|640}}
// PREFILL-NOT:  launch

!t = tensor<?x?x64xf16>
func.func @f(%q: !t, %k: !t) -> !t {
  %o = attn.attention ins(%q, %k, %k : !t, !t, !t) outs(%q : !t)
  return %o : !t
}
