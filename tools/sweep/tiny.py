"""Makes a tiny model of any type by shrinking its default configuration, field by field."""

import copy
import importlib
import inspect
import re
from typing import Any, NamedTuple

import torch
import transformers
from transformers.models.auto import modeling_auto

LAYERS, VOCABULARY, WINDOW = 2, 512, 4
MOST_PARAMETERS, MOST_ACTIVATIONS = 30_000_000, 1_000_000

Fields = dict[str, Any]


class Size(NamedTuple):
    heads: int
    head_size: int
    """If 0, widths and heads stay as they are."""
    is_shallow: bool = True


# Some models' code has constants that suit only one head size, or names a layer by its number.
SIZES = (Size(4, 16), Size(2, 128), Size(2, 64), Size(2, 0), Size(4, 16, is_shallow=False))

_DEPTH = r"(.*_)?(n|num)_(\w+_)?(layers?|blocks)|(\w*coder_)?layers|(\w+_)?depth"
_NOT_DEPTH = r".*(shared|dense|nextn|mtp|hash|window|topk|local|max|min|conv|feat).*"
_HEADS = r"(.*_)?(n_heads?|num_heads|attention_heads|num_query_heads)"
_STAGES = r"num_heads|embed_dim_per_stage"
_KV_HEADS = r".*(key_value|kv)_heads"
_HEAD_SIZE = r"(.*_)?head_(dim|size)|d_kv|d_head|kv_channels"
_WIDTH = r".*(hidden|embed|embedding|intermediate|ffn|mlp|proj|projection|feedforward)_(size|dim)s?"
_WIDTH += (
    r"(_\w+)?|d_model|d_ff|d_inner|n_embd|n_inner|dim|emb_dim|.*lora_rank|dim_f\w+|.*output_dim"
)
_FIXED = {
    r"(num|n)_(local_|routed_)?experts|moe_num_experts": 4,
    r"num_experts_per_tok(en)?|moe_(top)?_?k|top_k_experts": 2,
    r"n_groups?|topk_group|first_k_dense_replace|attn_layer_offset|expert_layer_offset": 1,
    r"attn_layer_period|expert_layer_period": 2,
    r"num_kv_shared_layers": 0,
    r"max_source_positions|n_window": 32,
    r"num_conv_pos_embeddings|mamba_chunk_size|mamba_d_state|(ssm_)?state_size|num_filters": 8,
    r"max_length|num_queries": 32,
    r"(width|depth)_coefficient": 0.25,
    # These must be below the length of the inputs to have an effect.
    r"sliding_window(_size)?|attention_chunk_size|keep_window_size|index_topk|local_radius": WINDOW,
    r"local_attention|attention_window": 2 * WINDOW,
    r"index_block_size|index_topk_blocks": 2,
    r"image_embedding_size": 4,
    r"attn_logit_softcapping": 1.0,
}
_EXPERTS = {"n_routed_experts": 4, "n_shared_experts": 1, "num_experts_per_tok": 2}
# By model type, the fields that have no usable default or that the rules get wrong.
_EXCEPTIONS: dict[str, Fields] = {
    "aria": {"projector_patch_to_query_dict": {16: 4}},
    "autoformer|informer|time_series_transformer": {"prediction_length": 9, "context_length": 14},
    "chameleon": {"vocabulary_map": {"<image>": 511, "IMGIMGAZ": 510}},
    "chameleon_vqgan|emu3_vqgan|janus_vqgan": {"base_channels": 32},
    "deepseek_v2|dots1": _EXPERTS,
    "deepseek_ocr2_text": _EXPERTS | {"mlp_layer_types": ["dense", "sparse"]},
    "diffusion_gemma_text": {"num_experts": 4, "top_k_experts": 2, "moe_intermediate_size": 16},
    "diffusion_gemma": {"canvas_length": 9},
    "esm": {"vocab_size": 33, "pad_token_id": 1},
    "gemma3|t5gemma2_encoder": {"mm_tokens_per_image": 4},
    "glm5_next_text": {"index_kpool": 2},
    "granitemoehybrid": {"layer_types": ["mamba", "attention"]},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"], "num_dense_layers": 1},
    "llama4_vision_model": {"intermediate_size": 256, "projector_input_dim": 64},
    "llava_next|llava_next_video|llava_onevision": {"image_grid_pinpoints": [[56, 56]]},
    "mimi": {"upsample_groups": 1, "codebook_dim": 8, "vector_quantization_hidden_dimension": 8},
    "minimax_m3_vl_text": {"layer_types": ["full_attention", "minimax_m3_sparse"]},
    "mllama_vision_model": {"intermediate_layers_indices": [1], "vision_output_dim": 128},
    "mllama_text_model": {"cross_attention_layers": [1]},
    "mistral4": {"head_dim": 32},
    "patchtsmixer": {"self_attn": True},
    "pix2struct_vision_model": {"patch_embed_hidden_size": 768},
    "recurrent_gemma": {"num_hidden_layers": 3},
    ".*swin.*": {"window_size": 2},
    "xmod": {"default_language": "en_XX"},
    "step3p5": {"sliding_window": WINDOW},
    "pegasus_x": {"block_size": 4, "num_global_tokens": 4},
}
# The types of the parts that a model lacks by default.
_PARTS = {
    "diffusion_gemma": {"text_config": "diffusion_gemma_text", "vision_config": "gemma4_vision"},
    "gemma4": {"vision_config": "gemma4_vision"},
}
_AUTO_CLASSES = ("IMAGE_TEXT_TO_TEXT", "SEQ_TO_SEQ_CAUSAL_LM", "SPEECH_SEQ_2_SEQ", "CAUSAL_LM")


def list_types() -> list[str]:
    return sorted(transformers.CONFIG_MAPPING.keys())


def find_class(model_type: str) -> Any:
    """Prefers a class that can generate, unless the type is an encoder such as BERT."""
    config_class = transformers.CONFIG_MAPPING[model_type]
    tables = [f"MODEL_FOR_{task}_MAPPING_NAMES" for task in _AUTO_CLASSES]
    if model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        tables.pop()
    for table in (*tables, "MODEL_MAPPING_NAMES"):
        name = getattr(modeling_auto, table).get(model_type)
        found = name and getattr(transformers, name if isinstance(name, str) else name[0], None)
        if found and getattr(found, "config_class", None) is config_class:
            return found
    # A part of a larger model has no automatic class.
    module = importlib.import_module(config_class.__module__.replace("configuration_", "modeling_"))
    for found in vars(module).values():
        is_model = isinstance(found, type) and issubclass(found, transformers.PreTrainedModel)
        if is_model and "forward" in vars(found):
            takes = inspect.signature(found).parameters.get("config")
            if config_class in (found.config_class, takes and takes.annotation):
                return found
    return None


def _is(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, str(name)))


def _cut_layers(fields: Fields) -> None:
    """Keeps a layer of each kind that the lists with an entry for each layer describe."""
    if isinstance(stages := fields.get("depths"), (list, tuple)):
        fields["depths"] = [min(x, LAYERS) if type(x) is int else x for x in stages]
        return
    depths = {
        name: value
        for name, value in fields.items()
        if type(value) is int and value > LAYERS and _is(_DEPTH, name) and not _is(_NOT_DEPTH, name)
    }
    for depth in set(depths.values()):
        lists = {
            k: x for k, x in fields.items() if isinstance(x, (list, tuple)) and len(x) == depth
        }
        kinds = [repr([x[layer] for x in lists.values()]) for layer in range(depth)]
        kept = sorted({kinds.index(kind) for kind in kinds})[:4]
        kept = kept if len(kept) >= LAYERS else list(range(LAYERS))
        fields.update({name: [x[layer] for layer in kept] for name, x in lists.items()})
        fields.update({name: len(kept) for name, value in depths.items() if value == depth})
    for name, value in fields.items():
        if depths and _is(r".*(_indexes|layer_indices|attention_layers|attn_idxs)", name):
            fields[name] = [1] if not value or type(value[0]) is int else value
        elif depths and name in ("out_features", "out_indices"):
            fields[name] = None


def _narrow(fields: Fields, size: Size) -> None:
    # These have no default in some models, and one that follows from other fields in the rest.
    for name in ("head_dim", "num_key_value_heads"):
        if name in fields and fields[name] is None:
            fields[name] = fields.get("num_attention_heads")
    heads = max([x for k, x in fields.items() if type(x) is int and _is(_HEADS, k)], default=0)
    has_latent = "qk_rope_head_dim" in fields
    for name, value in fields.items():
        if name == "conv_dim" and isinstance(value, (list, tuple)):
            fields[name] = [16] * len(value)
        if type(value) is not int or value < 1:
            continue
        if _is(_KV_HEADS, name):
            fields[name] = (
                size.heads if value >= heads or has_latent else min(value, size.heads // 2)
            )
        elif _is(_HEADS, name):
            fields[name] = min(value, size.heads)
        elif name == "qk_head_dim":
            fields[name] = 2 * size.head_size
        elif _is(_HEAD_SIZE, name):
            fields[name] = size.head_size
        elif name == "rotary_dim":
            fields[name] = size.head_size // 2
        elif _is(_WIDTH, name) and value > 8:
            fields[name] = size.heads * size.head_size
    if "mamba_d_head" in fields:
        fields["mamba_d_head"] = size.head_size * fields.get("mamba_expand", 1)
    if fields.get("mamba_d_ssm"):
        fields["mamba_d_ssm"] = fields["mamba_d_head"] * size.heads


def _shrink(fields: Fields, size: Size, token_ids: dict[int, int]) -> None:
    """`token_ids` gives the special tokens their places in the smaller vocabulary."""

    def move(token: Any) -> Any:
        if isinstance(token, (list, tuple)):
            return [move(x) for x in token]
        if type(token) is int and token >= VOCABULARY:
            return token_ids.setdefault(token, VOCABULARY - 1 - len(token_ids))
        return token

    if fields.get("model_type") == "timm_backbone":
        stages = {"out_indices": fields["out_indices"], "hidden_sizes": [16] * 4, "depths": [1] * 4}
        fields.clear()
        fields |= {"model_type": "resnet", **stages}
        return
    if fields.pop("per_layer_config", None):
        fields["global_head_dim"] = 512
    if size.is_shallow:
        _cut_layers(fields)
    # The widths of a pyramid's stages depend on each other.
    is_pyramid = any(isinstance(x, (list, tuple)) and _is(_STAGES, k) for k, x in fields.items())
    if size.head_size and not is_pyramid:
        _narrow(fields, size)
    for name, value in fields.items():
        if isinstance(value, dict):
            _shrink(value, size, token_ids)
        elif _is(r"(image|video|audio)_token_(id|index)", name):
            fields[name] = move(max(value or 0, VOCABULARY + len(token_ids)))
        elif _is(r".*token_(id|index)", name):
            fields[name] = move(value)
        elif type(value) is int and _is(r".*vocab_size(_per_layer_input)?", name):
            fields[name] = min(value, VOCABULARY)
        elif type(value) in (int, float):
            fields[name] = next((x for k, x in _FIXED.items() if _is(k, name)), value)
    patch, image = fields.get("patch_size", 1), fields.get("image_size")
    if size.head_size and type(patch) is int and type(image) is int:
        fields["image_size"] = min(image, 4 * patch if patch >= 8 else 64)
    elif size.head_size and isinstance(patch, (list, tuple)) and isinstance(image, (list, tuple)):
        fields["image_size"] = [4 * patch[-1]] * len(image)
    for pattern, exceptions in _EXCEPTIONS.items():
        if _is(pattern, fields.get("model_type", "")):
            fields |= copy.deepcopy(exceptions)


def make_config(model_type: str, size: Size) -> Any:
    config_class = transformers.CONFIG_MAPPING[model_type]
    parts = _PARTS.get(model_type, {}).items()
    given = {name: transformers.CONFIG_MAPPING[part]().to_dict() for name, part in parts}
    fields = config_class(**given).to_dict()
    _shrink(fields, size, {})
    return config_class.from_dict(fields)


def build(model_class: Any, config: Any, implementation: str, dtype: torch.dtype) -> Any:
    torch.manual_seed(0)
    model = model_class._from_config(
        config, attn_implementation=implementation, experts_implementation="eager", dtype=dtype
    )
    return model.eval().requires_grad_(False)


def check_size(model_class: Any, config: Any) -> None:
    with torch.device("meta"):
        model = build(model_class, config, "eager", torch.float32)
    if model.num_parameters() > MOST_PARAMETERS:
        raise MemoryError("the model is not tiny")


def limit_activations() -> Any:
    """In this context, a module that is given a large tensor raises."""

    def check(_: Any, inputs: Any) -> None:
        if any(isinstance(x, torch.Tensor) and x.numel() > MOST_ACTIVATIONS for x in inputs):
            raise MemoryError("the activations are not tiny")

    return torch.nn.modules.module.register_module_forward_pre_hook(check)


def sharpen(model: Any, seed: int) -> None:
    """Gives weights with which a mistake in attention shows, the same in any type.

    By default scores are near 0, and so are sinks, gates and the scales of residual branches.
    """
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in model.named_parameters():
        if not parameter.is_floating_point() or not parameter.numel():
            continue
        noise = torch.randn(parameter.shape, generator=generator)
        if parameter.squeeze().dim() > 1:
            value = noise * (parameter.squeeze()[0].numel()) ** -0.5
        elif name.endswith("bias"):
            value = 0.1 * noise
        else:
            value = 1 + 0.2 * noise
        parameter.copy_(value.half())
