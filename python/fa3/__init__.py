"""Attention on NVIDIA Hopper GPUs, compiled for each variant."""

from ._errors import CompileError, DeviceError
from ._flash import flash_attn_func, flash_attn_varlen_func
from ._flex import flex_attention
from ._function import Function, compile
from ._kernels import KernelInfo, record_kernels
from ._kvcache import flash_attn_with_kvcache
from ._merge import merge_attention
from ._sdpa import scaled_dot_product_attention
from ._timeline import record_timeline
from ._transformers import register_with_transformers

__all__ = [
    "CompileError",
    "DeviceError",
    "Function",
    "KernelInfo",
    "compile",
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
