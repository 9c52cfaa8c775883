"""The edges of the numerical contract, at the mbarrier level."""

# REQUIRES: numpy
# RUN: %python %s

from dataclasses import replace

import numpy as np
from programs import Attention
from run_tool import check, random_inputs, run

FULL = Attention(head_size=64, layout="sd")
CAUSAL = replace(FULL, mask="bottom_right")


def filled(length, value):
    return np.full((length, 64), float(value))


output, lse = run(CAUSAL.text(), [filled(34, 0), filled(1, 0), filled(1, 1)], results=2)
assert output.tolist() == [[0] * 64] * 33 + [[1] * 64]
assert lse.tolist() == [-np.inf] * 33 + [0]

output, lse = run(FULL.text(), [filled(100, 0), filled(100, 0), filled(100, 1)], results=2)
assert (output == 1).all()
np.testing.assert_allclose(lse, np.log(100), rtol=1e-6)

output, _ = run(FULL.text(), [filled(1, 133120)] * 3, results=2)
assert (output == 133120).all()

for empty in "hmn":
    sizes = {"h": 2, "m": 5, "n": 5} | {empty: 0}
    for static in ({}, sizes):
        attention = replace(CAUSAL, layout="hsd", static=static)
        check(attention, random_inputs(attention, **sizes))

for scale in (0.0, -1.0, 1e4, 1e12, 1e30):
    attention = replace(CAUSAL, dtype="f16", scale=scale)
    check(attention, random_inputs(attention, m=20, n=300))

# A late outlier, in f16, which has little room for a max that lags.
attention = replace(FULL, dtype="f16")
q, k, v = random_inputs(attention, m=20, n=400)
q[:, 0], k[390, 0] = 8, 500
check(attention, [q, k, v])

q, k, v = random_inputs(CAUSAL, m=200, n=200)
k[150, 7] = np.nan
output, _ = run(CAUSAL.text(), [q, k, v], results=2)
assert np.isnan(output[150:]).all()
assert np.isfinite(output[:150]).all()
