"""The arguments from Transformers that fa3 may ignore. It honours or refuses every other."""

from typing import Any, NoReturn

import torch
from torch import Tensor

from .checks import MAX_HEAD_SIZE, MAX_VALUE_SIZE

NAME = "fa3"
"""As an `attn_implementation`."""
ADVICE = 'use attn_implementation="eager"'

# A model hands the attention function every keyword that no `forward` on the way has named.
HARMLESS_FOR_ATTENTION = frozenset(
    [
        # What the model returns, and its loss.
        *("return_dict", "output_hidden_states", "output_router_logits", "logits_to_keep"),
        *("labels", "shift_labels", "num_items_in_batch"),
        # What is in Q, K and V by now.
        *("input_ids", "inputs_embeds", "token_type_ids", "mm_token_type_ids"),
        *("position_embeddings", "use_cache", "past_key_values", "cache_params", "cache_position"),
        # What is meant for another part of the model.
        *("decoder_input_ids", "decoder_inputs_embeds", "decoder_attention_mask"),
        *("decoder_position_ids", "encoder_outputs", "image_attention_mask"),
        *("cross_attention_gate", "interpolate_pos_encoding", "second_per_grid_ts", "rope_deltas"),
        # What a tokenizer or a processor returns for the use of the caller.
        *("special_tokens_mask", "offset_mapping", "length", "overflow_to_sample_mapping"),
        *("image_sizes", "original_sizes", "reshaped_input_sizes", "pixel_mask", "audio_lengths"),
        *("num_crops", "num_tiles", "num_patches", "num_soft_tokens_per_image", "video_metadata"),
        # Hints for other kernels. fa3's are deterministic.
        *("max_length_q", "max_length_k", "deterministic", "kernel_options"),
    ]
)
HARMLESS_FOR_MASKS = frozenset(["allow_is_causal_skip", "allow_torch_fix"])


def refuse(what: str) -> NoReturn:
    raise NotImplementedError(f"fa3 does not support {what}; {ADVICE}")


def refuse_others(arguments: dict[str, Any], harmless: frozenset[str]) -> None:
    """None and False ask for nothing, whatever the argument."""
    for name, value in arguments.items():
        if name not in harmless and value is not None and value is not False:
            refuse(f"the argument {name}")


def check_qkv(query: Tensor, key: Tensor, value: Tensor) -> None:
    """The kernel's own errors would advise what the user of a model cannot do."""
    if query.dim() != 4:
        refuse(f"a query of shape {list(query.shape)}")
    for size, most in (query.shape[3], MAX_HEAD_SIZE), (value.shape[3], MAX_VALUE_SIZE):
        if size > most:
            raise ValueError(f"fa3's head sizes go from 1 to {most}, not to {size}; {ADVICE}")
    if not (query.dtype == key.dtype == value.dtype in (torch.float16, torch.bfloat16)):
        raise TypeError(
            "the query, key and value must be all float16 or all bfloat16, but are "
            f"{query.dtype}, {key.dtype} and {value.dtype}; convert the model, or {ADVICE}"
        )
