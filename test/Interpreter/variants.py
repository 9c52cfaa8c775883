"""Each pass keeps the meaning that attn.attention gives to sequences, blocks, reads and sinks."""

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
