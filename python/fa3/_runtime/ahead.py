"""Compiles the kernels of a run before it starts."""

import contextvars
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor

from .program import Program

_collected: contextvars.ContextVar[dict[Program, set[int]] | None] = contextvars.ContextVar(
    "collected", default=None
)
"""During a dry run, the programs that it has called, and on which GPUs."""


def collect(program: Program, device: torch.device) -> bool:
    """Notes a call. Returns whether this is a dry run, which skips the call."""
    if (collected := _collected.get()) is None:
        return False
    collected.setdefault(program, set()).update([device.index] * (device.type == "cuda"))
    return True


def is_dry_run(x: Tensor) -> bool:
    """For an op's shape function, which gets a dry run's meta tensors and also tracers' fakes."""
    return _collected.get() is not None and type(x) in (Tensor, torch.nn.Parameter)


def precompile(run: Callable[[], Any], *, threads: int | None = None) -> int:
    """Compiles every kernel that the attentions in `run()` can take, and returns their number.

    The kernels serve all lengths and batch sizes, so a few tokens are enough. `run` is called once,
    and in it every attention gives zeros and appends nothing. Its tensors may be on the CPU or on
    the meta device, which fills the disk cache with no GPU. On a GPU the kernels are also loaded.
    """
    if not callable(run):
        raise TypeError(f"run must be a function, not a {type(run).__name__}")
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, but is {threads}")
    collected: dict[Program, set[int]] = {}
    token = _collected.set(collected)
    try:
        # Autograd would run a backward pass on the GPU in a thread of its own.
        with torch.autograd.set_multithreading_enabled(False):
            run()
    finally:
        _collected.reset(token)

    pool = ThreadPoolExecutor(threads or len(os.sched_getaffinity(0)))
    try:
        jobs = [
            pool.submit(program.prepare, number, devices)
            for program, devices in collected.items()
            for number in range(program.kernel_count)
        ]
        for job in jobs:
            job.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return len(jobs)
