#!/usr/bin/env python3
"""Times what the Python package adds to its kernels, and a model's layer that uses it."""

import functools
import itertools
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import fa3
import torch
import transformers
from c_function import CFunction
from cases import VARIANTS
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
PROMPT, NEW_TOKENS, GENERATE_ROUNDS, DOCUMENTS = 16384, 64, 5, 32

FIRST_CALLS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "causal": lambda x: fa3.flash_attn_func(x, x, x, causal=True),
    "window, soft cap": lambda x: fa3.flash_attn_func(x, x, x, window_size=(64, 0), softcap=30.0),
    "decode": lambda x: fa3.flash_attn_func(x[:, :1], *[x.view(1, 1024, 2, 128)] * 2),
    "traced ALiBi": lambda x: fa3.flex_attention(
        *(x, x, x, lambda s, b, h, i, j: s + (j - i) * 2.0**-h), mask_mod=lambda b, h, i, j: j <= i
    ),
}


def time_once(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def time_first_calls(name: str) -> tuple[float, float]:
    """Is run in a new process. Importing, and starting CUDA and autograd, are not counted."""
    x = torch.randn(1, 128, 16, 128, dtype=DTYPE, device=DEVICE)
    forward = time_once(functools.partial(FIRST_CALLS[name], x))
    x.requires_grad_().sum().backward()
    return forward, time_once(FIRST_CALLS[name](x).sum().backward)


def show_first_calls() -> None:
    print("A process's first call, and then its first backward pass, in ms")
    for name in FIRST_CALLS:
        with tempfile.TemporaryDirectory() as empty:
            # The driver has a cache too, of the code that it assembles.
            os.environ |= {"FA3_CACHE_DIR": f"{empty}/fa3", "CUDA_CACHE_PATH": f"{empty}/driver"}
            for source in ("compiled", "from disk"):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    forward, backward = process.submit(time_first_calls, name).result()
                print(f"  {name:18} {source:10} {forward * 1e3:.0f} | {backward * 1e3:.0f}")
    del os.environ["FA3_CACHE_DIR"], os.environ["CUDA_CACHE_PATH"]


def time_on_host(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(HOST_CALLS):
        call()
    return (time.perf_counter() - start) / HOST_CALLS


def show_host_times() -> None:
    print("A warm call's time on the host, in microseconds; fa3's lengths change at each call")
    x = torch.randn(1, 128 + HOST_CALLS, 8, 128, dtype=DTYPE, device=DEVICE)
    bias = torch.randn(1, 8, 128 + HOST_CALLS, 128 + HOST_CALLS, dtype=DTYPE, device=DEVICE)
    y, square = x[:, :128].transpose(1, 2), bias[..., :128, :128].contiguous()
    keys, values = torch.randn(2, 1, 4096, 2, 128, dtype=DTYPE, device=DEVICE)
    token, new, cos = x[:, :1], x[:, :1, :2], keys[0, :, 0, :64].contiguous()
    lengths = range(128, 128 + HOST_CALLS)
    xs = itertools.cycle([(x[:, :n],) * 3 for n in lengths])
    ys = itertools.cycle([(x[:, :n].transpose(1, 2),) * 3 for n in lengths])
    biased = itertools.cycle(
        [[x[:, :n].transpose(1, 2)] * 3 + [bias[..., :n, :n]] for n in lengths]
    )
    used = itertools.cycle([torch.tensor([n], dtype=torch.int32, device=DEVICE) for n in lengths])
    sdpa, on_cache = fa3.scaled_dot_product_attention, fa3.flash_attn_with_kvcache
    calls = {
        "PyTorch with cuDNN": lambda: scaled_dot_product_attention(y, y, y, is_causal=True),
        "flash_attn_func": lambda: fa3.flash_attn_func(*next(xs), causal=True),
        "scaled_dot_product_attention": lambda: sdpa(*next(ys), is_causal=True),
        "flash_attn_with_kvcache, split": lambda: on_cache(
            token, keys, values, cache_seqlens=next(used)
        ),
        "with append and rotary": lambda: on_cache(
            token, keys, values, new, new, None, cos, cos, next(used)
        ),
        "flex_attention": lambda: fa3.flex_attention(*next(ys), mask_mod=lambda b, h, i, j: j <= i),
        "PyTorch with cuDNN, bias": lambda: scaled_dot_product_attention(y, y, y, square),
        "scaled_dot_product_attention, bias": lambda: sdpa(*next(biased)),
        "flex_attention, bias": lambda: fa3.flex_attention(
            *next(ys), lambda s, b, h, i, j: s + bias[b, h, i, j]
        ),
    }
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        # In turns, since the host's speed drifts.
        rounds = [[time_on_host(call) for call in calls.values()] for _ in range(HOST_ROUNDS)]
    for name, samples in zip(calls, zip(*rounds, strict=True), strict=True):
        print(f"  {name:36} {statistics.median(samples) * 1e6:.1f}")


def show_workspace() -> None:
    print("A causal call from C and a wait for it, in microseconds, by its workspace")
    function = CFunction((VARIANTS.parent / "causal.mlir").read_text())
    operands = list(torch.randn(4, 1, 2048, 16, 128, dtype=DTYPE, device=DEVICE))
    operands.append(torch.empty(1, 16, 2048, device=DEVICE))
    workspaces = {"pooled": None, "the caller's": torch.empty(1024, device=DEVICE)}

    def call(workspace: torch.Tensor | None) -> None:
        function(operands, workspace)
        torch.cuda.synchronize()

    calls = [functools.partial(call, x) for x in workspaces.values()]
    rounds = [[time_on_host(x) for x in calls] for _ in range(HOST_ROUNDS)]
    for name, samples in zip(workspaces, zip(*rounds, strict=True), strict=True):
        print(f"  {name:36} {statistics.median(samples) * 1e6:.1f}")


def make_llama(layers: int) -> Any:
    fa3.register_with_transformers()
    config = transformers.LlamaConfig(num_hidden_layers=layers, vocab_size=8, **LLAMA_3_8B)
    with torch.device(DEVICE):
        return transformers.LlamaForCausalLM(config).to(DTYPE).eval()


def show_prefill() -> None:
    print("A layer of Llama 3 8B on one sequence, in ms")
    model = make_llama(layers=1).model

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
        states = torch.randn(1, length, model.config.hidden_size, dtype=DTYPE, device=DEVICE)
        layers = {name: functools.partial(prefill, x, states) for name, x in backends.items()}
        ours, theirs = layers["fa3"]().float(), layers["cuDNN"]().float()
        if not (ours - theirs).norm() < 2 * torch.finfo(DTYPE).eps * theirs.norm():
            sys.exit(f"fa3 and cuDNN disagree at {length} tokens")
        seconds = timing.time_bursts({name: timing.Load(x) for name, x in layers.items()})
        print(f"  {length:6} " + " | ".join(f"{k} {x * 1e3:.2f}" for k, x in seconds.items()))


def show_generate() -> None:
    print(f"generate on four such layers after {PROMPT} tokens, in tokens/s")
    model, prompt = make_llama(layers=4), torch.zeros(1, PROMPT, dtype=torch.long, device=DEVICE)

    def time_tokens(count: int) -> float:
        counts = {"min_new_tokens": count, "max_new_tokens": count}
        return time_once(functools.partial(model.generate, prompt, pad_token_id=1, **counts))

    rates: dict[str, list[float]] = {"fa3": [], "sdpa": []}
    for _, name in itertools.product(range(GENERATE_ROUNDS), rates):
        model.set_attn_implementation(name)
        rates[name].append(NEW_TOKENS / (time_tokens(1 + NEW_TOKENS) - time_tokens(1)))
    print("  " + " | ".join(f"{name} {statistics.median(x):.0f}" for name, x in rates.items()))


def show_documents() -> None:
    print(f"A layer's attention on {DOCUMENTS} documents packed into {PROMPT} tokens, in ms")
    model, calls = make_llama(layers=1).model, []
    model.set_attn_implementation("fa3")
    cuts = (torch.randperm(PROMPT - 1)[: DOCUMENTS - 1] + 1).sort().values
    offsets = torch.cat([cuts.new_zeros(1), cuts, cuts.new_full((1,), PROMPT)]).to(DEVICE).int()
    positions = torch.cat([torch.arange(n) for n in offsets.diff().tolist()]).to(DEVICE)[None]
    attend = transformers.AttentionInterface()["fa3"]

    def keep(*arguments: Any, **keywords: Any) -> Any:
        calls.append(functools.partial(attend, *arguments, **keywords))
        return calls[0]()

    transformers.AttentionInterface.register("fa3", keep)
    model(torch.zeros_like(positions), position_ids=positions, use_cache=False)
    transformers.AttentionInterface.register("fa3", attend)
    q, k, v = [x[0].transpose(0, 1) for x in calls[0].args[1:4]]
    loads: dict[str, Callable[[], object]] = {
        "Transformers": calls[0],
        "flash_attn_varlen_func": lambda: fa3.flash_attn_varlen_func(
            q, k, v, offsets, offsets, PROMPT, PROMPT, causal=True
        ),
    }
    seconds = timing.time_bursts({name: timing.Load(x) for name, x in loads.items()})
    print("  " + " | ".join(f"{name} {x * 1e3:.3f}" for name, x in seconds.items()))


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    show_first_calls()
    show_host_times()
    show_workspace()
    show_prefill()
    show_generate()
    show_documents()


if __name__ == "__main__":
    main()
