"""PyTorch's composite functions, in terms of its basic arithmetic.

Each takes its tensor operands as values of one type, and then its settings under PyTorch's names.
"""

from math import inf
from typing import Any

import torch

from .arithmetic import (
    absolute,
    add,
    bitwise_and,
    compare,
    divide,
    floor_divide,
    math,
    maximum,
    minimum,
    mul,
    neg,
    select,
    sub,
    trunc_divide,
)
from .location import refuse
from .region import Value


def scale(x: Value, factor: Any) -> Value:
    """Applies a setting such as `alpha`, which takes the type of `x` and never promotes it."""
    if factor is None:
        return x
    if isinstance(factor, float) and not x.is_float:
        refuse("a float as the factor of integers, which PyTorch does not define")
    return mul(x, x.region.convert(factor, x.dtype))


def div(x: Value, y: Value, *, rounding_mode: str | None = None) -> Value:
    if rounding_mode not in (None, "floor", "trunc"):
        refuse(f"div with rounding_mode={rounding_mode!r}")
    if rounding_mode is None:
        return divide(x, y)
    return floor_divide(x, y) if rounding_mode == "floor" else trunc_divide(x, y)


def _freeze(x: Value) -> Value:
    return x if x.number is None else x.region.constant(x.number, x.dtype)


def tanh(x: Value) -> Value:
    """The compiler merges the factors of a soft cap into its polynomial, if they are constants.

    That saves three multiplications for each score, so in `n * tanh(x / n)` an integer is no
    argument of the kernel.
    """
    op, operands = x.region.definitions.get(x.name, ("", ()))
    if op in ("arith.mulf", "arith.divf"):
        x = x.region.apply(op, *[_freeze(operand) for operand in operands])
    return math("tanh", x)


def multiply(x: Value, y: Value) -> Value:
    """The outer factor of a soft cap is a constant too."""
    ops = [z.region.definitions.get(z.name, ("", ()))[0] for z in (x, y)]
    return mul(_freeze(x), _freeze(y)) if "math.tanh" in ops else mul(x, y)


def round_with(name: str, x: Value) -> Value:
    return math(name, x) if x.is_float else x


def round_to_even(x: Value, *, decimals: int = 0) -> Value:
    if decimals == 0:
        return round_with("roundeven", x)
    if not x.is_float:
        refuse("round of an integer to decimals, which PyTorch does not define")
    if decimals < 0:
        return mul(math("roundeven", divide(x, 10.0**-decimals)), 10.0**-decimals)
    return divide(math("roundeven", mul(x, 10.0**decimals)), 10.0**decimals)


def sign(x: Value) -> Value:
    """That of NaN is 0."""
    is_positive = x.region.convert(compare("gt", x, 0), x.dtype)
    return is_positive if not x.is_float and x.low >= 0 else select(is_negative(x), -1, is_positive)


def is_negative(x: Value) -> Value:
    return compare("lt", x, 0)


def signbit(x: Value) -> Value:
    return is_negative(math("copysign", x.region.constant(1, x.dtype), x) if x.is_float else x)


def is_infinity(x: Value, infinity: float) -> Value:
    return compare("eq", x, infinity) if x.is_float else x.region.constant(False, torch.bool)


def isinf(x: Value) -> Value:
    return is_infinity(absolute(x), inf)


def isfinite(x: Value) -> Value:
    return compare("lt", absolute(x), inf) if x.is_float else x.region.constant(True, torch.bool)


def lerp(start: Value, end: Value, weight: Value) -> Value:
    """Starts from the nearer end, so that weights of 0 and 1 give the ends exactly."""
    span = sub(end, start)
    is_near_start = compare("lt", absolute(weight), 0.5)
    return select(is_near_start, add(start, mul(weight, span)), sub(end, mul(span, sub(1, weight))))


def logaddexp(x: Value, y: Value) -> Value:
    total = add(maximum(x, y), math("log1p", math("exp", neg(absolute(sub(x, y))))))
    return select(bitwise_and(isinf(x), compare("eq", x, y)), x, total)


def logit(x: Value, eps: float | None = None) -> Value:
    if eps is not None:  # Unlike a clamp, this prefers the lower bound if the two cross.
        low, high = x.region.convert(eps, x.dtype), x.region.convert(1 - eps, x.dtype)
        x = select(compare("lt", x, low), low, minimum(x, high))
    return math("log", divide(x, sub(1, x)))


def sigmoid(x: Value) -> Value:
    return divide(1, add(math("exp", neg(x)), 1))


def log_sigmoid(x: Value) -> Value:
    return sub(minimum(x, 0), math("log1p", math("exp", neg(absolute(x)))))


def silu(x: Value) -> Value:
    return divide(x, add(math("exp", neg(x)), 1))


def softplus(x: Value, beta: float = 1, threshold: float = 20) -> Value:
    scaled = mul(x, beta)
    smooth = divide(math("log1p", math("exp", scaled)), beta)
    return select(compare("gt", scaled, threshold), x, smooth)


def mish(x: Value) -> Value:
    return mul(x, math("tanh", math("log1p", math("exp", x))))


def gelu(x: Value, approximate: str = "none") -> Value:
    if approximate == "none":
        step = math("erf", mul(x, 0.5**0.5))
    elif approximate == "tanh":
        cubic = add(x, mul(mul(mul(x, x), x), 0.044715))
        step = math("tanh", mul(cubic, 0.7978845608028654))  # The root of 2 / pi.
    else:
        refuse(f"gelu with approximate={approximate!r}")
    return mul(mul(x, 0.5), add(step, 1))


def elu(x: Value, alpha: float = 1) -> Value:
    return select(compare("gt", x, 0), x, mul(math("expm1", x), alpha))


def celu(x: Value, alpha: float = 1) -> Value:
    return select(compare("gt", x, 0), x, mul(math("expm1", divide(x, alpha)), alpha))


def selu(x: Value) -> Value:
    return mul(elu(x, 1.6732632423543772), 1.0507009873554805)


def leaky_relu(x: Value, negative_slope: float = 0.01) -> Value:
    return select(compare("gt", x, 0), x, mul(x, negative_slope))


def relu(x: Value) -> Value:
    """Unlike a max, this has a slope of 0 at 0."""
    return select(compare("le", x, 0), 0, x) if x.is_float else maximum(x, 0)


def hardtanh(x: Value, min_val: float = -1, max_val: float = 1) -> Value:
    low, high = x.region.convert(min_val, x.dtype), x.region.convert(max_val, x.dtype)
    clamped = minimum(maximum(x, low), high)
    if not x.is_float:
        return clamped
    is_inside = bitwise_and(compare("gt", x, low), compare("lt", x, high))
    return select(is_inside, x, x.region.detach(clamped))


def relu6(x: Value) -> Value:
    return hardtanh(x, 0.0, 6.0) if x.is_float else minimum(maximum(x, 0), 6)


def hardsigmoid(x: Value) -> Value:
    return divide(relu6(add(x, 3)), 6)


def hardswish(x: Value) -> Value:
    return divide(mul(x, relu6(add(x, 3))), 6)
