"""What PyTorch's elementwise functions compute, as ops on a region's values."""

from collections.abc import Callable
from typing import Any

import torch

from ._region import Region, Value, refuse

_ALIASES = {
    "absolute": "abs",
    "and": "bitwise_and",
    "clip": "clamp",
    "divide": "div",
    "floordiv": "floor_divide",
    "invert": "bitwise_not",
    "mod": "remainder",
    "multiply": "mul",
    "negative": "neg",
    "or": "bitwise_or",
    "subtract": "sub",
    "truediv": "div",
    "true_divide": "div",
    "xor": "bitwise_xor",
    "max": "maximum",
    "min": "minimum",
}
# The op for integers, and the one for floats.
_ARITHMETIC = {
    "add": ("addi", "addf"),
    "sub": ("subi", "subf"),
    "mul": ("muli", "mulf"),
    "maximum": ("maxsi", "maximumf"),
    "minimum": ("minsi", "minimumf"),
    "floor_divide": ("floordivsi", None),
    "bitwise_and": ("andi", None),
    "bitwise_or": ("ori", None),
    "bitwise_xor": ("xori", None),
    "lshift": ("shli", None),
    "rshift": ("shrsi", None),
}
_KEEP_NATURAL = ("add", "mul", "maximum", "minimum", "floor_divide", "rshift")
_COMPARISONS = {
    "eq": ("eq", "oeq"),
    "ne": ("ne", "une"),
    "lt": ("slt", "olt"),
    "le": ("sle", "ole"),
    "gt": ("sgt", "ogt"),
    "ge": ("sge", "oge"),
}
_MATH = ("ceil", "cos", "exp", "exp2", "floor", "log", "log2", "rsqrt", "sin", "sqrt", "tanh")
_CONVERSIONS = {"bool": "i1", "int": "i32", "long": "i64"} | dict.fromkeys(
    ("float", "double", "half", "bfloat16"), "f32"
)
_TYPES = {torch.bool: "i1", torch.int32: "i32", torch.int64: "i64"} | dict.fromkeys(
    (torch.float16, torch.bfloat16, torch.float32, torch.float64), "f32"
)
_MAX_UNROLLED_POWER = 8


def _promote(region: Region, x: Any, y: Any, least: str = "i1") -> tuple[Value, Value]:
    """Gives two operands one type. Python's integers stay exact until that is known."""
    x, y = (z if isinstance(z, int) and not isinstance(z, bool) else region.lift(z) for z in (x, y))
    types = [least, *(z.type if isinstance(z, Value) else "index" for z in (x, y))]
    if "f32" not in types:
        x, y = region.lift(x), region.lift(y)
        types = [least, x.type, y.type]
    if "index" in types and "i32" in types:
        types.append("i64")
    type = next(name for name in ("f32", "i64", "i32", "index", "i1") if name in types)
    return region.convert(x, type), region.convert(y, type)


def _apply_arithmetic(region: Region, name: str, x: Any, y: Any) -> Value:
    x, y = _promote(region, x, y)
    op = _ARITHMETIC[name][1 if x.type == "f32" else 0]
    if op is None and name == "floor_divide":
        return apply(region, "floor", apply(region, "div", x, y))
    if op is None or (x.type == "i1" and not name.startswith(("bitwise", "mul"))):
        refuse(f"{name} of {'floats' if x.type == 'f32' else 'booleans'}")
    is_natural = name in _KEEP_NATURAL and x.is_natural and y.is_natural
    op = "divui" if op == "floordivsi" and is_natural else op
    return region.emit(f"arith.{op} {x.name}, {y.name} : {x.type}", x.type, is_natural)


def _compare(region: Region, name: str, x: Any, y: Any) -> Value:
    # Transformers writes "every key" so.
    if name == "ge" and isinstance(x, Value) and isinstance(y, int) and x.is_natural and y == 0:
        return region.constant(True, "i1")
    x, y = _promote(region, x, y, "i1" if name in ("eq", "ne") else "index")
    op = f"cmpf {_COMPARISONS[name][1]}" if x.type == "f32" else f"cmpi {_COMPARISONS[name][0]}"
    return region.emit(f"arith.{op}, {x.name}, {y.name} : {x.type}", "i1")


def _divide(region: Region, x: Any, y: Any, rounding_mode: str | None = None) -> Value:
    if rounding_mode == "floor":
        return apply(region, "floor_divide", x, y)
    if rounding_mode is not None:
        refuse(f"div with rounding_mode={rounding_mode!r}")
    x, y = _promote(region, x, y, "f32")
    return region.emit(f"arith.divf {x.name}, {y.name} : f32", "f32")


def _take_remainder(region: Region, x: Any, y: Any) -> Value:
    x, y = _promote(region, x, y, "index")
    if x.type != "f32" and x.is_natural and y.is_natural:
        return region.emit(f"arith.remui {x.name}, {y.name} : {x.type}", x.type, True)
    return apply(region, "sub", x, apply(region, "mul", apply(region, "floor_divide", x, y), y))


def _raise(region: Region, x: Any, y: Any) -> Value:
    if isinstance(y, (int, float)) and 1 <= y <= _MAX_UNROLLED_POWER and y == int(y):
        power = x = region.convert(x, "f32") if isinstance(y, float) else region.lift(x)
        for _ in range(int(y) - 1):
            power = apply(region, "mul", power, x)
        return power
    x, y = (z if isinstance(z, (int, float)) else region.lift(z) for z in (x, y))
    if not any(z.type == "f32" if isinstance(z, Value) else isinstance(z, float) for z in (x, y)):
        refuse("a power of integers, which PyTorch rounds; make one of them a float")
    if isinstance(x, (int, float)) and x == 2:
        return apply(region, "exp2", y)
    x, y = _promote(region, x, y, "f32")
    return region.emit(f"math.powf {x.name}, {y.name} : f32", "f32")


def _select(region: Region, condition: Any, x: Any, y: Any) -> Value:
    flag = region.convert(condition, "i1")
    x, y = _promote(region, x, y)
    text = f"arith.select {flag.name}, {x.name}, {y.name} : {x.type}"
    return region.emit(text, x.type, x.is_natural and y.is_natural)


def _clamp(region: Region, x: Any, min: Any = None, max: Any = None) -> Value:
    x = x if min is None else apply(region, "maximum", x, min)
    return region.lift(x if max is None else apply(region, "minimum", x, max))


def _take_magnitude(region: Region, x: Any) -> Value:
    x = region.lift(x)
    op = "absf" if x.type == "f32" else "absi"
    return region.emit(f"math.{op} {x.name} : {x.type}", x.type, True)


def _convert(region: Region, x: Value, *targets: Any, **named: Any) -> Value:
    """Every float is an f32, and every device the kernel's."""
    for target in (*targets, named.get("dtype")):
        if isinstance(target, torch.dtype):
            if target not in _TYPES:
                refuse(f"a conversion to {target}")
            x = region.convert(x, _TYPES[target])
    return x


def _fill(value: int) -> Callable[..., Value]:
    def fill(region: Region, x: Value, *_: Any, dtype: Any = None, device: Any = None) -> Value:
        return _convert(region, region.constant(value, x.type), dtype)

    return fill


_COMPOSITES: dict[str, Callable[..., Value]] = {
    "abs": _take_magnitude,
    "bitwise_not": lambda r, x: apply(r, "xor", x, r.constant(-1, x.type)),
    "clamp": _clamp,
    "clamp_max": lambda r, x, max: _clamp(r, x, max=max),
    "clamp_min": lambda r, x, min: _clamp(r, x, min),
    "div": _divide,
    "logical_and": lambda r, x, y: apply(r, "and", r.convert(x, "i1"), r.convert(y, "i1")),
    "logical_not": lambda r, x: apply(r, "invert", r.convert(x, "i1")),
    "logical_or": lambda r, x, y: apply(r, "or", r.convert(x, "i1"), r.convert(y, "i1")),
    "logical_xor": lambda r, x, y: apply(r, "xor", r.convert(x, "i1"), r.convert(y, "i1")),
    "masked_fill": lambda r, x, mask, value: _select(r, mask, value, x),
    "neg": lambda r, x: apply(r, "mul", x, r.constant(-1, x.type)),
    "new_ones": _fill(1),
    "new_zeros": _fill(0),
    "ones_like": _fill(1),
    "pow": _raise,
    "reciprocal": lambda r, x: _divide(r, 1, x),
    "relu": lambda r, x, inplace=False: _clamp(r, x, 0),
    "remainder": _take_remainder,
    "sigmoid": lambda r, x: _divide(
        r, 1, apply(r, "add", apply(r, "exp", apply(r, "neg", x)), 1.0)
    ),
    "square": lambda r, x: _raise(r, x, 2),
    "to": _convert,
    "where": _select,
    "zeros_like": _fill(0),
}


def apply(region: Region, name: str, *operands: Any, **named: Any) -> Value:
    """Builds what the PyTorch function `name` computes."""
    name = _ALIASES.get(name, name)
    if name in _COMPOSITES:
        return _COMPOSITES[name](region, *operands, **named)
    if name in _ARITHMETIC and len(operands) == 2 and not named:
        return _apply_arithmetic(region, name, *operands)
    if name in _COMPARISONS and not named:
        return _compare(region, name, *operands)
    if name in _CONVERSIONS:
        return region.convert(operands[0], _CONVERSIONS[name])
    if name in _MATH and not named:
        return region.emit(f"math.{name} {region.convert(operands[0], 'f32').name} : f32", "f32")
    refuse(f"{name} with these arguments" if name in _ARITHMETIC or named else name)
