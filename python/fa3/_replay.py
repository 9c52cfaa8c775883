"""Repeats the launches of an earlier call that had the same settings, sizes and strides."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, get_args

import torch
from torch import _C, Tensor

from . import _kernels, _launch
from ._attention import is_traced, needs_dispatcher
from ._facts import OpaqueError, describe
from ._native import UnaddressableError

_MOST_REPLAYS, _SCRATCH_ALIGNMENT = 1024, 256

_Parameters = ParamSpec("_Parameters")

# The public calls take twice as long. A PyTorch that lacks these makes every call in full.
_allocate_tensor: Any = getattr(_C._dynamo.guards, "_empty_strided_cuda", None)
_allocate_bytes: Any = getattr(_C, "_cuda_cudaCachingAllocator_raw_alloc", None)
_free_bytes: Any = getattr(_C, "_cuda_cudaCachingAllocator_raw_delete", None)


class _Replay:
    """A call's launches. Each tensor is in an argument, a result or one block of scratch memory."""

    def __init__(self, tensors: list[Tensor], launches: list[_launch.Enqueued], value: Any) -> None:
        """Raises `LookupError` if anything but these launches led from `tensors` to `value`."""
        self._is_tuple = isinstance(value, tuple)
        results = list(value) if self._is_tuple else [value]
        self.device = results[0].get_device()
        self._results = [(tuple(x.shape), x.stride(), x.dtype) for x in results]
        self._scratch_bytes, scratch = 0, len(tensors) + len(results)
        # By address, the number of a tensor's memory and the offset in it.
        places = {x.data_ptr(): (number, 0) for number, x in enumerate(tensors)}
        unwritten = {x.data_ptr(): (number, 0) for number, x in enumerate(results, len(tensors))}
        unread = set(places)

        self._launches = []
        for arguments, inputs, outputs in launches:
            for x in outputs:
                place = unwritten.pop(x.data_ptr(), None)
                places[x.data_ptr()] = place or (scratch, self._reserve(x.untyped_storage().size()))
            addresses = {
                number: x.data_ptr()
                for number, x in enumerate(inputs + outputs)
                if isinstance(x, Tensor)
            }
            unread -= set(addresses.values())
            moves = [(number, *places[address]) for number, address in addresses.items()]
            self._launches.append((arguments, moves, self._reserve(arguments.workspace_size.value)))
        # The host may have read what no kernel did, and an empty tensor has no address of its own.
        if unread or unwritten or not all(x.numel() for x in tensors + results):
            raise LookupError

    def _reserve(self, size: int) -> int:
        offset = self._scratch_bytes
        self._scratch_bytes += size + -size % _SCRATCH_ALIGNMENT
        return offset

    def __call__(self, bases: list[int], stream: int) -> Any:
        """Takes the tensors' addresses, and extends that list."""
        results = []
        for layout in self._results:
            results.append(_allocate_tensor(*layout))
            bases.append(results[-1].data_ptr())
        scratch = self._scratch_bytes and _allocate_bytes(self._scratch_bytes, stream)
        bases.append(scratch)
        try:
            for arguments, moves, workspace in self._launches:
                arguments.launch(scratch + workspace, stream, moves, bases)
        finally:
            if scratch:
                _free_bytes(scratch)
        return tuple(results) if self._is_tuple else results[0]


def _is_read_by_host(value: Any, annotation: Any) -> bool:
    """Whether a tensor stands for a number. It may hold another next time."""
    if isinstance(value, (tuple, list)):
        return any(_is_read_by_host(x, int) for x in value)
    return isinstance(value, Tensor) and Tensor not in (annotation, *get_args(annotation))


def forbid_replay() -> None:
    """Says that the host has computed on tensors in the current call."""
    if not torch.compiler.is_compiling() and (launches := _launch.log.get()) is not None:
        launches.append(None)


def _record(
    function: Callable[..., Any], args: Any, kwargs: Any, tensors: list[Tensor]
) -> tuple[Any, _Replay | None]:
    # The log also keeps the tensors alive, so that no two have had one address.
    log: list[_launch.Enqueued | None] = []
    token = _launch.log.set(log)
    try:
        value = function(*args, **kwargs)
    finally:
        _launch.log.reset(token)
    launches = [x for x in log if x is not None]
    given = inspect.signature(function).bind(*args, **kwargs).arguments
    needs_host = len(launches) < len(log) or any(
        _is_read_by_host(x, function.__annotations__[name]) for name, x in given.items()
    )
    if needs_host or needs_dispatcher(tensors) or not (_allocate_tensor and _allocate_bytes):
        return value, None
    try:
        return value, _Replay(tensors, launches, value)
    except LookupError:
        return value, None


def replaying(function: Callable[_Parameters, Any]) -> Callable[_Parameters, Any]:
    """Saves most of the host's time on a function that only chooses kernels and launches them.

    Calls in which PyTorch computes or copies something are recognized, and always made in full.
    """
    replays: dict[tuple[Any, ...], _Replay | None] = {}

    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> Any:
        if is_traced() or _kernels.is_watched():
            return function(*args, **kwargs)
        casts = _C._is_any_autocast_enabled() and torch.is_autocast_enabled("cuda")
        facts = [tuple(kwargs), torch.is_grad_enabled(), casts and torch.get_autocast_dtype("cuda")]
        tensors: list[Tensor] = []
        try:
            describe((*args, *kwargs.values()), facts, tensors)
            addresses = list(map(Tensor.data_ptr, tensors))
        except (OpaqueError, RuntimeError):  # Sparse and nested tensors lack an address or sizes.
            replay, is_new = None, False
        else:
            # Tensors that have one address cannot be told apart in a launch.
            key = (*facts, *map(addresses.index, addresses))
            replay = replays.get(key)
            is_new = replay is None and key not in replays

        if replay and (stream := _launch.find_stream(replay.device)) is not None:
            try:
                return replay(addresses, stream)
            except UnaddressableError:
                pass
        if not is_new:
            return function(*args, **kwargs)
        if len(replays) >= _MOST_REPLAYS:
            replays.clear()
        value, replays[key] = _record(function, args, kwargs, tensors)
        return value

    # torch.compile limits the recompilations of each code object.
    call.__code__ = call.__code__.replace(co_name=function.__name__)
    return functools.wraps(function)(call)
