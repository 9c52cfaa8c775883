"""The functions that stand in for FlashAttention-3's."""

import inspect
import itertools
import math

import fa3
import pytest
import torch
from contract import check_bhsd, draw


def modifier(queries, keys, causal=False, window_size=(-1, -1), attention_chunk=0, softcap=0.0):
    def modify(scores, i, j):
        own, (left, right) = i + keys - queries, window_size
        right = 0 if causal else right
        hidden = ((j < own - left) & (left >= 0)) | ((j > own + right) & (right >= 0))
        if attention_chunk:
            hidden |= own // attention_chunk != j // attention_chunk
        scores = softcap * (scores / softcap).tanh() if softcap else scores
        return scores.masked_fill(hidden, -math.inf)

    return modify


def check(output, lse, q, k, v, softmax_scale=None, **masks):
    output, q, k, v = (x.transpose(1, 2) for x in (output, q, k, v))
    check_bhsd((output, lse), q, k, v, softmax_scale, modifier(q.shape[2], k.shape[2], **masks))


SETTINGS = [
    {},
    {"causal": True, "softmax_scale": 0.3},
    {"window_size": (20, 7)},
    {"window_size": (-1, 0)},
    {"window_size": (0, 2**31)},
    {"causal": True, "window_size": (30, 5), "softcap": 2.0},
    {"attention_chunk": 24},
    {"causal": True, "attention_chunk": 50, "window_size": (9, -1)},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize(("queries", "keys", "heads"), [(70, 150, 2), (150, 70, 6)])
def test_dense(device, settings, queries, keys, heads):
    q, k, v = draw(device, (2, queries, heads, 32), (2, keys, 2, 32), (2, keys, 2, 16))
    check(*fa3.flash_attn_func(q, k, v, **settings, return_attn_probs=True), q, k, v, **settings)


@pytest.mark.parametrize("settings", [SETTINGS[1], SETTINGS[2], SETTINGS[6]], ids=str)
@pytest.mark.parametrize("used", [False, True])
def test_packed(device, settings, used):
    sizes = {"q": [40, 0, 1, 130], "k": [60, 5, 9, 100]}
    offsets = {name: [0, *itertools.accumulate(x)] for name, x in sizes.items()}
    lengths = {"q": [30, 0, 1, 129], "k": [60, 2, 0, 77]} if used else sizes
    q, k, v = draw(device, (171, 4, 32), (174, 2, 32), (174, 2, 32), dtype=torch.float16)
    tensors = [torch.tensor(x, dtype=torch.int32, device=device) for x in offsets.values()]
    seqused = [torch.tensor(x, dtype=torch.int32, device=device) for x in lengths.values() if used]
    output, lse = fa3.flash_attn_varlen_func(
        q, k, v, *tensors, 130, 100, *seqused, **settings, return_attn_probs=True
    )
    for b in range(4):
        rows, keys = (slice(offsets[x][b], offsets[x][b] + lengths[x][b]) for x in "qk")
        own = (output[None, rows], lse[None, :, rows], q[None, rows], k[None, keys], v[None, keys])
        check(*own, **settings)


def test_views_that_tma_cannot_address_are_copied(device):
    (memory,) = draw(device, (3 * 40 * 2 * 65 + 1,))
    q, k, v = memory[1:].view(3, 1, 40, 2, 65)[..., :64]
    check(*fa3.flash_attn_func(q, k, v, return_attn_probs=True), q, k, v)


def test_the_margin_changes_no_bit(device):
    q, k, v = draw(device, *[(3, 140, 2, 64)] * 3)
    narrow = fa3.flash_attn_func(q, k, v, deterministic=True, sm_margin=130)
    assert torch.equal(narrow, fa3.flash_attn_func(q, k, v))


def test_splits_and_packed_heads(device):
    q, k, v = draw(device, (2, 30, 6, 32), *[(2, 300, 2, 32)] * 2)
    hints = {"num_splits": 4, "pack_gqa": True, "return_attn_probs": True}
    check(*fa3.flash_attn_func(q, k, v, causal=True, **hints), q, k, v, causal=True)


def test_signatures():
    shared = (
        "softmax_scale=None causal=False qv=None q_descale=None k_descale=None v_descale=None "
        "window_size=(-1, -1) attention_chunk=0 softcap=0.0 num_splits=0 pack_gqa=None "
        "deterministic=False sm_margin=0 return_attn_probs=False"
    )
    packing = "cu_seqlens_q cu_seqlens_k max_seqlen_q max_seqlen_k seqused_q=None seqused_k=None "
    for function, extra in ((fa3.flash_attn_func, ""), (fa3.flash_attn_varlen_func, packing)):
        parameters = inspect.signature(function).parameters.values()
        parameters = [x for x in parameters if x.kind != x.KEYWORD_ONLY]
        found = " ".join(str(x.replace(annotation=x.empty)) for x in parameters)
        assert found == f"q k v {extra}{shared}"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda x: (x.float(),) * 3, TypeError, "all float16 or all bfloat16"),
        (lambda x: (x[0], x, x), ValueError, "q must have 4 dimensions"),
        (lambda x: (x, x[:, :2], x), ValueError, "lengths and heads of the key and value"),
        (lambda x: (x, x[:, :, :2], x[:, :, :2]), ValueError, "multiple of the key's"),
        (lambda x: (x, x[..., :8], x), ValueError, "one head size"),
        (lambda x: (x.repeat(1, 1, 1, 37),) * 3, ValueError, "from 1 to 576"),
        (lambda x: (x, x.to("meta"), x), ValueError, "k must be on cpu .* but is on meta"),
    ],
)
def test_bad_operands(change, error, message):
    with pytest.raises(error, match=message):
        fa3.flash_attn_func(*change(*draw("cpu", (1, 4, 3, 16))))
