// RUN: not fa3-run %s --no-compile --entry=slice --random-inputs 2>&1 | FileCheck %s --check-prefix=SLICE
// RUN: not fa3-run %s --no-compile --entry=empty --random-inputs 2>&1 | FileCheck %s --check-prefix=EMPTY
// RUN: not fa3-run %s --no-compile --entry=overlap --random-inputs 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not fa3-run %s --no-compile --entry=divide --random-inputs 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: not fa3-run %s --no-compile --entry=counter --random-inputs 2>&1 | FileCheck %s --check-prefix=COUNTER
// RUN: not fa3-run %s --no-compile --entry=load --random-inputs 2>&1 | FileCheck %s --check-prefix=LOAD
// RUN: not fa3-run %s --no-compile --entry=cycle --random-inputs 2>&1 | FileCheck %s --check-prefix=CYCLE

// Faults of sequential kernels.

!t = tensor<64x8xf32>

func.func @slice(%x: !t) -> !t {
  %c60 = arith.constant 60 : index
  %y = fa3.launch @kernels::@slice ins(%x, %c60 : !t, index) outs(%x : !t) -> !t
  return %y : !t
}

func.func @empty(%x: !t) -> !t {
  %y = fa3.launch @kernels::@empty outs(%x : !t) -> !t
  return %y : !t
}

func.func @overlap(%x: !t) -> !t {
  %y = fa3.launch @kernels::@overlap outs(%x : !t) -> !t
  return %y : !t
}

func.func @divide(%x: !t) -> !t {
  %y = fa3.launch @kernels::@divide outs(%x : !t) -> !t
  return %y : !t
}

func.func @cycle(%x: !t) -> !t {
  %y = fa3.launch @kernels::@cycle outs(%x : !t) -> !t
  return %y : !t
}

func.func @counter(%x: !t) -> !t {
  %y = fa3.launch @kernels::@counter outs(%x : !t) -> !t
  return %y : !t
}

func.func @load(%x: !t) -> !t {
  %y = fa3.launch @kernels::@load ins(%x : !t) outs(%x : !t) -> !t
  return %y : !t
}

gpu.module @kernels {
  fa3.kernel @counter(%out: memref<64x8xf32>) {
    scf.forall (%i) in (1) {
      // COUNTER: faults.mlir:[[@LINE+1]]:{{.*}} the counter is cleared only for a grid of all resident blocks
      %item = fa3_tile.next_item
    }
    fa3.return
  }

  fa3.kernel @load(%in: memref<64x8xf32>, %out: memref<64x8xf32>) {
    %c8 = arith.constant 8 : index
    // LOAD: faults.mlir:[[@LINE+1]]:{{.*}} out of bounds (seed 0): this reads past its memref
    %x = memref.load %in[%c8, %c8] : memref<64x8xf32>
    fa3.return
  }

  fa3.kernel @slice(%x: !t, %i: index, %out: !t) -> !t {
    // SLICE: faults.mlir:[[@LINE+1]]:{{.*}} out of bounds (seed 0): [64, 0] is not inside a tensor of shape [64, 8]
    %part = tensor.extract_slice %x[%i, 0] [8, 8] [1, 1] : !t to tensor<8x8xf32>
    fa3.return %x : !t
  }

  fa3.kernel @empty(%out: !t) -> !t {
    // EMPTY: faults.mlir:[[@LINE+1]]:{{.*}} read of unwritten memory (seed 0): nothing has written element [0, 0]
    %o = attn.attention ins(%out, %out, %out : !t, !t, !t) outs(%out : !t)
    fa3.return %o : !t
  }

  fa3.kernel @overlap(%out: memref<64x8xf32>) {
    %c0 = arith.constant 0 : index
    %zero = arith.constant dense<0.0> : !t
    scf.forall (%i) in (2) {
      // OVERLAP: faults.mlir:[[@LINE+1]]:{{.*}} race between blocks (seed 0, block [1]): another block also writes element [1, 0]
      fa3_tile.store %zero, %out[%i, %c0] dims [0, 1] : !t, memref<64x8xf32>
    }
    fa3.return
  }

  fa3.kernel @cycle(%out: memref<64x8xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    // This loop ends each time, though its second run repeats its first.
    scf.for %run = %c0 to %c2 step %c1 {
      %last = scf.while (%i = %c0) : (index) -> index {
        %more = arith.cmpi slt, %i, %c3 : index
        scf.condition(%more) %i : index
      } do {
      ^bb0(%i: index):
        %next = arith.addi %i, %c1 : index
        scf.yield %next : index
      }
    }
    // CYCLE: faults.mlir:[[@LINE+1]]:{{.*}} endless loop (seed 0): the block has been here before
    %never = scf.while (%i = %c0) : (index) -> index {
      %more = arith.cmpi slt, %i, %c3 : index
      scf.condition(%more) %i : index
    } do {
    ^bb0(%i: index):
      %next = arith.addi %i, %c1 : index
      %wrapped = arith.remui %next, %c3 : index
      scf.yield %wrapped : index
    }
    fa3.return
  }

  fa3.kernel @divide(%out: memref<64x8xf32>) {
    %c0 = arith.constant 0 : index
    // DIVIDE: faults.mlir:[[@LINE+1]]:{{.*}} undefined arithmetic (seed 0): arith.remui has no result
    %i = arith.remui %c0, %c0 : index
    fa3.return
  }
}
