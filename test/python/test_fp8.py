"""Attention on 8-bit floats, against f64 on the same values."""

import math
import random
from pathlib import Path

import fa3
import pytest
import torch
from contract import draw

E4M3, E5M2, F16, BF16 = torch.float8_e4m3fn, torch.float8_e5m2, torch.float16, torch.bfloat16
TYPES = {
    "all e4m3": (E4M3, E4M3, E4M3),
    "e4m3 cache": (BF16, E4M3, E4M3),
    "e5m2 cache": (F16, E5M2, E5M2),
    "16-bit values": (E4M3, E4M3, F16),
    "two 8-bit types": (E4M3, E5M2, E5M2),
}


def draw_qkv(device, types, batch, lengths, heads, sizes):
    shapes = [(lengths[0], heads[0], sizes[0]), *[(lengths[1], heads[1], x) for x in sizes]]
    drawn = draw(device, *[(batch, *x) for x in shapes], dtype=torch.float32)
    return [x.to(dtype) for x, dtype in zip(drawn, types, strict=True)]


def draw_descales(device, batch, heads):
    scales = 0.5 + torch.rand(3, batch, heads, generator=torch.manual_seed(0)).to(device)
    return dict(zip(("q_descale", "k_descale", "v_descale"), scales, strict=True))


def compute(q, k, v, causal=False, softcap=0.0, window_size=(-1, -1), **descales):
    """Returns the output and the LSE of `flash_attn_func`."""
    group, exact = q.shape[2] // k.shape[2], []
    for name, x in zip("qkv", (q, k, v), strict=True):
        scale = descales.get(f"{name}_descale") if x.element_size() == 1 else None
        x = x.double().repeat_interleave(q.shape[2] // x.shape[2], 2).transpose(1, 2)
        exact.append(x if scale is None else x * scale.repeat_interleave(group, 1)[..., None, None])
    scores = exact[0] @ exact[1].mT / math.sqrt(q.shape[-1])
    if softcap:
        scores = softcap * (scores / softcap).tanh()
    i, j = (torch.arange(x.shape[1], device=q.device) for x in (q, k))
    behind = i[:, None] + len(j) - len(i) - j
    hidden = (causal & (behind < 0)) | ((window_size[0] >= 0) & (behind > window_size[0]))
    scores = scores.masked_fill(hidden, -math.inf)
    return (scores.softmax(-1).nan_to_num() @ exact[2]).transpose(1, 2), scores.logsumexp(-1)


def measure(output, exact):
    return float((output - exact).norm() / exact.norm())


def check(results, *qkv, **settings):
    (output, lse), (exact, exact_lse) = results, compute(*qkv, **settings)
    assert output.dtype == (F16 if F16 in [x.dtype for x in qkv] else BF16)
    assert measure(output, exact) < (1e-3 if output.dtype == F16 else 3e-3)
    torch.testing.assert_close(lse.double(), exact_lse, rtol=0, atol=5e-3)


def to_pages(x, size):
    """Returns the pages in reverse, and their table."""
    pool = x.view(torch.uint8).unflatten(1, (-1, size)).flatten(0, 1).flip(0).view(x.dtype)
    return pool, torch.arange(len(pool), device=x.device).flip(0).view(len(x), -1).int()


@pytest.mark.parametrize("seed", range(20))
def test_random_calls(device, seed):
    rng = random.Random(seed)
    size = [64, 128, 256, 80, 192, 24, 136][seed % 7]
    sizes, heads = (size, rng.choice([size, size, 48])), rng.choice([(2, 2), (4, 1), (6, 2)])
    lengths = rng.choice([1, 20, 130, 300]), rng.choice([30, 129, 700])
    qkv = draw_qkv(device, [*TYPES.values()][seed % 5], 2, lengths, heads, sizes)
    settings = rng.choice([{}, {"causal": True}, {"window_size": (90, -1)}, {"softcap": 2.0}])
    settings |= {x: y for x, y in draw_descales(device, 2, heads[1]).items() if rng.random() < 0.6}
    splits = rng.choice([0, 0, 3])
    results = fa3.flash_attn_func(*qkv, **settings, num_splits=splits, return_attn_probs=True)
    check(results, *qkv, **settings)


@pytest.mark.gpu
@pytest.mark.parametrize("types", ["all e4m3", "e4m3 cache"])
@pytest.mark.parametrize("size", [64, 128, 256])
def test_many_work_items(types, size):
    qkv = draw_qkv("cuda", TYPES[types], 1, (6200, 6200), (9, 3), (size, size))
    settings = {"causal": True, **draw_descales("cuda", 1, 3)}
    check(fa3.flash_attn_func(*qkv, **settings, return_attn_probs=True), *qkv, **settings)


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
@pytest.mark.parametrize("wide", [F16, BF16])
def test_every_value_is_widened_exactly(device, dtype, wide):
    v = torch.arange(256, device=device).byte().view(dtype).view(1, 1, 1, 256)
    q = torch.zeros(1, 1, 1, 16, dtype=wide, device=device)
    output = fa3.flash_attn_func(q, q, v)
    torch.testing.assert_close(output, v.to(wide), rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("types", ["all e4m3", "e4m3 cache"])
@pytest.mark.parametrize(("page_size", "queries"), [(1, 1), (16, 3), (32, 257)])
def test_pages_with_nan_past_the_end(device, types, page_size, queries):
    q, k, v = draw_qkv(device, TYPES[types], 2, (queries, 576), (8, 1), (64, 64))
    settings = {"causal": True, "window_size": (512, -1), **draw_descales(device, 2, 1)}
    for x in (k, v):
        x.view(torch.uint8)[:, 563:] = 0xFF
    (keys, table), (values, _) = to_pages(k, page_size), to_pages(v, page_size)
    results = fa3.flash_attn_with_kvcache(
        q, keys, values, cache_seqlens=563, page_table=table, return_softmax_lse=True, **settings
    )
    check(results, q, k[:, :563], v[:, :563], **settings)


def test_a_packed_batch_has_each_sequence_s_descales(device):
    qkv = draw_qkv(device, TYPES["all e4m3"], 3, (70, 70), (4, 2), (32, 32))
    descales, offsets = draw_descales(device, 3, 2), 70 * torch.arange(4, device=device).int()
    output, lse = fa3.flash_attn_varlen_func(
        *(x.flatten(0, 1) for x in qkv),
        offsets,
        offsets,
        70,
        70,
        **descales,
        return_attn_probs=True,
    )
    check((output.view(3, 70, 4, 32), lse.view(4, 3, 70).transpose(0, 1)), *qkv, **descales)


@pytest.mark.parametrize("attend", [fa3.scaled_dot_product_attention, fa3.flex_attention])
def test_other_front_ends(device, attend):
    qkv = draw_qkv(device, TYPES["all e4m3"], 1, (70, 90), (2, 2), (32, 32))
    output = attend(*(x.transpose(1, 2) for x in qkv)).transpose(1, 2)
    assert measure(output, compute(*qkv)[0]) < 3e-3


def test_a_long_sum_does_not_drift(device):
    keys = 2**20 if device == "cuda" else 2**15
    q, k, v = draw_qkv(device, (E4M3, E4M3, BF16), 1, (2, keys), (1, 1), (32, 16))
    v = (v + 1).to(E4M3)
    assert measure(fa3.flash_attn_func(q, k, v, num_splits=1), compute(q, k, v)[0]) < 0.015


@pytest.mark.gpu
@pytest.mark.parametrize("queries", [128, 17000])
def test_16_bit_sums_are_flushed_past_a_million_keys(queries):
    q, k, v = draw("cuda", (1, queries, 1, 32), *[(1, 4_300_000, 1, 32)] * 2)
    output = fa3.flash_attn_func(0 * q, k, v.add_(1))
    assert (output - v.double().mean(1)).abs().max() < 0.008


@pytest.mark.gpu
@pytest.mark.parametrize(("size", "scale"), [(32, None), (32, -1.0), (160, None)])
def test_a_long_sequence_among_short_ones_is_flushed(size, scale):
    keys = torch.tensor([0, 4_300_000, *range(4_300_010, 4_303_000, 10)], device="cuda").int()
    queries = 200 * torch.arange(len(keys), device="cuda").int()
    q, k, v = draw("cuda", (int(queries[-1]), 1, size), *[(int(keys[-1]), 1, size)] * 2)
    output = fa3.flash_attn_varlen_func(
        0 * q, k, v.add_(1), queries, keys, 200, 4_300_000, softmax_scale=scale
    )
    assert (output[:200] - v[:4_300_000].double().mean(0)).abs().max() < 0.008
    assert (output[200] - v[4_300_000:4_300_010].double().mean(0)).abs().max() < 0.016


@pytest.mark.parametrize("types", ["all e4m3", "e4m3 cache", "e5m2 cache", "two 8-bit types"])
def test_many_rows_have_k_and_v_widened_first(device, types):
    qkv = draw_qkv(device, TYPES[types], 1, (260, 70), (16, 1), (32, 80))
    descales = {} if types == "e5m2 cache" else draw_descales(device, 1, 1)
    assert measure(fa3.flash_attn_func(*qkv, **descales), compute(*qkv, **descales)[0]) < 3e-3


@pytest.mark.parametrize("options", ["", "fast-math=false", "batch-invariant", "key-splits=2"])
def test_the_gain_of_f16_weights_leaves_no_trace(device, add_options, options):
    add_options(options)
    q, k, v = draw_qkv(device, TYPES["all e4m3"], 1, (70, 300), (2, 2), (32, 32))
    # A late key outgrows the max by a little, and by far.
    for rise in 1, 8:
        k[0, 280] = (rise * q[0, 0].float()).to(E4M3)
        sinks = torch.tensor([5.0, -math.inf], device=device)
        output, lse = fa3.flash_attn_func(q, k, v, sinks=sinks, return_attn_probs=True)
        exact, of_keys = compute(q, k, v)
        exact_lse = of_keys.logaddexp(sinks[:, None])
        assert measure(output, exact * (of_keys - exact_lse).exp().mT[..., None]) < 3e-3
        torch.testing.assert_close(lse.double(), exact_lse, rtol=1e-3, atol=5e-3)


@pytest.mark.parametrize(
    ("keys", "place", "score"), [(256, 200, 2.5), (16384, 0, 10), (65536, 0, 16)]
)
def test_a_dominant_key_does_not_erase_the_rest(device, keys, place, score):
    q, k, v = (torch.zeros(1, n, 1, 32, device=device) for n in (1, keys, keys))
    q[..., 0], k[:, place, :, 0], v[..., 0], v[:, place, :, :2] = 1, score, 1, torch.arange(2)
    output = fa3.flash_attn_func(*(x.to(E4M3) for x in (q, k, v)), softmax_scale=1)
    own = math.exp(score) / (math.exp(score) + keys - 1)
    assert output.flatten()[:2].tolist() == pytest.approx([1 - own, own], rel=0.006)


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_appending_quantizes_and_does_not_saturate(device, dtype, is_compiled):
    q, k, v = draw_qkv(device, (BF16, dtype, dtype), 2, (3, 40), (4, 2), (32, 32))
    new_k, new_v = draw(device, *[(2, 3, 2, 32)] * 2)
    descales, largest = draw_descales(device, 2, 2), torch.finfo(dtype).max
    descales["v_descale"][1, 1] = 1
    step = 2 ** math.floor(math.log2(largest)) * torch.finfo(dtype).eps
    edge = largest + step * torch.tensor([0.25, 0.5, 0.75, 1e3, math.inf, math.nan])
    new_v[1, 2, 1, :12] = torch.cat([edge, -edge])

    def append(k, v):
        return fa3.flash_attn_with_kvcache(q, k, v, new_k, new_v, cache_seqlens=30, **descales)

    output = (torch.compile(append, fullgraph=True) if is_compiled else append)(k, v)
    for name, cache, new in (("k_descale", k, new_k), ("v_descale", v, new_v)):
        wanted = (new.float() / descales[name][:, None, :, None]).cpu().to(dtype).float()
        stored = cache[:, 30:33].float().cpu()
        torch.testing.assert_close(stored, wanted, rtol=0, atol=0, equal_nan=True)
    assert not v[1, 32, 1, 2:6].float().isfinite().any()
    assert measure(output[0], compute(q, k[:, :33], v[:, :33], **descales)[0][0]) < 3e-3


@pytest.mark.parametrize("is_compiled", [False, True])
def test_appending_8_bit_keys_turns_them_and_divides_by_nothing(device, is_compiled):
    q, k, v = draw_qkv(device, TYPES["all e4m3"], 1, (1, 8), (1, 1), (16, 16))
    sin = torch.ones(8, 8, device=device)
    rotary = {"rotary_cos": 0 * sin, "rotary_sin": sin, "rotary_interleaved": False}
    attend = fa3.flash_attn_with_kvcache
    attend = torch.compile(attend, fullgraph=True) if is_compiled else attend
    attend(q, k, v, q, q, cache_seqlens=5, **rotary, **draw_descales(device, 1, 1))
    first, second = q[:, 0].float().chunk(2, -1)
    assert torch.equal(k[:, 5].float(), torch.cat([-second, first], -1))
    assert torch.equal(v[:, 5].float(), q[:, 0].float())


def test_an_8_bit_query_that_fills_its_range_is_turned_in_16_bits(device):
    _, k, v = draw_qkv(device, TYPES["all e4m3"], 1, (1, 40), (1, 1), (16, 16))
    q, new = torch.full((1, 1, 1, 16), 448.0, device=device).to(E4M3), k[:, :1].clone()
    table, scale = torch.full((40, 8), 0.75, device=device), torch.full((1, 1), 2e-3, device=device)
    output = fa3.flash_attn_with_kvcache(
        q, k, v, new, new, rotary_cos=table, rotary_sin=table, cache_seqlens=39, q_descale=scale
    )
    turned = 2e-3 * torch.tensor([0, 672.0] * 8, device=device).view(q.shape)
    assert measure(output, compute(turned, k, v)[0]) < 3e-3


@pytest.mark.parametrize("scale", [1e-7, 1e6])
def test_scales_of_values_that_an_f16_weight_could_not_hold(device, scale):
    q, k, v = draw_qkv(device, (F16, F16, E4M3), 1, (20, 300), (1, 1), (32, 32))
    scales = scale * torch.linspace(1, 2, 300, device=device)
    function = fa3.compile("""
    !half = tensor<?x32xf16>
    !bytes = tensor<?x32xf8E4M3FN>
    !out = tensor<20x32xf32>
    func.func @attend(%q: !half, %k: !half, %v: !bytes, %scales: tensor<?xf32>) -> !out {
      %empty = tensor.empty() : !out
      %o = attn.attention ins(%q, %k, %v : !half, !half, !bytes) outs(%empty : !out)
          scale(0.17677669) weight {
        %j = attn.index 1
        %scale = tensor.extract %scales[%j] : tensor<?xf32>
        attn.yield %scale : f32
      }
      return %o : !out
    }""")
    output = function(*(x[0, :, 0] for x in (q, k, v)), scales)
    exact, _ = compute(q, k, v.double() * scales.view(-1, 1, 1))
    assert measure(output, exact[0, :, 0]) < 3e-3


def test_small_16_bit_pages_under_an_8_bit_query(device):
    q, k, v = draw_qkv(device, (E4M3, F16, F16), 1, (2, 90), (2, 1), (32, 32))
    (keys, table), (values, _) = to_pages(k, 3), to_pages(v, 3)
    results = fa3.flash_attn_with_kvcache(
        q, keys, values, page_table=table, return_softmax_lse=True
    )
    check(results, q, k, v)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("queries", [3, 256])
def test_any_descale(device, causal, queries):
    qkv = draw_qkv(device, TYPES["e4m3 cache"], 1, (queries, 400), (6, 6), (32, 32))
    factors = torch.tensor([[0.7, 0, -1.3, 1e-20, 1e-11, 3]], device=device)
    settings = {"causal": causal, "k_descale": factors, "v_descale": factors.flip(1)}
    check(fa3.flash_attn_func(*qkv, **settings, return_attn_probs=True), *qkv, **settings)


def test_scales_by_the_block(device):
    q, k, v = draw_qkv(device, TYPES["all e4m3"], 2, (150, 200), (2, 2), (128, 128))
    k_scales = 0.5 + torch.rand(2, 2, 4, generator=torch.manual_seed(0)).to(device)
    v_scales = torch.tensor([2.0, 0.1], device=device)
    function = fa3.compile((Path(__file__).parents[2] / "examples/variants/fp8.mlir").read_text())
    keys = k.double() * k_scales.repeat_interleave(64, 2)[..., :200].mT[..., None]
    exact, _ = compute(q.double() / 2, keys, v.double() * v_scales[:, None], causal=True)
    assert measure(function(q, k, v, 0.5, k_scales, v_scales), exact) < 3e-3


def test_descales_broadcast_and_apply_only_to_8_bit_tensors():
    q, k, v = draw_qkv("cpu", TYPES["e4m3 cache"], 2, (5, 9), (2, 2), (16, 16))
    two = torch.tensor(2.0)
    scaled = fa3.flash_attn_func(q, k, v, q_descale=two, v_descale=two)
    assert torch.equal(scaled, 2 * fa3.flash_attn_func(q, k, v))


@pytest.mark.parametrize(
    ("descale", "message"),
    [
        (torch.ones(2, 4), r"k_descale must broadcast to \[batch, KV heads\], which is \[2, 2\]"),
        (torch.ones(2, 2).half(), "k_descale must be float32"),
        (0.5, "k_descale must be a tensor"),
    ],
)
def test_a_wrong_descale(descale, message):
    qkv = draw_qkv("cpu", TYPES["all e4m3"], 2, (5, 9), (4, 2), (16, 16))
    with pytest.raises((TypeError, ValueError), match=message):
        fa3.flash_attn_func(*qkv, k_descale=descale)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_there_is_no_gradient(is_compiled):
    q, k, v = draw_qkv("cpu", TYPES["e4m3 cache"], 1, (5, 9), (1, 1), (16, 16))
    attend = fa3.flash_attn_func
    attend = torch.compile(attend, backend="aot_eager") if is_compiled else attend
    output = attend(q.requires_grad_(), k, v)
    with pytest.raises(NotImplementedError, match="8-bit floats has no gradients"):
        output.sum().backward()
    with pytest.raises(NotImplementedError, match="8-bit floats has no gradients"):
        fa3.flash_attn_backward(q, q, k, v, q, torch.zeros(1, 1, 5))
