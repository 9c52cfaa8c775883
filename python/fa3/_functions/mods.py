"""Attention whose scores, mask and sinks are given by Python functions."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .._tracing.captures import Captures
from .._tracing.tracer import Loops, trace
from .attention import attend
from .call import Request
from .variant import Regions

Mod = Callable[..., Any]

_trace_uncompiled = torch._disable_dynamo(trace)


def intersect(first: Mod | None, second: Mod | None) -> Mod | None:
    """Returns the mask of the keys that both masks show. None shows every key."""
    if first is None or second is None:
        return second if first is None else first
    return lambda *position: first(*position) & second(*position)


def _trace_all(captures: Captures, mods: list[Mod | None], loops: Loops) -> Regions:
    """Under torch.compile, traces either wholly inside the graph or wholly outside it.

    Dynamo cannot resume inside the tracer after a graph break, such as `int(lengths[0])`. A break
    in a loop makes it leave the whole frame to Python, where its callees must then be left too.
    """
    regions = []
    for kind, mod in zip(Regions._fields, mods, strict=True):
        is_left = not torch.compiler.is_dynamo_compiling() and "torch._dynamo" in sys.modules
        run = _trace_uncompiled if is_left else trace
        regions.append("" if mod is None else run(captures, mod, kind, loops))
    return Regions(*regions)


def attend_with_mods(
    qkv: list[Tensor],
    scale: float | None,
    score_mod: Mod | None,
    mask_mod: Mod | None,
    sink_mod: Mod | None = None,
    blocks: Sequence[Tensor] = (),
    **options: Any,
) -> list[Tensor]:
    """Takes [batch, heads, length, head size] and fields of a `Request`, for `attend`."""
    batch, heads, queries, _ = qkv[0].shape
    loops = [("batch", batch), ("head", heads), ("query", queries), ("key", qkv[1].shape[2])]
    q, k, v = qkv
    captures = Captures(q.device, q if q.requires_grad else k if k.requires_grad else None)
    regions = _trace_all(captures, [score_mod, mask_mod, sink_mod], loops)
    request = Request(
        regions, scale, captures.integers, captures.floats, is_transposed=True, **options
    )
    return attend(q, k, v, request, blocks=blocks, tensors=captures.list_tensors())
