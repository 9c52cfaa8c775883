"""What the FlashAttention functions take beyond FlashAttention-3's arguments."""

import fa3
import pytest
import torch
from contract import draw

HEADS = 4


def attend_densely(q, k, v, score_mod=None, mask_mod=None, sinks=None, batch=0):
    """One sequence of [length, heads, head size], in f32. Its last query is at its last key."""
    q, k, v = [x.float().repeat_interleave(HEADS // x.shape[1], 1) for x in (q, k, v)]
    scores = torch.einsum("ihd,jhd->hij", q, k) * q.shape[-1] ** -0.5
    h, i, j = torch.meshgrid(
        [torch.arange(n, device=q.device) for n in scores.shape], indexing="ij"
    )
    position = batch, h, i + len(k) - len(q), j
    scores = score_mod(scores, *position) if score_mod else scores
    scores = scores.masked_fill(~mask_mod(*position), -torch.inf) if mask_mod else scores
    if sinks is not None:
        scores = torch.cat([scores, sinks.float()[:, None, None].expand(-1, len(q), 1)], -1)
    return torch.einsum("hij,jhd->ihd", scores.softmax(-1)[..., : len(k)].nan_to_num(), v)


def assert_close(ours, theirs):
    torch.testing.assert_close(ours.float(), theirs.float(), rtol=0.02, atol=0.02)


def make_mods(device):
    slopes, sinks = draw(device, (2, HEADS), (HEADS,), dtype=torch.float32)
    return {
        "score_mod": lambda s, b, h, i, j: s + slopes[b, h] * (j - i) / 8,
        "mask_mod": lambda b, h, i, j: (j <= i) & ((i - j < 9) | (j < 2)),
        "sinks": sinks,
    }


@pytest.mark.parametrize(("queries", "keys"), [(20, 20), (3, 40), (30, 11)])
def test_mods_follow_the_cap_and_the_window(device, queries, keys):
    q, k, v = draw(device, (2, queries, HEADS, 16), *[(2, keys, 2, 16)] * 2)
    mods = make_mods(device)
    output = fa3.flash_attn_func(q, k, v, softcap=1.5, window_size=(14, -1), **mods)
    whole = mods | {
        "score_mod": lambda s, *x: mods["score_mod"](1.5 * (s / 1.5).tanh(), *x),
        "mask_mod": lambda b, h, i, j: mods["mask_mod"](b, h, i, j) & (i - j <= 14),
    }
    for b in range(2):
        assert_close(output[b], attend_densely(q[b], k[b], v[b], batch=b, **whole))


@pytest.mark.parametrize("route", ["cache", "seqused_k", "cu_seqlens_k"])
def test_mods_on_pages(device, route):
    q, k, v = draw(device, (6, HEADS, 16), *[(7, 16, 2, 16)] * 2)
    table, offsets, lengths, key_offsets = [
        torch.tensor(x, dtype=torch.int32, device=device)
        for x in ([[6, 2, 0], [4, 1, -1]], [0, 1, 6], [40, 21], [0, 40, 61])
    ]
    mods, out = make_mods(device), torch.empty_like(q)
    keywords = mods | {"page_table": table, "out": out}
    if route == "cache":
        fa3.flash_attn_with_kvcache(
            q, k, v, cache_seqlens=lengths, cu_seqlens_q=offsets, **keywords
        )
    elif route == "seqused_k":
        fa3.flash_attn_varlen_func(q, k, v, offsets, None, 5, 40, seqused_k=lengths, **keywords)
    else:
        fa3.flash_attn_varlen_func(q, k, v, offsets, key_offsets, 5, 40, **keywords)
    for b, rows in enumerate([slice(0, 1), slice(1, 6)]):
        own = [x[table[b]].flatten(0, 1)[: lengths[b]] for x in (k, v)]
        assert_close(out[rows], attend_densely(q[rows], *own, batch=b, **mods))


def test_mods_with_descales(device):
    q, k, v = draw(device, (2, 2, HEADS, 32), *[(2, 30, 2, 32)] * 2)
    k, v = [x.to(torch.float8_e4m3fn) for x in (k, v)]
    mods, descale = make_mods(device), torch.tensor([0.5, 2], device=device)
    output = fa3.flash_attn_with_kvcache(q, k, v, k_descale=descale, v_descale=descale, **mods)
    k, v = [x.float() * descale[:, None] for x in (k, v)]
    assert_close(output[1], attend_densely(q[1], k[1], v[1], batch=1, **mods))


def test_gradients_through_mods_sinks_and_out(device):
    leaves = draw(device, (12, HEADS, 16), (20, 2, 16), (20, 2, 16), (HEADS,), (32,))
    q, k, v, sinks, table = [x.requires_grad_() for x in leaves]
    mods = {"score_mod": lambda s, b, h, i, j: s + table[(i - j).abs()], "sinks": sinks}
    offsets = [torch.tensor([0, len(x)], device=device) for x in (q, k)]
    out = torch.empty_like(q)
    assert fa3.flash_attn_varlen_func(q, k, v, *offsets, 12, 20, out=out, **mods) is out
    expected = attend_densely(q, k, v, **mods)
    gradients = [torch.autograd.grad(x, leaves, q.detach().to(x)) for x in (out, expected)]
    for ours, theirs in zip(*gradients, strict=True):
        assert (ours - theirs).float().norm() < 0.03 * theirs.float().norm()


def test_mods_and_out_compile(device):
    q, k, v = draw(device, (2, 3, HEADS, 16), *[(2, 30, 2, 16)] * 2)
    mods = make_mods(device)

    def attend(out):
        return fa3.flash_attn_with_kvcache(q, k, v, causal=True, softcap=2.0, out=out, **mods)

    out = torch.empty_like(q)
    torch.compile(attend, fullgraph=True, backend="aot_eager")(out)
    assert torch.equal(out, attend(None))


@pytest.mark.parametrize("splits", [1, 3])
def test_out_may_be_any_view_and_even_an_input(device, splits):
    q, k, v, room = draw(device, *[(1, 70, 2, 16)] * 3, (1, 2, 72, 37))
    expected, before = fa3.flash_attn_func(q, k, v, num_splits=splits), room.clone()
    view = room.transpose(1, 2)[:, 1:71, :, 3:35:2]
    for out in (view, k):
        version = out._version
        assert fa3.flash_attn_func(q, k, v, num_splits=splits, out=out) is out
        assert torch.equal(out, expected)
        assert out._version > version
    view.copy_(before.transpose(1, 2)[:, 1:71, :, 3:35:2])
    assert torch.equal(room, before)


def test_a_negative_num_splits_chooses():
    (x,) = draw("cpu", (1, 4, 2, 16))
    with fa3.record_kernels() as kernels:
        for splits in (0, -1):
            fa3.flash_attn_func(x, x, x, num_splits=splits)
    assert kernels[0].options == kernels[1].options


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("out", torch.empty(1, 4, 2, 16)),
        ("out", torch.empty(1, 5, 2, 16).bfloat16()),
        ("out", torch.empty(16).bfloat16().expand(1, 4, 2, 16)),
        ("sinks", torch.zeros(3)),
        ("sinks", [0.0, 0.0]),
        ("score_mod", 1),
    ],
)
@pytest.mark.parametrize("function", [fa3.flash_attn_func, fa3.flash_attn_with_kvcache])
def test_mistakes_are_named(function, name, value):
    (x,) = draw("cpu", (1, 4, 2, 16))
    with pytest.raises((TypeError, ValueError), match=name):
        function(x, x, x, **{name: value})


def test_a_tensor_must_cover_the_queries_own_keys():
    q, k, table = draw("cpu", (1, 4, 2, 16), (1, 9, 2, 16), (4,))
    with pytest.raises(IndexError, match="position of the query, up to 8"):
        fa3.flash_attn_func(q, k, k, score_mod=lambda s, b, h, i, j: s + table[i])


def test_two_mods_trace_to_one_graph(device):
    x = torch.randn(1, 5, 2, 16, dtype=torch.float16, device=device)

    def attend(x, slopes):
        mods = {
            "score_mod": lambda s, b, h, i, j: s + slopes[h] * j,
            "mask_mod": lambda b, h, i, j: j <= i,
        }
        return fa3.flash_attn_func(x, x, x, **mods), fa3.flash_attn_with_kvcache(x, x, x, **mods)

    given = x, torch.rand(2, device=device)
    compiled = torch.compile(attend, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(*given), attend(*given))


def test_a_mod_does_not_move_the_rotary_positions(device):
    x = torch.randn(1, 3, 1, 16, dtype=torch.float16, device=device)
    angles = torch.randn(8, 8, dtype=torch.float16, device=device)
    settings = {"rotary_cos": angles.cos(), "rotary_sin": angles.sin(), "cache_seqlens": 2}
    plain, masked = (
        fa3.flash_attn_with_kvcache(x, *x.new_ones(2, 1, 8, 1, 16), x, x, mask_mod=mod, **settings)
        for mod in (None, lambda b, h, i, j: j >= 0)
    )
    torch.testing.assert_close(masked, plain)
