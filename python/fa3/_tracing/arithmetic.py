"""PyTorch's basic arithmetic on values that already have one type.

Where one operand is a Python number, it is a constant of the other's type. No op here is undefined
in MLIR for any operands, since a kernel also computes both arms of a `where` and the lanes past a
tile's edge.
"""

from typing import Any

import torch

from .location import locate, refuse
from .region import LIMITS, Bounds, Value, count_bits

Operand = Value | float

_PREDICATES = {
    "eq": ("oeq", "eq", "eq"),
    "ne": ("une", "ne", "ne"),
    "lt": ("olt", "slt", "ult"),
    "le": ("ole", "sle", "ule"),
    "gt": ("ogt", "sgt", "ugt"),
    "ge": ("oge", "sge", "uge"),
}
"""For floats, signed integers and unsigned ones."""
_MAX_UNROLLED_POWER = 8


def _pair(x: Any, y: Any) -> tuple[Value, Value]:
    if not isinstance(x, Value):
        return y.region.constant(x, y.dtype), y
    return x, y if isinstance(y, Value) else x.region.constant(y, x.dtype)


def _build(op: str, x: Value, y: Value, bounds: Bounds | None = None) -> Value:
    return x.region.apply(f"arith.{op}", x, y, bounds=bounds)


def _is_signed(x: Value) -> bool:
    return LIMITS[x.dtype][0] < 0


def _refuse_booleans(name: str, x: Value) -> None:
    if x.dtype == torch.bool:
        refuse(f"{name} of booleans, which PyTorch does not define")


def _refuse_floats(name: str, x: Value) -> None:
    if x.is_float:
        refuse(f"{name} of floats, which PyTorch does not define")


def refuse_float64(name: str, x: Value) -> None:
    if x.dtype == torch.float64:
        refuse(f"{name} in float64; convert its operands with .float()")


def math(name: str, *operands: Value) -> Value:
    return operands[0].region.apply(f"math.{name}", *operands)


def compare(name: str, x: Operand, y: Operand) -> Value:
    x, y = _pair(x, y)
    if x.is_float:
        op = f"arith.cmpf {_PREDICATES[name][0]},"
    elif name == "ge" and x.low >= y.high:
        # Transformers writes "every key" as `j >= 0`.
        return x.region.constant(True, torch.bool)
    else:
        op = f"arith.cmpi {_PREDICATES[name][1 if _is_signed(x) else 2]},"
    return x.region.apply(op, x, y, dtype=torch.bool)


def select(condition: Value, x: Operand, y: Operand) -> Value:
    x, y = _pair(x, y)
    bounds = min(x.low, y.low), max(x.high, y.high)
    return x.region.apply("arith.select", condition, x, y, bounds=bounds)


def bitwise_and(x: Operand, y: Operand) -> Value:
    x, y = _pair(x, y)
    _refuse_floats("bitwise_and", x)
    highs = [z.high for z in (x, y) if z.low >= 0]
    return _build("andi", x, y, (0, min(highs)) if highs else None)


def _merge_bits(name: str, x: Value, y: Value) -> Value:
    _refuse_floats(f"bitwise_{name}", x)
    high = 2 ** max(x.high, y.high).bit_length() - 1
    return _build(f"{name}i", x, y, (0, high) if x.low >= 0 and y.low >= 0 else None)


def bitwise_or(x: Value, y: Value) -> Value:
    return _merge_bits("or", x, y)


def bitwise_xor(x: Value, y: Value) -> Value:
    return _merge_bits("xor", x, y)


def bitwise_not(x: Value) -> Value:
    _refuse_floats("bitwise_not", x)
    ones = -1 if _is_signed(x) else LIMITS[x.dtype][1]
    return bitwise_xor(x, x.region.constant(ones, x.dtype))


def shift_left(x: Operand, count: Value) -> Value:
    """A count that is negative or too long shifts all bits out."""
    x, count = _pair(x, count)
    _refuse_floats("a shift", x)
    _refuse_booleans("a shift", x)
    last = x.region.constant(count_bits(x.dtype) - 1, x.dtype)
    fits = x.region.apply("arith.cmpi ule,", count, last, dtype=torch.bool)
    return select(fits, _build("shli", x, _build("andi", count, last)), 0)


def shift_right(x: Value, count: Value) -> Value:
    _refuse_floats("a shift", x)
    _refuse_booleans("a shift", x)
    last = x.region.constant(count_bits(x.dtype) - 1, x.dtype)
    op, bounds = "shrsi" if _is_signed(x) else "shrui", (min(x.low, 0), max(x.high, 0))
    shifted = _build(op, x, _build("minui", count, last), bounds)
    return shifted if _is_signed(x) else select(compare("le", count, last), shifted, 0)


def add(x: Operand, y: Operand) -> Value:
    x, y = _pair(x, y)
    if x.dtype == torch.bool:
        return bitwise_or(x, y)
    return _build("addf" if x.is_float else "addi", x, y, (x.low + y.low, x.high + y.high))


def sub(x: Operand, y: Operand) -> Value:
    x, y = _pair(x, y)
    _refuse_booleans("sub", x)
    op, operands = y.region.definitions.get(y.name, ("", ()))
    if op == "arith.remsi" and y.dtype == torch.int64:
        # Spelled with a quotient, `p - p % n` is the start of a chunk, and can bound the key loop.
        dividend, divisor = operands
        multiple = _build("muli", _build("divsi", dividend, divisor), divisor)
        difference = _build("subi", x, dividend)
        return _build("addi", difference, multiple, (x.low - y.high, x.high - y.low))
    return _build("subf" if x.is_float else "subi", x, y, (x.low - y.high, x.high - y.low))


def mul(x: Operand, y: Operand) -> Value:
    x, y = _pair(x, y)
    if x.dtype == torch.bool:
        return bitwise_and(x, y)
    corners = [x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high]
    return _build("mulf" if x.is_float else "muli", x, y, (min(corners), max(corners)))


def neg(x: Value) -> Value:
    _refuse_booleans("neg", x)
    # Unlike `negf`, a factor merges with the scale.
    return mul(x, -1) if x.is_float else sub(0, x)


def absolute(x: Value) -> Value:
    if x.is_float:
        return math("absf", x)
    return x if x.low >= 0 else x.region.apply("math.absi", x, bounds=(0, max(-x.low, x.high)))


def _pick(name: str, x: Value, y: Value) -> Value:
    """Builds "max" or "min". A NaN in either operand is the result."""
    is_max = name == "max"
    if x.dtype == torch.bool:
        return bitwise_or(x, y) if is_max else bitwise_and(x, y)
    suffix = "imumf" if x.is_float else "si" if _is_signed(x) else "ui"
    pick = max if is_max else min
    return _build(name + suffix, x, y, (pick(x.low, y.low), pick(x.high, y.high)))


def maximum(x: Operand, y: Operand) -> Value:
    return _pick("max", *_pair(x, y))


def minimum(x: Operand, y: Operand) -> Value:
    return _pick("min", *_pair(x, y))


def fmax(x: Value, y: Value) -> Value:
    """At a tie, all of the gradient goes to `x`."""
    return select(compare("eq", x, y), x, _build("maxnumf", x, y)) if x.is_float else maximum(x, y)


def fmin(x: Value, y: Value) -> Value:
    return select(compare("eq", x, y), x, _build("minnumf", x, y)) if x.is_float else minimum(x, y)


def divide(x: Operand, y: Operand) -> Value:
    """Takes floats."""
    return _build("divf", *_pair(x, y))


def _guard_divisor(x: Value, y: Value) -> Value:
    """Returns 1 in place of a divisor of 0, and of the -1 that would overflow the quotient."""
    _refuse_booleans("an integer division", x)
    if y.number == 0:
        raise ZeroDivisionError(locate("integer division by zero"))
    if y.low >= 0:
        return y if y.low > 0 else maximum(y, 1)
    is_undefined = compare("eq", y, 0)
    if x.low == LIMITS[x.dtype][0]:
        overflows = bitwise_and(compare("eq", x, x.low), compare("eq", y, -1))
        is_undefined = bitwise_or(is_undefined, overflows)
    return select(is_undefined, 1, y)


def _choose_sign(op: str, x: Value) -> str:
    """For a dividend that is not negative. The compiler can see that of a position, but not of a
    sum with a captured integer, whose unsigned quotient it would compute in 64 bits."""
    return f"{op}si" if x.loop is None and _is_signed(x) else f"{op}ui"


def _divide_integers(op: str, x: Value, y: Value) -> Value:
    y = _guard_divisor(x, y)
    if x.low >= 0 and y.low > 0:
        return _build(_choose_sign("div", x), x, y, (0, x.high))
    reach = max(-x.low, x.high)
    return _build(op, x, y, (-reach, reach))


def _has_wrong_sign(rest: Value, y: Value) -> Value:
    """Whether a truncating division that left `rest` went one past the floor."""
    signs_differ = bitwise_xor(compare("lt", rest, 0), compare("lt", y, 0))
    return bitwise_and(compare("ne", rest, 0), signs_differ)


def trunc_divide(x: Value, y: Value) -> Value:
    return math("trunc", divide(x, y)) if x.is_float else _divide_integers("divsi", x, y)


def floor_divide(x: Value, y: Value) -> Value:
    if not x.is_float:
        return _divide_integers("floordivsi", x, y)
    # As in Python, `1 // 0.1` is 9 although `1 / 0.1` rounds to 10: the exact remainder comes off
    # first, which leaves a quotient that only rounding errors keep from being whole.
    refuse_float64("floor_divide", x)
    rest = fmod(x, y)
    quotient = divide(sub(x, rest), y)
    quotient = select(_has_wrong_sign(rest, y), sub(quotient, 1), quotient)
    whole = math("floor", quotient)
    whole = select(compare("gt", sub(quotient, whole), 0.5), add(whole, 1), whole)
    plain = divide(x, y)
    return select(compare("eq", y, 0), plain, math("copysign", whole, plain))


def fmod(x: Value, y: Value) -> Value:
    """The remainder with the sign of `x`."""
    if x.is_float:
        refuse_float64("a remainder", x)
        return _build("remf", x, y)
    y = _guard_divisor(x, y)
    if x.low >= 0 and y.low > 0:
        return _build(_choose_sign("rem", x), x, y, (0, y.high - 1))
    return _build("remsi", x, y, (min(x.low, 0), max(x.high, 0)))


def remainder(x: Value, y: Value) -> Value:
    """The remainder with the sign of `y`."""
    if x.is_float:
        rest = fmod(x, y)
        return select(_has_wrong_sign(rest, y), add(rest, y), rest)
    if x.low >= 0 and y.low >= 0:
        return fmod(x, y)
    # Spelled with a quotient, `i - i % n` is one that can bound the key loop.
    multiple = mul(floor_divide(x, y), _guard_divisor(x, y))
    return _build("subi", x, multiple, (min(y.low + 1, 0), max(y.high - 1, 0)))


def _multiply_out(x: Value, exponent: int) -> Value:
    if exponent <= 1:
        return x if exponent else x.region.constant(1, x.dtype)
    root = _multiply_out(x, exponent // 2)
    return mul(mul(root, root), x) if exponent % 2 else mul(root, root)


def _raise_integer(x: Value, y: Value) -> Value:
    _refuse_booleans("pow", x)
    if y.number is not None:
        if y.number < 0:
            refuse("a negative power of an integer, which PyTorch does not define")
        return _multiply_out(x, int(y.number))
    if x.number == 2:
        return shift_left(1, y)
    power, square = x.region.constant(1, x.dtype), x
    for bit in range(max(y.high, 1).bit_length()):
        power = select(compare("ne", bitwise_and(y, 2**bit), 0), mul(power, square), power)
        square = mul(square, square)
    # A negative power rounds to 0, except of 1 and -1, for which the lowest bit has decided.
    return select(bitwise_and(compare("lt", y, 0), compare("ne", absolute(x), 1)), 0, power)


def power(x: Value, y: Value) -> Value:
    if not x.is_float:
        return _raise_integer(x, y)
    # PyTorch has the same special cases, whose results are exact where those of `powf` are not.
    exponent = y.number
    if exponent in (0.5, -0.5):
        return math("sqrt", x) if exponent == 0.5 else rsqrt(x)
    if exponent is not None and -2 <= exponent <= _MAX_UNROLLED_POWER and exponent % 1 == 0:
        product = _multiply_out(x, abs(int(exponent)))
        return divide(1, product) if exponent < 0 else product
    refuse_float64("pow", x)
    return math("exp2", y) if x.number == 2 else math("powf", x, y)


def rsqrt(x: Value) -> Value:
    return divide(1, math("sqrt", x)) if x.dtype == torch.float64 else math("rsqrt", x)
