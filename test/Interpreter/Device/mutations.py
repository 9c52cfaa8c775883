"""Breaks the compiler's own output in one place, and expects the interpreter to say how."""

# REQUIRES: numpy
# RUN: %python %s

import re

from programs import Attention
from run_tool import check, fails, opt, random_inputs

attention = Attention(head_size=64, layout="hsd", lse=False)
inputs = random_inputs(attention, h=3, m=100, n=96)
ASYNC, MBARRIER = (
    opt(attention.text(), f"--fa3-pipeline=block-m=128 block-n=16 key-splits=1 stop-at={level}")
    for level in ("async", "mbarrier")
)
FLAGS = "--no-compile", "--resident-blocks=1"
check(attention, inputs, *FLAGS, text=ASYNC)
check(attention, inputs, *FLAGS, text=MBARRIER)


def mutant(text, pattern, replacement, occurrence=0):
    match = list(re.finditer(pattern, text))[occurrence]
    return text[: match.start()] + match.expand(replacement) + text[match.end() :]


def expect(text, kind, *details):
    """Each way of timing the copies finds the fault, and the report says where."""
    for seed in range(3):
        report = fails(f"error: {kind} (seed {seed}", text, inputs, *FLAGS, f"--seed={seed}")
        assert re.match(r"<stdin>:\d+:\d+: error", report), report
        for detail in details:
            assert re.search(detail, report), (detail, report)


# Drop a release.
expect(
    mutant(ASYNC, r".*fa3_async.release.*\n", "", 1),
    "deadlock",
    r"note: the producer waits here: phase .* of mbarrier \d lacks 2 of 2 arrivals\n.*produce",
    r"note: consumer 0 waits here: .*\n.*acquire",
)
expect(
    mutant(MBARRIER, r".*arrive.expect_tx .*predicate.*\n", "", 1), "deadlock", "the producer waits"
)

# Flip a parity: a consumer's, and the producer's.
consumers = MBARRIER.index("consumers 2")
flip = r"%no = arith.constant true\n%flipped = arith.xori \2, %no : i1\n\1%flipped"
wait = r"(nvgpu.mbarrier.try_wait.parity \S+ )(%\w+)"
expect(MBARRIER[:consumers] + mutant(MBARRIER[consumers:], wait, flip, 2), "wrong parity")
expect(
    mutant(MBARRIER, wait, flip, 2), "deadlock", r"the producer waits here: phase 0 \(parity 0\)"
)

# Move a wait: for an MMA below its release, and for a full slot below its MMA.
wait_then_release = r"(.*fa3_async.mma_wait.*\n)(.*fa3_async.release.*\n)"
expect(
    mutant(ASYNC, wait_then_release, r"\2\1", 1),
    "slot refilled while in use",
    "the read\n.*mma_start",
)
wait_then_arrive = r"(.*fa3_async.mma_wait.*\n)(.*leader\n.*\n.*arrive.expect_tx .*\n)"
expect(mutant(MBARRIER, wait_then_arrive, r"\2\1", 1), "slot refilled while in use", "the producer")
wait_then_start = r"(.*try_wait.parity.*\n)(.*fa3_async.view.*\n.*mma_start.*\n)"
early_read = mutant(MBARRIER, wait_then_start, r"\2\1")
for seed in range(3):
    report = fails(f"(seed {seed}", early_read, inputs, *FLAGS, f"--seed={seed}")
    assert re.search("slot read before it is full|read of unwritten memory", report), report

# Skip the ping-pong priming, pass a turn twice, or leave the last one lying.
expect(mutant(ASYNC, r".*turn_pass\n", ""), "deadlock", "consumer 0 waits here: no one has passed")
expect(mutant(ASYNC, r".*turn_pass\n", r"\g<0>\g<0>", 2), "unbalanced named barrier")
expect(mutant(ASYNC, r".*turn_wait\n", "", -1), "unbalanced named barrier", "the block ends")

# Expect too few bytes, or too many.
expect_tx = r"(nvgpu.mbarrier.arrive.expect_tx \S+ )%\w+"
expect(
    mutant(MBARRIER, expect_tx, r"%bytes = arith.constant 1024 : index\n\1%bytes"),
    "wrong byte count",
)
expect(
    mutant(MBARRIER, expect_tx, r"%bytes = arith.constant 99999 : index\n\1%bytes"),
    "deadlock",
    "wrong byte count: it expects 99999, and copies bring 16384",
)

# Leave memory unwritten: the staged tile, a barrier, the result.
expect(
    mutant(MBARRIER, r".*fa3_async.stage.*\n", ""), "read of unwritten memory", "tma.async.store"
)
expect(
    mutant(MBARRIER, r".*mbarrier.init.*\n", ""), "read of unwritten memory", "never initialized"
)
expect(
    mutant(ASYNC, r".*fa3_tile.store.*\n", ""),
    "read of unwritten memory",
    r"\[0, 0, 0\] of result 0",
)

# Reuse the staging slot, or end the block, while a store still reads it.
wait_for_stores = r".*cp.async.bulk.wait_group.*\n"
expect(mutant(MBARRIER, wait_for_stores, ""), "slot refilled while in use", "still reading")
expect(mutant(MBARRIER, wait_for_stores, "", -1), "unfinished copy")

# Overflow the 32 bits of a kernel's index, which then gives a division by zero.
overflow = r"""%half = arith.constant 65536 : index
%wrapped = arith.muli %half, %half : index
%quotient = arith.divui %half, %wrapped : index
\g<0>"""
expect(mutant(MBARRIER, r".*mbarrier.create.*\n", overflow), "undefined arithmetic")

# Go out of bounds: of shared memory, and of a group of barriers.
far = r"%far = arith.constant 1048576 : index\n\1%far"
expect(mutant(MBARRIER, r"(.*fa3_async.view \S+\[)%\w+", far), "out of bounds", "at offset 1048576")
expect(
    mutant(MBARRIER, r"(.*try_wait.parity \S+\[)%\w+", far), "out of bounds", "no mbarrier 1048576"
)
