"""dQ is added in the kernel for dK and dV where sequences have their own lengths too."""

# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from backward_programs import check_kernel, make, mask
from run_tool import run

ORDERED = "query-gradient=ordered"


def with_sequences(rest, dims, sizes, **sequences):
    """Returns `make` for a function that takes the operands of `sequences` too."""
    clauses = " ".join(f"{name}(%{name} : tensor<?xi32>)" for name in sequences)
    text, inputs = make(rest, dims, **sizes)
    arguments = "".join(f", %{name}: tensor<?xi32>" for name in sequences)
    text = text.replace("%do: !o", f"%do: !o{arguments}").replace("maps [", f"{clauses} maps [")
    return text, inputs + [np.int32(x) for x in sequences.values()]


def packed(queries, keys, rest="causal", dims="mhd nhd nhe mhe hm", **sizes):
    sizes = {"m": max(queries), "n": max(keys)} | sizes
    return with_sequences(rest, dims, sizes, query_offsets=queries, key_offsets=keys)


def check(text, inputs, *flags, options=ORDERED):
    return check_kernel("backward_dq_from_sums", text, inputs, *flags, options=options)


check(*packed([0, 150, 150, 290], [0, 260, 270, 400]), "--compare-stages")
check(*packed([0, 70, 200], [0, 0, 270], "", "mhd nd ne mhe hm", h=2, d=128), "--compare-stages")
check(*packed([0, 150, 290], [0, 260, 400]), options="query-gradient=unordered")
# Only the last sequences of the last head add in the opposite order.
check(*packed([0, 130, 260], [0, 130, 260], h=24, d=8, e=8), "--resident-blocks=5")
window = mask("cmpi sge, %d, %c0 : index", "cmpi slt, %d, %c100 : index", "andi %t0, %t1 : i1")
check(*packed([0, 500, 630], [0, 270, 600], window))

# One side alone may be packed.
sizes = {"b": 2, "m": 280, "n": 280}
check(*with_sequences("causal", "mhd bnhd bnhe mhe hm", sizes, query_offsets=[0, 131, 280]))
check(*with_sequences("causal", "bmhd nhd nhe bmhe bhm", sizes, key_offsets=[0, 131, 280]))

# Padding may hold NaN.
lengths = {"query_lengths": [200, 1], "key_lengths": [270, 129], "key_starts": [131, 0]}
text, inputs = with_sequences("causal", "bmhd bnhd bnhe bmhe bhm", sizes, **lengths)
for x in inputs[1:3]:
    x[0, :131] = x[0, 270:] = x[1, 129:] = np.nan
for x in inputs[0], inputs[5]:
    x[0, 200:] = x[1, 1:] = np.nan
check(text, inputs)

# So may a neighbour, and the tokens around all sequences.
text, inputs = packed([3, 140, 300], [5, 150, 290], m=310, n=300)
usual = check(text, inputs)[0]
for x in inputs[0], inputs[5]:
    x[:3] = x[140:] = np.nan
for x in inputs[1:3]:
    x[:5] = x[150:] = np.nan
poisoned = run(text, inputs, f"--fa3-pipeline={ORDERED}", results=3)[0]
np.testing.assert_array_equal(poisoned[:140], usual[:140])
assert not poisoned[300:].any()

# A sequence that is out of range is NaN. If offsets decrease, all are.
for queries, keys, first in (
    ([0, 140, 300], [0, 150, 999], 140),
    ([0, 140, 999], [0, 150, 300], 140),
    ([0, 200, 100, 300], [0, 100, 200, 300], 0),
    ([0, 100, 200, 300], [0, 200, 100, 300], 0),
):
    dq = run(*packed(queries, keys, m=300, n=300), f"--fa3-pipeline={ORDERED}", results=3)[0]
    assert np.isfinite(dq[:first]).all(), (queries, keys)
    assert np.isnan(dq[first:]).all(), (queries, keys)

# By default the mean length chooses.
for total, way in ((2047, "recompute"), (2048, "ordered")):
    case = packed([0, 900, total], [0, 1100, 2048], d=8, e=8)
    pinned = run(*case, f"--fa3-pipeline=query-gradient={way}", results=3)
    np.testing.assert_array_equal(check(*case, options="")[0], pinned[0])
