"""Fuses seeded spellings of attention, and compares with upstream's lowering of each.

Takes a range of seeds for a longer search.
"""

# REQUIRES: numpy
# RUN: %python %s 0 40

import re
import sys

import numpy as np
from run_tool import opt, run
from spellings import Spelling


def check(spelling):
    fused = opt(spelling.source, "--fa3-fuse-attention=finite-masks", "--canonicalize")
    assert fused.count("attn.attention") == 1
    # All that may be left is the narrowing of an LSE.
    assert set(re.findall(r"linalg\.\w+", fused)) <= {"linalg.copy"}, fused
    if spelling.bounded:
        assert re.search(r"mask {(\s+%\S+ = (attn.index|arith\.).*)+\s+attn.yield", fused), fused

    count = len(spelling.results)
    expected = run(spelling.source, spelling.inputs, "--no-compile", results=count)
    results = run(fused, spelling.inputs, "--no-compile", results=count)
    tolerance = 1e-2 if spelling.element == "f16" else 1e-5
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, wanted, rtol=0, atol=tolerance, equal_nan=False)


for seed in range(*map(int, sys.argv[1:3])):
    print("seed", seed, flush=True)
    check(Spelling(seed))
