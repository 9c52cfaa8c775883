"""Upstream ops around an attention run on the host, and their faults are errors."""

# REQUIRES: numpy
# RUN: %python %s

import math

import numpy as np
from programs import Attention
from run_tool import fails, opt, reference, run

# Slices of a packed tensor, two layers in a loop, a call, and a lone softmax.
LAYERS = """
!t = tensor<?x16xf16>
func.func private @residual(%x: !t, %y: !t) -> !t {
  %erf = math.erf %y : !t
  %sum = arith.addf %x, %erf : !t
  return %sum : !t
}
func.func @layers(%packed: tensor<?x32xf16>, %count: index) -> (!t, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %packed, %c0 : tensor<?x32xf16>
  %q = tensor.extract_slice %packed[0, 0] [%n, 16] [1, 1] : tensor<?x32xf16> to !t
  %kv = tensor.extract_slice %packed[0, 16] [%n, 16] [1, 1] : tensor<?x32xf16> to !t
  %last = scf.for %layer = %c0 to %count step %c1 iter_args(%x = %q) -> !t {
    %o = attn.attention ins(%x, %kv, %kv : !t, !t, !t) outs(%x : !t) scale(0.25) causal
    %next = func.call @residual(%x, %o) : (!t, !t) -> !t
    scf.yield %next : !t
  }
  %p = linalg.softmax dimension(1) ins(%last : !t) outs(%last : !t) -> !t
  return %p, %n : !t, index
}"""


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


packed = np.random.default_rng(0).normal(size=(50, 32)).astype(np.float16).astype(np.float64)
x, kv = packed[:, :16], packed[:, 16:]
for _ in range(2):
    output, _ = reference(Attention(head_size=16, layout="sd", mask="top_left"), x, kv, kv)
    x = x + np.vectorize(math.erf)(output)
for text, flags in [
    (LAYERS, []),
    (LAYERS, ["--no-compile"]),
    (opt(LAYERS, "--fa3-online-softmax", "--fa3-tile"), ["--no-compile"]),
]:
    actual, rows = run(text, [packed, np.int64(2)], *flags, results=2)
    np.testing.assert_allclose(actual, softmax(x), atol=3e-3)
    assert rows == 50

# The two-pass softmax, where the max moves and where a row starts with -inf.
SOFTMAX = """!t = tensor<?x?xf32>
func.func @f(%x: !t) -> !t {
  %p = linalg.softmax dimension(1) ins(%x : !t) outs(%x : !t) -> !t
  return %p : !t
}"""
x = np.array([[-np.inf, -np.inf, 1, 2], [0, 500, 1000, 1001], [-1e30, -1e30, -2e30, -1e30]])
np.testing.assert_allclose(run(opt(SOFTMAX, "--fa3-online-softmax"), [x])[0], softmax(x), atol=1e-7)

EXPAND = """func.func @f(%x: tensor<?x3xf32>, %m: index, %n: index) -> tensor<?x?x2xf32> {
  %rows = arith.muli %m, %n : index
  %slice = tensor.extract_slice %x[1, 1] [%rows, 2] [1, 1] : tensor<?x3xf32> to tensor<?x2xf32>
  %y = tensor.expand_shape %slice [[0, 1], [2]] output_shape [%m, %n, 2]
      : tensor<?x2xf32> into tensor<?x?x2xf32>
  return %y : tensor<?x?x2xf32>
}"""
x = np.arange(21.0).reshape(7, 3)
assert np.array_equal(run(EXPAND, [x, np.int64(2), np.int64(3)])[0], x[1:, 1:].reshape(2, 3, 2))

ADD = """!t = tensor<?xf32>
func.func @f(%x: !t, %y: !t) -> !t {
  %z = linalg.add ins(%x, %y : !t, !t) outs(%x : !t) -> !t
  return %z : !t
}"""
fails("<stdin>:3:8: error: 'linalg.add' op", ADD, [np.ones(9), np.ones(5)])
# Only what the entry reaches is compiled, so this f32 attention needs no compute-type.
mixed = ADD + Attention(dtype="f32").text()
assert run(mixed, [np.ones(2), np.ones(2)], "--entry=f")[0].tolist() == [2, 2]

DIVIDE = "func.func @f(%x: i32) -> i32 { %y = arith.divsi %x, %x : i32\n return %y : i32 }"
fails("<stdin>:1:37: error: division by zero", DIVIDE, [np.int32(0)])
THREAD = "func.func @f() -> index { %y = gpu.thread_id x\n return %y : index }"
fails("'gpu.thread_id' op cannot run on the host", THREAD, [])
