"""PyTorch's elementwise functions by name, with their arguments."""

from math import inf
from typing import Any

import torch

from . import arithmetic as basic
from . import formulas
from .conversions import ALIASING, COPYING
from .location import refuse
from .promotion import convert_checked, promote, unify
from .region import HALVES, LIMITS, Function, Region, Value

_ALIASES = {
    "absolute": "abs",
    "and": "bitwise_and",
    "clip": "clamp",
    "divide": "div",
    "expit": "sigmoid",
    "fix": "trunc",
    "floordiv": "floor_divide",
    "greater": "gt",
    "greater_equal": "ge",
    "invert": "bitwise_not",
    "less": "lt",
    "less_equal": "le",
    "logsigmoid": "log_sigmoid",
    "lshift": "bitwise_left_shift",
    "mod": "remainder",
    "multiply": "mul",
    "negative": "neg",
    "not_equal": "ne",
    "or": "bitwise_or",
    "rshift": "bitwise_right_shift",
    "sgn": "sign",
    "subtract": "sub",
    "true_divide": "div",
    "truediv": "div",
    "xor": "bitwise_xor",
}
_OPERAND_NAMES = ("self", "input", "other", "exponent", "end", "weight", "tensor1", "tensor2")
"""The keywords for tensor operands, in the order of their positions."""


def _bind(function: Function, name: str) -> Function:
    return lambda *operands: function(name, *operands)


_MATH = ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc")
_TRIGONOMETRY = ("sin", "cos", "tan", "asin", "acos", "atan")
_HYPERBOLIC = ("sinh", "cosh", "asinh", "acosh", "atanh")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")

# The next four tables give each function's number of tensor operands, and what it computes.
_EXACT: dict[str, tuple[int, Function]] = {
    **{name: (2, _bind(basic.compare, name)) for name in _COMPARISONS},
    **{name: (1, _bind(formulas.round_with, name)) for name in ("floor", "ceil", "trunc")},
    "abs": (1, basic.absolute),
    "bitwise_and": (2, basic.bitwise_and),
    "bitwise_left_shift": (2, basic.shift_left),
    "bitwise_not": (1, basic.bitwise_not),
    "bitwise_or": (2, basic.bitwise_or),
    "bitwise_right_shift": (2, basic.shift_right),
    "bitwise_xor": (2, basic.bitwise_xor),
    "fmax": (2, basic.fmax),
    "fmin": (2, basic.fmin),
    "fmod": (2, basic.fmod),
    "isfinite": (1, formulas.isfinite),
    "isinf": (1, formulas.isinf),
    "isnan": (1, lambda x: basic.compare("ne", x, x)),
    "isneginf": (1, lambda x: formulas.is_infinity(x, -inf)),
    "isposinf": (1, lambda x: formulas.is_infinity(x, inf)),
    "maximum": (2, basic.maximum),
    "minimum": (2, basic.minimum),
    "neg": (1, basic.neg),
    "relu": (1, formulas.relu),
    "relu6": (1, formulas.relu6),
    "sign": (1, formulas.sign),
    "signbit": (1, formulas.signbit),
}
"""Their results on 16-bit floats need no rounding."""

_ROUNDED: dict[str, tuple[int, Function]] = {
    "add": (2, lambda x, y, *, alpha=None: basic.add(x, formulas.scale(y, alpha))),
    "addcmul": (
        3,
        lambda x, y, z, *, value=None: basic.add(x, basic.mul(formulas.scale(y, value), z)),
    ),
    "div": (2, formulas.div),
    "floor_divide": (2, basic.floor_divide),
    "hardtanh": (1, formulas.hardtanh),
    "mul": (2, formulas.multiply),
    "pow": (2, basic.power),
    "remainder": (2, basic.remainder),
    "round": (1, formulas.round_to_even),
    "rsub": (2, lambda x, y, *, alpha=None: basic.sub(y, formulas.scale(x, alpha))),
    "sub": (2, lambda x, y, *, alpha=None: basic.sub(x, formulas.scale(y, alpha))),
}

_REAL: dict[str, tuple[int, Function]] = {
    "copysign": (2, _bind(basic.math, "copysign")),
    "frac": (1, lambda x: basic.sub(x, basic.math("trunc", x))),
    "hardsigmoid": (1, formulas.hardsigmoid),
    "hardswish": (1, formulas.hardswish),
    "leaky_relu": (1, formulas.leaky_relu),
    "lerp": (3, formulas.lerp),
    "reciprocal": (1, lambda x: basic.divide(1, x)),
    "rsqrt": (1, basic.rsqrt),
    "sqrt": (1, _bind(basic.math, "sqrt")),
}
"""These promote integers to floats."""

_TRANSCENDENTAL: dict[str, tuple[int, Function]] = {
    **{name: (1, _bind(basic.math, name)) for name in (*_MATH, *_TRIGONOMETRY, *_HYPERBOLIC)},
    "atan2": (2, _bind(basic.math, "atan2")),
    "celu": (1, formulas.celu),
    "elu": (1, formulas.elu),
    "gelu": (1, formulas.gelu),
    "log_sigmoid": (1, formulas.log_sigmoid),
    "logaddexp": (2, formulas.logaddexp),
    "logit": (1, formulas.logit),
    "mish": (1, formulas.mish),
    "selu": (1, formulas.selu),
    "sigmoid": (1, formulas.sigmoid),
    "silu": (1, formulas.silu),
    "softplus": (1, formulas.softplus),
    "tanh": (1, formulas.tanh),
}
"""These do too, and the compiler has none of them in f64."""

_PROMOTING = _EXACT | _ROUNDED | _REAL | _TRANSCENDENTAL
_WIDE = (torch.int64, torch.float32)
"""The types of the positions and of the score."""
_SCALING = ("mul", "div", "floor_divide")
"""PyTorch does not round their Python operands to 16 bits, as it does those of the others."""


def _apply_promoting(region: Region, name: str, *given: Any, **named: Any) -> Value:
    count, function = _PROMOTING[name]
    if named:
        given = (*given, *[named.pop(key) for key in _OPERAND_NAMES if key in named])
    operands = [region.lift(x) for x in given[:count]]
    dtype = promote(operands)
    is_quotient = name == "div" and named.get("rounding_mode") is None
    if dtype in LIMITS and (is_quotient or name in _REAL or name in _TRANSCENDENTAL):
        dtype = torch.get_default_dtype()
    if dtype not in HALVES:
        values = [region.convert(x, dtype) for x in operands]
        if name in _TRANSCENDENTAL:
            basic.refuse_float64(name, values[0])
        return function(*values, *given[count:], **named)

    values = [
        region.convert(x, dtype).relabel(torch.float32)
        if isinstance(x, Value) or name not in _SCALING
        else region.convert(x, torch.float32)
        for x in operands
    ]
    result = function(*values, *given[count:], **named)
    if result.dtype == torch.bool:
        return result
    return result.relabel(dtype) if name in _EXACT else region.convert(result, dtype)


def apply_operator(name: str, x: Value, y: Value | float) -> Value:
    """`apply` for one of Python's binary operators, in less time for the usual types."""
    dtype, region = x.dtype, x.region
    other = y.dtype if isinstance(y, Value) else dtype if isinstance(y, int) else None
    if dtype in _WIDE and other in _WIDE:
        dtype = dtype if dtype == other else torch.float32
    elif not (isinstance(y, Value) and dtype == other == torch.bool):
        return _apply_promoting(region, name, x, y)
    if name == "div" and dtype in LIMITS:
        return _apply_promoting(region, name, x, y)
    return _PROMOTING[name][1](region.convert(x, dtype), region.convert(y, dtype))


def _where(region: Region, condition: Any, input: Any, other: Any) -> Value:
    return basic.select(region.convert(condition, torch.bool), *unify(region, input, other))


def _masked_fill(region: Region, input: Any, mask: Any, value: Any) -> Value:
    x = region.lift(input)
    filling = convert_checked(region, value, x.dtype)
    return basic.select(region.convert(mask, torch.bool), filling, x)


def _clamp(region: Region, input: Any, min: Any = None, max: Any = None) -> Value:
    if min is None and max is None:
        refuse("clamp with no bounds")
    x, *bounds = unify(region, input, *[bound for bound in (min, max) if bound is not None])
    limits = [("ge", basic.maximum)] * (min is not None)
    limits += [("le", basic.minimum)] * (max is not None)
    for (predicate, limit), bound in zip(limits, bounds, strict=True):
        # At a bound, a clamp has a slope of 1 and a max one of 1/2.
        limited = limit(x, bound)
        x = basic.select(basic.compare(predicate, x, bound), x, limited) if x.is_float else limited
    return x


def _nan_to_num(
    region: Region, input: Any, nan: Any = None, posinf: Any = None, neginf: Any = None
) -> Value:
    x: Value = region.lift(input)
    if not x.is_float:
        return x
    largest = torch.finfo(x.dtype).max
    cases = [
        (basic.compare("ne", x, x), 0 if nan is None else nan),
        (formulas.is_infinity(x, inf), largest if posinf is None else posinf),
        (formulas.is_infinity(x, -inf), -largest if neginf is None else neginf),
    ]
    for condition, replacement in cases:
        x = basic.select(condition, region.convert(replacement, x.dtype), x)
    return x


def _divide_number(region: Region, input: Value, other: Any) -> Value:
    """`other / input` for a Python number, which PyTorch rounds twice."""
    return apply(region, "mul", apply(region, "reciprocal", input), other)


def _softsign(region: Region, input: Value) -> Value:
    return apply(region, "div", input, apply(region, "add", apply(region, "abs", input), 1))


def _pick_extreme(name: str) -> Function:
    def pick(region: Region, input: Any, other: Any) -> Value:
        if isinstance(other, int):
            refuse(f"{name[:3]} along a dimension; use clamp for a bound that is a number")
        return apply(region, name, input, other)

    return pick


def _apply_logical(function: Function) -> Function:
    return lambda region, input, other: function(
        region.convert(input, torch.bool), region.convert(other, torch.bool)
    )


_OTHERS: dict[str, Function] = {
    **ALIASING,
    **COPYING,
    "clamp": _clamp,
    "clamp_max": lambda region, input, max: _clamp(region, input, max=max),
    "clamp_min": lambda region, input, min: _clamp(region, input, min),
    "logical_and": _apply_logical(basic.bitwise_and),
    "logical_not": lambda region, input: basic.bitwise_not(region.convert(input, torch.bool)),
    "logical_or": _apply_logical(basic.bitwise_or),
    "logical_xor": _apply_logical(basic.bitwise_xor),
    "masked_fill": _masked_fill,
    "max": _pick_extreme("maximum"),
    "min": _pick_extreme("minimum"),
    "nan_to_num": _nan_to_num,
    "rdiv": _divide_number,
    "softsign": _softsign,
    "square": lambda region, input: apply(region, "pow", input, 2),
    "Tensor.where": lambda region, input, condition, other: _where(region, condition, input, other),
    "where": _where,
}


def apply(region: Region, name: str, /, *given: Any, **named: Any) -> Value:
    """Builds what the PyTorch function `name` computes."""
    name = _ALIASES.get(name, name)
    if name not in _PROMOTING and name not in _OTHERS:
        name = name.removeprefix("special_")
        name = _ALIASES.get(name, f"a{name[3:]}" if name.startswith("arc") else name)
        if name not in _PROMOTING and name not in _OTHERS:
            refuse(name)
    try:
        if name in _PROMOTING:
            return _apply_promoting(region, name, *given, **named)
        return _OTHERS[name](region, *given, **named)
    except TypeError:
        # The signatures above hold every argument that is honoured, so none is dropped.
        refuse(f"{name} with these arguments")
