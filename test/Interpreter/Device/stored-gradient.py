"""dQ from stored dS, in chunks of the batch, and dK and dV in a consumer each.

The interpreter's workspace starts as NaN, so a read of dS that was not stored would show.
"""

# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from backward_programs import check_kernel, make, mask
from run_tool import opt, run

STORED = "query-gradient=stored"


def check(text, inputs, *flags, options=STORED):
    return check_kernel("backward_dq_from_ds", text, inputs, *flags, options=options)


# Wide heads take this way by default, with divided consumers.
case = make("causal", m=130, n=70, d=256, e=256)
check(*case, "--compare-stages", options="")
assert "divided" in opt(case[0], "--fa3-pipeline=stop-at=async")
check(*make(m=67, n=130, d=192, e=160), options="fast-math=false split-loops=false")
check(*make("causal", m=70, n=70, d=136, e=200), options=f"{STORED} persist=false")
check_kernel("backward_dk_dv", *case, options="query-gradient=recompute")
# A taller tile cannot be divided.
for options in ("divide-sums=false", "block-m=128 block-n=32"):
    check_kernel("backward_dv", *case, options=options)

for lengths in ({"m": 0}, {"n": 0}, {"m": 1, "n": 1}):
    check(*make("causal", **lengths))
check(*make("causal(top_left)", "bhdm bnd bne bmhe hbm", b=2, h=2, m=136), "--compare-stages")
check(*make("", "mhd bnhd bnhe bmhe bhm", b=2, h=2, m=70, n=130))

# The two kernels have tiles of different shapes, and so visit different scores.
window = mask("cmpi sge, %d, %c100 : index", "cmpi slt, %d, %c150 : index", "andi %t0, %t1 : i1")
check(*make(window, m=500, n=400))
check(*make(mask("cmpi slt, %j, %c4 : index", "cmpi slt, %d, %c0 : index", "ori %t0, %t1 : i1")))
check(*make("causal", d=160, e=160, m=260, n=200))
text, inputs = make(mask("cmpi sge, %d, %c100 : index"))
inputs[1][:, 200:] = inputs[2][:, 200:] = np.nan
check(text, inputs)

# Regions see the positions of the whole batch, and no bit depends on the size of a chunk.
by_head = mask("muli %b, %c4 : index", "addi %t0, %h : index", "cmpi sge, %d, %t1 : index").replace(
    "{", "{ %b = attn.index 0 \n %h = attn.index 1 \n", 1
)
case = make(by_head, b=3, h=5, m=70, n=50)
head_bytes = 2 * 72 * 50
whole = check(*case)
for heads in (1, 2, 5, 11):
    chunked = check(*case, options=f"{STORED} stored-bytes={heads * head_bytes}")
    for ours, wanted in zip(chunked, whole, strict=True):
        np.testing.assert_array_equal(ours, wanted)
check(*case, "--compare-stages", options=f"{STORED} stored-bytes={2 * head_bytes}")

# If not even one head fits, dQ is computed again.
again = run(*case, "--fa3-pipeline=query-gradient=recompute", results=3)
np.testing.assert_array_equal(
    check(*case, options=f"{STORED} stored-bytes={head_bytes - 1}")[0], again[0]
)
