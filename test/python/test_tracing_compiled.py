"""Traced functions under torch.compile and torch.export."""

import re

import fa3
import numpy as np
import pytest
import torch
from contract import draw
from random_mods import CANCELLING, EXACT, ROUNDED, Program, deal, seeds


def compile_for(device, function, **options):
    torch.compiler.reset()
    backend = "inductor" if device == "cuda" else "aot_eager"
    return torch.compile(function, backend=backend, **options)


def assert_close(actual, expected):
    """A float is a constant in one kernel and an argument of the other."""
    torch.testing.assert_close(actual, expected, rtol=0, atol=4e-3)


def draw_input(device, *shape):
    return draw(device, (*shape, 16), dtype=torch.float16)[0]


@pytest.mark.parametrize("dynamic", [None, True])
def test_numbers_may_change_at_every_call(device, dynamic):
    def attend(x, cap, width):
        def score_mod(s, b, h, i, j):
            return cap * torch.tanh(s / cap) + (i - j) / width + (j.double() * cap).floor() / 64

        return fa3.flex_attention(x, x, x, score_mod, mask_mod=lambda b, h, i, j: i - j < width)

    compiled = compile_for(device, attend, fullgraph=True, dynamic=dynamic)
    x = draw_input(device, 2, 3, 12)
    # More calls than Dynamo recompiles for. Eagerly, each float is another kernel.
    for number in range(12):
        with torch.compiler.set_stance("fail_on_recompile" if number > 1 else "default"):
            output = compiled(x, 0.3 + number, 2 + number)
        if number in (0, 11):
            assert_close(output, attend(x, 0.3 + number, 2 + number))


def test_one_graph_serves_all_sizes_of_captured_tensors(device):
    def attend(x, bias):
        return fa3.flex_attention(x, x, x, lambda s, b, h, i, j: s + bias[h][j] - bias[-1, j - i])

    compiled = compile_for(device, attend, dynamic=True)
    for number, shape in enumerate([(2, 3, 12), (4, 5, 9)]):
        x = draw_input(device, *shape)
        bias = x[0, :, :, 0].clone()
        with torch.compiler.set_stance("fail_on_recompile" if number else "default"):
            assert torch.equal(compiled(x, bias), attend(x, bias))
    with pytest.raises(IndexError, match=r"test_tracing_compiled\.py.*too small"):
        compiled(x, bias[:, :7].clone())


@pytest.mark.parametrize("fullgraph", [False, True])
def test_a_function_may_read_a_tensor_on_the_host(device, fullgraph):
    def attend(x, lengths):
        return fa3.flex_attention(x, x, x, mask_mod=lambda b, h, i, j: j < int(lengths[0])) + 1

    compiled, x = compile_for(device, attend, fullgraph=fullgraph), draw_input(device, 1, 2, 12)
    for length in (5, 9, 0):
        lengths = torch.tensor([length], device=device)
        assert torch.equal(compiled(x, lengths), attend(x, lengths))


def test_temporaries_and_ellipses_stay_in_the_graph():
    def attend(x, bias):
        def score_mod(s, b, h, i, j):
            total, table = torch.zeros(()), torch.ones(12)
            table[:5].zero_()
            total += bias[..., j][h].to(float).float()
            return s + total * table[i] + bias[:, i][h]

        return fa3.flex_attention(x, x, x, score_mod)

    x, bias = draw_input("cpu", 1, 2, 12), torch.linspace(-2, 2, 24).view(2, 12)
    assert torch.equal(compile_for("cpu", attend, fullgraph=True)(x, bias), attend(x, bias))


def test_numpy_s_scalars():
    def attend(x, factor=np.float64(0.3), period=np.int64(3)):  # noqa: B008
        return fa3.flex_attention(x, x, x, lambda s, b, h, i, j: factor * s + j % period)

    x = draw_input("cpu", 1, 2, 12)
    assert_close(compile_for("cpu", attend, fullgraph=True)(x), attend(x))


@pytest.mark.filterwarnings("ignore:To copy construct")
@pytest.mark.parametrize(
    "score_mod", [lambda s, b, h, i, j: s.data, lambda s, b, h, i, j: s + torch.tensor(j)]
)
def test_what_dynamo_keeps_from_the_tracer_breaks_the_graph(score_mod):
    def attend(x):
        return fa3.flex_attention(x, x, x, score_mod)

    x = draw_input("cpu", 1, 2, 12)
    assert torch.equal(compile_for("cpu", attend)(x), attend(x))


@pytest.mark.parametrize(
    "score_mod", [lambda s, b, h, i, j: np.exp(s), lambda s, b, h, i, j: s * int(j)]
)
def test_a_refusal_names_its_line(score_mod):
    compiled = compile_for("cpu", lambda x: fa3.flex_attention(x, x, x, score_mod))
    with pytest.raises(fa3.CompileError, match=r"test_tracing_compiled\.py.*a Python number"):
        compiled(draw_input("cpu", 1, 2, 12))


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("slopes", torch.tensor([0.5, 0.25]))
        self.window = 5

    def score_mod(self, s, b, h, i, j):
        total = 0
        total += 1 - s * 0.5
        total += self.slopes[h] * (j - i) + 41 / (j + 1)
        return -total

    def forward(self, x, lengths):
        def mask_mod(b, h, i, j):
            return (j < lengths[b]) & ~(self.window <= i - j)

        return fa3.flex_attention(x, x, x, self.score_mod, mask_mod=mask_mod)


@pytest.mark.filterwarnings("ignore:While compiling, we found certain side effects")
@pytest.mark.parametrize("strict", [False, True])
def test_export(device, strict):
    layer, lengths = Layer().to(device), torch.tensor([5, 7], device=device)
    example, sizes = (draw_input(device, 2, 2, 12), lengths), ({2: torch.export.Dim.AUTO}, None)
    program = torch.export.export(layer, example, dynamic_shapes=sizes, strict=strict)
    arguments = draw_input(device, 2, 2, 20), lengths + 4
    assert torch.equal(program.module()(*arguments), layer(*arguments))


@seeds(1)
def test_dynamo_traces_what_python_does(seed):
    templates = deal(EXACT + ROUNDED + CANCELLING, seed)
    hidden = ("F.hardswish({f})", "F.hardsigmoid({f})")
    program = Program(seed, [x for x in templates if x not in hidden], has_score=True)
    # To Dynamo these are numbers that may change, so the kernel would differ.
    program.statements = [
        x._replace(text=re.sub(r"np\.\w+", "", x.text)) for x in program.statements
    ]
    function, x = program.to_function("cpu"), draw_input("cpu", 1, 1, 1)

    def attend(x):
        return fa3.flex_attention(x, x, x, lambda *operands: function(*operands)[-1])

    torch.compiler.reset()
    with fa3.record_kernels() as kernels:
        attend(x)
        torch.compile(attend, fullgraph=True, backend="eager")(x)
    assert kernels[0].ir == kernels[1].ir
