"""Gives each variant its kernels, and shows users which ones their calls take."""

import base64
import contextlib
import contextvars
import functools
import json
import warnings
from collections.abc import Iterator
from typing import Any

import torch

from .._functions.compiled import compile
from .._functions.variant import Variant
from . import disk_cache, native, timeline
from .cpu import run_on_cpu
from .errors import CompileError
from .gpu import GpuProgram
from .plan import Plan


def _compile_to_plan(text: str, options: str) -> dict[str, Any]:
    reply = native.compile_to_plan(native.Source.of(text, options))
    if "result" not in reply:
        raise CompileError(reply["diagnostics"].strip())
    if reply["diagnostics"]:
        warnings.warn(reply["diagnostics"], stacklevel=2)
    return reply


class KernelInfo:
    """The code of one call."""

    def __init__(self, ir: str, options: str) -> None:
        self.ir, self.options = ir, options
        """Its `attn` IR, which `fa3-opt --fa3-pipeline` takes with these options."""

    @functools.cached_property
    def _compiled(self) -> dict[str, Any]:
        return _compile_to_plan(self.ir, self.options)

    @property
    def ptx(self) -> str:
        steps = Plan.from_json(self._compiled["result"]).steps
        images = [step.attributes["image"] for step in steps if step.op == "fa3.launch"]
        return "".join(base64.b64decode(image).decode() for image in images)

    @property
    def remarks(self) -> str:
        """What the compiler derived from the mask, and what its passes declined to do."""
        return str(self._compiled["remarks"])


_records: contextvars.ContextVar[tuple[list[KernelInfo], ...]] = contextvars.ContextVar(
    "records", default=()
)


@contextlib.contextmanager
def record_kernels() -> Iterator[list[KernelInfo]]:
    """Gives a list that gains the code of each call that this thread makes in the block."""
    record: list[KernelInfo] = []
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


def is_watched() -> bool:
    """Whether calls must go through `run`, to be recorded."""
    return bool(_records.get() or timeline.recorder.get())


def _make_key(kind: str, text: str, options: str) -> str:
    return "\n".join([kind, native.read_build_id(), options, text])


@functools.cache
def get_kernel(variant: Variant, sm_margin: int) -> native.Kernel:
    """For a variant that is one launch on its own arguments, which takes the least host time."""
    text, options = variant.text(), variant.options
    package = disk_cache.fetch(
        _make_key("kernel", text, options), lambda: native.compile_package(text, options)
    )
    return native.Kernel(package, variant.signature(), sm_margin)


@functools.cache
def _get_program(text: str, options: str, sm_margin: int) -> GpuProgram:
    plan = disk_cache.fetch(
        _make_key("plan", text, options),
        lambda: json.dumps(_compile_to_plan(text, options)["result"]).encode(),
    )
    return GpuProgram(Plan.from_json(json.loads(plan)), sm_margin)


def run(
    text: str,
    options: str,
    arguments: list[Any],
    elements: list[str],
    num_results: int,
    sm_margin: int = 0,
) -> list[torch.Tensor]:
    """Runs a function whose last arguments are like its results. Each has one of `elements`."""
    for record in _records.get():
        record.append(KernelInfo(text, options))
    device = arguments[0].device
    if timeline.recorder.get():
        results = compile(text, options=options)(*arguments)
        return list(results) if num_results > 1 else [results]
    if device.type == "cuda":
        return _get_program(text, options, sm_margin).run(device, arguments)
    source = native.Source.of(text, options)
    return run_on_cpu(source, arguments, elements, elements[-num_results:])
