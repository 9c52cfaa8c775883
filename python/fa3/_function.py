"""Compiles MLIR text to a callable on PyTorch tensors."""

import numbers
import warnings
from typing import Any

import torch

from . import _native, _ops
from ._errors import CompileError, DeviceError
from ._plan import Plan, Type


def _check_scalar(name: str, value: Any, type: Type) -> Any:
    is_float = type.element in _ops.DTYPES
    if not isinstance(value, numbers.Real if is_float else numbers.Integral):
        raise TypeError(f"{name} must be {'a float' if is_float else 'an int'}, for {type}")
    if is_float:
        return _ops.round_to(type.element, value)
    bits = 64 if type.element == "index" else int(type.element[1:])
    if not -(2 ** (bits - 1)) <= int(value) < 2 ** (bits - 1):  # type: ignore[call-overload]
        raise ValueError(f"{name} is {value}, which does not fit {type}")
    return int(value)  # type: ignore[call-overload]


def _check_tensor(name: str, value: Any, type: Type) -> torch.Tensor:
    if not isinstance(value, torch.Tensor) or value.dtype != _ops.DTYPES.get(type.element):
        found = value.dtype if isinstance(value, torch.Tensor) else value.__class__.__name__
        raise TypeError(f"{name} must be a {type}, but is {found}")
    shape = type.shape or []
    if value.dim() != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, value.shape, strict=True)
    ):
        raise ValueError(f"{name} must be a {type}, but has shape {list(value.shape)}")
    if value.requires_grad and torch.is_grad_enabled():
        raise NotImplementedError(
            f"{name} requires a gradient, but fa3 has no backward; use torch.no_grad()"
        )
    return value


def _find_device(arguments: list[Any]) -> torch.device:
    if not torch.cuda.is_available():
        raise DeviceError("fa3 needs a Hopper GPU, but PyTorch finds no GPU")
    devices = {x.device for x in arguments if isinstance(x, torch.Tensor)}
    if len(devices) != 1 or next(iter(devices)).type != "cuda":
        raise ValueError(f"the tensors must be on one GPU, but are on {sorted(map(str, devices))}")
    return devices.pop()


class Function:
    """A compiled function, made by `compile`.

    It takes a tensor or a number for each argument, and runs on the current stream of the
    tensors' GPU. It returns its one result, or a tuple of several.
    """

    def __init__(self, plan: Plan, diagnostics: str) -> None:
        self._plan = plan
        *steps, last = plan.steps
        prepared = [(step, _ops.prepare(step, plan)) for step in steps]
        refused = [step for step, run in prepared if run is None]
        refused += [last] if last.op != "func.return" else []
        if refused:
            names = ", ".join(f"{step.op} at {step.location}" for step in refused)
            raise CompileError(
                f"fa3.compile cannot run these ops beside the attention: {names}. "
                f"Do that work in PyTorch.\n{diagnostics}".strip()
            )
        self._steps = [(step, run) for step, run in prepared if run is not None]
        self._results = last.operands

    def __call__(self, *arguments: Any) -> Any:
        plan = self._plan
        if len(arguments) != len(plan.arguments):
            raise TypeError(f"expected {len(plan.arguments)} arguments, not {len(arguments)}")
        values: list[Any] = [None] * len(plan.types)
        for position, (number, value) in enumerate(zip(plan.arguments, arguments, strict=True)):
            type = plan.types[number]
            check = _check_scalar if type.shape is None else _check_tensor
            values[number] = check(f"argument {position}", value, type)

        device = _find_device(values)
        for step, run in self._steps:
            results = run(device, *(values[number] for number in step.operands))
            for number, result in zip(step.results, results, strict=True):
                values[number] = result
        returned = tuple(values[number] for number in self._results)
        return returned[0] if len(returned) == 1 else returned


def compile(mlir_text: str, *, options: str = "", entry: str | None = None) -> Function:
    """Compiles a function whose work is attention. This needs no GPU.

    `options` are those of `--fa3-pipeline`. `entry` names the function, if the text has more
    than one public function.
    """
    reply = _native.compile_to_plan(mlir_text, options, entry or "")
    diagnostics = reply["diagnostics"].strip()
    if "function" not in reply:
        raise CompileError(diagnostics)
    function = Function(Plan.from_json(reply["function"]), diagnostics)
    if diagnostics:
        warnings.warn(diagnostics, stacklevel=2)
    return function
