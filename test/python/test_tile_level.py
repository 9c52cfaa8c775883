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


def multiply_bytes(dtype, is_transposed, a, b):
    """Runs the matmul example on 8-bit floats, with an f32 result. `b` is [N, K]."""
    name = {torch.float8_e4m3fn: "f8E4M3FN", torch.float8_e5m2: "f8E5M2"}[dtype]
    text = (EXAMPLES / "fp8-matmul.mlir").read_text().replace("f8E4M3FN", name)
    if not is_transposed:
        text = text.replace("%b[%j, %l] dims [1, 0]", "%b[%l, %j] dims [0, 1]")
        text = text.replace("-> (n, k)", "-> (k, n)").replace("%b, %c0", "%b, %c1")
        b = b.T.contiguous()
    return fa3.compile(text)(a.to(dtype), b.to(dtype))


@pytest.mark.parametrize("dtype", [torch.float8_e4m3fn, torch.float8_e5m2])
@pytest.mark.parametrize("is_transposed", [True, False], ids=["in 8 bits", "widened"])
def test_an_8_bit_matmul(device, dtype, is_transposed):
    a, b = (x.to(dtype).float() for x in draw(device, (160, 272), (160, 272)))
    exact = a.double() @ b.double().T
    error = (multiply_bytes(dtype, is_transposed, a, b) - exact).norm() / exact.norm()
    assert error < (1e-3 if is_transposed else 1e-6)


def test_an_8_bit_sum_is_truncated(device):
    # From 2^15 on, a step of the sum is 4, and each product of 1.125 is dropped.
    a = torch.ones(1, 384, device=device)
    a[0, 0], a[0, 1:128] = 256, 0
    b = torch.where(a == 256, 128, 1.125)
    assert multiply_bytes(torch.float8_e4m3fn, True, a, b).item() == 2**15


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", [torch.float8_e4m3fn, torch.float8_e5m2])
def test_the_interpreter_truncates_as_the_gpu_does(dtype):
    a, b = (x**3 for x in draw("cpu", (128, 512), (128, 512)))
    on_gpu = multiply_bytes(dtype, True, a.cuda(), b.cuda())
    torch.testing.assert_close(multiply_bytes(dtype, True, a, b), on_gpu.cpu(), rtol=0, atol=0)


@pytest.mark.parametrize("columns", [384, 512])
def test_a_matmul_whose_consumers_split_columns(device, columns):
    text = (EXAMPLES / "matmul.mlir").read_text()
    text = text.replace("%m, %c128", "%m, %c64").replace("%row, %c128", "%row, %c64")
    text = text.replace("<128x", "<64x").replace("128", str(columns))
    a, b = draw(device, (100, 72), (72, 600))
    assert_close(fa3.compile(text)(a, b), a.float() @ b.float())


def test_a_computed_b(device):
    q, k, v = draw(device, *[(300, 64)] * 3)
    output = fa3.compile((EXAMPLES / "recurrence.mlir").read_text())(q, k, v)
    state, expected = torch.zeros(64, 64, device=device), []
    for queries, keys, values in zip(*(x.float().split(64) for x in (q, k, v)), strict=True):
        expected.append(queries @ state)
        state = state / 2 + keys.T @ values
    assert_close(output, torch.cat(expected))
