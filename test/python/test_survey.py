"""Masks that have no bounds, whose empty and whole blocks a first kernel finds."""

import math
import random
import re

import fa3
import gradient_contract
import pytest
import torch
from contract import check, check_bhsd, draw, random_inputs
from programs import Attention

BATCH, HEADS, SIZE = 2, 4, 16


@pytest.fixture
def surveyed(add_options):
    """Small calls would not repay a survey."""
    add_options("survey-masks=true")


def list_kernels(record):
    return [name for info in record for name in re.findall(r"\.entry (\w+)", info.ptx)]


def make_variant(name, device, queries, keys):
    """Returns a score and a mask, of which one may be None."""
    positions = torch.arange(max(queries, keys), device=device)
    ids = torch.stack([positions // 270, (positions + 100) // 130])
    blocks = torch.rand(HEADS, 9, 9, generator=torch.manual_seed(0)).to(device) < 0.5
    dense = blocks[:, positions[:queries, None] // 128, positions[:keys] // 128]
    dense[:, 5, 7] ^= True
    bias = torch.where(dense[0], positions[:keys] / keys, -math.inf)
    return {
        "documents": (None, lambda b, h, i, j: (j <= i) & (ids[b, i] == ids[b, j])),
        "grid": (None, lambda b, h, i, j: ((i // 20 - j // 20).abs() < 3) & (i % 20 >= j % 20)),
        "dense": (None, lambda b, h, i, j: dense[h, i, j]),
        "union": (None, lambda b, h, i, j: (j < 130) | (ids[0, i] == ids[0, j])),
        "bias": (lambda s, b, h, i, j: s + bias[i, j], lambda b, h, i, j: j <= i + 200),
        "choice": (lambda s, b, h, i, j: torch.where(ids[1, j] != 2, s, -math.inf), None),
    }[name]


@pytest.mark.parametrize("name", ["documents", "grid", "dense", "union", "bias", "choice"])
def test_forward_and_backward(device, surveyed, name):
    lengths = random.Random(name).choice([(300, 420), (384, 384), (400, 270)])
    score, mask = make_variant(name, device, *lengths)
    qkv = gradient_contract.draw_qkv(device, BATCH, (HEADS, 2), lengths, (SIZE, SIZE))

    def attend(*qkv):
        return fa3.flex_attention(*qkv, score, mask_mod=mask, enable_gqa=True, return_lse=True)

    def modify(s, i, j):
        b, h = (torch.arange(n, device=device) for n in (BATCH, HEADS))
        place = b.view(-1, 1, 1, 1), h.view(-1, 1, 1), i, j
        s = score(s, *place) if score else s
        return s.masked_fill(~mask(*place), -math.inf) if mask else s

    with fa3.record_kernels() as record:
        check_bhsd(attend(*qkv), *qkv, modify=modify)
        gradient_contract.check(attend, qkv, score_mod=score, mask_mod=mask)
    assert list_kernels(record).count("survey") == 3


@pytest.mark.parametrize("dtype", [torch.bool, torch.bfloat16])
def test_empty_blocks_are_not_read(device, surveyed, dtype):
    q, k, v = draw(device, *[(BATCH, HEADS, 400, SIZE)] * 3)
    shown = (torch.arange(400, device=device) // 128 != 1).expand(BATCH, 1, 400, 400)
    mask = shown if dtype == torch.bool else torch.where(shown, 0, -math.inf).to(dtype)
    wanted = fa3.scaled_dot_product_attention(q, k, v, mask)
    check_bhsd(wanted, q, k, v, modify=lambda s, i, j: s.masked_fill(~shown, -math.inf))
    v[:, :, 128:256] = math.nan
    assert torch.equal(fa3.scaled_dot_product_attention(q, k, v, mask), wanted)


@pytest.mark.parametrize("sizes", [(0, 5, 5), (2, 0, 5), (2, 5, 0), (1, 1, 1100), (1, 1100, 1)])
def test_any_size(device, surveyed, sizes):
    batch, queries, keys = sizes
    q, k, v = draw(device, (batch, 2, queries, SIZE), *[(batch, 2, keys, SIZE)] * 2)
    output = fa3.flex_attention(q, k, v, mask_mod=lambda b, h, i, j: (i ^ j) % 3 == 0)
    check_bhsd(output, q, k, v, modify=lambda s, i, j: s.masked_fill((i ^ j) % 3 != 0, -math.inf))


def test_a_learned_bias_has_its_gradient(device, surveyed):
    q, k, v, bias = draw(device, *[(1, 2, 260, SIZE)] * 3, (1, 1, 260, 260))
    bias[..., :128, 128:] = -math.inf
    exact = bias.double().requires_grad_()
    scores = q.double() @ k.double().mT / SIZE**0.5 + exact
    (scores.softmax(-1) @ v.double()).sum().backward()
    fa3.scaled_dot_product_attention(q, k, v, bias.requires_grad_()).sum().backward()
    assert (bias.grad - exact.grad).norm() < 0.01 * exact.grad.norm()


@pytest.mark.parametrize("splits", [1, 3])
def test_a_compiled_function_with_ragged_blocks(device, splits):
    code = """%own = tensor.extract %ids[%i] : tensor<?xi32>
    %other = tensor.extract %ids[%j] : tensor<?xi32>
    %same = arith.cmpi eq, %own, %other : i32
    %none = arith.constant 0xFF800000 : f32
    %new = arith.select %same, %score, %none : f32"""
    attention = Attention(head_size=256, arguments=("%ids: tensor<?xi32>",), score=code)
    function = fa3.compile(attention.text(), options=f"survey-masks=true key-splits={splits}")
    q, k, v = random_inputs(attention, device, b=1, m=300, n=550)
    ids = torch.tensor([0] * 260 + [1] * 124 + [2] * 128 + [0] * 38, device=device).int()

    def modify(scores, i, j):
        return scores.masked_fill(ids[i] != ids[j], -math.inf)

    poisoned = v.masked_fill((ids == 2).view(-1, 1, 1), math.nan)
    check(attention, function(q, k, poisoned, ids), q, k, v, modify=modify)
    with pytest.raises(ValueError, match="549"):
        function(q, k, v, ids[:549])


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("heads", "length", "pays"), [(16, 4096, True), (1, 4096, False), (16, 512, False)]
)
def test_the_sizes_decide(heads, length, pays):
    q, k, v = draw("cuda", *[(1, heads, length, 128)] * 3)
    ids = torch.arange(length, device="cuda") // 700
    shown = ids[:, None] == ids
    with fa3.record_kernels() as record:
        output = fa3.scaled_dot_product_attention(q, k, v, shown)
    assert ("survey" in list_kernels(record)) == pays
    check_bhsd(output, q, k, v, modify=lambda s, i, j: s.masked_fill(~shown, -math.inf))


@pytest.mark.parametrize("first", [0, 64])
def test_v_as_a_piece_of_k(device, surveyed, first):
    q, k = draw(device, (1, 2, 140, 384), (1, 1, 300, 384))
    v, mask = k[..., first : first + 320], (torch.arange(300, device=device) < 135).repeat(140, 1)
    with fa3.record_kernels() as record:
        output = fa3.scaled_dot_product_attention(q, k, v, mask, enable_gqa=True)
    assert "survey" in list_kernels(record)
    check_bhsd(output, q, k, v, modify=lambda scores, i, j: scores.masked_fill(~mask, -math.inf))
