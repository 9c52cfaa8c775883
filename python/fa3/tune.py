"""Searches the pipeline's options for the fastest on your own inputs, and prints them."""

import argparse
import math
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from ._functions.compiled import compile
from ._runtime import timing
from ._runtime.errors import CompileError, DeviceError
from ._runtime.types import Type

__all__: list[str] = []

_TILES = [(64, 64), (64, 128), (192, 64), (192, 96), (192, 128), (256, 64)]
_TILES += [(128, keys) for keys in (64, 80, 96, 128, 160, 176)]

_CHOICES = [
    [f"block-m={queries} block-n={keys}" for queries, keys in sorted(_TILES)],
    [f"k-stages={depth} v-stages={depth}" for depth in (3, 4)],
    ["key-order=forward", "key-order=backward"],
    ["guard-softmax=false"],
    ["ping-pong=false"],
    ["persist=false"],
]
"""Each list is one decision, taken with the earlier ones fixed."""

_LEAST_GAIN = 1.01
"""A smaller gain may be noise, and then the shorter setting is better."""

_L2_BYTES, _MOST_INPUT_SETS = 50 * 2**20, 32


def _get_names(options: str) -> set[str]:
    return {option.partition("=")[0] for option in options.split()}


def _search(fixed: str, measure: Callable[[list[str]], dict[str, float]]) -> str:
    """`measure` gives the seconds of those settings that compile."""
    best = fixed
    for choices in _CHOICES:
        if _get_names(choices[0]) & _get_names(fixed):
            continue
        seconds = measure([best] + [f"{best} {choice}".strip() for choice in choices])
        fastest = min(seconds, key=seconds.__getitem__)
        if seconds[best] > _LEAST_GAIN * seconds[fastest]:
            best = fastest
    return best


def _make_input(text: str, type: Type, device: str) -> Any:
    dtype = type.dtype
    if type.shape is None:
        return float(text) if dtype.is_floating_point else int(text)
    if not text.startswith("random:"):
        import numpy  # Only this needs it.

        array = numpy.load(text)
        return torch.tensor(array.astype(array.dtype.newbyteorder("="))).to(device, dtype)
    if not dtype.is_floating_point:
        raise ValueError(f"a {type} decides how much work there is, so it needs a .npy file")
    shape = [int(size) for size in text.removeprefix("random:").split("x")]
    return torch.randn(shape, device=device).to(dtype)


def _repeat_past_cache(inputs: list[Any]) -> list[list[Any]]:
    size = sum(x.nbytes for x in inputs if isinstance(x, torch.Tensor))
    count = min(math.ceil(2 * _L2_BYTES / max(size, 1)), _MOST_INPUT_SETS)
    copies = (
        [x.clone() if isinstance(x, torch.Tensor) else x for x in inputs] for _ in range(count - 1)
    )
    return [inputs, *copies]


def _tune(text: str, entry: str | None, fixed: str, specs: Sequence[str]) -> str:
    types = compile(text, options=fixed, entry=entry)._program.arguments
    if len(specs) != len(types):
        raise ValueError(f"the function needs {len(types)} --input, not {len(specs)}")
    if not torch.cuda.is_available():
        raise DeviceError("tuning needs a Hopper GPU")
    inputs = [_make_input(spec, type, "cuda") for spec, type in zip(specs, types, strict=True)]
    input_sets = _repeat_past_cache(inputs)
    warnings.simplefilter("ignore")

    def measure(settings: list[str]) -> dict[str, float]:
        contenders = {}
        for options in settings:
            try:
                function = compile(text, options=options, entry=entry)
            except CompileError:
                continue  # It does not fit the registers or the shared memory.
            contenders[options] = timing.Contender(function, input_sets)
        seconds = timing.time_bursts(contenders)
        for options, time in seconds.items():
            print(f"{time * 1e6:10.1f} us  {options or '(the defaults)'}", file=sys.stderr)
        return seconds

    return _search(fixed, measure)


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fa3.tune", description=__doc__)
    parser.add_argument("file", type=Path, help="MLIR text")
    parser.add_argument("--entry", help="the function, if several are public")
    parser.add_argument("--options", default="", help="options that stay as they are given")
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        help="the next argument: a .npy file, random:2x4096x16x128, or a number",
    )
    arguments = parser.parse_args()
    torch.manual_seed(0)
    try:
        text = arguments.file.read_text(encoding="utf-8-sig")
        best = _tune(text, arguments.entry, arguments.options, arguments.input)
    except (OSError, ValueError, TypeError, EOFError, CompileError, RuntimeError) as error:
        sys.exit(f"error: {error}")
    print(f'--fa3-pipeline="{best}"')


if __name__ == "__main__":
    _main()
