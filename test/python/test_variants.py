"""The examples in examples/variants, and other uses of the regions, meet the contract."""

import dataclasses
import functools
import math
from dataclasses import replace
from pathlib import Path

import contract
import fa3
import pytest
import torch
from programs import Attention

VARIANTS = Path(__file__).parents[2] / "examples" / "variants"
FULL = Attention(lse=False, scale=0.088388346)
CAUSAL, TOP_LEFT = replace(FULL, mask="bottom_right"), replace(FULL, mask="top_left")


@functools.cache
def example(name, options=""):
    return fa3.compile((VARIANTS / f"{name}.mlir").read_text(), options=options)


@pytest.fixture
def cases(device):
    """Q, K and V of two sequences and two heads, for several lengths."""
    torch.manual_seed(0)
    lengths = [(130, 333)] if device == "cpu" else [(1, 1), (130, 333), (1000, 777), (2048, 2048)]
    return [contract.random_inputs(FULL, device, m=m, n=n) for m, n in lengths]


def keeping(visible):
    return lambda scores, i, j: scores.masked_fill(~visible(i, j), -math.inf)


def adding(bias):
    return lambda scores, i, j: scores + bias(i, j).to(scores.dtype)


def lengths(inputs):
    return inputs[0].shape[1], inputs[1].shape[1]


@pytest.mark.parametrize(("left", "right"), [(100, 0), (0, 0), (300, 140), (5, -9), (2**29, 2**29)])
def test_window(cases, left, right):
    for inputs in cases:
        m, n = lengths(inputs)

        def visible(i, j, shift=n - m):
            return (j >= i + shift - left) & (j <= i + shift + right)

        output = example("window")(*inputs, left, right)
        contract.check(FULL, output, *inputs, modify=keeping(visible))


@pytest.mark.parametrize("chunk", [1, 100, 512, 2**29])
def test_chunked(cases, chunk):
    modify = keeping(lambda i, j: i // chunk == j // chunk)
    for inputs in cases:
        contract.check(TOP_LEFT, example("chunked")(*inputs, chunk), *inputs, modify=modify)


def test_prefix_lm(device, cases):
    prefixes = torch.tensor([0, 290], dtype=torch.int32, device=device)
    modify = keeping(lambda i, j: (j <= i) | (j < prefixes[:, None, None, None]))
    for inputs in cases:
        contract.check(FULL, example("prefix-lm")(*inputs, prefixes), *inputs, modify=modify)


def list_blocks(visible):
    """Returns the counts and indices of the cut blocks of [B, Sq, Sk], and of the whole ones."""
    batch, m, n = visible.shape
    padded = torch.nn.functional.pad(visible, (0, -n % 128, 0, -m % 128))
    shares = padded.reshape(batch, 1, -(-m // 128), 128, -1, 128).float().mean((3, 5))
    return [
        x.int()
        for listed in ((shares > 0) & (shares < 1), shares == 1)
        for x in (listed.sum(-1), listed.int().argsort(dim=-1, descending=True))
    ]


@pytest.mark.parametrize("options", ["", "block-m=64 block-n=32 persist=0"])
def test_documents(device, options):
    length = 600 if device == "cpu" else 3000
    torch.manual_seed(1)
    inputs = contract.random_inputs(FULL, device, h=1 if device == "cpu" else 8, m=length, n=length)
    ends = torch.tensor([[0.1, 0.12, 0.95], [0.0, 0.7, 0.71]], device=device) * length
    documents = (torch.arange(length, device=device) >= ends[..., None]).sum(1).int()
    same = documents[:, :, None] == documents[:, None, :]
    lists = list_blocks(same.tril())
    assert lists[2].any()
    output = example("documents", options)(*inputs, documents, *lists)
    contract.check(TOP_LEFT, output, *inputs, modify=keeping(lambda i, j: same[:, None]))


def test_blocks_that_are_not_listed_are_not_read(device):
    """An entry that names no block is skipped. A count that its list cannot have gives NaN."""
    q, k, v = contract.random_inputs(FULL, device, b=1, m=300, n=300)
    poisoned = v.clone()
    poisoned[:, 128:256] = math.nan

    def integers(*values):
        return torch.tensor(values, dtype=torch.int32, device=device)[None, None]

    def attend(*counts):
        masked = integers(*counts), integers([-1, 0, 3], [1, 1, 1], [2**31 - 1, 2, 1])
        whole = integers(0, 1, 1), integers([1], [0], [0])
        return example("documents")(q, k, poisoned, integers(*[0] * 300)[0], *masked, *whole)

    output, mistaken = attend(3, 0, 2), attend(4, -1, 2)
    contract.check(TOP_LEFT, output, q, k, v, modify=keeping(lambda i, j: j // 128 != 1))
    assert mistaken[:, :256].isnan().all()
    assert torch.equal(mistaken[:, 256:], output[:, 256:])


@pytest.mark.parametrize("size", [1, 12, 1000])
@pytest.mark.parametrize("options", ["", "fast-math=0"])
def test_soft_cap(cases, size, options):
    """The sizes leave all scores, most and few within reach of the polynomial."""
    for q, k, v in cases:
        output = example("soft-cap", options)(q * size, k, v)
        contract.check(CAUSAL, output, q * size, k, v, modify=lambda s, *_: 50 * (s / 50).tanh())


def test_alibi(device, cases):
    slopes = torch.tensor([0.7, 2**-8], device=device)
    modify = adding(lambda i, j: slopes[:, None, None].double() * (j - i))
    for inputs in cases:
        contract.check(TOP_LEFT, example("alibi")(*inputs, slopes), *inputs, modify=modify)


def test_relative_bias(device, cases):
    table = torch.randn(2, 257, device=device)
    modify = adding(lambda i, j: table[:, (j - i + 128).clamp(0, 256)])
    for inputs in cases:
        contract.check(FULL, example("relative-bias")(*inputs, table), *inputs, modify=modify)


@pytest.mark.parametrize("options", ["", "block-n=128", "block-m=64 block-n=48"])
def test_additive_mask(device, cases, options):
    for inputs in cases:
        bias = torch.randn(1, 2, *lengths(inputs), device=device).bfloat16()
        bias[bias < -1] = -math.inf
        output = example("additive-mask", options)(*inputs, bias)
        contract.check(CAUSAL, output, *inputs, modify=adding(lambda *_, bias=bias: bias))


def test_boolean_mask(device, cases):
    for inputs in cases:
        dense = torch.rand(2, 1, *lengths(inputs), device=device) < 0.3
        for mask in (dense, dense[:1, :, :1].expand_as(dense)):
            output = example("boolean-mask")(*inputs, mask)
            contract.check(FULL, output, *inputs, modify=keeping(lambda *_, mask=mask: mask))


def test_sinks(device, cases):
    sinks = torch.tensor([4.0, -math.inf], device=device)
    for inputs in cases:
        contract.check(CAUSAL, example("sinks")(*inputs, sinks), *inputs, sinks=sinks)


def test_sinks_with_grouped_heads_and_an_lse(device):
    attention = Attention(
        head_size=64,
        layout="bshgd",
        mask="128",
        arguments=("%sinks: tensor<8x5xbf16>",),
        sink="sinks(%sinks : tensor<8x5xbf16>)",
    )
    inputs = contract.random_inputs(attention, device, b=1, h=8, g=5, m=140, n=130)
    sinks = torch.linspace(-8, 8, 40, device=device).reshape(8, 5).bfloat16()
    sinks[0, :3] = torch.tensor([-math.inf, 1e3, -1e30])
    contract.check(attention, fa3.compile(attention.text())(*inputs, sinks), *inputs, sinks=sinks)


@pytest.mark.parametrize("mask", ["bottom_right", "100"])
def test_a_batch_invariant_row_counts_its_sink_once(device, mask):
    sink = {"arguments": ("%sinks: tensor<2xf32>",), "sink": "sinks(%sinks : tensor<2xf32>)"}
    attention = Attention(head_size=32, mask=mask, **sink)
    q, k, v = contract.random_inputs(attention, device, b=1, m=3, n=4500)
    sinks = torch.tensor([8.0, -1.0], device=device)
    split, whole = (
        fa3.compile(attention.text(), options=f"batch-invariant=true key-splits={parts}")
        for parts in (0, 1)
    )
    results = split(q, k, v, sinks)
    contract.check(attention, results, q, k, v, sinks=sinks)
    assert all(map(torch.equal, results, whole(q, k, v, sinks)))


def test_slices_of_a_packed_tensor_are_not_copied(device):
    qkv = torch.randn(2, 150, 3, 4, 128, generator=torch.manual_seed(0)).bfloat16().to(device)
    output = example("packed-qkv")(qkv)
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        example("packed-qkv")(qkv)
        assert torch.cuda.max_memory_allocated() - before < 1.5 * output.nbytes
    contract.check(CAUSAL, output, *qkv.unbind(2))


def with_bias(type, indices, dtype="bf16", widen=None):
    """An attention that adds `%bias[indices]` to its scores."""
    element = type.rpartition("x")[2]
    code = f"%read = tensor.extract %bias[{indices}] : tensor<{type}>\n"
    code += f"%wide = {widen} %read : {element} to f32\n" if widen else ""
    code += f"%new = arith.addf %score, {'%wide' if widen else '%read'} : f32"
    return Attention(dtype=dtype, arguments=(f"%bias: tensor<{type}>",), score=code)


@pytest.mark.parametrize(
    ("element", "dtype", "widen"),
    [
        ("f32", torch.float32, None),
        ("f16", torch.float16, "arith.extf"),
        ("i1", torch.bool, "arith.uitofp"),
        ("i8", torch.int8, "arith.sitofp"),
        ("i16", torch.int16, "arith.sitofp"),
        ("i32", torch.int32, "arith.sitofp"),
        ("i64", torch.int64, "arith.sitofp"),
    ],
)
@pytest.mark.parametrize("indices", ["%i, %j", "%j, %i", "%index0, %j", "%i, %index1"])
def test_a_bias_of_each_type_and_pattern(device, element, dtype, widen, indices):
    attention = with_bias(f"?x?x{element}", indices, "f16", widen)
    inputs = contract.random_inputs(attention, device, b=2, h=1, m=70, n=203)
    bias = (2 * torch.randn(203, 203, generator=torch.manual_seed(0))).trunc().to(device, dtype)
    dense = {
        "%i, %j": bias[:70],
        "%j, %i": bias.T[:70],
        "%index0, %j": bias[:2, None, None],
        "%i, %index1": bias[:70, :1],
    }[indices]
    results = fa3.compile(attention.text())(*inputs, bias)
    contract.check(attention, results, *inputs, modify=adding(lambda *_: dense))


def test_the_lowest_float_is_a_bias_and_no_mask(device):
    attention = with_bias("?x?xf32", "%i, %j")
    q, k, v = contract.random_inputs(attention, device, b=1, h=1, m=3, n=200)
    lowest = torch.finfo(torch.float32).min
    bias = torch.tensor([[lowest], [-1e4], [-math.inf]], device=device).expand(3, 200)
    output, lse = fa3.compile(attention.text())(q, k, v, bias)
    torch.testing.assert_close(output[0, 0], v[0].float().mean(0).bfloat16())
    assert lse[0, 0, 0] == lowest
    contract.check(attention, (output, lse), q, k, v, modify=adding(lambda *_: bias))


@pytest.mark.parametrize("indices", ["%row, %column", "%column, %row"])
def test_a_computed_read_outside_its_tensor_gives_zero(device, indices):
    attention = with_bias("?x?xf32", indices)
    shifts = """%c16 = arith.constant 16 : index
    %row = arith.addi %i, %c16 : index
    %column = arith.addi %j, %c16 : index
    """
    attention = dataclasses.replace(attention, score=shifts + attention.score)
    function = fa3.compile(attention.text())
    inputs = contract.random_inputs(attention, device, b=1, h=1, m=70, n=200)
    inside = torch.full((48, 48), math.nan, device=device)[:40, :40].fill_(3)
    modify = adding(lambda i, j: 3 * ((i < 24) & (j < 24)))
    contract.check(attention, function(*inputs, inside), *inputs, modify=modify)
    contract.check(attention, function(*inputs, inside[:, :0]), *inputs)


def test_a_constant_table(device):
    code = """%table = arith.constant dense<[0.5, -1.25]> : tensor<2xf32>
    %factor = tensor.extract %table[%index1] : tensor<2xf32>
    %new = arith.mulf %score, %factor : f32"""
    attention = Attention(score=code)
    inputs = contract.random_inputs(attention, device, b=1, m=70, n=90)
    factors = torch.tensor([0.5, -1.25], device=device)[:, None, None]
    results = fa3.compile(attention.text())(*inputs)
    contract.check(attention, results, *inputs, modify=lambda s, *_: s * factors)


def test_the_derived_bounds_are_a_remark():
    assert "j >= i + Sk - Sq - s0 and j <= i + Sk - Sq + s1" in example("window").remarks
