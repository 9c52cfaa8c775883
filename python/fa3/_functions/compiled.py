"""Compiles MLIR text to a callable on PyTorch tensors."""

import numbers
import operator
import struct
import warnings
from typing import Any

import torch

from .._runtime import timeline
from .._runtime.program import Program
from .._runtime.source import Source
from .._runtime.types import Type
from .checks import check_tensor


def _check_scalar(name: str, value: Any, type: Type) -> Any:
    dtype = type.dtype
    if dtype.is_floating_point:
        if not isinstance(value, numbers.Real):
            raise TypeError(f"{name} must be a float, for {type}")
        return float(value)
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an int, for {type}")
    low, high = (0, 1) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    if not low <= operator.index(value) <= high:
        raise ValueError(f"{name} is {value}, which does not fit {type}")
    return operator.index(value)


def _check_tensor(name: str, value: Any, type: Type) -> torch.Tensor:
    if not isinstance(value, torch.Tensor) or value.dtype != type.dtype:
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
            f"{name} requires a gradient, but autograd does not see into a compiled function; "
            "use torch.no_grad()"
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

    def __init__(self, program: Program) -> None:
        self._program = program
        self.remarks = program.remarks.strip()
        """What the compiler derived from a mask, and what its passes declined to do."""

    def __call__(self, *arguments: Any) -> Any:
        program, recorder = self._program, timeline.recorder.get()
        types = program.arguments
        if len(arguments) != len(types):
            raise TypeError(f"expected {len(types)} arguments, not {len(arguments)}")
        values = [
            (_check_scalar if type.shape is None else _check_tensor)(f"argument {i}", value, type)
            for i, (type, value) in enumerate(zip(types, arguments, strict=True))
        ]
        device = _find_device(values)
        if recorder:
            program = Program(program.source.adding(recorder.options))
        if device.type == "cpu":
            results, recordings = _interpret(program, values)
        else:
            results, recordings = _launch(program, values, device)
        if recorder:
            recorder.recordings.extend(recordings)
        return results[0] if len(results) == 1 else tuple(results)


def _interpret(program: Program, values: list[Any]) -> tuple[list[Any], list[Any]]:
    """Returns the results and the recordings, as `_launch` does."""
    tensors = [
        torch.as_tensor(value, dtype=type.dtype, device="cpu").contiguous()
        for type, value in zip(program.arguments, values, strict=True)
    ]
    tensors, reply = program.source.interpret(tensors, program.results)
    pairs = zip(program.results, tensors, strict=True)
    return [x.item() if type.shape is None else x for type, x in pairs], reply["result"][
        "recordings"
    ]


def _read_scalar(word: int, type: Type) -> Any:
    if type.dtype.is_floating_point:
        return struct.unpack("d", struct.pack("q", word))[0]
    return bool(word) if type.dtype == torch.bool else word


def _launch(
    program: Program, values: list[Any], device: torch.device
) -> tuple[list[Any], list[Any]]:
    shapes = program.infer_shapes(values, device.index)
    outputs = [
        0 if type.shape is None else torch.empty(shape, dtype=type.dtype, device=device)
        for type, shape in zip(program.results, shapes, strict=True)
    ]
    reply = program.observe(values + outputs, device.index)
    scalars = iter(reply["scalars"])
    pairs = zip(program.results, outputs, strict=True)
    results = [_read_scalar(next(scalars), type) if type.shape is None else x for type, x in pairs]
    return results, reply["recordings"]


def compile(mlir_text: str, *, options: str = "", entry: str | None = None) -> Function:
    """Compiles a function whose work is attention. This needs no GPU.

    `options` are those of `--fa3-pipeline`. `entry` names the function, if the text has more
    than one public function. The compiler's warnings become Python's, and so do the names of
    any ops that can run only on CPU tensors.
    """
    program = Program(Source(mlir_text, options, entry or ""))
    program.compile_general_kernels()
    if program.obstacle:
        # A remark may say why ops were not fused.
        message = f"this function runs only on CPU tensors:\n{program.obstacle}\n{program.remarks}"
        warnings.warn(message.strip(), stacklevel=2)
    return Function(program)
