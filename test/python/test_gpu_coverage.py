"""Every supported kind of attention, and every pipeline option, meets the accuracy contract."""

import itertools
import random
from dataclasses import replace
from pathlib import Path

import contract
import fa3
import pytest
import torch
from programs import LAYOUTS, Attention

pytestmark = pytest.mark.gpu

EXAMPLES = Path(__file__).parents[2] / "examples"
LENGTHS = [(1, 1), (127, 129), (128, 128), (129, 127), (34, 1), (1, 700), (600, 257), (1000, 1531)]
SWITCHES = ["software-pipeline", "ping-pong", "persist", "split-loops", "lazy-rescale"]


def run_and_check(attention, lengths=LENGTHS, options="", **sizes):
    function = fa3.compile(attention.text(), options=options)
    for seed, (m, n) in enumerate(lengths):
        inputs = contract.random_inputs(attention, "cuda", seed, m=m, n=n, **sizes)
        contract.check(attention, function(*inputs), *inputs)


def sweep():
    """All of source, type, head size, mask and layout, with the rest drawn at random."""
    draw = random.Random(0)
    masks = [None, "top_left", "bottom_right"]
    for fields in itertools.product(["attn", "linalg"], ["f16", "bf16"], [64, 128], masks, LAYOUTS):
        source, dtype, head_size, mask, layout = fields
        m, n = draw.choice(LENGTHS)
        static = draw.choice([{}, {}, {"h": 3, "g": 2}, {"b": 1, "h": 5, "g": 4, "m": m, "n": n}])
        yield Attention(
            source,
            dtype,
            head_size,
            layout=layout,
            mask=mask,
            transposed_k=draw.random() < 0.3,
            scale=draw.choice([None, None, 1.0, 0.01, -0.2]),
            lse=draw.random() < 0.5,
            static=static,
        )


@pytest.mark.parametrize("attention", list(sweep()), ids=repr)
def test_coverage(attention):
    run_and_check(attention, LENGTHS[:1] if "m" in attention.static else LENGTHS)


@pytest.mark.parametrize("switches", list(itertools.product([0, 1], repeat=len(SWITCHES))), ids=str)
def test_every_subset_of_the_optional_passes(switches):
    options = " ".join(f"{name}={on}" for name, on in zip(SWITCHES, switches, strict=True))
    run_and_check(Attention(mask="bottom_right"), [(700, 300), (1100, 1100)], options, b=5, h=8)


@pytest.mark.parametrize("transposed_k", [False, True])
@pytest.mark.parametrize(
    ("head_size", "options"),
    [
        (128, "fast-math=0 defer-reductions=0"),
        (128, "k-stages=1 v-stages=1"),
        (128, "k-stages=3 v-stages=2"),
        (128, "block-m=64 block-n=64 k-stages=4 v-stages=5"),
        (128, "block-n=80"),
        (128, "block-n=176 v-stages=1"),
        (64, "block-m=128 block-n=256"),
        (64, "block-m=256 block-n=48"),
        (128, "guard-softmax=0"),
        (128, "key-order=backward"),
        (64, "block-m=192 block-n=128"),
        (128, "format=bin"),
    ],
)
def test_tiles_and_rings(head_size, options, transposed_k):
    attention = Attention(head_size=head_size, mask="bottom_right", transposed_k=transposed_k)
    run_and_check(attention, options=options, b=3, h=8)


@pytest.mark.parametrize("source", ["attn", "linalg"])
def test_window(source):
    run_and_check(Attention(source, mask="300"), [*LENGTHS, (8192, 128)])


@pytest.mark.parametrize("source", ["attn", "linalg"])
def test_scale_given_at_run_time(source):
    attention = Attention(source, mask="bottom_right", scale="argument")
    function = fa3.compile(attention.text())
    inputs = contract.random_inputs(attention, "cuda", m=300, n=400)
    for scale in (0.1, 3.0, 0.0, -0.1, 1e-30, 1e20):
        contract.check(attention, function(*inputs, scale), *inputs, scale)


@pytest.mark.parametrize("source", ["attn", "linalg"])
@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_f32_is_rounded_to_the_compute_type(source, dtype):
    attention = Attention(source, "f32", mask="top_left")
    inputs = contract.random_inputs(attention, "cuda", m=300, n=400)
    output, lse = fa3.compile(attention.text(), options=f"compute-type={dtype}")(*inputs)
    assert output.dtype == torch.float32
    rounded = [x.to(contract.DTYPES[dtype]) for x in inputs]
    contract.check(replace(attention, dtype=dtype), (output, lse), *rounded)


def test_flat_heads_split_by_a_reshape_and_a_flag():
    text = """!flat = tensor<2x300x8x64xbf16>
    !q = tensor<2x300x2x4x64xbf16>
    !kv = tensor<2x300x2x64xbf16>
    func.func @f(%flat: !flat, %k: !kv, %v: !kv, %full: i1) -> !flat {
      %q = tensor.expand_shape %flat [[0], [1], [2, 3], [4]] output_shape [2, 300, 2, 4, 64]
          : !flat into !q
      %o = attn.attention ins(%q, %k, %v : !q, !kv, !kv) outs(%q : !q) layout(bshd) scale(0.125)
          mask {
        %i = attn.index 3
        %j = attn.index 4
        %past = arith.cmpi sle, %j, %i : index
        %keep = arith.ori %past, %full : i1
        attn.yield %keep : i1
      }
      %result = tensor.collapse_shape %o [[0], [1], [2, 3], [4]] : !q into !flat
      return %result : !flat
    }"""
    function = fa3.compile(text)
    for mask in (None, "top_left"):
        attention = Attention(head_size=64, layout="bshgd", mask=mask, lse=False)
        q, k, v = contract.random_inputs(attention, "cuda", g=4, m=300, n=300)
        contract.check(attention, function(q.flatten(2, 3), k, v, not mask).view_as(q), q, k, v)


def test_examples():
    attention = Attention(mask="bottom_right")
    inputs = contract.random_inputs(attention, "cuda", h=16, m=500, n=900)
    contract.check(attention, fa3.compile((EXAMPLES / "causal.mlir").read_text())(*inputs), *inputs)

    attention = Attention(layout="hsd", mask="top_left", lse=False)
    inputs = contract.random_inputs(attention, "cuda", h=16, m=4096, n=4096)
    contract.check(attention, fa3.compile((EXAMPLES / "linalg.mlir").read_text())(*inputs), *inputs)


@pytest.mark.parametrize("head_size", [64, 128])
def test_the_interpreter_agrees_with_the_gpu(head_size):
    attention = Attention(head_size=head_size, mask="bottom_right")
    function = fa3.compile(attention.text())
    inputs = contract.random_inputs(attention, "cuda", m=300, n=500)
    for on_gpu, on_cpu in zip(function(*inputs), function(*(x.cpu() for x in inputs)), strict=True):
        torch.testing.assert_close(on_gpu.cpu(), on_cpu, atol=1e-3, rtol=2**-7)


def integers(*shape):
    """Small enough that every sum of products is exact in f32."""
    generator = torch.Generator("cuda").manual_seed(sum(shape))
    return torch.randint(-3, 4, shape, device="cuda", generator=generator).bfloat16()


@pytest.mark.parametrize("options", ["", "persist=0 ping-pong=0"])
def test_tile_level_matmul(options):
    matmul = fa3.compile((EXAMPLES / "tile/matmul.mlir").read_text(), options=options)
    for m, n, k in [(1, 8, 8), (128, 128, 64), (300, 201, 1003), (4096, 2048, 512), (5, 8, 0)]:
        a, b = integers(m, k), integers(k, n)
        assert torch.equal(matmul(a, b), (a.double() @ b.double()).bfloat16())


@pytest.mark.parametrize("options", ["", "software-pipeline=0"])
def test_tile_level_mlp(options):
    mlp = fa3.compile((EXAMPLES / "tile/mlp.mlir").read_text(), options=options)
    for m, hidden in [(1, 0), (1, 8), (300, 128), (300, 136), (40000, 1024)]:
        x, w1, w2 = integers(m, 128), integers(128, hidden), integers(hidden, 128)
        active = (x.double() @ w1.double()).relu().bfloat16()
        assert torch.equal(mlp(x, w1, w2), (active.double() @ w2.double()).bfloat16())
