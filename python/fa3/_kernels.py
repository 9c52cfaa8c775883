"""Gives each variant its kernel, and shows users which ones their calls take."""

import contextlib
import contextvars
import functools
import warnings
from collections.abc import Iterator

from . import _cache, _native
from ._variant import Variant


class KernelInfo:
    """The code of one kernel."""

    def __init__(self, ir: str) -> None:
        self.ir = ir
        """Its `attn` IR, which `fa3-opt --fa3-pipeline` takes."""

    @functools.cached_property
    def _compiled(self) -> _native.Compiled:
        return _native.compile_kernel(self.ir)

    @property
    def ptx(self) -> str:
        return self._compiled.image.decode()

    @property
    def remarks(self) -> str:
        """What the compiler derived from the mask, and what its passes declined to do."""
        return self._compiled.remarks


_records: contextvars.ContextVar[tuple[list[KernelInfo], ...]] = contextvars.ContextVar(
    "records", default=()
)


@contextlib.contextmanager
def record_kernels() -> Iterator[list[KernelInfo]]:
    """Gives a list that gains the kernel of each attention that this thread runs in the block."""
    record: list[KernelInfo] = []
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


def note_call(variant: Variant) -> None:
    for record in _records.get():
        record.append(KernelInfo(variant.text()))


def _compile(text: str) -> bytes:
    compiled = _native.compile_kernel(text)
    if compiled.warnings:
        warnings.warn(compiled.warnings, stacklevel=2)
    return compiled.package


@functools.cache
def get_kernel(variant: Variant, sm_margin: int) -> _native.Kernel:
    text = variant.text()
    package = _cache.fetch(_native.read_build_id() + text, lambda: _compile(text))
    return _native.Kernel(package, variant.signature(), sm_margin)
