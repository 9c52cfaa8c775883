"""fa3.flex_attention, whose functions are also run on whole tensors for the reference."""

import inspect
import math

import fa3
import pytest
import torch
from contract import check_bhsd, draw
from torch.nn.attention.flex_attention import (
    AuxOutput,
    AuxRequest,
    and_masks,
    flex_attention,
    or_masks,
)

BATCH, HEADS, QUERIES, KEYS = 2, 4, 70, 90


def make_mods(device):
    bias, slopes, table = draw(device, (HEADS, QUERIES, KEYS), (HEADS,), (2 * KEYS,))
    documents = torch.arange(KEYS, device=device) // 25
    prefix, shift = torch.tensor([10, 40], device=device), torch.tensor(7, device=device)
    flags = (torch.arange(KEYS, device=device) % 3 * 100).to(torch.uint8)

    def causal(b, h, i, j):
        return i >= j

    def in_place(s, b, h, i, j):
        s = 1 - s
        s *= 0.5
        return s.where(j < 50, 2 / (1 + s.abs()))

    scores = {
        "in place": in_place,
        "soft cap": lambda s, b, h, i, j: 3 * torch.tanh(s / 3),
        "alibi": lambda s, b, h, i, j: s + (j - i) * torch.exp2(-((h + 1) * 8.0 / HEADS)),
        "slopes": lambda s, b, h, i, j: s - slopes[h].abs() * (i - j).abs(),
        "bias": lambda s, b, h, i, j: s + bias[h, i, j],
        "negative index": lambda s, b, h, i, j: table[j - i] + s + table[-1],
        "where": lambda s, b, h, i, j: torch.where(j % 3 != b, s, -math.inf),
        "functions": lambda s, b, h, i, j: s.clamp(min=-1, max=2) ** 2 + torch.sigmoid(s).sqrt(),
        "powers": lambda s, b, h, i, j: s.relu() * 2.0**-h + 0.9 ** (i / 7) * (j > 5).float(),
        "rounding": lambda s, b, h, i, j: s + (i - j) // 16 * 0.5 + (i - j) % 5 / 4,
    }
    masks = {
        "causal": causal,
        "window": and_masks(causal, lambda b, h, i, j: i - j < 20),
        "prefix": or_masks(causal, lambda b, h, i, j: j < prefix[b]),
        "documents": lambda b, h, i, j: (documents[i] == documents[j]) & ~(j > i + shift),
        "bytes": lambda b, h, i, j: torch.logical_or(flags[j] > 150, j == i),
    }
    return {name: (x, None) for name, x in scores.items()} | {
        name: (None, x) for name, x in masks.items()
    }


def check(results, q, k, v, score_mod, mask_mod):
    b, h = (torch.arange(x, device=q.device) for x in q.shape[:2])
    b, h = b[:, None, None, None], h[:, None, None]

    def modify(scores, i, j):
        scores = score_mod(scores, b, h, i, j) if score_mod else scores
        return scores.masked_fill(~mask_mod(b, h, i, j), -math.inf) if mask_mod else scores

    check_bhsd(results, q, k, v, modify=modify)


def draw_qkv(device):
    return draw(device, (BATCH, HEADS, QUERIES, 32), *[(BATCH, 2, KEYS, 32)] * 2)


@pytest.mark.parametrize("name", make_mods("cpu"))
def test_variants(device, name):
    score_mod, mask_mod = make_mods(device)[name]
    qkv = draw_qkv(device)
    output = fa3.flex_attention(*qkv, score_mod, mask_mod=mask_mod, enable_gqa=True)
    check(output, *qkv, score_mod, mask_mod)


@pytest.mark.parametrize("name", make_mods("cpu"))
def test_variants_compile_to_one_graph(name):
    score_mod, mask_mod = make_mods("cpu")[name]
    qkv = [x[:, :, :9] for x in draw_qkv("cpu")]

    def attend(q, k, v):
        return fa3.flex_attention(q, k, v, score_mod, mask_mod=mask_mod, enable_gqa=True)

    torch.compiler.reset()
    assert torch.equal(torch.compile(attend, fullgraph=True, backend="eager")(*qkv), attend(*qkv))


def test_a_tensor_can_be_indexed_in_steps():
    qkv, (bias,) = draw_qkv("cpu"), draw("cpu", (HEADS, QUERIES, KEYS))
    output = fa3.flex_attention(*qkv, lambda s, b, h, i, j: s + bias[h][i][j], enable_gqa=True)
    check(output, *qkv, lambda s, b, h, i, j: s + bias[h, i, j], None)


def test_pytorch_s_arguments(device):
    ours, theirs = [
        [(x.name, x.kind, x.default) for x in inspect.signature(function).parameters.values()]
        for function in (fa3.flex_attention, flex_attention)
    ]
    assert ours[: len(theirs)] == theirs

    qkv = draw_qkv(device)
    settings = {"enable_gqa": True, "kernel_options": {"BLOCK_M": 16}}
    for _ in range(2):
        output, aux = fa3.flex_attention(*qkv, **settings, return_aux=AuxRequest(lse=True))
        assert (type(aux), aux.max_scores) == (AuxOutput, None)
        check((output, aux.lse), *qkv, None, None)
    same, aux = fa3.flex_attention(*qkv, **settings, return_aux=AuxRequest())
    assert torch.equal(same, output)
    assert aux == AuxOutput()


def test_max_scores_of_a_row_with_nan(device):
    q, k, v = draw(device, *[(1, 1, 9, 16)] * 3)
    q[0, 0, 4] = torch.nan
    _, aux = fa3.flex_attention(q, k, v, return_aux=AuxRequest(max_scores=True))
    assert aux.max_scores[0, 0].isnan().tolist() == [i == 4 for i in range(9)]


def test_max_scores(device):
    """The scores climb slowly along the keys, which an ordinary call's max would not follow."""
    q, k, v = draw(device, (2, 4, 70, 32), (2, 2, 400, 32), (2, 2, 400, 32))

    def attend(request):
        climb, mask_mod = (lambda s, b, h, i, j: s + j / 100), (lambda b, h, i, j: i > 0)
        settings = {"enable_gqa": True, "mask_mod": mask_mod, "return_aux": request}
        output, aux = fa3.flex_attention(q.requires_grad_(), k, v, climb, **settings)
        return output, aux, *torch.autograd.grad(output.sum() + aux.lse[..., 1:].sum(), q)

    output, aux, gradient = attend(AuxRequest(lse=True, max_scores=True))
    scores = q.float() @ k.float().repeat_interleave(2, 1).mT / 32**0.5
    scores = (scores + torch.arange(400, device=device) / 100).detach()
    scores[:, :, 0] = -torch.inf
    assert not aux.max_scores.requires_grad
    torch.testing.assert_close(aux.max_scores, scores.amax(-1))
    torch.testing.assert_close(aux.lse, scores.logsumexp(-1))
    plain = attend(AuxRequest(lse=True))
    torch.testing.assert_close((output, gradient), plain[::2], atol=0.02, rtol=0.02)


def test_one_kernel_serves_all_lengths_and_bounds_its_loop():
    with fa3.record_kernels() as kernels:
        for batch, length in ((1, 10), (3, 40)):
            (x,) = draw("cpu", (batch, 2, length, 16))
            fa3.flex_attention(x, x, x, mask_mod=lambda b, h, i, j, n=length: i - j < n // 2)
    assert kernels[0].ir == kernels[1].ir
    assert "visits only tiles" in kernels[0].remarks
    assert "wgmma" in kernels[0].ptx


@pytest.mark.parametrize(
    ("score_mod", "message"),
    [
        (lambda s, b, h, i, j: torch.lgamma(s), "lgamma"),
        (lambda s, b, h, i, j: s.cumsum(0), "cumsum"),
        (lambda s, b, h, i, j: s if i > j else -s, "a branch on a value"),
        (lambda s, b, h, i, j: math.tanh(s), "a value's use as a Python number"),
        (lambda s, b, h, i, j: s + torch.ones(3), r"a tensor of shape \[3\] as a number"),
        (lambda s, b, h, i, j: s + torch.ones(4, 4)[i], "a tensor with too few indices"),
    ],
)
def test_what_cannot_be_traced_is_named_with_its_line(score_mod, message):
    (x,) = draw("cpu", (1, 1, 4, 16))
    place = f"test_flex.py:{score_mod.__code__.co_firstlineno}"
    with pytest.raises(fa3.CompileError, match=f"{place}: fa3 cannot trace {message}.*\n.*lambda"):
        fa3.flex_attention(x, x, x, score_mod)
