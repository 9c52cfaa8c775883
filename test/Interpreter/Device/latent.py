"""Wide heads, heads in pieces and picked keys keep their meaning through every pass."""

# REQUIRES: numpy
# RUN: %python %s %examples/latent.mlir

import sys
from pathlib import Path

import numpy as np
from run_tool import run

random = np.random.default_rng(0)


def compare(text, inputs, options=""):
    run(text, inputs, "--compare-stages", f"--fa3-pipeline={options}", results=0)


def draw(*shape):
    return random.normal(size=shape).astype(np.float32)


def pick(keys, *shape):
    return random.integers(-2, keys + 2, size=shape, dtype=np.int32)


example = Path(sys.argv[1]).read_text()
inputs = [draw(1, 2, 1, 16, 576), draw(3, 64, 1, 576), np.int32([100]), np.int32([[2, 0]])]
inputs.append(pick(100, 1, 2, 70))
compare(example, inputs)
compare(example.replace("picks(%picks : !picks)", ""), inputs, "key-splits=2")

PIECES = """!q = tensor<70x2x24xf16>  !qv = tensor<70x2x40xf16>  !whole_q = tensor<70x2x64xf16>
!k = tensor<50x24xf16>  !v = tensor<50x40xf16>  !whole_k = tensor<50x64xf16>
func.func @f(%q: !q, %qv: !qv, %k: !k, %v: !v, %picks: tensor<2x20xi32>) -> !qv {
  %whole_q = tensor.concat dim(2) %qv, %q : (!qv, !q) -> !whole_q
  %whole_k = tensor.concat dim(1) %v, %k : (!v, !k) -> !whole_k
  %o = attn.attention ins(%whole_q, %whole_k, %v : !whole_q, !whole_k, !v) outs(%qv : !qv)
      picks(%picks : tensor<2x20xi32>) scale(0.125) causal
  return %o : !qv
}"""
inputs = [draw(70, 2, 24), draw(70, 2, 40), draw(50, 24), draw(50, 40), pick(50, 2, 20)]
compare(PIECES, inputs, "block-m=64 block-n=16")
compare(PIECES.replace("picks(%picks : tensor<2x20xi32>)", ""), inputs, "pack-heads=false")
