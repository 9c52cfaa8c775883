"""Attention on NVIDIA Hopper GPUs, compiled for each variant."""

from ._functions.behind_pytorch import register_with_pytorch
from ._functions.compiled import Function, compile
from ._functions.flash import flash_attn_backward, flash_attn_func, flash_attn_varlen_func
from ._functions.flash_names import register_as_flash_attention_3
from ._functions.flex import flex_attention
from ._functions.hugging_face import register_with_transformers
from ._functions.kvcache import flash_attn_with_kvcache
from ._functions.merge import merge_attention
from ._functions.sdpa import scaled_dot_product_attention
from ._runtime.ahead import precompile
from ._runtime.errors import CompileError, DeviceError
from ._runtime.kernel_info import KernelInfo, record_kernels
from ._runtime.native import VERSION as _VERSION
from ._runtime.timeline import record_timeline

__version__ = _VERSION

__all__ = [
    "CompileError",
    "DeviceError",
    "Function",
    "KernelInfo",
    "compile",
    "flash_attn_backward",
    "flash_attn_func",
    "flash_attn_varlen_func",
    "flash_attn_with_kvcache",
    "flex_attention",
    "merge_attention",
    "precompile",
    "record_kernels",
    "record_timeline",
    "register_as_flash_attention_3",
    "register_with_pytorch",
    "register_with_transformers",
    "scaled_dot_product_attention",
]
