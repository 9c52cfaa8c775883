"""Seeded mutations of valid IR give a diagnostic or a result, never a crash.

For a longer search, pass the first and the last seed.
"""

# RUN: %python %s

import random
import re
import subprocess
import sys

from mutation import mutate
from programs import Attention

SIZES = {"b": 1, "h": 2, "m": 70, "n": 40}
OPTIONS = "block-m=128 block-n=16"
TO_PTX = "--fa3-to-threads --fa3-lower-kernel --fa3-to-nvvm --fa3-serialize"
TO_ASYNC = """--fa3-assign-rings --fa3-software-pipeline --fa3-split-loops --fa3-assign-layouts
--fa3-warp-specialize --fa3-async-mma --fa3-ping-pong"""


def opt(text, *flags):
    return subprocess.run(
        ["fa3-opt", *flags], input=text, text=True, capture_output=True, check=True
    ).stdout


def make_corpus():
    """Yields valid IR at each level, with the passes that it has still to go through."""
    linalg = Attention("linalg", head_size=16, layout="hsd", mask="30", static=SIZES).text()
    attn = Attention(head_size=16, layout="bshd", mask="bottom_right", static=SIZES).text()
    variant = Attention(
        head_size=16,
        mask="30",
        static=SIZES,
        sequences=("query_offsets", "key_lengths"),
        arguments=("%bias: tensor<70x40xf32>", "%sinks: tensor<2xf32>"),
        score="%read = tensor.extract %bias[%i, %j] : tensor<70x40xf32>\n"
        "%capped = math.tanh %score : f32\n%new = arith.addf %capped, %read : f32",
        sink="sinks(%sinks : tensor<2xf32>)",
    ).text()
    variant = variant.replace("offsets: tensor<?", "offsets: tensor<2")
    variant = variant.replace("offsets : tensor<?", "offsets : tensor<2").replace("<?x", "<1x")
    yield linalg, [f"--fa3-pipeline={OPTIONS}"]
    for source in (attn, variant):
        yield source, [f"--fa3-pipeline={OPTIONS}"]
        level = {
            name: opt(source, f"--fa3-pipeline={OPTIONS} stop-at={name}")
            for name in ("attn", "tile", "async", "mbarrier")
        }
        lower = f"{TO_ASYNC} --fa3-lower-rings {TO_PTX}".split()
        tiled = opt(level["attn"], "--fa3-online-softmax", f"--fa3-tile={OPTIONS}")
        yield tiled, ["--fa3-decompose", "--fa3-defer-reductions", "--fa3-persist", *lower]
        yield level["tile"], lower
        yield level["async"], ["--fa3-lower-rings", *TO_PTX.split()]
        yield level["mbarrier"], TO_PTX.split()


def survives(command, text):
    """Returns whether the command succeeded. A crash is no way to fail."""
    process = subprocess.run(command, input=text, text=True, capture_output=True, timeout=300)
    diagnosed = process.returncode == 1 and re.search("error: ", process.stderr)
    assert process.returncode == 0 or diagnosed, (command, text, process.stderr[-3000:])
    return process.returncode == 0


corpus = list(make_corpus())
seeds, valid = range(*map(int, sys.argv[1:] or [300])), 0
for seed in seeds:
    draw = random.Random(seed)
    text, passes = corpus[seed % len(corpus)]
    text = mutate(draw, text)
    if survives(["fa3-opt"], text):
        valid += 1
        survives(["fa3-opt", *passes], text)
        survives(["fa3-run", "-", "--no-compile", "--random-inputs", f"--seed={seed}"], text)

# Mutants that the parser or verifier turns away would try nothing else.
assert valid > len(seeds) / 4, valid
