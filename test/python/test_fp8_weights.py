"""PV in 8 bits, which `fp8_weights` asks for."""

import functools
import math
import random

import fa3
import pytest
import torch
from test_fp8 import BF16, E4M3, TYPES, compute, draw_descales, draw_qkv, measure

ROUNDING = 0.027
"""The relative RMS error of rounding to e4m3."""


attend = functools.partial(fa3.flash_attn_func, fp8_weights=True)


@pytest.mark.parametrize("seed", range(8))
def test_random_calls(device, seed):
    rng = random.Random(seed)
    sizes = [(256, 256), (32, 208), (128, 128), (64, 40)][seed % 4]
    lengths = rng.choice([1, 70, 130]), [130, 1024, 1171, 2300][seed % 4]
    qkv = draw_qkv(device, TYPES["all e4m3"], 1 + seed // 6, lengths, (2, 1 + seed % 2), sizes)
    settings = {"causal": seed % 3 > 0, "softcap": 3.0 * (seed == 7)}
    settings |= draw_descales(device, len(qkv[0]), 1 + seed % 2) if seed > 3 else {}
    output, lse = attend(*qkv, **settings, return_attn_probs=True)
    exact, exact_lse = compute(*qkv, **settings)
    assert 0.01 < measure(output, exact) < 1.1 * ROUNDING
    torch.testing.assert_close(lse.double(), exact_lse, rtol=0, atol=5e-3)


def test_a_long_sum_does_not_drift(device):
    keys = 2**18 if device == "cuda" else 2**15
    q, k, v = draw_qkv(device, (E4M3, E4M3, BF16), 1, (2, keys), (1, 1), (32, 16))
    v = (v + 1).to(E4M3)
    assert measure(attend(q, k, v), compute(q, k, v)[0]) < 0.015


def test_equal_weights_are_exact(device):
    q, k = (torch.zeros(1, n, 1, 32, device=device) for n in (1, 2**17))
    output = attend(*(x.to(E4M3) for x in (q, k, k + 1.125)))
    assert (output == 1.125).all()


@pytest.mark.parametrize(
    ("keys", "place", "score"),
    [(256, 200, 2.5), (1024, 0, 10), (16384, 0, 10), (65536, 0, 16), (16384, 16383, 14)],
)
def test_a_dominant_key_does_not_erase_the_rest(device, keys, place, score):
    q, k, v = (torch.zeros(1, n, 1, 32, device=device) for n in (1, keys, keys))
    q[..., 0], k[:, place, :, 0], v[..., 0], v[:, place, :, :2] = 1, score, 1, torch.arange(2)
    output = attend(*(x.to(E4M3) for x in (q, k, v)), softmax_scale=1)
    own = math.exp(score) / (math.exp(score) + keys - 1)
    assert output.flatten()[:2].tolist() == pytest.approx([1 - own, own], rel=0.05)


@pytest.mark.parametrize(("place", "loss"), [(0, 0.01), (1023, 0.045)])
def test_keys_that_are_summed_after_a_dominant_one(device, place, loss):
    q, k = (torch.zeros(1, n, 1, 32, device=device) for n in (1, 1024))
    q[..., 0], k[:, place, :, 0] = 1, 10
    qkv = [x.to(E4M3) for x in (q, k, torch.ones_like(k))]
    assert (attend(*qkv, softmax_scale=1) >= 1 - loss).all()
    assert (fa3.flash_attn_func(*qkv, softmax_scale=1) == 1).all()


@pytest.mark.parametrize("scale", [1e-20, 30.0, 1e20])
def test_no_scale_saturates(device, scale):
    qkv = draw_qkv(device, TYPES["all e4m3"], 1, (200, 1200), (1, 1), (32, 32))
    # Products of small integers are exact.
    q, k, v = (x.float().round().to(E4M3) for x in qkv)
    descales = {"k_descale": torch.full((1, 1), scale, device=device)}
    exact, _ = compute(q, k, v, **descales)
    assert measure(attend(q, k, v, **descales), exact) < ROUNDING


def test_rows_without_keys_and_keys_without_rows(device, add_options):
    q, k, v = draw_qkv(device, TYPES["all e4m3"], 1, (200, 140), (1, 1), (32, 32))
    assert not attend(q, k, v, causal=True)[:, :60].any()
    # Only a V that is not transposed can leave out the keys that nobody sees.
    v.view(torch.uint8)[:, 100:] = 0xFF
    add_options("fp8-weights=true")
    heads_first = [x.transpose(1, 2) for x in (q[:, :100], k, v)]
    output = fa3.scaled_dot_product_attention(*heads_first, is_causal=True).transpose(1, 2)
    assert measure(output, compute(*(x[:, :100] for x in (q, k, v)), causal=True)[0]) < 3e-3


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("size", "lengths", "causal"),
    [(256, (4100, 4100), True), (208, (1024, 5003), False), (128, (4100, 4100), True)],
)
def test_many_work_items(size, lengths, causal):
    qkv = draw_qkv("cuda", TYPES["all e4m3"], 2, lengths, (16, 16), (size, size))
    settings = {"causal": causal, **draw_descales("cuda", 2, 16)}
    error = measure(attend(*qkv, **settings), compute(*qkv, **settings)[0])
    assert 0.01 < error < ROUNDING
