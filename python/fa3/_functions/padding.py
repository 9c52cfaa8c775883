"""Turns the 2-D `attention_mask` of Transformers into the range of each row's keys."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._runtime import ahead


def can_read(tensor: Tensor) -> bool:
    """Whether the host may branch on values. That takes a synchronization, which no graph has."""
    if torch.compiler.is_compiling():
        return False
    if tensor.is_meta and ahead.is_dry_run(tensor):
        raise ValueError("a model's kernels depend on its inputs' values; precompile it on the CPU")
    return not tensor.is_meta and not (tensor.is_cuda and torch.cuda.is_current_stream_capturing())


class Padding(NamedTuple):
    """Row b has `counts[b]` tokens, all among the keys from `starts[b]` up to `ends[b]`."""

    is_token: Tensor
    """[batch, keys]: false at padding."""
    starts: Tensor
    ends: Tensor
    counts: Tensor
    may_have_gaps: bool
    """False if the host knows that no row has padding between two tokens."""

    def is_visible(self, b: Any, j: Any) -> Any:
        start, end = self.starts[b], self.ends[b]
        is_inside = (j >= start) & (j < end)
        if not self.may_have_gaps:
            return is_inside
        # The compiler solves the first alternative, so only a row with a gap reads `is_token`.
        return is_inside & ((self.counts[b] >= end - start) | self.is_token[b, j])


def find_padding(is_token: Tensor, looks_for_gaps: bool) -> Padding | None:
    """Returns None if the host finds that every key is a token."""
    is_readable = can_read(is_token)
    if is_token.numel() == 0 or (is_readable and is_token.all()):
        return None
    # Of equal elements, `max` gives the index of the first.
    has_token, starts = is_token.max(-1)
    counts, last = is_token.cumsum(-1).max(-1)
    ends = last + has_token
    may_have_gaps = not (looks_for_gaps and is_readable) or bool((counts < ends - starts).any())
    return Padding(is_token, starts, ends, counts, may_have_gaps)
