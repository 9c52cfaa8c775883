"""Dropout makes the draws that docs/training.md defines, forward and backward."""

import types

import fa3
import numpy as np
import pytest
import torch
from contract import draw, largest
from gradient_contract import attend_densely, check, differentiate, draw_qkv, within
from torch.utils.checkpoint import checkpoint

sdpa = fa3.scaled_dot_product_attention


def split_mix(x):
    x = x + 0x9E3779B97F4A7C15
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
    x = (x ^ x >> 27) * 0x94D049BB133111EB
    return x ^ x >> 31


def philox(first, second, key):
    for number in range(7):
        product = first * 0xD256D193
        first, second = (
            (product >> 32 ^ second ^ key + number * 0x9E3779B9) % 2**32,
            product % 2**32,
        )
    return first, second


def get_factors(seed, rate, shape):
    """For [batch, heads, queries, keys]."""
    b, h, i, j = np.indices(shape, np.uint64, sparse=True)
    stream = split_mix(split_mix(split_mix(np.array([seed], np.uint64)) ^ b) ^ h)
    words = philox((i - (i & 8)) ^ stream >> 32, j - (j & 8), stream % 2**32)
    draws = (np.where(j & 8, words[1], words[0]) >> 2 * (i & 8)) % 2**16
    threshold = round(rate * 2**16)
    return torch.tensor((draws >= threshold) * 2**16 / max(1, 2**16 - threshold)).float()


def foresee(rate, shape, device):
    """Returns the factors of the first call after `torch.manual_seed(7)`."""
    torch.manual_seed(7)
    return get_factors(torch.randint(2**62, (1,), device=device).item(), rate, shape).to(device)


def seeded(function, *settings, **named):
    def call(*qkv):
        torch.manual_seed(7)
        return function(*qkv, *settings, **named)

    return call


def check_output(output, qkv, **variant):
    exact = attend_densely(*[x.double() for x in qkv], torch.float64, **variant)[0]
    plain = attend_densely(*[x.float() for x in qkv], output.dtype, **variant)[0]
    rounding = torch.finfo(output.dtype).eps / 2 * largest(exact)
    assert largest(output - exact) <= 2 * largest(plain.to(output.dtype) - exact) + rounding


def test_the_generators_give_their_published_values():
    assert philox(0, 0, 0) == (0x257A3673, 0xCD26BE2A)
    assert philox(0x243F6A88, 0x85A308D3, 0x13198A2E) == (0xBEDBBE6B, 0xE4C770B3)
    assert split_mix(np.zeros(1, np.uint64)) == 0xE220A8397B1DCDAF


def test_draws_are_uniform_and_unrelated():
    kept = get_factors(1, 0.25, (2, 2, 512, 512)).sign().double() - 0.75
    error = 5 * kept.numel() ** -0.5
    assert abs(kept.mean()) < error * kept.std()
    others = [kept.roll(step, dim) for dim in (2, 3) for step in (1, 8, 16)]
    others += [kept.flip(0), kept.flip(1), kept.mT, get_factors(2, 0.25, kept.shape).sign() - 0.75]
    for other in others:
        assert abs((kept * other).mean()) < 2 * error * kept.var()


@pytest.mark.parametrize(
    ("heads", "lengths", "size", "dtype", "rate", "is_causal"),
    [
        ((2, 2), (150, 150), 64, torch.bfloat16, 0.1, True),
        ((4, 2), (70, 200), 128, torch.float16, 0.5, False),
        ((1, 1), (40, 90), 256, torch.bfloat16, 0.9, False),
        ((4, 1), (3, 1100), 16, torch.float16, 0.25, False),  # Heads are packed, and keys split.
    ],
)
def test_output_and_gradients(device, heads, lengths, size, dtype, rate, is_causal):
    qkv = draw_qkv(device, 2, heads, lengths, (size, size), dtype)
    attend = seeded(sdpa, None, rate, is_causal, enable_gqa=True)
    variant = {
        "weight": foresee(rate, (2, heads[0], *lengths), device),
        "mask_mod": within(9999, 0) if is_causal else None,
    }
    check_output(attend(*qkv), qkv, **variant)
    check(attend, qkv, **variant)


def test_beside_a_bias(device):
    *qkv, bias = draw(device, *[(1, 2, 80, 16)] * 3, (80, 80))
    attend = seeded(sdpa, bias, 0.3)
    variant = {"weight": foresee(0.3, (1, 2, 80, 80), device), "score_mod": lambda s, *_: s + bias}
    check_output(attend(*qkv), qkv, **variant)
    check(attend, qkv, **variant)


def test_a_large_factor_on_a_late_score_stays_finite_in_f16(device):
    """With a max that lags by 2^7.9, the weight of a kept key would be 240000."""
    q, k = torch.zeros(2, 1, 1, 256, 16, dtype=torch.float16, device=device)
    q[..., 0], k[:, :, 128:, 0] = 1, 5.5
    qkv = q, k, torch.ones_like(k)
    weight = foresee(0.999, (1, 1, 256, 256), device)
    assert weight[..., 128:].any()
    check_output(seeded(sdpa, None, 0.999, scale=1.0)(*qkv), qkv, weight=weight, scale=1.0)


def test_a_rate_of_one_drops_everything(device):
    qkv = draw(device, *[(1, 2, 80, 16)] * 3)
    assert not sdpa(*qkv, dropout_p=1).any()
    gradients = differentiate(lambda *x: sdpa(*x, dropout_p=1), qkv, qkv[:1])
    assert not any(x.any() for x in gradients)


@pytest.mark.parametrize("rate", [-0.1, 1.5, float("nan")])
def test_a_rate_out_of_range(device, rate, request):
    qkv = draw(device, *[(1, 8, 1, 128)] * 3)
    with pytest.raises(ValueError, match="dropout_p must be"):
        sdpa(*qkv, dropout_p=rate)
    example = request.path.parents[2] / "examples" / "variants" / "dropout.mlir"
    seed = torch.zeros(1, dtype=torch.int64, device=device)
    assert (
        fa3.compile(example.read_text(), options="key-splits=1 block-m=64")(*qkv, seed, rate)
        .isnan()
        .all()
    )


def test_each_call_and_head_has_its_own_draws(device):
    qkv = [x.expand(1, 2, 80, 16) for x in draw(device, *[(80, 16)] * 3)]
    first, second = sdpa(*qkv, dropout_p=0.5), sdpa(*qkv, dropout_p=0.5)
    assert not torch.equal(first, second)
    assert not torch.equal(first[:, 0], first[:, 1])


def test_jagged_sequences_count_from_their_starts(device):
    values, offsets = draw(device, *[(100, 2, 16)] * 3), torch.tensor([0, 37, 100], device=device)
    nested = [torch.nested.nested_tensor_from_jagged(x, offsets).transpose(1, 2) for x in values]
    output = seeded(sdpa, None, 0.4)(*nested).transpose(1, 2).values()
    last = [x[None, 37:].transpose(1, 2) for x in (output, *values)]
    check_output(last[0], last[1:], weight=foresee(0.4, (2, 2, 63, 63), device)[1:])


def test_checkpointing_and_torch_compile_keep_the_draws(device):
    *qkv, gradient = draw(device, *[(1, 2, 80, 16)] * 4)
    expected = differentiate(seeded(sdpa, None, 0.5), qkv, [gradient])
    for function in (
        lambda *x: checkpoint(sdpa, *x, use_reentrant=False),
        torch.compile(sdpa, fullgraph=True, backend="aot_eager"),
    ):
        actual = differentiate(seeded(function, None, 0.5), qkv, [gradient])
        assert all(map(torch.equal, actual, expected))


@pytest.mark.gpu
def test_each_replay_of_a_graph_draws_anew():
    *qkv, gradient = draw("cuda", *[(1, 2, 256, 64)] * 4)
    v = qkv[2].requires_grad_()

    def step():
        output = sdpa(*qkv, dropout_p=0.5)
        return output.detach(), torch.autograd.grad(output, v, gradient)[0]

    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
    with torch.cuda.graph(graph, stream=stream):
        output, dv = step()
    outputs = []
    for _ in range(2):
        graph.replay()
        outputs.append(output.clone())
        torch.testing.assert_close(
            (gradient.float() * output).sum(), (dv.float() * v).sum(), rtol=0, atol=0.5
        )
    assert not torch.equal(*outputs)


@pytest.mark.parametrize("has_dense_mask", [False, True])
def test_transformers(device, has_dense_mask):
    from tiny_models import attend, make_qkv

    qkv = make_qkv(device)
    mask = torch.ones(1, 1, 14, 14, dtype=torch.bool, device=device) if has_dense_mask else None
    output = seeded(attend, mask, dropout=0.5)(qkv).transpose(1, 2)
    check_output(output, qkv, weight=foresee(0.5, (1, 4, 14, 14), device))
    evaluating = types.SimpleNamespace(training=False)
    assert torch.equal(attend(qkv, mask, evaluating, dropout=0.5), attend(qkv, mask))
