"""Gradients at lengths that fill a GPU, where blocks take turns, and beside other work."""

import functools

import fa3
import pytest
import torch
from contract import draw
from gradient_contract import check, differentiate, draw_qkv, heads_first, within

pytestmark = pytest.mark.gpu


def count_changes_beside_other_work(backward):
    (square,) = draw("cuda", (8192, 8192))
    first, other = backward(), torch.cuda.Stream()
    changes = torch.zeros((), dtype=torch.int64, device="cuda")
    for run in range(1000):
        if run % 10 == 0:
            with torch.cuda.stream(other):
                square @ square
        for x, y in zip(first, backward(), strict=True):
            changes += (x != y).any()
    return changes


def test_the_bits_do_not_depend_on_other_work():
    q, k, v = draw("cuda", (1000, 16, 128), *[(1000, 2, 128)] * 2)
    offsets = torch.tensor([0, 300, 300, 1000], dtype=torch.int32, device="cuda")

    def attend(*qkv):
        return fa3.flash_attn_varlen_func(*qkv, offsets, offsets, 0, 0, window_size=(64, 0))

    assert not count_changes_beside_other_work(lambda: differentiate(attend, (q, k, v), [q]))


@pytest.mark.parametrize(
    ("size", "heads", "length"), [(64, (12, 12), 2000), (128, (12, 12), 2000), (64, (6, 2), 4200)]
)
def test_ordered_additions_give_the_same_bits(size, heads, length):
    qkv = draw_qkv("cuda", 2, heads, (length, length), (size, size))
    attend = heads_first(fa3.flash_attn_func, causal=True)
    with fa3.record_kernels() as kernels:
        check(attend, qkv, mask_mod=within(length, 0))
    assert "ld.acquire" in kernels[-1].ptx
    assert not count_changes_beside_other_work(lambda: differentiate(attend, qkv, qkv[:1]))


@pytest.mark.parametrize(("size", "causal"), [(64, True), (128, True), (128, False)])
def test_long_packed_sequences_take_turns(add_options, size, causal):
    # Without a mask, the default would recompute at these lengths.
    add_options("" if causal else "query-gradient=ordered")
    qkv = draw_qkv("cuda", 1, (6, 6), (5200, 5200), (size, size))
    offsets = torch.tensor([0, 1500, 1500, 1631, 5200], dtype=torch.int32, device="cuda")

    def attend(*inputs):
        packed = [x[0].transpose(0, 1) for x in inputs]
        output = fa3.flash_attn_varlen_func(*packed, offsets, offsets, 0, 0, causal=causal)
        return output.transpose(0, 1)[None]

    def mask_mod(b, h, i, j):
        own, other = [torch.bucketize(x.contiguous(), offsets, right=True) for x in (i, j)]
        return (own == other) & (j <= i if causal else True)

    with fa3.record_kernels() as kernels:
        check(attend, qkv, mask_mod=mask_mod)
    assert "ld.acquire" in kernels[-1].ptx
    assert not count_changes_beside_other_work(lambda: differentiate(attend, qkv, qkv[:1]))


@pytest.mark.parametrize("sizes", [(128, 128), (120, 72), (64, 64), (40, 24)])
def test_long_groups_are_summed_in_parts(sizes):
    qkv = draw_qkv("cuda", 1, (6, 2), (4200, 4200), sizes)
    with fa3.record_kernels() as kernels:
        check(heads_first(fa3.flash_attn_func, causal=True), qkv, mask_mod=within(4200, 0))
    assert ".entry sum_parts" in kernels[-1].ptx


@pytest.mark.parametrize(
    "mask_mod",
    [
        lambda b, h, i, j: j >= i,
        lambda b, h, i, j: i + j < 2000,
        lambda b, h, i, j: (j <= i) & (i - j < 300),
    ],
)
def test_chains_of_turns_follow_the_mask(mask_mod):
    qkv = draw_qkv("cuda", 2, (12, 12), (2000, 2000), (64, 64))
    check(functools.partial(fa3.flex_attention, mask_mod=mask_mod), qkv, mask_mod=mask_mod)
