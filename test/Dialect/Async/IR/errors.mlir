// RUN: fa3-opt %s --split-input-file --verify-diagnostics

func.func @wrong_role() {
  fa3_async.roles producer registers 24 {
    // expected-error @below {{must be in the consumers region of fa3_async.roles}}
    fa3_async.turn_wait
  } consumers 2 registers 240 {}
  return
}

// -----

func.func @consumers() {
  // expected-error @below {{must have 1 to 4 consumers, not 5}}
  fa3_async.roles producer registers 24 {} consumers 5 registers 88 {}
  return
}

// -----

func.func @rows(%i: index) {
  fa3_async.roles producer registers 24 {} consumers 2 registers 240 {
    // expected-error @below {{must have 128 rows, 64 for each consumer}}
    %rows = fa3_tile.iota %i : tensor<64x1xindex, #fa3_tile.regs<row>>
  }
  return
}

// -----

!slot = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
!pending = !fa3_async.pending<tensor<64x64xf32, #fa3_tile.regs<acc>>>
func.func @never_awaited(%a: !slot) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    // expected-error @below {{must be used by one mma_wait and nothing else}}
    %f = fa3_async.mma_start %a, %a : !slot, !slot -> !pending
  }
  return
}

// -----

!pending = !fa3_async.pending<tensor<64x64xf32, #fa3_tile.regs<acc>>>
func.func @accumulator_in_flight(%f: !pending) {
  // expected-error @below {{operand #0 must be floating-point-like}}
  %x = arith.negf %f : !pending
  return
}

// -----

!slot = tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>
func.func @release(%a: !slot) {
  fa3_async.roles producer registers 24 {} consumers 1 registers 240 {
    // expected-error @below {{must release the result of an acquire}}
    fa3_async.release %a : !slot
  }
  return
}

// -----

// The sanitizers see it if this leaves a dangling use behind.
func.func @syntax_error_after_a_forward_reference() {
  %early = arith.addi %late, %late : index
  fa3_async.roles producer registers 24 {
    %late = arith.constant 0 : index
  // expected-error @below {{expected 'consumers'}}
  } readers 2 registers 240 {}
  return
}
