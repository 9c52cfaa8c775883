"""What regions may compute: any arithmetic on scalars, math functions, and wide integers."""

import math

import contract
import fa3
import pytest
import torch
from programs import Attention

INPUTS = {"b": 2, "h": 2, "m": 70, "n": 200}


def masked(mask, *arguments, sequences=""):
    """An attention on [2, ?, 2, 64] whose mask has %b, %h, %i and %j and makes %keep."""
    indices = "".join(f"%{name} = attn.index {loop}\n" for loop, name in enumerate("bhij"))
    return fa3.compile(f"""!t = tensor<?x?x?x64xbf16>
    func.func @f({", ".join(["%q: !t, %k: !t, %v: !t", *arguments])}) -> !t {{
      %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) {sequences}
          layout(bshd) scale(0.125) mask {{
        {indices}{mask}
        attn.yield %keep : i1
      }}
      return %o : !t
    }}""")


def check_mask(function, device, visible, *arguments):
    attention = Attention(head_size=64, lse=False)
    inputs = contract.random_inputs(attention, device, **INPUTS)

    def modify(scores, i, j):
        return scores.masked_fill(~visible(i, j), -math.inf)

    contract.check(attention, function(*inputs, *arguments), *inputs, modify=modify)


def test_arithmetic_on_arguments_runs_in_the_kernel(device):
    function = masked(
        """%c0 = arith.constant 0 : index
        %keys = attn.length 3
        %unlimited = arith.cmpi slt, %window, %c0 : index
        %reach = arith.select %unlimited, %keys, %window : index
        %ahead = arith.subi %j, %i : index
        %keep = arith.cmpi sle, %ahead, %reach : index""",
        "%window: index",
    )
    check_mask(function, device, lambda i, j: j - i <= 9, 9)
    check_mask(function, device, lambda i, j: j - i <= 1000, -1)


@pytest.mark.parametrize(("element", "dtype"), [("i32", torch.int32), ("i64", torch.int64)])
def test_an_index_from_a_tensor_may_be_large(device, element, dtype):
    function = masked(
        f"""%read = tensor.extract %windows[%h] : tensor<2x{element}>
        %window = arith.index_cast %read : {element} to index
        %last = arith.addi %i, %window : index
        %entry = tensor.extract %windows[%window] : tensor<2x{element}>
        %zero = arith.constant 0 : {element}
        %outside = arith.cmpi eq, %entry, %zero : {element}
        %near = arith.cmpi sle, %j, %last : index
        %keep = arith.andi %near, %outside : i1""",
        f"%windows: tensor<2x{element}>",
    )
    windows = torch.tensor([5, min(torch.iinfo(dtype).max, 2**40)], dtype=dtype, device=device)
    assert "j <= i + s0" in function.remarks
    check_mask(function, device, lambda i, j: j - i <= windows[:, None, None], windows)


def test_a_tensor_of_rank_0_is_read_on_the_device(device):
    function = masked(
        """%read = tensor.extract %limit[] : tensor<i32>
        %key = arith.index_cast %j : index to i32
        %keep = arith.cmpi slt, %key, %read : i32""",
        "%limit: tensor<i32>",
    )
    assert not function._program.source.outline()["result"]["reads_elements"]
    limit = torch.tensor(150, dtype=torch.int32, device=device)
    check_mask(function, device, lambda i, j: j + 0 * i < 150, limit)


def test_a_sequence_without_keys_does_not_divide_by_their_number(device):
    function = masked(
        """%queries = attn.length 2
        %keys = attn.length 3
        %ratio = arith.divui %queries, %keys : index
        %own = arith.divui %i, %keys : index
        %last = arith.addi %own, %ratio : index
        %keep = arith.cmpi sle, %j, %last : index""",
        "%lengths: tensor<2xi32>",
        sequences="key_lengths(%lengths : tensor<2xi32>)",
    )
    lengths = torch.tensor([0, 30], dtype=torch.int32, device=device)
    has_keys = lengths[:, None, None, None] > 0
    check_mask(function, device, lambda i, j: has_keys & (j <= i // 30 + 2), lengths)


@pytest.mark.parametrize(
    ("mask", "derived", "visible"),
    [
        (
            """%queries = attn.length 2
            %keys = attn.length 3
            %row = arith.index_castui %i : index to i32
            %column = arith.index_cast %j : index to i32
            %sq = arith.index_cast %queries : index to i32
            %sk = arith.index_cast %keys : index to i32
            %moved = arith.addi %row, %sk : i32
            %last = arith.subi %moved, %sq : i32
            %keep = arith.cmpi sle, %column, %last : i32""",
            "j <= i + Sk - Sq; tiles wholly inside",
            lambda i, j: j <= i + 130,
        ),
        (
            """%c5 = arith.constant 5 : index
            %own = arith.shrui %i, %c5 : index
            %other = arith.shrsi %j, %c5 : index
            %keep = arith.cmpi ule, %other, %own : index""",
            "j / 32 <= i / 32; tiles wholly inside",
            lambda i, j: j // 32 <= i // 32,
        ),
    ],
    ids=["i32", "shifts"],
)
def test_other_spellings_give_bounds(device, mask, derived, visible):
    function = masked(mask)
    assert derived in function.remarks
    check_mask(function, device, visible)


FUNCTIONS = {
    "math.powf %x, %three : f32": lambda x: x**3,
    "math.powf %three, %x : f32": lambda x: 3**x,
    "math.fpowi %x, %two : f32, i32": lambda x: x**2,
    "math.clampf %score to [%x, %three] : f32": None,
    "math.log10 %above : f32": lambda x: (x + 3).log10(),
    "math.acosh %above : f32": lambda x: (x + 3).acosh(),
    **{
        f"math.{name} %x : f32": getattr(torch, name)
        for name in ("asinh", "atan", "cos", "cosh", "erf", "exp", "sin", "sinh", "tan")
    },
}


@pytest.mark.parametrize("op", FUNCTIONS)
def test_math(device, op):
    code = f"""%three = arith.constant 3.0 : f32
    %two = arith.constant 2 : i32
    %x = math.tanh %score : f32
    %above = arith.addf %x, %three : f32
    %new = {op}"""
    attention = Attention(head_size=64, dtype="f16", score=code, lse=False)
    inputs = contract.random_inputs(attention, device, **INPUTS)
    function = FUNCTIONS[op]

    def modify(scores, *_):
        return function(scores.tanh()) if function else scores.maximum(scores.tanh()).clamp(max=3)

    contract.check(attention, fa3.compile(attention.text())(*inputs), *inputs, modify=modify)
