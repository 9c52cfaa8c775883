"""Compiles the kernels of a run before it starts."""

import contextvars
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from .program import Program


@dataclass
class _DryRun:
    programs: dict[Program, set[int]] = field(default_factory=dict)
    """Those that it has called, and on which GPUs."""
    is_over: bool = False
    """A task that the run has started keeps a copy of the context, and may outlive it."""


_current: contextvars.ContextVar[_DryRun | None] = contextvars.ContextVar("dry run", default=None)


def collect(program: Program, device: torch.device) -> bool:
    """Notes a call. Returns whether this is a dry run, which skips the call."""
    if (dry_run := _current.get()) is None or dry_run.is_over:
        return False
    is_cuda = device.type == "cuda"
    dry_run.programs.setdefault(program, set()).update([device.index] * is_cuda)
    # A CUDA graph would replay the skipping for good.
    return not (is_cuda and torch.cuda.is_current_stream_capturing())


def is_dry_run(x: Tensor) -> bool:
    """Whether `x`, which has no memory, belongs to a dry run and is no tracer's fake."""
    dry_run = _current.get()
    return dry_run is not None and not dry_run.is_over and type(x) in (Tensor, torch.nn.Parameter)


def precompile(run: Callable[[], Any], *, threads: int | None = None) -> int:
    """Compiles every kernel that the attentions in `run()` can take, and returns their number.

    `run` is called once, and a few tokens are enough. Its attentions give zeros, except in another
    thread or a CUDA graph, and may or may not append to a cache. Its tensors may be on the CPU,
    which fills the disk cache with no GPU. On a GPU the kernels are also loaded.
    """
    if not callable(run):
        raise TypeError(f"run must be a function, not a {type(run).__name__}")
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, but is {threads}")
    dry_run = _DryRun()
    token = _current.set(dry_run)
    try:
        # Autograd would run a backward pass on the GPU in a thread of its own.
        with torch.autograd.set_multithreading_enabled(False):
            run()
    finally:
        dry_run.is_over = True
        _current.reset(token)

    pool = ThreadPoolExecutor(threads or len(os.sched_getaffinity(0)))
    try:
        jobs = [
            pool.submit(program.prepare, number, devices)
            for program, devices in dry_run.programs.items()
            for number in range(program.kernel_count)
        ]
        for job in jobs:
            job.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return len(jobs)
