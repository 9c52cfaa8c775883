"""Puts fa3 behind PyTorch's own attention, as an entry in its registry of flash attentions.

Three of ATen's ops get a kernel:

- `scaled_dot_product_attention`, above PyTorch's choice of a back end. That choice prefers cuDNN,
  and never gives a flash attention a mask. Autograd follows this kernel as it does any function.
- `_flash_attention_forward` and `_flash_attention_backward`, which `varlen_attn` and jagged
  tensors call directly.

A call that fa3 refuses, which it does before it writes anything, goes to the op's earlier kernel.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._runtime.errors import CompileError
from .checks import check_differentiable
from .flash import flash_attn_backward, flash_attn_varlen_func
from .sdpa import scaled_dot_product_attention

_NAME = "fa3"
_REFUSALS = TypeError, ValueError, NotImplementedError, CompileError
_CACHE_TAG = "+fa3"
_SDPA = torch.ops.aten.scaled_dot_product_attention.default

Kernel = Callable[..., Any]


@functools.cache
def _check_device(device: torch.device) -> None:
    if device.type == "cuda" and torch.cuda.get_device_capability(device) != (9, 0):
        raise NotImplementedError(f"{torch.cuda.get_device_name(device)} is not a Hopper GPU")


def _read_flash_settings(
    dropout_p: float,
    is_causal: bool,
    scale: float | None = None,
    window_size_left: int | None = None,
    window_size_right: int | None = None,
    **others: Any,
) -> dict[str, Any]:
    # The state that ATen hands to the backward op describes PyTorch's own random bits.
    if dropout_p != 0:
        raise NotImplementedError("only scaled_dot_product_attention on dense tensors has dropout")
    for name, x in others.items():
        if x is not None and x is not False:
            raise NotImplementedError(f"fa3 does not take {name} from PyTorch")
    window = [-1 if x is None else max(x, -1) for x in (window_size_left, window_size_right)]
    margin = torch._C._get_sm_carveout_experimental() or 0
    return {"softmax_scale": scale, "causal": is_causal, "window_size": window, "sm_margin": margin}


def _forward(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    *others: Any,
    seqused_k: Tensor | None = None,
    **keywords: Any,
) -> tuple[Tensor, ...]:
    *sequences, dropout_p, is_causal, has_debug_mask = others
    settings = _read_flash_settings(
        dropout_p, is_causal, return_debug_mask=has_debug_mask, **keywords
    )
    offsets_q, offsets_k, _, _ = sequences
    # The op's shape function promises the query's strides.
    out = torch.empty_like(q) if q.shape[-1] == v.shape[-1] else None
    output, lse = flash_attn_varlen_func(
        *(q, k, v, offsets_q, offsets_k, None, None, None, seqused_k),
        return_attn_probs=True,
        out=out,
        **settings,
    )
    unused = [q.new_empty(shape, dtype=torch.uint64) for shape in ((2,), ())]
    return output, lse, *unused, q.new_empty(0)


def _backward(*given: Any, **keywords: Any) -> tuple[Tensor, ...]:
    d_output, q, k, v, output, lse, offsets_q, offsets_k, _, _, dropout_p, is_causal, _, _ = given
    settings = _read_flash_settings(dropout_p, is_causal, **keywords)
    return flash_attn_backward(d_output, q, k, v, output, lse, offsets_q, offsets_k, **settings)


class _Kernels:
    """The handle that PyTorch's registry keeps while fa3 is active."""

    def __init__(self, key: str) -> None:
        self._library = torch.library.Library("aten", "IMPL")
        self._has_warned = False
        attend = self._guard(scaled_dot_product_attention, _SDPA.decompose)

        def attend_if_enabled(*given: Any, **keywords: Any) -> Any:
            is_enabled = torch.backends.cuda.flash_sdp_enabled()  # `sdpa_kernel` may say no.
            return (attend if is_enabled else _SDPA.decompose)(*given, **keywords)

        # Under `inference_mode` the first of these keys is skipped.
        for own_key in (f"Autograd{key}", key):
            self._library.impl(_SDPA, torch._disable_dynamo(attend_if_enabled), own_key)
        self._replace("_flash_attention_forward", _forward, key)
        self._replace("_flash_attention_backward", _backward, key)
        self._mark_compiled_graphs(_CACHE_TAG)

    def remove(self) -> None:
        self._library._destroy()
        self._mark_compiled_graphs("")

    @staticmethod
    def _mark_compiled_graphs(tag: str) -> None:
        """torch.compile caches on disk what SDPA became, and in memory where it was sent."""
        config = torch.compiler.config
        config.cache_key_tag = config.cache_key_tag.replace(_CACHE_TAG, "") + tag
        _SDPA._dispatch_cache.clear()

    def _replace(self, name: str, ours: Kernel, key: str) -> None:
        op = getattr(torch.ops.aten, name).default
        kernel = ours
        if op.has_kernel_for_dispatch_key(key):  # These have none for the CPU.
            earlier = torch.library.get_kernel(op, key)
            keys = torch.DispatchKeySet(getattr(torch.DispatchKey, key))
            kernel = self._guard(ours, functools.partial(earlier.call_boxed, keys))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            self._library.impl(op, torch._disable_dynamo(kernel), key, allow_override=True)

    def _guard(self, ours: Kernel, theirs: Kernel) -> Kernel:
        def kernel(first: Tensor, *others: Any, **keywords: Any) -> Any:
            try:
                _check_device(first.device)
                # The backward pass would refuse too late.
                if torch.is_grad_enabled() and any(
                    isinstance(x, Tensor) and x.requires_grad for x in (first, *others)
                ):
                    check_differentiable(first)
                return ours(first, *others, **keywords)
            except _REFUSALS as refusal:
                reason = str(refusal)
            # If the call is a mistake, PyTorch's error is all that is said.
            result = theirs(first, *others, **keywords)
            if not self._has_warned:
                self._has_warned = True
                warnings.warn(
                    f"fa3 leaves an attention to PyTorch's own kernel: {reason}. "
                    "It will not say so again.",
                    stacklevel=2,
                )
            return result

        return kernel


def register_with_pytorch(device: str = "cuda") -> None:
    """Runs PyTorch's `scaled_dot_product_attention` and `varlen_attn` on fa3, with their gradients.

    `torch.nn.attention.restore_flash_attention_impl()` undoes this. With "cpu" for the `device`,
    it is calls on CPU tensors that are taken, for the interpreter or for `precompile`.
    """
    if torch.__version__ < "2.11":
        raise NotImplementedError("register_with_pytorch needs PyTorch 2.11 or later")
    if device not in ("cuda", "cpu"):
        raise ValueError(f'device must be "cuda" or "cpu", not {device!r}')
    from torch.nn import attention

    attention.register_flash_attention_impl(_NAME, register_fn=lambda: _Kernels(device.upper()))
    attention.activate_flash_attention_impl(_NAME)
