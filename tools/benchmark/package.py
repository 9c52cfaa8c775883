#!/usr/bin/env python3
"""Times what the Python package adds to its kernels, and a model's layer that uses it."""

import functools
import multiprocessing
import operator
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import fa3
import torch
import transformers
from fa3._runtime import timing
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

DEVICE, DTYPE = "cuda", torch.bfloat16
# So few calls that the driver's queue never fills, which would make the host wait.
HOST_CALLS, HOST_ROUNDS = 200, 31
LLAMA_3_8B = {
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
}
PREFILL_LENGTHS = (8192, 32768)

FIRST_CALLS: dict[str, Callable[[torch.Tensor], object]] = {
    "causal": lambda x: fa3.flash_attn_func(x, x, x, causal=True),
    "window, soft cap": lambda x: fa3.flash_attn_func(x, x, x, window_size=(64, 0), softcap=30.0),
    "traced ALiBi": lambda x: fa3.flex_attention(
        *(x, x, x, lambda s, b, h, i, j: s + (j - i) * 2.0**-h), mask_mod=lambda b, h, i, j: j <= i
    ),
}


def time_first_call(name: str) -> float:
    """Is run in a new process. Importing and starting CUDA are not counted."""
    x = torch.randn(1, 128, 16, 128, dtype=DTYPE, device=DEVICE)
    torch.cuda.synchronize()
    start = time.perf_counter()
    FIRST_CALLS[name](x)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def show_first_calls() -> None:
    print("A process's first call, in ms")
    for name in FIRST_CALLS:
        with tempfile.TemporaryDirectory() as empty:
            # The driver has a cache too, of the code that it assembles.
            os.environ |= {"FA3_CACHE_DIR": f"{empty}/fa3", "CUDA_CACHE_PATH": f"{empty}/driver"}
            seconds = []
            for _ in range(2):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds.append(process.submit(time_first_call, name).result())
        print(f"  {name:18} compiled {seconds[0] * 1e3:.0f} | from disk {seconds[1] * 1e3:.0f}")
    del os.environ["FA3_CACHE_DIR"], os.environ["CUDA_CACHE_PATH"]


def time_on_host(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(HOST_CALLS):
        call()
    return (time.perf_counter() - start) / HOST_CALLS


def show_host_times() -> None:
    print("A warm call's time on the host, in microseconds")
    x = torch.randn(1, 128, 8, 128, dtype=DTYPE, device=DEVICE)
    y = x.transpose(1, 2)
    bias = torch.randn(1, 8, 128, 128, dtype=DTYPE, device=DEVICE)
    calls = {
        "PyTorch with cuDNN": lambda: scaled_dot_product_attention(y, y, y, is_causal=True),
        "flash_attn_func": lambda: fa3.flash_attn_func(x, x, x, causal=True),
        "scaled_dot_product_attention": lambda: fa3.scaled_dot_product_attention(
            y, y, y, is_causal=True
        ),
        "flex_attention": lambda: fa3.flex_attention(y, y, y, mask_mod=lambda b, h, i, j: j <= i),
        "PyTorch with cuDNN, bias": lambda: scaled_dot_product_attention(y, y, y, bias),
        "scaled_dot_product_attention, bias": lambda: fa3.scaled_dot_product_attention(
            y, y, y, bias
        ),
        "flex_attention, bias": lambda: fa3.flex_attention(
            y, y, y, lambda s, b, h, i, j: s + bias[b, h, i, j]
        ),
        "flex_attention, traced anew": lambda: fa3.flex_attention(
            y, y, y, mask_mod=lambda b, h, i, j: operator.le(j, i)
        ),
    }
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        # In turns, since the host's speed drifts.
        rounds = [[time_on_host(call) for call in calls.values()] for _ in range(HOST_ROUNDS)]
    for name, samples in zip(calls, zip(*rounds, strict=True), strict=True):
        print(f"  {name:36} {statistics.median(samples) * 1e6:.1f}")


def show_prefill() -> None:
    print("A layer of Llama 3 8B on one sequence, in ms")
    fa3.register_with_transformers()
    config = transformers.LlamaConfig(num_hidden_layers=1, vocab_size=8, **LLAMA_3_8B)
    model = transformers.LlamaModel(config).to(DEVICE, DTYPE).eval()

    def prefill(backend: SDPBackend | None, states: torch.Tensor) -> torch.Tensor:
        model.set_attn_implementation("fa3" if backend is None else "sdpa")
        with sdpa_kernel([] if backend is None else backend):
            return model(inputs_embeds=states, use_cache=False).last_hidden_state

    backends = {
        "fa3": None,
        "cuDNN": SDPBackend.CUDNN_ATTENTION,
        "FlashAttention-2": SDPBackend.FLASH_ATTENTION,
    }
    for length in PREFILL_LENGTHS:
        states = torch.randn(1, length, config.hidden_size, dtype=DTYPE, device=DEVICE)
        layers = {name: functools.partial(prefill, x, states) for name, x in backends.items()}
        ours, theirs = layers["fa3"]().float(), layers["cuDNN"]().float()
        if not (ours - theirs).norm() < 2 * torch.finfo(DTYPE).eps * theirs.norm():
            sys.exit(f"fa3 and cuDNN disagree at {length} tokens")
        seconds = timing.time_bursts({name: timing.Load(x) for name, x in layers.items()})
        print(f"  {length:6} " + " | ".join(f"{k} {x * 1e3:.2f}" for k, x in seconds.items()))


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    show_first_calls()
    show_host_times()
    show_prefill()


if __name__ == "__main__":
    main()
