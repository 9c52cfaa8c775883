// RUN: fa3-opt %s --fa3-to-threads | FileCheck %s --implicit-check-not='tensor<'

!bytes = memref<32768xi8, #gpu.address_space<workgroup>>
!a = tensor<128x16xf16, #fa3_tile.shared<contiguous = 1>>
!b = tensor<16x16xf16, #fa3_tile.shared<contiguous = 1>>
!acc = tensor<128x16xf32, #fa3_tile.regs<acc>>
!row = tensor<128x1xf32, #fa3_tile.regs<row>>
!narrow = tensor<128x16xf16, #fa3_tile.regs<acc>>
!operand = tensor<128x16xf16, #fa3_tile.regs<operand>>
!pending = !fa3_async.pending<!acc>

// CHECK:         attributes {threads = 384 : i32}
// CHECK:         scf.if
// CHECK-NEXT:      nvvm.setmaxregister decrease 24
// CHECK:           nvvm.elect.sync
// CHECK:         } else {
// CHECK-NEXT:      nvvm.setmaxregister increase 240
// CHECK:           nvvm.barrier id = %{{.*}} number_of_threads = %c256
// CHECK:           nvvm.wgmma.fence.aligned
// CHECK:           nvvm.wgmma.mma_async {{.*}}<m = 64, n = 16, k = 16>, D[<f32>, <zero>], A[<f16>, <one>, <row>], B[<f16>, <one>, <row>]
// CHECK:           nvvm.wgmma.commit.group
// CHECK:           llvm.inline_asm has_side_effects "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {$0, $1, $2, $3, $4, $5, $6, $7}, {$16, $17, $18, $19}, $20, 1, 1, 1, 1;"
// CHECK:           nvvm.barrier.arrive
// CHECK-NEXT:      nvvm.wgmma.wait.group.sync.aligned 1
// CHECK-COUNT-4:   nvvm.shfl.sync bfly
// CHECK:           nvvm.wgmma.wait.group.sync.aligned 0
// CHECK:           %[[ANY:.*]] = nvvm.vote.sync any
// CHECK-NEXT:      scf.if %[[ANY]]
// CHECK-COUNT-8:     arith.mulf
// CHECK:           nvvm.stmatrix
// CHECK-COUNT-2:   memref.store
gpu.module @kernels {
  fa3.kernel @ops(%rows: memref<?xf32>, %i: index) {
    %bytes = fa3_async.shared_memory : !bytes
    fa3_async.roles producer registers 24 {} consumers 2 registers 240 {
      %zero = arith.constant dense<0.0> : !acc
      %floor = arith.constant dense<0.0> : !row
      %ones = arith.constant dense<1.0> : !narrow
      %p = fa3_tile.convert_layout %ones : !narrow -> !operand
      %a = fa3_async.view %bytes[%i] : !bytes -> !a
      %b = fa3_async.view %bytes[%i] : !bytes -> !b
      fa3_async.turn_wait
      %f = fa3_async.mma_start %a, %b : !a, !b -> !pending
      %g = fa3_async.mma_start %p, %b, %zero : !operand, !b -> !pending
      fa3_async.turn_pass
      %s = fa3_async.mma_wait %f : !pending
      %max = fa3_tile.reduce max %s, %floor : !acc -> !row
      %o = fa3_async.mma_wait %g : !pending
      %scaled = fa3_tile.adjust_rows mul %o, %max : !acc, !row
      %result = arith.truncf %scaled : !acc to !narrow
      fa3_async.stage %result, %bytes[%i] : !narrow, !bytes
      fa3_tile.store %max, %rows[%i] dims [0] : !row, memref<?xf32>
    }
    fa3.return
  }
}
