"""Turns a FlexAttention `BlockMask` into a mask and lists of blocks that a kernel takes."""

from typing import Any

import torch
from torch import Tensor

from .checks import check_tensor
from .mods import Mod

_QUERY_MULTIPLE, _KEY_MULTIPLE, _MAX_SIZE = 64, 16, 2**20
"""The blocks that a kernel takes."""
_COARSE_SIZE = 128
"""Other blocks are regrouped into squares of this size."""
_ANY_LENGTH = 2**30
"""The size of the one block of the mask that PyTorch makes for a call without one."""
_HIDDEN, _MASKED, _WHOLE = range(3)

_List = tuple[Tensor, Tensor]
"""The counts, [batch, heads, rows of blocks], and the indices, which have one more dimension."""


def _divide_up(x: int, y: int) -> int:
    return (x + y - 1) // y


def _read_list(block_mask: Any, prefix: str, rows: int, device: torch.device) -> _List:
    names = f"{prefix}kv_num_blocks", f"{prefix}kv_indices"
    counts, indices = [getattr(block_mask, name) for name in names]
    for name, x in zip(names, (counts, indices), strict=True):
        check_tensor(f"block_mask.{name}", x, device)
        if x.is_floating_point():
            raise TypeError(f"block_mask.{name} must hold integers, not {x.dtype}")
    if not 1 <= counts.dim() <= 3 or counts.shape != indices.shape[:-1] or counts.shape[-1] < rows:
        raise ValueError(
            f"block_mask.{names[0]} must be [batch, heads, {rows} blocks of queries] and "
            f"{names[1]} have one more dimension, but they are {list(counts.shape)} and "
            f"{list(indices.shape)}"
        )
    if counts.dim() < 3 or counts.shape[-1] > rows:
        used = (*[None] * (3 - counts.dim()), ..., slice(rows))
        counts, indices = counts[used], indices[(*used, slice(None))]
    counts, indices = [
        x if x.dtype == torch.int32 else x.long().clamp(-1, 2**31 - 1).int()
        for x in (counts, indices)
    ]
    return counts, indices


def _spread(x: Tensor, query: Tensor) -> Tensor:
    """Gives `x` the query's batch size and heads. As in PyTorch, fewer of them are repeated."""
    shape, (batch, heads, _, _) = x.shape, query.shape
    for dim, wanted in enumerate((batch, heads)):
        size = shape[dim]
        if size == wanted:
            continue
        if size > wanted:
            x = x.narrow(dim, 0, wanted)
        elif size == 0:
            raise ValueError(f"block_mask is empty, but the query is {list(query.shape)}")
        elif size > 1:
            x = x.index_select(dim, torch.arange(wanted, device=x.device) % size)
    return x.expand(batch, heads, *shape[2:])


def _tabulate(counts: Tensor, indices: Tensor, columns: int) -> Tensor:
    """Returns whether each block is listed, as [batch, heads, rows, columns]."""
    is_entry = torch.arange(indices.shape[-1], device=indices.device) < counts[..., None]
    is_block = is_entry & (indices >= 0) & (indices < columns)
    # Entries that name no block go to a spare column, since dropping them would synchronize.
    table = counts.new_zeros((*counts.shape, columns + 1), dtype=torch.bool)
    return table.scatter(-1, torch.where(is_block, indices, columns).long(), True)[..., :columns]


def _coarsen(flags: Tensor, sizes: tuple[int, ...], lengths: tuple[int, ...]) -> Tensor:
    """Returns whether each coarse block overlaps a flagged block. Blocks start at dimension 2."""
    for dim, (size, length) in enumerate(zip(sizes, lengths, strict=True), 2):
        starts = torch.arange(0, length, _COARSE_SIZE, device=flags.device)
        first, last = starts // size, (starts + _COARSE_SIZE - 1).clamp(max=length - 1) // size
        sums = flags.cumsum(dim, dtype=torch.int32)
        flags = flags.index_select(dim, first) | (
            sums.index_select(dim, last) > sums.index_select(dim, first)
        )
    return flags


def _list_blocks(flags: Tensor) -> _List:
    order = flags.int().argsort(dim=-1, descending=True, stable=True)
    return flags.sum(-1, dtype=torch.int32), order.int()


def _regroup(
    lists: list[_List], sizes: tuple[int, int], lengths: tuple[int, int], has_mask: bool
) -> tuple[Tensor, list[_List]]:
    """Returns each block's kind, and the lists of the coarse blocks that are masked and whole."""
    tables = [_tabulate(*x, _divide_up(lengths[1], sizes[1])) for x in lists]
    kinds = tables[0].to(torch.int8) * (_MASKED if has_mask else _WHOLE)
    if len(tables) > 1:
        kinds = torch.where(tables[1], _WHOLE, kinds)
    is_visible, is_mixed = [_coarsen(kinds != x, sizes, lengths) for x in (_HIDDEN, _WHOLE)]
    counts, indices = _list_blocks(is_visible & is_mixed)
    # A kernel gives NaN for a count that cannot be, and must get to see one.
    for given, entries in lists:
        is_wrong = (given < 0) | (given > entries.shape[-1])
        counts = counts.masked_fill(_coarsen(is_wrong, sizes[:1], lengths[:1]), -1)
    return kinds, [(counts, indices), _list_blocks(~is_mixed)]


def _span_whole_blocks(kinds: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Returns the first key and the end of the keys in whole blocks, each as [batch, heads]."""
    is_whole = (kinds == _WHOLE).any(2)
    before = (is_whole.cumsum(-1) == 0).sum(-1)
    after = (is_whole.flip(-1).cumsum(-1) == 0).sum(-1)
    return before * size, (kinds.shape[3] - after) * size


def _restrict(mask_mod: Mod | None, kinds: Tensor, sizes: tuple[int, int], query: Tensor) -> Mod:
    """Returns a mask that also applies the kinds of the blocks."""
    table = _spread(kinds, query)
    starts, ends = [_spread(x, query) for x in _span_whole_blocks(kinds, sizes[1])]

    def restricted(b: Any, h: Any, i: Any, j: Any) -> Any:
        kind = table[b, h, i // sizes[0], j // sizes[1]]
        # The range repeats what the table says, in a form that the compiler solves. Without it,
        # the union would lose `mask_mod`'s bounds, which keep NaN in hidden keys from the result.
        is_whole = (kind == _WHOLE) & (j >= starts[b, h]) & (j < ends[b, h])
        if mask_mod is None:
            return is_whole
        return is_whole | ((kind == _MASKED) & mask_mod(b, h, i, j))

    return restricted


def describe_block_mask(
    block_mask: Any, query: Tensor, key: Tensor
) -> tuple[Mod | None, dict[str, Any]]:
    """Returns the mask and the options for `attend_with_mods`, whose tensors these are.

    As in compiled FlexAttention, only listed blocks are visible, and full ones ignore `mask_mod`.
    """
    # The module is slow to import, and whoever has a BlockMask has done that.
    from torch.nn.attention.flex_attention import BlockMask, noop_mask

    if not isinstance(block_mask, BlockMask):
        raise TypeError(f"block_mask must be a BlockMask, not a {type(block_mask).__name__}")
    given = block_mask.BLOCK_SIZE
    sizes = (given, given) if isinstance(given, int) else tuple(given)
    if len(sizes) != 2 or min(sizes) < 1:
        raise ValueError(f"block_mask.BLOCK_SIZE must be two positive sizes, not {given}")
    lengths = query.shape[2], key.shape[2]
    if sizes != (_ANY_LENGTH, _ANY_LENGTH) and tuple(block_mask.seq_lengths) != lengths:
        raise ValueError(
            f"block_mask is for the lengths {tuple(block_mask.seq_lengths)}, but there are "
            f"{lengths[0]} queries and {lengths[1]} keys"
        )

    prefixes = [""] if block_mask.full_kv_num_blocks is None else ["", "full_"]
    rows = _divide_up(lengths[0], sizes[0])
    lists = [_read_list(block_mask, prefix, rows, query.device) for prefix in prefixes]
    if lists[0][0].shape != lists[-1][0].shape:
        lists = [(_spread(counts, query), _spread(indices, query)) for counts, indices in lists]
    mask_mod = None if block_mask.mask_mod is noop_mask else block_mask.mask_mod
    if sizes[0] % _QUERY_MULTIPLE or sizes[1] % _KEY_MULTIPLE or max(sizes) > _MAX_SIZE:
        kinds, lists = _regroup(lists, sizes, lengths, has_mask=mask_mod is not None)
        mask_mod = _restrict(mask_mod, kinds, sizes, query)
        sizes = _COARSE_SIZE, _COARSE_SIZE
    blocks = [_spread(x, query) for pair in lists for x in pair]
    return mask_mod, {"blocks": blocks, "block_shape": sizes}
