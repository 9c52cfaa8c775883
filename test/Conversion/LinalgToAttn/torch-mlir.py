"""Fuses what torch-mlir exported, and compares the results with PyTorch's.

Takes a directory that Inputs/export.py has filled, and flags for fa3-run such as --device=gpu.
"""

# REQUIRES: numpy
# RUN: %python %s %S/Inputs

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from run_tool import opt, run

VIEWS = {"tensor.extract_slice", "tensor.expand_shape", "tensor.collapse_shape", "tensor.cast"}


def check_structure(text, layers, causal, options, copies):
    fused = opt(text, f"--fa3-fuse-attention={'finite-masks' * ('finite-masks' in options)}")
    assert fused.count("attn.attention") == layers, "not one op for each layer"
    if layers == 1 and not copies:
        assert "linalg." not in fused, "something is copied"
    elif layers > 1:
        assert not re.search(r"tensor<\S*(24x24|17x17)x", fused), "a square of the length remains"
        for operands in re.findall(r"attn.attention ins\((.*?) :", fused):
            for operand in operands.split(", "):
                while (made := re.search(rf"{operand} = (\S+) (%\w+)?", fused))[1] in VIEWS:
                    operand = made[2]
                assert made[1] != "linalg.transpose", "a transpose remains"

    compiled = subprocess.run(
        ["fa3-opt", f"--fa3-pipeline={options} key-splits=1 block-m=128 stop-at=tile"],
        input=text,
        text=True,
        capture_output=True,
    )
    assert compiled.returncode == 0, compiled.stderr
    assert compiled.stdout.count("gpu.module") == 1, "the layers do not share a kernel"
    assert bool(re.search(r"visits only .* j <= i\b", compiled.stderr)) == causal, compiled.stderr


def check(path, flags):
    text = path.read_text()
    facts = json.loads(text.partition("\n")[0].removeprefix("//"))
    check_structure(text, **facts)
    arrays = np.load(path.with_suffix(".npz"))
    inputs, expected = ([arrays[k] for k in arrays if k.startswith(x)] for x in ("in", "result"))
    results = run(text, inputs, f"--fa3-pipeline={facts['options']}", *flags, results=len(expected))
    for result, wanted in zip(results, expected, strict=True):
        # A few roundings to f16, of numbers near 1.
        np.testing.assert_allclose(result, wanted, rtol=0, atol=4e-3 * facts["layers"])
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
