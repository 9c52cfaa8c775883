"""What `FlopCounterMode` counts for the ops. As for PyTorch's own, a mask saves nothing."""

import math
from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch._subclasses.fake_tensor import is_fake

from .call import Sequences


def _count_scores(q: Tensor, k: Tensor, sequences: Sequences, is_transposed: bool) -> Any:
    """Of all sequences and heads. Lengths that have no values count as evenly shared."""
    batch = q.shape[0] if sequences.query_offsets is None else sequences.query_offsets.shape[0] - 1
    length_dim, heads_dim = (-2, -3) if is_transposed else (-3, -2)

    def list_lengths(x: Tensor, offsets: Tensor | None, lengths: Tensor | None, pages: int) -> Any:
        if x.is_meta or is_fake(x) or (offsets is None and lengths is None):
            return [x.shape[length_dim] * pages // (1 if offsets is None else batch)] * batch
        if lengths is not None:
            return lengths.tolist()
        assert offsets is not None
        return offsets.diff().tolist()

    if batch == 0:
        return 0
    if sequences.picks is not None:
        return math.prod(q.shape[:-1]) * sequences.picks.shape[-1]
    pages = 1 if sequences.pages is None else sequences.pages.shape[1]
    pairs = zip(
        list_lengths(q, *sequences[:2], 1), list_lengths(k, *sequences[2:4], pages), strict=True
    )
    return q.shape[heads_dim] * sum(map(math.prod, pairs))


def count_forward(
    q: Tensor, k: Tensor, v: Tensor, sequences: Sequence[Any], *others: Any, **_: Any
) -> Any:
    """For S and the output."""
    given = Sequences(*sequences)
    columns = q.shape[-1] + v.shape[-1] * (1 if given.qv is None else 2)
    return 2 * _count_scores(q, k, given, others[-4]) * columns


def count_backward(*arguments: Any, **_: Any) -> Any:
    """For S, dQ and dK, and for dP and dV."""
    q, k, v, sequences, *others = arguments[2:]
    scores = _count_scores(q, k, Sequences(*sequences), others[-4])
    return 2 * scores * (3 * q.shape[-1] + 2 * v.shape[-1])
