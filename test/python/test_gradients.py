"""The gradients of Q, K and V, through each function and for each kind of variant."""

import functools
import math
import random

import fa3
import pytest
import torch
import torch.nn.functional as F
from contract import draw, largest
from gradient_contract import attend_densely, check, differentiate, draw_qkv, heads_first, within
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import BlockMask, create_block_mask


@pytest.mark.parametrize(
    ("sizes", "dtype"),
    [
        ((64, 64), torch.float16),
        ((72, 72), torch.bfloat16),
        ((128, 128), torch.bfloat16),
        ((192, 128), torch.float16),
        ((256, 256), torch.bfloat16),
        ((20, 7), torch.float16),
    ],
)
def test_head_sizes(device, sizes, dtype):
    qkv = draw_qkv(device, 1, (4, 2), (250, 250), sizes, dtype)
    check(heads_first(fa3.flash_attn_func, causal=True), qkv, mask_mod=within(250, 0))


@pytest.mark.parametrize("seed", range(8))
def test_random_shapes_and_windows(device, seed):
    pick = random.Random(seed)
    queries, keys = pick.choice([1, 63, 129, 300]), pick.choice([1, 64, 130, 270])
    left, right, cap = pick.randrange(200), pick.randrange(1, 100), [0.0, 5.0][seed % 2]
    qkv = draw_qkv(device, 2, [(2, 2), (3, 1)][seed // 2 % 2], (queries, keys), (32, 32))
    gradients = draw(device, qkv[0].shape) + draw(device, qkv[0].shape[:3], dtype=torch.float32)
    check(
        heads_first(fa3.flash_attn_func, window_size=(left, right), softcap=cap, softmax_scale=0.2),
        qkv,
        gradients,
        mask_mod=within(left, right, keys - queries),
        score_mod=(lambda s, *_: cap * (s / cap).tanh()) if cap else None,
        scale=0.2,
    )


@pytest.fixture(params=["recompute", "stored", "ordered", "unordered"])
def makes_dq(request, add_options):
    """Pins how the functions make dQ."""
    add_options(f"query-gradient={request.param}")


@pytest.mark.parametrize(
    ("size", "heads", "lengths", "window", "cap"),
    [
        (64, (2, 2), (300, 270), (-1, 0), 0.0),
        (128, (2, 1), (130, 400), (100, 20), 0.0),
        (24, (1, 1), (200, 200), (-1, -1), 5.0),
        (256, (2, 1), (70, 131), (60, 0), 5.0),
    ],
)
@pytest.mark.usefixtures("makes_dq")
def test_each_way_to_dq(device, size, heads, lengths, window, cap):
    qkv = draw_qkv(device, 1, heads, lengths, (size, size))
    check(
        heads_first(fa3.flash_attn_func, window_size=window, softcap=cap),
        qkv,
        mask_mod=within(*[999 if x < 0 else x for x in window], lengths[1] - lengths[0]),
        score_mod=(lambda s, *_: cap * (s / cap).tanh()) if cap else None,
    )


def stop(x):
    with torch.no_grad():
        return x * x


def write_unseen(s):
    rounded, clamped, scaled = s + 0, s + 0, s + 0
    rounded.detach().round_()
    view = scaled.data
    scaled *= 0.5
    with torch.no_grad():
        clamped.clamp_(-1, 1)
        copy = s.clone()
    return rounded + clamped * 0.5 + scaled + view * 0.25 + copy / 8


SCORES = {
    "exponentials": lambda s: (s / 4).exp() + (s / 4).exp2() - (s / 4).expm1() * 0.5,
    "logarithms": lambda s: (
        (s * s + 1).log() + (s * s + 2).log2() - (s.abs() + 1).log10() + (s * s).log1p()
    ),
    "roots": lambda s: (
        (s * s + 1).sqrt() + (s * s + 1).rsqrt() + (s * s + 1) ** 0.3 + 1.5**s / (s * s + 2)
    ),
    "circular": lambda s: (
        s.sin() + s.cos() * 0.5 + (s / 9).tan() + s.atan() + torch.atan2(s, s * s + 1)
    ),
    "inverses": lambda s: (
        (s / 9).asin() - (s / 9).acos() + s.asinh() + (s / 9).atanh() + (s * s + 2).acosh()
    ),
    "hyperbolic": lambda s: (s / 3).sinh() + (s / 3).cosh() + s.tanh() + s.erf() - s.erfc(),
    "activations": lambda s: F.gelu(s) + F.silu(s) + F.mish(s) + F.softplus(s) + F.logsigmoid(s),
    "saturated": lambda s: (s * 99 - 900).sigmoid() + F.mish(s + 200) - 200 + F.silu(s - 200),
    "kinks": lambda s: (
        F.relu(s) + s.clamp(0, 1) + 2 * s.abs() + F.hardtanh(s) + s.maximum(-s * 0.5)
    ),
    "steps": lambda s: s.floor() * s / 4 + s % 0.75 + torch.fmod(s, 1.25) + s.copysign(s - 1),
    "ties": lambda s: (
        (torch.fmax(s, s * 0) + torch.fmin(s * 0 + 1, s) + (s * 0).detach() ** s.abs())
        + torch.atan2(s, (s * 0).detach())
    ),
    "choices": lambda s: torch.where(s > 1, (s * s).sqrt(), s * 2),
    "detached": lambda s: s + (s.round() - s).detach() + s.data * 0.5 + stop(s) / 8,
    "written in place": write_unseen,
    "types": lambda s: (s.double() * s.double()).float() / 4 + s.half(),
    "constant": lambda s: s.floor(),
}


@pytest.mark.parametrize("name", SCORES)
def test_derivatives(device, name):
    # Products of quarters are exact, and often land on a kink.
    q, k, v = draw_qkv(device, 1, (1, 1), (40, 50), (16, 16), torch.float16)
    qkv = (q * 2).round() / 2, (k * 2).round() / 2, v

    def score_mod(s, *_):
        return SCORES[name](s)

    def safely(s, *_):
        # Autograd multiplies the NaN of a side that is not chosen by 0.
        return torch.where(s > 1, s, s * 2) if name == "choices" else score_mod(s).to(s.dtype)

    check(lambda *x: fa3.flex_attention(*x, score_mod), qkv, score_mod=safely)


def test_a_huge_derivative_at_a_key_without_weight(device):
    q, k, v = draw_qkv(device, 1, (1, 1), (2, 4), (64, 64))
    q[..., 0], k[0, 0, 1] = 1, 0
    k[0, 0, 1, 0] = 87 * 8

    def score_mod(s, *_):
        return s - s.exp()

    gradients = [x * 100 for x in draw(device, q.shape)]
    attend = functools.partial(fa3.flex_attention, score_mod=score_mod)
    check(attend, [q, k, v], gradients, score_mod=score_mod)


def test_a_score_by_position(device):
    qkv = draw_qkv(device, 1, (1, 1), (1025, 1025), (16, 16))

    def score_mod(s, b, h, i, j):
        return s + (i - j)

    check(lambda *x: fa3.flex_attention(*x, score_mod), qkv, score_mod=score_mod)


def test_a_score_that_reads_tensors(device):
    qkv = draw_qkv(device, 2, (4, 2), (150, 140), (32, 32))
    heat, rows, columns = draw(device, (4,), (150,), (2, 140), dtype=torch.float32)
    documents = torch.arange(150, device=device) // 40

    def score_mod(s, b, h, i, j):
        return s * heat[h] + s * rows[i] / 4 + columns[b, j]

    def mask_mod(b, h, i, j):
        return documents[i] == documents[j]

    check(
        lambda *x: fa3.flex_attention(*x, score_mod, enable_gqa=True, mask_mod=mask_mod),
        qkv,
        score_mod=score_mod,
        mask_mod=mask_mod,
    )


@pytest.mark.parametrize("dtype", [torch.bool, torch.bfloat16, torch.float32])
def test_dense_masks(device, dtype):
    qkv = draw_qkv(device, 2, (2, 2), (150, 203), (32, 32))
    (bias,) = draw(device, (2, 1, 150, 203), dtype=torch.float32)
    bias = bias.masked_fill(bias < -1, -math.inf).index_fill(
        2, torch.tensor(7).to(device), -math.inf
    )
    mask = bias > 0 if dtype == torch.bool else bias.to(dtype)
    added = mask.float().log() if dtype == torch.bool else mask
    dq, _, _ = check(
        lambda *x: fa3.scaled_dot_product_attention(*x, mask),
        qkv,
        score_mod=lambda s, *_: s + added,
    )
    assert not dq[:, :, 7].any()


@pytest.mark.parametrize("block_size", [128, (64, 16), 50])
def test_lists_of_blocks(device, block_size):
    qkv = draw_qkv(device, 2, (4, 2), (300, 330), (16, 16))

    def mask_mod(b, h, i, j):
        return (j <= i + 40 * h) & (j // 130 != 1 + b)

    blocks = create_block_mask(mask_mod, 2, 4, 300, 330, device, block_size)
    check(
        lambda *x: fa3.flex_attention(*x, block_mask=blocks, enable_gqa=True),
        qkv,
        mask_mod=mask_mod,
    )


@pytest.mark.parametrize("block_size", [(128, 128), (64, 32)])
def test_lists_that_no_function_describes(device, block_size):
    qkv = draw_qkv(device, 1, (2, 2), (256, 384), (16, 16))
    (noise,) = draw(device, (1, 1, 256 // block_size[0], 384 // block_size[1]))
    counts, indices = (noise > 0).sum(-1).int(), noise.argsort(-1, descending=True).int()
    blocks = BlockMask.from_kv_blocks(counts, indices, BLOCK_SIZE=block_size)
    check(
        lambda *x: fa3.flex_attention(*x, block_mask=blocks),
        qkv,
        mask_mod=lambda b, h, i, j: noise[0, 0, i // block_size[0], j // block_size[1]] > 0,
    )


@pytest.mark.parametrize(
    ("query_offsets", "key_offsets", "tokens", "window"),
    [
        ([0, 76, 110, 256], [0, 1, 2, 3], (256, 3), (-1, 0)),
        ([0, 0, 0, 1023], [0, 0, 1, 2046], (1023, 2046), (-1, 0)),
        ([0, 144, 432, 944], [0, 144, 432, 944], (946, 946), (-1, 0)),
        ([5, 305, 305, 450], [3, 200, 230, 500], (460, 500), (64, 3)),
    ],
)
@pytest.mark.parametrize("way", ["recompute", "ordered"])
def test_packed_sequences(device, add_options, way, query_offsets, key_offsets, tokens, window):
    add_options(f"query-gradient={way}")
    qkv = draw_qkv(device, 1, (2, 1), tokens, (16, 16))
    (d_output,) = draw(device, qkv[0].shape)
    offsets = [
        torch.tensor(x, dtype=torch.int32, device=device) for x in (query_offsets, key_offsets)
    ]
    for x, used in zip((d_output, *qkv), (query_offsets,) * 2 + (key_offsets,) * 2, strict=True):
        x[:, :, : used[0]] = x[:, :, used[-1] :] = math.nan

    def attend(*inputs):
        packed = [x[0].transpose(0, 1) for x in inputs]
        output = fa3.flash_attn_varlen_func(*packed, *offsets, 0, 0, window_size=window)
        return output.transpose(0, 1)[None]

    def mask_mod(b, h, i, j):
        own, other = [
            torch.bucketize(x.contiguous(), y, right=True)
            for x, y in zip((i, j), offsets, strict=True)
        ]
        shift = (offsets[1] - offsets[0])[own.clamp(max=3)]
        is_near = within(9999 if window[0] < 0 else window[0], window[1], shift)(b, h, i, j)
        return (own == other) & (own > 0) & (own < 4) & is_near

    gradients = check(attend, qkv, [d_output], mask_mod=mask_mod)
    for x, gradient in zip(qkv, gradients, strict=True):
        assert not gradient[x.isnan()].any()


@pytest.mark.parametrize("way", ["recompute", "ordered"])
def test_padding_on_both_sides(device, add_options, way):
    add_options(f"query-gradient={way}")
    qkv = draw_qkv(device, 3, (2, 1), (70, 400), (16, 16))
    starts, ends = torch.tensor([[0, 131, 7], [400, 390, 7]], dtype=torch.int32, device=device)
    keys = torch.arange(400, device=device)
    is_padding = ((keys < starts[:, None]) | (keys >= ends[:, None]))[:, None]
    qkv[1][is_padding] = qkv[2][is_padding] = math.nan

    def attend(*inputs):
        q, k, v = [x.transpose(1, 2) for x in inputs]
        settings = {"cache_seqlens": ends, "cache_leftpad": starts, "window_size": (200, 0)}
        return fa3.flash_attn_with_kvcache(q, k, v, **settings).transpose(1, 2)

    def mask_mod(b, h, i, j):
        return (j >= starts[b]) & within(200, 0, ends[b] - 70)(b, h, i, j)

    _, dk, dv = check(attend, qkv, mask_mod=mask_mod)
    assert not dk[is_padding].any()
    assert not dv[is_padding].any()


def test_appended_tokens(device):
    """One new token belongs to no sequence, and the second sequence has no room for its own."""
    q, k, v = draw_qkv(device, 1, (1, 1), (2, 5), (16, 16))
    caches = draw(device, *[(2, 6, 1, 16)] * 2)
    lengths, offsets = (torch.tensor(x, device=device) for x in ([3, 5], [0, 2, 4]))

    def append(q, k, v):
        arguments = *[x.clone() for x in caches], k[0, 0, :, None], v[0, 0, :, None]
        output = fa3.flash_attn_with_kvcache(
            q.transpose(1, 2).expand(2, -1, -1, -1),
            *arguments,
            cache_seqlens=lengths,
            cu_seqlens_k_new=offsets,
        )
        return output[:1].transpose(1, 2)

    def join(q, *news):
        pairs = zip(caches, news, strict=True)
        k, v = [torch.cat([x[:1, :3].transpose(1, 2), y[:, :, :2]], 2) for x, y in pairs]
        return fa3.scaled_dot_product_attention(q, k, v)

    actual, expected = (differentiate(x, (q, k, v), [q])[1:] for x in (append, join))
    torch.testing.assert_close(actual, expected)


def test_one_token(device):
    qkv = [3 * x for x in draw_qkv(device, 1, (1, 1), (1, 1), (16, 16), torch.float16)]
    dq, dk, dv = differentiate(fa3.flash_attn_func, qkv, [torch.ones_like(qkv[0])])
    assert largest(dq) < 1e-5
    assert largest(dk) < 1e-5
    assert (dv == 1).all()


@pytest.mark.parametrize("level", [-128, 600, -3e4])
def test_scores_far_from_zero(device, level):
    q, k, v = draw_qkv(device, 1, (32, 32), (1, 128), (16, 16))
    q[..., 0], k[..., 0] = 4, level
    # The keys share a large component, for which docs/numerics.md gives dQ a wider bound.
    check(fa3.scaled_dot_product_attention, (q, k, v), factors=(4, 2, 2))


def test_a_row_of_the_lowest_bias_stays_finite(device):
    qkv = draw_qkv(device, 1, (1, 1), (8, 8), (16, 16))
    bias = torch.zeros(8, 8, device=device).index_fill(
        0, torch.tensor(0).to(device), torch.finfo().min
    )
    (d_output,) = draw(device, qkv[0].shape)
    d_output[:, :, 0] = 0
    check(lambda *x: fa3.scaled_dot_product_attention(*x, bias), qkv, [d_output])


def test_the_gradient_of_a_sum_has_no_strides(device):
    qkv = draw_qkv(device, 2, (2, 2), (70, 70), (16, 16))
    ones = qkv[0].new_ones(()).expand(qkv[0].shape)
    dense = check(fa3.scaled_dot_product_attention, qkv, [ones.contiguous()])
    assert all(
        map(torch.equal, dense, differentiate(fa3.scaled_dot_product_attention, qkv, [ones]))
    )


@pytest.mark.parametrize("lengths", [(0, 5), (5, 0)])
def test_no_queries_or_no_keys(device, lengths):
    qkv = draw_qkv(device, 2, (2, 2), lengths, (16, 16))
    gradients = differentiate(fa3.scaled_dot_product_attention, qkv, [torch.ones_like(qkv[0])])
    assert [x.shape for x in gradients] == [x.shape for x in qkv]
    assert not any(x.any() for x in gradients)


def test_merged_parts(device):
    qkv = draw_qkv(device, 1, (2, 2), (70, 200), (16, 16))
    gradients = draw(device, qkv[0].shape) + draw(device, qkv[0].shape[:3], dtype=torch.float32)

    def attend(*inputs):
        q, k, v = [x.transpose(1, 2) for x in inputs]
        parts = [
            fa3.flash_attn_func(q, k[:, part], v[:, part], return_attn_probs=True)
            for part in (slice(90), slice(0), slice(90, None))
        ]
        output, lse = fa3.merge_attention(*zip(*parts, strict=True))
        return output.transpose(1, 2), lse

    actual = differentiate(attend, qkv, gradients)
    expected = differentiate(heads_first(fa3.flash_attn_func), qkv, gradients)
    torch.testing.assert_close(actual, expected, atol=8e-3, rtol=2e-2)


@pytest.mark.parametrize("is_packed", [False, True])
def test_parts_of_the_keys_from_an_outside_lse(device, is_packed):
    q, k, v, d_output = draw(device, (1, 20, 4, 16), *[(1, 30, 2, 16)] * 2, (1, 20, 4, 16))
    attend = functools.partial(fa3.flash_attn_func, softcap=5.0, return_attn_probs=True)
    expected, (output, lse) = differentiate(attend, (q, k, v), [d_output]), attend(q, k, v)
    parts = []
    for keys in (slice(0, 12), slice(12, 30)):
        given = [d_output, q, k[:, keys], v[:, keys], output, lse]
        if is_packed:
            offsets = [torch.tensor([0, x.shape[1]], device=device) for x in given[1:3]]
            given = [x[0] for x in given] + offsets
        gradients = fa3.flash_attn_backward(*given, softcap=5.0)
        parts.append([x[None] if is_packed else x for x in gradients])
    dq, dk, dv = zip(*parts, strict=True)
    actual = sum(dq), torch.cat(dk, 1), torch.cat(dv, 1)
    torch.testing.assert_close(actual, expected, atol=0.01, rtol=0.02)


def test_inference_compiles_no_backward_pass():
    (x,) = draw("cpu", (1, 4, 1, 16))
    with fa3.record_kernels() as calls:
        output = fa3.flash_attn_func(x.requires_grad_(), x, x)
        assert ["attn.backward" in call.ir for call in calls] == [False]
        output.sum().backward()
    assert ["attn.backward" in call.ir for call in calls] == [False, True]


def test_a_neighbour_s_scores_change_no_bit(device):
    q, k, v = draw(device, *[(40, 1, 16)] * 3)
    offsets = torch.tensor([0, 21, 40], dtype=torch.int32, device=device)

    def attend(*qkv):
        return fa3.flash_attn_varlen_func(*qkv, offsets, offsets, 0, 0, softmax_scale=0.3)

    expected = differentiate(attend, (q, k, v), [v])
    q[21:] *= 1000
    for x, y in zip(differentiate(attend, (q, k, v), [v]), expected, strict=True):
        assert torch.equal(x[:21], y[:21])


@pytest.mark.gpu
@pytest.mark.parametrize("size", [64, 128])
def test_the_rms_error_is_close_to_cudnn_s(size):
    *qkv, d_output = draw("cuda", *[(2, 4, 1024, size)] * 4)
    exact = differentiate(
        lambda *x: attend_densely(*x, torch.float64, mask_mod=within(1024, 0)),
        [x.double() for x in qkv],
        [d_output.double()],
    )
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        ours, theirs = (
            differentiate(functools.partial(attend, is_causal=True), qkv, [d_output])
            for attend in (fa3.scaled_dot_product_attention, F.scaled_dot_product_attention)
        )
    for x, y, wanted in zip(ours, theirs, exact, strict=True):
        assert (x - wanted).norm() <= 1.1 * (y - wanted).norm()


@pytest.mark.gpu
def test_keys_that_lie_far_apart():
    q, stored = draw("cuda", (700, 1, 1, 128), (24000, 700, 128))
    k = stored.permute(1, 0, 2)[:, None]
    dq, dk, dv = differentiate(fa3.scaled_dot_product_attention, (q, k, k), [q])
    last = check(fa3.scaled_dot_product_attention, (q[-1:], k[-1:], k[-1:]), [q[-1:]])
    torch.testing.assert_close((dq[-1:], dk[-1:], dv[-1:]), last, atol=1e-3, rtol=2e-2)
