"""Wraps the `forward` of a model of Transformers, to open and to close a `ForwardPass`.

The wrapper is on the class, so a model holds no state of fa3's and can be copied or pickled. It
does nothing for a model with another `attn_implementation`.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .model_arguments import NAME
from .model_mask import LazyMask
from .model_pass import ForwardPass, Packing, thread
from .packing import Hints, Rows, check_seq_idx, find_documents
from .padding import can_read

_NOT_HANDED_ON = "hands it neither to its mask nor to the attention function"
_RECURRENT_LAYERS = ("mamba", "linear_attention", "conv", "hybrid", "hybrid_sliding")
_CONVOLVING = ("canine", "convbert", "mobilebert", "nystromformer", "sam3_lite_text_text_model")
"""These mix neighbouring tokens outside attention, and no field of their config says so."""


def _find_shape(arguments: dict[str, Any]) -> tuple[int, int] | None:
    for name in ("inputs_embeds", "input_ids"):
        if isinstance(tokens := arguments.get(name), Tensor) and tokens.dim() >= 2:
            return tokens.shape[0], tokens.shape[-1 if name == "input_ids" else 1]
    return None


def _find_mask(arguments: dict[str, Any]) -> Any:
    """`generate` may pass a mask for each kind of layer. All have the same padding."""
    mask = arguments.get("attention_mask")
    if isinstance(mask, dict):
        return next(iter([x for x in mask.values() if x is not None]), None)
    return mask


def _read_hints(arguments: dict[str, Any], shape: tuple[int, int] | None) -> Hints:
    offsets = arguments.get("cu_seq_lens_q"), arguments.get("cu_seq_lens_k")
    seq_idx, positions = arguments.get("seq_idx"), arguments.get("position_ids")
    if seq_idx is not None and shape is not None:
        check_seq_idx(seq_idx, *shape)
    if shape is not None and shape[1] == 1:
        return Hints(*offsets)
    # Whoever writes a mask out may mean tokens to see across positions that restart.
    mask = _find_mask(arguments)
    if mask is not None and not isinstance(mask, LazyMask) and len(mask.shape) != 2:
        return Hints(*offsets)
    # Other positions are coordinates in an image.
    if shape is None or not isinstance(positions, Tensor) or positions.dim() > 2:
        return Hints(*offsets, seq_idx)
    return Hints(*offsets, seq_idx, positions[None] if positions.dim() == 1 else positions)


def _find_obstacle(model: Any, arguments: dict[str, Any]) -> str:
    if arguments.get("encoder_hidden_states") is not None:
        return "has cross-attention, for which no documents are defined"
    kinds = getattr(model.config, "layer_types", None) or ()
    # Some of these obey `seq_idx`, but only in optional kernels, which fa3 cannot check.
    if model._is_stateful or any([x in _RECURRENT_LAYERS for x in kinds]):
        return "has recurrent layers, which carry state from token to token"
    if model.config.model_type in _CONVOLVING:
        return "convolves neighbouring tokens"
    if "minimax_m3_sparse" in kinds:
        return "picks blocks of keys from the whole row"
    return ""


def _open(
    model: Any, arguments: dict[str, Any], keywords: dict[str, Any], outer: Packing | None
) -> Packing | None:
    """Returns the packing of a model's pass, which may be that of the model around it."""
    shape = _find_shape(arguments)
    if outer is not None and shape is None and outer.shape is not None:
        # A tower for images or sound is often handed the keywords that are meant for the text.
        for name, hint in zip(Hints._fields, outer.hints, strict=True):
            if hint is not None and keywords.get(name) is hint:
                del keywords[name], arguments[name]
        outer = None
    packing = outer
    if outer is None or outer.shape not in (None, shape):
        hints = _read_hints(arguments, shape)
        packing = Packing(hints, shape) if hints.name() else None
        if outer is not None and hints.name() == outer.hints.name():
            outer.is_honoured = True  # The inner model has more tokens, and now answers for them.
    for x in (packing, outer):
        if x is not None and not x.obstacle:
            x.obstacle = _find_obstacle(model, arguments)
    return packing


def _fill_with_nan(output: Any, condition: Tensor) -> Any:
    if isinstance(output, Tensor) and output.is_floating_point():
        return output.masked_fill(condition.to(output.device), torch.nan)
    if type(output) in (tuple, list):
        return type(output)([_fill_with_nan(x, condition) for x in output])
    if isinstance(output, dict):
        for name in list(output.keys()):
            output[name] = _fill_with_nan(output[name], condition)
    return output


def _refuse_if_packed(packing: Packing, mask: Any, output: Any) -> Any:
    """Inside a graph the host cannot tell, so the outputs become NaN if a row is packed."""
    reason = packing.obstacle or _NOT_HANDED_ON
    message = (
        f"{packing.hints.name()} packs several documents into a row, but they would mix, as this "
        f"model {reason}; give each document a row of its own"
    )
    if packing.shape is None:
        raise NotImplementedError(message)
    batch, tokens = packing.shape
    rows = Rows(batch, tokens, tokens, True, 0)
    if isinstance(mask, LazyMask):
        rows = mask.source.rows
    elif isinstance(mask, Tensor) and mask.dim() == 2 and mask.shape[1] >= tokens:
        rows = rows._replace(is_token=mask[:, mask.shape[1] - tokens :].bool())
    if (documents := find_documents(packing.hints, rows)) is None:
        return output
    is_packed = (documents.of_queries != documents.of_queries[:, :1]).any()
    if not can_read(is_packed):
        return _fill_with_nan(output, is_packed)
    if is_packed:
        raise NotImplementedError(message)
    return output


def _watch(forward: Callable[..., Any]) -> Callable[..., Any]:
    parameters = list(inspect.signature(forward).parameters.values())[1:]
    names = tuple(x.name for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD)

    @functools.wraps(forward)
    def watched(model: Any, /, *given: Any, **keywords: Any) -> Any:
        if model.config._attn_implementation != NAME:
            return forward(model, *given, **keywords)
        arguments = {**dict(zip(names, given, strict=False)), **keywords}
        outer = thread.forward_pass
        inherited = None if outer is None else outer.packing
        packing = _open(model, arguments, keywords, inherited)
        wants_weights = arguments.get("output_attentions", model.config.output_attentions)
        thread.forward_pass = ForwardPass(packing, bool(wants_weights))
        try:
            output = forward(model, *given, **keywords)
        finally:
            thread.forward_pass = outer
        if (
            packing is None
            or packing is inherited
            or (packing.is_honoured and not packing.obstacle)
        ):
            return output
        return _refuse_if_packed(packing, _find_mask(arguments), output)

    watched.is_watched_by_fa3 = True  # type: ignore[attr-defined]
    return watched


def watch_forward(model_class: Any) -> None:
    """Wraps the `forward` of a subclass of `PreTrainedModel`, once."""
    forward = model_class.forward
    if forward is not torch.nn.Module.forward and not hasattr(forward, "is_watched_by_fa3"):
        model_class.forward = _watch(forward)
