"""Adds `score_mod`, `mask_mod` and `sinks` to the regions of FlashAttention's own arguments."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._tracing.captures import Captures
from .._tracing.region import is_known
from .._tracing.tracer import Loop
from .call import Request
from .checks import check_mods, check_tensor
from .mods import Mod, trace_mods
from .shards import is_distributed
from .variant import Regions

_YIELD = "attn.yield "
_ALIGNED = """%lead = arith.subi %keys, %queries : index
%aligned = arith.addi %i, %lead : index
"""
_SINK_TYPES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32"}


def add_sinks(
    regions: Regions, tensors: list[Tensor], sinks: Tensor
) -> tuple[Regions, list[Tensor]]:
    """Takes a logit for each head. Returns the `tensors` that the regions then read."""
    sinks = sinks if sinks.dtype in _SINK_TYPES else sinks.float()
    lines = f"%read = tensor.extract %t{len(tensors)}[%h] : !t{len(tensors)}\n"
    if sinks.dtype == torch.float32:
        lines += "attn.yield %read : f32"
    else:
        lines += f"%sink = arith.extf %read : {_SINK_TYPES[sinks.dtype]} to f32\n"
        lines += "attn.yield %sink : f32"
    return Regions(regions.score, regions.mask, lines, regions.weight), [*tensors, sinks]


def _split(lines: str) -> tuple[str, str]:
    """Returns a region without its terminator, and the name of its result."""
    body, _, result = lines.rpartition(_YIELD)
    return body, result.split()[0]


def _chain_scores(first: str, second: str) -> str:
    if not (first and second):
        return first or second
    body, result = _split(first)
    return body + second.replace("%score", result)


def _intersect_masks(first: str, second: str) -> str:
    if not (first and second):
        return first or second
    (body, x), (more, y) = _split(first), _split(second)
    return f"{body}{more}%both = arith.andi {x}, {y} : i1\n{_YIELD}%both : i1"


def _list_loops(q: Tensor, k: Tensor, batch: int, is_dense: bool) -> list[Loop]:
    # Where only the device knows the lengths, the host cannot say that a tensor is too small.
    keys = k.shape[1] if is_dense else 0
    query = Loop("query", keys, "%i")
    if not (is_dense and is_known(q.shape[1] == keys)):
        is_signed = not (is_dense and is_known(q.shape[1] < keys))
        query = Loop("query", keys, "%aligned", is_signed)
    heads = Loop("head", q.shape[-2], "%h")
    return [Loop("batch", batch, "%b"), heads, query, Loop("key", keys, "%j")]


def add_mods(
    request: Request,
    qkv: Sequence[Tensor],
    batch: int,
    score_mod: Mod | None,
    mask_mod: Mod | None,
    sinks: Tensor | None,
    is_dense: bool,
) -> tuple[Request, list[Tensor]]:
    """Returns the tensors that the regions then read. If `is_dense`, sizes are lengths."""
    q, k, _ = qkv
    if is_distributed(q):
        raise NotImplementedError("with sinks or mods, pass a DTensor .to_local()")
    regions, scale, integers, floats = request[:4]
    tensors: list[Tensor] = []
    if score_mod is not None or mask_mod is not None:
        check_mods(score_mod, mask_mod)
        captures = Captures(q.device, q if q.requires_grad else k if k.requires_grad else None)
        captures.integers += integers
        captures.floats += floats
        traced = trace_mods(
            captures, [score_mod, mask_mod, None], _list_loops(q, k, batch, is_dense)
        )
        score, mask = [_ALIGNED + x if "%aligned" in x else x for x in traced[:2]]
        regions = Regions(_chain_scores(regions.score, score), _intersect_masks(regions.mask, mask))
        integers, floats, tensors = captures.integers, captures.floats, captures.list_tensors()
    if sinks is not None:
        check_tensor("sinks", sinks, q.device)
        if not sinks.is_floating_point() or sinks.shape != (q.shape[-2],):
            raise ValueError(
                f"sinks must have a float for each of the {q.shape[-2]} heads, but is "
                f"{sinks.dtype} of shape {list(sinks.shape)}"
            )
        regions, tensors = add_sinks(regions, tensors, sinks)
    return Request(regions, scale, integers, floats, *request[4:]), tensors
