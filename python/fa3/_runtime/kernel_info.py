"""Shows users the code that their calls take."""

import contextlib
import contextvars
import functools
from collections.abc import Iterator

import torch

from .source import Source


class KernelInfo:
    """The code of one call."""

    def __init__(self, source: Source, kernels: list[int]) -> None:
        self._source, self._kernels = source, kernels
        self.ir, self.options = source.text, source.options
        """Its `attn` IR, which `fa3-opt --fa3-pipeline` takes with these options."""

    @functools.cached_property
    def ptx(self) -> str:
        """Of the kernels that the call launched, in order."""
        return "".join(self._source.read_image(number).decode() for number in self._kernels)

    @functools.cached_property
    def remarks(self) -> str:
        """What the compiler derived from the mask, and what its passes declined to do."""
        program = self._source.outline()
        kernels = map(self._source.compile_kernel, program["result"]["missing"])
        return "".join(reply["remarks"] for reply in (program, *kernels))


records: contextvars.ContextVar[tuple[list[KernelInfo], ...]] = contextvars.ContextVar(
    "records", default=()
)


@contextlib.contextmanager
def record_kernels() -> Iterator[list[KernelInfo]]:
    """Gives a list that gains the code of each call that this thread makes in the block."""
    record: list[KernelInfo] = []
    token = records.set((*records.get(), record))
    try:
        # Autograd would run a backward pass on the GPU in a thread of its own.
        with torch.autograd.set_multithreading_enabled(False):
            yield record
    finally:
        records.reset(token)
