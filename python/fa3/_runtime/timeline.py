"""Collects the stamps of traced kernels, and writes them as a timeline."""

import contextlib
import contextvars
import json
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch

from . import native


class Recorder(NamedTuple):
    options: str
    """What the pipeline needs beside a function's own options."""
    recordings: list[dict[str, Any]]
    """As native/Recording.h describes them."""


recorder: contextvars.ContextVar[Recorder | None] = contextvars.ContextVar("recorder", default=None)


def _write(path: Path, text: str) -> None:
    """Replaces a regular file in one step, also at the end of a link, and writes to a pipe."""
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as beside:
        Path(beside, path.name).write_text(text, encoding="utf-8")
        os.replace(Path(beside, path.name), path)


@contextlib.contextmanager
def record_timeline(
    path: str | os.PathLike[str], *, block: int = 0, capacity: int = 16384
) -> Iterator[None]:
    """Traces each attention that this thread runs in the `with`, and then writes a timeline.

    `path` ends in .html for a page, or in .json for Perfetto. The thread block number `block` is
    traced, for up to `capacity` stamps of each role. Each call compiles and waits for the device.
    """
    path = Path(path)
    if path.suffix.lower() not in (".html", ".json"):
        raise ValueError(f"a timeline's file must end in .html or .json, but is {path}")
    own = Recorder(f"trace=true trace-block={block:d} trace-capacity={capacity:d}", [])
    token = recorder.set(own)
    try:
        with torch.autograd.set_multithreading_enabled(False):  # As in `record_kernels`.
            yield
    finally:
        recorder.reset(token)
    reply = native.request(
        native.library.fa3PythonWriteTimeline,
        *(os.fsencode(path.name), json.dumps(own.recordings).encode()),
    )
    if "error" in reply:
        raise ValueError(reply["error"])
    _write(path, reply["text"])
    for warning in reply["warnings"]:
        warnings.warn(warning, stacklevel=3)
