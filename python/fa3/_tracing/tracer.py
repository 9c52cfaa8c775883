"""Runs a user's function on tensors that stand for a region's values, and records what it does."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._runtime.native import MAX_INDEX
from .captures import Captures
from .conversions import ALIASING
from .indexing import Slice, get_item
from .location import refuse
from .promotion import assign
from .region import Region, Value
from .scalar import apply
from .stand_ins import DynamoStandIns, EagerStandIns, Meaning, StandIn, make_like
from .temporaries import Temporaries


class Loop(NamedTuple):
    """Over the batch, the heads, the queries or the keys."""

    noun: str
    size: int
    """A tensor that the position indexes must be this large."""
    position: str
    """The name of a value in the region."""
    may_be_negative: bool = False


_OPERATORS = (
    *("add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
)
_BUILTINS = {
    getattr(operator, f"__{name}__"): f"__{name}__"
    for name in (
        *(f"{prefix}{name}" for name in _OPERATORS if name != "div" for prefix in ("", "i")),
        *("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "invert", "getitem"),
    )
}
"""A strict torch.export passes on Python's operators in place of the methods that they call."""
_QUERIES = (
    *("__get__", "__len__", "size", "dim", "ndimension", "numel", "element_size", "get_device"),
    *("is_floating_point", "is_complex", "is_signed", "result_type"),
)
"""A stand-in has the right type, shape and device, so it can answer these."""
_TEMPLATES = ("to", "type_as")
"""These take only a type and a device from their second operand."""
_TO_PYTHON = ("__index__", "__int__", "__float__", "__array__", "item", "tolist", "numpy")
_VIEW_GETTERS = tuple(getattr(Tensor, name).__get__ for name in ("data", "real", "T", "H"))
"""Of one number, these attributes are that number."""
_DTYPES = {bool: torch.bool, int: torch.int64, float: torch.float64}
"""PyTorch takes these types of Python's in place of its own."""


def _is_traced(operands: tuple[Any, ...]) -> bool:
    for x in operands:
        if isinstance(x, (Value, Slice)) or (isinstance(x, tuple) and _is_traced(x)):
            return True
        if isinstance(x, slice) and _is_traced((x.start, x.stop, x.step)):
            return True
    return False


def _check_call(spelling: str, operands: tuple[Any, ...]) -> None:
    """Refuses the calls on a traced value that deserve more advice than their name."""
    if spelling == "__bool__":
        refuse("a branch on a value; use torch.where, &, | and ~")
    if spelling in _TO_PYTHON:
        refuse("a value's use as a Python number; use tensors and the functions of torch")
    for x in operands:
        if isinstance(x, Slice):
            refuse("a tensor with too few indices")


def _spell(function: Any, operands: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """Returns the name of the function or method that a call reaches, and its operands."""
    if not torch.compiler.is_dynamo_compiling() or function not in _BUILTINS:
        return function.__name__, operands
    spelling = _BUILTINS[function]
    name = _parse(spelling)[0]
    if name in _OPERATORS and not isinstance(operands[0], (Tensor, Value, Slice)):
        return f"__r{name}__", operands[::-1]
    return spelling, operands


def _parse(spelling: str) -> tuple[str, bool, bool]:
    """Returns a function's plain name, whether its operands are swapped, and if it is in place."""
    if spelling[0] != "_" and spelling[-1] != "_":
        return spelling, False, False
    name = spelling.strip("_")
    if not spelling.startswith("__"):
        return name, False, spelling.endswith("_")
    if name in ("rdiv", "rtruediv"):
        return "rdiv", False, False
    if name[0] in "ri" and name[1:] in _OPERATORS:
        return name[1:], name[0] == "r", name[0] == "i"
    return name, False, name == "setitem"


class _Tracer(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Builds the calls that involve a traced value, and lets PyTorch run the others."""

    def __init__(self, region: Region) -> None:
        self._region = region
        kind = DynamoStandIns if torch.compiler.is_dynamo_compiling() else EagerStandIns
        self.stand_ins: DynamoStandIns | EagerStandIns = kind(region.captures)
        self._temporaries = Temporaries(region.captures)
        self._sharers: dict[Tensor, list[Tensor]] = {}
        """For a tensor that `detach` took or gave, all that share its memory, and itself."""

    def translate(self, x: Any) -> Any:
        """Returns what an argument means in the region."""
        if type(x) is StandIn:
            if x.meaning.region is not self._region:
                refuse("a value that was kept from another function or another call")
            return x.meaning
        if isinstance(x, (int, float)):
            return float(x) if type(x).__module__ == "numpy" else x
        if isinstance(x, Tensor):
            meaning = self.stand_ins.find(x)
            if meaning is not None:
                return meaning
            return self._temporaries.find(x) if self._temporaries.values else x
        if isinstance(x, (tuple, list)):
            return tuple([self.translate(element) for element in x])
        if isinstance(x, slice):
            return slice(self.translate(x.start), self.translate(x.stop), self.translate(x.step))
        if isinstance(x, type):
            return _DTYPES.get(x, x)
        # NumPy's scalars are Python numbers to PyTorch: a float64 promotes no float32.
        is_numpy = type(x).__module__ == "numpy" and getattr(x, "ndim", None) == 0
        return x.item() if is_numpy else x

    def __torch_function__(
        self, function: Any, types: Any, given: Any = (), keywords: Any = None
    ) -> Any:
        keywords = keywords or {}
        spelling, operands = _spell(function, tuple([self.translate(x) for x in given]))
        if spelling in _QUERIES or (spelling == "type" and len(given) + len(keywords) == 1):
            return self._answer(function, given, keywords, operands)
        name, is_swapped, is_in_place = _parse(spelling)
        named, sources = {}, operands
        if keywords:
            named = {key: self.translate(x) for key, x in keywords.items()}
            is_in_place = named.pop("inplace", False) or is_in_place
            sources = (*operands, *named.values())
        if name in _TEMPLATES or name == "new_tensor":
            sources = sources[:1] if name in _TEMPLATES else sources[1:]
        if not _is_traced(sources):
            return self._run_on_host(function, given, keywords, is_in_place)

        if name == "getitem":
            result = get_item(self._region, *operands)
            return given[0] if result is operands[0] else self.stand_ins.make(result)
        if spelling == "detach" and operands and isinstance(part := operands[0], Slice):
            return self.stand_ins.make(Slice(self._region, part.tensor.detach(), part.places))
        _check_call(spelling, sources)
        if is_swapped:
            operands = operands[::-1]
        elif name == "where" and function is not torch.where:
            name = "Tensor.where"
        result = apply(self._region, name, *operands, **named)

        if is_in_place:
            return self._assign(name, given[0], result)
        if name in ALIASING and given and result is operands[0]:
            flags = [x for x in operands if isinstance(x, bool)]
            if not named.get("copy") and flags[1:] != [True]:
                return given[0]
        if name == "detach":
            return self._make_view(given[0] if given else keywords["input"], result)
        return self.stand_ins.make(self._region.obey_no_grad(result))

    def _make_view(self, base: Tensor, value: Value) -> Tensor:
        view = self.stand_ins.make(value)
        self._sharers[view] = self._sharers.setdefault(base, [base])
        self._sharers[view].append(view)
        return view

    def _answer(self, function: Any, given: Any, keywords: Any, operands: Any) -> Any:
        if not _is_traced(operands):
            return function(*given, **keywords)
        if type(given[0]) is not StandIn or function not in _VIEW_GETTERS:
            answer = function(*given, **keywords)
            if not isinstance(answer, Tensor):
                return answer
        if isinstance(operands[0], Slice):
            refuse("a tensor with too few indices")
        if function == Tensor.data.__get__ and operands[0].is_float:
            return self._make_view(given[0], self._region.detach(operands[0]))
        return given[0]

    def _run_on_host(self, function: Any, given: Any, keywords: Any, is_in_place: bool) -> Any:
        self._temporaries.check_write(given[0] if is_in_place and given else keywords.get("out"))
        # A traced value can only be a template here, and its stand-in has to stay unread.
        operands = [self._replace(x) for x in given]
        result = function(*operands, **{key: self._replace(x) for key, x in keywords.items()})
        if isinstance(result, Tensor):
            self._temporaries.add(result, [*operands, *keywords.values()])
        return result

    def _replace(self, x: Any) -> Any:
        meaning: Meaning | None = self.stand_ins.find(x) if isinstance(x, Tensor) else None
        return x if meaning is None else make_like(meaning, self._region.captures.device)

    def _assign(self, name: str, target: Tensor, result: Value) -> Tensor:
        """From here on `target` stands for `result`, under all the names that it has."""
        region = self._region
        if self.stand_ins.find(target) is None:
            self._temporaries.check_assignment(name, target)
        written = assign(name, region.lift(self.translate(target)), result)
        # Autograd sees the write only through `target`, and `detach_` writes nothing.
        for tensor in [target] if name == "detach" else self._sharers.get(target, [target]):
            value = written
            if name != "detach" and (tensor is not target or region.is_under_no_grad()):
                value = region.overwrite(region.lift(self.translate(tensor)), written)
            if self.stand_ins.find(tensor) is None:
                self._temporaries.values[tensor] = value
            else:
                self.stand_ins.assign(tensor, value)
        return target


def trace(
    captures: Captures, function: Callable[..., Any], kind: str, loops: Sequence[Loop]
) -> str:
    """Returns the lines of the region that `kind` names: "score", "mask" or "sink"."""
    region = Region(captures)
    tracer = _Tracer(region)
    make = tracer.stand_ins.make
    arguments = [make(Value(region, "%score", torch.float32))] if kind == "score" else []
    for noun, size, name, may_be_negative in loops[:2] if kind == "sink" else loops:
        position = Value(region, name, torch.int64, (-MAX_INDEX * may_be_negative, MAX_INDEX))
        position.loop = noun, size
        arguments.append(make(position))
    with tracer:
        result = function(*arguments)
    tracer.stand_ins.check_unread()

    result = tracer.translate(result)
    if isinstance(result, Slice):
        refuse("a tensor with too few indices")
    result = region.lift(result)
    if kind == "mask" and isinstance(result, Value) and result.dtype != torch.bool:
        raise TypeError(f"mask_mod must return a boolean, not {result.dtype}")
    return region.finish(region.convert(result, torch.bool if kind == "mask" else torch.float32))
