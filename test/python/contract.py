"""The accuracy contract of docs/numerics.md, as a check on PyTorch tensors."""

import math

import torch
from programs import Attention

DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}


def random_inputs(attention, device, seed=0, **sizes):
    """Normal Q, K and V. Sizes go by the letters of programs.py."""
    generator = torch.Generator(device).manual_seed(seed)
    return [
        torch.randn(shape, generator=generator, device=device).to(DTYPES[attention.dtype])
        for shape in attention.shapes(**sizes)
    ]


def compute(attention, q, k, v, scale, precision, rounding, modify=None, sinks=None):
    """Attention in `precision`, with the probabilities and the output rounded to `rounding`.

    `modify` maps the scaled scores, the queries' positions and the keys' to new scores.
    """
    dims, rows = attention.dims, attention.batch + "m"
    scores = torch.einsum(f"{dims('q')},{dims('k')}->{rows}n", q.to(precision), k.to(precision))
    scores = scores * torch.tensor(scale, dtype=torch.float32).item()
    queries, keys = scores.shape[-2:]
    i, j = torch.arange(queries, device=q.device)[:, None], torch.arange(keys, device=q.device)
    if modify:
        scores = modify(scores, i, j)
    first, last = attention.visible_keys(queries, keys)
    scores = scores.masked_fill((j - i < first) | (j - i > last), -math.inf)
    if sinks is not None:
        scores = torch.cat([scores, sinks[..., None, None].expand(*scores.shape[:-1], 1)], -1)
    lse = scores.logsumexp(-1)
    weights = scores.softmax(-1).masked_fill(lse.isneginf()[..., None], 0)[..., :keys]
    weights = weights.to(rounding).to(precision)
    output = torch.einsum(f"{rows}n,{dims('v')}->{dims('o')}", weights, v.to(precision))
    return output.to(rounding), lse


def largest(tensor):
    return tensor.abs().max().item() if tensor.numel() else 0.0


def check(attention, results, q, k, v, scale=None, **variant):
    """Asserts that `results` are as accurate as the contract demands."""
    scale = attention.constant_scale if scale is None else scale
    output, lse = results if attention.lse else (results, None)
    exact, exact_lse = compute(attention, q, k, v, scale, torch.float64, torch.float64, **variant)
    plain, plain_lse = compute(attention, q, k, v, scale, torch.float32, q.dtype, **variant)
    assert output.shape == exact.shape
    assert output.isfinite().all()
    rounding = torch.finfo(q.dtype).eps / 2 * largest(exact)
    assert largest(output - exact) <= 2 * largest(plain - exact) + rounding

    empty = exact_lse.isneginf()
    assert not torch.einsum(f"{attention.dims('o')}->{attention.batch}me", output)[empty].any()
    if lse is not None:
        assert torch.equal(lse.isneginf(), empty)
        # The tensor cores sum products a little less exactly than f32 does.
        slack = 4e-6 * max(1, largest(exact_lse[~empty]))
        allowed = 2 * largest((plain_lse - exact_lse)[~empty]) + slack
        assert largest((lse - exact_lse)[~empty]) <= allowed


def draw(device, *shapes, dtype=torch.bfloat16):
    generator = torch.Generator(device).manual_seed(0)
    return [torch.randn(shape, generator=generator, device=device).to(dtype) for shape in shapes]


def check_bhsd(results, q, k, v, scale=None, modify=None):
    """`check` for [batch, heads, length, head size], where K and V may have fewer heads."""
    has_lse = isinstance(results, tuple)
    k, v = (x.repeat_interleave(q.shape[1] // k.shape[1], 1) for x in (k, v))
    attention = Attention(layout="bhsd", mask=None, lse=has_lse)
    scale = q.shape[-1] ** -0.5 if scale is None else scale
    check(attention, results, q, k, v, scale, modify=modify)
