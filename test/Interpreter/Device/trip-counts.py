"""Key loops of 0 to twice the ring depth plus one trips, with several work items per block."""

# REQUIRES: numpy
# RUN: %python %s

import itertools

from programs import Attention
from run_tool import check, opt, random_inputs

attention = Attention(head_size=16, layout="hsd")
for (k_stages, v_stages), level in itertools.product(
    [(1, 1), (2, 2), (3, 2)], ["async", "mbarrier"]
):
    options = f"block-m=128 block-n=16 k-stages={k_stages} v-stages={v_stages} stop-at={level}"
    text = opt(attention.text(), f"--fa3-pipeline={options}")
    for trips in range(2 * k_stages + 2):
        inputs = random_inputs(attention, h=5, m=70, n=max(16 * trips - 3, 0))
        flags = "--no-compile", "--resident-blocks=2", "--schedules=3", f"--seed={3 * trips}"
        check(attention, inputs, *flags, text=text)

# One block meets all of those trip counts in turn, with empty items among them.
attention = Attention(head_size=16, layout="sd", mask="bottom_right")
inputs = random_inputs(attention, m=64 * 8, n=64 * 5)
check(
    attention,
    inputs,
    "--fa3-pipeline=block-m=64 block-n=64",
    "--resident-blocks=1",
    "--schedules=3",
)
