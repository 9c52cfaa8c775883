"""Seeded random shapes, masks and options. Every stage of the linalg ones is checked too."""

# REQUIRES: numpy
# RUN: %python %s

import random
import sys

from programs import LAYOUTS, Attention
from run_tool import check, random_inputs

SWITCHES = "persist software-pipeline split-loops ping-pong defer-reductions lazy-rescale fast-math"
SWITCHES += " guard-softmax"

for seed in range(*map(int, sys.argv[1:] or [40])):
    draw = random.Random(seed)
    sizes = {letter: draw.randint(1, 2) for letter in "bhg"}
    sizes |= {letter: draw.choice([1, 63, 64, 65, 128, draw.randint(1, 200)]) for letter in "mn"}
    attention = Attention(
        source="linalg" if seed % 4 == 0 else "attn",
        dtype=draw.choice(["f16", "bf16"]),
        head_size=draw.choice([8, 16, 64, 72]),
        value_size=draw.choice([None, 24]),
        layout=draw.choice(list(LAYOUTS)),
        transposed_k=draw.random() < 0.3,
        mask=draw.choice([None, "top_left", "bottom_right", str(draw.randint(1, 150))]),
        scale=draw.choice([None, None, 0.0, -0.3, 2.0]),
        lse=draw.random() < 0.5,
        static={letter: size for letter, size in sizes.items() if draw.random() < 0.5},
    )
    options = [f"{name}={int(draw.random() < 0.8)}" for name in SWITCHES.split()]
    options += [f"block-m={draw.choice([64, 128, 192])}", f"block-n={draw.choice([16, 48, 80])}"]
    options += [f"key-order={draw.choice(['forward', 'backward'])}"]
    options += [f"{ring}-stages={draw.randint(1, 3)}" for ring in "kv"]
    flags = [f"--fa3-pipeline={' '.join(options)}", f"--seed={seed}"]
    flags += [f"--resident-blocks={draw.randint(1, 5)}"]
    flags += ["--compare-stages"] * (attention.source == "linalg")
    check(attention, random_inputs(attention, seed, **sizes), *flags)
