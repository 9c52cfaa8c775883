"""Answers to FlashAttention-3's names, in this process alone.

Its users look for it in two ways: they import it, and they ask `importlib.metadata` for its
distribution. The modules go in `sys.modules`, and a finder on `sys.meta_path` gives the metadata.
"""

import importlib.metadata
import importlib.util
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from . import flash_interface

_PACKAGE, _INTERFACE, _VERSION = "flash_attn_3", "flash_attn_interface", "3.0.0"
_FILES = {
    "METADATA": f"Metadata-Version: 2.1\nName: {_PACKAGE}\nVersion: {_VERSION}\n"
    "Summary: fa3, standing in for FlashAttention-3\n",
    "top_level.txt": f"{_PACKAGE}\n{_INTERFACE}\n",
}


class _Distribution(importlib.metadata.Distribution):
    def read_text(self, filename: str) -> str | None:
        return _FILES.get(filename)

    def locate_file(self, path: Any) -> Any:
        return Path(__file__).parent / path


class _Finder(importlib.metadata.DistributionFinder):
    def find_spec(self, *_: Any) -> None:
        return None

    def find_distributions(self, context: Any = None) -> Iterator[_Distribution]:
        name = getattr(context, "name", None)
        if name is None or re.sub(r"[-_.]+", "_", name).lower() == _PACKAGE:
            yield _Distribution()


_finder = _Finder()


def _add_module(name: str, contents: dict[str, Any], is_package: bool = False) -> Any:
    module = importlib.util.module_from_spec(ModuleSpec(name, None, is_package=is_package))
    vars(module).update(contents, __version__=_VERSION)
    sys.modules[name] = module
    return module


def register_as_flash_attention_3() -> None:
    """Makes `flash_attn_interface` and `flash_attn_3.flash_attn_interface` importable, as fa3.

    Call it before importing a package that looks for FlashAttention-3, as most look only once.
    """
    if _finder in sys.meta_path:
        return
    for name in (_PACKAGE, _INTERFACE):
        if sys.modules.get(name) is not None:
            raise RuntimeError(
                f"{name} is already imported; call register_as_flash_attention_3() before that"
            )
    functions = {name: getattr(flash_interface, name) for name in flash_interface.__all__}
    _add_module(_INTERFACE, functions)
    interface = _add_module(f"{_PACKAGE}.{_INTERFACE}", functions)
    _add_module(_PACKAGE, {_INTERFACE: interface}, is_package=True)
    sys.meta_path.insert(0, _finder)
