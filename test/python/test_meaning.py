"""A region computes what its source says: in its widths, and with no approximation under a step."""

import math

import contract
import fa3
import pytest
import torch

ROWS, KEYS = 70, 48
POSITIONS = torch.arange(ROWS)[:, None], torch.arange(KEYS)


def with_regions(regions, *arguments, options="", keys=KEYS):
    """An attention on zeros that gives its weights and LSE. Its regions have %i and %j."""
    regions = regions.replace("POSITIONS", "%i = attn.index 0\n%j = attn.index 1")
    function = fa3.compile(
        f"""!q = tensor<?x16xf16>
        !v = tensor<?x{keys}xf16>
        !o = tensor<?x{keys}xf32>
        !lse = tensor<?xf32>
        func.func @f({", ".join(["%q: !q, %k: !q, %v: !v, %o0: !o, %lse0: !lse", *arguments])})
            -> (!o, !lse) {{
          %o, %lse = attn.attention ins(%q, %k, %v : !q, !q, !v) outs(%o0, %lse0 : !o, !lse)
              {regions}
          return %o, %lse : !o, !lse
        }}""",
        options=options,
    )

    def run(device, *values, rows=ROWS):
        q, k = (torch.zeros(n, 16, dtype=torch.float16, device=device) for n in (rows, keys))
        v = torch.eye(keys, dtype=torch.float16, device=device)
        outputs = torch.empty(rows, keys, device=device), torch.empty(rows, device=device)
        values = [x.to(device) if isinstance(x, torch.Tensor) else x for x in values]
        return [x.cpu() for x in function(q, k, v, *outputs, *values)]

    run.remarks = function.remarks
    return run


def masked(mask, *arguments, **keywords):
    return with_regions(
        f"mask {{\nPOSITIONS\n{mask}\nattn.yield %keep : i1\n}}", *arguments, **keywords
    )


def scored(score, *arguments, **keywords):
    region = f"score {{\n^bb0(%s: f32):\nPOSITIONS\n{score}\nattn.yield %new : f32\n}}"
    return with_regions(region, *arguments, **keywords)


def assert_sees(results, visible):
    assert torch.equal(results[0] != 0, visible.expand_as(results[0]))


def test_an_index_has_64_bits(device):
    run = masked(
        """%prime = arith.constant 1000003 : index
        %factor = arith.constant 1013 : index
        %seven = arith.constant 7 : index
        %zero = arith.constant 0 : index
        %row = arith.muli %i, %prime : index
        %sum = arith.addi %row, %j : index
        %hash = arith.muli %sum, %factor : index
        %rest = arith.remui %hash, %seven : index
        %keep = arith.cmpi ne, %rest, %zero : index"""
    )
    i, j = POSITIONS
    assert_sees(run(device), (i * 1000003 + j) * 1013 % 7 != 0)


def test_a_sum_of_large_arguments_is_still_a_bound(device):
    run = masked(
        """%a = arith.addi %i, %x : index
        %b = arith.addi %a, %x : index
        %c = arith.addi %b, %x : index
        %last = arith.subi %c, %y : index
        %keep = arith.cmpi sle, %j, %last : index""",
        "%x: index",
        "%y: index",
    )
    assert "tiles wholly inside run no mask code" in run.remarks
    i, j = POSITIONS
    for x, y in [(2**30 - 1, 1 - 2**30), (1 - 2**30, 2**30 - 1), (2**28, 3 * 2**28 + 5)]:
        assert_sees(run(device, x, y), j <= i + 3 * x - y)


def test_an_i64_wraps_around(device):
    run = masked(
        """%row = arith.index_cast %i : index to i64
        %column = arith.index_cast %j : index to i64
        %last = arith.addi %row, %window : i64
        %keep = arith.cmpi sle, %column, %last : i64""",
        "%window: i64",
    )
    assert "j <= i + s0" in run.remarks
    i, j = POSITIONS
    for window in (-3, 2**40, 2**63 - 30):
        assert_sees(run(device, window), j <= i + window)


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("op", ["math.absi %x", "arith.subi %zero, %x"])
def test_the_least_integer_stays_negative(device, op, bits):
    run = masked(
        f"""%zero = arith.constant 0 : i{bits}
        %x = tensor.extract %table[%j] : tensor<?xi{bits}>
        %y = {op} : i{bits}
        %wide = arith.index_cast %y : i{bits} to index
        %keep = arith.cmpi slt, %wide, %i : index""",
        f"%table: tensor<?xi{bits}>",
    )
    table = torch.tensor(
        [-(2 ** (bits - 1)), -100] * (KEYS // 2), dtype=getattr(torch, f"int{bits}")
    )
    assert_sees(run(device, table), table != -100)


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(("predicate", "shown"), [("ult", [1, 0, 0]), ("slt", [1, 1, 0])])
def test_the_least_integer_is_its_own_abs_in_a_bound(device, bits, predicate, shown):
    run = masked(
        f"""%five = arith.constant 5 : i{bits}
        %zero = arith.constant 0 : index
        %x = tensor.extract %table[%zero] : tensor<?xi{bits}>
        %y = math.absi %x : i{bits}
        %keep = arith.cmpi {predicate}, %y, %five : i{bits}""",
        f"%table: tensor<?xi{bits}>",
    )
    for x, is_shown in zip([-3, -(2 ** (bits - 1)), -9], shown, strict=True):
        table = torch.tensor([x], dtype=getattr(torch, f"int{bits}"))
        assert_sees(run(device, table), torch.tensor(bool(is_shown)))


def test_a_cast_to_a_byte_and_back_wraps_around(device):
    run = masked(
        """%nine = arith.constant 9 : index
        %product = arith.muli %j, %nine : index
        %byte = arith.index_cast %product : index to i8
        %back = arith.index_cast %byte : i8 to index
        %keep = arith.cmpi slt, %back, %i : index"""
    )
    i, j = POSITIONS
    assert_sees(run(device), (j * 9).to(torch.int8) < i)


def test_scalars_on_the_host_wrap_around_too(device):
    function = fa3.compile("""func.func @f(%x: i32, %t: tensor<1xf32>) -> (i32, i32, f32) {
      %square = arith.muli %x, %x : i32
      %three = arith.constant 3 : i32
      %third = arith.divui %square, %three : i32
      %real = arith.sitofp %square : i32 to f32
      return %square, %third, %real : i32, i32, f32
    }""")
    square = 50000**2
    expected = square - 2**32, square // 3, torch.tensor(square - 2**32).float().item()
    assert function(50000, torch.zeros(1, device=device)) == expected


def test_f64_is_computed(device):
    run = masked(
        """%own = tensor.extract %times[%i] : tensor<?xf64>
        %other = tensor.extract %times[%j] : tensor<?xf64>
        %gap = arith.subf %own, %other : f64
        %keep = arith.cmpf ole, %gap, %most : f64""",
        "%times: tensor<?xf64>",
        "%most: f64",
    )
    i, j = POSITIONS
    times = 1.7e9 + 3 * torch.arange(ROWS, dtype=torch.float64)
    assert_sees(run(device, times, 10.0), i - j <= 3)


def test_a_flag_from_outside_also_shows_a_ragged_tile(device):
    run = masked(
        """%past = arith.cmpi sle, %j, %i : index
        %keep = arith.ori %shows_all, %past : i1""",
        "%shows_all: i1",
    )
    i, j = POSITIONS
    assert_sees(run(device, True), j >= 0)
    assert_sees(run(device, False), j <= i)


DISTANCE = """%d = arith.subi %i, %j : index
%many = arith.constant 41 : index
%multiple = arith.muli %d, %many : index
%word = arith.index_cast %multiple : index to i32
%x = arith.sitofp %word : i32 to f32
%c = arith.constant 41.0 : f32
"""


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("%q1 = arith.divf %x, %c : f32\n%y = math.floor %q1 : f32", lambda d: d),
        ("%y = arith.remf %x, %c : f32", lambda d: 0 * d),
        (
            """%square = arith.mulf %x, %x : f32
            %half = arith.constant 0.5 : f32
            %root = math.powf %square, %half : f32
            %whole = math.floor %root : f32
            %y = arith.divf %whole, %c : f32""",
            lambda d: d.abs(),
        ),
        (
            """%tenth = arith.constant 0.1 : f32
            %a = arith.mulf %x, %tenth : f32
            %negated = arith.negf %a : f32
            %first = arith.mulf %a, %a : f32
            %second = arith.mulf %negated, %negated : f32
            %zero = arith.subf %first, %second : f32
            %y = math.sqrt %zero : f32""",
            lambda d: 0 * d,
        ),
    ],
    ids=["quotient", "remainder", "root", "edge of a domain"],
)
def test_no_approximation_feeds_a_step(device, steps, expected):
    run = scored(f"{DISTANCE}{steps}\n%new = arith.addf %s, %y : f32")
    i, j = POSITIONS
    weights = expected(i - j).float().softmax(-1)
    torch.testing.assert_close(run(device)[0], weights, rtol=2e-3, atol=1e-6)


FUNCTIONS = {
    **{
        f"math.{name} %x": getattr(torch, name)
        for name in (
            *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "erf", "erfc"),
            *(
                "exp",
                "exp2",
                "expm1",
                "log",
                "log10",
                "log1p",
                "log2",
                "sin",
                "sinh",
                "tan",
                "tanh",
            ),
        )
    },
    "math.atan2 %x, %y": torch.atan2,
    "math.powf %x, %y": torch.pow,
    "arith.remf %x, %y": torch.fmod,
}


@pytest.mark.gpu
@pytest.mark.parametrize("op", FUNCTIONS)
def test_a_function_under_a_step_is_correctly_rounded(op):
    """The interpreter takes the host's functions. Conversion/expand-math.py has the expansions."""
    run = masked(
        f"""%x = tensor.extract %xs[%i] : tensor<?xf32>
        %y = tensor.extract %ys[%i] : tensor<?xf32>
        %wanted = tensor.extract %results[%i] : tensor<?xf32>
        %z = {op} : f32
        %keep = arith.cmpf oeq, %z, %wanted : f32""",
        *(f"%{name}: tensor<?xf32>" for name in ("xs", "ys", "results")),
    )
    generator = torch.manual_seed(0)
    x, y = torch.randn(2, 4096, generator=generator)
    x[1024:2048] *= 30
    x[2048:] *= 2.0 ** torch.randint(-140, 126, (2048,), generator=generator)
    x[:6], y[:6] = torch.tensor([441, 32768, 8, 41, 0, math.inf]), torch.tensor([0.5, 41] * 3)
    operands = (x, y) if "%y" in op else (x,)
    results = FUNCTIONS[op](*(z.double() for z in operands)).float()
    assert_sees(run("cuda", x, y, results, rows=4096), ~results.isnan()[:, None])


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_a_sine_of_a_large_angle_has_the_accuracy_of_f32(device, name):
    run = scored(
        f"%x = tensor.extract %angles[%i] : tensor<?xf32>\n%new = math.{name} %x : f32",
        "%angles: tensor<?xf32>",
    )
    angles = 32768 * 2.0 ** torch.arange(ROWS)
    expected = getattr(torch, name)(angles.double()) + math.log(KEYS)
    torch.testing.assert_close(run(device, angles)[1].double(), expected, rtol=0, atol=2e-6)


def test_the_angle_of_a_sine_is_computed_as_written(device):
    run = scored(
        """%x = tensor.extract %angles[%i, %j] : tensor<?x?xf32>
        %seven = arith.constant 7.0 : f32
        %angle = arith.divf %x, %seven : f32
        %new = math.sin %angle : f32""",
        "%angles: tensor<?x?xf32>",
    )
    i, j = POSITIONS
    angles = (j - i + 2**23).float()
    expected = (angles / 7).double().sin().logsumexp(-1)
    torch.testing.assert_close(run(device, angles)[1].double(), expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("divisor", [1e-39, 3.0])
def test_a_scalar_divisor_may_be_denormal(device, divisor):
    run = scored(
        "%x = tensor.extract %t[%i, %j] : tensor<?x?xf32>\n%new = arith.divf %x, %divisor : f32",
        "%t: tensor<?x?xf32>, %divisor: f32",
    )
    dividends = (sum(POSITIONS) % 5 * divisor).float()
    expected = (dividends / divisor).logsumexp(-1)
    torch.testing.assert_close(run(device, dividends, divisor)[1], expected)


def test_a_tensor_that_is_too_small_is_an_error(device):
    run = masked("%keep = tensor.extract %visible[%j] : tensor<?xi1>", "%visible: tensor<?xi1>")
    message = r"argument 5 \(used in a region\) has size 30 in dimension 0, but needs at least 48"
    with pytest.raises(ValueError, match=message):
        run(device, torch.ones(30, dtype=torch.bool))
    assert_sees(run(device, torch.arange(100) % 2 == 0), POSITIONS[1] % 2 == 0)


def test_a_computed_index_outside_reads_zero(device):
    run = masked(
        """%place = arith.subi %j, %i : index
        %keep = tensor.extract %visible[%place] : tensor<?xi1>""",
        "%visible: tensor<?xi1>",
    )
    i, j = POSITIONS
    assert_sees(run(device, torch.ones(30, dtype=torch.bool)), (j >= i) & (j - i < 30))


@pytest.mark.parametrize("options", ["", "block-n=16", "key-splits=2"])
@pytest.mark.parametrize(("prefix", "first", "past"), [(0, 21, 48), (3, 11, 37), (0, 0, 9)])
def test_keys_that_bounds_hide_from_all_queries_may_hold_nan(device, options, prefix, first, past):
    function = fa3.compile(
        """!t = tensor<?x16xf16>
        func.func @f(%q: !t, %k: !t, %v: !t, %prefix: index, %first: i64, %past: index) -> !t {
          %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) mask {
            %i = attn.index 0
            %j = attn.index 1
            %distance = arith.subi %j, %i : index
            %wide = arith.index_cast %distance : index to i64
            %after = arith.cmpi sge, %wide, %first : i64
            %before = arith.cmpi slt, %j, %past : index
            %inside = arith.andi %after, %before : i1
            %early = arith.cmpi slt, %j, %prefix : index
            %keep = arith.ori %early, %inside : i1
            attn.yield %keep : i1
          }
          return %o : !t
        }""",
        options=options,
    )
    q, k, v = contract.draw(device, (5, 16), (KEYS, 16), (KEYS, 16), dtype=torch.float16)
    j = torch.arange(KEYS, device=device)[:, None]
    hidden = (j >= prefix) & ((j < first) | (j >= past))
    dirty = [x.masked_fill(hidden, math.nan) for x in (k, v)]
    output = function(q, *dirty, prefix, first, past)
    assert output.any()
    assert torch.equal(output, function(q, k, v, prefix, first, past))
