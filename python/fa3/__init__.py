"""Attention on NVIDIA Hopper GPUs, compiled for each variant."""

from ._functions.compiled import Function, compile
from ._functions.flash import flash_attn_backward, flash_attn_func, flash_attn_varlen_func
from ._functions.flex import flex_attention
from ._functions.hugging_face import register_with_transformers
from ._functions.kvcache import flash_attn_with_kvcache
from ._functions.merge import merge_attention
from ._functions.sdpa import scaled_dot_product_attention
from ._runtime.errors import CompileError, DeviceError
from ._runtime.kernel_info import KernelInfo, record_kernels
from ._runtime.timeline import record_timeline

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
    "record_kernels",
    "record_timeline",
    "register_with_transformers",
    "scaled_dot_product_attention",
]
