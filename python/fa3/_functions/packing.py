"""Keeps apart the documents that Transformers packs into one row of a batch.

Each query and each key gets the number of its document, and a query sees keys of its own number.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from .model_mask import MaskSource, can_read
from .mods import Mod


class Hints(NamedTuple):
    """The arguments that can say where documents start. The first that is given counts."""

    cu_seq_lens_q: Tensor | None
    cu_seq_lens_k: Tensor | None
    seq_idx: Tensor | None = None
    position_ids: Tensor | None = None


class Packing(NamedTuple):
    mask_mod: Mod | None = None
    is_invalid: Tensor | None = None
    """Whether the offsets are wrong, where only the device knows."""


class _Rows(NamedTuple):
    batch: int
    queries: int
    keys: int
    is_causal: bool
    shift: int | Tensor
    """In self-attention, query i is the same token as key i + shift."""
    is_token: Tensor | None = None
    """[batch, keys]: false at padding."""


def _separate(of_queries: Tensor, of_keys: Tensor) -> Mod:
    # Tiles inside the first document run no mask code. So an unpacked row costs little in a
    # graph, where the host cannot find out that it is one.
    queries, keys = [(x == of_queries[:, :1]).cumprod(-1).sum(-1) for x in (of_queries, of_keys)]
    return lambda b, h, i, j: (
        ((i < queries[b]) & (j < keys[b])) | (of_queries[b, i] == of_keys[b, j])
    )


def _number_keys(of_queries: Tensor, rows: _Rows) -> Tensor:
    """In self-attention. The keys that were in the cache belong to the first query's document."""
    queries = torch.arange(rows.keys, device=of_queries.device) - rows.shift
    return of_queries[:, queries.clamp(0, rows.queries - 1)]


def _number_by_positions(positions: Tensor, rows: _Rows) -> Tensor:
    """A document starts at each token with the row's least position, as with FlashAttention."""
    is_token = torch.ones_like(positions, dtype=torch.bool)
    if rows.is_token is not None:  # Padding has arbitrary positions, often 0.
        keys = torch.arange(rows.queries, device=rows.is_token.device) + rows.shift
        is_token = rows.is_token[:, keys.clamp(0, rows.keys - 1)].to(positions.device)
    least = torch.where(is_token, positions, positions.max()).amin(-1, keepdim=True)
    # The first token is in document 0 whatever its position, since it may continue the cache.
    return (is_token & (positions == least) & (is_token.cumsum(-1) > 1)).cumsum(-1)


def _number_by_offsets(offsets: Tensor, batch: int, length: int) -> tuple[Tensor, Tensor]:
    """The offsets count through all rows. Also returns whether they are invalid."""
    tokens = torch.arange(batch * length, device=offsets.device)
    numbers = torch.searchsorted(offsets.contiguous(), tokens, right=True).view(batch, length)
    is_invalid = (offsets[0] != 0) | (offsets[-1] != batch * length) | (offsets.diff() < 0).any()
    spans_rows = (numbers[1:, 0] == numbers[:-1, -1]).any()
    return numbers, is_invalid | spans_rows


def _pack_by_offsets(queries: Tensor | None, keys: Tensor | None, rows: _Rows) -> Packing:
    if not (isinstance(queries, Tensor) and isinstance(keys, Tensor)):
        raise TypeError("cu_seq_lens_q and cu_seq_lens_k must both be tensors")
    if queries.dim() != 1 or queries.shape != keys.shape or len(queries) < 2:
        raise ValueError(
            "cu_seq_lens_q and cu_seq_lens_k must each list the documents' starts and the last "
            f"one's end, but have the shapes {list(queries.shape)} and {list(keys.shape)}"
        )
    of_queries, is_invalid = _number_by_offsets(queries, rows.batch, rows.queries)
    if rows.is_causal:
        of_keys, are_keys_invalid = _number_keys(of_queries, rows), (queries != keys).any()
    else:
        of_keys, are_keys_invalid = _number_by_offsets(keys, rows.batch, rows.keys)
    is_invalid = is_invalid | are_keys_invalid
    if not (is_invalid.is_cpu and can_read(is_invalid)):
        return Packing(_separate(of_queries, of_keys), is_invalid)
    if is_invalid:
        raise ValueError(
            "cu_seq_lens_q and cu_seq_lens_k must rise from 0 to the number of tokens, include the "
            f"start of each row, and be equal in causal attention. For {rows.batch} rows of "
            f"{rows.queries} queries they are {queries.tolist()} and {keys.tolist()}"
        )
    return Packing(_separate(of_queries, of_keys))


def _pack(hints: Hints, rows: _Rows) -> Packing:
    if hints.cu_seq_lens_q is not None or hints.cu_seq_lens_k is not None:
        return _pack_by_offsets(hints.cu_seq_lens_q, hints.cu_seq_lens_k, rows)
    given = hints.position_ids if hints.seq_idx is None else hints.seq_idx
    is_self_attention = rows.is_causal or rows.queries == rows.keys
    if given is None or rows.queries <= 1 or not is_self_attention:
        return Packing()
    # Positions of another shape are coordinates in an image, or are meant for another tower.
    if given.dim() != 2 or given.shape[0] not in (1, rows.batch) or given.shape[1] != rows.queries:
        return Packing()
    given = given.expand(rows.batch, -1)
    numbers = _number_by_positions(given, rows) if hints.seq_idx is None else given
    if can_read(numbers) and (numbers == numbers[:, :1]).all():
        return Packing()
    return Packing(_separate(numbers, _number_keys(numbers, rows)))


def find_packing(
    hints: Hints, source: MaskSource | None, query: Tensor, key: Tensor, is_causal: bool
) -> Packing:
    """Of the layers that share a mask only the first looks, which may take a synchronization."""
    batch, queries, keys = query.shape[0], query.shape[2], key.shape[2]
    if source is None:
        return _pack(hints, _Rows(batch, queries, keys, is_causal, keys - queries))
    question = (is_causal, *hints)
    if source.packing is not None and not torch.compiler.is_compiling():
        asked, answer = source.packing
        if all(x is y for x, y in zip(asked, question, strict=True)):
            return Packing(*answer)
    shift = source.offsets[0] - source.offsets[1]
    answer = _pack(hints, _Rows(batch, queries, keys, is_causal, shift, source.is_token))
    if not torch.compiler.is_compiling():
        source.packing = question, answer
    return Packing(*answer)
