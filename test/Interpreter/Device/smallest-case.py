"""In f32, with no rounding, the attn and tile levels agree with NumPy to f32 precision."""

# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from programs import Attention
from run_tool import reference, run

random = np.random.default_rng(0)
inputs = [random.random((64, 128), dtype=np.float32) for _ in range(3)]

for source in ("attn", "linalg"):
    for mask in (None, "bottom_right"):
        attention = Attention(
            source, "f32", layout="sd", mask=mask, scale=1.0, static={"m": 64, "n": 64}
        )
        expected = reference(attention, *(x.astype(np.float64) for x in inputs))
        for level in ("stop-at=attn", "stop-at=tile", "stop-at=tile block-n=16"):
            options = f"--fa3-pipeline=compute-type=f32 {level}"
            for actual, wanted in zip(
                run(attention.text(), inputs, options, results=2), expected, strict=True
            ):
                assert actual.dtype == np.float32
                # Scores are near 32, where f32 has steps of 4e-6.
                np.testing.assert_allclose(actual, wanted, rtol=4e-6, atol=0)
