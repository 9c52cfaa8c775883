"""Compiles MLIR text to a callable on PyTorch tensors."""

import numbers
import operator
import warnings
from typing import Any

import torch

from .._runtime import native, ops, timeline
from .._runtime.cpu import run_on_cpu
from .._runtime.errors import CompileError
from .._runtime.gpu import GpuProgram
from .._runtime.plan import Plan, Type
from .checks import check_tensor


def _check_scalar(name: str, value: Any, type: Type) -> Any:
    dtype = ops.DTYPES[type.element]
    if dtype.is_floating_point:
        if not isinstance(value, numbers.Real):
            raise TypeError(f"{name} must be a float, for {type}")
        return ops.round_to(type.element, value)
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an int, for {type}")
    low, high = (0, 1) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    if not low <= operator.index(value) <= high:
        raise ValueError(f"{name} is {value}, which does not fit {type}")
    return operator.index(value)


def _check_tensor(name: str, value: Any, type: Type) -> torch.Tensor:
    if not isinstance(value, torch.Tensor) or value.dtype != ops.DTYPES[type.element]:
        found = value.dtype if isinstance(value, torch.Tensor) else value.__class__.__name__
        raise TypeError(f"{name} must be a {type}, but is {found}")
    check_tensor(name, value)
    shape = type.shape or []
    if value.dim() != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, value.shape, strict=True)
    ):
        raise ValueError(f"{name} must be a {type}, but has shape {list(value.shape)}")
    if value.requires_grad and torch.is_grad_enabled():
        raise NotImplementedError(
            f"{name} requires a gradient, but fa3 has no backward; use torch.no_grad()"
        )
    return value.resolve_neg()


def _find_device(arguments: list[Any]) -> torch.device:
    devices = {x.device for x in arguments if isinstance(x, torch.Tensor)} or {torch.device("cpu")}
    if len(devices) != 1 or next(iter(devices)).type not in ("cpu", "cuda"):
        names = ", ".join(sorted(map(str, devices)))
        raise ValueError(f"the tensors must be on one GPU or on the CPU, but are on {names}")
    return devices.pop()


class Function:
    """A compiled function, made by `compile`.

    It takes a tensor or a number for each argument, and returns its one result or a tuple of
    several. GPU tensors run on their device's current stream. CPU tensors run on the
    interpreter, which is slow and meant for debugging.
    """

    def __init__(self, source: native.Source, plan: Plan, gpu: GpuProgram, remarks: str) -> None:
        self._source, self._plan, self._gpu = source, plan, gpu
        self.remarks = remarks
        """What the compiler derived from a mask, and what its passes declined to do."""

    def __call__(self, *arguments: Any) -> Any:
        recorder = timeline.recorder.get()
        function = _compile(self._source.adding(recorder.options)) if recorder else self
        return function._run(arguments)

    def _run(self, arguments: tuple[Any, ...]) -> Any:
        types = [self._plan.types[number] for number in self._plan.arguments]
        if len(arguments) != len(types):
            raise TypeError(f"expected {len(types)} arguments, not {len(arguments)}")
        values = [
            (_check_scalar if type.shape is None else _check_tensor)(f"argument {i}", value, type)
            for i, (type, value) in enumerate(zip(types, arguments, strict=True))
        ]
        device = _find_device(values)
        if device.type == "cpu":
            returned = self._plan.result_types
            elements = [type.element for type in types], [type.element for type in returned]
            tensors = run_on_cpu(self._source, values, *elements)
            results = [
                x.item() if type.shape is None else x
                for type, x in zip(returned, tensors, strict=True)
            ]
        else:
            results = self._gpu.run(device, values)
        return results[0] if len(results) == 1 else tuple(results)


def compile(mlir_text: str, *, options: str = "", entry: str | None = None) -> Function:
    """Compiles a function whose work is attention. This needs no GPU.

    `options` are those of `--fa3-pipeline`. `entry` names the function, if the text has more
    than one public function. The compiler's warnings become Python's, and so do the names of
    any ops that can run only on CPU tensors.
    """
    return _compile(native.Source.of(mlir_text, options, entry or ""))


def _compile(source: native.Source) -> Function:
    reply = native.compile_to_plan(source)
    diagnostics, remarks = reply["diagnostics"].strip(), reply["remarks"].strip()
    if "result" not in reply:
        raise CompileError(diagnostics)
    plan = Plan.from_json(reply["result"])
    gpu = GpuProgram(plan)
    # A remark may say why ops were not fused.
    obstacle = gpu.obstacle and f"{gpu.obstacle}\n{remarks}".strip()
    for message in filter(None, (diagnostics, obstacle)):
        warnings.warn(message, stacklevel=3)
    return Function(source, plan, gpu, remarks)
