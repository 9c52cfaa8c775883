"""A seeded change to an attention either stops its fusion or is carried into the fused op.

Takes a range of seeds for a longer search.
"""

# REQUIRES: numpy
# RUN: %python %s 0 100

import random
import subprocess
import sys

import numpy as np
from mutation import mutate
from run_tool import attempt, opt, run
from spellings import Spelling

fused_count = declined_count = 0
for seed in range(*map(int, sys.argv[1:3])):
    spelling = Spelling(seed)
    text = mutate(random.Random(seed), spelling.source)
    parsed = subprocess.run(["fa3-opt"], input=text, text=True, capture_output=True)
    if parsed.returncode != 0 or text == spelling.source:
        continue
    print("seed", seed, flush=True)
    fused = opt(text, "--fa3-fuse-attention", "--mlir-print-op-on-diagnostic=false")
    if "attn.attention" not in fused:
        assert fused == parsed.stdout
        declined_count += 1
        continue
    count = len(spelling.results)
    original, expected = attempt(text, spelling.inputs, "--no-compile", results=count)
    # A mutant may not run, and in f16 it may lose digits that the fused op keeps.
    if original.returncode != 0 or "f16" in text:
        continue
    fused_count += 1
    for result, wanted in zip(
        run(fused, spelling.inputs, "--no-compile", results=count), expected, strict=True
    ):
        finite = np.isfinite(wanted)
        np.testing.assert_allclose(result[finite], wanted[finite], rtol=1e-3, atol=1e-3)

assert fused_count > 0
assert declined_count > 0
