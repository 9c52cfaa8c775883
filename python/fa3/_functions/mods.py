"""Attention whose scores, mask and sinks are given by Python functions."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .._tracing.captures import Captures
from .._tracing.tracer import Loop, trace
from .attention import attend
from .call import WHOLE_SEQUENCES, Request, Sequences
from .checks import check_operands
from .shards import Shards, is_distributed
from .variant import Regions

Mod = Callable[..., Any]

_trace_uncompiled = torch._disable_dynamo(trace)


def intersect(first: Mod | None, second: Mod | None) -> Mod | None:
    """Returns the mask of the keys that both masks show. None shows every key."""
    if first is None or second is None:
        return second if first is None else first
    return lambda *position: first(*position) & second(*position)


def trace_mods(captures: Captures, mods: list[Mod | None], loops: Sequence[Loop]) -> Regions:
    """Under torch.compile, traces either wholly inside the graph or wholly outside it.

    Dynamo cannot resume inside the tracer after a graph break, such as `int(lengths[0])`. A break
    in a loop makes it leave the whole frame to Python, where its callees must then be left too.
    """
    regions = []
    for kind, mod in zip(Regions._fields[:3], mods, strict=True):
        is_left = not torch.compiler.is_dynamo_compiling() and "torch._dynamo" in sys.modules
        run = _trace_uncompiled if is_left else trace
        regions.append("" if mod is None else run(captures, mod, kind, loops))
    return Regions(*regions)


def _shift(mod: Mod | None, origin: tuple[int, int], skip: int = 0) -> Mod | None:
    """Adds `origin` to the batch and the head, which follow `skip` other arguments."""
    if mod is None:
        return None
    return lambda *x: mod(*x[:skip], x[skip] + origin[0], x[skip + 1] + origin[1], *x[skip + 2 :])


def attend_with_mods(
    qkv: list[Tensor],
    scale: float | None,
    score_mod: Mod | None,
    mask_mod: Mod | None,
    sink_mod: Mod | None = None,
    blocks: Sequence[Tensor] = (),
    dropout: float = 0.0,
    picks: Tensor | None = None,
    **options: Any,
) -> list[Tensor]:
    """Takes [batch, heads, length, head size] and fields of a `Request`, for `attend`."""
    mods, shards = [score_mod, mask_mod, sink_mod], None
    if any([is_distributed(x) for x in qkv]):
        check_operands(qkv[0], qkv[1], qkv[2], shares_batch=True, is_transposed=True)
        shards = Shards(qkv, (0, 1), 2)
        qkv, blocks = [shards.take(x, (0, 1)) for x in qkv], [shards.take_table(x) for x in blocks]
        origin = shards.find_origin(qkv[0])
        mods[:2] = _shift(score_mod, origin, 1), _shift(mask_mod, origin)
        if sink_mod is not None:  # A sink has no position in the batch.
            mods[2] = lambda b, h: sink_mod(b, h + origin[1])
    batch, heads, queries, _ = qkv[0].shape
    loops = [Loop("batch", batch, "%b"), Loop("head", heads, "%h")]
    loops += [Loop("query", queries, "%i"), Loop("key", qkv[1].shape[2], "%j")]
    q, k, v = qkv
    captures = Captures(q.device, q if q.requires_grad else k if k.requires_grad else None)
    regions = trace_mods(captures, mods, loops)
    request = Request(
        regions, scale, captures.integers, captures.floats, is_transposed=True, **options
    )
    tensors = captures.list_tensors()
    if shards is None:
        sequences = WHOLE_SEQUENCES if picks is None else Sequences(picks=picks)
        return attend(q, k, v, request, sequences, blocks=blocks, tensors=tensors, dropout=dropout)
    assert not dropout, "the caller refuses it"
    assert picks is None, "the caller makes them a mask"
    tensors = [shards.take_whole(x) for x in tensors]
    results = attend(q, k, v, request, blocks=blocks, tensors=tensors)
    return [shards.join(x, (0, 1)) for x in results]
