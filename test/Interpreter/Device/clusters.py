"""Clusters and hand-overs keep a kernel's meaning, and the interpreter finds their mistakes."""

# REQUIRES: numpy
# RUN: %python %s

import re

from programs import Attention
from run_tool import attempt, check, opt, random_inputs, run

attention = Attention(head_size=64, value_size=384, layout="hsd", mask="bottom_right")
inputs = random_inputs(attention, h=2, m=150, n=170)
OPTIONS = "--fa3-pipeline=block-n=32 key-splits=1"

run(attention.text(), inputs, "--compare-stages", OPTIONS, results=0)
for off in "clusters", "hand-over", "persist", "software-pipeline":
    check(attention, inputs, f"{OPTIONS} {off}=false")
for blocks in 1, 2, 5, 64:
    check(attention, inputs, OPTIONS, f"--resident-blocks={blocks}", f"--seed={blocks}")

# With one work item there is no grid.
single = Attention(head_size=64, value_size=384, layout="hsd", static={"h": 1, "m": 128, "n": 64})
run(single.text(), random_inputs(single), "--compare-stages", OPTIONS, results=0)

TEXT = opt(attention.text(), f"{OPTIONS} stop-at=mbarrier")
START = TEXT.index("clustered")
END = TEXT.index("gpu.module", START) if "gpu.module" in TEXT[START:] else len(TEXT)


def expect(kinds, pattern, replacement="", occurrence=0):
    """Some schedule finds the mutant's fault, and none gives a wrong result."""
    match = list(re.compile(pattern).finditer(TEXT, START, END))[occurrence]
    mutant = TEXT[: match.start()] + match.expand(replacement) + TEXT[match.end() :]
    for seed in range(12):
        process, _ = attempt(mutant, inputs, "--no-compile", f"--seed={seed}", results=2)
        if process.returncode != 0:
            assert re.search(f"error: .*({kinds})", process.stderr), process.stderr
            return
    raise AssertionError(f"no schedule finds the change to {match[0]}")


# Start before the other block is ready, or end while it still needs this one.
expect("has not set up", r".*nvvm.cluster.wait.*\n")
expect("has ended", r".*try_wait.parity.*\n", occurrence=-1)
# Release a slot in one block only, or load a panel for one only.
expect("deadlock", r".*arrive_at_peer.*\n", occurrence=3)
expect("deadlock", r"multicast_mask = %\w+")
# Pass on no work item.
expect("unwritten", r".*store_at_peer.*\n")
# Announce a hand-over before it is written, or free its slot before it is read.
then_arrive = r"(.*fa3_async.{}.*\n)((?:.*arith.*\n)*.*arrive_by_warp.*\n)"
expect("before it is full|unwritten", then_arrive.format("save"), r"\2\1")
expect("refilled", then_arrive.format("restore"), r"\2\1", occurrence=1)
