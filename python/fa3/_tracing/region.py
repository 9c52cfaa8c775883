"""Builds a region's ops as plain strings, which torch.compile can follow.

A `Value` has one of PyTorch's types. This file maps those to MLIR's and converts between them:

- int64 is `index`, the type of the positions, which the compiler narrows where it can prove that
  safe. Narrower integers are signless, and wrap as in PyTorch.
- float16 and bfloat16 are held in an f32 that was rounded to them. PyTorch computes them so, too.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._runtime.native import MAX_INDEX
from .captures import Captures, is_static
from .location import refuse
from .modes import is_in_autograd_function

_MAX_OPS = 10000
"""The compiler's limit for a region."""
_PREAMBLE_OPS = 16
"""Enough for those that define the positions and the score."""

CUSTOM_GRADIENT = "// Traced through a torch.autograd.Function."
"""The first line of a region whose derivative is not the one that the user wrote."""

_STORED_TYPES = {
    torch.bool: "i1",
    torch.uint8: "i8",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}
_TYPES = _STORED_TYPES | {torch.int64: "index", torch.float16: "f32", torch.bfloat16: "f32"}
HALVES = (torch.float16, torch.bfloat16)

Bounds = tuple[int, int]
"""The least and the greatest value."""

LIMITS: dict[torch.dtype, Bounds] = {
    torch.bool: (0, 1),
    torch.uint8: (0, 2**8 - 1),
    torch.int8: (-(2**7), 2**7 - 1),
    torch.int16: (-(2**15), 2**15 - 1),
    torch.int32: (-(2**31), 2**31 - 1),
    torch.int64: (-(2**63), 2**63 - 1),
}
_TRAITS = {
    dtype: (type, dtype not in LIMITS, *LIMITS.get(dtype, (0, 0))) for dtype, type in _TYPES.items()
}
"""MLIR's type, whether it is a float, and the limits, for one look-up in each `Value`."""


def count_bits(dtype: torch.dtype) -> int:
    low, high = LIMITS[dtype]
    return (high - low).bit_length()


def _format_float(value: float, type: str) -> str:
    if math.isfinite(value):
        return f"{value:.17e}"
    kind = 2 if math.isnan(value) else 0 if value > 0 else 1
    if type == "f32":
        return ("0x7F800000", "0xFF800000", "0x7FC00000")[kind]
    return ("0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000")[kind]


def is_known(condition: bool) -> bool:
    """Like `bool`, but false where torch.compile cannot tell, as for the result of `item()`."""
    if not torch.compiler.is_compiling() or torch.__version__ < "2.8":
        return bool(condition)
    from torch.fx.experimental.symbolic_shapes import guard_or_false

    return guard_or_false(condition)  # type: ignore[no-any-return]


class Value:
    """A scalar in a region."""

    shape = ()
    number: float | None = None
    """The Python number that it stands for, if any."""
    loop: tuple[str, int] | None = None
    """For a plain position, what it counts and how many there are."""

    def __init__(
        self, region: "Region", name: str, dtype: torch.dtype, bounds: Bounds | None = None
    ) -> None:
        self.region, self.name, self.dtype = region, name, dtype
        self.type, self.is_float, low, high = _TRAITS[dtype]
        # An integer's bounds spare the guards of divisions, shifts and negative indices. Bounds
        # outside the type's mean that the op may have wrapped.
        if bounds is not None and low <= bounds[0] and bounds[1] <= high:
            low, high = bounds
        self.low, self.high = low, high

    def relabel(self, dtype: torch.dtype) -> "Value":
        """Gives the same SSA value another type of PyTorch's."""
        value = Value(self.region, self.name, dtype, (self.low, self.high))
        value.number = self.number
        return value


Function = Callable[..., Value]


class Region:
    def __init__(self, captures: Captures) -> None:
        self.captures = captures
        self._names: dict[str, str] = {}
        """By the text of each op, in order, so that equal ops are one."""
        self.definitions: dict[str, tuple[str, tuple[Value, ...]]] = {}
        """By name, the op and the operands of each result of `apply`."""
        self._has_gradients = torch.is_grad_enabled()
        self._has_custom_gradient = False

    def _define(self, text: str) -> str:
        name = self._names.get(text)
        if name is None:
            count = len(self._names)
            if count + _PREAMBLE_OPS >= _MAX_OPS:
                refuse(f"a function of more than {_MAX_OPS} scalar ops; put a table in a tensor")
            name = self._names[text] = f"%v{count}"
        return name

    def _cast(self, op: str, name: str, source: str, target: str) -> str:
        return self._define(f"arith.{op} {name} : {source} to {target}")

    def apply(
        self,
        op: str,
        *operands: Value,
        dtype: torch.dtype | None = None,
        bounds: Bounds | None = None,
    ) -> Value:
        """Builds an op that is spelled with its last operand's type, by default the result's."""
        last = operands[-1]
        names = operands[0].name
        for x in operands[1:]:
            names = f"{names}, {x.name}"
        name = self._define(f"{op} {names} : {last.type}")
        self.definitions[name] = op, operands
        return self.obey_no_grad(Value(self, name, last.dtype if dtype is None else dtype, bounds))

    def detach(self, x: Value) -> Value:
        if not x.is_float:
            return x
        return Value(self, self._define(f"attn.detach {x.name} : {x.type}"), x.dtype)

    def is_under_no_grad(self) -> bool:
        """Whether the function itself has switched gradients off."""
        if not self._has_gradients or torch.is_grad_enabled():
            return False
        self._has_custom_gradient |= is_in_autograd_function()
        return True

    def obey_no_grad(self, x: Value) -> Value:
        return self.detach(x) if self.is_under_no_grad() else x

    def overwrite(self, old: Value, new: Value) -> Value:
        """Returns `new` with the derivative of `old`, as a write that autograd does not see."""
        if not old.is_float:
            return new
        type, zero = old.type, self.constant(0.0, old.dtype).name
        change = self._define(f"arith.subf {self.detach(old).name}, {old.name} : {type}")
        is_finite = self._define(f"arith.cmpf oeq, {change}, {zero} : {type}")
        change = self._define(f"arith.select {is_finite}, {change}, {zero} : {type}")
        name = self._define(f"arith.subf {self.detach(new).name}, {change} : {type}")
        return Value(self, name, old.dtype)

    def constant(self, x: Any, dtype: torch.dtype) -> Value:
        """`x` must be representable in an integer type. Only a static number can be a constant."""
        if not isinstance(x, (int, float)) or not is_static(x):
            return self.convert(x, dtype)
        if dtype in HALVES:
            return self.convert(self.constant(x, torch.float32), dtype)
        type = _TYPES[dtype]
        if dtype not in LIMITS:
            text = _format_float(float(x), type)
            return Value(self, self._define(f"arith.constant {text} : {type}"), dtype)
        whole = int(x)
        return Value(self, self._define(f"arith.constant {whole} : {type}"), dtype, (whole, whole))

    def read(self, tensor: Tensor, indices: list[Value]) -> Value:
        """Takes int64 indices. A read outside the tensor gives 0."""
        dtype = tensor.dtype
        if dtype not in _TYPES:
            refuse(f"a tensor of {dtype}")
        if tensor.requires_grad and self.is_under_no_grad():
            with torch.enable_grad():  # Other reads share the argument, and need its gradient.
                return self.detach(self.read(tensor, indices))
        if indices:
            argument = self.captures.add_tensor(tensor)
        else:
            argument, position = self.captures.add_number(tensor)
            indices = [self.constant(position, torch.int64)]
        place = ", ".join([x.name for x in indices])
        name = self._define(f"tensor.extract %t{argument}[{place}] : !t{argument}")
        if dtype in HALVES or dtype == torch.int64:
            op = "extf" if dtype in HALVES else "index_cast"
            name = self._cast(op, name, _STORED_TYPES[dtype], _TYPES[dtype])
        return Value(self, name, dtype)

    def lift(self, x: Any) -> Any:
        """Returns an operand as a `Value`, or as a Python number, which has no type yet."""
        if isinstance(x, (Value, int, float, torch.SymInt, torch.SymFloat)):
            return x
        if not isinstance(x, Tensor):
            refuse(f"a value of type {type(x).__name__}")
        if x.numel() != 1:
            refuse(f"a tensor of shape {list(x.shape)} as a number; index it")
        return self.read(x, [self.constant(0, torch.int64) for _ in range(x.dim())])

    def convert(self, x: Any, dtype: torch.dtype) -> Value:
        """Converts a value, a tensor of one element or a Python number as PyTorch does."""
        if isinstance(x, Value) and x.dtype == dtype:
            return x
        if dtype not in _TYPES:
            refuse(f"a conversion to {dtype}")
        x = self.lift(x)
        if isinstance(x, Value):
            return self._convert(x, dtype)
        if isinstance(x, bool):
            return self.constant(x, dtype)
        if isinstance(x, (float, torch.SymFloat)):
            value = self._convert(self._take_float(x, dtype), dtype)
        else:
            value = self._convert(self._take_integer(x, dtype), dtype)
        value.number = x if is_static(x) else None
        return value

    def _take_float(self, x: float, target: torch.dtype) -> Value:
        """A float is a constant, which the compiler merges with others, unless it is symbolic."""
        dtype = torch.float32 if target in (torch.float32, *HALVES) else torch.float64
        if is_static(x):
            return self.constant(x, dtype)
        if dtype == torch.float64:
            return self.read(torch.ones((), dtype=dtype, device=self.captures.device) * x, [])
        return self._use(self.captures.add_float(x), dtype)

    def _take_integer(self, x: int, target: torch.dtype) -> Value:
        """An integer is an argument, as it is often a length. Only its sign is specialized on."""
        if is_static(x):
            is_wide = not -MAX_INDEX <= x <= MAX_INDEX
            if not -(2**63) <= x < 2**64:
                refuse(f"the integer {x}, which has more than 64 bits")
            if is_wide and target not in LIMITS:
                return self.constant(x, torch.float64)
            if x == 0 or is_wide or not self.captures.takes_integer(x):
                return self.constant(x - 2**64 if x >= 2**63 else x, torch.int64)
            bounds = (1, MAX_INDEX) if x > 0 else (-MAX_INDEX, -1)
        elif is_known(x > MAX_INDEX) or is_known(x < -MAX_INDEX):
            return self.read(torch.full((), x, dtype=torch.int64, device=self.captures.device), [])
        else:
            torch._check(abs(x) <= MAX_INDEX)
            bounds = (0 if is_known(x >= 0) else -MAX_INDEX, MAX_INDEX)
        return self._use(self.captures.add_integer(x), torch.int64, bounds)

    def _use(self, argument: str, dtype: torch.dtype, bounds: Bounds | None = None) -> Value:
        """A launch has only the arguments that some op uses, so each gets a use that folds away."""
        op, neutral = ("arith.addi", "0") if dtype in LIMITS else ("arith.mulf", "1.0")
        type = _TYPES[dtype]
        constant = self._define(f"arith.constant {neutral} : {type}")
        name = self._define(f"{op} {argument}, {constant} : {type}")
        return Value(self, name, dtype, bounds)

    def _convert(self, x: Value, dtype: torch.dtype) -> Value:
        if x.dtype == dtype:
            return x
        if dtype == torch.bool:
            test = "arith.cmpf une," if x.is_float else "arith.cmpi ne,"
            return self.apply(test, x, self.constant(0, x.dtype), dtype=dtype)
        if dtype not in LIMITS:
            return self._convert_to_float(x, dtype)
        return self._truncate(x, dtype) if x.is_float else self._resize(x, dtype)

    def _convert_to_float(self, x: Value, dtype: torch.dtype) -> Value:
        name, source, target = x.name, x.type, _TYPES[dtype]
        if source == "index":
            name, source = self._cast("index_cast", name, source, "i64"), "i64"
        if not x.is_float:
            name = self._cast("sitofp" if LIMITS[x.dtype][0] else "uitofp", name, source, target)
        elif source != target:
            name = self._cast("extf" if target == "f64" else "truncf", name, source, target)
        # PyTorch also reaches a 16-bit float through f32, and so rounds twice.
        if dtype in HALVES:
            half = _STORED_TYPES[dtype]
            name = self._cast("extf", self._cast("truncf", name, "f32", half), half, "f32")
        return self.obey_no_grad(Value(self, name, dtype))

    def _resize(self, x: Value, dtype: torch.dtype) -> Value:
        is_signed, (low, high) = LIMITS[x.dtype][0] < 0, LIMITS[dtype]
        if x.dtype == torch.int64 and not low <= x.low <= x.high <= high:
            # MLIR folds a cast from `index` and back to nothing, even where the first one wraps.
            wide = self._cast("index_cast", x.name, "index", "i64")
            return Value(self, self._cast("trunci", wide, "i64", _TYPES[dtype]), dtype)
        if torch.int64 in (x.dtype, dtype):
            op = "index_cast" if is_signed else "index_castui"
        elif count_bits(dtype) > count_bits(x.dtype):
            op = "extsi" if is_signed else "extui"
        elif count_bits(dtype) < count_bits(x.dtype):
            op = "trunci"
        else:
            return x.relabel(dtype)
        return Value(self, self._cast(op, x.name, x.type, _TYPES[dtype]), dtype, (x.low, x.high))

    def _truncate(self, x: Value, dtype: torch.dtype) -> Value:
        """Saturates, as CUDA does. In MLIR an infinity would be poison, even under a `where`."""
        wide = torch.int64 if dtype == torch.int64 else torch.int32
        x = x.relabel(torch.float32) if x.dtype in HALVES else x
        edge = 2.0 ** (count_bits(wide) - 1)
        below_edge = edge * (1 - 2.0 ** (-24 if x.type == "f32" else -53))
        x = self.apply("arith.maxnumf", x, self.constant(-edge, x.dtype))
        x = self.apply("arith.minnumf", x, self.constant(below_edge, x.dtype))
        name = self._cast("fptosi", x.name, x.type, _STORED_TYPES[wide])
        if wide == torch.int64:
            name = self._cast("index_cast", name, "i64", "index")
        return self._convert(Value(self, name, wide), dtype)

    def finish(self, result: Value) -> str:
        # Values refer to their region. That cycle would keep the captured tensors alive.
        self.definitions.clear()
        lines = [f"{name} = {text}" for text, name in self._names.items()]
        if self._has_custom_gradient:
            lines.insert(0, CUSTOM_GRADIENT)
        return "\n".join([*lines, f"attn.yield {result.name} : {result.type}"])
