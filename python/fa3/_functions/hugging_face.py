"""An attention implementation for Hugging Face Transformers."""

import functools
import sys
from typing import Any

import torch
from torch import Tensor

from .._runtime.errors import CompileError
from .block_mask import describe_block_mask
from .dropout import read_rate
from .model_arguments import HARMLESS_FOR_ATTENTION, NAME, check_qkv, refuse, refuse_others
from .model_layout import Layout, find_layout
from .model_mask import make_mask, materialize
from .model_paged import PAGED_NAME, attend_to_pages
from .model_pass import thread
from .model_picks import list_picks, read_picks
from .model_watch import watch_forward
from .mods import Mod, attend_with_mods, intersect
from .packing import Hints
from .sdpa import autocast
from .shards import is_context_parallel, is_distributed


def _read_dense(name: str, tensor: Tensor, query: Tensor, key: Tensor) -> Mod:
    shape = (*query.shape[:3], key.shape[2])
    dense = tensor[..., : shape[3]]
    if dense.dim() != 4 or any(
        [x != 1 and x != y for x, y in zip(dense.shape, shape, strict=True)]
    ):
        raise ValueError(
            f"{name} must have 4 dimensions and broadcast to {list(shape)}, "
            f"but is {list(tensor.shape)}"
        )
    if not dense.requires_grad:  # Then one kernel serves all broadcasts.
        dense = dense.expand(shape)
    return lambda *position: dense[
        tuple([x if n == m else 0 for x, n, m in zip(position, dense.shape, shape, strict=True)])
    ]


def _run(
    mask: Any,
    qkv: list[Tensor],
    mask_mod: Mod | None,
    biases: list[Mod],
    scale: float | None,
    softcap: float | None,
    sinks: Tensor | None,
    dropout: float,
    listed: Tensor | None,
) -> Tensor:
    """Attends under a dense `mask`, a `BlockMask` or None, and the functions that add to it."""
    query, key, _ = qkv
    options: dict[str, Any] = {}
    if isinstance(mask, Tensor):
        read = _read_dense("attention_mask", materialize(mask), query, key)
        if mask.dtype == torch.bool:
            mask_mod = intersect(read, mask_mod)
        else:
            biases = [*biases, read]
    elif mask is not None:
        # A BlockMask's full blocks run no mask code, so only the score can hide more keys.
        if (is_visible := mask_mod) is not None:
            biases = [
                *biases,
                lambda *position: torch.where(is_visible(*position), 0.0, -torch.inf),
            ]
        mask_mod, options = describe_block_mask(mask, query, key)

    def score_mod(score: Any, *position: Any) -> Any:
        if softcap:
            score = (score / softcap).tanh() * softcap
        for bias in biases:
            score = score + bias(*position)
        return score

    (output,) = attend_with_mods(
        qkv,
        scale,
        score_mod if softcap or biases else None,
        mask_mod,
        None if sinks is None else lambda b, h: sinks[h],
        dropout=dropout,
        picks=listed,
        **options,
    )
    return output.transpose(1, 2)


def _trace(layout: Layout, mask: Any, qkv: list[Tensor], picks: Mod | None, *terms: Any) -> Tensor:
    """Attends where no plan does. `terms` are the last arguments of `_run`."""
    mask_mod = intersect(layout.describe(), picks)
    if not layout.has_source or mask.source.dense is not None:
        output = _run(mask, qkv, mask_mod, *terms)
    else:
        try:
            output = _run(None, qkv, intersect(mask.source.is_visible, mask_mod), *terms)
        except CompileError:  # A model's own mask function may use any of PyTorch's ops.
            output = _run(mask, qkv, mask_mod, *terms)
    if layout.documents is not None and layout.documents.is_invalid is not None:
        output = output.masked_fill(layout.documents.is_invalid.to(output.device), torch.nan)
    return output


def _attend(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Any,
    dropout: float = 0.0,
    scaling: float | None = None,
    is_causal: bool | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    position_bias: Tensor | None = None,
    indices: Tensor | None = None,
    block_indices: Tensor | None = None,
    cu_seq_lens_q: Tensor | None = None,
    cu_seq_lens_k: Tensor | None = None,
    seq_idx: Tensor | None = None,
    position_ids: Tensor | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """The function that Transformers' `AttentionInterface` calls."""
    if is_context_parallel():
        raise NotImplementedError(
            'fa3 does not run a model of Transformers under context_parallel; use "sdpa"'
        )
    refuse_others(others, HARMLESS_FOR_ATTENTION)
    if thread.forward_pass is not None and thread.forward_pass.wants_weights:
        refuse("output_attentions")
    # Some models pass their rate in evaluation too, where eager attention ignores it.
    drops = dropout and getattr(module, "training", True)
    rate = read_rate("dropout", dropout, (query, key, value)) if drops else 0.0
    qkv = autocast(query, key, value)
    check_qkv(*qkv)
    if s_aux is not None and s_aux.numel() != query.shape[1]:
        refuse(f"s_aux of shape {list(s_aux.shape)} for {query.shape[1]} heads")
    # Eager attention without a mask sees every key, as Mllama's cross-attention expects.
    is_causal = getattr(module, "is_causal", False) if is_causal is None else is_causal
    if attention_mask is None and sliding_window is not None and not is_causal:
        # DiffusionGemma's decoder passes the window of its cache, and means to see every key.
        model_type = getattr(getattr(module, "config", None), "model_type", "")
        sliding_window = None if model_type == "diffusion_gemma_text" else sliding_window
    hints = Hints(cu_seq_lens_q, cu_seq_lens_k, seq_idx, position_ids)
    layout = find_layout(attention_mask, hints, query, key, is_causal, sliding_window)
    sinks = None if s_aux is None else s_aux.flatten()
    is_plain = position_bias is None and indices is None and block_indices is None
    # A model that has asked for the elements of its mask may have changed them.
    is_dense = layout.has_source and attention_mask.source.dense is not None
    # Only a trace can shift a rank's positions into those of the whole call.
    plan = layout.plan if is_plain and not is_dense and not is_distributed(query) else None
    if plan is not None:
        return plan(qkv, scaling, softcap, sinks, rate), None

    sparse = []
    if indices is not None:  # DeepSeek-V3.2's
        sparse.append(("indices", indices[:, None], 1))
    if block_indices is not None:  # MiniMax-M3's
        if (size := getattr(getattr(module, "config", None), "index_block_size", None)) is None:
            refuse("block_indices without an index_block_size in the model's config")
        sparse.append(("block_indices", block_indices, size))
    picks, listed, biases = None, None, []
    # The op's picks have no gradients, and go with no lists of blocks.
    if sparse and not torch.is_grad_enabled() and isinstance(attention_mask, (Tensor, type(None))):
        listed = list_picks(*sparse[0][1:], query, key)
    for name, x, size in sparse[listed is not None :]:
        picks = intersect(picks, read_picks(name, x, size, query, key))
    if position_bias is not None:
        biases.append(_read_dense("position_bias", position_bias, query, key))
    terms = biases, scaling, softcap, sinks, rate, listed
    return _trace(layout, attention_mask, qkv, picks, *terms), None


def _extend_tables(model_class: type) -> None:
    """Falcon and its like never call the attention function, and look up the class of a layer by
    the implementation's name. They get their eager layer."""
    for base in model_class.__mro__:
        for name, table in getattr(sys.modules.get(base.__module__), "__dict__", {}).items():
            if name.endswith("ATTENTION_CLASSES") and isinstance(table, dict) and "eager" in table:
                table.setdefault(NAME, table["eager"])


@functools.cache
def _watch_new_models() -> None:
    """Transformers imports a model's module only on demand, and has no hook for that."""
    from transformers import PreTrainedModel

    initialize = PreTrainedModel.__init__

    def adopt(model: PreTrainedModel) -> None:
        if model.config._attn_implementation == NAME:
            _extend_tables(type(model))
            watch_forward(type(model))

    @functools.wraps(initialize)
    def initialize_and_adopt(model: PreTrainedModel, *given: Any, **keywords: Any) -> None:
        initialize(model, *given, **keywords)
        adopt(model)

    PreTrainedModel.__init__ = initialize_and_adopt
    if not hasattr(PreTrainedModel, "set_attn_implementation"):  # As in earlier releases.
        return
    switch = PreTrainedModel.set_attn_implementation

    @functools.wraps(switch)
    def switch_and_adopt(model: PreTrainedModel, *given: Any, **keywords: Any) -> None:
        switch(model, *given, **keywords)
        for part in model.modules():
            if isinstance(part, PreTrainedModel):
                adopt(part)

    PreTrainedModel.set_attn_implementation = switch_and_adopt


def _stay_in_continuous_batching() -> None:
    """Transformers would swap an attention that it does not know for any FlashAttention."""
    import transformers

    manager = getattr(transformers, "ContinuousBatchingManager", None)
    switch = getattr(manager, "switch_to_cb_friendly_attn", None)
    if manager is None or switch is None or hasattr(switch, "__wrapped__"):
        return

    @functools.wraps(switch)
    def stay_or_switch(self: Any, model: Any) -> None:
        if model.config._attn_implementation == NAME:
            model.set_attn_implementation(PAGED_NAME)
            self._original_attn_impl = NAME
        switch(self, model)

    manager.switch_to_cb_friendly_attn = stay_or_switch


def register_with_transformers() -> None:
    """Lets Transformers' models take `attn_implementation="fa3"`, also in `generate_batch`."""
    import transformers

    transformers.AttentionInterface.register(NAME, _attend)
    transformers.AttentionInterface.register(PAGED_NAME, attend_to_pages)
    transformers.AttentionMaskInterface.register(NAME, make_mask)
    _watch_new_models()
    _stay_in_continuous_batching()
