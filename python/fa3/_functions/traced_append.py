"""What `attn.append` does, in PyTorch's own ops, for a call that something traces.

An op of ours would have to declare that it changes the caches. PyTorch 2.11 compiles such an op
wrongly if its argument is a view at an offset, as `kv[1]` and `caches[layer]` are.

A mistake that only the device can see makes its sequence's length -1, for which a kernel gives NaN.
Every index is clamped before its use, as one that is out of range would be a device assertion.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .._runtime.types import BYTE_FLOATS
from .append import NewTokens


class _Tokens(NamedTuple):
    """For each token of a batch, in order: its sequence and its position there."""

    sequence: Tensor
    position: Tensor
    batch: int
    counts: Tensor | int
    """Of each sequence."""
    is_used: Tensor | None = None
    """Whether some sequence has the token. Only packed tokens have this and the next."""
    has_offsets: Tensor | None = None
    """Whether each sequence's offsets are possible."""

    @staticmethod
    def of(x: Tensor, offsets: Tensor | None, batch: int) -> "_Tokens":
        """`x` has 4 dimensions, or with `offsets` is packed into 3."""
        total = x.flatten(0, -3).shape[0]
        numbers = torch.arange(total, device=x.device)
        if offsets is None:
            length = max(x.shape[1], 1)
            return _Tokens(numbers // length, numbers % length, batch, x.shape[1])
        offsets = offsets.contiguous()
        found = torch.searchsorted(offsets, numbers, right=True) - 1
        sequence = found.clamp(0, batch - 1)
        starts, ends = offsets[:-1], offsets[1:]
        # Where offsets decrease, no token's sequence is known.
        has_offsets = (starts >= 0) & (ends <= total) & (starts <= ends).all()
        position = numbers - offsets[sequence]
        return _Tokens(sequence, position, batch, ends - starts, sequence == found, has_offsets)

    def all(self, flags: Tensor) -> Tensor:
        """Returns, for each sequence, whether all of its tokens have their flag."""
        if self.is_used is None:
            return flags.view(self.batch, self.counts).all(1)
        misses = self.sequence.new_zeros(self.batch)
        misses = misses.index_add(0, self.sequence, (self.is_used & ~flags).long())
        return (misses == 0) & self.has_offsets


def _round(x: Tensor, dtype: torch.dtype) -> Tensor:
    """Rounds float32 as a kernel does. To 8 bits, Inductor would saturate on the GPU."""
    if dtype not in BYTE_FLOATS:
        return x.to(dtype)
    # Halfway past the largest number, a tie goes to the even code. The next is NaN or infinity.
    overflows = x.abs() > 464 if dtype == torch.float8_e4m3fn else x.abs() >= 61440
    largest = torch.finfo(dtype).max
    return (x.clamp(-largest, largest).to(dtype).view(torch.uint8) + overflows).view(dtype)


class _Rotary(NamedTuple):
    """Turns pairs of each head's first elements: neighbours, or those half of them apart."""

    cos: Tensor
    sin: Tensor
    interleaved: bool
    moves_queries: bool
    """If not, all of a sequence's queries have the position of its first new key."""

    def look_up(self, tokens: _Tokens, origins: Tensor, moves: bool) -> tuple[Tensor, ...]:
        """Returns each token's cosines and sines, and whether each sequence's are in the tables."""
        positions = origins[tokens.sequence] + (tokens.position if moves else 0)
        rows = positions.clamp(0, self.cos.shape[0] - 1)
        return self.cos[rows].float(), self.sin[rows].float(), tokens.all(rows == positions)

    def turn(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        pairs = cos.shape[1]
        cos, sin = [factors.view(*x.shape[:-2], 1, pairs) for factors in (cos, sin)]
        axis, shape = (-1, (pairs, 2)) if self.interleaved else (-2, (2, pairs))
        first, second = x[..., : 2 * pairs].float().unflatten(-1, shape).unbind(axis)
        turned = torch.stack([first * cos - second * sin, first * sin + second * cos], axis)
        return torch.cat([_round(turned.flatten(-2), x.dtype), x[..., 2 * pairs :]], -1)


def _rotate(
    rotary: _Rotary, q: Tensor, q_offsets: Tensor | None, k: Tensor, keys: _Tokens, origins: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Returns `q`, `k`, and whether the tables have all of each sequence's positions."""
    cos, sin, is_inside = rotary.look_up(keys, origins, moves=True)
    k = rotary.turn(k, cos, sin)
    is_alike = q.dim() == k.dim() == 4 and q.shape[1] == k.shape[1]
    if not (is_alike and (rotary.moves_queries or q.shape[1] == 1)):
        queries = _Tokens.of(q, q_offsets, keys.batch)
        cos, sin, has_queries = rotary.look_up(queries, origins, rotary.moves_queries)
        is_inside &= has_queries
    return rotary.turn(q, cos, sin), k, is_inside


def _quantize(x: Tensor, dtype: torch.dtype, scales: Tensor | None, tokens: _Tokens) -> Tensor:
    if x.dtype == dtype:
        return x
    x = x.float()
    if scales is not None:
        x = x / scales[tokens.sequence].view(*x.shape[:-1], 1)
    return _round(x, dtype)


def _write(
    caches: Sequence[Tensor],
    news: Sequence[Tensor],
    tokens: _Tokens,
    lengths: Tensor,
    pages: Tensor | None,
) -> Tensor:
    """Returns the new lengths. A sequence that has no slot for one of its tokens writes none."""
    count, size = caches[0].shape[:2]
    capacity = size * (1 if pages is None else pages.shape[1])
    if count * capacity * tokens.sequence.shape[0] == 0:
        is_sound = tokens.all(torch.zeros_like(tokens.sequence, dtype=torch.bool))
        return torch.where(is_sound, lengths, -1)

    wanted = lengths[tokens.sequence] + tokens.position
    place = wanted.clamp(0, capacity - 1)
    page, fits = tokens.sequence, place == wanted
    if pages is not None:
        entry = pages[page, place // size]
        page, place = entry.clamp(0, count - 1), place % size
        fits &= page == entry
    is_sound = tokens.all(fits)
    writes = is_sound[tokens.sequence]
    if tokens.is_used is not None:
        writes &= tokens.is_used

    # Dropping a token would make the shape depend on data, which needs a host synchronization.
    # It repeats the write of another token instead, or else stores what its slot already holds.
    numbers = torch.arange(writes.shape[0], device=writes.device)
    chosen = torch.where(writes, numbers, writes.int().argmax())
    slots, writes = (page[chosen], place[chosen]), writes[chosen][:, None, None]
    for cache, new in zip(caches, news, strict=True):
        if cache.element_size() == 1:  # Inductor cannot choose between 8-bit floats.
            cache, new = cache.view(torch.uint8), new.view(torch.uint8)
        written = torch.where(writes, new.flatten(0, -3)[chosen], cache[slots])
        # Autograd would give each repetition the slot's whole gradient.
        cache[slots] = torch.where((chosen == numbers)[:, None, None], written, written.detach())
    return torch.where(is_sound, lengths + tokens.counts, -1)


def append(
    q: Tensor,
    caches: Sequence[Tensor],
    new: NewTokens,
    lengths: Tensor,
    pages: Tensor | None,
    query_offsets: Tensor | None,
) -> tuple[Tensor, Tensor]:
    """Returns the query, which may have been turned, and the new lengths."""
    if lengths.shape[0] == 0:
        return q, lengths
    k, tokens = new.k, _Tokens.of(new.k, new.offsets, lengths.shape[0])
    if new.cos is not None:
        rotary = _Rotary(new.cos, new.sin, new.interleaved, not new.same_position)
        origins = lengths if new.positions is None else new.positions
        q, k, is_inside = _rotate(rotary, q, query_offsets, k, tokens, origins)
        lengths = torch.where(is_inside, lengths, -1)
    news = [
        _quantize(x, cache.dtype, scales, tokens)
        for x, cache, scales in zip(
            (k, new.v), caches, (new.key_scales, new.value_scales), strict=True
        )
    ]
    return q, _write(caches, news, tokens, lengths, pages)
