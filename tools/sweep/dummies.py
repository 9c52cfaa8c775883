"""Guesses a model's inputs from the names of its arguments and the fields of its configuration."""

import inspect
import itertools
from collections.abc import Container, Iterator
from typing import Any

import torch
from torch import Tensor

BATCH, LENGTH, PADDING = 2, 14, 5

Inputs = dict[str, Any]


def _find(configs: list[Any], *names: str, default: Any = None) -> Any:
    values = (getattr(config, name, None) for config in configs for name in names)
    return next((x for x in values if x is not None), default)


def _list_configs(config: Any, *words: str) -> list[Any]:
    """Parts with one of the words in their names come first."""
    parts = {k: x for k in config.sub_configs if (x := getattr(config, k, None)) is not None}
    first = [x for name, x in parts.items() if any(word in name for word in words)]
    return [*first, config, *parts.values()]


def _last(size: Any) -> int:
    return int(size[-1] if isinstance(size, (list, tuple)) else size)


def _make_tokens(*shape: int) -> Tensor:
    return torch.randint(5, 28, shape)


def _make_mask(length: int, padding: int = PADDING) -> Tensor:
    """The last row is padded on the right."""
    mask = torch.ones(BATCH, length, dtype=torch.long)
    mask[-1, length - padding :] = 0
    return mask


def _guess_images(config: Any) -> Iterator[Inputs]:
    configs = _list_configs(config, "vision", "backbone")
    channels = _last(_find(configs, "num_channels", "in_channels", default=3))
    patch = _last(_find(configs, "patch_size", default=16))
    size = _find(configs, "image_size", "img_size", default=64)
    height, width = size[-2:] if isinstance(size, (list, tuple)) else (size, size)
    height, width = min(height, 384), min(width, 384)
    frames = _find(configs, "num_frames", "frames_per_clip", default=2)
    sizes = {"image_sizes": torch.tensor([[height, width]] * BATCH)}

    images = {"pixel_values": torch.randn(BATCH, channels, height, width)}
    yield from (images, images | sizes)
    for tiles in (1, frames):
        pixels = torch.randn(BATCH, tiles, channels, height, width)
        yield {"pixel_values": pixels} | sizes
    yield {"pixel_values_videos": pixels}
    yield {
        "pixel_values": torch.randn(BATCH, 1, 4, channels, height, width),
        "aspect_ratio_ids": torch.ones(BATCH, 1, dtype=torch.long),
        "aspect_ratio_mask": _make_mask(4, 2)[:, None],
    }

    # Towers that take any resolution are given patches.
    grid = torch.tensor([[1, 4, 4]] * BATCH)
    area = channels * patch * patch
    depth = _find(configs, "temporal_patch_size", default=1)
    for shape in ((depth * area,), (channels, patch, patch)):
        patches = torch.randn(BATCH * 16, *shape)
        yield {"pixel_values": patches, "image_grid_thw": grid, "grid_thw": grid}
        yield {"hidden_states": patches, "grid_thw": grid}
    yield {
        "pixel_values": torch.randn(BATCH, 16, area),
        "pixel_attention_mask": _make_mask(16, 8),
        "spatial_shapes": torch.tensor([[4, 4], [2, 4]]),
    }
    yield {
        "flattened_patches": torch.rand(BATCH, 16, 2 + area),
        "attention_mask": _make_mask(16),
    }
    places = torch.cartesian_prod(torch.arange(6), torch.arange(6)).expand(BATCH, -1, -1)
    yield {
        "pixel_values": torch.rand(BATCH, 36, area),
        "pixel_position_ids": places,
        "image_position_ids": places,
    }


def _guess_sounds(config: Any) -> Iterator[Inputs]:
    configs = _list_configs(config, "audio", "encoder")
    names = ("num_mel_bins", "feature_projection_input_dim", "input_feat_per_channel", "input_dim")
    bins = _find(configs, *names, "feature_size", "input_size", default=80)
    for name, frames in (("input_features", 64), ("input_values", 4000)):
        mask = _make_mask(frames, frames // 4)
        masks = ("attention_mask", "input_features_mask", "feature_attention_mask", "padding_mask")
        shapes = [(frames, bins), (bins, frames)] if frames == 64 else [(frames,), (1, frames)]
        for shape in shapes:
            yield {name: torch.randn(BATCH, *shape)} | dict.fromkeys(masks, mask)
    # Whisper and its like take one length alone.
    if positions := _find(configs, "max_source_positions"):
        mask = _make_mask(2 * positions, positions // 2)
        yield {"input_features": torch.randn(BATCH, bins, 2 * positions)} | dict.fromkeys(
            masks, mask
        )
    if frames := _find(configs, "max_length"):
        yield {"input_values": torch.randn(BATCH, frames, bins)}


def _guess_others(config: Any) -> Iterator[Inputs]:
    width = _find([config], "hidden_size", "d_model", default=64)
    for name in ("inputs_embeds", "hidden_states", "inputs"):
        yield {name: torch.randn(BATCH, LENGTH, width), "attention_mask": _make_mask(LENGTH)}
    length = _find([config], "context_length", default=64)
    if lags := _find([config], "lags_sequence"):
        past, future = (BATCH, length + max(lags)), (BATCH, config.prediction_length)
        yield {
            "past_values": torch.randn(past),
            "past_observed_mask": torch.ones(past),
            "past_time_features": torch.empty(*past, 0),
            "future_values": torch.randn(future),
            "future_time_features": torch.empty(*future, 0),
        }
    for shape in ((length,), (length, _find([config], "num_input_channels", default=1))):
        yield {"past_values": torch.randn(BATCH, *shape), "freq": torch.zeros(BATCH, 1).long()}


def _add_placeholders(text: Inputs, token: int, count: int) -> Inputs:
    """A multimodal model replaces so many tokens of each row by the features of its other input."""
    ids = text["input_ids"]
    ids = torch.cat([ids[:, :2], torch.full((BATCH, count), token), ids[:, 2:]], 1)
    kinds = dict.fromkeys(("token_type_ids", "mm_token_type_ids"), (ids == token).long())
    return text | kinds | {"input_ids": ids, "attention_mask": _make_mask(ids.shape[1])}


def _make_extras(config: Any, takes: Container[str]) -> Inputs:
    """What a model gets beside its main input, if it takes it."""
    extras = {
        "bbox": _make_tokens(BATCH, LENGTH, 4).sort().values,
        "qformer_input_ids": _make_tokens(BATCH, 9),
    }
    if "decoder_input_ids" not in takes:
        return extras
    mask = _make_mask(9, 2)
    if hasattr(config, "canvas_length"):  # A diffusion decoder's mask covers the prompt too.
        mask = torch.cat([_make_mask(LENGTH), _make_mask(9, 0)], 1)
    return extras | {"decoder_input_ids": _make_tokens(BATCH, 9), "decoder_attention_mask": mask}


def guess_inputs(model: Any, placeholders: int) -> Iterator[tuple[Inputs, bool]]:
    """Gives inputs that may fit, each with whether it leaves out the model's images or sound."""
    config, takes = model.config, inspect.signature(model.forward).parameters
    torch.manual_seed(0)
    text: Inputs = {}
    if "input_ids" in takes:
        text = {"input_ids": _make_tokens(BATCH, LENGTH), "attention_mask": _make_mask(LENGTH)}
    extras = _make_extras(config, takes)

    def keep(inputs: Inputs) -> Inputs:
        return {name: x for name, x in (inputs | extras).items() if name in takes}

    is_multimodal = False
    for kind, guesses in (("image", _guess_images), ("audio", _guess_sounds)):
        token = _find([config], f"{kind}_token_id", f"{kind}_token_index")
        prompt = (
            _add_placeholders(text, token, placeholders) if text and token is not None else text
        )
        for media in guesses(config) if any(_is_for(kind, name) for name in takes) else ():
            if next(iter(media)) in takes:
                is_multimodal = True
                yield keep(media | prompt), False
    for inputs in itertools.chain([text] if text else [], _guess_others(config)):
        if next(iter(inputs)) in takes:
            yield keep(inputs), is_multimodal and "input_ids" in takes


def _is_for(kind: str, argument: str) -> bool:
    prefixes = {
        "image": ("pixel_values", "grid_thw", "flattened_patches"),
        "audio": ("input_features", "input_values"),
    }
    return argument.startswith(prefixes[kind])
