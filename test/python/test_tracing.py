"""What traced functions mean, case by case. test_differential.py draws others at random."""

import re
import time

import fa3
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from contract import draw
from random_mods import read_scores
from torch._dynamo._trace_wrapped_higher_order_op import TransformGetItemToIndex

SHAPE = BATCH, HEADS, QUERIES, KEYS = 2, 2, 48, 64


def draw_qk(shape=SHAPE):
    """Their dot products are exact."""
    generator = torch.Generator().manual_seed(0)
    sizes = [(*shape[:2], length, 8) for length in shape[2:]]
    return [torch.randint(-3, 4, size, generator=generator).half() / 4 for size in sizes]


def find_visible(device, mask_mod, shape=SHAPE):
    return read_scores(*draw_qk(shape), device, mask_mod=mask_mod).isfinite()


def list_positions(shape=SHAPE):
    return torch.meshgrid(*map(torch.arange, shape), indexing="ij")


def check_mask(device, make_mask, shape=SHAPE):
    expected = make_mask("cpu")(*list_positions(shape))
    assert expected.any()
    assert not expected.all()
    assert torch.equal(find_visible(device, make_mask(device), shape), expected)


def record(score_mod=None, mask_mod=None):
    (x,) = draw("cpu", (BATCH, HEADS, 8, 16))
    with fa3.record_kernels() as kernels:
        fa3.flex_attention(x, x, x, score_mod, mask_mod=mask_mod)
    return kernels[0]


def make_masks(device):
    times = (1.7e9 + 3 * torch.arange(KEYS, dtype=torch.float64)).to(device)
    bits = (torch.arange(QUERIES) * 0x1357_9BDF_0246_8ACE).to(device)
    ramp = torch.arange(KEYS, device=device)
    bytes, words, zeros = (ramp * 4).byte(), (ramp * 2**25).int(), ramp % 3
    least = torch.full((KEYS,), -(2**63), device=device)
    return {
        "f64": lambda b, h, i, j: (j <= i) & (times[i] - times[j] <= 10),
        "64 bits": lambda b, h, i, j: bits[i] & (1 << j) != 0,
        "a large product": lambda b, h, i, j: (i * 2000 - j) ** 2 > 2**32,
        "a large constant": lambda b, h, i, j: (i + 2**40) % 7 == (j * 0x9E3779B97F4A7C15) % 7,
        "uint8 wraps": lambda b, h, i, j: bytes[i] + bytes[j] < 100,
        "uint8 divides": lambda b, h, i, j: bytes[j] // 5 + bytes[j] % 7 > bytes[i] // 4,
        "a chunk's start": lambda b, h, i, j: j >= (i + 9) - (i + 9) % 7 - (j - i).fmod(5),
        "Python's types": lambda b, h, i, j: (i.to(float) + 2**30 + 0.5).to(dtype=int) - j == 2**30,
        "uint8 meets int8": lambda b, h, i, j: bytes[i] + bytes[j].char() < 100,
        "int32 wraps": lambda b, h, i, j: words[i] + words[j] > 0,
        "int32 meets a position": lambda b, h, i, j: words[i] * j > 2**33,
        "a narrowed position wraps": lambda b, h, i, j: (i * j).char().long() < 0,
        "remainder": lambda b, h, i, j: (i - j).float() % 41 == 0,
        "quotient": lambda b, h, i, j: ((i * 41).float() / 41).floor() == j,
        "root": lambda b, h, i, j: ((i * i) ** 0.5).floor() == j,
        "floor_divide": lambda b, h, i, j: i.float() // 0.1 == j * 10 - 1,
        "bfloat16": lambda b, h, i, j: (i + 1000).to(torch.bfloat16) == (j + 1000).bfloat16(),
        "half": lambda b, h, i, j: (i * 99).half() + (j * 0.1).half() > i * 99,
        "to another's type": lambda b, h, i, j: (i / 2).to(j) == j,
        "type_as": lambda b, h, i, j: (i * 8).type_as(bytes) == j,
        "type": lambda b, h, i, j: (i * 8).type(torch.ByteTensor) == j,
        "a long shift": lambda b, h, i, j: (bytes[i] >> (j - 3).byte()) + (1 << j + 9) > 0,
        "the least quotient": lambda b, h, i, j: (least[j] + i) // (zeros[j] * 2 - 1) > 0,
        "a negative power": lambda b, h, i, j: 2 ** (i - j) > 0,
    }


@pytest.mark.parametrize("name", make_masks("cpu"))
def test_masks(device, name):
    check_mask(device, lambda device: make_masks(device)[name])


@pytest.mark.parametrize(
    "read",
    [
        lambda x, h, i, j: x[h, i][..., j],
        lambda x, h, i, j: x[..., j][h, i],
        lambda x, h, i, j: x[h, ..., j][i, ...][...],
        lambda x, h, i, j: x[:, i][:, j][h],
    ],
)
def test_an_ellipsis_or_a_colon_leaves_dimensions_for_later(device, read):
    table = torch.rand(SHAPE[1:], generator=torch.Generator().manual_seed(0)) > 0.5
    visible = find_visible(device, lambda b, h, i, j: read(table.to(device), h, i, j))
    assert torch.equal(visible, table.expand(SHAPE))


def test_a_divisor_of_0_harms_nothing(device):
    divisors = torch.tensor([0, 5], device=device)
    visible = find_visible(
        device,
        lambda b, h, i, j: torch.where(b == 0, j < 3, j < 20 // divisors[b] + 7 % divisors[b]),
    )
    assert visible.sum(-1).unique().tolist() == [3, 6]
    with pytest.raises(ZeroDivisionError, match=r"test_tracing\.py"):
        find_visible(device, lambda b, h, i, j: i // 0 == j)


def test_an_infinity_under_a_where_harms_nothing(device):
    """As in the buckets of T5."""
    check_mask(device, lambda _: lambda b, h, i, j: torch.where(h == 0, 9, h.log().long()) > j)


def alias(s, b, h, i, j):
    same, view, copy, converted = s.float(), s.detach(), s.clone(), s.to(s.dtype, copy=True)
    same *= 0.5
    view.add_(j > 9, alpha=2)
    F.relu(s, inplace=True)
    return s - copy + converted / 4


def accumulate(s, b, h, i, j):
    count = i.int()
    count += j
    count //= 9
    half = s.half()
    half *= count / 7
    return half


def make_scores(device):
    slopes = torch.tensor([0.0371, 0.0107], dtype=torch.bfloat16, device=device)
    rows = torch.zeros(BATCH, 30, device=device)
    return {
        "aliases": alias,
        "in place keeps the type": accumulate,
        "a square past 32 bits": lambda s, b, h, i, j: s + (i * 1500 - j) ** 2 / 1e9,
        "sin far from 0": lambda s, b, h, i, j: (32768 + i - j).sin() * 3,
        "bfloat16 rounds": lambda s, b, h, i, j: (s + 1000).to(torch.bfloat16).float() - 1000,
        "bfloat16 meets a position": lambda s, b, h, i, j: s + slopes[h] * (j - i),
        "f64": lambda s, b, h, i, j: ((s.double() + 1e9) - 1e9).float(),
        "alpha": lambda s, b, h, i, j: torch.add(s, j / 64, alpha=-2).sub(other=h, alpha=0.5),
        "NumPy": lambda s, b, h, i, j: np.float32(0.5) * s / np.sqrt(2) + j % np.int64(3),
        "constants": lambda s, b, h, i, j: torch.where(j < i, s, torch.tensor(0.0)),
        "fills": lambda s, b, h, i, j: torch.full_like(j, 2.7) + s.new_full((), 0.5) * s,
        "logit": lambda s, b, h, i, j: s.logit(eps=0.6) + s.logit(0.2),
        "powers": lambda s, b, h, i, j: s / 2**h + 3 ** (j % 2),
        "activations": lambda s, b, h, i, j: (
            F.gelu(s) + F.silu(s) - F.softplus(s) + F.logsigmoid(s)
        ),
        "a row's size": lambda s, b, h, i, j: s + slopes.to(s)[h] * rows[b].shape[0],
    }


def run_as_flex_attention_does(score_mod, scores):
    for dim in range(4):
        score_mod = torch.vmap(score_mod, (0, *[0 if x == 3 - dim else None for x in range(4)]))
    with TransformGetItemToIndex():
        return score_mod(scores, *map(torch.arange, scores.shape))


@pytest.mark.parametrize("name", make_scores("cpu"))
def test_scores(device, name):
    q, k = draw_qk()
    if name == "in place keeps the type":  # Under vmap, `i` cannot grow to hold `i + j`.
        expected = accumulate(q.float() @ k.float().mT, *list_positions())
    else:
        expected = run_as_flex_attention_does(make_scores("cpu")[name], q.float() @ k.float().mT)
    actual = read_scores(q, k, device, make_scores(device)[name])
    # f16 holds a weight to 11 bits only above 2^-14.
    is_legible = expected.float().log_softmax(-1) > -9
    assert is_legible.float().mean() > 0.3
    torch.testing.assert_close(actual[is_legible], expected.float()[is_legible], rtol=0, atol=2e-3)


def test_a_temporary_tensor_can_accumulate(device):
    def mask_mod(b, h, i, j):
        visible = torch.zeros((), dtype=torch.bool)
        for distance in (0, 5):
            visible |= i - j == distance
        return visible

    _, _, i, j = list_positions()
    assert torch.equal(find_visible(device, mask_mod), (i == j) | (i == j + 5))


TABLE, WIDE = torch.ones(8, 8), torch.ones(8, dtype=torch.float64)


def write_after_read(s, b, h, i, j):
    table = torch.zeros(8)
    return s + table[j] + table.fill_(1)[j]


@pytest.mark.parametrize(
    ("score_mod", "message"),
    [
        (lambda s, b, h, i, j: torch.add(s, 1, out=s), "add with these arguments"),
        (lambda s, b, h, i, j: s.max(0), "max along a dimension"),
        (lambda s, b, h, i, j: s.view(torch.int32), "view"),
        (lambda s, b, h, i, j: s.to(torch.float8_e4m3fn), "a conversion to torch.float8_e4m3fn"),
        (lambda s, b, h, i, j: s + TABLE.to(torch.float8_e5m2)[i, j], "a tensor of torch.float8"),
        (lambda s, b, h, i, j: s * 1j, "a value of type complex"),
        (lambda s, b, h, i, j: s + WIDE[j].sigmoid(), "sigmoid in float64"),
        (lambda s, b, h, i, j: s + WIDE[j] % 3, "a remainder in float64"),
        (lambda s, b, h, i, j: s + WIDE[j] ** 0.3, "pow in float64"),
        (lambda s, b, h, i, j: s + j**-1, "a negative power of an integer"),
        (lambda s, b, h, i, j: s + j.add(j, alpha=0.5), "a float"),
        (lambda s, b, h, i, j: s + j.byte().clamp(max=300), "the integer 300 as a torch.uint8"),
        (lambda s, b, h, i, j: s - ((i < j) - (j < 3)), "sub of booleans"),
        (lambda s, b, h, i, j: s & s, "bitwise_and of floats"),
        (lambda s, b, h, i, j: j.mul_(s), "mul in place, whose torch.float32"),
        (lambda s, b, h, i, j: TABLE[0, 0].add_(s), "add in place on a captured tensor"),
        (lambda s, b, h, i, j: TABLE[i, s], "an index that is not an integer"),
        (lambda s, b, h, i, j: TABLE[1:, j], "a range beside a traced index"),
        (lambda s, b, h, i, j: s + TABLE[0, :j].sum(), "a range beside a traced index"),
        (lambda s, b, h, i, j: s + TABLE[..., j], "a tensor with too few indices"),
        (lambda s, b, h, i, j: TABLE[i].T[j], "a tensor with too few indices"),
        (lambda s, b, h, i, j: torch.tensor([s, s])[0], "a value of type tuple"),
        (lambda s, b, h, i, j: np.exp(s), "a value's use as a Python number"),
        (lambda s, b, h, i, j: F.dropout(s), "dropout"),
    ],
)
def test_nothing_is_ignored(score_mod, message):
    place = f"test_tracing.py:{score_mod.__code__.co_firstlineno}"
    with pytest.raises(fa3.CompileError, match=f"{place}: fa3 cannot trace {message}"):
        record(score_mod)


def write_to_a_view_after_read(s, b, h, i, j):
    table = torch.ones(8)
    read = table[j]
    table[:4].zero_()
    return s + read


def write_out_after_read(s, b, h, i, j):
    table = torch.ones(8)
    return s + table[j] + torch.zeros(8, out=table)[0]


def write_to_an_alias(s, b, h, i, j):
    total = torch.zeros(())
    total.detach().add_(j)
    return s + total


def read_an_alias(s, b, h, i, j):
    total = torch.zeros(())
    alias = total.data
    total += j
    return s + alias * 2


@pytest.mark.parametrize(
    ("score_mod", "message"),
    [
        (write_after_read, "a write to a tensor that the function has read"),
        (write_to_a_view_after_read, "a write to a tensor that the function has read"),
        (write_out_after_read, "a write to a tensor that the function has read"),
        (write_to_an_alias, "add in place on .* a view of another tensor"),
        (read_an_alias, "a view of a tensor that a traced value was written to"),
        (lambda s, b, h, i, j: torch.Tensor(s + j), "past the tracer"),
        (lambda s, b, h, i, j: s.as_subclass(torch.Tensor), "past the tracer"),
        (lambda s, b, h, i, j: torch.autograd.Variable(s + j), "past the tracer"),
        (lambda s, b, h, i, j: torch.nn.Parameter(s, requires_grad=False), "requires_grad"),
    ],
)
@pytest.mark.parametrize("is_compiled", [False, True])
def test_shared_memory_gives_no_stale_value(score_mod, message, is_compiled):
    def attend(x):
        return fa3.flex_attention(x, x, x, score_mod)

    torch.compiler.reset()
    run = torch.compile(attend, backend="eager") if is_compiled else attend
    with pytest.raises(fa3.CompileError, match=message):
        run(*draw("cpu", (BATCH, HEADS, 8, 16)))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_value_belongs_to_its_function(is_compiled):
    def attend(x):
        kept = []

        def score_mod(s, b, h, i, j):
            kept.append(i - j)
            return s

        return fa3.flex_attention(x, x, x, score_mod, mask_mod=lambda b, h, i, j: kept[0] < i + 1)

    torch.compiler.reset()
    run = torch.compile(attend, backend="eager") if is_compiled else attend
    with pytest.raises(fa3.CompileError, match="kept from another function"):
        run(*draw("cpu", (BATCH, HEADS, 8, 16)))


SMALL = torch.ones(1, 1, 8, 8)


@pytest.mark.parametrize(
    ("mask_mod", "shape", "culprit"),
    [
        (lambda b, h, i, j: SMALL[b, h, i, j] > 0, "[1, 1, 8, 8]", "the batch, up to 1"),
        (lambda b, h, i, j: SMALL[0][h][i][j] > 0, "[1, 8, 8]", "the head, up to 1"),
        (lambda b, h, i, j: WIDE[:6][i] == WIDE[j], "[6]", "the query, up to 7"),
        (lambda b, h, i, j: TABLE[:, :7][i, j.long()] > 0, "[8, 7]", "the key, up to 7"),
        (lambda b, h, i, j: TABLE[8, j] > 0, "[8, 8]", "the index 8"),
        (lambda b, h, i, j: TABLE[i, -9] > 0, "[8, 8]", "the index -9"),
    ],
)
def test_a_tensor_that_is_too_small_is_an_error(mask_mod, shape, culprit):
    place = f"test_tracing.py:{mask_mod.__code__.co_firstlineno}"
    with pytest.raises(IndexError, match=f"{place}: .*{re.escape(shape)} is too small.*{culprit}"):
        record(mask_mod=mask_mod)


def test_a_computed_index_outside_reads_0(device):
    table = torch.ones(10, dtype=torch.bool, device=device)
    _, _, i, j = list_positions()
    visible = find_visible(device, lambda b, h, i, j: table[j - i] | table[j + 2**32] & table[-10])
    assert torch.equal(visible, (j - i >= -10) & (j - i < 10))


@pytest.mark.parametrize(
    "make_mod",
    [
        lambda n: lambda s, b, h, i, j: s + (i - j) / n,
        lambda n: lambda s, b, h, i, j: s * n + (j % n == 1) - n / (j + 1),
        lambda n: lambda s, b, h, i, j: s.clamp(max=n).add(j >> n, alpha=n) + TABLE[n, j],
    ],
)
def test_one_kernel_serves_every_integer(make_mod):
    assert len({record(make_mod(n)).ir for n in (1, 2, 7, np.int64(3))}) == 1


def test_common_scores_stay_cheap():
    bias = torch.zeros(BATCH, HEADS, 8, 8, dtype=torch.bfloat16)
    dense = record(lambda s, b, h, i, j: s * 0.5 + bias[b, h, i, j])
    assert "element by element" not in dense.remarks
    assert not re.search("truncf|f64", dense.ir)
    alibi = record(lambda s, b, h, i, j: s + torch.exp2(-(h + 1) * 8.0 / HEADS) * (j - i))
    assert not re.search(r"cvt\.rn\.f32\.s64|\.f64", alibi.ptx)
    caps = [record(lambda s, b, h, i, j, n=n: n * torch.tanh(s / n)).ptx for n in (30, 30.0)]
    assert caps[0].count("mul.") == caps[1].count("mul.")


LENGTHS, SIZES = torch.tensor([3, 5]), torch.tensor([3, 5], dtype=torch.int32)


@pytest.mark.parametrize(
    "mask_mod",
    [
        lambda b, h, i, j: (j <= i) & (i - j < 100),
        lambda b, h, i, j: (i - j).abs() <= 2**40,
        lambda b, h, i, j: (j <= i) | (j < LENGTHS[b]),
        lambda b, h, i, j: (j >= SIZES[b]) & (j < LENGTHS[b] + 1) & (j >= 0),
        lambda b, h, i, j: i // 64 == j // 64,
        lambda b, h, i, j: i // SIZES[b] == j // SIZES[b],
        lambda b, h, i, j: (i + 100) // 30 == j // 30,
        lambda b, h, i, j: j >= (i + 100) // 30 * 30,
        lambda b, h, i, j: (i + 50 - LENGTHS[b]) // 30 == (j + 7 - LENGTHS[b]) // 30,
        lambda b, h, i, j: (i + 50) // 30 == (j + 7) // 30,
        lambda b, h, i, j: j >= i - i % 64,
        lambda b, h, i, j: j >= (i + 100) - (i + 100) % 30,
        lambda b, h, i, j: j >= i - i % SIZES[b],
        lambda b, h, i, j: i.int() - j.int() < SIZES[h],
        lambda b, h, i, j: j <= torch.maximum(i, LENGTHS[b]),
    ],
)
def test_masks_on_positions_bound_the_key_loop(mask_mod):
    assert "tiles wholly inside run no mask code" in record(mask_mod=mask_mod).remarks


def test_a_call_may_have_the_arguments_of_unused_values():
    def score_mod(s, b, h, i, j):
        _ = TABLE[i, j] + 5
        return 30 * torch.tanh(s / 30) ** 2

    kernel = record(score_mod, lambda b, h, i, j: LENGTHS[b] * 0 == 0)
    assert "math.tanh" in kernel.ir
    assert "wgmma" in kernel.ptx


def test_a_function_that_is_too_long_is_refused_quickly():
    def score_mod(s, b, h, i, j):
        for _ in range(30000):
            s = s * 1.0001
        return s

    start = time.process_time()
    with pytest.raises(fa3.CompileError, match="more than 10000 scalar ops"):
        record(score_mod)
    assert time.process_time() - start < 5


def count_parameter_bytes(ptx):
    declarations = re.findall(r"\.param .*?\.[a-z](\d+) [^\[\n]*(?:\[(\d+)\])?", ptx.split("{")[0])
    return sum(int(bits) // 8 * int(count or 1) for bits, count in declarations)


@pytest.mark.parametrize(("kind", "count"), [(list, 6), (list, 60), (torch.tensor, 40)])
def test_documents_from_many_boundaries(device, kind, count):
    def make_mask(device):
        starts = kind([7 * number - 5 * count for number in range(count)])
        starts = starts.to(device) if kind is torch.tensor else starts

        def find_document(p):
            return sum(torch.clamp(p - start + 1, 0, 1) for start in starts)

        return lambda b, h, i, j: find_document(i) == find_document(j)

    check_mask(device, make_mask, (1, 1, QUERIES, KEYS))


def test_more_integers_than_a_kernel_takes_become_constants(device):
    def mask_mod(b, h, i, j):
        for number in range(1, 1100):
            h = h ^ number * 3
        return j < h % 60

    with fa3.record_kernels() as kernels:
        check_mask(device, lambda _: mask_mod)
    assert 1280 < count_parameter_bytes(kernels[0].ptx) <= 4096


def test_more_tensors_than_a_kernel_takes_are_refused():
    def add_all(count):
        tables = [torch.ones(BATCH) for _ in range(count)]
        return record(lambda s, b, h, i, j: s + sum(x[b] + x[h] for x in tables))

    assert 2000 < count_parameter_bytes(add_all(115).ptx) <= 4096
    with pytest.raises(fa3.CompileError, match="4 KB of a kernel's parameters; stack them"):
        add_all(116)


@pytest.mark.gpu
def test_a_graph_captures_a_function_that_makes_a_constant():
    (x,) = draw("cuda", (1, 2, 100, 64))
    score_mod = make_scores("cuda")["constants"]
    expected = fa3.flex_attention(x, x, x, score_mod)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = fa3.flex_attention(x, x, x, score_mod)
    graph.replay()
    assert torch.equal(output, expected)
