"""Points a tracing error at the line of the user's function that caused it."""

import os
import traceback
from typing import NoReturn

import torch

from .._runtime.errors import CompileError

_LIBRARIES = tuple(
    os.path.dirname(path) + os.sep for path in (os.path.dirname(__file__), torch.__file__)
)


def locate(message: str) -> str:
    """Adds the innermost line of the stack that belongs to neither fa3 nor PyTorch."""
    # Dynamo has no stack to show. It answers an exception by running the call eagerly, or with
    # `fullgraph` by reporting the exception under its own account of the user's stack.
    if torch.compiler.is_dynamo_compiling():
        return message
    frame = [x for x in traceback.extract_stack() if not x.filename.startswith(_LIBRARIES)][-1]
    return f"{frame.filename}:{frame.lineno}: {message}\n  {frame.line}"


def refuse(what: str) -> NoReturn:
    raise CompileError(locate(f"fa3 cannot trace {what}"))
