"""Keeps compiled kernels on disk. Any trouble with it only means compiling again."""

import contextlib
import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path

_MAGIC = b"FA3CACHE version 1\n"
_SUFFIX = ".fa3kernel"
_DEFAULT_MEGABYTES = 256


def _find_directory() -> Path:
    if chosen := os.environ.get("FA3_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "fa3")


def _find_limit() -> int:
    text = os.environ.get("FA3_CACHE_MB", str(_DEFAULT_MEGABYTES))
    if not text.isdecimal():
        raise ValueError(f"FA3_CACHE_MB must be a whole number, not {text!r}")
    return int(text) * 2**20


def _make_header(name: str, package: bytes) -> bytes:
    return _MAGIC + hashlib.sha256(name.encode() + package).digest()


def _read(path: Path) -> bytes | None:
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    package = entry[len(_make_header("", b"")) :]
    return package if entry.startswith(_make_header(path.name, package)) else None


def _write(path: Path, package: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # With the suffix, what a killed process leaves behind is evicted like an entry.
    # Unlike one of `tempfile`'s, this file is as readable for others as the umask allows.
    temporary = path.with_name(f"partial-{uuid.uuid4().hex}{_SUFFIX}")
    temporary.write_bytes(_make_header(path.name, package) + package)
    os.replace(temporary, path)


def _evict(directory: Path, limit: int) -> None:
    """Removes the entries that were used longest ago. Other processes may be doing so too."""
    entries = []
    for path in directory.glob(f"*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(entries, reverse=True):
        limit -= size
        if limit < 0:
            path.unlink(missing_ok=True)


def fetch(key: str, make: Callable[[], bytes]) -> bytes:
    """Returns what is stored under `key`, or else what `make` gives, which is then stored."""
    limit, name = _find_limit(), hashlib.sha256(key.encode()).hexdigest() + _SUFFIX
    shared = os.environ.get("FA3_CACHE_SHARED")
    if shared and (package := _read(Path(shared, name))) is not None:
        return package
    if limit == 0:
        return make()
    path = _find_directory() / name
    if (package := _read(path)) is not None:
        with contextlib.suppress(OSError):
            os.utime(path)  # Marks it as recently used.
        return package
    package = make()
    with contextlib.suppress(OSError):
        _write(path, package)
    with contextlib.suppress(OSError):
        _evict(path.parent, limit)
    return package
