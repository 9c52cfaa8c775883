"""Random score and mask functions over all that the tracer knows, with eager PyTorch's values.

A program is a list of Python expressions, each over leaves and earlier expressions. PyTorch runs it
on whole tensors, where all operands have one shape and so promote as tensors of rank 0 do.

Where PyTorch's result is itself only close to the true one, the reference is computed several
times with that result nudged up or down. The spread is the tolerance, which thus follows errors
through cancellations, and leaves an element unchecked where a rounding could go either way.
"""

import math
import operator
import os
import random
import re
from typing import NamedTuple

import fa3
import numpy as np
import pytest
import torch

BATCH, HEADS, QUERIES, KEYS = SHAPE = 2, 2, 61, 56
STATEMENTS = 20

INTEGERS = {"u8": torch.uint8, "i8": torch.int8, "i16": torch.int16}
INTEGERS |= {"i32": torch.int32, "i64": torch.int64}
FLOATS = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}
DTYPES = {"i1": torch.bool} | INTEGERS | FLOATS


def count_programs(templates):
    return math.ceil(len(templates) / STATEMENTS)


def seeds(count):
    first, last = os.environ.get("FA3_SEEDS", f"0:{count}").split(":")
    return pytest.mark.parametrize("seed", range(int(first), int(last)))


def deal(templates, seed):
    """Consecutive seeds go through all the templates, in a new order each time round."""
    round, hand = divmod(seed, count_programs(templates))
    deck = random.Random(round).sample(templates, len(templates)) * 2
    return deck[hand * STATEMENTS :][:STATEMENTS]


def read_scores(q, k, device, score_mod=None, mask_mod=None):
    """Returns the scores that enter the softmax, to about 0.001, and -inf where they are masked."""
    keys = k.shape[2]
    v = torch.eye(keys).half().expand(*k.shape[:2], keys, keys).contiguous()
    weights, lse = fa3.flex_attention(
        *(x.to(device) for x in (q, k, v)), score_mod, scale=1.0, return_lse=True, mask_mod=mask_mod
    )
    return (weights.float().log() + lse[..., None]).cpu()


def split(text):
    return [x.strip() for line in text.splitlines() for x in line.split(";") if x.strip()]


# In a template, {x}, {y} and {z} are values of any type, {f} and {g} floats, {m} and {n} integers,
# and {c} is a boolean. {k} is a Python number, {w} a Python integer, {p} a small positive one, and
# {t} a type. A draw that PyTorch refuses is dropped.
EXACT = split("""
    {x} + {y}; {x} + {k}; {k} + {x}; {x} - {y}; {k} - {x}; {x} * {y}; {m} * {n}; {k} * {x}; -{x}
    {x} / {y}; {x} / {k}; {k} / {x}; {x}.reciprocal(); torch.rsub({x}, {y}); {m}.add({n}, alpha={p})
    torch.sub(input={m}, other={n}, alpha={p}); {m}.addcmul({n}, {m}, value={p}); abs({x}); +{x}
    {m} // nonzero({n}); {m} // {p}; {w} // nonzero({n}); {m} % nonzero({n}); {m} % {w}; {m} % {p}
    {m}.fmod(nonzero({n})); torch.fmod({m}, {w}); {m}.div(nonzero({n}), rounding_mode='trunc')
    torch.div({m}, {w}, rounding_mode='floor'); torch.div({m}, {w}, rounding_mode='trunc')
    single({x}) // single({y}); single({x}) // {k}; single({x}) % single({y}); single({x}) % {k}
    single({x}).fmod({k}); {x}.bfloat16().clamp(-99, 99) % 0.3; {x}.half().fmod({y}.half())
    {x}.float().div({y}.float(), rounding_mode='trunc'); {f}.frac()
    {x}.copysign({y}.nan_to_num())
    {x} ** 2; {m} ** 3; {m} ** {p}; {x}.square(); {m} ** {n}; 2 ** {n}; 3 ** {n}; (-1) ** {n}
    {x} ** 0; {x} ** 1.0; {x}.float() ** 3; {f} ** -1; {x}.double() ** -2
    {x} < {y}; {x} <= {y}; {x} > {k}; {x} >= {k}; {x} == {y}; {x} != {y}; {m} == {w}; {k} < {x}
    {m} >= {n}; {m} >= 0; {x}.greater({y}); torch.less_equal({x}, other={y}); {c} < {x}.bool()
    {m} & {n}; {m} | {n}; {m} ^ {n}; ~{m}; {m} & {w}; {w} | {m}; ~{c}; {c} & {m}; {c} ^ True
    {m} << {n}; {m} >> {n}; 1 << {n}; {m} << {p}; {m} >> {p}; {w} >> {n}; {c} + {x}.bool()
    {m}.bitwise_left_shift({n} % 70); {m}.bitwise_right_shift({n} % 70); {c} * {x}
    {x}.logical_and({y}); {x}.logical_or({y}); {x}.logical_xor({y}); {x}.logical_not()
    {x}.maximum({y}); {x}.minimum({y}); torch.max({x}, {y}); {x}.min({y}); {x}.fmax({y})
    {x}.fmin({y}); {x}.clamp({k}, {k}); {x}.clamp(min={k}); {x}.clip(max={y}); {x}.clamp({y}, {z})
    {x}.clamp_min({k}); {x}.clamp_max({y}); {x}.relu(); F.relu6({f}); F.hardtanh({f}, -2, 0.3)
    F.leaky_relu({f}); F.leaky_relu({f}, 0.2); F.softsign({x})
    {x}.floor(); {x}.ceil(); {x}.round(); {x}.trunc(); {x}.float().round(decimals=1)
    {x}.float().round(decimals=-1); {x}.sign(); {x}.sgn(); {x}.nan_to_num().signbit()
    {x}.isnan(); {x}.isinf(); {x}.isfinite(); {x}.isposinf(); {x}.isneginf(); {x}.nan_to_num()
    {f}.nan_to_num(0.3, 7, -9)
    torch.where({c}, {x}, {y}); torch.where({c}, {x}, {k}); torch.where({c}, {k}, {k})
    {x}.where({c}, {y}); {x}.masked_fill({c}, {k}); torch.full_like({x}, {k}); torch.ones_like({x})
    torch.zeros_like({x}, dtype={t}); {x}.clone(); {x}.detach().contiguous()
    {m}.to({t}); {c}.to({t}); tame({f}).to({t}); {m}.to({y}); {x}.type_as({f}); {m}.type({t})
    {x}.bool(); {m}.byte(); {m}.char(); {m}.short(); {m}.int(); {m}.long(); {x}.half()
    {x}.bfloat16(); {x}.float(); {x}.double(); {f}.float().nan_to_num().clamp(-1e18, 1e18).long()
    {x}.clone().add_({y}); {x}.clone().mul_({k}); {x}.clone().lt_({y}); {f}.clone().copy_({y})
    {x}.clone().clamp_({y}); operator.isub({x}.clone(), {y}); operator.ixor({m}.clone(), {n})
""")
# PyTorch's results are within a few ulps of the true ones.
ROUNDED = split("""
    {x}.sqrt(); {x}.clamp(min=-1) ** 0.5; {x}.rsqrt(); abs({x}) ** -0.5
    {x} ** 5.0; {x} ** 1.3; 2.0 ** {x}; 0.9 ** {x}
    {f}.pow({y}); {x}.exp(); {x}.exp2(); {x}.expm1(); {x}.log(); {x}.log2(); {x}.log10()
    {x}.log1p(); {x}.sin(); {x}.cos(); {x}.tan(); {x}.asin(); {x}.acos(); {x}.arctan(); {x}.sinh()
    {x}.cosh(); {x}.tanh(); {x}.asinh(); {x}.acosh(); {x}.atanh(); {x}.atan2({y}); {x}.erf()
    torch.special.erfc({x}); {x}.sigmoid(); F.silu({f}); F.softplus({f}); F.logsigmoid({f})
    F.softplus({f}, beta=2, threshold=3); F.mish({f}); F.elu({f}, 0.7); F.selu({f})
    F.celu({f}, alpha=2.0); F.hardswish({f}); F.hardsigmoid({f})
""")
# The error is relative to the operands, as the last step may cancel.
CANCELLING = split("""
    F.gelu({f}.clamp(-99, 99)); F.gelu({f}.clamp(-99, 99), approximate='tanh')
    {f}.logaddexp({f} * 0.5); {f}.float().logit(0.01); {f}.add({g}, alpha=0.5)
    {f}.lerp({f} * 3, 0.75); {f}.lerp({f} * 3, 0.25)
""")
IN_FLOAT64 = ("sqrt", "** 0.5", "** -0.5", "** 5.0", "hard", "lerp", "alpha=0.5")
"""Marks those of the last two lists that the tracer takes in float64."""
CONTINUOUS = split("""
    {f} + {g}; {f} - {g}; {f} * {g}; {f} / {g}; {f} * {k}; {f} / {k}; {k} - {f}; {k} / {f}; -{f}
    {f} ** 2; {f} ** -2; abs({f}); {f}.maximum({g}); {f}.clamp(-2, 0.3); {f}.relu(); {f} + {m}
    torch.where({c}, {f}, {g}); 30 * torch.tanh({f} / 30); 0.3 * torch.tanh({f} * 7.5); {m} / {p}
""")

WHOLE_NUMBERS = [-129, -7, -1, 0, 1, 2, 3, 41, 300, 65537, 2**31, -(2**33) - 5, 2**53 + 1]
REAL_NUMBERS = [-2.5, -1.0, 0.0, 0.1, 0.3, 0.5, 3.0, 41.0, 1e9, 1e-5, math.inf]
POSITIONS = split("b; h; i; j; (i - j); (i * 77773 - j * 50021); (i - j).float(); (j < i)")
# These feed a continuous program, in whose score they must still be exact.
STEPS = split("""
    ((i - j).float() * 41 % 41); ((i * 7) ** 0.5).floor(); (s * 3 / 3).floor(); (j / 7).trunc()
    (s / 3).bfloat16().float(); ((i * 997 - j) ** 2 / 1e9); (i * 537.0 + j); (s.half() / 7).float()
""")


def nonzero(n):
    """PyTorch raises for a divisor of 0, and may trap for -1."""
    return torch.where((n == 0) | (n == -1), 3, n)


def tame(f):
    """C leaves the conversion of a float undefined outside the integer's range."""
    return f.nan_to_num().clamp(0, 127)


def single(x):
    """The vectorized `fmod` of PyTorch on the CPU is NaN where the quotient overflows."""
    x = x.float()
    return torch.where((x.abs() < 1e-9) | (x.abs() > 1e18), 0.1, x)


def draw_table(rng, dtype, size, is_tame):
    if dtype == torch.bool:
        choices = [False, True]
    elif dtype.is_floating_point:
        choices = [rng.gauss(0, 2) for _ in range(8)] + [rng.uniform(-1, 1) for _ in range(4)]
        if not is_tame:
            choices += [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -1.5, 0.1, 41.0, 441.0, 32768.0, 1.7e9 + 3]
            choices += [math.inf, -math.inf, math.nan]
    else:
        low, high = torch.iinfo(dtype).min, torch.iinfo(dtype).max
        choices = [x for x in (-7, -2, -1, 0, 1, 2, 3, 7, 8, 31, 32, 41, 63, 64) if x >= low]
        if not is_tame:
            choices += [low, high, high - 1, *(rng.randint(low, high) for _ in range(6))]
    return torch.tensor(rng.choices(choices, k=size), dtype=dtype)


class Statement(NamedTuple):
    text: str
    error: float
    """In units of the type's epsilon, relative to the result and the `operands`."""
    operands: list[str]


class Program:
    """The statements define v0, v1 and so on."""

    def __init__(self, seed, templates, has_score, is_continuous=False):
        self.rng, self.is_continuous = random.Random(seed), is_continuous
        self.tables, self.leaves, self.statements = {}, [*POSITIONS], []
        for name, dtype in DTYPES.items():
            self._add_table(name, dtype)
        # Small multiples of 1/4 have exact dot products.
        generator = torch.Generator().manual_seed(seed)
        self.q, self.k = (
            torch.randint(-6, 7, (BATCH, HEADS, length, 8), generator=generator).half() / 4
            for length in (QUERIES, KEYS)
        )
        self.positions = torch.meshgrid(*map(torch.arange, SHAPE), indexing="ij")
        self.score = self.q.float() @ self.k.float().mT
        self.leaves += ["s", "s"] * has_score + STEPS * is_continuous
        self._scope = self._enter()
        self._values = {text: eval(text, self._scope) for text in self.leaves}
        if is_continuous:
            self._values = {
                text: x
                for text, x in self._values.items()
                if x.dtype in (torch.float32, torch.int64, torch.bool)
            }
        for template in templates:
            self._add_statement(template)

    def _add_table(self, name, dtype):
        table = draw_table(self.rng, dtype, QUERIES + KEYS, self.is_continuous)
        self.tables[name] = table
        indices = ["i", "j", self.rng.choice(["h", "b + 7", "j - i", "i % 7 * j % 99"])]
        self.leaves += [f"{name}[{index}]" for index in indices]

    def make_globals(self, device="cpu"):
        helpers = {"nonzero": nonzero, "tame": tame, "single": single, "inf": math.inf}
        modules = {"torch": torch, "F": torch.nn.functional, "np": np, "operator": operator}
        return helpers | modules | {name: x.to(device) for name, x in self.tables.items()}

    def _enter(self):
        positions = dict(zip("bhij", [x.contiguous() for x in self.positions], strict=True))
        return self.make_globals() | positions | {"s": self.score}

    def _draw_operand(self, letter):
        rng = self.rng
        if letter == "k" and self.is_continuous:
            return f"({rng.choice([-2.5, 0.1, 3, 41])})"
        if letter in "kw":
            number = rng.choice(WHOLE_NUMBERS + REAL_NUMBERS * (letter == "k"))
            kind = "np.int64" if isinstance(number, int) else "np.float64"
            return f"{kind * (rng.random() < 0.1)}({number})"
        if letter in "pt":
            return str(rng.choice([1, 2, 5, 31, 41, 64] if letter == "p" else [*DTYPES.values()]))
        kinds = {"c": [torch.bool], "m": INTEGERS.values(), "f": FLOATS.values()}
        dtypes = kinds.get({"n": "m", "g": "f"}.get(letter, letter), DTYPES.values())
        fitting = [text for text, x in self._values.items() if x.dtype in dtypes]
        earlier = [text for text in fitting if text[0] == "v"]
        return rng.choice(earlier if earlier and rng.random() < 0.3 else fitting)

    def _add_statement(self, template):
        for _ in range(100):
            operands = {x: self._draw_operand(x) for x in "xyzfgmncptw"}
            parts = template.split("{k}")
            text = "".join(x + self._draw_operand("k") for x in parts[:-1]) + parts[-1]
            text = text.format(**operands)
            try:
                value = eval(text, self._scope)
            except (RuntimeError, TypeError):
                continue
            lacks_float64 = template not in EXACT and not any(x in template for x in IN_FLOAT64)
            if isinstance(value, torch.Tensor) and not (
                lacks_float64 and value.dtype == torch.float64
            ):
                break
        else:
            raise AssertionError(f"PyTorch refuses {template}")
        error = 0 if template in EXACT and not self.is_continuous else 4
        inputs = [operands[x] for x in "fg" if f"{{{x}}}" in template and template in CANCELLING]
        name = f"v{len(self.statements)}"
        self.statements.append(Statement(text, error, inputs))
        self._values[name] = self._scope[name] = value

    def compute(self, nudge=None):
        """Returns each statement's value. `nudge` takes a value and its error bound."""
        scope = self._enter()
        for number, (text, error, operands) in enumerate(self.statements):
            value = eval(text, scope)
            if nudge and error and value.is_floating_point():
                size = value.double().abs() + sum(
                    eval(x, scope).double().nan_to_num(0, 99, 99).abs() for x in operands
                )
                # The fast approximations of a score have an absolute error, as for log near 1.
                size = size + self.is_continuous + torch.finfo(value.dtype).tiny
                ulps = 1 if value.element_size() == 2 else error * (1 + self.is_continuous)
                bound = (size * ulps * torch.finfo(value.dtype).eps).nan_to_num(0, 0, 0)
                value = nudge(value.double(), bound).to(value.dtype)
            scope[f"v{number}"] = value
        return [scope[f"v{number}"] for number in range(len(self.statements))]

    def measure_spreads(self, values):
        """Returns how far each value may be from PyTorch's: inf where it could be anything."""
        generator = torch.Generator().manual_seed(0)
        nudges = [lambda x, bound, k=k: x + k * bound for k in (1, -1, 1 / 5, -1 / 5)]
        nudges += [
            lambda x, bound: x + bound * (torch.randint(2, SHAPE, generator=generator) * 2 - 1)
        ] * 6
        spreads = [torch.zeros(SHAPE, dtype=torch.float64) for _ in values]
        for nudge in nudges:
            for spread, x, y in zip(spreads, values, self.compute(nudge), strict=True):
                distance = (x.double() - y.double()).abs() if x.is_floating_point() else math.inf
                is_same = (x == y) | ((x != x) & (y != y))
                distance = torch.where(is_same, 0, distance).nan_to_num(math.inf, math.inf)
                torch.maximum(spread, distance, out=spread)
        return [2 * spread for spread in spreads]

    def to_function(self, device):
        """Returns a function of the score and the positions, which gives all the values."""
        lines = [f"    v{number} = {x.text}\n" for number, x in enumerate(self.statements)]
        values = ", ".join(f"v{number}" for number in range(len(lines)))
        scope = self.make_globals(device)
        exec(f"def program(s, b, h, i, j):\n{''.join(lines)}    return [{values}]", scope)
        return scope["program"]

    def explain(self, number, place):
        """Shows a statement and all that it is made of, with PyTorch's values at one place."""
        text = self.statements[number].text
        used = [x for x in self._values if re.search(rf"(?<![\w.]){re.escape(x)}(?!\w)", text)]
        lines = [self.explain(int(x[1:]), place) for x in used if x[0] == "v"]
        values = {x: self._values[x][place] for x in [*used, f"v{number}"]}
        shown = ", ".join(f"{name} = {x.item()!r} in {x.dtype}" for name, x in values.items())
        return "\n".join([*lines, f"v{number} = {text}  # {shown}"])


def draw_position_mask(seed):
    """Returns the text of a mask that the compiler turns into bounds of the key loop."""
    rng = random.Random(seed)

    def number():
        return rng.choice(["lengths[b]", "widths[h]", str(rng.randint(-90, 150)), "2**40", "0"])

    def size():
        return rng.choice(["sizes[b]", "64", "48", "100"])

    def comparison():
        n, d = number(), size()
        left, right = rng.choice(
            [
                ("j", f"i + {n}"),
                ("(i - j).abs()", n),
                ("j", n),
                (f"j // {d}", f"i // {d}"),
                (f"(j - {n}) // {d}", f"(i - {n}) // {d}"),
                ("j", f"i - i % {d}"),
                ("2 * j", f"3 * i - {n}"),
                ("j", f"i.clamp(min={n})"),
                ("i.int() - j.int()", "widths[h]"),
                ("torch.minimum(i, j) * 2**33", f"2**33 * {d}"),
            ]
        )
        return f"({left} {rng.choice(['<', '<=', '>', '>=', '=='])} {right})"

    def condition(depth):
        if depth == 0:
            return comparison()
        form = rng.choice(["({} & {})", "({} | {})", "({} ^ {})", "~({} & {})"])
        return form.format(condition(depth - 1), condition(rng.randrange(depth)))

    return condition(rng.randint(1, 2))
