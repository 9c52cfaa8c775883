// Spellings whose ops differ from the textbook's. Each is fused, and gives what it gave before.

// RUN: fa3-opt %s --fa3-fuse-attention --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=tensor\<8x12xf32 --implicit-check-not=tensor\<8x13xf32
// RUN: fa3-opt %s --linalg-generalize-named-ops --linalg-fuse-elementwise-ops --fa3-fuse-attention \
// RUN:   --verify-diagnostics | FileCheck %s --check-prefix=FUSED --implicit-check-not=tensor\<8x12xf32
// FUSED-COUNT-6: attn.attention

// DEFINE: %{compare} = fa3-run %s --random-inputs --compare-stages --tolerance=0.02
// RUN: %{compare} --entry=one_online_step
// RUN: %{compare} --entry=residual
// RUN: %{compare} --entry=sum_plus_zero
// RUN: %{compare} --entry=sink_column
// RUN: %{compare} --entry=sink_term

!q = tensor<8x16xf16>
!kt = tensor<16x12xf16>
!v = tensor<12x16xf16>
!o = tensor<8x16xf32>
!s = tensor<8x12xf32>
!row = tensor<8xf32>

// The first step of an online softmax in base 2, as IREE decomposes its attention op. The
// accumulator and the sum start as zeros that are rescaled.

// CHECK-LABEL: @one_online_step
// CHECK:         attn.attention ins(%arg0, %arg1, %arg2
// CHECK:           arith.constant 0.693147
func.func @one_online_step(%q: !q, %kt: !kt, %v: !v) -> !o {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !o
  %sum0 = arith.constant dense<0.0> : !row
  %max0 = arith.constant dense<-3.40282347E+38> : !row
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %max = linalg.reduce { arith.maximumf } ins(%s : !s) outs(%max0 : !row) dimensions = [1]
  %fall = arith.subf %max0, %max : !row
  %rescale = math.exp2 %fall : !row
  %maxes = linalg.broadcast ins(%max : !row) outs(%s0 : !s) dimensions = [1]
  %shifted = arith.subf %s, %maxes : !s
  %e = math.exp2 %shifted : !s
  %sum1 = arith.mulf %sum0, %rescale : !row
  %sum = linalg.reduce { arith.addf } ins(%e : !s) outs(%sum1 : !row) dimensions = [1]
  %rescales = linalg.broadcast ins(%rescale : !row) outs(%o0 : !o) dimensions = [1]
  %o1 = arith.mulf %o0, %rescales : !o
  %o2 = linalg.matmul ins(%e, %v : !s, !v) outs(%o1 : !o) -> !o
  %sums = linalg.broadcast ins(%sum : !row) outs(%o0 : !o) dimensions = [1]
  %o = arith.divf %o2, %sums : !o
  return %o : !o
}

// CHECK-LABEL: @residual
// CHECK:         %[[O:.*]] = attn.attention
// CHECK-NEXT:    linalg.add ins(%[[O]], %arg3
func.func @residual(%q: !q, %kt: !kt, %v: !v, %stream: !o) -> !o {
  %s0 = arith.constant dense<0.0> : !s
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %p = linalg.softmax dimension(1) ins(%s : !s) outs(%s0 : !s) -> !s
  %o = linalg.matmul ins(%p, %v : !s, !v) outs(%stream : !o) -> !o
  return %o : !o
}

// CHECK-LABEL: @sum_plus_zero
// CHECK:         attn.attention
// CHECK-NEXT:    return
func.func @sum_plus_zero(%q: !q, %kt: !kt, %v: !v) -> !o {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !o
  %sum0 = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %e = math.exp %s : !s
  %sum = linalg.reduce { arith.addf } ins(%e : !s) outs(%sum0 : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%s0 : !s) dimensions = [1]
  %padded = linalg.add ins(%s0, %sums : !s, !s) outs(%s0 : !s) -> !s
  %p = arith.divf %e, %padded : !s
  %o = linalg.matmul ins(%p, %v : !s, !v) outs(%o0 : !o) -> !o
  return %o : !o
}

!wide = tensor<8x13xf32>

// CHECK-LABEL: @sink_column
// CHECK:         attn.attention {{.*}} sink {
// CHECK:           tensor.extract %arg3
func.func @sink_column(%q: !q, %kt: !kt, %v: !v, %sinks: tensor<8x1xf32>) -> !o {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !o
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %all = tensor.concat dim(1) %sinks, %s : (tensor<8x1xf32>, !s) -> !wide
  %weights = linalg.softmax dimension(1) ins(%all : !wide) outs(%all : !wide) -> !wide
  %p = tensor.extract_slice %weights[0, 1] [8, 12] [1, 1] : !wide to !s
  %o = linalg.matmul ins(%p, %v : !s, !v) outs(%o0 : !o) -> !o
  return %o : !o
}

// CHECK-LABEL: @sink_term
// CHECK:         attn.attention {{.*}} sink {
// CHECK:           tensor.extract %arg3
func.func @sink_term(%q: !q, %kt: !kt, %v: !v, %sinks: !row) -> !o {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !o
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %e = math.exp %s : !s
  %term = math.exp %sinks : !row
  %sum = linalg.reduce { arith.addf } ins(%e : !s) outs(%term : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%s0 : !s) dimensions = [1]
  %p = arith.divf %e, %sums : !s
  %o = linalg.matmul ins(%p, %v : !s, !v) outs(%o0 : !o) -> !o
  return %o : !o
}

// Elementwise fusion moves the division into the projection, which gets no remark.

// CHECK-LABEL: @projected
// CHECK:         %[[O:.*]] = attn.attention
// CHECK-NEXT:    linalg.matmul ins(%[[O]], %arg3
func.func @projected(%q: !q, %kt: !kt, %v: !v, %w: tensor<16x16xf32>) -> !o {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !o
  %sum0 = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %e = math.exp %s : !s
  %sum = linalg.reduce { arith.addf } ins(%e : !s) outs(%sum0 : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%o0 : !o) dimensions = [1]
  %weighted = linalg.matmul ins(%e, %v : !s, !v) outs(%o0 : !o) -> !o
  %o = linalg.div ins(%weighted, %sums : !o, !o) outs(%o0 : !o) -> !o
  %y = linalg.matmul ins(%o, %w : !o, tensor<16x16xf32>) outs(%o0 : !o) -> !o
  return %y : !o
}
