"""Each pass keeps the meaning of sequences, pages, blocks, reads and sinks."""

# REQUIRES: numpy
# RUN: %python %s %examples/variants

import sys
from pathlib import Path

import numpy as np
from programs import Attention
from run_tool import run

random = np.random.default_rng(0)


def compare(text, shape, *others, options="block-n=64"):
    inputs = [random.normal(size=shape) for _ in "qkv"] + [np.array(x) for x in others]
    run(text, inputs, "--compare-stages", f"--fa3-pipeline={options}", results=0)


def example(name):
    return Path(sys.argv[1], f"{name}.mlir").read_text()


DENSE = 2, 150, 1, 128
compare(example("cache"), DENSE, [70, 131])
compare(example("packed"), (300, 1, 128), [2, 140, 140, 149, 290])
compare(example("sinks"), DENSE, [2.5])
compare(example("additive-mask"), DENSE, random.normal(size=(1, 1, 150, 150)))
documents = np.arange(150)[None] // [[200], [70]]
masked = [[[1, 1]], [[1, 2]]], [[[[0, 0], [1, 0]]], [[[0, 0], [1, 0]]]]
whole = [[[0, 1]], [[0, 0]]], np.zeros((2, 1, 2, 1), int)
compare(example("documents"), DENSE, documents, *masked, *whole)
used = Attention(
    head_size=16,
    mask="bottom_right",
    sequences=("query_offsets", "query_lengths", "key_offsets", "key_lengths"),
    arguments=("%sinks: tensor<?xf32>",),
    sink="sinks(%sinks : tensor<?xf32>)",
)
lengths = [0, 140, 280], [130, 3], [5, 100, 300], [90, 170]
compare(used.text(), (300, 2, 16), *lengths, [0.0, 3.0], options="block-m=64 block-n=32")

SERVING = """!q = tensor<2x5x1x3x16xf16>
!cache = tensor<7x24x1x16xf16>
!lse = tensor<2x1x3x5xf32>
func.func @f(%q: !q, %k: !cache, %v: !cache, %ends: tensor<2xi32>, %starts: tensor<2xi32>,
             %table: tensor<2x4xi32>, %sinks: tensor<1x3xf32>) -> (!q, !lse) {
  %empty = tensor.empty() : !lse
  %o, %lse = attn.attention ins(%q, %k, %v : !q, !cache, !cache) outs(%q, %empty : !q, !lse)
      key_lengths(%ends : tensor<2xi32>) key_starts(%starts : tensor<2xi32>)
      pages(%table : tensor<2x4xi32>) layout(bshd) score {
  ^bb0(%score: f32):
    %head = attn.index 2
    %i = attn.index 3
    %j = attn.index 4
    %distance = arith.subi %j, %i : index
    %steps = arith.muli %distance, %head : index
    %integer = arith.index_cast %steps : index to i32
    %bias = arith.sitofp %integer : i32 to f32
    %slope = arith.constant -0.03125 : f32
    %new = math.fma %bias, %slope, %score : f32
    attn.yield %new : f32
  } causal sinks(%sinks : tensor<1x3xf32>)
  return %o, %lse : !q, !lse
}"""
inputs = [random.normal(size=x) for x in [(2, 5, 1, 3, 16), *[(7, 24, 1, 16)] * 2]]
inputs += map(np.array, ([90, 6], [11, 3], [[5, 0, 9, 2], [6, 1, 1, 1]], [[7.0, -1.0, 9.0]]))
for options in ("", "pack-heads=true", "key-splits=4", "pack-heads=true key-splits=2"):
    run(SERVING, inputs, "--compare-stages", f"--fa3-pipeline=block-n=32 {options}", results=0)
