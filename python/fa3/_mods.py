"""Attention whose scores, mask and sinks are given by Python functions."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from ._attention import attend
from ._region import Captures, Value
from ._replay import forbid_replay
from ._tracer import trace
from ._variant import Regions

Mod = Callable[..., Any]


def attend_with_mods(
    qkv: list[Tensor],
    scale: float | None,
    score_mod: Mod | None,
    mask_mod: Mod | None,
    sink_mod: Mod | None = None,
    **options: Any,
) -> list[Tensor]:
    """Takes [batch, heads, length, head size], and returns what `attend` does."""
    captures = Captures(qkv[0].device)
    positions = [Value(name, "index", is_natural=True) for name in ("%b", "%h", "%i", "%j")]
    regions = Regions(
        trace(captures, score_mod, [Value("%score", "f32"), *positions], "f32"),
        trace(captures, mask_mod, positions, "i1"),
        trace(captures, sink_mod, positions[:2], "f32"),
    )
    if captures.needs_host:
        forbid_replay()
    q, k, v = [x.transpose(1, 2) for x in qkv]
    return attend(
        q, k, v, regions, scale, tensors=captures.tensors, integers=captures.integers, **options
    )
