"""Turns new tokens by their positions and writes them to a cache, without waiting for the GPU."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Tokens(NamedTuple):
    """For each token of a batch, in order: its sequence, its place there, and whether it is one."""

    sequence: Tensor
    position: Tensor
    is_used: Tensor
    counts: Tensor | int
    """Of each sequence."""

    @staticmethod
    def of(x: Tensor, offsets: Tensor | None, batch: int) -> "Tokens":
        """`x` has 4 dimensions, or with `offsets` is packed into 3."""
        rank, sequences = (4, x.shape[0]) if offsets is None else (3, offsets.shape[0] - 1)
        if (x.dim(), sequences) != (rank, batch):
            raise ValueError(f"new tokens of shape {list(x.shape)} are not {batch} sequences")
        numbers = torch.arange(x.flatten(0, -3).shape[0], device=x.device)
        if offsets is None:
            length = max(x.shape[1], 1)
            return Tokens(numbers // length, numbers % length, numbers >= 0, x.shape[1])
        sequence = (torch.searchsorted(offsets, numbers, right=True) - 1).clamp(0, batch - 1)
        is_used = (numbers >= offsets[0]) & (numbers < offsets[-1])
        return Tokens(sequence, numbers - offsets[sequence], is_used, offsets.diff())


def rotate(x: Tensor, positions: Tensor, cos: Tensor, sin: Tensor, interleaved: bool) -> Tensor:
    """Turns pairs of each head's first elements: neighbours, or those half of them apart."""
    if cos.dim() != 2 or cos.shape != sin.shape or 2 * cos.shape[1] > x.shape[-1]:
        raise ValueError("rotary_cos and rotary_sin must be [positions, up to half the head size]")
    pairs, positions = cos.shape[1], positions.clamp(0, cos.shape[0] - 1)
    cos, sin = [table[positions].float().view(*x.shape[:-2], 1, pairs) for table in (cos, sin)]
    axis = -1 if interleaved else -2
    turning = x[..., : 2 * pairs].float().unflatten(-1, (pairs, 2) if interleaved else (2, pairs))
    first, second = turning.unbind(axis)
    turned = torch.stack([first * cos - second * sin, first * sin + second * cos], axis)
    return torch.cat([turned.flatten(-2).to(x.dtype), x[..., 2 * pairs :]], -1)


def append(
    caches: Sequence[Tensor],
    news: Sequence[Tensor],
    tokens: Tokens,
    lengths: Tensor,
    pages: Tensor | None,
) -> None:
    """Writes each token after its sequence's length, unless that is outside of the cache."""
    for cache, new in zip(caches, news, strict=True):
        if new.dtype != cache.dtype or new.shape != (*news[0].shape[:-2], *cache.shape[2:]):
            raise ValueError(f"{list(new.shape)} of {new.dtype} do not fit their cache")
    count, size = caches[0].shape[:2]
    columns = 1 if pages is None else pages.shape[1]
    if count * size * columns * tokens.sequence.shape[0] == 0:
        return
    place = lengths[tokens.sequence] + tokens.position
    page = tokens.sequence
    if pages is not None:
        page = pages[page, (place // size).clamp(0, columns - 1)]
    fits = tokens.is_used & (place >= 0) & (place < size * columns) & (page >= 0) & (page < count)
    # Leaving a token out would take a wait. It repeats one that fits, or else what is there.
    numbers = torch.arange(fits.shape[0], device=fits.device)
    chosen = torch.where(fits, numbers, fits.int().argmax())
    slots = page[chosen].clamp(0, count - 1), place[chosen] % size
    writes = fits[chosen][:, None, None]
    for cache, new in zip(caches, news, strict=True):
        cache[slots] = torch.where(writes, new.flatten(0, -3)[chosen], cache[slots])
