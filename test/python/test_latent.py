"""Heads that two consumers split, V as a piece of K's head, and keys that each query picks."""

import itertools
import math
import random
from pathlib import Path

import fa3
import gradient_contract
import pytest
import torch
from contract import check_bhsd, draw
from programs import Attention
from test_flash import modifier

EXAMPLES = Path(__file__).parents[2] / "examples"


def check(results, q, k, v, qv=None, indices=None, softmax_scale=None, bias=None, **masks):
    """Takes one dense batch, as `flash_attn_func` does."""
    if qv is not None:
        q, k = torch.cat([q, qv], -1), torch.cat([k, v], -1)
    hide, shift = modifier(q.shape[1], k.shape[1], **masks), k.shape[1] - q.shape[1]

    def modify(scores, i, j):
        scores = hide(scores, i, j)
        if bias is not None:
            scores = scores + bias(i + shift, j)
        if indices is not None:
            scores = scores + (indices[..., None] == j).sum(-2)[:, None].to(scores.dtype).log()
        return scores

    output, q, k, v = (x.transpose(1, 2) for x in (results[0], q, k, v))
    check_bhsd((output, results[1]), q, k, v, softmax_scale, modify)


def attend(q, k, v, **settings):
    return fa3.flash_attn_func(q, k, v, return_attn_probs=True, **settings)


def draw_indices(device, *shape, keys, dtype=torch.int32):
    """Some entries are no keys, and some repeat."""
    generator = torch.Generator(device).manual_seed(1)
    return torch.randint(-3, keys + 3, shape, generator=generator, device=device, dtype=dtype)


def integers(device, *values):
    return torch.tensor(values, dtype=torch.int32, device=device)


@pytest.mark.parametrize(
    ("size", "value_size", "settings"),
    [
        (512, 512, {"causal": True}),
        (576, 512, {"window_size": (20, 7), "softcap": 3.0}),
        (64, 512, {"num_splits": 2}),
        (64, 256, {}),
        (520, 72, {"causal": True}),
        (264, 300, {"pack_gqa": True}),
    ],
    ids=str,
)
def test_wide_heads(device, size, value_size, settings):
    q, k, v = draw(device, (1, 70, 2, size), (1, 100, 1, size), (1, 100, 1, value_size))
    masks = {name: x for name, x in settings.items() if name not in ("num_splits", "pack_gqa")}
    check(attend(q, k, v, **settings), q, k, v, **masks)


@pytest.mark.parametrize("seed", range(6))
def test_random_wide_calls(device, seed):
    choose = random.Random(seed).choice
    (size, value_size), group = choose([(32, 384), (64, 512), (72, 264)]), choose([1, 3, 16])
    queries, keys = choose([65, 130, 200]) // group + 1, choose([1, 40, 210])
    masks = choose([{}, {"causal": True}, {"window_size": (30, 5), "softcap": 2.0}])
    batch = 70 if device == "cuda" else 2  # Each cluster then takes several work items.
    shapes = (queries, group, size), (keys, 1, size), (keys, 1, value_size)
    q, k, v = draw(device, *[(batch, *x) for x in shapes])
    check(attend(q, k, v, **masks), q, k, v, **masks)


@pytest.mark.parametrize("off", ["clusters", "hand-over"])
def test_sharing_the_work_changes_no_bit(device, off):
    text = Attention(head_size=64, value_size=512, mask="bottom_right").text()
    length = 3000 if device == "cuda" else 130
    inputs = draw(device, *[(1, length, 2, size) for size in (64, 64, 512)])
    results = [fa3.compile(text, options=x)(*inputs) for x in ("", f"{off}=false")]
    assert all(map(torch.equal, *results))


@pytest.mark.parametrize(("size", "first"), [(512, 8), (512, 3), (300, 8), (259, 0)])
def test_a_wide_output_stays_in_its_place(device, size, first):
    q, k, v = draw(device, (1, 70, 2, 32), (1, 40, 2, 32), (1, 40, 2, size))
    buffer = q.new_full((1, 72, 2, 528), 7)
    out = buffer[:, 1:-1, :, first : first + size]
    check(attend(q, k, v, out=out), q, k, v)
    out.fill_(7)
    assert (buffer == 7).all()


def test_wide_heads_with_a_dense_bias(device):
    q, k, v, bias = draw(device, *[(1, 1, 80, 512)] * 3, (80, 80))
    output = fa3.scaled_dot_product_attention(q, k, v, bias)
    check_bhsd(output, q, k, v, modify=lambda scores, i, j: scores + bias)


@pytest.mark.parametrize(
    ("sizes", "factor"), [((512, 512), 2), ((64, 384), 3), ((320, 128), 2)], ids=str
)
def test_gradients_of_wide_heads(device, sizes, factor):
    qkv = gradient_contract.draw_qkv(device, 1, (2, 1), (70, 70), sizes)
    function = gradient_contract.heads_first(fa3.flash_attn_func, causal=True)
    # With V of 384, dQ passes its usual bound in a row of three keys. See docs/numerics.md.
    gradient_contract.check(
        function, qkv, factors=(factor, 2, 2), mask_mod=lambda b, h, i, j: j <= i
    )


@pytest.mark.parametrize("sizes", [(64, 512), (64, 256), (24, 40)], ids=str)
def test_qv(device, sizes):
    q, qv, k, v = draw(device, *[(2, n, h, x) for n, h in ((9, 8), (100, 1)) for x in sizes])
    check(attend(q, k, v, qv=qv, causal=True), q, k, v, qv, causal=True)


def test_gradients_through_qv(device):
    def attend_in_pieces(q, k, v):
        q, k, v = (x.transpose(1, 2) for x in (q, k, v))
        return attend(q[..., :32], k[..., :32], v, qv=q[..., 32:])[0].transpose(1, 2)

    q, k, v = gradient_contract.draw_qkv(device, 1, (2, 1), (40, 50), (96, 64))
    inputs = [x.requires_grad_() for x in (q, k, v)]
    (weights,) = draw(device, (1, 2, 40, 64))
    found = torch.autograd.grad(attend_in_pieces(q, k, v), inputs, weights)
    whole = torch.cat([k[..., :32], v], -1).float()
    output, _ = gradient_contract.attend_densely(q.float(), whole, v.float(), torch.float32)
    for ours, exact in zip(found, torch.autograd.grad(output, inputs, weights), strict=True):
        assert (ours - exact).float().norm() < 0.01 * exact.float().norm()


def test_a_sink_s_gradient_beside_qv(device):
    q, qv, k, v, sinks = draw(device, *[(1, 9, 2, 16)] * 4, (2,))
    whole = torch.cat([q, qv], -1), torch.cat([k, v], -1)
    outputs = attend(q, k, v, qv=qv, sinks=sinks.requires_grad_()), attend(*whole, v, sinks=sinks)
    assert torch.equal(*[torch.autograd.grad(x[0].sum(), sinks)[0] for x in outputs])


@pytest.mark.parametrize("columns", [slice(0, 512), slice(64, 576), slice(32, 544)], ids=str)
def test_a_value_that_is_a_view_of_the_key(device, columns):
    q, k = draw(device, (2, 2, 16, 576), (2, 90, 1, 576))
    check(attend(q, k, k[..., columns], causal=True), q, k, k[..., columns], causal=True)


def read_pages(cache, row, length):
    return cache[row.long()].flatten(0, 1)[None, :length]


@pytest.mark.parametrize(("page_size", "dtype"), [(64, None), (3, None), (16, "float8_e4m3fn")])
@pytest.mark.parametrize("picks", [None, 70])
def test_latent_decode_from_pages(device, page_size, dtype, picks):
    lengths, pages = [130, 0, 7], -(-131 // page_size)
    q, qv, k, v = draw(device, *[(3, 1, n, x) for n in (16, 1) for x in (64, 512)])
    (cache,) = draw(device, (3 * pages, page_size, 1, 576))
    cache = cache.to(getattr(torch, dtype or "bfloat16"))
    k_cache, v_cache = cache[..., 512:], cache[..., :512]
    table = torch.arange(3 * pages, device=device).flip(0).int().view(3, pages)
    indices = picks and draw_indices(device, 3, 1, picks, keys=131)
    output, lse = fa3.flash_attn_with_kvcache(
        *(q, k_cache, v_cache, k, v, qv),
        cache_seqlens=integers(device, *lengths),
        page_table=table,
        indices=indices,
        return_softmax_lse=True,
    )
    for b, length in enumerate(lengths):
        own = read_pages(cache.bfloat16(), table[b], length + 1)
        assert torch.equal(own[0, -1], torch.cat([v, k], -1)[b, 0].to(cache.dtype).bfloat16())
        row = slice(b, b + 1)
        listed = picks and indices[row]
        check((output[row], lse[row]), q[row], own[..., 512:], own[..., :512], qv[row], listed)


def test_a_latent_cache_of_no_pages(device):
    q, cache = draw(device, (2, 1, 16, 576), (0, 64, 1, 576))
    output, lse = fa3.flash_attn_with_kvcache(
        *(q, cache, cache[..., :512]),
        cache_seqlens=integers(device, 0, 0),
        page_table=torch.zeros(2, 0, dtype=torch.int32, device=device),
        return_softmax_lse=True,
    )
    assert not output.any()
    assert lse.isneginf().all()


@pytest.mark.gpu
def test_a_latent_page_past_4_gb():
    cache = torch.zeros(120000, 64, 1, 576, dtype=torch.bfloat16, device="cuda")
    q, cache[119999], cache[5] = draw("cuda", (1, 1, 16, 576), *[(64, 1, 576)] * 2)
    table = integers("cuda", [119999, 5])
    results = fa3.flash_attn_with_kvcache(
        q, cache, cache[..., :512], cache_seqlens=100, page_table=table, return_softmax_lse=True
    )
    own = read_pages(cache, table[0], 100)
    check(results, q, own, own[..., :512])


def test_the_latent_example(device):
    q, cache = draw(device, (1, 2, 1, 16, 576), (3, 64, 1, 576))
    table, indices = integers(device, [2, 0]), draw_indices(device, 1, 2, 40, keys=100)
    function = fa3.compile((EXAMPLES / "latent.mlir").read_text())
    output, lse = function(q, cache, integers(device, 100), table, indices)
    own = read_pages(cache, table[0], 100)
    results = output.flatten(2, 3), lse.flatten(1, 2)
    check(results, q.flatten(2, 3), own, own[..., :512], None, indices, 192**-0.5)


@pytest.mark.parametrize("seed", range(10))
def test_random_picks(device, seed):
    choose = random.Random(seed).choice
    group, kv_heads, size = choose([1, 3, 16, 70, 130]), choose([1, 2]), choose([16, 72])
    queries, keys, picks = choose([1, 3]), choose([1, 50, 300]), choose([0, 5, 64, 200])
    masks = choose([{}, {"causal": True}, {"window_size": (30, 0), "softcap": 2.0}])
    hints = choose([{}, {"num_splits": 3}, {"pack_gqa": group > 3}])
    q, k, v = draw(device, (2, queries, group * kv_heads, size), *[(2, keys, kv_heads, size)] * 2)
    dtype = choose([torch.int32, torch.int64])
    indices = draw_indices(device, 2, queries, picks, keys=keys, dtype=dtype)
    check(attend(q, k, v, indices=indices, **masks, **hints), q, k, v, None, indices, **masks)


def test_regions_see_a_picked_key_s_position(device):
    q, k, v, table = draw(device, (1, 3, 4, 32), *[(1, 90, 1, 32)] * 2, (90,))
    indices = draw_indices(device, 1, 3, 40, keys=90)

    def bias(i, j):
        return table[j] - (i - j) / 16

    results = attend(q, k, v, indices=indices, score_mod=lambda s, b, h, i, j: s + bias(i, j))
    check(results, q, k, v, None, indices, bias=bias)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e4m3fn])
def test_keys_that_are_not_picked_are_not_read(device, dtype):
    q, k, v = draw(device, (1, 2, 4, 32), *[(1, 40, 1, 32)] * 2)
    k, v = k.to(dtype).to(q.dtype), v.to(dtype).to(q.dtype)
    indices = torch.tensor([[[7, -1, 2**32 + 1, 39], [40, -(2**32), 2**31, -5]]], device=device)
    poisoned = [torch.full_like(x, math.nan) for x in (k, v)]
    for x, clean in zip(poisoned, (k, v), strict=True):
        x[:, [7, 39]] = clean[:, [7, 39]]
    check(attend(q, *[x.to(dtype) for x in poisoned], indices=indices), q, k, v, None, indices)


@pytest.mark.parametrize("has_qv", [False, True])
def test_picks_in_a_packed_batch(device, has_qv):
    queries, keys, used = [3, 0, 2, 4], [60, 5, 0, 20], [3, 0, 2, 1]
    starts = [[0, *itertools.accumulate(x)] for x in (queries, keys)]
    q, qv, k, v = draw(device, *[(10, 6, 32)] * 2, *[(85, 2, 32)] * 2)
    indices = draw_indices(device, 10, 30, keys=30)
    output, lse = fa3.flash_attn_varlen_func(
        *(q, k, v, *[integers(device, *x) for x in starts], 4, 60, integers(device, *used)),
        qv=qv if has_qv else None,
        causal=True,
        indices=indices,
        return_attn_probs=True,
    )
    for b in 0, 2, 3:
        rows = slice(starts[0][b], starts[0][b] + used[b])
        own = [x[None, starts[1][b] : starts[1][b + 1]] for x in (k, v)]
        latent = qv[None, rows] if has_qv else None, indices[None, rows]
        check((output[None, rows], lse[None, :, rows]), q[None, rows], *own, *latent, causal=True)
    assert not output[6:].any()


def test_a_picked_key_in_a_missing_page_gives_nan(device):
    q, k, v = draw(device, (1, 2, 2, 32), *[(2, 16, 1, 32)] * 2)
    output = fa3.flash_attn_with_kvcache(
        *(q, k, v),
        cache_seqlens=32,
        page_table=integers(device, [1, -1]),
        indices=integers(device, [[3, 4], [3, 20]]),
    )
    assert output[0, 0].isfinite().all()
    assert output[0, 1].isnan().all()


def test_under_torch_compile(device):
    q, qv, k, v = draw(device, *[(1, 2, 4, 32)] * 2, *[(1, 50, 1, 32)] * 2)
    latent = {"qv": qv, "indices": draw_indices(device, 1, 2, 20, keys=50)}
    compiled = torch.compile(fa3.flash_attn_func, fullgraph=True, backend="aot_eager")
    assert torch.equal(compiled(q, k, v, **latent), fa3.flash_attn_func(q, k, v, **latent))


def test_mistakes():
    q, k, wide = draw("cpu", (1, 2, 2, 80), (1, 5, 1, 80), (1, 5, 1, 512))
    indices = draw_indices("cpu", 1, 2, 3, keys=5)
    with pytest.raises(ValueError, match=r"qv must be torch.bfloat16 of shape \[1, 2, 2, 512\]"):
        attend(q, k, wide, qv=q)
    with pytest.raises(ValueError, match="add up to 592"):
        attend(q, k, wide, qv=q.new_zeros(1, 2, 2, 512))
    narrow = k.to(torch.float8_e4m3fn)
    with pytest.raises(ValueError, match="k_descale and v_descale must be the same"):
        attend(q, narrow, narrow, qv=q, k_descale=torch.ones(1, 1))
    with pytest.raises(TypeError, match="indices must be int32 or int64, of rank 3"):
        attend(q, k, k, indices=indices[0])
    with pytest.raises(ValueError, match=r"a list for each of q's \[1, 2\] tokens"):
        attend(q, k, k, indices=indices[:, :1])
    with pytest.raises(NotImplementedError, match="no gradients with indices"):
        attend(q.requires_grad_(), k, k, indices=indices)[0].sum().backward()
    with pytest.raises(NotImplementedError, match=r"head sizes up to 512.*is 576"):
        attend(q[..., :64], k[..., :64], wide, qv=q.new_zeros(1, 2, 2, 512))[0].sum().backward()
