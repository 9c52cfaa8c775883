"""The tile-level examples, at every stage, against NumPy."""

# REQUIRES: numpy
# RUN: %python %s %examples/tile

import sys
from pathlib import Path

import numpy as np
from run_tool import run

random = np.random.default_rng(0)


def ternary(*shape):
    """Sparse enough that every sum is a whole number that bf16 holds."""
    return random.choice([-1.0, 0.0, 1.0], shape, p=[0.1, 0.8, 0.1])


def example(name, *inputs, seed=0, results=1):
    flags = "--compare-stages", f"--seed={seed}"
    arrays = run(Path(sys.argv[1], name).read_text(), inputs, *flags, results=results)
    return arrays if results > 1 else arrays[0]


a, b = ternary(130, 200), ternary(200, 140)
np.testing.assert_array_equal(example("matmul.mlir", a, b), a @ b)

x, w1, w2 = ternary(130, 128), ternary(128, 300), ternary(300, 128)
np.testing.assert_array_equal(example("mlp.mlir", x, w1, w2), np.maximum(x @ w1, 0) @ w2)

# Consumers read each other's rows here, so each schedule is a test of its own.
q, k, v, do = ternary(130, 128), ternary(140, 128), ternary(140, 128), ternary(130, 128)
q[:, 64:] = k[:, :64] = 0  # So all weights are 1.
for seed in range(3):
    inputs = q, k, v, do, np.zeros(130), np.zeros(130)
    dq, dk, _ = example("five-mmas.mlir", *inputs, seed=seed, results=3)
    np.testing.assert_array_equal(dq, do @ v.T @ k)
    np.testing.assert_array_equal(dk, v @ do.T @ q)
