"""The result is right with every subset of the optional passes."""

# REQUIRES: numpy
# RUN: %python %s

import itertools

from programs import Attention
from run_tool import check, random_inputs

PASSES = ["persist", "software-pipeline", "split-loops", "ping-pong", "defer-reductions"]

attention = Attention(head_size=16, layout="hsd", mask="200")
inputs = random_inputs(attention, h=2, m=260, n=300)
for seed, switches in enumerate(itertools.product([0, 1], repeat=len(PASSES))):
    options = " ".join(f"{name}={on}" for name, on in zip(PASSES, switches, strict=True))
    check(attention, inputs, f"--fa3-pipeline=block-m=128 block-n=32 {options}", f"--seed={seed}")
