// RUN: sed s/SIZE/3/ %s | fa3-opt --fa3-pipeline="stop-at=mbarrier" --verify-roundtrip | FileCheck %s
// RUN: sed s/SIZE/3/ %s | fa3-opt --fa3-pipeline --emit-ptx | FileCheck %s --check-prefix=PTX
// RUN: sed s/SIZE/24/ %s | fa3-opt --fa3-pipeline="stop-at=mbarrier" | FileCheck %s --check-prefix=TMA

// Threads copy pages that are no whole boxes of eight lines, and need registers for
// it. Their writes are fenced before an MMA reads them.

// CHECK:      fa3_async.roles producer registers 56
// CHECK:        nvgpu.tma.async.load
// CHECK:        fa3_async.copy_lines {{.*}} else_nan
// CHECK:      consumers
// CHECK:        nvvm.fence.proxy
// CHECK:        fa3_async.mma_start

// PTX: cp.async.cg.shared.global
// PTX: cp.async.mbarrier.arrive

// TMA:     fa3_async.roles producer registers 40
// TMA-NOT: fa3_async.copy_lines
!q = tensor<256x2x128x128xf16>
!pool = tensor<?x2xSIZEx128xf16>
func.func @paged(%q: !q, %pool: !pool, %lengths: tensor<256xi32>, %table: tensor<256x100xi32>) -> !q {
  %o = attn.attention ins(%q, %pool, %pool : !q, !pool, !pool) outs(%q : !q)
      key_lengths(%lengths : tensor<256xi32>) pages(%table : tensor<256x100xi32>)
  return %o : !q
}
