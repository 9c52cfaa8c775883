"""Finds the documents that Transformers packs into one row of a batch.

Each query and each key gets the number of its document, and a query sees keys of its own number.
`separate` says so as a mask, which suits any call. `list_offsets` says so as packed sequences, for
which a kernel visits no tile between two documents.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from .mods import Mod
from .padding import can_read


class Hints(NamedTuple):
    """The arguments that can say where documents start. The first that is given counts."""

    cu_seq_lens_q: Tensor | None = None
    cu_seq_lens_k: Tensor | None = None
    seq_idx: Tensor | None = None
    position_ids: Tensor | None = None

    def name(self) -> str:
        """Returns the name of the argument that counts, or "" if none is given."""
        if self.cu_seq_lens_q is not None or self.cu_seq_lens_k is not None:
            return "cu_seq_lens_q"
        if self.seq_idx is not None:
            return "seq_idx"
        return "" if self.position_ids is None else "position_ids"


class Rows(NamedTuple):
    """The attention that the hints are read for."""

    batch: int
    queries: int
    keys: int
    is_self_attention: bool
    """False where that is not certain, as for a mask that hides only padding."""
    shift: int | Tensor
    """In self-attention, query i is the same token as key i + shift."""
    is_token: Tensor | None = None
    """[batch, keys]: false at padding."""


class Documents(NamedTuple):
    of_queries: Tensor
    """[batch, queries]: the number of each query's document."""
    of_keys: Tensor | None = None
    """The same for the keys, unless they are the queries' own tokens."""
    offsets: tuple[Tensor, Tensor] | None = None
    """`cu_seq_lens_q` and `cu_seq_lens_k`, if those gave the numbers."""
    is_invalid: Tensor | None = None
    """Whether the offsets are wrong, where only the device knows."""
    is_sorted: bool = True
    """Whether the numbers are known not to fall, so that each document is in one piece."""


def check_seq_idx(seq_idx: object, batch: int, tokens: int) -> None:
    if not isinstance(seq_idx, Tensor):
        raise TypeError(f"seq_idx must be a tensor, not {type(seq_idx).__name__}")
    if not _has_one_per_token(seq_idx, batch, tokens):
        raise ValueError(
            f"seq_idx must be {[batch, tokens]}, with the document of each token, but is "
            f"{list(seq_idx.shape)}"
        )


def _has_one_per_token(x: Tensor, batch: int, tokens: int) -> bool:
    return bool(x.dim() == 2 and x.shape[0] in (1, batch) and x.shape[1] == tokens)


def _number_by_positions(positions: Tensor, rows: Rows) -> Tensor:
    """A document starts where the position falls, or is again the row's least.

    The first token is in document 0 whatever its position, since it may continue the cache.
    """
    if rows.is_token is None:
        least, later = positions.amin(-1, keepdim=True), positions[:, 1:]
        return pad((later < positions[:, :-1]) | (later == least), (1, 0)).cumsum(-1)
    # Padding has arbitrary positions, often 0, so each token is compared with the token before it.
    places = torch.arange(rows.queries, device=rows.is_token.device)
    is_token = rows.is_token[:, (places + rows.shift).clamp(0, rows.keys - 1)]
    previous = pad(torch.where(is_token, places, -1).cummax(-1).values, (1, -1), value=-1)
    positions = positions.to(is_token.device)
    least = torch.where(is_token, positions, positions.max()).amin(-1, keepdim=True)
    restarts = (positions < positions.gather(-1, previous.clamp(min=0))) | (positions == least)
    return (is_token & (previous >= 0) & restarts).cumsum(-1)


def _number_by_offsets(offsets: Tensor, batch: int, length: int) -> tuple[Tensor, Tensor]:
    """The offsets count through all rows. Also returns whether they are invalid."""
    tokens = torch.arange(batch * length, device=offsets.device)
    numbers = torch.searchsorted(offsets.contiguous(), tokens, right=True).view(batch, length)
    is_invalid = (offsets[0] != 0) | (offsets[-1] != batch * length) | (offsets.diff() < 0).any()
    if batch > 1:
        is_invalid = is_invalid | (numbers[1:, 0] == numbers[:-1, -1]).any()
    return numbers, is_invalid


def _read_offsets(queries: Tensor | None, keys: Tensor | None, rows: Rows) -> Documents:
    if not (isinstance(queries, Tensor) and isinstance(keys, Tensor)):
        raise TypeError("cu_seq_lens_q and cu_seq_lens_k must both be tensors")
    if queries.is_floating_point() or keys.is_floating_point():
        raise TypeError("cu_seq_lens_q and cu_seq_lens_k must hold integers")
    if queries.dim() != 1 or queries.shape != keys.shape or len(queries) < 2:
        raise ValueError(
            "cu_seq_lens_q and cu_seq_lens_k must each list the documents' starts and the last "
            f"one's end, but have the shapes {list(queries.shape)} and {list(keys.shape)}"
        )
    of_queries, is_invalid = _number_by_offsets(queries, rows.batch, rows.queries)
    if rows.is_self_attention:
        of_keys, are_keys_invalid = None, (queries != keys).any()
    else:
        of_keys, are_keys_invalid = _number_by_offsets(keys, rows.batch, rows.keys)
    is_invalid = is_invalid | are_keys_invalid
    if not (is_invalid.is_cpu and can_read(is_invalid)):
        return Documents(of_queries, of_keys, (queries, keys), is_invalid)
    if is_invalid:
        raise ValueError(
            "cu_seq_lens_q and cu_seq_lens_k must rise from 0 to the number of tokens, include the "
            f"start of each row, and be equal under a causal or a local mask. For {rows.batch} "
            f"rows of {rows.queries} queries they are {queries.tolist()} and {keys.tolist()}"
        )
    return Documents(of_queries, of_keys, (queries, keys))


def find_documents(hints: Hints, rows: Rows) -> Documents | None:
    """Returns None if each row is known to be one document. A decoding step reads no tensor."""
    if hints.name() == "cu_seq_lens_q":
        return _read_offsets(hints.cu_seq_lens_q, hints.cu_seq_lens_k, rows)
    if hints.seq_idx is not None:
        check_seq_idx(hints.seq_idx, rows.batch, rows.queries)
    if rows.queries <= 1 or not (rows.is_self_attention or rows.queries == rows.keys):
        return None
    if hints.seq_idx is not None:
        numbers = hints.seq_idx.expand(rows.batch, -1)
        if not can_read(numbers):
            return Documents(numbers, is_sorted=False)
        least, greatest = torch.stack(numbers.long().diff().aminmax()).tolist()
        return Documents(numbers, is_sorted=least >= 0) if least or greatest else None
    # Positions of another shape are coordinates in an image.
    positions = hints.position_ids
    if positions is None or not _has_one_per_token(positions, rows.batch, rows.queries):
        return None
    numbers = _number_by_positions(positions.expand(rows.batch, -1), rows)
    return None if can_read(numbers) and not numbers.any() else Documents(numbers)


def separate(documents: Documents, rows: Rows, device: torch.device) -> Mod:
    """Returns the mask that hides other documents' keys."""
    of_queries = documents.of_queries.to(device)
    if documents.of_keys is not None:
        of_keys = documents.of_keys.to(device)
    else:
        # The keys that were in the cache belong to the first query's document.
        shift = rows.shift.to(device) if isinstance(rows.shift, Tensor) else rows.shift
        own_queries = torch.arange(rows.keys, device=device) - shift
        of_keys = of_queries[:, own_queries.clamp(0, rows.queries - 1)]
    # Tiles inside the first document run no mask code. So an unpacked row costs little in a
    # graph, where the host cannot find out that it is one.
    queries, keys = [(x == of_queries[:, :1]).cumprod(-1).sum(-1) for x in (of_queries, of_keys)]
    return lambda b, h, i, j: (
        ((i < queries[b]) & (j < keys[b])) | (of_queries[b, i] == of_keys[b, j])
    )


def _find_changes(labels: list[Tensor]) -> Tensor:
    """Returns the offsets of the sequences that start with each row, and where a label changes."""
    changes = labels[0].diff().bool()
    for x in labels[1:]:
        changes |= x.diff().bool().to(changes.device)
    is_start = pad(changes, (1, 0), value=True).flatten()
    return pad(is_start, (0, 1), value=True).nonzero()[:, 0]


def list_offsets(
    documents: Documents | None, labels: list[Tensor], rows: Rows
) -> tuple[Tensor, Tensor] | None:
    """Returns the offsets of the queries and of the keys, or None if only a mask will do.

    A sequence also ends where one of `labels` changes, each of which is [batch, queries].
    """
    keys_are_queries = rows.queries == rows.keys and isinstance(rows.shift, int) and not rows.shift
    is_cross = documents is not None and documents.of_keys is not None
    if not (keys_are_queries or (is_cross and not labels)):
        return None
    if documents is not None and documents.offsets is not None and not labels:
        queries, keys = [x.int() for x in documents.offsets]
    else:
        labels = labels if documents is None else [documents.of_queries, *labels]
        if is_cross or not can_read(labels[0]) or not (documents is None or documents.is_sorted):
            return None
        queries = keys = _find_changes(labels).int()
    if documents is not None and documents.is_invalid is not None:
        # A kernel gives NaN in all rows if the queries' offsets fall.
        falling = torch.arange(len(queries), 0, -1, dtype=torch.int32, device=queries.device)
        queries = torch.where(documents.is_invalid, falling, queries)
    return queries, keys
