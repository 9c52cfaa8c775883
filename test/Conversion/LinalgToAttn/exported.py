"""Fuses what torch-mlir and JAX exported, and compares the results with theirs.

Takes a directory that a script in Inputs has filled, and flags for fa3-run such as --device=gpu.
"""

# REQUIRES: numpy
# RUN: %python %s %S/Inputs

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from run_tool import EPSILON, opt, run

VIEWS = {"tensor.extract_slice", "tensor.expand_shape", "tensor.collapse_shape", "tensor.cast"}


def check_structure(text, layers, causal, options, copies, backward=0):
    fused = opt(text, f"--fa3-fuse-attention={'finite-masks' * ('finite-masks' in options)}")
    assert fused.count("attn.backward") == backward, "not one op for each gradient"
    # Under checkpointing, a backward pass has a forward pass of its own.
    assert 0 <= fused.count("attn.attention") - layers <= backward, "not one op for each layer"
    merged = opt(text, "--linalg-fuse-elementwise-ops", "--fa3-fuse-attention")
    for op in ("attn.attention", "attn.backward"):
        assert merged.count(op) == fused.count(op), "elementwise fusion hides an attention"
    if layers == 1 and not copies:
        assert "linalg." not in fused, "something is copied"
    elif layers > 1:
        assert not re.search(r"tensor<\S*(24x24|17x17)x", fused), "a square of the length remains"
        for operands in re.findall(r"attn.attention ins\((.*?) :", fused):
            for operand in operands.split(", "):
                while (made := re.search(rf"{operand} = (\S+) (%\w+)?", fused)) and made[
                    1
                ] in VIEWS:
                    operand = made[2]
                assert not made or made[1] != "linalg.transpose", "a transpose remains"

    compiled = subprocess.run(
        ["fa3-opt", f"--fa3-pipeline={options} key-splits=1 block-m=128 stop-at=tile"],
        input=text,
        text=True,
        capture_output=True,
    )
    assert compiled.returncode == 0, compiled.stderr
    assert compiled.stdout.count("fa3.kernel @attention") == 1 or backward, "no shared kernel"
    assert bool(re.search(r"visits only .* j <= i\b", compiled.stderr)) == causal, compiled.stderr


def check(path, flags):
    text = path.read_text()
    facts = json.loads(text.partition("\n")[0].removeprefix("//"))
    check_structure(text, **facts)
    arrays = np.load(path.with_suffix(".npz"))
    inputs, expected = ([arrays[k] for k in arrays if k.startswith(x)] for x in ("in", "result"))
    results = run(text, inputs, f"--fa3-pipeline={facts['options']}", *flags, results=len(expected))
    for result, wanted in zip(results, expected, strict=True):
        # A few roundings to f16.
        size = max(1, np.abs(wanted).max()) * EPSILON["f16"]
        np.testing.assert_allclose(result, wanted, rtol=0, atol=4 * size * facts["layers"])
    return max(np.abs(x - y).max() for x, y in zip(results, expected, strict=True))


paths = sorted(Path(sys.argv[1]).glob("*.mlir"))
assert paths
failures = 0
for path in paths:
    try:
        print(f"{path.stem}: largest error {check(path, sys.argv[2:]):.1e}")
    except AssertionError as error:
        print(f"{path.stem}: FAILED {error}")
        failures += 1
sys.exit(failures > 0)
