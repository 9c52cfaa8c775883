"""Inputs at the edges of the contract: empty, huge, extreme, strided, concurrent."""

import functools
import math
import threading
from dataclasses import replace

import contract
import fa3
import pytest
import torch
from programs import Attention

FULL, CAUSAL = Attention(), Attention(mask="bottom_right")


@functools.cache
def compiled(attention, options=""):
    return fa3.compile(attention.text(), options=options)


@pytest.fixture(params=["", "block-m=192"], ids=["guard", "guard that backs off"])
def tile(request):
    return request.param


def filled(device, length, value, head_size=128):
    return torch.full((1, length, 1, head_size), value, dtype=torch.bfloat16, device=device)


def run_and_check(attention, *inputs, options=""):
    contract.check(attention, compiled(attention, options)(*inputs), *inputs)


def test_rows_without_a_visible_key(device):
    output, lse = compiled(CAUSAL)(
        filled(device, 34, 0), filled(device, 1, 0), filled(device, 1, 1)
    )
    assert output[0, :, 0].tolist() == [[0] * 128] * 33 + [[1] * 128]
    assert lse.flatten().tolist() == [-math.inf] * 33 + [0]


def test_keys_past_the_end_do_not_count(device):
    output, lse = compiled(FULL)(
        filled(device, 100, 0), filled(device, 100, 0), filled(device, 100, 1)
    )
    assert (output == 1).all()
    assert lse.flatten().tolist() == pytest.approx([math.log(100)] * 100, rel=1e-6)


@pytest.mark.parametrize("attention", [FULL, CAUSAL])
@pytest.mark.parametrize("empty", "bhmn")
@pytest.mark.parametrize("static", [False, True])
def test_a_size_of_zero(device, attention, empty, static):
    sizes = {"b": 2, "h": 2, "m": 200, "n": 200} | {empty: 0}
    attention = replace(attention, static=sizes if static else {})
    inputs = contract.random_inputs(attention, device, **sizes)
    output, lse = compiled(attention)(*inputs)
    assert output.shape == inputs[0].shape
    assert (output == 0).all()
    assert lse.isneginf().all()


def test_the_rounding_of_a_huge_shift_does_not_overflow(device):
    x = filled(device, 1, 133120, head_size=64)
    output, _ = compiled(Attention(head_size=64))(x, x, x)
    assert torch.equal(output, x)


def test_very_negative_scores(device):
    q, k, v = filled(device, 5, 0), filled(device, 300, 0), torch.randn_like(filled(device, 300, 0))
    q[..., 0], k[..., 0], k[:, 0, :, 0] = 100, -1000, -950
    output, _ = compiled(Attention(scale=1.0))(q, k, v)
    assert torch.equal(output, v[:, :1].expand_as(output))


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
@pytest.mark.parametrize("scale", [0.0, -1.0, 1.0, 30.0, 1e4, 1e12, 1e30])
def test_any_scale(device, tile, dtype, scale):
    attention = replace(CAUSAL, dtype=dtype, scale=scale)
    # Whole numbers give exact scores, so that the reference agrees on ties.
    q, k, v = contract.random_inputs(attention, device, b=1, m=300, n=700)
    run_and_check(attention, *(x.float().round().to(x.dtype) for x in (q, k)), v, options=tile)


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
@pytest.mark.parametrize("profile", ["climbing", "late outlier", "dominant first"])
def test_scores_that_move_the_max(device, tile, dtype, profile):
    attention = Attention(dtype=dtype)
    q, k, v = contract.random_inputs(attention, device, b=1, m=200, n=2000)
    q[..., 0] = 8
    if profile == "climbing":
        k[..., 0] = torch.linspace(0, 100, 2000, device=device)[:, None]
    else:
        k[:, 0 if profile == "dominant first" else 1900, :, 0] = 500
    run_and_check(attention, q, k, v, options=tile)


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
@pytest.mark.parametrize("first_tile", [-math.inf, -1e9, -30.0])
def test_a_first_tile_that_gives_no_usable_max(device, dtype, first_tile):
    code = "%read = tensor.extract %bias[%j] : tensor<?xf32>\n%new = arith.addf %score, %read : f32"
    attention = Attention(dtype=dtype, arguments=("%bias: tensor<?xf32>",), score=code)
    inputs = contract.random_inputs(attention, device, b=1, m=70, n=600)
    bias = torch.zeros(600, device=device)
    bias[:200] = first_tile
    results = compiled(attention)(*inputs, bias)
    contract.check(attention, results, *inputs, modify=lambda scores, *_: scores + bias)


@pytest.mark.parametrize("step", [0.5, 2.5, 5.4, 5.6, 11.0, 11.2, 89.0])
def test_f16_weights_near_overflow(device, tile, step):
    """Each key tile is `step` above the last. An f16 overflows at e^11.09, and an f32 at e^88.7."""
    attention = Attention(dtype="f16", scale=1.0)
    q, k, v = contract.random_inputs(attention, device, b=1, m=70, n=640)
    q, k = q / 16, k / 16
    q[..., 0], k[..., 0] = 1, (torch.arange(640, device=device) // 128 * step)[:, None]
    run_and_check(attention, q, k, (v.float().clamp(-1, 1) * 60000).half(), options=tile)


def test_a_rows_bits_do_not_depend_on_whether_its_neighbours_trip_the_guard(device, tile):
    q, k, v = contract.random_inputs(FULL, device, b=1, m=64, n=1000)
    loud = q.clone()
    loud[:, ::2] *= 50
    calm, mixed = compiled(FULL, tile)(q, k, v), compiled(FULL, tile)(loud, k, v)
    assert torch.equal(calm[0][:, 1::2], mixed[0][:, 1::2])
    assert torch.equal(calm[1][..., 1::2], mixed[1][..., 1::2])


@pytest.mark.parametrize("mask", ["top_left", "bottom_right"])
@pytest.mark.parametrize(("queries", "keys"), [(400, 400), (200, 81), (70, 480), (500, 160)])
def test_a_key_loop_that_starts_at_the_diagonal(device, mask, queries, keys):
    attention = Attention(mask=mask)
    inputs = contract.random_inputs(attention, device, b=1, m=queries, n=keys)
    run_and_check(attention, *inputs, options="block-m=192")


@pytest.mark.gpu
@pytest.mark.parametrize("head_size", [64, 128])
def test_a_long_sequence_has_the_same_bits_in_any_batch(head_size):
    attention = replace(CAUSAL, head_size=head_size)
    q, k, v = contract.random_inputs(attention, "cuda", b=3, h=9, m=6200, n=6333)
    q *= 8
    alone = compiled(attention)(q[1:2], k[1:2], v[1:2])
    contract.check(attention, alone, q[1:2], k[1:2], v[1:2])
    assert torch.equal(compiled(attention)(q, k, v)[0][1:2], alone[0])


def test_long_runs_of_empty_work_items(device):
    attention = Attention(head_size=64, mask="100")
    run_and_check(attention, *contract.random_inputs(attention, device, b=1, h=1, m=8192, n=128))


@pytest.mark.parametrize("attention", [FULL, CAUSAL])
@pytest.mark.parametrize("keys", [1, 127, 128, 129])
def test_one_key_and_about_one_tile(device, attention, keys):
    run_and_check(attention, *contract.random_inputs(attention, device, b=1, m=128, n=keys))


def test_huge_values(device):
    q, k, v = contract.random_inputs(FULL, device, b=1, m=200, n=5000)
    run_and_check(FULL, q, k, v.clamp(-1, 1) * 1e30)


def test_a_nan_reaches_only_the_rows_that_see_it(device):
    q, k, v = contract.random_inputs(CAUSAL, device, b=1, h=1, m=400, n=400)
    k[0, 250, 0, 7] = math.nan
    output, lse = compiled(CAUSAL)(q, k, v)
    assert output[0, 250:].isnan().all()
    assert lse[0, 0, 250:].isnan().all()
    assert output[0, :250].isfinite().all()


def test_memory_around_the_operands_is_not_read(device):
    inputs = contract.random_inputs(CAUSAL, device, m=130, n=201)
    views = []
    for x in inputs:
        padded = x.new_full([size + 8 for size in x.shape], math.nan)
        views.append(padded[tuple(slice(size) for size in x.shape)].copy_(x))
    assert all(map(torch.equal, compiled(CAUSAL)(*views), compiled(CAUSAL)(*inputs)))


def test_views_that_tma_can_and_cannot_address(device):
    q, k, v = contract.random_inputs(CAUSAL, device, m=130, n=201)
    offset = q.new_empty(q.numel() + 1)[1:].view_as(q).copy_(q)
    odd_stride = k.new_empty((2, 201, 2, 129))[..., :128].copy_(k)
    run_and_check(CAUSAL, offset, odd_stride, v)
    run_and_check(CAUSAL, q, k[:1, :, :1].expand_as(k), v[:1, :, :1].expand_as(v))
    run_and_check(CAUSAL, q, k, v)


@pytest.mark.gpu
@pytest.mark.parametrize("options", ["", "persist=0"])
@pytest.mark.parametrize("sizes", [{"b": 65536 + 1, "h": 1}, {"b": 1, "h": 70000}])
def test_more_batches_or_heads_than_a_grid_dimension(options, sizes):
    inputs = contract.random_inputs(CAUSAL, "cuda", m=4, n=4, **sizes)
    contract.check(CAUSAL, fa3.compile(CAUSAL.text(), options=options)(*inputs), *inputs)


@pytest.mark.gpu
def test_tensors_past_two_to_the_31_elements():
    x = torch.randn((1100, 128, 128, 128), dtype=torch.bfloat16, device="cuda")
    output, lse = compiled(CAUSAL)(x, x, x)
    for part in (slice(1), slice(-1, None)):
        contract.check(CAUSAL, (output[part], lse[part]), x[part], x[part], x[part])


@pytest.mark.gpu
def test_streams_threads_and_graphs_give_the_same_bits():
    function = compiled(CAUSAL)
    cases = [contract.random_inputs(CAUSAL, "cuda", seed, h=8, m=900, n=900) for seed in (0, 1)]
    serial = [function(*inputs)[0] for inputs in cases]
    torch.cuda.synchronize()
    rounds = [[], []]

    def work(which):
        with torch.cuda.stream(torch.cuda.Stream()):
            rounds[which] += [function(*cases[which])[0] for _ in range(100)]

    threads = [threading.Thread(target=work, args=(which,)) for which in (0, 1)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    torch.cuda.synchronize()
    for outputs, expected in zip(rounds, serial, strict=True):
        assert sum(torch.equal(output, expected) for output in outputs) == 100

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed, _ = function(*cases[0])
    for captured, other in zip(*cases, strict=True):
        captured.copy_(other)
    graph.replay()
    assert torch.equal(replayed, serial[1])


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["f16", "bf16"])
@pytest.mark.parametrize("head_size", [64, 128])
@pytest.mark.parametrize("mask", [None, "top_left"])
def test_rms_error_is_close_to_cudnns(dtype, head_size, mask, record_property):
    from torch.nn.attention import SDPBackend, sdpa_kernel

    attention = Attention(dtype=dtype, head_size=head_size, layout="bhsd", mask=mask)
    inputs = contract.random_inputs(attention, "cuda", h=4, m=2048, n=2048)
    scale = attention.constant_scale
    exact, _ = contract.compute(attention, *inputs, scale, torch.float64, torch.float64)
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        peer = torch.nn.functional.scaled_dot_product_attention(*inputs, is_causal=bool(mask))
    ratio = ((compiled(attention)(*inputs)[0] - exact).norm() / (peer - exact).norm()).item()
    record_property("rms_ratio", ratio)
    assert ratio <= 1.1
