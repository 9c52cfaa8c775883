"""The tile-level examples whose MMAs read transposed and computed tiles."""

from pathlib import Path

import fa3
import pytest
import torch
from contract import draw

EXAMPLES = Path(__file__).parents[2] / "examples" / "tile"


def assert_close(actual, expected):
    assert (actual.float() - expected).norm() < 2**-8 * expected.norm()


@pytest.mark.parametrize("options", ["", "software-pipeline=false"])
def test_five_mmas(device, options):
    q, k, v, do = (x / 4 for x in draw(device, (200, 128), (256, 128), (256, 128), (200, 128)))
    lse, delta = draw(device, (200,), (200,), dtype=torch.float32)
    function = fa3.compile((EXAMPLES / "five-mmas.mlir").read_text(), options=options)
    dq, dk, dv = function(q, k, v, do, lse, delta)
    q, k, v, do = (x.float() for x in (q, k, v, do))
    p = (k @ q.T - lse).exp2()
    ds = p * (v @ do.T - delta)
    assert_close(dv, p @ do)
    assert_close(dk, ds @ q)
    assert_close(dq, ds.T @ k)


def test_four_mmas_that_fit_the_registers_only_unpipelined(device):
    text = (EXAMPLES / "five-mmas.mlir").read_text()
    lines = [x for x in text.splitlines() if "%dQ" not in x and "turn(%" not in x]
    text = "\n".join(lines).replace("128x64x", "128x80x").replace("1x64x", "1x80x")
    text = text.replace("64x128x", "80x128x").replace("constant 64", "constant 80")
    q, k, v, do = (x / 4 for x in draw(device, (200, 128), (256, 128), (256, 128), (200, 128)))
    zeros = torch.zeros(200, device=device)
    _, dk, _ = fa3.compile(text)(q, k, v, do, zeros, zeros)
    q, k, v, do = (x.float() for x in (q, k, v, do))
    assert_close(dk, ((k @ q.T).exp2() * (v @ do.T)) @ q)


def test_a_computed_b(device):
    q, k, v = draw(device, *[(300, 64)] * 3)
    output = fa3.compile((EXAMPLES / "recurrence.mlir").read_text())(q, k, v)
    state, expected = torch.zeros(64, 64, device=device), []
    for queries, keys, values in zip(*(x.float().split(64) for x in (q, k, v)), strict=True):
        expected.append(queries @ state)
        state = state / 2 + keys.T @ values
    assert_close(output, torch.cat(expected))
