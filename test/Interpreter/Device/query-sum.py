"""The kernel for dK and dV adds dQ too: in turns, with any number of blocks resident.

The last part breaks the compiler's output in one place, and expects the interpreter to say how.
"""

# REQUIRES: numpy
# RUN: %python %s

import re

import numpy as np
from backward_programs import check_kernel, make, mask
from run_tool import attempt, opt, run

FUSED = "backward_dq_dk_dv"
UPWARDS = "query-gradient=ordered key-order=forward"


def check(text, inputs, *flags, options="query-gradient=ordered"):
    return check_kernel(FUSED, text, inputs, *flags, options=options)


# With a head size up to 64 the part is dQ, and with 128 its transpose.
check(*make("causal", n=200), "--compare-stages")
check(*make("causal", m=130, n=260, d=128, e=24), "--compare-stages")
check(*make(d=120, m=70), options="query-gradient=unordered persist=false")
check(*make(d=40, e=64), options="query-gradient=ordered software-pipeline=false fast-math=false")
check(*make("causal(top_left)", "bhdm bnd bne bmhe hbm", h=2, m=136))
check(*make("", "bmhd bnd bne bmhe bhm", h=3, m=70, n=130, d=128, e=20), "--compare-stages")
# By default the lengths choose.
for length, way in ((511, "recompute"), (512, "ordered")):
    case = make(m=length, n=512, d=8, e=8)
    pinned = run(*case, f"--fa3-pipeline=query-gradient={way}", results=3)
    np.testing.assert_array_equal(check(*case, options="")[0], pinned[0])
for lengths in ({"m": 0}, {"n": 0}, {"m": 1, "n": 1}):
    check(*make("causal", **lengths))

# With a single tile of queries, every step would compute the same mask.
text, inputs = make("causal", m=128, n=256, d=64, e=64)
text = re.sub(r"(!(q|o|lse) = tensor<[1x]*)\?", r"\g<1>128", text)
check(text, inputs, options="query-gradient=ordered fast-math=false")

# All chains but the last that fill an H100 walk upwards: here the first of 67.
check(*make("causal", h=67, m=130, n=130, d=8, e=8), "--resident-blocks=5")

# No item visits the first queries, and only some visit each of the others.
window = mask("cmpi sge, %d, %c200 : index", "cmpi slt, %d, %c400 : index", "andi %t0, %t1 : i1")
check(*make(window, m=700, n=400))
check(*make(window, m=700, n=400), options=UPWARDS)
for edge in ("slt", "sge"):
    case = make(mask("addi %i, %j : index", f"cmpi {edge}, %t0, %c400 : index"), m=500)
    for order in ("auto", "forward", "backward"):
        check(*case, options=f"query-gradient=ordered key-order={order}")
check(
    *make(mask("divsi %i, %c150 : index", "divsi %j, %c150 : index", "cmpi eq, %t0, %t1 : index"))
)
union = make(mask("cmpi slt, %j, %c4 : index", "cmpi slt, %d, %c0 : index", "ori %t0, %t1 : i1"))
check(*union)
assert "every tile is visited" in attempt(*union, "--fa3-pipeline=query-gradient=ordered")[0].stderr

# The sum runs along the keys, so those that nobody sees must not be read.
text, inputs = make(mask("cmpi sge, %d, %c100 : index"))
inputs[1][:, 200:] = inputs[2][:, 200:] = np.nan
check(text, inputs)
# The weight of a key past the end would overflow.
text, inputs = make(n=130)
inputs[0][..., 0], inputs[1][..., 0] = 40, -40
inputs[4] -= 200
check(text, inputs)

# A coarse LSE, or a scale that no LSE can be divided by, is subtracted outside the MMAs.
for scale, lse in ((0.125, 600), (0.125, -np.inf), (0.0, 4), (1e-12, 4), (-0.125, -np.inf)):
    text, inputs = make("causal", m=130, n=140)
    inputs[0][:, 7, :, 0] = inputs[1][..., 0] = 69.25 if lse == 600 else 1
    inputs[0][:, 8:, :, 0] = inputs[0][:, :7, :, 0] = 0
    inputs[4][..., 7] = lse
    given = text.replace("%do: !o", "%do: !o, %s: f32").replace("scale(0.125)", "scale(%s)")
    check(given, [*inputs, np.float32(scale)])
# Another query's coarse LSE changes no bit.
text, inputs = make(m=130, n=140)
usual = check(text, inputs)[0]
inputs[4][..., 0] = 1e4
np.testing.assert_array_equal(check(text, inputs)[0][:, 1:], usual[:, 1:])

# The bits do not depend on the schedule, or on how many blocks run.
case = make("causal", h=3, m=400, n=400)
first = check(*case)
for seed, blocks in ((1, 3), (2, 3), (3, 1), (4, 7), (5, 20)):
    flags = "--fa3-pipeline=query-gradient=ordered", f"--seed={seed}", f"--resident-blocks={blocks}"
    np.testing.assert_array_equal(run(*case, *flags, results=3)[0], first[0])

text, inputs = make(m=250, n=380)
for option, message in (
    ("persist=false", "need persist=true"),
    ("block-n=64", "block-n must be 128"),
):
    process, _ = attempt(text, inputs, f"--fa3-pipeline=query-gradient=ordered {option}")
    assert (process.returncode, message in process.stderr) == (1, True), process.stderr

ASYNC, MBARRIER = (
    opt(text, f"--fa3-pipeline=query-gradient=ordered stop-at={level}")
    for level in ("async", "mbarrier")
)


def expect(text, pattern, replacement, message, seeds=range(3)):
    """Seeds 0, 1 and 2 have three blocks resident, two, and one."""
    mutant, count = re.subn(pattern, replacement, text)
    assert count, pattern
    for seed in seeds:
        process, _ = attempt(mutant, inputs, "--no-compile", f"--seed={seed}")
        assert process.returncode == 1, (pattern, seed)
        assert re.search(message, process.stderr, re.S), (pattern, process.stderr)


# Add out of turn, pass the turn on too early, or not at all.
RACE = "race between blocks.*without waiting for the end of the addition before"
expect(ASYNC, r"(turn ?\(\S+ \[?[^\]]*\] from )%[\w#]+", r"\1%c0", RACE)
expect(MBARRIER, r".*await_count.*\n", "", RACE)
expect(MBARRIER, r".*cp.async.bulk.wait_group 0\n", "", RACE)
expect(
    MBARRIER, r".*raise_count.*\n", "", r"deadlock.*count \[0, 0, \d+, [01]\] is 0, and not yet 1"
)
# Let the second piece go by the first one's count.
expect(MBARRIER, r"(await_count \S+\[[^\]]*, )%\w+\]", r"\1%c0]", RACE)
# Add to a sum that nothing has started. Its scratch holds NaN.
unstarted = run(MBARRIER.replace("tma_add first", "tma_add"), inputs, "--no-compile", results=3)[0]
assert np.isnan(unstarted).all()
# Free the slot while TMA still reads it.
freeing = r"(.*cp.async.bulk.wait_group 0 {read}\n)(.*nvgpu.mbarrier.arrive .*\n)"
expect(MBARRIER, freeing, r"\2\1", "slot refilled while in use", seeds=[0])
# Hand the items out last first. That goes well only while all blocks are resident.
draw = re.search(r"(%\w+) = (fa3_tile.next_item any_grid)", ASYNC)
backwards = f"""%ticket = {draw[2]}
%two = arith.constant 2 : index
{draw[1]} = arith.subi %two, %ticket : index"""
expect(ASYNC, re.escape(draw[0]), backwards, "deadlock.*none of 1 resident blocks", seeds=[2])
