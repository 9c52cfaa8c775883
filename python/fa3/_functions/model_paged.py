"""The attention for Transformers' continuous batching, which packs its requests into one row.

Its cache is a flat array of tokens. For each step it lists, in `read_index`, the slots of all the
requests' keys. That list is a page table with pages of one token, so the kernel reads the keys
where they lie. Only a layer with a window has them gathered, as its new keys overwrite older ones
that it still needs.
"""

from typing import Any

from torch import Tensor
from torch.nn import Module

from .flash import flash_attn_varlen_func
from .kvcache import flash_attn_with_kvcache
from .model_arguments import HARMLESS_FOR_ATTENTION, NAME, check_qkv, refuse, refuse_others

PAGED_NAME = f"paged|{NAME}"
_HARMLESS = HARMLESS_FOR_ATTENTION | {
    *("position_ids", "logits_indices", "logits_processor_args", "max_seqlen_q", "max_seqlen_k"),
    "is_causal",
}
_NO_WINDOW = 1
"""In the cache's `sliding_windows`."""


def attend_to_pages(
    module: Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    cache: Any = None,
    cu_seq_lens_q: Any = None,
    cu_seq_lens_k: Any = None,
    read_index: Any = None,
    write_index: Any = None,
    dropout: float = 0.0,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """Takes [1, heads, tokens, head size]."""
    if cache is None:
        raise ValueError(f'"{PAGED_NAME}" is for continuous batching; elsewhere use "{NAME}"')
    refuse_others(others, _HARMLESS)
    if attention_mask is not None or (dropout and module.training):
        refuse("a mask or dropout in continuous batching")
    check_qkv(query, key, value)
    layer = module.layer_idx
    window = cache.sliding_windows[layer]
    if isinstance(cu_seq_lens_k, dict):
        kind = "full_attention" if window == _NO_WINDOW else "sliding_attention"
        cu_seq_lens_k = cu_seq_lens_k[kind]
    # A model may have a window that its config does not tell the cache of.
    reach = sliding_window if window == _NO_WINDOW else window
    settings: dict[str, Any] = {
        "softmax_scale": scaling,
        "causal": True,
        "window_size": ((reach or 0) - 1, -1),
        "softcap": softcap or 0.0,
        "sinks": None if s_aux is None else s_aux.flatten(),
    }

    q = query[0].transpose(0, 1)
    group, member = cache.layer_index_to_group_indices[layer]
    slots = read_index[group]
    if window != _NO_WINDOW or slots.numel() == 0:
        k, v = cache.update(key, value, layer, read_index, write_index)
        offsets = cu_seq_lens_q, cu_seq_lens_k
        return flash_attn_varlen_func(q, k, v, *offsets, None, None, **settings)[None], None
    cache.update(key, value, layer, [x[:0] for x in read_index], write_index)
    output = flash_attn_with_kvcache(
        *(q, cache.key_cache[member][:, None], cache.value_cache[member][:, None]),
        page_table=slots.expand(cu_seq_lens_q.shape[0] - 1, -1),
        cache_leftpad=cu_seq_lens_k[:-1],
        cache_seqlens=cu_seq_lens_k[1:],
        cu_seqlens_q=cu_seq_lens_q,
        **settings,
    )
    return output[None], None
