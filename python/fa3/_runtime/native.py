"""Loads the native library. The files in python/native say what its functions do."""

import ctypes
import functools
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from .errors import DeviceError

MAX_INDEX = 2**30 - 1
"""No sequence is longer."""
MISSING_KERNEL = -256
"""Less a kernel's number, what a call returns if that kernel has not been compiled."""

_DIRECTORY = Path(__file__).parents[1]
_DEVICE_STATUSES = (4, 5)
"""`Fa3NoDevice` and `Fa3DriverError`."""

Reply = dict[str, Any]
Receiver = ctypes.CFUNCTYPE(None, ctypes.c_char_p)

library = ctypes.CDLL(str(_DIRECTORY / "libfa3.so"))
library.fa3GetLastError.restype = ctypes.c_char_p
library.fa3PythonGetVersion.restype = ctypes.c_char_p
library.fa3PythonLaunch.restype = ctypes.c_int64
library.fa3PythonObserve.restype = ctypes.c_int64
library.fa3PythonInferSizes.restype = ctypes.c_int64

VERSION: str = library.fa3PythonGetVersion().decode()


def check(status: int) -> None:
    """Raises the error that an `Fa3Status` stands for, if any."""
    if status != 0:
        kind = DeviceError if status in _DEVICE_STATUSES else ValueError
        raise kind(library.fa3GetLastError().decode(errors="replace"))


@functools.cache
def read_build_id() -> str:
    """Returns a hash of the library, which the build has left beside it."""
    return (_DIRECTORY / "libfa3.sha256").read_text()


def request(function: Callable[..., None], *arguments: Any) -> Reply:
    """Calls a function whose last parameter receives its reply, so that Ctrl-C ends the wait.

    Python handles signals only in the main thread, and between bytecodes. An abandoned call runs
    to its end in the background, and keeps its arguments alive.
    """
    outcome: Future[bytes] = Future()

    def work() -> None:
        try:
            function(*arguments, Receiver(outcome.set_result))
        except BaseException as error:
            outcome.set_exception(error)

    if threading.current_thread() is threading.main_thread():
        thread = threading.Thread(target=work, name="fa3 compiler", daemon=True)
        thread.start()
        # A thread that frees a tensor while Python exits aborts the process.
        thread.join()
    else:
        work()
    reply: Reply = json.loads(outcome.result())
    return reply
