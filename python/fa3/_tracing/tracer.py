"""Runs a user's function on tensors that stand for a region's values, and records what it does."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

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

Loops = Sequence[tuple[str, int]]
"""The name and the size of each of the loops over the batch, the heads, queries and keys."""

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


def _is_traced(x: Any) -> bool:
    if isinstance(x, (tuple, list)):
        return any(_is_traced(element) for element in x)
    return isinstance(x, (Value, Slice))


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
    name = spelling.strip("_")
    if not spelling.startswith("__"):
        return name, False, spelling.endswith("_")
    if name in ("rdiv", "rtruediv"):
        return "rdiv", False, False
    if name[0] in "ri" and name[1:] in _OPERATORS:
        return name[1:], name[0] == "r", name[0] == "i"
    return name, False, name == "setitem"


def _break_at_uses(context: Any) -> None:
    for proxy in context.get_local("stand_ins").as_proxy():
        for user in proxy.node.users:
            if user.target != "size":
                context.graph_break(f"fa3 cannot trace {user.target} inside a graph")


class _Tracer(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """The stand-ins are real tensors, as torch.compile follows every operator only on those."""

    def __init__(self, region: Region) -> None:
        super().__init__()
        self._region = region
        self._meanings: dict[Tensor, Value | Slice] = {}
        self._temporaries: dict[Tensor, None] = {}
        """What PyTorch computed for the function, from no traced value."""

    def _make_like(self, meaning: Value | Slice) -> Tensor:
        device = self._region.captures.device
        if isinstance(meaning, Value):
            return torch.empty((), dtype=meaning.dtype, device=device)
        tensor = torch.empty((), dtype=meaning.tensor.dtype, device=device)
        return tensor.expand(meaning.tensor.shape[len(meaning.places) :])

    def stand_in(self, meaning: Value | Slice) -> Tensor:
        tensor = self._make_like(meaning)
        self._meanings[tensor] = meaning
        return tensor

    def check_graph(self) -> None:
        """Dynamo keeps a few calls from a mode, such as `x.data`, `torch.tensor(x)` and NumPy's.

        Those would compute on a stand-in's uninitialized memory, so they break the graph.
        """
        from torch._dynamo.comptime import comptime

        stand_ins = list(self._meanings)  # noqa: F841
        comptime(_break_at_uses)

    def translate(self, x: Any) -> Any:
        if isinstance(x, Tensor):
            return self._meanings.get(x, x)
        if isinstance(x, (tuple, list)):
            return tuple([self.translate(element) for element in x])
        # NumPy's scalars are Python numbers to PyTorch: a float64 promotes no float32.
        is_numpy = type(x).__module__ == "numpy" and getattr(x, "ndim", None) == 0
        return x.item() if is_numpy else x

    def __torch_function__(
        self, function: Any, types: Any, given: Any = (), keywords: Any = None
    ) -> Any:
        keywords = keywords or {}
        spelling, operands = _spell(function, self.translate(given))
        if spelling in _QUERIES or (spelling == "type" and len(given) + len(keywords) == 1):
            return self._answer(function(*given, **keywords), given, operands)
        named = {key: self.translate(x) for key, x in keywords.items()}
        name, is_swapped, is_in_place = _parse(spelling)
        is_in_place = named.pop("inplace", False) or is_in_place

        sources = [*operands, *named.values()]
        if name in _TEMPLATES or name == "new_tensor":
            sources = sources[:1] if name in _TEMPLATES else sources[1:]
        if not _is_traced(sources):
            return self._run_on_host(function, given, keywords, is_in_place)

        if spelling == "__bool__":
            refuse("a branch on a value; use torch.where, &, | and ~")
        if spelling in _TO_PYTHON:
            refuse("a value's use as a Python number; use tensors and the functions of torch")
        if name == "getitem":
            return self.stand_in(get_item(self._region, *operands))
        if any(isinstance(x, Slice) for x in sources):
            refuse("a tensor with too few indices")
        if is_swapped:
            operands = operands[::-1]
        elif name == "where" and function is not torch.where:
            name = "Tensor.where"
        result = apply(self._region, name, *operands, **named)

        if is_in_place:
            return self._assign(name, given[0], result)
        copies = named.get("copy") or [x for x in operands if isinstance(x, bool)][1:] == [True]
        if name in ALIASING and given and result is operands[0] and not copies:
            return given[0]
        return self.stand_in(result)

    def _answer(self, answer: Any, given: Any, operands: Any) -> Any:
        if not isinstance(answer, Tensor) or not _is_traced(operands):
            return answer
        # An attribute such as `data` or `T`, which of one number is that number.
        if isinstance(operands[0], Slice):
            refuse("a tensor with too few indices")
        return given[0]

    def _run_on_host(self, function: Any, given: Any, keywords: Any, is_in_place: bool) -> Any:
        captures = self._region.captures
        if is_in_place and given and captures.holds(given[0]):
            refuse("a write to a tensor that the function has read")
        # A traced value can only be a template here. Its stand-in stays unused, for `check_graph`.
        result = function(*[self._replace(x) for x in given], **keywords)
        if isinstance(result, Tensor) and not any(result is x for x in given):
            self._temporaries[result] = None
        return result

    def _replace(self, x: Any) -> Any:
        is_stand_in = isinstance(x, Tensor) and x in self._meanings
        return self._make_like(self._meanings[x]) if is_stand_in else x

    def _assign(self, name: str, target: Tensor, result: Value) -> Tensor:
        """From here on `target` stands for `result`, under all the names that it has."""
        if target not in self._meanings and (target not in self._temporaries or target._is_view()):
            refuse(f"{name} in place on a captured tensor")
        old = self._region.lift(self.translate(target))
        self._meanings[target] = assign(name, old, result)
        return target


def trace(captures: Captures, function: Callable[..., Any], kind: str, loops: Loops) -> str:
    """Returns the lines of the region that `kind` names: "score", "mask" or "sink"."""
    region = Region(captures)
    parameters = [Value(region, "%score", torch.float32)] if kind == "score" else []
    for letter, loop in zip("bh" if kind == "sink" else "bhij", loops, strict=False):
        parameters.append(Value(region, f"%{letter}", torch.int64, (0, MAX_INDEX)))
        parameters[-1].loop = loop
    tracer = _Tracer(region)
    arguments = [tracer.stand_in(parameter) for parameter in parameters]
    with tracer:
        result = function(*arguments)
    if torch.compiler.is_dynamo_compiling():
        tracer.check_graph()

    result = tracer.translate(result)
    if isinstance(result, Slice):
        refuse("a tensor with too few indices")
    result = region.lift(result)
    if kind == "mask" and isinstance(result, Value) and result.dtype != torch.bool:
        raise TypeError(f"mask_mod must return a boolean, not {result.dtype}")
    return region.finish(region.convert(result, torch.bool if kind == "mask" else torch.float32))
