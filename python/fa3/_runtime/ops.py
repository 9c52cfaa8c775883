"""The ops that can stand beside an attention, each as a PyTorch call."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import torch

from .launch import Launch
from .plan import Plan, Step, Type

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i1": torch.bool,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "index": torch.int64,
}

_DYNAMIC = -(2**63)

Runner = Callable[..., list[Any]]
"""Takes the device and an op's operands, and returns its results."""


def _divide_toward_zero(x: int, y: int) -> int:
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def _on_floats(function: Callable[..., torch.Tensor]) -> Callable[..., float]:
    """Gives IEEE results where Python's own arithmetic would raise."""
    return lambda *xs: function(*(torch.tensor(x, dtype=torch.float64) for x in xs)).item()


_SCALAR_OPS: dict[str, Callable[..., Any]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": _divide_toward_zero,
    "arith.divui": operator.floordiv,
    "arith.maxsi": max,
    "arith.minsi": min,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.index_cast": int,
    "arith.extui": int,
    "arith.sitofp": int,
    "arith.extf": float,
    "arith.truncf": float,
    "arith.negf": operator.neg,
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": _on_floats(torch.div),
    "math.sqrt": _on_floats(torch.sqrt),
    "math.rsqrt": _on_floats(torch.rsqrt),
}
_UNSIGNED_OPS = ("arith.divui", "arith.extui")


def _count_bits(element: str) -> int:
    return 64 if element == "index" else int(element[1:])


def round_to(element: str, value: Any) -> Any:
    """Returns a Python number as the scalar type `element` holds it. An i1 is 0 or 1."""
    if element == "i1":
        return value & 1
    if not DTYPES[element].is_floating_point:
        half = 2 ** (_count_bits(element) - 1)
        return (value + half) % (2 * half) - half
    # Through a double, a large integer would be rounded twice.
    if isinstance(value, int) and abs(value) < 2**63:
        return torch.tensor(value, device="cpu").to(DTYPES[element]).item()
    return torch.tensor(float(value), dtype=DTYPES[element], device="cpu").item()


def _fill_sizes(type: Type, dynamic: tuple[int, ...]) -> list[int]:
    remaining = iter(dynamic)
    return [next(remaining) if size is None else size for size in type.shape or ()]


def _prepare_constant(value: Any, type: Type) -> Callable[..., torch.Tensor]:
    dtype, shape = DTYPES[type.element], _fill_sizes(type, ())
    convert = float if dtype.is_floating_point else int
    if not isinstance(value, list):
        return lambda device: torch.full(shape, convert(value), dtype=dtype, device=device)
    table = torch.tensor([convert(x) for x in value], dtype=dtype, device="cpu").reshape(shape)
    # A copy from the host cannot be part of a CUDA graph, so each device gets only one.
    on_device = functools.cache(table.to)
    return lambda device: on_device(device).clone()


def _prepare_slice(step: Step, type: Type) -> Callable[..., torch.Tensor]:
    """Gives a view. The dimensions of size 1 that the result lacks are dropped."""
    static = [step.attributes[f"static_{name}"] for name in ("offsets", "sizes", "strides")]
    remaining, kept = list(type.shape or ()), []
    for dim, size in enumerate(static[1]):
        if size != 1 or remaining[:1] == [1]:
            kept.append(dim)
            del remaining[:1]

    def take(_: torch.device, x: torch.Tensor, *dynamic: int) -> torch.Tensor:
        given = iter(dynamic)
        offsets, sizes, strides = (
            [next(given) if value == _DYNAMIC else value for value in values] for values in static
        )
        view = x[
            tuple(
                slice(offset, offset + size * stride, stride)
                for offset, size, stride in zip(offsets, sizes, strides, strict=True)
            )
        ]
        if list(view.shape) != sizes or min(offsets, default=0) < 0:
            raise ValueError(f"the slice at {step.location} is not inside {list(x.shape)}")
        return view.view([sizes[dim] for dim in kept])

    return take


def _prepare_tensor_op(step: Step, type: Type) -> Callable[..., Any] | None:
    dtype, attributes = DTYPES[type.element], step.attributes
    if step.op == "arith.constant" and attributes["value"] is not None:
        return _prepare_constant(attributes["value"], type)
    if step.op == "tensor.extract_slice":
        return _prepare_slice(step, type)
    if step.op in ("linalg.copy", "linalg.fill") and not dtype.is_floating_point:
        return None
    if step.op == "tensor.expand_shape":
        static = [None if size == _DYNAMIC else size for size in attributes["static_output_shape"]]
        shape = Type(type.element, static)
        return lambda _, x, *sizes: x.reshape(_fill_sizes(shape, sizes))
    runners: dict[str, Callable[..., Any]] = {
        # An empty tensor is only a shape, so one element stands for all.
        "tensor.empty": lambda device, *sizes: torch.empty((), dtype=dtype, device=device).expand(
            _fill_sizes(type, sizes)
        ),
        "tensor.cast": lambda _, x: x,
        "tensor.collapse_shape": lambda _, x: x.reshape(
            [math.prod(x.shape[dim] for dim in group) for group in attributes["reassociation"]]
        ),
        "linalg.copy": lambda _, x, out: x.to(dtype),
        "linalg.fill": lambda _, value, out: out.new_full(out.shape, value),
        "linalg.transpose": lambda _, x, out: x.permute(attributes["permutation"]),
    }
    return runners.get(step.op)


def _prepare_scalar_op(step: Step, type: Type, plan: Plan) -> Callable[..., Any] | None:
    if step.op == "arith.constant" and step.attributes["value"] is not None:
        value = round_to(type.element, step.attributes["value"])
        return lambda _: value
    if step.op == "tensor.dim":
        return lambda _, x, dim: x.shape[dim]
    if step.op == "tensor.extract":
        return lambda _, x, *indices: x[indices].item()
    function = _SCALAR_OPS.get(step.op)
    if function is None or "roundingmode" in step.attributes:
        return None
    source = plan.types[step.operands[0]].element

    def read(x: Any) -> Any:
        if step.op in _UNSIGNED_OPS:
            return x % 2 ** _count_bits(source)
        return -x if source == "i1" else x

    return lambda _, *xs: round_to(type.element, function(*map(read, xs)))


def prepare(step: Step, plan: Plan, sm_margin: int) -> Runner | None:
    """Returns how to run `step`, or None if it cannot be run."""
    if step.op == "fa3.launch" and step.results:
        return Launch(step, plan, sm_margin)
    if len(step.results) != 1 or plan.types[step.results[0]].element not in DTYPES:
        return None
    type = plan.types[step.results[0]]
    is_scalar = type.shape is None
    run = _prepare_scalar_op(step, type, plan) if is_scalar else _prepare_tensor_op(step, type)
    return run and (lambda *operands: [run(*operands)])
