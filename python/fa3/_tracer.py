"""Runs a user's function on tensors that stand for a region's values, and records what it does."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._region import Captures, Region, Slice, Value, refuse
from ._scalar import apply

_DTYPES = {"i1": torch.bool, "i64": torch.int64, "f32": torch.float32}
_OPERATORS = ("add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow")
_BIT_OPERATORS = ("and", "or", "xor", "lshift", "rshift")


def _is_traced(x: Any) -> bool:
    if isinstance(x, (tuple, list)):
        return any(_is_traced(element) for element in x)
    return isinstance(x, (Value, Slice))


class _Tracer(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """The stand-ins are real tensors, as torch.compile follows every operator only on those."""

    def __init__(self, region: Region) -> None:
        super().__init__()
        self._region = region
        self._meanings: dict[Tensor, Value | Slice] = {}

    def stand_in(self, meaning: Value | Slice) -> Tensor:
        dtype = _DTYPES.get(meaning.type, torch.int32) if isinstance(meaning, Value) else None
        tensor = torch.empty((), dtype=dtype, device=self._region.captures.device)
        self._meanings[tensor] = meaning
        return tensor

    def translate(self, x: Any) -> Any:
        if isinstance(x, (tuple, list)):
            return tuple([self.translate(element) for element in x])
        return self._meanings.get(x, x) if isinstance(x, Tensor) else x

    def __torch_function__(
        self, function: Any, types: Any, given: Any = (), keywords: Any = None
    ) -> Any:
        keywords = keywords or {}
        operands = self.translate(given)
        named = {key: self.translate(x) for key, x in keywords.items()}
        spelling = function.__name__
        # A stand-in's attributes, such as its type, are right.
        if spelling == "__get__":
            return function(*given, **keywords)
        if not _is_traced([*operands, *named.values()]):
            self._region.captures.needs_host = True
            return function(*given, **keywords)

        name, is_in_place = spelling.strip("_"), spelling[0] != "_" and spelling[-1] == "_"
        if spelling[0] == "_" and name[1:] in _OPERATORS + _BIT_OPERATORS and name[0] in "ri":
            operands = operands[::-1] if name[0] == "r" else operands
            name, is_in_place = name[1:], name[0] == "i"
        if name == "where" and function is not torch.where:
            operands = (operands[1], operands[0], *operands[2:])
        meaning = self._build(name, spelling, operands, named)
        if not is_in_place:
            return self.stand_in(meaning)
        self._meanings[given[0]] = meaning
        return given[0]

    def _build(self, name: str, spelling: str, operands: Any, named: Any) -> Value | Slice:
        if spelling == "__bool__":
            refuse("a branch on a value; use torch.where, &, | and ~")
        if spelling in ("__index__", "__int__", "__float__", "item"):
            refuse("a value's use as a Python number; use tensors and the functions of torch")
        if name != "getitem":
            return apply(self._region, name, *operands, **named)
        source, indices = operands
        if isinstance(source, Value):
            refuse("an index into a number")
        return (source if isinstance(source, Slice) else Slice(self._region, source, []))[indices]


def trace(
    captures: Captures, function: Callable[..., Any] | None, parameters: list[Value], type: str
) -> str:
    """Returns the lines of a region that yields `function(*parameters)` as a `type`, or none."""
    if function is None:
        return ""
    region = Region(captures)
    tracer = _Tracer(region)
    arguments = [tracer.stand_in(parameter) for parameter in parameters]
    with tracer:
        result = function(*arguments)
    result = tracer.translate(result)
    if type == "i1" and isinstance(result, Value) and result.type != type:
        raise TypeError(f"mask_mod must return a boolean, not {result.type}")
    return region.finish(result, type)
