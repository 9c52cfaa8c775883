"""A mistake that only the device can see gives NaN for its sequence, and harms no other."""

import contextlib
import math

import fa3
import pytest
import torch
from contract import draw
from test_flash import check

CAPACITY, PAGE, POSITIONS = 32, 16, 40


@contextlib.contextmanager
def never_synchronizing(device):
    if device == "cuda":
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        if device == "cuda":
            torch.cuda.set_sync_debug_mode("default")


def assert_same(x, y):
    torch.testing.assert_close(x, y, rtol=0, atol=0, equal_nan=True)


def to_tensors(device, **arguments):
    return {
        name: torch.tensor(x, device=device) if isinstance(x, list) else x
        for name, x in arguments.items()
    }


def decode(device, appends, **arguments):
    """Runs three sequences of four queries. Returns results by sequence, and the caches' memory.

    Sequence b has row b of the caches, and spare rows lie on both sides.
    """
    q, k, v, memory, angles = draw(
        device, (3, 4, 4, 16), *[(3, 4, 2, 16)] * 2, (2, 5, CAPACITY, 2, 16), (POSITIONS, 8)
    )
    caches = memory[:, 1:4]
    if "page_table" in arguments:
        caches = caches.flatten(1, 2).unflatten(1, (-1, PAGE))
    arguments = to_tensors(device, **{"cache_seqlens": [9, 20, 28], "causal": True} | arguments)
    if "cu_seqlens_k_new" in arguments:
        k, v = k.flatten(0, 1), v.flatten(0, 1)
    if appends:
        arguments |= {"k": k, "v": v}
    if "rotary_seqlens" in arguments:
        arguments |= {"rotary_cos": angles.cos(), "rotary_sin": angles.sin()}
    with never_synchronizing(device):
        results = fa3.flash_attn_with_kvcache(q, *caches, **arguments, return_softmax_lse=True)
    return results, memory


def with_middle(name, value):
    """Returns a good argument, and one that has `value` for the second sequence."""
    good = {
        "cache_seqlens": [9, 20, 28],
        "cache_leftpad": [0, 3, 5],
        "cache_batch_idx": [0, 1, 2],
        "rotary_seqlens": [0, 20, POSITIONS - 4],
        "page_table": [[0, 1], [2, 3], [4, 5]],
    }[name]
    return {name: good}, {name: [good[0], value, good[2]]}


PAGED = with_middle("page_table", None)[0]
PACKED = {"cu_seqlens_k_new": [0, 4, 8, 12]}
MISTAKES = [
    *(("cache_seqlens", x, {}) for x in (-1, -4, CAPACITY + 1, 2**32 + 5, 2**63 - 1, -(2**63))),
    *(("cache_seqlens", x, PAGED) for x in (-1, CAPACITY + 1)),
    ("cache_seqlens", -2, {"num_splits": 2}),
    *(("cache_leftpad", x, {}) for x in (-1, 25, 2**32)),
    *(("cache_batch_idx", x, other) for x in (-1, 3, 2**32 + 1) for other in ({}, PAGED)),
    *(("page_table", [2, x], {}) for x in (-1, 6, 2**31 - 1, 2**32 + 3)),
    ("page_table", [-1, 3], {"num_splits": 2}),
]
MISTAKES_IN_APPENDING = [
    *(("cache_seqlens", CAPACITY - 2, other) for other in ({}, PAGED, PACKED)),
    ("cache_seqlens", -2, PACKED),
    *(("rotary_seqlens", x, {}) for x in (-1, POSITIONS - 3, POSITIONS, 2**32)),
    ("rotary_seqlens", POSITIONS - 3, PACKED | {"causal": False}),
    ("rotary_seqlens", POSITIONS - 3, {"cu_seqlens_k_new": [0, 4, 5, 9]}),
]


@pytest.mark.parametrize(
    ("name", "value", "others", "appends"),
    [(*x, False) for x in MISTAKES] + [(*x, True) for x in MISTAKES + MISTAKES_IN_APPENDING],
    ids=str,
)
def test_one_wrong_sequence(device, name, value, others, appends):
    good, bad = with_middle(name, value)
    expected, expected_memory = decode(device, appends, **others | good)
    results, memory = decode(device, appends, **others | bad)
    for result, right in zip(results, expected, strict=True):
        assert right.isfinite().all()
        right[1] = math.nan
        assert_same(result, right)
    not_its_own = [0, 1, 3, 4]
    assert_same(memory[:, not_its_own], expected_memory[:, not_its_own])


def test_an_append_that_does_not_fit_writes_nothing(device):
    _, before = decode(device, False)
    (output, _), memory = decode(device, True, cache_seqlens=[-1, CAPACITY - 3, 99])
    assert output.isnan().all()
    assert_same(memory, before)


@pytest.mark.parametrize(
    ("offsets", "wrong"),
    [([-1, 4, 8, 12], [0]), ([0, 4, 9, 13], [2]), ([0, 4, 2, 6], [0, 1, 2]), ([1, 1, 3, 7], [])],
    ids=str,
)
def test_wrong_offsets_of_new_keys(device, offsets, wrong):
    _, before = decode(device, False)
    (output, _), memory = decode(device, True, cu_seqlens_k_new=offsets)
    for b in range(3):
        assert (output[b].isnan() if b in wrong else output[b].isfinite()).all()
    untouched = [0, *(b + 1 for b in wrong), 4]
    assert_same(memory[:, untouched], before[:, untouched])


@pytest.mark.parametrize("entry", [0, -1], ids=["NaN", "no page"])
@pytest.mark.parametrize(
    ("masks", "hidden"),
    [({"window_size": (64, 0)}, 235), ({"causal": True, "attention_chunk": 120}, 240)],
    ids=["window", "chunk"],
)
@pytest.mark.parametrize("num_splits", [1, 2])
def test_keys_that_no_query_sees_may_hold_anything(device, entry, masks, hidden, num_splits):
    q, k, v = draw(device, (1, 1, 4, 16), *[(1, 304, 2, 16)] * 2)
    pools = [torch.cat([x[:, :PAGE], x], 1) for x in (k, v)]
    for pool in pools:
        pool[:, : PAGE + hidden] = math.nan
    table = torch.arange(1, 20, device=device)[None]
    table[:, : hidden // PAGE] = entry
    results = fa3.flash_attn_with_kvcache(
        *(q, *(x.view(-1, PAGE, 2, 16) for x in pools)),
        **{"cache_seqlens": 300, "page_table": table, "num_splits": num_splits} | masks,
        return_softmax_lse=True,
    )
    check(*results, q, k[:, :300], v[:, :300], **masks)


@pytest.mark.parametrize(
    ("changes", "rows"),
    [
        ({"seqused_k": [10, -1, 10]}, slice(4, 8)),
        ({"seqused_k": [10, 11, 10]}, slice(4, 8)),
        ({"seqused_q": [4, 5, 4]}, slice(4, 8)),
        ({"seqused_q": [4, -1, 4]}, slice(4, 8)),
        ({"cu_seqlens_k": [0, 10, 20, 31]}, slice(8, 12)),
        ({"cu_seqlens_k": [-1, 10, 20, 30]}, slice(0, 4)),
        ({"cu_seqlens_k": [0, 10, 20, 19]}, slice(8, 12)),
        ({"cu_seqlens_q": [0, 4, 8, 13]}, slice(8, 12)),
        ({"cu_seqlens_q": [0, 8, 4, 12]}, slice(0, 12)),
        ({"cu_seqlens_q": [20, 24, 28, 32]}, slice(0, 12)),
        ({"cu_seqlens_q": [-9, -8, -7, -6]}, slice(0, 12)),
    ],
    ids=str,
)
def test_wrong_lengths_of_packed_sequences(device, changes, rows):
    def attend(**changes):
        offsets = {"cu_seqlens_q": [0, 4, 8, 12], "cu_seqlens_k": [0, 10, 20, 30]}
        arguments = to_tensors(device, **offsets | changes, max_seqlen_q=4, max_seqlen_k=10)
        qkv = draw(device, (12, 2, 16), *[(30, 2, 16)] * 2)
        with never_synchronizing(device):
            return fa3.flash_attn_varlen_func(*qkv, **arguments, return_attn_probs=True)

    output, lse = attend()
    output[rows] = lse[:, rows] = math.nan
    assert_same(attend(**changes), (output, lse))
