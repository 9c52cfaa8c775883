"""Starts fa3's command-line tools. It is outside the package, which would import PyTorch."""

import ctypes
import functools
import os
import signal
import sys
from pathlib import Path


def _run(tool: str) -> int:
    library = ctypes.CDLL(str(Path(__file__).parent / "fa3" / "libfa3.so"))
    words = [tool.encode(), *map(os.fsencode, sys.argv[1:])]
    # Python's handlers would not run before the tool ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = (ctypes.c_char_p * (len(words) + 1))(*words)
    return int(library.fa3PythonRunTool(words[0], len(words), arguments))


opt = functools.partial(_run, "fa3-opt")
run = functools.partial(_run, "fa3-run")
compile = functools.partial(_run, "fa3-compile")
lsp_server = functools.partial(_run, "fa3-lsp-server")
