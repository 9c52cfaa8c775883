"""Other implementations of attention, on tensors of [batch, position, head, head size]."""

import importlib
import importlib.util
from typing import Any

import torch
from fa3._runtime.timing import Attend
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from torch.nn.functional import scaled_dot_product_attention

CUDNN, FLASH2, FLASH3, FLEX = "cuDNN", "FlashAttention-2", "FlashAttention-3", "FlexAttention"
EFFICIENT = "memory-efficient"


SLOWER = FLASH2, FLEX
"""These are too far behind for sustained timing to change the order."""


def find_installed() -> list[str]:
    has_flash3 = importlib.util.find_spec("flash_attn_interface") is not None
    return [CUDNN, FLASH2, FLEX, EFFICIENT] + [FLASH3] * has_flash3


def load_flash3() -> Any:
    return importlib.import_module("flash_attn_interface")


def heads_first(attend: Attend) -> Attend:
    return lambda *inputs: attend(*(x.transpose(1, 2) for x in inputs)).transpose(1, 2)


def pytorch(backend: SDPBackend, **settings: Any) -> Attend:
    def attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(backend):
            grouped = q.shape != k.shape
            return scaled_dot_product_attention(q, k, v, enable_gqa=grouped, **settings)

    return heads_first(attend)


def is_causal(b: Any, h: Any, i: Any, j: Any) -> Any:
    return j <= i


def list_blocks(mask_mod: Any, length: int, batch: int | None = None) -> Any:
    return create_block_mask(mask_mod, batch, None, length, length, device="cuda")


def flex(block_mask: Any, score_mod: Any = None) -> Attend:
    """FlexAttention, compiled with its defaults for one shape."""
    # Past a number of recompilations, PyTorch would fall back to eager attention.
    torch.compiler.reset()
    compiled = torch.compile(flex_attention, dynamic=False)
    return heads_first(
        lambda q, k, v: compiled(q, k, v, score_mod, block_mask, enable_gqa=q.shape != k.shape)
    )


def plain(name: str, causal: bool, length: int) -> Attend:
    """Full or causal attention by the peer `name`."""
    if name == FLASH3:
        flash_attn_func = load_flash3().flash_attn_func
        return lambda q, k, v: flash_attn_func(q, k, v, causal=causal)
    if name == FLEX:
        return flex(list_blocks(is_causal, length) if causal else None)
    backends = {CUDNN: SDPBackend.CUDNN_ATTENTION, FLASH2: SDPBackend.FLASH_ATTENTION}
    backends[EFFICIENT] = SDPBackend.EFFICIENT_ATTENTION
    return pytorch(backends[name], is_causal=causal)


def on_cache(name: str, causal: bool, lengths: torch.Tensor) -> Attend:
    """Attention to a cache. Only FlashAttention-3 takes the `lengths`; others need it full."""
    if name != FLASH3:
        return plain(name, causal, int(lengths.max()))
    attend = load_flash3().flash_attn_with_kvcache
    return lambda q, k, v: attend(q, k, v, cache_seqlens=lengths, causal=causal)
