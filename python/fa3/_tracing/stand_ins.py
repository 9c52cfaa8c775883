"""The tensors that a traced function is given in place of a region's values.

A stand-in has a value's type, shape and device, and no elements. The tracer sees nearly every call
on one, but some calls bypass a `TorchFunctionMode`: `torch.Tensor(x)`, `x.as_subclass(...)`,
TorchScript and C++ extensions, and under Dynamo also `x.data` and NumPy's. None of those may give
a number, which each of the two kinds of stand-ins ensures in its own way.
"""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor

from .captures import Captures
from .indexing import Slice
from .location import refuse
from .region import Value
from .scalar import apply_operator

Meaning = Value | Slice


def make_like(meaning: Meaning, device: torch.device) -> Tensor:
    """Returns a plain tensor whose elements are not initialized."""
    tensor = torch.empty((), dtype=meaning.dtype, device=device)
    return tensor.expand(meaning.shape) if isinstance(meaning, Slice) else tensor


def _shorten(method: str, name: str) -> Callable[["StandIn", Any], Any]:
    """Returns an operator that builds its op at once, if the operands are values and numbers.

    An eager call traces each time, and the way through PyTorch to the tracer's mode takes longer
    than building the op.
    """
    through_the_mode, is_reflected = getattr(Tensor, method), method.startswith("__r")

    def operator(self: "StandIn", other: Any) -> Any:
        x = self.meaning
        y: Any = other.meaning if type(other) is StandIn else other
        if type(x) is not Value or type(y) not in (Value, int, float):
            # Python asks a subclass first, even if it is the right operand.
            is_second = is_reflected and isinstance(other, Tensor)
            return NotImplemented if is_second else through_the_mode(self, other)
        if type(y) is Value and y.region is not x.region:
            return through_the_mode(self, other)
        with torch._C.DisableTorchFunction():
            return _make_stand_in(apply_operator(name, x, y), x.region.captures.device)

    return operator


class StandIn(Tensor):  # type: ignore[misc]
    """A tensor without memory, on which any op that reaches PyTorch's dispatcher raises."""

    meaning: Meaning
    __torch_function__ = torch._C._disabled_torch_function_impl

    __add__, __sub__ = _shorten("__add__", "add"), _shorten("__sub__", "sub")
    __mul__, __truediv__ = _shorten("__mul__", "mul"), _shorten("__truediv__", "div")
    __radd__, __rmul__ = _shorten("__radd__", "add"), _shorten("__rmul__", "mul")
    __floordiv__ = _shorten("__floordiv__", "floor_divide")
    __mod__ = _shorten("__mod__", "remainder")
    __and__, __or__ = _shorten("__and__", "bitwise_and"), _shorten("__or__", "bitwise_or")
    __lt__, __le__ = _shorten("__lt__", "lt"), _shorten("__le__", "le")
    __gt__, __ge__ = _shorten("__gt__", "gt"), _shorten("__ge__", "ge")
    __eq__, __ne__ = _shorten("__eq__", "eq"), _shorten("__ne__", "ne")
    __hash__ = Tensor.__hash__

    @classmethod
    def __torch_dispatch__(cls, op: Any, *_: Any, **keywords: Any) -> NoReturn:
        refuse(f"a call that runs {op} past the tracer, as torch.Tensor(x) and Parameter(x) do")


def _make_stand_in(meaning: Meaning, device: torch.device) -> Tensor:
    tensor = Tensor._make_wrapper_subclass(
        StandIn, meaning.shape, dtype=meaning.dtype, device=device
    )
    tensor.meaning = meaning
    return tensor


class EagerStandIns:
    def __init__(self, captures: Captures) -> None:
        self._device = captures.device

    def make(self, meaning: Meaning) -> Tensor:
        return _make_stand_in(meaning, self._device)

    def find(self, tensor: Tensor) -> Meaning | None:
        return tensor.meaning if type(tensor) is StandIn else None

    def assign(self, stand_in: Tensor, value: Value) -> None:
        stand_in.meaning = value

    def check_unread(self) -> None:
        """A read has raised already."""


def _break_at_uses(context: Any) -> None:
    for proxy in context.get_local("stand_ins").as_proxy():
        for user in proxy.node.users:
            if user.target != "size":
                context.graph_break(f"fa3 cannot trace {user.target} inside a graph")


class DynamoStandIns:
    """Plain tensors, as Dynamo follows every operator only on those."""

    def __init__(self, captures: Captures) -> None:
        self._captures = captures
        self._meanings: dict[Tensor, Meaning] = {}

    def make(self, meaning: Meaning) -> Tensor:
        trained = self._captures.trained
        if trained is not None and isinstance(meaning, Value) and meaning.is_float:
            # On tensors without gradients, Dynamo would inline a torch.autograd.Function unseen.
            tensor = trained[..., :0].sum(dtype=meaning.dtype)
        else:
            tensor = make_like(meaning, self._captures.device)
        self._captures.stand_ins.append(tensor)
        self._meanings[tensor] = meaning
        return tensor

    def find(self, tensor: Tensor) -> Meaning | None:
        return self._meanings.get(tensor)

    def assign(self, stand_in: Tensor, value: Value) -> None:
        self._meanings[stand_in] = value

    def check_unread(self) -> None:
        """Breaks the graph if one of its nodes uses a stand-in. The call is then traced eagerly."""
        from torch._dynamo.comptime import comptime

        stand_ins = self._captures.stand_ins  # noqa: F841
        comptime(_break_at_uses)
