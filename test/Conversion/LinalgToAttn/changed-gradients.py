"""A seeded change to a training graph is declined, or is carried into the fused ops.

Takes a directory of exports, and a range of seeds for a longer search.
"""

# REQUIRES: numpy
# RUN: %python %s %S/Inputs 0 100

import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from run_tool import run


def change_arithmetic(draw, text):
    """Changes one thing so that the IR is likely to stay valid."""
    kinds = [
        (r"arith\.(add|sub|mul|div)f", lambda _: f"arith.{draw.choice(['add', 'sub', 'mul'])}f"),
        (r"math\.(exp|tanh)\b", lambda _: f"math.{draw.choice(['exp2', 'sin'])}"),
        (r"(?<=constant )-?\d+\.\d+(e[+-]\d+)?", lambda _: draw.choice(["0.0", "0.5", "-1.0"])),
        (r"(%\w+), (%\w+)(?= : (f32|tensor<.*>, ))", lambda x: f"{x[2]}, {x[1]}"),
        (r"%arg\d\b(?!:)", lambda _: f"%arg{draw.randrange(3)}"),
    ]
    pattern, choose = draw.choice(kinds)
    match = draw.choice(list(re.finditer(pattern, text)))
    return text[: match.start()] + choose(match) + text[match.end() :]


def widen(text):
    """Widens f16 and f32, so that the unfused program is an accurate reference."""
    text = text.replace("0xFF800000", "0xFFF0000000000000").replace("0xFC00", "0xFF800000")
    text = text.replace("f32", "f64").replace("f16", "f32")
    return re.sub(r"arith.(?:extf|truncf)( \S+ : f64 to f64)", r"arith.bitcast\1", text)


paths = [x for x in sorted(Path(sys.argv[1]).glob("*.mlir")) if '"backward": 1' in x.read_text()]
fused_count = declined_count = 0
for seed in range(*map(int, sys.argv[2:4])):
    draw = random.Random(seed)
    path = draw.choice(paths)
    original = path.read_text()
    text = change_arithmetic(draw, original)
    if (
        text == original
        or subprocess.run(["fa3-opt"], input=text, text=True, capture_output=True).returncode
    ):
        continue
    print("seed", seed, path.stem, flush=True)
    fusion = subprocess.run(
        ["fa3-opt", "--fa3-fuse-attention"], input=text, text=True, capture_output=True, check=True
    )
    if "attn.backward" not in fusion.stdout:
        declined_count += 1
        continue
    fused_count += 1
    arrays = np.load(path.with_suffix(".npz"))
    inputs = [arrays[name] for name in arrays if name.startswith("input")]
    count = len(arrays) - len(inputs)
    wide = [x.astype({"e": "f", "f": "d"}.get(x.dtype.char, x.dtype)) for x in inputs]
    expected = run(widen(text), wide, "--no-compile", results=count)
    results = run(fusion.stdout, inputs, "--no-compile", results=count)
    for result, wanted in zip(results, expected, strict=True):
        finite = np.isfinite(wanted)
        allowed = 0.02 * np.abs(wanted[finite]).max(initial=1)
        np.testing.assert_allclose(result[finite], wanted[finite], rtol=0, atol=allowed)

print(f"{fused_count} fused, {declined_count} declined")
assert fused_count > 0
assert declined_count > 0
