"""The gradients of the tensors that a region reads."""

import functools
import gc
import weakref

import fa3
import pytest
import torch
from contract import draw, largest
from fa3._functions.mods import attend_with_mods
from gradient_contract import attend_densely, differentiate, draw_qkv
from torch.nn.attention.flex_attention import create_block_mask

BATCH, HEADS, QUERIES, KEYS = 2, 4, 140, 150


def causal(b, h, i, j):
    return j <= i + 10


def check(attend, reference, qkv, parameters):
    """Both functions take Q, K, V and the parameters, and `reference` first a rounding."""
    (gradient,) = draw(qkv[0].device, qkv[0].shape)
    actual = differentiate(attend, [*qkv, *parameters], [gradient])
    exact, plain = (
        differentiate(
            functools.partial(reference, rounding),
            [x.to(precision) for x in (*qkv, *parameters)],
            [gradient.to(precision)],
        )
        for precision, rounding in ((torch.float64,) * 2, (torch.float32, torch.bfloat16))
    )
    for number, (ours, wanted, rounded) in enumerate(zip(actual, exact, plain, strict=True)):
        allowed = 2 * largest(rounded - wanted) + 2**-7 * largest(wanted)
        assert largest(ours - wanted) <= allowed, number
    return actual


def check_score(device, score, *shapes, dtype=torch.float32, block_size=None):
    qkv = draw_qkv(device, BATCH, (HEADS, 2), (QUERIES, KEYS), (16, 16))
    masks = {"mask_mod": causal}
    if block_size:
        blocks = create_block_mask(causal, 1, 1, QUERIES, KEYS, device, block_size)
        masks = {"block_mask": blocks}

    def attend(q, k, v, *parameters):
        score_mod = functools.partial(score, *parameters)
        return fa3.flex_attention(q, k, v, score_mod, enable_gqa=True, **masks)

    def reference(rounding, q, k, v, *parameters):
        return attend_densely(q, k, v, rounding, functools.partial(score, *parameters), causal)

    with fa3.record_kernels() as kernels:
        gradients = check(attend, reference, qkv, draw(device, *shapes, dtype=dtype))
    return gradients[3:], kernels[-1].ptx


@pytest.mark.parametrize(
    ("score", "shape", "dtype", "block_size"),
    [
        (lambda t, s, b, h, i, j: s + t[0, h, i, j], (1, HEADS, QUERIES, KEYS), "bfloat16", None),
        (lambda t, s, b, h, i, j: s * t[j, i].tanh(), (KEYS + 10, QUERIES), "float32", None),
        (lambda t, s, b, h, i, j: s + t[b, i, j], (BATCH, QUERIES, KEYS), "float16", 64),
    ],
    ids=["by head", "transposed and larger", "with blocks"],
)
def test_a_dense_bias_is_stored(device, score, shape, dtype, block_size):
    settings = {"dtype": getattr(torch, dtype), "block_size": block_size}
    _, ptx = check_score(device, score, shape, **settings)
    assert "backward_ds" in ptx


SCATTERED = {
    "buckets": (lambda t, s, b, h, i, j: s + t[((j - i) // 8).clamp(-5, 1), h], (7, HEADS)),
    "by key": (lambda t, s, b, h, i, j: s + t[b, j], (BATCH, KEYS)),
    "two reads": (lambda t, s, b, h, i, j: s * t[i % 5] + t[j % 7].sin(), (7,)),
    "scalar and slopes": (
        lambda c, t, s, b, h, i, j: c * (s / c).tanh() + t[h] * (j - i) / 64,
        (),
        (HEADS,),
    ),
}


@pytest.mark.parametrize("name", SCATTERED)
def test_any_other_read(device, name):
    check_score(device, *SCATTERED[name])


def test_what_has_no_slope_gets_zeros(device):
    def score(t, s, b, h, i, j):
        return s + t[h].detach() + (t[0] > 0)

    (gradient,), _ = check_score(device, score, (HEADS,))
    assert not gradient.any()


def test_reads_under_no_grad():
    def score(c, t, s, b, h, i, j):
        with torch.no_grad():
            fixed = c * s + t[h, j % 3]
        return fixed * t[h, j % 3] + c * s

    check_score("cpu", score, (), (HEADS, 3))


def test_a_call_keeps_no_tensor_alive():
    def step():
        x, bias = draw("cpu", (1, 1, 4, 16), (4,))
        fa3.flex_attention(x.requires_grad_(), x, x, lambda s, b, h, i, j: s + bias[j])
        return weakref.ref(x), weakref.ref(bias)

    step()
    gc.disable()
    try:
        assert [x() for x in step()] == [None, None]
    finally:
        gc.enable()


@pytest.mark.parametrize("size", [1e-30, 1e30])
def test_the_fixed_point_follows_the_gradient(device, size):
    q, k, v, gradient = draw(device, *[(1, 1, 40, 16)] * 4)
    (table,) = draw(device, (80,), dtype=torch.float32)

    def attend(table):
        return fa3.flex_attention(q, k, v, lambda s, b, h, i, j: s + table[j - i + 40])

    (ordinary,), (scaled,) = (differentiate(attend, [table], [gradient * x]) for x in (1, size))
    assert largest(scaled / size - ordinary) < 0.01 * largest(ordinary)
    gradient[0, 0, 3] = torch.inf
    assert differentiate(attend, [table], [gradient])[0].isnan().all()


def test_sinks(device):
    qkv = draw_qkv(device, BATCH, (HEADS, 2), (70, 9), (16, 16))

    def attend(q, k, v, sinks):
        return attend_with_mods([q, k, v], None, None, causal, lambda b, h: sinks[h])[0]

    def reference(rounding, q, k, v, sinks):
        return attend_densely(q, k, v, rounding, mask_mod=causal, sinks=sinks)

    check(attend, reference, qkv, draw(device, (HEADS,), dtype=torch.float32))


@pytest.mark.parametrize("shape", [(24, 21), (BATCH, 1, 24, 21), (HEADS, 1, 21)])
def test_sdpa_s_mask_under_any_broadcast(device, shape):
    qkv = draw_qkv(device, BATCH, (HEADS, HEADS), (24, 21), (16, 16))

    def reference(rounding, q, k, v, bias):
        return attend_densely(q, k, v, rounding, lambda s, *_: s + bias)

    check(fa3.scaled_dot_product_attention, reference, qkv, draw(device, shape))


def test_a_parameter_alone_trains_under_torch_compile():
    x, slopes = draw("cpu", (1, 2, 8, 16), (2,))

    def attend(slopes):
        return fa3.flex_attention(x, x, x, lambda s, b, h, i, j: s * slopes[h].float())

    compiled = torch.compile(attend, fullgraph=True, backend="aot_eager")
    (ours,), (eager,) = (differentiate(f, [slopes], [x]) for f in (compiled, attend))
    assert eager.all()
    assert torch.equal(ours, eager)


@pytest.mark.gpu
def test_long_sums_are_right_and_never_vary():
    qkv = draw_qkv("cuda", 2, (4, 4), (2048, 2048), (64, 64))
    parameters = draw("cuda", (4, 32), (4, 4096), (4, 2048, 2048), dtype=torch.float32)

    def score(buckets, table, bias, s, b, h, i, j):
        return s + buckets[h, (i - j).clamp(0, 124) // 4] + table[h, j - i + 2048] + bias[h, i, j]

    def attend(q, k, v, *given):
        return fa3.flex_attention(q, k, v, functools.partial(score, *given), mask_mod=causal)

    def reference(rounding, q, k, v, *given):
        return attend_densely(q, k, v, rounding, functools.partial(score, *given), causal)

    first, *others = (check(attend, reference, qkv, parameters) for _ in range(3))
    assert all(all(map(torch.equal, first, other)) for other in others)


WEIGHTED = """
!x = tensor<1x1x130x16xbf16>
!l = tensor<1x1x130xf32>
!t = tensor<?x?xf32>
func.func @f(%q: !x, %k: !x, %v: !x, %t: !t, %do: !x) -> !t {{
  %none = tensor.empty() : !l
  %o, %lse = attn.attention ins(%q, %k, %v : !x, !x, !x) outs(%do, %none : !x, !l) {0}
  %g:4 = attn.backward ins(%q, %k, %v : !x, !x, !x) forward(%o, %lse : !x, !l) gradients(%do : !x)
      outs(%q, %k, %v, %t : !x, !x, !x, !t) {0}
  return %g#3 : !t
}}""".format("""scale(0.25) causal weight {
  %i = attn.index 2
  %j = attn.index 3
  %x = tensor.extract %t[%i, %j] : !t
  %factor = math.sin %x : f32
  attn.yield %factor : f32
}""")


@pytest.mark.parametrize("size", [130, 140])
def test_what_a_weight_reads(device, size):
    q, k, v, d_output = draw(device, *[(1, 1, 130, 16)] * 4)
    (table,) = draw(device, (size, size), dtype=torch.float32)

    def reference(x):
        qkv = [y.double() for y in (q, k, v)]
        weight = x[:130, :130].sin()
        return attend_densely(*qkv, x.dtype, mask_mod=lambda b, h, i, j: j <= i, weight=weight)

    (expected,) = differentiate(reference, [table.double()], [d_output.double()])
    actual = fa3.compile(WEIGHTED)(q, k, v, table, d_output)
    assert largest(actual - expected) < 1e-3 * largest(expected)
